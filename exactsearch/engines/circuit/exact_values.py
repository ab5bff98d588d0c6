"""The exact value of a circuit at one point."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from itertools import combinations
from typing import Any

from exactsearch.engines.circuit.nodes import Formula, Node, Quantity, nodes_under
from exactsearch.exact import real
from exactsearch.exact.real import Number
from exactsearch.exact.simplex import simplex_share

Values = Mapping[Node, Number]


def _ln(x: Number) -> Number:
    return real.ln(x) if real.sign(x) > 0 else 0


def _count(data: tuple[int, bool], base: Number, *weights: Number) -> int:
    k, strict = data
    return sum(real.sign(real.total([base, *chosen])) >= strict for chosen in combinations(weights, k))


MEANINGS: dict[str, Callable[..., Any]] = {
    "lin": lambda data, *atoms: real.total([data[0], *map(real.multiply, data[1], atoms)]),
    "mul": lambda _, a, b: real.multiply(a, b),
    "inv": lambda _, x: real.divide(1, x) if real.sign(x) else 0,
    "ln": lambda _, x: _ln(x),
    "xlnx": lambda _, x: real.multiply(x, _ln(x)),
    "exp": lambda _, x: real.exp(x),
    "floor": lambda _, x: real.floor(x),
    "root": lambda degree, x: real.power(x, Fraction(1, degree)) if real.sign(x) > 0 else 0,
    "ite": lambda _, condition, a, b: a if condition else b,
    "top": lambda k, *terms: real.total(sorted(terms)[-k:]),
    "subsets": _count,
    "volume": lambda strict, *heights: simplex_share(heights, strict=strict),
    "pos": lambda _, x: real.sign(x) > 0,
    "nonneg": lambda _, x: real.sign(x) >= 0,
    "zero": lambda _, x: real.sign(x) == 0,
    "and": lambda _, *parts: all(parts),
    "or": lambda _, *parts: any(parts),
    "not": lambda _, part: not part,
}


def value_at(root: "Quantity | Formula", values: Values) -> Any:
    """Raises `Undecided` at a tie that cannot be shown."""
    known: dict[Node, Any] = dict(values)
    for node in nodes_under(root):
        if node.op not in ("var", "bit"):
            known[node] = MEANINGS[node.op](
                node.data, *(known[a] if isinstance(a, Node) else a for a in node.args)
            )
    return known[root] if isinstance(root, Node) else root
