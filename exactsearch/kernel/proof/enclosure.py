"""Rational bounds on a constant term, straight from Arb.

Nothing is simplified on the way. Where a ball reaches a point at which an atom has only a conventional
value, such as 1/0, Arb gives no finite ball, and so there are no bounds.
"""

from __future__ import annotations

from fractions import Fraction
from typing import Any, TypeAlias

from flint import arb

from exactsearch.budget import spend
from exactsearch.errors import TooLarge
from exactsearch.exact.balls import ball_ends, ball_power, working_precision
from exactsearch.kernel.normalize.terms import Poly, Term

Ball: TypeAlias = Any

PRECISIONS = (256, 1024, 4096)


class _NotAConstant(Exception):
    """The term has an atom, such as a sum, that is not a function of numbers."""


def constant_ends(p: Poly) -> tuple[Fraction, Fraction] | None:
    """Rationals below and above a constant, if it has a finite enclosure."""
    for bits in PRECISIONS:
        try:
            with working_precision(bits):
                enclosure = _ball(p)
            if enclosure.is_finite():
                return ball_ends(enclosure)
        except (_NotAConstant, TooLarge):
            return None
    return None


def _ball(p: Poly) -> Ball:
    total = arb(0)
    for monomial, coefficient in p.terms.items():
        term = arb(coefficient)
        for atom, exponent in monomial:
            term *= ball_power(_atom_ball(atom), exponent)
        total += term
    return total


def _atom_ball(atom: Term) -> Ball:
    if atom.op not in ("ln", "exp", "sqrt", "inverse", "abs", "power"):
        raise _NotAConstant
    spend(1000)
    x = _ball(atom.base if atom.op == "power" else atom.argument)
    if atom.op == "ln":
        return abs(x).log()
    if atom.op == "exp":
        return x.exp()
    if atom.op == "sqrt":
        return x.sqrt()
    if atom.op == "inverse":
        return 1 / x
    if atom.op == "abs":
        return abs(x)
    exponent = _ball(atom.exponent)
    if x.is_zero() and exponent > 0:
        return arb(0)
    return (x.log() * exponent).exp()
