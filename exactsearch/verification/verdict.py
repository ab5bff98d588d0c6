"""States the strongest verdict that the work on a claim has earned."""

from __future__ import annotations

from dataclasses import dataclass, replace

from exactsearch.engines.task import GROUNDING, SYMMETRY, Witness
from exactsearch.kernel.evaluate.extents import reach
from exactsearch.notation.declaring import size_name
from exactsearch.notation.reader import as_meant
from exactsearch.notation.tree import INT, Claim, Expr
from exactsearch.notation.unfolding import may_be_infinite
from exactsearch.verification.lanes import ENUMERATION, Hunting, Lanes
from exactsearch.verification.result import POSITIVE, Result
from exactsearch.verification.scope import is_trivial
from exactsearch.verification.steps import StepEvidence, step_results
from exactsearch.verification.units import Proved


@dataclass
class Evidence:
    """All that is known of a claim, at any moment of the work.

    `no_proof` says why there is no `proof`. `warning` says that the plain evaluator contradicted an engine,
    and `all_evaluated` that it agreed in each of finitely many cases.

    `steps` are the obligations of a written proof. If all are proved, but with no one certificate, `by_steps`
    is what they rest on.
    """

    lanes: Lanes
    proof: Proved | None = None
    no_proof: str = ""
    warning: str = ""
    all_evaluated: bool = False
    open_goals: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    shortfall: str = ""
    steps: list[StepEvidence] | None = None
    by_steps: list[str] | None = None

    @property
    def is_proved(self) -> bool:
        """Wherever its assumptions hold."""
        return self.proof is not None or self.by_steps is not None


def result_of(evidence: Evidence) -> Result:
    """The verdict, with how far it reaches."""
    lanes, inquiry = evidence.lanes, evidence.lanes.inquiry
    result = replace(verdict_of(evidence), must_be_checked=inquiry.options.certified)
    result = _with_steps(evidence, result)
    if result.witness is not None or result.verdict == "proved":
        return result
    finished = inquiry.proved
    if result.sampled_scope is not None and (sampled := lanes.sampling.finished()) is not None:
        finished = max(finished, sampled.level)
    hunted = max((lane.reached for lane in lanes.open if isinstance(lane, Hunting)), default=-1)
    if hunted > finished and inquiry.claim.sizes:
        result = replace(result, hunted_scope=inquiry.ladder.scope(hunted))
    is_positive = result.verdict in POSITIVE
    return replace(result, trivial_scope=is_positive and is_trivial(inquiry.claim, result.scope or {}))


def _with_steps(evidence: Evidence, result: Result) -> Result:
    """With what was left of its proof, written or not."""
    is_decided = result.verdict in ("proved", "refuted", "undefined")
    shortfall = [evidence.shortfall] if evidence.shortfall and not is_decided else []
    result = replace(result, notes=[*evidence.notes, *shortfall, *evidence.lanes.inquiry.claim.cautions])
    if evidence.steps is None:
        return result if is_decided else replace(result, open_goals=list(evidence.open_goals))
    steps, ends = step_results(evidence.steps, result)
    unreached = [] if is_decided else [end for end in ends if end.verdict != "proved"]
    goals = (
        [] if result.verdict == "proved" else [goal for step in (*steps, *unreached) for goal in step.goals]
    )
    return replace(result, steps=steps, unreached=unreached, open_goals=list(dict.fromkeys(goals)))


def verdict_of(evidence: Evidence) -> Result:
    inquiry = evidence.lanes.inquiry
    claim, ladder, found = inquiry.claim, inquiry.ladder, inquiry.found
    proved = ladder.scope(inquiry.proved) if inquiry.proved >= 0 and not ladder.is_empty else None
    unknown = Result(claim.name, "unknown", claim=as_meant(claim), proved_scope=proved)
    if inquiry.witness is not None:
        return _failed(evidence, unknown, inquiry.witness)
    if evidence.warning:
        return replace(unknown, reason=evidence.warning)
    if evidence.proof is not None and found.met:
        return replace(
            unknown,
            verdict="proved",
            scope={},
            proved_scope={},
            rests_on=list(evidence.proof.rests_on),
            proof=evidence.proof.theorem,
            checked_by=["kernel"],
        )
    if evidence.by_steps is not None and found.met and not found.candidate:
        return replace(unknown, verdict="proved", scope={}, proved_scope={}, rests_on=evidence.by_steps)
    if found.candidate:
        return replace(unknown, reason=found.candidate)
    if ladder.is_empty:
        return replace(unknown, reason="the scope is empty: it ends below the least size of the claim")
    if inquiry.options.method == "prove" and not (ladder.is_everything and inquiry.is_settled):
        is_vacuous = (
            evidence.proof is not None and proved is not None and not evidence.lanes.proving.maybe_met
        )
        if not is_vacuous:
            return replace(unknown, proved_scope=None, reason=_why_not_proved(evidence))
    return _in_scope(evidence, _with_sample(evidence.lanes, unknown))


def _failed(evidence: Evidence, result: Result, witness: Witness) -> Result:
    inquiry = evidence.lanes.inquiry
    return replace(
        result,
        verdict="refuted" if inquiry.found.refuted else "undefined",
        scope=inquiry.ladder.scope(inquiry.ladder.level_of(witness.point)),
        witness=witness.shown,
        line=witness.line,
        sides=witness.comparisons,
        reason="; ".join(filter(None, [witness.reason, evidence.warning])) or None,
        checked_by=["evaluator"],
    )


def _why_not_proved(evidence: Evidence) -> str:
    if evidence.is_proved:
        return "it is proved where its assumptions hold, but no such case was found"
    if evidence.lanes.inquiry.ladder.confined:
        return "a proof for all sizes does not apply to a confined size"
    return evidence.no_proof or "time ran out"


def _with_sample(lanes: Lanes, result: Result) -> Result:
    inquiry, proving = lanes.inquiry, lanes.proving
    if not inquiry.has_reals:
        return replace(
            result, cases=proving.cases if inquiry.proved >= 0 else None, grid=inquiry.options.grid
        )
    sampled = lanes.sampling.finished()
    if sampled is None or inquiry.has_only_constants(sampled.level):
        return result
    if sampled.level <= inquiry.proved and (proving.met or not proving.maybe_met):
        return result  # it adds nothing to what is settled for all real values
    scope = inquiry.ladder.scope(sampled.level)
    return replace(result, sampled_scope=scope, grid=sampled.grid, cases=sampled.cases)


def _in_scope(evidence: Evidence, result: Result) -> Result:
    lanes = evidence.lanes
    inquiry, proving = lanes.inquiry, lanes.proving
    has_no_case = not (proving.maybe_met or inquiry.found.met)
    if result.proved_scope is not None and inquiry.has_only_constants(inquiry.proved):
        result = replace(result, proved_scope=None)
    if result.proved_scope is not None and (proving.met or has_no_case):
        result = _settled(evidence, result)
        is_complete, reason = inquiry.is_settled, proving.reason
    elif result.cases and result.sampled_scope is not None:
        rests_on = [ENUMERATION, GROUNDING, SYMMETRY]
        result = replace(result, verdict="checked", scope=result.sampled_scope, rests_on=rests_on)
        is_complete, reason = not lanes.sampling.active, lanes.sampling.reason
    else:
        return replace(result, scope=result.sampled_scope, reason=_why_unknown(lanes, result))
    notes = []
    if not is_complete and inquiry.ladder.is_bounded:
        notes.append(reason or "time ran out before the scope was finished")
    if result.sampled_scope is not None:
        notes += _sampling_limits(inquiry.claim)
    notes += _alphabet_limits(inquiry.claim)
    return replace(result, reason="; ".join(notes) or None)


def _settled(evidence: Evidence, result: Result) -> Result:
    """The verdict on a scope that is finished for all values."""
    proving = evidence.lanes.proving
    if not proving.met:
        verdict = "vacuous"
    elif evidence.lanes.inquiry.ladder.is_everything:
        verdict = "proved"
    else:
        verdict = "proved-in-scope"
    result = replace(result, verdict=verdict, scope=result.proved_scope, queries=tuple(proving.queries))
    # Enumeration may itself have given each case to the plain evaluator, with no circuit and no short cut.
    was_plain = proving.cases is not None and proving.rests_on == {ENUMERATION}
    if evidence.all_evaluated or was_plain:
        return replace(result, rests_on=[ENUMERATION], checked_by=["evaluator"])
    methods = sorted(proving.rests_on - {GROUNDING, SYMMETRY})
    return replace(result, rests_on=[*methods, GROUNDING, SYMMETRY])


def _why_unknown(lanes: Lanes, result: Result) -> str:
    if reasons := [lane.reason for lane in lanes.open if lane.reason]:
        return "; ".join(reasons)
    if lanes.inquiry.claim.joint is not None and lanes.inquiry.found.met:
        return "no counterexample was found, but time ran out before a scope that tests it was finished"
    if result.cases == 0 or lanes.inquiry.proved >= 0:
        return "no case that meets the assumptions was found"
    return "time ran out before any size was finished"


def _sampling_limits(claim: Claim) -> list[str]:
    reaches = {
        given.name.removeprefix("values_of_") if given.is_implicit else given.name: reach(given.domain)
        for given in claim.givens
        if given.is_real and any(map(may_be_infinite, given.domain.ends))
    }
    return [f"{name} was sampled only where its domain lies in [-{r}, {r}]" for name, r in reaches.items()]


def _alphabet_limits(claim: Claim) -> list[str]:
    """A size |X| stands for the first so many values. That is no loss unless it matters which they are: for
    integers, and for labels that are compared with those of another variable.
    """
    meant = as_meant(claim)
    if meant.joint is None:
        return []
    compared: set[str] = set()
    for line in (*meant.assumptions, *meant.shows):
        for x in line.expr.walk():
            if _compares_labels(x) and len(columns := x.free & set(meant.joint.columns)) > 1:
                compared |= columns
    names = [
        x.name
        for x in meant.joint.variables
        if size_name(x.name) in claim.sizes
        and (x.name in compared if x.value.type.is_label else x.value.type == INT)
    ]
    if not names:
        return []
    return [f"for {', '.join(names)}, a size of k covers only the first k possible values, not any k"]


def _compares_labels(x: Expr) -> bool:
    if x.op not in ("eq", "ne", "in", "set"):
        return False
    type = x.args[0].type
    while type.element is not None:
        type = type.element
    return type.is_label
