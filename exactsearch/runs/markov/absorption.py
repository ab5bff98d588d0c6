"""A chain that ends when it scores a point of the target."""

import math
from collections.abc import Container
from fractions import Fraction
from functools import cached_property
from itertools import zip_longest

from flint import fmpz_mat

from exactsearch.errors import TooLarge
from exactsearch.exact.values import Value
from exactsearch.runs.flow import Flow, Numerators
from exactsearch.runs.markov import linear
from exactsearch.runs.markov.linear import Equations, Row, Solution
from exactsearch.runs.rings import Element, IntegerRing


class Absorption:
    """State i moves to j with chance `rows[i][j] / totals[i]`. The state `hit` stands for every hit.

    That state has an empty row, and so has a state in which the algorithm stops.
    """

    def __init__(self, flow: Flow, inside: Container[int], limit: int, *, lump: bool = True) -> None:
        self.ring, self.limit, self.hit = flow.ring, limit, flow.states
        self.rows: list[Row] = [{} for _ in range(flow.states + 1)]
        self.totals: list[Element] = [1] * len(self.rows)
        for state, outcomes in flow.rows.items():
            row, self.totals[state] = self.rows[state], outcomes.denominator
            for point, weight, successor in zip_longest(
                outcomes.points, outcomes.weights, outcomes.successors
            ):
                j = self.hit if point in inside else successor
                if j is not None:
                    row[j] = row[j] + weight if j in row else weight
        self.start = flow.start
        if lump:
            colours = [state == self.hit for state in range(len(self.rows))]
            classes, (self.rows, self.totals) = linear.lumped(self.ring, self._equations, colours)
            self.hit = classes[self.hit]
            self.start = Numerators(linear.by_class(self.start.entries, classes), self.start.denominator)
        # After so many steps: the mass in each state, with all that has hit so far in `hit`.
        self._latest = 0, self.start

    @property
    def _equations(self) -> Equations:
        return Equations(self.rows, self.totals)

    @cached_property
    def _hopeful(self) -> set[int]:
        """The states from which a hit is possible."""
        hopeful = {self.hit}
        for part in linear.components(self.rows):
            if any(not hopeful.isdisjoint(self.rows[state]) for state in part):
                hopeful.update(part)
        return hopeful

    @property
    def is_certain(self) -> bool:
        """Every state can be reached, so a hit is certain just if it is possible from each."""
        return len(self._hopeful) == len(self.rows)

    def _at_start(self, solution: Solution) -> tuple[Element, Element]:
        top = sum(mass * solution.numerators[state] for state, mass in self.start.entries.items())
        return top, self.start.denominator * solution.denominator

    def probability(self) -> Value:
        if self.is_certain:
            return Fraction(1)
        rows = [row if state in self._hopeful else {} for state, row in enumerate(self.rows)]
        constants = [int(state == self.hit) for state in range(len(rows))]
        chances = linear.solve(self.ring, Equations(rows, self.totals), constants, self.limit)
        return self.ring.value(*self._at_start(chances))

    @cached_property
    def _means(self) -> Solution:
        """m = 1 + Qm, where Q holds the chances of the steps that miss."""
        constants = [0 if state == self.hit else total for state, total in enumerate(self.totals)]
        return linear.solve(self.ring, self._equations, constants, self.limit)

    def mean(self) -> Value:
        return self.ring.value(*self._at_start(self._means)) if self.is_certain else math.inf

    def variance(self) -> Value:
        """The second moments s are 1 + 2Qm + Qs, which is 2m - 1 + Qs."""
        if not self.is_certain:
            return math.inf
        means, scale = self._means
        constants = [total * (2 * mean - scale) for total, mean in zip(self.totals, means, strict=True)]
        constants[self.hit] = 0
        square, below = self._at_start(linear.solve(self.ring, self._equations, constants, self.limit))
        mean, mean_below = self._at_start(self._means)
        return self.ring.value(
            square * mean_below * self.start.denominator - mean * mean * below, mean_below**2 * below
        )

    def hit_within(self, steps: int) -> Value:
        taken, vector = self._latest if self._latest[0] <= steps else (0, self.start)
        while taken < steps and vector.entries.keys() - {self.hit}:
            moved = self._advance(vector)
            taken += 1
            if moved.entries.keys() == vector.entries.keys():  # and so it will be at every later step
                self._foresee(vector, moved, steps - taken)
            vector = moved
        self._latest = taken, vector
        return self.ring.value(vector.entries.get(self.hit, 0), vector.denominator)

    def _foresee(self, before: Numerators, after: Numerators, steps: int) -> None:
        """Refuse now if the remaining steps are too much work."""
        now, last = (max(map(self.ring.bits, vector.entries.values())) for vector in (after, before))
        mean_bits = now + max(0, now - last) * steps // 2
        products = sum(len(self.rows[state]) for state in after.entries)
        overhead = 30 if self._is_dense else 400
        work = steps * products * (overhead + mean_bits // 16)
        if work > linear.WORK_PER_STATE * self.limit:
            raise TooLarge(
                f"the chain is too large to follow for {steps:,} more steps: it has {products:,} "
                "transitions, even with like states lumped. Take fewer steps or a smaller case, or raise "
                f"`limit` to {work // linear.WORK_PER_STATE + 1:,} and wait"
            )

    @cached_property
    def _is_dense(self) -> bool:
        count = len(self.rows)
        return isinstance(self.ring, IntegerRing) and 32**2 <= count**2 <= 12 * sum(map(len, self.rows))

    @cached_property
    def _matrix(self) -> tuple[fmpz_mat, Element]:
        scale = self.ring.lcm(self.totals)
        table = [[0] * len(self.rows) for _ in self.rows]
        table[self.hit][self.hit] = scale
        for state, row in enumerate(self.rows):
            factor = scale // self.totals[state]
            for j, weight in row.items():
                table[j][state] = weight * factor
        return fmpz_mat(table), scale

    def _advance(self, vector: Numerators) -> Numerators:
        if self._is_dense:
            matrix, scale = self._matrix
            masses = [vector.entries.get(state, 0) for state in range(len(self.rows))]
            column = (matrix * fmpz_mat(len(masses), 1, masses)).entries()
            return Numerators({j: x for j, x in enumerate(column) if x}, vector.denominator * scale)
        scale = self.ring.lcm(self.totals[state] for state in vector.entries)
        moved: Row = {}
        for state, mass in vector.entries.items():
            share = mass * (scale // self.totals[state])
            for j, weight in ({state: 1} if state == self.hit else self.rows[state]).items():
                moved[j] = moved[j] + share * weight if j in moved else share * weight
        return Numerators(moved, vector.denominator * scale)
