"""Groups of variables that are assumed to have the same joint law, as in a stationary process."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from exactsearch.kernel.normalize import logic, sets
from exactsearch.kernel.normalize.substitution import substitute
from exactsearch.kernel.normalize.terms import Poly, Term, Value, multiply, poly
from exactsearch.kernel.proof import rules
from exactsearch.kernel.proof.scope import Scope
from exactsearch.prover import basics
from exactsearch.prover.expectations.identities import (
    by_arithmetic,
    pointwise,
    ties,
)
from exactsearch.prover.information.bounds import Bound, of_instance
from exactsearch.prover.information.lemmas import Lemmas, equate_mirrors, opened_fully, with_witnesses
from exactsearch.prover.pool import Pool, function, subterms
from exactsearch.prover.rewriting import renaming

Columns = Mapping[Term, Poly]  # for each index of an assumption, the variable at `w` that has it as its value


def bounds(lemmas: Lemmas) -> Iterator[Bound]:
    """Each part of the one group has the entropy of the same part of the other."""
    groups = lemmas.groups
    for formula in lemmas.pool.hypotheses:
        indices, equation = opened_fully(formula)
        if not indices or equation.op != "==" or sorted(equation.left.terms.values()) != [-1, 1]:
            continue
        sides = list(filter(None, (_columns(lemmas, atom, indices) for atom in equation.left.atoms)))
        if len(sides) != 2 or len(equation.left.atoms) != 2:
            continue
        for count in range(1, len(indices) + 1):
            for kept in itertools.combinations(indices, count):
                first, second = ({k: side[k] for k in kept} for side in sides)
                x, y = (sum({groups.of_value(z) or 0 for z in side.values()}) for side in (first, second))
                across = multiply(
                    _is(substitute(second[k], {groups.w: poly(groups.v)}), first[k]) for k in kept
                )
                matrices = {"x": lemmas.matrix(x), "y": lemmas.matrix(y)}
                line = lemmas.instance("equal_laws", 1, e=function(across, groups.w, groups.v), **matrices)
                yield from of_instance(
                    lemmas, line, by=partial(_refute, lemmas, formula, indices, first, second)
                )


def _is(x: Poly, y: Poly) -> Poly:
    return logic.indicator(sets.equal(x, y))


def _columns(lemmas: Lemmas, atom: Term, indices: Sequence[Term]) -> Columns | None:
    """If the atom is the chance that some variables have the indices as their values."""
    event = lemmas.groups.term_of(atom)
    if event is None or len(event.atoms) != len(indices):
        return None
    found = {tie.atom: tie.value for factor in event.atoms for tie in ties(factor) if tie.atom in indices}
    is_plain = all(sets.domain_of(x) is k.domain for k, x in found.items())
    return found if is_plain and len(found) == len(indices) else None


def _refute(
    lemmas: Lemmas, formula: Term, indices: Sequence[Term], first: Columns, second: Columns, scope: Scope
) -> bool:
    """Two masses are supposed to differ at an outcome. The assumption is summed over its other indices."""
    groups, supposed = lemmas.groups, scope.supposed[-1].formula
    if not any(x.op == "sum" for x in subterms(supposed)):
        return pointwise(lemmas.pool, scope)
    pool = Pool(scope, [supposed], [], lemmas.pool.depth + 1, lemmas.pool.tick)
    pool.refute = lemmas.pool.refute
    basics.name_witnesses(pool)
    (named,) = pool.witnesses
    (outcome,) = named.formula.free - supposed.free
    for side in (first, second):
        values: dict[Term, Value] = {k: substitute(x, {groups.w: poly(outcome)}) for k, x in side.items()}
        known = _marginal(pool, formula, indices, values)
        for a, b in itertools.product(known.left.atoms if known else (), named.formula.left.atoms):
            equate_mirrors(pool, a, b)
    return by_arithmetic(pool) and with_witnesses(pool)


def _marginal(
    pool: Pool, formula: Term, indices: Sequence[Term], values: Mapping[Term, Value]
) -> Term | None:
    others, names = renaming(pool.scope, [k for k in indices if k not in values])
    formulas = [formula]
    for k in indices:
        formulas.append(substitute(formulas[-1].condition, {formulas[-1].bound[0]: {**values, **names}[k]}))
    equation = formulas.pop()
    if equation.op != "==":
        return None
    inner = rules.suppose(pool.scope, equation, others) if others else pool.scope
    for k, general in zip(indices, formulas, strict=True):
        inner.add(rules.instance(general, {**values, **names}[k]))
    return pool.scope.add(rules.termwise(inner, others, equation.left, "==")).formula if others else equation
