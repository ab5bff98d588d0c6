"""The functions of real numbers, each extended to all arguments and put in normal form.

inverse(p)      1/p, and 0 at 0                  ln(p)           the log of |p|, and 0 at 0
sqrt(p)         0 if p is negative               power(b, e)     0 where b^e is undefined
binomial(n, k)  0 unless 0 <= k <= n             factorial(n)    1 if n is negative
"""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction

from exactsearch.kernel.normalize.logic import compare, indicator
from exactsearch.kernel.normalize.signs import POSITIVE, is_positive, is_whole, orient, sign
from exactsearch.kernel.normalize.terms import (
    ONE,
    ZERO,
    Poly,
    Term,
    add_up,
    fraction,
    from_monomial,
    make,
    multiply,
    poly,
    rank,
)

SMALL = 16


def _by_cases(function: Callable[[Poly], Poly], p: Poly) -> Poly | None:
    """Apply a function to each branch of a piecewise term."""
    switch = min((a for a in p.atoms if a.op == "indicator"), key=rank, default=None)
    if switch is None:
        return None
    rows = p.by_power(switch)
    off = rows.get(0, ZERO)
    return poly(switch) * function(off + rows[1]) + (1 - poly(switch)) * function(off)


def inverse(p: Poly) -> Poly:
    if not p.terms:
        return ZERO
    if (cases := _by_cases(inverse, p)) is not None:
        return cases
    scale, common, rest = p.content(lambda atom: True)
    side, rest = orient(rest)
    result = poly(side / scale) * (ONE if rest == ONE else poly(make("inverse", rest)))
    for atom, e in common:
        if atom.op == "inverse" and e > 0:
            result *= atom.args[0] ** e
        else:
            result *= from_monomial([(atom, -e) if is_positive(atom) else (make("inverse", poly(atom)), e)])
    return result


def whole_power(p: Poly, n: int) -> Poly:
    if n == 1:
        return p
    if n % 2 == 0 and p.atom is not None and p.atom.op == "abs":
        p = p.atom.args[0]
    if n % 2 == 0 and p.atom is not None and p.atom.op == "sqrt" and sign(p.atom.args[0]):
        p, n = p.atom.args[0], n // 2
    return p**n if n >= 0 else inverse(p) ** -n


def absolute(p: Poly) -> Poly:
    if (cases := _by_cases(absolute, p)) is not None:
        return cases
    scale, common, rest = p.content(is_positive)
    rest = orient(rest)[1]
    return from_monomial(common, scale) * (rest if sign(rest) else poly(make("abs", rest)))


def larger(a: Poly, b: Poly) -> Poly:
    side, gap = orient(a - b)
    return (b if side > 0 else a) + gap * indicator(compare(gap, ">="))


def _ln_whole(n: int) -> Poly:
    parts = []
    for prime in range(2, min(n, 1000) + 1):
        while n % prime == 0:
            n //= prime
            parts.append(poly(make("ln", poly(prime))))
    return add_up(parts) + (poly(make("ln", poly(n))) if n > 1 else ZERO)


def _ln_atom(atom: Term) -> Poly:
    inner: Poly = atom.args[0]
    if atom.op == "exp":
        return inner
    if atom.op in ("abs", "inverse"):
        return ln(inner) * (1 if atom.op == "abs" else -1)
    if atom.op == "sqrt" and sign(inner):
        return ln(inner) * Fraction(1, 2)
    return poly(make("ln", poly(atom)))


def ln(p: Poly, nonzero: bool = False) -> Poly:
    """The log of a product is the sum of the logs, where no factor is 0.

    With `nonzero`, the result is only right where p is not 0.
    """
    if not p.terms:
        return ZERO
    if (cases := _by_cases(lambda branch: ln(branch, nonzero), p)) is not None:
        return cases
    scale, common, rest = p.content(lambda atom: True)
    rest = orient(rest)[1]
    logs = [(ONE, _ln_whole(scale.numerator) - _ln_whole(scale.denominator))]
    logs += [(poly(atom), _ln_atom(atom) * e) for atom, e in common]
    if rest != ONE:
        logs.append((rest, poly(make("ln", rest))))
    if nonzero:
        return add_up(log for _, log in logs)
    present = [indicator(compare(factor, "!=")) for factor, _ in logs]
    return add_up(log * multiply(present[:i] + present[i + 1 :]) for i, (_, log) in enumerate(logs))


def exp(p: Poly) -> Poly:
    result = ONE
    for m, coefficient in p.terms.items():
        c = fraction(coefficient)
        atom = from_monomial(m).atom
        if atom is not None and atom.op == "ln" and c.denominator == 1 and sign(atom.args[0]) == POSITIVE:
            result *= whole_power(atom.args[0], c.numerator)
        else:
            e = c.numerator if abs(c.numerator) <= SMALL else 1 if c > 0 else -1
            result *= from_monomial([(make("exp", from_monomial(m, c / e)), e)])
    return result


def sqrt(p: Poly) -> Poly:
    if (c := p.constant) is not None and c >= 0:
        root = Fraction(math.isqrt(c.numerator), math.isqrt(c.denominator))
        if root * root == c:
            return poly(root)
    return poly(make("sqrt", p))


def power(base: Poly, exponent: Poly) -> Poly:
    if (c := exponent.constant) is not None and c.denominator <= 2:
        return whole_power(base if c.denominator == 1 else sqrt(base), c.numerator)
    if c is None and sign(base) == POSITIVE:
        return exp(exponent * ln(base))
    return poly(make("power", base, exponent))


def floor(p: Poly) -> Poly:
    whole = Poly((m, c) for m, c in p.terms.items() if is_whole(from_monomial(m, c)))
    rest = p - whole
    return whole + (poly(make("floor", rest)) if rest.constant is None else math.floor(rest.constant))


def binomial(top: Poly, bottom: Poly) -> Poly:
    n, k = floor(top), floor(bottom)
    for c in (k.constant, (n - k).constant):
        if c is not None and c < 0:
            return ZERO
        if c is not None and c <= (SMALL if n.atoms else 200) and sign(n):
            return multiply((n - j) * Fraction(1, j + 1) for j in range(int(c)))
    return poly(make("binomial", n, k))


def factorial(p: Poly) -> Poly:
    n = floor(p)
    if n.constant is not None and 0 <= n.constant <= 200:
        return poly(math.factorial(int(n.constant)))
    return poly(make("factorial", n))
