"""A mean over samples, what a goal allows it to be, and the proof of a bound on it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from exactsearch.export.printer import new_names
from exactsearch.kernel.normalize import atoms, logic, sets, signs, sums
from exactsearch.kernel.normalize.logic import compare
from exactsearch.kernel.normalize.substitution import opened, substitute
from exactsearch.kernel.normalize.terms import ONE, ZERO, Poly, Term, Value, from_monomial, multiply, poly
from exactsearch.kernel.proof import rules
from exactsearch.kernel.proof.scope import Conflict, Line, Scope
from exactsearch.prover import basics, oracle
from exactsearch.prover.arithmetic import have
from exactsearch.prover.expectations.draws import Draws, draws_in
from exactsearch.prover.expectations.estimates import Estimate, Place, places
from exactsearch.prover.expectations.identities import by_arithmetic, own_formulas, within
from exactsearch.prover.expectations.means import is_probability
from exactsearch.prover.guide.replacing import cancelled
from exactsearch.prover.pool import Pool, Search, atoms_within
from exactsearch.prover.products import quotient
from exactsearch.prover.rewriting import (
    Reason,
    Renaming,
    Rewrite,
    follows,
    prove_premises,
    renamed,
    renaming,
    summed,
)
from exactsearch.prover.summing import monomial, without


class SampleMean(NamedTuple):
    """The atom at a `place` is the sum over the `others` of `scale` times the mean of `x`. That is over the
    `outcomes`, which have this `weight`: a sample, and perhaps one more draw.
    """

    place: Place
    others: tuple[Term, ...]
    scale: Poly
    draws: Draws
    outcomes: tuple[Term, ...]
    weight: Poly
    x: Poly

    @property
    def allowed(self) -> Poly | None:
        """The value of the mean at which the goal is tight."""
        rows = self.place.supposed.left.by_power(self.place.atom)
        count = sums.summation(self.others, self.scale)
        return cancelled(-rows[0] * atoms.inverse(rows[1] * count)) if 0 in rows else None

    @property
    def is_chance(self) -> bool:
        return all(atom.op == "indicator" for atom in self.x.atoms)

    @property
    def bounded(self) -> Poly:
        """The term whose mean needs a bound from above. For a chance, that is the event or its opposite."""
        return self.x if self.place.side > 0 else self.whole - self.x

    @property
    def whole(self) -> Poly:
        return ONE if self.is_chance else ZERO


def sample_means(pool: Pool) -> Iterator[SampleMean]:
    for place in places(pool):
        if place.atom.op != "sum" or not any(v.domain.op == "tuples" for v in place.atom.bound):
            continue
        variables, (body,) = opened(place.atom)
        for X in variables:
            draws = draws_in(X, body)
            if draws is None or any(v in X.free or X in v.free for v in variables if v is not X):
                continue
            rest = quotient(monomial(body), monomial(draws.weight))
            if rest is not None:
                x = from_monomial(factor for factor in rest if X in factor[0].free)
                scale = from_monomial(factor for factor in rest if X not in factor[0].free)
                others = tuple(v for v in variables if v is not X)
                if x != ONE and signs.sign(scale) and x * scale * draws.weight == body:
                    yield SampleMean(place, others, scale, draws, (X,), draws.weight, x)


class Bound(NamedTuple):
    """By the `reason`, the mean of `term` is at most `value`. The term is at least the one in the goal."""

    term: Poly
    value: Poly
    reason: Reason
    margin: Poly | None = None  # must never be negative; by default, what the term exceeds the goal's by
    zero: Rewrite = Rewrite(ZERO)  # a number that is 0 for these reasons
    hints: Sequence[Reason] = ()  # for comparing the two terms
    premises: Callable[[Pool, Renaming, Scope], bool] | None = None  # refutes that one of the reason's fails


def estimate(mean: SampleMean, bound: Bound) -> Estimate:
    value = bound.value if mean.place.side > 0 else mean.whole - bound.value
    total = sums.summation(mean.others, mean.scale * value)
    margin = mean.scale * (bound.term - mean.bounded if bound.margin is None else bound.margin)
    prove = partial(_prove, mean, bound, value)
    return Estimate(mean.place, total, prove, margin, (*mean.others, *mean.outcomes))


def _prove(mean: SampleMean, bound: Bound, value: Poly, pool: Pool) -> Term | None:
    indices, values = renaming(pool.scope, mean.others)
    own = sums.summation(mean.outcomes, mean.weight * mean.x)
    gap = renamed(mean.scale * (value - own) * mean.place.side, values)
    inner = within(pool, rules.suppose(pool.scope, compare(gap, ">="), indices))
    line = bound.reason(values)
    for premise in logic.members("and", rules.instantiation_of(line).premise):
        by = partial(bound.premises, inner, values) if bound.premises else pool.refute
        if not (follows(inner, premise) or have(inner.scope, premise, by)):
            return None
    inner.scope.add(line)
    if bound.term != mean.bounded and not _is_likelier(inner, mean, bound, values):
        return None
    is_total = compare(renamed(sums.summation(mean.outcomes, mean.weight), values) - 1, "==")
    if mean.place.side < 0 and mean.is_chance and not have(inner.scope, is_total, pool.refute):
        return None
    if not (by_arithmetic(inner) or pool.refute(inner.scope)):
        return None
    return pool.scope.add(summed(inner.scope, indices, gap, ">=")).formula


def _is_likelier(pool: Pool, mean: SampleMean, bound: Bound, outer: Renaming) -> bool:
    """Add that the lemma's event is at least as likely as the goal's, since that implies it."""
    indices, values = renaming(pool.scope, [*mean.outcomes])
    values |= outer
    weight, x, term = (renamed(each, values) for each in (mean.weight, mean.x, bound.term))
    event = logic.both(*(atom.condition for atom in x.atoms))
    excess, event = (term - x, event) if mean.place.side > 0 else (term + x - 1, logic.negate(event))
    inner = within(pool, rules.suppose(pool.scope, compare(weight * excess, ">="), indices))

    def refute(scope: Scope) -> bool:
        own = within(pool, scope)
        if not add_zero(own, bound.zero, values):
            return False
        for hint in bound.hints:
            scope.add(hint(values))
        return by_arithmetic(own) or pool.refute(scope)

    implied = logic.both(*(atom.condition for atom in term.atoms)) if term.terms else logic.FALSE
    if not have(inner.scope, logic.implies(event, implied), refute):
        return False
    for atom in excess.atoms:
        inner.scope.add(rules.define(atom))
    known = own_formulas(inner.scope)
    if not have(inner.scope, compare(excess, ">="), lambda scope: by_arithmetic(within(pool, scope), *known)):
        return False
    if not by_arithmetic(inner):
        return False
    pool.add(rules.termwise(inner.scope, indices, weight * excess, ">="))
    return True


def suppose_instance(pool: Pool, reason: Reason) -> bool:
    """Add an instance of an entry, if its premises can be shown. The tactics then take it as a hypothesis."""
    line = reason({})
    _, premise, shown = rules.instantiation_of(line)
    if not prove_premises(pool, premise):
        return False
    pool.add(line)
    if shown in pool.scope.known:
        pool.add_known(shown)
        pool.hypotheses.append(shown)
    return True


def shown_by(reason: Reason, pool: Pool) -> Term | None:
    """The same, as the proof of an estimate."""
    return rules.instantiation_of(reason({})).shown if suppose_instance(pool, reason) else None


def ends_of(x: Poly) -> tuple[Poly, Poly] | None:
    """Likely bounds on a product of tests, entries, extremes and sums, from below and from above."""
    found = [_ends_of_atom(atom) for atom in x.atoms]
    ends = [each for each in found if each is not None]
    if len(ends) < len(found) or x != multiply(map(poly, x.atoms)):
        return None
    if len(ends) > 1 and not all(signs.sign(low) for low, _ in ends):
        return None
    return multiply(low for low, _ in ends), multiply(high for _, high in ends)


def _ends_of_atom(atom: Term) -> tuple[Poly, Poly] | None:
    if atom.op in ("max", "min"):
        return ends_of(atom.body)
    if atom.op == "sum":
        variables, (term,) = opened(atom)
        weights = [x for x in term.atoms if x.op == "prod" or any(is_probability(x, v) for v in variables)]
        count = ONE if weights else sums.summation(variables, ONE)
        ends = ends_of(without(term, *weights))
        return None if ends is None else (ends[0] * count, ends[1] * count)
    bounds = {bound.side: bound.value for bound in signs.bounds(atom)}
    return (bounds[1], bounds[-1]) if len(bounds) == 2 else None


def add_zero(pool: Pool, zero: Rewrite, values: Renaming) -> bool:
    def refute(scope: Scope) -> bool:
        for reason in zero.reasons:
            scope.add(reason(values))
        return by_arithmetic(within(pool, scope)) or pool.refute(scope)

    return have(pool.scope, compare(renamed(zero.value, values), "=="), refute)


def at_witnesses(pool: Pool, scope: Scope, prepare: Callable[[Pool, Sequence[Term]], None]) -> bool:
    """Refute a scope which supposes that a premise fails somewhere, once more is known of that place."""
    own = Pool(scope, own_formulas(scope), [], pool.depth, pool.tick)
    basics.name_witnesses(own)
    prepare(own, witnesses_of(own))
    for atom in (atom for atom in atoms_within(own_formulas(scope)) if atom.op == "abs"):
        scope.add(rules.define(atom))
    bounds = oracle.evident_bounds(own_formulas(scope))
    if not (scope.contradiction or by_arithmetic(own, *bounds) or pool.refute(scope)):
        return False
    scope.contradiction = Line(
        logic.FALSE, Conflict(), (*filter(None, [scope.contradiction]), *own.witnesses)
    )
    return True


def for_one_value(search: Search, scope: Scope) -> bool:
    """Refute that something fails for some value, by the whole search at that value."""
    (failure,) = own_formulas(scope)
    named = scope.add(rules.obtain(scope, failure, next(new_names(failure.bound[0].type.kind, scope.names))))
    if not search(scope, list(logic.members("and", named.formula)), []):
        return False
    scope.contradiction = Line(logic.FALSE, Conflict(), (*filter(None, [scope.contradiction]), named))
    return True


def witnesses_of(pool: Pool) -> list[Term]:
    return [line.step.witness() for line in pool.witnesses if isinstance(line.step, rules.Obtain)]


def take_at(scope: Scope, formula: Term, points: Sequence[Value]) -> list[Term]:
    """Add instances of a statement about all members of several domains. Each takes the first of the points
    that lies in it and is still unused. Gives what is left of the statement.
    """
    fitting = (x for x in points if _lies_in(x, formula.bound[0].domain))
    if (point := next(fitting, None)) is None:
        return []
    scope.add(rules.instance(formula, point))
    left = substitute(formula.condition, {formula.bound[0]: point})
    others = [x for x in points if x is not point]
    inner = [x for x in oracle.leaves(left) if x.op == "all"]
    return [left, *(part for x in inner for part in take_at(scope, x, others))]


def _lies_in(x: Value, where: Term) -> bool:
    if sets.type_of(x) != where.type.member:
        return False
    return sets.domain_of(x) is where or (
        isinstance(x, Term) and x.op == "bag" and sets.size(x) == where.length
    )
