"""Bisection that closes: the interval is cut into points and open pieces until each is settled.

A point is evaluated exactly. On a piece, a sign comes from an enclosure, from an identity, or from the
expansion at an end. A factor whose sign is still open is given each sign in turn, so a piece may hold a
crossing that has no closed form.
"""

from __future__ import annotations

import heapq
import math
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import count
from typing import Any, Literal

from exactsearch.budget import current
from exactsearch.engines.univariate import terms
from exactsearch.engines.univariate.algebra import Factoriser
from exactsearch.engines.univariate.enclosure import CentredJets, Jets, precision_for
from exactsearch.engines.univariate.resolve import Point, SignRegion
from exactsearch.engines.univariate.series import Germ, germ
from exactsearch.engines.univariate.terms import RealTerm, X
from exactsearch.engines.univariate.zeros import zeros
from exactsearch.errors import Undecided, Undefined
from exactsearch.exact import extended, real
from exactsearch.exact.extended import Extended
from exactsearch.exact.rational import simplest_between
from exactsearch.exact.real import Number, Real

MAX_PIECES = 6000
MAX_DEPTH = 1200
MAX_OPEN_SIGNS = 4
NARROWEST = Fraction(1, 1 << 160)  # relative to the distance from the nearest end or tie
NAMELESS = Fraction(1, 1 << 64)  # a crossing in so narrow a piece is not at a simple rational
PROBED = Fraction(1, 1 << 40)  # a point this near an end, or this far out, is tested out of turn
SIMPLIFYING = 400  # pieces that are spent on a simpler failure
TOUCHING_DEPTH = 8  # from here on, it pays to solve for a double zero
PATIENCE = 100  # pieces
FAR = 16  # beyond this, the expansion at infinity may apply


@dataclass(frozen=True)
class Interval:
    low: Extended = -math.inf
    high: Extended = math.inf
    closed: tuple[bool, bool] = (True, True)


@dataclass(frozen=True)
class Decision:
    """`false` and `undefined` come with a `point` at which that is so, and `unknown` with a `reason`.

    An `unknown` may have a `bracket`: the condition is false between its ends, at a point with no known name.
    """

    status: Literal["holds", "false", "undefined", "unknown"]
    point: Number | None = None
    reason: str = ""
    bracket: tuple[Fraction, Fraction] | None = None


class _OpenSign(Exception):
    def __init__(self, factor: RealTerm) -> None:
        self.factor = factor


def _height(x: Number) -> float | int:
    return math.inf if isinstance(x, Real) else max(abs(x.numerator), x.denominator)


def _inner_ends(low: Extended, high: Extended) -> tuple[Fraction, Fraction]:
    """Rationals in [low, high] that are near its finite ends, and stand in for infinite ones."""
    precision = 64
    a: Any
    b: Any
    while True:
        a, b = (
            terms.rational_bounds(x, precision)[i] if isinstance(x, Real) else x
            for x, i in ((low, 1), (high, 0))
        )
        if isinstance(a, float):
            a = -4 if isinstance(b, float) else b - 4 * max(1, abs(b))
        if isinstance(b, float):
            b = 4 if isinstance(low, float) else a + 4 * max(1, abs(a))
        if a < b:
            return Fraction(a), Fraction(b)
        precision *= 4


class _Stretch:
    """An open interval, with the signs that hold throughout it."""

    def __init__(self, search: _Bisection, low: Extended, high: Extended, depth: int) -> None:
        self.search, self.low, self.high, self.depth = search, low, high, depth
        self.a, self.b = _inner_ends(low, high)
        self.width = self.b - self.a
        self._enclosed: dict[RealTerm, int | None] = {}
        # Any rational nearer than this to an end has a larger denominator than the mediant of the ends.
        margin = min(self.width / 4, Fraction(1, (self.a.denominator + self.b.denominator) ** 2))
        self.simplest = simplest_between(self.a + margin, self.b - margin)

    @cached_property
    def _enclosure(self) -> CentredJets | None:
        if isinstance(self.low, float) or isinstance(self.high, float):
            return None
        return CentredJets(self.low, self.high, precision_for(self.width, max(-self.a, self.b)))

    def linear_sign(self, term: RealTerm) -> int | None:
        if (line := self.search.algebra.line(term)) is None:
            return None
        slope, root = line
        side = (extended.compare(root, self.low) <= 0) - (extended.compare(root, self.high) >= 0)
        return side * real.sign(slope) or None

    def enclosed_sign(self, term: RealTerm) -> int | None:
        if term not in self._enclosed:
            self._enclosed[term] = self._enclosure.sign(term) if self._enclosure else None
        return self._enclosed[term]

    def expanded_sign(self, term: RealTerm) -> int | None:
        for end, other, side in ((self.low, self.high, 1), (self.high, self.low, -1)):
            if not isinstance(end, float) and not isinstance(other, float):
                germ = self.search.germ(term, end, side)
                if germ and real.compare(real.multiply(side, real.subtract(other, end)), germ.radius) <= 0:
                    return germ.sign
                if germ and germ.radius < PROBED:
                    self.search.probe(real.add(end, side * germ.radius))
            if extended.compare(distance := extended.multiply(side, end), FAR) >= 0:
                germ = self.search.germ(term, side * math.inf, -side)
                if germ and extended.compare(distance, 1 / germ.radius) >= 0:
                    return germ.sign
                if germ and germ.radius < PROBED and isinstance(other, float):
                    self.search.probe(side / germ.radius)
        return None

    def crosses(self, term: RealTerm) -> bool:
        """Whether the term is analytic on the piece, and has opposite signs at two points of its closure."""
        if self._enclosure is None or self._enclosure.coefficients(term) is None:
            return False
        return Point({X: self.a}).sign(term) * Point({X: self.b}).sign(term) < 0

    def middle(self) -> Fraction:
        """A point at which to split. A rational far simpler than the width suggests may be a tie."""
        if 4 * self.simplest.denominator**2 * self.width < 1:
            return self.simplest
        return simplest_between(self.a + self.width / 3, self.b - self.width / 3)


class _AssumedSigns(SignRegion):
    """The points of a piece at which some factors have assumed signs."""

    def __init__(self, piece: _Stretch, assumed: dict[RealTerm, int]) -> None:
        super().__init__()
        self._piece, self._assumed = piece, assumed
        self._signs: dict[RealTerm, int] = {}
        self._split: dict[RealTerm, RealTerm] = {}

    def sign(self, term: RealTerm) -> int:
        if term not in self._signs:
            self._signs[term] = self._sign(term)
        return self._signs[term]

    def _sign(self, term: RealTerm) -> int:
        if term.op == "const":
            return real.sign(term.value)
        if term.op == "product":
            return math.prod(map(self.sign, term.args))
        if term.op == "power" and term.value.denominator == 1:
            return int(self.sign(term.args[0]) ** abs(term.value))
        if term.op in ("exp", "power"):
            return 1
        if term.op == "ln":
            return self.sign(term.args[0] - 1)
        algebra = self._piece.search.algebra
        if side := self._piece.linear_sign(term) or self._piece.enclosed_sign(term):
            return side
        scale, powers = algebra.factors(algebra.split(term, self._factor_sign, self._split))
        whole = {base: abs(int(e)) for base, e in powers.items() if e.denominator == 1}
        hard = [base for base in whole if base.op == "sum" and algebra.line(base) is None]
        if hard and (side := self._piece.expanded_sign(term)):
            return side
        # A lone hard factor is the term over again, written out; it seldom does better.
        again = len(hard) > 1 or self._piece.search.pieces > PATIENCE
        sides = (self._factor_sign(base, analyse=again or base not in hard) ** e for base, e in whole.items())
        return real.sign(scale) * math.prod(sides)

    def _factor_sign(self, factor: RealTerm, *, analyse: bool = True) -> int:
        if factor in self._assumed:
            return self._assumed[factor]
        if factor.op in ("ln", "exp"):
            return self.sign(factor)
        piece = self._piece
        if piece.search.algebra.line(factor):
            side = piece.linear_sign(factor)
        else:
            side = piece.enclosed_sign(factor) or piece.expanded_sign(factor) if analyse else None
        if side:
            return side
        raise _OpenSign(factor)

    def floor(self, term: RealTerm) -> int:
        try:
            whole = Point({X: self._piece.simplest}).floor(term)
        except Undefined:
            whole = 0
        for _ in range(MAX_OPEN_SIGNS):
            if self.sign(term - whole) < 0:
                whole -= 1
            elif self.sign(term - (whole + 1)) >= 0:
                whole += 1
            else:
                return whole
        raise Undecided("a floor takes too many values")


class _Bisection:
    def __init__(self, condition: RealTerm) -> None:
        self.condition = condition
        self.algebra = Factoriser()
        self.failure: Decision | None = None
        self.doubt = ""
        self.bracket: tuple[Fraction, Fraction] | None = None
        self.pieces = 0
        self._probed: set[RealTerm] = set()
        self._height: float | int = math.inf
        self._germs: dict[tuple[RealTerm, object, int], Germ | None] = {}
        self._zeros: dict[tuple[RealTerm, bool], list[Number]] = {}
        self._queue: list[tuple[float | int, int, _Stretch]] = []
        self._serial = count()

    def germ(self, term: RealTerm, point: Extended, side: int) -> Germ | None:
        """None also at an ordinary point, where an enclosure does the work for less."""
        key = (term, point if isinstance(point, float) else terms.constant(point), side)
        if key not in self._germs:
            ordinary = False
            if not isinstance(point, float):
                precision = 1024 if isinstance(point, Real) else 128 + 8 * int(_height(point)).bit_length()
                ordinary = Jets(real.ball(point, precision), 1, precision).sign(term) is not None
            self._germs[key] = None if ordinary else germ(term, point, side)
        return self._germs[key]

    def test(self, x: Number) -> None:
        if self.failure and _height(x) >= self._height:
            return
        try:
            outcome = Point({X: x}).outcome(self.condition)
        except Undecided as error:
            self.doubt = f"at {real.decimal_text(x)}, {error}"
            return
        if not outcome:
            self.failure, self._height = Decision("undefined" if outcome is None else "false", x), _height(x)

    def probe(self, x: Number) -> None:
        """A test that is not needed for a proof, so that it leaves no doubt."""
        if (key := terms.constant(x)) not in self._probed:
            self._probed.add(key)
            doubt = self.doubt
            self.test(x)
            self.doubt = doubt

    def add(self, low: Extended, high: Extended, depth: int) -> None:
        piece = _Stretch(self, low, high, depth)
        heapq.heappush(self._queue, (height := _height(piece.simplest), next(self._serial), piece))
        if height > 1 / PROBED:  # its turn may be long in coming
            self.probe(piece.simplest)

    def run(self, spare: int) -> None:
        """Pieces are taken in the order of their simplest points, so the simplest failure is the one kept."""
        while self.pieces < MAX_PIECES and (spare or not self.failure):
            self.pieces += 1
            spare -= self.failure is not None
            if self.pieces > PATIENCE and math.inf > self._height > 1 / NARROWEST:
                return  # a simpler failure is likely to be too many cuts away
            if not self._queue or self._queue[0][0] >= self._height:
                return
            if current().is_spent:
                self.doubt = "time ran out"
                return
            self._settle(heapq.heappop(self._queue)[2])
        self.doubt = f"{MAX_PIECES} pieces of the interval did not settle it"

    def _holds(self, piece: _Stretch, assumed: dict[RealTerm, int], opened: dict[RealTerm, None]) -> bool:
        try:
            return bool(_AssumedSigns(piece, assumed).outcome(self.condition))
        except _OpenSign as error:
            factor = error.factor
        opened[factor] = None
        return len(assumed) < MAX_OPEN_SIGNS and all(
            self._holds(piece, assumed | {factor: side}, opened) for side in (1, -1, 0)
        )

    def _settle(self, piece: _Stretch) -> None:
        opened: dict[RealTerm, None] = {}
        try:
            if self._holds(piece, {}, opened):
                return
            if not opened:
                self.test(piece.simplest)
                self.doubt = f"it fails near {real.decimal_text(piece.simplest)}"
                return
        except Undecided:
            pass
        if piece.width < NAMELESS and self._fails_at_crossing(piece, opened):
            self.bracket = piece.a, piece.b
            self.doubt = f"it fails near {real.decimal_text(piece.simplest)}, at a point with no closed form"
            return
        if piece.depth > MAX_DEPTH or (piece.width < NARROWEST and not self._nears_germ(piece, opened)):
            self.doubt = f"the sign of a function near {real.decimal_text(piece.simplest)} was not found"
            return
        point = self._zero_inside(piece, opened)
        if point is None:
            point = piece.middle()
        self.test(point)
        self.add(piece.low, point, piece.depth + 1)
        self.add(point, piece.high, piece.depth + 1)

    def _fails_at_crossing(self, piece: _Stretch, factors: Iterable[RealTerm]) -> bool:
        """By the intermediate value theorem, for a factor at whose zeros the condition is false."""
        for factor in factors:
            with suppress(_OpenSign, Undecided):
                if _AssumedSigns(piece, {factor: 0}).outcome(self.condition) is False and piece.crosses(
                    factor
                ):
                    return self._zero_inside(piece, [factor]) is None
        return False

    def _nears_germ(self, piece: _Stretch, factors: Iterable[RealTerm]) -> bool:
        """Whether the piece is narrow only because an expansion beside it has a small radius."""
        for (term, point, _), known in self._germs.items():
            if known and known.radius < NARROWEST and term in factors and isinstance(point, RealTerm):
                distance = real.absolute(real.subtract(piece.a, point.value))
                if real.compare(real.multiply(distance, NARROWEST), piece.width) < 0:
                    return True
        return False

    def _zero_inside(self, piece: _Stretch, factors: Iterable[RealTerm]) -> Number | None:
        for touching in (False, True)[: 1 + (piece.depth >= TOUCHING_DEPTH)]:
            for factor in factors:
                if (factor, touching) not in self._zeros:
                    self._zeros[factor, touching] = zeros(factor, self.algebra, touching=touching)
                for point in self._zeros[factor, touching]:
                    if extended.compare(piece.low, point) < 0 < extended.compare(piece.high, point):
                        return point
        return None


def decide(condition: RealTerm, interval: Interval, *, simplest: bool = True) -> Decision:
    """Whether a condition on `X` is defined and true throughout.

    Without `simplest`, the first point of failure is returned.
    """
    search = _Bisection(condition)
    try:
        order = extended.compare(interval.low, interval.high)
        if order < 0 or (order == 0 and all(interval.closed)):
            for end, closed in zip((interval.low, interval.high), interval.closed, strict=True):
                if closed and not isinstance(end, float):
                    search.test(end)
        if order < 0:
            search.add(interval.low, interval.high, 0)
            search.run(SIMPLIFYING if simplest else 0)
    except (Undecided, RecursionError) as error:
        search.doubt = str(error)
    return search.failure or Decision(
        "unknown" if search.doubt else "holds", None, search.doubt, search.bracket
    )
