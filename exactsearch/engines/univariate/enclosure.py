"""The sign of a smooth term on a closed interval, by Taylor's theorem in ball arithmetic."""

from __future__ import annotations

from fractions import Fraction
from functools import reduce
from operator import add, mul
from typing import Any

from flint import arb, arb_series

from exactsearch.engines.univariate.terms import RealTerm
from exactsearch.exact import real
from exactsearch.exact.balls import working_precision
from exactsearch.exact.real import Number

ORDER = 8


class _Singular(Exception):
    """The ball may hold a point at which the term is not analytic."""


def _side(ball: Any) -> int | None:
    return 1 if ball > 0 else -1 if ball < 0 else None


class Jets:
    """Enclosures of the first Taylor coefficients of terms, valid at every point of one ball."""

    def __init__(self, ball: Any, length: int, precision: int) -> None:
        self._ball, self._length, self._precision = ball, length, precision
        self._known: dict[RealTerm, Any] = {}

    def coefficients(self, term: RealTerm) -> list[Any] | None:
        try:
            with working_precision(self._precision):
                series = self._series(term)
        except _Singular:
            return None
        # FLINT's global cap on lengths may have cut the series short.
        return [series[i] for i in range(min(self._length, series.prec))]

    def sign(self, term: RealTerm) -> int | None:
        coefficients = self.coefficients(term)
        return _side(coefficients[0]) if coefficients else None

    def _series(self, term: RealTerm) -> Any:
        if term not in self._known:
            self._known[term] = self._compute(term)
        return self._known[term]

    def _argument(self, term: RealTerm) -> Any:
        return self._series(term)

    def _compute(self, term: RealTerm) -> Any:
        if term.op == "const":
            return arb_series([real.ball(term.value, self._precision)], prec=self._length)
        if term.op == "var":
            return arb_series([self._ball, 1][: self._length], prec=self._length)
        if term.op in ("sum", "product"):
            return reduce(add if term.op == "sum" else mul, map(self._series, term.args))
        inner = self._argument(term.args[0])
        if term.op == "exp":
            return inner.exp()
        if term.op == "power" and term.value.denominator == 1:
            if term.value < 0 and _side(inner[0]) is None:
                raise _Singular
            one = arb_series([1], prec=self._length)
            base, result = one / inner if term.value < 0 else inner, one
            for bit in bin(abs(term.value))[2:]:
                result = result * result * base if bit == "1" else result * result
            return result
        if not inner[0] > 0:
            raise _Singular
        if term.op == "ln":
            return inner.log()
        return (inner.log() * real.ball(term.value, self._precision)).exp()


def precision_for(width: Fraction, size: Fraction) -> int:
    """Enough bits to see past the cancellation beside a zero of high order."""
    narrow = max(0, width.denominator.bit_length() - width.numerator.bit_length())
    return 64 * (2 + (ORDER * narrow + 2 * int(size).bit_length()) // 64)


class CentredJets(Jets):
    """Jets over an interval, tightened by those at its middle, where nothing is lost to cancellation."""

    def __init__(self, low: Number, high: Number, precision: int) -> None:
        with working_precision(precision):
            whole = real.ball(low, precision).union(real.ball(high, precision))
        super().__init__(whole, ORDER + 1, precision)
        self._step = arb(0, whole.rad())
        self._middle = Jets(whole.mid(), ORDER, precision)

    def sign(self, term: RealTerm) -> int | None:
        """1 or -1 if the term is analytic and has that sign throughout; else None."""
        over = self.coefficients(term)
        return (_side(over[0]) or _side(self._tighten(term, over)[0])) if over else None

    def _argument(self, term: RealTerm) -> Any:
        series = self._series(term)
        if term.op == "var" or 8 * series[0].rad() < abs(series[0].mid()):
            return series
        return arb_series(self._tighten(term, [series[i] for i in range(series.prec)]), prec=series.prec)

    def _tighten(self, term: RealTerm, over: list[Any]) -> list[Any]:
        middle = self._middle.coefficients(term)
        if middle is None or len(middle) < len(over) - 1:
            return over
        # The mean value theorem, from the highest coefficient down.
        with working_precision(self._precision):
            tight = list(over)
            remainder = over[-1]
            for k in reversed(range(len(over) - 1)):
                tight[k] = _narrower(over[k], middle[k] + (k + 1) * self._step * tight[k + 1])
                # Lagrange's remainder may stand at any order, so each stage of Horner's rule has a rival.
                remainder = _narrower(tight[k], middle[k] + self._step * remainder)
        return [remainder, *tight[1:]]


def _narrower(a: Any, b: Any) -> Any:
    return b if not a.is_finite() or (b.is_finite() and b.rad() < a.rad()) else a
