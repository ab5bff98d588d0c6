"""States the verdict on each step of a written proof."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from exactsearch.notation.obligations import Obligation, Progress
from exactsearch.verification.result import POSITIVE, Result, StepResult


@dataclass(eq=False)
class StepEvidence:
    """All that is known of one obligation: the prover's `progress` in its place, and the engines' `search`.

    `doubt` says why the search's witness may not count, or why there can be no search.
    """

    obligation: Obligation
    progress: Progress = field(default_factory=lambda: Progress(why="time ran out"))
    search: Result | None = None
    doubt: str = ""

    @property
    def is_proved(self) -> bool:
        return self.progress.is_proved or (self.search is not None and self.search.verdict == "proved")

    @property
    def has_witness(self) -> bool:
        return self.search is not None and self.search.witness is not None

    @property
    def rests_on(self) -> Sequence[str]:
        return (
            self.search.rests_on
            if self.search is not None and not self.progress.is_proved
            else self.progress.rests_on
        )

    @property
    def induction(self) -> str | None:
        """The given that the induction is on, if one has begun."""
        return next((s.givens[0].name for s in self.obligation.before if s.word == "induction"), None)


def step_results(steps: Sequence[StepEvidence], claim: Result) -> tuple[list[StepResult], list[StepResult]]:
    """Those of the steps, and those of the ends, where the `show` lines are to be reached."""
    stated = [_result(step, claim) for step in steps if step.obligation.kind != "end"]
    return stated, [_end(step, claim) for step in steps if step.obligation.kind == "end"]


def _end(step: StepEvidence, claim: Result) -> StepResult:
    result, case = _result(step, claim), step.obligation.case
    return result if case is None else replace(result, text=f"{result.text} (in {case.text})")


def _result(step: StepEvidence, claim: Result) -> StepResult:
    obligation, progress, search = step.obligation, step.progress, step.search
    result = StepResult(obligation.number, obligation.text, "proved", notes=list(progress.notes))
    if progress.is_proved:
        return replace(result, checked_by=["kernel"])
    doubt = step.doubt or _doubt_from_induction(step, claim)
    if search is not None and (search.verdict == "proved" or (step.has_witness and not doubt)):
        return replace(
            result,
            verdict=search.verdict,
            witness=search.witness,
            checked_by=search.checked_by,
            reason=search.reason,
            search=search,
        )
    plausible = None
    if search is not None and not step.has_witness and (search.verdict in POSITIVE or search.hunted_scope):
        plausible = True
    reason = "; ".join(filter(None, [progress.why, doubt])) or None
    goals = list(progress.goals or obligation.goals)
    return replace(result, verdict="open", goals=goals, plausible=plausible, reason=reason, search=search)


def _doubt_from_induction(step: StepEvidence, claim: Result) -> str:
    """No engine assumes the induction's hypothesis, which matters only if that is false."""
    size = step.induction
    if size is None or step.search is None or step.search.witness is None or claim.witness is None:
        return ""
    if size in claim.witness and claim.witness[size] >= step.search.witness.get(size, 0):
        return ""
    return f"it fails only where the claim itself already fails at a smaller {size}"
