"""The tactics that work out sums over tuples, in turn, since each may leave a sum that another can do."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from exactsearch.kernel.normalize import sums
from exactsearch.kernel.normalize.terms import ZERO, Poly, ProofError, Term, poly
from exactsearch.kernel.proof import rules
from exactsearch.prover import best_values, nested, runs, sampling, shuffles, simplifying, traces
from exactsearch.prover.guide.replacing import solutions
from exactsearch.prover.nested import Restater
from exactsearch.prover.pool import Pool, atoms_within, subterms
from exactsearch.prover.rewriting import Rewrite, citing, rewrite_sum
from exactsearch.prover.samples import asked, events, hits, queries, tops

_SEARCHES = [sampling.by_position, traces.restate_sums, best_values.restate_sums, sampling.restate_sums]
_SEARCHES += [
    asked.restate_sums,
    queries.restate_sums,
    events.restate_sums,
    hits.restate_sums,
    tops.restate_sums,
]
_COUNTS = [simplifying.tuples_and_products, shuffles.restate_sums, shuffles.collisions, runs.lengths]

# An inequality may hold term by term as it stands, so for one these wait.
_EXACT_VALUES = [best_values.by_thresholds, sampling.shorter_sums, shuffles.places]


def _in_turn(pool: Pool, tactics: Sequence[Restater]) -> None:
    for _ in range(simplifying.MAX_ROUNDS):
        before = list(pool.hypotheses)
        for tactic in tactics:
            with suppress(ProofError):
                tactic(pool)
        if pool.hypotheses == before:
            return


def _is_equation(pool: Pool) -> bool:
    return any(formula.op == "!=" for formula in pool.goal)


def _simplest(pool: Pool) -> None:
    _in_turn(
        pool,
        [
            *_SEARCHES,
            *(_EXACT_VALUES if _is_equation(pool) else [sampling.shorter_sums_for_a_bound]),
            *_COUNTS,
        ],
    )


def of_searches(pool: Pool) -> None:
    _in_turn(pool, [*_SEARCHES, shuffles.restate_sums])


def of_inner_sums(pool: Pool) -> None:
    nested.restate_sums(_simplest, pool)


def of_all_sums(pool: Pool) -> None:
    _simplest(pool)
    of_inner_sums(pool)
    if pool.restated and _is_equation(pool):
        simplifying.repeat(pool, [_sum_of_powers], lambda atom: atom.op == "sum")
    _forget_tuples(pool)


def _sum_of_powers(pool: Pool, variables: Sequence[Term], term: Poly) -> bool:
    """The moments of a uniform value, as sums over permutations leave them."""
    i, where = variables[0], variables[0].domain
    if len(variables) > 1 or where.op != "range" or where.low != ZERO:
        return False
    for power in (power for power in (1, 2, 3) if term == poly(i) ** power):
        reason, total = citing("power_sums", power, n=where.high, x=ZERO), sums.summation(variables, term)
        for solution in solutions(rules.instantiation_of(reason({})).shown.left, list(total.atoms)):
            return rewrite_sum(pool, (), total, Rewrite(solution.value, [reason]))
    return False


def for_any_goal(pool: Pool) -> None:
    before = list(pool.hypotheses)
    _in_turn(pool, _EXACT_VALUES)
    if pool.hypotheses != before:
        _in_turn(pool, [*_SEARCHES, *_EXACT_VALUES, *_COUNTS])
        of_all_sums(pool)


def _has_tuples(formula: Term) -> bool:
    return any(v.domain.op == "tuples" for x in subterms(formula) if x.op == "sum" for v in x.bound)


def _forget_tuples(pool: Pool) -> None:
    """Once an equation has no sum over tuples, the lines that removed them only keep other tactics busy."""
    if pool.depth == 0 and _is_equation(pool) and not any(map(_has_tuples, pool.hypotheses)):
        used = [
            f for f in pool.formulas if _has_tuples(f) and any(x in pool.restated for x in atoms_within([f]))
        ]
        if used:
            pool.set_aside(*used)
