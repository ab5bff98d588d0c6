"""Results that print however long they are.

Python refuses to print an integer of over 4,300 digits. That limit guards the whole process, so it is left
as it is, and a long result is handed back as a subclass that FLINT prints.
"""

import math
import reprlib
from collections.abc import Callable
from fractions import Fraction
from typing import Any, TypeVar, cast

from flint import fmpz

from exactsearch.exact.rational import bit_size

Result = TypeVar("Result")

_SAFE_BITS = 14_000  # some 4,200 digits


class LongInteger(int):
    """The numerator or the denominator of a `LongFraction`."""

    __slots__ = ()

    def __repr__(self) -> str:
        return str(fmpz(int(self)))


class LongFraction(Fraction):
    """A `Fraction` in all but its printing. Arithmetic on it gives results that print too."""

    __slots__ = ()

    @property
    def numerator(self) -> int:
        return LongInteger(super().numerator)

    @property
    def denominator(self) -> int:
        return LongInteger(super().denominator)

    def __str__(self) -> str:
        return f"{self.numerator!r}" if self.denominator == 1 else f"{self.numerator!r}/{self.denominator!r}"

    def __repr__(self) -> str:
        return f"Fraction({self.numerator!r}, {self.denominator!r})"

    def __format__(self, spec: str) -> str:
        return super().__format__(spec) if spec else str(self)


def printable_number(x: Result) -> Result:
    """`x` itself, unless it is a fraction that Python would not print."""
    if isinstance(x, Fraction) and type(x) is not LongFraction and bit_size(x) > _SAFE_BITS:
        return cast("Result", LongFraction(x))
    return x


def _with_printable_result(method: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *operands: printable_number(method(*operands))


_BINARY = ("add", "sub", "mul", "truediv", "mod", "pow")
for _name in ("pos", "neg", "abs", *_BINARY, *(f"r{name}" for name in _BINARY)):
    setattr(LongFraction, f"__{_name}__", _with_printable_result(getattr(Fraction, f"__{_name}__")))


class _Brief(reprlib.Repr):
    def repr_int(self, x: int, level: int) -> str:
        return super().repr_int(LongInteger(x), level)

    def repr_Fraction(self, x: Fraction, level: int) -> str:
        return self.repr_instance(printable_number(x), level)

    def repr_range(self, x: range, level: int) -> str:
        ends = (x.start, x.stop) if x.step == 1 else (x.start, x.stop, x.step)
        return f"range{self.repr_tuple(ends, level)}"


_brief = _Brief()
_brief.maxtuple = _brief.maxlist = _brief.maxset = _brief.maxfrozenset = _brief.maxdict = 16
_brief.maxstring = _brief.maxother = 80
brief = _brief.repr


def count_text(count: int) -> str:
    """A number of points, however many digits it has."""
    return str(count) if count < 10**30 else f"about 10^{round(math.log10(count))}"
