"""A hypothesis that is chosen after seeing the data does no worse than all of them together."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from exactsearch.export.entropies import Groups
from exactsearch.kernel.normalize import logic, sets, signs, sums
from exactsearch.kernel.normalize.logic import compare
from exactsearch.kernel.normalize.substitution import substitute
from exactsearch.kernel.normalize.terms import Poly, Term, multiply, poly
from exactsearch.kernel.proof import rules
from exactsearch.kernel.proof.scope import Line
from exactsearch.prover.arithmetic import have
from exactsearch.prover.expectations.estimates import Consequence, Estimate, places, seems_true
from exactsearch.prover.expectations.identities import by_arithmetic, within
from exactsearch.prover.expectations.laws import laws
from exactsearch.prover.expectations.means import Mean, means, with_entries
from exactsearch.prover.information.bounds import concluded
from exactsearch.prover.information.lemmas import Lemmas
from exactsearch.prover.pool import Pool, function, views
from exactsearch.prover.rewriting import Reason, Renaming, citing, defining, prove_sign, vector
from exactsearch.prover.summing import under_one_sum


def estimates(pool: Pool) -> Iterator[Estimate]:
    """The union bound over the values of the one variable in a mean whose law is not known.

    Only those values count that fit the events which are assumed to be sure, as consistency with a sample is.
    """
    with_laws = {law.X for law in laws(pool.hypotheses)}
    for place in (place for place in places(pool) if place.side > 0 and with_laws):
        for mean in (mean for mean in means(place.atom) if not mean.others and signs.sign(mean.term)):
            sure = list(sure_events(pool, mean))
            classes = _classes(pool, mean)
            term = mean.term * multiply([*sure, *classes.values()])
            columns = Mean((), mean.outcome, mean.p, term).columns()
            chosen = [entry for X, entry in columns.items() if X not in with_laws and X in mean.columns()]
            if len(chosen) != 1 or len(columns) != 2 or with_laws.isdisjoint(columns):
                continue
            values = sets.domain_of(chosen[0])
            if values is None or values.op not in sets.FINITE:
                continue
            k = sets.variable(values)
            each = with_entries(term, {chosen[0]: sets.value_of(k)})
            total = mean.weight * sums.summation([k], each)
            reason = citing("single_term", S=values, x=vector(k, each), i=sets.value_of(chosen[0]))
            reasons: list[Reason] = [reason, *(partial(_at, formula, mean.outcome) for formula in classes)]
            reasons += [defining(atom) for test in classes.values() for atom in test.atoms]
            prove = partial(_prove, mean, chosen[0].vector, sure, total, reasons)
            yield Estimate(place, sums.summation([mean.outcome], total), prove)


def whole_terms(pool: Pool) -> Iterator[Consequence]:
    """The same for all the means that have such a variable, if together their term is not negative."""
    with_laws = {law.X for law in laws(pool.hypotheses)}
    for supposed in (x for x in pool.goal if x.op == ">" and with_laws):
        found = (mean for atom in supposed.left.atoms for mean in means(atom))
        listed = [mean for mean in found if not with_laws.isdisjoint(mean.columns())]
        chosen = {X: mean for mean in listed for X in mean.columns() if X not in with_laws}
        yield from filter(None, (_over_all_choices(pool, supposed, *each) for each in chosen.items()))


def _over_all_choices(pool: Pool, supposed: Term, X: Term, mean: Mean) -> Consequence | None:
    w, choice = mean.outcome, mean.columns()[X]
    totals = (atom for atom in supposed.left.atoms if X in atom.free and atom.op == "sum")
    bodies = {x: view.at(poly(w)) for x in totals for view in views(x) if view.domain is w.domain}
    weighed, rest = under_one_sum(supposed.left, bodies)
    values, rows = sets.domain_of(choice), weighed.by_power(mean.weight.atoms[0])
    if any(X in test.free for test in (*sure_events(pool, mean), *_classes(pool, mean).values())):
        return None  # not all the choices count
    if X in rest.free or set(rows) != {1} or values is None or values.op not in sets.FINITE:
        return None
    k = sets.variable(values)
    each = with_entries(rows[1], {choice: sets.value_of(k)})
    if X in each.free or not seems_true(pool, [((w, k), each)]):
        return None
    total = mean.weight * sums.summation([k], each)
    reason = citing("single_term", S=values, x=vector(k, each), i=sets.value_of(choice))
    weaker = compare(rest + sums.summation([w], total), ">")
    return Consequence(weaker, partial(_weaken, supposed, weaker, w, total - weighed, reason))


def _weaken(supposed: Term, weaker: Term, w: Term, gain: Poly, reason: Reason, pool: Pool) -> bool:
    bound = prove_sign(pool, [w], gain, ">=", [reason])
    return bound is not None and have(
        pool.scope, weaker, lambda inner: by_arithmetic(within(pool, inner), supposed, bound)
    )


def _classes(pool: Pool, mean: Mean) -> dict[Term, Poly]:
    """Each hypothesis that puts one of its variables in a class, with that test at the mean's outcome."""
    stated = (x for x in pool.hypotheses if x.op == "all" and x.condition.op == "in")
    own = [
        x
        for x in stated
        if x.bound[0].domain is mean.outcome.domain and not x.free.isdisjoint(mean.columns())
    ]
    return {x: logic.indicator(substitute(x.condition, {x.bound[0]: poly(mean.outcome)})) for x in own}


def is_confined(pool: Pool) -> bool:
    """Whether the goal is about a choice that is made after a sample, and is confined by a sure event."""
    if not any(law.law.k.domain.op == "tuples" for law in laws(pool.hypotheses)):
        return False
    found = (mean for place in places(pool) if place.side > 0 for mean in means(place.atom))
    return any(list(sure_events(pool, mean)) for mean in found) and any(estimates(pool))


def sure_events(pool: Pool, mean: Mean) -> Iterator[Poly]:
    """Their indicators at the mean's outcome."""
    for formula in (x for x in pool.hypotheses if x.op in ("==", ">=") and len(x.left.atoms) == 1):
        (atom,) = formula.left.atoms
        for event in means(atom) if formula is compare(poly(atom) - 1, formula.op) else ():
            if event.p is mean.p and not event.others and all(x.op == "indicator" for x in event.term.atoms):
                yield substitute(event.term, {event.outcome: poly(mean.outcome)})


def _prove(
    mean: Mean, choice: Term, sure: Sequence[Poly], total: Poly, known: Sequence[Reason], pool: Pool
) -> Term | None:
    if (reasons := surely(pool, mean, sure)) is None:
        return None
    bound = prove_sign(pool, [mean.outcome], total - mean.weight * mean.term, ">=", [*known, *reasons])
    pool.set_aside(*(x for x in pool.hypotheses if choice in x.free and x not in pool.goal))
    return bound


def surely(pool: Pool, mean: Mean, sure: Sequence[Poly]) -> list[Reason] | None:
    """The reasons why these events hold at the mean's outcome, if that can occur."""
    lemmas, reasons = Lemmas(pool, Groups(mean.p)), list[Reason]()
    for hit in sure:
        shown = concluded(lemmas, lemmas.instance("_surely", hit=function(hit, mean.outcome)))
        if shown is None:
            return None
        reasons += [partial(_at, formula, mean.outcome) for formula in logic.members("and", shown)]
        reasons += map(defining, hit.atoms)
    return reasons


def _at(formula: Term, outcome: Term, values: Renaming) -> Line:
    return rules.instance(formula, values[outcome])
