"""A goal gives way to a plainer one that still seems true, and the whole search starts again on that.

Either one of its numbers is replaced by a bound, or it is taken for one term of a sum at a time.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple, Protocol

from exactsearch.export.entropies import masses_compared
from exactsearch.kernel.normalize import atoms, logic, sets, signs, sums
from exactsearch.kernel.normalize.logic import compare
from exactsearch.kernel.normalize.substitution import opened, substitute
from exactsearch.kernel.normalize.terms import ONE, ZERO, Poly, Term, add_up, from_monomial, poly
from exactsearch.kernel.proof import rules
from exactsearch.kernel.proof.rules import Product
from exactsearch.kernel.proof.scope import Scope
from exactsearch.prover import oracle
from exactsearch.prover.arithmetic import have
from exactsearch.prover.expectations.conditioning import has_conditional_mean
from exactsearch.prover.expectations.convexity import exponential_bounds
from exactsearch.prover.expectations.identities import by_arithmetic, own_formulas, within
from exactsearch.prover.expectations.means import is_about_others, is_probability, means
from exactsearch.prover.guide.floats import Unguided
from exactsearch.prover.guide.replacing import cancelled, exponent_of
from exactsearch.prover.guide.samples import sampled
from exactsearch.prover.pool import Pool, Search, View, replace, subterms, views
from exactsearch.prover.rewriting import Reason, citing, prove_premises, prove_sign, renamed, renaming
from exactsearch.prover.summing import masses, monomial, under_one_sum
from exactsearch.prover.traces import members_in


class Reduction(Protocol):
    def seems_true(self, pool: Pool) -> bool: ...

    def refute(self, pool: Pool, search: Search) -> bool: ...


class Place(NamedTuple):
    """The `supposed` formula is linear in the `atom`, and stays true if that moves to this `side`."""

    supposed: Term
    atom: Term
    side: int

    def with_value(self, value: Poly) -> Poly:
        left = self.supposed.left
        return left + left.by_power(self.atom)[1] * (value - poly(self.atom))


def places(pool: Pool) -> Iterator[Place]:
    for supposed in (formula for formula in pool.goal if formula.op in (">", ">=")):
        for atom in supposed.left.atoms:
            rows = supposed.left.by_power(atom)
            if set(rows) <= {0, 1}:
                yield from (Place(supposed, atom, side) for side in (1, -1) if signs.sign(rows[1] * side))


class Estimate(NamedTuple):
    """A bound for a place. `prove` adds it to a pool's scope, and gives it; it needs a `margin` that is not
    negative at any values of the `variables`.
    """

    place: Place
    value: Poly
    prove: Callable[[Pool], Term | None]
    margin: Poly = ZERO
    variables: Sequence[Term] = ()

    def seems_true(self, pool: Pool) -> bool:
        return seems_true(pool, [((), -self.place.with_value(self.value)), (self.variables, self.margin)])

    def refute(self, pool: Pool, search: Search) -> bool:
        supposed = self.place.supposed
        weaker = compare(self.place.with_value(self.value), supposed.op)
        if not self.variables and not have(
            pool.scope, compare(self.margin, ">="), lambda inner: search(inner, own_formulas(inner), [])
        ):
            return False
        if (bound := self.prove(pool)) is None:
            return False
        gain = (self.value - poly(self.place.atom)) * self.place.side
        if bound is compare(gain, ">=") and bound in pool.scope.known:
            slope = supposed.left.by_power(self.place.atom)[1] * self.place.side
            products = [Product(ONE, [(supposed.left, supposed.op)]), Product(slope, [(gain, ">=")])]
            pool.scope.add(rules.combine(pool.scope, products))
        if not have(pool.scope, weaker, lambda inner: by_arithmetic(within(pool, inner), bound, supposed)):
            return False
        return search(pool.scope, [weaker], [])


class Termwise(NamedTuple):
    """A positive `multiple` of the goal is that the sum of `weight * term` over the `variable` is not
    negative. No weight is.
    """

    supposed: Term
    variable: Term
    weight: Poly
    term: Poly
    multiple: Poly = ONE

    def seems_true(self, pool: Pool) -> bool:
        return seems_true(pool, [([self.variable], self.weight * self.term)])

    def refute(self, pool: Pool, search: Search) -> bool:
        is_positive = compare(self.multiple, ">")
        if self.multiple != ONE and not have(pool.scope, is_positive, pool.refute):
            return False
        indices, values = renaming(pool.scope, [self.variable])
        whole, term = renamed(self.weight * self.term, values), renamed(self.term, values)
        inner = rules.suppose(pool.scope, compare(whole, ">="), indices)
        tests = [atom for atom in term.atoms if atom.op == "indicator"]
        guards = []
        for test in tests:
            inner.add(rules.define(test))
        for test in tests:
            if _follows(pool, inner, test.condition):
                term = replace(term, test, ONE)
                guards.append(test.condition)
        is_possible = compare(renamed(self.weight, values), ">")  # sure events hold where this does
        if any(x.op == "all" for x in pool.hypotheses) and _follows(pool, inner, is_possible):
            guards += logic.members("and", is_possible)
        guards += _instances(pool, inner, indices[0])
        goal = compare(-term, ">")
        if not (_follows(pool, inner, goal) and search(inner, [goal], guards)):
            return False
        pool.add(rules.termwise(inner, indices, whole, ">="))
        return by_arithmetic(pool, self.supposed, *([is_positive] if self.multiple != ONE else []))


def _instances(pool: Pool, scope: Scope, index: Term) -> list[Term]:
    """What the hypotheses say of a sum at this index. The search restates a hypothesis, but no instance."""
    found = []
    for formula in (x for x in pool.in_view() if x.op == "all" and x.bound[0].domain is index.domain):
        point = sets.value_of(index)
        cases = logic.members("or", substitute(formula.condition, {formula.bound[0]: point}))
        bounds = [x for x in cases if x.op in (">", ">=") and any(atom.op == "sum" for atom in x.left.atoms)]
        bounds += [x for x in cases if x.op == "all" and len(cases) == 1]  # as about the rows of a matrix
        if bounds and not masses_compared(formula):
            scope.add(rules.instance(formula, point))
            found += [x for x in bounds if x in scope.known]
    return found


class Cleared(NamedTuple):
    """The `supposed` formula has a probability in a denominator, as a mean given an event does."""

    supposed: Term
    inverse: Term

    def seems_true(self, pool: Pool) -> bool:
        return True

    def refute(self, pool: Pool, search: Search) -> bool:
        rows, chance = self.supposed.left.by_power(self.inverse), self.inverse.argument
        goal = compare(add_up(c * chance ** (max(rows) - e) for e, c in rows.items()), self.supposed.op)
        known = [self.supposed, compare(chance, "!="), pool.scope.add(rules.define(self.inverse)).formula]
        if not have(pool.scope, goal, lambda inner: by_arithmetic(within(pool, inner), *known)):
            return False
        return search(pool.scope, [goal], [])


class Consequence(NamedTuple):
    """The negation of a plainer goal, which `prove` adds to a pool's scope.

    One that `is_likely` is tried even where no sample points can be found.
    """

    supposed: Term
    prove: Callable[[Pool], bool]
    is_likely: bool = True

    def seems_true(self, pool: Pool) -> bool:
        if self.supposed.op not in (">", "!="):
            return self.supposed is logic.FALSE
        sides = (-1,) if self.supposed.op == ">" else (-1, 1)
        return seems_true(pool, [((), self.supposed.left * side) for side in sides], in_doubt=self.is_likely)

    def refute(self, pool: Pool, search: Search) -> bool:
        if not self.prove(pool):
            return False
        is_known = self.supposed in pool.scope.known
        return pool.scope.contradiction is not None or (is_known and search(pool.scope, [self.supposed], []))


def _tangent(supposed: Term, excess: Poly, reason: Reason) -> Consequence:
    goal = compare(excess, ">")

    def prove(pool: Pool) -> bool:
        line = reason({})
        if not prove_premises(pool, rules.instantiation_of(line).premise):
            return False
        pool.scope.add(line)
        for inverse in (atom for atom in excess.atoms if atom.op == "inverse"):
            pool.scope.add(rules.define(inverse))
        known = [supposed, *own_formulas(pool.scope)]
        return have(pool.scope, goal, lambda inner: by_arithmetic(within(pool, inner), *known))

    return Consequence(goal, prove)


def _follows(pool: Pool, scope: Scope, formula: Term) -> bool:
    """By arithmetic, from the scope's own formulas."""
    known = own_formulas(scope)
    return have(scope, formula, lambda inner: by_arithmetic(within(pool, inner), *known))


def seems_true(pool: Pool, terms: Sequence[tuple[Sequence[Term], Poly]], *, in_doubt: bool = True) -> bool:
    """Whether each term is never seen to be negative. The points are drawn anew, since a sample can be large
    once no sum over tuples is in view.
    """
    free = frozenset().union(*(x.free for _, x in terms))
    context = [x for x in pool.in_view() if x not in pool.goal and not is_about_others(x, free)]
    # These hold at every point, and only tell which domains must stay small.
    extents = [logic.unreduced(atoms.absolute(x), ">=") for variables, x in terms if not variables]
    extents += [logic.every(v, logic.unreduced(atoms.absolute(x), ">=")) for v, x in terms if v]
    used = frozenset().union(*(formula.free for formula in pool.hypotheses))
    samples = sampled([v for v in pool.scope.names.values() if v in used], [*context, *extents])
    if samples is None or set(samples.unmet) - set(extents):
        return in_doubt
    try:
        return all(samples.over(variables).supports(x) for variables, x in terms)
    except Unguided:
        return in_doubt


def without_conditions(pool: Pool) -> Iterator[Cleared]:
    for supposed in (formula for formula in pool.goal if formula.op in logic.RELATIONS):
        for inverse in (atom for atom in supposed.left.atoms if atom.op == "inverse"):
            chance = inverse.argument
            is_positive = signs.sign(chance) and compare(chance, "!=") in pool.scope.known
            if is_positive and chance.atom is not None and any(means(chance.atom)):
                yield Cleared(supposed, inverse)
                return


def outer_tangents(pool: Pool) -> Iterator[Consequence]:
    """An exponential of means is at least 1 plus its exponent, as in most bounds on a generating function."""
    for supposed in pool.goal:
        for x, u in exponential_bounds(supposed):
            if any(atom.op == "ln" and atom.argument == x for atom in supposed.left.atoms):
                y = atoms.exp(u)
                if _has_means(x) and not _has_logs(u):
                    yield _tangent(supposed, x - 1 - u, citing("logarithm_concave", x=x, y=ONE))
                if _has_means(x) and not _has_logs(y):
                    yield _tangent(supposed, x - y, citing("logarithm_increases", x=x, y=y))
            elif _has_means(u):
                yield _tangent(supposed, x - 1 - u, citing("exponential_bounds", x=u))


def _has_logs(x: Poly) -> bool:
    return any(atom.op == "ln" and atom.free for atom in subterms(x))


def _has_means(x: Poly) -> bool:
    return any(any(means(atom)) for atom in x.atoms)


def sizes_of_classes(pool: Pool) -> Iterator[Estimate]:
    """A parameter that only bounds the size of a set gives way to that size."""
    totals = (x for formula in pool.goal for x in oracle.unknowns([formula]) if x.op == "sum")
    classes = (members_in(view.body, view.variable)[0] for x in totals for view in views(x))
    for members, place in itertools.product(dict.fromkeys(filter(None, classes)), list(places(pool))):
        bound = compare(poly(place.atom) - sets.size(members), ">=")
        if place.side < 0 and bound in pool.hypotheses:
            yield Estimate(place, sets.size(members), partial(_known, bound))


def _known(formula: Term, _: Pool) -> Term:
    return formula


def term_by_term(pool: Pool) -> Iterator[Termwise]:
    """For a sum of the chances of events about a sample, as the union bound leaves, or the mean of a mean.

    The rest of the goal is shared among the terms or a set's members equally, or by a distribution.
    """
    for supposed in (formula for formula in pool.goal if formula.op == ">"):
        found = [view for atom in supposed.left.atoms if atom.op == "sum" for view in views(atom)]
        for view in filter(_is_nested, found):
            v, point = view.variable, sets.value_of(view.variable)
            others = {other.atom: other.at(point) for other in found if other.domain is view.domain}
            term, rest = under_one_sum(-supposed.left, others | {view.atom: view.body})
            shares = [mass.at(point) for mass in masses(pool) if mass.domain is view.domain]
            if rest.terms and (members := members_in(view.body, v)[0]) is not None:
                count, is_member = sets.size(members), logic.indicator(sets.contains(members, point))
                if count.atom is not None and list(rows := rest.by_power(count.atom)) == [1]:
                    yield Termwise(supposed, v, ONE, term + rows[1] * is_member)
                else:
                    yield Termwise(supposed, v, ONE, term * count + rest * is_member, count)
            for share in [*shares, atoms.inverse(sets.size(view.domain))] if rest.terms else [ZERO]:
                whole = term + rest * share
                if sums.summation([v], whole) == -supposed.left:
                    scale, weight, bare = whole.content(partial(_is_weight, v))
                    yield Termwise(supposed, v, from_monomial(weight, scale), bare)


def _is_weight(v: Term, atom: Term) -> bool:
    return is_probability(atom, v) or (atom.op == "prod" and v in atom.free and bool(signs.atom_sign(atom)))


def _is_nested(view: View) -> bool:
    """Whether each term of a sum has an extreme, or is about a sample or about another outcome."""
    if any(atom.op in ("max", "min") and atom.body.depth > 2 for atom in view.body.atoms):
        return True
    if view.domain.op == "tuples" and not _is_over_a_class(view):
        samples = [v for v in view.atom.bound if v.domain is view.domain]  # the second may be a ghost
        return len(samples) == 2 and any(x.op in ("max", "min") for x in view.atom.body.atoms)
    if len(view.atom.bound) == len(list(means(view.atom))) == 2:
        return not has_conditional_mean(view.atom)
    if _is_over_rows(view):
        return True
    inner = list(subterms(view.body))
    return any(map(_is_repeated_chance, inner)) or any(
        v.domain.op == "tuples" for x in inner for v in x.bound
    )


def _is_over_rows(view: View) -> bool:
    """Whether it is a mean of sums or extremes along the rows of a kernel."""
    inner = (x for atom in view.body.atoms if atom.bound for x in subterms(atom) if x.op == "entry")
    rows = (x.vector for x in inner if x.vector.op == "entry" and not x.free <= view.body.free)
    is_mean = any(is_probability(x, view.variable) for x in view.body.atoms)
    domains = (sets.domain_of(row) for row in rows if row.position == sets.value_of(view.variable))
    return is_mean and any(where is not None and where.op == "dist" for where in domains)


def _is_over_a_class(view: View) -> bool:
    """Whether a sum over tuples is one over the members of a given set, such as a class of hypotheses."""
    return members_in(view.body, view.variable)[0] is not None


def _is_repeated_chance(atom: Term) -> bool:
    """Whether it looks like the chance that something happens at each of several draws."""
    if atom.op != "power" or not signs.is_whole(atom.exponent):
        return False
    return any(x.op in ("sum", "entry") for x in atom.base.atoms)


def repeated_chances(pool: Pool) -> Iterator[Estimate]:
    """Such a power lies between Bernoulli's line and an exponential, and grows with its base."""
    is_exponential = any(x.op in ("exp", "ln") for formula in pool.hypotheses for x in subterms(formula))
    for place in (place for place in places(pool) if _is_repeated_chance(place.atom)):
        q, s, left = place.atom.base, place.atom.exponent, place.supposed.left
        options = [_with_base(place, r) for r in _other_bases(place)]  # these lose nothing
        for r in _known_bounds(pool, place):
            value, margin, reason = _with_base(place, r)
            if is_exponential and place.side > 0 and cancelled(place.with_value(value)).terms:
                value, reason = atoms.exp(s * (r - 1)), citing("long_survival", p=1 - r, q=q, n=s)
            is_exact = not cancelled(place.with_value(value)).terms
            options.insert(0 if is_exact else len(options), (value, margin, reason))
        if place.side < 0:
            options.append((1 - s * (1 - q), q, citing("bernoulli", x=q - 1, r=s)))
        elif is_exponential:
            options.append((atoms.exp(s * (q - 1)), q, citing("repeated_failure", p=1 - q, n=s)))
        elif any(atom.op == "inverse" and not atom.free.isdisjoint(s.free) for atom in left.atoms):
            options.append((atoms.inverse(s * (1 - q) + 1), q, citing("repeated_failure", 2, p=1 - q, n=s)))
        for value, margin, reason in options:
            bound = compare((value - poly(place.atom)) * place.side, ">=")
            yield Estimate(place, value, partial(_cited, bound, reason), margin)


def summed_chances(pool: Pool) -> Iterator[Estimate]:
    """Bernoulli's line for each term of a sum, as the union bound over the draws gives."""
    for place in (place for place in places(pool) if place.atom.op == "sum" and place.side < 0):
        variables, (term,) = opened(place.atom)
        for power in filter(_is_repeated_chance, term.atoms):
            q, s, weight = power.base, power.exponent, term.by_power(power).get(1, ZERO)
            if weight.terms and signs.sign(weight):
                line, reason = weight * (1 - s * (1 - q)), citing("bernoulli", x=q - 1, r=s)
                prove = partial(
                    prove_sign, variables=variables, term=term - line, relation=">=", reasons=[reason]
                )
                yield Estimate(place, sums.summation(variables, line), prove, q, variables)


def _with_base(place: Place, r: Poly) -> tuple[Poly, Poly, Reason]:
    """The power with another base, what must not be negative for that to be a bound, and why."""
    q, s = place.atom.base, place.atom.exponent
    low, high = (q, r) if place.side > 0 else (r, q)
    return atoms.power(r, s), high - low, citing("power_increases", x=low, y=high, p=s)


def _other_bases(place: Place) -> Iterator[Poly]:
    """Of the goal's powers with the same exponent. That of a positive number is an exponential."""
    s, left = place.atom.exponent, place.supposed.left
    for atom in left.atoms:
        if atom is not place.atom and atom.op == "power" and atom.exponent == s:
            yield atom.base
    rows = left.by_power(place.atom)
    if len(left.terms) == 2 and 0 in rows and signs.sign(s) == signs.POSITIVE:
        rate = (exponent_of(monomial(rows[0])) - exponent_of(monomial(rows[1]))) * atoms.inverse(s)
        if rate.terms:
            yield atoms.exp(cancelled(rate))


def _known_bounds(pool: Pool, place: Place) -> Iterator[Poly]:
    """Those that the hypotheses put on the base, as the test of a bad hypothesis does on its accuracy."""
    q = place.atom.base
    for formula in (x for x in pool.hypotheses if x.op in (">", ">=") and x not in pool.goal):
        bound = q + formula.left * place.side
        if not any(atom.bound for atom in bound.atoms) and any(atom.bound for atom in q.atoms):
            yield bound


def _cited(bound: Term, reason: Reason, pool: Pool) -> Term | None:
    line = reason({})
    if not prove_premises(pool, rules.instantiation_of(line).premise):
        return None
    pool.scope.add(line)
    return bound if have(pool.scope, bound, pool.refute) else None
