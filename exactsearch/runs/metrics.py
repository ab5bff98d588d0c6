"""Metrics of success. A metric maps a run's length to a weight for each of its queries."""

from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from fractions import Fraction
from typing import Any, TypeAlias

from exactsearch.errors import InputError
from exactsearch.exact import values
from exactsearch.exact.dist import Dist, read_masses
from exactsearch.exact.space import brief
from exactsearch.exact.values import Value

__all__ = ["discounted", "final_query", "mixture", "per_query", "query"]

Metric: TypeAlias = Callable[[int], Iterable[Any]] | Sequence[Any]


def per_query(length: int) -> list[Fraction]:
    """Every query counts alike."""
    return [Fraction(1, length)] * length


def final_query(length: int) -> list[int]:
    """Only the last query counts."""
    return [0] * (length - 1) + [1]


def query(step: int) -> Metric:
    """Only this query counts, the first being 1. In a run that stops sooner, the last one does."""
    step = values.whole(step, "step", 1)
    return lambda length: [int(i == min(step, length)) for i in range(1, length + 1)]


def discounted(ratio: object) -> Metric:
    """Each query counts `ratio` times as much as the one before."""
    if values.is_negative(factor := values.read(ratio)):
        raise InputError(f"ratio is {values.text(factor)}: give a number that is at least 0")
    return lambda length: Dist([factor**i for i in range(length)], normalize=True)


def mixture(parts: Mapping[Any, object] | Iterable[tuple[Metric, object]]) -> Metric:
    """The mean of several metrics, given as a dict or as pairs of a metric and its share."""
    pairs = list(parts.items() if isinstance(parts, Mapping) else parts)
    fix = "a combination that is not convex can be tested with decompose"
    shares = read_masses(range(len(pairs)), [share for _, share in pairs], fix=fix)

    def mixed(length: int) -> list[Value]:
        columns = zip(*(weights(metric, length) for metric, _ in pairs), strict=True)
        return [values.dot(shares, column) for column in columns]

    return mixed


def weights(metric: Metric, length: int) -> tuple[Value, ...]:
    """A metric's weights for a run of this length, checked."""
    given = metric(length) if callable(metric) and not isinstance(metric, Dist) else metric
    where = f"the metric's weights for a run of length {length}"
    if isinstance(given, str | Mapping | Set) or not isinstance(given, Iterable):
        raise InputError(f"{where} are {brief(given)}: give a list of them, or a function such as per_query")
    entries = list(given)
    if len(entries) != length:
        raise InputError(f"{where} number {len(entries)}: give a function from a length to that many weights")
    try:
        return read_masses(
            range(1, length + 1), entries, fix="for a ratio of weights, divide each by their sum"
        )
    except InputError as problem:
        raise InputError(f"{where}: {problem}") from None
