"""Concentration beyond sums of like terms: weighted sums, the greatest of several, and bounded differences.

Each inequality has a sum V of squared ranges. That is worked out from the statistic, or read off the goal.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from flint import fmpq

from exactsearch.kernel.normalize import atoms, logic, sets, signs, sums
from exactsearch.kernel.normalize.logic import compare, indicator
from exactsearch.kernel.normalize.substitution import opened, substitute
from exactsearch.kernel.normalize.terms import ONE, ZERO, Poly, Term, Value, add_up, from_monomial, poly
from exactsearch.kernel.proof import rules
from exactsearch.kernel.proof.scope import Line, Scope
from exactsearch.prover import basics, factorwise, oracle
from exactsearch.prover.expectations.draws import Draws
from exactsearch.prover.expectations.estimates import Estimate
from exactsearch.prover.expectations.means import square_root
from exactsearch.prover.guide.replacing import cancelled, exponent_of
from exactsearch.prover.pool import Pool, replace, subterms
from exactsearch.prover.rewriting import Renaming, Rewrite, citing, defining, renamed, vector
from exactsearch.prover.samples.bounds import (
    Bound,
    SampleMean,
    add_zero,
    at_witnesses,
    estimate,
    sample_means,
    take_at,
    witnesses_of,
)
from exactsearch.prover.summing import monomial


class Additive(NamedTuple):
    """A statistic is `fixed` plus the sum over the places j of `each`, a term in j and the draw there."""

    draws: Draws
    j: Term
    each: Poly
    fixed: Poly

    @property
    def mean(self) -> tuple[Poly, Rewrite]:
        """With a sum over a few points, such as the sides of a coin, written out; and what that changes."""
        total = self.fixed + sums.summation([self.j], self.draws.mean(self.each))
        plain, reasons = factorwise.short_sums(total) or _of_uniform_values(total) or Rewrite(total)
        return plain, Rewrite(total - plain, reasons)

    @property
    def factors(self) -> tuple[Poly, Poly]:
        """The weight of a place, and the rest of its term."""
        scale, common, rest = self.each.content(lambda atom: self.draws.point not in atom.free)
        return from_monomial(common, scale), rest

    @property
    def squared_range(self) -> Poly | None:
        """That of the second factor."""
        ends = self.draws.ends(self.factors[1])
        return None if ends is None else (ends[1] - ends[0]) ** 2


def _of_uniform_values(total: Poly) -> Rewrite | None:
    for atom in (x for x in total.atoms if x.op == "sum" and x.body == poly(x.bound[0])):
        if len(atom.bound) == 1 and (where := atom.bound[0].domain).op == "range" and where.low == ZERO:
            value = where.high * (where.high - 1) * fmpq(1, 2)
            return Rewrite(replace(total, atom, value), [citing("power_sums", n=where.high, x=ZERO)])
    return None


def additive(draws: Draws, statistic: Poly) -> Additive | None:
    X, j = draws.X, sets.variable(sets.indices(draws.X))
    varying, fixed = statistic.split(lambda atom: X in atom.free)
    entry, terms = sets.entry(X, poly(j)), []
    for m, c in varying.terms.items():
        total = from_monomial(x for x in m if X in x[0].free).atom
        if total is None or total.op != "sum":
            return None
        variables, (body,) = opened(total)
        for i in (i for i in variables if i.domain is j.domain):
            term = substitute(sums.summation([v for v in variables if v is not i], body), {i: poly(j)})
            each = replace(
                term, entry.atoms[0] if isinstance(entry, Poly) else entry, sets.value_of(draws.point)
            )
            if X not in each.free:
                terms.append(from_monomial((x for x in m if x[0] is not total), c) * each)
                break
        else:
            return None
    return Additive(draws, j, add_up(terms), fixed) if terms else None


def _means(pool: Pool) -> list[SampleMean]:
    """None of these inequalities serves a goal that has neither an exponential nor a log."""
    is_exponential = any(x.op in ("exp", "ln") for formula in pool.goal for x in subterms(formula))
    return list(sample_means(pool)) if is_exponential else []


def of_maxima(pool: Pool) -> Iterator[Estimate]:
    for mean in _means(pool):
        if (x := mean.x.atom) is not None and x.op in ("max", "min"):
            yield from (estimate(mean, bound) for bound in _massart(mean, x))


def of_sums(pool: Pool) -> Iterator[Estimate]:
    for mean in _means(pool):
        if (tail := tail_of(mean)) is not None and (parts := additive(mean.draws, tail.z)) is not None:
            bounds = [*_weighted(mean, tail, parts), *_bernstein(mean, tail, parts)]
            yield from (estimate(mean, bound) for bound in bounds)


def of_other_statistics(pool: Pool) -> Iterator[Estimate]:
    for mean in _means(pool):
        points, tail = mean.draws.point.domain, tail_of(mean)
        if (
            tail is not None
            and points.op == "range"
            and points.low == ZERO
            and not additive(mean.draws, tail.z)
        ):
            yield from (estimate(mean, bound) for bound in _bounded_differences(mean, tail))


class Tail(NamedTuple):
    """The event that `z`, or with two `sides` its size, is at least the `threshold`."""

    z: Poly
    threshold: Poly
    sides: int

    def eps(self, mean: Poly) -> Poly:
        return self.threshold - (mean if self.sides == 1 else atoms.absolute(mean))

    def event(self, deviation: Poly, eps: Poly) -> Poly:
        return indicator(compare((deviation if self.sides == 1 else atoms.absolute(deviation)) - eps, ">="))


def tail_of(mean: SampleMean) -> Tail | None:
    X, x = mean.draws.X, mean.x.atom
    if x is None or x.op != "indicator" or x.condition.op not in (">", ">="):
        return None
    varying, fixed = (x.condition.left * mean.place.side).split(lambda atom: X in atom.free)
    sizes = [atom for atom in varying.atoms if atom.op == "abs"]
    rows = varying.by_power(sizes[0]) if sizes else {}
    if set(rows) == {1} and X not in rows[1].free and signs.sign(rows[1]) == signs.POSITIVE:
        return Tail(sizes[0].argument, -fixed * atoms.inverse(rows[1]), 2)
    return Tail(varying, -fixed, 1)


def _stated_spread(mean: SampleMean, eps: Poly) -> Poly | None:
    """The V for which exp(-2 eps^2 / V) is the exponential in the goal."""
    allowed = mean.allowed
    if allowed is None or len((allowed := allowed if mean.place.side > 0 else 1 - allowed).terms) != 1:
        return None
    rate = -exponent_of(monomial(allowed))
    return cancelled(eps**2 * atoms.inverse(rate) * 2) if rate.terms else None


def tail_bound(tail: Tail, eps: Poly, V: Poly) -> Poly:
    return atoms.exp(eps**2 * atoms.inverse(V) * -2) * tail.sides


def _weighted(mean: SampleMean, tail: Tail, parts: Additive) -> Iterator[Bound]:
    draws, j, each, fixed = parts
    centre, zero = parts.mean
    if j not in each.free and not zero.reasons:
        return  # like terms are for `tails`
    eps, r = tail.eps(centre), parts.squared_range
    stated, own = _stated_spread(mean, eps), None if r is None else parts.factors[0] ** 2 * r
    options = [] if own is None else [(own, V) for V in (stated, sums.summation([j], own)) if V is not None]
    if stated is not None and (v := factorwise.summand(stated, j)) is not None:
        options.append((v, stated))
    deviation = tail.z - fixed - sums.summation([j], draws.mean(each))
    for v, V in dict.fromkeys(options):
        givens = draws.givens(each) | {"x": vector(j, vector(draws.point, each)), "v": vector(j, v)}
        reason = citing("weighted_hoeffding", tail.sides, **givens, V=V, eps=eps)
        yield Bound(tail.event(deviation, eps), tail_bound(tail, eps, V), reason, eps, zero)


def _bernstein(mean: SampleMean, tail: Tail, parts: Additive) -> Iterator[Bound]:
    """The goal's exponent has a sum under its bar, of a variance and a third of the range times eps."""
    draws, j, each, fixed = parts
    centre, zero = parts.mean
    eps = tail.eps(centre) * atoms.inverse(draws.size)
    V = _stated_spread(mean, eps)
    if j in each.free or V is None or len(V.terms) < 2:
        return
    spread = V * draws.size * fmpq(1, 4)
    ends, by_eps = draws.ends(each), spread.split(lambda atom: atom in eps.atoms)[0]
    ranges = [cancelled(by_eps * atoms.inverse(eps) * 3), *([ends[1] - ends[0]] if ends else [])]
    deviation = tail.z - fixed - draws.size * draws.mean(each)
    for b in (b for b in dict.fromkeys(ranges) if signs.sign(b) == signs.POSITIVE):
        reason = citing(
            "bernstein", tail.sides, **draws.givens(each), b=b, eps=eps, v=spread - b * eps * fmpq(1, 3)
        )
        yield Bound(tail.event(deviation, eps * draws.size), tail_bound(tail, eps, V), reason, eps, zero)


def _massart(mean: SampleMean, extreme: Term) -> Iterator[Bound]:
    indices, (guard, member) = opened(extreme)
    draws, side, allowed = mean.draws, 1 if extreme.op == "max" else -1, mean.allowed
    h, is_size = indices[0], member.atom is not None and member.atom.op == "abs"
    if len(indices) > 1 or side != mean.place.side or allowed is None or (is_size and side < 0):
        return
    is_in_a_class = guard.op == "in" and guard.member is h
    parts = additive(draws, member.atom.argument if is_size else member * side)
    if parts is None or (r := parts.squared_range) is None or not (guard is logic.TRUE or is_in_a_class):
        return
    (A, y), (centre, zero) = parts.factors, parts.mean
    if centre.terms or parts.j in y.free or not r.free.isdisjoint([h, parts.j]):
        return
    K, B = guard.collection if is_in_a_class else h.domain, allowed * side
    V = sums.summation([parts.j], r * A**2)
    if h in V.free:
        V = cancelled(cancelled(B**2) * atoms.inverse(atoms.ln(sets.size(K) * (2 if is_size else 1))) * 2)
    givens: dict[str, Value] = {"K": K, "S": draws.point.domain, "s": draws.size, "r": r, "V": V, "B": B}
    givens |= {"D": vector(draws.point, draws.chance), "g": vector(draws.X, poly(extreme) * side)}
    givens |= {"A": vector(h, vector(parts.j, A)), "y": vector(h, vector(draws.point, y))}
    reason = citing("massart", **givens, c=ONE if is_size else ZERO)
    yield Bound(mean.bounded, B, reason, premises=partial(_at_the_extreme, draws, extreme, h, zero), margin=B)


def _at_the_extreme(
    draws: Draws, extreme: Term, h: Term, zero: Rewrite, pool: Pool, values: Renaming, scope: Scope
) -> bool:
    def attained(own: Pool, witnesses: Sequence[Term]) -> None:
        for X in (X for X in witnesses if X.domain is renamed(draws.X.domain, values)):
            own.add(defining(extreme)({**values, draws.X: X}))
            basics.name_witnesses(own)
            best = {h: sets.value_of(witnesses_of(own)[-1])}
            add_zero(own, zero, {**values, **best})

    return at_witnesses(pool, scope, attained)


def _bounded_differences(mean: SampleMean, tail: Tail) -> Iterator[Bound]:
    draws, j = mean.draws, sets.variable(sets.indices(mean.draws.X))
    g, fixed = tail.z.split(lambda atom: draws.X in atom.free)
    centre = sums.summation([draws.X], draws.weight * g)
    eps = tail.eps(centre + fixed)
    if any(v.domain.op == "tuples" for x in subterms(eps) for v in x.bound):
        return
    V = _stated_spread(mean, eps)
    square = None if V is None else factorwise.summand(V, j)
    c = _root(square) if square is not None else _greatest_change(draws, g)
    if c is not None:
        V = sums.summation([j], c**2)
        givens: dict[str, Value] = {"m": draws.point.domain.high, "s": draws.size, "V": V, "eps": eps}
        givens |= {"D": vector(draws.point, draws.chance), "g": vector(draws.X, g), "c": vector(j, c)}
        reason, by = citing("mcdiarmid", tail.sides, **givens), partial(_at_neighbours, draws, g)
        yield Bound(tail.event(g - centre, eps), tail_bound(tail, eps, V), reason, premises=by, margin=eps)


def _root(square: Poly) -> Poly | None:
    if len(square.terms) != 1:
        return None
    ((m, c),) = square.terms.items()
    scale, root = fmpq(math.isqrt(abs(int(c.p))), math.isqrt(int(c.q))), square_root(from_monomial(m))
    return root * scale if root is not None and scale**2 == c else None


def _members(draws: Draws, extreme: Term) -> tuple[Term, Additive] | None:
    """The index of an extreme of sums over the draws, or of their sizes; and such a sum."""
    if extreme.op not in ("max", "min") or len(extreme.bound) != 1:
        return None
    (h,), (_, member) = opened(extreme)
    parts = additive(draws, member.atom.argument if member.atom and member.atom.op == "abs" else member)
    return None if parts is None else (h, parts)


def _greatest_change(draws: Draws, g: Poly) -> Poly | None:
    """How far one draw can move such an extreme."""
    for extreme in g.atoms:
        if (found := _members(draws, extreme)) is not None and (ends := draws.ends(found[1].each)):
            change = atoms.absolute(g.by_power(extreme).get(1, ZERO)) * (ends[1] - ends[0])
            return change if change.free.isdisjoint([found[0], found[1].j, draws.X]) else None
    return None


def _at_neighbours(draws: Draws, g: Poly, pool: Pool, values: Renaming, scope: Scope) -> bool:
    """For two samples that differ only at one place, whichever way an assumption says that."""
    tables = [x.vector for x in g.atoms if x.op == "entry" and x.position is draws.X]
    j = sets.variable(sets.indices(draws.X))

    def neighbours(show: int, i: Term, X: Term, Y: Term, each: Poly = ZERO) -> Line:
        givens: dict[str, Value] = {
            "m": draws.point.domain.high,
            "s": draws.size,
            "i": poly(i),
            "X": X,
            "Y": Y,
        }
        table = tables[0] if tables else vector(draws.X, ZERO)
        return citing("neighbours", show, **givens, g=table, x=vector(j, vector(draws.point, each)))(values)

    def compared(own: Pool, witnesses: Sequence[Term]) -> None:
        if [x.type.kind for x in witnesses[:3]] != ["int", "vector", "vector"]:
            return
        i, *samples = witnesses[:3]
        assumed = [x for x in pool.hypotheses if x.op == "all" and not x.free.isdisjoint(tables)]
        for show in (1, 2) if assumed else ():
            scope.add(neighbours(show, i, samples[0], samples[1]))
        for formula, (X, Y) in itertools.product(assumed, itertools.permutations(samples)):
            take_at(scope, formula, [X, Y, poly(i), sets.entry(Y, poly(i))])
        for extreme in g.atoms:
            if (found := _members(draws, extreme)) is None:
                continue
            h, parts = found
            meanings = [defining(extreme)({**values, draws.X: X}) for X in samples]
            for meaning in meanings:
                own.add(meaning)
            basics.name_witnesses(own)
            for best in map(sets.value_of, witnesses_of(own)[-2:]):
                scope.add(
                    neighbours(
                        3, i, samples[0], samples[1], substitute(parts.each, {h: best, parts.j: poly(j)})
                    )
                )
                for bound in (x for each in meanings for x in oracle.leaves(each.formula) if x.op == "all"):
                    scope.add(rules.instance(bound, best))

    return at_witnesses(pool, scope, compared)
