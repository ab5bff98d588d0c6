import copy
import pickle
import sys
from fractions import Fraction as F

import pytest
import sympy

import exactsearch as es

TINY = F(1, 10**5000)
DIGITS = "1" + "0" * 5000


def test_a_long_fraction_prints_as_a_short_one_would():
    limit = sys.get_int_max_str_digits()
    x = es.Dist([TINY, 1 - TINY])({0})
    assert str(x) == f"{x}" == f"1/{DIGITS}"
    assert repr(x) == f"Fraction(1, {DIGITS})"
    assert str(x.denominator) == f"{x.denominator}" == str(1 / x) == DIGITS
    assert str(-(x * 3 + 0)) == f"-3/{DIGITS}"
    assert (x, hash(x), x * 10**5000) == (TINY, hash(TINY), 1)
    assert str(pickle.loads(pickle.dumps(x))) == str(copy.deepcopy(x)) == str(x)
    assert sympy.sympify(x) == sympy.Rational(1, 10**5000)
    assert sys.get_int_max_str_digits() == limit


def long_run():
    walk = es.algorithms.one_plus_one(2, ties="move", rate=F(1, 10**100))
    return es.run(walk, 2, [0, 1], steps=60)


@pytest.mark.parametrize(
    "make",
    [
        lambda P: P,
        lambda P: (P.masses, P.items(), P[0], P.mean()),
        lambda P: es.Ensemble([P, [0, 1]]).mean.masses,
        lambda P: es.Ensemble([P, {0: 1}]).successes({0}),
        lambda P: es.bias(P, {0}),
        lambda P: es.entropy(P),
        lambda P: es.entropy(["1/3", "2/3"]) * P[0],
        lambda P: es.bounds(P, {0}, q_min=TINY).lines,
        lambda P: es.sampling_tail([0, 1], P.masses, samples=2, epsilon="1/2"),
        lambda P: es.simplex_volume([0, 1], P[0]),
        lambda P: es.decompose(lambda t, f: P(t), 2),
        lambda P: es.Dist([P[0] * sympy.Symbol("r"), 1 - P[0] * sympy.Symbol("r")]),
        lambda P: es.Dist({TINY: 1}),
        lambda P: es.Target({0}, 2**20000).baseline,
        lambda P: (long_run().strategy().masses, long_run().hit_probability({1})),
    ],
)
def test_every_result_prints(make):
    assert len(repr(make(es.Dist([TINY, 1 - TINY])))) > 4300


def test_long_values_are_typeset_and_named_in_errors():
    P = es.Dist([TINY, 1 - TINY])
    assert es.latex(P[0]) == rf"\frac{{1}}{{{DIGITS}}}"
    assert DIGITS in es.report([P, P[0], es.Ensemble([P]), es.bounds(P, {0}), P[0] * sympy.Symbol("r")])
    for point in (TINY, 10**5000):
        with pytest.raises(es.InputError, match="not a point"):
            P[point]
