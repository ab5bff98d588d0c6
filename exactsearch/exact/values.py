"""The values of the Python interface: a `Fraction`, a `Real`, or a SymPy expression with parameters."""

from collections.abc import Iterable
from fractions import Fraction
from typing import Any, TypeAlias

from exactsearch.errors import InputError, Undecided
from exactsearch.exact import real, symbolic
from exactsearch.exact.printing import LongFraction
from exactsearch.exact.rational import rational
from exactsearch.exact.real import Real
from exactsearch.exact.symbolic import is_symbolic

# SymPy has no type annotations, so neither has a union with its expressions.
Value: TypeAlias = Any


def read(x: object) -> Value:
    """A user's number, in the simplest of the three forms that holds it."""
    if type(x) is Fraction or isinstance(x, Real | LongFraction):
        return x
    if not is_symbolic(x):
        return rational(x)
    expression = symbolic.without_floats(x)
    number = symbolic.as_number(expression)
    return expression if number is None else real.simplified(number)


def tidy(x: Value) -> Value:
    """A result as it is handed back: a rational as a Fraction, a polynomial expanded."""
    return total([x]) if is_symbolic(x) else real.simplified(x)


def total(terms: Iterable[Value]) -> Value:
    terms = list(terms)
    if not any(map(is_symbolic, terms)):
        return real.simplified(real.total(terms))
    sympy = symbolic.library()
    whole = sympy.Add(*terms)
    if whole.is_polynomial():
        return read(whole.expand())
    # Quotients are added one at a time, in a field that cancels as it goes.
    _, quotients = sympy.sfield(list(sympy.Add.make_args(whole)))
    return read(sum(quotients[1:], quotients[0]).as_expr())


def dot(first: Iterable[Value], second: Iterable[Value]) -> Value:
    return total(a * b for a, b in zip(first, second, strict=True))


def sign(x: Value) -> int:
    if not is_symbolic(x):
        return real.sign(x)
    if x.free_symbols:
        raise Undecided(f"the sign of {x} depends on its parameters: give them values first, with subs")
    return symbolic.constant_sign(x)


def is_negative(x: Value) -> bool:
    """Whether `x` is known to be negative. Parameters are taken to lie where a mass is not."""
    if is_symbolic(x) and x.free_symbols:
        return bool(x.is_negative)
    return sign(x) < 0


def is_zero(x: Value) -> bool:
    """Whether `x` is 0 whatever its parameters are."""
    x = tidy(x) if is_symbolic(x) else x
    return not (is_symbolic(x) and x.free_symbols) and sign(x) == 0


def log2(x: Value) -> Value:
    if is_symbolic(x):
        return symbolic.library().log(x, 2)
    return real.simplified(real.log2(x))


def text(x: Value) -> str:
    return symbolic.text(x) if is_symbolic(x) else real.exact_text(x)


def probability(x: object, name: str) -> Value:
    value = read(x)
    if is_negative(value) or is_negative(1 - value):
        raise InputError(f"{name} is {text(value)}, but it is a probability: give a number from 0 to 1")
    return value


def whole(x: object, name: str, least: int) -> int:
    if isinstance(x, bool) or not hasattr(x, "__index__") or x.__index__() < least:
        raise InputError(f"{name} is {x!r}: give an integer that is at least {least}")
    return int(x.__index__())


def power(base: Value, exponent: Value) -> Value:
    """Fraction's own power would give a float for a root."""
    if is_symbolic(base) or is_symbolic(exponent):
        return symbolic.library().Pow(base, exponent)
    return real.simplified(real.power(base, exponent))
