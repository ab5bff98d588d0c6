"""A goal of the second degree in the means, at each pair of outcomes and piece by piece.

A variance is half the mean square of the gap between two copies, so it shrinks under clipping and the like.
"""

from __future__ import annotations

from exactsearch.kernel.normalize import sets
from exactsearch.kernel.normalize.substitution import substitute
from exactsearch.kernel.normalize.terms import poly
from exactsearch.prover.expectations.estimates import seems_true
from exactsearch.prover.expectations.means import means
from exactsearch.prover.expectations.moments import at_outcomes
from exactsearch.prover.expectations.pieces import Outcome
from exactsearch.prover.expectations.sure import events
from exactsearch.prover.pool import Pool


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
