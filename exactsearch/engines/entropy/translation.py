"""A circuit as a term. Both then have a value everywhere."""

from __future__ import annotations

import math
from collections.abc import Mapping
from fractions import Fraction
from itertools import combinations

from exactsearch.engines.circuit.bounds import bounds
from exactsearch.engines.circuit.nodes import Formula, Node, Unsupported, nodes_under
from exactsearch.engines.entropy.constraints import ANY, Constraint, Signs
from exactsearch.engines.univariate import terms
from exactsearch.engines.univariate.terms import RealTerm

MAX_NODES = 5000
MAX_SUBSETS = 200

_SIGNS = {"pos": (1,), "nonneg": (0, 1), "zero": (0,)}


def _possible_signs(x: Node) -> Signs:
    limits = bounds(x)
    excluded = {-1: limits.low >= 0, 0: limits.positive or limits.negative, 1: limits.high <= 0}
    return frozenset(side for side in ANY if not excluded[side])


def _top(k: int, values: list[RealTerm]) -> RealTerm:
    """The k largest either include the last value or do not."""
    best = [terms.ZERO]
    for value in values:
        taken = [b + value for b in best]
        best = [terms.ZERO, *map(terms.maximum, best[1:], taken), taken[-1]][: k + 1]
    return best[k]


def _subsets(k: int, strict: bool, base: RealTerm, weights: list[RealTerm]) -> RealTerm:
    if math.comb(len(weights), k) > MAX_SUBSETS:
        raise Unsupported("a count over too many subsets")
    sums = (terms.total((base, *chosen)) for chosen in combinations(weights, k))
    return terms.total(terms.choose(x > 0 if strict else x >= 0, 1, 0) for x in sums)


class Translation:
    """`known` has signs that terms of the formula have throughout the blocks."""

    def __init__(self, formula: Formula, variables: Mapping[Node, RealTerm]) -> None:
        self.known: list[Constraint] = []
        self._terms = dict(variables)
        nodes = nodes_under(formula)
        if len(nodes) > MAX_NODES:
            raise Unsupported(f"a formula of more than {MAX_NODES:,} terms")
        for node in nodes:
            if node.op != "var":
                args = [self._terms[a] if isinstance(a, Node) else terms.constant(a) for a in node.args]
                self._terms[node] = self._translate(node, args)
        if isinstance(formula, Node):
            self.condition = self._terms[formula]
        else:
            self.condition = terms.TRUE if formula else terms.FALSE

    def _translate(self, node: Node, args: list[RealTerm]) -> RealTerm:
        x = args[0]

        def where(signs: set[int], value: RealTerm) -> RealTerm:
            needless = _possible_signs(node.args[0]) <= signs
            return value if needless else terms.choose(terms.has_sign(x, *signs), value, 0)

        match node.op:
            case "lin":
                return terms.total((node.data[0], *(a * c for a, c in zip(args, node.data[1], strict=True))))
            case "mul":
                return terms.product(args)
            case "inv":
                return terms.exp(-x.args[0]) if x.op == "exp" else where({-1, 1}, 1 / x)
            case "ln":
                return where({1}, terms.ln(x))
            case "xlnx":
                return where({0, 1}, terms.xlnx(x))
            case "root":
                return where({0, 1}, x ** Fraction(1, node.data))
            case "exp":
                return terms.exp(x)
            case "floor":
                return terms.floor(x)
            case "ite":
                return terms.choose(*args)
            case "top":
                return _top(node.data, args)
            case "subsets":
                return _subsets(node.data[0], node.data[1], x, args[1:])
            case "pos" | "nonneg" | "zero":
                if all(part.op in ("var", "lin") for part in nodes_under(node.args[0])):
                    self.known.append((x, _possible_signs(node.args[0])))
                return terms.has_sign(x, *_SIGNS[node.op])
            case "and":
                return terms.conjunction(args)
            case "or":
                return terms.disjunction(args)
            case "not":
                return terms.negation(x)
        raise Unsupported(f"`{node.op}` of real variables")
