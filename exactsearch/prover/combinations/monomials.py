"""A product of sums as one sum, and the values at which a statement speaks of its term."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from exactsearch.kernel.normalize import logic, sets, signs
from exactsearch.kernel.normalize.substitution import opened
from exactsearch.kernel.normalize.terms import Poly, Term, Value, from_monomial, poly
from exactsearch.prover.binding import indexing
from exactsearch.prover.pool import subterms
from exactsearch.prover.products import quotient

Values = dict[Term, Value]


class Flat(NamedTuple):
    """The sum of a monomial, the `term`, in which no factor is a sum."""

    variables: tuple[Term, ...]
    term: Poly

    @property
    def is_negative(self) -> bool:
        """Whether its coefficient is."""
        return all(c < 0 for c in self.term.terms.values())

    def entries(self) -> list[Term]:
        """Those that the term reads, other than under a binder of its own."""
        found = (x for x in subterms(self.term) if x.op == "entry" and x.free <= self.term.free)
        return list(dict.fromkeys(found))


def flats(p: Poly) -> list[Flat]:
    return [flattened(from_monomial(m, c)) for m, c in p.terms.items()]


def flattened(monomial: Poly) -> Flat:
    ((m, c),) = monomial.terms.items()
    variables: list[Term] = []
    term = poly(c)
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
        if any(x.op == "entry" and not x.free.isdisjoint(wanted) for p in positions for x in subterms(p)):
            yield from extend(place + 1, values)  # the entry in its position says as much
            return
        for other_vector, other_positions in map(indexing, theirs):
            if other_vector is vector and len(other_positions) == len(positions):
                more: Values | None = values
                for position, other in zip(positions, other_positions, strict=True):
                    more = None if more is None else _solved(position, other, wanted, more)
                if more is not None:
                    yield from extend(place + 1, more)

    for values in extend(0, {}):  # an index that no entry has, as in `i in t`, may be any with its domain
        loose = [v for v in (*unknowns, *pattern.variables) if v not in values and v in pattern.term.free]
        choices = [[sets.value_of(w) for w in target.variables if w.domain is v.domain] for v in loose]
        if loose and not any(map(sides, pattern.term.atoms)):
            yield from (values | dict(zip(loose, x, strict=True)) for x in itertools.product(*choices))
        else:
            yield values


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
    """One monomial by another, with only the sign of the quotient for its coefficient.

    It may gain a divisor only if that is a count.
    """
    if len(term.terms) != 1 or len(factor.terms) != 1:
        return None
    ((m, c),), ((n, d),) = term.terms.items(), factor.terms.items()
    rest = quotient(m, n)
    had = {atom for atom, e in m if e < 0}
    if rest is None or any(e < 0 and atom not in had and not signs.is_whole_atom(atom) for atom, e in rest):
        return None
    return from_monomial(rest, 1 if c * d > 0 else -1)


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
