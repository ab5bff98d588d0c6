"""Lemmas from logic alone: definitions, witnesses, instances, and equals for equals."""

from __future__ import annotations

import itertools
import math
from fractions import Fraction

from exactsearch.export.printer import new_names
from exactsearch.kernel.normalize import logic, sets, signs
from exactsearch.kernel.normalize.atoms import inverse
from exactsearch.kernel.normalize.substitution import can_stand_for
from exactsearch.kernel.normalize.terms import Poly, Term, Value, poly
from exactsearch.kernel.proof import rules
from exactsearch.kernel.proof.enclosure import constant_ends
from exactsearch.prover import oracle
from exactsearch.prover.pool import Pool, atoms_within, parts, replace, subterms

LIMIT = Fraction(10) ** 300
DEFINED = ("indicator", "abs", "inverse", "sqrt", "floor", "binomial", "entry", "ln", "exp")


def _enclose(pool: Pool, p: Poly, digits: int) -> None:
    """Bound a constant by rationals with this many significant digits."""
    ends = constant_ends(p)
    if ends is not None and 1 / LIMIT < (size := max(map(abs, ends))) < LIMIT:
        order = len(str(math.floor(size))) if size >= 1 else 1 - len(str(math.floor(1 / size)))
        unit = Fraction(10) ** (order - digits)
        low, high = (math.ceil(ends[0] / unit) - 1) * unit, (math.floor(ends[1] / unit) + 1) * unit
        pool.add(rules.enclose(p, poly(low), poly(high)))


def name_witnesses(pool: Pool) -> None:
    scope = pool.scope
    while waiting := [f for f in pool.leaves("any") if f in scope.known and pool.first_time("obtain", f)]:
        for formula in waiting:
            line = rules.obtain(scope, formula, next(new_names(formula.bound[0].type.kind, scope.names)))
            pool.add(line)
            pool.witnesses.append(line)
            pool.hypotheses += logic.members("and", line.formula)
            if formula in pool.goal:
                pool.goal += logic.members("and", line.formula)
            pool.original.update(atoms_within([line.formula]))


def define(pool: Pool) -> None:
    """Name the witnesses that exist, and say what each atom means."""
    name_witnesses(pool)
    for p in (x.args[0] for f in pool.goal for x in oracle.leaves(f) if x.op in logic.RELATIONS):
        if not p.free and pool.first_time("constant", p):
            _enclose(pool, p, 2)
    for atom in pool.fresh("define", "pi"):
        _enclose(pool, poly(atom), 3)
    while waiting := pool.fresh("define", *DEFINED):
        for atom in waiting:
            pool.add(rules.define(atom))
            if atom.op == "floor":
                _whole_power(pool, atom.argument.atom)
            if atom.op in ("ln", "exp", "sqrt"):
                _enclose(pool, poly(atom), 3)


def _whole_power(pool: Pool, power: Term | None) -> None:
    """A size such as 2^d has a floor round it, since it is not evident that it is an integer."""
    if power is not None and power.op == "power":
        pool.fact("whole_power", b=power.base, d=power.exponent)
    elif power is not None and power.op == "exp":
        for log in power.argument.atoms:
            if log.op == "ln" and list(rows := power.argument.by_power(log)) == [1]:
                pool.fact("whole_power", b=log.argument, d=rows[1])


def unfold(pool: Pool) -> None:
    """Unfold the recursive definitions, by one level each time."""
    for atom in pool.fresh("unfold", "power", "factorial", "prod"):
        line = rules.define(atom)
        pool.add(line)
        pool.original.update(a for a in atoms_within([line.formula]) if a.op == "ln")
        _enclose(pool, poly(atom), 3)


def sharpen(pool: Pool) -> None:
    """Bound each constant to a few more digits than any number in the hypotheses has."""
    sides = [x.left for f in pool.hypotheses for x in oracle.leaves(f) if x.op in logic.RELATIONS]
    bits = max((c.height_bits() for p in sides for c in p.terms.values()), default=0)
    for atom in pool.fresh("sharpen", "ln", "exp", "sqrt", "power", "pi"):
        _enclose(pool, poly(atom), min(max(9, bits // 3 + 3), 60))


def extremes(pool: Pool) -> None:
    """A maximum is attained, and bounds each member in view."""
    for atom in pool.atoms("max", "min"):
        members = any(v.args[0] is atom.bound[0].args[0] for formula in pool.goal for v in formula.free)
        if (atom in pool.original or members) and pool.first_time("extreme", atom):
            pool.add(rules.define(atom))


def points(pool: Pool, where: Term) -> list[Value]:
    """Terms that may be members of a domain: the variables and indices that the formulas mention."""
    found: list[Value] = [sets.value_of(v) for v in pool.variables() if v.data[1] or v.args[0] is where]
    for atom in pool.atoms("entry"):
        while atom.op == "entry":
            found.append(atom.args[1])
            atom = atom.args[0]
    if where.op == "tuples":  # a row of a vector, such as an order of queries, even if only a sum has it
        rows = (x for f in pool.hypotheses for x in subterms(f) if x.op == "entry" and x.free <= f.free)
        found += [x for x in rows if sets.domain_of(x) is where]
    memberships = [*pool.leaves("in"), *(x.args[0] for x in pool.leaves("not"))]
    found += [x.args[0] for x in memberships if x.op == "in"]
    if where.op in ("subsets", "choose"):
        found += [v for v in pool.variables() if v.type == where.type.member]
        found = [_written_out(x, where) for x in found]
    fitting = [x for x in dict.fromkeys(found) if sets.type_of(x) == where.type.member]
    if where.type.member.kind == "vector":
        fitting = [x for x in fitting if can_stand_for(sets.variable(where), x)]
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
    return [x for x in fitting if x not in foreign][:6]


def _written_out(x: Value, where: Term) -> Value:
    """A sum over a subset of part of a space has that part's test too, so an instance must have it."""
    known = sets.domain_of(x)
    if (
        known is None
        or known is where
        or known.op not in ("subsets", "choose")
        or known.points.op in sets.FINITE
    ):
        return x
    return sets.set_from(sets.pieces(x))


def _is_query(x: Term) -> bool:
    where = sets.domain_of(x.vector.vector) if x.op == "entry" and x.vector.op == "entry" else None
    return where is not None and where.op == "algorithms"


def _counts_steps(formula: Term) -> bool:
    """Whether a statement about all members is one about each step of a search."""
    if "counts steps" not in formula.memo:
        step = sets.value_of(formula.bound[0])
        formula.memo["counts steps"] = any(_is_query(x) and x.position == step for x in subterms(formula))
    return bool(formula.memo["counts steps"])


def instances(pool: Pool) -> None:
    for _ in range(2):
        for formula in pool.leaves("all"):
            where = formula.bound[0].args[0]
            listed = sets.size(where).constant if where.op == "range" else None
            every = [where.args[0] + i for i in range(int(listed))] if listed and listed <= 6 else []
            found = points(pool, where)
            if _counts_steps(formula):  # a query is a point, and is not the number of a step
                found = [x for x in found if not any(map(_is_query, subterms(x)))]
            for x in [*found, *every]:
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
