"""Simple multiples of some terms that keep a sum from being negative at any sample point."""

from __future__ import annotations

import math
from collections.abc import Sequence
from fractions import Fraction

import highspy
import numpy as np

from exactsearch.budget import spend
from exactsearch.prover.guide.floats import Array

MAX_WEIGHT = 64.0
MAX_USED = 20  # of the weights
MAX_FIXED = 14
ROWS_AT_A_TIME = 60
DENOMINATORS = (1, 2, 4, 3, 6, 8, 12, 16)
SLACK = 1e-7  # as a share of the sizes of a row


class Weights:
    """The least weights x such that each row r of a table has r[0] + r[1:] x >= 0. Rows join as they fail."""

    def __init__(self, table: Array, costs: Sequence[float]) -> None:
        self._table = table / np.maximum(np.abs(table).max(axis=1, keepdims=True), 1e-12)
        self._size, self._costs = len(costs), costs
        self._solver = highspy.Highs()
        self._solver.setOptionValue("output_flag", False)
        self._solver.setOptionValue("threads", 1)
        self._solver.setOptionValue("presolve", "off")
        self._solver.setOptionValue("simplex_iteration_limit", 5_000)
        count = 2 * self._size  # each weight is a difference of two that are not negative
        self._solver.addVars(count, np.zeros(count), np.full(count, MAX_WEIGHT))
        self._solver.changeColsCost(count, np.arange(count), np.array([*costs, *costs]))

    def _margins(self, weights: Array) -> Array:
        return self._table[:, 0] + self._table[:, 1:] @ weights

    def _solve(self, weights: Array, rounds: int = 20) -> Array | None:
        for _ in range(rounds):
            spend(self._size)
            margins = self._margins(weights)
            failing = [i for i in np.argsort(margins)[:ROWS_AT_A_TIME] if margins[i] < -10 * SLACK]
            for row in self._table[failing]:
                entries = np.concatenate([row[1:], -row[1:]])
                self._solver.addRow(
                    -row[0], highspy.kHighsInf, len(entries), np.arange(len(entries)), entries
                )
            self._solver.run()
            if self._solver.getModelStatus() != highspy.HighsModelStatus.kOptimal:
                return None
            parts = np.array(self._solver.getSolution().col_value)
            weights = parts[: self._size] - parts[self._size :]
            if self._margins(weights).min() >= -10 * SLACK:
                return weights
        return None

    def _rounded(self, weights: Array) -> list[Fraction] | None:
        for denominator in DENOMINATORS:
            numerators = np.rint(weights * denominator)
            if self._margins(numerators / denominator).min() >= -SLACK:
                return [Fraction(int(x), denominator) for x in numerators]
        return None

    def simplest(self) -> list[Fraction] | None:
        """The least weights are rounded. While that fails, the heaviest is fixed at a simple value nearby."""
        weights, free = self._solve(np.zeros(self._size)), np.full(self._size, True)
        for _ in range(MAX_FIXED):
            if weights is None or (rounded := self._rounded(weights)) is not None:
                return None if weights is None else rounded
            if (np.abs(weights) > 1e-6).sum() > MAX_USED:  # so many only fill the gaps between the samples
                return None
            j = int(np.argmax(np.abs(weights) * free))
            free[j] = False
            weights = self._fixed(j, weights)
        return None

    def _fixed(self, j: int, weights: Array) -> Array | None:
        for denominator in (1, 2, 4):
            ends = {math.floor(weights[j] * denominator), math.ceil(weights[j] * denominator)}
            for value in sorted((x / denominator for x in ends), key=lambda x: abs(x - weights[j])):
                for place, part in ((j, max(value, 0.0)), (j + self._size, max(-value, 0.0))):
                    self._solver.changeColBounds(place, part, part)
                if (found := self._solve(weights)) is not None:
                    return found
        return None
