"""A variable that is surely picked from a sample, such as its best draw."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from functools import partial

from exactsearch.kernel.normalize import logic, sets, sums
from exactsearch.kernel.normalize.logic import indicator
from exactsearch.kernel.normalize.substitution import opened
from exactsearch.kernel.normalize.terms import Poly, Term, poly
from exactsearch.prover.expectations import choices
from exactsearch.prover.expectations.estimates import Consequence, Estimate, Reduction, places
from exactsearch.prover.expectations.identities import with_value
from exactsearch.prover.expectations.laws import laws
from exactsearch.prover.expectations.means import Mean, columns_at, means
from exactsearch.prover.pool import Pool, replace, subterms
from exactsearch.prover.rewriting import (
    Rewrite,
    citing,
    defining,
    inside,
    prove_sign,
    rewrite_sum,
    vector,
)


def _samples(pool: Pool) -> list[Term]:
    """The listed variables that have a law on tuples."""
    stated = [x for x in pool.hypotheses if x.op == "all" and x.bound[0].domain.op == "tuples"]
    return [law.X for law in laws(stated) if law.law.k.domain.op == "tuples"]


def reductions(pool: Pool) -> Iterator[Reduction]:
    if samples := _samples(pool):
        yield from itertools.islice(_restatements(pool, samples), 1)
    listed = [X for X in pool.variables() if X.domain.op == "functions" and X.domain.codomain.op == "tuples"]
    yield from _estimates(pool, listed)


def _restatements(pool: Pool, samples: Sequence[Term]) -> Iterator[Consequence]:
    """Where the score of the pick is surely a statistic of the sample, that takes its place."""
    for supposed in (x for x in pool.goal if x.op in (">", "!=")):
        for total, mean in ((x, mean) for x in supposed.left.atoms for mean in means(x)):
            for hit in choices.sure_events(pool, mean):
                for atom, value in (x for x in _equations(hit, mean, samples) if x[0] in subterms(mean.term)):
                    step = inside(mean.term, atom, value)
                    after = sums.summation([*mean.others, mean.outcome], mean.weight * step.value)
                    goal = logic.compare(with_value(supposed.left, total, after), supposed.op)
                    yield Restated(goal, partial(_restate, mean, hit, step, goal))


class Restated(Consequence):
    """One that loses nothing."""

    def seems_true(self, pool: Pool) -> bool:
        return True


def _equations(hit: Poly, mean: Mean, samples: Sequence[Term]) -> Iterator[tuple[Term, Rewrite]]:
    """Each term in the pick that a sure event gives as one in the samples alone."""

    def is_of_samples(x: Poly) -> bool:
        return columns_at(x, mean.outcome).keys() <= {*samples}

    for event in (x.condition for x in hit.atoms):
        for atom in event.left.atoms if event.op == "==" else ():
            values = (poly(atom) - event.left * side for side in (1, -1))
            yield from (
                (atom, Rewrite(x)) for x in values if is_of_samples(x) and not is_of_samples(poly(atom))
            )
        if event.op == "all" and event.condition.op == ">=":
            (j,), (test,) = opened(event)
            rival, own = test.left.split(lambda atom, j=j: j in atom.free)
            picks = (x for x in columns_at(own, mean.outcome).values() if sets.domain_of(x) is j.domain)
            for pick in (x for x in picks if len(own.terms) == len(own.atoms) == 1 and is_of_samples(rival)):
                givens, best = {"S": j.domain, "x": vector(j, -rival)}, sums.maximum((j,), logic.TRUE, -rival)
                reasons = [
                    citing("best_member", **givens, i=poly(pick)),
                    citing("bounded_maximum", **givens, c=own),
                ]
                for side in (side for side in (1, -1) if own == poly(own.atoms[0]) * side):
                    yield own.atoms[0], Rewrite(best * side, reasons)


def _restate(mean: Mean, hit: Poly, step: Rewrite, goal: Term, pool: Pool) -> bool:
    if (surely := choices.surely(pool, mean, [hit])) is None:
        return False
    after = Rewrite(mean.weight * step.value, [*surely, *step.reasons])
    if not rewrite_sum(pool, [*mean.others, mean.outcome], mean.weight * mean.term, after):
        return False
    samples = _samples(pool)
    picks = {X for X in mean.columns() if X not in goal.free and X not in samples}
    pool.set_aside(*(x for x in pool.hypotheses if not picks.isdisjoint(x.free)))
    return True


def _estimates(pool: Pool, samples: Sequence[Term]) -> Iterator[Estimate]:
    """The pick passes a test only if some draw does."""
    for place in places(pool):
        for mean in (
            x for x in means(place.atom) if not x.others and x.term.atom and x.term.atom.op == "indicator"
        ):
            event = mean.term.atoms[0].condition
            for pick, X, sure in _picks(pool, mean, samples):
                j = sets.variable(sets.indices(X))
                passes = replace(
                    event if place.side > 0 else logic.negate(event), pick, sets.entry(X, poly(j))
                )
                if columns_at(passes, mean.outcome).keys() <= {*samples}:
                    some = indicator(logic.some([j], passes))
                    value = some if place.side > 0 else 1 - some
                    prove = partial(_prove, mean, sure, (value - mean.term) * place.side)
                    yield Estimate(place, sums.summation([mean.outcome], mean.weight * value), prove)


def _picks(pool: Pool, mean: Mean, samples: Sequence[Term]) -> Iterator[tuple[Term, Term, list[Poly]]]:
    """Each entry that is one of a sample's draws, that sample, and the sure events that say so."""
    entries = [x for x in dict.fromkeys(subterms(mean.term)) if x.op == "entry" and x.type.kind == "int"]
    entries = [x for x in entries if x.free <= mean.term.free]  # not those that a quantifier runs through
    for X, pick in itertools.product((sets.entry(X, poly(mean.outcome)) for X in samples), entries):
        j = sets.variable(sets.indices(X))
        if pick.vector is X and mean.outcome in pick.position.free:
            yield pick, X, []
        gaps = [(sets.entry(X, poly(j)) - poly(pick)) * side for side in (1, -1)]
        drawn = [indicator(logic.some([j], logic.compare(gap, "=="))) for gap in gaps]
        for hit in drawn:
            if _is_sure(pool, mean, hit):
                yield pick, X, [hit]


def _is_sure(pool: Pool, mean: Mean, hit: Poly) -> bool:
    gap = sums.summation([mean.outcome], mean.weight * hit) - 1
    return any(logic.compare(gap * side, "==") in pool.hypotheses for side in (1, -1))


def _prove(mean: Mean, sure: Sequence[Poly], excess: Poly, pool: Pool) -> Term | None:
    if (reasons := choices.surely(pool, mean, sure)) is None:
        return None
    return prove_sign(
        pool, [mean.outcome], mean.weight * excess, ">=", [*reasons, *map(defining, excess.atoms)]
    )
