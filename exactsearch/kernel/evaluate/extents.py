"""A domain whose arguments have values: which values belong, which lie on a grid, and how to draw one."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Protocol

from exactsearch.exact import extended, real
from exactsearch.exact.extended import Extended
from exactsearch.kernel.evaluate.evaluator import is_dist
from exactsearch.kernel.evaluate.values import FiniteSet, indexed
from exactsearch.notation.domains import (
    DistDomain,
    GivenDomain,
    IntegerDomain,
    MembersDomain,
    RealDomain,
    Repeated,
)

Limits = tuple[int, int]
Vector = tuple[Any, ...]

UNBOUNDED_REACH = 10


class Chooser(Protocol):
    """Makes the choices in drawing a member. It raises an error of its own where there is none to make."""

    def integer(self, low: int, high: int | None) -> int: ...

    def member(self, extent: MembersExtent) -> Any: ...

    def real(self, extent: RealExtent) -> Any: ...

    def distribution(self, points: FiniteSet) -> Vector: ...

    def indices(self, space: FiniteSet) -> Sequence[Any]:
        """The members of the space, if a vector of that length may be drawn."""


class Extent(ABC):
    @abstractmethod
    def admitted(self, value: Any) -> Any:
        """The value as a member, with the domain's own indices; None if it is no member."""

    @abstractmethod
    def on_grid(self, grid: int) -> Iterator[Any]:
        """In order, the members whose real numbers are multiples of 1/grid."""

    @abstractmethod
    def drawn(self, chooser: Chooser) -> Any:
        """A member."""


def _between(x: Extended, low: Extended, high: Extended, closed: tuple[bool, bool] = (True, True)) -> bool:
    if isinstance(x, float):
        return False
    return extended.compare(low, x) < closed[0] and extended.compare(x, high) < closed[1]


@dataclass(frozen=True)
class IntegerExtent(Extent):
    low: int
    high: int | None

    def admitted(self, value: Any) -> int | None:
        is_inside = _between(value, self.low, math.inf if self.high is None else self.high)
        return real.as_integer(value) if is_inside else None

    def on_grid(self, grid: int) -> Iterator[int]:
        if self.high is None:
            raise ValueError("a size must be limited before its values are listed")
        return iter(range(self.low, self.high + 1))

    def drawn(self, chooser: Chooser) -> int:
        return chooser.integer(self.low, self.high)


@dataclass(frozen=True)
class MembersExtent(Extent):
    """A set of integers may have `limits`."""

    members: FiniteSet
    limits: Limits | None

    def is_within_limits(self, member: Any) -> bool:
        return self.limits is None or self.limits[0] <= member <= self.limits[1]

    def admitted(self, value: Any) -> Any:
        return self.members.own(value) if value in self.members and self.is_within_limits(value) else None

    def on_grid(self, grid: int) -> Iterator[Any]:
        return filter(self.is_within_limits, self.members.members())

    def drawn(self, chooser: Chooser) -> Any:
        return chooser.member(self)


@dataclass(frozen=True)
class RealExtent(Extent):
    """A grid stops at plus or minus `reach` where an end is infinite."""

    low: Extended
    high: Extended
    closed: tuple[bool, bool]
    reach: int

    def admitted(self, value: Any) -> Any:
        return value if _between(value, self.low, self.high, self.closed) else None

    def numerators(self, grid: int) -> range:
        """Those of the multiples of 1/grid among its members."""
        limits = []
        for end, side, closed in zip((self.low, self.high), (-1, 1), self.closed, strict=True):
            if isinstance(end, float):
                if end * side < 0:
                    return range(0)
                limits.append(side * self.reach * grid)
            else:
                outward = real.multiply(side * grid, end)
                furthest = real.floor(outward) if closed else -real.floor(real.negate(outward)) - 1
                limits.append(side * furthest)
        return range(limits[0], limits[1] + 1)

    def on_grid(self, grid: int) -> Iterator[Fraction]:
        return (Fraction(numerator, grid) for numerator in self.numerators(grid))

    def drawn(self, chooser: Chooser) -> Any:
        return chooser.real(self)


@dataclass(frozen=True)
class DistExtent(Extent):
    points: FiniteSet

    def admitted(self, value: Vector) -> Vector | None:
        return indexed(value, self.points) if len(value) == self.points.size and is_dist(value) else None

    def on_grid(self, grid: int) -> Iterator[Vector]:
        for shares in compositions(grid, self.points.size):
            yield indexed((Fraction(share, grid) for share in shares), self.points)

    def drawn(self, chooser: Chooser) -> Vector:
        return chooser.distribution(self.points)


@dataclass(frozen=True)
class RepeatedExtent(Extent):
    indices: FiniteSet
    entry: Extent

    def admitted(self, value: Vector) -> Vector | None:
        if len(value) != self.indices.size:
            return None
        entries = []
        for entry in map(self.entry.admitted, value):
            if entry is None:
                return None
            entries.append(entry)
        return indexed(entries, self.indices)

    def on_grid(self, grid: int) -> Iterator[Vector]:
        vectors = _powers(lambda: self.entry.on_grid(grid), self.indices.size)
        return (indexed(vector, self.indices) for vector in vectors)

    def drawn(self, chooser: Chooser) -> Vector:
        return indexed([self.entry.drawn(chooser) for _ in chooser.indices(self.indices)], self.indices)


def extent_of(domain: GivenDomain, values: Sequence[Any], limits: Limits | None = None) -> Extent:
    """`values` are those of the domain's `args`. `limits` narrow a domain of integers."""
    match domain:
        case IntegerDomain():
            low, *highs = values
            if limits is not None:
                low, highs = max(low, limits[0]), [*highs, limits[1]]
            return IntegerExtent(low, min(highs, default=None))
        case MembersDomain():
            return MembersExtent(values[0], limits)
        case RealDomain():
            return RealExtent(values[0], values[1], domain.closed, reach(domain))
        case DistDomain():
            return DistExtent(values[0])
        case Repeated():
            return RepeatedExtent(values[0], extent_of(domain.entry, values[1:]))
    raise TypeError(f"no domain is of the kind {domain.kind}")


def reach(domain: GivenDomain) -> int:
    """A grid covers an unbounded domain from -reach to reach."""
    ends: list[Fraction] = [
        end.value for end in domain.ends if end.op == "const" and not isinstance(end.value, float)
    ]
    return UNBOUNDED_REACH + math.ceil(max(map(abs, ends), default=0))


def compositions(total: int, parts: int) -> Iterator[tuple[int, ...]]:
    """Every way to write `total` as a sum of `parts` natural numbers, in descending order."""
    if parts == 0:
        if total == 0:
            yield ()
        return
    state = [total] + [0] * (parts - 1)
    while True:
        yield tuple(state)
        i = next((i for i in range(parts - 2, -1, -1) if state[i]), None)
        if i is None:
            return
        rest, state[-1] = state[-1], 0
        state[i] -= 1
        state[i + 1] = rest + 1


def _powers(members: Callable[[], Iterator[Any]], length: int) -> Iterator[Vector]:
    """Like `itertools.product`, but it calls `members()` again and does not hold their list."""
    if length <= 1:
        return ((x,) for x in members()) if length else iter([()])
    half = length // 2
    return (a + b for a in _powers(members, half) for b in _powers(members, length - half))
