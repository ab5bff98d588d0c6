"""What is known of a term's factors, from the hypotheses or from their meaning."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from exactsearch.kernel.normalize import atoms, logic, sets, signs
from exactsearch.kernel.normalize.logic import compare, indicator
from exactsearch.kernel.normalize.substitution import opened, substitute
from exactsearch.kernel.normalize.terms import ONE, Poly, Term, Value, poly
from exactsearch.kernel.proof import rules
from exactsearch.kernel.proof.scope import Line
from exactsearch.prover import basics, reindexing
from exactsearch.prover.combinations.monomials import (
    Flat,
    Values,
    alignments,
    are_equal,
    divided,
    flattened,
    is_mass,
    sides,
)
from exactsearch.prover.pool import Pool, replace
from exactsearch.prover.rewriting import Reason, Renaming, congruent, renamed
from exactsearch.prover.summing import masses

DEFINED = ("indicator", "abs", "inverse", "sqrt", "max", "min")


class Gap(NamedTuple):
    """A `value` that compares with 0 by the relation. That follows from the meanings of its atoms, from the
    `source` when its quantifiers take the `points` in turn, and from any other `reasons`.
    """

    value: Poly
    relation: str = ">="
    source: Term = logic.TRUE
    points: Sequence[Value] = ()
    reasons: Sequence[Reason] = ()


class Division(NamedTuple):
    """A monomial is one of those in the sum of the `gap` times the term of the `rest`, times any `share`."""

    gap: Gap
    rest: Flat
    shares: Sequence[Poly] = (ONE,)


class Rule(NamedTuple):
    """A gap for all values of the `unknowns`."""

    unknowns: tuple[Term, ...]
    value: Poly
    relation: str = ">="
    source: Term = logic.TRUE
    points: tuple[Value, ...] = ()

    def at(self, values: Values) -> Gap:
        points = [substitute(x, values) for x in self.points]
        return Gap(substitute(self.value, values), self.relation, self.source, points)


def lines_for(gap: Gap, values: Renaming) -> Iterator[Line]:
    """Those from which arithmetic shows it, once the indices have been given names."""
    value, formula = renamed(gap.value, values), renamed(gap.source, values)
    yield from (rules.define(atom) for atom in value.atoms if atom.op in DEFINED)
    yield from (reason(values) for reason in gap.reasons)
    for point in (renamed(x, values) for x in gap.points):
        if (quantifier := _quantifier_in(formula)) is not None:
            yield rules.instance(quantifier, point)
            (v,), (body,) = opened(quantifier)
            formula = substitute(body, {v: point})


def _quantifier_in(clause: Term) -> Term | None:
    return next((case for case in logic.members("or", clause) if case.op == "all"), None)


def _bound_by(extreme: Term, points: Sequence[Value]) -> Gap:
    """A maximum is at least its member at these points."""
    variables, (guard, member) = opened(extreme)
    gap = (poly(extreme) - member) * (1 if extreme.op == "max" else -1)
    bound = logic.every(variables, logic.implies(guard, compare(gap, ">=")))
    return Gap(substitute(gap, dict(zip(variables, points, strict=True))), ">=", bound, points)


def _assumed(formula: Term) -> Iterator[Rule]:
    """One for each comparison in a clause, which applies where the other cases fail."""
    points: list[Value] = []
    unknowns: list[Term] = []
    clause = formula
    while (quantifier := _quantifier_in(clause)) is not None:
        (v,), (body,) = opened(quantifier)
        pair = reindexing.as_coordinates(v)
        points.append(sets.value_of(v) if pair is None else pair.old)
        unknowns += [v] if pair is None else pair.onto
        others = (case for case in logic.members("or", clause) if case is not quantifier)
        clause = logic.either(*others, substitute(body, {v: points[-1]}))
    cases = logic.members("or", clause)
    for case in (x for x in cases if x.op in rules.COMBINABLE):
        applies = indicator(logic.negate(logic.either(*(x for x in cases if x is not case))))
        relation = "==" if case.op == "==" else ">="
        yield Rule(tuple(unknowns), applies * case.left, relation, formula, tuple(points))


def _bounds_from(flat: Flat) -> Iterator[Rule]:
    """A size is at least its argument and the negative of that, and a maximum is at least each member."""
    for atom in flat.term.atoms:
        unknowns = tuple(v for v in flat.variables if v in atom.free)
        if atom.op == "abs":
            yield from (Rule(unknowns, poly(atom) - atom.argument * side) for side in (1, -1))
        if atom.op in ("max", "min") and atom.guard is logic.TRUE:
            own, _ = opened(atom)
            gap = _bound_by(atom, list(map(sets.value_of, own)))
            yield Rule((*unknowns, *own), gap.value, ">=", gap.source, tuple(gap.points))


class Gaps:
    """For a goal that is to be shown not negative."""

    def __init__(self, pool: Pool, goal: Poly) -> None:
        self.pool = pool
        stated = (x for x in pool.in_view() if x not in pool.goal and x in pool.scope.known)
        known = [rule for formula in stated for rule in _assumed(formula)]
        flats = [(flattened(m), c) for m, c in goal.terms.items()]
        known += [rule for flat, c in flats if c > 0 or _has_least(flat) for rule in _bounds_from(flat)]
        self._parts = [
            (rule, Flat(flat.variables, flat.term * c))
            for rule in known
            for m, c in rule.value.terms.items()
            if m and (flat := flattened(m))
        ]
        self._tests = [
            flat for flat, _ in flats if len(flat.variables) == 1 and any(map(sides, flat.term.atoms))
        ]

    def divisions(self, flat: Flat) -> Iterator[Division]:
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
        if (
            len(used) < len(part.variables)
            or len(spare) > 1
            or any(y.domain.op not in sets.FINITE for y in spare)
        ):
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
            yield Division(rule.at(values), Flat(variables, rest), shares)

    def _shares(self, v: Term, values: Values) -> list[Poly]:
        """Weights for a new index: a distribution, or the same for all points, or for all but one."""
        point = sets.value_of(v)
        found = [ONE, *(mass.at(point) for mass in masses(self.pool) if mass.domain is v.domain)]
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
            signed = x - factor.argument * (indicator(compare(factor.argument, ">=")) * 2 - 1)
            yield from (Gap(x - factor.argument), Gap(x + factor.argument))
            if _is_negative(flat):
                yield Gap(signed, "==")
        if factor.op in ("max", "min"):
            yield from (_bound_by(factor, points) for points in self._members(factor, flat))
        if (
            factor.op in ("indicator", "entry")
            and signs.sign(x)
            and signs.sign(1 - x)
            and not is_mass(factor)
        ):
            yield from self._at_equal_values(factor, flat)

    def _members(self, extreme: Term, flat: Flat) -> Iterator[Sequence[Value]]:
        variables, (guard, _) = opened(extreme)
        indices = [sets.value_of(x) for x in [*flat.variables, *flat.entries()]]
        options = []
        for v in variables:
            near = [x for x in indices if sets.domain_of(x) is v.domain]
            options.append(list(dict.fromkeys([*near, *basics.points(self.pool, v.domain)])))
        for chosen in itertools.islice(itertools.product(*options), 9):
            values = dict(zip(variables, chosen, strict=True))
            needs = logic.members("and", substitute(guard, values))
            if all(x is logic.TRUE or x in self.pool.scope.known for x in needs):
                yield chosen

    def _at_equal_values(self, factor: Term, flat: Flat) -> Iterator[Gap]:
        """A factor from 0 to 1 changes only where two values that the goal compares are different."""
        if len(flat.variables) != 1:
            return
        (i,), x = flat.variables, poly(factor)
        alike = (test for test in self._tests if test.variables[0].domain is i.domain)
        terms = (substitute(test.term, {test.variables[0]: sets.value_of(i)}) for test in alike)
        for a, b in dict.fromkeys(pair for term in terms for test in term.atoms for pair in sides(test)):
            other, same = replace(x, a.atoms[0], b), are_equal(a, b)
            if a.atoms[0].op == "entry" and other != x and x != same:
                equals = congruent(partial(replace, x, a.atoms[0]), a, b)
                for value in (1 - same + other - x, 1 - same + x - other):
                    yield Gap(value, reasons=[equals])


def _is_negative(flat: Flat) -> bool:
    return all(c < 0 for c in flat.term.terms.values())


def _has_least(flat: Flat) -> bool:
    return any(atom.op == "min" for atom in flat.term.atoms)
