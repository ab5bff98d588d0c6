"""The chance of an event gives way to that of a plainer one, or to a mean under another law."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from exactsearch.kernel.normalize import atoms, logic, sets, signs, sums
from exactsearch.kernel.normalize.substitution import opened, substitute
from exactsearch.kernel.normalize.terms import ONE, ZERO, Poly, Term, add_up, multiply, poly
from exactsearch.prover.expectations.estimates import Estimate, Place, places
from exactsearch.prover.pool import Pool, atoms_within, replace
from exactsearch.prover.rewriting import Reason, citing, defining, prove_sign
from exactsearch.prover.summing import without


class Chance(NamedTuple):
    """The atom at a `place` is the sum of the `weight` over the `outcomes` at which the `event` is 1."""

    place: Place
    outcomes: Sequence[Term]
    weight: Poly
    event: Poly

    def bounded_by(self, term: Poly, *reasons: Reason) -> Estimate:
        """By the sum of another term, which the meanings of the tests compare with its own."""
        margin = (term - self.weight * self.event) * self.place.side
        meanings = [defining(atom) for atom in margin.atoms if atom.op in ("indicator", "inverse")]
        prove = partial(
            prove_sign, variables=self.outcomes, term=margin, relation=">=", reasons=[*meanings, *reasons]
        )
        return Estimate(self.place, sums.summation(self.outcomes, term), prove, margin, self.outcomes)

    def comparison(self) -> Term | None:
        """The event, if it is one inequality."""
        test = self.event.atom
        return test.condition if test is not None and test.condition.op in (">", ">=") else None


def _chances(pool: Pool) -> Iterator[Chance]:
    for place in (place for place in places(pool) if place.atom.op == "sum"):
        outcomes, (term,) = opened(place.atom)
        weight = without(term, *(atom for atom in term.atoms if atom.op == "indicator"))
        if weight != term and signs.sign(weight):
            yield Chance(place, outcomes, weight, without(term, *weight.atoms))


def estimates(pool: Pool) -> Iterator[Estimate]:
    is_exponential = any(x.op == "exp" for x in atoms_within(pool.goal))
    for chance in _chances(pool):
        yield from _by_the_ratio(chance)
        yield from _by_the_log_ratio(chance)
        yield from () if is_exponential else _by_the_first_moment(chance)
        yield from _at_the_true_value(pool, chance)


def best_entries(pool: Pool) -> Iterator[Estimate]:
    for chance in _chances(pool):
        yield from _as_the_best(chance)


def joint_events(pool: Pool) -> Iterator[Estimate]:
    for first, second in itertools.permutations(_chances(pool), 2):
        yield from _by_both_events(first, second)


def _by_the_ratio(chance: Chance) -> Iterator[Estimate]:
    """Where z >= k w, the weight w is at most z / k. This is Markov's inequality for a likelihood ratio."""
    test, weight = chance.comparison(), chance.weight.atom
    if test is not None and weight is not None and weight.op == "prod" and chance.place.side > 0:
        rows = test.left.by_power(weight)
        if set(rows) == {0, 1} and signs.sign(rows[0]) and signs.sign(-rows[1]) == signs.POSITIVE:
            yield chance.bounded_by(rows[0] * atoms.inverse(-rows[1]))


def _by_the_log_ratio(chance: Chance) -> Iterator[Estimate]:
    """The same in logs, as for a code length or for specified complexity: where ln w <= u, w <= exp(u)."""
    log = atoms.ln(chance.weight).atom
    for test in (x.condition for x in chance.event.atoms if x.condition.op in (">", ">=")):
        slope = test.left.by_power(log).get(1, ZERO) if log is not None else ZERO
        if chance.place.side > 0 and signs.sign(-slope) == signs.POSITIVE:
            u = (test.left - slope * poly(log)) * atoms.inverse(-slope)
            logs = [x for x in u.atoms if x.op == "ln" and u.by_power(x).get(1) == ONE]
            bound = atoms.exp(u - add_up(map(poly, logs))) * multiply(x.argument for x in logs)
            yield chance.bounded_by(bound, citing("logarithm_increases", x=chance.weight, y=bound))


def _by_the_first_moment(chance: Chance) -> Iterator[Estimate]:
    """Markov's inequality for a count or a total, whatever the weights and the other tests are."""
    for test in (x for x in chance.event.atoms if chance.place.side > 0 and x.condition.op in (">", ">=")):
        total, fixed = test.condition.left.split(lambda atom: not atom.free.isdisjoint(chance.outcomes))
        is_a_sum = all(atom.op == "sum" for atom in total.atoms)
        if is_a_sum and total.terms and signs.sign(total) and signs.sign(-fixed) == signs.POSITIVE:
            others = chance.weight * without(chance.event, test)
            yield chance.bounded_by(others * total * atoms.inverse(-fixed))


def _as_the_best(chance: Chance) -> Iterator[Estimate]:
    """An entry equals the greatest just if it is at least the greatest, and the ranks are stated so."""
    for test in (x for x in chance.event.atoms if x.condition.op == "=="):
        compared = test.condition.left.atoms
        for extreme, member in itertools.permutations(compared, 2) if len(compared) == 2 else ():
            if extreme.op in ("max", "min") and member.op == "entry":
                lead = (poly(member) - poly(extreme)) * (1 if extreme.op == "max" else -1)
                is_best = logic.indicator(logic.compare(lead, ">="))
                yield chance.bounded_by(chance.weight * without(chance.event, test) * is_best)


def _at_the_true_value(pool: Pool, chance: Chance) -> Iterator[Estimate]:
    """A threshold may have a parameter that only bounds a mean. Tail bounds are about the mean itself."""
    test = chance.comparison()
    if test is None:
        return
    for known in (x for x in pool.in_view() if x.op in (">", ">=") and x not in pool.goal):
        for parameter in (x for x in known.left.atoms if x.op == "var" and x in test.left.atoms):
            slope = known.left.by_power(parameter).get(1, ZERO).constant
            value = poly(parameter) - known.left * (1 / slope) if slope else ZERO
            if parameter not in value.free and any(atom.op == "sum" for atom in value.atoms):
                yield chance.bounded_by(chance.weight * replace(chance.event, parameter, value))


def _by_both_events(first: Chance, second: Chance) -> Iterator[Estimate]:
    """Pr(A) - Pr(B) is at most Pr(A and not B), and so Pr(A) + Pr(B) - 1 is at most Pr(A and B)."""
    if second.place.supposed is not first.place.supposed:
        return
    left, side = first.place.supposed.left, second.place.side
    slopes = [left.by_power(chance.place.atom)[1] for chance in (first, second)]
    domains = [[v.domain for v in chance.outcomes] for chance in (first, second)]
    if first.place.side < 0 or slopes[0] != slopes[1] * side or domains[0] != domains[1]:
        return
    if side > 0 and first.event.key > second.event.key:
        return  # the other order gives the same bound
    same = dict(zip(second.outcomes, map(sets.value_of, first.outcomes), strict=True))
    if substitute(second.weight, same) == first.weight:
        event = substitute(second.event, same)
        other = event if side > 0 else ONE - event
        yield first.bounded_by(first.weight * (first.event * other + 1 - other))
