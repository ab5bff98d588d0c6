"""Search algorithms for `run`. All seek the greatest value, and start from uniform queries.

`ties` says what happens when a new point is exactly as good as the one that it would replace: "move"
to it, or "stay". It has no default, because it can change the sign of a bias.

A space of bit strings holds all those of one length: as tuples, as text, or as the integers 0..2^n - 1.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import product
from typing import Any, Literal, TypeAlias

from exactsearch.errors import InputError
from exactsearch.exact import values
from exactsearch.exact.space import Point, Points, Space, require_count
from exactsearch.exact.strings import all_strings
from exactsearch.exact.values import Value
from exactsearch.runs.protocol import Maximiser, State, Stateful, choose, oracle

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
    """All tuples of this many bits, not listed if they are many. On them, `sum` is the OneMax function."""
    return all_strings(2, values.whole(length, "length", 1))


def _evenly(points: Iterable[Point]) -> Proposal:
    counts = Counter(points)
    shares = {count: Fraction(count, counts.total()) for count in set(counts.values())}
    return {point: shares[count] for point, count in counts.items()}


class _Bits:
    """A space of bit strings, numbered in binary."""

    def __init__(self, space: Space) -> None:
        require_count(space.size, "bit strings to list")
        self.length = len(space).bit_length() - 1
        tuples = list(product((0, 1), repeat=self.length))
        spellings: list[list[Any]] = [
            tuples,
            ["".join(map(str, x)) for x in tuples],
            list(range(len(tuples))),
        ]
        for points in spellings:
            if self.length and set(points) == set(space):
                self.points = [space[space.position(point)] for point in points]
                self.codes = {point: code for code, point in enumerate(self.points)}
                return
        raise InputError(
            f"the space {space} is not all the bit strings of one length: use bit_strings(n) or "
            "range(2**n), or, for a hill climber or Metropolis, give `neighbours`"
        )

    def neighbours(self, point: Point) -> list[Point]:
        return [self.points[self.codes[point] ^ 1 << i] for i in range(self.length)]

    def flips(self, rate: object) -> list[Value]:
        """The chance of each pattern of flips when every bit flips on its own: by default, 1 in n."""
        p = Fraction(1, self.length) if rate is None else values.probability(rate, "rate")
        by_count = [p**d * (1 - p) ** (self.length - d) for d in range(self.length + 1)]
        return [by_count[mask.bit_count()] for mask in range(len(self.points))]


class _Sampler:
    """The state is the set of points that may not be drawn again."""

    def __init__(self, space: Points, *, replace: bool) -> None:
        self.space, self.replace = Space.of(space), replace

    def start(self, info: Any) -> frozenset[Point]:
        return frozenset()

    def propose(self, seen: frozenset[Point]) -> Proposal | None:
        return _evenly(point for point in self.space if point not in seen) or None

    def update(self, seen: frozenset[Point], point: Point, value: Any) -> frozenset[Point]:
        return seen if self.replace else seen | {point}


class _LocalSearch(Maximiser):
    """The state is the current point and its value. A point worse by d is accepted with chance ratio^d."""

    def __init__(self, space: Space, vary: Callable[[Point], Proposal], ties: Ties, ratio: Value = 0) -> None:
        choose("ties", ties, "move", "stay")
        self.space, self.vary, self.moves_on_ties = space, vary, ties == "move"
        self.ratio = None if values.is_zero(ratio) else ratio

    def start(self, info: Any) -> None:
        return None

    def propose(self, state: State) -> Proposal | None:
        return _evenly(self.space) if state is None else self.vary(state[0]) or None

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
        self.bits, self.size, self.moves_on_ties = _Bits(space), size, ties == "move"
        self.flips = self.bits.flips(rate)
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
    around = _Bits(space).neighbours if neighbours is None else oracle(neighbours, space, "neighbourhood")
    return _LocalSearch(space, lambda point: _evenly(around(point)), ties, values.probability(ratio, "ratio"))


def one_plus_one(space: Points, *, ties: Ties, rate: object = None) -> Stateful:
    """The (1+1) EA on bit strings: flip each bit with chance `rate`, 1/n by default, and keep the better."""
    space = Space.of(space)
    bits = _Bits(space)
    flips = bits.flips(rate)

    def mutate(parent: Point) -> Proposal:
        code = bits.codes[parent]
        return {bits.points[code ^ mask]: chance for mask, chance in enumerate(flips)}

    return _LocalSearch(space, mutate, ties)


def genetic(space: Points, *, ties: Ties, population: int = 2, rate: object = None) -> Stateful:
    """The steady-state (mu+1) genetic algorithm on bit strings.

    Uniform queries fill the population. Then two parents are drawn uniformly with replacement, crossed
    uniformly and mutated at `rate`, and the worst of the population and the child is dropped. Among
    equals, "move" ranks the newest first and "stay" the oldest. The current point is the first in rank.
    """
    return _Genetic(Space.of(space), values.whole(population, "population", 1), rate, ties)
