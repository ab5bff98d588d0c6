"""Finite sums in normal form, and the other operations that bind a variable.

A `sum` atom adds one monomial over basic domains. Sums are linear, their order can be exchanged, and the
sum of a product of independent factors is the product of their sums: nothing else is used, apart from the
closed forms in `_eliminate`.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from exactsearch.kernel.normalize import atoms, logic, sets, signs, substitution
from exactsearch.kernel.normalize.terms import (
    ZERO,
    Monomial,
    Poly,
    ProofError,
    Term,
    add_up,
    from_monomial,
    make,
    multiply,
    poly,
    rank,
)


def total(pieces: Iterable[sets.Piece]) -> Poly:
    return add_up(summation(p.variables, logic.indicator(p.guard) * sets.number(p.element)) for p in pieces)


def summation(variables: Sequence[Term], body: Poly) -> Poly:
    """The sum over variables with finite domains. A domain may mention the variables before it."""
    if not variables:
        return body
    return add_up(_sum_monomial(tuple(variables), m) * c for m, c in body.terms.items())


def _sum_monomial(variables: tuple[Term, ...], m: Monomial) -> Poly:
    outside = from_monomial(x for x in m if x[0].free.isdisjoint(variables))
    inside = tuple(x for x in m if not x[0].free.isdisjoint(variables))
    for atom, e in inside:
        if atom.op == "sum":
            inner, (body,) = substitution.opened(atom)
            rest = from_monomial((a, power - (a is atom)) for a, power in inside if a is not atom or e > 1)
            return outside * summation(variables + inner, rest * body)
    for v in reversed(variables):
        others = tuple(w for w in variables if w is not v)
        if not any(v in w.free for w in others) and (summed := _eliminate(v, inside)) is not None:
            return outside * summation(others, summed)
    groups = [{v} for v in variables]
    for linked in [v.free for v in variables] + [atom.free for atom, _ in inside]:
        joined = set().union(*(group for group in groups if group & linked))
        groups = [group for group in groups if not group & linked] + [joined]
    for group in groups:
        body = from_monomial(x for x in inside if x[0].free & group)
        outside *= poly(make("sum", body, bound=tuple(v for v in variables if v in group)))
    return outside


def _eliminate(v: Term, m: Monomial) -> Poly | None:
    """The sum of a monomial over one variable, where that has a closed form."""
    where, x = v.args[0], sets.value_of(v)
    if where.op not in sets.FINITE:
        raise ProofError("a sum needs a finite set")
    if sets.inhabited(where) is logic.FALSE:
        return ZERO
    varying = [item for item in m if v in item[0].free]
    rest = from_monomial(item for item in m if v not in item[0].free)
    if not varying:
        return rest * sets.size(where)
    atom = from_monomial(varying).atom
    if atom is not None and atom.op == "entry" and atom.args[1] == x and v not in atom.args[0].free:
        known = sets.domain_of(atom.args[0])
        if known is not None and known.op == "dist" and known.args[0] is where:
            return rest  # the masses of a distribution add up to 1
    if atom is not None and atom.op == "indicator" and atom.args[0].op == "in":
        point, part = atom.args[0].args
        known = sets.domain_of(part)
        if point == x and v not in part.free and known and known.op == "choose" and known.args[0] is where:
            return rest * sets.size(part)  # a member of subsets(S, k) has k points
    for atom in sorted((a for a, _ in varying if a.op == "indicator" and a.args[0].op == "=="), key=rank):
        if where.op == "subsets":
            for k in _solutions(atom.args[0].args[0], sets.size(v), v):  # only the sets of size k count
                t = sets.variable(sets.domain("choose", where.args[0], k))
                others = from_monomial(item for item in m if item[0] is not atom)
                return summation([t], substitution.substitute(others, {v: t}))
        if where.op == "range":
            for only in _solutions(atom.args[0].args[0], x, v):  # a single term is not 0
                term: Poly = substitution.substitute(from_monomial(m), {v: only})
                return term * logic.indicator(sets.contains(where, only))
    return None


def _solutions(difference: Poly, x: Poly, v: Term) -> list[Poly]:
    """An integer k, free of v, such that the difference is 0 just where x == k."""
    return [k for k in (x - difference, x + difference) if v not in k.free and signs.is_whole(k)]


def occupied(variables: Sequence[Term], guard: Term) -> Term:
    """The condition that some values of the variables meet the guard."""
    if guard.free.isdisjoint(variables):
        return logic.some(variables, guard)
    return logic.compare(summation(variables, logic.indicator(guard)), ">")


def maximum(variables: tuple[Term, ...], guard: Term, body: Poly) -> Poly:
    """The greatest value of the body where the guard holds, and 0 if it holds nowhere."""
    varying, fixed = body.split(lambda atom: not atom.free.isdisjoint(variables))
    result = fixed * logic.indicator(occupied(variables, guard))
    if varying.terms:
        scale, common, rest = varying.content(lambda a: a.free.isdisjoint(variables) and signs.is_positive(a))
        side, rest = signs.orient(rest)
        extreme = make("max" if side > 0 else "min", guard, rest, bound=variables)
        result += from_monomial(common, side * scale) * poly(extreme)
    return result


def product(variables: tuple[Term, ...], body: Poly) -> Poly:
    if not variables:
        return body
    if body.free.isdisjoint(variables):
        return atoms.power(body, summation(variables, multiply([])))
    return poly(make("prod", body, bound=variables))


def volume(v: Term, event: Term) -> Poly:
    """The share of the distributions v for which the event holds, and 0 if there are none."""
    if v not in event.free:
        return logic.indicator(logic.some([v], event))
    return poly(make("volume", event, bound=(v,)))
