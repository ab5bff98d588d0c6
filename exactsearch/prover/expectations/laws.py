"""A mean from the law of a variable, or value by value where it has few."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from exactsearch.export.entropies import Groups, mean_of
from exactsearch.kernel.normalize import atoms, logic, sets, sums
from exactsearch.kernel.normalize.logic import compare, indicator
from exactsearch.kernel.normalize.substitution import opened, substitute
from exactsearch.kernel.normalize.terms import ONE, ZERO, Poly, Term, add_up, poly
from exactsearch.kernel.proof import rules
from exactsearch.kernel.proof.scope import Scope
from exactsearch.prover.arithmetic import Arithmetic, split
from exactsearch.prover.expectations.identities import (
    Identity,
    both_ways,
    equals_for_equals,
    up_to_mirror_images,
    vanishes_after,
    within,
)
from exactsearch.prover.expectations.means import around, columns_at, means, with_entries
from exactsearch.prover.guide.replacing import cancelled
from exactsearch.prover.information.laws import Law, Laws, Step, all_laws
from exactsearch.prover.information.lemmas import Lemmas
from exactsearch.prover.pool import Pool, replace, subterms
from exactsearch.prover.rewriting import Reason, Renaming, citing, renamed, vector

MAX_VALUES = 4  # of a variable that is taken value by value


@dataclass(frozen=True)
class Marginal:
    """The `law` of one of the groups' variables, given nothing."""

    groups: Groups
    law: Law

    @property
    def X(self) -> Term:
        """The variable's column."""
        (column,) = columns_at(self.law.x, self.groups.w)
        return column

    def by_values(self, atom: Term) -> Identity | None:
        """The mean of a function of X alone is a sum over the values."""
        for mean in means(atom):
            entry = mean.columns().get(self.X)
            if mean.p is self.groups.p and entry is not None:
                g = with_entries(mean.term, {entry: sets.value_of(self.law.k)})
                if mean.outcome not in g.free:
                    after = sums.summation([self.law.k], self.law.chance * g)
                    return Identity(mean.others, mean.value, after, partial(self._refute, g))
        return None

    def by_outcomes(self, atom: Term) -> Identity | None:
        """The reverse, for a law that is a given vector."""
        if atom.op != "sum" or self.law.chance.atom is None or self.law.chance.atom.op != "entry":
            return None
        variables, (body,) = opened(atom)
        for v in (v for v in variables if v.domain is self.law.k.domain):
            others, term = around(variables, v, body)
            rows = substitute(term, {v: sets.value_of(self.law.k)}).by_power(self.law.chance.atom)
            if set(rows) == {1}:
                w = sets.variable(self.groups.p.domain.points)
                g = substitute(rows[1], {self.law.k: sets.entry(self.X, sets.value_of(w))})
                after = sums.summation([w], sets.entry(self.groups.p, sets.value_of(w)) * g)
                return Identity(others, sums.summation([v], term), after, partial(self._refute, rows[1]))
        return None

    def _refute(self, g: Poly, pool: Pool, difference: Poly, values: Renaming) -> bool:
        law, g = self.law, renamed(g, values)
        step = Step(law, substitute(g, {law.k: law.x}), g, sums.summation([law.k], law.chance * g))
        is_shown = Laws(Lemmas(pool, self.groups), [law]).follow([step]) is not None
        return is_shown and up_to_mirror_images(pool, difference)


def laws(formulas: Sequence[Term]) -> Iterator[Marginal]:
    """Those that the formulas state. Of two variables with the same law, one is given by the other."""
    for formula in (formula for formula in formulas if formula.op == "all" and formula.condition.op == "=="):
        mean = next(filter(None, map(mean_of, formula.condition.left.atoms)), None)
        if mean is not None:
            groups = Groups(mean[0])
            yield from (Marginal(groups, law) for law in all_laws([formula], groups)[:1] if not law.given)


class Few(NamedTuple):
    """The `values` that an `entry` may have, and the formula that says so, unless its domain does."""

    entry: Term
    values: list[Poly]
    stated: Term | None = None

    def levels(self) -> list[Poly]:
        """The indicator of each value. That of the first is what the others leave."""
        later = [indicator(compare(poly(self.entry) - value, "==")) for value in self.values[1:]]
        return [1 - add_up(later), *later]


def value_by_value(formulas: Sequence[Term], atom: Term) -> Identity | None:
    """A function of variables with few values is a combination of their indicators, the first left out."""
    if atom.op != "sum":
        return None
    variables, (body,) = opened(atom)
    entries = (entry for v in variables for entry in columns_at(body, v).values())
    after, changing = body, list[Few]()
    for few in filter(None, (few_values(formulas, entry) for entry in entries)):
        at = (with_entries(after, {few.entry: value}) for value in few.values)
        expanded = add_up(level * x for level, x in zip(few.levels(), at, strict=True))
        if expanded != after:
            after, changing = expanded, [*changing, few]
    return Identity(variables, body, after, partial(by_few_values, changing)) if changing else None


def by_a_coin(atom: Term) -> Identity | None:
    """A sum over a fair bit is written out, where it stands inside a mean."""
    variables, (body,) = opened(atom)
    for j in (j for j in variables if j.domain is sets.domain("range", ZERO, ONE * 2) and any(means(atom))):
        others, term = around(variables, j, body)
        after = add_up(substitute(term, {j: value}) for value in (ZERO, ONE))
        return Identity(
            others,
            sums.summation([j], term),
            after,
            partial(_by_citing, citing("two_labels", w=ONE, x=vector(j, term))),
        )
    return None


def by_a_shift(atom: Term) -> Identity | None:
    """A uniform residue stays uniform when another is added to it, as a key does to a message."""
    variables, (body,) = opened(atom)
    for j in (j for j in variables if j.domain.op == "range" and j.domain.low == ZERO):
        n, k, (others, _) = j.domain.high, sets.variable(j.domain), around(variables, j, ONE)
        for wraps in dict.fromkeys(x for x in subterms(body) if x.op == "floor" and j in x.free):
            a = cancelled(wraps.argument * n) - poly(j)
            term = cancelled(replace(body, wraps, (a + poly(j) - poly(k)) * atoms.inverse(n)))
            if j not in a.free | term.free and len(others) + 1 == len(variables):
                reason = citing("modular_shift", n=n, a=a, x=vector(k, term))
                before, after = sums.summation([j], body), sums.summation([k], term)
                return Identity(others, before, after, partial(_by_citing, reason))
    return None


def _by_citing(reason: Reason, pool: Pool, difference: Poly, names: Renaming) -> bool:
    pool.scope.add(reason(names))
    return both_ways(pool.scope, difference) or pool.refute(pool.scope)


def by_a_test(atom: Term) -> Identity | None:
    """The same for an indicator that stands as the position of a row."""
    variables, (body,) = opened(atom)
    rows = (x.vector for x in body.atoms if x.op == "entry" and x.vector.op == "entry")
    test = next((x for row in rows for x in subterms(row.position) if x.op == "indicator"), None)
    if test is None:
        return None
    after = poly(test) * replace(body, test, ONE) + (1 - poly(test)) * replace(body, test, ZERO)

    def refute(pool: Pool, difference: Poly, names: Renaming) -> bool:
        (own,) = renamed(poly(test), names).atoms
        pool.scope.add(rules.define(own))

        def case(scope: Scope, new: list[Term]) -> bool:
            return equals_for_equals(
                scope, difference, own, ONE if compare(poly(own) - 1, "==") in scope.known else ZERO
            )

        return split(pool.scope, own.condition, case)

    return Identity(variables, body, after, refute)


def few_values(formulas: Sequence[Term], entry: Term) -> Few | None:
    if not entry.type.is_number:
        return None
    for formula in (
        x for x in formulas if x.op == "all" and x.condition.op == "or" and entry.vector in x.free
    ):
        if formula.bound[0].domain is sets.indices(entry.vector) and len(formula.free) <= 2:
            cases = logic.members("or", substitute(formula.condition, {formula.bound[0]: entry.position}))
            values = [value for case in cases if (value := _solution(case, entry)) is not None]
            if 1 < len(values) == len(cases) <= MAX_VALUES:
                return Few(entry, sorted(values, key=lambda x: x.constant or 0), formula)
    where = sets.domain_of(poly(entry))
    count = sets.size(where).constant if where is not None and where.op == "range" else None
    if where is not None and count is not None and 0 < count <= MAX_VALUES:
        return Few(entry, [where.low + i for i in range(int(count))])
    return None


def _solution(case: Term, entry: Term) -> Poly | None:
    rows = case.left.by_power(entry) if case.op == "==" else {}
    slope = rows[1].constant if 1 in rows and set(rows) <= {0, 1} else None
    value = -rows.get(0, ZERO) * (1 / slope) if slope else None
    return value if value is not None and value.constant is not None else None


def by_few_values(
    waiting: Sequence[Few],
    pool: Pool,
    difference: Poly,
    names: Renaming,
    otherwise: Callable[[Pool], bool] = lambda pool: False,
) -> bool:
    """The difference vanishes at each choice of values, or `otherwise` refutes that choice."""
    if not waiting:
        return otherwise(pool)
    (entry, values, stated), *later = waiting
    x = renamed(poly(entry), names)
    if stated is not None:
        pool.scope.add(rules.instance(stated, x.atoms[0].position))

    def refute(moved: Poly, scope: Scope) -> bool:
        return by_few_values(later, within(pool, scope), moved, names, otherwise)

    def at_value(value: Poly, scope: Scope) -> bool:
        return vanishes_after(scope, difference, x.atoms[0], value, refute)

    return at_each_value(pool, pool.scope, x, values, at_value)


def at_each_value(
    pool: Pool, outer: Scope, x: Poly, values: Sequence[Poly], at: Callable[[Poly, Scope], bool]
) -> bool:
    """Refute a scope in which x has one of these values, for each in turn."""

    def refute(left: Sequence[Poly], scope: Scope, new: list[Term]) -> bool:
        for value in values:
            if compare(x - value, "==") in scope.known:
                return at(value, scope)
        if not left:
            others = [compare(x - value, "!=") for value in values]
            return Arithmetic(pool.tick).settle(scope, others, len(values))
        return split(scope, compare(x - left[0], "=="), partial(refute, left[1:]))

    return refute(values, outer, [])
