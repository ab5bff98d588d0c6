"""A product of sums as one sum, and the values at which a statement speaks of its term."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from exactsearch.kernel.normalize import logic, sets
from exactsearch.kernel.normalize.substitution import opened
from exactsearch.kernel.normalize.terms import ONE, Monomial, Poly, Term, Value, from_monomial, poly
from exactsearch.prover.binding import indexing
from exactsearch.prover.pool import subterms
from exactsearch.prover.products import quotient

Values = dict[Term, Value]


class Flat(NamedTuple):
    """The sum of a monomial, the `term`, in which no factor is a sum."""

    variables: tuple[Term, ...]
    term: Poly

    def entries(self) -> list[Term]:
        """Those that the term reads, other than under a binder of its own."""
        found = (x for x in subterms(self.term) if x.op == "entry" and x.free <= self.term.free)
        return list(dict.fromkeys(found))


def flattened(m: Monomial) -> Flat:
    variables: list[Term] = []
    term = ONE
    for atom, exponent in m:
        if atom.op != "sum" or exponent < 0:
            term *= from_monomial([(atom, exponent)])
            continue
        for _ in range(exponent):
            own, (body,) = opened(atom)
            variables += own
            term *= body
    return Flat(tuple(variables), term)


def alignments(pattern: Flat, unknowns: Sequence[Term], target: Flat) -> Iterator[Values]:
    """Values for the unknowns and the pattern's indices, at which each entry of it is one of the target's."""
    wanted = frozenset([*unknowns, *pattern.variables])
    own = [x for x in pattern.entries() if x.type.is_number and not x.free.isdisjoint(wanted)]
    theirs = target.entries()

    def extend(place: int, values: Values) -> Iterator[Values]:
        if place == len(own):
            yield values
            return
        vector, positions = indexing(own[place])
        for other_vector, other_positions in map(indexing, theirs):
            if other_vector is vector and len(other_positions) == len(positions):
                more: Values | None = values
                for position, other in zip(positions, other_positions, strict=True):
                    more = None if more is None else _solved(position, other, wanted, more)
                if more is not None:
                    yield from extend(place + 1, more)

    return extend(0, {})


def _solved(position: Value, other: Value, wanted: frozenset[Term], values: Values) -> Values | None:
    """A position that is an unknown plus a constant fixes that unknown. Any other is left unchecked."""
    unknowns = position.free & wanted
    if not unknowns:
        return values if position == other else None
    v = next(iter(unknowns))
    if position == sets.value_of(v):
        value = other
    elif len(unknowns) == 1 and isinstance(position, Poly) and v not in (position - poly(v)).free:
        value = sets.number(other) - position + poly(v)
    else:
        return values
    return {**values, v: value} if values.get(v, value) == value else None


def divided(term: Poly, factor: Poly) -> Poly | None:
    """One monomial by another, with only the sign of the quotient for its coefficient."""
    if len(term.terms) != 1 or len(factor.terms) != 1:
        return None
    ((m, c),), ((n, d),) = term.terms.items(), factor.terms.items()
    rest = quotient(m, n)
    return None if rest is None else from_monomial(rest, 1 if c * d > 0 else -1)


def are_equal(a: Value, b: Value) -> Poly:
    return logic.indicator(logic.compare(sets.number(a) - sets.number(b), "=="))


def sides(test: Term) -> list[tuple[Poly, Poly]]:
    """The two atoms that an indicator compares for equality, in each order, if it does."""
    if test.op != "indicator" or test.condition.op != "==":
        return []
    pairs = itertools.permutations(map(poly, test.condition.left.atoms), 2)
    return [(a, b) for a, b in pairs if are_equal(a, b) == poly(test)]


def is_mass(atom: Term) -> bool:
    known = sets.domain_of(atom.vector) if atom.op == "entry" else None
    return known is not None and known.op == "dist"
