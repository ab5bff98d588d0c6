"""Identities and factors of smooth terms, in any number of variables.

A term is expanded as a polynomial, with rational exponents, in these atoms: variables, logs, exponentials,
and sums that stand under a power. Each step is an identity wherever the term is defined and the arguments of
its logs and roots are positive. So a term that cancels is 0 there; one that does not may still be.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

from flint import fmpq, fmpq_mpoly_ctx

from exactsearch.engines.univariate import terms
from exactsearch.engines.univariate.terms import RealTerm
from exactsearch.errors import TooLarge
from exactsearch.exact import real
from exactsearch.exact.rational import Rational, tidy
from exactsearch.exact.real import Number, Real

Monomial = frozenset[tuple[RealTerm, Rational]]
Polynomial = dict[Monomial, Number]

UNIT: Monomial = frozenset()
MAX_PRODUCTS = 20_000
MAX_DEGREE = 120


class Factors(NamedTuple):
    """scale * the product of base^exponent. A base with a fractional exponent is positive."""

    scale: Number
    powers: dict[RealTerm, Rational]


def collect(parts: Iterable[tuple[Monomial, Number]]) -> Polynomial:
    groups: dict[Monomial, list[Number]] = {}
    for monomial, coefficient in parts:
        groups.setdefault(monomial, []).append(coefficient)
    sums = ((monomial, real.total(group)) for monomial, group in groups.items())
    return {monomial: c for monomial, c in sums if real.sign(c)}


def _join(*monomials: Iterable[tuple[RealTerm, Rational]]) -> Monomial:
    powers: dict[RealTerm, Rational] = {}
    for monomial in monomials:
        for atom, exponent in monomial:
            powers[atom] = powers.get(atom, 0) + exponent
    return frozenset((atom, tidy(e)) for atom, e in powers.items() if e)


def _times(p: Polynomial, q: Polynomial) -> Polynomial:
    if len(p) * len(q) > MAX_PRODUCTS:
        raise TooLarge("a function has too many terms to expand")
    return collect((_join(a, b), real.multiply(c, d)) for a, c in p.items() for b, d in q.items())


def _atom(term: RealTerm, exponent: Rational = 1) -> Polynomial:
    return {_join([(term, exponent)]): 1}


def _order(monomial: Monomial) -> list[tuple[int, Rational]]:
    return sorted((atom.rank, e) for atom, e in monomial)


def atoms_of(p: Polynomial) -> list[RealTerm]:
    return sorted({atom for monomial in p for atom, _ in monomial}, key=lambda atom: atom.rank)


def term_of(p: Polynomial) -> RealTerm:
    return terms.total(terms.product((c, *(atom**e for atom, e in monomial))) for monomial, c in p.items())


def ratio(a: Number, b: Number) -> Number:
    """a/b, as a rational where that can be seen."""
    quotient = real.divide(a, b)
    return terms.constant(quotient).value if isinstance(quotient, Real) else quotient


def _is_compound(atom: RealTerm) -> bool:
    return atom.op in ("sum", "product", "power")


def _is_linear(term: RealTerm) -> bool:
    if term.op == "product":
        return len(term.args) == 2 and term.args[0].op == "const" and term.args[1].op == "var"
    return all(map(_is_linear, term.args)) if term.op == "sum" else not term.args


class Factoriser:
    """Expansions and factorisations, remembered for the length of one problem."""

    def __init__(self) -> None:
        self._expanded: dict[RealTerm, Polynomial] = {}
        self._factored: dict[RealTerm, Factors] = {}
        self._split: dict[tuple[RealTerm, tuple[int, ...]], RealTerm] = {}
        self._lines: dict[RealTerm, tuple[Number, Number] | None] = {}
        self._rates: list[Number] = [1]

    def expand(self, term: RealTerm) -> Polynomial:
        if term not in self._expanded:
            self._expanded[term] = self._expand(term)
        return self._expanded[term]

    def _expand(self, term: RealTerm) -> Polynomial:
        if term.op == "const":
            return collect([(UNIT, term.value)])
        if term.op == "sum":
            return collect(item for a in term.args for item in self.expand(a).items())
        if term.op == "product":
            return reduce(_times, map(self.expand, term.args))
        if term.op == "power":
            return self._power(term.args[0], term.value)
        if term.op == "exp":
            parts = (self._exp(m, c) for m, c in self.expand(term.args[0]).items())
            return reduce(_times, parts, {UNIT: 1})
        return _atom(term)

    def _power(self, base: RealTerm, exponent: Rational) -> Polynomial:
        if _is_compound(base) and exponent.denominator == 1 and len(inner := self.expand(base)) == 1:
            ((monomial, c),) = inner.items()
            return {_join((atom, e * exponent) for atom, e in monomial): real.power(c, exponent)}
        if base.op == "exp":
            return self.expand(terms.exp(base.args[0] * exponent))
        return _atom(base, exponent)

    def _exp(self, monomial: Monomial, c: Number) -> Polynomial:
        """exp(c * monomial). Rates with a rational ratio, as in 2^x and 4^x, share an atom."""
        if monomial == UNIT:
            return {UNIT: real.exp(c)}
        inner = term_of({monomial: 1})
        if inner.op == "ln" and not isinstance(exponent := ratio(c, 1), Real):
            return self._power(inner.args[0], exponent)
        for rate in self._rates:
            if not isinstance(exponent := ratio(c, rate), Real):
                return _atom(terms.exp(inner * rate), exponent)
        self._rates.append(c)
        return _atom(terms.exp(inner * c))

    def multiply_out(self, p: Polynomial, *, keep_common: bool = False) -> tuple[Polynomial, Monomial]:
        """q and m with p = q m, where q has no sum to a whole power, so that it is empty if p cancels."""
        common = UNIT
        while whole := [a for m in p for a, e in m if _is_compound(a) and math.floor(e)]:
            # The largest first: its expansion cannot bring it back.
            atom = max(set(whole), key=lambda a: (a.size, a.rank))
            exponents = {m: math.floor(dict(m).get(atom, 0)) for m in p}
            least = min(0, *exponents.values()) if keep_common else min(exponents.values())
            if max(exponents.values()) - least > MAX_DEGREE:
                raise TooLarge("a power is too high to expand")
            powers: list[Polynomial] = [{UNIT: 1}]
            for _ in range(max(exponents.values()) - least):
                powers.append(_times(powers[-1], self.expand(atom)))
            p = collect(
                item
                for m, e in exponents.items()
                for item in _times({_join(m, [(atom, -e)]): p[m]}, powers[e - least]).items()
            )
            common = _join(common, [(atom, least)])
        return p, common

    def factors(self, term: RealTerm) -> Factors:
        """Terms that differ by a constant multiple get the same bases."""
        if term not in self._factored:
            try:
                self._factored[term] = self._factor(term)
            except TooLarge:
                self._factored[term] = Factors(1, {term: 1})
        return self._factored[term]

    def _factor(self, term: RealTerm) -> Factors:
        p, common = self.multiply_out(self.expand(term))
        if not p:
            return Factors(0, {})
        content = _join((atom, min(dict(m).get(atom, 0) for m in p)) for atom in atoms_of(p))
        inverse = [(atom, -e) for atom, e in content]
        scale, powers = _irreducibles({_join(m, inverse): c for m, c in p.items()})
        for atom, exponent in _join(common, content):
            if _is_compound(atom) and (whole := math.floor(exponent)):
                inner = self.factors(atom)
                scale = real.multiply(scale, real.power(inner.scale, whole))
                powers += [(base, e * whole) for base, e in inner.powers.items()]
                exponent -= whole
            powers.append((atom, exponent))
        return Factors(scale, dict(sorted(_join(powers), key=lambda item: item[0].rank)))

    def line(self, term: RealTerm) -> tuple[Number, Number] | None:
        """The slope and the zero of a factor of degree 1 in `X`."""
        if term not in self._lines:
            p = self.expand(term) if _is_linear(term) else {}
            slope = p.get(frozenset([(terms.X, 1)]), 0)
            self._lines[term] = (slope, real.negate(ratio(p.get(UNIT, 0), slope))) if slope else None
        return self._lines[term]

    def split(
        self, term: RealTerm, sign: Callable[[RealTerm], int], done: dict[RealTerm, RealTerm]
    ) -> RealTerm:
        """The term with logs and roots taken factor by factor, given the signs of the factors."""
        if term not in done:
            result = term.with_args([self.split(a, sign, done) for a in term.args])
            if result.op == "ln" or (result.op == "power" and result.value.denominator > 1):
                factors = self.factors(result.args[0])
                key = result, tuple(map(sign, factors.powers))
                if key not in self._split:
                    self._split[key] = _by_factors(result, factors, key[1])
                result = self._split[key]
            done[term] = result
        return done[term]


def _by_factors(term: RealTerm, factors: Factors, sides: tuple[int, ...]) -> RealTerm:
    if not real.sign(factors.scale) or not all(sides):
        return term
    parts = [(base * side, e) for (base, e), side in zip(factors.powers.items(), sides, strict=True)]
    parts.append((terms.constant(real.absolute(factors.scale)), 1))
    if term.op == "power":
        return terms.product(base ** (e * term.value) for base, e in parts)
    return terms.total((base.args[0] if base.op == "exp" else terms.ln(base)) * e for base, e in parts)


def _monic(p: Polynomial) -> tuple[Number, Polynomial]:
    lead = p[max(p, key=_order)]
    return lead, {m: ratio(c, lead) for m, c in p.items()}


def _irreducibles(p: Polynomial) -> tuple[Number, list[tuple[RealTerm, Rational]]]:
    """Factors over the rationals, of a polynomial with no negative exponent."""
    scale, p = _monic(p)
    if len(p) == 1:
        return scale, []
    atoms = atoms_of(p)
    steps = [math.lcm(*(dict(m).get(atom, 0).denominator for m in p)) for atom in atoms]
    table = {}
    for monomial, c in p.items():
        degrees = tuple(int(dict(monomial).get(a, 0) * step) for a, step in zip(atoms, steps, strict=True))
        if isinstance(c, Real) or sum(degrees) > MAX_DEGREE:
            return scale, [(term_of(p), 1)]
        table[degrees] = fmpq(c.numerator, c.denominator)
    content, parts = fmpq_mpoly_ctx.get(("a", len(atoms)), "lex").from_dict(table).factor()
    scale = real.multiply(scale, Fraction(int(content.p), int(content.q)))
    powers: list[tuple[RealTerm, Rational]] = []
    for part, exponent in parts:
        factor: Polynomial = {}
        for degrees, c in part.to_dict().items():
            exponents = (Fraction(int(d), step) for d, step in zip(degrees, steps, strict=True))
            factor[_join(zip(atoms, exponents, strict=True))] = Fraction(int(c.p), int(c.q))
        lead, factor = _monic(factor)
        scale = real.multiply(scale, real.power(lead, int(exponent)))
        powers.append((term_of(factor), int(exponent)))
    return scale, powers
