"""Reading and writing rationals, and the limit on their size."""

import math
import numbers
import re
from collections.abc import Callable, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import TypeGuard

from flint import fmpq, fmpz

from exactsearch.errors import InputError, TooLarge

Rational = int | Fraction

MAX_DIGITS = 100_000
MAX_BITS = MAX_DIGITS * 3322 // 1000
FLOAT_DIGITS = 12

_DECIMAL = re.compile(r"([+-]?)(?=\.?[0-9])([0-9]*)(?:\.([0-9]*))?(?:[eE]([+-]?[0-9]+))?")


def require_bits(bits: Rational) -> None:
    """Refuse, before it is computed, a number that would have this many bits."""
    if bits > MAX_BITS:
        raise TooLarge(f"a number has more than {MAX_DIGITS:,} digits")


def bit_size(x: Rational) -> int:
    return max(x.numerator.bit_length(), x.denominator.bit_length())


def tidy(x: Rational) -> Rational:
    """`x` as an int if it is whole: integer arithmetic is much faster."""
    return x.numerator if x.denominator == 1 else x


def rational_total(terms: Sequence[Rational]) -> Rational:
    """A sum in which each denominator costs one gcd, however many terms share it."""
    if len(terms) <= 2:
        return tidy(terms[0] + terms[1] if len(terms) == 2 else terms[0] if terms else 0)
    numerators: dict[int, int] = {}
    for term in terms:
        above, below = term.as_integer_ratio()
        numerators[below] = numerators.get(below, 0) + above
    top, bottom = 0, 1
    for below, above in numerators.items():
        shared = math.gcd(bottom, below)
        top, bottom = top * (below // shared) + above * (bottom // shared), bottom // shared * below
    return top if bottom == 1 else tidy(Fraction(top, bottom))


def _decimal(text: str) -> Fraction:
    match = _DECIMAL.fullmatch(text.strip())
    if not match:
        raise InputError(f'{text[:40]!r} is not a number: write it like "3", "0.25" or "1/3"')
    sign, whole, part, exponent = match.groups("")
    if len(exponent) > 12 or len(whole + part) + abs(int(exponent or 0)) > MAX_DIGITS:
        raise TooLarge(f"a number has more than {MAX_DIGITS:,} digits")
    # FLINT converts digits without Python's limit of 4,300.
    digits = int(fmpz(whole + part)) * (-1 if sign == "-" else 1)
    return digits * Fraction(10) ** (int(exponent or 0) - len(part))


def float_text(x: numbers.Real) -> str:
    """The digits that a float prints as. NumPy's print options do not reach Python's own `repr`."""
    if not math.isfinite(x):
        raise InputError(f"{x} is not a finite number")
    return repr(float(x)) if isinstance(x, float) else str(x)


def is_float(x: object) -> TypeGuard[numbers.Real]:
    return isinstance(x, numbers.Real) and not isinstance(x, numbers.Rational)


def _short_decimal(x: numbers.Real) -> Fraction:
    text = float_text(x)
    digits = re.sub(r"[eE].*|\D", "", text).strip("0")
    # A setting of its library may have cut the text short, and then it does not read back as `x`.
    read_back: Callable[[str], object] = type(x)
    if len(digits) > FLOAT_DIGITS or read_back(text) != x:
        near = Fraction(float(x)).limit_denominator(10**6)
        raise InputError(
            f"the float {text} has more than {FLOAT_DIGITS} digits, so it is probably rounded: give the "
            f'exact value, as in Fraction(1, 3) or "1/3" (the nearest simple fraction is {near})'
        )
    return _decimal(text)


def rational(x: object) -> Fraction:
    """Read an integer, a fraction, a string such as "1/3", or a float that is a short decimal."""
    if isinstance(x, bool):
        raise InputError(f"{x} is a truth value, not a number: write {int(x)}")
    if isinstance(x, numbers.Rational | fmpq | fmpz):
        # int() first: NumPy's integers would overflow inside Fraction.
        return Fraction(int(x.numerator), int(x.denominator))
    if isinstance(x, str):
        top, slash, bottom = x.replace("−", "-").partition("/")
        divisor = _decimal(bottom) if slash else 1
        if divisor == 0:
            raise InputError(f"{x[:40]!r} divides by zero")
        return _decimal(top) / divisor
    if isinstance(x, Decimal):
        return _decimal(str(x))
    if isinstance(x, numbers.Real):
        return _short_decimal(x)
    raise InputError(f'{x!r} is not a rational number: give an int, a Fraction or a string such as "1/3"')


def rational_text(x: Rational) -> str:
    """`x` as "p/q" or "p", however many digits it has."""
    top = str(fmpz(x.numerator))
    return top if x.denominator == 1 else f"{top}/{fmpz(x.denominator)}"


def simplest_between(low: Fraction, high: Fraction) -> Fraction:
    """The rational of least denominator in [low, high], by continued fractions."""
    if low <= 0 <= high:
        return Fraction(0)
    if high < 0:
        return -simplest_between(-high, -low)
    p, q, last_p, last_q = 1, 0, 0, 1
    while math.ceil(low) > high:
        whole = math.floor(low)
        p, q, last_p, last_q = whole * p + last_p, whole * q + last_q, p, q
        low, high = 1 / (high - whole), 1 / (low - whole)
    return Fraction(math.ceil(low) * p + last_p, math.ceil(low) * q + last_q)
