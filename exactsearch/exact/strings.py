"""All the tuples of one length, such as bit strings and hypotheses, as a space that is never listed."""

from collections.abc import Iterator
from itertools import product
from typing import Any

from exactsearch.exact.rational import require_bits
from exactsearch.exact.space import FEW_POINTS, Point, Points, Space, UnlistedSpace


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


def all_strings(letters: Points, length: int) -> tuple[tuple[Any, ...], ...] | Strings:
    """What users are given: a plain tuple while listing costs nothing."""
    space = Strings(letters, length)
    return space.points if space.size <= FEW_POINTS else space
