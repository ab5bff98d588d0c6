"""The search outwards from a goal's monomials, and the linear programme that weighs the steps it finds.

Each step cancels a monomial of the goal, and leaves others to be cancelled in turn. Sums that differ only in
the names and order of their indices are one atom, so changing the order of summation takes no step.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial

from flint import fmpq

from exactsearch.kernel.normalize import signs, sums
from exactsearch.kernel.normalize.logic import compare
from exactsearch.kernel.normalize.terms import Monomial, Poly, ProofError, Term, poly
from exactsearch.kernel.proof import rules
from exactsearch.kernel.proof.rules import Product
from exactsearch.kernel.proof.scope import Line, Scope
from exactsearch.prover.arithmetic import have
from exactsearch.prover.combinations.gaps import Gaps, lines_for
from exactsearch.prover.combinations.steps import Step, steps
from exactsearch.prover.expectations import fractions
from exactsearch.prover.expectations.identities import by_arithmetic, within
from exactsearch.prover.information.programme import nonnegative_solution
from exactsearch.prover.pool import Pool, subterms
from exactsearch.prover.rewriting import renamed, renaming, summed

MAX_ROUNDS = 5
GAPS_IN_A_STEP = (1, 3)  # at most, in a first search and in a second
MAX_STEPS = 400
MAX_INDICES = 5  # of a monomial's sums, all told
MAX_MONOMIALS = 16  # of a goal


def applies(pool: Pool) -> bool:
    return any(map(_is_polynomial, pool.goal))


def _is_polynomial(supposed: Term) -> bool:
    """Whether it compares sums of which no step would have to open a log, a product or a conditional mean."""
    if supposed.op not in (">", "!=") or len(supposed.left.terms) > MAX_MONOMIALS:
        return False
    totals = [atom for atom in supposed.left.atoms if atom.op == "sum"]
    factors = (x for total in totals for x in total.body.atoms)
    return bool(totals) and not any(x.op in ("ln", "prod") or _divides_by_a_sum(x) for x in factors)


def _divides_by_a_sum(atom: Term) -> bool:
    return atom.op == "inverse" and any(x.op == "sum" for x in subterms(atom))


def refute(pool: Pool) -> bool:
    """An equation is two inequalities."""
    fractions.clear(pool)
    for supposed in filter(_is_polynomial, pool.goal):
        sides = [-supposed.left, supposed.left] if supposed.op == "!=" else [-supposed.left]
        if all(_show(pool, side) for side in sides):
            return by_arithmetic(pool, supposed, *(compare(side, ">=") for side in sides))
    return False


def _show(pool: Pool, goal: Poly) -> bool:
    """Add that the goal is not negative."""
    for columns in (each for most in GAPS_IN_A_STEP for each in _rounds(pool, goal, most)):
        totals = list(columns)
        monomials = dict.fromkeys(m for total in (goal, *totals) for m in total.terms)
        slack = [{m: fmpq(1)} for m in monomials if signs.monomial_sign(m)]
        weights = nonnegative_solution([*(total.terms for total in totals), *slack], goal.terms)
        if weights is None:
            continue
        used = {totals[place]: poly(weight) for place, weight in weights.items() if place < len(totals)}
        if not all(_prove(pool, columns[total]) for total in used):
            return False
        products = [Product(weight, [(total, columns[total].relation)]) for total, weight in used.items()]
        rest = goal - rules.Combine(products).total()[0]
        pool.add(rules.combine(pool.scope, [*products, Product(rest, [])]))
        return True
    return False


def _rounds(pool: Pool, goal: Poly, most: int) -> Iterator[dict[Poly, Step]]:
    """Ever more steps, by their totals."""
    gaps, columns = Gaps(pool, goal), dict[Poly, Step]()
    waiting = _sided(goal)
    seen = set(waiting)
    for _ in range(MAX_ROUNDS):
        later: list[tuple[Monomial, int]] = []
        for m, side in waiting:
            for total, step in _totals(gaps, m, side, most) if len(columns) < MAX_STEPS else ():
                pool.tick()
                if total not in columns:
                    columns[total] = step
                    later += [x for x in _sided(-total) if x not in seen and x[0] != m]
                    seen.update(later)
        yield columns
        if not (waiting := later) or len(columns) >= MAX_STEPS:
            return


def _sided(p: Poly) -> list[tuple[Monomial, int]]:
    small = ((m, c) for m, c in p.terms.items() if sum(len(x.bound) * e for x, e in m) <= MAX_INDICES)
    return [(m, 1 if c > 0 else -1) for m, c in small]


def _totals(gaps: Gaps, m: Monomial, side: int, most: int) -> Iterator[tuple[Poly, Step]]:
    with suppress(ProofError):
        for step in steps(gaps, m, side, most):
            if (total := sums.summation(step.variables, step.term)).terms:
                yield total, step


def _prove(pool: Pool, step: Step) -> bool:
    indices, values = renaming(pool.scope, step.variables)
    term = renamed(step.term, values)
    inner = rules.suppose(pool.scope, compare(term, step.relation), indices)
    factors = [(renamed(gap.value, values), gap.relation) for gap in step.gaps]
    for factor, gap in zip(factors, step.gaps, strict=True):
        if not have(inner, compare(*factor), partial(_by_lines, pool, lines_for(gap, values))):
            return False
    if not inner.contradiction:
        product = Product(renamed(step.weight, values), factors, renamed(step.root, values))
        inner.add(rules.combine(inner, [product]))
    if not by_arithmetic(within(pool, inner)):
        return False
    pool.add(summed(inner, indices, term, step.relation))
    return True


def _by_lines(pool: Pool, lines: Iterable[Line], scope: Scope) -> bool:
    """They and the supposition are named, since an outer scope may have had them first."""
    known = [*scope.supposed, *map(scope.add, lines)]
    return by_arithmetic(within(pool, scope), *(line.formula for line in known))
