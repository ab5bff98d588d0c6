"""Sums whose term reads where a search asks, and not only what it sees."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence

from exactsearch.kernel.normalize import atoms, logic, sets, signs, sums
from exactsearch.kernel.normalize.logic import compare, indicator
from exactsearch.kernel.normalize.substitution import opened, substitute
from exactsearch.kernel.normalize.terms import ONE, ZERO, Poly, Term, poly
from exactsearch.prover import best_values, coordinates, sampling, simplifying, traces
from exactsearch.prover.permuting import Run, runs_in
from exactsearch.prover.pool import Pool, atoms_within, replace
from exactsearch.prover.reindexing import listing
from exactsearch.prover.rewriting import (
    Reason,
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
    """A sum over the queries is at most one over all the points, over the best s, or s times the best."""
    for atom in (x for x in atoms_within(pool.goal) if x.op == "sum" and runs_in(x)):
        variables, (term,) = opened(atom)
        for run, j in itertools.product(runs_in(term), variables):
            if j.domain.op != "range" or j.domain.low != ZERO or j in run.order.free:
                continue
            others = [v for v in variables if v in run.order.free]
            whole = sums.summation([v for v in variables if v is not j and v not in others], term)
            weight = without(whole, *(x for x in whole.atoms if j in x.free))
            i, own = sets.variable(sets.indices(run.function)), without(whole, *weight.atoms)
            x = replace(own, sets.entry(run.order, poly(j)).atoms[0], poly(i))
            if x.free.isdisjoint(variables) and signs.sign(weight) and pool.first_time("best point", atom):
                for bound, reason in _bounds_on_a_mass(pool, run, j.domain.high, i, x):
                    prove_sign(pool, others, weight * (bound - sums.summation([j], own)), ">=", [reason])


def _bounds_on_a_mass(pool: Pool, run: Run, s: Poly, i: Term, x: Poly) -> Iterator[tuple[Poly, Reason]]:
    """Those that are in view."""
    givens = {**run.search, "f": run.function, "s": s, "x": vector(i, x)}
    t = sets.variable(sets.domain("choose", i.domain, s))
    heaviest = sums.maximum((t,), logic.TRUE, sums.summation([i], indicator(sets.contains(t, poly(i))) * x))
    options = [
        (sums.maximum((i,), logic.TRUE, x) * s, citing("heaviest_queries", 2, **givens)),
        (heaviest, citing("heaviest_queries", **givens)),
    ]
    options += [(sums.summation([i], x), citing("mass_of_the_queries", 2, **givens))] if signs.sign(x) else []
    in_view = {atom for atom in atoms_within(pool.hypotheses) if atom.bound}
    return ((bound, reason) for bound, reason in options if not in_view.isdisjoint(bound.atoms))
