"""Shares a claim's time among the engines, and states the strongest verdict that they earned."""

from __future__ import annotations

import math
from dataclasses import replace
from itertools import count
from typing import TYPE_CHECKING, Any

from exactsearch.budget import Budget
from exactsearch.engines.circuit.choices import inputs_of
from exactsearch.engines.task import GROUNDING, SYMMETRY, Witness
from exactsearch.kernel.evaluate.cases import reach
from exactsearch.notation.tree import Claim
from exactsearch.verification import units, workers
from exactsearch.verification.lanes import (
    COARSE_GRID,
    ENUMERATION,
    FINAL_GRID,
    FIRST_SLICE,
    SMALL_LEVELS,
    Climbing,
    Hunting,
    Lane,
    Proving,
    Sampling,
    Search,
)
from exactsearch.verification.opinion import Question, second_opinion
from exactsearch.verification.result import POSITIVE, Result
from exactsearch.verification.scope import Ladder, is_trivial

if TYPE_CHECKING:
    from exactsearch.export.narration import Theorem

# Seconds: for cheap refutations before the prover starts, for each stage of making a witness smaller, and
# for finding a case past a scope that has none.
FIRST_LOOK, SHRINKING, MOVING_ON = 0.3, 1.5, 3
FIRST_STEPS = 16
# A second opinion gets this many steps of the evaluator, and that many more for each second of the search.
OPINION_STEPS, OPINION_STEPS_A_SECOND, OPINION_SECONDS = 4000, 10_000, 1.0
ENGINE_ERRED = (
    "warning: an engine erred. It found this claim {verdict}, but the plain evaluator {finding}. "
    "Please report this as a fault of exactsearch"
)


class Schedule:
    """`lemmas` are the earlier claims that the hints name, in order. `result` may be called at any moment."""

    def __init__(self, search: Search, lemmas: tuple[Claim, ...]) -> None:
        self.search, self.lemmas = search, lemmas
        self.budget = Budget(search.options.timeout)
        self.method = str(search.options.method)
        self.proof: tuple[Any, Theorem] | None = None
        self.no_proof = ""
        self._warning = ""
        self._all_evaluated = False
        self._open_lanes()

    def _open_lanes(self) -> None:
        search = self.search
        self.proving, self.sampling, self.hunting = Proving(search), Sampling(search), Hunting(search)
        self.lanes: list[Lane] = []
        if search.has_reals and self.method != "solve":
            self.lanes.append(self.sampling)
        if not search.has_reals or self.method != "enumerate":
            self.lanes.append(self.proving)
        if self.method not in ("enumerate", "solve"):
            self.lanes.append(self.hunting)
            if search.has_reals or inputs_of(search.claim):
                self.lanes.append(Climbing(search))

    @property
    def _witness(self) -> Witness | None:
        return self.search.found.refuted or self.search.found.undefined

    @property
    def _is_settled(self) -> bool:
        return self.search.proved == self.search.ladder.last

    def run(self) -> None:
        search, options = self.search, self.search.options
        solves = self.method != "enumerate" and (search.has_reals or bool(inputs_of(search.claim)))
        units.warm_up("enumerate", *(["solve"] if solves else []))
        self.budget = Budget(max(self.budget.left, min(options.timeout, FIRST_SLICE)))
        if self.method in ("auto", "prove") and not search.ladder.confined:
            self._first_look()
            complete = search.ladder.is_everything and self._is_settled
            if self._witness is None and not (complete and not (search.has_reals and options.wants_evidence)):
                self._prove(1 if self.method == "prove" else 0.5)
        if self.method != "prove" or self.proof is not None:
            self._share()
        if not search.found.met and self._witness is None and self._may_move_on():
            self._move_on()
        if self._witness is not None and options.grid is None:
            self._shrink()
        self.seek_second_opinion()

    def seek_second_opinion(self) -> None:
        """Have the plain evaluator try a verdict that so far only an engine vouches for."""
        search, result = self.search, self.result()
        if result.verdict == "unknown" or result.checked_by:
            return
        sampled = self.sampling.finished() if result.verdict == "checked" else None
        level, grid = (search.proved, None) if sampled is None else sampled[:2]
        steps = OPINION_STEPS + int(OPINION_STEPS_A_SECOND * min(self.budget.elapsed, 10))
        every_case = search.options.wants_evidence and not search.claim.sizes and not search.has_reals
        seconds = max(OPINION_SECONDS, self.budget.left) if every_case else OPINION_SECONDS
        search.report("second opinion")
        question = Question(search.claim.text, search.ladder.box(level), grid, steps, every_case)
        opinion = second_opinion(question, seconds)
        if opinion.refuted or opinion.undefined:
            finding = "fails it here"
        elif opinion.met and result.verdict == "vacuous":
            finding = "has a case that meets its assumptions"
        else:
            self._all_evaluated = opinion.settled
            return
        self._warning = ENGINE_ERRED.format(verdict=result.verdict, finding=finding)
        search.found.absorb(opinion)
        search.proved = -1

    def _may_move_on(self) -> bool:
        """Past a scope with no case in it: a default scope gives way, and so does any to a proof."""
        search = self.search
        default = search.options.max_size is None and not search.ladder.confined and self.method != "prove"
        bounded = search.ladder.last is not None and not search.ladder.is_everything
        return bounded and (default or self.proof is not None)

    def _move_on(self) -> None:
        """If no larger size has a case either, the verdict is about the scope that was asked for."""
        asked, stop = self.search, Budget(MOVING_ON)
        lanes = self.proving, self.sampling, self.hunting, self.lanes
        ladder = Ladder(asked.claim, replace(asked.options, max_size=None), within=False)
        self.search = replace(asked, ladder=ladder, proved=-1, shares={})
        self._open_lanes()
        while not asked.found.met and not stop.is_spent and self._step(until_met=True, brief=True):
            pass
        if asked.found.met or self._witness is not None:
            self._share(until_met=True)
        else:
            self.search = asked
            self.proving, self.sampling, self.hunting, self.lanes = lanes

    def _is_done(self, until_met: bool) -> bool:
        search = self.search
        if search.found.refuted is not None or self._is_settled:
            return True
        if self.proof is not None:
            return search.found.example is not None
        sampled = self.sampling.finished() if until_met else None
        return until_met and (self.proving.met or (sampled is not None and sampled[2] > 0))

    def _step(self, until_met: bool = False, *, brief: bool = False) -> bool:
        """Give a step to the lane that has had least of its share. Returns whether there was one to give."""
        lanes = [lane for lane in self.lanes if lane.active]
        if self.budget.is_spent or not lanes or self._is_done(until_met):
            return False
        lane = min(lanes, key=lambda lane: lane.spent / lane.share)
        lane.step(self.budget.part(lane.slice) if brief or len(lanes) > 1 else self.budget)
        return True

    def _first_look(self) -> None:
        """Cheap refutations come first: the smallest sizes, then structured cases at larger ones."""
        search = self.search
        seconds = min(FIRST_LOOK / (10 if search.claim.within else 1), search.options.timeout / 10)
        lanes = [lane for lane in self.lanes if not isinstance(lane, Climbing)]
        short, long = self.budget.part(seconds), self.budget.part(3 * seconds)
        for steps in count():
            stop = short if steps >= FIRST_STEPS else long
            ready = [lane for lane in lanes if lane.active]
            if stop.is_spent or not ready or self._is_done(False):
                break
            lane = min(ready, key=lambda lane: lane.spent / lane.share)
            if lane.step(self.budget.part(max(seconds, 0.1))).stalled:
                lanes.remove(lane)
        stop = Budget(2 * seconds)
        while not stop.is_spent and not self._is_done(False) and search.ladder.last is None:
            if self.hunting.next is None or self.hunting.next[0] > SMALL_LEVELS:
                return
            self.hunting.step(self.budget)

    def _share(self, *, until_met: bool = False) -> None:
        """A refutation ranks above an undefined case, so an endless search gets a while to find one."""
        search, stop = self.search, Budget()
        endless = search.ladder.last is None or search.ladder.is_everything
        while not stop.is_spent and self._step(until_met, brief=stop.left < math.inf):
            if endless and search.found.undefined is not None:
                stop = stop.part(SHRINKING)

    def _prove(self, share: float) -> None:
        self.search.report("prove")
        seconds = share * self.budget.left
        texts = tuple(claim.text for claim in (*self.lemmas, self.search.claim))
        try:
            outcome = workers.call(units.prove, texts, seconds, seconds=seconds) if seconds > 0 else ""
        except workers.WorkerLost as lost:
            outcome = f"no proof for all sizes was found: {lost}"
        self.proof, self.no_proof = (None, outcome) if isinstance(outcome, str) else (outcome, "")

    def _level(self) -> int:
        """That of the best witness, which also caps all further work."""
        witness = self._witness
        if witness is None:
            return 0
        self.search.ceiling = witness.smallness[:2]
        return self.search.ladder.level_of(witness.point)

    def _shrink(self) -> None:
        """Look for a witness at a smaller size, with smaller integers, or with a smaller denominator."""
        search = self.search

        def stage() -> Budget:
            return self.budget.part(SHRINKING)

        hunted, stop = self.hunting.searched, stage()
        low = max(search.proved, hunted if hunted < min(self._level(), SMALL_LEVELS) else -1)
        while self.hunting in self.lanes and self._level() - low > 1 and not stop.is_spent:
            middle = (low + self._level()) // 2
            self.hunting.look(middle, 0, stop)
            low = middle if self._level() > middle else low
        stop, proving = stage(), self.proving
        while proving in self.lanes and proving.active and proving.level <= self._level():
            if (search.has_reals and proving.failures) or proving.step(stop).stalled:
                break
        stop = stage()
        for grid in range(2, 5 * FINAL_GRID + 1) if search.has_reals else ():  # grid 1 is part of each
            for level in range(search.proved + 1, self._level() + 1):
                if (
                    self._may_improve(level, grid)
                    and search.perform("enumerate", level, stop, grid=grid).stalled
                ):
                    return

    def _may_improve(self, level: int, grid: int) -> bool:
        """Coarse grids look for smaller integers, unless the solver has; finer ones for a smaller
        denominator.
        """
        witness, top = self._witness, self._level()
        solved = level < self.proving.level and not self.proving.failures
        if witness is None or level > top:
            return False
        return (grid <= COARSE_GRID and not solved) or (level == top and grid <= max(2, witness.smallness[2]))

    def result(self) -> Result:
        result = replace(self._verdict(), must_be_checked=self.search.options.certified)
        if result.witness is not None or result.verdict == "proved":
            return result
        ladder = self.search.ladder
        sampled = self.sampling.finished() if result.sampled_scope is not None else None
        hunted = max((lane.reached for lane in self.lanes if isinstance(lane, Hunting)), default=-1)
        finished = max(self.search.proved, sampled[0] if sampled else -1)
        beyond = hunted > finished and bool(self.search.claim.sizes)
        return replace(
            result,
            hunted_scope=ladder.scope(hunted) if beyond else None,
            trivial_scope=result.verdict in POSITIVE and is_trivial(self.search.claim, result.scope or {}),
        )

    def _verdict(self) -> Result:
        search, claim, ladder = self.search, self.search.claim, self.search.ladder
        found = search.found
        proved = ladder.scope(search.proved) if search.proved >= 0 and not ladder.is_empty else None
        base = Result(claim.name, "unknown", claim=claim, proved_scope=proved)
        if (witness := self._witness) is not None:
            return replace(
                base,
                verdict="refuted" if found.refuted else "undefined",
                scope=ladder.scope(ladder.level_of(witness.point)),
                witness=witness.point,
                line=witness.line,
                sides=witness.comparisons,
                reason="; ".join(filter(None, [witness.reason, self._warning])) or None,
                checked_by=["evaluator"],
            )
        if self._warning:
            return replace(base, reason=self._warning)
        if self.proof is not None and found.met:
            theorem = self.proof[1]
            return replace(
                base,
                verdict="proved",
                scope={},
                proved_scope={},
                rests_on=list(theorem.rests_on),
                proof=theorem,
                checked_by=["kernel"],
            )
        if found.candidate:
            return replace(base, reason=found.candidate)
        if ladder.is_empty:
            return replace(base, reason="the scope is empty: it ends below the least size of the claim")
        if self.method == "prove" and not (ladder.is_everything and self._is_settled):
            unmet = "it is proved where its assumptions hold, but no such case was found"
            confined = "a proof for all sizes does not apply to a confined size"
            if not (self.proof and proved is not None and not self.proving.maybe_met):
                reason = unmet if self.proof else confined if ladder.confined else self.no_proof
                return replace(base, proved_scope=None, reason=reason or "time ran out")
        return self._in_scope(self._with_sample(base))

    def _was_evaluated_plainly(self) -> bool:
        """Whether enumeration gave each case to the plain evaluator, with no circuit and no short cut."""
        return self.proving.cases is not None and self.proving.rests_on == {ENUMERATION}

    def _with_sample(self, result: Result) -> Result:
        search = self.search
        if not search.has_reals:
            return replace(
                result, cases=self.proving.cases if search.proved >= 0 else None, grid=search.options.grid
            )
        sampled = self.sampling.finished()
        if sampled is None or (
            sampled[0] <= search.proved and (self.proving.met or not self.proving.maybe_met)
        ):
            return result
        level, grid, cases = sampled
        return replace(result, sampled_scope=search.ladder.scope(level), grid=grid, cases=cases)

    def _in_scope(self, result: Result) -> Result:
        search, proving = self.search, self.proving
        notes = []
        if result.proved_scope is not None and (proving.met or not (proving.maybe_met or search.found.met)):
            everything = search.ladder.is_everything
            verdict = "vacuous" if not proving.met else "proved" if everything else "proved-in-scope"
            evaluated = self._all_evaluated or self._was_evaluated_plainly()
            methods = sorted(proving.rests_on - {GROUNDING, SYMMETRY})
            result = replace(
                result,
                verdict=verdict,
                scope=result.proved_scope,
                rests_on=[ENUMERATION] if evaluated else [*methods, GROUNDING, SYMMETRY],
                checked_by=["evaluator"] if evaluated else [],
                queries=tuple(proving.queries),
            )
            complete, reason = self._is_settled, proving.reason
        elif result.cases and result.sampled_scope is not None:
            rests_on = [ENUMERATION, GROUNDING, SYMMETRY]
            result = replace(result, verdict="checked", scope=result.sampled_scope, rests_on=rests_on)
            complete, reason = not self.sampling.active, self.sampling.reason
        else:
            no_case = result.cases == 0 or search.proved >= 0
            reasons = [lane.reason for lane in self.lanes if lane.reason]
            fallback = (
                "no case that meets the assumptions was found"
                if no_case
                else "time ran out before any size was finished"
            )
            return replace(result, scope=result.sampled_scope, reason="; ".join(reasons) or fallback)
        if not complete and search.ladder.last is not None and not search.ladder.is_everything:
            notes.append(reason or "time ran out before the scope was finished")
        if result.sampled_scope is not None:
            unbounded = [
                g
                for g in search.claim.givens
                if g.kind in ("reals", "vectors") and _is_unbounded(g.args[-2:])
            ]
            notes += [
                f"{g.name} was sampled only where its domain lies in [-{reach(g)}, {reach(g)}]"
                for g in unbounded
            ]
        return replace(result, reason="; ".join(notes) or None)


def _is_unbounded(ends: Any) -> bool:
    return any(
        x.op == "KL" or (x.op == "const" and isinstance(x.value, float)) for end in ends for x in end.walk()
    )
