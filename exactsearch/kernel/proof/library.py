"""Checks the library's lemmas down to the axioms."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache

from exactsearch.kernel.normalize.terms import ProofError
from exactsearch.kernel.proof.checker import CheckedProof, check_proof
from exactsearch.library.entries import entries, names_above


def check_lemma(name: str, proof: object) -> CheckedProof:
    """A lemma's proof may cite only the entries above it, so no chain of citations is a circle."""
    checked = check_proof(entries()[name].claim_to_prove(), proof)
    for cited in set(checked.facts).difference(names_above(name)):
        raise ProofError(f"it cites {cited}, which is not above it")
    return checked


@cache
def checked_lemma(name: str) -> CheckedProof:
    """The proof that ships with a lemma."""
    try:
        return check_lemma(name, entries()[name].shipped_proof())
    except ProofError as error:
        raise ProofError(f"the library's proof of {name}: {error}") from None


def axioms_behind(names: Iterable[str]) -> list[str]:
    """The axioms that these entries rest on, in the library's order. Each proof on the way is checked."""
    reached, waiting = set(), list(names)
    while waiting:
        name = waiting.pop()
        if name not in reached:
            reached.add(name)
            if not entries()[name].is_axiom:
                waiting += checked_lemma(name).facts
    return [name for name, entry in entries().items() if entry.is_axiom and name in reached]
