"""An event of probability 1 holds at each possible outcome, and one of probability 0 at none."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from exactsearch.export.entropies import Groups, mean_of
from exactsearch.kernel.normalize import logic, sets
from exactsearch.kernel.normalize.logic import compare
from exactsearch.kernel.normalize.substitution import substitute
from exactsearch.kernel.normalize.terms import ONE, ZERO, Poly, Term, from_monomial
from exactsearch.kernel.proof import rules
from exactsearch.prover import basics
from exactsearch.prover.information.lemmas import Lemmas
from exactsearch.prover.pool import Pool


class Sure(NamedTuple):
    """By the `formula`, `hit` is 1 at each possible outcome, which `surely` says."""

    formula: Term
    groups: Groups
    hit: Poly
    surely: Term

    def event_at(self, w: Term) -> Term:
        hit: Poly = substitute(self.hit, {self.groups.w: sets.value_of(w)})
        if hit.atom is not None:
            return hit.atom.condition
        missed = (1 - hit).atom
        if missed is not None:
            return logic.negate(missed.condition)
        if len(hit.terms) == 1:
            return logic.both(*(atom.condition for atom in hit.atoms))
        return compare(hit - 1, "==")


def events(pool: Pool) -> Iterator[Sure]:
    """Those among the hypotheses. Each is added to the scope."""
    for formula in [f for f in pool.hypotheses if f.op in ("==", ">=") and f not in pool.goal]:
        found = [mean for atom in formula.left.atoms if (mean := mean_of(atom)) is not None]
        if not found or len(found) != len(formula.left.atoms):
            continue
        groups = Groups(found[0][0])
        if (hit := sure_event(formula, groups)) is None:
            continue
        lemmas = Lemmas(pool, groups)
        line = lemmas.instance("_surely", hit=lemmas.vector(hit))
        if lemmas.conclude(line):
            yield Sure(formula, groups, hit, rules.instantiation_of(line).shown)


def sure_event(formula: Term, groups: Groups) -> Poly | None:
    """Its indicator at the outcome w, if the formula says that the mean of that is 1."""
    term = ZERO
    for m, c in formula.left.terms.items():
        atom = from_monomial(m).atom
        mean = mean_of(atom) if atom is not None else None
        if atom is None or mean is None:
            term += from_monomial(m, c)
        else:
            term += substitute(mean[1], {atom.bound[0]: sets.value_of(groups.w)}) * c
    if any(atom.op != "indicator" for atom in term.atoms):
        return None
    options = [ONE + term, ONE - term] if formula.op == "==" else [ONE + term]
    return next((hit for hit in options if hit * hit == hit), None)


def at_a_witness(pool: Pool) -> None:
    """For a goal about each possible outcome, as that a conditional mean may be divided by."""
    domains = [formula.bound[0].domain for formula in pool.goal if formula.op == "any"]
    for sure in [sure for sure in events(pool) if sure.groups.outcomes in domains] if domains else ():
        basics.name_witnesses(pool)
        pool.add_known(sure.surely)
        for w in (v for v in pool.variables() if v.domain is sure.groups.outcomes):
            pool.add(rules.instance(sure.surely, sets.value_of(w)))
