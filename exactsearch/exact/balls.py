"""Operations on Arb's balls."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from typing import Any

from flint import arb, ctx

from exactsearch.errors import TooLarge
from exactsearch.exact.rational import require_bits

_precision_lock = threading.RLock()


@contextmanager
def working_precision(bits: int) -> Iterator[None]:
    """FLINT has one precision for the whole process, so threads must take turns to change and restore it."""
    with _precision_lock, ctx.workprec(bits):
        yield


def ball_power(x: Any, n: int) -> Any:
    """An integer power by squaring: Arb's own is nan on a ball around 0."""
    if n < 0:
        return 1 / ball_power(x, -n)
    result = arb(1)
    for bit in bin(n)[2:]:
        result = result * result * x if bit == "1" else result * result
    return result


def ball_ends(enclosure: Any) -> tuple[Fraction, Fraction]:
    """Rationals below and above all of a ball."""
    if not enclosure.is_finite():
        raise TooLarge("a number is too large to enclose")

    def exactly(point: Any) -> Fraction:
        mantissa, exponent = map(int, point.man_exp())
        require_bits(abs(exponent))
        return mantissa * Fraction(2) ** exponent

    middle, radius = exactly(enclosure.mid()), exactly(enclosure.rad())
    return middle - radius, middle + radius
