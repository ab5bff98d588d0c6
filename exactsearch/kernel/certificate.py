"""Certificates: a claim's text, its verdict, and evidence that the kernel alone can confirm."""

from __future__ import annotations

import json
import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from exactsearch.budget import Budget, OutOfBudget, check_time
from exactsearch.errors import InputError, Undecided, printable
from exactsearch.kernel.evaluate.cases import judge, points
from exactsearch.kernel.evaluate.witness import read_point
from exactsearch.kernel.proof import CheckedProof, ProofError, check_proof
from exactsearch.kernel.proof.library import axioms_behind
from exactsearch.kernel.proof.reading import one_claim
from exactsearch.notation.tree import Claim

FORMAT = 2
MAX_BYTES = 5_000_000
SECONDS = 30

# The evidence that each verdict has, beside `format`, `claim` and `verdict`.
EVIDENCE = {"proved": ("proof", "example"), "refuted": ("witness",), "undefined": ("witness",)}


@dataclass(frozen=True)
class Certificate:
    """A certificate that has been read, and not yet confirmed. Only their proofs differ between formats."""

    format: int
    claim: Claim
    verdict: str
    evidence: dict[str, Any]


def make_certificate(
    claim: Claim, verdict: str, *, proof: Any = None, witness: Any = None, example: Any = None
) -> dict[str, Any]:
    """The certificate as JSON data. `example` is a case that meets the assumptions of a proved claim."""
    if verdict not in EVIDENCE:
        raise InputError(f"the verdict {verdict} has no certificate; only {', '.join(EVIDENCE)} have one")
    given = {"proof": proof, "witness": witness, "example": example}
    evidence = {name: given[name] for name in EVIDENCE[verdict]}
    return {"format": FORMAT, "claim": claim.text, "verdict": verdict, **evidence}


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(dict(pairs)) < len(pairs):
        raise ValueError("a field occurs twice")
    return dict(pairs)


def load_certificate(path: str | os.PathLike[str]) -> Certificate:
    """Read a file. `InputError` says why it is not a certificate."""
    try:
        with Path(path).open("rb") as stream:
            data = stream.read(MAX_BYTES + 1)
    except (OSError, ValueError) as error:
        raise InputError(
            f"cannot read the file: {getattr(error, 'strerror', None) or 'it is not a path'}"
        ) from None
    if len(data) > MAX_BYTES:
        raise InputError(f"the file is longer than the limit of {MAX_BYTES:,} bytes")
    try:
        return read_certificate(json.loads(data, object_pairs_hook=_object, parse_float=str))
    except InputError:
        raise
    except (ValueError, RecursionError) as error:
        problem = "it is nested too deeply" if isinstance(error, RecursionError) else printable(str(error))
        raise InputError(
            f"this is not JSON ({problem}); `exactsearch verify --certificates DIR` writes certificates"
        ) from None


def read_certificate(data: Any) -> Certificate:
    version = data.get("format") if isinstance(data, dict) else None
    if type(version) is not int or "results" in data:
        raise InputError("this is not a certificate; `exactsearch verify --certificates DIR` writes them")
    if not 1 <= version <= FORMAT:
        raise InputError(
            f"it is of format {str(version)[:20]}, and this release reads formats 1 to {FORMAT}: "
            "update exactsearch"
        )
    verdict = data.get("verdict")
    if not isinstance(verdict, str) or verdict not in EVIDENCE:
        raise InputError(f"its `verdict` must be one of {', '.join(EVIDENCE)}")
    fields = ("format", "claim", "verdict", *EVIDENCE[verdict])
    if set(data) != set(fields) or not isinstance(data["claim"], str):
        raise InputError(
            f"for the verdict {verdict}, its fields must be {', '.join(fields)}, with the claim's text"
        )
    evidence = {name: data[name] for name in EVIDENCE[verdict]}
    return Certificate(version, one_claim(data["claim"]), verdict, evidence)


def recheck(certificate: Certificate, seconds: float = SECONDS) -> CheckedProof | None:
    """Confirm the verdict, or raise `ProofError`. A proof, which must be of format 2, is returned checked."""
    claim, evidence, budget = certificate.claim, certificate.evidence, Budget(seconds)
    try:
        if certificate.verdict != "proved":
            _require(claim, evidence["witness"], "witness", certificate.verdict, budget)
            return None
        if evidence["proof"] is None:
            _every_case(claim, budget)
            checked = None
        else:
            checked = check_proof(claim, evidence["proof"])
            axioms_behind(checked.facts)
        # The proof covers the `show` lines, which the evaluator may not be able to decide at a tie.
        _require(replace(claim, shows=()), evidence["example"], "example", "holds", budget)
    except (Undecided, OutOfBudget, RecursionError, MemoryError) as error:
        raise ProofError(f"the evaluator could not confirm it: {error}") from None
    return checked


def _require(claim: Claim, data: Any, role: str, status: str, budget: Budget) -> None:
    try:
        with budget:
            found = judge(claim, read_point(claim, data))
    except InputError as error:
        raise ProofError(f"the {role} cannot be read: {printable(str(error))}") from None
    if found.status != status:
        outcome = {
            "holds": "the claim holds there",
            "refuted": "the claim is false there",
            "undefined": "the claim is undefined there",
            "excluded": "it fails an assumption",
            "outside": "a value is missing or outside its domain",
        }
        line = f" (`{printable(found.line.text)}`)" if found.line else ""
        raise ProofError(f"the {role} is wrong: {outcome[found.status]}{line}")


def _every_case(claim: Claim, budget: Budget) -> None:
    if any(given.is_size or given.is_real for given in claim.givens):
        raise ProofError("a claim with infinitely many cases needs a proof")
    try:
        with budget:
            for point in points(claim, {}, 1):
                check_time()
                status = judge(claim, point).status
                if status not in ("holds", "excluded"):
                    fault = "undefined" if status == "undefined" else "false"
                    raise ProofError(f"the claim is {fault} in one of its cases")
    except OutOfBudget:
        raise ProofError("there are too many cases to evaluate in the time allowed") from None
