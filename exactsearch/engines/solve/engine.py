"""Settles a claim at fixed sizes, for all real values and bits: by identities, the entropy method or Z3."""

from __future__ import annotations

import json
import math
from dataclasses import replace
from fractions import Fraction

from exactsearch.budget import OutOfBudget, check_time, current
from exactsearch.engines import entropy, hunt
from exactsearch.engines.circuit.choices import Choice, assignment_count
from exactsearch.engines.circuit.exact_values import Values
from exactsearch.engines.circuit.instance import Answer, Groundwork, Instance, instantiate
from exactsearch.engines.circuit.leaders import is_leader
from exactsearch.engines.circuit.nodes import MAX_NODES, Formula, Node, Unsupported, nodes_under
from exactsearch.engines.solve import smt
from exactsearch.engines.solve.identities import without_identities
from exactsearch.engines.solve.smtlib import Query
from exactsearch.engines.task import Findings, Task
from exactsearch.errors import Undecided
from exactsearch.exact import real
from exactsearch.exact.real import Number
from exactsearch.kernel.evaluate.witness import denominator, write_point

IDENTITIES = "exact polynomial identities"
# Seconds: for a choice while others wait; for simplifying a witness; and for a query that only approximates.
FIRST_LOOK, SHRINKING, INEXACT_QUERY = 0.8, 1.0, 2.0
# Beside real variables, the values of the finite givens are listed if they are this few: always; if the claim
# is not linear; and if Z3 has not settled them all at its first look.
ALWAYS_LISTED, LISTED_IF_CURVED, LISTED_IF_HARD = 8, 300, 5000
_TRANSCENDENTAL = ("ln", "xlnx", "exp", "root")


def solve(task: Task, findings: Findings) -> None:
    """A hard case is put off until the easy ones are done, since one of those may refute the claim."""
    solver = _Solver(task, findings)
    hard = [left for _, choice in findings.choices(task) for left in solver.first_look(choice)]
    if findings.refuted is None and not solver.out_of_reach:
        hard = [choice for choice in hard if not solver.persist(choice)]
    findings.settled = not hard
    findings.stalled = bool(hard) and not solver.out_of_reach and findings.refuted is None


def _somewhere(instance: Instance) -> dict[Node, Number]:
    """A plain point of the blocks: point masses, the middle of each interval, and the first of each set."""
    values: dict[Node, Number] = {}
    for selection in instance.selections:
        values.update((bit, i < (selection.k or 0)) for i, bit in enumerate(selection.bits))
    for block in instance.blocks:
        ends = [end for end in (block.low, block.high) if not isinstance(end, float)]
        inside: Number = real.divide(real.total(ends), 2) if len(ends) == 2 else 0
        if len(ends) == 1:
            inside = real.add(ends[0], 1 if ends[0] is block.low else -1)
        for i, x in enumerate(block.variables):
            values[x] = Fraction(i == 0) if block.is_simplex else inside
    return values


class _Solver:
    def __init__(self, task: Task, findings: Findings) -> None:
        self.task, self.findings = task, findings
        self.out_of_reach = False
        self._impossible: set[str] = set()
        self._groundwork = None if task.claim.has_reals else Groundwork()

    def first_look(self, choice: Choice) -> list[Choice]:
        """The choices that are left when each has had a short time."""
        instance = self._with_bits(choice) if choice.inputs else self._instance(choice)
        if instance is not None:
            return [] if self._settle(instance, FIRST_LOOK) else [choice]
        listed = self.findings.choices(self.task, self.task.listed(choice))
        return [left for _, one in listed for left in self.first_look(one)]

    def persist(self, choice: Choice) -> bool:
        task = self.task
        if choice.inputs and task.claim.has_reals and self._count(choice) <= LISTED_IF_HARD:
            return all(self.persist(one) for _, one in self.findings.choices(task, task.listed(choice)))
        return self._settle(self._instance(choice), math.inf)

    def _count(self, choice: Choice) -> int:
        return assignment_count(self.task.claim, choice)

    def _instance(self, choice: Choice) -> Instance:
        if self._groundwork is not None and self._groundwork.grounder.circuit.size > MAX_NODES // 4:
            self._groundwork = Groundwork()
        groundwork = self._groundwork if choice.inputs else None
        return instantiate(self.task.claim, choice, tie_rows=True, groundwork=groundwork)

    def _with_bits(self, choice: Choice) -> Instance | None:
        """The instance, unless the values of its inputs are better listed."""
        if not self.task.claim.has_reals:
            return self._instance(choice)
        try:
            if (count := self._count(choice)) <= ALWAYS_LISTED:
                return None
            instance = self._instance(choice)
        except (Unsupported, Undecided):
            return None
        formulas = (instance.refuted, instance.undefined, instance.met)
        if any(node.op in _TRANSCENDENTAL for node in nodes_under(*formulas)):
            return None
        queries = [Query(instance, each) for each in formulas]
        if not all(query.exact and (query.linear or count > LISTED_IF_CURVED) for query in queries):
            return None
        return instance

    def _settle(self, instance: Instance, seconds: float) -> bool:
        task, findings = self.task, self.findings
        settled = self._rule_out(instance, instance.refuted, "refuted", seconds)
        if findings.refuted is None:
            settled &= self._rule_out(instance, instance.undefined, "undefined", seconds)
        if not findings.met and instance.met is not False:
            findings.offer_example(task, instance.point(_somewhere(instance)))
        if not findings.met and instance.met is not False:
            answer = self._decide(instance, instance.met, seconds)
            if answer.values is not None:
                findings.offer_example(task, instance.point(answer.values))
            findings.met |= answer.exists
            findings.undecided_vacuity |= not answer.impossible
        return settled

    def _rule_out(self, instance: Instance, formula: Formula, status: str, seconds: float) -> bool:
        """Whether it is now known if the formula can hold."""
        task, findings = self.task, self.findings
        answer = self._decide(instance, formula, seconds)
        if answer.values is None and not answer.exists:
            findings.reason = answer.reason or findings.reason
            return answer.impossible
        where = answer.reason
        if answer.values is not None:
            point = instance.point(answer.values)
            if findings.offer(task, point) in ("refuted", status):
                self._shrink(instance, formula, answer.values)
                return True
            where = f"near {json.dumps(write_point(task.claim, point))[:2000]}"
        if answer.exists and not findings.candidate:
            fault = "false" if status == "refuted" else status
            findings.candidate = (
                f"it appears to be {fault}, but the evaluator has confirmed no exact point: {where}"
            )
        findings.reason = answer.reason or "no method decides these functions for all real values"
        self.out_of_reach = True
        return False

    def _shrink(self, instance: Instance, formula: Formula, values: Values) -> None:
        task, known = self.task, self.findings.candidate
        if len(instance.variables) <= 4 and denominator(task.claim, instance.point(values)) <= 12:
            return  # enumeration tries each coarser grid, and that is quicker
        try:
            with current().part(SHRINKING):
                hunt.shrink(task, self.findings, instance, formula, values)
        except OutOfBudget:
            check_time()
        self.findings.candidate = known

    def _decide(self, instance: Instance, formula: Formula, seconds: float) -> Answer:
        task, findings = self.task, self.findings
        formula = without_identities(instance.circuit, formula)
        if isinstance(formula, bool):
            if instance.blocks:
                findings.rests_on.add(IDENTITIES)
            return Answer(values=_somewhere(instance), exists=True) if formula else Answer(impossible=True)

        reason = ""
        if not instance.inputs and any(node.op in _TRANSCENDENTAL for node in nodes_under(formula)):
            try:
                with current().part(seconds):
                    answer = entropy.decide(instance, formula)
            except OutOfBudget:
                check_time()
                return Answer(reason="the entropy method ran out of time")
            if answer.impossible or answer.exists or answer.values is not None:
                if answer.impossible:
                    findings.rests_on.update(answer.rests_on)
                return answer
            reason = answer.reason
        if instance.inputs and not task.claim.has_reals:
            formula = instance.circuit.all(formula, is_leader(instance))
        query = Query(instance, formula)
        if query.text in self._impossible:
            return Answer(impossible=True)
        with current().part(seconds if query.exact else min(seconds, INEXACT_QUERY)):
            answer = smt.ask(instance, query)
        if answer.impossible:
            self._impossible.add(query.text)
            findings.rests_on.update(answer.rests_on)
            if task.keep_queries:
                findings.queries.append(Query(instance, formula, portable=True).text)
        return replace(answer, reason=reason or answer.reason)
