"""Putting one number for another in a term, and the facts that carry an inequality through the functions."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from exactsearch.kernel.normalize import atoms, logic, signs
from exactsearch.kernel.normalize.substitution import rebuild
from exactsearch.kernel.normalize.terms import (
    ZERO,
    Monomial,
    Poly,
    Term,
    add_up,
    from_monomial,
    multiply,
    poly,
)
from exactsearch.prover.pool import FactInstance, parts

FUNCTIONS = ("inverse", "abs", "ln", "exp", "sqrt", "floor", "power", "binomial", "factorial")


class Solution(NamedTuple):
    """A comparison is an equation where the atom has this value, unless the `slope` is 0."""

    atom: Term
    value: Poly
    slope: Poly


def exposed(p: Poly) -> list[Term]:
    """The atoms of a number, and those in the arguments of its functions."""
    reached = list(p.atoms)
    for atom in reached:
        if atom.op in FUNCTIONS:
            reached += [part for part in dict.fromkeys(parts(atom)) if part not in reached]
    return reached


def _encloses(function: Term, atom: Term) -> bool:
    return function.op in FUNCTIONS and any(atom in exposed(argument) for argument in function.args)


def exponent_of(m: Monomial) -> Poly:
    """The normal form takes an exponential apart. This is the log of a monomial's parts."""
    return add_up(atom.argument * e for atom, e in m if atom.op == "exp")


def replaced(p: Poly, atom: Term, value: Poly) -> Poly:
    """p with the value for the atom, wherever that is `exposed`."""
    terms = []
    for m, c in p.terms.items():
        factors = [poly(c)]
        regroups = any(x.op == "exp" and _encloses(x, atom) for x, _ in m)
        if regroups:
            factors.append(atoms.exp(replaced(exponent_of(m), atom, value)))
        for x, e in m:
            if not (regroups and x.op == "exp"):
                factors.append(atoms.whole_power(_replaced_atom(x, atom, value), e))
        terms.append(multiply(factors))
    return add_up(terms)


def _replaced_atom(x: Term, atom: Term, value: Poly) -> Poly:
    if x is atom:
        return value
    if not _encloses(x, atom):
        return poly(x)
    arguments = [cancelled(replaced(argument, atom, value)) for argument in x.args]
    return atoms.ln(arguments[0], nonzero=True) if x.op == "ln" else poly(rebuild(x, (), arguments))


def cancelled(p: Poly) -> Poly:
    """With x/x as 1 and sqrt(x)^2 as x, which is right for most values."""
    for atom in p.atoms:
        if atom.op == "sqrt":
            rows = p.by_power(atom).items()
            p = add_up(c * atoms.whole_power(atom.argument, e // 2) * poly(atom) ** (e % 2) for e, c in rows)
        elif atom.op == "inverse":
            p = add_up(_over_power(c, atom, e) for e, c in p.by_power(atom).items())
    return p


def _over_power(numerator: Poly, inverse: Term, power: int) -> Poly:
    """numerator * inverse^power, in lower terms."""
    divisor = inverse.argument
    if power <= 0 or not numerator.terms:
        return numerator * from_monomial([(inverse, power)])
    quotient, remainder = _divided(numerator, divisor)
    if remainder.terms and divisor.atom is None:
        return numerator * poly(inverse) ** power
    return _over_power(quotient, inverse, power - 1) + remainder * poly(inverse) ** power


def _divided(p: Poly, divisor: Poly) -> tuple[Poly, Poly]:
    """Long division in an atom that the divisor has linearly, with a constant slope."""
    for atom in divisor.atoms:
        rows = divisor.by_power(atom)
        if set(rows) <= {0, 1} and (slope := rows[1].constant):
            quotient = ZERO
            while (degree := max(leading := p.by_power(atom), default=0)) > 0:
                step = leading[degree] * poly(atom) ** (degree - 1) * (1 / slope)
                quotient, p = quotient + step, p - step * divisor
            return quotient, p
    return ZERO, p


def solutions(p: Poly, wanted: list[Term]) -> Iterator[Solution]:
    """Of p == 0, for each wanted atom in which it is linear, or a square less a constant."""
    for atom in p.atoms:
        rows = p.by_power(atom)
        powers = set(rows) - {0}
        if atom not in wanted or powers not in ({1}, {2}):
            continue
        (power,) = powers
        value = -rows.get(0, ZERO) * atoms.inverse(rows[power])
        if atom not in exposed(value):
            value = cancelled(value)
            yield Solution(atom, value if power == 1 else atoms.sqrt(value), rows[power])


def monotonicity(p: Poly, atom: Term, value: Poly) -> Iterator[FactInstance]:
    """What it takes to compare p with `replaced(p, atom, value)`, beyond algebra."""
    for m in p.terms:
        if any(x.op == "exp" and _encloses(x, atom) for x, _ in m):
            exponent = exponent_of(m)
            yield FactInstance("exponential_convex", {"x": exponent, "y": replaced(exponent, atom, value)}, 1)
        for x, _ in m:
            if not _encloses(x, atom):
                continue
            if x.op == "ln":
                yield comparing_logs(x.argument, cancelled(replaced(x.argument, atom, value)))
            for argument in x.args:
                yield from monotonicity(argument, atom, value)


def comparing_logs(x: Poly, y: Poly) -> FactInstance:
    return FactInstance("logarithm_increases", {"x": x, "y": y}, 1)


def evident_literals(p: Poly) -> list[Term]:
    """The evident bounds of the exposed atoms, as comparisons."""
    gaps = [(poly(atom) - bound.value) * bound.side for atom in exposed(p) for bound in signs.bounds(atom)]
    return [logic.unreduced(gap, ">=") for gap in gaps]
