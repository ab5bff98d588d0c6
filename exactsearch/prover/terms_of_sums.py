"""What a sum says of its single terms, and the terms that have a plainer form."""

from __future__ import annotations

from exactsearch.kernel.normalize import atoms, logic, sets, signs, sums
from exactsearch.kernel.normalize.substitution import opened
from exactsearch.kernel.normalize.terms import ZERO, Poly, Term, from_monomial, multiply, poly
from exactsearch.prover import oracle
from exactsearch.prover.pool import Pool, View, function, views
from exactsearch.prover.summing import aligned, masses, monomial, under_one_sum


def as_one_sum(p: Poly) -> View | None:
    """p as a sum of terms that are evidently not negative, such as 1 - P(t) is over the points outside t."""
    for variables, bodies in aligned([atom for atom in p.atoms if atom.op == "sum"]):
        if len(variables) > 1 or not bodies:
            continue
        term, rest = under_one_sum(p, bodies)
        entries = [poly(atom) for atom in term.atoms if atom.op == "entry"]
        spreads = [entry for entry in entries if sums.summation(variables, entry) == poly(1)]
        for spread in [*spreads, atoms.inverse(sets.size(variables[0].domain))] if rest.terms else [ZERO]:
            if signs.sign(term + rest * spread):
                return View(next(iter(bodies)), variables[0], term + rest * spread)
    return None


def vanishing_sum(formula: Term) -> View | None:
    """The sum of terms that are not negative which a formula says is 0, if it does."""
    if formula.op not in (">=", "==") or len(formula.left.terms) > 4:
        return None
    if "vanishing" not in formula.memo:
        view = as_one_sum(-formula.left)
        formula.memo["vanishing"] = view or (as_one_sum(formula.left) if formula.op == "==" else None)
    known: View | None = formula.memo["vanishing"]
    return known


def vanishing(pool: Pool) -> None:
    """Where all the terms of one sum are 0, those of another may be."""
    if pool.depth > 1 or not any(map(vanishing_sum, pool.in_view())):
        return
    others = [view for atom in pool.atoms("sum") if atom in pool.original for view in views(atom)[:1]]
    for literal in (x for formula in pool.goal for x in oracle.leaves(formula) if x.op in logic.RELATIONS):
        others += filter(None, [as_one_sum(literal.left), as_one_sum(-literal.left)])
    # That a whole law vanishes would prove anything, so it is guessed only where the goal denies a mass.
    others = [view for view in others if not _is_a_tilted_law(view)]
    for view in [*others, *(masses(pool) if any(map(vanishing_sum, pool.goal)) else [])]:
        pool.termwise([view.variable], view.body, "==")


def _is_a_tilted_law(view: View) -> bool:
    bare = view.body.content(signs.is_positive)[2]
    return bare != view.body and sums.summation([view.variable], bare) == poly(1)


def own_terms(pool: Pool) -> None:
    """A sum of terms that are not negative is at least its term at the indices that the goal is about."""
    indices = [v for v in pool.variables() if v.is_local]
    if not indices:
        return
    waiting = [view for atom in pool.atoms("sum") if atom in pool.original for view in views(atom)]
    waiting += filter(None, map(vanishing_sum, pool.hypotheses))
    for view in waiting:
        for i in indices:
            if (
                i.domain is not view.domain
                or not signs.sign(view.body)
                or not pool.first_time("own", view, i)
            ):
                continue
            point = sets.value_of(i)
            pool.fact("single_term", S=view.domain, x=view.at, i=point)
            if signs.sign(1 - view.body) and signs.is_whole(view.body):  # a count of the others
                pool.fact("single_term", S=view.domain, x=function(1 - view.body, view.variable), i=point)
            waiting += [inner for atom in view.at(point).atoms if atom.op == "sum" for inner in views(atom)]


def roots(pool: Pool) -> None:
    """Under a sum, a root of a product is the product of the roots."""
    for atom in pool.fresh("roots", "sum"):
        variables, (body,) = opened(atom)
        simpler = multiply(_simpler_power(factor, e) for factor, e in monomial(body))
        if simpler != body:
            pool.termwise(variables, body - simpler, "==")


def _simpler_power(atom: Term, exponent: int) -> Poly:
    if atom.op not in ("sqrt", "abs") or exponent < 0:
        return from_monomial([(atom, exponent)])
    x, value = atom.argument, poly(atom)
    if len(x.terms) == 1 and all(signs.atom_sign(factor) or e % 2 == 0 for factor, e in monomial(x)):
        ((factors, c),) = x.terms.items()
        if atom.op == "sqrt" and c > 0:
            value = atoms.sqrt(poly(c)) * multiply(_root_of_power(factor, e) for factor, e in factors)
    square = x if atom.op == "sqrt" else x * x
    return square ** (exponent // 2) * value ** (exponent % 2)


def _root_of_power(atom: Term, exponent: int) -> Poly:
    whole = atoms.whole_power(atoms.absolute(poly(atom)), exponent // 2)
    return whole * atoms.sqrt(poly(atom)) ** (exponent % 2)
