"""Structured candidates, then numeric search, then rounding to the least denominator that the evaluator
accepts.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import islice

import numpy as np
from numpy.random import Generator

from exactsearch.budget import check_time
from exactsearch.engines.circuit.exact_values import Values
from exactsearch.engines.circuit.instance import Instance
from exactsearch.engines.circuit.nodes import Formula
from exactsearch.engines.hunt.space import BlockSpace
from exactsearch.engines.hunt.terrain import Terrain
from exactsearch.engines.numeric.landscape import Array, approximate
from exactsearch.engines.task import Findings, Task
from exactsearch.errors import Undecided
from exactsearch.exact.real import Real

CANDIDATES = 400
ROUNDS = 60  # of the numeric search, for each unit of effort
MAX_ROUNDS = 600
BATCH_COST = 1_500_000  # floating-point operations, roughly
MAX_JUDGED = 6  # points that floats favour and the evaluator does not, before a list of them is given up
SHRINKS = 8

# Every denominator at first, then ever fewer.
_DENOMINATORS = [
    *(range(low, high) for low, high in ((1, 7), (7, 25), (25, 65), (65, 161), (161, 401))),
    *(sorted({round(x) for x in np.geomspace(10**e / 2.5, 10**e * 4, 60)}) for e in range(3, 12)),
]


class Chase:
    """The hunt for a point at which a formula holds, and which the evaluator gives the status `sought`."""

    def __init__(
        self,
        task: Task,
        findings: Findings,
        instance: Instance,
        formula: Formula,
        sought: str,
        rng: Generator,
    ) -> None:
        self._task, self._findings, self._instance = task, findings, instance
        self._space = BlockSpace(instance.blocks)
        self._terrain = Terrain(formula, self._space, rng)
        self._rows = max(16, BATCH_COST // max(1, self._terrain.landscape.cost))
        self._judged: set[tuple[object, ...]] = set()
        self._wanted, self._is_witness = ("refuted", sought), sought != "holds"

    def accepts(self, values: Values) -> bool:
        check_time()
        key = tuple(id(x) if isinstance(x, Real) else x for x in values.values())
        if key in self._judged:
            return False
        self._judged.add(key)
        point = self._instance.point(values)
        if self._is_witness:
            return self._findings.confirm(self._task, point, *self._wanted)
        return self._findings.offer(self._task, point) in self._wanted

    def _roundings(
        self, points: Array, most: float, batches: Iterable[Sequence[int]] = _DENOMINATORS
    ) -> Iterator[Values]:
        """Roundings of the points at which the formula seems to hold, in the order of witnesses."""
        for batch in batches:
            if not (denominators := [d for d in batch if d <= most][: self._rows]):
                return
            pool = points[: max(1, self._rows // len(denominators))]
            under = np.repeat(denominators, len(pool)).astype(float)
            above = self._space.numerators(np.tile(pool, (len(denominators), 1)), under)
            holds = self._terrain.miss(above / under[:, None]) == 0
            for d in np.unique(under[holds]):
                rows = np.unique(above[holds & (under == d)], axis=0)
                for row in rows[np.lexsort(np.where(self._space.is_mass, -rows, abs(rows)).T[::-1])[:2]]:
                    yield {
                        x: Fraction(int(c), int(d)) for x, c in zip(self._space.variables, row, strict=True)
                    }

    def _nearest(self, points: Array) -> Iterator[Values]:
        """Each coordinate as a fraction of its own, with the equations then solved exactly."""
        for largest in (4, 12, 100, 10**3, 10**5, 10**7, 10**13, 10**320):
            for point in points[:2]:
                with suppress(Undecided):
                    for values in self._terrain.equations.solutions(self._space.exact(point, largest)):
                        if self._terrain.miss(self._floats(values))[0] == 0:
                            yield values

    def _floats(self, values: Values) -> Array:
        return np.array([[approximate(values[x]) for x in self._space.variables]])

    def _first(self, candidates: Iterator[Values]) -> Values | None:
        return next(filter(self.accepts, islice(candidates, MAX_JUDGED)), None)

    def _simpler(self, values: Values, candidates: Iterator[Values]) -> Values | None:
        size = _size(values)
        return self._first(other for other in candidates if _size(other) < size)

    def shrink(self, values: Values, others: Array | None = None) -> None:
        """Offer simpler points than `values`, for as long as they are found."""
        for _ in range(SHRINKS if self._is_witness else 0):
            (most, magnitude), here = _size(values), self._floats(values)
            if (most == 1 and magnitude == 0) or magnitude > 1e100:
                return
            points = here if others is None else np.vstack([here, others])
            pool = np.vstack([points, self._terrain.wander(points, 12, min(64, self._rows))])
            every = [range(d, d + 2000) for d in range(400, min(self._rows, 40_000), 2000)]
            simpler = (
                self._simpler(values, self._roundings(pool, most))
                or self._simpler(values, self._roundings(here, most, every))
                or (most > 400 and self._simpler(values, self._nearest(pool[::-1])))
            )
            if not simpler:
                return
            values, others = simpler, None

    def _settle(self, points: Array, *, near_misses: bool) -> bool:
        """Whether a witness is at or beside these points."""
        hits = points[self._terrain.miss(points) == 0]
        values = None
        if len(hits):
            values = self._first(self._roundings(hits, math.inf)) or self._first(self._nearest(hits))
        if values is None and near_misses:  # a claim may fail only at a tie, which no climber lands on
            values = self._first(self._roundings(points, 160)) or self._first(self._nearest(points))
        if values is not None:
            self.shrink(values, hits[:64])
        return values is not None

    def run(self, effort: int) -> None:
        if not self._space.variables:
            self.accepts({})
            return
        count = min(CANDIDATES * min(1 + effort, 8), max(self._rows, 64))
        landmarks = self._terrain.structured(count)
        if not self._settle(landmarks, near_misses=False) and effort:
            self._settle(self._terrain.climb(landmarks, min(ROUNDS * effort, MAX_ROUNDS)), near_misses=True)


def _size(values: Values) -> tuple[float, float]:
    """The common denominator, and how far the numbers that are not masses are from 0."""
    rationals = [x.denominator for x in values.values() if not isinstance(x, Real)]
    magnitude = sum(abs(approximate(value)) for x, value in values.items() if not x.simplex)
    return math.lcm(*rationals) if len(rationals) == len(values) else math.inf, magnitude
