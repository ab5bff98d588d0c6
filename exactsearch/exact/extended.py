"""Arithmetic with infinity, which a divergence may be. `math.inf` stands for it; no other float occurs."""

import math
from collections.abc import Iterable, Iterator
from typing import TypeAlias

from exactsearch.errors import Undefined
from exactsearch.exact import real
from exactsearch.exact.real import Number

Extended: TypeAlias = Number | float


def finite(x: Extended) -> Number:
    if isinstance(x, float):
        raise Undefined("inf where a finite number is needed")
    return x


def sign(x: Extended) -> int:
    return (1 if x > 0 else -1) if isinstance(x, float) else real.sign(x)


def compare(a: Extended, b: Extended) -> int:
    if isinstance(a, float) or isinstance(b, float):
        left, right = (sign(x) if isinstance(x, float) else 0 for x in (a, b))
        return (left > right) - (left < right)
    return real.compare(a, b)


def total(terms: Iterable[Extended]) -> Extended:
    infinities: set[float] = set()

    def finite_terms() -> Iterator[Number]:
        for x in terms:
            if isinstance(x, float):
                infinities.add(x)
            else:
                yield x

    result = real.total(finite_terms())
    if len(infinities) > 1:
        raise Undefined("inf - inf")
    return infinities.pop() if infinities else result


def negate(x: Extended) -> Extended:
    return -x if isinstance(x, float) else real.negate(x)


def multiply(a: Extended, b: Extended) -> Extended:
    if isinstance(a, float) or isinstance(b, float):
        side = sign(a) * sign(b)
        return side * math.inf if side else 0
    return real.multiply(a, b)


def divide(a: Extended, b: Extended) -> Extended:
    if isinstance(b, float):
        if isinstance(a, float):
            raise Undefined("inf / inf")
        return 0
    return multiply(a, real.divide(1, b)) if isinstance(a, float) else real.divide(a, b)


def power(base: Extended, exponent: Extended) -> Extended:
    """Powers with an infinity are the limits, where those exist."""
    if isinstance(exponent, float):
        if sign(base) < 0:
            raise Undefined("a root or non-integer power of a negative number")
        if sign(base) == 0 and exponent < 0:
            raise Undefined("division by zero")
        growth = compare(base, 1) * sign(exponent)
        return math.inf if growth > 0 else 0 if growth < 0 else 1
    if isinstance(base, float):
        return multiply(real.power(sign(base), exponent), power(2, multiply(exponent, math.inf)))
    return real.power(base, exponent)


def exp(x: Extended) -> Extended:
    return power(2, x) if isinstance(x, float) else real.exp(x)


def ln(x: Extended) -> Extended:
    return x if isinstance(x, float) and x > 0 else real.ln(finite(x))


def log2(x: Extended) -> Extended:
    return x if isinstance(x, float) and x > 0 else real.log2(finite(x))
