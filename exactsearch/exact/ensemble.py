"""An algorithm's strategy for each information resource, with a distribution over the resources."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from exactsearch.errors import InputError
from exactsearch.exact import counts, values
from exactsearch.exact.dist import Dist, as_dist, counts_of, held, is_sparse, sparse, unchecked
from exactsearch.exact.draws import RETURN_THE_LAW, no_draws
from exactsearch.exact.samples import frequencies
from exactsearch.exact.space import GuessedSpace, Point, Points, Space, Target, brief, count_text, warn
from exactsearch.exact.symbolic import is_symbolic
from exactsearch.exact.values import Value
from exactsearch.progress import counting
from exactsearch.shown import Shown


def _is_row(x: object) -> bool:
    return isinstance(x, Iterable) and not isinstance(x, str) and not is_symbolic(x)


def _shared_space(rows: list[Any]) -> Space | None:
    """The space of the rows that are distributions, or else all the points that rows name.

    It is a guess if the rows name different points, or if plain dicts name only one.
    """
    spaces = {id(row.space): row.space for row in rows if isinstance(row, Dist)}
    named = [dict(row.items()) for row in rows if hasattr(row, "items") and not isinstance(row, Dist)]
    if spaces:
        first, *others = spaces.values()
        agree = all(other.size == first.size for other in others)
        return first if agree else GuessedSpace(first)
    points = {point: None for row in named for point in row}
    if not points:
        return None
    has_full_row = len(named) < len(rows)  # a sequence, which must have a mass for every point
    agree = len(points) > 1 and all(len(row) == len(points) for row in named)
    return Space(points) if agree or has_full_row else GuessedSpace(points)


def _as_row(answer: Any, space: Space) -> Any:
    """A deterministic learner may return its hypothesis, unless that could be a mass for each point."""
    if hasattr(answer, "items"):
        return answer
    point = answer.tolist() if hasattr(answer, "tolist") else answer
    point = tuple(point) if isinstance(point, list) else point
    if point not in space:
        return answer
    if not isinstance(point, tuple) or len(point) != space.size:
        return {point: 1}
    if point[space.position(point)] != 1:  # or else both readings agree
        warn(
            f"the answer {brief(point)} can be read two ways. It is read as a mass for each of the "
            f"{space.size} points, but it is a point too: return a dict, such as {{{brief(point)}: 1}}"
        )
    return answer


def _shows_its_space(answer: Any) -> bool:
    """A function's dict may list only what can happen, unless it lists a mass of 0 too."""
    if isinstance(answer, Dist):
        return answer.space.size > 1
    return not isinstance(answer, Mapping) or any(mass in (0, "0") for mass in answer.values())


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
            rows = [row for _, row in strategies.iterrows()]
            strategies = dict(zip(Space(strategies.index), rows, strict=True))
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
    def over(
        resources: Any,
        strategy: Callable[[Any], Any],
        *,
        space: Points | None = None,
        progress: bool | None = None,
    ) -> "Ensemble":
        """`strategy(f)` for each resource f of a distribution, or of a set whose members count alike.

        Long work shows its progress in a terminal or a notebook. `progress` turns that on or off anywhere.
        """
        law = as_dist(resources) if hasattr(resources, "items") else Dist.uniform(resources)
        with (
            no_draws("the learner or strategy", RETURN_THE_LAW, strategy, law.space),
            counting(law.space, len(law), "resources", progress) as each,
        ):
            answers = {f: strategy(f) for f in each}
            # An answer that is a generator has not run yet.
            answers = {f: list(row) if isinstance(row, Iterator) else row for f, row in answers.items()}
        if space is not None:
            space = Space.of(space)
            answers = {f: _as_row(answer, space) for f, answer in answers.items()}
        elif not any(map(_shows_its_space, answers.values())):
            named = {point: None for answer in answers.values() for point, _ in answer.items()}
            space = GuessedSpace(named) if named else None
        return Ensemble(answers, law, space=space)

    @staticmethod
    def from_samples(samples: Any, space: Points, weights: Any = None) -> "Ensemble":
        """Each resource's strategy is the share that each point has of its row of samples.

        A sample is a point of the space or, unless the points are integers themselves, a point's index.
        """
        points = Space.of(space)
        return Ensemble(frequencies(samples, points), weights, space=points)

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
        if any(map(is_sparse, self.strategies)):
            terms: dict[int, list[Value]] = {}
            for weight, strategy in zip(self.weights, self.strategies, strict=True):
                for position, mass in held(strategy):
                    terms.setdefault(position, []).append(weight * mass)
            return sparse(self.space, {position: values.total(parts) for position, parts in terms.items()})
        rows = [row for row in map(counts_of, self.strategies) if row]
        if len(rows) == len(self) and counts.is_rational(self.weights):
            return unchecked(self.space, counts.mixture(self.weights.masses, rows))
        columns = zip(*self.strategies, strict=True)
        return unchecked(self.space, [values.dot(self.weights, column) for column in columns])

    def successes(self, target: Iterable[Point]) -> tuple[Value, ...]:
        """q(t, f) for each resource f."""
        points = Target(target, self.space)
        return tuple(strategy(points) for strategy in self.strategies)

    def subs(self, parameters: Mapping[Any, object]) -> "Ensemble":
        return Ensemble({f: self[f].subs(parameters) for f in self.resources}, self.weights.subs(parameters))

    def __getitem__(self, resource: Point) -> Dist:
        return self.strategies[self.resources.position(resource)]

    def __len__(self) -> int:
        return len(self.strategies)

    __iter__ = None  # resources or strategies? Name the one that is meant.

    def __repr__(self) -> str:
        return f"<Ensemble of {len(self)} strategies on {count_text(self.space.size)} points>"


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
