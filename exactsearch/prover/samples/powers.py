"""The chance that each of s draws does something is a power. Here one is compared with others."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from functools import partial

from exactsearch.kernel.normalize import atoms, signs, sums
from exactsearch.kernel.normalize.substitution import opened
from exactsearch.kernel.normalize.terms import ONE, ZERO, Poly, Term, poly
from exactsearch.prover import reindexing, simplifying
from exactsearch.prover.expectations.estimates import Estimate, places, repeated_chances, seems_true
from exactsearch.prover.pool import Pool, atoms_within, replace
from exactsearch.prover.rewriting import (
    Rewrite,
    citing,
    congruent,
    defining,
    prove_equal,
    rewrite_sum,
    vector,
)
from exactsearch.prover.samples.bounds import shown_by
from exactsearch.prover.summing import without


def facts(pool: Pool) -> None:
    if pool.depth > 0:
        return
    simplifying.repeat(pool, [_by_a_test], lambda atom: atom.op == "sum" and bool(_tests(atom.body)))
    found = list(places(pool))
    for place in (x for x in found if x.side > 0 and _is_repeated(x.atom)):
        u, s = place.atom.base, place.atom.exponent
        for show, other in ((1, atoms.power(u, s + 1)), (2, u)):
            if other.atom in place.supposed.left.atoms:
                pool.fact("first_at_the_end", show, s=s, u=u)
    _ranges_in_bases(pool)
    _equal_bases(pool)
    if found and any(x.op in ("power", "exp") for x in atoms_within(pool.goal)):
        _counted_misses(pool)


def _ranges_in_bases(pool: Pool) -> None:
    """The mass up to a point comes from a closed form with a test, where a claim may write a range."""
    totals = [x for power in atoms_within(pool.goal) if _is_repeated(power) for x in power.base.atoms]
    totals = [x for x in totals if x.op == "sum" and [v.domain.op for v in x.bound] == ["range"]]
    for total in totals if len({x.bound[0].domain for x in totals}) > 1 else ():
        (i,), (term,) = opened(total)
        for switch in (x for x in term.atoms if x.op == "indicator"):
            change = reindexing.narrowed(i, switch.condition)
            if change is not None and pool.first_time("range in a base", total):
                reindexing.carry_out(pool, [i], without(term, switch), change)


def _equal_bases(pool: Pool) -> None:
    """In an equation between the chances of s like events, those of one may be written in two ways."""
    for left in [x.left for x in pool.goal if x.op == "!="]:
        found = [x for x in left.atoms if x.op == "power" and any(a.op == "sum" for a in x.base.atoms)]
        for a, b in itertools.combinations(found, 2):
            if a.exponent != b.exponent or not pool.first_time("bases", a, b):
                continue
            gaps = [((), (a.base - b.base) * side) for side in (1, -1)]
            if (len(found) == 2 and len(left.terms) == 2) or seems_true(pool, gaps, in_doubt=False):
                prove_equal(pool, (), a.base, Rewrite(b.base))
                pool.add(congruent(partial(_raised, a.exponent), a.base, b.base)({}))


def _raised(exponent: Poly, base: Poly) -> Poly:
    return atoms.power(base, exponent)


def _counted_misses(pool: Pool) -> None:
    """A count of the sets, orders or tuples that miss some points, against a power or an exponential."""
    found = atoms_within(pool.goal)
    wholes = [x.args[0] for x in found if x.op in ("binomial", "factorial")]
    for missed, n in itertools.product((x for x in found if x.op == "binomial"), dict.fromkeys(wholes)):
        left, s = missed.args
        if left != n and signs.sign(n - left):
            pool.fact("targets_missed", n=n, k=s, s=n - left)
            pool.fact("draws_that_miss", n=n, k=n - left, s=s)
    for power, whole in itertools.product(filter(_is_repeated, found), (x for x in found if x.op == "exp")):
        for m in (x.argument for x in whole.argument.atoms if x.op == "ln"):
            is_of_tuples = whole.argument == power.exponent * atoms.ln(m)
            if is_of_tuples and signs.is_whole(m) and signs.sign(m - power.base):
                pool.fact("tuples_that_miss", m=m, k=m - power.base, s=power.exponent)


def by_their_bases(pool: Pool) -> Iterator[Estimate]:
    """A goal that only compares two such powers need not wait for the other methods."""
    sides = [x.left for x in pool.goal if x.op == ">" and len(x.left.terms) == len(x.left.atoms) == 2]
    if any(all(map(_is_repeated, left.atoms)) for left in sides):
        yield from itertools.islice(repeated_chances(pool), 1)


def differences(pool: Pool) -> Iterator[Estimate]:
    """Two such chances differ by at most s times the difference for one draw."""
    for high, low in itertools.permutations((x for x in places(pool) if _is_repeated(x.atom)), 2):
        (x, s), y = (high.atom.base, high.atom.exponent), low.atom.base
        if high.side > 0 > low.side and s == low.atom.exponent:
            reason = citing("difference_of_powers", s=s, x=x, y=y)
            yield Estimate(high, poly(low.atom) + s * (x - y), partial(shown_by, reason), x - y)


def _is_repeated(atom: Term) -> bool:
    return atom.op == "power" and signs.is_whole(atom.exponent)


def at_the_mean(pool: Pool) -> Iterator[Estimate]:
    """A mean of powers is at least the power of the mean. With no weights, all terms weigh alike."""
    for place in (x for x in places(pool) if x.atom.op == "sum" and len(x.atom.bound) == 1 and x.side < 0):
        (i,), (term,) = opened(place.atom)
        for power in filter(_is_repeated, term.atoms):
            weight, s = without(term, power), power.exponent
            mass = sums.summation([i], weight)
            if (
                i not in s.free
                and not any(atom.bound for atom in mass.atoms)
                and weight * poly(power) == term
            ):
                P = weight * atoms.inverse(mass)
                reason = citing("jensen_power", S=i.domain, P=vector(i, P), x=vector(i, power.base), p=s)
                value = mass * atoms.power(sums.summation([i], P * power.base), s)
                yield Estimate(place, value, partial(shown_by, reason))


def _tests(term: Poly) -> list[tuple[Term, Term]]:
    """Each power with a test in its base, and that test."""
    return [(x, y) for x in term.atoms if _is_repeated(x) for y in x.base.atoms if y.op == "indicator"]


def _by_a_test(pool: Pool, variables: Sequence[Term], term: Poly) -> bool:
    """Such a test, as that two points are the same, is taken case by case."""
    power, switch = _tests(term)[0]
    raised = [replace(poly(power), switch, value) for value in (ONE, ZERO)]
    cases = poly(switch) * raised[0] + (1 - poly(switch)) * raised[1]
    reasons = [congruent(lambda x: replace(poly(power), switch, x), poly(switch), end) for end in (ONE, ZERO)]
    return rewrite_sum(
        pool, variables, term, Rewrite(replace(term, power, cases), [defining(switch), *reasons])
    )
