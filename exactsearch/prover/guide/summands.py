"""The terms of a goal's sums. The normal form multiplies a sum out, so the written ones are kept too."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from exactsearch.kernel.normalize import logic, sets, sums
from exactsearch.kernel.normalize.extended import extended
from exactsearch.kernel.normalize.substitution import opened, substitute
from exactsearch.kernel.normalize.terms import Poly, ProofError, Term, Value
from exactsearch.kernel.normalize.translate import Translator
from exactsearch.notation.tree import Expr
from exactsearch.prover import summing
from exactsearch.prover.pool import Pool, views


class Summand(NamedTuple):
    variables: tuple[Term, ...]
    term: Poly

    @property
    def total(self) -> Poly:
        return sums.summation(self.variables, self.term)

    @property
    def domains(self) -> tuple[Term, ...]:
        return tuple(v.domain for v in self.variables)

    @property
    def key(self) -> Term:
        """The same for two that differ only in the names of their variables."""
        return sets.bag([sets.Piece(self.variables, logic.TRUE, self.term)], False)

    def at(self, variables: Sequence[Term]) -> Poly:
        term: Poly = substitute(
            self.term, dict(zip(self.variables, map(sets.value_of, variables), strict=True))
        )
        return term


class _Listening(Translator):
    def __init__(self) -> None:
        super().__init__(defined=True)
        self.summands: list[Summand] = []

    def _fold_sum(self, entries: Sequence[sets.Piece]) -> Value:
        for piece in entries:
            if piece.variables:
                term = logic.indicator(piece.guard) * extended(piece.element).finite
                self.summands.append(Summand(piece.variables, term))
        return super()._fold_sum(entries)


def written_in(expressions: Iterable[Expr], names: Mapping[str, Value]) -> list[Summand]:
    """An inner sum keeps the variables of those around it. An expression with other names is passed over."""
    translate = _Listening()
    for expression in expressions:
        if expression.free <= names.keys():
            with suppress(ProofError):
                translate(expression, names)
    return translate.summands


def _in_scope(summand: Summand, pool: Pool) -> Iterator[Summand]:
    """At each choice, for the variables of the sums around it, of variables in scope with their domains."""
    known = list(pool.scope.names.values())
    loose = [v for v in summand.key.free if v not in known]
    if any(not v.free.isdisjoint(loose) for v in summand.variables):
        return
    choices = [[w for w in known if w.domain is v.domain] for v in loose]
    for chosen in itertools.islice(itertools.product(*choices), 4):
        values = dict(zip(loose, map(sets.value_of, chosen), strict=True))
        yield Summand(summand.variables, substitute(summand.term, values))


def gathered(p: Poly) -> Iterator[tuple[Summand, Poly]]:
    """A number as one sum and a rest, in each way that its sums can share their variables."""
    for variables, bodies in itertools.islice(summing.aligned([a for a in p.atoms if a.op == "sum"]), 6):
        term, rest = summing.under_one_sum(p, bodies)
        yield Summand(variables, term), rest


def summands_of(pool: Pool, wanted: Sequence[Term], written: Sequence[Summand]) -> list[Summand]:
    """Those whose sums have a wanted atom: as written, in normal form, and by their outer variable alone."""
    options = [each for summand in written for each in _in_scope(summand, pool)]
    for atom in wanted:
        if atom.op == "sum":
            variables, (body,) = opened(atom)
            options.append(Summand(variables, body))
            options += [Summand((view.variable,), view.body) for view in views(atom)]
    distinct = {summand.key: summand for summand in options}
    return [summand for summand in distinct.values() if not set(summand.total.atoms).isdisjoint(wanted)]


def masses_at(pool: Pool, variables: Sequence[Term]) -> list[Poly]:
    """Weights on these variables whose total is 1."""
    if len(variables) != 1:
        return []
    (v,) = variables
    return [mass.at(sets.value_of(v)) for mass in summing.masses(pool) if mass.domain is v.domain]


def varying_part(p: Poly, variables: Sequence[Term]) -> Poly:
    """Without the factor that is the same in all terms of the sum."""
    return p.content(lambda atom: atom.free.isdisjoint(variables))[2]
