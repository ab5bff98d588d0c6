"""Two independent samples: the difference of their sums, and a test that tells their laws apart."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from functools import partial

from exactsearch.kernel.normalize import atoms, logic, sets, signs, sums
from exactsearch.kernel.normalize.substitution import opened, substitute
from exactsearch.kernel.normalize.terms import ZERO, Poly, Term, Value, poly
from exactsearch.prover import factorwise
from exactsearch.prover.expectations.draws import Draws, draws_in
from exactsearch.prover.expectations.estimates import Estimate
from exactsearch.prover.pool import Pool, as_argument, atoms_within, subterms
from exactsearch.prover.rewriting import Rewrite, citing, defining, prove_sign, vector
from exactsearch.prover.samples.bounds import (
    Bound,
    SampleMean,
    ends_of,
    estimate,
    sample_means,
    suppose_instance,
)
from exactsearch.prover.samples.deviations import tail_bound, tail_of
from exactsearch.prover.summing import without


def _is_of_numbers(draws: Draws) -> bool:
    return draws.point.domain.op == "range" and draws.point.domain.low == ZERO


def estimates(pool: Pool) -> Iterator[Estimate]:
    for mean in sample_means(pool):
        for Y in (Y for Y in mean.others if Y in mean.x.free and mean.draws.X.key < Y.key):
            second = draws_in(Y, mean.scale)
            if second is None or not (_is_of_numbers(mean.draws) and _is_of_numbers(second)):
                continue
            scale = without(mean.scale, *second.weight.atoms)
            if scale * second.weight == mean.scale and Y not in scale.free:
                others, outcomes = tuple(v for v in mean.others if v is not Y), (mean.draws.X, Y)
                weight = mean.weight * second.weight
                both = mean._replace(others=others, scale=scale, outcomes=outcomes, weight=weight)
                yield from _tail_bounds(both, second)
                yield from _exchanged(both)


def _exchanged(mean: SampleMean) -> Iterator[Estimate]:
    """Of two samples from one law, neither is the likelier to come out ahead."""
    (X, Y), test = mean.outcomes, mean.x.atom
    if (
        X.domain is not Y.domain
        or test is None
        or test.op != "indicator"
        or test.condition.op not in (">", ">=")
    ):
        return
    gap = substitute(test.condition.left, {X: Y, Y: X}) + test.condition.left
    if not gap.free.isdisjoint([X, Y]) or substitute(mean.weight, {X: Y, Y: X}) != mean.weight:
        return
    excess = (1 - mean.x - substitute(mean.x, {X: Y, Y: X})) * mean.place.side
    variables, weight = [*mean.others, X, Y], mean.scale * mean.weight
    reasons = list(map(defining, excess.atoms))
    prove = partial(prove_sign, variables=variables, term=weight * excess, relation=">=", reasons=reasons)
    half = sums.summation(variables, weight) * atoms.inverse(poly(2))
    yield Estimate(mean.place, half, prove, excess, variables)


def _tail_bounds(mean: SampleMean, second: Draws) -> Iterator[Estimate]:
    """Hoeffding's, and Chebyshev's."""
    first, tail = mean.draws, tail_of(mean)
    if tail is None:
        return
    if tail.sides == 1:
        tail = tail._replace(z=tail.z - tail.threshold, threshold=ZERO)
    if (own := first.summand(tail.z)) is None or (other := second.summand(own[1])) is None:
        return
    x, (y, fixed) = own[0], other
    ends = first.ends(x), second.ends(y)
    if ends[0] is None or ends[1] is None or second.X in x.free | tail.threshold.free:
        return
    v, w = (ends[0][1] - ends[0][0]) ** 2, (ends[1][1] - ends[1][0]) ** 2
    centre = fixed + first.size * first.mean(x) + second.size * second.mean(y)
    zero = Rewrite(ZERO)
    while (step := factorwise.short_sums(centre - zero.value)) is not None:
        zero = Rewrite(centre - step.value, [*zero.reasons, *step.reasons])
    eps, V = tail.eps(centre - zero.value), first.size * v + second.size * w
    givens: dict[str, Value] = {"m": first.point.domain.high, "n": second.point.domain.high}
    givens |= {"s": first.size, "P": vector(first.point, first.chance), "x": vector(first.point, x)}
    givens |= {"r": second.size, "Q": vector(second.point, second.chance), "y": vector(second.point, y)}
    reason = citing("two_sample_hoeffding", tail.sides, **givens, v=v, w=w, V=V, eps=eps)
    bound = Bound(tail.event(tail.z - centre, eps), tail_bound(tail, eps, V), reason, eps, zero)
    if not any(part.op in ("exp", "ln") for part in subterms(mean.place.supposed)):
        yield _chebyshev(mean, tail.z - centre + zero.value, eps)
    yield estimate(mean, bound)


def _chebyshev(mean: SampleMean, deviation: Poly, eps: Poly) -> Estimate:
    square, side = (deviation * atoms.inverse(eps)) ** 2, mean.place.side
    variables, weight = [*mean.others, *mean.outcomes], mean.scale * mean.weight
    value = square if side > 0 else 1 - square
    prove = partial(_by_the_square, mean, deviation, eps, weight * (value - mean.x) * side)
    return Estimate(mean.place, sums.summation(variables, weight * value), prove, eps, mean.others)


def _by_the_square(mean: SampleMean, deviation: Poly, eps: Poly, excess: Poly, pool: Pool) -> Term | None:
    parts = [*mean.x.atoms, *(x for x in subterms(mean.x) if x.op == "abs")]
    reasons = [citing("beyond_a_threshold", z=deviation, eps=eps), *map(defining, parts)]
    return prove_sign(pool, [*mean.others, *mean.outcomes], excess, ">=", reasons)


def tests(pool: Pool) -> None:
    """One statistic has nearly the same mean under two laws that are close."""
    totals = [x for x in atoms_within(pool.goal) if x.op == "sum"] if pool.depth == 0 else []
    scored = [found for total in totals if (found := _scored(total)) is not None]
    for (first, x), (second, y) in itertools.permutations(scored, 2):
        if first.X.domain is not second.X.domain or substitute(y, {second.X: first.X}) != x:
            continue
        P, Q = (vector(draws.point, draws.chance) for draws in (first, second))
        if not pool.first_time("two laws", P, Q, vector(first.X, x)):
            continue
        givens: dict[str, Value] = {"m": first.point.domain.high, "s": first.size, "P": P, "Q": Q}
        operations = {part.op for formula in pool.hypotheses for part in subterms(formula)}
        if "ln" in operations and all(atom.op == "indicator" for atom in x.atoms):
            t = sets.set_from([sets.Piece((first.X,), _event(x), first.X)])
            pool.fact("samples_in_divergence", **{name: as_argument(x) for name, x in givens.items()}, t=t)
        if "abs" in operations:
            for show in (1, 2):
                reason = citing("samples_in_total_variation", show, **givens, x=vector(first.X, x))
                suppose_instance(pool, reason)


def _event(x: Poly) -> Term:
    return logic.both(*(atom.condition for atom in x.atoms))


def _scored(total: Term) -> tuple[Draws, Poly] | None:
    """The sample and the statistic, if this is the mean of one that lies between 0 and 1."""
    if [v.domain.op for v in total.bound] != ["tuples"]:
        return None
    (X,), (term,) = opened(total)
    draws = draws_in(X, term)
    if draws is None or not _is_of_numbers(draws) or draws.weight.atom not in term.atoms:
        return None
    x = without(term, *draws.weight.atoms)
    ends = ends_of(x) if X in x.free else None
    return (draws, x) if ends and signs.sign(ends[0]) and signs.sign(1 - ends[1]) else None
