"""Assumed equalities have measure zero, so points are moved onto them: in floats, and at last exactly."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from exactsearch.engines.circuit.exact_values import Values, value_at
from exactsearch.engines.circuit.instance import VariableGroup
from exactsearch.engines.circuit.nodes import Formula, Node
from exactsearch.engines.hunt.space import BlockSpace
from exactsearch.engines.numeric.constraints import Constraints, Demand, Newton
from exactsearch.engines.numeric.landscape import Array
from exactsearch.exact import real
from exactsearch.exact.real import Number

MAX_EQUATIONS = 40
MAX_CURVED_VARIABLES = 40


class Equations:
    """The terms that are 0 wherever a formula holds, as far as its outermost `and` shows."""

    def __init__(self, formula: Formula, space: BlockSpace) -> None:
        parts = [part for part in Demand(formula).parts() if part.is_equation][:MAX_EQUATIONS]
        self.terms: list[Node] = [part.formula.args[0] for part in parts if isinstance(part.formula, Node)]
        self._space = space
        constraints = Constraints(parts, space.variables)
        self._linear, self._newton = constraints.is_linear, Newton(constraints, space)

    def approached(self, points: Array) -> Array:
        if not self._linear and points.shape[1] > MAX_CURVED_VARIABLES:
            return points
        return self._newton.approached(points)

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

    def _solved(
        self, values: Values, residuals: list[Number], blocks: Sequence[VariableGroup]
    ) -> Values | None:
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
