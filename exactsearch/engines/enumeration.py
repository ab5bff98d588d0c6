"""Exhaustive enumeration of the points of a grid."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from exactsearch.engines.choices import Choice, choices, has_moving_domain
from exactsearch.engines.circuit import Unsupported, nodes_under
from exactsearch.engines.columns import Program, is_rational
from exactsearch.engines.grid import Array, Grid
from exactsearch.engines.instance import Instance, instantiate
from exactsearch.engines.task import Findings, Task
from exactsearch.errors import Undecided
from exactsearch.kernel.cases import Point, judge, points
from exactsearch.kernel.witness import smallness

# About how many points of a rational circuit cost as much as one visit to the plain evaluator.
PLAIN_COST = 1000
SHARE_COST = 4_000_000
MAX_SHARES = 4096
# The points of each of the first choices are spread over all shares; a later choice goes whole to one.
SPLIT_CHOICES = 100


def enumerate_grid(task: Task, findings: Findings) -> None:
    findings.settled = True
    if has_moving_domain(task.claim):
        _plainly(task, findings, Choice({}), 0)
        return
    for number, choice in findings.choices(task):
        if number >= SPLIT_CHOICES and number % task.part[1] != task.part[0]:
            continue
        mine = task if number < SPLIT_CHOICES else replace(task, part=(0, 1))
        if (prepared := _prepare(task, choice)) is None:
            _plainly(mine, findings, choice, number)
        else:
            _by_orbits(mine, findings, *prepared, number)


def measure(task: Task, findings: Findings) -> None:
    """Puts in `findings.cases` how many shares to cut the task into. It depends on the task alone."""
    total = 0
    if has_moving_domain(task.claim):
        total = 16 * SHARE_COST
    for number, choice in enumerate(() if total else choices(task.claim, task.region, task.deadline)):
        task.check_time()
        if number >= SPLIT_CHOICES:
            total = max(16 * total, 8 * SHARE_COST)
            break
        if (prepared := _prepare(task, choice)) is None:
            total += PLAIN_COST * (1 + 1000 * any(given.is_real for given in task.claim.givens))
        else:
            instance, grid = prepared
            formulas = (instance.met, instance.refuted, instance.undefined)
            each = (1 + len(nodes_under(*formulas)) // 30) * (1 if is_rational(*formulas) else 20)
            total += 10 * PLAIN_COST + grid.orbits * each
    findings.cases, findings.settled = max(2, min(MAX_SHARES, total // SHARE_COST)), True


_recent: dict[Any, Instance] = {}


def _instance(task: Task, choice: Choice) -> Instance:
    """The same instance serves every grid and every share, so the last few small ones are kept."""
    key = (task.claim, choice.reached, *choice.point.items())
    if (instance := _recent.get(key)) is None:
        instance = instantiate(task.claim, choice, task.deadline)
        if instance.circuit.size < 2000:
            _recent[key] = instance
        if len(_recent) > 128:
            del _recent[next(iter(_recent))]
    return instance


def _prepare(task: Task, choice: Choice) -> tuple[Instance, Grid] | None:
    if not any(given.is_real for given in task.claim.givens):
        return None
    try:
        instance = _instance(task, choice)
        grid = Grid(instance.blocks, task.grid)
    except (Unsupported, Undecided):
        return None
    # A line above an empty domain is still reached.
    return (instance, grid) if grid.size or instance.undefined is False else None


def _status(task: Task, findings: Findings, point: Point) -> str:
    """By the plain evaluator."""
    task.check_time()
    try:
        return judge(task.claim, point, task.deadline).status
    except Undecided:
        task.check_time()
        if findings.settled:
            findings.offer(task, point)  # for its reason
        findings.settled = False
        return "undecided"


def _plainly(task: Task, findings: Findings, choice: Choice, number: int) -> None:
    claim, (share, shares) = task.claim, task.part
    for i, point in enumerate(
        points(claim, task.region.ranges, task.grid, task.deadline, choice.point), number
    ):
        task.check_time()
        if i % shares != share or not task.region.includes(point):
            continue
        status = _status(task, findings, point)
        findings.cases += choice.weight * (status == "holds")
        if status == "holds" and findings.example is None:
            findings.offer_example(task, point)
        elif status in ("refuted", "undefined"):
            best = findings.refuted if status == "refuted" else findings.undefined
            if best is None or smallness(claim, point) < best.smallness:
                findings.offer(task, point)


def _point(instance: Instance, grid: Grid, column: Array) -> Point:
    numbers = (Fraction(x, grid.denominator) for x in column.tolist())
    return instance.point(dict(zip(instance.variables, numbers, strict=True)))


def _verdicts(
    task: Task, findings: Findings, instance: Instance, grid: Grid, offset: int
) -> Iterator[dict[str, Array]]:
    """Blocks of points, each with where it meets the assumptions, refutes the claim and is undefined."""
    formulas = {"holds": instance.met, "refuted": instance.refuted, "undefined": instance.undefined}
    program = Program(list(formulas.values()), instance.variables, grid.magnitudes, grid.denominator)
    for block in grid.rows(task.part, offset):
        task.check_time()
        *results, doubt = program(block)
        if not doubt.any():
            yield dict(zip(formulas, results, strict=True), points=block)
            continue
        # In pieces, so that an early witness is not kept waiting by the doubtful points after it.
        for piece in np.split(np.arange(len(doubt)), np.flatnonzero(doubt)[32::32]):
            found = {status: result[piece] for status, result in zip(formulas, results, strict=True)}
            for i in np.flatnonzero(doubt[piece]):
                actual = _status(task, findings, _point(instance, grid, block[:, piece[i]]))
                for status, column in found.items():
                    column[i] = status == actual
            yield found | {"points": block[:, piece]}


def _by_orbits(task: Task, findings: Findings, instance: Instance, grid: Grid, number: int) -> None:
    if instance.met is False and instance.undefined is False:
        return
    certain = instance.met is True and instance.refuted is False and instance.undefined is False
    if certain and task.part[1] == 1 and findings.example is not None:
        findings.cases += instance.choice.weight * grid.size
        return
    sought = ["refuted", "undefined"]
    for found in _verdicts(task, findings, instance, grid, number):
        block, met = found["points"], found["holds"]
        findings.cases += instance.choice.weight * int(grid.weights(block)[met].sum())
        if findings.example is None and met.any():
            findings.offer_example(task, _point(instance, grid, block[:, np.argmax(met)]))
        for status in [status for status in sought if found[status].any()]:
            sought.remove(status)
            _least_witness(task, findings, instance, status)
        if "refuted" not in sought or (sought == ["refuted"] and instance.refuted is False):
            return


def _least_witness(task: Task, findings: Findings, instance: Instance, status: str) -> None:
    """Start again on each grid that is part of this one. A witness of least denominator is on the first that
    has any, and so the result does not depend on which share of the work came upon one.
    """
    divisors = [d for d in range(1, min(task.grid // 2, 10_000) + 1) if task.grid % d == 0]
    for denominator in [*divisors, task.grid]:
        grid = Grid(instance.blocks, denominator)
        for found in _verdicts(replace(task, part=(0, 1)), findings, instance, grid, 0):
            if (hits := found["points"][:, found[status]]).shape[1]:
                # A lone real is simplest near 0; masses come largest first.
                lone = [b.given.kind == "reals" for b in instance.blocks for _ in b.variables]
                keys = [np.abs(row) if near_zero else -row for row, near_zero in zip(hits, lone, strict=True)]
                column = hits[:, np.lexsort(keys[::-1])[0] if keys else 0]
                if not findings.confirm(task, _point(instance, grid, column), "refuted", status):
                    findings.settled = False
                return
