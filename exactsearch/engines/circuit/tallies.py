"""Circuits with bits among their inputs.

A node is *discrete* if it depends on bits alone. A discrete number is kept as a *tally*: a constant plus a
weight for each of some discrete formulas that holds. Comparing a tally with a constant is then a cardinality
constraint, and any other function of it can be taken case by case.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise

from exactsearch.engines.circuit.bounds import Span, bounds
from exactsearch.engines.circuit.nodes import Circuit, Formula, Node, Quantity, is_indicator, is_term, parts
from exactsearch.exact import real
from exactsearch.exact.rational import Rational, tidy
from exactsearch.exact.real import Number, Real

MAX_VALUES = 300
MAX_PRODUCTS = 256

# Conditions of which exactly one holds, each with the value that a term has there.
Cases = Sequence[tuple[Formula, Number]]


def is_tally(x: object) -> bool:
    if not (isinstance(x, Node) and x.discrete):
        return False
    return all(map(is_indicator, x.args)) if x.op == "lin" else is_indicator(x)


def _is_constant_or_tally(x: Quantity) -> bool:
    return is_tally(x) if isinstance(x, Node) else is_term(x)


def rational_weights(x: Quantity) -> dict[Node, Rational] | None:
    """The weight of each indicator, if this is a tally and they are all rational."""
    if not is_tally(x):
        return None
    weights: dict[Node, Rational] = {}
    for indicator, weight in parts(x)[1].items():
        if isinstance(weight, Real):
            return None
        weights[indicator] = weight
    return weights


def _subset_sums(weights: Sequence[Rational]) -> list[Rational] | None:
    sums: set[Rational] = {0}
    for weight in weights:
        sums |= {total + weight for total in sums}
        if len(sums) > MAX_VALUES:
            return None
    return sorted(sums)


class BitCircuit(Circuit):
    """`tables` has the cases of each number that was made from its cases, such as an entry of a tuple."""

    def __init__(self) -> None:
        super().__init__()
        self.bit_count = 0
        self.tables: dict[Node, Cases] = {}
        self._cases: dict[Node, Cases | None] = {}

    def bit(self) -> Node:
        self.bit_count += 1
        return self.node("bit", data=self.bit_count)

    def indicator(self, condition: Formula) -> Quantity:
        if isinstance(condition, bool):
            return int(condition)
        if condition.op == "not":
            return self.subtract(1, self.indicator(condition.args[0]))
        return self.node("ite", condition, 1, 0)

    def table(self, cases: Cases) -> Quantity:
        """The number that has each value under its condition. Exactly one of the conditions must hold."""
        groups: dict[object, tuple[Number, list[Formula]]] = {}
        for condition, value in cases:
            if condition is not False:
                value = self.number(value)
                key = ("real", id(value)) if isinstance(value, Real) else value
                groups.setdefault(key, (value, []))[1].append(condition)
        merged = [(self.any(*conditions), value) for value, conditions in groups.values()]
        base = merged[0][1]
        steps = [(real.subtract(value, base), self.indicator(condition)) for condition, value in merged[1:]]
        result = self.linear([(1, base), *steps])
        if isinstance(result, Node) and result not in self.tables:
            self.tables[result] = merged
            ends = [bounds(value) for _, value in merged]
            result.bounds = Span(min(end.low for end in ends), max(end.high for end in ends))
        return result

    def cases(self, x: Node) -> Cases | None:
        """The values that a discrete number may take, unless they are too many or are not known."""
        if x in self.tables:
            return self.tables[x]
        if x not in self._cases:
            values = self._values(x)
            if values is None:
                self._cases[x] = None
            else:
                tests = [(self.sign("zero", self.subtract(x, value)), value) for value in values]
                self._cases[x] = [(test, value) for test, value in tests if test is not False]
        return self._cases[x]

    def _values(self, x: Quantity) -> list[Number] | None:
        if not isinstance(x, Node):
            return [x]
        if x in self.tables:
            return [value for _, value in self.tables[x]]
        weights = rational_weights(x)
        sums = None if weights is None else _subset_sums(list(weights.values()))
        if sums is None:
            return None
        constant = parts(x)[0]
        return [self.number(real.add(constant, total)) for total in sums]

    def multiply(self, a: Quantity, b: Quantity) -> Quantity:
        """A long product of tallies is left as it is, since multiplying it out takes exponential time."""
        if isinstance(a, Node) and isinstance(b, Node) and is_tally(a) and is_tally(b):
            first, second = rational_weights(a), rational_weights(b)
            if first is None or second is None or len(first) * len(second) > MAX_PRODUCTS:
                return self.node("mul", *sorted((a, b), key=lambda x: x.id))
        return super().multiply(a, b)

    def choose(self, condition: Formula, a: Quantity, b: Quantity) -> Quantity:
        discrete = isinstance(condition, Node) and condition.discrete
        if not (discrete and _is_constant_or_tally(a) and _is_constant_or_tally(b)):
            return super().choose(condition, a, b)
        if not isinstance(a, Node) and not isinstance(b, Node):
            return self.linear([(1, b), (real.subtract(a, b), self.indicator(condition))])
        constant, atoms = parts(self.subtract(a, b))
        both = [(weight, self.indicator(self.all(condition, atom.args[0]))) for atom, weight in atoms.items()]
        return self.linear([(1, b), (constant, self.indicator(condition)), *both])

    def sign(self, op: str, x: Quantity) -> Formula:
        if not (isinstance(x, Node) and is_tally(x)):
            return super().sign(op, x)
        weights = rational_weights(x)
        if weights is None:  # they may be rational multiples of one irrational
            x = self.factor(x, keep_sign=True)[1]
            weights = rational_weights(x)
        if weights is None:
            return super().sign(op, x)
        scale = Fraction(
            math.lcm(*(weight.denominator for weight in weights.values())),
            math.gcd(*(weight.numerator for weight in weights.values())),
        )
        whole = {indicator: int(weight * scale) for indicator, weight in weights.items()}
        # The whole weights must make up `level`, and their sum is an integer.
        level = real.multiply(tidy(-scale), parts(x)[0])
        reached = self._at_least(whole, -real.floor(real.negate(level)))
        passed = self._at_least(whole, real.floor(level) + 1) if op != "nonneg" else False
        if op == "zero":
            return self.all(reached, self.negation(passed))
        return passed if op == "pos" else reached

    def _at_least(self, weights: dict[Node, int], level: int) -> Formula:
        """That the weights of the indicators that are 1 add up to at least `level`."""
        sizes = [abs(weight) for weight in weights.values()]
        needed = level - sum(weight for weight in weights.values() if weight < 0)
        if needed <= 0 or needed > sum(sizes):
            return needed <= 0
        helpful = (x.args[0] if weight > 0 else self.negation(x.args[0]) for x, weight in weights.items())
        if needed <= min(sizes):
            return self.any(*helpful)
        if needed > sum(sizes) - min(sizes):
            return self.all(*helpful)
        if next(iter(weights.values())) < 0:  # so that a comparison and its opposite share one node
            return self.negation(self._at_least({x: -weight for x, weight in weights.items()}, 1 - level))
        return self.node("nonneg", self.linear([(-level, 1), *((w, x) for x, w in weights.items())]))

    def top(self, k: int, terms: Sequence[Quantity]) -> Quantity:
        """Each step up through the values counts once for each of the k largest terms that reach it."""
        levels = self._levels(terms) if 0 < k < len(terms) else None
        if levels is None:
            return super().top(k, terms)
        steps: list[tuple[Number, Quantity]] = [(k, levels[0])]
        for low, high in pairwise(levels):
            reaching = self.total(self.indicator(self._reaches(x, high)) for x in terms)
            for enough in range(1, k + 1):
                condition = self.sign("nonneg", self.subtract(reaching, enough))
                steps.append((high - low, self.indicator(condition)))
        return self.linear(steps)

    def _levels(self, terms: Sequence[Quantity]) -> list[Rational] | None:
        """All the values of some constants and tallies, in order, if they are few and rational."""
        if not any(map(is_tally, terms)):
            return None
        levels: set[Rational] = set()
        for x in terms:
            values = self._values(x)
            if values is None:
                return None
            for value in values:
                if isinstance(value, Real):
                    return None
                levels.add(value)
        return sorted(levels) if len(levels) <= MAX_VALUES else None

    def _reaches(self, x: Quantity, level: Rational) -> Formula:
        if isinstance(x, Node) and x in self.tables:
            return self.any(*(condition for condition, v in self.tables[x] if real.compare(v, level) >= 0))
        return self.sign("nonneg", self.subtract(x, level))
