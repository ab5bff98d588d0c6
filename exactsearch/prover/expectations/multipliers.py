"""A goal about means may hold at each outcome, once terms with the mean 0 are added to it.

Such a term is a variable less its mean, times a fixed number; or a variable less its conditional mean, times
a function of what is given. This is the dual of the problem of moments, and covers each argument by a
tangent. A linear programme over sample points chooses the multipliers.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache

import numpy as np

from exactsearch.budget import OutOfBudget, current
from exactsearch.export.entropies import is_entropy
from exactsearch.kernel.normalize import atoms, logic, sets, signs, sums
from exactsearch.kernel.normalize.substitution import substitute
from exactsearch.kernel.normalize.terms import ONE, ZERO, Poly, Term, add_up, from_monomial, poly
from exactsearch.prover.expectations import spread
from exactsearch.prover.expectations.candidates import Column, Multiple, dictionaries, first_order, value_of
from exactsearch.prover.expectations.conditioning import orthogonality, reads_conditional_means
from exactsearch.prover.expectations.independence import independences
from exactsearch.prover.expectations.means import means
from exactsearch.prover.expectations.numbers import (
    Average,
    Laws,
    Numbers,
    Variable,
    influence,
    leaves,
    one_law,
)
from exactsearch.prover.expectations.pieces import Outcome
from exactsearch.prover.expectations.sure import Sure, events
from exactsearch.prover.guide.samples import Samples, sampled
from exactsearch.prover.guide.weights import Weights
from exactsearch.prover.pool import Pool, atoms_within, function, views
from exactsearch.prover.rewriting import Reason, citing, vector

POINTS = 10  # times the usual number of sample points
MORE_POINTS = 120  # at which multipliers that fit those are tested
MAX_WORK = 180_000
MAX_AVERAGES = 16


def as_written(pool: Pool) -> None:
    """The tower property and independence may hide such a proof, so it is sought before they are used."""
    before = len(pool.formulas)
    if reads_conditional_means(pool.hypotheses) or any(independences(pool.hypotheses)):
        # The methods for information restate the means where they find a Markov chain.
        is_plain = not any(map(is_entropy, atoms_within(pool.stated)))
        at_each_outcome(pool, [x for x in pool.stated if x in pool.scope.known] if is_plain else pool.goal)
    if len(pool.formulas) == before:
        spread.as_written(pool)
    for supposed in (x for x in pool.goal if x.op == ">" and not any(leaf.bound for leaf in leaves(x))):
        # A goal with no mean, such as a bound on a correlation, may follow from those that are assumed.
        equations = [x for x in pool.hypotheses if x.op == "==" and not x.free.isdisjoint(supposed.free)]
        found = [mean.p for x in equations for leaf in leaves(x) for mean in means(leaf) if mean.columns()]
        if found and not any(is_entropy(leaf) for x in equations for leaf in leaves(x)):
            attempt(pool, supposed, one_law(found[0]))


def at_each_outcome(pool: Pool, goal: Sequence[Term] = ()) -> None:
    for supposed in (formula for formula in goal or pool.goal if formula.op in (">", ">=", "!=")):
        law = next((mean.p for leaf in leaves(supposed) for mean in means(leaf)), None)
        logs = [
            leaf for leaf in leaves(supposed) if leaf.bound and any(x.op == "ln" for x in leaf.body.atoms)
        ]
        if law is None or (logs and all(map(is_entropy, logs))):
            continue
        before = len(pool.formulas)
        if (cleared := _cleared(pool, supposed)) is None or not attempt(pool, cleared, one_law(law)):
            attempt(pool, supposed, one_law(law))
        if len(pool.formulas) > before:
            pool.add_known(supposed)


def _cleared(pool: Pool, supposed: Term) -> Term | None:
    """A goal about means given one event is linear once it is multiplied by that event's chance."""
    inverses = [x for x in supposed.left.atoms if x.op == "inverse" and x.argument.atoms[0].bound]
    if any(atom.op == "sqrt" for atom in supposed.left.atoms):
        return None
    if len(inverses) != 1 or not signs.sign(chance := inverses[0].argument):
        return None
    rows = supposed.left.by_power(inverses[0])
    if set(rows) - {0} != {1} or logic.compare(chance, "!=") not in pool.scope.known:
        return None
    cleared = logic.compare(rows.get(0, ZERO) * chance + rows[1], supposed.op)
    return cleared if cleared.op == supposed.op else None


def under_several_laws(pool: Pool) -> None:
    """For sums over the points of some distributions, such as a total variation and the chances of a test."""
    for supposed in (formula for formula in pool.goal if formula.op == ">" and pool.depth == 0):
        totals = [leaf for leaf in leaves(supposed) if leaf.op == "sum" and len(leaf.bound) == 1]
        for where in dict.fromkeys(view.domain for total in totals for view in views(total)):
            w = sets.variable(where)
            terms = (x.at(sets.value_of(w)) for total in totals for x in views(total) if x.domain is where)
            own = dict.fromkeys(poly(leaf) for term in terms for leaf in leaves(term) if w in leaf.free)
            chances = [x for x in own if signs.sign(x) and sums.summation([w], x) == ONE]
            is_by_values = all(total.bound[0].domain is not where for total in totals)
            if is_by_values and (size := sets.size(where)).atom in supposed.left.atoms:
                chances.insert(0, atoms.inverse(size))
            if len(chances) > 1 and pool.first_time("several laws", supposed, where):
                attempt(pool, supposed, Laws(w, chances))


def attempt(pool: Pool, supposed: Term, laws: Laws) -> bool:
    """Unless the goal is itself about one outcome. Says whether anything was added."""
    before = len(pool.formulas)
    if not any(atom.op == "entry" and atom.vector is laws.p for atom in atoms_within([supposed])):
        with suppress(OutOfBudget), current().part(work=MAX_WORK):
            _prove(pool, supposed, laws)
        current().check()
    return len(pool.formulas) > before


def _prove(pool: Pool, supposed: Term, laws: Laws) -> None:
    """An equation is taken as two inequalities."""
    certain = [sure for sure in events(pool) if sure.groups.p is laws.p]
    used_up = [*pool.goal, *(sure.formula for sure in certain)]
    numbers = Numbers(pool, laws, [formula for formula in pool.hypotheses if formula not in used_up])
    sides = [-supposed.left, supposed.left] if supposed.op == "!=" else [-supposed.left]
    goals = [numbers.of(side) for side in sides]
    known = numbers.hypotheses([sure.event_at(numbers.w) for sure in certain])
    numbers.condition_on_separators(MAX_AVERAGES)
    is_small = len(numbers.averages) <= MAX_AVERAGES
    samples = sampled(list(numbers.meanings), known, POINTS) if is_small else None
    if samples is None or not numbers.averages:
        return
    if supposed.op == ">=":
        _strictly(pool, numbers, samples, sides[0], known, certain)
    if supposed.op == ">=" or all(map(samples.supports, goals)):
        return
    plans: list[Column] = []
    for goal in goals:
        opposite = [Multiple(average, -factor) for each in plans for average, factor in each]
        if opposite and samples.supports(goal * numbers.unit + value_of(numbers, opposite)):
            plans.append(opposite)
            continue
        if (plan := [] if samples.supports(goal) else _plan(numbers, samples, goal, known)) is None:
            return
        plans.append(plan)
    for side, plan in zip(sides, plans, strict=True):
        if _follow(pool, numbers, side, plan, certain) is None:
            return


def _strictly(
    pool: Pool, numbers: Numbers, samples: Samples, goal: Poly, known: Sequence[Term], certain: Sequence[Sure]
) -> None:
    """The goal may be at least a number that is assumed to be positive. Or else its term may vanish only
    where that number's does, as a tangent touches a curve only where the variance has no term.
    """
    assumed = (x.left for x in pool.hypotheses if x.op == ">" and x not in pool.goal)
    positive = [x for x in assumed if any(leaf.bound for leaf in leaves(x)) and numbers.has(x)][:2]
    for margin in [*positive, ZERO]:
        lower = numbers.of(goal - margin)
        plan = None if samples.supports(lower) else _plan(numbers, samples, lower, known)
        if plan is None or (term := _follow(pool, numbers, goal - margin, plan, certain)) is None:
            continue
        at = Variable([numbers.w], numbers.weight, ONE)
        for miss in ([*filter(None, (influence(x, at) for x in positive))] or [at]) if margin == ZERO else ():
            vectors = {"P": at.weight, "d": term, "miss": miss.term}
            pool.fact(
                "vanishing_mean",
                S=numbers.w.domain,
                **{k: function(x, numbers.w) for k, x in vectors.items()},
            )
        return


def _plan(numbers: Numbers, samples: Samples, goal: Poly, known: Sequence[Term]) -> Column | None:
    """The multipliers differ as little as they can from those that put each mean's term in its place."""
    own = first_order(numbers, goal)
    start = goal * numbers.unit + value_of(numbers, own)
    crowd = cache(lambda: sampled(list(numbers.meanings), known, MORE_POINTS) or samples)
    for columns in dictionaries(numbers, goal, known):
        more = _chosen(numbers, [samples], start, columns)
        if more and not crowd().supports(start + value_of(numbers, more)):  # it fitted only by chance
            more = _chosen(numbers, [samples, crowd()], start, columns)
        if more is not None:
            return [*own, *more]
    return None


def _follow(pool: Pool, numbers: Numbers, goal: Poly, plan: Column, certain: Sequence[Sure]) -> Poly | None:
    """Add that the goal is not negative, and give the term at an outcome that shows it."""
    unit, multiples = numbers.meaning(numbers.unit), list(_gathered(numbers, plan))
    gaps = (numbers.meaning(x) * (each.term - numbers.meanings[each.z] * unit) for each, x in multiples)
    term = goal * unit + add_up(gaps)
    outcome, in_term = Outcome(pool, [numbers.w], numbers.weight, term), set(leaves(term))
    for sure in certain:
        outcome.suppose(sure)
    for average in numbers.averages:
        is_read = in_term.issuperset(leaves(numbers.meanings[average.z]))
        for variables, gap in numbers.bounds(average) if is_read else ():
            outcome.sum_up(variables, gap)
        if (
            is_read
            and average.way is None
            and numbers.p is not None
            and numbers.within is None
            and signs.sign(average.term) == signs.POSITIVE
        ):
            vectors = {"P": numbers.weight, "d": average.term, "miss": ONE}
            outcome.cite(
                citing(
                    "vanishing_mean",
                    S=numbers.w.domain,
                    **{k: vector(numbers.w, x) for k, x in vectors.items()},
                )
            )
    for reason in _citations(numbers, term):
        outcome.cite(reason)
    is_shown = outcome.conclude() and all(_has_no_mean(pool, numbers, *multiple) for multiple in multiples)
    return term if is_shown else None


def _gathered(numbers: Numbers, plan: Column) -> Iterator[Multiple]:
    """For each average, one factor for each reason why its product has the mean 0."""
    for average in dict.fromkeys(each.average for each in plan):
        total, parts = add_up(each.factor for each in plan if each.average is average), dict[object, Poly]()
        monomials = (from_monomial(m, c) for m, c in total.terms.items())
        for part in [total] if total.terms and numbers.is_known(average, total) else monomials:
            reason = None if numbers.is_known(average, part) else id(numbers.separating(average, part))
            parts[reason] = parts.get(reason, ZERO) + part
        yield from (Multiple(average, part) for part in parts.values())


def _has_no_mean(pool: Pool, numbers: Numbers, average: Average, factor: Poly) -> bool:
    g, x = numbers.meaning(factor), average.term
    if numbers.is_known(average, factor):
        if numbers.within is not None:
            g *= substitute(numbers.within.tie, {numbers.within.v: sets.value_of(numbers.w)})
        return average.way is None or orthogonality(pool, average.way, x, g) is not None
    independence = numbers.separating(average, factor)
    centre = numbers.meanings[average.z]
    return independence is not None and independence.conditioned(g, x, centre, numbers.w).prove(pool, {})


def _citations(numbers: Numbers, term: Poly) -> Iterator[Reason]:
    """The log of a conditional mean is a difference of two, in which no match would find its tangent.

    Nor is the power of a sum within the reach of calculus.
    """
    for power in (x for x in term.atoms if x.op == "power" and len(x.base.terms) == 2):
        x, y = (from_monomial(m, c) for m, c in power.base.terms.items())
        yield from (citing("power_of_a_sum", show, x=x, y=y, p=power.exponent) for show in (1, 2))
    for average in (average for average in numbers.averages if average.way is not None):
        centre = numbers.meanings[average.z]
        if any(x.op == "ln" and x.argument.atom in centre.atoms for x in term.atoms):
            yield citing("logarithm_concave", x=average.term, y=centre)
            yield citing("logarithm_tangent", x=average.term, y=centre)


def _chosen(
    numbers: Numbers, points: Sequence[Samples], start: Poly, columns: Sequence[Column]
) -> Column | None:
    """Multiples of a few columns, whose sum with the start is negative at no sample."""
    terms = [start, *(value_of(numbers, column) for column in columns)]
    table = np.concatenate([np.array([samples.values(x) for x in terms]).T for samples in points])
    table = table[np.isfinite(table).all(axis=1)]
    costs = [1 + len(x.atoms) / 2 + (not numbers.is_known(average, x)) for (average, x), *_ in columns]
    if 3 * len(table) < points[0].floats.count or (weights := Weights(table, costs).simplest()) is None:
        return None
    weighted = zip(columns, weights, strict=True)
    return [Multiple(average, factor * x) for column, x in weighted if x for average, factor in column]
