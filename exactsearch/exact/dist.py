"""Immutable exact distributions over a finite space."""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

from exactsearch.errors import InputError
from exactsearch.exact import real, values
from exactsearch.exact.counts import Counts, as_counts
from exactsearch.exact.draws import no_draws
from exactsearch.exact.printing import printable_number
from exactsearch.exact.rational import float_text, is_float
from exactsearch.exact.space import (
    MAX_POINTS,
    GuessedSpace,
    Point,
    Points,
    Space,
    Target,
    brief,
    count_text,
    require_count,
)
from exactsearch.exact.symbolic import is_symbolic, library
from exactsearch.exact.values import Value
from exactsearch.shown import Shown

HOW_TO_NORMALISE = "to divide them by their sum, use Dist(..., normalize=True)"
_ZERO: Value = Fraction(0)
_MAX_SHOWN = 64
_NO_DRAWS = "put its random choices into the distribution"


def sum_text(whole: Value, form: str = "{exact} ({digits})") -> str:
    """A sum that should have been 1, and by how much it is off."""
    if is_symbolic(whole):
        return f"{whole}, not 1"
    exact, digits = real.exact_text(whole), real.decimal_text(whole, 15)
    gap = real.decimal_text(abs(whole - 1), 3)
    if digits == "1":
        return f"1 {'+' if whole > 1 else '-'} {gap}, not 1"
    shown = digits if exact == digits or len(exact) > 40 else form.format(exact=exact, digits=digits)
    return f"{shown}, not 1 (off by {gap})"


def read_masses(
    points: Iterable[Point],
    entries: Iterable[object],
    *,
    normalize: bool = False,
    fix: str = HOW_TO_NORMALISE,
) -> tuple[Value, ...]:
    """Exact masses that are at least 0 and sum to 1, or an error that says which are not."""
    points, masses = list(points), []
    for point, entry in zip(points, entries, strict=True):
        try:
            # Whoever asks to normalize knows that the floats are rounded.
            masses.append(values.read(float_text(entry) if normalize and is_float(entry) else entry))
        except InputError as problem:
            hint = f"; or, to take the floats as they print and {fix.removeprefix('to ')}"
            is_rounded = is_float(entry) and math.isfinite(entry) and "normalize" in fix
            raise InputError(f"the mass of {brief(point)}: {problem}{hint if is_rounded else ''}") from None
    whole = values.total(masses)
    for point, mass in zip(points, masses, strict=True):
        if values.is_negative(mass):
            raise InputError(
                f"the mass of {brief(point)} is negative, {values.text(mass)} (the masses sum to "
                f"{values.text(whole)}): make each at least 0; {fix}"
            )
    if values.is_zero(whole - 1):
        return tuple(map(printable_number, masses))
    if values.is_zero(whole):
        raise InputError("the masses sum to 0, not 1, so they cannot be normalised: make one positive")
    if normalize:
        return tuple(values.tidy(mass / whole) for mass in masses)
    raise InputError(f"the masses sum to {sum_text(whole)}: correct them or, {fix}")


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Dist(Shown):
    """A probability distribution, from a mapping of points to masses or a sequence of masses.

    `P[x]` is a point's mass and `P({x, y})` a set's. As in the claim notation, `len(P)` counts the
    points, those of mass 0 included, and iterating gives the masses. Only the masses that were given are
    held, so the space may be far too large to list.
    """

    space: Space
    _positions: Sequence[int]  # ascending; every other point has mass 0
    _masses: tuple[Value, ...]  # of those positions

    def __init__(self, masses: Any, space: Points | None = None, *, normalize: bool = False) -> None:
        positions: Sequence[int]
        if isinstance(masses, Dist):
            if space is None:  # whoever makes a distribution vouches for its space
                space = Space(masses.space) if isinstance(masses.space, GuessedSpace) else masses.space
            space = Space.of(space)
            if space == masses.space:
                _fill(self, space, masses._positions, masses._masses)
                return
            if space.includes(masses.space):
                masses = dict(held_items(masses))
        if hasattr(masses, "items"):
            given = dict(masses.items())
            space = Space.of(given if space is None else space)
            placed = {space.position(point): point for point in given}
            positions = sorted(placed)
            points: Iterable[Point] = [placed[i] for i in positions]
            entries = [given[point] for point in points]
        else:
            if isinstance(masses, str | bytes | Set) or not (
                isinstance(masses, Iterable) or is_symbolic(masses)
            ):
                raise InputError(
                    f"{brief(masses)} is no distribution: give a list of masses, or a dict of them"
                )
            entries = list(masses)
            points = space = Space.of(range(len(entries)) if space is None else space)
            positions = range(len(entries))
            if len(entries) != space.size:
                raise InputError(
                    f"there are {len(entries)} masses for {count_text(space.size)} points: give one for each"
                )
        _fill(self, space, positions, read_masses(points, entries, normalize=normalize))

    @staticmethod
    def uniform(space: Points) -> "Dist":
        space = Space.of(space)
        require_count(space.size, "points")
        return unchecked(space, [Fraction(1, space.size)] * space.size)

    @cached_property
    def masses(self) -> tuple[Value, ...]:
        """The mass of every point, in the order of the space."""
        if not is_sparse(self):
            return self._masses
        require_count(self.space.size, "masses to list, and `support` has the points that matter")
        masses = [_ZERO] * self.space.size
        for position, mass in held(self):
            masses[position] = mass
        return tuple(masses)

    def __getitem__(self, point: Point) -> Value:
        return printable_number(mass_at(self, self.space.position(point)))

    def __call__(self, target: Iterable[Point]) -> Value:
        if isinstance(target, Target) and target.size > len(self._masses) and target.is_in(self.space):
            return values.total(mass for point, mass in held_items(self) if point in target)
        return values.total(mass_at(self, i) for i in self.space.subset(target))

    def __len__(self) -> int:
        return len(self.space)

    def __bool__(self) -> bool:
        return True

    def __iter__(self) -> Iterator[Value]:
        return iter(self.masses)

    def __contains__(self, _: object) -> bool:
        raise InputError("`in` could mean a point or a mass: write x in P.space, P.support or P.masses")

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Dist):
            return NotImplemented
        if not self.space.has_same_points(other.space):
            return False
        points = {point for P in (self, other) for point, _ in held_items(P)}
        return all(values.is_zero(self[point] - other[point]) for point in points)

    def __hash__(self) -> int:
        # Equal irrational masses may be written differently, so only rational ones count.
        tidied = ((point, values.tidy(mass)) for point, mass in held_items(self))
        return hash(frozenset((x, mass) for x, mass in tidied if isinstance(mass, Fraction) and mass))

    def __repr__(self) -> str:
        is_short = self.space.size <= _MAX_SHOWN
        positions = range(self.space.size) if is_short else self._positions
        shown = [
            f"{printable_number(self.space[i])!r}: {values.text(mass_at(self, i))}"
            for i in positions[:_MAX_SHOWN]
        ]
        more = ", ..." if len(positions) > _MAX_SHOWN else ""
        space = f", space={self.space}" if is_sparse(self) and not is_short else ""
        return f"Dist({{{', '.join(shown)}{more}}}{space})"

    @cached_property
    def _counts(self) -> Counts | None:
        return as_counts(self._masses)

    def _multiplicities(self) -> Counter[Value]:
        return Counter(self._masses)

    def items(self) -> list[tuple[Point, Value]]:
        masses = self.masses
        return list(zip(self.space, masses, strict=True))

    @property
    def support(self) -> tuple[Point, ...]:
        return tuple(point for point, mass in held_items(self) if not values.is_zero(mass))

    def map(self, function: Callable[[Point], Point]) -> "Dist":
        """The distribution of `function(x)`: a marginal, for example.

        Points of mass 0 add to its space too, unless they are too many to list.
        """
        pairs = self.items() if self.space.size <= MAX_POINTS else held_items(self)
        with no_draws("the function", _NO_DRAWS, function, self.space):
            image = collect((function(point), mass) for point, mass in pairs)
        return unchecked(GuessedSpace(image.space), image.masses)

    def mean(self, function: Callable[[Point], object] = lambda x: x) -> Value:
        with no_draws("the function", _NO_DRAWS, function, self.space):
            return values.total(self[x] * values.read(function(x)) for x in self.support)

    def subs(self, parameters: Mapping[Any, object]) -> "Dist":
        """The distribution at these values of its parameters, which are SymPy symbols or their names."""
        if not isinstance(parameters, Mapping):
            raise InputError(f'the values are {brief(parameters)}: give a dict, as in subs({{r: "1/3"}})')
        exact = {str(symbol): values.read(value) for symbol, value in parameters.items()}

        def at(mass: Value) -> Value:
            # All at once: one at a time, r/(r + s) would be 0 at r = s = 0.
            named = {x: exact[str(x)] for x in mass.free_symbols if str(x) in exact}
            return mass.xreplace({x: library().sympify(value, strict=True) for x, value in named.items()})

        return Dist({x: at(mass) if is_symbolic(mass) else mass for x, mass in held_items(self)}, self.space)


def _fill(P: Dist, space: Space, positions: Sequence[int], masses: Iterable[Value]) -> Dist:
    object.__setattr__(P, "space", space)
    object.__setattr__(P, "_positions", range(space.size) if len(positions) == space.size else positions)
    object.__setattr__(P, "_masses", tuple(masses))
    return P


def is_sparse(P: Dist) -> bool:
    """Whether it leaves out some points of mass 0."""
    return len(P._masses) < P.space.size


def held(P: Dist) -> Iterator[tuple[int, Value]]:
    """Positions with their masses, in order. Every other mass is 0, and some of these may be."""
    return zip(P._positions, P._masses, strict=True)


def held_items(P: Dist) -> Iterator[tuple[Point, Value]]:
    """`held`, with the points themselves."""
    points = map(P.space.__getitem__, P._positions) if is_sparse(P) else P.space
    return zip(points, P._masses, strict=True)


def mass_at(P: Dist, position: int) -> Value:
    if not is_sparse(P):
        return P._masses[position]
    i = bisect_left(P._positions, position)
    return P._masses[i] if i < len(P._masses) and P._positions[i] == position else _ZERO


def held_counts(P: Dist) -> Counts | None:
    """The held masses over one denominator, if they are rational and that is short."""
    return P._counts


def multiplicities(P: Dist) -> dict[Value, int]:
    """How many points have each mass other than 0."""
    return {mass: count for mass, count in P._multiplicities().items() if not values.is_zero(mass)}


def counts_of(P: Dist) -> Counts | None:
    """`held_counts`, with a count for every point."""
    if P._counts is None or not is_sparse(P):
        return P._counts
    require_count(P.space.size, "masses to list")
    counts = [0] * P.space.size
    for position, count in zip(P._positions, P._counts.counts, strict=True):
        counts[position] = count
    return Counts(counts, P._counts.whole)


def as_dist(masses: Any, space: Points | None = None) -> Dist:
    """`masses` itself if it is already a distribution on that space."""
    if isinstance(masses, Dist) and (space is None or masses.space is space):
        return masses
    return Dist(masses, space)


def unchecked(space: Space, masses: Sequence[Value]) -> Dist:
    """For masses that are a distribution by construction."""
    return _fill(object.__new__(Dist), space, range(space.size), masses)


def sparse(space: Space, masses: Mapping[int, Value]) -> Dist:
    """`unchecked`, from the masses at some positions."""
    positions = sorted(masses)
    return _fill(object.__new__(Dist), space, positions, map(masses.__getitem__, positions))


def collect(parts: Iterable[tuple[Point, Value]], space: Space | None = None) -> Dist:
    """The distribution whose mass at each point is the sum of its parts, which are known to total 1."""
    terms: dict[Point, list[Value]] = {}
    for point, mass in parts:
        terms.setdefault(point, []).append(mass)
    space = space or Space(terms)
    return sparse(space, {space.position(point): values.total(masses) for point, masses in terms.items()})
