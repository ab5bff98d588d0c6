"""The rest of the search, as a help with what is only likely to be true."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

import numpy as np
from flint import fmpq

from exactsearch.budget import OutOfBudget, current
from exactsearch.export.entropies import is_entropy
from exactsearch.kernel.normalize import atoms, logic, sets
from exactsearch.kernel.normalize.substitution import substitute
from exactsearch.kernel.normalize.terms import Poly, ProofError, Term, poly
from exactsearch.kernel.proof.scope import Scope
from exactsearch.prover.arithmetic import Tactic
from exactsearch.prover.attempts import Hopeless
from exactsearch.prover.expectations.identities import own_formulas
from exactsearch.prover.guide.floats import Unguided
from exactsearch.prover.guide.samples import sampled
from exactsearch.prover.information.laws import stated_laws
from exactsearch.prover.information.lemmas import Lemmas
from exactsearch.prover.pool import subterms

ROUNDING = fmpq(1, 10**9)
WORK_FOR_A_GUESS = 50_000
WORK_FOR_A_REMAINDER = 250_000


def briefly(refute: Tactic, scope: Scope, work: int = WORK_FOR_A_GUESS) -> bool:
    whole = current()
    with suppress(OutOfBudget, Hopeless, ProofError), whole.part(work=work):
        return refute(scope)
    whole.check()
    return False


def plainly(lemmas: Lemmas, scope: Scope) -> bool:
    """The search is told only the plain hypotheses, with those of the present case."""
    root, before = lemmas.root, lemmas.root.hypotheses
    root.hypotheses = list(dict.fromkeys([*plain_hypotheses(lemmas.within(root)), *plain_hypotheses(lemmas)]))
    try:
        return root.refute(scope)
    finally:
        root.hypotheses = before


def afresh(lemmas: Lemmas, scope: Scope, work: int = WORK_FOR_A_REMAINDER) -> bool:
    """A goal with no entropy gets all the methods that a claim's own goal does, for a while."""
    goal, assumed = own_formulas(scope), dict.fromkeys([*lemmas.root.hypotheses, *lemmas.pool.hypotheses])
    free = logic.both(*goal).free
    columns = set(lemmas.groups.columns(logic.both(*goal)))

    def bears(formula: Term) -> bool:
        """What is said of other variables would only distract."""
        if lemmas.groups.p not in formula.free:
            return True
        is_new = lemmas.groups.p not in free or any(map(is_entropy, subterms(formula)))
        return not is_new and columns.issuperset(lemmas.groups.columns(formula))

    known = list(filter(bears, assumed))
    return briefly(lambda inner: lemmas.root.afresh(inner, goal, known), scope, work)


def plain_hypotheses(lemmas: Lemmas) -> list[Term]:
    """The hypotheses that have no entropy, no mass and no law."""
    groups = lemmas.groups

    def is_plain(formula: Term) -> bool:
        sums = (x for x in subterms(formula) if x.op == "sum" and groups.p in x.free)
        nested = (y for x in sums for y in subterms(x.body) if y.op == "sum" and groups.p in y.free)
        is_at_each = formula.op == "all" and formula.bound[0].domain is groups.outcomes
        has_mass = is_at_each and any(x.op == "sum" and groups.p in x.free for x in subterms(formula))
        return not (any(nested) or has_mass or stated_laws([formula], groups))

    return [x for x in lemmas.pool.hypotheses if is_plain(x)]


def _own_chances(lemmas: Lemmas) -> Iterator[Term]:
    """That each value which is drawn has a positive chance."""
    groups = lemmas.groups
    is_impossible = logic.compare(sets.entry(groups.p, poly(groups.w)), "==")
    for law in stated_laws(lemmas.pool.hypotheses, groups):
        if law.chance.atom is not None and law.chance.atom.op == "entry":
            is_positive = logic.compare(substitute(law.chance, {law.k: law.x}), ">")
            yield logic.every([groups.w], logic.either(is_impossible, is_positive))


def seems_true(lemmas: Lemmas, margin: Poly) -> bool | None:
    """Whether it is never seen to be negative, at points that need not have the assumed laws; None if there
    are no such points, or they may mislead. It may be read at the outcome `w`.
    """
    if logic.compare(margin, ">=") is logic.FALSE:
        return False
    outcome = [lemmas.groups.w] if lemmas.groups.w in margin.free else []
    extent = logic.every(outcome, logic.unreduced(atoms.absolute(margin), ">="))
    context = [*plain_hypotheses(lemmas), *(_own_chances(lemmas) if lemmas.groups.p in margin.free else ())]
    formulas = [*(x for x in context if not x.free.isdisjoint(margin.free)), extent]
    used = margin.free.union(*(formula.free for formula in formulas))
    used = used.union(*(v.free for v in used))
    samples = sampled([v for v in lemmas.scope.names.values() if v in used], formulas)
    unmet = samples is not None and set(samples.unmet) - {extent}
    has_equation = any((x.condition if x.op == "all" else x).op == "==" for x in formulas)
    with suppress(Unguided):
        if samples is not None and not np.isnan((samples := samples.over(outcome)).values(margin)).all():
            if has_equation and margin.terms and not np.nan_to_num(samples.values(margin)).any():
                return None  # as where only the smallest sizes meet an equation
            return samples.supports(margin + ROUNDING) or (None if unmet else False)
    return None
