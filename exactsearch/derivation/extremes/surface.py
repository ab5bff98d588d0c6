"""The goal and its constraints at one choice of the finite givens: a circuit, and its values in floats.

A point is left out if it comes within a margin of a pole or of a strict inequality, where rounding would
swamp the value. A search then stops just short of a limit.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from exactsearch.derivation.extremes.problem import Problem
from exactsearch.derivation.proposal import NoFormula
from exactsearch.engines.circuit.bounds import Span, bounds
from exactsearch.engines.circuit.ground import Grounder
from exactsearch.engines.circuit.nodes import Formula, Node, Quantity, Unsupported, nodes_under
from exactsearch.engines.circuit.symbolic import Collection, Unbounded
from exactsearch.engines.numeric.constraints import Constraints, Demand
from exactsearch.engines.numeric.landscape import Array, Landscape, approximate
from exactsearch.errors import TooLarge, Undecided, Undefined
from exactsearch.kernel.evaluate.cases import Point
from exactsearch.kernel.evaluate.values import FiniteSet
from exactsearch.notation.tree import Expr, Given

TIE = 1e-11
STRICT, POLE = 1e-4, 1e-5
MAX_COST = 60_000


class _PowerGrounder(Grounder):
    """A power of a negative number has a value only at isolated exponents, which a search may leave out."""

    def _op_pow(self, base: Quantity, exponent: Quantity) -> Any:
        if isinstance(exponent, Node) and self.circuit.sign("nonneg", base) is not True:
            self.fail_if(self.apply("lt", base, 0))
            base = self.circuit.top(1, [base, 0])
        return super()._op_pow(base, exponent)


class Surface:
    """Its variables are the kept reals, then the entries of the other real givens, which have `shapes`."""

    def __init__(self, problem: Problem, point: Point) -> None:
        self.problem = problem
        self.finite = {g.name: point[g.name] for g in (*problem.kept, *problem.free) if not g.is_real}
        self.parameters = [given.name for given in problem.kept if given.is_real]
        self.shapes: dict[str, tuple[int, ...]] = {}
        self._variables: list[Node] = []
        self._demands: list[Demand] = []
        try:
            self._build(_PowerGrounder())
        except Unsupported as error:
            raise NoFormula(f"there is no numerical method for {error}") from None
        except TooLarge:
            raise NoFormula("the goal has too many terms to search") from None
        limits = [bounds(x) for x in self._variables]
        self._low = np.array([approximate(limit.low) for limit in limits]) - TIE
        self._high = np.array([approximate(limit.high) for limit in limits]) + TIE

    def _build(self, grounder: Grounder) -> None:
        problem = self.problem
        grounder.scope |= self.finite
        for given in (*problem.kept, *problem.reals):
            if given.is_real:
                grounder.scope[given.name] = self._declared(grounder, given)
        for condition in problem.conditions:
            truth: Formula = self._grounded(grounder, condition, False)
            self._demands.append(Demand(truth, margin=STRICT))
        goal = self._grounded(grounder, problem.objective, 0)
        if isinstance(goal, float):
            goal = Unbounded(0, goal > 0, goal < 0)
        self._goal: Unbounded = goal if isinstance(goal, Unbounded) else Unbounded(goal, False, False)
        self.constraints = Constraints(self._demands, self._variables, TIE)
        # The comparisons at which the goal or a constraint jumps.
        steps = nodes_under(self._goal.finite, *(part.formula for part in self.constraints.parts))
        switches = nodes_under(*(step.args[0] for step in steps if step.op == "ite"))
        self._edges = [x for x in switches if x.op in ("pos", "nonneg", "zero")]
        roots = [self._goal.finite, self._goal.above, self._goal.below, *self._edges]
        self._landscape = Landscape([x for x in roots if isinstance(x, Node)], self._variables, TIE)
        if self._landscape.cost > MAX_COST:
            raise TooLarge("the circuit is too large")

    def _grounded(self, grounder: Grounder, x: Expr, otherwise: bool | int) -> Any:
        """That it has a value becomes a constraint, so that a search can move along the margin of a pole."""
        grounder.faults = []
        try:
            value = grounder.ground(x)
        except TooLarge:
            raise
        except (Undefined, Undecided):
            value, grounder.faults = otherwise, [True]
        self._demands += [Demand(fault, wanted=False, margin=POLE) for fault in grounder.faults]
        return value

    def _declared(self, grounder: Grounder, given: Given) -> Node | Collection:
        ends = [self._grounded(grounder, end, 0) for end in given.args]
        spaces = ends[: given.domain.rank]
        if not all(isinstance(space, FiniteSet) for space in spaces):
            raise Unsupported(f"the space of {given.name}")
        if given.name not in self.parameters:
            self.shapes[given.name] = tuple(space.size for space in spaces)
        if given.domain.has_masses:
            return self._entries(grounder, spaces, Span(0, 1), is_dist=True)
        # The ends are closed here, so that an open one stays among the conditions, and has its margin.
        limits = Span(_enclosure(ends[-2]).low, _enclosure(ends[-1]).high)
        return self._entries(grounder, spaces, limits, is_dist=False)

    def _entries(
        self, grounder: Grounder, spaces: Sequence[FiniteSet], limits: Span, *, is_dist: bool
    ) -> Node | Collection:
        if not spaces:
            self._variables.append(grounder.circuit.variable(f"x{len(self._variables)}", limits))
            return self._variables[-1]
        first = len(self._variables)
        entries = tuple(self._entries(grounder, spaces[1:], limits, is_dist=is_dist) for _ in spaces[0])
        is_simplex = is_dist and len(spaces) == 1
        if is_simplex:
            masses = tuple(self._variables[first:])
            for mass in masses:
                mass.simplex = masses
        return Collection(entries, indices=spaces[0], is_dist=is_simplex)

    def goal(self, points: Array, caution: float = 1) -> Array:
        """Times its sign, and so to be maximized. It is nan just short of a jump."""
        known = self._landscape.values(points)

        def column(x: Any) -> Any:
            return known[x] if isinstance(x, Node) else approximate(x)

        values = np.zeros(len(points)) + column(self._goal.finite)
        for formula, infinity in ((self._goal.above, math.inf), (self._goal.below, -math.inf)):
            if formula is not False:
                values = np.where(formula is True or known[formula], infinity, values)
        for edge in self._edges:
            x = known[edge.args[0]]
            gap = abs(x) if edge.op == "zero" else x if edge.op == "pos" else -x
            values = np.where((gap > TIE) & (gap <= TIE + STRICT * caution), np.nan, values)
        return np.asarray(self.problem.sign * values)

    def violation(self, points: Array, caution: float = 1) -> Array:
        """By how much each point breaks its worst constraint."""
        residuals = self.constraints.residuals(points, caution)
        return np.asarray(self.constraints.violations(residuals).max(axis=1, initial=0))

    def heights(self, points: Array) -> Array:
        """The goal right up to the edges; nan where a constraint fails."""
        inside = ((self._low <= points) & (points <= self._high)).all(axis=1)
        return np.where(inside & (self.violation(points, 1e-6) <= TIE), self.goal(points, 1e-6), np.nan)


def _enclosure(end: Any) -> Span:
    if isinstance(end, Unbounded):
        return Span()
    return Span(end, end) if isinstance(end, float) else bounds(end)
