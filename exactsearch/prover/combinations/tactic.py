"""The goals that this method is for, and the proof from the steps that it has found.

Sums that differ only in the names and order of their indices are one atom, so changing the order of summation
takes no step.
"""

from __future__ import annotations

from functools import partial

from exactsearch.kernel.normalize import signs, sums
from exactsearch.kernel.normalize.logic import TRUE, compare
from exactsearch.kernel.normalize.terms import Poly, Term, poly
from exactsearch.kernel.proof import rules
from exactsearch.kernel.proof.rules import Product
from exactsearch.kernel.proof.scope import Scope
from exactsearch.prover import basics
from exactsearch.prover.arithmetic import have
from exactsearch.prover.combinations.frontier import Frontier
from exactsearch.prover.combinations.gaps import Gaps
from exactsearch.prover.combinations.knowledge import Gap
from exactsearch.prover.combinations.steps import Step
from exactsearch.prover.expectations import fractions
from exactsearch.prover.expectations.estimates import places
from exactsearch.prover.expectations.identities import by_arithmetic, within
from exactsearch.prover.information.programme import nonnegative_solution
from exactsearch.prover.pool import Pool, subterms
from exactsearch.prover.rewriting import Renaming, renamed, renaming, summed

MAX_MONOMIALS = 16  # of a goal


def applies(pool: Pool) -> bool:
    return any(map(_is_polynomial, pool.goal))


def is_promising(pool: Pool) -> bool:
    """Whether it has more than squares to work with. Those alone are left to the library, whose lemmas make
    a shorter proof.
    """
    parts = [x for formula in pool.in_view() for x in subterms(formula)]
    if any(x.op == "prod" or (x.op == "power" and x.exponent.atoms) for x in parts):
        return False  # it has independent draws, so the methods for samples come first
    choices = (x.position.atom for x in parts if x.op == "entry" and isinstance(x.position, Poly))
    has_choice = any(x is not None and x.op == "entry" for x in choices)
    return has_choice or any(x.op in ("all", "abs", "max", "min", "indicator") for x in parts)


def _is_polynomial(supposed: Term) -> bool:
    """Whether it compares sums of which no step would have to open a log, a product or a conditional mean."""
    if supposed.op not in (">", "!=") or len(supposed.left.terms) > MAX_MONOMIALS:
        return False
    totals = [x for x in subterms(supposed) if x.op == "sum"]
    factors = (x for total in totals for x in total.body.atoms)
    return bool(totals) and not any(x.op in ("ln", "prod") or _divides_by_a_sum(x) for x in factors)


def _divides_by_a_sum(atom: Term) -> bool:
    return atom.op == "inverse" and any(x.op == "sum" for x in subterms(atom))


def refute(pool: Pool) -> bool:
    fractions.clear(pool)
    for supposed in filter(_is_polynomial, pool.goal):
        known = [supposed, *_attained(pool, supposed)]
        goals = _goals(supposed)
        if all(_show(pool, goal) for goal in goals):
            sizes = (rules.define(atom) for atom in supposed.left.atoms if atom.op == "abs")
            known += [pool.scope.add(line).formula for line in sizes]
            return by_arithmetic(pool, *known, *(compare(goal, ">=") for goal in goals))
    return False


def _attained(pool: Pool, supposed: Term) -> list[Term]:
    """A maximum that is to be bounded from above is one of its members. These equations say so."""
    before = len(pool.hypotheses)
    for place in places(pool):
        if place.supposed is supposed and place.atom.op == ("max" if place.side > 0 else "min"):
            pool.add(rules.define(place.atom))
            basics.name_witnesses(pool)
    return [formula for formula in pool.hypotheses[before:] if formula.op == "=="]


def _goals(supposed: Term) -> list[Poly]:
    """An equation is two inequalities, and so is an upper bound on a size."""
    goals = [-supposed.left, supposed.left] if supposed.op == "!=" else [-supposed.left]
    for size in [atom for atom in supposed.left.atoms if atom.op == "abs"] if supposed.op == ">" else ():
        rows = supposed.left.by_power(size)
        if set(rows) <= {0, 1} and signs.sign(rows[1]):
            goals = [
                goal + rows[1] * (poly(size) - size.argument * side) for goal in goals for side in (1, -1)
            ]
    return goals


def _show(pool: Pool, goal: Poly) -> bool:
    """Add that the goal is not negative. Floats only choose the steps; their weights are found exactly."""
    frontier = Frontier(Gaps(pool, goal), goal)
    while (chosen := frontier.solution()) is not None:
        totals = list(chosen)
        failed = next((total for total in totals if not _prove(pool, chosen[total])), None)
        if failed is not None:
            frontier.withdraw(failed)
            continue
        weights = nonnegative_solution([total.terms for total in totals], goal.terms)
        if weights is None:
            return False
        used = {totals[place]: poly(weight) for place, weight in weights.items()}
        pool.add(rules.combine(pool.scope, [Product(x, [(t, chosen[t].relation)]) for t, x in used.items()]))
        return True
    return not goal.terms


def _prove(pool: Pool, step: Step) -> bool:
    indices, values = renaming(pool.scope, step.variables)
    term = renamed(step.term, values)
    if compare(sums.summation(indices, term), step.relation) in (TRUE, *pool.scope.known):
        return True
    inner = rules.suppose(pool.scope, compare(term, step.relation), indices)
    factors = [(renamed(gap.value, values), gap.relation) for gap in step.gaps]
    for factor, gap in zip(factors, step.gaps, strict=True):
        if not have(inner, compare(*factor), partial(_by_lines, pool, gap, values)):
            return False
    if not inner.contradiction:
        product = Product(renamed(step.weight, values), factors, renamed(step.root, values))
        inner.add(rules.combine(inner, [product]))
    if not by_arithmetic(within(pool, inner)):
        return False
    pool.add(summed(inner, indices, term, step.relation))
    return True


def _by_lines(pool: Pool, gap: Gap, values: Renaming, scope: Scope) -> bool:
    """They and the supposition are named, since an outer scope may have had them first."""
    known = [line.formula for line in (*scope.supposed, *map(scope.add, gap.lines(values)))]
    source = renamed(gap.source, values)
    return by_arithmetic(within(pool, scope), *known, *([source] if source in scope.known else []))
