"""An algorithm's strategy for each information resource, with a distribution over the resources."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from exactsearch.errors import InputError
from exactsearch.exact import values
from exactsearch.exact.dist import Dist, as_dist, unchecked
from exactsearch.exact.space import Point, Points, Space, brief
from exactsearch.exact.symbolic import is_symbolic
from exactsearch.exact.values import Value
from exactsearch.shown import Shown


def _is_row(x: object) -> bool:
    return isinstance(x, Iterable) and not isinstance(x, str) and not is_symbolic(x)


def _shared_space(rows: list[Any]) -> Space | None:
    """The space of the rows that are distributions, or else all the points that rows name."""
    for row in rows:
        if isinstance(row, Dist):
            return row.space
    named = {point: None for row in rows if hasattr(row, "items") for point, _ in row.items()}
    return Space(named) if named else None


@dataclass(frozen=True, init=False, repr=False)
class Ensemble(Shown):
    """Strategies by resource: a mapping, a sequence or a 2-D array. With no `weights` all count alike.

    It is also a channel from resources to points, with `weights` as its input.
    """

    weights: Dist
    strategies: tuple[Dist, ...]

    def __init__(
        self, strategies: Any, weights: Any = None, *, space: Points | None = None, normalize: bool = False
    ) -> None:
        if not _is_row(strategies):
            raise InputError(f"{brief(strategies)} holds no strategies: give a list or a dict of them")
        if hasattr(strategies, "iterrows"):  # a data frame's items are its columns, not its rows
            strategies = dict(strategies.iterrows())
        named = strategies if isinstance(strategies, Mapping) else dict(enumerate(strategies))
        if not named:
            raise InputError("there are no resources: give at least one strategy")
        points = _shared_space(list(named.values())) if space is None else Space.of(space)
        rows = []
        for name, row in named.items():
            try:
                rows.append(Dist(row, points, normalize=True) if normalize else as_dist(row, points))
            except InputError as problem:
                raise InputError(f"the strategy for resource {brief(name)}: {problem}") from None
            points = rows[0].space
        try:
            law = Dist.uniform(named) if weights is None else Dist(weights, named, normalize=normalize)
        except InputError as problem:
            raise InputError(f"the weights of the resources: {problem}") from None
        object.__setattr__(self, "weights", law)
        object.__setattr__(self, "strategies", tuple(rows))

    @staticmethod
    def over(resources: Any, strategy: Callable[[Any], Any], *, space: Points | None = None) -> "Ensemble":
        """`strategy(f)` for each resource f of a distribution, or of a set whose members count alike."""
        law = as_dist(resources) if hasattr(resources, "items") else Dist.uniform(resources)
        return Ensemble({f: strategy(f) for f in law.space}, law, space=space)

    @property
    def space(self) -> Space:
        return self.strategies[0].space

    @property
    def resources(self) -> Space:
        return self.weights.space

    @cached_property
    def mean(self) -> Dist:
        """The strategy averaged over the resources."""
        if len(self) == 1:
            return self.strategies[0]
        columns = zip(*self.strategies, strict=True)
        return unchecked(self.space, [values.dot(self.weights, column) for column in columns])

    def successes(self, target: Iterable[Point]) -> tuple[Value, ...]:
        """q(t, f) for each resource f."""
        points = [self.space[i] for i in self.space.subset(target)]
        return tuple(strategy(points) for strategy in self.strategies)

    def subs(self, parameters: Mapping[Any, object]) -> "Ensemble":
        return Ensemble({f: self[f].subs(parameters) for f in self.resources}, self.weights.subs(parameters))

    def __getitem__(self, resource: Point) -> Dist:
        return self.strategies[self.resources.position(resource)]

    def __len__(self) -> int:
        return len(self.strategies)

    __iter__ = None  # resources or strategies? Name the one that is meant.

    def __repr__(self) -> str:
        return f"<Ensemble of {len(self)} strategies on {len(self.space)} points>"


def as_ensemble(source: Any) -> Ensemble:
    """An ensemble, what makes one, or a single strategy as an ensemble of one."""
    if isinstance(source, Ensemble):
        return source
    if hasattr(source, "strategy"):
        raise InputError("a run is not yet a distribution: choose its metric with run.strategy()")
    if isinstance(source, Dist) or not _is_row(source):
        return Ensemble([as_dist(source)])
    if hasattr(source, "iterrows"):
        return Ensemble(source)
    entries = dict(source.items()) if hasattr(source, "items") else source
    entries = list(entries) if iter(entries) is entries else entries
    first = next(iter(entries.values() if isinstance(entries, dict) else entries), None)
    return Ensemble(entries if _is_row(first) else [Dist(entries)])
