"""Sums whose term reads where a search asks, and not only what it sees."""

from __future__ import annotations

import itertools
from collections.abc import Sequence

from exactsearch.kernel.normalize import atoms, logic, sets, signs, sums
from exactsearch.kernel.normalize.logic import compare, indicator
from exactsearch.kernel.normalize.substitution import opened, substitute
from exactsearch.kernel.normalize.terms import ONE, ZERO, Poly, Term, poly
from exactsearch.prover import best_values, coordinates, sampling, simplifying, traces
from exactsearch.prover.permuting import Run, runs_in
from exactsearch.prover.pool import Pool, atoms_within, replace, views
from exactsearch.prover.reindexing import listing
from exactsearch.prover.rewriting import (
    Rewrite,
    citing,
    defining,
    prove_equal,
    prove_sign,
    restate,
    rewrite_sum,
    vector,
)
from exactsearch.prover.samples.bounds import suppose_instance
from exactsearch.prover.summing import without


def restate_sums(pool: Pool) -> None:
    simplifying.repeat(pool, [_next_value], lambda atom: atom.op == "sum" and bool(runs_in(atom)))
    simplifiers = [
        best_values.at_one_value,
        simplifying.extreme_as_all,
        simplifying.none_or_some,
        sampling.plain_tests,
        _until_it_is_found,
        _when_it_is_found,
    ]
    simplifying.repeat(pool, simplifiers, _has_a_hidden_target)
    simplifying.repeat(pool, [_by_queries], lambda atom: atom.op == "sum" and bool(runs_in(atom)))


def _next_value(pool: Pool, variables: Sequence[Term], term: Poly) -> bool:
    """The answer to a query is uniform, wherever that is and whatever came before it."""
    for run in (run for run in runs_in(term) if run.function in variables and run.is_on_all_functions):
        f, values = run.function, run.functions.points
        others, own = simplifying.around(variables, f, term)
        queries = coordinates.marks_in(run.order, own)
        if len(queries) != 1 or (answer := sets.entry(f, poly(queries[0])).atom) is None:
            continue
        i, v, s = sets.variable(sets.indices(f)), sets.variable(values), sets.number(queries[0].position)
        rest = replace(replace(own, answer, poly(v)), queries[0], poly(i))
        if v not in rest.free:
            continue
        y, measure = traces.measure_of(rest, run, s)
        is_asked = indicator(compare(poly(queries[0]) - poly(i), "=="))
        before = sums.summation([f], is_asked * substitute(rest, {v: sets.entry(f, poly(i))}))
        total = sums.summation([f, v], is_asked * rest) * atoms.inverse(values.high)
        reason = citing("next_value", **run.search, i=poly(i), s=s, x=vector(y, vector(v, measure)))
        if prove_equal(pool, [*others, i], before, Rewrite(total, [reason])):
            restate(pool, sums.summation(variables, term), sums.summation([*others, i], total))
            return True
    return False


def _has_a_hidden_target(atom: Term) -> bool:
    """Whether a sum has a run on a function that is written out in terms of the sum's own variables."""
    runs = runs_in(atom.body) if atom.op == "sum" else []
    return any(x.function.op == "bag" and not x.function.free.isdisjoint(atom.bound) for x in runs)


def _until_it_is_found(pool: Pool, variables: Sequence[Term], term: Poly) -> bool:
    """A search that has not met the target runs as it does on the function without one."""
    for switch in (x for x in term.atoms if x.op == "indicator" and x.condition.op == "all"):
        (j,), (test,) = opened(switch.condition)
        for run in runs_in(test) if j.domain.op == "range" and j.domain.low == ZERO else ():
            x = sets.variable(sets.indices(run.function))
            is_missed = replace(test, sets.entry(run.order, poly(j)).atom, poly(x))
            if j in is_missed.free or (g := _without_target(run, x, is_missed)) is None:
                continue
            query = sets.entry(sets.entry(run.algorithm, g), poly(j))
            plain = indicator(logic.every([j], substitute(is_missed, {x: query})))
            t = sets.set_from([sets.Piece((x,), is_missed, poly(x))])
            reason = citing("first_difference", **run.search, f=run.function, g=g, s=j.domain.high, t=t)
            reasons = [reason, *map(defining, [switch, *plain.atoms])]
            return rewrite_sum(pool, variables, term, Rewrite(replace(term, switch, plain), reasons))
    return False


def _when_it_is_found(pool: Pool, variables: Sequence[Term], term: Poly) -> bool:
    """So a single target is met at the same step as its place is on that function."""
    for switch, run in itertools.product(term.atoms, runs_in(term)):
        queries, x = coordinates.marks_in(run.order, poly(switch)), sets.variable(sets.indices(run.function))
        if switch.op != "indicator" or switch.condition.op != "==" or len(queries) != 1:
            continue
        (query,), gap = queries, switch.condition.left
        places = [i for i in (poly(query) - gap, poly(query) + gap) if query not in i.atoms]
        if not places or (g := _without_target(run, x, compare(poly(x) - places[0], "!="))) is None:
            continue
        plain = replace(poly(switch), query, sets.entry(sets.entry(run.algorithm, g), query.position))
        givens = {**run.search, "i": places[0], "s": query.position}
        reasons = [
            citing("_asked_next", **givens, f=e, g=h) for e, h in ((run.function, g), (g, run.function))
        ]
        reasons += map(defining, [switch, *plain.atoms])
        return rewrite_sum(pool, variables, term, Rewrite(replace(term, switch, plain), reasons))
    return False


def _by_queries(pool: Pool, variables: Sequence[Term], term: Poly) -> bool:
    """The mass of the points that one fixed run misses is the whole mass less that of its queries."""
    switches = [x for x in term.atoms if x.op == "indicator" and x.condition.op == "all"]
    for switch, run in itertools.product(switches if len(variables) == 1 else (), runs_in(term)):
        (i,), j, x = variables, sets.variable(switch.condition.bound[0].domain), without(term, switch)
        query = sets.entry(run.order, poly(j))
        if i in run.order.free or i.domain is not sets.indices(run.function):
            continue
        if j.domain.op == "range" and poly(switch) == indicator(
            logic.every([j], compare(query - poly(i), "!="))
        ):
            givens = {**run.search, "f": run.function, "s": j.domain.high, "x": vector(i, x)}
            rest = sums.summation([i], x) - sums.summation([j], substitute(x, {i: query}))
            reason = citing("mass_of_the_queries", **givens)
            if signs.sign(x) and rewrite_sum(pool, (), sums.summation([i], term), Rewrite(rest, [reason])):
                return suppose_instance(pool, citing("mass_of_the_queries", 2, **givens))
    return False


def _without_target(run: Run, x: Term, is_missed: Term) -> Term | None:
    """The function whose formula is that of the run's at the points x which miss."""
    value = before = sets.number(sets.entry(run.function, poly(x)))
    for switch in (atom for atom in before.atoms if atom.op == "indicator"):
        for settled, test in ((ONE, switch.condition), (ZERO, logic.negate(switch.condition))):
            if _is_same(test, is_missed) or replace(is_missed, switch, 1 - settled) is logic.FALSE:
                value = replace(value, switch, settled)
    return listing(x, value) if value != before and run.has_numbered_values else None


def _is_same(a: Term, b: Term) -> bool:
    return a is b or (a.op == b.op and a.op in ("==", "!=") and a.left == -b.left)


def best_points(pool: Pool) -> None:
    """What is summed over the queries is at most its greatest value over the points, each time."""
    found = atoms_within(pool.goal)
    totals = [x for x in found if x.op == "sum" and runs_in(x)]
    for extreme in (x for x in found if totals and x.op == "max" and len(x.bound) == 1):
        (i,), (guard, member) = opened(extreme)
        for view in (view for total in totals for view in views(total) if guard is logic.TRUE):
            for run in (run for run in runs_in(view.body) if sets.indices(run.function) is i.domain):
                if view.domain.op != "range":
                    continue
                query = sets.entry(run.order, poly(view.variable))
                if substitute(member, {i: query}) == view.body and pool.first_time("best point", view.atom):
                    reason = citing("best_member", S=i.domain, x=vector(i, member), i=query)
                    prove_sign(pool, [view.variable], poly(extreme) - view.body, ">=", [reason])
