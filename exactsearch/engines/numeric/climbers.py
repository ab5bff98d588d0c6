"""Many points that each take the best of a few random moves, with a step of their own."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from exactsearch.engines.numeric.landscape import Array

FIRST_STEP, LONGEST_STEP, SHORTEST_STEP = 0.2, 0.5, 1e-10


@dataclass(frozen=True)
class Pace:
    """A step is multiplied by `better`, `level` or `worse`, as the best of a climber's `proposals` turns out.

    With no `level`, a move must gain. `setbacks` is how often a climber takes its best move although that is
    worse. A climber stays where its cost is `enough`. If it `restarts`, so does a step that has run down.
    """

    proposals: int
    better: float = 1
    level: float | None = 1
    worse: float = 1
    setbacks: float = 0
    enough: float = -math.inf
    restarts: bool = False


class Climbers:
    """A climber is a row of `points`. It seeks a low cost."""

    def __init__(self, points: Array, cost: Callable[[Array], Array], rng: Generator) -> None:
        self._cost, self._rng = cost, rng
        self.points, self.costs = points, cost(points)
        self.steps = np.full(len(points), FIRST_STEP)

    def keep(self, rows: list[int]) -> None:
        self.points, self.costs, self.steps = self.points[rows], self.costs[rows], self.steps[rows]

    def ranked(self) -> Array:
        """The points, the best first."""
        return self.points[np.argsort(self.costs, kind="stable")]

    def advance(self, neighbours: Callable[[Array, Array], Array], pace: Pace) -> None:
        """One round. `neighbours` is given all the points and their steps, repeated for each proposal."""
        count = len(self.points)
        tried = neighbours(np.tile(self.points, (pace.proposals, 1)), np.tile(self.steps, pace.proposals))
        costs = self._cost(tried).reshape(pace.proposals, count)
        chosen, cost = costs.argmin(axis=0) * count + np.arange(count), costs.min(axis=0)
        gains = cost < self.costs
        moves = gains if pace.level is None else cost <= self.costs
        if pace.setbacks:
            moves = moves | (self._rng.random(count) < pace.setbacks)
        moves = moves & (self.costs > pace.enough)
        factors = np.where(gains, pace.better, np.where(moves, pace.level or 1, pace.worse))
        self.steps = np.minimum(self.steps * factors, LONGEST_STEP)
        if pace.restarts:
            self.steps[self.steps < SHORTEST_STEP] = FIRST_STEP
        self.points[moves], self.costs[moves] = tried[chosen[moves]], cost[moves]
