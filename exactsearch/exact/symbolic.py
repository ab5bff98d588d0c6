"""SymPy expressions as entries. SymPy is never imported here: whoever made an expression has loaded it."""

import sys
from functools import reduce
from typing import Any

from flint import arb

from exactsearch.errors import InputError, Undecided, Undefined
from exactsearch.exact import real
from exactsearch.exact.balls import working_precision
from exactsearch.exact.rational import rational, rational_text
from exactsearch.exact.real import Number

_BALL_FUNCTIONS = {"exp", "log", "sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "erf"}


def is_symbolic(x: object) -> bool:
    return hasattr(x, "free_symbols")


def library() -> Any:
    return sys.modules["sympy"]


def text(x: Any) -> str:
    """As SymPy prints it, but with numbers of any length."""
    printer = library().StrPrinter()
    printer._print_Integer = printer._print_Rational = lambda number: rational_text(rational(number))
    return str(printer.doprint(x))


def without_floats(x: Any) -> Any:
    """`x` with each of its floats read as a short decimal."""
    sympy = library()
    if not isinstance(x, sympy.Expr) or x.is_Matrix or x.has(sympy.nan, sympy.zoo, sympy.oo, -sympy.oo):
        raise InputError(f"{x} is not a finite number or a formula for one")
    if x.has(sympy.I):
        raise InputError(f"{x} is not a real number")
    return x.xreplace({f: sympy.Rational(rational(float(f))) for f in x.atoms(sympy.Float)})


def as_number(x: Any) -> Number | None:
    """`x` as an exact real, or None if it has parameters or a function that `Real` lacks."""
    if x.is_Rational:
        return rational(x)
    if x is library().E:
        return real.exp(1)
    name = type(x).__name__
    if name not in ("Add", "Mul", "Pow", "exp", "log") or x.free_symbols:
        return None
    args = [a for a in map(as_number, x.args) if a is not None]
    if len(args) < len(x.args):
        return None
    try:
        if name == "Add":
            return real.total(args)
        if name == "Mul":
            return reduce(real.multiply, args)
        if name == "Pow":
            return real.power(*args)
        if name == "exp":
            return real.exp(*args)
        return reduce(real.divide, map(real.ln, args))  # a second argument is the base
    except Undefined as problem:
        raise InputError(f"{x} is not a real number: it has {problem}") from None


def _ball(x: Any, precision: int) -> Any:
    if (known := as_number(x)) is not None:
        return real.ball(known, precision)
    if x is library().pi:
        return arb.pi()
    name, args = type(x).__name__, [_ball(a, precision) for a in x.args]
    if name == "Add":
        return sum(args)
    if name == "Mul":
        return reduce(lambda a, b: a * b, args)
    if name == "Pow":
        return real.ball_power(args[0], int(x.exp)) if x.exp.is_Integer else (args[0].log() * args[1]).exp()
    if name in _BALL_FUNCTIONS and len(args) == 1:
        return getattr(args[0], name)()
    raise Undecided(f"the sign of {x} cannot be decided: it has no rigorous enclosure")


def constant_sign(x: Any) -> int:
    """The sign of an expression with no parameters, such as 1/pi, from Arb and not from SymPy."""
    if (known := as_number(x)) is not None:
        return real.sign(known)
    for precision in (64, 1024, real.MAX_PRECISION):
        with working_precision(precision):
            enclosure = _ball(x, precision)
        if enclosure > 0 or enclosure < 0:
            return 1 if enclosure > 0 else -1
    raise Undecided(f"{x} cannot be told apart from 0 with {real.MAX_PRECISION} bits, nor shown to be 0")
