"""Where a chain's arithmetic is done: in the integers, or in polynomials in its parameters.

A probability is an element of the ring over a denominator that a whole vector shares, so no gcd is
taken until the end.
"""

import math
from collections.abc import Hashable, Iterable
from functools import reduce
from typing import Any, TypeAlias

from flint import fmpq, fmpq_mpoly_ctx, fmpz, fmpz_mat

from exactsearch.errors import TooLarge
from exactsearch.exact import values
from exactsearch.exact.counts import quotient
from exactsearch.exact.rational import MAX_BITS, MAX_DIGITS
from exactsearch.exact.values import Value
from exactsearch.runs.chain import Transitions

# An integer or a polynomial. FLINT has no type annotations.
Element: TypeAlias = Any

MAX_TERMS = 5000


class IntegerRing:
    one = fmpz(1)
    advice = "Take a smaller case"

    def lcm(self, elements: Iterable[Any]) -> Any:
        result = reduce(fmpz.lcm, set(elements), fmpz(1))
        return result if result.bit_length() > 64 else int(result)  # FLINT is faster only on long numbers

    def value(self, numerator: Any, denominator: Any) -> Value:
        return quotient(int(numerator), int(denominator))

    def row(self, row: Transitions) -> Transitions:
        return row

    def key(self, x: Element) -> Hashable:
        return x  # type: ignore[no-any-return]

    def bits(self, x: Element) -> int:
        return int(x.bit_length())

    def require_size(self, x: Element) -> None:
        if x.bit_length() > MAX_BITS:
            raise TooLarge(f"the answer would have more than {MAX_DIGITS:,} digits: take a smaller case")

    def work(self, size: int, diagonal: list[Element]) -> int:
        """About what `solve` costs. Dixon's lifting takes as many rounds as the answer has digits."""
        return size**3 * (max(map(self.bits, diagonal)) + 8)

    def solve(self, matrix: list[list[Element]], column: list[Element]) -> tuple[list[Element], Element]:
        """Numerators over their least common denominator."""
        if len(column) == 1:
            common = fmpz(column[0]).gcd(matrix[0][0])
            return [column[0] // common], matrix[0][0] // common
        numerators, denominator = fmpz_mat(matrix).solve(fmpz_mat(len(column), 1, column)).numer_denom()
        return numerators.entries(), denominator


class Polynomials:
    """Whatever is not rational in the weights, be it a symbol or exp(-1), becomes a variable."""

    advice = "Take a smaller case or rational probabilities"

    def __init__(self, rows: Iterable[Transitions]) -> None:
        import sympy

        weights = list({w for row in rows for w in row.weights})
        # The dummy keeps the ring from having no variable, should all of them cancel.
        field, quotients = sympy.sfield([*map(sympy.S, weights), sympy.Dummy()], domain=sympy.QQ)
        self._ring = field.ring
        self._context = fmpq_mpoly_ctx.get(("x", field.ngens))
        self.one = self._context.constant(1)
        self._quotients = {
            weight: (self._polynomial(q.numer), self._polynomial(q.denom))
            for weight, q in zip(weights, quotients, strict=False)
        }
        degrees = [p.degrees() for quotient in self._quotients.values() for p in quotient]
        self._degrees = [int(max(column)) for column in zip(*degrees, strict=True)]

    def _polynomial(self, p: Any) -> Any:
        return self._context.from_dict({m: fmpq(int(c.numerator), int(c.denominator)) for m, c in p.items()})

    def _expression(self, p: Any) -> Any:
        rational = self._ring.domain
        terms = {tuple(map(int, m)): rational(int(c.p), int(c.q)) for m, c in p.to_dict().items()}
        return self._ring.from_dict(terms).as_expr()

    def lcm(self, elements: Iterable[Any]) -> Any:
        result = self.one
        for x in elements:
            result *= x // result.gcd(self.one * x)
        return result

    def value(self, numerator: Any, denominator: Any) -> Value:
        top, bottom = self.one * numerator, self.one * denominator
        common = top.gcd(bottom)
        common *= (bottom // common).leading_coefficient()
        return values.read(self._expression(top // common) / self._expression(bottom // common))

    def row(self, row: Transitions) -> Transitions:
        quotients = {w: self._quotients[w] for w in row.weights}
        scale = self.lcm(below for _, below in quotients.values())
        scaled = {w: above * (scale // below) for w, (above, below) in quotients.items()}
        return row._replace(weights=[scaled[w] for w in row.weights], denominator=scale * row.denominator)

    def key(self, x: Element) -> Hashable:
        return str(x)  # FLINT's polynomials have no hash

    def bits(self, x: Element) -> int:
        """An allowance for each term, and its coefficient."""
        coefficients = (self.one * x).coeffs()
        return int(len(coefficients) * (64 + max((c.height_bits() for c in coefficients), default=0)))

    def require_size(self, x: Element) -> None:
        if len(x) > MAX_TERMS:
            raise TooLarge(f"the formula would have more than {MAX_TERMS:,} terms. {self.advice}")

    def work(self, size: int, diagonal: list[Element]) -> int:
        """About what `solve` costs: size^3 products of minors, whose degrees and digits grow with size."""
        terms = math.prod(size * degree + 1 for degree in self._degrees)
        return size**4 * terms * 50

    def solve(self, matrix: list[list[Element]], column: list[Element]) -> tuple[list[Element], Element]:
        """Numerators over their least common denominator, by Bareiss's elimination: each division is exact.

        No pivot is 0. It is a principal minor of I - Q, which is positive where Q holds probabilities.
        """
        size = len(column)
        rows = [[self.one * x for x in (*row, b)] for row, b in zip(matrix, column, strict=True)]
        previous = self.one
        for k, pivot in enumerate(rows):
            for row in rows[k + 1 :]:
                for j in range(k + 1, size + 1):
                    row[j] = (row[j] * pivot[k] - row[k] * pivot[j]) / previous
            previous = pivot[k]
        solved = [self.one] * size
        for k in reversed(range(size)):
            known = sum(rows[k][j] * solved[j] for j in range(k + 1, size))
            solved[k] = (rows[k][size] * previous - known) / rows[k][k]
        common = reduce(lambda a, b: a.gcd(b), solved, previous)
        common *= (previous / common).leading_coefficient()
        return [x / common for x in solved], previous / common


Ring: TypeAlias = IntegerRing | Polynomials
