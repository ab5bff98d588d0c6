"""Seeded numeric search for a point where a formula holds."""

from __future__ import annotations

from functools import partial

import numpy as np
from numpy.random import Generator

from exactsearch.budget import check_time
from exactsearch.engines.circuit.nodes import Formula
from exactsearch.engines.hunt.equations import Equations
from exactsearch.engines.hunt.space import BlockSpace
from exactsearch.engines.numeric.climbers import Climbers, Pace
from exactsearch.engines.numeric.landscape import Array, Landscape

CLIMBERS = 48
# Level moves are taken, to cross the plateaus of counts.
PACE = Pace(proposals=6, better=1.3, level=0.9, worse=0.6, enough=0, restarts=True)


class Terrain:
    """A formula on a space."""

    def __init__(self, formula: Formula, space: BlockSpace, rng: Generator) -> None:
        self.formula, self.space, self.rng = formula, space, rng
        self.equations = Equations(formula, space)
        self.landscape = Landscape([] if isinstance(formula, bool) else [formula], space.variables)

    def miss(self, points: Array) -> Array:
        check_time()
        if isinstance(self.formula, bool):
            misses = np.full(len(points), float(not self.formula))
        else:
            misses = self.landscape.miss(self.formula, points)
        return np.where(self.space.inside(points), misses, np.inf)

    def structured(self, count: int) -> Array:
        return self.equations.approached(self.space.structured(self.rng, count))

    def _neighbours(self, points: Array, steps: Array, landmarks: Array) -> Array:
        """A move in some coordinates, a rescaling of them, or a move along the line to a landmark."""
        rng, count = self.rng, len(points)
        steps = (steps * np.exp(rng.normal(size=count)))[:, None]
        density = rng.choice([1, 0.5, 1.5 / points.shape[1]], (count, 1))
        noise = rng.normal(size=points.shape) * (rng.random(points.shape) < density)
        towards = landmarks[rng.integers(0, len(landmarks), count)] - points
        kind = rng.random((count, 1))
        moves = np.select(
            [kind < 0.35, kind < 0.6],
            [
                noise * steps * self.space.scale(points),
                points * np.expm1(np.clip(4 * noise * steps, -30, 30)),
            ],
            towards * np.clip(rng.normal(size=(count, 1)) * 2 * steps, -1, 1),
        )
        return self.equations.approached(self.space.projected(points + moves))

    def climb(self, landmarks: Array, rounds: int) -> Array:
        """The climbers' best points, the best first. It stops once a few of them seem to hold."""
        best = landmarks[np.argsort(self.miss(landmarks), kind="stable")]
        ranks = np.unique(np.geomspace(1, len(best), CLIMBERS // 2).astype(int) - 1)
        starts = self.equations.approached(self.space.random(self.rng, CLIMBERS - len(ranks)))
        climbers = Climbers(np.vstack([best[ranks], starts]), self.miss, self.rng)
        for _ in range(rounds):
            if (climbers.costs == 0).sum() >= CLIMBERS // 4:
                break
            around = np.vstack([landmarks, np.tile(climbers.points, (4, 1))])
            climbers.advance(partial(self._neighbours, landmarks=around), PACE)
        return climbers.ranked()

    def wander(self, points: Array, rounds: int, count: int) -> Array:
        """Points spread through the part of the space where the formula seems to hold, drifting to small
        numbers.
        """
        landmarks = self.space.structured(self.rng, 64)
        walkers = points[np.arange(count) % len(points)]
        for _ in range(rounds):
            tried = self._neighbours(walkers, 10 ** self.rng.uniform(-3, 0.3, count), landmarks)
            factors = np.exp(-(10 ** self.rng.uniform(-2, 1.5, (count, 1))))
            smaller = self.space.projected(np.where(self.space.is_mass, tried, tried * factors))
            for moved in (tried, smaller)[: 1 + self.space.is_unbounded]:
                holds = self.miss(moved) == 0
                walkers[holds] = moved[holds]
        return walkers
