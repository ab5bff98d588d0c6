"""The entropies of variables with a few fixed values, such as bits, written out cell by cell."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from functools import partial

from exactsearch.export.entropies import members
from exactsearch.kernel.normalize import atoms, logic, sets
from exactsearch.kernel.normalize.terms import ONE, ZERO, Poly, Term, add_up, multiply, poly
from exactsearch.kernel.proof import rules
from exactsearch.kernel.proof.rules import COMBINABLE, Product
from exactsearch.kernel.proof.scope import Scope
from exactsearch.prover import basics, calculus, oracle, products
from exactsearch.prover.arithmetic import Arithmetic, have
from exactsearch.prover.expectations.identities import (
    Identity,
    both_ways,
    multiple_of_zero,
    within,
)
from exactsearch.prover.expectations.independence import independences
from exactsearch.prover.expectations.laws import Few, by_few_values, few_values, value_by_value
from exactsearch.prover.expectations.means import columns_at, with_entries
from exactsearch.prover.information import nonlinear, searching
from exactsearch.prover.information.alphabets import events
from exactsearch.prover.information.bounds import concluded
from exactsearch.prover.information.laws import Laws
from exactsearch.prover.information.lemmas import Lemmas
from exactsearch.prover.information.restating import replace_goal, solved_for
from exactsearch.prover.pool import Pool, atoms_within, subterms
from exactsearch.prover.rewriting import Renaming, renamed

MAX_CELLS = 12  # of the declared variables in a goal
MAX_FREE_CELLS = 4  # of those among them whose laws are not assumed
WORK = 150_000


def refute(laws: Laws, goal: Sequence[Term]) -> bool:
    """The goal becomes one about the chances of the cells."""
    lemmas, groups = laws.lemmas, laws.groups
    entries = columns_at(groups.same(groups.made_of(logic.both(*goal))), groups.w).values()
    found = [few_values(lemmas.pool.hypotheses, entry) for entry in entries]
    fews, drawn = list(filter(None, found)), {law.x for law in laws.laws}
    free = [few for few in fews if poly(few.entry) not in drawn]
    is_small = _cells(fews) <= MAX_CELLS and _cells(free) <= MAX_FREE_CELLS
    if not (goal and found and all(found) and is_small):
        return False
    others = [x for x in lemmas.pool.hypotheses if not any(map(groups.of_entropy, atoms_within([x])))]
    pool = Pool(lemmas.scope, goal, others, 0, lemmas.pool.tick)
    pool.refute = lemmas.pool.refute
    return searching.briefly(partial(_refute, Laws(lemmas.within(pool), laws.laws), fews), pool.scope, WORK)


def _cells(fews: Sequence[Few]) -> int:
    return math.prod(len(few.values) for few in fews)


def _refute(laws: Laws, fews: Sequence[Few], scope: Scope) -> bool:
    lemmas, pool, table = laws.lemmas, laws.lemmas.pool, Table(laws, fews)
    for atom in (x for x in atoms_within(pool.goal) if x.op == "sum" and not laws.groups.of_entropy(x)):
        solved_for(pool, atom, logic.compare(poly(atom) - table.value(poly(atom)), "=="))
    goal = []
    for formula in (x for x in pool.goal if x.op in COMBINABLE):
        value = table.value(formula.left)
        products = [Product(ONE, [(formula.left, formula.op)]), Product(-ONE, [(formula.left - value, "==")])]
        goal.append(scope.add(rules.combine(scope, products)).formula if value != formula.left else formula)
    if scope.contradiction or any(map(laws.groups.of_entropy, atoms_within(goal))):
        return scope.contradiction is not None
    known = [x for x in pool.hypotheses if x.op in logic.RELATIONS and x not in pool.goal]
    last = Pool(scope, goal, known, 0, pool.tick)
    last.refute = pool.refute
    return by_calculus(lemmas.within(last))


class Table:
    """Works out means and entropies from the laws and the independences that are assumed."""

    def __init__(self, laws: Laws, fews: Sequence[Few]) -> None:
        self._laws, self._fews = laws, fews
        self._lemmas, self._groups, self._pool = laws.lemmas, laws.groups, laws.lemmas.pool
        self._values: dict[Term, Poly] = {}

    def value(self, x: Poly) -> Poly:
        """The scope is told that it equals x."""
        value, losses = x, []
        for atom in (atom for atom in x.atoms if atom.op == "sum"):
            if atom not in self._values:
                self._values[atom] = self._worked_out(atom)
            new = _with_value(value, atom, self._values[atom])
            gap = poly(atom) - self._values[atom]
            losses += [(products.division(value - new, gap)[0], gap)] if gap.terms else []
            value = new
        if losses:
            multiple_of_zero(self._pool.scope, *losses)
        return value

    def _worked_out(self, atom: Term) -> Poly:
        group = self._groups.of_entropy(atom)
        simpler = self._simpler(atom) if group is None else self._entropy(group)
        if simpler is None:
            return poly(atom)
        both_ways(self._pool.scope, poly(atom) - simpler)
        if group is not None or (value := self.value(simpler)) == simpler:
            return simpler
        multiple_of_zero(self._pool.scope, (ONE, poly(atom) - simpler), (ONE, simpler - value))
        return value

    def _simpler(self, atom: Term) -> Poly | None:
        """Value by value, or by the law of the last variable, or as a product."""
        hypotheses = self._pool.hypotheses
        identity = value_by_value(hypotheses, atom)
        if identity is None and (steps := self._laws.steps_for(atom)):
            return self._groups.mean(steps[0].after) if self._laws.follow(steps[:1]) else None
        identity = identity or next(
            filter(None, (x.decoupled(atom) for x in independences(hypotheses))), None
        )
        return identity.value if identity is not None and identity.prove(self._pool, {}) else None

    def _entropy(self, group: int) -> Poly | None:
        """Minus the group's entropy, as a sum over its values."""
        groups, lemmas = self._groups, self._lemmas
        numbers = [x for x in map(groups.value, members(group)) if isinstance(x, Poly)]
        if not len(numbers) == group.bit_count() <= 3:
            return None
        numbers += [ZERO] * (3 - len(numbers))
        fews = [few for few in self._fews if any(few.entry in list(subterms(x)) for x in numbers)]
        cells = (
            dict(zip((x.entry for x in fews), cell, strict=True))
            for cell in itertools.product(*(x.values for x in fews))
        )
        classes = dict.fromkeys(tuple(with_entries(x, dict(cell)) for x in numbers) for cell in cells)
        if any(x.constant is None for each in classes for x in each):
            return None
        log, columns = (
            atoms.ln(groups.mass(group)),
            dict(zip("xyz", map(lemmas.vector, numbers), strict=True)),
        )
        left, zeros, total = ONE, [], ZERO
        for each in classes:
            test = multiply(
                logic.indicator(logic.compare(x - k, "==")) for x, k in zip(numbers, each, strict=True)
            )
            chance = self.value(groups.mean(test))
            both_ways(self._pool.scope, groups.mean(test) - chance)
            if not lemmas.conclude(
                lemmas.instance(
                    "_one_class", 1, chance=chance, **columns, **dict(zip("ijk", each, strict=True))
                )
            ):
                return None
            left, total = left - test, total + chance * atoms.ln(chance, nonzero=True)
            zeros.append(groups.mean(test * log) - chance * atoms.ln(chance, nonzero=True))
        weight = sets.entry(groups.p, poly(groups.w)) * log
        if not Identity([groups.w], left * weight, ZERO, partial(_by_cases, fews, left, weight)).prove(
            self._pool, {}
        ):
            return None
        zeros.append(groups.mean(left * log))
        for zero in zeros:
            both_ways(self._pool.scope, zero)
        multiple_of_zero(self._pool.scope, *((ONE, zero) for zero in zeros))
        return total


def _with_value(x: Poly, atom: Term, value: Poly) -> Poly:
    return add_up(c * value**e for e, c in x.by_power(atom).items())


def _by_cases(
    fews: Sequence[Few], zero: Poly, factor: Poly, pool: Pool, product: Poly, names: Renaming
) -> bool:
    """A product vanishes since its first factor does at each value."""
    zero, factor = renamed(zero, names), renamed(factor, names)
    is_zero = have(
        pool.scope,
        logic.compare(zero, "=="),
        lambda inner: by_few_values(fews, within(pool, inner), zero, names),
    )
    return is_zero and multiple_of_zero(pool.scope, (factor, zero))


def by_calculus(lemmas: Lemmas) -> bool:
    """For a goal in which each mean is only a parameter."""
    pool = lemmas.pool
    for event in list(events(lemmas)):
        pool.hypotheses += filter(
            None, [concluded(lemmas, lemmas.instance("_hits", hit=lemmas.vector(event)))]
        )
    for log in [x for x in atoms_within(pool.goal) if x.op == "ln" and x.free]:
        _as_logs_of_factors(lemmas, log)
    logs = [x for x in atoms_within(pool.goal) if x.op == "ln"]
    for x in (log.argument for log in logs if atoms.ln(1 - log.argument).atom in logs):
        pool.add(lemmas.instance("pinsker_for_a_fair_coin", x=x))
        pool.add(lemmas.instance("binary_entropy_bounds", x=x))
    basics.define(pool)
    formulas = [*pool.hypotheses, *(x for x in pool.formulas if x not in pool.hypotheses)]
    if oracle.ask(formulas + oracle.evident_bounds(formulas)).core is None or not Arithmetic(
        pool.tick
    ).settle(pool.scope, formulas):
        calculus.refute(pool)
    return pool.scope.contradiction is not None


def _as_logs_of_factors(lemmas: Lemmas, log: Term) -> None:
    """Where the goal has `x * ln(x)` for a product x."""
    pool, x = lemmas.pool, log.argument
    factors = products.factors(x)
    if sum(e for _, e in factors) < 2:
        return
    product = multiply(factor**e for factor, e in factors)
    scale = products.division(x, product)[0]
    logs = atoms.ln(scale) + add_up(atoms.ln(factor) * e for factor, e in factors)
    rest, known = x, []
    for factor in [factor for factor, e in factors for _ in range(e)]:
        other = products.division(rest, factor)[0]
        known.append(pool.scope.add(lemmas.instance("_log_of_factors", x=factor, y=other)).formula)
        rest = other
    for formula in list(pool.goal):
        rows = formula.left.by_power(log) if formula.op in logic.RELATIONS else {}
        if set(rows) == {0, 1} and not products.division(rows[1], x)[1].terms:
            restated = logic.compare(rows[0] + rows[1] * logs, formula.op)
            tests = [x for x in atoms_within(known) if x.op == "indicator"]
            if nonlinear.follows(pool, restated, [formula, *known], tests):
                replace_goal(pool, formula, [restated])
