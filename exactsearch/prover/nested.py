"""Closed forms for the sums that stand inside a function in another sum, as the masses in an entropy do."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from exactsearch.budget import OutOfBudget, current
from exactsearch.kernel.normalize import atoms, logic, sets, signs, sums
from exactsearch.kernel.normalize.logic import compare
from exactsearch.kernel.normalize.substitution import opened, substitute
from exactsearch.kernel.normalize.terms import ONE, ZERO, Poly, ProofError, Term, Value, poly
from exactsearch.kernel.proof import rules
from exactsearch.kernel.proof.scope import Scope
from exactsearch.prover import oracle, simplifying
from exactsearch.prover.arithmetic import have
from exactsearch.prover.expectations.identities import Identity, by_arithmetic, in_part, own_formulas
from exactsearch.prover.expectations.means import means
from exactsearch.prover.permuting import runs_in
from exactsearch.prover.pool import Pool, atoms_within, subterms
from exactsearch.prover.rewriting import (
    Renaming,
    Rewrite,
    citing,
    defining,
    renamed,
    renaming,
    restate,
    rewrite_sum,
    vector,
)
from exactsearch.prover.summing import without

WORK_FOR_A_CLOSED_FORM = 60_000

Restater = Callable[[Pool], None]


def restate_sums(restater: Restater, pool: Pool) -> None:
    """The restater is what would be done to such a sum if it stood alone."""
    for _ in range(simplifying.MAX_ROUNDS if pool.depth == 0 else 0):
        waiting = [atom for atom in atoms_within(pool.goal) if atom.op == "sum"]
        if not any([_restated(restater, pool, x) for x in waiting if pool.first_time("nested", x)]):  # noqa: C419
            return
        restater(pool)
        simplifying.repeat(pool, [_possible_terms, _by_outcomes], lambda atom: atom.op == "sum")


def _possible_terms(pool: Pool, variables: Sequence[Term], term: Poly) -> bool:
    """The log of a product leaves tests that its factors are not 0. A term that has a weight passes them."""
    for switch in (x for x in term.atoms if x.op == "indicator" and x.condition.op in ("==", ">")):
        tested, reasons = switch.condition.left.atom, [defining(switch)]
        if tested is None or not signs.atom_sign(tested):
            continue
        if tested not in term.atoms:  # it may be a mass, in which the weight is one term
            if tested.op != "sum" or len(tested.bound) != 1:
                continue
            (v,), (share,) = opened(tested)
            own = (sets.value_of(w) for w in variables if w.domain is v.domain and w in tested.free)
            w = next((w for w in own if {*substitute(share, {v: w}).atoms} <= {*term.atoms}), None)
            if w is None:
                continue
            reasons.append(citing("single_term", S=v.domain, x=vector(v, share), i=w))
        plain = without(term, switch) if switch.condition.op == ">" else ZERO
        return rewrite_sum(pool, variables, term, Rewrite(plain, reasons))
    return False


def _by_outcomes(pool: Pool, variables: Sequence[Term], term: Poly) -> bool:
    """The entropy of a variable beside such tuples is written with its law, and in the masses without."""
    total = sums.summation(variables, term)
    for mean in (x for x in means(total.atoms[0]) if len(x.others) == 1 and len(x.columns()) == 1):
        givens: dict[str, Value] = {
            "n": sets.size(mean.outcome.domain),
            "p": mean.p,
            "K": mean.others[0].domain,
        }
        reason = citing("entropy_of_a_law", **givens, X=next(iter(mean.columns())))
        shown = rules.instantiation_of(reason({})).shown
        others = [x for x in shown.left.atoms if x is not total.atom] if shown.op == "==" else []
        if len(others) == 1 and others[0] in atoms_within(pool.goal):
            return rewrite_sum(pool, (), total, Rewrite(poly(others[0]), [reason]))
    return False


def _restated(restater: Restater, pool: Pool, atom: Term) -> bool:
    variables, (term,) = opened(atom)
    for inner in filter(_may_be_simpler, atoms_within([logic.unreduced(term, ">")])):
        with suppress(ProofError):
            if (value := _closed_form(restater, pool, variables, inner)) is not None:
                identity = in_part(variables, term, *_use_of(restater, term, inner, value))
                if identity.prove(pool, {}):
                    restate(pool, poly(atom), identity.value)
                    return True
    return False


def _use_of(restater: Restater, term: Poly, inner: Term, value: Poly) -> tuple[Term, Identity]:
    """A part of the term, and its other form. A count that is evidently positive is at least 1."""
    switch = logic.indicator(compare(poly(inner), ">")).atom
    if switch is None or switch not in term.atoms or signs.sign(value) != signs.POSITIVE:
        return inner, Identity((), poly(inner), value, lambda pool, *_: _refute(restater, pool, pool.scope))

    def refute(pool: Pool, _: Poly, values: Renaming) -> bool:
        pool.scope.add(defining(switch)(values))
        equation = compare(renamed(poly(inner) - value, values), "==")
        if not have(pool.scope, equation, partial(_refute, restater, pool)):
            return False
        return by_arithmetic(pool, *oracle.evident_bounds(own_formulas(pool.scope)))

    return switch, Identity((), poly(switch), ONE, refute)


def _side_pool(pool: Pool, scope: Scope) -> Pool:
    """For what the scope supposes, with the hypotheses that have no sum."""
    plain = [f for f in pool.hypotheses if f not in pool.goal and not any(x.op == "sum" for x in subterms(f))]
    own = own_formulas(scope)
    side = Pool(scope, [f for f in own if f.op == "!="], [*own, *plain], pool.depth + 1, pool.tick)
    side.refute = pool.refute
    return side


def _refute(restater: Restater, pool: Pool, scope: Scope) -> bool:
    """The sum has its closed form, by the steps that found it."""
    restater(_side_pool(pool, scope))
    return bool(scope.contradiction) or pool.refute(scope)


def _may_be_simpler(atom: Term) -> bool:
    """Whether it is a sum over tuples, or the number of the integers that pass some comparisons, or of
    the points that a search leaves out.
    """
    if atom.op != "sum" or _is_over_tuples(atom):
        return atom.op == "sum"
    is_count = all(factor.op == "indicator" for factor in atom.body.atoms)
    return is_count and (bool(runs_in(atom)) or not any(x.op in ("entry", "in") for x in subterms(atom)))


def _is_over_tuples(atom: Term) -> bool:
    return any(v.domain.op == "tuples" for v in atom.bound)


def _closed_form(restater: Restater, pool: Pool, variables: Sequence[Term], inner: Term) -> Poly | None:
    """What becomes of the sum in the goal that it equals an unknown. Nothing of that search is kept."""
    own = [*variables, sets.variable(sets.interval())]
    indices, values = renaming(pool.scope, own)
    equation = compare(poly(indices[-1]) - renamed(poly(inner), values), "==")
    scope = rules.suppose(pool.scope, equation, indices)
    trial = _side_pool(pool, scope)
    whole = current()
    with suppress(OutOfBudget), whole.part(work=WORK_FOR_A_CLOSED_FORM):
        restater(trial)
    whole.check()
    if tuple(trial.goal) == trial.stated or [f.op for f in trial.goal] != ["!="]:
        return None
    rows = trial.goal[0].left.by_power(indices[-1])
    value = -rows.get(0, ZERO) * atoms.inverse(rows[1]) if set(rows) - {0} == {1} else None
    if value is None or any(x.op == "sum" and _is_over_tuples(x) for x in subterms(value)):
        return None
    back: dict[Term, Value] = {index: sets.value_of(v) for index, v in zip(indices, own, strict=True)}
    result: Poly = renamed(value, back)
    return result
