"""What a search leaves unseen, searches for a needle, and the entropy of a trace under any law."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from exactsearch.export.entropies import Groups, is_entropy, mean_of
from exactsearch.kernel.normalize import atoms, logic, sets, signs, sums
from exactsearch.kernel.normalize.logic import compare, indicator
from exactsearch.kernel.normalize.substitution import opened, substitute
from exactsearch.kernel.normalize.terms import ONE, ZERO, Poly, ProofError, Term, Value, poly
from exactsearch.prover import coordinates, reindexing, simplifying, subsets, traces
from exactsearch.prover.expectations.draws import draws_in
from exactsearch.prover.permuting import Run, has_algorithms, is_one_to_one, mapped, may_permute, runs_in
from exactsearch.prover.pool import Pool, as_argument, atoms_within, function, replace, subterms
from exactsearch.prover.rewriting import (
    Rewrite,
    citing,
    defining,
    rewrite_sum,
    rewrite_test,
    vector,
    weaken,
)
from exactsearch.prover.summing import without

BITS = sets.domain("range", ZERO, poly(2))


def restate_sums(pool: Pool) -> None:
    simplifiers = [
        _at_one_function,
        _unseen_point,
        _both_labels,
        _over_needles,
    ]
    simplifying.repeat(pool, simplifiers, _is_over_tuples)
    simplifying.repeat(
        pool, [plain_tests], lambda x: x.op == "sum" and any(v.type.kind == "set" for v in x.bound)
    )
    simplifying.repeat(pool, [_plain_test], lambda x: x.op == "sum" and any(map(_tested_bit, x.body.atoms)))


def shorter_sums(pool: Pool) -> None:
    """For what is left once products have been summed coordinate by coordinate."""
    simplifying.repeat(pool, [_first_entries, _as_sets], _is_over_tuples)
    simplifying.repeat(pool, [_by_overlap], lambda atom: any(v.domain.op == "choose" for v in atom.bound))
    if any(
        map(has_algorithms, pool.stated)
    ):  # then the sets are targets, and the first points were asked about
        simplifying.forced_points(pool)


def shorter_sums_for_a_bound(pool: Pool) -> None:
    """Only where no comparison term by term is lost: for one tail, or if all the sums are over k ones."""
    totals = list(filter(_is_over_tuples, atoms_within(pool.goal)))
    if len(totals) == 1 and any(
        x.op == "indicator" and x.condition.op in (">", ">=") for x in totals[0].body.atoms
    ):
        simplifying.repeat(pool, [_first_entries], _is_over_tuples)
    if totals and all(any(_has_given_ones(f, x.body) for f in _of_numbers(x.bound)) for x in totals):
        simplifying.repeat(pool, [_as_sets], _is_over_tuples)
    if _bounds_a_miss(pool) or (any(map(has_algorithms, pool.stated)) and any(map(_has_a_point, pool.goal))):
        simplifying.forced_points(pool)


def _has_a_point(formula: Term) -> bool:
    """Whether it counts the k-sets that have a point, as the union bound on a search leaves them."""
    totals = (x for x in atoms_within([formula]) if any(v.domain.op == "choose" for v in x.bound))
    tests = (x.body.atom for x in totals if x.op == "sum")
    return any(x is not None and x.op == "indicator" and x.condition.op == "in" for x in tests)


def _bounds_a_miss(pool: Pool) -> bool:
    is_exponential = any(x.op in ("power", "exp") for x in atoms_within(pool.goal))
    return is_exponential and (any(map(has_algorithms, pool.stated)) or any(map(_tests_a_set, pool.goal)))


def _tests_a_set(formula: Term) -> bool:
    """Whether it counts the k-sets that have none, or all, of some points."""
    totals = (x for x in atoms_within([formula]) if [v.domain.op for v in x.bound] == ["choose"])
    return any(x.body.atom is not None and x.body.atom.op == "indicator" for x in totals if x.op == "sum")


def _is_over_tuples(atom: Term) -> bool:
    return atom.op == "sum" and any(v.domain.op == "tuples" for v in atom.bound)


def lengths_in(x: Poly) -> list[Poly]:
    """The numbers of queries that a term may be about."""
    ranges = (v.domain for part in subterms(x) for v in part.bound if v.domain.op == "range")
    return [where.high for where in dict.fromkeys(ranges) if where.low == ZERO and where.free <= x.free]


def _at_one_function(pool: Pool, variables: Sequence[Term], term: Poly) -> bool:
    """A sum over the functions that equal a given one has one term. With no run or class, it is a product."""
    in_classes = (f for f in variables if f.domain.op == "tuples" and traces.members_in(term, f)[0])
    for f in dict.fromkeys(
        [*(run.function for run in runs_in(term) if run.function in variables), *in_classes]
    ):
        _, own = simplifying.around(variables, f, term)
        others = (x for x in subterms(own) if x.op in ("var", "entry") and x.free <= own.free - {f})
        for g in (g for g in dict.fromkeys(others) if sets.domain_of(g) is f.domain):
            is_same = indicator(sets.equal(f, g))
            for test in (x for x in (is_same.atom, indicator(sets.equal(g, f)).atom) if x in own.atoms):
                x = without(own, *filter(None, [test]))
                total = Rewrite(
                    substitute(x, {f: g}), [citing("_one_term_left", S=f.domain, x=vector(f, x), i=g)]
                )
                if test is is_same.atom or _rewritten(pool, variables, term, without(term, test) * is_same):
                    return simplifying.sum_out(pool, variables, without(term, test) * is_same, f, total)
    return False


def _both_labels(pool: Pool, variables: Sequence[Term], term: Poly) -> bool:
    """The distances of a prediction from the labels 0 and 1 add up to 1."""
    for v in (v for v in variables if v.domain is BITS):
        _, own = simplifying.around(variables, v, term)
        if [x.op for x in own.atoms if v in x.free] == ["abs"]:
            distance = next(x for x in own.atoms if v in x.free)
            ends = [substitute(poly(distance), {v: label}) for label in (ZERO, ONE)]
            reasons = [citing("two_labels", x=vector(v, poly(distance)), w=without(own, distance))]
            total = Rewrite(without(own, distance) * (ends[0] + ends[1]), reasons)
            return simplifying.sum_out(pool, variables, term, v, total)
    return False


def _of_numbers(variables: Sequence[Term]) -> list[Term]:
    """Those that run over the functions with the values 0 to m - 1."""
    tuples = (f for f in variables if f.domain.op == "tuples" and f.domain.points.op == "range")
    return [f for f in tuples if f.domain.points.low == ZERO]


def _unseen_point(pool: Pool, variables: Sequence[Term], term: Poly) -> bool:
    """The same where the examples are at fixed points, and a learner looks up its answer by their values."""
    for f in _of_numbers(variables):
        _, own = simplifying.around(variables, f, term)
        lists = (x for x in subterms(own) if x.op == "bag" and f in x.free and x.free <= own.free)
        for seen in dict.fromkeys(lists):
            if (found := _with_any_value(f, own, seen)) is None:
                continue
            total, is_unseen = found
            if simplifying.sum_out(pool, variables, term, f, total):
                return True
            # A loss is at least its part at the points that are not examples.
            at_unseen = Rewrite(term * is_unseen, list(map(defining, is_unseen.atoms)))
            is_weaker = signs.sign(term) and at_unseen.value != term
            return bool(is_weaker) and weaken(pool, variables, term, at_unseen)
    return False


def _with_any_value(f: Term, term: Poly, seen: Term) -> tuple[Rewrite, Poly] | None:
    """The sum over f, and the indicator that the point is not an example, which that needs."""
    values, k = f.domain.points, sets.variable(sets.indices(seen))
    example = sets.number(sets.entry(seen, poly(k))).atom
    if example is None or example.op != "entry" or example.vector is not f or f in example.position.free:
        return None
    s, v = sets.size(seen), sets.variable(values)
    y = sets.variable(sets.domain("tuples", values, s))
    rest = replace(term, seen, y)
    marks = coordinates.marks_in(f, rest)
    if len(marks) != 1 or f in (x := replace(rest, marks[0], poly(v))).free | marks[0].position.free:
        return None
    givens = {"n": f.domain.length, "s": s, "m": values.high, "i": marks[0].position}
    q = reindexing.listing(k, example.position)
    total = sums.summation([f, v], substitute(x, {y: seen})) * atoms.inverse(values.high)
    tests = [defining(atom) for atom in term.atoms if atom.op == "indicator" and f not in atom.free]
    reason = citing("unseen_point", **givens, q=q, x=vector(y, vector(v, x)))
    is_unseen = indicator(logic.every([k], logic.negate(sets.equal(example.position, marks[0].position))))
    return Rewrite(total, [reason, *tests]), is_unseen


def _first_entries(pool: Pool, variables: Sequence[Term], term: Poly) -> bool:
    """The entries that a term does not look at are summed out, with their probabilities if it has those."""
    for f in _of_numbers(variables):
        _, own = simplifying.around(variables, f, term)
        for s in lengths_in(own):
            with suppress(ProofError):
                total = None if s == f.domain.length else _total_of_start(f, s, own)
                if total is not None and simplifying.sum_out(pool, variables, term, f, total):
                    return True
    return False


def _total_of_start(f: Term, s: Poly, term: Poly) -> Rewrite | None:
    n, values = f.domain.length, f.domain.points
    y = sets.variable(sets.domain("tuples", values, s))
    draws = draws_in(f, term) if any(x.op == "prod" for x in term.atoms) else None
    D = None if draws is None or draws.weight.atom not in term.atoms else vector(draws.point, draws.chance)
    k = sets.variable(sets.indices(y))
    start = reindexing.listing(k, sets.entry(f, poly(k)))
    rest = term if D is None else without(term, *chance_of(D, f).atoms)

    def swap(x: Term) -> Value | None:
        if x is start:
            return y
        if x.op == "entry" and x.vector is f and sets.contains(sets.indices(y), x.position) is logic.TRUE:
            entry: Value = sets.entry(y, x.position)
            return entry
        return None

    measure = mapped(rest, f, swap)
    givens: dict[str, Value] = {"n": n, "m": values.high, "s": s, "x": vector(y, measure)}
    if D is None:
        total = atoms.power(values.high, n - s) * sums.summation([y], measure)
        return Rewrite(total, [citing("first_entries", **givens)])
    total = sums.summation([y], chance_of(D, y) * measure)
    return Rewrite(total, [citing("first_independent_draws", **givens, D=D)])


def chance_of(D: Term, f: Term) -> Poly:
    """The chance that independent draws from D are the entries of f."""
    k = sets.variable(sets.indices(f))
    return sums.product((k,), sets.entry(D, sets.entry(f, poly(k))))


def _ones(f: Term) -> Poly:
    k = sets.variable(sets.indices(f))
    return sums.summation([k], sets.entry(f, poly(k)))


def _has_given_ones(f: Term, term: Poly) -> bool:
    equations = (x.condition for x in term.atoms if x.op == "indicator" and x.condition.op == "==")
    return any(_ones(f).atom in x.left.atoms for x in equations)


def _as_sets(pool: Pool, variables: Sequence[Term], term: Poly) -> bool:
    """Bits with a given number of ones are the sets of that size."""
    for f in (f for f in _of_numbers(variables) if not runs_in(term)):
        if _has_given_ones(f, term) and (change := subsets.as_set(f)):
            return reindexing.carry_out(pool, variables, term, change)
    return False


def _by_overlap(pool: Pool, variables: Sequence[Term], term: Poly) -> bool:
    """The chance that a k-set has just so many of the first s points is hypergeometric."""
    for t in (t for t in variables if t.domain.op == "choose" and t.domain.points.op == "range"):
        _, own = simplifying.around(variables, t, term)
        for s in lengths_in(own):
            i, j = (
                sets.variable(sets.domain("range", ZERO, s)),
                sets.variable(sets.domain("range", ZERO, s + 1)),
            )
            hits = sums.summation([i], indicator(sets.contains(t, poly(i)))).atom
            equations = [x.condition for x in own.atoms if x.op == "indicator" and x.condition.op == "=="]
            if hits is None or not any(hits in x.left.atoms for x in equations):
                continue
            if t not in (x := replace(own, hits, poly(j))).free:
                n, k = t.domain.points.high, t.domain.length
                total = sums.summation(
                    [j], atoms.binomial(s, poly(j)) * atoms.binomial(n - s, k - poly(j)) * x
                )
                reason = citing("hits_among_the_first", n=n, k=k, s=s, x=vector(j, x))
                return simplifying.sum_out(pool, variables, term, t, Rewrite(total, [reason]))
    return False


def needle(f: Term, i: Term) -> Term:
    k = sets.variable(sets.indices(f))
    return reindexing.listing(k, indicator(compare(poly(k) - poly(i), "==")))


def by_position(pool: Pool) -> None:
    """A search for the needle at each place in turn is one on all the bits that add up to 1."""
    simplifying.repeat(
        pool, [_by_position, _by_target, _by_shuffle], lambda atom: atom.op == "sum" and bool(runs_in(atom))
    )


def _by_position(pool: Pool, variables: Sequence[Term], term: Poly) -> bool:
    for run, i in itertools.product(runs_in(term), variables):
        f = sets.variable(run.functions)
        if run.functions.points is not BITS or i.domain is not sets.indices(f):
            continue
        if run.function is needle(f, i):
            others, own = simplifying.around(variables, i, term)
            x = mapped(own, i, partial(_without_position, f, i))
            total = sums.summation([f], indicator(compare(_ones(f) - 1, "==")) * x)
            reason = citing("needles", n=f.domain.length, x=vector(f, x))
            back = substitute(x, {f: run.function})
            if _rewritten(pool, [*others, i], own, back):
                return simplifying.sum_out(pool, [*others, i], back, i, Rewrite(total, [reason]))
    return False


def _by_target(pool: Pool, variables: Sequence[Term], term: Poly) -> bool:
    """A search on the indicator of each k-set in turn is one on all the bits that add up to k."""
    for run, t in itertools.product(runs_in(term), variables):
        is_target = t.domain.op in ("choose", "subsets") and t.domain.points is sets.indices(run.order)
        if is_target and run.values is BITS and run.function is subsets.bits(t):
            return as_bits(pool, variables, term, t)
    return False


def as_bits(pool: Pool, variables: Sequence[Term], term: Poly, t: Term) -> bool:
    """Restate a sum over the sets t as one over their indicators."""
    f, bits = sets.variable(sets.domain("tuples", BITS, t.domain.points.high)), subsets.bits(t)
    others, own = simplifying.around(variables, t, term)
    x, change = mapped(own, t, partial(_without_target, f, t, bits)), subsets.as_set(f)
    if change is None or not _rewritten(pool, [*others, t], own, substitute(x, {f: bits})):
        return False
    size = indicator(compare(_ones(f) - t.domain.length, "==")) if t.domain.op == "choose" else ONE
    return reindexing.carry_out(pool, [*others, f], size * x, change, backwards=True)


def _by_shuffle(pool: Pool, variables: Sequence[Term], term: Poly) -> bool:
    """On all the rearrangements of one function, a search is as good as that in a fixed order."""
    for run, p in itertools.product(runs_in(term), variables):
        places = sets.indices(run.function)
        if not may_permute(p) or p.domain.points is not places:
            continue
        i, (_, own) = sets.variable(places), simplifying.around(variables, p, term)
        value, test = sets.entry(run.function, poly(i)).atom, indicator(is_one_to_one(p)).atom
        if (
            value is None
            or value.op != "entry"
            or value.position != sets.entry(p, poly(i))
            or test not in own.atoms
        ):
            continue
        y = sets.variable(run.functions)
        measure = mapped(without(own, test), p, partial(_in_trace, run, p, value.vector, y))
        total = sums.summation([p], poly(test) * substitute(measure, {y: run.function}))
        reason = citing("shuffled_function", **run.search, f=value.vector, x=vector(y, measure))
        return simplifying.sum_out(pool, variables, term, p, Rewrite(total, [reason]))
    return False


def _in_trace(run: Run, p: Term, f: Term, y: Term, x: Term) -> Value | None:
    """The entry of the trace y that x is, if it is f at p at one of the run's queries."""
    for vector_read in (f, p, run.order):
        if x.op != "entry" or x.vector is not vector_read:
            return None
        position = sets.number(x.position)
        x = position.atom or x
    entry: Value = sets.entry(y, position)
    return entry


def _without_target(f: Term, t: Term, bits: Term, x: Term) -> Value | None:
    if x is bits:
        return f
    test = x.condition if x.op == "indicator" else x
    if test.op != "in" or test.collection is not t:
        return None
    at_point: Poly = sets.entry(f, mapped(test.member, t, partial(_without_target, f, t, bits)))
    return at_point if x.op == "indicator" else compare(at_point - 1, "==")


def _rewritten(pool: Pool, variables: Sequence[Term], term: Poly, other: Poly) -> bool:
    """Restate a sum with a term that differs from its own only in how one test is written."""
    old, new = ([x for x in p.atoms if x not in q.atoms] for p, q in ((term, other), (other, term)))
    if [x.op for x in (*old, *new)] == ["indicator"] * 2:
        return rewrite_test(pool, variables, term, old[0], new[0].condition)
    return term == other


def _without_position(f: Term, i: Term, x: Term) -> Value | None:
    """In terms of the needle f at i. That a point is i says that f is 1 there."""
    if x is needle(f, i):
        return f
    if x.op in ("==", "!="):
        for point in (poly(i) - x.left, poly(i) + x.left):
            if i not in point.atoms:
                at_point = sets.entry(f, mapped(point, i, partial(_without_position, f, i)))
                return compare(at_point - 1, x.op)
    return None


def _over_needles(pool: Pool, variables: Sequence[Term], term: Poly) -> bool:
    """Bits that add up to 1 are given by the place of their one."""
    for f in (f for f in variables if f.domain.op == "tuples" and f.domain.points is BITS):
        others, own = simplifying.around(variables, f, term)
        i, is_needle = sets.variable(sets.indices(f)), indicator(compare(_ones(f) - 1, "==")).atom
        if is_needle is None or list(rows := own.by_power(is_needle)) != [1] or runs_in(own):
            continue
        at_place = substitute(rows[1], {f: needle(f, i)})
        reason = citing("needles", n=f.domain.length, x=vector(f, rows[1]))
        if simplifying.sum_out(pool, variables, term, f, Rewrite(sums.summation([i], at_place), [reason])):
            _by_place(pool, [*others, i], at_place)
            return True
    return False


def _tested_bit(switch: Term) -> Term | None:
    """An indicator that a test compares with a constant, as that of a needle's entry does, or another."""
    if switch.op != "indicator" or switch.condition.op not in logic.RELATIONS:
        return None
    bit, *others = switch.condition.left.atoms
    return bit if len(others) < 2 and all(x.op == "indicator" for x in (bit, *others)) else None


def _plain_test(pool: Pool, variables: Sequence[Term], term: Poly) -> bool:
    for switch in term.atoms:
        if (bit := _tested_bit(switch)) is not None:
            if_not, if_so = (replace(poly(switch), bit, value) for value in (ZERO, ONE))
            plain = replace(term, switch, if_not + (if_so - if_not) * poly(bit))
            return rewrite_sum(pool, variables, term, Rewrite(plain, [defining(switch), defining(bit)]))
    return False


def plain_tests(pool: Pool, variables: Sequence[Term], term: Poly) -> bool:
    """The same for each of several entries."""
    for switch in (x for x in term.atoms if x.op == "indicator" and x.condition.op == "all"):
        indices, (test,) = opened(switch.condition)
        is_single = test.op in logic.RELATIONS and len(test.left.atoms) == 1
        if is_single and (bit := _tested_bit(indicator(test).atoms[0])) is not None:
            holds = bit.condition if replace(test, bit, ONE) is logic.TRUE else logic.negate(bit.condition)
            return rewrite_test(pool, variables, term, switch, logic.every(indices, holds))
    return False


def _by_place(pool: Pool, variables: Sequence[Term], term: Poly) -> None:
    """A test of the first s values, or the best of them, may say whether the needle is among them."""
    i = variables[-1]
    for atom in (a for a in term.atoms if a.op in ("indicator", "max") and i in a.free):
        for s in lengths_in(poly(atom)):
            for test in (compare(s - poly(i), ">"), compare(poly(i) - s, ">=")):
                reasons = list(map(defining, [atom, *indicator(test).atoms]))
                rest = without(term, atom)
                if rewrite_sum(pool, variables, term, Rewrite(rest * indicator(test), reasons)):
                    if (change := reindexing.narrowed(i, test)) is not None:
                        reindexing.carry_out(pool, variables, rest, change)
                    return


def entropies(pool: Pool) -> None:
    """A trace has at most the entropy of the function, and at most that of as many uniform values."""
    for atom in filter(is_entropy, pool.fresh("entropy of a trace", "sum")):
        mean = mean_of(atom)
        runs = [run for run in runs_in(atom) if run.is_on_all_functions]
        if mean is None or (groups := Groups(mean[0])).outcomes.op != "tuples":
            continue
        if (group := groups.of_entropy(atom)) is not None:
            same, is_same_function = groups.same(group), indicator(sets.equal(groups.v, groups.w))
            name = "entropy_of_the_outcome" if same * is_same_function == same else "entropy_of_classes"
            a = function(same, groups.w, groups.v)
            pool.fact(name, S=groups.outcomes, p=as_argument(groups.p), a=a)
        for s in lengths_in(poly(atom)) if runs else ():
            pool.fact("entropy_of_a_trace", **runs[0].search, s=s, P=as_argument(groups.p))
