"""Immutable exact distributions over a finite space."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

from exactsearch.errors import InputError
from exactsearch.exact import real, values
from exactsearch.exact.counts import Counts, as_counts
from exactsearch.exact.draws import no_draws
from exactsearch.exact.rational import float_text, is_float
from exactsearch.exact.space import GuessedSpace, Point, Points, Space, brief, require_count
from exactsearch.exact.symbolic import is_symbolic, library
from exactsearch.exact.values import Value
from exactsearch.shown import Shown

HOW_TO_NORMALISE = "to divide them by their sum, use Dist(..., normalize=True)"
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
        return tuple(masses)
    if values.is_zero(whole):
        raise InputError("the masses sum to 0, not 1, so they cannot be normalised: make one positive")
    if normalize:
        return tuple(values.tidy(mass / whole) for mass in masses)
    raise InputError(f"the masses sum to {sum_text(whole)}: correct them or, {fix}")


@dataclass(frozen=True, init=False, eq=False, repr=False)
class Dist(Shown):
    """A probability distribution, from a mapping of points to masses or a sequence of masses.

    `P[x]` is a point's mass and `P({x, y})` a set's. As in the claim notation, `len(P)` counts the
    points, those of mass 0 included, and iterating gives the masses.
    """

    space: Space
    masses: tuple[Value, ...]

    def __init__(self, masses: Any, space: Points | None = None, *, normalize: bool = False) -> None:
        if hasattr(masses, "items"):
            given = dict(masses.items())
            space = Space.of(given if space is None else space)
            require_count(space.size, "points")
            entries: list[object] = [0] * len(space)
            for point, mass in given.items():
                entries[space.position(point)] = mass
        else:
            if isinstance(masses, str | bytes | Set) or not (
                isinstance(masses, Iterable) or is_symbolic(masses)
            ):
                raise InputError(
                    f"{brief(masses)} is no distribution: give a list of masses, or a dict of them"
                )
            entries = list(masses)
            space = Space.of(range(len(entries)) if space is None else space)
            if len(entries) != len(space):
                raise InputError(
                    f"there are {len(entries)} masses for {len(space)} points: give one for each"
                )
        object.__setattr__(self, "space", space)
        object.__setattr__(self, "masses", read_masses(space, entries, normalize=normalize))

    @staticmethod
    def uniform(space: Points) -> "Dist":
        space = Space.of(space)
        require_count(space.size, "points")
        return unchecked(space, [Fraction(1, len(space))] * len(space))

    def __getitem__(self, point: Point) -> Value:
        return self.masses[self.space.position(point)]

    def __call__(self, target: Iterable[Point]) -> Value:
        return values.total(self.masses[i] for i in self.space.subset(target))

    def __len__(self) -> int:
        return len(self.masses)

    def __iter__(self) -> Iterator[Value]:
        return iter(self.masses)

    def __contains__(self, _: object) -> bool:
        raise InputError("`in` could mean a point or a mass: write x in P.space, P.support or P.masses")

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Dist):
            return NotImplemented
        return self.space.positions.keys() == other.space.positions.keys() and all(
            values.is_zero(mass - other[point]) for point, mass in self.items()
        )

    def __hash__(self) -> int:
        # Equal irrational masses may be written differently, so only rational ones count.
        tidied = ((point, values.tidy(mass)) for point, mass in self.items())
        return hash(frozenset(pair for pair in tidied if isinstance(pair[1], Fraction)))

    def __repr__(self) -> str:
        shown = [f"{point!r}: {values.text(mass)}" for point, mass in self.items()[:64]]
        return f"Dist({{{', '.join(shown)}{', ...' if len(self) > 64 else ''}}})"

    @cached_property
    def _counts(self) -> Counts | None:
        return as_counts(self.masses)

    def items(self) -> list[tuple[Point, Value]]:
        return list(zip(self.space, self.masses, strict=True))

    @property
    def support(self) -> tuple[Point, ...]:
        return tuple(point for point, mass in self.items() if not values.is_zero(mass))

    def map(self, function: Callable[[Point], Point]) -> "Dist":
        """The distribution of `function(x)`: a marginal, for example."""
        with no_draws("the function", _NO_DRAWS, function, self.space):
            image = collect((function(point), mass) for point, mass in self.items())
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

        return Dist([at(mass) if is_symbolic(mass) else mass for mass in self], self.space)


def counts_of(P: Dist) -> Counts | None:
    """The masses over one denominator, if they are rational and that is short."""
    return P._counts


def as_dist(masses: Any, space: Points | None = None) -> Dist:
    """`masses` itself if it is already a distribution on that space."""
    if isinstance(masses, Dist) and (space is None or masses.space is space):
        return masses
    return Dist(masses, space)


def unchecked(space: Space, masses: Sequence[Value]) -> Dist:
    """For masses that are a distribution by construction."""
    result = object.__new__(Dist)
    object.__setattr__(result, "space", space)
    object.__setattr__(result, "masses", tuple(masses))
    return result


def collect(parts: Iterable[tuple[Point, Value]], space: Space | None = None) -> Dist:
    """The distribution whose mass at each point is the sum of its parts, which are known to total 1."""
    terms: dict[Point, list[Value]] = {}
    for point, mass in parts:
        terms.setdefault(point, []).append(mass)
    space = space or Space(terms)
    return unchecked(space, [values.total(terms.get(point, ())) for point in space])
