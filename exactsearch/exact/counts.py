"""Rationals as integers over one denominator, in which form long sums need no gcd for each term."""

import math
import numbers
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from flint import fmpq, fmpz_mat

from exactsearch.exact.printing import LongFraction, printable_number
from exactsearch.exact.rational import Rational


class _Coprime(NamedTuple):
    """`Fraction` copies a `numbers.Rational` as it is, and so spares its own slow gcd."""

    numerator: int
    denominator: int


numbers.Rational.register(_Coprime)


def is_rational(entries: Iterable[object]) -> bool:
    return set(map(type, entries)) <= {int, Fraction, LongFraction}


def to_flint(x: Rational) -> fmpq:
    return fmpq(x.numerator, x.denominator)


def from_flint(x: fmpq) -> Fraction:
    coprime: Any = _Coprime(int(x.p), int(x.q))
    return printable_number(Fraction(coprime))


def quotient(top: int, bottom: int) -> Fraction:
    """FLINT's gcd repays the conversion on long numbers."""
    return (
        Fraction(top, bottom)
        if max(top.bit_length(), bottom.bit_length()) < 1000
        else from_flint(fmpq(top, bottom))
    )


class Counts(NamedTuple):
    """The numbers `counts[i] / whole`."""

    counts: list[int]
    whole: int

    def share(self, positions: Iterable[int]) -> Fraction:
        return quotient(sum(map(self.counts.__getitem__, positions)), self.whole)


def _over_one_denominator(ratios: Sequence[tuple[int, int]], denominators: set[int], whole: int) -> Counts:
    factors = {below: whole // below for below in denominators}
    return Counts([above * factors[below] for above, below in ratios], whole)


def as_counts(entries: Sequence[Any]) -> Counts | None:
    """None unless the entries are rationals that stay about as short over one denominator."""
    if not entries or not is_rational(entries):
        return None
    ratios = [x.as_integer_ratio() for x in entries]
    denominators = {below for _, below in ratios}
    whole = max(denominators)
    most_bits = 2 * whole.bit_length() + 64
    for below in denominators:
        if whole % below:
            whole = math.lcm(whole, below)
            if whole.bit_length() > most_bits:
                return None
    return _over_one_denominator(ratios, denominators, whole)


def mixture(weights: Sequence[Rational], rows: Sequence[Counts]) -> list[Fraction]:
    """The weighted sum of the rows, as one product of integer matrices."""
    ratios = [Fraction(w, row.whole).as_integer_ratio() for w, row in zip(weights, rows, strict=True)]
    denominators = {below for _, below in ratios}
    scales = _over_one_denominator(ratios, denominators, math.lcm(*denominators))
    sums = fmpz_mat([scales.counts]) * fmpz_mat([row.counts for row in rows])
    return [from_flint(fmpq(total, scales.whole)) for total in sums.entries()]
