"""The values of the notation, beside numbers and truth values: vectors, and finite sets.

A vector is a tuple. A set compares its members by order, never by hash, so equal irrationals are one member.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain, combinations, groupby, product
from typing import Any

from exactsearch.errors import TooLarge, Undefined
from exactsearch.exact import real

MAX_MEMBERS = 5_000_000
SCANNED_MEMBERS = 8  # a set this small is quicker to scan than to bisect


def order(value: Any) -> Any:
    """The sort key: numbers by value, vectors lexicographically, sets by size and then lexicographically."""
    if isinstance(value, FiniteSet):
        return value.key
    return tuple(map(order, value)) if isinstance(value, tuple) else value


class FiniteSet:
    """Iterates in order. The large sets list their members only when asked to."""

    @property
    def size(self) -> int:
        raise NotImplementedError

    def members(self) -> Iterator[Any]:
        """One at a time, however many there are."""
        raise NotImplementedError

    def __iter__(self) -> Iterator[Any]:
        if self.size > MAX_MEMBERS:
            raise TooLarge(f"a set or a space has more than {MAX_MEMBERS:,} members")
        return self.members()

    @cached_property
    def listed(self) -> tuple[Any, ...]:
        return tuple(iter(self))

    @cached_property
    def key(self) -> tuple[int, tuple[Any, ...]]:
        return self.size, tuple(map(order, self.listed))

    def position(self, value: Any) -> int | None:
        keys, wanted = self.key[1], order(value)
        i = bisect_left(keys, wanted)
        return i if i < len(keys) and keys[i] == wanted else None

    def __contains__(self, value: Any) -> bool:
        return self.position(value) is not None

    def own(self, value: Any) -> Any:
        """The set's own member that equals `value`, which must be in the set.

        Vectors are equal by position, so only the set's own member is sure to have the right indices.
        """
        position = self.position(value)
        if position is None:
            raise ValueError("the value is not a member")
        return self.listed[position]

    def __le__(self, other: FiniteSet) -> bool:
        return self.size <= other.size and all(x in other for x in self)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, FiniteSet) and self.size == other.size and self.listed == other.listed

    def __hash__(self) -> int:
        return hash(self.key)

    def __repr__(self) -> str:
        return "{" + ", ".join(map(repr, self)) + "}"


class Listed(FiniteSet):
    """From members that are already distinct and in order."""

    def __init__(self, members: Iterable[Any]) -> None:
        self.listed = tuple(members)

    @property
    def size(self) -> int:
        return len(self.listed)

    def members(self) -> Iterator[Any]:
        return iter(self.listed)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.listed)

    def __contains__(self, value: Any) -> bool:
        if len(self.listed) <= SCANNED_MEMBERS:
            return value in self.listed
        return self.position(value) is not None


def finite_set(values: Iterable[Any]) -> FiniteSet:
    return Listed(next(equal) for _, equal in groupby(sorted(values, key=order), order))


class Integers(FiniteSet):
    def __init__(self, low: int, high: int) -> None:
        self.low, self.high = low, max(low, high)

    @property
    def size(self) -> int:
        return self.high - self.low

    def members(self) -> Iterator[int]:
        return iter(range(self.low, self.high))

    def position(self, value: Any) -> int | None:
        whole = None if isinstance(value, float) else real.as_integer(value)
        return whole - self.low if whole is not None and self.low <= whole < self.high else None

    def own(self, value: Any) -> int:
        return real.floor(value)


class Subsets(FiniteSet):
    """The subsets of `base` with k members, or all of them."""

    def __init__(self, base: FiniteSet, k: int | None = None) -> None:
        self.base, self.k = base, k

    @cached_property
    def size(self) -> int:
        return (
            int(real.floor(real.power(2, self.base.size)))
            if self.k is None
            else real.binomial(self.base.size, self.k)
        )

    def members(self) -> Iterator[FiniteSet]:
        if self.k is None:
            for k in range(self.base.size + 1):
                yield from map(Listed, combinations(self.base.listed, k))
        elif 0 <= self.k <= self.base.size:
            yield from map(Listed, combinations(self.base.listed, self.k))

    def __contains__(self, value: Any) -> bool:
        return self.k in (None, value.size) and all(x in self.base for x in value)

    def own(self, value: Any) -> FiniteSet:
        return Listed(map(self.base.own, value))


class Tuples(FiniteSet):
    def __init__(self, base: FiniteSet, length: int) -> None:
        self.base, self.length = base, length

    @cached_property
    def size(self) -> int:
        return real.floor(real.power(self.base.size, self.length)) if self.length >= 0 else 0

    def members(self) -> Iterator[tuple[Any, ...]]:
        if self.length > MAX_MEMBERS:
            raise TooLarge(f"a sequence has more than {MAX_MEMBERS:,} members")
        return product(self.base.listed, repeat=self.length) if self.length >= 0 else iter(())

    def __contains__(self, value: Any) -> bool:
        return len(value) == self.length and all(x in self.base for x in value)

    def own(self, value: Any) -> tuple[Any, ...]:
        return tuple(map(self.base.own, value))


def is_closed(family: FiniteSet, points: FiniteSet) -> bool:
    """The orbit of a k-set is all k-sets, so a closed family has all the sets of each size that it has."""
    if not all(t <= points for t in family):
        raise Undefined("a target has a point outside the space")
    layers = groupby(t.size for t in family)
    return all(sum(1 for _ in layer) == real.binomial(points.size, k) for k, layer in layers)


class ClosedFamilies(FiniteSet):
    def __init__(self, base: FiniteSet) -> None:
        self.base = base

    @property
    def size(self) -> int:
        return Subsets(Integers(0, self.base.size + 1)).size

    def members(self) -> Iterator[FiniteSet]:
        def family_order(sizes: FiniteSet) -> tuple[int, Any]:
            return sum(real.binomial(self.base.size, k) for k in sizes), sizes.listed

        for sizes in sorted(Subsets(Integers(0, self.base.size + 1)), key=family_order):
            yield Listed(chain.from_iterable(Subsets(self.base, k) for k in sizes))

    def __contains__(self, value: Any) -> bool:
        return all(t <= self.base for t in value) and is_closed(value, self.base)

    def own(self, value: Any) -> FiniteSet:
        return Listed(map(Subsets(self.base).own, value))


class Indexed(tuple[Any, ...]):
    """A vector whose indices are the members of a set, in order."""

    indices: FiniteSet


def indexed(entries: Iterable[Any], indices: FiniteSet) -> tuple[Any, ...]:
    if isinstance(indices, Integers) and indices.low == 0:
        return tuple(entries)
    vector = Indexed(entries)
    vector.indices = indices
    return vector


def indices_of(vector: tuple[Any, ...]) -> FiniteSet:
    return vector.indices if isinstance(vector, Indexed) else Integers(0, len(vector))


def reindexed(vector: tuple[Any, ...], indices: FiniteSet) -> tuple[Any, ...]:
    if len(vector) != indices.size:
        raise Undefined("a vector has the wrong length")
    return indexed(vector, indices)


def common_indices(*vectors: tuple[Any, ...]) -> FiniteSet:
    """The first one's indices, with which the entries of the others are paired by position."""
    if len({len(vector) for vector in vectors}) != 1:
        raise Undefined("a vector has the wrong length")
    return indices_of(vectors[0])


def size_of(collection: FiniteSet | tuple[Any, ...]) -> int:
    return collection.size if isinstance(collection, FiniteSet) else len(collection)


def entry(vector: tuple[Any, ...], index: Any) -> Any:
    position = indices_of(vector).position(index)
    if position is None:
        raise Undefined("an index is negative or out of range")
    return vector[position]


def member_at(collection: FiniteSet | tuple[Any, ...], position: int) -> Any:
    return entry(collection.listed if isinstance(collection, FiniteSet) else tuple(collection), position)
