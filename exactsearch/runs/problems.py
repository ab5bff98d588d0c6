"""The standard functions on bit strings. Each is greatest at the string of all ones, and only there."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from exactsearch.errors import InputError
from exactsearch.exact import values
from exactsearch.exact.space import Point, Space, brief
from exactsearch.exact.strings import lazy_strings
from exactsearch.runs.bits import bits_of

__all__ = ["Problem", "jump", "leading_ones", "needle", "of_ones", "onemax", "trap"]


@dataclass(frozen=True, eq=False, repr=False)
class Problem:
    """A resource on the strings of `n` bits: tuples, texts such as "011", or integers below 2^n.

    If `by_ones` is set, the value is `function(number of ones)`, and otherwise `function(bits)`.
    """

    name: str
    n: int
    function: Callable[[Any], Any]
    by_ones: bool = field(kw_only=True)

    def __repr__(self) -> str:
        return self.name

    def __call__(self, point: Point) -> Any:
        bits = self._bits(point)
        return self.function(sum(bits) if self.by_ones else bits)

    @property
    def space(self) -> Sequence[tuple[int, ...]]:
        return lazy_strings(2, self.n)

    @property
    def target(self) -> frozenset[tuple[int, ...]]:
        return frozenset({(1,) * self.n})

    def target_in(self, space: Space) -> set[Point]:
        """The target, as a space of bit strings spells it."""
        bits = bits_of(space)
        if bits is None or bits.length != self.n:
            raise InputError(f"the space {space} is not all the strings of {self.n} bits: give a target")
        return {bits.point(space.size - 1)}

    def _bits(self, point: Point) -> tuple[int, ...]:
        entries: Any = point.tolist() if hasattr(point, "tolist") else point
        if isinstance(entries, int) and 0 <= entries < 2**self.n:
            entries = format(entries, f"0{self.n}b")
        letters = ("0", "1") if isinstance(entries, str) else (0, 1)
        if isinstance(entries, Sequence) and len(entries) == self.n and all(x in letters for x in entries):
            return tuple(map(int, entries))
        raise InputError(
            f"{self} has no value at {brief(point)}: give a string of {self.n} bits, such as a point of "
            "its `space`"
        )


def of_ones(n: int, function: Callable[[int], Any]) -> Problem:
    """A problem of your own, whose value is `function(number of ones)`. Its target is all ones, too."""
    n = values.whole(n, "n", 1)
    if not callable(function):
        raise InputError(f"the function is {brief(function)}: give a function of the number of ones")
    return Problem(f"of_ones({n}, ...)", n, function, by_ones=True)


def onemax(n: int) -> Problem:
    """The number of ones."""
    n = values.whole(n, "n", 1)
    return Problem(f"onemax({n})", n, lambda ones: ones, by_ones=True)


def leading_ones(n: int) -> Problem:
    """The number of ones before the first zero. An integer's first bit is its highest."""
    n = values.whole(n, "n", 1)
    return Problem(f"leading_ones({n})", n, lambda bits: (*bits, 0).index(0), by_ones=False)


def jump(n: int, k: int) -> Problem:
    """With j ones, k + j; but n - j in the gap, where n - k < j < n."""
    n, k = values.whole(n, "n", 1), values.whole(k, "k", 1)
    if k > n:
        raise InputError(f"k is {k}, but the gap must fit in the {n} bits: give a k of at most {n}")
    return Problem(f"jump({n}, {k})", n, lambda j: n - j if n - k < j < n else k + j, by_ones=True)


def trap(n: int) -> Problem:
    """The number of zeros; but n + 1 where there are none."""
    n = values.whole(n, "n", 1)
    return Problem(f"trap({n})", n, lambda ones: n + 1 if ones == n else n - ones, by_ones=True)


def needle(n: int) -> Problem:
    """1 at the string of all ones, and 0 elsewhere."""
    n = values.whole(n, "n", 1)
    return Problem(f"needle({n})", n, lambda ones: int(ones == n), by_ones=True)
