"""Push probability through a chain, forwards and backwards, over shared denominators."""

from collections import defaultdict
from collections.abc import Collection, Container, Iterable, Iterator
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

from flint import fmpz_mat

from exactsearch.exact.values import Value
from exactsearch.runs.chain import Chain, Transitions
from exactsearch.runs.rings import IntegerRing, Polynomials, Ring


class Numerators(NamedTuple):
    """Numerators by state, or by point. What is absent is 0."""

    entries: dict[int, Any]
    denominator: Any

    def on(self, keys: Iterable[int]) -> "Numerators":
        return Numerators({key: self.entries[key] for key in keys if key in self.entries}, self.denominator)

    def times(self, other: "Numerators") -> "Numerators":
        entries = {key: x * other.entries[key] for key, x in self.entries.items() if key in other.entries}
        return Numerators(entries, self.denominator * other.denominator)


NOTHING = Numerators({}, 1)


def _scaled(row: Transitions, factor: Any) -> Iterable[Any]:
    """A row's weights times a factor. In a long row most weights recur, and share a product."""
    if factor == 1:
        return row.weights
    if len(row.weights) < 8 or not isinstance(row.weights[0], int):
        return [factor * weight for weight in row.weights]
    return map({weight: factor * weight for weight in set(row.weights)}.__getitem__, row.weights)


class Flow:
    """Vectors over states hold only states that go on to make a query: the rest of the mass has stopped."""

    def __init__(self, chain: Chain) -> None:
        rows = {state: row for state, row in enumerate(chain.rows) if row}
        self.ring: Ring = IntegerRing() if chain.rational else Polynomials([chain.start, *rows.values()])
        self.rows = {state: self.ring.row(row) for state, row in rows.items()}
        self.states, self.reached = len(chain.rows), chain.reached
        self.can_stop = len(rows) < self.states
        start = self.ring.row(chain.start)
        self.start = Numerators(dict(zip(start.successors, start.weights, strict=True)), start.denominator)
        transitions = sum(len(row.successors) for row in rows.values())
        self.dense = chain.rational and self.states >= 32 and self.states**2 <= 12 * transitions
        self._lumped: tuple[list[int], Any] = [], None

    def total(self, vector: Numerators) -> Value:
        return self.ring.value(sum(vector.entries.values()), vector.denominator)

    def combine(self, terms: Collection[tuple[Fraction | int, Numerators]]) -> Numerators:
        denominator = self.ring.lcm(c.denominator * vector.denominator for c, vector in terms)
        entries: dict[int, Any] = defaultdict(int)
        for c, vector in terms:
            factor = c.numerator * (denominator // (c.denominator * vector.denominator))
            for key, x in vector.entries.items():
                entries[key] += x * factor
        return Numerators(dict(entries), denominator)

    def _spread(self, vector: Numerators, along: str, only: Container[int] | None = None) -> Numerators:
        scale = self.ring.lcm(self.rows[state].denominator for state in vector.entries)
        entries: dict[int, Any] = defaultdict(int)
        for state, mass in vector.entries.items():
            row = self.rows[state]
            share = mass * (scale // row.denominator)
            for key, part, point in zip(getattr(row, along), _scaled(row, share), row.points, strict=False):
                if only is None or point in only:
                    entries[key] += part
        return Numerators(dict(entries), vector.denominator * scale)

    def scored(self, vector: Numerators) -> Numerators:
        """The mass that the next step scores on each point."""
        if not self.dense or 8 * len(set(vector.entries.values())) > len(vector.entries):
            return self._spread(vector, "points")
        # Rows of equal mass are added up in small integers, before the one long multiplication.
        scale = self.ring.lcm(self.rows[state].denominator for state in vector.entries)
        by_mass: dict[Any, dict[int, Any]] = defaultdict(lambda: defaultdict(int))
        for state, mass in vector.entries.items():
            row, line = self.rows[state], by_mass[mass]
            for point, weight in zip(row.points, _scaled(row, scale // row.denominator), strict=True):
                line[point] += weight
        entries: dict[int, Any] = defaultdict(int)
        for mass, line in by_mass.items():
            for point, weight in line.items():
                entries[point] += mass * weight
        return Numerators(dict(entries), vector.denominator * scale)

    def advance(self, vector: Numerators, only: Container[int] | None = None) -> Numerators:
        """One step, perhaps by `only` the outcomes that score these points."""
        if self.dense and only is None:
            moved = self._multiply(vector)
        else:
            moved = self._spread(vector, "successors", only)
        return moved.on(s for s in moved.entries if s in self.rows) if self.can_stop else moved

    def _multiply(self, vector: Numerators) -> Numerators:
        """States of equal mass move as one. A symmetric problem has few such classes, and keeps to them."""
        matrix, scale = self._matrix
        masses = [vector.entries.get(state, 0) for state in range(self.states)]
        numbers: dict[Any, int] = {}
        classes = [numbers.setdefault(mass, len(numbers)) for mass in masses]
        if self._lumped[0] != classes:
            self._lumped = classes, None  # adding up the columns pays only if the classes come again
        elif 8 * len(numbers) <= self.states:
            if self._lumped[1] is None:
                members = fmpz_mat([[int(c == j) for j in range(len(numbers))] for c in classes])
                self._lumped = classes, matrix * members
            matrix, masses = self._lumped[1], list(numbers)
        moved = (matrix * fmpz_mat(len(masses), 1, masses)).entries()
        return Numerators({state: x for state, x in enumerate(moved) if x}, vector.denominator * scale)

    @cached_property
    def _matrix(self) -> tuple[Any, int]:
        scale = self.ring.lcm(row.denominator for row in self.rows.values())
        table = [[0] * self.states for _ in range(self.states)]
        for state, row in self.rows.items():
            line = table[state]
            for successor, weight in zip(
                row.successors, _scaled(row, scale // row.denominator), strict=False
            ):
                line[successor] += weight
        return fmpz_mat(table).transpose(), scale  # FLINT multiplies by a column twice as fast as by a row

    def forward(self, steps: int) -> Iterator[Numerators]:
        """The mass in each state before the first query, the second, and so on."""
        vector = self.start
        for step in range(steps):
            vector = self.advance(vector) if step else vector
            if not vector.entries:
                return
            yield vector

    def survival(self, steps: int) -> list[Numerators]:
        """Entry r - 1 holds each state's chance of at least r more queries, where `steps` leaves room."""
        chances = [Numerators(dict.fromkeys(self.rows, 1), 1)]
        for more in range(2, steps + 1):
            count = self.reached[min(steps - more, len(self.reached) - 1)]
            later = chances[-1]
            rows = {state: self.rows[state] for state in range(count) if state in later.entries}
            scale = self.ring.lcm(row.denominator for row in rows.values())
            entries = {}
            for state, row in rows.items():
                outcomes = zip(row.successors, row.weights, strict=True)
                if chance := sum(w * later.entries[s] for s, w in outcomes if s in later.entries):
                    entries[state] = chance * (scale // row.denominator)
            chances.append(Numerators(entries, later.denominator * scale))
        return chances
