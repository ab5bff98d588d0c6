"""Inequalities between the first two moments: a variance is the mean of a square, and a product of two means
is a mean over two outcomes that may be exchanged.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from typing import NamedTuple

from exactsearch.kernel.normalize import atoms, sets, signs, sums
from exactsearch.kernel.normalize.logic import compare, indicator
from exactsearch.kernel.normalize.substitution import opened, substitute
from exactsearch.kernel.normalize.terms import ONE, Poly, Term, add_up, from_monomial, multiply, poly
from exactsearch.prover.expectations.identities import ties, with_value
from exactsearch.prover.expectations.means import Mean, columns_at, is_probability, means, square_root
from exactsearch.prover.guide.replacing import cancelled
from exactsearch.prover.pool import Pool, as_argument, atoms_within, function, replace
from exactsearch.prover.summing import without

MAX_VARIABLES = 6  # whose moments are compared
MAX_INPUTS = 3  # of a function whose variance is decomposed


class Moments(NamedTuple):
    """The `terms`, at the outcome w, whose means under p are in view."""

    p: Term
    w: Term
    terms: list[Poly]

    @property
    def weight(self) -> Poly:
        return poly(sets.entry(self.p, sets.value_of(self.w)))

    def mean(self, x: Poly) -> Poly:
        return sums.summation([self.w], self.weight * x)

    def givens(self, **vectors: Poly) -> dict[str, object]:
        own = {name: function(x, self.w) for name, x in vectors.items()}
        return {"S": self.w.domain, "P": as_argument(self.p), **own}


def _plain_mean(atom: Term) -> Mean | None:
    return next((mean for mean in means(atom) if not mean.others), None)


def moments_in(pool: Pool) -> Moments | None:
    """For a goal whose sums are all means under one law."""
    own = [_plain_mean(atom) for atom in atoms_within(pool.goal) if atom.bound]
    if not own or own[0] is None or any(mean is None or mean.p is not own[0].p for mean in own):
        return None
    p, w = own[0].p, sets.variable(own[0].outcome.domain)
    found = filter(None, map(_plain_mean, atoms_within(pool.hypotheses)))
    return Moments(p, w, [substitute(m.term, {m.outcome: sets.value_of(w)}) for m in found if m.p is p])


def is_about_means(pool: Pool) -> bool:
    """Whether the goal has sums, and each of them is a mean, if only over two outcomes that agree."""
    own = [atom for atom in atoms_within(pool.goal) if atom.op == "sum"]
    laws = dict.fromkeys(mean.p for atom in own for mean in means(atom))
    others = [atom for atom in own if len(list(means(atom))) < len(atom.bound)]
    pairs = [(p, sets.variable(p.domain.points), sets.variable(p.domain.points)) for p in laws if others]
    return bool(own) and all(any(_on_the_diagonal(x, *pair) is not None for pair in pairs) for x in others)


def strays(pool: Pool, formula: Term) -> bool:
    """Whether a formula brings in several sums, or one that is no mean."""
    new = [atom for atom in atoms_within([formula]) if atom.bound and atom not in pool.original]
    return len(new) > 1 or not all(any(means(atom)) for atom in new)


def second_moments(pool: Pool) -> None:
    """The Cauchy-Schwarz inequality, for the variables whose squares have means in view."""
    moments = moments_in(pool)
    if moments is None or all(square_root(term) in (None, term) for term in moments.terms):
        return
    variables = list(dict.fromkeys(filter(None, map(square_root, moments.terms))))[:MAX_VARIABLES]
    events = dict.fromkeys(poly(x) for term in moments.terms for x in term.atoms if x.op == "indicator")
    for x in variables:
        if x in moments.terms:
            pool.termwise([moments.w], moments.weight * (x - moments.mean(x)) ** 2)
        for event in events if x * x != x else ():
            _on_each_side(pool, moments, x, event)
    has_roots = any(atom.op == "sqrt" for atom in atoms_within(pool.goal))
    for x, y in itertools.combinations(variables, 2):
        if (product := _where_tied(x * y)) != x * y:
            pool.termwise([moments.w], moments.weight * (x * y - product), "==")
        elif product not in moments.terms or x * y in (x, y):
            continue
        for name in ["correlation", "standard_deviations"] if has_roots else ["covariance_bound"]:
            pool.fact(name, **moments.givens(x=x, y=y))


def _where_tied(term: Poly) -> Poly:
    """A term that is 0 unless a variable has a certain value, with that value for it."""
    for tie in (tie for atom in term.atoms for tie in ties(atom) if tie.value.constant is not None):
        term = with_value(without(term, tie.indicator), tie.atom, tie.value) * poly(tie.indicator)
    return term


def _on_each_side(pool: Pool, moments: Moments, x: Poly, event: Poly) -> None:
    """Where an event holds, where it fails, and with the sign that tells the two apart."""
    if x * event in moments.terms and x * event != x:
        sides = [(event, ONE), (1 - event, ONE)] if event in moments.terms else []
        for side, y in [*sides, (ONE, event * 2 - 1)]:
            vectors = {"w": moments.weight * side, "x": x, "y": y}
            givens = {name: function(each, moments.w) for name, each in vectors.items()}
            pool.fact("cauchy_schwarz", S=moments.w.domain, **givens)


def collisions(pool: Pool) -> None:
    """Two independent copies of a variable with n values agree with a chance of at least 1/n."""
    for mean in (mean for atom in atoms_within(pool.goal) for mean in means(atom) if mean.others):
        for entry in mean.columns().values():
            values = sets.domain_of(entry)
            if values is not None and values.op == "range" and any(map(ties, mean.term.atoms)):
                k = sets.variable(values)
                is_k = indicator(compare(poly(entry) - poly(k), "=="))
                chance, one = sums.summation([mean.outcome], mean.weight * is_k), function(ONE, k)
                pool.fact("cauchy_schwarz", S=values, w=one, x=function(chance, k), y=one)


def bounded_variables(pool: Pool) -> None:
    """What the ends of their ranges say of a function of one variable, and of a product of two."""
    moments = moments_in(pool)
    if moments is None:
        return
    for term in moments.terms:
        entries = list(columns_at(term, moments.w).values())
        ends = [{bound.side: bound.value for bound in signs.bounds(x)} for x in entries if x.type.is_number]
        ranges = [(each[1], each[-1]) for each in ends if len(each) == 2]
        if len(ranges) != len(entries) or any(x.op == "indicator" or x.bound for x in term.atoms):
            continue
        if len(entries) == 1 and term != poly(entries[0]):
            _chord(pool, moments, term, entries[0], *ranges[0])
        if len(entries) == 2 and term == multiply(map(poly, entries)):
            (x, y), ((a, b), (c, d)) = map(poly, entries), ranges
            pool.fact("gruss", **moments.givens(x=x, y=y), a=a, b=b, c=c, d=d)
            for first, second in itertools.product((x - a, b - x), (y - c, d - y)):
                pool.termwise([moments.w], moments.weight * first * second)


def _chord(pool: Pool, moments: Moments, term: Poly, x: Term, a: Poly, b: Poly) -> None:
    """A convex or concave function lies on one side of it."""
    at_a, at_b = replace(term, x, a), replace(term, x, b)
    gap = at_a + (poly(x) - a) * cancelled((at_b - at_a) * atoms.inverse(b - a)) - term
    for side in (1, -1):
        pool.termwise([moments.w], moments.weight * gap * side)


def over_all_conditions(pool: Pool) -> None:
    """What holds given each value of a variable is added up, with the probabilities of the values."""
    for formula in [f for f in pool.hypotheses if f.op == "all" and f.condition.op in (">=", ">", "==")]:
        variables, (comparison,) = opened(formula)
        if any(atom.op == "inverse" for atom in comparison.left.atoms):
            for term in _without_denominators(comparison.left):
                pool.termwise(variables, term, "==" if comparison.op == "==" else ">=")


def exchanged_outcomes(pool: Pool) -> None:
    """A goal of the second degree in the means may hold for each pair of outcomes, taken in both orders."""
    for supposed in (formula for formula in pool.goal if formula.op in (">", "!=")):
        _under_two_laws(pool, -supposed.left)
        sides = [-supposed.left, supposed.left] if supposed.op == "!=" else [-supposed.left]
        for left in (x for side in sides for x in _without_denominators(side)):
            law = next((mean.p for atom in left.atoms for mean in means(atom)), None)
            if law is None:
                continue
            w, u = sets.variable(law.domain.points), sets.variable(law.domain.points)
            term = at_outcomes(left, law, [w, u])
            if term is not None and {w, u} <= term.free:
                pool.fact("symmetrisation", S=w.domain, P=as_argument(law), f=function(term, w, u))


def _under_two_laws(pool: Pool, x: Poly) -> None:
    """The same for an outcome of each of two laws, as where their ratio is monotone."""
    laws = list(dict.fromkeys(mean.p for atom in x.atoms for mean in means(atom)))
    if len(laws) == 2 and laws[0].domain is laws[1].domain:
        w, u = (sets.variable(p.domain.points) for p in laws)
        first = at_outcomes(x, laws[0], [w])
        if first is not None and (term := at_outcomes(first, laws[1], [u])) is not None:
            term *= sets.entry(laws[0], sets.value_of(w)) * sets.entry(laws[1], sets.value_of(u))
            pool.termwise([w, u], term + substitute(term, {w: sets.value_of(u), u: sets.value_of(w)}))


def variance_components(pool: Pool) -> None:
    """Hoeffding's decomposition: a function of independent inputs is a sum of orthogonal parts, one for each
    set of inputs. Efron and Stein's inequality and its like say that their mean squares are not negative.
    """
    for atom in (x for x in atoms_within(pool.goal) if x.op == "sum" and 1 < len(x.bound) <= MAX_INPUTS):
        inputs, (body,) = opened(atom)
        weights = {v: x for v in inputs for x in body.atoms if is_probability(x, v)}
        f = square_root(without(body, *weights.values())) if len(weights) == len(inputs) else None
        if f is None or f * f == f:
            continue
        for size in range(1, len(inputs) + 1):
            for chosen in itertools.combinations(inputs, size):
                part = f
                for v in inputs:
                    mean = sums.summation([v], poly(weights[v]) * part)
                    part = part - mean if v in chosen else mean
                pool.termwise(chosen, multiply(poly(weights[v]) for v in chosen) * part**2)


def _without_denominators(left: Poly) -> Iterator[Poly]:
    """The multiples of a number that have no mean in a denominator, and may have its sign."""
    inverse = next((x for x in left.atoms if x.op == "inverse" and x.argument.atoms[0].bound), None)
    if inverse is None:
        yield left.content(lambda atom: bool(signs.atom_sign(atom)))[2]
        return
    rows = left.by_power(inverse)
    if min(rows) >= 0:
        yield from _without_denominators(
            add_up(c * inverse.argument ** (max(rows) - e) for e, c in rows.items())
        )


def at_outcomes(x: Poly, p: Term, outcomes: list[Term]) -> Poly | None:
    """A polynomial in means, as a term whose mean over these independent outcomes it is."""
    terms = [_product_at(from_monomial(m, c), p, outcomes) for m, c in x.terms.items()]
    return None if None in terms else add_up(term for term in terms if term is not None)


def _on_the_diagonal(atom: Term, p: Term, w: Term, u: Term) -> Poly | None:
    """A sum with the square of a chance is a mean over two outcomes that agree."""
    if atom.op != "sum" or [v.domain for v in atom.bound] != [w.domain] or not w.type.is_number:
        return None
    (v,), (body,) = opened(atom)
    rows = substitute(body, {v: poly(w)}).by_power(poly(sets.entry(p, poly(w))).atoms[0])
    return rows[2] * indicator(compare(poly(w) - poly(u), "==")) if set(rows) == {2} else None


def _product_at(product: Poly, p: Term, outcomes: list[Term]) -> Poly | None:
    ((m, c),) = product.terms.items()
    term, unused = from_monomial((), c), list(outcomes)
    for atom, exponent in m:
        if exponent == 1 and len(unused) > 1 and (tied := _on_the_diagonal(atom, p, *unused[:2])) is not None:
            term, unused = term * tied, unused[2:]
            continue
        if not any(mean.p is p for mean in means(atom)):
            term *= from_monomial([(atom, exponent)])
            continue
        variables, (body,) = opened(atom)
        if exponent < 0 or exponent * len(variables) > len(unused):
            return None
        weights = [columns_at(body, v).get(p) for v in variables]
        if not all(weight is not None and set(body.by_power(weight)) == {1} for weight in weights):
            return None
        for _ in range(exponent):
            own = {v: sets.value_of(unused.pop(0)) for v in variables}
            term *= substitute(without(body, *filter(None, weights)), own)
    return term
