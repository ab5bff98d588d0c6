"""A distribution on bit strings that depends only on the number of ones."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

from exactsearch.exact import values
from exactsearch.exact.counts import Counts
from exactsearch.exact.dist import Dist
from exactsearch.exact.space import FEW_POINTS, Point, count_text
from exactsearch.exact.values import Value
from exactsearch.runs.bits import Bits


class LevelDist(Dist):
    """`ones` is the law of the number of ones, and the strings of a level share its mass equally.

    A mass, a bias and an entropy come from the levels. Anything else lists the strings.
    """

    ones: Dist
    _bits: Bits
    _shares: list[Value]

    def __init__(self, bits: Bits, ones: Dist) -> None:
        shares = [values.tidy(ones[j] / math.comb(bits.length, j)) for j in range(bits.length + 1)]
        vars(self).update(space=bits.space, ones=ones, _bits=bits, _shares=shares)

    @cached_property
    def _masses(self) -> tuple[Value, ...]:
        return tuple(self._shares[self._bits.ones(point)] for point in self.space)

    @property
    def _positions(self) -> range:
        return range(len(self._masses))

    @cached_property
    def _counts(self) -> Counts | None:
        return super()._counts if self.space.size <= FEW_POINTS else None

    def _multiplicities(self) -> Counter[Value]:
        counts: Counter[Value] = Counter()
        for ones, share in enumerate(self._shares):
            counts[share] += math.comb(self._bits.length, ones)
        return counts

    def __getitem__(self, point: Point) -> Value:
        return self._shares[self._bits.ones(self.space[self.space.position(point)])]

    def __call__(self, target: Iterable[Point]) -> Value:
        counts = Counter(self._bits.ones(self.space[i]) for i in self.space.subset(target))
        return values.total(count * self._shares[ones] for ones, count in counts.items())

    def __repr__(self) -> str:
        if self.space.size <= FEW_POINTS:
            return super().__repr__()
        return f"<Dist on {count_text(self.space.size)} bit strings, whose number of ones is {self.ones!r}>"

    def _repr_markdown_(self) -> str:
        if self.space.size <= FEW_POINTS:
            return super()._repr_markdown_()
        return f"The number of ones in a string of {self._bits.length} bits:\n\n{self.ones._repr_markdown_()}"

    def subs(self, parameters: Mapping[Any, object]) -> Dist:
        return LevelDist(self._bits, self.ones.subs(parameters))
