"""Numbers that may be infinite, as a divergence may."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from exactsearch.kernel.normalize import sets, sums
from exactsearch.kernel.normalize.logic import FALSE, both, compare, either, indicator, negate, some
from exactsearch.kernel.normalize.terms import Poly, Term, Value, make


class Extended(NamedTuple):
    """It is inf if `above` holds, -inf if `below` does, and otherwise `finite`."""

    finite: Poly
    above: Term = FALSE
    below: Term = FALSE

    @property
    def infinite(self) -> Term:
        return either(self.above, self.below)

    @property
    def value(self) -> Value:
        return self.finite if self.above is self.below is FALSE else make("extended", *self)


def extended(x: Value) -> Extended:
    return Extended(*x.args) if isinstance(x, Term) and x.op == "extended" else Extended(sets.number(x))


def scale(x: Extended, factor: Poly) -> Extended:
    if x.infinite is FALSE:
        return Extended(x.finite * factor)
    up, down = compare(factor, ">"), compare(-factor, ">")
    above, below = (
        either(both(x.above, up), both(x.below, down)),
        either(both(x.above, down), both(x.below, up)),
    )
    return Extended(x.finite * factor, above, below)


def total(pieces: Sequence[sets.Piece]) -> Extended:
    """The sum, provided that `above` and `below` do not both hold."""
    parts = [(p, extended(p.element)) for p in pieces]
    return Extended(
        sums.total(p._replace(element=x.finite) for p, x in parts),
        either(*(some(p.variables, both(p.guard, x.above)) for p, x in parts if x.above is not FALSE)),
        either(*(some(p.variables, both(p.guard, x.below)) for p, x in parts if x.below is not FALSE)),
    )


def at_most(a: Extended, b: Extended) -> Term:
    return either(
        a.below, b.above, both(negate(a.above), negate(b.below), compare(b.finite - a.finite, ">="))
    )


def branch(condition: Term, a: Extended, b: Extended) -> Extended:
    def choose(x: Term, y: Term) -> Term:
        return either(both(condition, x), both(negate(condition), y))

    finite = b.finite + indicator(condition) * (a.finite - b.finite)
    return Extended(finite, choose(a.above, b.above), choose(a.below, b.below))
