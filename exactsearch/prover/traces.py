"""Search algorithms: a sum over functions of a term in the trace is that of a search in a fixed order."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import reduce

from exactsearch.kernel.normalize import atoms, logic, sets, sums
from exactsearch.kernel.normalize.logic import TRUE, indicator
from exactsearch.kernel.normalize.substitution import opened, substitute
from exactsearch.kernel.normalize.terms import ONE, ZERO, Poly, ProofError, Term, Value, poly
from exactsearch.kernel.proof import rules
from exactsearch.kernel.proof.scope import Line
from exactsearch.prover import basics, oracle, permuting
from exactsearch.prover.permuting import Run, mapped, runs_in
from exactsearch.prover.pool import Pool, atoms_within, function, replace, subterms
from exactsearch.prover.rewriting import Rewrite, citing, inside, prove_equal, prove_premises, restate, vector
from exactsearch.prover.summing import without

MAX_ROUNDS = 6
MAX_PARTS = 8  # that are restated in one term


def restate_sums(pool: Pool) -> None:
    """Remove the algorithms from the sums and the maxima over functions."""
    for _ in range(MAX_ROUNDS):
        atoms = [atom for atom in atoms_within(pool.hypotheses) if atom.bound and runs_in(atom)]
        if not any(map(_has_logs, atoms_within(pool.goal))):  # an earlier line's entropies are dear
            atoms = [atom for atom in atoms if not _has_logs(atom)]
        if not any([_restated(pool, atom) for atom in atoms if pool.first_time("traces", atom)]):  # noqa: C419
            return


def _has_logs(atom: Term) -> bool:
    return atom.op == "sum" and any(x.op == "ln" for x in atom.body.atoms)


def _restated(pool: Pool, atom: Term) -> bool:
    try:
        if atom.op == "sum":
            variables, (term,) = opened(atom)
            return any(_sum(pool, variables, term, run) for run in _bound_runs(variables, term))
        step = _over_functions(atom)
        if step is None or not prove_equal(pool, (), poly(atom), step):
            return False
        restate(pool, poly(atom), step.value)
        return True
    except ProofError:  # the term depends on more than the trace
        return False


def _bound_runs(variables: Sequence[Term], term: Value) -> list[Run]:
    return [run for run in runs_in(term) if run.function in variables and run.is_on_all_functions]


def _sum(pool: Pool, variables: Sequence[Term], term: Poly, run: Run) -> bool:
    f = run.function
    points = {_point(x, f) for x in subterms(term)}
    first = {v for v in variables if v is not f and (v in points or f in v.free)}
    inner = [v for v in variables if not first.isdisjoint(v.free)]
    outer = [v for v in variables if v is not f and v not in inner]
    members, own = members_in(sums.summation(inner, term), f)
    if members is not None and not may_be_closed(pool, members):
        return False
    if members is None and (tests := _tests_of_pairs(own, run)):
        members = sets.set_from([sets.Piece((f,), logic.both(*(test.condition for test in tests)), f)])
        own = reduce(without, tests, own)  # the theorem then needs this set to be closed
    if _has_an_arbitrary_weight(pool, own, f):
        return False
    of_trace = of_trace_alone(own, run)
    guard = ONE if members is None else indicator(sets.contains(members, f))
    y, measure = _shortest_measure(of_trace.value, run)
    before = guard * substitute(measure, {y: run.first_values(y.domain.length)})
    if before != guard * own and not prove_equal(
        pool, [*outer, f], guard * own, Rewrite(before, of_trace.reasons)
    ):
        return False
    total = _total(run, members, y, measure)
    if not prove_equal(pool, outer, sums.summation([f], before), total):
        return False
    restate(pool, sums.summation(variables, term), sums.summation(outer, total.value))
    return True


def _has_an_arbitrary_weight(pool: Pool, term: Poly, f: Term) -> bool:
    """Whether it looks f up in a vector whose entries no hypothesis compares."""
    tables = {x.vector for x in term.atoms if x.op == "entry" and x.position is f and x.vector.op == "var"}
    universals = (x for formula in pool.hypotheses for x in oracle.leaves(formula) if x.op == "all")
    return bool(tables) and all(tables.isdisjoint(x.free) for x in universals)


def _tests_of_pairs(term: Poly, run: Run) -> list[Term]:
    """The factors that say something of all pairs of the function's points, such as that it is one-to-one."""
    switches = [atom for atom in term.atoms if atom.op == "indicator" and list(term.by_power(atom)) == [1]]
    universal = [atom for atom in switches if atom.condition.op == "all" and run.function in atom.free]
    return [atom for atom in universal if not runs_in(atom) and atom.condition.args[-1].op == "all"]


def may_be_closed(pool: Pool, members: Term) -> bool:
    """Whether a hypothesis says that the set has all functions of some form. A search for more is in vain."""
    universals = (x for f in pool.hypotheses for x in oracle.leaves(f) if x.op == "all")
    tests = (x for formula in universals for x in subterms(formula) if x.op == "in")
    return any(x.collection is members and isinstance(x.member, Term) and x.member.op == "bag" for x in tests)


def _point(x: Term, f: Term) -> Term | None:
    """The i of a term f[i], if it is an atom."""
    return sets.number(x.position).atom if x.op == "entry" and x.vector is f else None


def members_in(term: Poly, f: Term) -> tuple[Term | None, Poly]:
    """The set to which a term confines f, if there is one, and the rest of the term."""
    for atom in term.atoms:
        if atom.op == "indicator" and atom.condition.op == "in" and atom.condition.member is f:
            rows = term.by_power(atom)
            if list(rows) == [1]:
                return atom.condition.collection, rows[1]
    return None, term


def _total(run: Run, members: Term | None, y: Term, measure: Poly) -> Rewrite:
    x = vector(y, measure)
    if y.domain is not run.functions:
        return _total_of_first_values(run, members, y, measure)
    if members is None:
        return Rewrite(sums.summation([y], measure), [citing("wolpert_macready", **run.search, x=x)])
    theorem = citing("schumacher_vose_whitley", **run.search, F=members, x=x)
    return Rewrite(sums.summation([y], indicator(sets.contains(members, y)) * measure), [theorem])


def _total_of_first_values(run: Run, members: Term | None, y: Term, measure: Poly) -> Rewrite:
    n, m, s = run.functions.length, run.functions.points.high, y.domain.length
    givens = {**run.search, "s": s, "x": vector(y, measure)}
    if members is None:
        total = atoms.power(m, n - s) * sums.summation([y], measure)
        return Rewrite(total, [citing("wolpert_macready_steps", **givens)])
    f, k = sets.variable(run.functions), sets.variable(sets.indices(y))
    start = sets.bag([sets.Piece((k,), TRUE, sets.entry(f, poly(k)))], ordered=True)
    total = sums.summation([f], indicator(sets.contains(members, f)) * substitute(measure, {y: start}))
    return Rewrite(total, [citing("schumacher_vose_whitley_steps", **givens, F=members)])


def _over_functions(atom: Term) -> Rewrite | None:
    """A sum or an extreme over the functions alone, whose term is already one in the trace."""
    if atom.op not in ("sum", "max", "min") or len(atom.bound) != 1:
        return None
    (f,), (*guard, body) = opened(atom)
    for run in _bound_runs([f], body):
        members, term = members_in(indicator(logic.both(*guard)) * body, f)
        y, measure = measure_of(term, run)
        if atom.op == "sum":
            return _total(run, members, y, measure)
        if term == body:
            side = 1 if atom.op == "max" else -1
            givens = {**run.search, "x": vector(y, measure * side)}
            if members is None:
                return Rewrite(
                    sums.maximum((y,), TRUE, measure * side) * side, [citing("worst_case", **givens)]
                )
            extreme = sums.maximum((y,), sets.contains(members, y), measure * side) * side
            return Rewrite(extreme, [citing("worst_case_in_closed_set", **givens, F=members)])
    return None


def _shortest_measure(term: Poly, run: Run) -> tuple[Term, Poly]:
    """The whole trace serves unless the term has a shorter one as an index, or it takes a hypothesis to see
    that there are so many queries.
    """
    parts = list(subterms(term))
    ranges = dict.fromkeys(v.domain for x in parts for v in x.bound if v.domain.op == "range")
    lengths = [
        where.high
        for where in ranges
        if where.low == ZERO and run.function not in where.free and where.free <= term.free
    ]
    whole = y, measure = measure_of(term, run)
    is_exact = substitute(measure, {y: run.trace}) == term
    for length in lengths:
        if not is_exact or run.first_values(length) in parts:
            with suppress(ProofError):
                y, measure = measure_of(term, run, length)
                if substitute(measure, {y: run.first_values(length)}) == term:
                    return y, measure
    return whole


def measure_of(term: Poly, run: Run, length: Poly | None = None) -> tuple[Term, Poly]:
    """A variable for the trace, and the term in it. Raises `ProofError` if more counts."""
    length = run.functions.length if length is None else length
    if run.function.op == "entry":  # a random function at an outcome
        g = sets.variable(run.functions)
        return measure_of(replace(term, run.function, g), Run(sets.entry(run.algorithm, g)), length)
    f, y = run.function, sets.variable(sets.domain("tuples", run.values, length))
    trace = run.first_values(length)

    def swap(x: Term) -> Value | None:
        if x is trace:
            return y
        query = _point(x, f)
        if query is not None and query.op == "entry" and query.vector is run.order:
            entry: Value = sets.entry(y, mapped(query.position, f, swap))
            return entry
        return None

    return y, mapped(term, f, swap)


def of_trace_alone(term: Poly, run: Run) -> Rewrite:
    """The parts that do not depend on the order of the function's values, such as its maximum, are those of
    its trace too.
    """
    whole = Rewrite(term)
    for _ in range(MAX_PARTS):
        parts = [x for x in subterms(whole.value) if run.function in x.free and x.free <= term.free]
        steps = ((x, step) for x in reversed(parts) for move in _MOVES if (step := move(x, run)) is not None)
        if (first := next(steps, None)) is None:
            break
        restated = inside(whole.value, *first)
        whole = Rewrite(restated.value, [*whole.reasons, *restated.reasons])
    return whole


def _in_order_of_queries(atom: Term, run: Run) -> Rewrite | None:
    """A fold over all the values of the function."""
    fold = permuting.fold_of(atom, sets.indices(run.function))
    for i in fold.indices if fold else ():
        if fold and any(x is sets.entry(run.function, poly(i)).atom for x in subterms(fold.entry(i))):
            step = fold.permuted(i, run.order)
            return Rewrite(step.value, [run.is_permutation, *step.reasons])
    return None


def _weight_of_trace(atom: Term, run: Run) -> Rewrite | None:
    """A function is as likely as its trace, if an assumption says that the order does not matter."""
    if atom.op == "entry" and atom.position is run.function and atom.type.is_number:
        return Rewrite(sets.entry(atom.vector, run.trace), [run.is_permutation])
    return None


_MOVES: tuple[Callable[[Term, Run], Rewrite | None], ...] = (
    _in_order_of_queries,
    _weight_of_trace,
    lambda atom, _: _over_functions(atom),
)


def runs(pool: Pool) -> None:
    """What is known of the runs at hand, alone and in pairs."""
    present = [run for x in pool.formulas for run in runs_in(x) if run.order.free <= x.free]
    distinct = [run for run in dict.fromkeys(present) if run.has_numbered_values]
    for run in distinct:
        if pool.first_time("run", run):
            pool.add(run.is_permutation({}))
        if any(x.op in ("max", "min") and run.function in x.free for f in pool.goal for x in subterms(f)):
            pool.fact("optimum_found", **run.search, f=run.function)
        for s in _lengths(pool, run):
            pool.fact("distinct_queries", **run.search, f=run.function, s=s)
        steps = [x.position for x in pool.atoms("entry") if x.vector is run.order]
        for other in (other for other in distinct if other.algorithm is run.algorithm and other != run):
            pair = {**run.search, "f": run.function, "g": other.function}
            pool.fact("trace_one_to_one", **pair)
            for s in _agreements(pool, run, other):
                pool.fact("same_run", **pair, s=s)
                if _measures(pool, other) and pool.first_time("measures", other, s):
                    line = citing("same_run", 2, **pair, s=s)({})
                    if prove_premises(pool, rules.instantiation_of(line).premise):
                        pool.add(line)
                        same_measures(pool, other, run.first_values(s))
            for s in _comparisons(pool, run, other) if pool.depth == 0 else ():
                pool.fact("same_trace", **pair, s=s)
                if pool.first_time("parting", frozenset([run, other]), s):
                    _where_they_part(pool, run, citing("parting_query", **pair, s=s)({}))
            for k in steps:
                pool.fact("next_query", **pair, k=k)
                pool.fact("search_algorithms", 2, **pair, k=k)


def _where_they_part(pool: Pool, run: Run, line: Line) -> None:
    """What is said of all points is taken at that query."""
    named = len(pool.witnesses)
    pool.add(line)
    basics.name_witnesses(pool)
    steps = [x.step.witness() for x in pool.witnesses[named:] if isinstance(x.step, rules.Obtain)]
    for formula, j in itertools.product([x for x in pool.hypotheses if x.op == "all"], steps):
        if formula.bound[0].domain is sets.indices(run.function) and j.domain.op == "range":
            instance = rules.instance(formula, sets.entry(run.order, poly(j)))
            pool.add(instance)
            for each in oracle.leaves(instance.formula):
                if each.op == "all" and each.bound[0].domain is j.domain:
                    pool.add(rules.instance(each, poly(j)))


def _measures(pool: Pool, run: Run) -> list[Term]:
    return [x for x in pool.atoms("max", "min", "sum") if x in pool.original and runs_in(x) == [run]]


def same_measures(pool: Pool, run: Run, values: Term) -> None:
    """If a trace has these values, it has their best value, their sum, and so on."""
    s = sets.size(values)
    for atom in _measures(pool, run):
        with suppress(ProofError):
            y, measure = measure_of(poly(atom), run, s)
            pool.fact("equal_entries", S=y.domain, x=function(measure, y), i=run.first_values(s), j=values)


def _comparisons(pool: Pool, run: Run, other: Run) -> list[Poly]:
    """The lengths at which a hypothesis compares the two traces, if one reads both functions at a point."""
    compared = (x for f in pool.hypotheses for x in oracle.leaves(f) if x.op in ("all", "any"))
    both = [x for x in compared if {run, other} == {*runs_in(x)} and x.condition.op in ("==", "!=")]
    tests = (x for f in pool.hypotheses for x in subterms(f) if x.op in ("==", "!="))
    reads = ({(y.vector, y.position) for y in x.left.atoms if y.op == "entry"} for x in tests)
    if any((other.function, at) in each for each in reads for f, at in each if f is run.function):
        return [x.bound[0].domain.high for x in both if x.bound[0].domain.op == "range"]
    return []


def _agreements(pool: Pool, run: Run, other: Run) -> list[Poly]:
    """The numbers of a run's queries at which a hypothesis reads the other run's function."""
    universal = [x for x in pool.hypotheses if x.op == "all" and x.bound[0].domain.op == "range"]
    # That the run never asks where the two differ comes to the same, if the goal is that their traces differ.
    are_compared = any(x.op == "any" and {run, other} <= {*runs_in(x)} for x in pool.goal)
    own = (x for x in universal if runs_in(x) == [run] and (other.function in x.free or are_compared))
    # Of a set of queries, a hypothesis says something at each point but those that all the queries miss.
    about = (next((y for y in oracle.leaves(x.condition) if y.op == "all" and runs_in(y)), x) for x in own)
    return [x.bound[0].domain.high for x in about if x.bound[0].domain.op == "range"]


def _lengths(pool: Pool, run: Run) -> list[Poly]:
    """The numbers of queries about which a sum has a quantifier, as the size of a set of queries does."""
    inner = (x for atom in pool.atoms("sum") for x in subterms(atom) if x.op == "all" and run in runs_in(x))
    ranges = [x.bound[0].domain for x in inner if x.bound[0].domain.op == "range"]
    return [
        where.high for where in ranges if where.low == ZERO and where.free <= {*pool.scope.names.values()}
    ]
