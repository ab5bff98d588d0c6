"""The two rules of calculus. In each, `term` is a function of `variable`, which lies between the `sides`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from exactsearch.kernel.normalize import sets
from exactsearch.kernel.normalize.logic import both, compare, implies
from exactsearch.kernel.normalize.substitution import substitute
from exactsearch.kernel.normalize.terms import Poly, ProofError, Term, poly
from exactsearch.kernel.proof import enclosure
from exactsearch.kernel.proof.calculus import continuous, derivative, smooth
from exactsearch.kernel.proof.inference import Inference, Number, Written


def between(low: Poly, high: Poly, name: str = "#between", closed: bool = True) -> Term:
    """A real variable from low to high.

    No text can spell the default name, and no conclusion has it. It is fixed because names break ties in the
    order of atoms, so that a search and the checker find the same conditions evident.
    """
    return sets.variable(sets.domain("interval", low, high, data=(False, closed, closed)), name)


@dataclass(frozen=True)
class OnInterval(Inference):
    sides: Annotated[tuple[Poly, Poly], Written.SIDES]
    variable: Annotated[Term, Written.BETWEEN]
    term: Number

    def __post_init__(self) -> None:
        if self.variable.domain is not between(*self.sides).domain:
            raise ProofError("the variable must range from one side to the other")

    def value_at(self, point: Poly) -> Poly:
        """It is the term's value only if the point lies between the sides."""
        value: Poly = substitute(self.term, {self.variable: point})
        return value


@dataclass(frozen=True)
class MeanValue(OnInterval):
    """The mean value theorem: if a < b, then f(b) - f(a) = (b - a) f'(c) for some c between, called `name`.

    The conclusion asks that f be continuous at a and b, and smooth at c. That is enough, because if f is not
    smooth at some point between a and b, then that point serves as c.
    """

    rule = "mean_value"
    name: Annotated[str, Written.NAME]

    def witness(self) -> Term:
        return between(*self.sides, self.name, closed=False)

    def premises(self) -> Sequence[Term]:
        a, b = self.sides
        return (compare(b - a, ">"),)

    def new_variables(self) -> Sequence[Term]:
        return (self.witness(),)

    def conditions(self) -> Term:
        x = self.variable
        at_ends = [substitute(continuous(self.term, x), {x: side}) for side in self.sides]
        return both(*at_ends, substitute(smooth(self.term, x), {x: poly(self.witness())}))

    def slope(self) -> Poly:
        value: Poly = substitute(derivative(self.term, self.variable), {self.variable: poly(self.witness())})
        return value

    def conclusion(self) -> Term:
        a, b = self.sides
        gap = self.value_at(b) - self.value_at(a) - (b - a) * self.slope()
        return implies(self.conditions(), compare(gap, "=="))


@dataclass(frozen=True)
class Bisect(OnInterval):
    """A function of one number is positive from one rational to another, and so it is `at` any such point."""

    rule = "bisect"
    at: Number

    def conclusion(self) -> Term:
        a, b = self.sides
        if a.constant is None or b.constant is None or a.constant >= b.constant:
            raise ProofError("the sides must be rational, and the first less than the second")
        if self.variable in self.at.free:
            raise ProofError("the point cannot depend on the variable")
        if not enclosure.is_positive(self.term, self.variable, a.constant, b.constant):
            raise ProofError("the term is not known to be positive on this interval")
        is_inside = both(compare(self.at - a, ">="), compare(b - self.at, ">="))
        return implies(is_inside, compare(self.value_at(self.at), ">"))
