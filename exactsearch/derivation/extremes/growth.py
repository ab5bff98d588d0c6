"""How the goal fares along a family whose size grows: its limit, and its peak if it has one."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import sympy

from exactsearch.derivation.extremes.problem import Problem
from exactsearch.derivation.extremes.runs import Note
from exactsearch.derivation.extremes.shapes import LARGE, Shape, interpret, is_feasible, limit_of
from exactsearch.derivation.floats import estimate, estimates
from exactsearch.derivation.formulas import Expression, Guide
from exactsearch.derivation.proposal import NoFormula
from exactsearch.engines.numeric.landscape import Array

STEPS = np.concatenate([np.arange(1.0, 20_000), np.round(np.geomspace(20_000, 1e6, 60))])
FIRST, MAX_BRANCHES = (11, 2), 4  # places in STEPS at which the family may first be read
_LATE = "the goal changes its course at a size that is too large to study"


class OutOfReach(NoFormula):
    """A family still gains at the last step, so no small size is extremal either."""


@dataclass(frozen=True)
class Growth:
    """`heights` has the goal times its sign at each of `STEPS`, and nan where it was not read.

    `peak` is the first step that is at least as good as every other and as the limit.
    """

    limit: Expression
    heights: Array
    peak: int | None


def _holding(notes: list[Note], guide: Guide) -> Array:
    holds = np.ones(len(STEPS), dtype=bool)
    for note in (n for n in notes if n.term.has(LARGE) and n.relation != "=="):
        holds &= ~(estimates(note.term, {**guide, LARGE: STEPS}, len(STEPS)) < -1e-9)
    return holds


def growth(problem: Problem, shape: Shape, guide: Guide) -> Growth:
    """A formula for the goal holds only until one of its comparisons turns, so the last one has the limit."""
    heights = np.full(len(STEPS), np.nan)
    first = start = next((i for i in FIRST if is_feasible(problem, shape, {**guide, LARGE: STEPS[i]})), 0)
    for _ in range(MAX_BRANCHES):
        value, notes = interpret(problem, shape, {**guide, LARGE: STEPS[start]})
        holds = _holding(notes, guide)
        values = problem.sign * estimates(value, {**guide, LARGE: STEPS}, len(STEPS))
        heights = np.where(holds & np.isnan(heights), values, heights)
        if holds[start:].all():
            break
        start += int(np.argmin(holds[start:]))
        if not is_feasible(problem, shape, {**guide, LARGE: STEPS[start]}):  # the family ends here
            if np.isnan(heights[:start]).all():
                raise NoFormula("the family does not meet the assumptions")
            return Growth(-problem.sign * sympy.oo, heights, int(STEPS[np.nanargmax(heights[:start])]))
    else:
        raise NoFormula("the goal changes its form too often as the size grows")
    if any(estimate(limit_of(n.term), guide) < -1e-9 for n in notes if n.term.has(LARGE)):
        raise OutOfReach(_LATE) if heights[-1] > heights[first] else NoFormula("the family changes its form")
    limit = limit_of(value)
    if limit.has(sympy.oo, -sympy.oo, sympy.zoo):
        at_guide = value.xreplace({x: sympy.Rational(guide[x]) for x in value.free_symbols - {LARGE}})
        limit = limit_of(at_guide)
    top, end = np.nanmax(heights, initial=-np.inf), problem.sign * estimate(limit, guide)
    if not (top > end + 1e-9 or (top >= end - 1e-9 and not value.has(LARGE))):
        return Growth(limit, heights, None)
    peak = int(np.argmax(heights >= top - 1e-13 * abs(top)))
    if STEPS[peak] != peak + 1:
        peak = _refined(problem.sign * value, guide, peak)
    return Growth(limit, heights, peak + 1)


def _refined(height: Expression, guide: Guide, place: int) -> int:
    """One less than the best whole number between the neighbours of this step."""
    if place == len(STEPS) - 1:
        raise OutOfReach(_LATE)
    steps = np.arange(STEPS[place - 1], STEPS[place + 1])
    return int(steps[np.nanargmax(estimates(height, {**guide, LARGE: steps}, len(steps)))]) - 1
