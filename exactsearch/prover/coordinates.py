"""Sums over tuples whose term is a product of one factor for each coordinate, or nearly so.

The distributive law gives such a sum as a product of sums. The term may also have any function of one or two
marked coordinates, as the mean and the variance of a sample do, or a search that makes two queries.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from exactsearch.kernel.normalize import atoms, sets, signs, sums
from exactsearch.kernel.normalize.logic import compare, indicator
from exactsearch.kernel.normalize.substitution import substitute
from exactsearch.kernel.normalize.terms import ONE, Poly, Term, Value, from_monomial, poly
from exactsearch.prover import factorwise
from exactsearch.prover.pool import replace, subterms
from exactsearch.prover.rewriting import Rewrite, citing, defining, vector


class Plan(NamedTuple):
    """A term's form as one product times the rest; and the sum of that over the tuples.

    The sum is a term in `outcomes`, the values of the coordinates on which the choice of another depends. It
    equals `conditioned`, summed over the tuples.
    """

    as_product: Rewrite
    outcomes: tuple[Term, ...]
    conditioned: Poly
    total: Rewrite


def plan(X: Term, term: Poly) -> Plan | None:
    """How to sum a monomial over the tuples X, if it is of this kind."""
    points, length = X.domain.points, X.domain.length
    if len(term.terms) != 1 or points.op not in sets.FINITE or not signs.sign(length):
        return None
    index, point = sets.variable(sets.indices(X)), sets.variable(points)
    ((m, c),) = term.terms.items()
    factor, rest, reasons = factorwise.gathered(tuple(x for x in m if X in x[0].free), index)
    fixed = from_monomial([x for x in m if X not in x[0].free], c)
    outcomes: tuple[Term, ...] = ()
    compared = [mark for mark in marks_in(X, factor) if index not in mark.free]
    # Where each coordinate is compared with those before it, the union bound is the simpler.
    ends = {v for x in subterms(term) if x.op == "all" for v in x.bound[0].domain.free if v.is_local}
    if len(compared) == 1 and points.op == "range" and ends.isdisjoint(compared[0].position.free):
        outcomes = (sets.variable(points),)
        factor, rest = (replace(x, compared[0], poly(outcomes[0])) for x in (factor, rest))
        rest *= indicator(compare(poly(compared[0]) - poly(outcomes[0]), "=="))
    weight = replace(factor, _coordinate(X, poly(index)), sets.value_of(point))
    if X in weight.free:
        return None
    # An equation in the factor may come back from the weight with its sides exchanged.
    if (back := substitute(weight, {point: sets.entry(X, poly(index))})) != factor:
        x, y = vector(index, factor), vector(index, back)
        factor, reasons = back, [*reasons, citing("product_of_equals", S=index.domain, x=x, y=y)]
    product = sums.product((index,), factor)
    marks = marks_in(X, rest)
    if len(marks) == 2 and points.op == "range" and X in marks[1].position.free:
        outcome = sets.variable(points)  # the second coordinate is chosen by the value of the first
        rest = replace(rest, marks[0], poly(outcome)) * indicator(
            compare(poly(marks[0]) - poly(outcome), "==")
        )
        outcomes, marks = (*outcomes, outcome), marks_in(X, rest)
    if len(marks) == 2 and not _comes_back(rest, marks, points) and _comes_back(rest, marks[::-1], points):
        marks.reverse()
    total = _total(X, _Weights(index, point, weight), rest, marks)
    if total is None:
        return None
    conditioned = fixed * rest * product
    as_product = Rewrite(sums.summation(outcomes, conditioned), reasons)
    return Plan(as_product, outcomes, conditioned, total._replace(value=fixed * total.value))


def _comes_back(term: Poly, marks: Sequence[Term], points: Term) -> bool:
    """Whether its table by the values of two marks gives the term again, with no equation turned round."""
    y, z = sets.variable(points), sets.variable(points)
    f = replace(replace(term, marks[0], sets.value_of(y)), marks[1], sets.value_of(z))
    row = sets.entry(vector(y, vector(z, f)), sets.value_of(marks[0]))
    return bool(sets.entry(row, sets.value_of(marks[1])) == term)


@dataclass(frozen=True)
class _Weights:
    """The factor for the coordinate `index`, where the tuple has `point`."""

    index: Term
    point: Term
    weight: Poly

    def at(self, place: Value, point: Term) -> Poly:
        moved: Poly = substitute(self.weight, {self.index: place, self.point: sets.value_of(point)})
        return moved

    def total_at(self, place: Value) -> Poly:
        return sums.summation([self.point], self.at(place, self.point))


def _coordinate(X: Term, place: Poly) -> Term:
    entry: Value = sets.entry(X, place)
    return entry.atoms[0] if isinstance(entry, Poly) else entry


def marks_in(X: Term, term: Poly) -> list[Term]:
    """The coordinates that a term names, the plainest first."""
    entries = {x for x in subterms(term) if x.op == "entry" and x.vector is X and x.free <= term.free}
    return sorted(entries, key=lambda x: (x.depth, x.key))


def _total(X: Term, weights: _Weights, rest: Poly, marks: Sequence[Term]) -> Rewrite | None:
    index, point, weight = weights.index, weights.point, weights.weight
    points = [sets.variable(point.domain) for _ in marks]
    f: Value = rest
    for mark, own in zip(marks, points, strict=True):
        f = replace(f, mark, sets.value_of(own))
    if len(marks) > 2 or X in f.free or any(X in mark.position.free for mark in marks):
        return None
    givens: dict[str, Value] = {
        "S": point.domain,
        "s": X.domain.length,
        "w": vector(index, vector(point, weight)),
    }
    each = weights.total_at(poly(index))
    whole = sums.product((index,), each)
    if not marks:
        return Rewrite(whole * rest, [citing("distributive_law", **givens)])
    places = [sets.number(mark.position) for mark in marks]
    shares = [weights.total_at(place) for place in places]
    can_divide = all(signs.sign(share) == signs.POSITIVE for share in shares)
    inverses = [defining(a) for share in shares for a in atoms.inverse(share).atoms if a.op == "inverse"]
    if len(marks) == 1:
        (y,), (p,) = points, places
        mean = sums.summation([y], weights.at(p, y) * sets.number(f))
        reason = citing("one_coordinate", 2 if can_divide else 1, **givens, p=p, f=vector(y, f))
        if can_divide:
            return Rewrite(mean * whole * atoms.inverse(shares[0]), [reason, *inverses])
        others = sums.product((index,), ONE + indicator(compare(poly(index) - p, "!=")) * (each - 1))
        return Rewrite(mean * others, [reason])
    if not can_divide:
        return None
    (y, z), (p, q) = points, places
    apart = sums.summation([y, z], weights.at(p, y) * weights.at(q, z) * sets.number(f))
    together = sums.summation([y], weights.at(p, y) * substitute(f, {z: sets.value_of(y)}))
    is_same = indicator(compare(p - q, "=="))
    mean = is_same * together + (1 - is_same) * apart * atoms.inverse(shares[1])
    reason = citing("two_coordinates", **givens, p=p, q=q, f=vector(y, vector(z, f)))
    cases = [defining(a) for a in is_same.atoms]
    return Rewrite(mean * whole * atoms.inverse(shares[0]), [reason, *inverses, *cases])
