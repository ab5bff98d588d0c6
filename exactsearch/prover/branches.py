"""A sum whose term tests, or looks up, a value that was chosen by `if`, as one sum for each branch."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from exactsearch.kernel.normalize import logic
from exactsearch.kernel.normalize.terms import ONE, ZERO, Poly, Term, poly
from exactsearch.prover import simplifying
from exactsearch.prover.expectations.means import means
from exactsearch.prover.pool import Pool, atoms_within, replace
from exactsearch.prover.rewriting import Rewrite, congruent, defining, rewrite_sum


def restate_sums(pool: Pool) -> None:
    """Means over listed outcomes are left to the methods that take each outcome piece by piece."""
    simplifying.repeat(pool, [_by_branches], _has_a_branch)


def _has_a_branch(atom: Term) -> bool:
    is_listed = len(atom.bound) == 1 and any(means(atom))
    return atom.op == "sum" and not is_listed and bool(_switches(atom.body))


def _switches(term: Poly) -> list[Term]:
    """The indicators inside the comparisons and the positions of a term's factors."""
    inner: list[Term] = []
    for factor in term.atoms:
        if factor.op == "indicator" and factor.condition.op in (*logic.RELATIONS, "in"):
            inner += atoms_within([factor.condition])
        elif factor.op == "entry":
            inner += atoms_within([logic.unreduced(poly(factor), ">=")])
    return [atom for atom in inner if atom.op == "indicator"]


def _by_branches(pool: Pool, variables: Sequence[Term], term: Poly) -> bool:
    switch = _switches(term)[0]
    at = partial(replace, term, switch)
    value = poly(switch) * at(ONE) + (1 - poly(switch)) * at(ZERO)
    reasons = [defining(switch), *(congruent(at, poly(switch), bit) for bit in (ZERO, ONE))]
    return rewrite_sum(pool, variables, term, Rewrite(value, reasons))
