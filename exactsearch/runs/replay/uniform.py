"""The value of `rng.random()`: a real number of which only as much is drawn as the code looks at.

Each variable lies in an interval. Those in one interval that have been compared share a `_Cell`, which
lists them in order. Given that, they are the order statistics of independent uniform variables, and
different cells are independent. Every comparison keeps it so.
"""

import math
import numbers
import sys
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from typing import Any, NoReturn

from exactsearch.exact import values
from exactsearch.exact.real import Real
from exactsearch.exact.symbolic import is_symbolic, library
from exactsearch.exact.values import Value
from exactsearch.runs.replay.modules import is_users
from exactsearch.runs.replay.tape import running, thread

_ZERO, _ONE = Fraction(0), Fraction(1)


class _Cell:
    def __init__(self, low: Value, high: Value, members: list["_Variable"]) -> None:
        self.low, self.high, self.members = low, high, members
        for member in members:
            member.cell = self


class _Variable:
    cell: _Cell


def _has_parameters(x: Value) -> bool:
    return is_symbolic(x) and bool(x.free_symbols)


@lru_cache(maxsize=1024)
def require_probability(chance: Value) -> Value:
    """Refuse a formula such as 1/r, which is no probability where its parameters are small ones."""
    if _has_parameters(chance):
        small = {
            x: library().Rational(1, 100 + i) for i, x in enumerate(sorted(chance.free_symbols, key=str))
        }
        sample = chance.xreplace(small)
        if not (sample.is_real and 0 <= sample <= 1):
            running().refuse(
                f"{chance} is used as a probability, but it is none when its parameters are small: treat "
                "that case in an `if` of its own, or let a symbol stand for the probability itself"
            )
    return chance


@lru_cache(maxsize=1024)
def _difference(a: Value, b: Value) -> Value:
    """This and the other cached steps come again in every replay, and are slow on formulas."""
    return values.tidy(a - b)


def _side(a: Value, b: Value) -> int:
    """The sign of a - b. A formula is taken to lie between 0 and 1."""
    if type(a) is Fraction and type(b) is Fraction:
        return (a > b) - (a < b)
    difference = _difference(a, b)
    if not _has_parameters(difference):
        return values.sign(difference)
    if a is _ZERO or b is _ONE or difference.is_negative:
        return -1
    if b is _ZERO or a is _ONE or difference.is_positive:
        return 1
    return running().refuse(
        f"one random number is compared with both {a} and {b}, whose order depends on their parameters: "
        "use rng.choices with weights, or a new random number for each"
    )


@lru_cache(maxsize=1024)
def _coin(above: int, below: int) -> tuple[Fraction, Fraction]:
    return Fraction(below - above, below), Fraction(above, below)


@lru_cache(maxsize=1024)
def binomial_chances(count: int, p: Value) -> tuple[Value, ...]:
    return tuple(values.tidy(math.comb(count, k) * p**k * (1 - p) ** (count - k)) for k in range(count + 1))


@lru_cache(maxsize=1024)
def _share(low: Value, at: Value, high: Value) -> Value:
    return values.tidy((at - low) / (high - low))


def _split(cell: _Cell, at: Value) -> None:
    """Draw how many of the cell's members lie below a point inside it."""
    members = cell.members
    share = _share(cell.low, at, cell.high)
    below = running().choose(binomial_chances(len(members), share))
    _Cell(cell.low, at, members[:below])
    _Cell(at, cell.high, members[below:])


def _is_below(variable: _Variable, bound: Value) -> bool:
    cell = variable.cell
    if type(bound) is Fraction and cell.low is _ZERO and cell.high is _ONE and len(cell.members) == 1:
        above, below = bound.as_integer_ratio()  # a first look at a number, as nearly every look is
        if not 0 < above < below:
            return above > 0
        if running().draw(_coin(above, below)):
            cell.high = bound
        else:
            cell.low = bound
        return cell.high is bound
    if _side(require_probability(bound), cell.low) <= 0:
        return False
    if _side(bound, cell.high) >= 0:
        return True
    _split(cell, bound)
    return variable.cell.high is bound


def _precedes(a: _Variable, b: _Variable) -> bool:
    while a.cell is not b.cell:
        first, second = a.cell, b.cell
        if _side(first.high, second.low) <= 0:
            return True
        if _side(second.high, first.low) <= 0:
            return False
        if lower := _side(first.low, second.low):
            _split(first, second.low) if lower < 0 else _split(second, first.low)
        elif upper := _side(first.high, second.high):
            _split(first, second.high) if upper > 0 else _split(second, first.high)
        else:
            _Cell(first.low, first.high, _interleaved(list(first.members), list(second.members)))
    return a.cell.members.index(a) < a.cell.members.index(b)


def _interleaved(first: list[_Variable], second: list[_Variable]) -> list[_Variable]:
    """On one interval, every way to merge two orders is as likely as any other."""
    merged = []
    while first and second:
        turn = running().draw(_coin(len(second), len(first) + len(second)))
        merged.append((second if turn else first).pop(0))
    return merged + first + second


def _is_number(x: object) -> bool:
    if isinstance(x, float | Fraction | int | Real | numbers.Number):
        return True
    return is_symbolic(x) or type(x).__name__ == "bool"


def _refused(what: str) -> Callable[..., NoReturn]:
    def method(*_: object, **__: object) -> NoReturn:
        running().refuse(
            f"{what} cannot be followed exactly, because it has infinitely many values. A random number can "
            "be scaled, shifted, compared, and rounded to an integer: write the choice with those"
        )

    return method


class Uniform:
    """`scale * u + offset`, where u is uniform from 0 to 1. A tie has probability 0, so < and <= agree."""

    __slots__ = ("_offset", "_scale", "_variable")
    takes_over_from_real = True

    def __init__(self, variable: _Variable | None = None, scale: Value = _ONE, offset: Value = _ZERO) -> None:
        if variable is None:
            variable = _Variable()
            _Cell(_ZERO, _ONE, [variable])
        self._variable, self._scale, self._offset = variable, scale, offset

    def __repr__(self) -> str:
        return "<a random number>" if thread.replay is None else _refused("the text of a random number")()

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """`isinstance(u, float)` holds in the user's code. Libraries would take that as leave to read it."""
        return float if is_users(sys._getframe(1).f_globals.get("__name__")) else Uniform

    def __copy__(self) -> "Uniform":
        return self

    def __deepcopy__(self, memo: object) -> "Uniform":
        return self  # a copy is the same number, not an independent one

    def _affine(self, scale: Value, offset: Value) -> Value:
        """`scale * self + offset`."""
        scale, offset = values.tidy(scale * self._scale), values.tidy(scale * self._offset + offset)
        if _has_parameters(scale):
            running().refuse(f"a random number is multiplied by {scale}: compare it with a formula instead")
        return offset if values.is_zero(scale) else Uniform(self._variable, scale, offset)

    def __lt__(self, other: Any) -> bool:
        if isinstance(other, Uniform):
            return self._is_less(other)
        if type(other) is not float and not _is_number(other):
            return NotImplemented
        if self._scale is _ONE and self._offset is _ZERO:
            if isinstance(other, float) and not 0 < other < 1 and other == other:
                return bool(other >= 1)  # however it was rounded
            return _is_below(self._variable, running().read(other))
        if isinstance(other, float) and math.isinf(other):
            return bool(other > 0)
        bound = values.tidy((running().read(other) - self._offset) / self._scale)
        return _is_below(self._variable, bound) == (values.sign(self._scale) > 0)

    def __gt__(self, other: Any) -> bool:
        if isinstance(other, Uniform):
            return other._is_less(self)
        return not self < other if _is_number(other) else NotImplemented

    def __le__(self, other: Any) -> bool:
        return self == other or self.__lt__(other) if isinstance(other, Uniform) else self.__lt__(other)

    def __ge__(self, other: Any) -> bool:
        return self == other or self.__gt__(other) if isinstance(other, Uniform) else self.__gt__(other)

    def _is_less(self, other: "Uniform") -> bool:
        if self._variable is other._variable:
            return bool(self - other < 0)
        if self._is_scaled_as(other):
            return _precedes(self._variable, other._variable) == (values.sign(self._scale) > 0)
        # Noise that is too small to change an order, as in 3 + u / 2 against 4 + v / 2.
        (low, high), (other_low, other_high) = self._range(), other._range()
        if _side(high, other_low) <= 0 or _side(other_high, low) <= 0:
            return _side(high, other_low) <= 0
        return running().refuse(
            "two random numbers with different ranges that overlap are compared, which cannot be followed "
            "exactly: compare each with a fixed number, or draw both from one range"
        )

    def _is_scaled_as(self, other: "Uniform") -> bool:
        return values.is_zero(self._scale - other._scale) and values.is_zero(self._offset - other._offset)

    def _range(self) -> tuple[Value, Value]:
        cell = self._variable.cell
        ends = [values.tidy(self._scale * end + self._offset) for end in (cell.low, cell.high)]
        if any(map(_has_parameters, ends)):
            _refused("this use of a random number that has met a formula")()
        return (ends[0], ends[1]) if values.sign(self._scale) > 0 else (ends[1], ends[0])

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Uniform):
            return self._variable is other._variable and self._is_scaled_as(other)
        return False if _is_number(other) else NotImplemented

    def __bool__(self) -> bool:
        return True

    def __add__(self, other: Any) -> Value:
        if not isinstance(other, Uniform):
            return self._affine(1, running().read(other)) if _is_number(other) else NotImplemented
        if self._variable is not other._variable:
            _refused("a sum of two random numbers")()
        return Uniform(self._variable)._affine(self._scale + other._scale, self._offset + other._offset)

    def __mul__(self, other: Any) -> Value:
        if isinstance(other, Uniform):
            _refused("a product of random numbers")()
        return self._affine(running().read(other), 0) if _is_number(other) else NotImplemented

    def __truediv__(self, other: Any) -> Value:
        if isinstance(other, Uniform):
            _refused("a quotient of random numbers")()
        return self._affine(1 / running().read(other), 0) if _is_number(other) else NotImplemented

    def __neg__(self) -> Value:
        return self._affine(-1, 0)

    def __pos__(self) -> "Uniform":
        return self

    def __sub__(self, other: Any) -> Value:
        return -(-self + other)

    def __rsub__(self, other: Any) -> Value:
        return -self + other

    def __abs__(self) -> Value:
        return -self if self < 0 else self

    def __floor__(self) -> int:
        least, most = self._range()
        low, high = math.floor(least), math.ceil(most)
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (low, middle) if self < middle else (middle, high)
        return int(low)

    def __ceil__(self) -> int:
        return math.floor(self) + 1

    def __trunc__(self) -> int:
        floor = math.floor(self)
        return floor + 1 if floor < 0 else floor

    def __round__(self, digits: int | None = None) -> int | float:
        if digits is None:
            return Uniform.__floor__(self + Fraction(1, 2))
        unit = Fraction(10) ** -digits
        return float(round(self / unit) * unit)  # the float that Python's own rounding gives

    def rint(self) -> float:
        return float(round(self))

    def __floordiv__(self, other: Any) -> float:
        return float(math.floor(self / other))

    def __mod__(self, other: Any) -> Value:
        return self - math.floor(self / other) * running().read(other)

    def _sympy_(self) -> NoReturn:
        raise library().SympifyError("a random number")  # so that SymPy leaves `r > u` to this class

    __radd__, __rmul__, __int__ = __add__, __mul__, __trunc__
    __float__ = __format__ = __hash__ = __reduce_ex__ = _refused("the value of a random number itself")
    __pow__ = __rpow__ = __rtruediv__ = _refused("a power or reciprocal of a random number")
    log = log2 = exp = sqrt = sin = cos = _refused("a function of a random number")  # NumPy calls these

    def knowledge(self) -> tuple[object, ...]:
        """All that has been drawn of it."""
        return self._variable, self._scale, self._offset
