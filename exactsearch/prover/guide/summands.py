"""The terms of a goal's sums. The normal form multiplies a sum out, so the written ones are kept too."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from exactsearch.kernel.normalize import logic, sets, signs, sums
from exactsearch.kernel.normalize.extended import extended
from exactsearch.kernel.normalize.substitution import opened, substitute
from exactsearch.kernel.normalize.terms import ZERO, Poly, ProofError, Term, Value, poly
from exactsearch.kernel.normalize.translate import Translator
from exactsearch.notation.tree import Expr
from exactsearch.prover import oracle, summing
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


class Writing(NamedTuple):
    """The `summands` of the sums in some expressions, where an inner sum keeps the variables of those around
    it; and their comparisons `gathered` as one sum and a rest.
    """

    summands: list[Summand]
    gathered: list[tuple[Summand, Poly]]


class _Listening(Translator):
    """Reads each sum that is inside no other's scope as a new variable, so that nothing multiplies it out."""

    def __init__(self, names: Mapping[str, Value]) -> None:
        super().__init__(defined=True)
        self._outer = {v for value in names.values() for v in value.free}
        self.summands: list[Summand] = []
        self.sums: dict[Term, Summand] = {}

    def expanded(self, p: Poly) -> Poly:
        value: Poly = substitute(p, {z: self.sums[z].total for z in p.free if z in self.sums})
        return value

    def _fold_count(self, entries: Sequence[sets.Piece]) -> Poly:
        return sets.number(self._fold_sum([p._replace(element=logic.indicator(p.element)) for p in entries]))

    def _fold_sum(self, entries: Sequence[sets.Piece]) -> Value:
        return super()._fold_sum([self._heard(piece) if piece.variables else piece for piece in entries])

    def _heard(self, piece: sets.Piece) -> sets.Piece:
        term = self.expanded(logic.indicator(piece.guard) * extended(piece.element).finite)
        summand = Summand(piece.variables, term)
        self.summands.append(summand)
        if not summand.key.free <= self._outer or not any(atom.bound for atom in summand.total.atoms):
            return piece
        z = sets.variable(sets.interval(whole=signs.is_whole(term)))
        self.sums[z] = summand
        return sets.single(poly(z))

    def gatherings(self, p: Poly) -> Iterator[tuple[Summand, Poly]]:
        """Of two sums that are multiplied, either may be the one that is taken term by term."""
        linear = [z for z in p.atoms if z in self.sums and max(p.by_power(z)) == 1]
        for lead in linear:
            variables, term, rest = self.sums[lead].variables, ZERO, p
            for z in dict.fromkeys([lead, *linear]):
                if self.sums[z].domains == self.sums[lead].domains:
                    slope = rest.by_power(z).get(1, ZERO)
                    term, rest = (
                        term + self.expanded(slope) * self.sums[z].at(variables),
                        rest - slope * poly(z),
                    )
            yield Summand(variables, term), self.expanded(rest)


def written_in(expressions: Iterable[Expr], names: Mapping[str, Value]) -> Writing:
    """An expression with other names is passed over."""
    translate = _Listening(names)
    gatherings: dict[Term, tuple[Summand, Poly]] = {}
    for expression in expressions:
        if expression.free <= names.keys():
            with suppress(ProofError):
                for literal in oracle.leaves(translate(expression, names)):
                    for summand, rest in (
                        translate.gatherings(literal.left) if literal.op in logic.RELATIONS else ()
                    ):
                        gatherings[summand.key] = summand, rest
    return Writing(translate.summands, list(gatherings.values()))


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


def gathered(p: Poly, writing: Writing) -> Iterator[tuple[Summand, Poly]]:
    """A number, or a positive multiple, as one sum and a rest: as it was written, and in each way that its
    sums can share their variables.
    """
    for (summand, rest), side in itertools.product(writing.gathered, (1, -1)):
        if logic.compare((summand.total + rest) * side, ">=") is logic.compare(p, ">="):
            yield summand._replace(term=summand.term * side), rest * side
    for variables, bodies in itertools.islice(summing.aligned([a for a in p.atoms if a.op == "sum"]), 6):
        term, rest = summing.under_one_sum(p, bodies)
        yield Summand(variables, term), rest


def summands_of(pool: Pool, wanted: Sequence[Term], writing: Writing) -> list[Summand]:
    """Those whose sums have a wanted atom: as written, in normal form, and by their outer variable alone."""
    options = [each for summand in writing.summands for each in _in_scope(summand, pool)]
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
