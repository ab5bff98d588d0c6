"""Whether a metric of success is the mass that one distribution gives to the target."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations
from typing import Any

from exactsearch.errors import InputError
from exactsearch.exact import values
from exactsearch.exact.dist import Dist, unchecked
from exactsearch.exact.draws import no_draws
from exactsearch.exact.space import Points, Space, Target, brief, require_count
from exactsearch.exact.values import Value


@dataclass(frozen=True)
class Decomposition:
    """The `vector` of a decomposable metric, or else the fewest and smallest `targets` that break it."""

    vector: Dist | None
    targets: tuple[Target, ...] = ()
    reason: str | None = None

    def __bool__(self) -> bool:
        return self.vector is not None


def decompose(metric: Callable[[Target, Any], object], space: Points, resource: Any = None) -> Decomposition:
    """Test `metric(t, resource)` on every target t that is not empty.

    Only the scores of single points can be the vector, so the test is whether they are a distribution
    and add up to the score of every larger target.
    """
    space = Space.of(space)
    require_count(2 ** len(space), "targets")
    with no_draws("the metric", "return its expected value", metric, resource):
        return _decomposition(metric, space, resource)


def _decomposition(metric: Callable[[Target, Any], object], space: Space, resource: Any) -> Decomposition:
    def score(target: Target) -> Value:
        given = metric(target, resource)
        try:
            return values.read(int(given) if isinstance(given, bool) else given)
        except InputError as problem:
            raise InputError(f"the metric on the target {_name(target)}: {problem}") from None

    singles = {point: Target({point}, space) for point in space}
    vector = unchecked(space, [score(target) for target in singles.values()])
    for size in range(2, len(space) + 1):
        for points in combinations(space, size):
            target = Target(set(points), space)
            if not values.is_zero((whole := score(target)) - vector(target)):
                parts = " + ".join(values.text(vector[point]) for point in points)
                reason = f"{_name(target)} scores {values.text(whole)}, but its points score {parts}"
                return Decomposition(None, (*(singles[point] for point in points), target), reason)
    for point, mass in vector.items():
        if values.is_negative(mass):
            reason = f"{_name(singles[point])} scores {values.text(mass)}, which is negative"
            return Decomposition(None, (singles[point],), reason)
    everything = Target(space, space)
    if not values.is_zero(vector(everything) - 1):
        return Decomposition(None, (everything,), f"the whole space scores {values.text(vector(everything))}")
    return Decomposition(vector)


def _name(target: Target) -> str:
    return f"{{{', '.join(map(brief, target))}}}"
