"""A circuit at many grid points at once, exactly.

Each array comes with a bound on its magnitude, worked out beforehand. It is in int64 while the bound fits,
and in Python integers past that.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache, reduce
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from exactsearch.engines.circuit.nodes import FORMULAS, Formula, Node, nodes_under
from exactsearch.engines.circuit.tallies import is_tally
from exactsearch.engines.enumeration import enclosures
from exactsearch.engines.enumeration.enclosures import Enclosure
from exactsearch.engines.enumeration.grid import INT64_LIMIT, Array
from exactsearch.errors import TooLarge
from exactsearch.exact.real import Real
from exactsearch.exact.simplex import simplex_share

MAX_TABLE_BITS = 1 << 26
LISTED_SUBSETS = 300
# A column of numbers takes about this many times the room and the time of a column of bits.
NUMBER_COST = 16
_IRRATIONAL = ("ln", "xlnx", "exp", "root")


class Wholes(NamedTuple):
    """An array, or one int that stands for all its entries."""

    values: Any
    bound: int

    @property
    def is_one_int(self) -> bool:
        return isinstance(self.values, int)

    def wide(self, bound: int) -> Any:
        if bound < INT64_LIMIT or self.is_one_int:
            return self.values
        return self.values.astype(object, copy=False)

    def times(self, other: Wholes) -> Wholes:
        for a, b in ((self, other), (other, self)):
            if a.is_one_int and a.values == 1:
                return b
        bound = self.bound * other.bound
        return Wholes(self.wide(bound) * other.wide(bound), bound)

    def plus(self, other: Wholes) -> Wholes:
        bound = self.bound + other.bound
        return Wholes(self.wide(bound) + other.wide(bound), bound)

    def spread(self, length: int, bound: int) -> Array:
        if self.is_one_int:
            return np.full(length, self.values, np.int64 if bound < INT64_LIMIT else object)
        return self.wide(bound)  # type: ignore[no-any-return]


def _integer(n: int) -> Wholes:
    return Wholes(n, max(1, abs(n)))


class Column(NamedTuple):
    """Quotients, with positive denominators."""

    top: Wholes
    bottom: Wholes


def _constant(x: int | Fraction | Real) -> Column | Enclosure:
    if isinstance(x, Real):
        return enclosures.of_number(x)
    return Column(_integer(x.numerator), _integer(x.denominator))


def _over_one_denominator(columns: Sequence[Column]) -> tuple[list[Wholes], Wholes]:
    common = math.lcm(*(c.bottom.values for c in columns if c.bottom.is_one_int))
    varying = list({id(c.bottom.values): c.bottom for c in columns if not c.bottom.is_one_int}.values())
    tops = []
    for top, bottom in columns:
        scale = _integer(common // bottom.values if bottom.is_one_int else common)
        others = (other for other in varying if other.values is not bottom.values)
        tops.append(reduce(Wholes.times, others, top.times(scale)))
    return tops, reduce(Wholes.times, varying, _integer(common))


def _linear(constant: Fraction, coefficients: Sequence[Fraction], atoms: Sequence[Column]) -> Column:
    scale = math.lcm(constant.denominator, *(c.denominator for c in coefficients))
    tops, bottom = _over_one_denominator(atoms)
    terms = [top.times(_integer(int(c * scale))) for c, top in zip(coefficients, tops, strict=True)]
    if constant:
        terms.append(bottom.times(_integer(int(constant * scale))))
    return Column(reduce(Wholes.plus, terms), bottom.times(_integer(scale)))


@lru_cache(maxsize=1 << 14)
def count_subsets(weights: tuple[int, ...], k: int, threshold: int) -> int:
    """How many k-sets have a total weight of at least `threshold`.

    The counts for each total are the digits of one integer, in a base so large that nothing carries.
    """
    n, least = len(weights), min(weights)
    unit = math.gcd(*(w - least for w in weights)) or 1
    steps, needed = [(w - least) // unit for w in weights], -((k * least - threshold) // unit)
    width = n + 1
    if sum(steps) * width * k > MAX_TABLE_BITS:
        if math.comb(n, k) > 10**6:
            raise TooLarge("a count of subsets is too large to tabulate")
        return sum(sum(chosen) >= needed for chosen in combinations(steps, k))
    tables = [1] + [0] * k
    for step in steps:
        for j in range(k, 0, -1):
            tables[j] += tables[j - 1] << (step * width)
    # The sum of the digits is the remainder by the base less one.
    return (tables[k] >> (max(0, min(needed, sum(steps) + 1)) * width)) % ((1 << width) - 1)


@lru_cache(maxsize=1 << 14)
def _share(heights: tuple[int, ...], strict: bool) -> Any:
    return simplex_share(heights, strict=strict)


def _is_irrational(node: Node) -> bool:
    if node.op in FORMULAS:
        return False
    constants = (node.data[0], *node.data[1]) if node.op == "lin" else node.args
    return node.op in _IRRATIONAL or any(isinstance(x, Real) for x in constants)


def is_rational(*roots: Formula) -> bool:
    return not any(map(_is_irrational, nodes_under(*roots)))


def _enclosed(x: Any) -> Any:
    if not isinstance(x, Column):
        return x
    if x.top.is_one_int and x.bottom.is_one_int:
        return enclosures.of_number(Fraction(x.top.values, x.bottom.values))
    scaled = x.top.times(_integer(enclosures.UNIT))
    bound = max(scaled.bound, x.bottom.bound)
    top, bottom = scaled.wide(bound), x.bottom.wide(bound)
    return Enclosure(top // bottom, -(-top // bottom))


def _is_weighted_count(node: Node) -> bool:
    return node.op == "lin" and is_tally(node) and not _is_irrational(node)


def _weighted_count(weights: Sequence[Fraction], conditions: Sequence[Array]) -> Column:
    """The conditions of each weight are counted in bytes, which is much quicker than adding int64."""
    groups: dict[Fraction, list[Array]] = {}
    for weight, condition in zip(weights, conditions, strict=True):
        groups.setdefault(weight, []).append(condition)
    counts = []
    for group in groups.values():
        count: Array = np.zeros(len(group[0]), np.uint8 if len(group) < 256 else np.int64)
        for condition in group:
            count += condition.view(np.uint8)
        counts.append(Column(Wholes(count.astype(np.int64), len(group)), _integer(1)))
    return _linear(Fraction(0), list(groups), counts)


class Program:
    """Evaluates formulas on arrays with a row for each input: the variables' numerators, and the bits.

    After the formulas' values comes one more array: the points at which they are in doubt.
    """

    def __init__(
        self,
        roots: Sequence[Formula],
        variables: Sequence[Node],
        magnitudes: Sequence[int],
        grid: int,
        bits: Sequence[Node],
    ) -> None:
        self._counts = {node for node in nodes_under(*roots) if _is_weighted_count(node)}
        self._roots, self._nodes = roots, nodes_under(*roots, operands=self._operands)
        self._rows = {x: i for inputs in (variables, bits) for i, x in enumerate(inputs)}
        self._magnitudes, self._grid = magnitudes, _integer(grid)
        self._last_use = {
            a: node for node in self._nodes for a in self._operands(node) if isinstance(a, Node)
        }
        for root in roots:
            self._last_use.pop(root, None)  # type: ignore[arg-type]
        self.cost = sum(1 if node.discrete and node.op in FORMULAS else NUMBER_COST for node in self._nodes)
        self.width = max(16, (NUMBER_COST << 22) // max(1, self.cost))

    def _operands(self, node: Node) -> Sequence[Any]:
        return [indicator.args[0] for indicator in node.args] if node in self._counts else node.args

    def __call__(self, points: Array, bits: Array) -> list[Array]:
        length = points.shape[1]
        if length > self.width:
            cuts = [slice(i, i + self.width) for i in range(0, length, self.width)]
            pieces = [self(points[:, cut], bits[:, cut]) for cut in cuts]
            return [np.concatenate(results) for results in zip(*pieces, strict=True)]
        known: dict[Node, Any] = {}
        totals: dict[object, Column] = {}
        doubt: Any = False
        for node in self._nodes:
            if node.op == "var":
                row = self._rows[node]
                known[node] = Column(Wholes(points[row], self._magnitudes[row]), self._grid)
                continue
            if node.op == "bit":
                known[node] = bits[self._rows[node]]
                continue
            operands = self._operands(node)
            args = [known[a] if isinstance(a, Node) else _constant(a) for a in operands]
            if node in self._counts:  # one count is often compared with several constants
                constant, weights = node.data
                if (key := (node.args, weights)) not in totals:
                    totals[key] = _weighted_count(weights, [_spread(x, length) for x in args])
                known[node] = _linear(constant, [Fraction(1)], [totals[key]])
            elif _is_irrational(node) or any(isinstance(a, Enclosure) for a in args):
                known[node], unsure = enclosures.operate(node, list(map(_enclosed, args)))
                doubt = doubt | unsure
            else:
                known[node] = _operate(node, args, length)
            for a in operands:
                if isinstance(a, Node) and self._last_use.get(a) is node:
                    known.pop(a, None)
        return [
            np.broadcast_to(known[x] if isinstance(x, Node) else x, length) for x in (*self._roots, doubt)
        ]


def _spread(condition: Any, length: int) -> Array:
    """One truth value may stand for all the points."""
    return condition if np.shape(condition) == (length,) else np.broadcast_to(condition, length)


def _operate(node: Node, args: list[Any], length: int) -> Any:
    op = node.op
    if op in ("and", "or"):
        return reduce(np.logical_and if op == "and" else np.logical_or, args)
    if op == "not":
        return np.logical_not(args[0])
    if op == "lin":
        return _linear(node.data[0], node.data[1], args)
    if op == "mul":
        return Column(args[0].top.times(args[1].top), args[0].bottom.times(args[1].bottom))
    if op in ("ite", "top", "subsets", "volume"):
        tops, bottom = _over_one_denominator(args[op == "ite" :])
        bound = max(top.bound for top in tops)
        rows = [top.spread(length, bound * len(tops)) for top in tops]
        if op == "ite":
            return Column(Wholes(np.where(args[0], *rows), bound), bottom)
        if op == "top":
            largest = (
                np.sort(np.stack(rows), axis=0)[-node.data :].sum(axis=0)
                if node.data > 1
                else reduce(np.maximum, rows)
            )
            return Column(Wholes(largest, bound * node.data), bottom)
        return _count(rows, *node.data) if op == "subsets" else _volume(rows, node.data)
    top, bottom = args[0]
    if op in ("pos", "nonneg", "zero"):
        return {"pos": np.greater, "nonneg": np.greater_equal, "zero": np.equal}[op](top.values, 0)
    bound = max(top.bound, bottom.bound)
    above, below = top.spread(length, bound), bottom.spread(length, bound)
    if op == "floor":
        return Column(Wholes(above // below, top.bound + 1), _integer(1))
    if op != "inv":
        raise TypeError(f"`{op}` cannot be evaluated in arrays")
    inverse = Wholes(np.sign(above) * below, bottom.bound)
    return Column(inverse, Wholes(np.maximum(np.abs(above), 1), top.bound))


def _count(rows: list[Array], k: int, strict: bool) -> Column:
    base, *weights = rows
    total = math.comb(len(weights), k)
    if total <= LISTED_SUBSETS:
        counts = sum(
            (sum(chosen, base) >= int(strict)).astype(np.int64) for chosen in combinations(weights, k)
        )
    else:
        found = [count_subsets(tuple(sorted(w)), k, strict - b) for b, *w in np.stack(rows).T.tolist()]
        counts = np.array(found, np.int64 if total < INT64_LIMIT else object)
    return Column(Wholes(counts, total), _integer(1))


def _volume(rows: list[Array], strict: bool) -> Column:
    """The share is the same for any positive multiple of the heights."""
    shares = [_share(tuple(sorted(heights)), strict) for heights in np.stack(rows).T.tolist()]
    bound = max(share.denominator for share in shares)
    dtype = np.int64 if bound < INT64_LIMIT else object
    tops, bottoms = (
        np.array([getattr(x, part) for x in shares], dtype) for part in ("numerator", "denominator")
    )
    return Column(Wholes(tops, bound), Wholes(bottoms, bound))
