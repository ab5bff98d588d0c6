"""Variables with few values, such as bits, cut the outcomes into cells, whose chances are the unknowns."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator
from functools import partial

from exactsearch.export.entropies import is_entropy
from exactsearch.kernel.normalize import logic, sets, signs, sums
from exactsearch.kernel.normalize.logic import compare
from exactsearch.kernel.normalize.terms import ONE, ZERO, Poly, multiply, poly
from exactsearch.kernel.proof import rules
from exactsearch.prover import oracle
from exactsearch.prover.expectations import conditioning, fractions, spread, tactic
from exactsearch.prover.expectations.independence import independences
from exactsearch.prover.expectations.laws import Few, few_values, value_by_value
from exactsearch.prover.expectations.means import Mean, means
from exactsearch.prover.expectations.null_cells import null_cells
from exactsearch.prover.pool import Pool, atoms_within, parts
from exactsearch.prover.rewriting import prove_sign, restate
from exactsearch.prover.summing import without

MAX_CELLS = 16  # of the variables in one mean


def _discrete(pool: Pool, mean: Mean) -> list[Few]:
    return list(filter(None, (few_values(pool.hypotheses, entry) for entry in mean.columns().values())))


def applies(pool: Pool) -> bool:
    """Whether the goal compares means, of which some read such a variable, and none a conditional mean."""
    own = [atom for atom in atoms_within(pool.goal) if atom.bound]
    found = [next(means(atom), None) for atom in own]
    if conditioning.reads_conditional_means(pool.goal):
        return False
    if not all(found) or any(is_entropy(x) or len(x.bound) > 1 for x in own):
        return False
    entries = [entry for mean in found if mean is not None for entry in mean.columns().values()]
    is_plain = all(entry.type.is_number for entry in entries)  # no random function, as a search has
    return is_plain and any(few_values(pool.hypotheses, entry) for entry in entries)


def stages(pool: Pool) -> list[list[Callable[[Pool], None]]]:
    """A goal that is linear in the means, as that a condition has some chance, seldom needs independence."""
    comparisons = (x for formula in pool.goal for x in oracle.leaves(formula) if x.op in logic.RELATIONS)
    monomials = [m for x in comparisons for m in x.left.terms if m]
    is_linear = all(len(m) == 1 and m[0][0].op != "inverse" for m in monomials)
    certain = partial(spread.sure_events, simplify=False)
    if is_linear:
        return [[certain, tactic.few_values, signs_of_cells], [_by_values], [signs_of_cells], [_joint_cells]]
    tests = [x for atom in atoms_within(pool.goal) if atom.bound for x in atom.body.atoms]
    if any(null_cells(pool)) or any(y.op == "indicator" for x in tests for y in parts(x)):
        return [[_in_possible_cells, certain, _by_values], [signs_of_cells]]
    return [[certain, _by_independence], [_by_values], [signs_of_cells], [_joint_cells]]


def _in_possible_cells(pool: Pool) -> None:
    """Many means then cancel, before independence is used on any."""
    fractions.clear(pool)
    tactic.few_values(pool, *(cells.rule for cells in null_cells(pool)))


def _by_independence(pool: Pool, *more: tactic.Rule) -> None:
    """Where what is given has few values, a conditional mean is one given an event."""
    tactic.simplest_means(pool, conditioning.pinned, *more)
    fractions.clear(pool)


def _by_values(pool: Pool) -> None:
    _by_independence(pool, partial(value_by_value, pool.hypotheses))


def open_divisor(pool: Pool) -> Poly | None:
    """A chance by which the goal divides, and which may or may not be 0."""
    chances = (
        x.argument for x in oracle.unknowns(pool.goal) if x.op == "inverse" and x.argument.atoms[0].bound
    )
    decided = pool.scope.known.keys() | pool.scope.refuted.keys()
    return next((x for x in chances if compare(x, "==") not in decided), None)


def without_divisors(pool: Pool) -> None:
    """The inverse of 0 is 0."""
    for inverse in (x for x in oracle.unknowns(pool.goal) if x.op == "inverse"):
        if compare(inverse.argument, "==") in pool.scope.known:
            pool.scope.add(rules.define(inverse))
            restate(pool, poly(inverse), ZERO)
    fractions.clear(pool)


def _joint_cells(pool: Pool) -> None:
    """An independence may bear on a goal in which no mean has both variables, through the cells of all."""
    found = [mean for atom in atoms_within(pool.goal) for mean in means(atom) if not mean.others]
    if not found or not any(independences(pool.hypotheses)):
        return
    w, p = found[0].outcome, found[0].p
    columns = dict.fromkeys(X for mean in found if mean.p is p for X in mean.columns())
    entries = (x for X in columns for x in poly(sets.entry(X, sets.value_of(w))).atoms)
    levels = [few.levels() for few in filter(None, (few_values(pool.hypotheses, x) for x in entries))]
    cells = [found[0].weight * multiply(cell) for cell in itertools.product(*levels)]
    if len(cells) <= MAX_CELLS and all(len(_discrete(pool, mean)) < len(levels) for mean in found):
        for cell in cells:
            spread.learn(pool, prove_sign(pool, [w], cell, ">=", []))
        _by_values(pool)


def signs_of_cells(pool: Pool) -> None:
    """No cell has a negative probability, and a variable keeps to its range in each, or vanishes with it."""
    for equation in (compare(poly(old) - new, "==") for old, new in pool.restated.items()):
        if equation in pool.scope.known and any(len(m) > 1 for m in equation.left.terms):
            pool.add_known(equation)  # the cells' chances may have a mean that independence has removed
    found = (mean for atom in atoms_within(pool.in_view()) for mean in means(atom))
    for mean in (mean for mean in found if not mean.others and pool.first_time("cells", mean.value)):
        levels = [few.levels() for few in _discrete(pool, mean)]
        rest = without(mean.term, *(atom for own in levels for atom in own[0].atoms))
        cells = [mean.weight * multiply(cell) for cell in itertools.product(*levels)]
        for cell in cells if len(cells) <= MAX_CELLS else []:
            chance = sums.summation([mean.outcome], cell)
            if rest != ONE and any(compare(x, "==") in pool.scope.known for x in (chance, -chance)):
                pool.termwise([mean.outcome], cell * rest, "==")
                continue
            for gap in _gaps(rest):
                pool.termwise([mean.outcome], cell * gap)


def _gaps(x: Poly) -> Iterator[Poly]:
    if signs.sign(x):
        yield x
    for bound in signs.bounds(x.atom) if x.atom is not None else ():
        yield (x - bound.value) * bound.side
