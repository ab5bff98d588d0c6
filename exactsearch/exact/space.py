"""Finite search spaces, and target sets in them."""

import math
import reprlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import combinations, islice
from typing import Any, TypeAlias

from exactsearch.errors import InputError, TooLarge
from exactsearch.exact.values import whole

Point: TypeAlias = Any  # anything hashable
Points: TypeAlias = int | Iterable[Point]

MAX_POINTS = 1 << 21

_brief = reprlib.Repr()
_brief.maxtuple = _brief.maxlist = _brief.maxset = _brief.maxfrozenset = _brief.maxdict = 16
_brief.maxstring = _brief.maxother = 80
brief = _brief.repr


def require_count(count: int, what: str) -> None:
    """Refuse, before it is built, a collection that would be this large."""
    if count > MAX_POINTS:
        raise TooLarge(f"there would be more than {MAX_POINTS:,} {what}: take a smaller case")


def _is_truth(x: object) -> bool:
    return type(x).__name__ == "bool"  # Python's or NumPy's


class Space(Sequence[Point]):
    """Distinct points in a fixed order. A number n stands for 0, ..., n - 1."""

    __slots__ = ("points", "positions")

    def __init__(self, points: Points) -> None:
        if not isinstance(points, Iterable):
            points = range(whole(points, "the number of points", 1))
        elif hasattr(points, "tolist"):  # NumPy: Python's own scalars, and rows as tuples
            points = [tuple(x) if isinstance(x, list) else x for x in points.tolist()]
        elif isinstance(points, set | frozenset):  # their own order changes from run to run
            points = sorted(points, key=repr)
            with suppress(TypeError):
                points = sorted(points)
        self.points = tuple(islice(points, MAX_POINTS + 1))
        require_count(len(self.points), "points")
        try:
            self.positions = {point: i for i, point in enumerate(self.points)}
        except TypeError as problem:
            raise InputError(f"points must be hashable ({problem}): use tuples, not lists") from None
        if not self.points:
            raise InputError("the space is empty: give it at least one point")
        if len(self.positions) < len(self.points):
            twice = Counter(self.points).most_common(1)[0][0]
            raise InputError(f"the space lists {brief(twice)} more than once: list each point once")

    @staticmethod
    def of(points: Points) -> "Space":
        return points if isinstance(points, Space) else Space(points)

    def __len__(self) -> int:
        return len(self.points)

    def __getitem__(self, i: Any) -> Any:
        return self.points[i]

    def __iter__(self) -> Iterator[Point]:
        return iter(self.points)

    def __contains__(self, point: object) -> bool:
        try:
            return point in self.positions
        except TypeError:
            return False

    def __eq__(self, other: object) -> bool:
        return self.points == (other.points if isinstance(other, Space) else other)

    def __hash__(self) -> int:
        return hash(self.points)

    def __repr__(self) -> str:
        return brief(self.points)

    def position(self, point: Point) -> int:
        try:
            return self.positions[point]
        except (KeyError, TypeError):
            raise InputError(f"{brief(point)} is not a point of the space {self}") from None

    def subset(self, target: Iterable[Point]) -> list[int]:
        """The positions of a target's points, in order."""
        lone = isinstance(target, str | bytes) or (isinstance(target, tuple) and target in self)
        if isinstance(target, Mapping) or (callable(target) and target not in self):
            raise InputError(f"the target is {brief(target)}: give the set of its points")
        if lone or not isinstance(target, Iterable):
            raise InputError(f"a target is a set of points: write {{{brief(target)}}}")
        members = list(target)
        positions = sorted(map(self.position, members))
        # True equals 1, so a mask would pass for the points 0 and 1.
        if any(_is_truth(x) and not _is_truth(self[self.position(x)]) for x in members):
            raise InputError(f"the target {brief(target)} is a mask: give the set of its points")
        if len(set(positions)) < len(positions):  # most likely a k-hot vector
            raise InputError(f"the target {brief(target)} repeats a point: give the set of its points")
        return positions


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Target(Set[Point]):
    """An immutable set of points that knows its space. A plain set serves wherever a target is asked for."""

    space: Space
    _points: frozenset[Point]

    def __init__(self, points: Iterable[Point], space: Points) -> None:
        space = Space.of(space)
        object.__setattr__(self, "space", space)
        object.__setattr__(self, "_points", frozenset(space[i] for i in space.subset(points)))

    def _from_iterable(self, points: Iterable[Point]) -> "Target":  # type: ignore[override]
        return Target(set(points), self.space)

    def __contains__(self, point: object) -> bool:
        return point in self._points

    def __iter__(self) -> Iterator[Point]:
        return iter(sorted(self._points, key=self.space.position))

    def __len__(self) -> int:
        return len(self._points)

    def __hash__(self) -> int:
        return hash(self._points)

    def __invert__(self) -> "Target":
        return Target([x for x in self.space if x not in self], self.space)

    def __repr__(self) -> str:
        return f"Target({list(self)}, space={self.space})"

    @property
    def baseline(self) -> Fraction:
        """p = k/n, the success of one uniform query."""
        return Fraction(len(self), len(self.space))

    @property
    def indicator(self) -> tuple[int, ...]:
        """The k-hot vector."""
        return tuple(int(x in self) for x in self.space)


def targets(space: Points, size: int | None = None) -> tuple[Target, ...]:
    """All target sets, or those of one size: by size, then in the order of the points."""
    space = Space.of(space)
    sizes = range(len(space) + 1) if size is None else [whole(size, "size", 0)]
    require_count(2 ** len(space) if size is None else math.comb(len(space), size), "targets")
    return tuple(Target(list(points), space) for k in sizes for points in combinations(space, k))


def is_closed(family: Iterable[Iterable[Point]], space: Points) -> bool:
    """Whether a family of targets is closed under permutation: with one k-set, it has them all."""
    space = Space.of(space)
    sizes = Counter(map(len, {Target(t, space) for t in family}))
    return all(count == math.comb(len(space), k) for k, count in sizes.items())


def closure(family: Iterable[Iterable[Point]], space: Points) -> tuple[Target, ...]:
    """The least family that is closed under permutation and contains this one."""
    space = Space.of(space)
    return tuple(t for k in sorted({len(Target(t, space)) for t in family}) for t in targets(space, k))
