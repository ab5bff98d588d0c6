"""The cases in which a goal is linear in its entropies."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from exactsearch.export.entropies import is_entropy, masses_compared, mean_of
from exactsearch.kernel.normalize import logic
from exactsearch.kernel.normalize.terms import ZERO, Poly, Term, poly
from exactsearch.kernel.proof import rules
from exactsearch.kernel.proof.rules import COMBINABLE, Product
from exactsearch.kernel.proof.scope import Scope
from exactsearch.prover import oracle
from exactsearch.prover.arithmetic import have, open_cases, resolved, split
from exactsearch.prover.information.lemmas import by_instances
from exactsearch.prover.information.restating import not_yet_shown, replace_goal, solved_for
from exactsearch.prover.information.searching import briefly
from exactsearch.prover.pool import Pool, atoms_within, subterms

WORK_FOR_A_SIGN = 6_000

Solver = Callable[[Pool], bool]


def probabilities_in(formulas: Sequence[Term]) -> Term | None:
    """Those of the outcomes, if the formulas have an entropy or deny a Markov chain."""
    denied = [x for formula in formulas for x in oracle.leaves(formula) if x.op == "any"]
    denied = [x for x in denied if logic.negate(x) not in formulas]
    found = [
        *filter(is_entropy, atoms_within(formulas)),
        *(mass for x in denied for mass in masses_compared(x)),
    ]
    return next((mean[0] for atom in found if (mean := mean_of(atom))), None)


def by_cases(pool: Pool, solve: Solver) -> bool:
    """An equation is proved as two inequalities, a chain link by link, and a `max` for each of its values."""
    scope = pool.scope
    if scope.contradiction:
        return True
    pool.hypotheses = [x for formula in pool.hypotheses for x in resolved(scope, formula)]
    about_entropies = [x for x in not_yet_shown(pool) if probabilities_in([x])]
    for formula in about_entropies:
        if formula.op in ("or", "!=") and open_cases(scope, formula):
            return split(scope, open_cases(scope, formula)[0], partial(_in_case, pool, solve, None))
    piecewise = [atom for atom in oracle.unknowns(about_entropies) if atom.op in ("indicator", "abs")]
    for atom in piecewise:
        if probabilities_in([logic.unreduced(poly(atom), ">")]):
            return _by_pieces(pool, solve, atom)
    for formula in (x for x in about_entropies or not_yet_shown(pool) if x.op in COMBINABLE):
        for atom in formula.left.atoms:
            rows = formula.left.by_power(atom) if atom.op == "inverse" else {}
            if set(rows) in ({1}, {0, 1}) and (
                not about_entropies or any(map(is_entropy, subterms(rows[1] * poly(atom))))
            ):
                return _by_sign(pool, solve, formula, atom)
    return solve(pool) or (bool(piecewise) and _by_pieces(pool, solve, piecewise[0]))


def _by_pieces(pool: Pool, solve: Solver, atom: Term) -> bool:
    case = atom.condition if atom.op == "indicator" else logic.compare(atom.argument, ">=")
    return split(pool.scope, case, partial(_in_case, pool, solve, atom))


def _within(pool: Pool, scope: Scope, hypotheses: Sequence[Term]) -> Pool:
    inner = Pool(scope, [], hypotheses, pool.depth, pool.tick)
    inner.refute = pool.refute
    return inner


def _in_case(pool: Pool, solve: Solver, decided: Term | None, scope: Scope, new: list[Term]) -> bool:
    """The case gives the atom that is `decided` one of its two values."""
    inner = _within(pool, scope, [*pool.hypotheses, *new])
    if decided is not None:
        meaning = scope.add(rules.define(decided)).formula
        equations = (x for x in oracle.leaves(meaning) if x.op == "==" and x in scope.known)
        solved_for(inner, decided, next((x for x in equations if decided in x.left.atoms), None))
        if decided in oracle.unknowns(x for x in inner.hypotheses if probabilities_in([x])):
            return scope.contradiction is not None
    return by_cases(inner, solve)


def _by_sign(pool: Pool, solve: Solver, formula: Term, inverse: Term) -> bool:
    """A comparison is multiplied by its divisor. The sign for which that fails must be impossible."""
    scope, rows = pool.scope, formula.left.by_power(inverse)
    is_one = poly(inverse) * inverse.argument - 1

    def cleared(divisor: Poly, inner: Scope) -> bool:
        inner.add(rules.define(inverse))
        nonzero = logic.compare(divisor, "!=")
        if not have(inner, nonzero, pool.refute):
            return False
        side = 1 if divisor == inverse.argument else -1
        products = [
            Product(poly(1), [(formula.left, formula.op), (divisor, ">")]),
            Product(rows.get(1, ZERO) * -side, [(is_one, "==")]),
        ]
        new = [inner.add(rules.combine(inner, products)).formula, logic.compare(divisor, ">")]
        return by_cases(
            _within(pool, inner, [*(x for x in pool.hypotheses if x is not formula), *new]), solve
        )

    divisors = [inverse.argument, -inverse.argument]
    for divisor in divisors:
        if logic.compare(divisor, ">") in scope.known:
            return cleared(divisor, scope)
    for x in divisors:  # the case of an impossible sign would have every bound tried on it
        have(scope, logic.compare(-x, ">="), partial(briefly, pool.refute, work=WORK_FOR_A_SIGN))
    left = [x for x in divisors if not have(scope, logic.compare(-x, ">="), partial(cleared, x))]
    if len(left) == 1:
        have(scope, logic.compare(-left[0], ">="), pool.refute)
    return scope.contradiction is not None


def rule_out_infinities(pool: Pool, supports: Sequence[Term]) -> None:
    """A goal about a divergence has a case in which that is infinite, which an assumption may exclude."""
    known = [x for x in pool.hypotheses if x.op == "all" and not any(y.op == "sum" for y in subterms(x))]
    known += supports
    constrained = {v for x in known for v in x.free if v.type.kind == "vector"}
    leaves = dict.fromkeys(x for formula in pool.goal if formula.op == "or" for x in oracle.leaves(formula))

    for case in (x if x.op == "all" else logic.negate(x) for x in leaves if x.op in ("all", "any")):
        if case.free & constrained and have(pool.scope, case, partial(by_instances, pool, known)):
            pool.add_known(case)
            pool.hypotheses.append(case)
    for formula in [x for x in pool.goal if x.op == "or" and constrained]:
        parts = resolved(pool.scope, formula)
        if parts != [formula]:
            replace_goal(pool, formula, parts)
