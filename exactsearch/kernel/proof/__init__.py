"""The proof kernel: the only code that can show a claim to hold at all sizes.

Its terms are those of `kernel/normalize`. Then read, in this order:

    scope         the lines that are known at one place in a proof
    definitions   what each kind of atom means
    calculus      derivatives, and where a term is smooth or continuous
    enclosure     bounds on constants, and on a function over an interval
    inference     what every rule has
    analysis      the rules of calculus
    reindexing    the rule that changes the variables of a sum
    rules         one record for each other rule of inference
    goals         what must be proved of a claim
    reading       from the JSON of a step to its record
    checker       checks each goal's steps
    library       checks the library's lemmas down to the axioms

Nothing here writes a term or a proof down. That is left to `exactsearch.export`, which is not trusted.
"""

from exactsearch.kernel.normalize.terms import ProofError
from exactsearch.kernel.proof.checker import CheckedProof, check_proof
from exactsearch.kernel.proof.goals import Refusal
from exactsearch.library.entries import entries

__all__ = ["CheckedProof", "ProofError", "Refusal", "check_proof", "fact_names"]


def fact_names() -> tuple[str, ...]:
    """The names of the facts, which a `using` line may give."""
    return tuple(name for name, entry in entries().items() if entry.is_established)
