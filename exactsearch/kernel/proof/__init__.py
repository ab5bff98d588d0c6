"""The proof kernel: the only code that can show a claim to hold at all sizes.

Read it in this order. `terms`, `signs`, `logic`, `atoms`, `sets`, `sums` and `substitution` build terms in
normal form. `extended`, `needs`, `measures` and `translate` turn the notation into such terms. `definitions`,
`enclosure`, `scope` and `rules` are the logic, `goals` says what must be proved, and `checker` reads a proof.
`printer` and `narration` only write things down, and no verdict depends on them.
"""

from exactsearch.kernel.normalize.terms import ProofError
from exactsearch.kernel.proof.checker import Theorem, check_proof
from exactsearch.kernel.proof.narration import Step
from exactsearch.kernel.proof.rules import fact_texts

__all__ = ["ProofError", "Step", "Theorem", "check_proof", "fact_names"]


def fact_names() -> tuple[str, ...]:
    """The names of the facts, which a `using` line may give."""
    return tuple(fact_texts())
