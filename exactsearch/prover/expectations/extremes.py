"""A maximum in a goal about means gives way to the member that attains it, or to something below it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from exactsearch.kernel.normalize import atoms, logic, sets, signs, sums
from exactsearch.kernel.normalize.substitution import opened, substitute
from exactsearch.kernel.normalize.terms import ONE, Poly, Term, Value, poly, rank
from exactsearch.kernel.proof import rules
from exactsearch.prover import basics
from exactsearch.prover.expectations.estimates import Estimate, Place, places
from exactsearch.prover.pool import Pool, Search, subterms, views
from exactsearch.prover.rewriting import defining, prove_sign, restate
from exactsearch.prover.summing import aligned, masses

_SIDES = {"max": 1, "min": -1}


class Attained(NamedTuple):
    """Nothing is lost if the `extreme` becomes a member, since it must be bounded from beyond."""

    extreme: Term

    def seems_true(self, pool: Pool) -> bool:
        return True

    def refute(self, pool: Pool, search: Search) -> bool:
        before = len(pool.hypotheses)
        pool.add(rules.define(self.extreme))
        basics.name_witnesses(pool)
        new = pool.hypotheses[before:]
        for left in (x.left for x in new if x.op == "==" and self.extreme in x.left.atoms):
            slope = left.by_power(self.extreme)[1]
            restate(pool, poly(self.extreme), poly(self.extreme) - left * atoms.inverse(slope))
        if any(self.extreme in subterms(formula) for formula in pool.goal):
            return False
        return search(pool.scope, pool.goal, [x for x in new if self.extreme not in subterms(x)])


def attained(pool: Pool) -> Iterator[Attained]:
    """Only beside a mean of several things, for which the other methods want to see the member."""
    for place in (place for place in places(pool) if _SIDES.get(place.atom.op) == place.side):
        others = (atom for atom in place.supposed.left.atoms if atom.op == "sum")
        if any(len(x.bound) > 1 or _extremes_in(x.body) for x in others):
            yield Attained(place.atom)
            return


def _extremes_in(term: Poly) -> list[Term]:
    return [atom for atom in term.atoms if atom.op in _SIDES and len(atom.bound) == 1]


def estimates(pool: Pool) -> Iterator[Estimate]:
    """Under a sum, a maximum is at least the member that another sum chooses, or a mean of the members."""
    for place in (place for place in places(pool) if place.atom.op == "sum"):
        totals = [atom for atom in place.supposed.left.atoms if atom.op == "sum"]
        variables, bodies = next(aligned([place.atom, *totals]))
        term = bodies.get(place.atom, ONE)
        for extreme in (x for x in _extremes_in(term) if _SIDES[x.op] == -place.side):
            rows, (i,) = term.by_power(extreme), extreme.bound
            if set(rows) != {1} or not signs.sign(rows[1]) or extreme.args[0] is not logic.TRUE:
                continue
            for value in _within_reach(pool, extreme, i.domain, list(bodies.values())):
                prove = partial(_prove, place, variables, rows[1] * (value - poly(extreme)), extreme)
                yield Estimate(place, sums.summation(variables, rows[1] * value), prove)


def _within_reach(pool: Pool, extreme: Term, where: Term, terms: Sequence[Poly]) -> list[Poly]:
    (i,), (_, member) = opened(extreme)
    entries = (x for term in terms for x in subterms(term) if x.op == "entry" and x.free <= term.free)
    choices: list[Value] = [sets.value_of(x) for x in entries if sets.domain_of(x) is where]
    choices += [sets.value_of(v) for v in pool.scope.names.values() if v.domain is where]
    inner = [view for term in terms for atom in term.atoms if atom.op == "sum" for view in views(atom)]
    factors = (view.at(sets.value_of(i)).atoms for view in [*inner, *masses(pool)] if view.domain is where)
    laws = [poly(x) for each in factors for x in each if sums.summation([i], poly(x)) == ONE]
    for rule in _rules_at(pool, extreme):
        own = sets.domain_of(rule)
        if own is where:
            choices.append(rule)
        elif own is not None and own.op == "dist" and own.points is where:
            laws.append(sets.entry(rule, sets.value_of(i)))
    laws.append(atoms.inverse(sets.size(where)))
    values = [substitute(member, {i: x}) for x in choices]
    return list(dict.fromkeys([*values, *(sums.summation([i], law * member) for law in laws)]))


def _rules_at(pool: Pool, extreme: Term) -> Iterator[Value]:
    """What each of the goal's decision rules does at an observation that the extreme depends on."""
    used = frozenset().union(*(formula.free for formula in pool.goal))
    observations = sorted((v for v in extreme.free if v.is_local), key=rank)
    for rule in (x for x in pool.variables() if x in used and x.domain.op in ("functions", "tuples")):
        yield from (
            sets.entry(rule, sets.value_of(v)) for v in observations if v.domain is sets.indices(rule)
        )


def _prove(place: Place, variables: Sequence[Term], loss: Poly, extreme: Term, pool: Pool) -> Term | None:
    return prove_sign(pool, variables, loss * place.side, ">=", [defining(extreme)])
