"""Changing the variables of a sum along a bijection."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, NamedTuple

from exactsearch.kernel.normalize import logic, sets, sums
from exactsearch.kernel.normalize.logic import both, compare, implies, indicator
from exactsearch.kernel.normalize.substitution import substitute
from exactsearch.kernel.normalize.terms import Poly, ProofError, Term, Value, poly
from exactsearch.kernel.proof.inference import Formula, Inference, Number, Written


class Side(NamedTuple):
    """The values of some indices that meet a condition, and where the bijection takes them.

    `image` has a value for each index of the other side.
    """

    indices: Sequence[Term]
    condition: Term
    image: Sequence[Value]


@dataclass(frozen=True)
class Reindex(Inference):
    """A sum keeps its value along a bijection. `old` has the old indices in terms of the new ones."""

    rule = "reindex"
    over: Annotated[tuple[Term, ...], Written.INDICES]
    condition: Formula
    term: Number
    onto: Annotated[tuple[Term, ...], Written.INDICES]
    new_condition: Formula
    old: Annotated[tuple[Value, ...], Written.VALUES]
    new: Annotated[tuple[Value, ...], Written.VALUES]

    @cached_property
    def parts(self) -> tuple[Term, Term]:
        """That each side is taken into the other and back to where it was; and that the sums are equal."""
        before, after = (
            Side(self.over, self.condition, self.new),
            Side(self.onto, self.new_condition, self.old),
        )
        is_bijection = both(_returns(before, after), _returns(after, before))
        return is_bijection, _equal_sums(before, after, self.term)

    def conclusion(self) -> Term:
        return implies(*self.parts)


def _equal_sums(old: Side, new: Side, term: Poly) -> Term:
    if not term.free.isdisjoint(new.indices):
        raise ProofError("the term has one of the new indices")
    moved = substitute(term, _values(new, old))
    before = sums.summation(old.indices, indicator(old.condition) * term)
    return compare(before - sums.summation(new.indices, indicator(new.condition) * moved), "==")


def _values(side: Side, other: Side) -> dict[Term, Value]:
    """The other side's indices in terms of this side's."""
    if len(side.image) != len(other.indices):
        raise ProofError("each index needs one value")
    if any(not x.free.isdisjoint(other.indices) for x in (*side.indices, side.condition, *side.image)):
        raise ProofError("the two sides' indices are mixed")
    return dict(zip(other.indices, side.image, strict=True))


def _returns(side: Side, other: Side) -> Term:
    """A substitution keeps a term's meaning only inside the domains, so those are among the conjuncts."""
    values = _values(side, other)
    inside = [sets.contains(substitute(v.domain, values), x) for v, x in values.items()]
    back = [_is_value(v, substitute(x, values)) for v, x in _values(other, side).items()]
    arrives = both(*inside, substitute(other.condition, values), *back)
    parts = logic.members("and", arrives)
    return both(*(logic.every(side.indices, implies(side.condition, part)) for part in parts))


def _is_value(v: Term, x: Value) -> Term:
    """A tuple that is written out is compared with it entry by entry."""
    if v.domain.op == "tuples" and (entries := sets.written_entries(x)) is not None:
        same = (sets.equal(sets.entry(v, poly(i)), entry) for i, entry in enumerate(entries))
        return both(compare(v.domain.length - len(entries), "=="), *same)
    return sets.equal(sets.value_of(v), x)
