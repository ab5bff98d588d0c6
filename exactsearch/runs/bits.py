"""Spaces that hold all the bit strings of one length: as tuples, as text, or as the integers below 2^n."""

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Literal, TypeAlias

from flint import fmpq, fmpq_poly

from exactsearch.errors import InputError, TooLarge
from exactsearch.exact import values
from exactsearch.exact.rational import bit_size
from exactsearch.exact.space import IntegerSpace, Point, Space, UnlistedSpace, require_count
from exactsearch.exact.strings import Strings
from exactsearch.exact.values import Value

Spelling: TypeAlias = Literal["tuple", "text", "integer"]

_MAX_TABLE_BITS = 400_000_000
_MAX_FORMULA_LENGTH = 24


def _spelt(code: int, length: int, spelling: Spelling) -> Point:
    if spelling == "integer":
        return code
    text = format(code, f"0{length}b")
    return text if spelling == "text" else tuple(map(int, text))


def _spelling(space: Space, length: int) -> Spelling | None:
    if not length or space.size != 2**length:
        return None
    if isinstance(space, Strings):
        return "tuple" if set(space.letters) == {0, 1} else None
    if isinstance(space, IntegerSpace):
        return "integer" if {space[0], space[-1]} == {0, space.size - 1} else None
    if isinstance(space, UnlistedSpace):
        require_count(space.size, "points to list")
    spellings: list[Spelling] = ["tuple", "text", "integer"]
    for spelling in spellings:
        if all(_spelt(code, length, spelling) in space for code in range(space.size)):
            return spelling
    return None


class Bits:
    """A space of bit strings. A string's code is the number that it spells in binary."""

    def __init__(self, space: Space) -> None:
        self.space, self.length = space, space.size.bit_length() - 1
        spelling = _spelling(space, self.length)
        if spelling is None:
            raise InputError(
                f"the space {space} is not all the bit strings of one length: use bit_strings(n) or "
                "range(2**n), or, for a hill climber or Metropolis, give `neighbours`"
            )
        self.spelling = spelling

    def point(self, code: int) -> Point:
        return self.space[self.space.position(_spelt(code, self.length, self.spelling))]

    @cached_property
    def points(self) -> list[Point]:
        require_count(self.space.size, "bit strings to list")
        return list(map(self.point, range(self.space.size)))

    @cached_property
    def codes(self) -> dict[Point, int]:
        return {point: code for code, point in enumerate(self.points)}

    def ones(self, point: Point) -> int:
        if self.spelling == "integer":
            return int(point).bit_count()
        return int(point.count("1" if self.spelling == "text" else 1))

    def neighbours(self, point: Point) -> list[Point]:
        return [self.points[self.codes[point] ^ 1 << i] for i in range(self.length)]

    def uniform_ones(self) -> dict[int, Value]:
        """The law of the number of ones in a uniform string."""
        return {j: Fraction(math.comb(self.length, j), self.space.size) for j in range(self.length + 1)}

    def neighbours_ones(self, ones: int) -> dict[int, Value]:
        """The law of the number of ones after one uniform bit is flipped."""
        counts = {ones - 1: ones, ones + 1: self.length - ones}
        return {j: Fraction(count, self.length) for j, count in counts.items() if count}


def bits_of(space: Space) -> Bits | None:
    try:
        return Bits(space)
    except InputError:
        return None


class Mutation:
    """Every bit flips on its own, with chance `rate`: by default, 1 in n."""

    def __init__(self, bits: Bits, rate: object) -> None:
        self.bits = bits
        self.rate = Fraction(1, bits.length) if rate is None else values.probability(rate, "rate")

    @cached_property
    def _by_distance(self) -> Sequence[Value]:
        p, n = self.rate, self.bits.length
        return [p**d * (1 - p) ** (n - d) for d in range(n + 1)]

    @cached_property
    def flips(self) -> list[Value]:
        """The chance of each pattern of flips, by its code."""
        return [self._by_distance[mask.bit_count()] for mask in range(len(self.bits.points))]

    def offspring(self, parent: Point) -> dict[Point, Value]:
        code, points = self.bits.codes[parent], self.bits.points
        return {points[code ^ mask]: chance for mask, chance in enumerate(self.flips)}

    def offspring_ones(self, ones: int) -> dict[int, Value]:
        """The law of the number of ones in the offspring of a parent with this many."""
        n = self.bits.length
        if not isinstance(self.rate, Fraction):
            if n > _MAX_FORMULA_LENGTH:
                raise TooLarge(
                    f"with a rate that is no fraction, a string has at most {_MAX_FORMULA_LENGTH} bits: "
                    "take fewer, or give the rate a rational value"
                )
            return {j: values.total(self._ways(ones, j)) for j in range(n + 1)}
        if n**3 * bit_size(self.rate) > _MAX_TABLE_BITS:
            raise TooLarge(
                f"the chain is too large, even lumped by the number of ones: it has {(n + 1) ** 2:,} "
                f"transitions, with chances of some {n * bit_size(self.rate):,} bits. Take fewer bits"
            )
        # Each bit is a factor of the generating function.
        p = fmpq(self.rate.numerator, self.rate.denominator)
        law = fmpq_poly([p, 1 - p]) ** ones * fmpq_poly([1 - p, p]) ** (n - ones)
        return {j: Fraction(int(c.p), int(c.q)) for j, c in enumerate(law.coeffs())}

    def _ways(self, before: int, after: int) -> Iterable[Value]:
        zeros = self.bits.length - before
        for lost in range(max(0, before - after), before + 1):
            gained = after - before + lost
            if gained <= zeros:
                yield math.comb(before, lost) * math.comb(zeros, gained) * self._by_distance[lost + gained]
