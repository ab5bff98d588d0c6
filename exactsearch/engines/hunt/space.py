"""The blocks of an instance as the columns of an array, with one point in each row."""

from __future__ import annotations

import math
from collections.abc import Sequence
from fractions import Fraction
from itertools import accumulate, pairwise

import numpy as np
from numpy.random import Generator

from exactsearch.engines.circuit.instance import VariableGroup
from exactsearch.engines.circuit.nodes import Node
from exactsearch.engines.numeric.box import Box
from exactsearch.engines.numeric.landscape import Array, approximate
from exactsearch.exact.real import Number
from exactsearch.notation.domains import DistDomain, DistsDomain


def _simple_shares(rng: Generator, count: int, sizes: Sequence[int] = ()) -> Array:
    """Numbers in [0, 1]: small fractions, multiples of 1/size, and powers of 2 away from either end."""
    below = rng.choice([1, 2, 2, 3, 4, 5, 6, 8, 10, 12, *sizes, *sizes], count)
    tiny = 0.5 ** np.where(rng.random(count) < 0.8, rng.integers(2, 12, count), rng.integers(12, 48, count))
    kind = rng.random(count)
    return np.where(kind < 0.7, rng.integers(0, below + 1) / below, np.where(kind < 0.88, tiny, 1 - tiny))


def _uniform_on_subsets(rng: Generator, count: int, n: int, cuts: Sequence[int]) -> Array:
    """Mostly runs of points that start or end at a cut, which is where targets do."""
    starts = np.where(rng.random(count) < 0.8, rng.choice(cuts, count), rng.integers(0, n, count)) % n
    kind = rng.random(count)
    to_cut = (rng.choice(cuts, count) - starts - 1) % n + 1
    lengths = np.where(kind < 0.3, 1, np.where(kind < 0.7, to_cut, rng.integers(1, n + 1, count)))
    inside = (np.arange(n) - starts[:, None]) % n < lengths[:, None]
    inside = np.where(rng.random((count, 1)) < 0.15, rng.permuted(inside, axis=1), inside)
    return inside / lengths[:, None]


def structured_masses(rng: Generator, count: int, n: int, cuts: Sequence[int] = (0,)) -> Array:
    """Point masses, vectors that are uniform on a subset, and mixtures of two or three of those."""
    first, second, third = (_uniform_on_subsets(rng, count, n, cuts) for _ in range(3))
    first[rng.random(count) < 0.45] = 1 / n
    share = (_simple_shares(rng, count, [n]) * (rng.random(count) < 0.8))[:, None]
    last = np.where(rng.random((count, 1)) < 0.15, rng.choice([1 / 2, 1 / 3, 1 / 4], (count, 1)), 0)
    masses = (1 - last) * ((1 - share) * first + share * second) + last * third
    # Every size of support, as far as there is room for them.
    supports = np.unique(np.linspace(1, n, min(n, max(2, count // 4))).round())[:count, None]
    masses[: len(supports)] = (np.arange(n) < supports) / supports
    return masses  # type: ignore[no-any-return]


def structured_numbers(
    rng: Generator, count: int, low: float, high: float, sizes: Sequence[int] = ()
) -> Array:
    shares = _simple_shares(rng, count, sizes)
    sides = rng.choice([1, 1, -1], count) if low < 0 else 1
    plain = sides * np.where(rng.random(count) < 0.6, shares, 1 / np.maximum(shares, 2.0**-60))
    if math.isfinite(high - low):
        placed = low + shares * (high - low)
    else:
        placed = (
            low + abs(plain) if math.isfinite(low) else high - abs(plain) if math.isfinite(high) else plain
        )
    return np.where((low <= plain) & (plain <= high) & (rng.random(count) < 0.5), plain, placed)


def structured_channels(rng: Generator, count: int, m: int, n: int) -> Array:
    """Channels of shape (count, m, n): each input has its own output or run of outputs, with common noise.

    They include the identity and its shifts, and the symmetric, erasure and constant channels.
    """
    width = rng.choice([1, 1, 1, max(1, n // m)], (count, 1, 1))
    shift = rng.integers(0, n, (count, 1, 1)) * (rng.random((count, 1, 1)) < 0.3)
    clean = ((np.arange(n) - shift - width * np.arange(m)[:, None]) % n < width) / width
    noise = np.where(rng.random((count, 1, 1)) < 0.5, 1 / n, np.arange(n) == n - 1)
    share = (_simple_shares(rng, count, [n]) * (rng.random(count) < 0.7))[:, None, None]
    return np.asarray((1 - share) * clean + share * noise)


def fractions(row: Array, largest: int, *, is_simplex: bool) -> list[Fraction]:
    """The nearest fractions with denominators up to `largest`. The largest mass makes up the sum."""
    near = {x: Fraction(x).limit_denominator(largest) for x in set(row.tolist())}
    values = [near[x] for x in row.tolist()]
    if is_simplex:
        values[int(row.argmax())] += 1 - sum(values)
    return values


class BlockSpace(Box):
    def __init__(self, blocks: Sequence[VariableGroup]) -> None:
        self.blocks = blocks
        self.variables = [x for block in blocks for x in block.variables]
        ends = accumulate((len(block.variables) for block in blocks), initial=0)
        self._by_block = [(block, slice(*span)) for block, span in zip(blocks, pairwise(ends), strict=True)]
        owners = [block for block in blocks for _ in block.variables]
        super().__init__(
            [approximate(block.low) for block in owners],
            [approximate(block.high) for block in owners],
            [columns for block, columns in self._by_block if block.is_simplex],
        )
        self.is_unbounded = bool((self.high - self.low > 10).any())
        self._open = [np.array([not block.closed[i] for block in owners], dtype=bool) for i in (0, 1)]
        self._cells = [
            [columns.start + i for i in cell] for block, columns in self._by_block for cell in block.cells
        ]

    def inside(self, points: Array) -> Array:
        above = np.where(self._open[0], points > self.low, points >= self.low)
        below = np.where(self._open[1], points < self.high, points <= self.high)
        return np.asarray((above & below & np.isfinite(points)).all(axis=1))

    def _descending(self, points: Array) -> Array:
        for cell in self._cells:
            if len(cell) > 1:
                points[:, cell] = -np.sort(-points[:, cell], axis=1)
        return points

    def projected(self, points: Array) -> Array:
        """Nearby points in the closure of the blocks, with each cell in order."""
        return self._descending(super().projected(points))

    def structured(self, rng: Generator, count: int) -> Array:
        sizes = [len(block.variables) for block in self.blocks if block.is_simplex]
        cuts = sorted({0, *(cell[0] for block in self.blocks for cell in block.cells)})
        parts: list[Array] = []
        for block, columns in self._by_block:
            n, low, high = len(block.variables), self.low[columns.start], self.high[columns.start]
            if block.is_simplex:
                part = structured_masses(rng, count, n, cuts)
            else:
                levels = structured_numbers(rng, 2 * count, low, high, sizes).reshape(2, count, 1)
                part = np.where(_uniform_on_subsets(rng, count, n, cuts) > 0, levels[0], levels[1])
                varied = structured_numbers(rng, count * n, low, high, sizes).reshape(count, n)
                part = np.where(rng.random((count, 1)) < 0.3, varied, part)
            if parts:  # in other pairings, and sometimes equal or opposite to the block before
                part = rng.permutation(part)
                if parts[-1].shape == part.shape:
                    kind = rng.random((count, 1))
                    part = np.select([kind < 0.1, kind < 0.2], [parts[-1], parts[-1][:, ::-1]], part)
            parts.append(part)
        self._add_channels(rng, parts, count // 4)
        return self.projected(np.hstack(parts))

    def _add_channels(self, rng: Generator, parts: list[Array], count: int) -> None:
        """In the last points, the rows of each `dists` form a channel, and half of the inputs are uniform."""
        rows: dict[str, list[Array]] = {}
        for block, part in zip(self.blocks, parts, strict=True):
            if isinstance(block.given.domain, DistsDomain):
                rows.setdefault(block.given.name, []).append(part[len(part) - count :])
        channels = [views for views in rows.values() if len(views) > 1]
        for views in channels:
            drawn = structured_channels(rng, count, len(views), views[0].shape[1])
            for f, view in enumerate(views):
                view[:] = drawn[:, f]
        for block, part in zip(self.blocks, parts, strict=True):
            if channels and isinstance(block.given.domain, DistDomain):
                part[len(part) - count // 2 :] = 1 / part.shape[1]

    def random(self, rng: Generator, count: int) -> Array:
        """Masses from Dirichlet laws, sparse and dense, and numbers spread over their ranges."""
        shape = (count, len(self.variables))
        masses = rng.gamma(rng.choice([0.2, 1, 1, 5], (count, 1)), size=shape)
        with np.errstate(all="ignore"):
            spread = self.low + rng.random(shape) * (self.high - self.low)
        unbounded = self.structured(rng, count) + rng.normal(size=shape)
        numbers = np.where(np.isfinite(spread), spread, unbounded)
        return self.projected(np.where(self.is_mass, masses / masses.max(axis=1, keepdims=True), numbers))

    def numerators(self, points: Array, denominators: Array) -> Array:
        """Each point rounded to its denominator. The largest remainders keep a distribution's sum."""
        scaled = points * denominators[:, None]
        rounded = np.round(scaled)
        for block, columns in self._by_block:
            if block.is_simplex:
                whole = np.floor(scaled[:, columns] + 1e-9)
                places = np.argsort(np.argsort(whole - scaled[:, columns], axis=1, kind="stable"), axis=1)
                rounded[:, columns] = whole + (places < (denominators - whole.sum(axis=1))[:, None])
        return self._descending(rounded)

    def exact(self, point: Array, largest: int) -> dict[Node, Number]:
        values = (
            x for b, at in self._by_block for x in fractions(point[at], largest, is_simplex=b.is_simplex)
        )
        return dict(zip(self.variables, values, strict=True))
