"""Permutations, such as the order of an algorithm's queries: they keep sums, products and extremes."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from exactsearch.kernel.normalize import atoms, logic, sets, sums
from exactsearch.kernel.normalize.logic import TRUE, indicator
from exactsearch.kernel.normalize.substitution import opened, rebuild, substitute
from exactsearch.kernel.normalize.terms import ZERO, Poly, ProofError, Term, Value, add_up, multiply, poly
from exactsearch.prover import basics
from exactsearch.prover.pool import Pool, atoms_within, replace, subterms
from exactsearch.prover.rewriting import Reason, Rewrite, citing, defining, vector


@dataclass(frozen=True)
class Run:
    """An algorithm on one function. `order` is the term `a[f]`."""

    order: Term

    @property
    def algorithm(self) -> Term:
        return self.order.vector

    @property
    def function(self) -> Term:
        return sets.of_kind("vector", self.order.position)

    @property
    def functions(self) -> Term:
        return sets.indices(self.algorithm)

    @property
    def values(self) -> Term:
        return self.functions.points

    @property
    def has_numbered_values(self) -> bool:
        """Whether the values are 0 to m - 1, as the library has them."""
        return self.functions.points.op == "range" and self.functions.points.low == ZERO

    @property
    def is_on_all_functions(self) -> bool:
        return self.has_numbered_values and sets.domain_of(self.function) is self.functions

    @property
    def search(self) -> dict[str, Value]:
        """The givens with which the library's entries begin."""
        return {"n": self.functions.length, "m": self.functions.points.high, "a": self.algorithm}

    @property
    def trace(self) -> Term:
        return self.first_values(self.functions.length)

    def first_values(self, length: Poly) -> Term:
        k = sets.variable(sets.domain("range", ZERO, length))
        value = sets.entry(self.function, sets.entry(self.order, poly(k)))
        return sets.bag([sets.Piece((k,), TRUE, value)], ordered=True)

    @property
    def is_permutation(self) -> Reason:
        return citing("no_revisits", **self.search, f=sets.of_kind("vector", self.order.position))

    def leaves_out(self, point: Value, length: Poly) -> Poly:
        """The indicator that none of the first so many queries is about this point."""
        j = sets.variable(sets.domain("range", ZERO, length))
        return indicator(logic.every([j], logic.negate(sets.equal(sets.entry(self.order, poly(j)), point))))


@dataclass(frozen=True)
class Reading(Run):
    """The values of an `other` function, in the order of a run's queries."""

    other: Term

    @property
    def function(self) -> Term:
        return self.other

    @property
    def values(self) -> Term:
        return self.other.domain.points


def runs_in(x: Value) -> list[Run]:
    if not has_algorithms(x):
        return []
    rows = (part for part in subterms(x) if part.op == "entry" and part.type.kind == "vector")
    return [Run(row) for row in dict.fromkeys(rows) if _is_algorithm(row.vector)]


def has_algorithms(x: Value) -> bool:
    """Whether a variable in it, free or bound, is an algorithm or a vector of them."""
    if isinstance(x, Poly):
        return any(map(has_algorithms, x.atoms))
    if "has algorithms" not in x.memo:
        variables = {*x.free, *(v for part in subterms(x) for v in part.bound)}
        domains = {v.domain for v in variables if v.type.kind == "vector"}
        x.memo["has algorithms"] = any(part.op == "algorithms" for each in domains for part in subterms(each))
    return bool(x.memo["has algorithms"])


def _is_algorithm(x: Term) -> bool:
    where = sets.domain_of(x)
    return where is not None and where.op == "algorithms"


def mapped(x: Value, v: Term, swap: Callable[[Term], Value | None]) -> Any:
    """x with what `swap` gives for the outermost parts that it knows. Raises `ProofError` if v is left."""
    if v not in x.free:
        return x
    if isinstance(x, Poly):
        new = {atom: poly(mapped(atom, v, swap)) for atom in x.atoms}
        return add_up(multiply(atoms.whole_power(new[a], e) for a, e in m) * c for m, c in x.terms.items())
    if (swapped := swap(x)) is not None:
        return swapped
    if any(v in w.free for w in x.bound):
        raise ProofError("a domain depends on the variable")
    bound, arguments = opened(x)
    return rebuild(x, bound, [mapped(argument, v, swap) for argument in arguments])


@dataclass(frozen=True)
class Fold:
    """A sum, a product, an extreme or the indicator of an `all`, opened. Its `indices` are those of its
    variables that run over all the points.
    """

    binder: Term
    variables: tuple[Term, ...]
    arguments: Sequence[Any]
    indices: Sequence[Term]

    def entry(self, i: Term) -> Value:
        """What is folded for one value of an index."""
        body: Value = self.arguments[-1]
        if self.binder.op == "sum":
            return sums.summation([v for v in self.variables if v is not i], sets.number(body))
        return body

    def value(self, arguments: Sequence[Any]) -> Poly:
        folded = rebuild(self.binder, self.variables, list(arguments))
        return indicator(folded) if isinstance(folded, Term) else folded

    def permuted(self, i: Term, p: Term) -> Rewrite:
        """The same fold, with p[i] in the place of i."""
        moved = self.value([substitute(argument, {i: sets.entry(p, poly(i))}) for argument in self.arguments])
        entry = self.entry(i)
        givens: dict[str, Value] = {"n": i.domain.high, "p": p}
        if isinstance(entry, Term):
            passing = sets.set_from([sets.Piece((i,), entry, poly(i))])
            meanings = map(defining, [*moved.atoms, *self.value(self.arguments).atoms])
            return Rewrite(moved, [citing("permuted_points", **givens, t=passing), *meanings])
        x = vector(i, -entry if self.binder.op == "min" else entry)
        name = {"sum": "permuted_sum", "prod": "permuted_product"}.get(self.binder.op, "permuted_maximum")
        return Rewrite(moved, [citing(name, **givens, x=x)])


def fold_of(atom: Term, points: Term) -> Fold | None:
    binder = atom.condition if atom.op == "indicator" else atom
    if atom.op not in ("indicator", "sum", "prod", "max", "min") or binder.op not in (atom.op, "all"):
        return None
    if binder.op != "sum" and (len(binder.bound) > 1 or binder.args[:-1] not in ((), (TRUE,))):
        return None
    variables, arguments = opened(binder)
    free = [v for v in variables if not any(v in w.free for w in variables if w is not v)]
    return Fold(binder, variables, arguments, [v for v in free if v.domain is points])


def permutations(pool: Pool) -> None:
    """A permutation takes each value, and a fold over its entries is one over the points."""
    for p in _orders(pool):
        points = sets.indices(p)
        for i in [*basics.points(pool, points)[:3], *_values_sought(pool, p)]:
            pool.fact("permutation_onto", n=points.high, p=p, i=i)
        for t, end in itertools.product(_thresholds(pool, p), (ZERO, points.high - 1)):
            pool.fact("entry_in_a_set", n=points.high, p=p, t=t, i=end)
        for atom in [atom for atom in pool.atoms() if atom in pool.original and p.free <= atom.free]:
            fold = fold_of(atom, points) if pool.first_time("permuted", atom, p) else None
            for k in fold.indices if fold else ():
                if fold and (plain := _unpermuted(fold, k, p)) is not None:
                    for reason in plain.permuted(k, p).reasons:
                        pool.add(reason({}))
                    pool.original.update(plain.value(plain.arguments).atoms)


def _values_sought(pool: Pool, p: Term) -> list[Poly]:
    """Each c for which the goal counts the entries of p that are c."""
    tests = (x for formula in pool.goal for x in subterms(formula) if x.op == "==" and x.left.atoms)
    gaps = ((x.left, poly(a)) for x in tests for a in x.left.atoms if a.op == "entry" and a.vector is p)
    values = (c for gap, entry in gaps for c in (entry - gap, entry + gap))
    return [c for c in dict.fromkeys(values) if p not in c.free and c.free <= {*pool.variables()}][:2]


def _thresholds(pool: Pool, p: Term) -> list[Term]:
    """The sets of values beyond a threshold, among which the goal looks for an entry of p."""
    found, u = [], sets.variable(sets.indices(p))
    for x in [*pool.goal, *atoms_within(pool.goal)]:
        if x.op in ("all", "sum") and [k.domain for k in x.bound] == [u.domain]:
            (k,), (body,) = opened(x)
            counted = body.atom if x.op == "sum" else None
            test = logic.negate(body) if x.op == "all" else None
            test = counted.condition if counted is not None and counted.op == "indicator" else test
            if test is not None and test.op in (">", ">=") and p in test.free:
                test = replace(test, sets.entry(p, poly(k)).atom, poly(u))
                found += [sets.set_from([sets.Piece((u,), test, poly(u))])] if k not in test.free else []
    return found


def closed_sets(pool: Pool) -> None:
    """A function is in a closed set if a rearrangement of it is."""
    tests = [*pool.leaves("in"), *(x.condition for x in pool.leaves("not"))]
    listed = [x for x in tests if x.op == "in" and isinstance(x.member, Term) and x.member.op == "bag"]
    for p in _orders(pool) if listed else ():
        k = sets.variable(sets.indices(p))
        for f in (f for f in pool.variables() if f.domain.op == "tuples" and f.domain.points.op == "range"):
            moved = sets.bag([sets.Piece((k,), TRUE, sets.entry(f, sets.entry(p, poly(k))))], ordered=True)
            for F in (x.collection for x in listed if x.member is moved):
                pool.fact("rearranged_member", n=f.domain.length, m=f.domain.points.high, F=F, f=f, p=p)


def _unpermuted(fold: Fold, k: Term, p: Term) -> Fold | None:
    """The fold with k for p[k], if k stands nowhere else."""
    point, i = sets.entry(p, poly(k)).atom, sets.variable(k.domain)
    try:
        arguments = [mapped(x, k, lambda part: poly(i) if part is point else None) for x in fold.arguments]
    except ProofError:
        return None
    return Fold(fold.binder, fold.variables, [substitute(x, {i: poly(k)}) for x in arguments], fold.indices)


def _orders(pool: Pool) -> list[Term]:
    """The tuples at hand that are known to have each point once."""
    rows = [run.order for x in pool.formulas for run in runs_in(x) if run.order.free <= x.free]
    tuples = [p for p in pool.variables() if may_permute(p)]
    return [p for p in dict.fromkeys([*rows, *tuples]) if is_one_to_one(p) in pool.scope.known]


def may_permute(p: Term) -> bool:
    return p.domain.op == "tuples" and p.domain.points is sets.indices(p)


def is_one_to_one(p: Term) -> Term:
    j, k = sets.variable(sets.indices(p)), sets.variable(sets.indices(p))
    same = sets.equal(sets.entry(p, poly(j)), sets.entry(p, poly(k)))
    return logic.every([j, k], logic.either(sets.equal(poly(j), poly(k)), logic.negate(same)))
