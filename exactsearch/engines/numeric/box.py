"""A product of intervals and simplices, with one point in each row of an array."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from exactsearch.engines.numeric.landscape import Array

LARGEST = 1e100


class Box:
    """Each column runs from `low` to `high`. The columns in each of `simplices` are masses that sum to 1."""

    def __init__(self, low: Sequence[float], high: Sequence[float], simplices: Sequence[slice]) -> None:
        self.low, self.high = np.array(low, dtype=float), np.array(high, dtype=float)
        self.simplices = simplices
        self.sums = np.zeros((len(simplices), len(low)))  # a row for the total of each simplex
        for row, columns in zip(self.sums, simplices, strict=True):
            row[columns] = 1
        self.is_mass: Array = np.asarray(self.sums.any(axis=0))
        self._least, self._most = np.maximum(self.low, -LARGEST), np.minimum(self.high, LARGEST)

    def scale(self, points: Array) -> Array:
        """The length of a large step in each coordinate."""
        return np.asarray(np.minimum(self.high - self.low, 4 * (1 + abs(points))))

    def projected(self, points: Array) -> Array:
        """Nearby points in the closure of the box."""
        points = np.clip(np.where(np.isnan(points), 0.0, points), self._least, self._most)
        for columns in self.simplices:
            masses = points[:, columns]
            masses[masses.sum(axis=1) == 0] = 1
            masses /= masses.sum(axis=1, keepdims=True)
        return points
