"""The mean of the best score in a sample.

It is a sum over thresholds of the chance that some draw passes, which is 1 - u^s if one fails with chance u.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from exactsearch.kernel.normalize import atoms, logic, sets, signs, sums
from exactsearch.kernel.normalize.logic import compare, indicator
from exactsearch.kernel.normalize.substitution import opened, substitute
from exactsearch.kernel.normalize.terms import ONE, ZERO, Poly, Term, Value, add_up, from_monomial, poly
from exactsearch.kernel.proof import rules
from exactsearch.kernel.proof.scope import Scope
from exactsearch.prover.arithmetic import have
from exactsearch.prover.expectations.draws import Draws, draws_in
from exactsearch.prover.expectations.estimates import Estimate, Reduction, seems_true
from exactsearch.prover.expectations.identities import by_arithmetic
from exactsearch.prover.guide.replacing import cancelled
from exactsearch.prover.pool import Pool, Search, atoms_within, replace, subterms
from exactsearch.prover.rewriting import citing, defining, prove_premises, prove_sign, vector
from exactsearch.prover.samples.bounds import (
    Bound,
    SampleMean,
    estimate,
    for_one_value,
    sample_means,
    shown_by,
)
from exactsearch.prover.summing import monomial, without

MAX_SAMPLES = 3  # as many as the library's lemma compares


class Best(NamedTuple):
    """The `extreme` is `side` times the greatest `score` of the first s draws, a term in the `point`."""

    draws: Draws
    extreme: Term
    side: int
    s: Poly
    score: Poly

    @property
    def givens(self) -> dict[str, Value]:
        v = self.draws.point
        return {"m": v.domain.high, "D": vector(v, self.draws.chance)}


def _best(draws: Draws, extreme: Term | None) -> Best | None:
    points = draws.point.domain
    if extreme is None or extreme.op not in ("max", "min") or points.op != "range" or points.low != ZERO:
        return None
    (j, *others), (guard, member) = opened(extreme)
    if others or guard is not logic.TRUE or j.domain.op != "range" or j.domain.low != ZERO:
        return None
    side, score = (
        1 if extreme.op == "max" else -1,
        replace(member, sets.entry(draws.X, poly(j)).atom, poly(draws.point)),
    )
    return (
        Best(draws, extreme, side, j.domain.high, score * side)
        if score.free.isdisjoint([j, draws.X])
        else None
    )


def _mean_best(total: Term) -> Best | None:
    if total.op != "sum" or [v.domain.op for v in total.bound] != ["tuples"]:
        return None
    (X,), (term,) = opened(total)
    draws = draws_in(X, term)
    return None if draws is None else _best(draws, without(term, *draws.weight.atoms).atom)


class Thresholds(NamedTuple):
    """The `supposed` formula has the means of the `bests` with these `factors`, and that of one draw."""

    supposed: Term
    bests: Sequence[Best]
    factors: Sequence[Poly]  # that of one draw is the first
    ends: tuple[Poly, Poly]
    B: Poly  # what the goal allows at one threshold

    def slack(self, u: Poly) -> Poly:
        sizes = [ONE, *(best.s for best in self.bests)]
        return self.B - add_up(c * (1 - atoms.power(u, s)) for c, s in zip(self.factors, sizes, strict=True))

    def seems_true(self, pool: Pool) -> bool:
        return seems_true(pool, [((), self.slack(u)) for u in (ZERO, atoms.inverse(poly(2)), ONE)])

    def refute(self, pool: Pool, search: Search) -> bool:
        first = self.bests[0]
        pool.set_aside(*(x for x in pool.hypotheses if any(atom.bound for atom in atoms_within([x]))))
        givens: dict[str, Value] = first.givens | {"r": vector(first.draws.point, first.score), "B": self.B}
        givens |= {"a": self.ends[0], "b": self.ends[1], "c0": self.factors[0]}
        for k in range(1, MAX_SAMPLES + 1):
            best, c = (self.bests[k - 1], self.factors[k]) if k <= len(self.bests) else (first, ZERO)
            givens |= {f"n{k}": best.draws.size, f"s{k}": best.s, f"c{k}": c}
        line = citing("bests_by_thresholds", **givens)({})
        _, premise, shown = rules.instantiation_of(line)
        for part in logic.members("and", premise):
            is_of_chances = part.op == "all" and any(x.op == "sum" for x in subterms(part))
            if not (
                have(pool.scope, part, partial(for_one_value, partial(self._at_a_score, pool, search)))
                if is_of_chances
                else prove_premises(pool, part)
            ):
                return False
        pool.scope.add(line)
        return by_arithmetic(pool, self.supposed, shown)

    def _at_a_score(self, pool: Pool, search: Search, scope: Scope, goal: list[Term], _: list[Term]) -> bool:
        """The chance to be below a score is only known to be at most 1."""
        draws, score = self.bests[0].draws, self.bests[0].score
        level = substitute(score, {draws.point: poly(list(scope.names.values())[-1])})
        known = [compare(1 - draws.mean(indicator(compare(level - score, ">="))), ">=")]
        return all(have(scope, x, pool.refute) for x in known) and search(scope, goal, known)


def reductions(pool: Pool) -> Iterator[Reduction]:
    for mean in sample_means(pool):
        best = None if mean.others else _best(mean.draws, mean.x.atom)
        if best is not None and best.s == mean.draws.size:
            yield from _by_one_threshold(pool, mean, best)
            yield from _by_moments(pool, mean, best) if best.side == mean.place.side else ()
        yield from _among_the_first(mean)
    for supposed in (x for x in pool.goal if x.op == ">"):
        yield from filter(None, [_by_thresholds(supposed)])


def once_restated(pool: Pool) -> Iterator[Reduction]:
    """A listed sample becomes a sum over tuples only in the first stages."""
    if any(x.op == "prod" for formula in pool.stated for x in subterms(formula)):
        return
    yield from reductions(pool)


def _by_thresholds(supposed: Term) -> Thresholds | None:
    found = {total: best for total in supposed.left.atoms if (best := _mean_best(total)) is not None}
    if not 1 <= len(found) <= MAX_SAMPLES:
        return None
    first, rest, factors = next(iter(found.values())), supposed.left, []
    draws, mean = first.draws, first.draws.mean(first.score * first.side).atom
    ends = draws.ends(first.score)
    if ends is None or len(found) + (mean in rest.atoms) < 2:
        return None
    for best in found.values():
        if (
            best.givens != first.givens
            or substitute(best.score, {best.draws.point: poly(draws.point)}) != first.score
        ):
            return None
    for total in (mean, *found):
        factor = ZERO if total is None else rest.by_power(total).get(1, ZERO)
        rest -= ZERO if total is None else factor * poly(total)
        if (
            total is not None
            and total in found
            and found[total].draws.X not in found[total].draws.weight.free
        ):  # a uniform law's is outside
            factor *= atoms.inverse(found[total].draws.weight)
        factors.append(factor * first.side)
    if any(atom.bound for part in (rest, *factors) for atom in part.atoms):
        return None
    unit = atoms.inverse(from_monomial(x for x in monomial(factors[1]) if signs.is_positive(x[0])))
    rest, factors = rest * unit, [factor * unit for factor in factors]
    excess = -rest - ends[0] * add_up(factors)
    width = ends[1] - ends[0]
    if not set(atoms.inverse(width).atoms).isdisjoint(cancelled(excess * atoms.inverse(width)).atoms):
        width += 1  # a bound on values below n may have n for their range
    B = cancelled(excess * atoms.inverse(width))
    return Thresholds(supposed, list(found.values()), factors, (ends[0], ends[0] + width), B)


def _among_the_first(mean: SampleMean) -> Iterator[Estimate]:
    """For the event that the best of the whole sample is not among the first draws."""
    draws, parts = mean.draws, [x for x in subterms(mean.x) if x.free <= mean.x.free]
    found = [best for x in parts if (best := _best(draws, x)) is not None and best.s == draws.size]
    ranges = dict.fromkeys(
        v.domain for x in parts for v in x.bound if v.domain.op == "range" and v.domain.low == ZERO
    )
    starts = [where for where in ranges if where is not sets.indices(draws.X)]
    for best, where in itertools.product(found[:1], starts) if mean.is_chance else ():
        j, top = sets.variable(where), poly(best.extreme) * best.side
        drawn = substitute(best.score, {draws.point: sets.entry(draws.X, poly(j))})
        reason = citing(
            "best_among_the_first", **best.givens, n=best.s, s=where.high, y=vector(draws.point, best.score)
        )
        is_missed = indicator(logic.every([j], compare(top - drawn, ">")))
        hints = [defining(x) for x in parts if x.op in ("max", "min")]
        yield estimate(mean, Bound(is_missed, 1 - where.high * atoms.inverse(best.s), reason, hints=hints))


def _levels(pool: Pool, best: Best) -> Iterator[Poly]:
    """The numbers with which a sum over the points compares their scores."""
    v = best.draws.point
    for total in (
        x for x in atoms_within(pool.goal) if x.op == "sum" and [i.domain for i in x.bound] == [v.domain]
    ):
        term = substitute(total.body, {total.bound[0]: poly(v)})
        gaps = [
            x.condition.left for x in term.atoms if x.op == "indicator" and x.condition.op in logic.RELATIONS
        ]
        yield from (c for gap in gaps for c in (best.score - gap, best.score + gap) if v not in c.free)


def _by_one_threshold(pool: Pool, mean: SampleMean, best: Best) -> Iterator[Estimate]:
    """Markov's inequality from below. From above, the excess of the best is at most that of all the draws."""
    draws, top, ends = best.draws, poly(best.extreme) * best.side, best.draws.ends(best.score)
    j, side = sets.variable(sets.indices(draws.X)), mean.place.side * best.side
    for c in dict.fromkeys(_levels(pool, best)):
        values = []
        if ends is not None:
            passes = indicator(compare(top - c, ">=" if side < 0 else ">"))
            values.append(ends[0] + (c - ends[0]) * passes if side < 0 else c + (ends[1] - c) * passes)
        if side > 0:
            excess = atoms.larger(
                substitute(best.score, {draws.point: sets.entry(draws.X, poly(j))}) - c, ZERO
            )
            values.append(c + sums.summation([j], excess))
        for value in values:
            weight, gap = mean.scale * mean.weight, (value - top) * side
            prove = partial(_at_each_sample, mean, best, c, gap)
            yield Estimate(mean.place, sums.summation([draws.X], weight * value * best.side), prove)


def _at_each_sample(mean: SampleMean, best: Best, c: Poly, gap: Poly, pool: Pool) -> Term | None:
    draws, j = best.draws, sets.variable(sets.indices(best.draws.X))
    y = vector(j, substitute(best.score, {draws.point: sets.entry(draws.X, poly(j))}))
    a, b = draws.ends(best.score) or (ZERO, ZERO)
    tests = [x for x in gap.atoms if x.op == "indicator"]
    shown = (
        citing("range_of_the_best", s=best.s, y=y, a=a, b=b)
        if tests
        else citing("excess_of_the_best", s=best.s, y=y, c=c)
    )
    return prove_sign(pool, [draws.X], mean.scale * mean.weight * gap, ">=", [shown, *map(defining, tests)])


def _by_moments(pool: Pool, mean: SampleMean, best: Best) -> Iterator[Estimate]:
    draws, v, found = best.draws, best.draws.point, atoms_within(pool.goal)
    if not any(x.op == "ln" for x in found) or mean.scale != ONE:
        return
    if any(x.op == "sqrt" for x in found) and (ends := draws.ends(best.score)) is not None:
        value = draws.mean(best.score) + (ends[1] - ends[0]) * atoms.sqrt(
            atoms.ln(best.s) * atoms.inverse(poly(2))
        )
        reason = citing(
            "best_of_bounded_draws", **best.givens, s=best.s, r=vector(v, best.score), a=ends[0], b=ends[1]
        )
        yield Estimate(mean.place, value * best.side, partial(shown_by, reason))
    for total in (x for x in found if x.op == "sum" and [i.domain for i in x.bound] == [v.domain]):
        for power in (x for x in substitute(total.body, {total.bound[0]: poly(v)}).atoms if x.op == "exp"):
            t = power.argument.by_power(best.score.atoms[0]).get(1, ZERO)
            if v not in t.free and signs.sign(t) == signs.POSITIVE:
                moment = draws.mean(atoms.exp(t * best.score))
                reason = citing("soft_best", **best.givens, s=best.s, r=vector(v, best.score), t=t)
                value = (atoms.ln(best.s) + atoms.ln(moment)) * atoms.inverse(t)
                yield Estimate(mean.place, value * best.side, partial(shown_by, reason))
