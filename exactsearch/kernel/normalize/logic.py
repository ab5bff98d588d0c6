"""Formulas in negation normal form. A comparison is `p >= 0`, `p > 0`, `p == 0` or `p != 0`."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from functools import lru_cache

from exactsearch.kernel.normalize import sets
from exactsearch.kernel.normalize.signs import POSITIVE, is_positive, is_whole, orient, sign
from exactsearch.kernel.normalize.terms import Poly, ProofError, Term, from_monomial, make, multiply, poly
from exactsearch.notation.tree import BOOL

TRUE, FALSE = make("and", type=BOOL), make("or", type=BOOL)
RELATIONS = (">=", ">", "==", "!=")


@lru_cache(maxsize=1 << 13)
def compare(p: Poly, relation: str) -> Term:
    """`p relation 0`, with positive factors removed, and rounded if p takes whole values."""
    p = p.content(is_positive)[2]
    if p.atoms and is_whole(p):
        rest = from_monomial((), p.terms.get((), 0))
        scale, _, varying = (p - rest).content(lambda atom: False)
        offset = (rest.constant or 0) / scale
        if relation in (">=", ">"):
            rounded = varying + (math.floor(offset) if relation == ">=" else math.ceil(offset) - 1)
            if (rounded, ">=") != (p, relation):
                return compare(rounded, ">=")
        elif offset.denominator != 1:
            return truth(relation == "!=")
    up, down = sign(p), sign(-p)
    if relation in ("==", "!="):
        if POSITIVE in (up, down) or (up and down):
            return truth((POSITIVE in (up, down)) == (relation == "!="))
        return make(relation, orient(p)[1], type=BOOL)
    if up == POSITIVE or (up and relation == ">="):
        return TRUE
    if down == POSITIVE or (down and relation == ">"):
        return FALSE
    return make(relation, p, type=BOOL)


def truth(value: bool) -> Term:
    return TRUE if value else FALSE


def members(op: str, formula: Term) -> tuple[Term, ...]:
    """The conjuncts or disjuncts of a formula."""
    return formula.args if formula.op == op else (formula,)


def _connect(op: str, formulas: Iterable[Term], absorbing: Term) -> Term:
    parts = dict.fromkeys(part for formula in formulas for part in members(op, formula))
    if absorbing in parts or any(negate(part) in parts for part in parts if part.op in ("in", *RELATIONS)):
        return absorbing
    return next(iter(parts)) if len(parts) == 1 else make(op, *parts, type=BOOL)


def both(*formulas: Term) -> Term:
    return _connect("and", formulas, FALSE)


def either(*formulas: Term) -> Term:
    return _connect("or", formulas, TRUE)


def implies(premise: Term, conclusion: Term) -> Term:
    return either(negate(premise), conclusion)


def negate(formula: Term) -> Term:
    if "negation" not in formula.memo:
        formula.memo["negation"] = _negate(formula)
    result: Term = formula.memo["negation"]
    return result


def _negate(formula: Term) -> Term:
    args = formula.args
    match formula.op:
        case ">=" | ">":
            return compare(-args[0], ">" if formula.op == ">=" else ">=")
        case "==" | "!=":
            return compare(args[0], "!=" if formula.op == "==" else "==")
        case "and":
            return either(*map(negate, args))
        case "or":
            return both(*map(negate, args))
        case "all":
            return some(formula.bound, negate(args[0]))
        case "any":
            return every(formula.bound, negate(args[0]))
        case "not":
            inner: Term = args[0]
            return inner
        case "in" | "closed":
            return make("not", formula, type=BOOL)
    raise ProofError("a truth value is needed")


def exclusive(a: Term, b: Term) -> bool:
    """Whether it is plain, from their conjuncts alone, that two formulas are never both true."""
    return _is_refuted(a, members("and", b)) or _is_refuted(b, members("and", a))


def _is_refuted(formula: Term, known: Sequence[Term]) -> bool:
    if negate(formula) in known:
        return True
    if formula.op == "and":
        return any(_is_refuted(part, known) for part in formula.args)
    return formula.op == "or" and all(_is_refuted(part, known) for part in formula.args)


def every(variables: Sequence[Term], formula: Term) -> Term:
    for v in reversed(variables):
        inside, outside = _separate(v, members("or", formula))
        body = either(*inside)
        if body.op == "and":
            quantified = both(*(every([v], part) for part in body.args))
        else:
            quantified = (
                make("all", body, bound=(v,), type=BOOL) if inside else negate(sets.inhabited(v.args[0]))
            )
        formula = either(*outside, quantified)
    return formula


def some(variables: Sequence[Term], formula: Term) -> Term:
    for v in reversed(variables):
        inside, outside = _separate(v, members("and", formula))
        body = both(*inside)
        if body.op == "or":
            quantified = either(*(some([v], part) for part in body.args))
        else:
            quantified = make("any", body, bound=(v,), type=BOOL) if inside else sets.inhabited(v.args[0])
        formula = both(*outside, quantified)
    return formula


def _separate(v: Term, parts: Sequence[Term]) -> tuple[list[Term], list[Term]]:
    return [part for part in parts if v in part.free], [part for part in parts if v not in part.free]


def indicator(formula: Term) -> Poly:
    """1 where the formula is true, and 0 elsewhere."""
    if formula.op == "and":
        return multiply(map(indicator, formula.args))
    if (
        formula.op == "=="
        and formula.args[0].atom
        and formula.args[0].atom.op == "sum"
        and sign(formula.args[0])
    ):
        return 1 - indicator(compare(formula.args[0], ">"))
    if formula.op in ("or", "not", "!=", "any"):
        return 1 - indicator(negate(formula))
    return poly(make("indicator", formula))
