"""A circuit in floats, at many points at once: one point a row, one variable a column."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import lru_cache, reduce
from itertools import combinations
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from exactsearch.engines.circuit.nodes import SIGNS, Node, nodes_under
from exactsearch.errors import TooLarge
from exactsearch.exact import real

Array: TypeAlias = NDArray[Any]

ROUNDING = 2e-14  # a sum this much smaller than its terms is taken for an exact tie
TIE = 1e-30  # the miss of a strict inequality at a tie
MAX_SUBSETS = 13_000


def approximate(x: Any) -> float:
    """A finite number stays finite, even beyond the range of floats."""
    if isinstance(x, float) or (isinstance(x, int) and abs(x) < 2**53):
        return float(x)
    return min(max(float(real.ball(x)), -1e300), 1e300)


def _snapped(total: Array, magnitude: Array) -> Array:
    return np.where(np.abs(total) < ROUNDING * magnitude, 0.0, total)


def _log(x: Array) -> Array:
    return np.log(np.where(x > 0, x, 1.0))


@lru_cache(maxsize=8)
def _incidence(n: int, k: int) -> Array:
    return np.array([[i in chosen for i in range(n)] for chosen in combinations(range(n), k)], dtype=float)


def _count(data: tuple[int, bool], base: Array, *weights: Array) -> Array:
    table, members = np.array(weights), _incidence(len(weights), data[0])
    margin = ROUNDING * (np.abs(base) + np.abs(table).sum(axis=0))
    floor = margin - base if data[1] else -margin - base
    compare = np.greater if data[1] else np.greater_equal
    counts = [compare(members[i : i + 256] @ table, floor).sum(axis=0) for i in range(0, len(members), 256)]
    return np.sum(counts, axis=0, dtype=float)  # type: ignore[no-any-return]


def _top(k: int, *terms: Array) -> Array:
    if k == 1:
        return reduce(np.maximum, terms)
    return np.asarray(np.sort(terms, axis=0)[-k:].sum(axis=0))


def _volume(strict: bool, *heights: Array) -> Array:
    """Varsi's recurrence, on runs of the sorted heights."""
    h = np.sort(heights, axis=0)
    share = (h > 0 if strict else h >= 0).astype(float)
    for gap in range(1, len(h)):
        low, high = h[:-gap], h[gap:]
        mixed = (high * share[1:] - low * share[:-1]) / (high - low)
        share = np.where((low == 0) & (high == 0), float(not strict), np.where(low >= 0, 1.0, mixed))
        share = np.where((low < 0) & (high <= 0), 0.0, share)
    return share[0]  # type: ignore[no-any-return]


_MEANINGS: dict[str, Callable[..., Any]] = {
    "mul": lambda _, a, b: a * b,
    "inv": lambda _, x: np.where(x == 0, 0.0, 1 / x),
    "ln": lambda _, x: _log(x),
    "xlnx": lambda _, x: x * _log(x),
    "exp": lambda _, x: np.exp(x),
    "floor": lambda _, x: np.floor(x + ROUNDING * np.abs(x)),
    "root": lambda degree, x: np.maximum(x, 0) ** (1 / degree),
    "ite": lambda _, condition, a, b: np.where(condition, a, b),
    "top": _top,
    "subsets": _count,
    "volume": _volume,
    "pos": lambda _, x: x > 0,
    "nonneg": lambda _, x: x >= 0,
    "zero": lambda _, x: x == 0,
    "and": lambda _, *parts: np.all(parts, axis=0),
    "or": lambda _, *parts: np.any(parts, axis=0),
    "not": lambda _, part: ~part,
}


class Landscape:
    """Some nodes of a circuit, as functions of the variables.

    A comparison or a floor that is within `tie` of its edge is taken to be on it.
    """

    def __init__(self, roots: Sequence[Node], variables: Sequence[Node], tie: float = 0) -> None:
        self._variables, self._tie = variables, tie
        self._bits = [x for x in variables if x.op == "bit"]
        self._nodes = [node for node in nodes_under(*roots) if node.op not in ("var", "bit")]
        self._operands = {
            node: [a if isinstance(a, Node) else approximate(a) for a in node.args] for node in self._nodes
        }
        self._weights = {
            node: (approximate(node.data[0]), np.array([approximate(c) for c in node.data[1]]))
            for node in self._nodes
            if node.op == "lin"
        }
        counts = [math.comb(len(node.args) - 1, node.data[0]) for node in self._nodes if node.op == "subsets"]
        if max(counts, default=0) > MAX_SUBSETS:
            raise TooLarge("a count over too many subsets to search")
        self.cost = len(variables) + sum(len(node.args) for node in self._nodes) + sum(counts) // 8

    def values(self, points: Array) -> dict[Node, Array]:
        known = dict(zip(self._variables, np.ascontiguousarray(points.T), strict=True))
        for bit in self._bits:
            known[bit] = known[bit] > 0.5
        with np.errstate(all="ignore"):
            for node, operands in self._operands.items():
                args = [known[a] if isinstance(a, Node) else np.full(len(points), a) for a in operands]
                known[node] = self._value(node, args)
        return known

    def _value(self, node: Node, args: list[Array]) -> Array:
        if node.op == "lin":
            constant, weights = self._weights[node]
            if constant == 0 and len(args) == 1:  # nothing can cancel
                return np.asarray(weights[0] * args[0])
            table = np.array(args)
            return _snapped(constant + weights @ table, abs(constant) + abs(weights) @ abs(table))
        if self._tie and node.op in SIGNS:
            args = [np.where(abs(args[0]) <= self._tie, 0.0, args[0])]
        elif self._tie and node.op == "floor":
            args = [args[0] + self._tie]
        value: Array = _MEANINGS[node.op](node.data, *args)
        return value

    def miss(self, formula: Node, points: Array) -> Array:
        """0 where the formula seems to hold, and elsewhere the slack that keeps it from holding."""
        known = self.values(points)
        distances: dict[tuple[Node, bool], Array] = {}

        def distance(node: Node, wanted: bool) -> Array:
            if (node, wanted) not in distances:
                if node.op == "not":
                    result = distance(node.args[0], not wanted)
                elif node.op == "bit":
                    result = (known[node] != wanted).astype(float)
                elif node.op in SIGNS:
                    x = known[node.args[0]]
                    if node.discrete and not wanted:  # a whole count fails to be >= 0 only at -1
                        x = x + 1
                    result = np.where(np.isnan(x), np.inf, np.where(known[node] == wanted, 0.0, abs(x) + TIE))
                else:
                    parts = [distance(a, wanted) for a in node.args]
                    result = (np.sum if (node.op == "and") == wanted else np.min)(parts, axis=0)
                distances[node, wanted] = result
            return distances[node, wanted]

        with np.errstate(all="ignore"):
            misses = distance(formula, True)
        for node in self._nodes:
            if node.op == "exp":  # past the range of floats, nothing can be told
                misses = np.where(abs(known[node.args[0]]) < 700, misses, np.inf)
        return misses
