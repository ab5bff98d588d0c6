"""Instances of whole claims: at the values in scope, and the claim itself at a smaller size."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from typing import Any

from exactsearch.kernel.normalize import atoms, logic, sets, sums
from exactsearch.kernel.normalize.terms import Poly, ProofError, Term, Value, poly
from exactsearch.kernel.normalize.translate import Translator
from exactsearch.library.entries import UNIVERSE
from exactsearch.notation.domains import DistDomain, DistsDomain, MembersDomain
from exactsearch.notation.tree import Claim, Given
from exactsearch.prover import basics, oracle, summing
from exactsearch.prover.patterns import Entry
from exactsearch.prover.pool import Pool, function
from exactsearch.prover.pool import as_argument as as_argument

MAX_INSTANCES = 60
MAX_OUTRIGHT = 2


def _vectors(pool: Pool) -> list[Term]:
    """The vectors in scope, the rows in view, and the mixtures of each channel."""
    named = [v for v in pool.scope.names.values() if v.type.kind == "vector"]
    found = list(named)
    for A in (v for v in named if v.type.member.kind == "vector"):
        f = sets.variable(sets.indices(A)) if sets.indices(A).op in sets.FINITE else None
        if f is not None:
            found += [sets.entry(A, x) for x in basics.points(pool, f.args[0])]
            row = sets.entry(A, sets.value_of(f))
            i = sets.member(sets.indices(row))[0]
            weights = [
                sets.entry(D, sets.value_of(f)) for D in named if D.args[0] is sets.domain("dist", f.args[0])
            ]
            for weight in [*weights, atoms.inverse(sets.size(f.args[0]))]:
                found.append(
                    sets.table(
                        sets.indices(row), i, sums.summation([f], weight * sets.entry(row, sets.value_of(i)))
                    )
                )
    return found


def candidates(pool: Pool, given: Given, where: Term | None) -> list[Value]:
    named = sorted(pool.scope.names.values(), key=lambda v: v.data[0] != given.name)
    if where is None:
        return list(
            dict.fromkeys([*(view.domain for view in pool.views()), *map(sets.indices, _vectors(pool))])
        )
    if given.type.kind == "vector":
        fitting = [v for v in _vectors(pool) if v.type == given.type and sets.indices(v) is where.args[0]]
        if where.op == "dist":
            points = where.args[0]
            fitting.append(sets.table(points, sets.member(points)[0], atoms.inverse(sets.size(points))))
        return list(fitting)
    found: list[Value] = [sets.value_of(v) for v in named if v.type == given.type]
    if given.type.kind == "int":
        found += [sets.size(v) for v in named if v.type.kind == "set"]
    if given.type.kind == "real":
        found += [poly(a) for a in pool.atoms("sum", "entry") if a in pool.original]
    return [x for x in dict.fromkeys(found) if sets.contains(where, x) is not logic.FALSE]


def _assignments(
    pool: Pool, claim: Claim, rule: str, values: dict[str, Value], givens: list[Given]
) -> Iterator[dict[str, Value]]:
    if not givens:
        yield values
        return
    given, *rest = givens
    try:
        anything = rule == "fact" and UNIVERSE in given.args[0].free
        found = candidates(pool, given, None if anything else Translator(defined=True).domain(given, values))
    except ProofError:
        return
    for x in found:
        yield from _assignments(pool, claim, rule, values | {given.name: x}, rest)


def outright(entry: Entry, pool: Pool) -> None:
    """Try an entry at the first few values in scope, and keep the instances that bring in no sum.

    That finds a lemma of which the goal is one instance, even if its sums are too involved to match.
    """
    givens = [given for given in entry.claim.givens if given.name != UNIVERSE]
    present = {atom for atom in pool.original if atom.bound}

    def wanted(formula: Term) -> bool:
        own = {atom for atom in oracle.unknowns([formula]) if atom.bound}
        return len(own) > 1 and own <= present

    assignments = itertools.islice(_assignments(pool, entry.claim, entry.rule, {}, givens), MAX_INSTANCES)
    distinct = (values for values in assignments if len(set(values.values())) == len(values))
    for values in itertools.islice(distinct, MAX_OUTRIGHT):
        pool.apply(entry.claim, entry.rule, {name: as_argument(x) for name, x in values.items()}, (), wanted)


def at_values_in_scope(entry: Entry, pool: Pool) -> None:
    """Try an entry with no matching, and keep the instances that speak of the terms at hand."""
    claim, rule = entry.claim, entry.rule
    givens = [given for given in claim.givens if rule != "fact" or given.name != UNIVERSE]
    present = {a for a in pool.atoms() if a.op != "var" and a.free}

    def wanted(formula: Term) -> bool:
        found = {a for a in oracle.unknowns([formula]) if a.op != "var" and a.free}
        return not found or 2 * len(found & present) >= len(found)

    for values in itertools.islice(_assignments(pool, claim, rule, {}, givens), MAX_INSTANCES):
        pool.apply(claim, rule, {name: as_argument(x) for name, x in values.items()}, (), wanted)


def growing_size(pool: Pool, claim: Claim) -> Term | None:
    """The size that most of the sums, products and powers grow with, if an induction on it can work."""
    names = pool.scope.names
    if any(
        given.name not in names or isinstance(given.domain, DistDomain | DistsDomain | MembersDomain)
        for given in claim.givens
    ):
        return None
    growing = [a for a in pool.original if a.op in ("sum", "prod", "exp", "power", "factorial", "binomial")]
    sizes = [names[size] for size in claim.sizes if names[size].args[0].args[0].constant is not None]
    counts = {n: sum(n in _extent(atom) for atom in growing) for n in sizes}
    return max((n for n in sizes if counts[n]), key=counts.__getitem__, default=None)


def _extent(atom: Term) -> frozenset[Term]:
    """The variables that say how many terms or factors an atom has."""
    if atom.op == "exp":
        return frozenset(a for a in atom.args[0].atoms if a.op == "var")
    found: frozenset[Term] = (atom.bound[0] if atom.bound else atom.args[atom.op == "power"]).free
    return found


def induction(pool: Pool, claim: Claim, n: Term, bases: int) -> None:
    """The claim at n - 1, the last term of each sum, and the terms at the few least n."""
    names = pool.scope.names
    arguments: dict[str, Any] = {g.name: as_argument(sets.value_of(names[g.name])) for g in claim.givens}
    pool.apply(claim, "induction", arguments | {n.data[0]: function(poly(n) - 1)}, before=n)
    summing.last_terms(pool, n)
    if bases == 1:
        basics.unfold(pool)
    starts: list[Poly] = [n.args[0].args[0], *(poly(n) - f.args[0] for f in pool.hypotheses if f.op == ">=")]
    start = max(x.constant for x in starts if x.constant is not None)
    for atom in pool.atoms():
        indexed = atom.op != "entry" or n in atom.args[1].free
        if n in atom.free and atom.op not in ("var", "inverse", "abs", "indicator") and indexed:
            for step in range(bases):
                basics.equals_for_equals(pool, atom, n, poly(start + step))
