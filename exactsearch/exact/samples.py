"""Strategies from recorded samples: for each resource, the points that repeated runs or fits gave."""

from collections import Counter
from collections.abc import Iterable, Mapping, Set
from fractions import Fraction
from typing import Any

from exactsearch.errors import InputError
from exactsearch.exact.dist import Dist, sparse
from exactsearch.exact.space import (
    IntegerSpace,
    Point,
    Space,
    UnlistedSpace,
    brief,
    count_text,
    equal_integer,
    warn,
)

_ROWS = "give a row of samples for each resource, as in [[3, 3, 5], [0, 3, 3]]"
# Past these, a float has lost the last digits of an index. NumPy's types are known by name.
_EXACT_BELOW = {"float16": 2**11, "float32": 2**24}


def frequencies(samples: Any, space: Space) -> dict[Point, Dist]:
    """The share of each point in each row, by the row's name or number."""
    rows = _rows(samples)
    takes_indices = not _has_integers(space)
    strategies = {}
    for name, row in rows.items():
        try:
            strategies[name] = _shares(row, space, takes_indices)
        except InputError as problem:
            raise InputError(f"the samples for resource {brief(name)}: {problem}") from None
    if takes_indices and rows and all(_point(row) in space for row in rows.values()):
        warn(
            "each row is read as the indices of several samples, but it could be one point of the space. "
            "If it is, put each row in a list of its own"
        )
    return strategies


def _rows(samples: Any) -> dict[Point, Any]:
    if hasattr(samples, "iterrows"):  # a data frame's items are its columns, not its rows
        return dict(zip(Space(samples.index), samples.itertuples(index=False, name=None), strict=True))
    if hasattr(samples, "items"):
        pairs = list(samples.items())
        return dict(zip(Space(name for name, _ in pairs), (row for _, row in pairs), strict=True))
    if isinstance(samples, str | bytes | Set) or not isinstance(samples, Iterable):
        raise InputError(f"the samples are {brief(samples)}: {_ROWS}")
    return dict(enumerate(samples))


def _has_integers(space: Space) -> bool:
    if isinstance(space, UnlistedSpace):
        return isinstance(space, IntegerSpace)
    return any(equal_integer(point) is not None for point in space)


def _point(sample: Any) -> Point:
    """JSON and NumPy give a tuple as a list or an array."""
    if getattr(sample, "ndim", 0):
        sample = sample.tolist()
    return tuple(sample) if isinstance(sample, list) else sample


def _position(sample: Any, space: Space, takes_indices: bool) -> int:
    index, kind = equal_integer(sample) if getattr(sample, "ndim", 0) == 0 else None, type(sample).__name__
    if index is not None and kind.startswith("float") and abs(index) >= _EXACT_BELOW.get(kind, 2**53):
        raise InputError(f"the float {sample} may have lost its last digits: load the samples as integers")
    position = space.find(_point(sample))
    if position is not None:
        return position
    if takes_indices and index is not None and kind != "bool" and 0 <= index < space.size:
        return index
    indices = f", nor an index from 0 to {count_text(space.size - 1)}" if takes_indices else ""
    raise InputError(f"{brief(sample)} is not a point of the space {space}{indices}")


def _shares(row: Any, space: Space, takes_indices: bool) -> Dist:
    if isinstance(row, str | bytes | Set) or not isinstance(row, Iterable):
        raise InputError(f"{brief(row)} is no list of samples: {_ROWS}")
    counts: Counter[int] = Counter()
    for sample, repeats in row.items() if isinstance(row, Mapping) else ((sample, 1) for sample in row):
        count = equal_integer(repeats)
        if count is None or count < 0:
            raise InputError(f"{brief(sample)} was seen {brief(repeats)} times: give a whole number")
        counts[_position(sample, space, takes_indices)] += count
    total = counts.total()
    if not total:
        raise InputError("there are none: give at least one")
    return sparse(space, {position: Fraction(count, total) for position, count in counts.items()})
