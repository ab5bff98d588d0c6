"""Lemmas about sums that follow term by term, or by splitting a range."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import cache, partial

from exactsearch.kernel.normalize import atoms, logic, sets, signs, sums
from exactsearch.kernel.normalize.logic import compare, indicator, negate
from exactsearch.kernel.normalize.substitution import opened
from exactsearch.kernel.normalize.terms import (
    ONE,
    ZERO,
    Monomial,
    Poly,
    Term,
    add_up,
    from_monomial,
    multiply,
    poly,
)
from exactsearch.kernel.proof.rules import define
from exactsearch.prover import basics, oracle
from exactsearch.prover.pool import Pool, View, function, subterms, views
from exactsearch.prover.products import quotient


def monomial(p: Poly) -> Monomial:
    return next(iter(p.terms), ())


def without(p: Poly, *removed: Term) -> Poly:
    return from_monomial(item for item in monomial(p) if item[0] not in removed)


def varies(variables: Sequence[Term]) -> Callable[[Term], bool]:
    return lambda atom: not atom.free.isdisjoint(variables)


def evident_bounds(pool: Pool) -> None:
    """Sum the evident bounds on a term: the cells of its indicators, and the ranges of its other factors."""
    for atom in pool.fresh("bounds", "sum"):
        variables, (body,) = opened(atom)
        switches = [a for a in body.atoms if a.op == "indicator"][:3]
        rest = without(body, *switches)
        cells = [multiply(cell) for cell in itertools.product(*((poly(a), 1 - poly(a)) for a in switches))]
        for side in (s for s in (1, -1) if signs.sign(rest * s)):
            for cell in cells:
                pool.termwise(variables, cell * rest * side)
        if signs.sign(body) == signs.POSITIVE:
            pool.termwise(variables, body, ">")
        for factor in rest.atoms:
            for bound in signs.bounds(factor):
                lower = quotient(monomial(rest), ((factor, 1),)) or ()
                term = (poly(factor) - bound.value) * from_monomial(lower) * bound.side
                for cell in cells if signs.sign(term) and (bound.value.terms or bound.side < 0) else ():
                    pool.termwise(variables, term * cell, wanted=lambda f: not pool.adds_sums(f))
        for term in _gaps_of_powers(monomial(rest)):
            pool.termwise(
                variables, term * multiply(map(poly, switches)), wanted=lambda f: not pool.adds_sums(f)
            )


def _gaps_of_powers(m: Monomial) -> Iterator[Poly]:
    """If 0 <= y <= c then y^e <= c^e: what a term with no negative factor gains by that replacement."""
    for factor, e in m:
        if e > 1 and signs.sign(poly(factor)) and signs.monomial_sign(m):
            others = from_monomial(quotient(m, ((factor, e),)) or ())
            for bound in signs.bounds(factor):
                if bound.side < 0:
                    yield (bound.value**e - poly(factor) ** e) * others


def complementary_cases(pool: Pool) -> None:
    """The terms that meet a condition and those that fail it make up the whole sum."""
    present = set(pool.atoms("sum"))
    for atom in [a for a in pool.atoms("sum") if a in pool.original]:
        variables, (body,) = opened(atom)
        for switch in (a for a in body.atoms if a.op == "indicator" and a.args[0].op in (">=", ">")):
            rest = without(body, switch)
            opposite = rest * indicator(negate(switch.args[0]))
            if sums.summation(variables, opposite).atom in present:
                pool.termwise(variables, body + opposite - rest, "==")


def absolute_values(pool: Pool) -> None:
    """Under a sum, |x| is at most the size of its terms, and at least x or -x, chosen by a set in view."""
    for atom in [a for a in pool.fresh("abs", "sum") if a in pool.original]:
        variables, (body,) = opened(atom)
        for size in (a for a, e in monomial(body) if a.op == "abs" and e == 1):
            x, rest = size.args[0], without(body, size)
            most = add_up(atoms.absolute(from_monomial(m, c)) for m, c in x.terms.items())
            pool.termwise(variables, rest * (most - poly(size)))
            if any(a.op == "indicator" for view in pool.views() for a in view.body.atoms):
                for y, relation in itertools.product((x, -x), (">=", ">")):
                    term = rest * (poly(size) - y * (indicator(compare(y, relation)) * 2 - 1))
                    is_written = relation == ">=" or not pool.adds_sums(
                        compare(sums.summation(variables, term), "==")
                    )
                    if is_written:
                        pool.termwise(variables, term, "==")
            point = sets.value_of(variables[0])
            chosen = [t for t in pool.variables() if t.type == variables[0].args[0].type][:2]
            for turn in [ONE, *(indicator(sets.contains(t, point)) * 2 - 1 for t in chosen)]:
                for side in (1, -1):
                    pool.termwise(variables, rest * (poly(size) - x * turn * side))


def reciprocals(pool: Pool) -> None:
    """Cancel p/p under a sum, where a term of p may have been multiplied out."""
    for atom in pool.fresh("reciprocal", "sum"):
        variables, (body,) = opened(atom)
        for factor in (a for a in body.atoms if a.op == "inverse"):
            own = tuple(v for v in variables if v in factor.free)
            weight = quotient(monomial(body), ((factor, 1),)) or ()
            near = tuple(x for x in weight if x[0].free.intersection(variables) <= set(own))
            options = [(own, near), *((variables, quotient(weight, m)) for m in [(), *factor.args[0].terms])]
            for chosen, w in options:
                if w is not None:
                    term = from_monomial(w) * (poly(factor) * factor.args[0] - 1)
                    pool.termwise(chosen, term, "==", partial(_links, pool, atom))


def _links(pool: Pool, atom: Term, formula: Term) -> bool:
    """Whether a formula is about this atom, and brings in no sum that is as complicated."""
    found, present = oracle.unknowns([formula]), set(pool.atoms("sum"))
    return atom in found and all(a.op != "sum" or a in present or a.depth < atom.depth for a in found)


def thresholds(pool: Pool) -> None:
    """Under a sum, a term that passes a threshold is at least that threshold times its indicator."""
    for atom in [a for a in pool.fresh("thresholds", "sum") if a in pool.original]:
        variables, (body,) = opened(atom)
        switches = [a for a in body.atoms if a.op == "indicator" and a.args[0].op in logic.RELATIONS]
        for switch in switches:
            for weight in dict.fromkeys([without(body, switch), without(body, *switches)]):
                _bound_indicator(pool, variables, weight, switch)


def _bound_indicator(pool: Pool, variables: Sequence[Term], weight: Poly, switch: Term) -> None:
    relation, gap = switch.args[0].op, switch.args[0].args[0]
    side = signs.orient(gap.split(varies(variables))[0])[0]
    for x, c in thresholds_of(gap * side if relation == "==" else gap, variables):
        pool.termwise(variables, weight * (x - c * poly(switch)))
    if relation != "==" and side < 0:  # most terms are below the threshold
        for x, c in thresholds_of(-gap, variables):
            pool.termwise(variables, weight * (x - c * (1 - poly(switch))))


def thresholds_of(gap: Poly, variables: Sequence[Term]) -> Iterator[tuple[Poly, Poly]]:
    """Pairs x, c where c is fixed, x may never be negative, and gap >= 0 means x >= c."""
    varying, fixed = gap.split(varies(variables))
    up = Poly((m, c) for m, c in varying.terms.items() if c > 0)
    below = Poly((m, -c) for m, c in fixed.terms.items() if c < 0)
    if up == varying:
        yield varying, -fixed
        inner = next(filter(varies(variables), up.atoms))
        slope = up.by_power(inner).get(1, ZERO)
        if slope * poly(inner) == up and slope.free.isdisjoint(variables):
            if inner.op == "abs":  # Chebyshev
                yield (slope * inner.args[0]) ** 2, fixed**2
            if inner.op == "ln":
                yield inner.args[0], atoms.exp(-fixed * atoms.inverse(slope))
        return
    if not up.terms:  # a lower tail is an upper tail of the complement
        most = add_up(
            without(from_monomial(m), *filter(varies(variables), dict(m))) * -c
            for m, c in varying.terms.items()
        )
        yield varying + most, most - fixed
        return
    if below.terms:
        yield gap + below, below
    scale, common, rest = (up - varying).content(varies(variables))
    if (
        common
        and not fixed.terms
        and rest.free.isdisjoint(variables)
        and all(signs.is_whole_atom(a) for a, _ in common)
    ):  # a threshold that grows with the term
        yield up * atoms.inverse(from_monomial(common)), rest * scale


def _weights(pool: Pool, v: Term) -> list[Poly]:
    """What a statement about each v may be multiplied by, to meet the sums at hand."""
    found = []
    for view in pool.views():
        if view.domain is v.args[0] and len(view.body.terms) == 1 and view.atom in pool.original:
            items = monomial(view.at(sets.value_of(v)))[:3]
            found += [from_monomial(c) for size in (1, 2, 3) for c in itertools.combinations(items, size)]
    found += [mass.at(sets.value_of(v)) for mass in masses(pool) if mass.domain is v.args[0]]
    found += [1 - weight for weight in found if weight.atom is not None and weight.atom.op == "indicator"]
    return list(dict.fromkeys(found))[:10]


def universals(pool: Pool) -> None:
    """Sum a statement about all members, with weights."""
    present = set(pool.atoms("sum"))

    def useful(formula: Term) -> bool:
        return not pool.adds_sums(formula) or not present.isdisjoint(oracle.unknowns([formula]))

    for formula in [f for f in pool.leaves("all") if f in pool.scope.known]:
        variables, cases = _clause(formula)
        compared = [
            x
            for x in cases
            if x.op in (">=", ">", "==") and (len(cases) == 1 or not signs.is_whole(x.args[0]))
        ]
        terms = [
            (indicator(negate(logic.either(*(y for y in cases if y is not x)))) * x.args[0], x.op)
            for x in compared
        ]
        for gap in _guarded_gaps(cases):
            for weight in _weights(pool, variables[0]):
                if signs.sign(weight):
                    pool.termwise(variables, gap * weight, wanted=lambda f: not pool.adds_sums(f))
        for term, relation in terms or [(indicator(negate(logic.either(*cases))), "==")]:
            weak = ">=" if relation == ">" else relation
            pool.termwise(variables, term, relation if len(cases) == 1 else weak)
            if (
                relation == ">"
                and len(cases) == 1
                and any(m.domain is variables[0].args[0] for m in masses(pool))
            ):
                # A weighted mean of positive terms is positive because the least of them is.
                for least in sums.maximum(variables, logic.TRUE, -term).atoms:
                    if least.op in ("max", "min") and pool.first_time("extreme", least):
                        pool.add(define(least))
            for x in (
                basics.points(pool, variables[0].args[0])[:2] if len(variables) == 1 and weak == ">=" else ()
            ):
                pool.fact("single_term", S=variables[0].args[0], x=function(term, *variables), i=x)
            for weight in _weights(pool, variables[0]):
                repeated = any(a.bound and a in term.atoms for a in weight.atoms)
                if (relation == "==" or signs.sign(weight)) and not repeated:
                    pool.termwise(variables, term * weight, weak, useful)


def _guarded_gaps(cases: Sequence[Term]) -> list[Poly]:
    """The comparisons of sums that hold unless some other case does, as when a divergence is infinite.

    Those other cases may arise only where a weight is 0.
    """
    parts = [part for case in cases for part in logic.members("and", case)] if len(cases) > 1 else []
    return [x.left for x in parts if x.op == ">=" and sum(atom.op == "sum" for atom in x.left.atoms) > 1]


def _clause(formula: Term) -> tuple[tuple[Term, ...], list[Term]]:
    """Variables and cases such that the formula says: for all of these, one of those holds."""
    variables: tuple[Term, ...] = ()
    cases = [formula]
    while quantifier := next((x for x in cases if x.op == "all"), None):
        inner, (body,) = opened(quantifier)
        variables += inner
        cases = [*(x for x in cases if x is not quantifier), *logic.members("or", body)]
    return variables, cases


def masses(pool: Pool) -> list[View]:
    """The sums that are known to be 1, and so are no atoms."""
    found = []
    vectors = [*pool.variables(), *(a.args[0] for a in pool.atoms("entry"))]
    for P in dict.fromkeys(vectors):
        if (
            (known := sets.domain_of(P)) is not None
            and known.op == "dist"
            and known.args[0].op in sets.FINITE
        ):
            v = sets.variable(known.args[0])
            found.append(View(P, v, sets.entry(P, sets.value_of(v))))
    return found


def single_terms(pool: Pool) -> None:
    """A sum of terms that are not negative is at least those at the points in view."""
    for view in [*(w for w in pool.views() if w.atom in pool.original), *masses(pool)]:
        found = basics.points(pool, view.domain)[:3]
        if not found or not pool.first_time("single", view.atom, view.domain, *found):
            continue
        if view.domain.op == "range" and signs.sign(view.body) and (len(found) > 1 or view.atom.op == "sum"):
            elsewhere = multiply(indicator(compare(poly(view.variable) - x, "!=")) for x in found)
            pool.termwise([view.variable], view.body * elsewhere)


def _over(variables: Sequence[Term], atom: Term) -> Poly | None:
    """A sum's term, if it can be written as a sum over these variables."""
    body = poly(atom)
    for v in variables:
        inner = (
            w for a in body.atoms if a.op == "sum" and (a is atom or a.free & {*variables}) for w in views(a)
        )
        view = next((w for w in inner if w.domain is v.args[0]), None)
        if view is None:
            return None
        body = body.by_power(view.atom).get(1, ZERO) * view.at(sets.value_of(v))
    return body if sums.summation(variables, body) == poly(atom) else None


def aligned(found: Sequence[Term]) -> Iterator[tuple[tuple[Term, ...], dict[Term, Poly]]]:
    """Ways to write several sums over the same variables: all those of one of them, or just one."""
    seen = set()
    for lead in found:
        variables, _ = opened(lead)
        for shared in [variables, *((v,) for v in variables if v.args[0].free.isdisjoint(variables))]:
            if (domains := tuple(v.args[0] for v in shared)) not in seen:
                seen.add(domains)
                yield shared, {atom: body for atom in found if (body := _over(shared, atom)) is not None}


def under_one_sum(p: Poly, bodies: dict[Term, Poly]) -> tuple[Poly, Poly]:
    """A term whose sum is the part of p that is linear in these sums, and the rest of p."""
    term, rest = ZERO, p
    for atom, body in bodies.items():
        slope = rest.by_power(atom).get(1, ZERO)
        term, rest = term + slope * body, rest - slope * poly(atom)
    return term, rest


def lifted_goal(pool: Pool) -> None:
    """Guess that the goal holds term by term, with its other parts spread over the terms or left out."""
    goals = dict.fromkeys([*pool.goal, *pool.stated])
    for literal in (x for f in goals for x in oracle.leaves(f) if x.op in logic.RELATIONS):
        p, relation = -literal.args[0], "==" if literal.op == "!=" else ">="
        found = [a for a in p.atoms if a.op == "sum"]
        for variables, bodies in itertools.islice(aligned(found), 6):
            term, rest = under_one_sum(p, bodies)
            size = sums.summation(variables, ONE)
            spreads = [atoms.inverse(size)]
            spreads += [
                m.at(sets.value_of(variables[0]))
                for m in masses(pool)
                if [m.domain] == [v.args[0] for v in variables]
            ]
            spreads += [(a + b) * Fraction(1, 2) for a, b in itertools.combinations(spreads[1:3], 2)]
            counted, weighed = rest.split(size.atoms.__contains__)
            for mass in spreads[1:3] if counted.terms and weighed.terms else ():
                pool.termwise(variables, term + counted * spreads[0] + weighed * mass, relation)
            for spread in [*spreads, ZERO] if rest.terms else [ZERO]:
                pool.termwise(variables, term + rest * spread, relation)
                if (literal.op in (">=", "==") and spread != ZERO) or (not rest.terms and literal.op == ">="):
                    pool.termwise(variables, term + rest * spread, ">")


def comparisons(pool: Pool) -> None:
    """Guess the sign of a sum, and the order of two."""
    found = [a for a in pool.atoms("sum") if a in pool.original][:4]
    for atom in found:
        variables, (body,) = opened(atom)
        for side in (1, -1) if not signs.sign(body) else (-1,):
            pool.termwise(variables, body * side)
        for other in pool.atoms("sum")[:8]:
            if other is not atom and len(other.bound) == len(atom.bound):
                variables, bodies = next(aligned([atom, other]))
                if len(bodies) == 2 and (
                    other in found or set(bodies[atom].atoms) & set(bodies[other].atoms)
                ):
                    pool.termwise(variables, bodies[atom] - bodies[other])
                    pool.termwise(variables, bodies[other] - bodies[atom])


def _split(pool: Pool, view: View, low: Poly, middle: Poly, high: Poly) -> None:
    pool.fact("splitting", 2 if high - middle == ONE else 1, a=low, b=middle, c=high, x=view.at)


def _ranged(pool: Pool) -> list[View]:
    return [w for w in [*pool.views(), *masses(pool)] if w.domain.op == "range"]


def _on_integers(view: View) -> Poly:
    """A range's term at an index that is the same for every range."""
    return view.at(poly(sets.variable(sets.interval(whole=True), "#any")))


def ranges(pool: Pool) -> None:
    """Relate the sums of one term over several ranges; write out short ones."""
    found = _ranged(pool)
    for view in found:
        low, high = view.domain.args
        if (length := (high - low).constant) is not None and length <= 8:
            for i in range(int(length)) if pool.first_time("short", _on_integers(view), low) else ():
                _split(pool, view, low, low + i, low + i + 1)
        varying = (x for x in subterms(view.body) if view.variable in x.free)
        if low != ZERO and not any(x.op in ("entry", "sum", "ln", "inverse") for x in varying):
            _split(pool, view, ZERO, low, high)  # closed forms are stated from 0
    term_of = cache(_on_integers)
    for a, b in itertools.permutations(found, 2):
        if (
            a.domain is not b.domain
            and (a.atom in pool.original or b.atom in pool.original)
            and term_of(a) == term_of(b)
        ):
            (low, high), (start, stop) = a.domain.args, b.domain.args
            if start == low:
                _split(pool, a, low, stop, high)
            elif stop == high:
                _split(pool, a, low, start, high)


def telescopes(pool: Pool) -> None:
    found = [w for w in pool.views() if w.domain.op == "range" and w.atom in pool.original][:6]
    for a, b in itertools.permutations(found, 2):
        low, high = a.domain.args
        if a.domain is b.domain and a.at(poly(b.variable) + 1) == b.body:
            pool.fact("splitting", 3, a=low, b=high, c=high + 1, x=a.at)
            pool.original.update(a.at(low).atoms, a.at(high).atoms)


def last_terms(pool: Pool, size: Term) -> None:
    for view in [w for w in pool.views() if w.atom in pool.original and w.domain.op == "range"]:
        low, high = view.domain.args
        slope = high.by_power(size).get(1, ZERO).constant
        for i in range(int(slope)) if slope and slope <= 3 else ():
            _split(pool, view, low, high - i - 1, high - i)
