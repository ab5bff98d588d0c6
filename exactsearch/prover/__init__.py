"""The search for proofs at all sizes. It works from a claim's structure, and the kernel checks its work."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from exactsearch.budget import OutOfBudget, current
from exactsearch.export.writing import cited_lemmas, written_goals
from exactsearch.kernel.proof import ProofError, check_proof
from exactsearch.kernel.proof.goals import establish
from exactsearch.kernel.proof.rules import fact, fact_texts
from exactsearch.kernel.proof.scope import Scope
from exactsearch.notation.tree import Claim

__all__ = ["find_proof"]

MAX_WORK = 20_000_000


def find_proof(
    claim: Claim, earlier: Mapping[str, tuple[Claim, Any]], seconds: float
) -> dict[str, Any] | None:
    """A proof that the kernel accepts, as JSON data, or None.

    `earlier` holds claims with their proofs. Those that the claim's hints name and the proof uses are
    embedded.
    """
    from exactsearch.prover.search import OutOfTime

    try:
        with current().part(work=MAX_WORK):
            proof = _search(claim, earlier, seconds)
        check_proof(claim, proof)
    except (ProofError, OutOfTime, OutOfBudget, RecursionError):
        return None
    return proof


def _search(claim: Claim, earlier: Mapping[str, tuple[Claim, Any]], seconds: float) -> dict[str, Any]:
    from exactsearch.prover.search import Search

    hints = [
        (earlier[name][0], "lemma") if name in earlier else (fact(name), "fact")
        for name in claim.hints
        if name in earlier or name in fact_texts()
    ]
    search = Search(claim, hints, seconds)

    def refute(scope: Scope) -> None:
        if not search.reach(scope) or scope.contradiction is None:
            raise ProofError("no proof was found")

    goals = written_goals(establish(claim, refute))
    used = cited_lemmas({"goals": goals})
    lemmas = [
        {"claim": lemma.text, "proof": proof} for lemma, proof in earlier.values() if lemma.name in used
    ]
    return {"lemmas": lemmas, "goals": goals}
