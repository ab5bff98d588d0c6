"""Mathematics as data: definitions, axioms and lemmas, in the claim notation."""
