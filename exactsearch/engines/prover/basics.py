"""Lemmas from logic alone: definitions, witnesses, instances, and equals for equals."""

from __future__ import annotations

import itertools
import math
from fractions import Fraction

from exactsearch.engines.prover import oracle
from exactsearch.engines.prover.pool import Pool, parts, replace
from exactsearch.kernel.proof import definitions, logic, rules, sets, signs
from exactsearch.kernel.proof.atoms import inverse
from exactsearch.kernel.proof.printer import new_names
from exactsearch.kernel.proof.terms import Poly, Term, Value, poly

UNFOLDING = ("power", "factorial", "prod")


def _enclose(pool: Pool, atom: Term, digits: int) -> None:
    if (ends := definitions.constant_ends(poly(atom))) is not None:
        size = max(map(abs, ends))
        unit = Fraction(10) ** (
            len(str(math.floor(size))) - digits if size >= 1 else 1 - len(str(math.floor(1 / size))) - digits
        )
        low, high = (math.ceil(ends[0] / unit) - 1) * unit, (math.floor(ends[1] / unit) + 1) * unit
        pool.add(rules.enclose(poly(atom), poly(low), poly(high)))


def define(pool: Pool) -> None:
    """Name the witnesses that exist, and say what each atom means."""
    scope = pool.scope
    while formula := next(
        (
            f
            for f in scope.known
            if f.op == "any" and f in pool.leaves("any") and pool.first_time("obtain", f)
        ),
        None,
    ):
        line = rules.obtain(scope, formula, next(new_names(formula.bound[0].type.kind, scope.names)))
        pool.add(line)
        pool.witnesses.append(line)
        (pool.goal if formula in pool.goal else []).extend(logic.members("and", line.formula))
        pool.hypotheses += logic.members("and", line.formula)
        pool.original.update(pool.atoms())
    while waiting := pool.fresh(
        "define", "indicator", "abs", "inverse", "sqrt", "floor", "binomial", "entry", "ln", "exp"
    ):
        for atom in waiting:
            pool.add(rules.define(atom))
            if not atom.free and atom.op in ("ln", "exp", "sqrt"):
                _enclose(pool, atom, 3)


def unfold(pool: Pool) -> None:
    for atom in pool.fresh("unfold", *UNFOLDING):
        pool.add(rules.define(atom))
        _enclose(pool, atom, 3)


def sharpen(pool: Pool) -> None:
    for atom in pool.fresh("sharpen", "ln", "exp", "sqrt", "power"):
        _enclose(pool, atom, 9)


def extremes(pool: Pool) -> None:
    for atom in pool.fresh("extreme", "max", "min"):
        if atom in pool.original:
            pool.add(rules.define(atom))


def points(pool: Pool, where: Term) -> list[Value]:
    """Terms that may be members of a domain: the variables and indices that the formulas mention."""
    found: list[Value] = [sets.value_of(v) for v in pool.variables() if v.data[1] or v.args[0] is where]
    for atom in pool.atoms("entry"):
        while atom.op == "entry":
            found.append(atom.args[1])
            atom = atom.args[0]
    memberships = [*pool.leaves("in"), *(x.args[0] for x in pool.leaves("not"))]
    found += [x.args[0] for x in memberships if x.op == "in"]
    if where.op in ("subsets", "choose"):
        found += [v for v in pool.variables() if v.type == where.type.member]
    fitting = [x for x in dict.fromkeys(found) if sets.type_of(x) == where.type.member]
    exact = [x for x in fitting if sets.contains(where, x) is logic.TRUE]
    foreign = [
        x
        for x in fitting
        if x not in exact
        and (own := sets.domain_of(x))
        and own.op == "range"
        and own.free.isdisjoint(where.free)
        and where.free
    ]
    return [x for x in fitting if x not in foreign or not exact][:6]


def instances(pool: Pool) -> None:
    for _ in range(2):
        for formula in pool.leaves("all"):
            where = formula.bound[0].args[0]
            listed = sets.size(where).constant if where.op == "range" else None
            every = [where.args[0] + i for i in range(int(listed))] if listed and listed <= 6 else []
            for x in [*points(pool, where), *every]:
                if pool.first_time("instance", formula, x):
                    pool.add(rules.instance(formula, x))


def equals_for_equals(pool: Pool, target: Term, atom: Term, value: Poly) -> None:
    if target is not atom and pool.first_time("congruence", target, atom, value):
        v = rules.placeholder(poly(atom), value)
        term = replace(poly(target), atom, poly(v))
        if v in term.free and not any(a.op == "floor" and a.args[0] == poly(v) for a in term.atoms):
            pool.add(rules.congruence(v, term, poly(atom), value))


def congruences(pool: Pool) -> None:
    """Carry the equations among the hypotheses into the functions, and equal indices into the vectors."""
    equations = [x.args[0] for f in pool.hypotheses for x in oracle.leaves(f) if x.op == "=="]
    equations += [x.args[0] for x in pool.hypotheses if x.op == ">=" and signs.sign(-x.args[0])]
    for p in dict.fromkeys(equations):
        for atom in p.atoms:
            rows = p.by_power(atom)
            if max(rows) == 1 and signs.POSITIVE in (signs.sign(rows[1]), signs.sign(-rows[1])):
                value = (poly(atom) * rows[1] - p) * inverse(rows[1])
                for target in pool.atoms():
                    inside = atom in parts(target) or (
                        target.bound and atom in target.free and target in pool.original
                    )
                    if inside and target.op not in ("inverse", "abs", "indicator") and atom not in value.free:
                        equals_for_equals(pool, target, atom, value)
    entries = [a for a in pool.atoms("entry") if isinstance(a.args[1], Poly)]
    for a, b in itertools.combinations(entries[:10], 2):
        if (
            a.args[0] is b.args[0]
            and logic.compare(a.args[1] - b.args[1], "==") is not logic.FALSE
            and pool.first_time("entries", a, b)
        ):
            v = rules.placeholder(a.args[1], b.args[1])
            pool.add(rules.congruence(v, sets.entry(a.args[0], poly(v)), a.args[1], b.args[1]))
