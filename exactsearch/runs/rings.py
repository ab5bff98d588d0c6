"""Where a chain's arithmetic is done: in the integers, or in polynomials in its parameters.

A probability is an element of the ring over a denominator that a whole vector shares, so no gcd is
taken until the end.
"""

from collections.abc import Iterable
from functools import reduce
from typing import Any

from flint import fmpq, fmpq_mpoly_ctx, fmpz

from exactsearch.exact import values
from exactsearch.exact.counts import quotient
from exactsearch.exact.values import Value
from exactsearch.runs.chain import Transitions


class IntegerRing:
    def lcm(self, elements: Iterable[Any]) -> Any:
        result = reduce(fmpz.lcm, set(elements), fmpz(1))
        return result if result.bit_length() > 64 else int(result)  # FLINT is faster only on long numbers

    def value(self, numerator: Any, denominator: Any) -> Value:
        return quotient(int(numerator), int(denominator))

    def row(self, row: Transitions) -> Transitions:
        return row


class Polynomials:
    """Whatever is not rational in the weights, be it a symbol or exp(-1), becomes a variable."""

    def __init__(self, rows: Iterable[Transitions]) -> None:
        import sympy

        weights = list({w for row in rows for w in row.weights})
        # The dummy keeps the ring from having no variable, should all of them cancel.
        field, quotients = sympy.sfield([*map(sympy.S, weights), sympy.Dummy()], domain=sympy.QQ)
        self._ring = field.ring
        self._context = fmpq_mpoly_ctx.get(("x", field.ngens))
        self._one = self._context.constant(1)
        self._quotients = {
            weight: (self._polynomial(q.numer), self._polynomial(q.denom))
            for weight, q in zip(weights, quotients, strict=False)
        }

    def _polynomial(self, p: Any) -> Any:
        return self._context.from_dict({m: fmpq(int(c.numerator), int(c.denominator)) for m, c in p.items()})

    def _expression(self, p: Any) -> Any:
        rational = self._ring.domain
        terms = {tuple(map(int, m)): rational(int(c.p), int(c.q)) for m, c in p.to_dict().items()}
        return self._ring.from_dict(terms).as_expr()

    def lcm(self, elements: Iterable[Any]) -> Any:
        result = self._one
        for x in elements:
            result *= x // result.gcd(self._one * x)
        return result

    def value(self, numerator: Any, denominator: Any) -> Value:
        top, bottom = self._one * numerator, self._one * denominator
        common = top.gcd(bottom)
        common *= (bottom // common).leading_coefficient()
        return values.read(self._expression(top // common) / self._expression(bottom // common))

    def row(self, row: Transitions) -> Transitions:
        quotients = {w: self._quotients[w] for w in row.weights}
        scale = self.lcm(below for _, below in quotients.values())
        scaled = {w: above * (scale // below) for w, (above, below) in quotients.items()}
        return row._replace(weights=[scaled[w] for w in row.weights], denominator=scale * row.denominator)
