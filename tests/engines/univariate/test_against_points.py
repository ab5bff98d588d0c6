"""Each method that speaks for a whole interval is held to plain evaluation at points in it."""

import math
import random
from contextlib import suppress
from fractions import Fraction as F

import pytest
from flint import ctx

from exactsearch.engines.univariate import Interval, decide, terms
from exactsearch.engines.univariate.algebra import Factoriser
from exactsearch.engines.univariate.enclosure import CentredJets
from exactsearch.engines.univariate.resolve import Point
from exactsearch.engines.univariate.series import (
    Expansion,
    _OutOfScale,
    _TooShort,
    _TooWide,
    germ,
    variable_beside,
)
from exactsearch.engines.univariate.terms import X as x
from exactsearch.errors import Undecided, Undefined
from exactsearch.exact import real

SMOOTH = [
    lambda a, b: a + b,
    lambda a, b: a - b,
    lambda a, b: a * b,
    lambda a, b: a / b,
    lambda a, b: a**2,
    lambda a, b: a**-3,
    lambda a, b: a ** F(3, 2),
    lambda a, b: terms.sqrt(a),
    lambda a, b: terms.ln(a),
    lambda a, b: terms.ln(1 + a * a),
    lambda a, b: terms.exp(a),
]
PIECEWISE = [terms.minimum, terms.maximum, lambda a, b: terms.absolute(a), lambda a, b: terms.xlnx(a)]


def function(rng, depth, operations=SMOOTH):
    if not depth:
        return rng.choice([x, x, 1 - x, x + F(1, 2), 2 * x - 1, x * terms.ln(2), x * x - F(1, 3)])
    return rng.choice(operations)(*(function(rng, rng.randrange(depth), operations) for _ in range(2)))


def value(term, at):
    point = Point({x: at})
    return point.value(point.smooth(term))


@pytest.mark.parametrize("seed", range(4))
def test_an_enclosure_never_excludes_a_value_that_is_taken(seed):
    rng, signed = random.Random(seed), 0
    for _ in range(150):
        term, low, width = function(rng, 3), F(rng.randrange(-20, 40), 20), F(1, 2 ** rng.randrange(1, 9))
        try:
            taken = value(term, low + width * rng.choice([0, 1, F(1, 3)]))
        except Undefined:
            assert CentredJets(low, low + width, 128).sign(term) is None
            continue
        assert CentredJets(low, low + width, 128).sign(term - taken) is None
        if side := CentredJets(low, low + width, 128).sign(term):
            signed += 1
            assert side == real.sign(taken)
    assert signed > 50


def test_a_lower_cap_on_series_costs_only_tightness():
    saved, ctx.cap = ctx.cap, 2
    try:
        assert CentredJets(-1, 1, 128).sign(F(1, 2) - x**4) is None
    finally:
        ctx.cap = saved


def test_a_germ_looks_past_a_monomial_that_is_still_rising():
    term = 1000 - x * terms.ln(x) ** 8  # positive at 1/16 and beside 0, but not at exp(-8)
    assert germ(term, 0, 1).radius < real.exp(-8)


def monomial_at(monomial, u):
    t = real.negate(real.ln(u))
    logs = (1 / u**2, real.divide(t, u), 1 / u, t, real.ln(t), real.ln(real.ln(t)))
    return real.exp(real.negate(real.total(map(real.multiply, monomial, logs))))


@pytest.mark.parametrize("seed", range(4))
def test_an_expansion_is_within_its_stated_error(seed):
    rng, checked = random.Random(seed), 0
    for _ in range(150):
        term = function(rng, 3)
        point, side = rng.choice(
            [(0, 1), (1, -1), (F(1, 2), 1), (F(1, 2), -1), (math.inf, -1), (-math.inf, 1)]
        )
        try:
            model = Expansion(variable_beside(point, side), rng.choice([2, 3, 5]), 4).model(term)
        except (_OutOfScale, _TooShort, _TooWide):
            continue
        for u in (F(1, 16), F(1, 23), F(1, 200)) if model.order else ():
            kept = real.total(real.multiply(c, monomial_at(m, u)) for m, c in model.terms.items())
            truth = value(term, -side / u if isinstance(point, float) else point + side * u)
            error = real.ball(real.divide(real.subtract(truth, kept), monomial_at(model.order, u)), 2048)
            assert not abs(error) > model.bound
            checked += 1
    assert checked > 100


@pytest.mark.parametrize("seed", range(4))
def test_a_germ_has_its_sign_up_to_its_radius(seed):
    rng, checked = random.Random(seed), 0
    for _ in range(60):
        term = function(rng, 2) - function(rng, 2) * rng.choice([1, 30, F(1, 30)])
        point, side = rng.choice([(0, 1), (1, -1), (F(1, 2), 1)])
        if not Factoriser().expand(term):
            continue
        if (found := germ(term, point, side)) and found.radius > F(1, 2**30):
            checked += 1
            for share in (1, F(2, 3), F(1, 50)):
                assert real.sign(value(term, point + side * share * found.radius)) == found.sign
    assert checked > 20


@pytest.mark.parametrize("seed", range(4))
def test_factors_multiply_back_to_the_term(seed):
    rng, checked = random.Random(seed), 0
    for _ in range(100):
        point, algebra = Point({x: F(rng.randrange(-20, 40), 23)}), Factoriser()
        try:
            term = point.smooth(function(rng, 4))
        except Undefined:
            continue
        scale, powers = algebra.factors(algebra.split(term, point.sign, {}))
        back = terms.product((scale, *(base**e for base, e in powers.items())))
        assert real.ball(point.value(back), 256).overlaps(real.ball(point.value(term), 256))
        checked += 1
    assert checked > 40


@pytest.mark.parametrize("seed", range(6))
def test_a_decision_agrees_with_a_grid(seed):
    rng, statuses = random.Random(seed), []
    grid = [F(i, 24) for i in range(25)]
    for _ in range(30):
        a, b = (function(rng, 2, SMOOTH + PIECEWISE) for _ in range(2))
        condition = rng.choice(
            [a <= b, a < b + 1, terms.implies(a > 0, b > 0), terms.otherwise(a <= b, x < 2)]
        )
        decision = decide(condition, Interval(0, 1))
        statuses.append(decision.status)
        if decision.status == "holds":
            assert all(Point({x: at}).outcome(condition) for at in grid)
        elif decision.status != "unknown":
            expected = False if decision.status == "false" else None
            assert Point({x: decision.point}).outcome(condition) is expected
    assert "holds" in statuses and "false" in statuses


def test_the_derivative_is_the_limit_of_difference_quotients():
    rng, step, checked = random.Random(0), F(1, 10**40), 0
    for _ in range(100):
        term, at = function(rng, 2), F(rng.randrange(1, 22), 23)
        try:
            slope = real.divide(real.subtract(value(term, at + step), value(term, at)), step)
        except (Undefined, Undecided):
            continue
        assert float(slope) == pytest.approx(float(value(terms.derivative(term), at)), abs=1e-20)
        checked += 1
    assert checked > 50


def planted(rng):
    """A condition that fails at one chosen point, and perhaps nowhere else."""
    at = rng.choice(
        [F(1, 2), F(1), F(137, 1009), F(1, 10**9), F(-40, 3), F(1, 2) + F(1, 10**7), real.sqrt(2)]
    )
    a, b = (function(rng, 2, SMOOTH + PIECEWISE) for _ in range(2))
    gap = a - value(a, at)
    tests = [terms.has_sign(gap, -1, 1), gap * gap > 0, gap > 0, gap < 0]
    return terms.otherwise(terms.disjunction([rng.choice(tests), b > value(b, at)]), terms.TRUE)


@pytest.mark.parametrize("seed", range(3))
def test_a_planted_failure_is_never_missed(seed, monkeypatch):
    monkeypatch.setattr("exactsearch.engines.univariate.search.MAX_PIECES", 100)
    rng, statuses = random.Random(seed), []
    for _ in range(30):
        with suppress(Undefined, Undecided):
            statuses.append(decide(planted(rng), Interval()).status)
    assert "false" in statuses and "holds" not in statuses
