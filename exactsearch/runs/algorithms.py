"""Search algorithms for `run`. All seek the greatest value, and start from uniform queries.

`ties` says what happens when a new point is exactly as good as the one that it would replace: "move"
to it, or "stay". It has no default, because it can change the sign of a bias.

A space of bit strings holds all those of one length: as tuples, as text, or as the integers 0..2^n - 1.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal, TypeAlias

from exactsearch.exact import values
from exactsearch.exact.space import Point, Points, Space
from exactsearch.exact.strings import all_strings
from exactsearch.exact.values import Value
from exactsearch.runs.bits import Bits, Mutation
from exactsearch.runs.protocol import Maximiser, State, Stateful, Symmetric, choose, oracle

__all__ = [
    "bit_strings",
    "genetic",
    "hill_climber",
    "metropolis",
    "one_plus_one",
    "uniform",
    "without_replacement",
]

Ties: TypeAlias = Literal["move", "stay"]
Neighbours: TypeAlias = Callable[[Point], Iterable[Point]] | Mapping[Point, Iterable[Point]]
Proposal: TypeAlias = dict[Point, Value]


def bit_strings(length: int) -> Sequence[tuple[int, ...]]:
    """All tuples of this many bits, not listed if they are too many. On them, `sum` is OneMax."""
    return all_strings(2, values.whole(length, "length", 1))


def _evenly(points: Iterable[Point]) -> Proposal:
    counts = Counter(points)
    shares = {count: Fraction(count, counts.total()) for count in set(counts.values())}
    return {point: shares[count] for point, count in counts.items()}


class _Independent:
    """Every query is drawn from one distribution."""

    def __init__(self, proposal: Proposal) -> None:
        self.proposal = proposal

    def start(self, info: Any) -> None:
        return None

    def propose(self, state: None) -> Proposal:
        return self.proposal

    def update(self, state: None, point: Point, value: Any) -> None:
        return None


class _Sampler(Symmetric):
    """The state is the set of points that may not be drawn again."""

    def __init__(self, space: Points, *, replace: bool) -> None:
        self.space, self.replace = Space.of(space), replace

    def start(self, info: Any) -> frozenset[Point]:
        return frozenset()

    def propose(self, seen: frozenset[Point]) -> Proposal | None:
        return _evenly(point for point in self.space if point not in seen) or None

    def update(self, seen: frozenset[Point], point: Point, value: Any) -> frozenset[Point]:
        return seen if self.replace else seen | {point}

    def on_ones(self, bits: Bits) -> Stateful | None:
        return _Independent(bits.uniform_ones()) if self.replace else None


@dataclass(eq=False, repr=False)
class LocalSearch(Maximiser, Symmetric):
    """The state is the current point and its value. A point worse by d is accepted with chance ratio^d.

    `vary_ones` is what `vary` does to the number of ones, if it treats all bits alike. The first query
    is uniform, unless `first` is given.
    """

    space: Space
    vary: Callable[[Point], Proposal]
    vary_ones: Callable[[int], Proposal] | None
    ties: Ties
    ratio: Value | None = None
    first: Proposal | None = None
    mutation: Mutation | None = None  # if `vary` is its `offspring`

    def __post_init__(self) -> None:
        choose("ties", self.ties, "move", "stay")
        self.moves_on_ties = self.ties == "move"

    def on_ones(self, bits: Bits) -> Stateful | None:
        if self.vary_ones is None:
            return None
        levels = Space(bits.length + 1)
        return LocalSearch(levels, self.vary_ones, None, self.ties, self.ratio, bits.uniform_ones())

    def start(self, info: Any) -> None:
        return None

    def propose(self, state: State) -> Proposal | None:
        if state is None:
            return self.first or _evenly(self.space)
        return self.vary(state[0]) or None

    def update(self, state: State, point: Point, value: Any) -> State:
        if state is None or (value >= state[1] if self.moves_on_ties else value > state[1]):
            return point, value
        if self.ratio is None or value == state[1]:
            return state
        accepted = values.power(self.ratio, values.read(state[1]) - values.read(value))
        return {(point, value): accepted, state: 1 - accepted}

    def current(self, state: State) -> Point:
        return state[0]


class _Genetic(Maximiser):
    """The state is the population, as (point, value) pairs with the best first."""

    def __init__(self, space: Space, size: int, rate: object, ties: Ties) -> None:
        choose("ties", ties, "move", "stay")
        self.bits, self.size, self.moves_on_ties = Bits(space), size, ties == "move"
        self.flips = Mutation(self.bits, rate).flips
        self.children: dict[tuple[int, ...], Proposal] = {}

    def start(self, info: Any) -> State:
        return ()

    def propose(self, population: State) -> Proposal:
        if len(population) < self.size:
            return _evenly(self.bits.points)
        parents = tuple(sorted(self.bits.codes[point] for point, _ in population))
        if parents not in self.children:
            masks = range(len(self.flips))
            crossed = _evenly(a & mask | b & ~mask for a in parents for b in parents for mask in masks)
            self.children[parents] = {
                point: values.dot(crossed.values(), [self.flips[code ^ child] for child in crossed])
                for point, code in self.bits.codes.items()
            }
        return self.children[parents]

    def update(self, population: State, point: Point, value: Any) -> State:
        rank = sum(old > value if self.moves_on_ties else old >= value for _, old in population)
        return (*population[:rank], (point, value), *population[rank:])[: self.size]

    def current(self, population: State) -> Point:
        return population[0][0]


def uniform(space: Points) -> Stateful:
    """Uniform sampling with replacement."""
    return _Sampler(space, replace=True)


def without_replacement(space: Points) -> Stateful:
    """Uniform sampling of the points not yet seen. It stops when there are none."""
    return _Sampler(space, replace=False)


def hill_climber(space: Points, *, ties: Ties, neighbours: Neighbours | None = None) -> Stateful:
    """Query a uniform neighbour of the current point, and move there if it is better.

    By default the neighbours of a bit string differ from it in one bit. At a point with none, it stops.
    """
    return metropolis(space, 0, ties=ties, neighbours=neighbours)


def metropolis(space: Points, ratio: object, *, ties: Ties, neighbours: Neighbours | None = None) -> Stateful:
    """A hill climber that also moves to a point worse by d, with chance ratio^d: ratio is exp(-1/T)."""
    space = Space.of(space)
    accepts = values.probability(ratio, "ratio")
    accepts = None if values.is_zero(accepts) else accepts
    if neighbours is None:
        bits = Bits(space)
        return LocalSearch(space, lambda x: _evenly(bits.neighbours(x)), bits.neighbours_ones, ties, accepts)
    around = oracle(neighbours, space, "neighbourhood")
    return LocalSearch(space, lambda point: _evenly(around(point)), None, ties, accepts)


def one_plus_one(space: Points, *, ties: Ties, rate: object = None) -> Stateful:
    """The (1+1) EA on bit strings: flip each bit with chance `rate`, 1/n by default, and keep the better."""
    space = Space.of(space)
    mutation = Mutation(Bits(space), rate)
    return LocalSearch(space, mutation.offspring, mutation.offspring_ones, ties, mutation=mutation)


def genetic(space: Points, *, ties: Ties, population: int = 2, rate: object = None) -> Stateful:
    """The steady-state (mu+1) genetic algorithm on bit strings.

    Uniform queries fill the population. Then two parents are drawn uniformly with replacement, crossed
    uniformly and mutated at `rate`, and the worst of the population and the child is dropped. Among
    equals, "move" ranks the newest first and "stay" the oldest. The current point is the first in rank.
    """
    return _Genetic(Space.of(space), values.whole(population, "population", 1), rate, ties)
