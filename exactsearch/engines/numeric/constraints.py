"""Formulas as residuals, which must be 0 or at least 0, and Newton's method to move points onto them."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from exactsearch.engines.circuit.nodes import SIGNS, Formula, Node, nodes_under
from exactsearch.engines.numeric.box import Box
from exactsearch.engines.numeric.landscape import Array, Landscape

NEWTON_STEPS = 6
NUDGE = 1e-7  # for a slope


class Demand(NamedTuple):
    """That a formula has the `wanted` value. Where that leaves out an edge, it is kept `margin` away."""

    formula: Formula
    wanted: bool = True
    margin: float = 0

    def parts(self) -> Iterator[Demand]:
        """Those that say the same together, as far as the outermost `and` shows."""
        formula = self.formula
        if isinstance(formula, bool):
            if formula != self.wanted:
                yield self
        elif formula.op == "not":
            yield from Demand(formula.args[0], not self.wanted, self.margin).parts()
        elif formula.op == ("and" if self.wanted else "or"):
            for member in formula.args:
                yield from self._replace(formula=member).parts()
        else:
            yield self

    @property
    def is_equation(self) -> bool:
        return self.wanted and isinstance(self.formula, Node) and self.formula.op == "zero"


def _slack(formula: Node, wanted: bool, margin: float, known: Mapping[Node, Array]) -> Array:
    """It is at least 0 just where the formula has the wanted value, with the margin to spare."""
    if formula.op == "not":
        return _slack(formula.args[0], not wanted, margin, known)
    if formula.op in SIGNS:
        x = known[formula.args[0]]
        if formula.op == "zero":
            return np.asarray(-abs(x) if wanted else abs(x) - margin)
        is_strict = (formula.op == "pos") == wanted
        return (x if wanted else -x) - (margin if is_strict else 0)
    slacks = [_slack(member, wanted, margin, known) for member in formula.args]
    return np.asarray((np.min if (formula.op == "and") == wanted else np.max)(slacks, axis=0))


class Constraints:
    """Demands on the variables of a circuit."""

    def __init__(self, demands: Sequence[Demand], variables: Sequence[Node], tie: float = 0) -> None:
        self.parts = list(dict.fromkeys(part for whole in demands for part in whole.parts()))
        formulas = [part.formula for part in self.parts if isinstance(part.formula, Node)]
        terms = [x.args[0] for x in nodes_under(*formulas) if x.op in SIGNS]
        self._landscape = Landscape(terms, variables, tie)
        self.is_equation = np.array([part.is_equation for part in self.parts], dtype=bool)
        self.is_linear = all(self.is_equation) and all(x.op in ("var", "lin") for x in nodes_under(*terms))

    def residuals(self, points: Array, caution: float = 1) -> Array:
        """A column for each part. `caution` scales the margins."""
        residuals = np.empty((len(points), len(self.parts)))
        known = self._landscape.values(points)
        for column, part in enumerate(self.parts):
            if isinstance(part.formula, bool):
                residuals[:, column] = -1
            elif part.is_equation:
                residuals[:, column] = known[part.formula.args[0]]
            else:
                residuals[:, column] = _slack(part.formula, part.wanted, caution * part.margin, known)
        return residuals

    def violations(self, residuals: Array) -> Array:
        return np.where(self.is_equation, abs(residuals), np.maximum(-residuals, 0))


class Placement(NamedTuple):
    """The variables of a circuit as an affine function of a point, which weights the rows of `basis`."""

    origin: Array
    basis: Array

    def __call__(self, points: Array) -> Array:
        return np.asarray(self.origin + points @ self.basis)


class Newton:
    """Moves points of a box onto the constraints that they break by more than `tolerance`.

    With no `placement`, the coordinates of the box are the variables of the circuit.
    """

    def __init__(
        self, constraints: Constraints, box: Box, tolerance: float = 0, placement: Placement | None = None
    ) -> None:
        self._constraints, self._box, self._tolerance = constraints, box, tolerance
        self._placement = placement

    def _variables(self, points: Array) -> Array:
        return points if self._placement is None else self._placement(points)

    def _residuals(self, variables: Array) -> Array:
        residuals = self._constraints.residuals(variables)
        return np.where(np.isfinite(residuals), residuals, 0.0)

    @cached_property
    def _constant_slopes(self) -> Array:
        origin = np.zeros((1, len(self._box.low)))
        return self._differences(origin, self._residuals(self._variables(origin)), 1.0)

    def _differences(self, points: Array, residuals: Array, nudge: float) -> Array:
        """For each point, the slope of each residual in each coordinate."""
        variables = self._variables(points)
        count, n = variables.shape
        nudged = (variables[:, None, :] + nudge * np.eye(n)).reshape(-1, n)
        changes = self._residuals(nudged).reshape(count, n, -1) - residuals[:, None, :]
        slopes: Array = np.clip(changes.transpose(0, 2, 1) / nudge, -1e9, 1e9)
        return slopes if self._placement is None else slopes @ self._placement.basis.T

    def _moves(self, points: Array, residuals: Array, active: Array, mobility: Array) -> Array:
        """The shortest moves that meet the active constraints to first order, and keep each total mass."""
        if self._constraints.is_linear:
            slopes = self._constant_slopes
        else:
            slopes = self._differences(points, residuals, NUDGE)
        sums = np.broadcast_to(self._box.sums, (len(points), *self._box.sums.shape))
        jacobians = np.concatenate([slopes * active[:, :, None], sums], axis=1)
        weighted = jacobians * mobility[:, None, :]
        wanted = np.hstack([-residuals * active, np.zeros(sums.shape[:2])])
        gram = weighted @ jacobians.transpose(0, 2, 1)
        gram += np.eye(gram.shape[1]) * (1e-13 * abs(gram) + 1e-20)
        return np.asarray((np.linalg.solve(gram, wanted[:, :, None]) * weighted).sum(axis=1))

    def approached(self, points: Array, movable: Array | None = None) -> Array:
        """Masses move in proportion to their size, which keeps a vector's shape.

        Only the `movable` coordinates change, and a number that has run into an end stays there.
        """
        constraints, box = self._constraints, self._box
        if not constraints.parts or not points.size:
            return points
        points = points.copy()
        free = np.ones(points.shape, dtype=bool) if movable is None else movable.copy()
        active = np.tile(constraints.is_equation, (len(points), 1))
        rows = np.arange(len(points))
        for step in range(NEWTON_STEPS):
            residuals = self._residuals(self._variables(points[rows]))
            broken = constraints.violations(residuals) > self._tolerance
            active[rows] |= broken
            is_off = broken.any(axis=1)
            rows = rows[is_off]
            if not len(rows):
                break
            here = points[rows]
            # After the first step, a mass of 0 may grow too.
            mobility = np.where(box.is_mass, here + (1e-6 if step else 0), 1e4) * free[rows]
            with np.errstate(all="ignore"):
                try:
                    moved = here + self._moves(here, residuals[is_off], active[rows], mobility)
                except np.linalg.LinAlgError:
                    break
                free[rows] &= box.is_mass | ((box.low <= moved) & (moved <= box.high))
                points[rows] = box.projected(moved)
        return points
