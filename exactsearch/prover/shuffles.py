"""Sums over all permutations whose term looks at no more than two entries, or tests each of the first few."""

from __future__ import annotations

from collections.abc import Sequence

from exactsearch.kernel.normalize import atoms, logic, sets, signs, sums
from exactsearch.kernel.normalize.logic import TRUE, compare, indicator
from exactsearch.kernel.normalize.substitution import opened, substitute
from exactsearch.kernel.normalize.terms import ZERO, Poly, Term, Value, poly
from exactsearch.kernel.proof import rules
from exactsearch.prover import coordinates, reindexing, simplifying, traces
from exactsearch.prover.permuting import is_one_to_one, may_permute
from exactsearch.prover.pool import Pool, atoms_within, replace
from exactsearch.prover.rewriting import (
    Rewrite,
    citing,
    defining,
    drop_test,
    follows,
    inside,
    prove_premises,
    restate,
    rewrite_sum,
    rewrite_test,
    vector,
)
from exactsearch.prover.summing import without


def restate_sums(pool: Pool) -> None:
    simplifiers = [_with_known_ends, _with_distinct_start, _with_any_start, _over_permutations]
    simplifying.repeat(pool, simplifiers, lambda atom: any(map(may_permute, atom.bound)))


def _with_known_ends(pool: Pool, variables: Sequence[Term], term: Poly) -> bool:
    """The greatest entry of a permutation is n - 1, and the least is 0."""
    for p in filter(may_permute, variables):
        test, k = indicator(is_one_to_one(p)).atom, sets.variable(sets.indices(p))
        for side, end in ((1, p.domain.length - 1), (-1, ZERO)) if test in term.atoms else ():
            extreme = next(iter(sums.maximum((k,), TRUE, sets.entry(p, poly(k)) * side).atoms))
            if test is not None and extreme in atoms_within([logic.unreduced(term, ">")]):
                step = inside(term, extreme, Rewrite(end))
                known = [citing("ends_of_a_permutation", n=p.domain.length, p=p), defining(test)]
                return rewrite_sum(pool, variables, term, Rewrite(step.value, [*known, *step.reasons]))
    return False


def _is_distinct(y: Term) -> Poly:
    return indicator(is_one_to_one(y))


def _with_any_start(pool: Pool, variables: Sequence[Term], term: Poly) -> bool:
    """No permutation begins with a repetition, and (n - s)! begin with any other s values."""
    for p in filter(may_permute, variables):
        _, own = simplifying.around(variables, p, term)
        test = indicator(is_one_to_one(p)).atom
        starts = [x for x in own.atoms if p in x.free and x is not test]
        if test not in own.atoms or len(starts) != 1 or (y := _start(p, starts[0])) is None:
            continue
        n, s = p.domain.length, sets.size(y)
        if any(x.op == "all" and not y.free.isdisjoint(x.free - n.free - s.free) for x in pool.hypotheses):
            continue  # an assumption may say that its entries differ
        if any(
            x.op == "sum" and not y.free.isdisjoint(x.free - n.free - s.free)
            for x in atoms_within(pool.hypotheses[1:])
        ):
            pool.fact("as_many_values", m=n, s=s, y=y)
        ways = atoms.factorial(n - s) * _is_distinct(y) * without(own, test, *starts)
        total = Rewrite(ways, [citing("_with_this_start", m=n, s=s, y=y)])
        return simplifying.sum_out(pool, variables, term, p, total)
    return False


def _start(p: Term, switch: Term) -> Term | None:
    """The list of entries of another tuple with which a test says that p begins."""
    if switch.op != "indicator" or switch.condition.op != "all":
        return None
    (k,), (test,) = opened(switch.condition)
    if test.op != "==" or k.domain.op != "range" or k.domain.low != ZERO:
        return None
    solutions = (sets.entry(p, poly(k)) - test.left * side for side in (1, -1))
    y = next((y for y in solutions if p not in y.free and sets.domain_of(y) is p.domain.points), None)
    return None if y is None or y.atom.op != "entry" else reindexing.listing(k, y)


def _with_distinct_start(pool: Pool, variables: Sequence[Term], term: Poly) -> bool:
    """The first entries of a permutation differ."""
    for p in filter(may_permute, variables):
        tests = [x for x in term.atoms if x.op == "indicator" and x.condition.op == "all" and p in x.free]
        for test in tests if _is_distinct(p).atom in tests else ():
            k = sets.variable(test.condition.bound[0].domain)
            if k.domain.op != "range" or k.domain is p.domain.points:
                continue
            if poly(test) == _is_distinct(reindexing.listing(k, sets.entry(p, poly(k)))):
                return drop_test(pool, variables, term, test, *_is_distinct(p).atoms)
    return False


def places(pool: Pool) -> None:
    simplifying.repeat(pool, [_at_the_first_place], lambda atom: atom.op == "sum")


def _at_the_first_place(pool: Pool, variables: Sequence[Term], term: Poly) -> bool:
    """In a set that is closed under permutation, the value at one point is like that at any other."""
    for f in (f for f in variables if f.domain.op == "tuples" and f.domain.points.op == "range"):
        _, own = simplifying.around(variables, f, term)
        F, rest = traces.members_in(own, f)
        marks, v = coordinates.marks_in(f, rest), sets.variable(f.domain.points)
        if F is None or len(marks) != 1 or marks[0].position == ZERO or not traces.may_be_closed(pool, F):
            continue
        if f not in (x := replace(rest, marks[0], poly(v))).free | marks[0].position.free:
            first = indicator(sets.contains(F, f)) * substitute(x, {v: sets.entry(f, ZERO)})
            sizes = {"n": f.domain.length, "m": f.domain.points.high}
            reason = citing("any_place", **sizes, F=F, i=marks[0].position, x=vector(v, x))
            return simplifying.sum_out(
                pool, variables, term, f, Rewrite(sums.summation([f], first), [reason])
            )
    return False


def collisions(pool: Pool) -> None:
    simplifying.repeat(pool, [_without_collision], lambda atom: atom.op == "sum")


def _without_collision(pool: Pool, variables: Sequence[Term], term: Poly) -> bool:
    """The birthday problem. The count is written with a product unless the goal has factorials."""
    (y, *others), test = variables, term.atom
    if others or test is None or y.domain.op != "tuples" or y.domain.points.op != "range":
        return False
    m, s, distinct = sets.size(y.domain.points), y.domain.length, indicator(is_one_to_one(y))
    j, v = sets.variable(sets.indices(y)), sets.variable(y.domain.points)
    absent = sums.summation([v], indicator(logic.every([j], compare(sets.entry(y, poly(j)) - poly(v), "!="))))
    if term == indicator(compare(absent - m + s, "==")):
        reasons = [citing("as_many_values", m=m, s=s, y=y), *map(defining, [test, *distinct.atoms])]
        return rewrite_sum(pool, variables, term, Rewrite(distinct, reasons))
    if not _compares_pairs(test, y) or (term == distinct and may_permute(y)):
        return False
    if not follows(pool, compare(m - s, ">=")):
        return False
    if term != distinct:
        return rewrite_test(pool, variables, term, test, is_one_to_one(y))
    for show in (1, 2, 3):
        line = citing("no_collision", show, m=m, s=s)({})
        if not prove_premises(pool, rules.instantiation_of(line).premise):
            return False
        pool.add(line)
        pool.add_known(rules.instantiation_of(line).shown)
    i = sets.variable(sets.indices(y))
    if any(atom.op in ("factorial", "binomial") for atom in atoms_within(pool.goal)):
        ways = atoms.binomial(m, s) * atoms.factorial(s)
    else:
        pool.fact("birthday_bound", n=m, s=s)
        pool.fact("few_birthdays", n=m, s=s)
        ways = atoms.power(m, s) * sums.product((i,), 1 - poly(i) * atoms.inverse(m))
    restate(pool, sums.summation(variables, term), ways)
    return True


def _compares_pairs(test: Term, y: Term) -> bool:
    """Whether it is the indicator that, for all pairs of some kind, two entries differ."""
    pairs = test.condition if test.op == "indicator" else TRUE
    if pairs.op != "all" or pairs.condition.op != "all":
        return False
    differences = (x.left for x in logic.members("or", pairs.condition.condition) if x.op == "!=")
    return any([x.vector for x in d.atoms if x.op == "entry"] == [y, y] for d in differences)


def _over_permutations(pool: Pool, variables: Sequence[Term], term: Poly) -> bool:
    for p in filter(may_permute, variables):
        _, own = simplifying.around(variables, p, term)
        test = indicator(is_one_to_one(p)).atom
        if test is None or list(rows := own.by_power(test)) != [1]:
            continue
        total = _total(p, rows[1]) or _tested_start(p, rows[1])
        if total is not None and simplifying.sum_out(pool, variables, term, p, total):
            return True
    return False


def _total(p: Term, term: Poly) -> Rewrite | None:
    """One entry is uniform, and two at different places are uniform on the pairs of different values."""
    n, marks = p.domain.length, coordinates.marks_in(p, term)
    values = [sets.variable(p.domain.points) for _ in marks]
    x: Value = term
    for mark, value in zip(marks, values, strict=True):
        x = replace(x, mark, poly(value))
    if len(marks) > 2 or p in x.free or any(p in mark.position.free for mark in marks):
        return None
    if not marks:
        return Rewrite(atoms.factorial(n) * term, [citing("number_of_permutations", n=n)])
    share = atoms.factorial(n) * atoms.inverse(n)
    places = [sets.number(mark.position) for mark in marks]
    if len(marks) == 1:
        reason = citing("permutation_entry", n=n, i=places[0], x=vector(values[0], x))
        return Rewrite(share * sums.summation(values, sets.number(x)), [reason])
    (u, v), (i, j) = values, places
    together = sums.summation([u], substitute(x, {v: poly(u)}))
    apart = sums.summation([u, v], indicator(compare(poly(u) - poly(v), "!=")) * sets.number(x))
    is_same = indicator(compare(i - j, "=="))
    reason = citing("permutation_entries", n=n, i=i, j=j, x=vector(u, vector(v, x)))
    return Rewrite(share * (is_same * together + (1 - is_same) * apart * atoms.inverse(n - 1)), [reason])


def _tested_start(p: Term, term: Poly) -> Rewrite | None:
    """The first s entries are a sample without replacement."""
    tests = [x for x in term.atoms if x.op == "indicator" and x.condition.op == "all" and p in x.free]
    if len({x.condition.bound[0].domain for x in tests}) != 1:
        return None
    k = sets.variable(tests[0].condition.bound[0].domain)
    passes = logic.both(*(substitute(x.condition.condition, {x.condition.bound[0]: poly(k)}) for x in tests))
    if k.domain.op != "range" or k.domain.low != ZERO or p in k.domain.free:
        return None
    u, rest = sets.variable(p.domain.points), without(term, *tests)
    n, s, passes = p.domain.length, k.domain.high, replace(passes, sets.entry(p, poly(k)).atom, poly(u))
    if p in passes.free | rest.free:
        return None if k in passes.free else _with_next_draw(p, s, u, passes, rest)
    if k not in passes.free:
        t = sets.set_from([sets.Piece((u,), passes, poly(u))])
        ways = atoms.binomial(sets.size(t), s) * atoms.factorial(s) * atoms.factorial(n - s)
        return Rewrite(ways * rest, [citing("first_draws", n=n, s=s, t=t)])
    solutions = (poly(u) - passes.left * side for side in (1, -1)) if passes.op == "==" else ()
    if (y := next((y for y in solutions if u not in y.free), None)) is None:
        return None
    j = sets.variable(p.domain.points)
    reason = citing("given_start", n=n, s=s, y=vector(j, substitute(y, {k: poly(j)})))
    return Rewrite(atoms.factorial(n - s) * rest, [reason])


def _with_next_draw(p: Term, s: Poly, u: Term, passes: Term, rest: Poly) -> Rewrite | None:
    """The test of each value u, and the rest of the term, may depend on one later entry."""
    n, v = p.domain.length, sets.variable(p.domain.points)
    marks = coordinates.marks_in(p, rest * indicator(passes))
    if len(marks) != 1 or not signs.sign((i := sets.number(marks[0].position)) - s):
        return None
    passes, x = (replace(part, marks[0], poly(v)) for part in (passes, rest))
    if p in passes.free | x.free | i.free:
        return None
    others = sums.summation([u], indicator(logic.both(passes, compare(poly(u) - poly(v), "!="))))
    ways = atoms.binomial(others, s) * atoms.factorial(s) * atoms.factorial(n - s - 1)
    t = reindexing.listing(v, sets.set_from([sets.Piece((u,), passes, poly(u))]))
    reason = citing("next_draw", n=n, s=s, t=t, x=vector(v, x), i=i)
    return Rewrite(sums.summation([v], ways * x), [reason])
