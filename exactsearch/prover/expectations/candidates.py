"""The multipliers that a proof at each outcome may use, from the likeliest to the more far-fetched."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from exactsearch.kernel.normalize import atoms, logic, signs
from exactsearch.kernel.normalize.substitution import substitute
from exactsearch.kernel.normalize.terms import ONE, ZERO, Poly, ProofError, Term, add_up, from_monomial, poly
from exactsearch.prover.expectations.numbers import Average, Numbers, slope
from exactsearch.prover.expectations.passages import passages_of
from exactsearch.prover.guide.replacing import cancelled, exponent_of

MAX_COLUMNS = 160
MAX_SCALES = 8


class Multiple(NamedTuple):
    """The `factor` times the gap between a variable and its average."""

    average: Average
    factor: Poly


Column = Sequence[Multiple]


def value_of(numbers: Numbers, column: Column) -> Poly:
    return add_up(factor * numbers.gap(average) for average, factor in column)


def _monomials(terms: Iterable[Poly]) -> list[Poly]:
    return list(dict.fromkeys(from_monomial(m) for term in terms for m in cancelled(term).terms))


def _slopes(x: Poly, variables: Iterable[Term]) -> Iterator[Poly]:
    for v in (v for v in variables if v in x.free):
        with suppress(ProofError):
            yield slope(x, v)


def first_order(numbers: Numbers, x: Poly) -> Column:
    """What a function of the means gains, to the first order, where each gives way to its variable."""
    plain = (average for average in numbers.averages if average.way is None)
    return [Multiple(average, rate) for average in plain for rate in _slopes(x, [average.z])]


def dictionaries(numbers: Numbers, goal: Poly, known: Sequence[Term]) -> Iterator[list[Column]]:
    """First multiples of the hypotheses, then the multipliers that make the term stationary, and then others
    that are in view. A large dictionary is the likelier to fit the sample points by chance.
    """
    weights = dict(first_order(numbers, goal))
    written = add_up(weight * average.of for average, weight in weights.items())
    linear = numbers.multilinear(written)
    sides = [formula.left for formula in known if formula.op in logic.RELATIONS]
    whole = [first_order(numbers, x) for x in (goal, *sides) if numbers.is_fixed(x)]
    if scales := _scales(numbers, goal, sides):
        scaled = [[Multiple(a, x * k) for a, x in each] for each in whole[1:] if each for k in scales]
        conditional = [average for average in numbers.averages if average.way is not None]
        yield [
            *filter(None, whole),
            *scaled,
            *([Multiple(x, k)] for x in conditional for k in [ONE, *scales]),
        ]
    if growths := _growths(numbers, sides):
        yield [[Multiple(x, k)] for x in numbers.averages for k in growths if _may_multiply(numbers, x, k)]
    own = {
        average: _monomials([weights.get(average, ZERO), *_tangents(numbers, linear, average)])
        for average in numbers.averages
    }
    tests = [poly(atom) for x in (goal, linear) for atom in x.atoms if atom.op == "indicator"]
    tests += [*_first_passages(numbers, written), *_given_expressions(numbers, linear)]
    slopes = [*scales, *(x for factors in own.values() for x in factors)]
    # A mean in which the goal is linear cancels, and is no use as a multiplier.
    left = (goal * numbers.unit + value_of(numbers, list(map(Multiple._make, weights.items())))).free
    left |= frozenset().union(*(formula.free for formula in known))
    others = [
        *_measurable_parts(numbers, linear),
        *_orders(numbers),
        *(poly(z) for z in numbers.meanings if z in left),
        *_reciprocals(numbers, known),
    ]
    others += [atoms.inverse(from_monomial(m)) for x in sides for m in x.terms if exponent_of(m).terms]
    # A goal of a higher degree in the means is a matter for the Cauchy-Schwarz inequality.
    degree = max(sum(e for atom, e in m if any(atom is each.z for each in weights)) for m in goal.terms)
    count, shared = 0, [ONE]
    for more in (tests, slopes, others)[: 3 if degree <= 2 else 1]:
        shared += more
        columns: list[Column] = [
            [Multiple(average, factor)]
            for average in numbers.averages
            for factor in dict.fromkeys([*own[average], *shared])
            if _may_multiply(numbers, average, factor)
        ]
        if count < len(columns) <= MAX_COLUMNS:
            count = len(columns)
            yield [*(column for column in whole if len(column) > 1), *columns]


def _given_expressions(numbers: Numbers, linear: Poly) -> Iterator[Poly]:
    """A sum that is given, times each coefficient in view."""
    for x in dict.fromkeys(x for each in numbers.averages if each.way for x in each.way.expressions):
        parameters = (from_monomial(f for f in m if numbers.is_parameter(poly(f[0]))) for m in linear.terms)
        yield from (numbers.of(x) * k for k in dict.fromkeys([ONE, *parameters]))


def _growths(numbers: Numbers, sides: Sequence[Poly]) -> list[Poly]:
    """Where conditional generating functions are bounded: each factor of the product, or its bound."""
    if not any(x.way is not None and exponent_of(m).terms for x in numbers.averages for m in x.of.terms):
        return []
    terms = _monomials([*(x.of for x in numbers.averages), *sides])
    return [ONE, *(x for x in terms if all(atom.op == "exp" for atom in x.atoms))]


def _reciprocals(numbers: Numbers, known: Sequence[Term]) -> Iterator[Poly]:
    """A variable may be measured in units of a conditional mean that is surely positive."""
    for z in (poly(average.z) for average in numbers.averages if average.way is not None):
        if logic.compare(z, ">") in known:
            yield from (atoms.inverse(z), atoms.inverse(z) ** 2)


def _first_passages(numbers: Numbers, linear: Poly) -> list[Poly]:
    """Where the goal asks whether any of a few steps reaches a level: that none has, up to each step."""
    tests = [numbers.meaning(poly(x)).atoms[0] for x in linear.atoms if x.op == "indicator"]
    found = passages_of(tests, [numbers.w], numbers.declared)
    if found is None:
        return []
    stopped = []
    for unmet, step in zip(found.unmet(), map(numbers.of, found.steps[1:]), strict=True):
        rates = _slopes(step, [z for z in numbers.meanings if not numbers.is_fixed(poly(z))])
        stopped += [numbers.of(unmet) * x for x in (ONE, *_monomials(rates))]
    return stopped


def _scales(numbers: Numbers, goal: Poly, sides: Sequence[Poly]) -> list[Poly]:
    """A hypothesis is scaled so that one of its coefficients meets one of the goal's. Its others are then to
    be met in turn, as the rate of a drift is at each step.
    """

    def coefficients(x: Poly) -> list[Poly]:
        rows: dict[Poly, Poly] = {}
        for m, c in x.terms.items():
            own = from_monomial(f for f in m if not numbers.is_parameter(poly(f[0])))
            rest = from_monomial((f for f in m if numbers.is_parameter(poly(f[0]))), c)
            rows[own] = rows.get(own, ZERO) + rest
        return list(rows.values())

    found = coefficients(goal)
    for side in reversed([x for x in sides if not numbers.is_parameter(x)]):
        pairs = [(a, b) for a, b in itertools.permutations(coefficients(side), 2) if len(b.terms) == 1]
        ratios = [a * atoms.inverse(b) for a, b in pairs]
        found += [cancelled(x * ratio) for x in found[:MAX_SCALES] for ratio in ratios]
        found = list(dict.fromkeys(signs.orient(x.content(lambda _: False)[2])[1] for x in found))
    return [x for x in found if x.constant is None][:MAX_SCALES] if sides else []


def _measurable_parts(numbers: Numbers, linear: Poly) -> Iterator[Poly]:
    """Of each term, the factors that tell nothing more about some variable."""
    for average in numbers.averages:
        for m in linear.terms if average.way is not None or average.of.atom in numbers.meanings else ():
            yield from_monomial(x for x in m if _may_multiply(numbers, average, poly(x[0])))


def _orders(numbers: Numbers) -> Iterator[Poly]:
    """The gap between two parameters, where it has each sign, as in a comparison with a quantile."""
    given = [poly(z) for z, x in numbers.meanings.items() if x.atom is not None and x.atom.op == "var"]
    for a, b in itertools.permutations(given, 2) if len(given) <= 3 else ():
        yield (a - b) * logic.indicator(logic.compare(a - b, ">="))


def _variable(numbers: Numbers, average: Average) -> Term | None:
    """The one that is averaged, if only as a test on a bit."""
    term = numbers.multilinear(average.of)
    is_line = len(term.atoms) == 1 and term.atoms[0].op == "var" and max(term.by_power(term.atoms[0])) == 1
    return term.atoms[0] if is_line and min(term.by_power(term.atoms[0])) >= 0 else None


def _tangents(numbers: Numbers, linear: Poly, average: Average) -> Iterator[Poly]:
    """The slopes in a variable: at the averages, at 0 and across its range. And in its conditional mean."""
    if average.way is not None:
        yield from _slopes(linear, [average.z])
        given = [z for z, x in numbers.meanings.items() if x.atom is not None and x.atom.op == "entry"]
        yield from _slopes(linear, [z for z in given if numbers.is_known(average, poly(z))])
    x = _variable(numbers, average)
    if x is None:
        return
    tie = None if average.way is None else average.way.inverse
    alike = [each for each in numbers.averages if (None if each.way is None else each.way.inverse) == tie]
    centre = {}
    for each in alike:
        if (v := _variable(numbers, each)) is not None:
            rows = numbers.multilinear(each.of).by_power(v)
            centre[v] = (poly(each.z) - rows.get(0, ZERO)) * atoms.inverse(rows[1])
    ends = (
        [end for _, end, is_in in signs.finite_ends(x.domain) if is_in] if x.domain.op == "interval" else []
    )
    if len(ends) == 2:
        rise = substitute(linear, {x: ends[1]}) - substitute(linear, {x: ends[0]})
        yield rise * atoms.inverse(ends[1] - ends[0])
    for rate in _slopes(linear, [x]):
        if average.way is not None:
            yield rate  # by an independence, it may tell nothing more
        for point in (centre, dict.fromkeys(centre, ZERO)):
            with suppress(ProofError):
                yield substitute(rate, point)


def _may_multiply(numbers: Numbers, average: Average, factor: Poly) -> bool:
    return numbers.is_known(average, factor) or numbers.separating(average, factor) is not None
