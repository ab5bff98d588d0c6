"""What No Free Lunch says of statements about all functions, and its converse of those on all algorithms."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from exactsearch.kernel.normalize import logic, sets
from exactsearch.kernel.normalize.logic import indicator
from exactsearch.kernel.normalize.substitution import opened
from exactsearch.kernel.normalize.terms import ONE, ZERO, Poly, ProofError, Term, Value, poly
from exactsearch.kernel.proof import rules
from exactsearch.kernel.proof.scope import Line
from exactsearch.prover import basics, oracle, traces
from exactsearch.prover.permuting import Run, has_algorithms, runs_in
from exactsearch.prover.pool import Pool, atoms_within, function, subterms
from exactsearch.prover.reindexing import listing
from exactsearch.prover.rewriting import citing, prove_premises

MAX_INSTANCES = 40


def all_kinds(pool: Pool) -> None:
    formulas = [formula for formula in pool.hypotheses if has_algorithms(formula)]
    for tactic in (
        (_some_algorithm, _few_traces, _converse, _adversary, _some_function, _last_needle, _no_dominance)
        if formulas
        else ()
    ):
        with suppress(ProofError):
            tactic(pool, formulas)


def _some_algorithm(pool: Pool, _: Sequence[Term]) -> None:
    """One may divide by their number."""
    for atom in pool.atoms("sum"):
        where = atom.bound[0].domain
        if where.op == "algorithms" and atom.body == ONE and where.points.op == "range":
            pool.fact("some_algorithm", n=where.length, m=where.points.high)


def _few_traces(pool: Pool, formulas: Sequence[Term]) -> None:
    """A class whose members all have different traces is no larger than the number of traces."""
    for formula in (x for x in formulas if x.op == "all" and x.bound[0].domain.op == "tuples"):
        (f,), (body,) = opened(formula)
        classes = [x.collection for x in subterms(body) if x.op == "in" and x.member is f]
        runs = [run for run in runs_in(body) if run.function is f and run.is_on_all_functions]
        steps = (x.bound[0].domain for x in subterms(body) if x.op == "any" and runs_in(x))
        lengths = [where.high for where in steps if where.op == "range"]
        if classes and runs and lengths and sets.size(classes[0]).atom in pool.original:
            pool.fact("few_traces", **runs[0].search, s=lengths[0], C=classes[0])


def _about_all_functions(pool: Pool, formulas: Sequence[Term]) -> list[tuple[Term, Term, list[Run]]]:
    """Each known statement about the runs on all functions: its variable, what it says, and those runs."""
    statements = []
    for formula in formulas:
        if formula.op == "all" and formula in pool.scope.known:
            (f,), (body,) = opened(formula)
            if any(not run.order.free <= body.free for run in runs_in(body)):  # that is for `traces`
                continue
            if runs := [run for run in runs_in(body) if run.function is f and run.is_on_all_functions]:
                statements.append((f, body, runs))
    return statements


def _some_function(pool: Pool, formulas: Sequence[Term]) -> None:
    """What an algorithm never sees is taken at a function on which it sees just that."""
    for f, body, runs in _about_all_functions(pool, formulas):
        if len(runs) > 1 or not pool.first_time("some function", logic.every([f], body)):
            continue
        traces_at_hand = [run.trace for run in runs_in(body) if f not in run.order.free]
        tuples = [y for y in pool.variables() if y in body.free and y.domain.op == "tuples"]
        for y in traces_at_hand or tuples:
            if _state(pool, "some_function", **runs[0].search, s=sets.size(y), y=y):
                _instances_at_witnesses(pool, formulas, ZERO)


def _last_needle(pool: Pool, formulas: Sequence[Term]) -> None:
    """A function on which the trace falls short of its other values may be the needle that is found last."""
    for f, body, runs in _about_all_functions(pool, [x for x in formulas if x in pool.goal]):
        has_values = any(x.op == "entry" and x.vector is f and not runs_in(x) for x in subterms(body))
        is_new = has_values and pool.first_time("needle", runs[0].algorithm)
        if is_new and _state(pool, "hidden_needle", **runs[0].search):
            _instances_at_witnesses(pool, formulas, ZERO)


def _adversary(pool: Pool, formulas: Sequence[Term]) -> None:
    """An adversary shows a trace at hand, or one value throughout, and hides the optimum elsewhere."""
    for f, body, runs in _about_all_functions(pool, [x for x in formulas if x in pool.goal]):
        folds = [x for x in subterms(body) if x.bound and x.bound[0].domain.op == "range" and f in x.free]
        hidden = [x for x in folds if x.op in ("max", "min") and not runs_in(x)]
        steps = [x.bound[0].domain for x in folds if runs_in(x) and x.bound[0].domain.free <= body.free]
        if any(x.op == "sum" and not runs_in(x) for x in folds):  # that is for a needle
            continue
        if len(runs) > 1 or not hidden or not steps or not pool.first_time("adversary", runs[0].algorithm):
            continue
        k, top = sets.variable(steps[0]), runs[0].values.high - 1
        tests = (x.left for x in oracle.leaves(body) if x.op == "!=" and hidden[0] in x.left.atoms)
        sought = (poly(hidden[0]) - gap * side for gap in tests for side in (1, -1))
        v = next((x for x in sought if f not in x.free), top if hidden[0].op == "max" else ZERO)
        shown = [run.first_values(steps[0].high) for run in runs_in(body) if f not in run.order.free]
        shown += [
            y
            for y in pool.variables()
            if y in body.free and y.domain is sets.domain("tuples", runs[0].values, steps[0].high)
        ]
        y = shown[0] if shown else listing(k, ZERO if hidden[0].op == "max" else top)
        if _state(pool, "adversary", **runs[0].search, s=steps[0].high, y=y, v=v):
            for g in _instances_at_witnesses(pool, formulas, ZERO):
                if g.domain is f.domain:
                    traces.same_measures(pool, Run(sets.entry(runs[0].algorithm, g)), y)
            pool.first_time("some function", logic.every([f], body))  # a second witness would only distract
            pool.first_time("needle", runs[0].algorithm)


def _no_dominance(pool: Pool, formulas: Sequence[Term]) -> None:
    """If one algorithm is never behind another, its lead on one function is at most its total lead."""
    for f, body, runs in _about_all_functions(pool, formulas):
        comparisons = [x for x in logic.members("or", body) if x.op in (">=", ">") and runs_in(x)]
        if len(comparisons) != 1 or len(runs) < 2:
            continue
        excused = logic.either(*(x for x in logic.members("or", body) if x is not comparisons[0]))
        lead = indicator(logic.negate(excused)) * comparisons[0].left
        for g in basics.points(pool, f.domain)[:2]:
            if pool.first_time("dominance", logic.every([f], body), g):
                arguments = {"S": function(f.domain), "x": function(lead, f), "i": function(g)}
                line = rules.apply(rules.fact("single_term"), 1, arguments, "fact")
                if prove_premises(pool, rules.instantiation_of(line).premise):
                    _suppose(pool, rules.instantiation_of(line).shown, line)
                    traces.restate_sums(pool)


def _converse(pool: Pool, formulas: Sequence[Term]) -> None:
    """What is said of all algorithms is taken at two that differ on a set which is not closed."""
    universal = [x for x in formulas if x.op == "all" and x in pool.scope.known and _binds_algorithm(x)]
    for F in pool.variables() if universal else ():
        if F.domain.op != "subsets" or F.domain.points.op != "tuples" or F.domain.points.points.op != "range":
            continue
        n, m = F.domain.points.length, F.domain.points.points.high
        if pool.first_time("converse", F):
            pool.add(citing("free_lunch", n=n, m=m, F=F)({}))
            _instances_at_witnesses(pool, universal, n)


def _binds_algorithm(x: Term) -> bool:
    return any(v.domain.op == "algorithms" for part in subterms(x) for v in part.bound)


def _state(pool: Pool, name: str, **givens: Value) -> bool:
    """Add an instance of an entry, if its premises can be shown."""
    line = citing(name, **givens)({})
    if not prove_premises(pool, rules.instantiation_of(line).premise):
        return False
    _suppose(pool, rules.instantiation_of(line).shown, line)
    return True


def _suppose(pool: Pool, shown: Term, line: Line) -> None:
    """The other tactics then work on what the line shows, as they do on a hypothesis."""
    pool.add(line)
    if shown in pool.scope.known:
        pool.add_known(shown)
        pool.hypotheses.append(shown)


def _instances_at_witnesses(pool: Pool, formulas: Sequence[Term], n: Poly) -> list[Term]:
    """Name the witnesses, and take the formulas at them. A number of queries is taken to be n."""
    before = set(pool.scope.names.values())
    basics.define(pool)
    witnesses = [v for v in pool.scope.names.values() if v not in before]
    waiting = [formula for formula in formulas if formula.op == "all"]
    for formula in waiting:
        where = formula.bound[0].domain
        for x in [n] if where.op == "range" else [v for v in witnesses if v.domain is where]:
            if len(waiting) < MAX_INSTANCES and pool.first_time("instance", formula, x):
                line = rules.instance(formula, x)
                pool.add(line)
                pool.original.update(atoms_within([line.formula]))
                waiting += [part for part in oracle.leaves(line.formula) if _is_about_runs(part)]
    return witnesses


def _is_about_runs(x: Term) -> bool:
    return x.op == "all" and has_algorithms(x)
