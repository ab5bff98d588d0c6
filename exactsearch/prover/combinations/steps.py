"""The summed products of gaps that have a given monomial, and that are plainly not negative, or plainly 0."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from typing import NamedTuple

from exactsearch.kernel.normalize import sets, signs, sums
from exactsearch.kernel.normalize.substitution import substitute
from exactsearch.kernel.normalize.terms import ONE, Monomial, Poly, Term, from_monomial, multiply, poly
from exactsearch.prover.combinations.gaps import Gaps
from exactsearch.prover.combinations.knowledge import Gap
from exactsearch.prover.combinations.monomials import Flat, are_equal, divided, is_mass
from exactsearch.prover.expectations.means import square_root
from exactsearch.prover.pool import replace, views
from exactsearch.prover.summing import monomial, without


class Step(NamedTuple):
    """The sum of the `weight`, times the square of the `root`, times the `gaps`."""

    variables: tuple[Term, ...]
    weight: Poly
    root: Poly = ONE
    gaps: tuple[Gap, ...] = ()

    @property
    def term(self) -> Poly:
        return multiply([self.weight, self.root, self.root, *(gap.value for gap in self.gaps)])

    @property
    def relation(self) -> str:
        return "==" if any(gap.relation == "==" for gap in self.gaps) else ">="


def steps(gaps: Gaps, flat: Flat, most: int) -> Iterator[Step]:
    """Those whose totals have a signed monomial's sum, with at most so many gaps."""
    yield from _products(gaps, flat, most)
    yield from _squares(flat)
    if flat.is_negative:
        yield from _other_choices(Flat(flat.variables, -flat.term))
    else:
        yield from _variances(monomial(sums.summation(flat.variables, flat.term)))


def _products(gaps: Gaps, flat: Flat, most: int) -> Iterator[Step]:
    """An inequality needs a weight that is not negative. One that may be is part of a square, or of a gap."""
    for gap, rest, shares in gaps.divisions(flat):
        if gap.relation == "==" or signs.sign(rest.term):
            found = [Step(rest.variables, rest.term)]
        else:
            further = _products(gaps, rest, most - 1) if most > 1 else ()
            found = [*_squares(rest), *(step for step in further if step.relation == ">=")]
        for step, share in itertools.product(found, shares):
            if (gap.value.free | share.free).isdisjoint(set(rest.variables) - set(step.variables)):
                yield step._replace(weight=step.weight * share, gaps=(gap, *step.gaps))


def _squares(flat: Flat) -> Iterator[Step]:
    """A product of two entries is the middle term of a square."""
    ((m, c),) = flat.term.terms.items()
    odd = [poly(atom) for atom, e in m if e % 2 and atom.op == "entry" and not is_mass(atom)]
    for a, b in () if signs.sign(flat.term) else itertools.combinations(odd, 2):
        weight = divided(from_monomial(m), a * b)
        if weight is not None and signs.sign(weight):
            yield Step(flat.variables, weight, a + b * c)


def _other_choices(flat: Flat) -> Iterator[Step]:
    """A term at a chosen position is at most the sum of the terms at all positions."""
    positions = (x.position for x in flat.entries() if isinstance(x.position, Poly))
    for choice in dict.fromkeys(x.atom for x in positions if x.atom is not None and x.atom.op == "entry"):
        where = sets.domain_of(choice)
        if where is not None and where.op == "range" and signs.sign(flat.term):
            k = sets.variable(where)
            term = replace(flat.term, choice, poly(k))
            yield Step((*flat.variables, k), term * (1 - are_equal(poly(k), poly(choice))))


def _variances(m: Monomial) -> Iterator[Step]:
    """The mean of a square is at least the square of the mean."""
    for total in (atom for atom, e in m if atom.op == "sum" and e == 1):
        for view in (view for view in views(total) if len(view.body.terms) == 1):
            i, j = view.variable, sets.variable(view.domain)
            weight = from_monomial((atom, 1) for atom, e in monomial(view.body) if e % 2)
            root = square_root(divided(view.body, weight) or ONE)
            rest = without(from_monomial(m), total)
            scale = divided(rest, sums.summation([i], weight)) or rest
            if root is not None and root != ONE and signs.sign(weight) and signs.sign(scale):
                other = {i: sets.value_of(j)}
                yield Step((i, j), scale * weight * substitute(weight, other), root - substitute(root, other))
