"""Sums over subsets: by size, by the points that they must have or lack, and by complements."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from exactsearch.kernel.normalize import atoms, logic, sets, sums
from exactsearch.kernel.normalize.logic import FALSE, both, compare, either, indicator, negate
from exactsearch.kernel.normalize.substitution import opened, substitute
from exactsearch.kernel.normalize.terms import ZERO, Poly, Term, poly
from exactsearch.prover import oracle, reindexing
from exactsearch.prover.pool import Pool, replace, subterms
from exactsearch.prover.reindexing import Change
from exactsearch.prover.rewriting import Rewrite, citing, vector
from exactsearch.prover.summing import without


def where(points: Term, test: Callable[[Poly], Term]) -> Term:
    """The set of the points that pass a test."""
    i, is_point = sets.member(points)
    return sets.set_from([sets.Piece((i,), both(is_point, test(sets.value_of(i))), sets.value_of(i))])


def _smaller(t: Term, points: Term, fewer: Poly) -> Term:
    """A variable over the subsets of other points, which has fewer members if t has a fixed number."""
    if t.domain.op == "choose":
        return sets.variable(sets.domain("choose", points, t.domain.length - fewer))
    return sets.variable(sets.domain("subsets", points))


def by_size(t: Term, term: Poly) -> Rewrite | None:
    """The sum over all subsets t of a term that depends only on the size of t."""
    size = sets.size(t).atom
    if t.domain.op != "subsets" or size is None:
        return None
    n = sets.size(t.domain.points)
    k = sets.variable(sets.domain("range", ZERO, n + 1))
    weight = replace(term, size, poly(k))
    if t in weight.free:
        return None
    reason = citing("counting_by_size", S=t.domain.points, w=vector(k, weight))
    return Rewrite(sums.summation([k], atoms.binomial(n, poly(k)) * weight), [reason])


def as_bits(t: Term) -> Change | None:
    """A subset of range(n) is a string of n bits."""
    points = t.domain.points
    if t.domain.op != "subsets" or points.op != "range" or points.low != ZERO:
        return None
    X = sets.variable(sets.domain("tuples", sets.domain("range", ZERO, poly(2)), points.high))
    return Change(t, (X,), _ones(X), (bits(t),))


def as_set(X: Term) -> Change | None:
    """A string of bits is the set of the places of its ones."""
    if X.domain.op != "tuples" or X.domain.points is not sets.domain("range", ZERO, poly(2)):
        return None
    t = sets.variable(sets.domain("subsets", sets.indices(X)))
    return Change(X, (t,), bits(t), (_ones(X),))


def _ones(X: Term) -> Term:
    return where(sets.indices(X), lambda i: compare(sets.entry(X, i) - 1, "=="))


def bits(t: Term) -> Term:
    i = sets.variable(t.domain.points)
    return reindexing.listing(i, indicator(sets.contains(t, poly(i))))


def _forced(t: Term, test: Term) -> tuple[bool, Callable[[Poly], Term]] | None:
    """If a test says that t has all of some points, or none: which of the two, and the points."""
    if test.op == "in" and test.collection is t and t not in test.member.free:
        return True, lambda i: sets.equal(i, test.member)
    if test.op != "all" or not _is_among(test.bound[0].domain, t.domain.points):
        return None
    (v,), cases = test.bound, logic.members("or", test.condition)
    member = sets.contains(t, sets.value_of(v))
    for has, literal in ((True, member), (False, negate(member))):
        others = either(*(case for case in cases if case is not literal))
        if literal in cases and t not in others.free:
            return has, partial(_fails_at, others, v)
    return None


def _is_among(part: Term, points: Term) -> bool:
    """Whether it is the points themselves, or the first few of a range."""
    return part is points or (part.op == points.op == "range" and part.low == points.low)


def _fails_at(formula: Term, v: Term, point: Poly) -> Term:
    return both(sets.contains(v.domain, point), negate(substitute(formula, {v: point})))


def free_points(t: Term, term: Poly) -> tuple[Poly, Change] | None:
    """A set that must have some points and lack others is known by its part of the remaining points."""
    points = t.domain.points
    tests = {a: forced for a in term.atoms if a.op == "indicator" and (forced := _forced(t, a.condition))}
    if not tests or points.op != "range":
        return None

    def among(wanted: bool, i: Poly) -> Term:
        return either(*(test(i) for has, test in tests.values() if has == wanted))

    rest = where(points, lambda i: negate(either(among(True, i), among(False, i))))
    u = _smaller(t, rest, sets.size(where(points, lambda i: among(True, i))))
    joined = where(
        points, lambda i: either(among(True, i), both(sets.contains(rest, i), sets.contains(u, i)))
    )
    part = where(rest, lambda i: sets.contains(t, i))
    i = sets.variable(points)
    members = [a.condition.member for a in tests if a.condition.op == "in"]
    is_possible = both(
        logic.every([i], negate(both(among(True, poly(i)), among(False, poly(i))))),
        *(sets.contains(points, member) for member in members),
    )
    condition = both(*(a.condition for a in tests))
    return without(term, *tests), Change(t, (u,), joined, (part,), condition, is_possible)


def with_point(t: Term, point: Poly) -> Change:
    """The sets that have a point are those that lack it, with it added."""
    points = t.domain.points
    u = _smaller(t, points, poly(1))
    joined = where(points, lambda i: either(sets.contains(u, i), sets.equal(i, point)))
    part = where(points, lambda i: both(sets.contains(t, i), negate(sets.equal(i, point))))
    lacks = both(sets.contains(points, point), negate(sets.contains(u, point)))
    return Change(t, (u,), joined, (part,), sets.contains(t, point), lacks)


def complement(t: Term) -> Change:
    points = t.domain.points
    if t.domain.op == "choose":
        u = sets.variable(sets.domain("choose", points, sets.size(points) - t.domain.length))
    else:
        u = sets.variable(t.domain)
    old, new = (sets.set_from(sets.restrict(sets.pieces(points), x, False)) for x in (u, t))
    return Change(t, (u,), old, (new,))


def _sums_over_sets(pool: Pool, tag: str) -> Iterator[tuple[Sequence[Term], Poly, Term]]:
    for atom in oracle.unknowns(pool.hypotheses):
        if atom.op == "sum" and pool.first_time(tag, atom):
            variables, (term,) = opened(atom)
            for t in variables:
                if t.domain.op in ("subsets", "choose") and t.type.member.kind == "int":
                    yield variables, term, t


def _looks_up(term: Poly, t: Term) -> bool:
    """Whether the term takes a set that is made from t as an index, or asks if a family has it."""
    sets_used = [x.position for x in subterms(term) if x.op == "entry"]
    sets_used += [x.member for x in subterms(term) if x.op == "in"]
    return any(isinstance(x, Term) and t in x.free for x in sets_used)


def pairings(pool: Pool) -> None:
    """Pair each set with its complement, or with the set that differs from it in one point."""
    for variables, term, t in list(_sums_over_sets(pool, "pairings")):
        flipped = reindexing.step(pool.scope, variables, term, complement(t))
        if all(pool.has(a) for a in reindexing.new_sum(flipped).atoms if a.op == "sum"):
            reindexing.offer(pool, flipped)
        for switch in term.atoms if _looks_up(term, t) else ():
            test = switch.condition if switch.op == "indicator" else FALSE
            if test.op == "in" and test.collection is t and t not in test.member.free:
                rest, change = without(term, switch), with_point(t, sets.number(test.member))
                reindexing.offer(pool, reindexing.step(pool.scope, variables, rest, change))
                _compare_with_point(pool, variables, rest, change)


def _compare_with_point(pool: Pool, variables: Sequence[Term], term: Poly, change: Change) -> None:
    """Guess that the added point leaves the term as it is, or moves it one way."""
    (u,) = change.onto
    gain = substitute(term, {change.index: change.old}) - substitute(term, {change.index: u})
    indices = [u if v is change.index else v for v in variables]
    if u.domain is change.index.domain and all(change.index not in v.free for v in indices):
        for side in (1, -1):
            pool.termwise(indices, indicator(change.new_condition) * gain * side)
