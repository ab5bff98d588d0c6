"""Instances of the facts about sets, samples and binomials, proposed from the atoms' structure."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from functools import partial

from exactsearch.kernel.normalize import atoms, logic, sets, signs, sums
from exactsearch.kernel.normalize.substitution import opened, rewrite, substitute
from exactsearch.kernel.normalize.terms import ONE, ZERO, Poly, Term, Value, add_up, from_monomial, poly
from exactsearch.kernel.proof.rules import Argument
from exactsearch.prover.pool import Pool, View, function, replace, views
from exactsearch.prover.summing import monomial, varies, without


def _memberships(body: Poly, t: Term) -> list[Term]:
    switches = (a for a in body.atoms if a.op == "indicator" and a.args[0].op == "in")
    return [a for a in switches if a.args[0].args[1] is t]


def _point_weights(switch: Term, variables: Sequence[Term], rest: Poly) -> tuple[Argument, Poly] | None:
    """The part of a term that goes with one point of a set, as a vector, and the other factors."""
    point = switch.args[0].args[0]
    i = point.atom if isinstance(point, Poly) else point
    if i is None or i not in variables:
        if not isinstance(point, Poly) or not point.free.isdisjoint(variables):
            return None
        return lambda x: logic.indicator(logic.compare(x - point, "==")), rest
    linked = {i}
    for _ in variables:
        linked |= {v for a in rest.atoms if a.free & linked for v in a.free.intersection(variables)}
    own = from_monomial(item for item in monomial(rest) if item[0].free & linked)
    body = sums.summation([v for v in variables if v in linked and v is not i], own)
    return function(body, i), without(rest, *own.atoms)


def double_counting(pool: Pool) -> None:
    for atom in pool.fresh("double counting", "sum"):
        variables, (body,) = opened(atom)
        for t in (v for v in variables if v.args[0].op in ("subsets", "choose")):
            family, points, others = t.args[0], t.args[0].args[0], [v for v in variables if v is not t]
            switches = _memberships(body, t)
            rest, vectors = without(body, *switches), []
            for switch in switches:
                if found := _point_weights(switch, others, rest):
                    vectors.append(found[0])
                    rest = found[1]
            if len(vectors) != len(switches) or len(vectors) not in (1, 2):
                continue
            if rest == ONE and family.op == "subsets":
                pool.fact("random_subset", len(vectors), S=points, x=vectors[0], y=vectors[-1])
            elif rest == ONE and len(vectors) == 2:
                pool.fact("pair_counting", S=points, k=family.args[1], x=vectors[0], y=vectors[1])
            elif len(vectors) == 1:
                for a in rest.atoms:
                    if a.op == "indicator" and a.args[0].op == "in" and a.args[0].args[0] is t:
                        family, rest = a.args[0].args[1], without(rest, a)
                weight = partial(_at_size, rest, t)
                if weight(ZERO).free.isdisjoint(variables):
                    pool.fact("double_counting", S=points, T=family, x=vectors[0], w=weight)


def _at_size(weight: Poly, t: Term, j: Poly) -> Poly:
    size = sets.size(t).atom
    return poly(replace(weight, size, j)) if size and t in size.free else weight


def sorted_prefixes(pool: Pool) -> None:
    """The greatest or least weight of a k-set, against those for other sizes and for the complement."""
    sizes: dict[tuple[Term, Poly], list[Poly]] = {}
    for atom in [a for a in pool.atoms("max", "min") if a in pool.original]:
        (t, *others), (guard, body) = opened(atom)
        if not others and guard is logic.TRUE and t.args[0].op == "choose":
            points, k = t.args[0].args
            i = sets.member(points, "#point")[0]
            sizes.setdefault((points, substitute(body, {t: sets.listed(sets.value_of(i))})), []).append(k)
    for (points, entry), found in sizes.items():
        x, n = function(entry, sets.member(points, "#point")[0]), sets.size(points)
        if pool.first_time("prefixes", points, entry, *found):
            everything = list(dict.fromkeys([*found, *(n - k for k in found)]))
            for k in dict.fromkeys(found):
                pool.fact("complements", 1, 2, *[3] * (k in (ZERO, n)), S=points, k=k, x=x)
                pool.fact("sorted_prefixes", 3, *[4] * (k in (ONE, n - 1)), S=points, j=k, k=k, x=x)
            for j, k in itertools.permutations(everything[:4], 2):
                pool.fact("sorted_prefixes", 1, 2, S=points, j=j, k=k, x=x)


def _per_draw(p: Poly, X: Term, f: Value) -> Poly:
    """For a sum over the draws of a sample, its term at a draw with the value f."""
    terms = []
    for atom in p.atoms:
        for view in views(atom) if atom.op == "sum" and X in atom.free else ():
            draw = sets.entry(X, poly(view.variable)) if view.domain is sets.indices(X) else None
            if draw is not None:
                body = replace(view.body, poly(draw).atoms[0], f)
                if body.free.isdisjoint([X, view.variable]):
                    terms.append(p.by_power(atom).get(1, ZERO) * body)
                    break
    return add_up(terms)


def _draw_weight(view: View, f: Term) -> tuple[Poly, Poly]:
    """The weight of one draw f, in a sum over samples, and the rest of the sum's term."""
    X = view.variable
    product = next((a for a in view.body.atoms if a.op == "prod"), None)
    if product is None:  # a count is over uniform draws
        return atoms.inverse(sets.size(view.domain.args[0])), view.body
    (i, *_), (factor,) = opened(product)
    return replace(factor, poly(sets.entry(X, poly(i))).atoms[0], sets.value_of(f)), without(
        view.body, product
    )


def sampling(pool: Pool) -> None:
    for view in [w for w in pool.views() if w.domain.op == "tuples" and pool.first_time("sampling", w.atom)]:
        X, (points, s) = view.variable, view.domain.args
        f = sets.member(points)[0]
        weight, rest = _draw_weight(view, f)
        if X not in weight.free:
            x = function(_per_draw(rest, X, sets.value_of(f)), f)
            pool.fact("independence", S=points, s=s, w=function(weight, f), x=x)
            if rest.atom and rest.atom.op == "indicator" and rest.atom.args[0].op in (">=", ">"):
                _hoeffding(pool, rest.atom.args[0].args[0], X, f, weight)


def _hoeffding(pool: Pool, gap: Poly, X: Term, f: Term, weight: Poly) -> None:
    if any(a.op == "abs" and signs.sign(-gap.by_power(a).get(1, -ONE)) for a in gap.atoms):
        gap = -gap  # the chance of a small error is 1 less that of a large one
    (points, s), (varying, fixed) = X.args[0].args, gap.split(varies([X]))
    size = next((a for a in varying.atoms if a.op == "abs"), None)
    deviation = varying if size is None else size.args[0] * varying.by_power(size).get(1, ZERO)
    scale, common, x = _per_draw(deviation, X, sets.value_of(f)).content(
        lambda a: f not in a.free and signs.is_positive(a)
    )
    side, x = signs.orient(x)
    eps = -fixed * atoms.inverse(from_monomial(common, scale) * s)
    if size is None:
        eps -= (
            sums.total(
                p._replace(element=substitute(weight * x, {f: p.element})) for p in sets.pieces(points)
            )
            * side
        )
    ends = [bound.value for bound in signs.bounds(x.atom)] if x.atom else []
    a, b = ends if len(ends) == 2 else (ZERO, ONE)
    pool.fact(
        "hoeffding",
        3 if size else 1 if side > 0 else 2,
        S=points,
        s=s,
        D=function(weight, f),
        a=a,
        b=b,
        x=function(x, f),
        eps=eps,
    )


def volumes(pool: Pool) -> None:
    for atom in pool.fresh("volume", "volume"):
        (D,), (event,) = opened(atom)
        points = D.args[0].args[0]
        if event.op in (">=", ">") and points.op == "range":
            varying, fixed = event.args[0].split(varies([D]))
            height = partial(_at_vertex, varying, D)
            pool.fact("simplex_markov", 1 + (event.op == ">"), S=points, x=height, c=-fixed)


def _at_vertex(p: Poly, D: Term, f: Poly) -> Poly:
    i = sets.variable(sets.indices(D))
    vertex = sets.table(i.args[0], i, logic.indicator(logic.compare(poly(i) - f, "==")))
    return poly(rewrite(p, {D: vertex}, frozenset([D])))  # only a proposal: the kernel reads the fact itself


def binomials(pool: Pool) -> None:
    for atom in [a for a in pool.fresh("binomial", "binomial") if a in pool.original]:
        n, k = atom.args
        for top, bottom in ((n, k), (n, k - 1), (n - 1, k - 1)):
            pool.fact("binomial_identities", n=top, k=bottom)
    for view in pool.views():
        i = poly(view.variable)
        chosen = next((a for a in view.body.atoms if a.op == "binomial" and a.args[1] == i), None)
        if chosen is not None and pool.first_time("binomial theorem", view.atom):
            n = chosen.args[0]
            bases = {a.args[1]: a.args[0] for a in view.body.atoms if a.op == "power"}
            growth = from_monomial(item for item in monomial(view.body) if item[0].op == "exp")
            x, y = bases.get(i, ONE), bases.get(n - i, ONE)
            ratio = substitute(growth, {view.variable: ONE})
            pool.fact("binomial_theorem", n=n, x=x * ratio, y=y)
