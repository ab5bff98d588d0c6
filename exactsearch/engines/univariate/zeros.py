"""Closed forms for zeros of a smooth term. They only say where to split, so each may be a guess."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from exactsearch.engines.univariate import terms
from exactsearch.engines.univariate.algebra import UNIT, Factoriser, Polynomial, atoms_of, ratio
from exactsearch.engines.univariate.resolve import Point
from exactsearch.engines.univariate.terms import RealTerm, X
from exactsearch.errors import Undecided, Undefined
from exactsearch.exact import real
from exactsearch.exact.real import Number, Real

MAX_NESTING = 6


def zeros(term: RealTerm, algebra: Factoriser, *, touching: bool) -> list[Number]:
    """Zeros found by solving the term, or with `touching` its derivative, which finds double zeros."""
    points = []
    with suppress(Undecided, Undefined):
        for guess in _solve(terms.derivative(term) if touching else term, algebra, MAX_NESTING):
            with suppress(Undefined):
                point = terms.constant(guess).value
                if real.sign(Point({X: point}).value(term)) == 0:
                    points.append(point)
    return points


def _solve(term: RealTerm, algebra: Factoriser, nesting: int) -> Iterator[Number]:
    if not nesting:
        return
    for factor in algebra.factors(term).powers:
        p = algebra.expand(factor)
        atoms = atoms_of(p)
        with suppress(Undefined):
            if len(atoms) == 1:
                for value in _roots(p):
                    yield from _invert(atoms[0], value, algebra, nesting - 1)
            elif (simpler := without_logs(p) or _without_root(p)) is not None:
                yield from _solve(simpler, algebra, nesting - 1)


def _invert(atom: RealTerm, value: Number, algebra: Factoriser, nesting: int) -> Iterator[Number]:
    if atom is X:
        yield value
    elif atom.op == "ln":
        yield from _solve(atom.args[0] - real.exp(value), algebra, nesting)
    elif atom.op != "exp":
        yield from _solve(atom - value, algebra, nesting)
    elif real.sign(value) > 0:
        yield from _solve(atom.args[0] - real.ln(value), algebra, nesting)


def _roots(p: Polynomial) -> Iterator[Number]:
    """Values of the one atom, where p is at most quadratic in some power of it."""
    by_degree = {Fraction(sum(e for _, e in monomial)): c for monomial, c in p.items()}
    if 0 not in by_degree:
        yield 0
        return
    step = min((e for e in by_degree if e), default=Fraction(1))
    if step < 0 or len(by_degree) == 1 or not by_degree.keys() <= {0, step, 2 * step}:
        return
    c, b, a = (by_degree.get(i * step, 0) for i in range(3))
    if real.sign(a):
        root = real.sqrt(ratio(real.subtract(real.power(b, 2), real.multiply(4, real.multiply(a, c))), 1))
        values = [real.divide(real.subtract(r, b), real.multiply(2, a)) for r in (root, real.negate(root))]
    else:
        values = [real.negate(real.divide(c, b))]
    for value in values:
        size = real.power(real.absolute(value), 1 / step)
        yield from (size, real.negate(size))


def without_logs(p: Polynomial) -> RealTerm | None:
    """A term with the sign of p, if p is a constant plus logs whose coefficients have rational ratios."""
    logs = [(atom, p.get(frozenset([(atom, 1)]), 0)) for atom in atoms_of(p)]
    if len(logs) != len(p.keys() - {UNIT}) or not logs or not all(a.op == "ln" and c for a, c in logs):
        return None
    lead = logs[0][1]
    parts = []
    for atom, c in logs:
        if isinstance(exponent := ratio(c, lead), Real):
            return None
        parts.append((atom.args[0], exponent))
    whole = math.lcm(*(e.denominator for _, e in parts))
    level = real.exp(real.multiply(-whole, ratio(p.get(UNIT, 0), lead)))
    return (terms.product(base ** (e * whole) for base, e in parts) - level) * real.sign(lead)


def _without_root(p: Polynomial) -> RealTerm | None:
    """Multiply a + b sqrt(c) by its conjugate."""
    root = next((atom for m in p for atom, e in m if e.denominator == 2), None)
    if root is None:
        return None
    halves: tuple[list[RealTerm], list[RealTerm]] = ([], [])
    for monomial, c in p.items():
        part = terms.product((c, *(atom**e for atom, e in monomial)))
        halves[dict(monomial).get(root, 0).denominator == 2].append(part)
    a, b = map(terms.total, halves)
    return a * a - b * b
