"""The grid points of an instance, as blocks of integer numerators: one for each orbit, with its size."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from exactsearch.engines.circuit.instance import VariableGroup
from exactsearch.engines.circuit.nodes import Unsupported
from exactsearch.kernel.evaluate.extents import RealExtent, reach

INT64_LIMIT = 1 << 62
BLOCK_CELLS = 1 << 18
SHARE_ROWS = 1 << 14
Array = np.ndarray[Any, Any]


@dataclass(frozen=True)
class _Coordinate:
    """A mass has `left` coordinates of its distribution from itself on; anything else has 0."""

    low: int
    high: int
    left: int
    starts_simplex: bool
    place_in_cell: int
    in_last_cell: bool


class Grid:
    """`size` counts all the points, and `orbits` is a guess at how many are visited."""

    def __init__(self, blocks: Sequence[VariableGroup], denominator: int) -> None:
        self.denominator = denominator
        self.size = symmetries = 1
        self._coordinates: list[_Coordinate] = []
        for block in blocks:
            n, span = len(block.variables), self._span(block)
            self.size *= math.comb(denominator + n - 1, n - 1) if block.is_simplex else len(span) ** n
            symmetries *= math.prod(math.factorial(len(cell)) for cell in block.cells)
            places = {i: place for cell in block.cells for place, i in enumerate(cell)}
            last = set(block.cells[-1] if block.cells else [n - 1])
            for i in range(n):
                left = (n - i) * block.is_simplex
                coordinate = _Coordinate(
                    span.start, span.stop - 1, left, left == n, places.get(i, 0), i in last
                )
                self._coordinates.append(coordinate)
        self.orbits = -(-self.size // symmetries)
        self.magnitudes = [max(-c.low, c.high, 1) for c in self._coordinates]
        self._limit = max(64, BLOCK_CELLS // max(1, len(self._coordinates)))

    def _span(self, block: VariableGroup) -> range:
        if block.hull:
            stated = (end.op == "const" for end in block.given.domain.ends)
            if any(
                isinstance(x, float) and not s for x, s in zip((block.low, block.high), stated, strict=True)
            ):
                raise Unsupported("a domain whose ends have no bound")
        extent = RealExtent(block.low, block.high, block.closed, reach(block.given.domain))
        span = extent.numerators(self.denominator)
        if max(-span.start, span.stop) > 1 << 40:
            raise Unsupported("a grid this fine")
        return span

    def rows(self, part: tuple[int, int] = (0, 1), offset: int = 0) -> Iterator[Array]:
        """Arrays with a row for each variable and a column for each point, in descending order.

        The points are grouped by their first few coordinates, and the groups numbered from `offset`.
        `part` = (i, n) keeps the groups whose number is i modulo n.
        """
        if self.size == 0:
            return
        empty, nothing = np.zeros((0, 1), np.int64), np.zeros(1, np.int64)
        depth = self._sharing_depth() if part[1] > 1 else 0
        for points, rest in self._extend(empty, nothing, depth):
            mine = (offset + np.arange(len(rest))) % part[1] == part[0]
            offset += len(rest)
            if mine.any():
                for whole, _ in self._extend(points[:, mine], rest[mine], len(self._coordinates)):
                    yield whole

    def _sharing_depth(self) -> int:
        """Deep enough for many groups, and the same for every part."""
        wanted = min(SHARE_ROWS, self.orbits // 64)
        points, rest = np.zeros((0, 1), np.int64), np.zeros(1, np.int64)
        for depth in range(len(self._coordinates)):
            if len(rest) >= wanted:
                return depth
            rest, low, high = self._options(points, rest)
            if int(np.maximum(high - low + 1, 0).sum()) > 16 * SHARE_ROWS:
                return depth + 1
            points, rest = self._grow(points, rest, low, high)
        return len(self._coordinates)

    def _options(self, points: Array, rest: Array) -> tuple[Array, Array, Array]:
        """For each point so far: the mass not yet placed, and the least and greatest next coordinate."""
        c = self._coordinates[len(points)]
        if c.starts_simplex:
            rest = np.full_like(rest, self.denominator)
        high = rest if c.left else np.full_like(rest, c.high)
        # The rest of the last cell descends, so this mass is at least their mean.
        low = -(-rest // c.left) if c.left and c.in_last_cell else np.full_like(rest, c.low)
        return rest, low, np.minimum(high, points[-1]) if c.place_in_cell else high

    def _grow(self, points: Array, rest: Array, low: Array, high: Array) -> tuple[Array, Array]:
        counts = np.maximum(high - low + 1, 0)
        ends = np.cumsum(counts)
        grown = np.empty((len(points) + 1, int(ends[-1])), np.int64)
        grown[:-1] = points if (counts == 1).all() else np.repeat(points, counts, axis=1)
        grown[-1] = np.repeat(high + ends - counts, counts) - np.arange(ends[-1])
        return grown, np.repeat(rest, counts) - grown[-1]

    def _extend(self, points: Array, rest: Array, depth: int) -> Iterator[tuple[Array, Array]]:
        stack: list[tuple[Array, ...]] = [(points, rest)]
        while stack:
            points, rest, *ends = stack.pop()
            if len(rest) == 0:
                continue
            if len(points) == depth:
                yield points, rest
                continue
            rest, low, high = (rest, *ends) if ends else self._options(points, rest)
            totals = np.cumsum(np.maximum(high - low + 1, 0))
            if totals[-1] <= self._limit:
                stack.append(self._grow(points, rest, low, high))
            elif (fit := int(np.searchsorted(totals, self._limit, "right"))) == 0:
                middle = high[:1] - self._limit
                stack.append((points, rest, low, np.concatenate([middle, high[1:]])))
                stack.append(self._grow(points[:, :1], rest[:1], middle + 1, high[:1]))
            else:
                stack.append((points[:, fit:], rest[fit:], low[fit:], high[fit:]))
                stack.append(self._grow(points[:, :fit], rest[:fit], low[:fit], high[:fit]))

    def weights(self, points: Array) -> Array:
        """The size of each point's orbit: a multinomial coefficient for each cell."""
        small = self.size * (len(points) + 1) < INT64_LIMIT
        weights = np.ones(points.shape[1], np.int64 if small else object)
        run: Any = 1
        for i, c in enumerate(self._coordinates):
            if c.place_in_cell:
                run = np.where(points[i] == points[i - 1], run + 1, 1)
                weights = weights * (c.place_in_cell + 1) // run.astype(weights.dtype)
            else:
                run = 1
        return weights
