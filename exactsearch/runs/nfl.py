"""No Free Lunch: over a family of targets, and over functions from a space X to values Y.

A function is the tuple of its values in the order of the space, a mapping or a callable. Where functions
are asked for, give a set of them, whose members count alike, or a distribution over them.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, product
from typing import Any, NamedTuple

from exactsearch.errors import InputError
from exactsearch.exact import values
from exactsearch.exact.dist import Dist, as_dist, collect
from exactsearch.exact.space import Point, Points, Space, Target, require_count
from exactsearch.exact.values import Value
from exactsearch.runs.learners import functions
from exactsearch.runs.runs import run, run_over
from exactsearch.runs.training import table

__all__ = [
    "algorithms",
    "closed_sets",
    "free_lunch",
    "functions",
    "is_closed",
    "separate",
    "total_success",
    "traces",
]


@dataclass(frozen=True)
class InOrder:
    """The algorithm that queries these points in turn, and starts again after the last."""

    points: tuple[Point, ...]

    def start(self, info: Any) -> int:
        return 0

    def propose(self, turn: int) -> dict[Point, int]:
        return {self.points[turn]: 1}

    def update(self, turn: int, point: Point, value: Any) -> int:
        return (turn + 1) % len(self.points)


@dataclass(frozen=True)
class DecisionTree:
    """The algorithm that queries `point`, and goes on as the branch for the value that it sees."""

    point: Point
    branches: tuple[tuple[Any, "DecisionTree | None"], ...]

    def __call__(self, history: Sequence[tuple[Point, Any]]) -> dict[Point, int] | None:
        if not history:
            return {self.point: 1}
        for value, branch in self.branches:
            if value == history[0][1]:
                return branch(history[1:]) if branch else None
        raise InputError(f"the algorithm has no branch for the value {history[0][1]!r}: add it to the values")


class FreeLunch(NamedTuple):
    """Two algorithms that never revisit a point, and a `trace` of values that `better` sees more often."""

    better: InOrder
    worse: InOrder
    trace: tuple[Any, ...]
    chances: tuple[Value, Value]


def total_success(
    algorithm: Any, space: Points, family: Iterable[Iterable[Point]], resources: Any, **options: Any
) -> Value:
    """The sum of the success over every target of the family and every resource.

    No Free Lunch says that it is the same for all algorithms, if the family is closed under permutation.
    `options`, such as `steps` and `metric`, go to `run_over`.
    """
    if isinstance(resources, Dist) or "weights" in options:
        raise InputError("the sum counts every resource once: give a list of them, with no weights")
    ensemble = run_over(algorithm, space, resources, **options)
    return values.total(q for t in _distinct(family, ensemble.space) for q in ensemble.successes(t))


def _distinct(family: Iterable[Iterable[Point]], space: Space) -> set[Target]:
    return {Target(t, space) for t in family}


def separate(family: Iterable[Iterable[Point]], space: Points) -> tuple[InOrder, InOrder] | None:
    """The algorithms of greatest and least total success on a family, or None if all algorithms tie.

    The total weighs each point's mass by the number of targets that it lies in, so they all tie just
    when that number is the same for every point. Closure under permutation is enough, but not needed.
    """
    space = Space.of(space)
    cover = Counter(point for t in _distinct(family, space) for point in t)
    most, least = max(space, key=cover.__getitem__), min(space, key=cover.__getitem__)
    return None if cover[most] == cover[least] else (InOrder((most,)), InOrder((least,)))


def algorithms(space: Points, outputs: Points) -> tuple[DecisionTree, ...]:
    """Every deterministic algorithm that queries each point once, on functions with these values."""
    space, outputs = Space.of(space), Space.of(outputs)
    count = 1
    for left in range(1, len(space) + 1):
        count = left * count ** min(len(outputs), 64)
        require_count(count, "algorithms")

    def trees(left: tuple[Point, ...]) -> Iterator[DecisionTree]:
        for point in left:
            rest = tuple(x for x in left if x != point)
            onward: list[DecisionTree | None] = [*trees(rest)] or [None]
            for branches in product(onward, repeat=len(outputs)):
                yield DecisionTree(point, tuple(zip(outputs, branches, strict=True)))

    return tuple(trees(space.points))


def _law(given: Any, space: Points | None) -> tuple[dict[tuple[Any, ...], Value], Space]:
    """The chance of each possible function, by its tuple of values."""
    weighted = as_dist(given).items() if hasattr(given, "items") else [(f, None) for f in given]
    if not weighted:
        raise InputError("there are no functions: give at least one")
    first = weighted[0][0]
    if space is None and callable(first):
        raise InputError("a callable does not say where it is defined: give `space`")
    points = Space.of(space if space is not None else first if isinstance(first, Mapping) else len(first))
    tables = [(table(f, points), chance) for f, chance in weighted]
    law = collect(tables) if hasattr(given, "items") else Dist.uniform(dict(tables))
    return {f: law[f] for f in law.support}, points


def traces(algorithm: Any, given: Any, space: Points | None = None, *, steps: int) -> Dist:
    """The distribution of the sequence of values that an algorithm sees on a random function.

    Every measure of performance that ignores where the values came from is a function of it.
    """
    law, points = _law(given, space)
    return collect(
        (tuple(f[points.position(x)] for x in path), chance * share)
        for f, chance in law.items()
        for path, share in run(algorithm, points, f, steps=steps).paths().items()
    )


def _asymmetry(law: Mapping[tuple[Any, ...], Value], size: int) -> int | None:
    """An i such that swapping points i and i + 1 changes the law. Such swaps generate every permutation."""
    for i, f in product(range(size - 1), law):
        if not values.is_zero(law[f] - law.get((*f[:i], f[i + 1], f[i], *f[i + 2 :]), 0)):
            return int(i)
    return None


def is_closed(given: Any, space: Points | None = None) -> bool:
    """Whether a set of functions is closed under permutation, or a distribution unchanged by it."""
    law, points = _law(given, space)
    return _asymmetry(law, len(points)) is None


def free_lunch(given: Any, space: Points | None = None) -> FreeLunch | None:
    """Two algorithms that never revisit and see different values on these functions, if any two do."""
    law, points = _law(given, space)
    i = _asymmetry(law, len(points))
    if i is None:
        return None
    # The two orders tell the functions apart by the last step at the latest.
    rest = [j for j in range(len(points)) if j not in (i, i + 1)]
    orders = [i, i + 1, *rest], [i + 1, i, *rest]
    for steps in range(1, len(points) + 1):
        seen = [collect((tuple(f[j] for j in order[:steps]), w) for f, w in law.items()) for order in orders]
        for trace in (*seen[0].space, *seen[1].space):
            first, second = (P[trace] if trace in P.space else values.read(0) for P in seen)
            if values.sign(first - second) > 0:
                better, worse = (InOrder(tuple(points[j] for j in order)) for order in orders)
                return FreeLunch(better, worse, trace, (first, second))
    raise AssertionError("a swap that changes the law changes the full trace")


def closed_sets(space: Points, outputs: Points) -> Iterator[frozenset[tuple[Any, ...]]]:
    """Every set of functions that is closed under permutation and not empty: the unions of orbits."""
    space, outputs = Space.of(space), Space.of(outputs)
    orbits: dict[tuple[int, ...], list[tuple[Any, ...]]] = {}
    for f in functions(space, outputs):
        orbits.setdefault(tuple(sorted(map(outputs.position, f))), []).append(f)
    return (
        frozenset(f for orbit in chosen for f in orbit)
        for count in range(1, len(orbits) + 1)
        for chosen in combinations(orbits.values(), count)
    )
