"""The sign of a smooth term just beside a point, where it may vanish or be singular.

Let u > 0 be the distance from the point (or 1/|x| at infinity), and t = -ln u. A term is expanded in
monomials

    exp(-a/u^2 - b t/u - c/u) * u^d * t^-e * (ln t)^-f,     written (a, b, c, d, e, f),

so that the later tuple in dictionary order is the smaller as u falls to 0. Coefficients are exact, so ties
cancel. What is cut off is bounded on 0 < u <= radius by a constant times one monomial.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache, reduce
from operator import add, mul
from typing import Any, NamedTuple

from flint import arb

from exactsearch.engines.univariate.terms import RealTerm, constant
from exactsearch.errors import Undecided
from exactsearch.exact import real
from exactsearch.exact.balls import working_precision
from exactsearch.exact.rational import Rational
from exactsearch.exact.real import Number, Real

Monomial = tuple[Any, ...]

UNIT: Monomial = (0, 0, 0, 0, 0, 0)
U: Monomial = (0, 0, 0, 1, 0, 0)
ONE_OVER_U: Monomial = (0, 0, 0, -1, 0, 0)
# Minus the log of a monomial is the sum of its exponents times these, and ln ln t.
LOGS: tuple[Monomial, ...] = (
    (0, 0, 0, -2, 0, 0),  # 1/u^2
    (0, 0, 0, -1, -1, 0),  # t/u
    ONE_OVER_U,
    (0, 0, 0, 0, -1, 0),  # t
    (0, 0, 0, 0, 0, -1),  # ln t
)
LENGTHS = (3, 6, 11, 16)
DEPTHS = (4, 6, 9, 13, 20, 30, 45, 70, 100, 150, 250, 400, 600, 1000, 2000, 5000, 20_000)


class _TooWide(Exception):
    """A smaller radius is needed."""


class _TooShort(Exception):
    """Every term that was kept has cancelled."""


class _OutOfScale(Exception):
    """The term does not expand in these monomials, or is not defined beside the point."""


class Model(NamedTuple):
    """The sum of `terms`, give or take `bound` times the monomial `order`; exact if that is None."""

    terms: dict[Monomial, Number]
    order: Monomial | None = None
    bound: Any = None


class Germ(NamedTuple):
    """The term has this sign for 0 < u <= radius."""

    sign: int
    radius: Fraction


def _exponent(x: Number) -> Number:
    return constant(x).value if isinstance(x, Real) else x


def _times(a: Monomial, b: Monomial) -> Monomial:
    return tuple(map(add, a, b))


def _over(a: Monomial, b: Monomial) -> Monomial:
    return tuple(x - y for x, y in zip(a, b, strict=True))


def _size(c: Number) -> Any:
    return real.ball(c).abs_upper()


@lru_cache(maxsize=4096)
def _supremum(monomial: Monomial, depth: int) -> Any:
    """The most that a monomial which does not grow reaches on 0 < u <= 2^-depth."""
    if monomial == UNIT:
        return arb(1)
    t = depth * arb(2).log()
    logs = ((2 * t).exp(), t * t.exp(), t.exp(), t, t.log(), t.log().log())
    rates = (2 * logs[0], (t + 1) * t.exp(), t.exp(), arb(1), 1 / t, 1 / (t * t.log()))
    exponents = [real.ball(e) for e in monomial]
    first = next(i for i, e in enumerate(monomial) if e)
    # Each rate falls relative to those before it, so a decline that has begun goes on.
    decline = sum(exponents[i] * rates[i] for i in range(first, len(UNIT)) if i == first or monomial[i] < 0)
    if not decline > 0:
        raise _TooWide
    log = -sum(map(mul, exponents, logs), arb(0))
    return log.upper().max(arb(-(10**6))).exp()


def _coefficient(model: Model, monomial: Monomial) -> Number:
    """By comparison and not by hash, since an exponent may be a formula for an integer."""
    return real.total(c for m, c in model.terms.items() if m == monomial)


def _errors(model: Model) -> list[tuple[Monomial, Any]]:
    return [] if model.order is None else [(model.order, model.bound)]


def _sizes(model: Model) -> list[tuple[Monomial, Any]]:
    return [(m, _size(c)) for m, c in model.terms.items()]


def _bound(parts: list[tuple[Monomial, Any]], order: Monomial, depth: int) -> Any:
    """A constant C such that the parts together are at most C times `order`."""
    return sum((size * _supremum(_over(m, order), depth) for m, size in parts), arb(0)).abs_upper()


def _scaled(model: Model, monomial: Monomial, c: Number) -> Model:
    scaled = {_times(m, monomial): real.multiply(d, c) for m, d in model.terms.items()}
    if model.order is None:
        return Model(scaled)
    return Model(scaled, _times(model.order, monomial), model.bound * _size(c))


def _leading(model: Model) -> tuple[Monomial, Number, Model]:
    """m, c and a vanishing d, for which the model is c m (1 + d)."""
    monomials = sorted(model.terms)
    for i, m in enumerate(monomials):
        if real.sign(c := _exponent(model.terms[m])):
            rest = model._replace(terms={later: model.terms[later] for later in monomials[i + 1 :]})
            return m, c, _scaled(rest, _over(UNIT, m), real.divide(1, c))
    raise _OutOfScale if model.order is None else _TooShort


class Expansion:
    """Models that keep `length` terms and are valid for 0 < u <= 2^-depth."""

    def __init__(self, variable: Model, length: int, depth: int) -> None:
        self._variable, self._length, self._depth = variable, length, depth
        self._known: dict[RealTerm, Model] = {}

    def model(self, term: RealTerm) -> Model:
        if term not in self._known:
            self._known[term] = self._compute(term)
        return self._known[term]

    def _compute(self, term: RealTerm) -> Model:
        if term.op == "const":
            return Model({UNIT: term.value})
        if term.op == "var":
            return self._variable
        args = [self.model(a) for a in term.args]
        if term.op == "sum":
            return self._sum(*args)
        if term.op == "product":
            return reduce(self._product, args)
        if term.op == "power":
            return self._power(args[0], term.value)
        if term.op == "ln":
            return self._ln(args[0])
        if term.op == "exp":
            return self._exp(args[0])
        raise TypeError(f"`{term.op}` is not smooth")

    def _cut(self, groups: dict[Monomial, list[Number]], errors: list[tuple[Monomial, Any]]) -> Model:
        order = min((m for m, _ in errors), default=None)
        kept: dict[Monomial, Number] = {}
        for m in sorted(groups):
            c = real.total(groups[m])
            if not isinstance(c, Real) and c == 0:
                continue
            if len(kept) < self._length and (order is None or m < order):
                kept[m] = c
            else:
                order = m if order is None else min(order, m)
                errors.append((m, _size(c)))
        return Model(kept) if order is None else Model(kept, order, _bound(errors, order, self._depth))

    def _sum(self, *models: Model) -> Model:
        groups: dict[Monomial, list[Number]] = {}
        for model in models:
            for m, c in model.terms.items():
                groups.setdefault(m, []).append(c)
        return self._cut(groups, [error for model in models for error in _errors(model)])

    def _product(self, a: Model, b: Model) -> Model:
        groups: dict[Monomial, list[Number]] = {}
        for m, c in a.terms.items():
            for n, d in b.terms.items():
                groups.setdefault(_times(m, n), []).append(real.multiply(c, d))
        errors = [(_times(m, n), c * d) for m, c in _errors(a) for n, d in _sizes(b) + _errors(b)]
        errors += [(_times(m, n), c * d) for m, c in _errors(b) for n, d in _sizes(a)]
        return self._cut(groups, errors)

    def _compose(
        self, small: Model, coefficient: Callable[[int], Rational], growth: Callable[[Any], Any]
    ) -> Model:
        """f(small), by Taylor's theorem at 0. `growth` is the last derivative over its value at 0."""
        if not small.terms and small.order is None:
            return self._sum(Model({UNIT: coefficient(0)}))
        reach = _bound(_sizes(small) + _errors(small), UNIT, self._depth)
        if not reach < 0.5:
            raise _TooWide
        last = _size(coefficient(self._length)) * growth(arb(0, reach)).abs_upper()
        result = Model({}, UNIT, last) if coefficient(self._length) else Model({})
        for j in reversed(range(self._length)):
            result = self._sum(Model({UNIT: coefficient(j)}), self._product(result, small))
        return result

    def _power(self, base: Model, exponent: Rational) -> Model:
        if exponent.denominator == 1 and 0 <= exponent <= self._length:
            return reduce(self._product, [base] * int(exponent), Model({UNIT: 1}))
        monomial, c, small = _leading(base)
        if exponent.denominator > 1 and real.sign(c) < 0:
            raise _OutOfScale
        series = self._compose(
            small,
            lambda j: math.prod((Fraction(exponent - i, i + 1) for i in range(j)), start=Fraction(1)),
            lambda ball: ((1 + ball).log() * real.ball(exponent - self._length)).exp(),
        )
        return _scaled(series, tuple(e * exponent for e in monomial), real.power(c, exponent))

    def _ln(self, argument: Model) -> Model:
        monomial, c, small = _leading(argument)
        if real.sign(c) < 0 or monomial[-1]:
            raise _OutOfScale
        series = self._compose(
            small,
            lambda j: Fraction((-1) ** (j + 1), j) if j else 0,
            lambda ball: (-self._length * (1 + ball).log()).exp(),
        )
        large = {log: -e for log, e in zip(LOGS, monomial, strict=False)}
        return self._sum(Model({**large, UNIT: real.ln(c)}), series)

    def _exp(self, argument: Model) -> Model:
        if argument.order is not None and argument.order <= UNIT:
            raise _TooShort
        if any(m < UNIT and m not in LOGS and real.sign(c) for m, c in argument.terms.items()):
            raise _OutOfScale
        monomial = (*(_exponent(real.negate(_coefficient(argument, log))) for log in LOGS), 0)
        small = argument._replace(terms={m: c for m, c in argument.terms.items() if m > UNIT})
        series = self._compose(small, lambda j: Fraction(1, math.factorial(j)), lambda ball: ball.exp())
        return _scaled(series, monomial, real.exp(_exponent(_coefficient(argument, UNIT))))


def _dominates(rest: Model, depth: int) -> bool:
    """Whether 1 + rest is positive. From the smallest term up, each positive one pays off what it can."""
    debt = _errors(rest)
    try:
        for m in sorted(rest.terms, reverse=True):
            debt = [(m, (_bound(debt, m, depth) - real.ball(rest.terms[m])).upper().max(arb(0)))]
        return bool(_bound(debt, UNIT, depth) < 1)
    except _TooWide:
        return False


def _finer(depths: list[int]) -> list[int]:
    return sorted({*depths, *range(depths[0], 16)})


def variable_beside(point: Number | float, side: int) -> Model:
    """x itself: point + side * u, or 1/u with the sign of an infinite point."""
    if isinstance(point, float):
        return Model({ONE_OVER_U: -side})
    return Model({U: side} | ({UNIT: point} if real.sign(point) else {}))


def germ(term: RealTerm, point: Number | float, side: int) -> Germ | None:
    """The sign to the right (side 1) or the left (side -1) of the point, if it can be found."""
    variable = variable_beside(point, side)
    lengths, depths = list(LENGTHS), list(DEPTHS)
    with working_precision(64):
        while lengths and depths:
            try:
                _, c, rest = _leading(Expansion(variable, lengths[0], depths[0]).model(term))
            except _TooShort:
                del lengths[0]
            except _TooWide:
                del depths[0]
            except (_OutOfScale, Undecided):
                return None
            else:
                depth = next((d for d in _finer(depths) if _dominates(rest, d)), None)
                return None if depth is None else Germ(real.sign(c), Fraction(1, 1 << depth))
    return None
