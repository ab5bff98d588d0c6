"""Finite search spaces, and target sets in them."""

import math
import numbers
import operator
import sys
import warnings
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import combinations, islice
from types import FrameType
from typing import Any, TypeAlias

from exactsearch.errors import InputError, TooLarge
from exactsearch.exact.draws import no_draws
from exactsearch.exact.printing import brief as brief
from exactsearch.exact.printing import count_text as count_text
from exactsearch.exact.printing import printable_number
from exactsearch.exact.values import whole

Point: TypeAlias = Any  # anything hashable
Points: TypeAlias = int | Iterable[Point]

MAX_POINTS = 1 << 21  # that are ever listed
FEW_POINTS = 1 << 12  # that cost nothing to list


def require_count(count: int, what: str) -> None:
    """Refuse, before it is built, a collection that would be this large."""
    if count > MAX_POINTS:
        raise TooLarge(f"there would be more than {MAX_POINTS:,} {what}: take a smaller case")


def _length(size: int) -> int:
    if size > sys.maxsize:
        raise TooLarge(f"Python's len cannot count {count_text(size)} points: ask for .size")
    return size


def _is_truth(x: object) -> bool:
    return type(x).__name__ == "bool"  # Python's or NumPy's


def _is_bit(x: object) -> bool:
    return (_is_truth(x) or isinstance(x, numbers.Real)) and x in (0, 1)


def warn(message: str) -> None:
    """A warning that points at the user's own line, however deep in the package it arose."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and frame.f_globals.get("__name__", "").startswith("exactsearch."):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, stacklevel=level)


class _Indicator(tuple[int, ...]):
    """A k-hot vector that is known to be one, even where it could be a list of points."""


class Listed(tuple[Point, ...]):
    """A long tuple that remembers the space which it lists, so that its points are not indexed again."""

    space: "Space | None" = None  # in a copy that was built from its items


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
        if isinstance(points, Space):
            return points
        if isinstance(points, Listed) and points.space is not None:
            return points.space
        if not isinstance(points, Iterable):
            points = range(whole(points, "the number of points", 1))
        if isinstance(points, range) and points[FEW_POINTS:]:
            return IntegerSpace(points)
        return Space(points)

    @property
    def size(self) -> int:
        """The number of points. Python's `len` stops at 2^63."""
        return len(self.points)

    def __len__(self) -> int:
        return len(self.points)

    def __getitem__(self, i: Any) -> Any:
        return self.points[i]

    def __iter__(self) -> Iterator[Point]:
        return iter(self.points)

    def __contains__(self, point: object) -> bool:
        return self.find(point) is not None

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Space):
            return self is other or (self.size == other.size and self.points == other.points)
        return isinstance(other, tuple) and self.size == len(other) and self.points == other

    def __hash__(self) -> int:
        return hash(self.points)

    def __repr__(self) -> str:
        return brief(self.points)

    def find(self, point: object) -> int | None:
        """The position of a point, or None if it is not in the space."""
        try:
            return self.positions.get(point)
        except TypeError:
            return None

    def position(self, point: Point) -> int:
        position = self.find(point)
        if position is None:
            raise InputError(f"{brief(point)} is not a point of the space {self}") from None
        return position

    def includes(self, other: "Space") -> bool:
        return self is other or (self.size >= other.size and all(point in self for point in other))

    def has_same_points(self, other: "Space") -> bool:
        """In any order."""
        return self.size == other.size and self.includes(other)

    def subset(self, target: Iterable[Point]) -> list[int]:
        """The positions of a target's points, in order. The target lists them, or is a k-hot vector."""
        if isinstance(target, Target):
            target.require_fits(self)
        if isinstance(target, _Indicator) and len(target) == self.size:
            return [i for i, bit in enumerate(target) if bit]
        lone = isinstance(target, str | bytes) or (isinstance(target, tuple) and target in self)
        if isinstance(target, Mapping) or (callable(target) and target not in self):
            raise InputError(f"the target is {brief(target)}: give the set of its points")
        if lone or not isinstance(target, Iterable):
            raise InputError(f"a target is a set of points: write {{{brief(target)}}}")
        members = list(target)
        is_vector = not isinstance(target, Set | range | Space) and all(map(_is_bit, members))
        if is_vector and len(members) == self.size:
            return self._hot_positions(target, members)
        if is_vector and (isinstance(target, _Indicator) or len(set(members)) < len(members)):
            raise InputError(
                f"the target {brief(target)} repeats a point, or is a mask or a k-hot vector of the wrong "
                f"length: give the set of its points, or an entry for each of the "
                f"{count_text(self.size)} points"
            )
        positions = sorted(map(self.position, members))
        if self._has_stray_truth(members):
            raise InputError(
                f"the target {brief(target)} is a mask, but not of the {count_text(self.size)} points in "
                "their order: give the set of its points"
            )
        if len(set(positions)) < len(positions):
            raise InputError(f"the target {brief(target)} repeats a point: give the set of its points")
        return positions

    def _has_stray_truth(self, members: list[Point]) -> bool:
        """True equals 1, so a mask would pass for the points 0 and 1."""
        return any(_is_truth(x) and not _is_truth(self[self.position(x)]) for x in members)

    def _hot_positions(self, target: Iterable[Point], bits: list[Point]) -> list[int]:
        """The target of a 0 or a 1 for each point. On one or two points, those may be points themselves."""
        hot = [i for i, bit in enumerate(bits) if bit]
        could_be_points = len(set(bits)) == len(bits) and all(bit in self for bit in bits)
        if could_be_points and not self._has_stray_truth(bits):
            if len(hot) < len(self):
                warn(
                    f"the target {brief(target)} can be read two ways. It is read as the set of all the "
                    f"points, but as a k-hot vector it would be {brief({self[i] for i in hot})}: give a set"
                )
            return list(range(len(self)))
        if hasattr(target, "items"):  # a Series has labels, which need not be in the order of the space
            return self.subset({label for label, bit in target.items() if bit})
        return hot

    def warn_if_guessed(self) -> None:
        """For whatever depends on the number of points."""
        if isinstance(self, GuessedSpace):
            warn(
                f"the space was guessed to be only the {len(self)} point(s) that were returned, {self}. "
                "If it has others, the baseline k/n and the bias are wrong: name all its points with "
                "space=, as in Ensemble.over(..., space=...), Ensemble(..., space=...) or Dist(P, space=...)"
            )


class GuessedSpace(Space):
    """The points that a function happened to return. The true space may have more."""

    __slots__ = ()


class UnlistedSpace(Space):
    """A space that computes a point from its position, and back. It behaves as the tuple of its points.

    Only what needs every point lists them: a loop, `points` or `positions`. Past the limit, those raise.
    """

    def __init__(self, size: int) -> None:
        self._size = size

    @abstractmethod
    def _each(self) -> Iterator[Point]: ...

    @abstractmethod
    def _at(self, position: int) -> Point: ...

    @abstractmethod
    def find(self, point: object) -> int | None: ...

    @property
    def size(self) -> int:
        return self._size

    @cached_property
    def points(self) -> tuple[Point, ...]:  # type: ignore[override]
        return tuple(iter(self))

    @cached_property
    def positions(self) -> dict[Point, int]:  # type: ignore[override]
        return {point: i for i, point in enumerate(self.points)}

    def __len__(self) -> int:
        return _length(self.size)

    def __bool__(self) -> bool:
        return True

    def __iter__(self) -> Iterator[Point]:
        require_count(self.size, f"points to list, of the space {self}")
        return self._each()

    def __getitem__(self, i: Any) -> Any:
        if not isinstance(i, slice):
            return self._at(range(self.size)[operator.index(i)])
        positions = range(self.size)[i]
        require_count(_range_size(positions), "points")
        return tuple(map(self._at, positions))

    def __hash__(self) -> int:
        return hash(self.points if self.size <= MAX_POINTS else self.size)

    def __add__(self, other: Iterable[Point]) -> tuple[Point, ...]:
        return (*self.points, *other)

    def __radd__(self, other: Iterable[Point]) -> tuple[Point, ...]:
        return (*other, *self.points)

    def index(self, value: Point, start: int = 0, stop: int | None = None) -> int:
        position = self.position(value)
        if position not in range(self.size)[start:stop]:
            raise ValueError(f"{brief(value)} is not in that part of the space")
        return position


def _range_size(integers: range) -> int:
    return integers.index(integers[-1]) + 1 if integers else 0


class IntegerSpace(UnlistedSpace):
    """A long range."""

    def __init__(self, integers: range) -> None:
        super().__init__(_range_size(integers))
        self.integers = integers

    def __reduce__(self) -> tuple[Any, ...]:
        return IntegerSpace, (self.integers,)

    def __eq__(self, other: object) -> bool:
        return self.integers == other.integers if isinstance(other, IntegerSpace) else super().__eq__(other)

    __hash__ = UnlistedSpace.__hash__

    def __repr__(self) -> str:
        return brief(self.integers)

    def _each(self) -> Iterator[Point]:
        return iter(self.integers)

    def _at(self, position: int) -> Point:
        return self.integers[position]

    def find(self, point: object) -> int | None:
        integer = equal_integer(point)
        return self.integers.index(integer) if integer is not None and integer in self.integers else None

    def includes(self, other: Space) -> bool:
        if isinstance(other, IntegerSpace):  # two points fix the step, and the last one the end
            return all(other[i] in self for i in (0, 1, -1))
        return super().includes(other)


def equal_integer(x: Any) -> int | None:
    """The integer that `x` would find as a key of a dict, as 2.0 and NumPy's 2 find 2."""
    try:
        return int(x) if hash(int(x)) == hash(x) and int(x) == x else None
    except (TypeError, ValueError, OverflowError):
        return None


class UnlistedSet(ABC):
    """The points of a target that knows how many they are, and can tell one, without a list of them."""

    size: int

    @abstractmethod
    def __contains__(self, point: object) -> bool: ...

    @abstractmethod
    def __iter__(self) -> Iterator[Point]: ...

    def require_fits(self, space: Space) -> None:  # noqa: B027
        """Raise if these points would not mean the same in another space than their own."""


class _Complement(UnlistedSet):
    def __init__(self, target: "Target") -> None:
        self.target, self.size = target, target.space.size - target.size

    def __contains__(self, point: object) -> bool:
        return point in self.target.space and point not in self.target

    def __iter__(self) -> Iterator[Point]:
        return (point for point in self.target.space if point not in self.target)

    def require_fits(self, space: Space) -> None:
        self.target.require_fits(space)


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Target(Set[Point]):
    """An immutable set of points that knows its space. A plain set serves wherever a target is asked for."""

    space: Space
    _points: frozenset[Point] | UnlistedSet

    def __init__(self, points: Iterable[Point], space: Points) -> None:
        space = Space.of(space)
        members: frozenset[Point] | UnlistedSet
        if isinstance(points, UnlistedSet):
            members = points
        elif isinstance(points, Target) and points.is_in(space):
            members = points._points
        else:
            members = frozenset(space[i] for i in space.subset(points))
        object.__setattr__(self, "space", space)
        object.__setattr__(self, "_points", members)

    @staticmethod
    def from_indicator(
        indicator: Iterable[Any] | Callable[[Point], Any], space: Points | None = None
    ) -> "Target":
        """The points where a k-hot vector, or a function of the point, is 1 or true.

        The vector is in the order of the space, which is 0, 1, 2 and so on by default.
        """
        points = None if space is None else Space.of(space)
        if callable(indicator):
            if points is None:
                raise InputError("an indicator that is a function needs the space too: give `space`")
            with no_draws("the indicator", "give a fixed one", indicator):
                bits = list(map(indicator, points))
        elif hasattr(indicator, "items"):  # a dict or a Series has labels, in an order of its own
            named = dict(indicator.items())
            points = Space(named) if points is None else points
            if len(named) == points.size and all(point in named for point in points):
                bits = [named[point] for point in points]
            elif list(named) == list(range(len(named))) and not any(label in points for label in named):
                bits = list(named.values())
            else:
                raise InputError(f"the indicator's labels are not the points of {points}: give it as a list")
        elif isinstance(indicator, str | bytes | Set) or not isinstance(indicator, Iterable):
            raise InputError(f"{brief(indicator)} is no indicator: give a list with a 0 or 1 for each point")
        else:
            bits = list(indicator)
        points = Space.of(len(bits)) if points is None else points
        for position, bit in enumerate(bits):
            if not _is_bit(bit):
                raise InputError(f"entry {position} of the indicator is {brief(bit)}: give 0 or 1")
        if len(bits) != points.size:
            raise InputError(
                f"the indicator has {len(bits)} entries for {count_text(points.size)} points: give one "
                "for each"
            )
        return Target(_Indicator(map(int, bits)), points)

    def is_in(self, space: Space) -> bool:
        """Whether this is the target's own space, so that its points need no check."""
        return self.space is space or (
            isinstance(self._points, UnlistedSet) and self.space.has_same_points(space)
        )

    def require_fits(self, space: Space) -> None:
        if isinstance(self._points, UnlistedSet) and not self.is_in(space):
            self._points.require_fits(space)

    def _from_iterable(self, points: Iterable[Point]) -> "Target":  # type: ignore[override]
        return Target(set(points), self.space)

    def __contains__(self, point: object) -> bool:
        return point in self._points

    def __iter__(self) -> Iterator[Point]:
        require_count(self.size, "points of the target to list")
        return iter(sorted(self._points, key=self.space.position))

    def __len__(self) -> int:
        return _length(self.size)

    def __bool__(self) -> bool:
        return self.size > 0

    def __hash__(self) -> int:
        return hash(frozenset(self._points) if self.size <= MAX_POINTS else self.size)

    def __invert__(self) -> "Target":
        if isinstance(self._points, _Complement):
            return Target(self._points.target, self.space)
        return Target(_Complement(self), self.space)

    def __repr__(self) -> str:
        if isinstance(self._points, UnlistedSet) and self.size > FEW_POINTS:
            return f"<Target of {count_text(self.size)} points in {self.space}>"
        return f"Target({list(self)}, space={self.space})"

    @property
    def size(self) -> int:
        """k, the number of points. Python's `len` stops at 2^63."""
        return self._points.size if isinstance(self._points, UnlistedSet) else len(self._points)

    @property
    def baseline(self) -> Fraction:
        """p = k/n, the success of one uniform query."""
        self.space.warn_if_guessed()
        return printable_number(Fraction(self.size, self.space.size))

    @property
    def indicator(self) -> tuple[int, ...]:
        """The k-hot vector."""
        return _Indicator(int(x in self) for x in self.space)


def targets(space: Points, size: int | None = None) -> tuple[Target, ...]:
    """All target sets, or those of one size: by size, then in the order of the points."""
    space = Space.of(space)
    require_count(space.size, "targets")
    sizes = range(len(space) + 1) if size is None else [whole(size, "size", 0)]
    require_count(2 ** len(space) if size is None else math.comb(len(space), size), "targets")
    return tuple(Target(set(points), space) for k in sizes for points in combinations(space, k))


def is_closed(family: Iterable[Iterable[Point]], space: Points) -> bool:
    """Whether a family of targets is closed under permutation: with one k-set, it has them all."""
    space = Space.of(space)
    sizes = Counter(map(len, {Target(t, space) for t in family}))
    return all(count == math.comb(len(space), k) for k, count in sizes.items())


def closure(family: Iterable[Iterable[Point]], space: Points) -> tuple[Target, ...]:
    """The least family that is closed under permutation and contains this one."""
    space = Space.of(space)
    return tuple(t for k in sorted({len(Target(t, space)) for t in family}) for t in targets(space, k))
