"""The bounds that bear on one monomial, from the hypotheses or from the meanings of its factors."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

from exactsearch.kernel.normalize import atoms, logic, sets, signs
from exactsearch.kernel.normalize.logic import compare, indicator
from exactsearch.kernel.normalize.substitution import opened, substitute
from exactsearch.kernel.normalize.terms import ONE, Poly, Term, Value, poly
from exactsearch.prover import basics
from exactsearch.prover.combinations.knowledge import Gap, Rule, assumed, beyond, meanings
from exactsearch.prover.combinations.monomials import (
    Flat,
    Values,
    alignments,
    are_equal,
    divided,
    flats,
    is_mass,
    sides,
)
from exactsearch.prover.pool import Pool, replace
from exactsearch.prover.rewriting import congruent
from exactsearch.prover.summing import masses

MAX_POINTS = 3
MAX_MEMBERS = 9  # of a maximum, that are tried


class Division(NamedTuple):
    """A monomial is one of those in the sum of the `gap` times the term of the `rest`, times any `share`."""

    gap: Gap
    rest: Flat
    shares: Sequence[Poly] = (ONE,)


class Gaps:
    """For a goal that is to be shown not negative."""

    def __init__(self, pool: Pool, goal: Poly) -> None:
        self._pool = pool
        self._tests_at = cache(self._placed_tests)
        self.divisions = cache(lambda flat: list(self._divisions(flat)))
        stated = (x for x in pool.in_view() if x in pool.scope.known and x not in pool.goal)
        given = [rule for formula in stated for rule in assumed(formula)]
        terms = [(flat, tuple[Term, ...]()) for flat in flats(goal)]
        terms += [(flat, rule.unknowns) for rule in given for flat in flats(-rule.gap.value)]
        known = {rule.key: rule for rule in (*given, *(x for term in terms for x in meanings(*term)))}
        self._parts = [
            (x, flat) for x in known.values() for flat in flats(x.gap.value) if _is_telling(x, flat)
        ]
        tests = (
            Flat(tuple(v for v in (*outer, *flat.variables) if v in test.free), poly(test))
            for flat, outer in terms
            for test in flat.term.atoms
            if test.op == "indicator"
        )
        self._tests = list({Rule(x.variables, Gap(x.term)).key: x for x in tests}.values())
        numbers = (poly(x) for x in goal.atoms if x.op == "var")
        self._shares_of_one = [
            x for x in numbers if signs.sign(x) and signs.sign(1 - x)
        ]  # such as a discount

    def _tests_for(self, flat: Flat) -> list[Poly]:
        """The tests of the goal and the hypotheses, at the indices of a sum that lacks them."""
        return [x for x in self._tests_at(flat.variables) if x.atom not in flat.term.atoms]

    def _placed_tests(self, variables: tuple[Term, ...]) -> list[Poly]:
        found = []
        for test in self._tests:
            options = [[w for w in variables if w.domain is v.domain] for v in test.variables]
            for chosen in (x for x in itertools.product(*options) if len(set(x)) == len(x)):
                values = dict(zip(test.variables, map(sets.value_of, chosen), strict=True))
                found.append(substitute(test.term, values))
        return [x for x in dict.fromkeys(found) if x.atom is not None]

    def cells_for(self, flat: Flat) -> list[Poly]:
        """Numbers from 0 to 1 by which a term may be split: tests, shares, and that an index is in view."""
        ranged = (v for v in flat.variables if v.domain.op == "range")
        places = [(v, x) for v in ranged for x in basics.points(self._pool, v.domain)[:MAX_POINTS]]
        named = (are_equal(poly(v), x) for v, x in places if sets.domain_of(x) is v.domain)
        return [*self._tests_for(flat), *self._shares_of_one, *named]

    def _divisions(self, flat: Flat) -> Iterator[Division]:
        for rule, part in self._parts:
            for values in alignments(part, rule.unknowns, flat):
                yield from self._by_rule(flat, rule, part, values)
        for factor in flat.term.atoms:
            for gap in self._by_meaning(factor, flat):
                own = gap.value.by_power(factor).get(1)
                if own is not None and (rest := divided(flat.term, own * poly(factor))) is not None:
                    yield Division(gap, Flat(flat.variables, rest))

    def _by_rule(self, flat: Flat, rule: Rule, part: Flat, values: Values) -> Iterator[Division]:
        """The indices of a sum in the rule are used up. An unknown with no value is summed over."""
        used = {v for z in part.variables for v in flat.variables if values.get(z) == sets.value_of(v)}
        spare = [y for y in rule.unknowns if y not in values]
        if len(used) < len(part.variables) or len(spare) > 1:
            return
        fresh = [sets.variable(substitute(y.domain, values)) for y in spare]
        values = values | {y: sets.value_of(v) for y, v in zip(spare, fresh, strict=True)}
        divisor, term = substitute(part.term, values), flat.term
        shares = [share for v in fresh for share in self._shares(v, values)] or [ONE]
        for a, b in (pair for test in divisor.atoms for pair in sides(test)):
            if a.atom in fresh and b.atom is not None:  # a function of a variable is a sum over its values
                term, shares = replace(term, b.atom, a) * are_equal(a, b), [ONE]
        rest, points = divided(term, divisor), [values[y] for y in rule.unknowns]
        if rest is None or not (part.variables or rule.unknowns or set(divisor.atoms) <= set(term.atoms)):
            return
        if all(x.free.isdisjoint(used) for x in (rest, *points)):
            variables = (*(v for v in flat.variables if v not in used), *fresh)
            yield Division(rule.gap.at(values), Flat(variables, rest), shares)

    def _shares(self, v: Term, values: Values) -> list[Poly]:
        """Weights for a new index: a distribution, or the same for all points, or for all but one."""
        point = sets.value_of(v)
        found = [ONE, *(mass.at(point) for mass in masses(self._pool) if mass.domain is v.domain)]
        if v.domain.op == "range":
            others = (x for x in values.values() if x != point and sets.domain_of(x) is v.domain)
            found += [atoms.inverse(sets.size(v.domain)), *(1 - are_equal(point, x) for x in others)]
        return found

    def _by_meaning(self, factor: Term, flat: Flat) -> Iterator[Gap]:
        x = poly(factor)
        if factor.free.isdisjoint(flat.variables) or not is_mass(factor):
            bounds = (bound for bound in signs.bounds(factor) if bound.value.terms)
            yield from (Gap((x - bound.value) * bound.side) for bound in bounds)
        if factor.op == "abs":
            yield from (Gap(x - factor.argument), Gap(x + factor.argument))
            if flat.is_negative:
                yield Gap(x - factor.argument * (indicator(compare(factor.argument, ">=")) * 2 - 1), "==")
        if factor.op in ("max", "min"):
            yield from (beyond(factor, points) for points in self._members(factor, flat))
        if factor.op in ("indicator", "entry"):
            yield from self._at_equal_values(factor, flat)

    def _members(self, extreme: Term, flat: Flat) -> Iterator[Sequence[Value]]:
        """The points in view that meet its condition."""
        variables, (guard, _) = opened(extreme)
        indices = [sets.value_of(x) for x in [*flat.variables, *flat.entries()]]
        options = []
        for v in variables:
            near = [x for x in indices if sets.domain_of(x) is v.domain]
            options.append(list(dict.fromkeys([*near, *basics.points(self._pool, v.domain)])))
        for chosen in itertools.islice(itertools.product(*options), MAX_MEMBERS):
            needs = logic.members("and", substitute(guard, dict(zip(variables, chosen, strict=True))))
            if all(x is logic.TRUE or x in self._pool.scope.known for x in needs):
                yield chosen

    def _at_equal_values(self, factor: Term, flat: Flat) -> Iterator[Gap]:
        """A factor changes only where two values that are compared differ, and then by at most its range."""
        x = poly(factor)
        tests = [*flat.term.atoms, *(test.atoms[0] for test in self._tests_for(flat))]
        for a, b in (pair for test in tests for pair in sides(test)):
            same = are_equal(a, b)
            if a.atoms[0].op != "entry" or x in (a, same) or (other := replace(x, a.atoms[0], b)) == x:
                continue
            equals = [congruent(partial(replace, x, a.atoms[0]), a, b)]
            if same.atom in flat.term.atoms:
                yield Gap(same * (x - other), "==", reasons=equals)
            if signs.sign(x) and signs.sign(1 - x):
                yield from (Gap(1 - same + (x - other) * side, reasons=equals) for side in (1, -1))


def _is_telling(rule: Rule, part: Flat) -> bool:
    """A constant would match any term, and so would a parameter in a statement about all indices."""
    return bool(
        part.variables or not part.term.free.isdisjoint(rule.unknowns) if rule.unknowns else part.term.atoms
    )
