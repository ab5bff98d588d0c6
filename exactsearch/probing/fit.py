"""The simplest condition that tells two sets of points apart.

A set of points is an integer with one bit for each. A condition is built from atoms (comparisons with small
coefficients, remainders, divisibility), mostly by adding one atom at a time with `and` or `or`. Its cost is
roughly the length of its text, so a fit that merely lists the points is dear, and is given up.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, combinations_with_replacement, permutations, product
from typing import NamedTuple

from exactsearch.budget import Budget

MAX_ATOMS = 4
MAX_COST = 34
JOIN_COST = 2
# The largest coefficient in a comparison of 1, 2 or 3 integers, and the largest constant beside them.
_COEFFICIENTS = (1, 10, 4)
_CONSTANT = 24
_MODULI = range(2, 13)
# How many first atoms are tried, by the number that may still follow.
_BEAM = (0, 24, 6, 4)
_CHEAP, _PAIRED = 600, 250
_MAX_EXPONENT = 4096


class Fit(NamedTuple):
    """A condition, and the points at which it is true. `join` is its outermost `and` or `or`."""

    cost: float
    text: str
    points: int
    join: str = ""


@dataclass(frozen=True)
class _Quantity:
    text: str
    cost: float
    values: Sequence[int]


def _digits(constant: int) -> float:
    return 0.8 * math.log2(1 + abs(constant))


def _multiples(terms: Iterable[tuple[int, _Quantity]]) -> list[str]:
    return [term.text if c == 1 else f"{c}*{term.text}" for c, term in terms]


def _plus(text: str, constant: int) -> str:
    if not text or not constant:
        return text or str(constant)
    return f"{text} {'+' if constant > 0 else '-'} {abs(constant)}"


class _Combination:
    """A sum of multiples of terms, and the points at which it takes each value."""

    def __init__(self, coefficients: Sequence[int], terms: Sequence[_Quantity], surcharge: float = 0) -> None:
        pairs = list(zip(coefficients, terms, strict=True))
        below = _multiples((-c, term) for c, term in pairs if c < 0)
        self.left = " + ".join(_multiples((c, term) for c, term in pairs if c > 0))
        self.right, self.whole = " + ".join(below), " - ".join([self.left, *below])
        self.cost = surcharge + sum(term.cost + math.log2(abs(c)) for c, term in pairs)
        self.is_single = len(terms) == 1
        self.levels: dict[int, int] = {}
        for i, row in enumerate(zip(*([c * x for x in term.values] for c, term in pairs), strict=True)):
            value = sum(row)
            self.levels[value] = self.levels.get(value, 0) | 1 << i

    def _atom(self, relation: str, constant: int, points: int, extra: float) -> Fit:
        text = f"{self.left} {relation} {_plus(self.right, constant)}"
        return Fit(self.cost + _digits(constant) + extra, text, points)

    def comparisons(self, everywhere: int) -> Iterator[Fit]:
        values, below = sorted(self.levels), 0
        for value, following in zip(values, [*values[1:], None], strict=True):
            below |= self.levels[value]
            if self.is_single or abs(value) <= _CONSTANT:
                yield self._atom("==", value, self.levels[value], 0)
                yield self._atom("!=", value, everywhere ^ self.levels[value], 1)
            if following is None:
                return
            # Any cut between two values that occur would do: take the one nearest to 0.
            cut = min(max(0, value), following - 1)
            if self.is_single or abs(cut) <= _CONSTANT:
                yield self._atom("<=", cut, below, 0.1)
                yield self._atom(">=", cut + 1, everywhere ^ below, 0.1)
            if cut in (-1, 0) and not self.is_single:
                yield self._atom("<", 0, below, 0.1) if cut else self._atom(">", 0, everywhere ^ below, 0.1)

    def remainders(self, everywhere: int) -> Iterator[Fit]:
        text = self.whole if self.is_single else f"({self.whole})"
        for modulus in _MODULI:
            classes = [0] * modulus
            for value, points in self.levels.items():
                classes[value % modulus] |= points
            cost, below = self.cost + 1 + _digits(modulus), 0
            for rest, points in enumerate(classes):
                below |= points
                extra = cost + _digits(rest) / 2
                yield Fit(extra, f"{text} % {modulus} == {rest}", points)
                yield Fit(extra + 0.9, f"{text} % {modulus} != {rest}", everywhere ^ points)
                yield Fit(extra + 1.5, f"{text} % {modulus} <= {rest}", below)
                yield Fit(extra + 1.5, f"{text} % {modulus} > {rest}", everywhere ^ below)
            if self.is_single:
                for a, b in combinations(range(modulus), 2):
                    yield Fit(cost + 2.5, f"{text} % {modulus} in {{{a}, {b}}}", classes[a] | classes[b])


def _coefficients(count: int, largest: int) -> Iterator[tuple[int, ...]]:
    """One of each set of proportional rows; the last is positive, so that k stands left of n."""
    nonzero = [c for c in range(-largest, largest + 1) if c]
    return (row for row in product(nonzero, repeat=count) if row[-1] > 0 and math.gcd(*row) == 1)


def _curves(names: Sequence[_Quantity]) -> Iterator[_Quantity]:
    for a, b in combinations_with_replacement(names, 2):
        yield _Quantity(f"{a.text}*{b.text}", 4.5, [x * y for x, y in zip(a.values, b.values, strict=True)])
    for a in names:
        if all(0 <= x <= _MAX_EXPONENT for x in a.values):
            yield _Quantity(f"2**{a.text}", 5, [2**x for x in a.values])


def points_where(truths: Iterable[bool]) -> int:
    return sum(1 << i for i, truth in enumerate(truths) if truth)


def _divisibility(divisor: _Quantity, multiple: _Quantity, everywhere: int) -> Iterator[Fit]:
    """The text has a value even where the divisor is 0."""
    cost, remainder = divisor.cost + multiple.cost + 1.5, f"{multiple.text} % {divisor.text}"
    points = points_where(d != 0 and x % d == 0 for d, x in zip(divisor.values, multiple.values, strict=True))
    if not any(
        d and x % d == 0 and abs(x) > abs(d) for d, x in zip(divisor.values, multiple.values, strict=True)
    ):
        return  # it would be a dark way to say that the multiple is 0 or the divisor
    if 0 in divisor.values:
        yield Fit(cost + 1, f"{divisor.text} != 0 and {remainder} == 0", points, "and")
        yield Fit(cost + 1.9, f"{divisor.text} == 0 or {remainder} != 0", everywhere ^ points, "or")
    else:
        yield Fit(cost, f"{remainder} == 0", points)
        yield Fit(cost + 0.9, f"{remainder} != 0", everywhere ^ points)


def integer_atoms(columns: Mapping[str, Sequence[int]], budget: Budget | None = None) -> Iterator[Fit]:
    """`columns` has the value of each integer at each point. Past the budget, atoms of three terms are left
    out.
    """
    limit = budget or Budget()
    names = [_Quantity(name, 2, values) for name, values in columns.items() if len(set(values)) > 1]
    everywhere = (1 << len(names[0].values)) - 1 if names else 0

    def in_time(groups: Iterable[tuple[_Quantity, ...]]) -> Iterator[tuple[_Quantity, ...]]:
        return (group for group in groups if not limit.is_spent)

    for count, largest in enumerate(_COEFFICIENTS, 1):
        for terms in combinations(names, count) if count < 3 else in_time(combinations(names, 3)):
            for row in _coefficients(count, largest if len(names) <= 3 else min(largest, 6 - count)):
                form = _Combination(row, terms)
                yield from form.comparisons(everywhere)
                if max(map(abs, row)) == 1:
                    yield from form.remainders(everywhere)
    for curve in _curves(names):
        for count, largest in enumerate((1, 4, 2 if len(names) <= 3 else 1), 1):
            for terms in combinations(names, count - 1) if count < 3 else in_time(combinations(names, 2)):
                for row in _coefficients(count, largest):
                    # With three terms, a parabola can fence in any few points.
                    yield from _Combination(row, [*terms, curve], (0, 1, 3.5)[count - 1]).comparisons(
                        everywhere
                    )
    for divisor, multiple in permutations(names, 2):
        yield from _divisibility(divisor, multiple, everywhere)
        for step in (1, -1):
            shifted = _Quantity(f"({_plus(multiple.text, step)})", 3.5, [x + step for x in multiple.values])
            yield from _divisibility(divisor, shifted, everywhere)


def _joined(join: str, first: Fit, second: Fit) -> Fit:
    """The part that is true more often comes first."""
    parts = sorted((first, second), key=lambda fit: -fit.points.bit_count())
    text = f" {join} ".join(f"({fit.text})" if fit.join not in ("", join) else fit.text for fit in parts)
    points = first.points | second.points if join == "or" else first.points & second.points
    return Fit(first.cost + second.cost + JOIN_COST, text, points, join)


def _promising(options: Sequence[tuple[Fit, int]], beam: int) -> list[tuple[Fit, int]]:
    """Of atoms in order of cost, with the points that each settles: the best that no cheaper one covers."""
    kept: list[tuple[Fit, int]] = []
    for atom, settled in options:
        if all(settled & ~other for _, other in kept):
            kept.append((atom, settled))
    return sorted(kept, key=lambda pair: -pair[1].bit_count() / (pair[0].cost + JOIN_COST) ** 2)[:beam]


def _two_pairs(atoms: Sequence[Fit], true: int, false: int) -> Fit | None:
    """(a and b) or (c and d), which adding one atom at a time cannot reach."""
    pairs = (
        _joined("and", a, b)
        for a, b in combinations(atoms, 2)
        if (both := a.points & b.points) & true and not both & false
    )
    options = [(pair, pair.points & true) for pair in sorted(pairs, key=lambda pair: pair.cost)]
    useful = combinations(_promising(options, _PAIRED), 2)
    fits = [_joined("or", a, b) for (a, first), (b, second) in useful if first | second == true]
    return min((fit for fit in fits if fit.cost < MAX_COST), key=lambda fit: fit.cost, default=None)


def simplest(atoms: Iterable[Fit], true: int, false: int, budget: Budget | None = None) -> Fit | None:
    """The cheapest condition found that is true at all of some points and false at all of others."""
    limit = budget or Budget()
    cheapest: dict[int, Fit] = {}
    for atom in atoms:
        known = cheapest.get(points := atom.points & (true | false))
        if known is None or atom.cost < known.cost:
            cheapest[points] = atom
    ordered = sorted(cheapest.values(), key=lambda atom: atom.cost)
    least = ordered[0].cost + JOIN_COST if ordered else 0

    def search(pool: Sequence[Fit], true: int, false: int, more: int, bound: float) -> Fit | None:
        best = None
        options: dict[str, list[tuple[Fit, int]]] = {"or": [], "and": []}
        for atom in pool:
            if atom.cost >= bound:
                break
            inside, wrong = atom.points & true, atom.points & false
            if inside == true and not wrong:
                best, bound = atom, atom.cost
            elif more and inside and not wrong:
                options["or"].append((atom, inside))
            elif more and inside == true and wrong != false:
                options["and"].append((atom, false ^ wrong))
        for join, useful in options.items():
            for atom, settled in _promising(useful, _BEAM[more]):
                if atom.cost + least < bound and (more == 1 or not limit.is_spent):
                    rest = search(
                        pool, true & ~settled, false & ~settled, more - 1, bound - atom.cost - JOIN_COST
                    )
                    if rest is not None:
                        best = _joined(join, atom, rest)
                        bound = best.cost - 1e-9
        return best

    best = None
    # A fit from the cheap atoms is soon found, and its cost cuts short the search among all of them.
    for pool, more in product((ordered[:_CHEAP], ordered), range(MAX_ATOMS)):
        best = search(pool, true, false, more, best.cost - 1e-9 if best else MAX_COST) or best
    return best or (_two_pairs(ordered[:_PAIRED], true, false) if not limit.is_spent else None)
