"""Local search over sets, families and functions: many climbers, each changing a few bits at a time."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from exactsearch.budget import check_time
from exactsearch.engines.circuit.instance import Instance
from exactsearch.engines.circuit.nodes import Formula, Node
from exactsearch.engines.hunt.space import BlockSpace
from exactsearch.engines.numeric.climbers import Climbers, Pace
from exactsearch.engines.numeric.landscape import Array, Landscape
from exactsearch.kernel.evaluate.cases import Point

CLIMBERS = 48
PACE = Pace(proposals=12, setbacks=0.05)
PRUNING_ROUNDS = 40


class StructureClimb:
    """A climber is a row: its bits, and then its real coordinates."""

    def __init__(self, instance: Instance, formula: Formula, rng: Generator) -> None:
        self._instance, self._formula, self._rng = instance, formula, rng
        self._bits = instance.bits
        self._space = BlockSpace(instance.blocks) if instance.variables else None
        roots = [formula] if isinstance(formula, Node) else []
        self._landscape = Landscape(roots, [*self._bits, *instance.variables])

    @property
    def cost(self) -> int:
        return self._landscape.cost

    def structure(self, row: Array) -> Point:
        """The finite givens of a climber."""
        values = zip(self._bits, row.astype(int).tolist(), strict=False)
        return self._instance.finite_point(dict(values))

    def rows(self, samples: Sequence[Point]) -> Array:
        """Climbers that start at these values of the finite givens."""
        inputs = self._instance.inputs.items()
        bits = [[bit for name, given in inputs for bit in given.encode(point[name])] for point in samples]
        rows = np.array(bits, float).reshape(len(samples), len(self._bits))
        if self._space is None:
            return rows
        return np.hstack([rows, self._rng.permutation(self._space.structured(self._rng, len(rows)))])

    def miss(self, rows: Array) -> Array:
        check_time()
        if isinstance(self._formula, bool):
            misses = np.full(len(rows), float(not self._formula))
        else:
            misses = self._landscape.miss(self._formula, rows)
        if self._space is None:
            return misses
        return np.where(self._space.inside(rows[:, len(self._bits) :]), misses, np.inf)

    def climb(self, starts: Array, rounds: int) -> Array:
        """The climbers' rows, the best first. It stops when the formula seems to hold at one."""
        ranked = starts[np.argsort(self.miss(starts), kind="stable")]
        others = self._rng.integers(0, len(starts), CLIMBERS // 2)
        climbers = Climbers(np.vstack([ranked[: CLIMBERS // 2], starts[others]]), self.miss, self._rng)
        for _ in range(rounds):
            if (climbers.costs == 0).any():
                break
            climbers.advance(lambda rows, _: self._neighbours(rows), PACE)
        return climbers.ranked()

    def pruned(self, row: Array) -> Array:
        """A row at which the formula holds, without the members that it can do without."""
        free = [s.k is None for s in self._instance.selections for _ in s.bits]
        for _ in range(PRUNING_ROUNDS):
            members = np.flatnonzero((row[: len(free)] == 1) & np.array(free, bool))
            if len(members) == 0:
                break
            smaller = np.tile(row, (len(members), 1))
            smaller[np.arange(len(members)), members] = 0
            hits = smaller[self.miss(smaller) == 0]
            if len(hits) == 0:
                break
            row = hits[-1]
        return row

    def _neighbours(self, rows: Array) -> Array:
        before, rng = rows.copy(), self._rng
        selections = self._instance.selections
        for share in (1, 0.5, 0.2):  # one move, and sometimes a second or a third
            picks = np.where(rng.random(len(rows)) < share, rng.integers(0, len(selections), len(rows)), -1)
            start = 0
            for i, selection in enumerate(selections):
                columns, movers = slice(start, start + len(selection.bits)), picks == i
                if selection.bits:
                    rows[movers, columns] = self._moved(rows[movers, columns], selection.k is None)
                start = columns.stop
        if self._space is not None:
            reals, movers = slice(len(self._bits), None), rng.random(len(rows)) < 0.4
            goals = rng.permutation(self._space.structured(rng, len(rows)))
            steps = np.where(rng.random((len(rows), 1)) < 0.3, 1, rng.random((len(rows), 1)) ** 3)
            moved = self._space.projected(before[:, reals] + steps * (goals - before[:, reals]))
            rows[movers] = np.hstack([before[:, : len(self._bits)], moved])[movers]
        return rows

    def _moved(self, bits: Array, any_size: bool) -> Array:
        """One member is exchanged for another; or, where the size is free, one is only added or dropped."""
        each, noise = np.arange(len(bits)), self._rng.random(bits.shape)
        present, absent = (noise + bits).argmax(axis=1), (noise - bits).argmax(axis=1)
        kind = self._rng.integers(0, 3, len(bits)) if any_size else np.full(len(bits), 2)
        leaving, coming = bits[each, present], bits[each, absent]
        bits[each, present] = np.where(kind == 0, leaving, np.where(kind == 1, 0, coming))
        bits[each, absent] = np.where(kind == 1, bits[each, absent], np.where(kind == 0, 1, leaving))
        return bits
