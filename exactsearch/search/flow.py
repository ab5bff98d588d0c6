"""Push probability through a chain, forwards and backwards, over shared denominators."""

from collections import defaultdict
from collections.abc import Collection, Container, Iterable, Iterator
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

from flint import fmpz_mat

from exactsearch.exact.values import Value
from exactsearch.search.chain import Chain
from exactsearch.search.rings import Integers, Polynomials


class Vector(NamedTuple):
    """Numerators by state, or by point. What is absent is 0."""

    entries: dict[int, Any]
    denominator: Any

    def on(self, keys: Iterable[int]) -> "Vector":
        return Vector({key: self.entries[key] for key in keys if key in self.entries}, self.denominator)

    def times(self, other: "Vector") -> "Vector":
        entries = {key: x * other.entries[key] for key, x in self.entries.items() if key in other.entries}
        return Vector(entries, self.denominator * other.denominator)


NOTHING = Vector({}, 1)


class Flow:
    """Vectors over states hold only states that go on to make a query: the rest of the mass has stopped."""

    def __init__(self, chain: Chain) -> None:
        rows = {state: row for state, row in enumerate(chain.rows) if row}
        self.ring = Integers() if chain.rational else Polynomials([chain.start, *rows.values()])
        self.rows = {state: self.ring.row(row) for state, row in rows.items()}
        self.states, self.reached = len(chain.rows), chain.reached
        self.can_stop = len(rows) < self.states
        start = self.ring.row(chain.start)
        self.start = Vector(dict(zip(start.successors, start.weights, strict=True)), start.denominator)
        transitions = sum(len(row.successors) for row in rows.values())
        self.dense = chain.rational and self.states >= 32 and self.states**2 <= 12 * transitions

    def total(self, vector: Vector) -> Value:
        return self.ring.value(sum(vector.entries.values()), vector.denominator)

    def combine(self, terms: Collection[tuple[Fraction | int, Vector]]) -> Vector:
        denominator = self.ring.lcm(c.denominator * vector.denominator for c, vector in terms)
        entries: dict[int, Any] = defaultdict(int)
        for c, vector in terms:
            factor = c.numerator * (denominator // (c.denominator * vector.denominator))
            for key, x in vector.entries.items():
                entries[key] += x * factor
        return Vector(dict(entries), denominator)

    def _spread(self, vector: Vector, along: str, only: Container[int] | None = None) -> Vector:
        scale = self.ring.lcm(self.rows[state].denominator for state in vector.entries)
        entries: dict[int, Any] = defaultdict(int)
        for state, mass in vector.entries.items():
            row = self.rows[state]
            share = mass * (scale // row.denominator)
            for key, weight, point in zip(getattr(row, along), row.weights, row.points, strict=False):
                if only is None or point in only:
                    entries[key] += share * weight
        return Vector(dict(entries), vector.denominator * scale)

    def scored(self, vector: Vector) -> Vector:
        """The mass that the next step scores on each point."""
        return self._spread(vector, "points")

    def advance(self, vector: Vector, only: Container[int] | None = None) -> Vector:
        """One step, perhaps by `only` the outcomes that score these points."""
        if self.dense and only is None:
            matrix, scale = self._matrix
            masses = fmpz_mat(1, self.states, [vector.entries.get(s, 0) for s in range(self.states)]) * matrix
            moved = Vector({s: x for s, x in enumerate(masses.entries()) if x}, vector.denominator * scale)
        else:
            moved = self._spread(vector, "successors", only)
        return moved.on(s for s in moved.entries if s in self.rows) if self.can_stop else moved

    @cached_property
    def _matrix(self) -> tuple[Any, int]:
        scale = self.ring.lcm(row.denominator for row in self.rows.values())
        table = [[0] * self.states for _ in range(self.states)]
        for state, row in self.rows.items():
            line, factor = table[state], scale // row.denominator
            for successor, weight in zip(row.successors, row.weights, strict=False):
                line[successor] += weight * factor
        return fmpz_mat(table), scale

    def forward(self, steps: int) -> Iterator[Vector]:
        """The mass in each state before the first query, the second, and so on."""
        vector = self.start
        for step in range(steps):
            vector = self.advance(vector) if step else vector
            if not vector.entries:
                return
            yield vector

    def survival(self, steps: int) -> list[Vector]:
        """Entry r - 1 holds each state's chance of at least r more queries, where `steps` leaves room."""
        chances = [Vector(dict.fromkeys(self.rows, 1), 1)]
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
            chances.append(Vector(entries, later.denominator * scale))
        return chances
