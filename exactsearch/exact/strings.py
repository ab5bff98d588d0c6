"""All the tuples of one length, such as bit strings and hypotheses, as a space that is never listed."""

import math
import operator
from collections.abc import Iterator
from itertools import combinations, product
from typing import Any

from exactsearch.errors import InputError
from exactsearch.exact.rational import require_bits
from exactsearch.exact.space import (
    FEW_POINTS,
    MAX_POINTS,
    Listed,
    Point,
    Points,
    Space,
    UnlistedSet,
    UnlistedSpace,
)


class Strings(UnlistedSpace):
    """The tuples of `length` letters, in the order of `itertools.product`.

    So a tuple's position is the number that its letters' positions spell, the first being the highest.
    """

    def __init__(self, letters: Points, length: int) -> None:
        self.letters, self.length = Space(letters), length
        require_bits(length * (len(self.letters) - 1).bit_length())
        super().__init__(len(self.letters) ** length)

    def __reduce__(self) -> tuple[Any, ...]:
        return Strings, (self.letters, self.length)

    def __eq__(self, other: object) -> bool:
        if isinstance(other, Strings):
            return (self.letters, self.length) == (other.letters, other.length)
        return super().__eq__(other)

    __hash__ = UnlistedSpace.__hash__

    def __repr__(self) -> str:
        return f"<all tuples of length {self.length} over {self.letters}>"

    def _each(self) -> Iterator[Point]:
        return product(self.letters, repeat=self.length)

    def _at(self, position: int) -> Point:
        letters, backwards = self.letters.points, []
        for _ in range(self.length):
            position, digit = divmod(position, len(letters))
            backwards.append(letters[digit])
        return tuple(reversed(backwards))

    def find(self, point: object) -> int | None:
        if not isinstance(point, tuple) or len(point) != self.length:
            return None
        digits, position = self.letters.positions, 0
        try:
            for letter in point:
                position = position * len(digits) + digits[letter]
        except (KeyError, TypeError):
            return None
        return position

    def includes(self, other: Space) -> bool:
        if isinstance(other, Strings):
            return self.length == other.length and self.letters.includes(other.letters)
        return super().includes(other)


class Ball(UnlistedSet):
    """The strings that differ from the centre in at most `radius` places."""

    def __init__(self, space: Strings, centre: tuple[Any, ...], radius: int) -> None:
        self.space, self.centre, self.radius = space, centre, min(radius, space.length)
        others = len(space.letters) - 1
        self.size = sum(math.comb(space.length, d) * others**d for d in range(self.radius + 1))

    def __contains__(self, point: Any) -> bool:
        return point in self.space and sum(map(operator.ne, point, self.centre)) <= self.radius

    def __iter__(self) -> Iterator[Point]:
        others = [[x for x in self.space.letters if x != own] for own in self.centre]
        for distance in range(self.radius + 1):
            for places in combinations(range(self.space.length), distance):
                letters = [others[i] if i in places else [own] for i, own in enumerate(self.centre)]
                yield from product(*letters)

    def require_fits(self, space: Space) -> None:
        raise InputError(
            f"the target was made among {self.space}, but the space is {space}: give `within` the same "
            "domain, and the same `labels` or `hypotheses`"
        )


def lazy_strings(letters: Points, length: int) -> tuple[tuple[Any, ...], ...] | Strings:
    """A plain tuple only while listing costs nothing."""
    space = Strings(letters, length)
    return space.points if space.size <= FEW_POINTS else space


def all_strings(letters: Points, length: int) -> tuple[tuple[Any, ...], ...] | Strings:
    """What users are given: a real tuple wherever one can be listed, since programs treat it as one."""
    space = lazy_strings(letters, length)
    if isinstance(space, tuple) or space.size > MAX_POINTS:
        return space
    listed = Listed(iter(space))
    listed.space = space
    return listed
