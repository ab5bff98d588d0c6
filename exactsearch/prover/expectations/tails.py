"""Concentration: the chance of a tail gives way to a bound on it, and the search goes on with what is left.

The library's inequalities are each stated for one form of a tail. Here the statistic and its threshold are
read off any form: strict or not, the event or its opposite, and one event for each of several hypotheses.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from flint import fmpq

from exactsearch.kernel.normalize import atoms, logic, sets, signs, sums
from exactsearch.kernel.normalize.logic import compare, indicator
from exactsearch.kernel.normalize.substitution import opened, rebuild
from exactsearch.kernel.normalize.terms import ONE, ZERO, Poly, Term, from_monomial, poly
from exactsearch.kernel.proof import rules
from exactsearch.prover.arithmetic import have
from exactsearch.prover.expectations.draws import Draws, draws_in
from exactsearch.prover.expectations.estimates import Estimate, places
from exactsearch.prover.expectations.identities import by_arithmetic, within
from exactsearch.prover.expectations.means import is_probability
from exactsearch.prover.guide.replacing import cancelled
from exactsearch.prover.pool import Pool, atoms_within, subterms
from exactsearch.prover.products import quotient
from exactsearch.prover.rewriting import (
    Reason,
    citing,
    defining,
    prove_premises,
    prove_sign,
    renamed,
    renaming,
    summed,
    vector,
)
from exactsearch.prover.summing import monomial, without

# The lemma for each function, and the side of its mean on which its value at the mean lies.
_JENSEN = {"ln": ("jensen_ln", 1), "sqrt": ("jensen_sqrt", 1), "inverse": ("jensen_reciprocal", -1)}


class Inequality(NamedTuple):
    """By the `reason`, the mean of `term` is at most `bound`, if the `margin` is not negative."""

    term: Poly
    bound: Poly
    margin: Poly
    reason: Reason
    whole: Poly = ONE
    is_new: bool = False  # whether it is wanted only for a mean that is not in view

    def on(self, side: int) -> Poly:
        """The bound from below on a number comes from that on the `whole` less it, as for an event."""
        return self.bound if side > 0 else self.whole - self.bound


class Summand(NamedTuple):
    """A sum over the `others` of `scale` times the mean of `x`, in which the `outcome` has that `weight`."""

    others: tuple[Term, ...]
    scale: Poly
    outcome: Term
    weight: Poly
    x: Term
    draws: Draws | None


def estimates(pool: Pool) -> Iterator[Estimate]:
    is_exponential = any(x.op in ("exp", "ln") for f in pool.hypotheses for x in subterms(f))
    assumed = atoms_within(pool.hypotheses)
    for place in places(pool):
        if place.atom.op != "sum" or (summand := _summand(place.atom)) is None:
            continue
        for inequality in _inequalities(summand, place.side, is_exponential):
            value = sums.summation(summand.others, summand.scale * inequality.on(place.side))
            # The second moment of a sample has a closed form, but that of a listed variable must be in view.
            is_in_view = all(atom in assumed or not atom.bound for atom in value.atoms)
            if summand.draws is not None or (
                not is_in_view if inequality.is_new else all(map(pool.has, value.atoms))
            ):
                prove = partial(_prove, summand, inequality, place.side)
                yield Estimate(place, value, prove, summand.scale * inequality.margin, summand.others)


def _prove(summand: Summand, inequality: Inequality, side: int, pool: Pool) -> Term | None:
    others, scale, outcome, weight, x, _ = summand
    indices, values = renaming(pool.scope, others)
    gap = renamed(scale * (inequality.on(side) - sums.summation([outcome], weight * poly(x))) * side, values)
    inner = within(pool, rules.suppose(pool.scope, compare(gap, ">="), indices))
    line = inequality.reason(values)
    if not prove_premises(inner, rules.instantiation_of(line).premise):
        return None
    inner.scope.add(line)
    excess = renamed(inequality.term - (poly(x) if side > 0 else inequality.whole - poly(x)), values)
    weight = renamed(weight, values)
    meanings = [defining(atom) for atom in excess.atoms if atom.op == "indicator"]
    if excess.terms and prove_sign(inner, [outcome], weight * excess, ">=", meanings) is None:
        return None
    if side < 0 and not have(inner.scope, compare(sums.summation([outcome], weight) - 1, "=="), pool.refute):
        return None
    if not (by_arithmetic(inner) or pool.refute(inner.scope)):
        return None
    return pool.scope.add(summed(inner.scope, indices, gap, ">=")).formula


def _summand(atom: Term) -> Summand | None:
    """For a sum whose term has one function of an outcome, beside that outcome's weight."""
    variables, (body,) = opened(atom)
    for outcome in variables:
        draws, others = draws_in(outcome, body), tuple(v for v in variables if v is not outcome)
        weights = [draws.weight] if draws else [poly(x) for x in body.atoms if is_probability(x, outcome)]
        if not weights or any(outcome in v.free or v in outcome.free for v in others):
            continue
        rest = from_monomial(quotient(monomial(body), monomial(weights[0])) or ())
        x = from_monomial(factor for factor in monomial(rest) if outcome in factor[0].free).atom
        if x is not None and signs.sign(without(rest, x)) and rest * weights[0] == body:
            return Summand(others, without(rest, x), outcome, weights[0], x, draws)
    return None


def _inequalities(summand: Summand, side: int, is_exponential: bool) -> Iterator[Inequality]:
    x, draws = summand.x, summand.draws
    if x.op == "abs" and side > 0 and draws is not None:
        yield _root_mean_square(summand)
    if draws is not None and _JENSEN.get(x.op, (None, 0))[1] == side:
        yield _jensen(summand, side)
    if x.op in ("max", "min") and draws is not None and side == (1 if x.op == "max" else -1):
        yield from _maximal(draws, x)
    if x.op != "indicator" or x.condition.op not in (">", ">="):
        return
    gap = x.condition.left * side  # the event is that this is not negative, or a part of that
    sizes = [atom for atom in gap.atoms if atom.op == "abs" and summand.outcome in atom.free]
    if sizes:
        rows = gap.by_power(sizes[0])
        if set(rows) == {0, 1} and signs.sign(rows[1]) == signs.POSITIVE:
            threshold = -rows[0] * atoms.inverse(rows[1])
            if summand.outcome not in threshold.free:
                yield from _two_sided(summand, sizes[0].argument, threshold, is_exponential)
    elif draws is not None and (parts := draws.summand(gap)) is not None:
        yield from _one_sided(summand, draws, gap, *parts, is_exponential=is_exponential)
    elif draws is None or any(atom.op == "prod" for atom in gap.atoms):  # such as a likelihood ratio
        z, fixed = gap.split(lambda atom: summand.outcome in atom.free)
        if signs.sign(z) and signs.sign(-fixed) == signs.POSITIVE:
            yield _by_the_mean(summand, z, -fixed)._replace(is_new=draws is None)


def _two_sided(summand: Summand, z: Poly, threshold: Poly, is_exponential: bool) -> Iterator[Inequality]:
    draws = summand.draws
    if draws is None:
        yield _by_a_moment(summand, z, threshold, 2)._replace(is_new=True)
        yield _by_a_moment(summand, z, threshold, 4)
        return
    if is_exponential and (parts := draws.summand(z)) is not None and (ends := draws.ends(parts[0])):
        each, fixed = parts
        offset = fixed + draws.size * draws.mean(each)
        if any(v.domain.op == "tuples" for atom in offset.atoms for v in atom.bound):
            return  # a mean that is yet to be simplified
        eps = (threshold - atoms.absolute(offset)) * atoms.inverse(draws.size)
        event = compare(atoms.absolute(z - offset) - draws.size * eps, ">=")
        yield _hoeffding(draws, each, ends, eps, event, sides=2)
    else:
        yield _by_a_moment(summand, z, threshold, 2)


def _one_sided(
    summand: Summand, draws: Draws, gap: Poly, each: Poly, fixed: Poly, *, is_exponential: bool
) -> Iterator[Inequality]:
    mean = draws.mean(each)
    threshold = -fixed - draws.size * mean
    if not is_exponential:
        if signs.sign(each):
            yield _by_the_mean(summand, gap - fixed, -fixed)
        yield _by_a_moment(summand, gap + threshold, threshold, 2)
        variance = draws.size * (draws.mean(each**2) - mean**2)  # Cantelli's inequality shifts the sum by it
        shifted = _by_a_moment(summand, (gap + threshold) * threshold + variance, threshold**2 + variance, 2)
        yield shifted._replace(margin=threshold)
    elif (ends := draws.ends(each)) is not None:
        event, eps = compare(gap, ">="), threshold * atoms.inverse(draws.size)
        yield _hoeffding(draws, each, ends, eps, event, sides=1)
        yield from _chernoff(draws, each, ends, eps, event)


def _hoeffding(
    draws: Draws, each: Poly, ends: Sequence[Poly], eps: Poly, event: Term, *, sides: int
) -> Inequality:
    low, high = ends
    bound = atoms.exp(draws.size * eps**2 * atoms.inverse(high - low) ** 2 * -2) * sides
    reason = citing("hoeffding", 1 if sides == 1 else 3, **draws.givens(each), a=low, b=high, eps=eps)
    return Inequality(indicator(event), bound, eps, reason)


def _chernoff(draws: Draws, each: Poly, ends: Sequence[Poly], eps: Poly, event: Term) -> Iterator[Inequality]:
    """Where the threshold is a multiple of the mean."""
    low, high = ends
    if ZERO not in ends:
        return
    x = cancelled(each * atoms.inverse(low + high))
    mean = draws.mean(x)
    d = cancelled(eps * atoms.inverse(high - low) * atoms.inverse(mean))
    if d * mean * (high - low) == eps:
        rate = atoms.inverse(d + 2 if low == ZERO else ONE + ONE)
        reason = citing("multiplicative_chernoff", 1 if low == ZERO else 2, **draws.givens(x), d=d)
        yield Inequality(indicator(event), atoms.exp(-draws.size * mean * d**2 * rate), d, reason)


def _maximal(draws: Draws, extreme: Term) -> Iterator[Inequality]:
    """For the greatest of several sums, each less its mean. The least is minus such a maximum."""
    indices, (guard, member) = opened(extreme)
    side = 1 if extreme.op == "max" else -1
    if len(indices) != 1 or guard is not logic.TRUE or (parts := draws.summand(member * side)) is None:
        return
    (h,), (each, fixed) = indices, parts
    ends = draws.ends(each)
    if ends is not None and fixed == -draws.size * draws.mean(each) and h not in ends[0].free | ends[1].free:
        low, high = ends
        bound = atoms.sqrt(atoms.ln(sets.size(h.domain)) * draws.size * (high - low) ** 2 * fmpq(1, 8)) * 2
        givens = draws.givens(each) | {"x": vector(h, vector(draws.point, each))}
        reason = citing("maximal_inequality", K=h.domain, **givens, a=low, b=high)
        yield Inequality(poly(extreme) * side, bound, ZERO, reason, whole=ZERO)


def _by_the_mean(summand: Summand, z: Poly, threshold: Poly) -> Inequality:
    w, weight = summand.outcome, summand.weight
    bound = sums.summation([w], weight * z) * atoms.inverse(threshold)
    reason = citing("markov", S=w.domain, w=vector(w, weight), x=vector(w, z), c=threshold)
    return Inequality(indicator(compare(z - threshold, ">=")), bound, threshold, reason)


def _by_a_moment(summand: Summand, z: Poly, threshold: Poly, power: int) -> Inequality:
    w, weight = summand.outcome, summand.weight
    bound = sums.summation([w], weight * z**power) * atoms.inverse(threshold) ** power
    givens = {"S": w.domain, "w": vector(w, weight), "x": vector(w, z)}
    reason = citing("moment_bounds", power // 2, **givens, a=threshold)
    return Inequality(indicator(compare(atoms.absolute(z) - threshold, ">=")), bound, threshold, reason)


def _jensen(summand: Summand, side: int) -> Inequality:
    w, weight, x = summand.outcome, summand.weight, summand.x
    reason = citing(_JENSEN[x.op][0], S=w.domain, P=vector(w, weight), x=vector(w, x.argument))
    at_the_mean = poly(rebuild(x, (), [sums.summation([w], weight * x.argument)]))
    return Inequality(poly(x) * side, at_the_mean * side, ZERO, reason, whole=ZERO)


def _root_mean_square(summand: Summand) -> Inequality:
    w, weight, z = summand.outcome, summand.weight, summand.x.argument
    reason = citing("root_mean_square", S=w.domain, P=vector(w, weight), x=vector(w, z))
    return Inequality(poly(summand.x), atoms.sqrt(sums.summation([w], weight * z**2)), ZERO, reason)
