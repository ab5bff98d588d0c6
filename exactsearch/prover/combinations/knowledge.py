"""What the hypotheses and the meanings of a goal's atoms say, at all values of their indices."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from exactsearch.kernel.normalize import logic, sets, signs
from exactsearch.kernel.normalize.logic import TRUE, compare, indicator
from exactsearch.kernel.normalize.substitution import opened, substitute
from exactsearch.kernel.normalize.terms import Poly, Term, Value, poly
from exactsearch.kernel.proof import rules
from exactsearch.kernel.proof.scope import Line
from exactsearch.prover import reindexing
from exactsearch.prover.combinations.monomials import Flat, Values
from exactsearch.prover.rewriting import Reason, Renaming, renamed

DEFINED = ("indicator", "abs", "inverse", "sqrt", "max", "min")


class Gap(NamedTuple):
    """A `value` that compares with 0 by the relation. That follows from the meanings of its atoms, from the
    `source` when its quantifiers take the `points` in turn, and from any other `reasons`.
    """

    value: Poly
    relation: str = ">="
    source: Term = TRUE
    points: Sequence[Value] = ()
    reasons: Sequence[Reason] = ()

    def at(self, values: Values) -> Gap:
        points = [substitute(x, values) for x in self.points]
        return Gap(substitute(self.value, values), self.relation, substitute(self.source, values), points)

    def lines(self, values: Renaming) -> Iterator[Line]:
        """Those from which arithmetic shows it, once the indices have been given names."""
        value, clause = renamed(self.value, values), renamed(self.source, values)
        yield from (rules.define(atom) for atom in value.atoms if atom.op in DEFINED)
        yield from (reason(values) for reason in self.reasons)
        for point in (renamed(x, values) for x in self.points):
            if (quantifier := _quantifier_in(clause)) is not None:
                yield rules.instance(quantifier, point)
                (v,), (body,) = opened(quantifier)
                clause = substitute(body, {v: point})
        compared = (x.left for x in logic.members("or", clause) if x.op in logic.RELATIONS)
        yield from (rules.define(atom) for side in compared for atom in side.atoms if atom.op == "inverse")


class Rule(NamedTuple):
    """A gap for all values of the `unknowns`."""

    unknowns: tuple[Term, ...]
    gap: Gap

    @property
    def key(self) -> tuple[Term, str]:
        """The same for two that differ only in the names of their unknowns."""
        return sets.bag([sets.Piece(self.unknowns, TRUE, self.gap.value)], False), self.gap.relation


def _quantifier_in(clause: Term) -> Term | None:
    return next((case for case in logic.members("or", clause) if case.op == "all"), None)


def assumed(formula: Term) -> Iterator[Rule]:
    """One for each comparison in a clause, which applies where the other cases fail."""
    points: list[Value] = []
    unknowns: list[Term] = []
    clause = formula
    while (quantifier := _quantifier_in(clause)) is not None:
        (v,), (body,) = opened(quantifier)
        pair = reindexing.as_coordinates(v)
        points.append(sets.value_of(v) if pair is None else pair.old)
        unknowns += [v] if pair is None else pair.onto
        outside = (case for case in logic.members("or", clause) if case is not quantifier)
        clause = logic.either(*outside, substitute(body, {v: points[-1]}))
    cases = logic.members("or", clause)
    for case in (x for x in cases if x.op in rules.COMBINABLE):
        value, others = case.left, [x for x in cases if x is not case]
        for inverse in (x for x in case.left.atoms if x.op == "inverse" and signs.sign(x.argument)):
            rows = value.by_power(inverse)
            if set(rows) == {0, 1}:  # a conditional mean times the chance of its condition, even if that is 0
                value = rows[0] * inverse.argument + rows[1]
                others = [x for x in others if x is not compare(inverse.argument, "==")]
        applies = indicator(logic.negate(logic.either(*others)))
        yield Rule(tuple(unknowns), Gap(applies * value, "==" if case.op == "==" else ">=", formula, points))


def meanings(flat: Flat, outer: Sequence[Term] = ()) -> Iterator[Rule]:
    """For a term that is to be bounded from below, with these other indices.

    A size is at least its argument and the negative of that, and a maximum is at least each member. The
    comparison in a test holds where the test does, and fails elsewhere.
    """
    for atom in flat.term.atoms:
        unknowns, x = tuple(v for v in (*outer, *flat.variables) if v in atom.free), poly(atom)
        if atom.op == "abs" and not flat.is_negative:
            yield from (Rule(unknowns, Gap(x - atom.argument * side)) for side in (1, -1))
        if atom.op == ("min" if flat.is_negative else "max") and atom.guard is TRUE:
            own, _ = opened(atom)
            yield Rule((*unknowns, *own), beyond(atom, list(map(sets.value_of, own))))
        if atom.op == "indicator" and atom.condition.op in (">=", ">"):
            yield from (Rule(unknowns, Gap(cell * atom.condition.left)) for cell in (x, x - 1))


def beyond(extreme: Term, points: Sequence[Value]) -> Gap:
    """A maximum is at least its member at these points, and a minimum at most."""
    variables, (guard, member) = opened(extreme)
    gap = (poly(extreme) - member) * (1 if extreme.op == "max" else -1)
    bound = logic.every(variables, logic.implies(guard, compare(gap, ">=")))
    return Gap(substitute(gap, dict(zip(variables, points, strict=True))), ">=", bound, points)
