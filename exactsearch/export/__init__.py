"""Terms and proofs written down: as notation, as JSON and in words. No verdict depends on any of it."""
