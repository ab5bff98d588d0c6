"""The lemmas of `lemmas.claims`, and the proofs in their certificates."""

from __future__ import annotations

import json
from functools import cache
from importlib.resources import files
from typing import Any, TypeAlias

from exactsearch.notation.reader import read_claims
from exactsearch.notation.source import Source
from exactsearch.notation.tree import Claim

Proof: TypeAlias = dict[str, Any]

LIBRARY = files("exactsearch.library")


@cache
def library_claims() -> tuple[Claim, ...]:
    text = LIBRARY.joinpath("lemmas.claims").read_text(encoding="utf-8")
    return tuple(read_claims(Source(text, "lemmas.claims")))


def shipped_proof(claim: Claim) -> Proof | None:
    """That of a library lemma's certificate, unless there is none for its present text."""
    file = LIBRARY.joinpath("certificates", f"{claim.name}.json")
    if not file.is_file():
        return None
    certificate = json.loads(file.read_text(encoding="utf-8"))
    proof: Proof = certificate["proof"]
    return proof if certificate["claim"] == claim.text else None
