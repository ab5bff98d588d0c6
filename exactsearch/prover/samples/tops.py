"""The chance that one entry is above those at some other places, as at a local optimum or a min-hash."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from exactsearch.kernel.normalize import atoms, logic, sets, sums
from exactsearch.kernel.normalize.logic import compare, indicator
from exactsearch.kernel.normalize.substitution import opened, substitute
from exactsearch.kernel.normalize.terms import ZERO, Poly, Term, Value, poly
from exactsearch.prover import simplifying
from exactsearch.prover.coordinates import marks_in
from exactsearch.prover.expectations.estimates import Estimate
from exactsearch.prover.permuting import is_one_to_one, may_permute, runs_in
from exactsearch.prover.pool import Pool, replace
from exactsearch.prover.rewriting import Rewrite, citing, vector
from exactsearch.prover.samples.bounds import Bound, estimate, sample_means
from exactsearch.prover.summing import without


class Top(NamedTuple):
    """The `score` of X, a term in the value v, is greater at the `place` than at each j that is a `rival`."""

    X: Term
    place: Poly
    j: Term
    rival: Term
    v: Term
    score: Poly
    is_strict: bool

    @property
    def places(self) -> Term:
        is_own = compare(poly(self.j) - self.place, "==")
        return sets.set_from([sets.Piece((self.j,), logic.either(is_own, self.rival), poly(self.j))])

    @property
    def event(self) -> Poly:
        """As the library writes it."""
        j = poly(self.j)
        own, other = (substitute(self.score, {self.v: sets.entry(self.X, k)}) for k in (self.place, j))
        is_beaten = logic.either(compare(j - self.place, "=="), compare(own - other, ">"))
        return indicator(logic.every([self.j], logic.implies(sets.contains(self.places, j), is_beaten)))

    @property
    def givens(self) -> dict[str, Value]:
        return {"y": vector(self.v, self.score), "u": self.places, "i": self.place}


def _top(X: Term, test: Term) -> Top | None:
    """From an `all` that compares one entry with those at the places that pass some condition."""
    if test.op != "all" or test.bound[0].domain is not sets.indices(X) or X.domain.points.op != "range":
        return None
    (j,), (body,) = opened(test)
    cases, marks = logic.members("or", body), marks_in(X, indicator(test))
    comparisons = [x for x in cases if X in x.free]
    if len(marks) != 1 or len(comparisons) != 1 or comparisons[0].op not in (">", ">="):
        return None
    (comparison,), (mark,), v = comparisons, marks, sets.variable(X.domain.points)
    score = replace(
        comparison.left.split(lambda atom: X in atom.free and j not in atom.free)[0], mark, poly(v)
    )
    if X in score.free | mark.position.free or X.domain.points.low != ZERO:
        return None
    lead = substitute(score, {v: poly(mark)}) - substitute(score, {v: sets.entry(X, poly(j))})
    is_strict = comparison is compare(lead, ">")
    if not is_strict and comparison is not compare(lead, ">="):
        return None
    rival = logic.negate(logic.either(*(x for x in cases if x is not comparison)))
    return Top(X, sets.number(mark.position), j, rival, v, score, is_strict)


def restate_sums(pool: Pool) -> None:
    simplifying.repeat(pool, [_in_a_permutation, _above_two], lambda atom: any(map(may_permute, atom.bound)))


def _in_a_permutation(pool: Pool, variables: Sequence[Term], term: Poly) -> bool:
    """There are no ties, so each of the places is on top equally often, and one always is."""
    for p in filter(may_permute, variables) if not runs_in(term) else ():
        _, own = simplifying.around(variables, p, term)
        is_order = indicator(is_one_to_one(p))
        tests = [x for x in own.atoms if p in x.free and x is not is_order.atom]
        if is_order.atom not in own.atoms or [x.op for x in tests] != ["indicator"]:
            continue
        if (top := _top(p, tests[0].condition)) is None:
            continue
        n, rest = p.domain.length, without(own, *tests, *is_order.atoms)
        if top.is_strict:  # no entry is above itself
            rest *= 1 - indicator(substitute(top.rival, {top.j: top.place}))
        rivals = sums.summation(
            [top.j], indicator(logic.both(top.rival, compare(poly(top.j) - top.place, "!=")))
        )
        t, y = sets.set_from([sets.Piece((top.j,), top.rival, poly(top.j))]), vector(top.v, top.score)
        reason = citing("best_in_a_permutation", 2 if top.is_strict else 1, n=n, y=y, t=t, i=top.place)
        total = Rewrite(rest * atoms.factorial(n) * atoms.inverse(rivals + 1), [reason])
        return simplifying.sum_out(pool, variables, term, p, total)
    return False


def _above_two(pool: Pool, variables: Sequence[Term], term: Poly) -> bool:
    """The same for two rivals that are named, as at a peak."""
    for p in filter(may_permute, variables):
        _, own = simplifying.around(variables, p, term)
        marks, v, n = marks_in(p, own), sets.variable(p.domain.points), p.domain.length
        rest = without(own, *(x for x in own.atoms if p in x.free))
        for mark, side in itertools.product(marks if len(marks) == 3 else (), (1, -1)):
            others = [x for x in marks if x is not mark]
            beats = logic.both(*(compare((poly(mark) - poly(x)) * side, ">") for x in others))
            if rest * indicator(beats) * indicator(is_one_to_one(p)) == own:
                givens = dict(zip("ikl", (x.position for x in (mark, *others)), strict=True))
                reason = citing("above_two_others", n=n, y=vector(v, poly(v) * side), **givens)
                total = Rewrite(rest * atoms.factorial(n) * atoms.inverse(poly(3)), [reason])
                return simplifying.sum_out(pool, variables, term, p, total)
    return False


def estimates(pool: Pool) -> Iterator[Estimate]:
    """Among independent draws, ties only make it less likely."""
    for mean in sample_means(pool):
        draws, test = mean.draws, mean.x.atom
        if test is None or test.op != "indicator" or mean.place.side < 0:
            continue
        top = _top(draws.X, test.condition)
        if top is not None and top.is_strict:
            sizes: dict[str, Value] = {
                "m": draws.point.domain.high,
                "s": draws.size,
                "D": vector(draws.point, draws.chance),
            }
            reason = citing("best_of_some_draws", **sizes, **top.givens)
            yield estimate(mean, Bound(top.event, atoms.inverse(sets.size(top.places)), reason))
