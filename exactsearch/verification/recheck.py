"""Certificates from Python."""

import os
from collections.abc import Mapping
from typing import Any

from exactsearch.errors import InputError, printable
from exactsearch.verification.result import Result


def recheck(certificate: str | os.PathLike[str] | Mapping[str, Any], *, timeout: float = 30) -> Result:
    """Confirm a certificate, or the file of one, with the kernel alone.

    One that does not hold gives `unknown`, with the step that failed as its reason.
    One that cannot be read raises `InputError`.
    """
    from exactsearch.kernel import certificate as kernel
    from exactsearch.kernel.proof import ProofError

    if isinstance(certificate, str | os.PathLike):
        try:
            found = kernel.load_certificate(certificate)
        except InputError as error:
            raise InputError(f"{printable(os.fspath(certificate))}: {error}") from None
    elif isinstance(certificate, Mapping):
        found = kernel.read_certificate(dict(certificate))
    else:
        raise InputError("give a certificate or its path; `verify(..., certify=True)` makes certificates")
    claim = found.claim
    try:
        theorem = kernel.recheck(found, timeout)
    except ProofError as error:
        return Result(claim.name, "unknown", reason=f"the certificate is refused: {error}", claim=claim)
    if found.verdict != "proved":
        return Result(claim.name, found.verdict, witness=found.evidence["witness"], claim=claim)
    facts = list(theorem.rests_on) if theorem else []
    return Result(claim.name, "proved", {}, {}, rests_on=facts, claim=claim, proof=theorem)
