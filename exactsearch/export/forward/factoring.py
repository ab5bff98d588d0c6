"""Polynomials in atoms as products, and as quotients where `1/q` is known to be a reciprocal."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from flint import fmpq_mpoly_ctx

from exactsearch.kernel.normalize import atoms, logic, signs
from exactsearch.kernel.normalize.terms import (
    ONE,
    Poly,
    Term,
    add_up,
    fraction,
    from_monomial,
    poly,
    rank,
    times,
)

# FLINT cannot be interrupted, so it gets only small polynomials.
MAX_TERMS, MAX_DEGREE = 80, 24

LN2 = atoms.ln(poly(2))
PER_BIT = atoms.inverse(LN2)


class Factored(NamedTuple):
    """A constant times these powers, whose exponents may be negative."""

    constant: Fraction
    powers: dict[Poly, int]

    def over(self, other: Factored) -> Factored:
        powers = dict(self.powers)
        for base, exponent in other.powers.items():
            powers[base] = powers.get(base, 0) - exponent
        return Factored(self.constant / other.constant, {base: e for base, e in powers.items() if e})

    def value(self) -> Poly:
        value = poly(self.constant)
        for base, exponent in self.powers.items():
            value *= base**exponent if exponent > 0 else atoms.inverse(base) ** -exponent
        return value


@lru_cache(maxsize=1024)
def factored(p: Poly) -> Factored:
    if p.constant is not None:
        return Factored(p.constant, {})
    scale, common, rest = p.content(lambda atom: True)
    powers = {poly(atom): exponent for atom, exponent in common}
    if rest.constant is not None:
        return Factored(scale * rest.constant, powers)
    if len(rest.terms) > MAX_TERMS or max(sum(e for _, e in m) for m in rest.terms) > MAX_DEGREE:
        return Factored(scale, powers | {rest: 1})
    generators = sorted(rest.atoms, key=rank)  # one order for all, so that a factor always has one sign
    ring = fmpq_mpoly_ctx.get(("x", len(generators)), "lex")
    rows = {tuple(dict(m).get(atom, 0) for atom in generators): c for m, c in rest.terms.items()}
    unit, parts = ring.from_dict(rows).factor()
    for part, exponent in parts:
        terms = part.to_dict().items()
        base = Poly((times((), tuple(zip(generators, map(int, row), strict=True))), c) for row, c in terms)
        powers[base] = powers.get(base, 0) + int(exponent)
    return Factored(scale * fraction(unit), powers)


def as_quotient(
    p: Poly, is_nonzero: Callable[[Poly], bool], is_nonnegative: Callable[[Poly], bool]
) -> Factored:
    """p in lowest terms. The tests say where `1/q` is a reciprocal, and where `sqrt(q)^2` is q."""
    divisor, seen = ONE, set()
    while unseen := [a for a in p.atoms if a.op in ("inverse", "sqrt", "abs") and a not in seen]:
        atom = max(unseen, key=rank)
        seen.add(atom)
        rows, inside = p.by_power(atom), atom.argument
        if atom.op == "inverse":
            if is_nonzero(inside):
                top = max(0, *rows)
                p = add_up(row * inside ** (top - e) for e, row in rows.items())
                divisor *= inside**top
        elif max(rows) >= 2 and (atom.op == "abs" or is_nonnegative(inside)):
            square = inside * inside if atom.op == "abs" else inside
            p = add_up(
                row * (square ** (e // 2) * poly(atom) ** (e % 2) if e > 0 else from_monomial([(atom, e)]))
                for e, row in rows.items()
            )
    return factored(p).over(factored(divisor)) if p.terms else Factored(Fraction(0), {})


def guarded(p: Poly) -> tuple[tuple[Term, ...], Poly]:
    """Conditions outside which p is 0, and what it is where they hold."""
    guards = []
    for atom in sorted((atom for atom in p.atoms if atom.op == "indicator"), key=rank):
        rows = p.by_power(atom)
        if set(rows) == {1}:
            guards.append(atom.condition)
            p = rows[1]
        elif set(rows) == {0, 1} and rows[0] == -rows[1]:
            guards.append(logic.negate(atom.condition))
            p = rows[0]
    return tuple(guards), p


def has_log(atom: Term) -> bool:
    return atom.op == "sum" and any(a.op == "ln" for a in atom.body.atoms)


def clearing_scales(p: Poly) -> list[Poly]:
    """Positive factors that may undo the clearing of denominators."""
    scales = [ONE]
    for m, c in sorted(p.terms.items(), key=lambda term: -from_monomial(term[0]).depth)[:3]:
        cleared = [(atom, -e) for atom, e in m if atom.op == "var" and signs.is_positive(atom)]
        if any(atom.op != "var" for atom, _ in m):
            scales.append(from_monomial(cleared, 1 / abs(fraction(c))))
    if any(atom.op == "ln" or has_log(atom) for atom in p.atoms):
        scales += [scale * PER_BIT for scale in scales]
    return list(dict.fromkeys(scales))


def partial_quotients(p: Poly, divisor: Poly) -> Iterator[Poly]:
    """Multiples of the divisor that cancel some terms of p: all those with its deepest term, or one."""
    deepest = max(divisor.atoms, key=rank)
    lead = max(
        (m for m in divisor.terms if deepest in dict(m)), key=lambda m: (abs(dict(m)[deepest]), len(m))
    )
    reciprocal = tuple((atom, -e) for atom, e in lead)
    found = []
    for m, c in p.terms.items():
        ratio = times(m, reciprocal)
        is_multiple = dict(m).get(deepest, 0) * dict(lead)[deepest] > 0
        if is_multiple and all(e > 0 or signs.is_positive(atom) for atom, e in ratio):
            found.append(Poly([(ratio, c / divisor.terms[lead])]))
    if found:
        yield add_up(found)
    if len(found) > 1 and len(divisor.terms) > 1:
        yield from found
