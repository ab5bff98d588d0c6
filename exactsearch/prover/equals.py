"""Equal points are in the same sets and have the same entries; instances at shifted indices."""

from __future__ import annotations

import itertools

from exactsearch.kernel.normalize import logic, sets, signs
from exactsearch.kernel.normalize.logic import FALSE, compare, indicator
from exactsearch.kernel.normalize.terms import Poly, Term, poly
from exactsearch.kernel.proof import rules
from exactsearch.prover.pool import Pool, as_argument, subterms

MAX_TERMS = 8  # that are compared in pairs


def _memberships(pool: Pool) -> list[Term]:
    tests = [*pool.leaves("in"), *(x.condition for x in pool.leaves("not"))]
    return list(dict.fromkeys(x for x in tests if x.op == "in"))[:MAX_TERMS]


def members(pool: Pool) -> None:
    for a, b in itertools.combinations(_memberships(pool), 2):
        if a.collection is not b.collection or not pool.first_time("members", a, b):
            continue
        if not isinstance(a.member, Poly):
            pool.fact("equal_members", S=sets.superset(a.collection), t=a.collection, i=a.member, j=b.member)
        elif isinstance(b.member, Poly) and compare(a.member - b.member, "==") is not FALSE:
            v = rules.placeholder(a.member, b.member)
            pool.add(rules.congruence(v, indicator(sets.contains(a.collection, poly(v))), a.member, b.member))


def entries(pool: Pool) -> None:
    """Of the vectors whose indices are sets or tuples."""
    looked_up = [a for a in pool.atoms("entry") if isinstance(a.position, Term)][:MAX_TERMS]
    for a, b in itertools.combinations(looked_up, 2):
        if a.vector is b.vector and pool.first_time("entries", a, b):
            x = as_argument(a.vector)
            pool.fact("equal_entries", S=sets.indices(a.vector), x=x, i=a.position, j=b.position)


def shifted_instances(pool: Pool) -> None:
    """A statement about each T[i + 1] is taken at the i that gives an entry of the goal."""
    present = [a for a in pool.atoms("entry") if a in pool.original and isinstance(a.position, Poly)]
    for formula in pool.leaves("all"):
        (i,) = formula.bound
        if i.domain.op != "range":
            continue
        own = [x for x in subterms(formula) if x.op == "entry" and isinstance(x.position, Poly)]
        offsets = {(x.vector, x.position - poly(i)) for x in own if i in x.position.free}
        for entry, (vector, offset) in itertools.product(present[:MAX_TERMS], offsets):
            if entry.vector is vector and not offset.atoms:
                at = entry.position - offset
                is_possible = signs.is_whole(at) and sets.contains(i.domain, at) is not logic.FALSE
                if is_possible and pool.first_time("instance", formula, at):
                    pool.add(rules.instance(formula, at))
