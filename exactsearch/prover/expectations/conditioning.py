"""The tower property, and what follows from it.

A conditional mean at the outcome w is a sum over the outcomes v that are *tied* to w, by the indicators that
the given variables agree there, divided by the mass of those outcomes. A factor that depends only on those
variables can be read at either end of a tie. Once v has no other factor, its sum is that mass, which cancels.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

from exactsearch.kernel.normalize import atoms, logic, sets, signs, sums
from exactsearch.kernel.normalize.logic import compare
from exactsearch.kernel.normalize.substitution import opened, substitute
from exactsearch.kernel.normalize.terms import ONE, Poly, Term, Value, from_monomial, multiply, poly
from exactsearch.kernel.proof import rules
from exactsearch.kernel.proof.scope import Scope
from exactsearch.prover.arithmetic import have, split
from exactsearch.prover.expectations.identities import (
    Identity,
    by_arithmetic,
    by_ties,
    equates_tuples,
    mirrored,
    multiple_of_zero,
    pointwise,
    ties,
    within,
)
from exactsearch.prover.expectations.means import columns_at, means, with_entries
from exactsearch.prover.pool import CITABLE, Pool, as_argument, atoms_within, function, subterms
from exactsearch.prover.products import quotient
from exactsearch.prover.rewriting import Renaming, renamed
from exactsearch.prover.summing import monomial, without


class Conditioning(NamedTuple):
    """The outcome v is tied to w, and `inverse` is 1 over the mass of such outcomes."""

    p: Term
    w: Term
    v: Term
    tie: Poly
    inverse: Poly

    def mean(self, x: Poly) -> Poly:
        """The conditional mean at w of a term at w."""
        v = sets.value_of(self.v)
        at_v = sets.entry(self.p, v) * self.tie * substitute(x, {self.w: v})
        return self.inverse * sums.summation([self.v], at_v)

    def is_given(self, x: Poly) -> bool:
        """Whether a term at w reads only what is given."""
        if not columns_at(x, self.w).keys() <= self.given:
            return False
        if not self.expressions:
            return True
        u = sets.variable(self.w.domain)
        tie = substitute(self.tie, {self.v: sets.value_of(u)})
        return u not in _through(tie.atoms, substitute(x, {self.w: sets.value_of(u)}), u, self.w).free

    @property
    def given(self) -> frozenset[Term]:
        return frozenset(columns_at(self.tie, self.w))

    @property
    def expressions(self) -> list[Poly]:
        """Those that are given and are sums of several variables, such as a signal with noise."""
        equations = (x.condition.left for x in self.tie.atoms if ties(x))
        sides = (left.split(lambda atom: self.w in atom.free)[0] for left in equations)
        return [x for x in sides if len(x.terms) > 1 and all(atom.op in ("entry", "var") for atom in x.atoms)]


def conditional_mean(atom: Term, w: Term) -> tuple[Conditioning, Poly] | None:
    """For a sum over the outcomes that are tied to w: what is given, and the term at w that is averaged."""
    inner = next(means(atom), None) if w in atom.free and len(atom.bound) == 1 else None
    if inner is None or inner.outcome.domain is not w.domain or len(inner.term.terms) != 1:
        return None
    tests = [x for x in inner.term.atoms if w in x.free]
    tie, at_w = multiply(map(poly, tests)), {inner.outcome: sets.value_of(w)}
    if _tie(inner.term, inner.outcome, w) != tests:
        return None
    inverse = atoms.inverse(sums.summation([inner.outcome], inner.weight * tie))
    way = Conditioning(inner.p, w, inner.outcome, tie, inverse)
    return way, substitute(without(inner.term, *tests), at_w)


def orthogonality(pool: Pool, way: Conditioning, x: Poly, g: Poly) -> Term | None:
    """Add that g times the error of x's conditional mean has the mean 0, where g reads what is given."""
    vectors = {name: function(each, way.w) for name, each in {"s": way.inverse, "x": x, "g": g}.items()}
    givens = {"S": function(way.w.domain), "p": as_argument(way.p), "a": function(way.tie, way.w, way.v)}
    if not CITABLE.get()("orthogonality"):
        return None
    line = rules.apply(rules.fact("orthogonality"), 1, givens | vectors, "fact")
    _, premise, shown = rules.instantiation_of(line)
    if not all(have(pool.scope, part, partial(pointwise, pool)) for part in logic.members("and", premise)):
        return None
    pool.scope.add(line)
    pool.add_known(shown)
    return shown


def reads_conditional_means(formulas: Sequence[Term]) -> bool:
    """Whether they divide by a mass at the outcomes of some sum, however deep in functions."""
    inverses = (x for f in formulas for x in subterms(f) if x.op == "inverse" and x.free - f.free)
    return any(atom.op == "sum" for x in inverses for atom in x.argument.atoms)


def has_conditional_mean(atom: Term) -> bool:
    return atom.op == "sum" and any(x.op == "inverse" and x.argument.atom for x in atom.body.atoms)


@lru_cache(maxsize=1 << 9)
def cancelled(atom: Term) -> Identity | None:
    """A mass over itself is 1, unless it is 0; and then so is any one of its terms."""
    return cancelled_beside(atom, ONE)


def cancelled_beside(atom: Term, factor: Poly) -> Identity | None:
    """For the sum times a factor, such as a prior probability, which may complete a term of the mass."""
    if not has_conditional_mean(atom):
        return None
    variables, (body,) = opened(atom)
    fixed = sorted((v for v in factor.free if v.type.kind == "int"), key=lambda v: v.name)
    for inverse in (x for x in body.atoms if x.op == "inverse"):
        mass = inverse.argument
        if mass.atom is None or not signs.sign(mass):
            continue
        for others, term in _partial_sums(variables, body, mass.atom):
            rest = _divided(term * factor, mass * poly(inverse))
            point = None if rest is None else _own_term(mass.atom, rest, [*others, *fixed])
            if rest is not None and point is not None:
                return Identity(others, term * factor, rest, _Cancelling(inverse, rest, point))
            if rest is not None and factor == ONE and _is_of_an_event(mass.atom):
                return Identity(others, term, rest, partial(_by_overlap, inverse, rest))
    return None


def _is_of_an_event(mass: Term) -> bool:
    """Whether it is that of the tied outcomes at which something else holds too, such as a treatment."""
    (v, *more), (term,) = opened(mass) if mass.op == "sum" else ((mass,), [ONE])
    tests = [x for x in term.atoms if x.op == "indicator"]
    return not more and {x.free - {v} <= set(columns_at(x, v)) | _sizes(x, v) for x in tests} == {True, False}


def _sizes(x: Term, v: Term) -> frozenset[Term]:
    return frozenset().union(*(X.domain.free for X in columns_at(x, v)))


def _by_overlap(inverse: Term, rest: Poly, pool: Pool, difference: Poly, values: Renaming) -> bool:
    """Such a mass is not 0 only by an assumption, which may have the sides of the tie the other way round."""
    share, rest = renamed(poly(inverse), values), renamed(rest, values)
    mass = share.atoms[0].argument
    variables, (term,) = opened(mass.atoms[0])
    free = [v for v in mass.free if v.type.kind == "int"]
    turned = multiply(mirrored(x) if ties(x) and x.free & {*free} else poly(x) for x in term.atoms)
    image = Identity(variables, term, turned, by_ties)
    pool.scope.add(rules.define(share.atoms[0]))

    def case(scope: Scope, new: list[Term]) -> bool:
        if compare(mass, "==") not in scope.known:
            return multiple_of_zero(scope, (rest, share * mass - 1))
        inner = within(pool, scope)
        if not image.prove(inner, {}) and scope.contradiction is None:
            return False
        multiple_of_zero(scope, (ONE, mass), (-ONE, mass - image.value))
        for formula in (f for f in pool.hypotheses if f.op == "all" and f in scope.known):
            points = [*map(poly, free), *(poly(x) for w in free for x in columns_at(mass, w).values())]
            for point in (x for x in points if sets.domain_of(x) is formula.bound[0].domain):
                if not {*mass.atoms, *image.value.atoms}.isdisjoint(
                    atoms_within([(line := rules.instance(formula, point)).formula])
                ):
                    scope.add(line)
        return by_arithmetic(inner, compare(difference, "!="))

    return split(pool.scope, compare(mass, "=="), case)


def _partial_sums(variables: Sequence[Term], body: Poly, mass: Term) -> Iterator[tuple[list[Term], Poly]]:
    """The sums over as many variables as the mass has."""
    for inner in itertools.combinations(variables, len(mass.bound)):
        others = [v for v in variables if v not in inner]
        if all(v.free.isdisjoint(inner) for v in others):
            yield others, sums.summation(inner, body)


def _divided(term: Poly, divisor: Poly) -> Poly | None:
    if len(term.terms) != 1 or len(divisor.terms) != 1:
        return None
    rest = quotient(monomial(term), monomial(divisor))
    is_whole = rest is not None and set(divisor.atoms) <= set(term.atoms)
    return from_monomial(rest) if rest is not None and is_whole else None


def _own_term(mass: Term, rest: Poly, variables: Sequence[Term]) -> list[Term] | None:
    """Indices at which the mass has a term whose factors are among those of `rest`."""
    indices, (term,) = opened(mass) if mass.op == "sum" else ((), [poly(mass)])
    for point in itertools.product(variables, repeat=len(indices)):
        if all(v.domain is index.domain for v, index in zip(point, indices, strict=True)):
            own = substitute(term, dict(zip(indices, map(sets.value_of, point), strict=True)))
            if _divided(rest, own) is not None:
                return list(point)
    return None


class _Cancelling:
    def __init__(self, inverse: Term, rest: Poly, point: Sequence[Term]) -> None:
        self._inverse, self._rest = poly(inverse), rest
        self._mass = inverse.argument
        self._bounds: list[tuple[Term, Poly, Value]] = []  # a sum's index and term, and where to take it
        indices, (term,) = opened(self._mass.atoms[0]) if point else ((), [self._mass])
        self._own: Poly = term
        for place, (index, v) in enumerate(zip(indices, point, strict=True), 1):
            self._bounds.append((index, sums.summation(indices[place:], self._own), sets.value_of(v)))
            self._own = substitute(self._own, {index: sets.value_of(v)})

    def __call__(self, pool: Pool, difference: Poly, values: Renaming) -> bool:
        inverse, rest, mass, own = (
            renamed(x, values) for x in (self._inverse, self._rest, self._mass, self._own)
        )
        pool.scope.add(rules.define(inverse.atoms[0]))

        def own_term_vanishes(scope: Scope) -> bool:
            for index, term, at in self._bounds:
                arguments = {
                    "S": function(renamed(index.domain, values)),
                    "x": function(renamed(term, values), index),
                    "i": function(renamed(at, values)),
                }
                scope.add(rules.apply(rules.fact("single_term"), 1, arguments, "fact"))
            return by_arithmetic(within(pool, scope), compare(mass, "=="))

        def case(scope: Scope, new: list[Term]) -> bool:
            if compare(mass, "==") not in scope.known:
                return multiple_of_zero(scope, (rest, inverse * mass - 1))
            cofactor = _divided(rest, own)
            if cofactor is None or not have(scope, compare(own, "=="), own_term_vanishes):
                return False
            return multiple_of_zero(scope, (cofactor * (inverse * mass - 1), own))

        return split(pool.scope, compare(mass, "=="), case)


@lru_cache(maxsize=1 << 9)
def moved(atom: Term) -> Identity | None:
    """With the factors at one end of a tie: so that a mass cancels, or else in a fixed one of two ways."""
    if atom.op != "sum":
        return None
    variables, (body,) = opened(atom)
    outcomes = [*variables, *sorted((v for v in atom.free if v.type.kind == "int"), key=lambda v: v.name)]
    plainer = None
    for v, w in itertools.combinations(outcomes, 2):
        if v not in variables or v.domain is not w.domain or not (tie := _tie(body, v, w)):
            continue
        if w in variables:
            gathered = (_gathered(body, tie, *ends) for ends in ((v, w), (w, v)))
            terms = [term for each in gathered for term in _either_way_round(each, tie)]
        else:
            terms = [_summed_side_first(_gathered(body, tie, v, w), tie, v)]
        options = [Identity(variables, body, term, by_ties) for term in terms]
        for option in options:
            if (result := option.value.atom) is not None and result is not atom and cancelled(result):
                return option
        first = min(options, key=lambda option: option.value.key)
        if plainer is None and first.value != poly(atom):
            plainer = first
    return plainer


@lru_cache(maxsize=1 << 9)
def pinned(atom: Term) -> Identity | None:
    """Where a given variable has a stated value, a conditional mean is the mean given that event."""
    if not has_conditional_mean(atom):
        return None
    variables, (body,) = opened(atom)
    for tie in (tie for x in body.atoms for tie in ties(x) if tie.value.free.isdisjoint(variables)):
        if tie.atom.op == "entry" and 0 not in body.by_power(tie.indicator):
            rest = without(body, tie.indicator)
            if (after := with_entries(rest, {tie.atom: tie.value})) != rest:
                return Identity(variables, body, after * poly(tie.indicator), by_ties)
    return None


def _tie(body: Poly, v: Term, w: Term) -> list[Term]:
    """The indicators in a term which say that something has the same value at these two outcomes."""
    between = [x for x in body.atoms if x.op == "indicator" and {v, w} <= x.free]
    same = [x for x in between if substitute(poly(x), {v: sets.value_of(w)}) == ONE]
    return [
        x
        for x in same
        if _is_equation(x) or substitute(poly(x), {v: sets.value_of(w), w: sets.value_of(v)}).atom in same
    ]


def _is_equation(indicator: Term) -> bool:
    return bool(ties(indicator)) or equates_tuples(indicator)


def _either_way_round(term: Poly, tie: Sequence[Term]) -> list[Poly]:
    equations = list(filter(_is_equation, tie))
    rest = without(term, *equations)
    sides = ([poly(x), mirrored(x)] for x in equations)
    return [rest * multiply(chosen) for chosen in itertools.product(*sides)]


def _summed_side_first(term: Poly, tie: Sequence[Term], v: Term) -> Poly:
    """As the notation writes a mass."""
    for x in filter(ties, tie):
        at_v, _ = x.condition.left.split(lambda atom: v in atom.free)
        if all(c < 0 for c in at_v.terms.values()):
            term = without(term, x) * mirrored(x)
    return term


def _gathered(body: Poly, tie: Sequence[Term], v: Term, w: Term) -> Poly:
    """Each factor that depends on v only through the tie is read at w."""
    factors = []
    for atom, exponent in monomial(body):
        factor = from_monomial([(atom, exponent)])
        if atom not in tie and v in atom.free and v not in _through(tie, poly(atom), v, w).free:
            factor = substitute(factor, {v: sets.value_of(w)})
        factors.append(factor)
    return multiply(factors)


def _through(tie: Sequence[Term], x: Poly, v: Term, w: Term) -> Poly:
    for indicator in tie:
        if solved := [each for each in ties(indicator) if v in each.atom.free]:
            x = with_entries(x, {solved[0].atom: solved[0].value})
        else:
            entries = columns_at(indicator, v).values()
            same = {entry: substitute(sets.value_of(entry), {v: sets.value_of(w)}) for entry in entries}
            x = with_entries(x, {a: b for a, b in same.items() if _says_equal(indicator, a, b)})
    return x


def _says_equal(indicator: Term, entry: Term, other: Value) -> bool:
    equal = logic.indicator(sets.equal(sets.value_of(entry), other)).atoms
    return indicator in equal or (equates_tuples(indicator) and mirrored(indicator).atom in equal)
