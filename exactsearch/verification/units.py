"""The unit of work, and what a worker does with one."""

from __future__ import annotations

import os
import traceback
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal

from exactsearch.budget import Budget, OutOfBudget
from exactsearch.engines.circuit.choices import Region
from exactsearch.engines.circuit.nodes import Unsupported
from exactsearch.engines.task import Findings, Task
from exactsearch.errors import Undecided
from exactsearch.notation.reader import read_claims
from exactsearch.notation.source import Source
from exactsearch.notation.tree import Claim
from exactsearch.verification import workers

if TYPE_CHECKING:
    from exactsearch.export.narration import Theorem

EngineName = Literal["enumerate", "measure", "count", "solve", "hunt"]
# Each is imported by the worker that first needs it.
ENGINES = {
    "enumerate": ("engines.enumeration.engine", "enumerate_grid"),
    "measure": ("engines.enumeration.engine", "measure"),
    "count": ("engines.enumeration.engine", "count_assignments"),
    "solve": ("engines.solve.engine", "solve"),
    "hunt": ("engines.hunt", "hunt"),
}


@dataclass(frozen=True)
class Unit:
    """A task in a form that can be sent anywhere: the claim is its text."""

    text: str
    engine: EngineName
    region: Region
    grid: int = 1
    part: tuple[int, int] = (0, 1)
    effort: int = 0
    ceiling: tuple[Any, ...] | None = None
    keep_queries: bool = False


@dataclass(frozen=True)
class Proved:
    """A proof that the kernel has accepted, as JSON data, with the facts that it assumes.

    `theorem` has its steps in words, if they were asked for.
    """

    data: Any
    rests_on: tuple[str, ...]
    theorem: Theorem | None


@lru_cache(maxsize=64)
def claim_in(text: str) -> Claim:
    return read_claims(Source(text))[0]


def _fault(error: BaseException) -> str:
    if os.environ.get("EXACTSEARCH_DEBUG"):
        traceback.print_exc()
    if isinstance(error, MemoryError):
        return "the attempt ran out of memory"
    return f"an engine failed ({type(error).__name__}: {error})"


def perform(unit: Unit, seconds: float) -> Findings:
    """A fault in an engine costs this attempt only, and the points that it had found are kept."""
    budget = Budget(seconds)
    findings = Findings()
    workers.offer_partial(lambda: replace(findings, settled=False, stalled=True))
    module, name = ENGINES[unit.engine]
    engine = getattr(import_module(f"exactsearch.{module}"), name)
    task = Task(
        claim_in(unit.text), unit.region, unit.grid, unit.part, unit.effort, unit.ceiling, unit.keep_queries
    )
    try:
        with budget:
            engine(task, findings)
    except Exception as error:
        findings.settled = False
        findings.stalled = isinstance(error, OutOfBudget) or budget.is_spent
        if isinstance(error, Unsupported):
            findings.reason = f"the {unit.engine} method cannot express {error}"
        elif not findings.stalled:
            findings.reason = str(error) if isinstance(error, Undecided) else _fault(error)
    return findings


def attempt(unit: Unit, seconds: float) -> Findings:
    """Perform a unit in a worker."""
    try:
        findings: Findings = workers.call(perform, unit, seconds, seconds=seconds)
    except workers.WorkerLost as lost:
        return Findings(stalled=True, lost=not lost.late, reason="" if lost.late else str(lost))
    except Exception as error:
        return Findings(reason=_fault(error))
    return findings


def _load(engines: tuple[str, ...]) -> None:
    for engine in engines:
        modules = ["prover", "verification.opinion"] if engine == "prove" else [ENGINES[engine][0]]
        for module in modules:
            import_module(f"exactsearch.{module}")


def warm_up(*engines: str, seconds: float = 30) -> None:
    """Have a worker import these engines. A short unit could spend all its time on that."""
    with suppress(workers.WorkerLost):
        workers.call(_load, engines, seconds=seconds)


def prove(texts: tuple[str, ...], seconds: float, narrated: bool = True) -> Proved | str:
    """A proof of the last claim, checked by the kernel, or why there is none. It may cite the others."""
    budget = Budget(seconds)
    try:
        from exactsearch.prover import Failure, attempt_proof

        *earlier, claim = map(claim_in, texts)
        with budget:
            outcome = attempt_proof(claim, {other.name: (other, None) for other in earlier})
        if isinstance(outcome, Failure):
            return f"no proof for all sizes was found{outcome.remark}"
        proof, checked = outcome
        if not narrated:
            return Proved(proof, checked.rests_on, None)
        from exactsearch.export.narration import narrate

        return Proved(proof, checked.rests_on, narrate(checked))
    except Exception as error:
        return _fault(error)
