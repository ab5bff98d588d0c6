"""Which choices the hunt looks at, and by which method."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from random import Random

import numpy as np
from numpy.random import Generator, default_rng

from exactsearch.budget import OutOfBudget, check_time
from exactsearch.engines.circuit.choices import (
    Choice,
    assignment_count,
    choices,
    has_moving_domain,
    inputs_of,
)
from exactsearch.engines.circuit.exact_values import Values
from exactsearch.engines.circuit.instance import Groundwork, Instance, instantiate
from exactsearch.engines.circuit.nodes import Formula, Unsupported
from exactsearch.engines.hunt.chase import MAX_ROUNDS, Chase
from exactsearch.engines.hunt.structures import StructureClimb
from exactsearch.engines.samples import Sampler, Style
from exactsearch.engines.task import Findings, Task
from exactsearch.errors import TooLarge
from exactsearch.kernel.evaluate.cases import Point
from exactsearch.kernel.evaluate.evaluator import Evaluator

BLIND_CANDIDATES = 12
LARGE_SIZE, LISTED_CHOICES = 24, 5000
FEW_CHOICES, RANDOM_CHOICES = 200, 40
LISTED_VALUES = 16
# Of the search among structures, at no effort: its starts, its rounds, and a cap on rounds times operations.
STRUCTURES, STRUCTURE_ROUNDS, STRUCTURE_WORK = 60, 20, 20_000


def _sample(task: Task, choices: Iterator[Choice]) -> list[Choice]:
    """All the choices if they are few, or the size small. Otherwise the ends and the middle, such as k = 1,
    n/2 and n - 1, where bounds are tight, and some at random.
    """
    listed = list(islice(choices, LISTED_CHOICES))
    is_large = any(task.region.ranges[size][1] > LARGE_SIZE for size in task.claim.sizes)
    if len(listed) <= FEW_CHOICES and not is_large:
        return listed
    count, half = len(listed), max(1, len(listed) // 2)
    places = [*range(3), *range(count - 3, count), half - 1, half]
    if not is_large:
        places += Random(task.effort).sample(range(count), RANDOM_CHOICES)
    return [listed[i] for i in dict.fromkeys(places) if 0 <= i < count]


def _plan(task: Task) -> tuple[list[Choice], bool]:
    """The choices to hunt in, and whether they use symmetry. With too many orbits, all sets become bits."""
    claim = task.claim
    every_set = inputs_of(claim, symmetry=False)
    if every_set != inputs_of(claim) and len(list(islice(task.choices(), FEW_CHOICES + 1))) > FEW_CHOICES:
        return _sample(task, choices(claim, task.region, symmetry=False, inputs=every_set)), False
    return _sample(task, task.choices()), True


def hunt(task: Task, findings: Findings) -> None:
    """Look for witnesses, and for a case that meets the assumptions. The work depends only on the task."""
    if has_moving_domain(task.claim):
        _Hunt(task, findings, 0, symmetry=False).blindly(Choice({}))
        return
    planned, symmetry = _plan(task)
    groundwork = None if task.claim.has_reals else Groundwork()
    for number, choice in enumerate(planned):
        check_time()
        if not findings.is_outranked(task, choice):
            _Hunt(task, findings, number, symmetry=symmetry).search(choice, groundwork)


class _Hunt:
    """The hunt within one choice."""

    def __init__(self, task: Task, findings: Findings, number: int, *, symmetry: bool) -> None:
        self._task, self._findings, self._symmetry = task, findings, symmetry
        self._rng = default_rng([task.effort, number])
        self._sampler = Sampler(task.claim, Random(f"{task.effort} {number}"))

    def search(self, choice: Choice, groundwork: Groundwork | None = None) -> None:
        task = self._task
        if choice.inputs and task.claim.has_reals and self._has_few_values(choice):
            for one in choices(task.claim, task.region, symmetry=self._symmetry, fixed=choice.point):
                self.search(one)
            return
        try:
            instance = instantiate(
                task.claim, choice, symmetry=self._symmetry, tie_rows=True, groundwork=groundwork
            )
        except (Unsupported, TooLarge):
            self.blindly(choice)
            return
        for formula, sought in self._goals(instance):
            with suppress(TooLarge), np.errstate(all="ignore"):  # a later choice may be smaller
                if instance.inputs:
                    self._among_structures(instance, formula, sought)
                else:
                    Chase(task, self._findings, instance, formula, sought, self._rng).run(task.effort)
                self._findings.searched = True
        if instance.refuted is False:
            self._findings.searched = True

    def _has_few_values(self, choice: Choice) -> bool:
        try:
            return assignment_count(self._task.claim, choice) <= LISTED_VALUES
        except TooLarge:
            return False

    def _goals(self, instance: Instance) -> Iterator[tuple[Formula, str]]:
        if instance.refuted is not False:
            yield instance.refuted, "refuted"
        if instance.undefined is not False and not self._findings.refuted:
            yield instance.undefined, "undefined"
        if instance.met is not False and not self._findings.met:
            yield instance.met, "holds"

    def _draw(self, choice: Choice, style: Style = "random") -> Point:
        check_time()
        return self._sampler.point(self._task.region.ranges, lambda _: style, choice.point, Evaluator)

    def blindly(self, choice: Choice) -> None:
        """With no circuit to guide the search, the evaluator is given corners and random points."""
        styles: list[Style] = ["low", "high"]
        styles += ["random"] * (BLIND_CANDIDATES * (1 + self._task.effort))
        for style in styles:
            if self._findings.offer(self._task, self._draw(choice, style)) != "undecided":
                self._findings.searched = True

    def _among_structures(self, instance: Instance, formula: Formula, sought: str) -> None:
        task = self._task
        search = StructureClimb(instance, formula, self._rng)
        count = STRUCTURES * min(1 + task.effort, 4)
        samples = (self._draw(instance.choice) for _ in range(count))
        starts = [point for point in samples if instance.inputs.keys() <= point.keys()]
        if not starts:
            return
        rounds = max(2, min(STRUCTURE_ROUNDS, STRUCTURE_WORK // search.cost)) * (1 + 2 * task.effort)
        best = search.climb(search.rows(starts), min(rounds, MAX_ROUNDS) if instance.bits else 0)[:1]
        is_hit = search.miss(best)[0] == 0
        structure = search.structure(search.pruned(best[0]) if is_hit else best[0])
        if instance.variables:
            _chase_reals(task, self._findings, instance, structure, sought, self._rng, is_hit)
        elif is_hit and sought == "holds":
            self._findings.offer(task, structure)
        elif is_hit:
            self._findings.confirm(task, structure)


def _with_structure(task: Task, instance: Instance, structure: Point) -> Instance:
    """The instance in which the inputs have these values."""
    choice = replace(instance.choice, point=structure, cells={}, inputs=frozenset())
    return instantiate(task.claim, choice, symmetry=False, tie_rows=True)


def _formula(instance: Instance, sought: str) -> Formula:
    return {"refuted": instance.refuted, "undefined": instance.undefined, "holds": instance.met}[sought]


def _chase_reals(
    task: Task,
    findings: Findings,
    instance: Instance,
    structure: Point,
    sought: str,
    rng: Generator,
    is_promising: bool,
) -> None:
    with suppress(Unsupported):
        fixed = _with_structure(task, instance, structure)
        if (formula := _formula(fixed, sought)) is not False:
            Chase(task, findings, fixed, formula, sought, rng).run(max(task.effort, is_promising))


def shrink(task: Task, findings: Findings, instance: Instance, formula: Formula, values: Values) -> None:
    """Confirm a point where the formula holds, and the simplest one that can be found from it."""
    point = instance.point(values)
    if formula is not instance.refuted and formula is not instance.undefined:
        findings.offer(task, point)
        return
    findings.confirm(task, point)
    sought = "refuted" if formula is instance.refuted else "undefined"
    with suppress(OutOfBudget, TooLarge), np.errstate(all="ignore"):
        if instance.inputs:
            _chase_reals(
                task, findings, instance, instance.finite_point(values), sought, default_rng(0), True
            )
            return
        Chase(task, findings, instance, formula, sought, default_rng(0)).shrink(values)
