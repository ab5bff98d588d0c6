"""Enumeration with symbolic distributions: comparisons whose sides are equal as polynomials."""

from __future__ import annotations

from fractions import Fraction
from typing import Any

from flint import fmpq, fmpq_mpoly_ctx

from exactsearch.engines.circuit.nodes import FORMULAS, SIGNS, Circuit, Formula, Node, nodes_under
from exactsearch.exact.real import Real

MAX_PRODUCTS = 2_000_000
MAX_GENERATORS = 2_000


def _is_polynomial(node: Node) -> bool:
    if node.op == "lin":
        return not any(isinstance(c, Real) for c in (node.data[0], *node.data[1]))
    return node.op == "mul" or (node.op == "var" and bool(node.simplex) and node is node.simplex[-1])


def without_identities(circuit: Circuit, formula: Formula) -> Formula:
    """The formula with each comparison decided whose term is a constant polynomial.

    The last mass of each distribution is 1 less the others, and any other kind of node is an unknown.
    """
    nodes = nodes_under(formula)
    if not any(node.op == "mul" for node in nodes):
        return formula  # the circuit has already collected every linear term
    masses = {x for node in nodes if node.simplex and node is node.simplex[-1] for x in node.simplex}
    terms = sorted({*masses, *(n for n in nodes if n.op not in FORMULAS)}, key=lambda n: n.id)
    unknowns = [node for node in terms if not _is_polynomial(node)]
    if len(unknowns) > MAX_GENERATORS:
        return formula
    ring = fmpq_mpoly_ctx.get(("x", len(unknowns)))
    expanded: dict[Node, Any] = dict(zip(unknowns, ring.gens(), strict=True))
    for node in filter(_is_polynomial, terms):
        if node.op == "var":
            expanded[node] = 1 - sum(expanded[x] for x in node.simplex[:-1])
        elif node.op == "lin":
            constant, *weights = (fmpq(c.numerator, c.denominator) for c in (node.data[0], *node.data[1]))
            expanded[node] = sum(c * expanded[a] for c, a in zip(weights, node.args, strict=True)) + constant
        elif len(expanded[node.args[0]]) * len(expanded[node.args[1]]) > MAX_PRODUCTS:
            return formula
        else:
            expanded[node] = expanded[node.args[0]] * expanded[node.args[1]]
    decided: dict[Node, Formula] = {}
    for node in nodes:
        if node.op in SIGNS:
            polynomial = expanded[node.args[0]]
            decided[node] = node
            if polynomial.is_constant():
                value = polynomial.leading_coefficient()
                decided[node] = circuit.sign(node.op, Fraction(int(value.p), int(value.q)))
        elif node.op in FORMULAS:
            decided[node] = circuit.rebuild(node, [decided[a] for a in node.args])
    return decided[formula] if isinstance(formula, Node) else formula
