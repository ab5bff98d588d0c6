"""Reading the floats that ordinary code uses for its probabilities."""

import math
from fractions import Fraction
from functools import lru_cache
from typing import Any

from exactsearch.errors import InputError
from exactsearch.exact import values
from exactsearch.exact.rational import is_float, rational
from exactsearch.exact.symbolic import is_symbolic
from exactsearch.exact.values import Value

DENOMINATORS_BELOW = 10_000


def _simple_fraction(x: Any) -> Fraction | None:
    """The fraction with a small denominator that rounds to `x`, in the precision that `x` has."""
    near = Fraction(float(x)).limit_denominator(DENOMINATORS_BELOW - 1)
    if type(x)(float(near)) != x:
        return None
    # Some q^2 fractions in each unit interval have a denominator up to q. Where floats lie far apart, as
    # large or narrow ones do, one of those would round to `x` by mere luck.
    spacing = (
        math.ulp(x) if isinstance(x, float) else abs(float(x)) * 2.0 ** (-10 if x.itemsize == 2 else -23)
    )
    return near if near == float(x) or near.denominator**2 * spacing < 1e-3 else None


def _refusal(x: float) -> InputError:
    near = Fraction(x).limit_denominator(10**7)
    if math.isclose(near, x, rel_tol=1e-15) or (abs(x - near) < 1e-14 and near.denominator < 10**4):
        meant = f"write Fraction({near.numerator}, {near.denominator}) if that is what you mean"
    else:
        meant = "compute it with Fraction, or with SymPy, as in sympy.exp(-Fraction(1, 2))"
    return InputError(
        f"the float {x!r} is no short decimal, nor clearly a fraction with a denominator under "
        f"{DENOMINATORS_BELOW:,}: {meant}. For the float's own value, write Fraction({x!r})"
    )


@lru_cache(maxsize=1024)
def _formula(x: Any) -> Value:
    return values.read(x)


class FloatReader:
    """`readings` lists each float that was taken for a fraction which it does not equal."""

    def __init__(self) -> None:
        self.readings: dict[float, Fraction] = {}
        self._known: dict[tuple[type, object], Fraction] = {}

    def read(self, x: Any) -> Value:
        if type(x) is Fraction:
            return x
        if type(x) is float and (float, x) in self._known:
            return self._known[float, x]
        if type(x).__name__ == "bool":  # Python's or NumPy's
            return Fraction(int(x))
        if isinstance(x, str):
            raise InputError(f"{x[:40]!r} is text, not a number: write it as a Fraction")
        if is_symbolic(x):
            return _formula(x)
        if not is_float(x):
            return values.read(x)
        key = type(x), x
        if key not in self._known:
            self._known[key] = exact = self._read_float(x)
            if exact != float(x):
                self.readings[float(x)] = exact
        return self._known[key]

    @staticmethod
    def _read_float(x: Any) -> Fraction:
        if not math.isfinite(x):
            raise InputError(f"{x} is not a finite number: give a finite one")
        if (simple := _simple_fraction(x)) is not None:
            return simple
        try:
            return rational(x if isinstance(x, float) else float(x))  # a short decimal, such as 0.00001
        except InputError:
            raise _refusal(float(x)) from None
