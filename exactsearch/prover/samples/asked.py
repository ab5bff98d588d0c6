"""The queries of one run are so many different points, whatever else is read at them."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from functools import partial

from exactsearch.kernel.normalize import logic, sets, signs, sums
from exactsearch.kernel.normalize.logic import compare, indicator
from exactsearch.kernel.normalize.substitution import opened, substitute
from exactsearch.kernel.normalize.terms import ONE, ZERO, Poly, Term, poly
from exactsearch.prover import sampling, simplifying, traces
from exactsearch.prover.expectations.draws import draws_in
from exactsearch.prover.permuting import Reading, Run, runs_in
from exactsearch.prover.pool import Pool, replace, subterms
from exactsearch.prover.rewriting import (
    Rewrite,
    citing,
    defining,
    inside,
    prove_equal,
    restate,
    rewrite_sum,
    vector,
    weaken,
)
from exactsearch.prover.summing import without


def restate_sums(pool: Pool) -> None:
    simplifiers = [_off_training_set, _unasked_points, _at_most_once, _among_the_queries]
    simplifiers += [_as_bits, _of_another_function]
    simplifiers += [_by_one_run] if pool.depth == 0 else []  # deeper down, such a sum is a mass
    simplifying.repeat(pool, simplifiers, lambda atom: atom.op == "sum" and bool(runs_in(atom)))


def _off_training_set(pool: Pool, variables: Sequence[Term], term: Poly) -> bool:
    """The value at a point that has not been asked about is a fresh draw, whatever the trace."""
    for run in (run for run in runs_in(term) if run.function in variables and run.is_on_all_functions):
        _, own = simplifying.around(variables, run.function, term)
        for total in _unseen_totals(run, own):
            if simplifying.sum_out(pool, variables, term, run.function, total):
                return True
    return False


def _unseen_totals(run: Run, term: Poly) -> Iterator[Rewrite]:
    f, v = run.function, sets.variable(run.values)
    if (draws := draws_in(f, term)) is None:
        return
    weights = [x for x in term.atoms if poly(x) == draws.weight]
    entries = (x for x in subterms(term) if x.op == "entry" and x.vector is f and x.free <= term.free)
    for unseen in dict.fromkeys(x for x in entries if f not in x.position.free):
        for s in sampling.lengths_in(term):
            unasked = run.leaves_out(unseen.position, s)
            if unasked.atom is None or unasked.atom not in term.atoms:
                continue
            rest = replace(without(term, unasked.atom, *weights), unseen, poly(v))
            y, measure = traces.measure_of(rest, run, s)
            givens = {**run.search, "s": s, "i": unseen.position, "x": vector(y, vector(v, measure))}
            each = unasked * rest * substitute(draws.chance, {draws.point: poly(v)})
            if weights:
                reason = citing("unasked_draw", **givens, D=vector(draws.point, draws.chance))
                yield Rewrite(sums.summation([f, v], draws.weight * each), [reason])
            else:
                yield Rewrite(sums.summation([f, v], each), [citing("off_training_set", **givens)])


def _unasked_points(pool: Pool, variables: Sequence[Term], term: Poly) -> bool:
    """After s queries there are n - s points left, whatever the function."""
    for run, i in itertools.product(runs_in(term), variables):
        if not run.has_numbered_values or i.domain is not sets.indices(run.function) or i in run.order.free:
            continue
        for s in sampling.lengths_in(term):
            unasked = run.leaves_out(poly(i), s)
            if unasked.atom in term.atoms and i not in (rest := without(term, *unasked.atoms)).free:
                reason = citing("distinct_queries", **run.search, f=run.function, s=s)
                total = Rewrite(rest * (run.functions.length - s), [reason])
                return simplifying.sum_out(pool, variables, term, i, total)
    return False


def _tested_sums(term: Poly) -> Iterator[tuple[Term, Term, Term, Poly]]:
    """Each test that compares a sum over a range; with that sum, its index and its term."""
    for switch in (x for x in term.atoms if x.op == "indicator" and x.condition.op in logic.RELATIONS):
        for total in switch.condition.left.atoms:
            if total.op == "sum" and [v.domain.op for v in total.bound] == ["range"]:
                (j,), (body,) = opened(total)
                yield switch, total, j, body


def _at_most_once(pool: Pool, variables: Sequence[Term], term: Poly) -> bool:
    """How often a point is asked about, as the sum of a trace on a needle is, only says whether it is."""
    for switch, count, j, body in _tested_sums(term):
        if body.atom is None or body.atom.op != "indicator" or body.atom.condition.op != "==":
            continue
        for run, side in itertools.product(runs_in(body), (1, -1)):
            point = sets.entry(run.order, poly(j)) + body.atom.condition.left * side
            if j not in point.free | run.order.free and run.has_numbered_values:
                never = indicator(logic.every([j], logic.negate(body.atom.condition)))
                if_not, if_so = (replace(poly(switch), count, value) for value in (ZERO, ONE))
                plain = if_so + (if_not - if_so) * never
                reasons = [citing("times_asked", **run.search, f=run.function, s=j.domain.high, i=point)]
                reasons += map(defining, [switch, *plain.atoms])
                return rewrite_sum(pool, variables, term, Rewrite(replace(term, switch, plain), reasons))
    return False


def _among_the_queries(pool: Pool, variables: Sequence[Term], term: Poly) -> bool:
    """The part of a target that is left out, as in `len(T & set(queries))`, is all less what is asked."""
    for _, total, i, body in _tested_sums(term):
        for run, switch in itertools.product(runs_in(body), body.atoms):
            if switch.op != "indicator" or switch.condition.op != "all" or i in run.order.free:
                continue
            j, x = sets.variable(switch.condition.bound[0].domain), without(body, switch)
            if j.domain.op == "range" and poly(switch) == run.leaves_out(poly(i), j.domain.high):
                asked = sums.summation([j], substitute(x, {i: sets.entry(run.order, poly(j))}))
                reason = citing("unasked_mass", **run.search, f=run.function, s=j.domain.high, x=vector(i, x))
                step = inside(term, total, Rewrite(sums.summation([i], x) - asked, [reason]))
                return rewrite_sum(pool, variables, term, step)
    return False


def _unrelated(term: Poly, v: Term) -> Run | None:
    """A run that does not depend on v, at whose queries alone a quantifier or a fold looks into v."""
    runs = [run for run in runs_in(term) if run.order.free <= term.free]
    if len(runs) != 1 or v in runs[0].order.free or not runs[0].has_numbered_values:
        return None
    places = [x.position for x in subterms(term) if x.op == "entry" and x.vector is v]
    places += [x.member for x in subterms(term) if x.op == "in" and x.collection is v]
    return runs[0] if any(runs_in(x) and not x.free <= term.free for x in places) else None


def _as_bits(pool: Pool, variables: Sequence[Term], term: Poly) -> bool:
    """A target that has no bearing on the search is a function with the values 0 and 1."""
    for t in (t for t in variables if t.domain.op in ("choose", "subsets")):
        run = _unrelated(simplifying.around(variables, t, term)[1], t)
        if run is not None and t.domain.points is sets.indices(run.function):
            return sampling.as_bits(pool, variables, term, t)
    return False


def _of_another_function(pool: Pool, variables: Sequence[Term], term: Poly) -> bool:
    """For a function on which they do not depend, the queries are only a fixed order of the points."""
    for g in (g for g in variables if g.domain.op == "tuples" and g.domain.points.op == "range"):
        others, own = simplifying.around(variables, g, term)
        run = _unrelated(own, g)
        if run is None or sets.indices(g) is not sets.indices(run.function):
            continue
        reading = Reading(run.order, g)
        in_order = traces.of_trace_alone(own, reading)
        y, measure = traces.measure_of(in_order.value, reading)
        before = substitute(measure, {y: reading.trace})
        if before != own and not prove_equal(pool, [*others, g], own, Rewrite(before, in_order.reasons)):
            return False
        givens = {**run.search, "f": run.function, "r": g.domain.points.high, "x": vector(y, measure)}
        total = Rewrite(sums.summation([y], measure), [citing("unrelated_queries", **givens)])
        if prove_equal(pool, others, sums.summation([g], before), total):
            restate(pool, sums.summation(variables, term), sums.summation(others, total.value))
            return True
    return False


def _by_one_run(pool: Pool, variables: Sequence[Term], term: Poly) -> bool:
    """Two runs have one trace just if the functions agree at the queries of either. They then ask alike."""
    for switch in (x for x in term.atoms if x.op == "indicator" and x.condition.op == "all"):
        (j,), (test,) = opened(switch.condition)
        runs = runs_in(test)
        if len(runs) != 2 or runs[0].algorithm is not runs[1].algorithm or j.domain.op != "range":
            continue
        if test.op != "==" or not _are_apart(*runs) or not runs[0].has_numbered_values:
            continue
        kept, other = sorted(runs, key=partial(_is_dispensable, pool, variables))
        asked, rival = (sets.entry(run.order, poly(j)) for run in (kept, other))
        f, g = kept.function, other.function
        givens = {**kept.search, "f": f, "g": g, "s": j.domain.high}
        agree = indicator(logic.every([j], compare(sets.entry(g, asked) - sets.entry(f, asked), "==")))
        plain = replace(term, switch, agree)
        reasons = [citing("same_trace", **givens), *map(defining, [switch, *agree.atoms])]
        if sets.entry(f, asked) - sets.entry(g, rival) in (test.left, -test.left):
            return rewrite_sum(pool, variables, term, Rewrite(plain, reasons))
        if asked - rival in (test.left, -test.left) and signs.sign(term):
            reasons.append(citing("queries_from_trace", **givens, r=j.domain.high))
            return weaken(pool, variables, term, Rewrite(plain, reasons))
    return False


def _are_apart(first: Run, second: Run) -> bool:
    """Not so one random function at two outcomes, whose traces are compared in a mass."""
    f, g = first.function, second.function
    return not (f.op == g.op == "entry" and f.vector is g.vector)


def _is_dispensable(pool: Pool, variables: Sequence[Term], run: Run) -> tuple[bool, bool]:
    """The run to keep is one at whose queries the goal reads another function, or else a fixed one."""
    own = run.function.vector if run.function.op == "entry" else run.function
    reads = (x for f in pool.goal for x in subterms(f) if x.op == "entry" and x.type.is_number)
    is_read = any(
        own in guide.function.free and own not in x.vector.free
        for x in reads
        for guide in runs_in(x.position)
    )
    return not is_read, not run.function.free.isdisjoint(variables)
