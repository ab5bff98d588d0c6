"""Long sums of logs made short. The entropies of a table have thousands of terms, but few distinct logs."""

from collections import defaultdict
from collections.abc import Iterable
from fractions import Fraction
from typing import Any

from flint import fmpq

from exactsearch.exact import real
from exactsearch.exact.rational import Rational
from exactsearch.exact.real import Number, Real
from exactsearch.exact.ties import small_factors


def _fast(x: Rational) -> Any:
    return fmpq(x.numerator, x.denominator)


def _fraction(x: Any) -> Fraction:
    return Fraction(int(x.p), int(x.q))


def sum_of_logs(terms: Iterable[tuple[Number, Number]]) -> Number:
    """The sum of c * log2(x) over pairs (c, x), with one term for each factor of the rational x's."""
    by_integer: dict[int, Any] = defaultdict(fmpq)
    others = []
    for c, x in terms:
        if isinstance(c, Real) or isinstance(x, Real) or x <= 0:
            others.append(real.multiply(c, real.log2(x)))
        else:
            by_integer[x.numerator] += (coefficient := _fast(c))
            by_integer[x.denominator] -= coefficient
    by_factor: dict[int, Any] = defaultdict(fmpq)
    for n, coefficient in by_integer.items():
        for factor, exponent in small_factors(n).items() if coefficient else ():
            by_factor[factor] += coefficient * exponent
    return real.total([*others, *(real.multiply(_fraction(c), real.log2(b)) for b, c in by_factor.items())])


def gathered(x: Number) -> Number:
    """The same number, with the rational multiples of each rational's log2 added up."""
    logs: list[tuple[Number, Number]] = []
    others = []
    pending: list[tuple[Number, Number]] = [(1, x)]
    while pending:
        c, term = pending.pop()
        op, args = (term.op, term.args) if isinstance(term, Real) else ("", ())
        if op == "sum":
            pending += [(c, part) for part in args]
        elif op == "product" and not isinstance(args[0], Real):
            pending.append((c * args[0], args[1]))
        elif op == "product" and args[1] is real.PER_BIT and args[0].op == "ln":
            logs.append((c, args[0].args[0]))
        else:
            others.append(real.multiply(c, term))
    return real.total([*others, sum_of_logs(logs)])
