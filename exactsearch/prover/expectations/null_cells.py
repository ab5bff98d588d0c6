"""A sure event about variables with few values rules out some cells, and so ties their indicators together.

If surely T0 <= T1, the product of the two bits is T0 in every mean.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from exactsearch.kernel.normalize import logic, sets
from exactsearch.kernel.normalize.substitution import substitute
from exactsearch.kernel.normalize.terms import ZERO, Poly, Term, from_monomial, multiply, poly
from exactsearch.kernel.proof import rules
from exactsearch.prover.arithmetic import Arithmetic
from exactsearch.prover.expectations.identities import Identity, own_formulas
from exactsearch.prover.expectations.laws import Few, by_few_values, few_values
from exactsearch.prover.expectations.means import columns_at, means, with_entries
from exactsearch.prover.expectations.sure import Sure, events
from exactsearch.prover.pool import Pool, atoms_within
from exactsearch.prover.rewriting import Renaming, renamed
from exactsearch.prover.summing import without

MAX_CELLS = 16


class NullCells(NamedTuple):
    """At a possible outcome, each product of indicators in `forms` has that simpler form."""

    sure: Sure
    variables: Sequence[Few]
    forms: dict[Poly, Poly]

    def rule(self, atom: Term) -> Identity | None:
        w = self.sure.groups.w
        levels = {x for few in self.variables for level in few.levels() for x in level.atoms}
        for mean in (mean for mean in means(atom) if mean.p is self.sure.groups.p):
            term = substitute(mean.term, {mean.outcome: sets.value_of(w)})
            own = [x for x in term.atoms if x in levels]
            if (form := self.forms.get(multiply(map(poly, own)))) is not None:
                weight = sets.entry(mean.p, sets.value_of(w))
                after = weight * without(term, *own) * form
                return Identity([*mean.others, w], weight * term, after, self._refute)
        return None

    def _refute(self, pool: Pool, difference: Poly, names: Renaming) -> bool:
        return by_few_values(self.variables, pool, difference, names, partial(self._is_null, names))

    def _is_null(self, names: Renaming, pool: Pool) -> bool:
        scope, hit = pool.scope, renamed(self.sure.hit, names)
        entries = {x for few in self.variables for x in renamed(poly(few.entry), names).atoms}
        values = [f for f in scope.known if f.op == "==" and entries.issuperset(f.left.atoms)]
        scope.add(rules.instance(self.sure.surely, names[self.sure.groups.w]))
        for test in _tests_in(hit):
            scope.add(rules.define(test))
        return Arithmetic(pool.tick).settle(scope, [*own_formulas(scope), *values, self.sure.surely])


def _tests_in(x: Poly) -> list[Term]:
    return [a for a in atoms_within([logic.unreduced(x, ">")]) if a.op in ("indicator", "abs")]


def null_cells(pool: Pool) -> Iterator[NullCells]:
    for sure in events(pool):
        entries = list(columns_at(sure.hit, sure.groups.w).values())
        variables = list(filter(None, (few_values(pool.hypotheses, x) for x in entries)))
        are_few = len(variables) == len(entries) and math.prod(len(x.values) for x in variables) <= MAX_CELLS
        if are_few and (forms := _solved(list(_impossible(sure, variables)))):
            yield NullCells(sure, variables, forms)


def _impossible(sure: Sure, variables: Sequence[Few]) -> Iterator[Poly]:
    for cell in itertools.product(*(zip(few.values, few.levels(), strict=True) for few in variables)):
        values = {few.entry: value for few, (value, _) in zip(variables, cell, strict=True)}
        if with_entries(sure.hit, dict(values)) == ZERO:
            yield multiply(level for _, level in cell)


def _solved(zeros: list[Poly]) -> dict[Poly, Poly]:
    """Gaussian elimination, of the longest product first."""
    forms = {}
    while zeros:
        zero = zeros.pop()
        lead = max(zero.terms, key=lambda m: (len(m), from_monomial(m).key))
        if lead:
            zero *= 1 / zero.terms[lead]
            forms[from_monomial(lead)] = from_monomial(lead) - zero
            zeros = [x - zero * x.terms[lead] if lead in x.terms else x for x in zeros]
    return forms
