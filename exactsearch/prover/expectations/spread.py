"""What holds surely, and that a conditional mean is less spread out than its variable.

Each fact is the mean of a term that has one sign. It joins the hypotheses, and is then simplified like them.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from exactsearch.budget import OutOfBudget, current
from exactsearch.export.entropies import Groups
from exactsearch.kernel.normalize import atoms, logic, sets, sums
from exactsearch.kernel.normalize.logic import compare, indicator
from exactsearch.kernel.normalize.substitution import opened, substitute
from exactsearch.kernel.normalize.terms import (
    ONE,
    ZERO,
    Poly,
    Term,
    Value,
    add_up,
    from_monomial,
    multiply,
    poly,
)
from exactsearch.kernel.proof import rules
from exactsearch.kernel.proof.calculus import derivative
from exactsearch.kernel.proof.scope import Line
from exactsearch.prover import oracle
from exactsearch.prover.expectations import sure, tactic
from exactsearch.prover.expectations.conditioning import Conditioning, has_conditional_mean
from exactsearch.prover.expectations.independence import independences
from exactsearch.prover.expectations.means import Mean, columns_at, means, square_root
from exactsearch.prover.expectations.moments import at_outcomes, moments_in
from exactsearch.prover.expectations.passages import passages
from exactsearch.prover.guide.chains import samples_of
from exactsearch.prover.guide.floats import Unguided
from exactsearch.prover.pool import Pool, atoms_within, replace, subterms
from exactsearch.prover.products import factors
from exactsearch.prover.rewriting import Renaming, defining, prove_sign, renamed
from exactsearch.prover.summing import monomial, under_one_sum, without

MAX_SQUARES = 12
WORK_AS_WRITTEN = 50_000


def facts(pool: Pool) -> None:
    if pool.depth == 0:
        sure_events(pool)
        conditional_squares(pool)
        conditional_tangents(pool)
        expanded_tangents(pool)


def sure_events(pool: Pool, *, simplify: bool = True) -> None:
    """An event of probability 1 holds at each possible outcome, and one of probability 0 at none."""
    for formula, groups, hit, surely in [x for x in sure.events(pool) if pool.first_time("sure", x.formula)]:
        _times_variables(pool, groups, hit, surely)
        if any(x.op == "sum" and groups.w in x.free for x in subterms(hit)):
            pool.set_aside(formula)  # a conditional mean at one outcome is of no use to the other tactics
        else:
            pool.hypotheses.append(surely)
            pool.add_known(surely)
        if simplify:
            tactic.simplest_means(pool)


def _times_variables(pool: Pool, groups: Groups, hit: Poly, surely: Term) -> None:
    """Sum a sure comparison, and a sure equation times each variable in it too."""
    if len(hit.atoms) != 1:
        return
    w, condition = groups.w, hit.atoms[0].condition
    event = condition if hit.atom else logic.negate(condition)
    if event.op == "all":  # as that a choice is the best of all
        _at_points(pool, groups, hit, surely, event)
    if event.op not in rules.COMBINABLE:
        return
    numbers = [poly(x) for x in columns_at(event, w).values() if x.type.is_number]
    first = passages(pool, w)
    earlier = first.firsts[:-1] if first else []
    for factor in [ONE, *numbers, *earlier] if event.op == "==" else [ONE]:
        term = sets.entry(groups.p, sets.value_of(w)) * factor * event.left
        reasons = [lambda values: rules.instance(surely, values[w]), defining(hit.atoms[0])]
        learn(pool, prove_sign(pool, [w], term, "==" if event.op == "==" else ">=", reasons))


def _at_points(pool: Pool, groups: Groups, hit: Poly, surely: Term, event: Term) -> None:
    w, (i,), (body,) = groups.w, *opened(event)
    for x in [v for v in pool.variables() if v.domain is i.domain and body.op == ">="][:2]:
        term = sets.entry(groups.p, sets.value_of(w)) * substitute(body.left, {i: sets.value_of(x)})
        reasons = [lambda values: rules.instance(surely, values[w]), defining(hit.atoms[0])]
        reasons.append(partial(_instance, event, sets.value_of(x)))
        learn(pool, prove_sign(pool, [w], term, ">=", reasons))


def _instance(formula: Term, x: Value, values: Renaming) -> Line:
    return rules.instance(renamed(formula, values), x)


def learn(pool: Pool, formula: Term | None) -> None:
    if formula is not None and formula is not logic.TRUE:
        pool.hypotheses.append(formula)
        pool.original.update(atoms_within([formula]))


def first_passages(pool: Pool) -> None:
    """The maximal inequalities of Kolmogorov and Doob: Markov's, for steps that are stopped at the level."""
    assumed = [formula for formula in pool.hypotheses if formula not in pool.goal]
    has_regression = any(x.op == "inverse" and x.free - f.free for f in assumed for x in subterms(f))
    at = moments_in(pool) if (has_regression or any(independences(assumed))) and pool.depth == 0 else None
    found = None if at is None else passages(pool, at.w)
    if at is None or found is None:
        return
    stopped, last = found.stopped(), found.steps[-1]
    if any(square_root(term) not in (None, term) for term in at.terms):
        margin = stopped**2 + (last - stopped) ** 2 - found.level**2 * found.hit
    else:
        margin = stopped - found.level * found.hit
    learn(pool, prove_sign(pool, [at.w], at.weight * margin, ">=", []))


def cross_terms(pool: Pool) -> None:
    """Where the means of x^2, y^2 and x y are all in view, so are those of (x - y)^2 and (x + y)^2."""
    found = [mean for atom in pool.atoms("sum") if atom in pool.original for mean in means(atom)]
    found = [mean for mean in found if not mean.others]
    if pool.depth > 0 or not found:
        return
    first = found[0]
    terms = [substitute(m.term, {m.outcome: sets.value_of(first.outcome)}) for m in found if m.p is first.p]
    roots = [root for term in terms if (root := square_root(term)) is not None and root != term]
    for x, y in itertools.combinations(roots, 2):
        for side in (1, -1) if x * y in terms else ():
            pool.termwise([first.outcome], first.weight * (x + y * side) ** 2)


def _conditionings(mean: Mean) -> Iterator[Conditioning]:
    for inverse in (x for x in atoms_within([logic.unreduced(mean.term, ">")]) if x.op == "inverse"):
        mass = inverse.argument.atom
        for inner in means(mass) if mass is not None and mean.outcome in mass.free else ():
            if not inner.others and all(x.op == "indicator" for x in inner.term.atoms):
                yield Conditioning(mean.p, mean.outcome, inner.outcome, inner.term, poly(inverse))


def conditional_squares(pool: Pool) -> None:
    """A conditional mean differs by a square from its variable, from the mean, and from other estimates."""
    comparisons = [x for formula in pool.goal for x in oracle.leaves(formula) if x.op in (">", ">=")]
    arguments = [atom.argument for atom in atoms_within(comparisons) if atom.op in ("sqrt", "inverse", "ln")]
    # A Markov chain turns the mean square of one conditional mean into the mean of its product with another.
    decoupled = add_up(poly(old) for old, new in pool.restated.items() if _is_decoupled(old, new))
    for side in [*(x.left + decoupled for x in comparisons), *arguments]:
        found = [mean for atom in side.atoms if has_conditional_mean(atom) for mean in means(atom)]
        if not found:
            continue
        p, w = found[0].p, sets.variable(found[0].outcome.domain)
        pairs = (pair for x, estimates in _estimates(side, w) for pair in _pairs(p, w, x, estimates))
        for a, b in itertools.islice(pairs, MAX_SQUARES):
            learn(pool, prove_sign(pool, [w], sets.entry(p, sets.value_of(w)) * (a - b) ** 2, ">=", []))
        tactic.simplest_means(pool)


def _is_decoupled(old: Term, new: Poly) -> bool:
    return has_conditional_mean(old) and any(len(atom.bound) > len(old.bound) for atom in new.atoms)


def _pairs(p: Term, w: Term, x: Poly, estimates: list[Poly]) -> Iterator[tuple[Poly, Poly]]:
    conditional = [y for y in estimates if any(atom.op == "inverse" for atom in y.atoms)]
    overall = sums.summation([w], sets.entry(p, sets.value_of(w)) * x)
    for place, y in enumerate(conditional):
        others = [x, overall, *conditional[:place], *(z for z in estimates if z not in conditional)]
        yield from ((y, other) for other in others)


def _estimates(goal: Poly, w: Term) -> Iterator[tuple[Poly, list[Poly]]]:
    """Each x such that the goal has the mean of x times a conditional mean of x, with terms to compare."""
    forms: dict[Poly, Poly] = {}  # for each inverse of a mass, a quadratic form in terms at w
    ways: dict[Poly, Conditioning] = {}
    squared: list[Poly] = []
    for m, c in goal.terms.items():
        atom = from_monomial(m).atom
        for mean in means(atom) if atom is not None else ():
            if not mean.others and (
                root := square_root(substitute(mean.term, {mean.outcome: sets.value_of(w)}))
            ):
                squared.append(root)
            for way in _conditionings(mean) if len(mean.others) == 1 else ():
                (other,), to_w = mean.others, {mean.outcome: sets.value_of(w)}
                if columns_at(mean.term, other).keys() != columns_at(mean.term, mean.outcome).keys() | {
                    way.p
                }:
                    continue  # the two factors of the product are different variables
                rest = substitute(without(mean.term, *way.inverse.atoms), {other: sets.value_of(w), **to_w})
                inverse = substitute(way.inverse, to_w)
                ways[inverse] = Conditioning(way.p, w, way.v, substitute(way.tie, to_w), inverse)
                weight = sets.entry(mean.p, sets.value_of(w)).atoms[0]
                forms[inverse] = forms.get(inverse, ZERO) + without(rest, weight) * c
    roots = (x for form in forms.values() for x in _roots(form))
    for x in dict.fromkeys(roots):
        known = [y for y in squared if y != x and any(way.is_given(y) for way in ways.values())]
        yield x, [*(way.mean(x) for way in ways.values()), *known]


def _roots(form: Poly) -> list[Poly]:
    """The factor that a form is the square of, or else those that its terms are."""
    if len(form.terms) > 1 and (found := [x for x, exponent in factors(form) if exponent == 2]):
        return [multiply(found)]
    return [root for m in form.terms if (root := square_root(from_monomial(m))) is not None]


def conditional_tangents(pool: Pool) -> None:
    """Jensen's inequality: a function of x lies on one side of its tangent at the conditional mean of x."""
    for atom in atoms_within(pool.goal):
        for mean in (mean for mean in means(atom) if not mean.others):
            for way in _conditionings(mean):
                _tangent(pool, mean, way)


def expanded_tangents(pool: Pool) -> None:
    """The same for a power. That of a conditional mean is multiplied out, so it is read from a plain mean."""
    found = [mean for atom in atoms_within(pool.goal) for mean in means(atom)]
    for mean in (mean for mean in found if not mean.others and _is_high_power(mean.term)):
        entries = list(columns_at(mean.term, mean.outcome).values())
        way = next((way for other in found for way in _ties_in(other, mean.outcome)), None)
        if way is None or mean.term.atoms[0] not in entries:
            continue
        t, x = sets.variable(sets.interval()), poly(mean.term.atoms[0])
        curve, centre = replace(mean.term, x.atoms[0], poly(t)), way.mean(x)
        gap = mean.term - substitute(curve + derivative(curve, t) * (x - poly(t)), {t: centre})
        if _seems_nonnegative(pool, way.w, mean.weight * gap):
            learn(pool, prove_sign(pool, [way.w], mean.weight * gap, ">=", []))
            tactic.simplest_means(pool)


def _is_high_power(term: Poly) -> bool:
    if len(term.terms) != 1 or len(term.atoms) != 1:
        return False
    ((atom, exponent),) = monomial(term)
    return atom.op == "entry" and exponent > 2


def _ties_in(mean: Mean, w: Term) -> Iterator[Conditioning]:
    """What is given in each sum that a mean has at its outcome, here at the outcome w."""
    for inner in (m for x in subterms(mean.term) if mean.outcome in x.free for m in means(x)):
        tie = multiply(poly(x) for x in inner.term.atoms if x.op == "indicator" and mean.outcome in x.free)
        if tie != ONE and not inner.others and w.domain is mean.outcome.domain:
            tie = substitute(tie, {mean.outcome: sets.value_of(w)})
            mass = sums.summation([inner.outcome], inner.weight * tie)
            yield Conditioning(mean.p, w, inner.outcome, tie, atoms.inverse(mass))


def conditioned_goal(pool: Pool) -> None:
    """Where a test reads a conditional mean, as the Bayes classifier does, the goal may hold term by
    term once each variable that is not given is replaced by its conditional mean.
    """
    for supposed in [formula for formula in pool.goal if formula.op == ">"]:
        found = [mean for atom in supposed.left.atoms for mean in means(atom) if not mean.others]
        ways = [way for mean in found for way in _conditionings(mean)]
        way = max(ways, key=lambda way: len(way.tie.atoms), default=None)  # the one that is given the most
        if way is None or (term := at_outcomes(-supposed.left, way.p, [way.w])) is None:
            continue
        unknown = [x for x in term.atoms if way.w in x.free and not way.is_given(poly(x))]
        conditioned = ZERO
        for m, c in term.terms.items():
            own = from_monomial(factor for factor in m if factor[0] in unknown)
            rest = from_monomial((factor for factor in m if factor[0] not in unknown), c)
            conditioned += rest * (ONE if own == ONE else way.mean(own))
        weight = sets.entry(way.p, sets.value_of(way.w))
        if _seems_nonnegative(pool, way.w, weight * conditioned):
            learn(pool, prove_sign(pool, [way.w], weight * conditioned, ">=", []))
            tactic.simplest_means(pool)


def as_written(pool: Pool) -> None:
    """A goal in conditional means may hold at each outcome, which the tower property would hide."""
    for supposed in [formula for formula in pool.goal if formula.op == ">" and pool.depth == 0]:
        outer = {x: m for x in supposed.left.atoms for m in means(x) if any(_conditionings(m))}
        if not outer:
            continue
        first = next(iter(outer.values()))
        w, bodies = first.outcome, {}
        for atom, mean in outer.items():
            own = sums.summation(mean.others, mean.weight * mean.term)
            bodies[atom] = substitute(own, {mean.outcome: sets.value_of(w)})
        term, rest = under_one_sum(-supposed.left, bodies)
        if _seems_nonnegative(pool, w, term + first.weight * rest):
            with suppress(OutOfBudget), current().part(work=WORK_AS_WRITTEN):
                learn(pool, prove_sign(pool, [w], term + first.weight * rest, ">=", []))
            current().check()


def _seems_nonnegative(pool: Pool, w: Term, term: Poly) -> bool:
    samples = samples_of(pool)
    try:
        return samples is not None and samples.over([w]).supports(term)
    except Unguided:
        return False


def _tangent(pool: Pool, mean: Mean, way: Conditioning) -> None:
    t = sets.variable(sets.interval())
    totals = [a for a in atoms_within([logic.unreduced(mean.term, ">")]) if a.op == "sum"]
    totals = [a for a in totals if way.w in a.free and atoms.inverse(poly(a)) != way.inverse]
    inner = next(means(totals[0]), None) if len(totals) == 1 else None
    if inner is None or inner.others:
        return
    x = substitute(inner.term, {inner.outcome: sets.value_of(way.w)})
    curve = replace(replace(mean.term, way.inverse.atoms[0], ONE), totals[0], poly(t))
    if way.w in curve.free or way.mean(x) != poly(totals[0]) * way.inverse:
        return
    centre, slope = way.mean(x), _slope(curve, t)
    gap = substitute(curve, {t: x}) - mean.term - substitute(slope, {t: centre}) * (x - centre)
    for side in (1, -1):
        if (formula := prove_sign(pool, [way.w], mean.weight * gap * side, ">=", [])) is not None:
            learn(pool, formula)
            tactic.simplest_means(pool)
            return


def _slope(curve: Poly, t: Term) -> Poly:
    """At the corner of an absolute value, the slope on the right."""
    corners = [atom for atom in curve.atoms if atom.op == "abs"]
    if len(corners) != 1:
        return derivative(curve, t)
    inside = corners[0].argument
    branches = (derivative(replace(curve, corners[0], inside * side), t) for side in (1, -1))
    is_right = indicator(compare(inside, ">="))
    return add_up(slope * where for slope, where in zip(branches, (is_right, 1 - is_right), strict=True))
