"""A goal's term as a function of one variable, and the anchors from which it seems to climb."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from exactsearch.kernel.normalize import atoms, sets, signs
from exactsearch.kernel.normalize.terms import (
    ONE,
    UNBOUNDED,
    ZERO,
    Poly,
    Term,
    fraction,
    from_monomial,
    poly,
)
from exactsearch.kernel.proof.calculus import derivative
from exactsearch.kernel.proof.enclosure import Ball
from exactsearch.prover import elementary
from exactsearch.prover.elementary import (
    depending,
    difficulty,
    inner_atoms,
    parameters,
    substituted,
    varying,
)
from exactsearch.prover.region import Point, Region

MAX_DIVISORS = 7

_REAL = sets.variable(sets.interval(), "#real")
_POSITIVE = sets.variable(sets.domain("interval", ZERO, UNBOUNDED, data=(False, False, False)), "#positive")


@dataclass(frozen=True)
class Curve:
    """A function of z whose value at the `point` is the goal's term times `scale`, which is positive."""

    z: Term
    function: Poly
    point: Poly
    scale: Poly
    anchors: tuple[Poly, ...]
    bounds: tuple[tuple[int, Poly], ...]  # those of the point, each with 1 if it is below and -1 if above

    @cached_property
    def divisors(self) -> list[Poly]:
        """Each leaves some part of the function alone, so that a derivative removes or simplifies it."""
        f, z = self.function, self.z
        changing = depending(f, z)
        found = [ONE]
        for atom in changing:
            if atom.op == "ln" or (atom is z and any(a.op == "exp" for a in changing)):
                rows = f.by_power(atom)
                found.append(rows[max(rows)])
        groups = elementary.grouped(f, (atom for atom in changing if atom.op in ("exp", "sqrt")))
        if len(groups) > 1:
            found += map(from_monomial, groups)
            found += [c * from_monomial(m) for m, c in groups.items()]
        parts = [signs.orient(d.content(lambda atom: not depending(poly(atom), z))[2])[1] for d in found]
        usable = [d for d in parts if not any(atom.op == "ln" for atom in depending(d, z))]
        return list(dict.fromkeys(d if depending(d, z) else ONE for d in usable))[:MAX_DIVISORS]

    def slope(self, divisor: Poly) -> Poly:
        """The derivative of the function over a divisor, times the square of that."""
        return derivative(self.function, self.z) * divisor - self.function * derivative(divisor, self.z)


@dataclass(frozen=True)
class Option:
    """`sides` are the signs that the curve's point less the anchor takes."""

    curve: Curve
    divisor: Poly
    anchor: Poly
    sides: frozenset[int]
    is_tight: bool

    @property
    def cost(self) -> tuple[int, ...]:
        left = 0 if self.is_tight else 2 + difficulty(self.curve.function) // 2
        size = len(inner_atoms(self.anchor))
        return (
            difficulty(self.curve.slope(self.divisor)) + left + size // 2 + 2 * (self.divisor != ONE),
            len(self.sides - {0}),
            len(self.divisor.terms),
            size,
        )


class Segments:
    """For each sample point, the way from an anchor to the curve's point."""

    def __init__(self, curve: Curve, anchor: Poly, region: Region) -> None:
        self.curve, self.anchor, self.region = curve, anchor, region
        self._points: list[tuple[int, Point, Point, list[Point]]] = []

    def __iter__(self) -> Iterator[tuple[int, Point, Point, list[Point]]]:
        """The direction, the two ends, and some points between."""
        z = self.curve.z
        for place, point in enumerate(self.region.points):
            if place == len(self._points):
                start, end = point.value(self.anchor), point.value(self.curve.point)
                shares = (1.0, (place + 0.5) / len(self.region.points), 0.7**place / 2)
                inside = [point.moved(z, start + (end - start) * (share * 0.999999)) for share in shares]
                side = point.sign(self.curve.point - self.anchor)
                self._points.append((side, point.moved(z, start), point.moved(z, end), inside))
            yield self._points[place]

    @cached_property
    def values(self) -> set[int]:
        """The function's signs at the anchor. They include -1 if it has a corner or a pole on the way."""
        f, found = self.curve.function, set()
        critical = [
            a.args[0]
            for a in varying(f, "ln", "inverse", "sqrt", "abs", "power")
            if depending(poly(a), self.curve.z)
        ]
        for side, start, end, inside in self:
            found.add(start.sign(f))
            if -1 in found or (
                side and any(x.sign(u) != inside[0].sign(u) for u in critical for x in inside[1:])
            ):
                return {-1}
            if any(start.sign(u) * end.sign(u) < 0 for u in critical):
                return {-1}
        return found

    def climb(self, divisor: Poly, slope: Poly) -> bool:
        """Whether the function over the divisor seems never to fall on the way."""
        found = set()
        for side, start, end, inside in self:
            found |= {x.sign(divisor) for x in (start, end, inside[1])}
            if found not in ({1}, {-1}) or any(x.sign(slope) * side * max(found) < 0 for x in inside):
                return False
        return True


def curve_of(p: Poly, x: Term, region: Region) -> Curve:
    is_positive = region.signs(poly(x)) == {1}
    z = _POSITIVE if is_positive else _REAL
    f = substituted(p, x, poly(z), nonzero=True)
    bounds = [(side, bound) for side in (1, -1) for bound in region.bounds(x, side)]
    others = [poly(y) for y in parameters(p) if y is not x]
    anchors = [ZERO, ONE, *(bound for _, bound in bounds), *others, *elementary.landmarks(f, z)]
    anchors += [poly(Fraction(1, 2)), poly(2), poly(-1)]
    if not others:
        anchors += _ties(f, z, [point.given[x] for point in region.points])
    return Curve(z, f, poly(x), ONE, tuple(dict.fromkeys(anchors)), tuple(bounds))


def _ties(f: Poly, z: Term, samples: Sequence[Ball]) -> Iterator[Poly]:
    """The rationals at which a function of z alone seems to have a minimum of 0."""
    slope = derivative(f, z)
    places = sorted(sample.mid() for sample in samples if sample.is_finite())
    signed = [(place, side) for place in places if (side := Point({z: place}).sign(slope))]
    for (low, before), (high, after) in itertools.pairwise(signed):
        if before < 0 < after:
            for _ in range(80):
                middle = ((low + high) / 2).mid()
                low, high = (middle, high) if Point({z: middle}).sign(slope) < 0 else (low, middle)
            if abs(high) < 1e15:
                tie = poly(fraction(high.fmpq()).limit_denominator(10**10))
                if not Point({z: Point({}).value(tie)}).sign(f):
                    yield tie


def curves_from_afar(p: Poly, x: Term, region: Region) -> Iterator[Curve]:
    """p as a function of 1/x or of exp(-x), or of the same for -x, from 0."""
    z = _POSITIVE
    for side in (1, -1):
        if region.end(x, -side) is not None:
            continue
        changes = []
        if region.signs(poly(x)) == {side}:
            changes.append((atoms.inverse(poly(z)) * side, atoms.inverse(poly(x)) * side))
        if any(depending(atom.argument, x) for atom in varying(p, "exp")):
            changes.append((-atoms.ln(poly(z)) * side, atoms.exp(-poly(x) * side)))
        for old, point in changes:
            size, common, f = substituted(p, x, old, nonzero=True).content(lambda atom: atom is z)
            scale = substituted(atoms.inverse(from_monomial(common, size)), z, point)
            end = region.end(x, side)
            is_bounded = end is not None and (old.depth > z.depth or region.signs(end) == {side})
            bounds = ((-1, substituted(point, x, end)),) if end is not None and is_bounded else ()
            yield Curve(z, f, point, scale, (ZERO,), bounds)


def options_on(curve: Curve, region: Region) -> Iterator[Option]:
    ways = {anchor: Segments(curve, anchor, region) for anchor in curve.anchors}
    for divisor in curve.divisors:
        slope = curve.slope(divisor)
        level = elementary.roots(slope, curve.z) if curve.point.atom and curve.scale == ONE else []
        for anchor in dict.fromkeys([*curve.anchors, *level]):
            if any(0 in region.signs(atom.argument) for atom in varying(anchor, "inverse", "ln")):
                continue
            segments = ways.setdefault(anchor, Segments(curve, anchor, region))
            if segments.climb(divisor, slope) and -1 not in segments.values:
                sides = frozenset(side for side, *_ in segments)
                if sides != {0} and _may_start_at(curve, anchor, segments):
                    yield Option(curve, divisor, anchor, sides, segments.values == {0})


def _may_start_at(curve: Curve, anchor: Poly, segments: Segments) -> bool:
    """Whether the function seems to be continuous at the anchor."""
    for side, start, end, _ in itertools.islice(segments, 6):
        t, x = start.given[curve.z], end.given[curve.z]
        near, nearer = (
            start.moved(curve.z, t + (x - t) * share).value(curve.function) for share in (1e-20, 1e-40)
        )
        if side and abs(nearer) > abs(near) * 1.5:
            return False
    return True
