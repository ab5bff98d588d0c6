"""How a term varies with one variable, on the interval that a system's linear constraints leave to it."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import product

from exactsearch.engines.entropy.constraints import (
    ANY,
    EQUAL,
    NOT_NEGATIVE,
    POSITIVE,
    UNEQUAL,
    Constraint,
    Signs,
    System,
    flipped,
    limit,
    normalised,
    parts,
    slope,
)
from exactsearch.engines.univariate import terms
from exactsearch.engines.univariate.algebra import Factoriser
from exactsearch.engines.univariate.terms import RealTerm
from exactsearch.engines.univariate.zeros import without_logs
from exactsearch.exact import real
from exactsearch.exact.rational import Rational

MAX_FACTORED = 3  # variables in a derivative that is worth factoring

_CURVATURE = {"xlnx": 1, "exp": 1, "ln": -1, "power": -1}


def direction(term: RealTerm, variable: RealTerm) -> int:
    """The sign of a constant slope; 0 if there is none."""
    c = slope(term, variable)
    return 0 if c is None else real.sign(c.value)


def domain(term: RealTerm, variable: RealTerm) -> Iterator[Constraint]:
    """What the variable must meet for the term to be defined."""
    for node in term.walk():
        if variable.value not in node.free:
            continue
        if node.op == "power" and node.value.denominator == 1:
            if node.value < 0:
                yield node.args[0], UNEQUAL
        elif node.op in ("ln", "xlnx", "power"):
            strict = node.op == "ln" or (node.op == "power" and node.value < 0)
            yield node.args[0], POSITIVE if strict else NOT_NEGATIVE


def _is_affine(term: RealTerm, variable: RealTerm) -> bool:
    inner = [a for a in term.args if variable.value in a.free]
    if term.op == "sum" or (term.op == "product" and len(inner) == 1):
        return all(_is_affine(a, variable) for a in inner)
    return not inner


def is_convex(term: RealTerm, variable: RealTerm) -> bool:
    """By its summands: affine terms, squares, and logs, roots, exponentials and x ln x of affine terms."""
    for atom, c in parts(term).items():
        if _is_affine(atom, variable):
            continue
        if not all(_is_affine(a, variable) for a in atom.args):
            return False
        if atom.op == "product" and len(atom.args) == 2:
            a, b = atom.args
            curvature = 1 if a is b else direction(a, variable) * direction(b, variable)
        else:
            curvature = _CURVATURE.get(atom.op, 0) if atom.op != "power" or 0 < atom.value < 1 else 0
        if curvature * real.sign(c.value) <= 0:
            return False
    return True


def _products(factors: list[Signs]) -> Signs:
    result = POSITIVE
    for signs in factors:
        result = frozenset(map(math.prod, product(result, signs)))
    return result


class Slopes:
    """Signs of derivatives. `turns` has the factors, at most linear, whose sign would settle one."""

    def __init__(self, system: System, variable: RealTerm, algebra: Factoriser) -> None:
        self._variable, self._algebra = variable, algebra
        self._facts = {term: signs for term, signs in system.items() if slope(term, variable) is not None}
        self.turns: list[RealTerm] = []

    def _stated(self, term: RealTerm) -> Signs:
        """The signs that the constraints allow, read off directly or from a limit on the same variable."""
        normal, orientation = normalised(term, POSITIVE)
        signs = self._facts.get(normal, ANY)
        if here := limit(normal):
            for fact, allowed in self._facts.items():
                if (there := limit(fact)) and there[0] is here[0]:
                    side = real.compare(there[1].value, here[1].value)
                    if side and -side not in allowed:
                        signs &= frozenset([side])
        return signs if orientation == POSITIVE else flipped(signs)

    def _signs(self, term: RealTerm) -> Signs:
        """The signs that a term may have on the interval, wherever it is defined."""
        if term.op == "const":
            return frozenset([real.sign(term.value)])
        signs = ANY
        if term.op == "exp":
            signs = POSITIVE
        elif term.op == "ln":
            signs = self._signs(term.args[0] - 1)
        elif term.op == "power":
            signs = self._raised(self._signs(term.args[0]), term.value)
        elif term.op == "product":
            signs = _products([self._raised(self._signs(a), term.args.count(a)) for a in set(term.args)])
        elif term.op == "sum":
            each = [self._signs(a) for a in term.args]
            if (union := frozenset().union(*each)) & UNEQUAL != UNEQUAL:
                signs = union if all(0 in s for s in each) else union - EQUAL
        return signs & self._stated(term)

    @staticmethod
    def _raised(signs: Signs, exponent: Rational) -> Signs:
        odd = exponent.denominator == 1 and exponent % 2
        return frozenset(side if odd else abs(side) for side in signs if side or exponent > 0)

    def of(self, term: RealTerm) -> Signs:
        """The signs of the derivative, but for isolated points, between any two where the term is defined."""
        variable = self._variable
        if any(node.op == "floor" and variable.value in node.free for node in term.walk()):
            return ANY
        for inner, allowed in domain(term, variable):
            # There must be no gap in the domain, and no stretch on which a root or x ln x is at its edge.
            if allowed == UNEQUAL:
                if not self._keeps_side(inner):
                    return ANY
            elif self._signs(inner) != POSITIVE and self.of(inner) not in (POSITIVE, flipped(POSITIVE)):
                return ANY
        derivative = terms.derivative(term, variable)
        if len(signs := self._signs(derivative)) == 1 or len(derivative.free) > MAX_FACTORED:
            return signs
        scale, powers = self._algebra.factors(without_logs(self._algebra.expand(derivative)) or derivative)
        factors, turns = [frozenset([real.sign(scale)])], []
        for base, exponent in powers.items():
            signs = self._signs(base)
            if direction(base, variable):
                signs -= EQUAL
            signs = self._raised(signs, exponent)
            if signs >= UNEQUAL:
                if slope(base, variable) is None:
                    return ANY
                turns.append(base)
            factors.append(signs)
        self.turns += turns
        return _products(factors)

    def _keeps_side(self, term: RealTerm) -> bool:
        return self._signs(term) in (POSITIVE, flipped(POSITIVE))
