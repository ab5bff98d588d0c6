"""The one-variable procedure on inequalities whose truth is known. All cases are model-written."""

import math
from fractions import Fraction as F

import pytest

from exactsearch.budget import Budget
from exactsearch.engines.univariate import Interval, decide
from exactsearch.engines.univariate.resolve import Point
from exactsearch.engines.univariate.terms import (
    TRUE,
    absolute,
    choose,
    conjunction,
    equal,
    exp,
    floor,
    has_sign,
    implies,
    ln,
    maximum,
    minimum,
    otherwise,
    sqrt,
    xlnx,
)
from exactsearch.engines.univariate.terms import X as x
from exactsearch.exact import real

UNIT, LINE, HALF_LINE = Interval(0, 1), Interval(), Interval(0, math.inf)
POSITIVE, OPEN_UNIT = Interval(0, math.inf, (False, False)), Interval(0, 1, (False, False))
TINY, HALF = F(1, 10**12), F(1, 2)


def h(y):
    return -(xlnx(y) + xlnx(1 - y)) / ln(2)


def d(y, p):
    return -h(y) - (y * ln(p) + (1 - y) * ln(1 - p)) / ln(2)


def pinsker(p):
    return 2 / ln(2) * (x - p) ** 2, d(x, p), UNIT


# smaller side, larger side, interval: each is an equality somewhere in the interval.
TIGHT = {
    "entropy_parabola": (h(x), 1 - 2 / ln(2) * (x - HALF) ** 2, UNIT),
    **{f"pinsker_{p}": pinsker(p) for p in (F(1, 3), F(1, 2), F(1, 100), F(499, 1000), F(12345, 98765))},
    "two_ties": (3 * (x - F(1, 3)) ** 2, d(x, F(1, 3)), UNIT),
    "log": (ln(x), x - 1, POSITIVE),
    "log_below": (1 - 1 / x, ln(x), POSITIVE),
    "exp": (1 + x, exp(x), LINE),
    "exp_far": (1 + x, exp(x), Interval(-(10**9), 10**9)),
    "entropy_root": (h(x), 2 * sqrt(x * (1 - x)), UNIT),
    "entropy_below": (4 * x * (1 - x), h(x), UNIT),
    "entropy_tent": (2 * minimum(x, 1 - x), h(x), UNIT),
    "topsoe": (h(x), exp(ln(4 * x * (1 - x)) / ln(4)), OPEN_UNIT),
    "log_product": (h(x), ln(x) * ln(1 - x) / ln(2) ** 2, OPEN_UNIT),
    "bias_by_root": (absolute(x - HALF), sqrt((1 - h(x)) * ln(2) / 2), UNIT),
    "tie_at_e": (ln(x), x / exp(1), POSITIVE),
    "tie_at_one_over_e": (-exp(-1), xlnx(x), HALF_LINE),
    "fenchel": (h(x) + x, ln(3) / ln(2), UNIT),
    "tie_at_ln_2": (2 * x + 2 - 2 * ln(2), exp(x), LINE),
    "tie_at_root_2": (2 * sqrt(2), x + 2 / x, POSITIVE),
    "hoeffding": ((exp(x) + exp(-x)) / 2, exp(x**2 / 2), LINE),
    "tanh": ((exp(x) - exp(-x)) / (exp(x) + exp(-x)), x, HALF_LINE),
    "bennett": (x**2 / (2 + 2 * x / 3), (1 + x) * ln(1 + x) - x, HALF_LINE),
    "pade": (2 * x / (2 + x), ln(1 + x), HALF_LINE),
    "log_by_root": (ln(1 + x), x / sqrt(1 + x), HALF_LINE),
    "taylor_7": (sum(x**k / math.factorial(k) for k in range(8)), exp(x), LINE),
    "power_of_two": (exp(x * ln(2)), 1 + x, UNIT),
    "bernoulli": ((1 - x) ** 1000, exp(-1000 * x), UNIT),
    "self_power": (x, exp(xlnx(x)), HALF_LINE),
    "cube_root": (x ** F(1, 3), (x + 2) / 3, HALF_LINE),
    "iterated_log": (ln(ln(x)), ln(x) - 1, Interval(1, math.inf, (False, False))),
    "entropy_twice": (h(x), h(h(x) / 2), UNIT),
    "square": (4 * x**2, x**4 + 4, LINE),
    "square_of_logs": (2 * ln(x), ln(x) ** 2 + 1, POSITIVE),
}


def fails(condition, interval):
    decision = decide(condition, interval)
    assert decision.status == "false"
    assert Point({x: decision.point}).outcome(condition) is False
    return decision.point


@pytest.mark.parametrize("name", TIGHT)
def test_a_tight_bound_is_proved(name):
    small, large, interval = TIGHT[name]
    assert decide(small <= large, interval).status == "holds"


@pytest.mark.parametrize("name", TIGHT)
def test_a_bound_false_by_a_trillionth_is_refuted_at_a_rational(name):
    small, large, interval = TIGHT[name]
    assert not isinstance(fails(small + TINY <= large, interval), real.Real)


@pytest.mark.parametrize("name", TIGHT)
def test_a_bound_made_strict_is_refuted_at_its_tie(name):
    small, large, interval = TIGHT[name]
    assert Point({x: fails(small < large, interval)}).outcome(equal(small, large))


@pytest.mark.parametrize("name", TIGHT)
def test_a_bound_with_a_trillionth_to_spare_is_strict(name):
    small, large, interval = TIGHT[name]
    assert decide(small < large + TINY, interval).status == "holds"


def test_a_constant_too_large_by_a_trillionth_is_refuted():
    assert 0 < abs(fails(h(x) <= 1 - (2 / ln(2) + TINY) * (x - HALF) ** 2, UNIT) - HALF) < F(1, 10**5)
    assert fails(d(x, F(1, 3)) >= (3 + TINY) * (x - F(1, 3)) ** 2, UNIT) == F(2, 3)
    assert fails(h(x) <= (2 - TINY) * sqrt(x * (1 - x)), UNIT) == HALF


def test_the_witness_is_the_simplest():
    assert fails(h(x) <= 1 - F(2886, 1000) * (x - HALF) ** 2, UNIT) in (F(14, 29), F(15, 29))
    assert fails(absolute(x - F(137, 1009)) > 0, UNIT) == F(137, 1009)
    assert fails(exp(x) <= 1000 * x**2 + 1000, HALF_LINE) == 12


def test_failures_far_out_and_close_in():
    assert fails(h(x) <= 100 * x, UNIT) < F(1, 2**98)
    assert fails(h(x) <= 3000 * x, UNIT) < F(1, 2**2998)
    assert fails(ln(x) <= 1000, POSITIVE) > 10**434
    assert fails(ln(x) + 1 / x <= 1000, Interval(1, math.inf)) > 10**434
    assert fails(x ** F(1, 10) <= ln(x), Interval(4, math.inf)) > 10**15


@pytest.mark.parametrize(
    ("left", "right", "interval"),
    [
        (h(x), h(1 - x), UNIT),
        (d(x, HALF), 1 - h(x), UNIT),
        (ln(x**2), 2 * ln(absolute(x)), Interval(-5, 0, (True, False))),
        (ln(1 - x**2), ln(1 - x) + ln(1 + x), Interval(-1, 1, (False, False))),
        (xlnx(x / 3), xlnx(x) / 3 - x * ln(3) / 3, HALF_LINE),
        (sqrt(x**2 - 2 * x + 1), absolute(x - 1), LINE),
        (sqrt(1 + x) - sqrt(x), 1 / (sqrt(1 + x) + sqrt(x)), HALF_LINE),
        (exp(2 * ln(x)), x * x, POSITIVE),
        (exp(x * ln(4)), exp(x * ln(2)) ** 2, LINE),
        (ln(exp(x) * (1 + x * x)), x + ln(1 + x * x), LINE),
        (maximum(h(x), HALF) + minimum(h(x), HALF), h(x) + HALF, UNIT),
        (floor(2 * x), floor(x) + floor(x + HALF), Interval(-3, 3)),
    ],
)
def test_identities(left, right, interval):
    assert decide(equal(left, right), interval).status == "holds"
    fails(equal(left, right + TINY * x), interval)


def test_an_identity_on_one_side_only():
    assert fails(equal(sqrt(x**2), x), LINE) == -1
    assert fails(equal((x**2) ** F(3, 2), x**3), LINE) == -1


@pytest.mark.parametrize(
    ("condition", "interval"),
    [
        (implies(h(x) >= HALF, x > F(11, 100)), UNIT),
        (implies(h(x) >= HALF, 2 * h(x) >= 1), UNIT),
        (implies(h(x) >= h(x * 0 + F(1, 4)), conjunction([x >= F(1, 4), x <= F(3, 4)])), UNIT),
        (implies(x**5 - x >= 1, (x**5 - x) ** 3 >= 1), LINE),
        (implies(x**2 >= 2, x >= sqrt(2)), HALF_LINE),
        (implies(ln(x) >= 1, x >= exp(1)), POSITIVE),
        (implies(x > 0, ln(x) < x), LINE),
        ((x**5 - x - 1) ** 2 + x - x >= 0, LINE),
        (choose(x < 0, exp(x), 1 + x) > 0, LINE),
        (ln(1 + exp(x)) > x, LINE),
        (h(x) > 0, OPEN_UNIT),
        (otherwise(ln(x) < x, TRUE), LINE),
        (x > 5, Interval(1, 0)),
        (x > 5, Interval(1, 1, (True, False))),
        (ln(x) <= 1, Interval(1, real.exp(1))),
    ],
)
def test_conditions_that_hold(condition, interval):
    assert decide(condition, interval).status == "holds"


@pytest.mark.parametrize(
    ("condition", "interval", "point"),
    [
        (x * ln(x) <= 0, UNIT, 0),
        (0 * ln(x) <= 0, UNIT, 0),
        (equal((3 * x - 1) / (3 * x - 1), 1), UNIT, F(1, 3)),
        (h(x) <= 1, HALF_LINE, 2),
        (sqrt(x) ** 0 > 0, LINE, -1),
        (1 / (x**2 - 2) ** 2 > 0, HALF_LINE, real.sqrt(2)),
    ],
)
def test_undefined_points_are_found(condition, interval, point):
    decision = decide(condition, interval)
    assert (decision.status, decision.point) == ("undefined", point)


def test_a_failure_with_no_closed_form_is_unknown():
    crossing = decide(has_sign(h(x) - HALF, -1, 1), Interval(0, HALF))
    low, high = (Point({x: end}).outcome(h(x) > HALF) for end in crossing.bracket)
    assert (crossing.status, low, high) == ("unknown", False, True)
    assert decide((x**5 - x - 1) ** 2 > 0, LINE).status == "unknown"
    assert decide(1 / (exp(x) + x) ** 2 > 0, LINE).status == "unknown"


def test_a_failure_beyond_every_number_that_fits_is_not_proved():
    assert decide(TINY * h(x) <= x, UNIT).status == "unknown"
    assert decide(TINY * ln(x) <= 1, POSITIVE).status == "unknown"


def test_a_deadline_that_has_passed():
    with Budget(0):
        decision = decide(h(x) <= 1, UNIT)
    assert (decision.status, decision.reason) == ("unknown", "time ran out")
