"""A goal of the second degree in the means, at each pair of outcomes and piece by piece.

A variance is half the mean square of the gap between two copies, so it shrinks under clipping and the like.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from fractions import Fraction
from functools import partial

from exactsearch.kernel.normalize import sets, signs, sums
from exactsearch.kernel.normalize.logic import compare, indicator
from exactsearch.kernel.normalize.substitution import opened, substitute
from exactsearch.kernel.normalize.terms import ONE, ZERO, Term, poly
from exactsearch.prover.expectations.estimates import Estimate, places, seems_true
from exactsearch.prover.expectations.means import means
from exactsearch.prover.expectations.moments import at_outcomes
from exactsearch.prover.expectations.numbers import Variable
from exactsearch.prover.expectations.pieces import Outcome
from exactsearch.prover.expectations.sure import events
from exactsearch.prover.pool import Pool
from exactsearch.prover.rewriting import defining, prove_sign
from exactsearch.prover.summing import without


def without_order(pool: Pool) -> Iterator[Estimate]:
    """Of two like draws each is the greater as often, so the chance of that follows from that of a tie."""
    for place in (place for place in places(pool) if place.atom.op == "sum"):
        variables, (body,) = opened(place.atom)
        tests = [x for x in body.atoms if x.op == "indicator" and x.condition.op in (">", ">=")]
        for w, u in itertools.combinations(variables, 2) if len(tests) == 1 else ():
            weight, z = without(body, *tests), tests[0].condition.left
            swap = {w: sets.value_of(u), u: sets.value_of(w)}
            if w.domain is not u.domain or substitute(weight, swap) != weight:
                continue
            both, slack = poly(tests[0]) + substitute(poly(tests[0]), swap), z + substitute(z, swap)
            if slack == ZERO or (slack == ONE * -2 and signs.is_whole(z)):
                tie = indicator(compare(z - substitute(z, swap), "=="))
                after = tie + 1 if slack == ZERO and tests[0].condition.op == ">=" else 1 - tie
                value = sums.summation(variables, weight * after) * Fraction(1, 2)
                yield Estimate(place, value, partial(_equal, Variable(variables, weight, both - after)))


def _equal(x: Variable, pool: Pool) -> Term | None:
    return prove_sign(pool, x.outcomes, x.weight * x.term, "==", list(map(defining, x.term.atoms)))


def by_pieces(pool: Pool) -> None:
    for supposed in (formula for formula in pool.goal if formula.op == ">"):
        p = next((mean.p for atom in supposed.left.atoms for mean in means(atom)), None)
        if p is None:
            continue
        w, u = sets.variable(p.domain.points), sets.variable(p.domain.points)
        term = at_outcomes(-supposed.left, p, [w, u])
        if term is None or u not in term.free or not any(x.op in ("indicator", "abs") for x in term.atoms):
            continue
        term += substitute(term, {w: sets.value_of(u), u: sets.value_of(w)})
        weight = poly(sets.entry(p, sets.value_of(w))) * sets.entry(p, sets.value_of(u))
        if seems_true(pool, [((w, u), weight * term)], in_doubt=False):
            outcome = Outcome(pool, [w, u], weight, term)
            for sure in (sure for sure in events(pool) if sure.groups.p is p):
                outcome.suppose(sure)
            outcome.conclude()
