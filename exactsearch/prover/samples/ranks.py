"""The symmetry of a sample: no draw is likelier than another to be among the k best.

The score is read off a comparison of one draw with the others, and k off the goal.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator

from exactsearch.kernel.normalize import atoms, sets, sums
from exactsearch.kernel.normalize.logic import TRUE, compare, every, indicator
from exactsearch.kernel.normalize.substitution import opened, substitute
from exactsearch.kernel.normalize.terms import ONE, ZERO, Poly, Term, Value, from_monomial, poly
from exactsearch.prover.coordinates import marks_in
from exactsearch.prover.expectations.draws import Draws
from exactsearch.prover.expectations.estimates import Estimate
from exactsearch.prover.guide.replacing import cancelled
from exactsearch.prover.pool import Pool, replace, subterms
from exactsearch.prover.products import quotient
from exactsearch.prover.rewriting import Reason, citing, defining, vector
from exactsearch.prover.samples.bounds import Bound, SampleMean, estimate, sample_means
from exactsearch.prover.summing import monomial


def estimates(pool: Pool) -> Iterator[Estimate]:
    for mean in sample_means(pool):
        points = mean.draws.point.domain
        if mean.is_chance and points.op == "range" and points.low == ZERO:
            for own, draw in _single_draws(mean):
                yield from (estimate(own, bound) for bound in _bounds(own, draw))
            yield from (estimate(mean, bound) for bound in _tolerances(mean))


def _single_draws(mean: SampleMean) -> Iterator[tuple[SampleMean, Term]]:
    """One of the sample, or a new one; each with the mean as one over it too."""
    draws = mean.draws
    if len(marks := marks_in(draws.X, mean.x)) == 1 and draws.X not in marks[0].position.free:
        yield mean, marks[0]
    for v in (v for v in mean.others if v.domain is draws.point.domain and v in mean.x.free):
        chance = substitute(draws.chance, {draws.point: poly(v)})
        rest = quotient(monomial(mean.scale), monomial(chance)) if len(chance.terms) == 1 else None
        if rest is not None and v not in (scale := from_monomial(rest)).free and scale * chance == mean.scale:
            others = tuple(w for w in mean.others if w is not v)
            yield (
                mean._replace(others=others, scale=scale, outcomes=(draws.X, v), weight=mean.weight * chance),
                v,
            )


def _scores(mean: SampleMean, draw: Term) -> list[Poly]:
    """The terms in the `point` by which the event may compare this draw with the others."""
    X, point, found = mean.draws.X, mean.draws.point, []
    for test in (x for x in subterms(mean.x) if x.op in (">", ">=") and X in x.free):
        own, others = test.left.split(lambda atom: any(x is draw for x in subterms(atom)) and not atom.bound)
        score = replace(own, draw, poly(point))
        if own.terms and X in others.free and score.free <= (mean.x.free | {point}) - {X, draw}:
            found += [score, -score]
    return list(dict.fromkeys(found))[:2]


def _bounds(mean: SampleMean, draw: Term) -> Iterator[Bound]:
    """A draw is ranked in the whole sample, or among those before it if the event reads no others."""
    draws, is_new = mean.draws, draw.op == "var"
    j = sets.variable(sets.indices(draws.X))
    name, givens = "rank_of_a_new_draw", _givens(draws)
    if not is_new:
        name, givens = "rank_in_a_sample", givens | {"i": draw.position}
        earlier = sets.domain("range", ZERO, draw.position)
        if any(v.domain is earlier for x in subterms(mean.x) for v in x.bound):
            name, j = "rank_so_far", sets.variable(earlier)
    own_count = ZERO if name == "rank_in_a_sample" else ONE
    count = j.domain.high + own_count
    for k, score in itertools.product(_places(mean, count), _scores(mean, draw)):
        other, own = (substitute(score, {draws.point: x}) for x in (sets.entry(draws.X, poly(j)), poly(draw)))
        as_good = sets.set_from([sets.Piece((j,), compare(other - own, ">="), poly(j))])
        hints = _extremes(mean)
        if k == ONE:
            hints.append(citing("none_counted" if own_count.terms else "at_most_one", S=j.domain, t=as_good))
        reason = citing(name, **givens, k=k, y=vector(draws.point, score))
        is_high = indicator(compare(k - sets.size(as_good) - own_count, ">="))
        yield Bound(is_high, k * atoms.inverse(count), reason, hints=hints)


def _givens(draws: Draws) -> dict[str, Value]:
    return {"m": draws.point.domain.high, "s": draws.size, "D": vector(draws.point, draws.chance)}


def _extremes(mean: SampleMean) -> list[Reason]:
    return [defining(x) for x in subterms(mean.x) if x.op in ("max", "min") and x.free <= mean.x.free]


def _allowed(mean: SampleMean) -> Poly | None:
    """The chance that the goal allows the event, or its opposite, if that is known in closed form."""
    allowed = mean.allowed
    if allowed is None or any(v.domain.op == "tuples" for x in subterms(allowed) for v in x.bound):
        return None
    return allowed if mean.place.side > 0 else 1 - allowed


def _places(mean: SampleMean, count: Poly) -> list[Poly]:
    """The values of k to try. An event with no count in it says that the draw is the very best."""
    allowed, is_counted = _allowed(mean), any(x.op == "sum" for x in subterms(mean.x))
    stated = [] if allowed is None or not count.free.isdisjoint(mean.others) else [cancelled(allowed * count)]
    return list(dict.fromkeys([*stated, *([] if is_counted else [ONE])]))


def _tolerances(mean: SampleMean) -> Iterator[Bound]:
    """For the event that much of the law's mass lies beyond the best draw."""
    draws, test = mean.draws, mean.x.atom
    if test is None or test.condition.op not in (">", ">="):
        return
    gap = test.condition.left * mean.place.side
    mass, fixed = gap.split(lambda atom: draws.X in atom.free)
    if not any(x.op == "sum" and x.bound[0].domain is draws.point.domain for x in mass.atoms):
        return
    j = sets.variable(sets.indices(draws.X))
    for extreme in dict.fromkeys(x for x in subterms(mass) if x.op in ("max", "min", "all")):
        score = _score_in(extreme, draws)
        for y in () if score is None else (score, -score):
            drawn = substitute(y, {draws.point: sets.entry(draws.X, poly(j))})
            show, is_best = 1, compare(y - sums.maximum((j,), TRUE, drawn), ">")
            if extreme.op == "all":
                show, is_best = 2, every([j], compare(y - drawn, ">"))
            beyond = draws.mean(indicator(is_best))
            for eps in dict.fromkeys([-fixed, 1 - fixed]):
                reason = citing("tolerance_limit", show, **_givens(draws), y=vector(draws.point, y), eps=eps)
                is_large = indicator(compare(beyond - eps, ">="))
                yield Bound(is_large, atoms.power(1 - eps, draws.size), reason, hints=_extremes(mean))


def _score_in(fold: Term, draws: Draws) -> Poly | None:
    """The term in the `point` of which this takes the best, or which it compares with one number."""
    (j, *others), (*_, body) = opened(fold)
    if others or j.domain is not sets.indices(draws.X) or (fold.op == "all" and body.op not in (">", ">=")):
        return None
    term = body.left.split(lambda atom: j in atom.free)[0] if fold.op == "all" else body
    score: Poly = replace(term, sets.entry(draws.X, poly(j)).atom, poly(draws.point))
    return None if j in score.free else score
