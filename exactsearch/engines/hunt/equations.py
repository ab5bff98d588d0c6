"""Assumed equalities have measure zero, so points are moved onto them: in floats, and at last exactly."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from exactsearch.engines.circuit.exact_values import Values, value_at
from exactsearch.engines.circuit.instance import Block
from exactsearch.engines.circuit.nodes import Formula, Node, nodes_under
from exactsearch.engines.hunt.landscape import Array, Landscape
from exactsearch.engines.hunt.space import Space
from exactsearch.exact import real
from exactsearch.exact.real import Number

MAX_EQUATIONS = 40
MAX_CURVED_VARIABLES = 40
NEWTON_STEPS = 6
STEP = 1e-7


class Equations:
    """The terms that are 0 wherever a formula holds, as far as its outermost `and` shows."""

    def __init__(self, formula: Formula, space: Space) -> None:
        members = () if isinstance(formula, bool) else formula.args if formula.op == "and" else (formula,)
        self.terms: list[Node] = [x.args[0] for x in members if x.op == "zero"][:MAX_EQUATIONS]
        self._space = space
        self._landscape = Landscape(self.terms, space.variables)
        self._linear = all(node.op in ("var", "lin") for node in nodes_under(*self.terms))
        self._sums = np.zeros((len(space.blocks), len(space.variables)))
        for row, block, columns in zip(self._sums, space.blocks, space.columns, strict=True):
            row[columns] = block.is_simplex

    def _residuals(self, points: Array) -> Array:
        known = self._landscape.values(points)
        residuals = np.array([known[term] for term in self.terms]).T
        return np.where(np.isfinite(residuals), residuals, 0.0)

    def _jacobians(self, points: Array) -> Array:
        n = points.shape[1]
        at, step = (np.zeros((1, n)), 1.0) if self._linear else (points, STEP)
        moved = self._residuals((at[:, None, :] + step * np.eye(n)).reshape(-1, n)).reshape(len(at), n, -1)
        slopes = np.clip((moved - self._residuals(at)[:, None, :]).transpose(0, 2, 1) / step, -1e9, 1e9)
        rows = np.concatenate([slopes, np.broadcast_to(self._sums, (len(at), *self._sums.shape))], axis=1)
        return np.broadcast_to(rows, (len(points), *rows.shape[1:]))

    def approached(self, points: Array) -> Array:
        """Newton's method. Masses move in proportion to their size, which keeps a vector's shape."""
        if not self.terms or (not self._linear and points.shape[1] > MAX_CURVED_VARIABLES):
            return points
        points = points.copy()
        for _ in range(NEWTON_STEPS):
            residuals = self._residuals(points)
            if not (off := residuals.any(axis=1)).any():
                break
            here, jacobians = points[off], self._jacobians(points[off])
            weighted = jacobians * np.where(self._space.is_mass, here + 1e-6 * (_ > 0), 1e4)[:, None, :]
            wanted = np.hstack([-residuals[off], np.zeros((len(here), len(self._sums)))])
            gram = weighted @ jacobians.transpose(0, 2, 1)
            gram += np.eye(gram.shape[1]) * (1e-13 * abs(gram) + 1e-20)
            with np.errstate(all="ignore"):
                try:
                    moves = (np.linalg.solve(gram, wanted[:, :, None]) * weighted).sum(axis=1)
                except np.linalg.LinAlgError:
                    break
                points[off] = self._space.projected(here + moves)
        return points

    def solutions(self, values: Values) -> Iterator[Values]:
        """Exact points that differ in a few coordinates, where the equations are affine in those."""
        residuals = [value_at(term, values) for term in self.terms]
        if not any(map(real.sign, residuals)):
            yield values
            return
        blocks = sorted(self._space.blocks, key=lambda block: block.is_simplex)
        for moving in [blocks] if self._linear else [*([block] for block in blocks), blocks]:
            if (moved := self._solved(values, residuals, moving)) is not None:
                yield moved

    def _solved(self, values: Values, residuals: list[Number], blocks: Sequence[Block]) -> Values | None:
        """Gaussian elimination on unit moves: of a number, or of mass from the largest to another."""
        basis: list[tuple[int, list[Number], dict[Node, Number]]] = []

        def reduced(
            effect: list[Number], move: dict[Node, Number]
        ) -> tuple[list[Number], dict[Node, Number]]:
            for pivot, other, other_move in basis:
                c = real.negate(real.divide(effect[pivot], other[pivot]))
                effect = [real.add(a, real.multiply(c, b)) for a, b in zip(effect, other, strict=True)]
                move = move | {
                    x: real.add(move.get(x, 0), real.multiply(c, d)) for x, d in other_move.items()
                }
            return effect, move

        def after(move: dict[Node, Number]) -> Values:
            return {**values, **{x: real.add(values[x], d) for x, d in move.items()}}

        for block in blocks:
            order = sorted(block.variables, key=values.__getitem__, reverse=True)
            for x in order[block.is_simplex :]:
                unit: dict[Node, Number] = {x: 1, order[0]: -1} if block.is_simplex else {x: 1}
                changed = (value_at(term, after(unit)) for term in self.terms)
                effect, move = reduced(list(map(real.subtract, changed, residuals)), unit)
                if (pivot := next((i for i, c in enumerate(effect) if real.sign(c)), None)) is not None:
                    basis.append((pivot, effect, move))
                    left, move = reduced(residuals, {})
                    if not any(map(real.sign, left)):
                        moved = after(move)
                        return None if any(real.sign(value_at(t, moved)) for t in self.terms) else moved
        return None
