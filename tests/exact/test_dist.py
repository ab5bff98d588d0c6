import pickle
import subprocess
import sys
from decimal import Decimal
from fractions import Fraction as F
from itertools import chain, combinations, permutations

import numpy as np
import pytest
import sympy

import exactsearch as es
from exactsearch.exact.rational import rational, rational_text, simplest_between

r = sympy.Symbol("r")


@pytest.mark.parametrize(
    ("entry", "value"),
    [
        (0.1, F(1, 10)),
        (0.123456789012, F(123456789012, 10**12)),
        (1e-13, F(1, 10**13)),
        ("1/3", F(1, 3)),
        (" 0.25 ", F(1, 4)),
        (Decimal("0.3"), F(3, 10)),
        (np.float64(0.1), F(1, 10)),
        (np.float32(0.1), F(1, 10)),
        (np.int64(1), 1),
        (sympy.Rational(1, 3), F(1, 3)),
        (sympy.Float(0.1), F(1, 10)),
    ],
)
def test_entries_are_read_exactly(entry, value):
    P = es.Dist([entry, 1 - value])
    assert type(P[0]) is F
    assert P[0] == value


@pytest.mark.parametrize(
    "entry", [1 / 3, 0.1 + 0.2, 0.1234567890123, np.float64(2 / 3), sympy.Float(1 / 3) * r]
)
def test_a_rounded_float_is_an_error_with_the_fix(entry):
    with pytest.raises(es.InputError, match=r'mass of 0.*Fraction\(1, 3\) or "1/3"'):
        es.Dist([entry, 1 - entry])


@pytest.mark.parametrize(
    ("masses", "message"),
    [
        ([0.5, 0.4999], r"sum to 9999/10000 \(0.9999\), not 1.*normalize=True"),
        ([1, 2], "sum to 3, not 1.*normalize=True"),
        (["3/2", "-1/2"], "mass of 1 is negative, -1/2.*sum to 1.*normalize=True"),
        ([r, r], r"sum to 2\*r"),
        ([sympy.sqrt(2), 1 - sympy.sqrt(2)], "negative"),
        ([sympy.pi / 3, 1 - sympy.pi / 3], "negative"),
        ([sympy.I, 1 - sympy.I], "not a real number"),
        ([0, 0], "sum to 0"),
        ([], "empty"),
        ([float("nan"), 1], "finite"),
        ([sympy.oo, 1], "finite"),
        ([True, False], "truth value"),
        (["__import__('os')", 1], "not a number"),
        (["1/0", 1], "zero"),
        ([None, 1], "not a rational"),
        ({0.25, 0.75}, "no distribution"),
        (3, "no distribution"),
    ],
)
def test_bad_masses(masses, message):
    with pytest.raises((es.InputError, es.Undecided), match=message):
        es.Dist(masses)


def test_normalising_is_asked_for():
    assert es.Dist(np.array([2**62, 2**62, 2**62]), normalize=True) == es.Dist.uniform(3)
    assert es.Dist([1, r], normalize=True)[0] == 1 / (r + 1)
    with pytest.raises(es.InputError, match="negative"):
        es.Dist([-1, -1], normalize=True)


def test_any_finite_space():
    P = es.Dist({"a": "1/2", (0, 1): "1/2"}, space=["a", None, (0, 1)])
    assert (P["a"], P[None], P[0, 1], P({"a", None}), P(set())) == (F(1, 2), 0, F(1, 2), F(1, 2), 0)
    assert list(P) == [F(1, 2), 0, F(1, 2)]
    assert P.support == ("a", (0, 1))
    assert type(P(set())) is F
    assert es.Dist.uniform({"b", "c", "a"}).space == ("a", "b", "c")


@pytest.mark.parametrize(
    ("use", "message"),
    [
        (lambda P: P[-1], "not a point"),
        (lambda P: P({7}), "not a point"),
        (lambda P: P(0), r"write \{0\}"),
        (lambda P: P(np.array([True, False])), "mask"),
        (lambda P: P([0, 2, 2]), "repeats a point"),
        (lambda P: es.Dist.uniform([(0, 1), 0, 1])((0, 1)), r"write \{\(0, 1\)\}"),
        (lambda P: es.Dist.uniform("aab"), "more than once"),
        (lambda P: es.Dist.uniform([[0], [1]]), "tuples"),
        (lambda P: es.Dist([1], space=2), "1 masses for 2 points"),
    ],
)
def test_bad_points_and_targets(use, message):
    with pytest.raises(es.InputError, match=message):
        use(es.Dist.uniform(3))


def test_a_huge_space_is_refused():
    with pytest.raises(es.TooLarge):
        es.Dist.uniform(10**12)
    with pytest.raises(es.TooLarge):
        es.targets(100)


def test_values_are_immutable_hashable_and_picklable():
    masses = {"a": F(1, 3), "b": F(2, 3)}
    P, t = es.Dist(masses), es.Target({"a"}, "ab")
    masses["a"] = 0
    for value in (P, t, es.Ensemble([P])):
        with pytest.raises(AttributeError):
            value.space = None
        assert pickle.loads(pickle.dumps(value)) == value
    assert len({P, es.Dist({"b": "2/3", "a": "1/3"}), es.Dist.uniform("ab")}) == 2


def test_irrational_and_symbolic_entries():
    root = es.Dist([sympy.sqrt(2) / 2, 1 - 1 / sympy.sqrt(2)])
    assert root[0] * root[0] == F(1, 2)
    assert es.Dist([1 / sympy.pi, 1 - 1 / sympy.pi])({0, 1}) == 1
    P = es.Dist([r**2, 2 * r * (1 - r), (1 - r) ** 2])
    assert es.bias(P, {0, 1}) == -(r**2) * 1 + 2 * r - sympy.Rational(2, 3)
    assert P.subs({r: "1/2"}) == es.Dist(["1/4", "1/2", "1/4"])
    with pytest.raises(es.InputError, match="negative"):
        P.subs({r: 2})


def test_marginals_and_means():
    P = es.Dist([1, 2, 3, 4], normalize=True)
    assert P.map(lambda x: x % 2) == es.Dist(["2/5", "3/5"])
    assert P.mean() == 2


def test_targets_are_sets():
    t = es.Target({"c", "a"}, "abcd")
    assert t == {"a", "c"}
    assert (list(t), t.indicator, t.baseline) == (["a", "c"], (1, 0, 1, 0), F(1, 2))
    assert (~t, t | {"b"}, t & {"a"}, t - {"a"}) == ({"b", "d"}, {"a", "b", "c"}, {"a"}, {"c"})
    assert [list(t) for t in es.targets(2)] == [[], [0], [1], [0, 1]]


def test_closure_agrees_with_applying_every_permutation():
    subsets = [frozenset(t) for t in es.targets(3)]
    for family in chain.from_iterable(combinations(subsets, size) for size in range(9)):
        images = {frozenset(move[i] for i in t) for t in family for move in permutations(range(3))}
        assert set(es.closure(family, 3)) == images
        assert es.is_closed(family, 3) == (images == set(family))


def test_rationals_of_any_length_are_read_and_written():
    x = F(7**6000, 3**10000)
    assert rational(rational_text(x)) == x
    assert simplest_between(F(31, 100), F(34, 100)) == F(1, 3)
    with pytest.raises(es.TooLarge):
        rational("1e999999999")


def test_rational_work_loads_no_heavy_library():
    code = (
        "import sys, exactsearch as es; str(es.entropy(es.Dist(['1/3', '2/3'])));"
        "assert not {'sympy', 'numpy', 'z3'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_parameters_are_set_all_at_once_and_by_name():
    s = sympy.Symbol("s", positive=True)
    P = es.Dist([r, s], normalize=True)
    assert P.subs({"r": 1, "s": 3}) == P.subs({r: "1/3", s: 1}) == es.Dist([0.25, 0.75])
    assert P.subs({r: s, s: r}) == es.Dist([s, r], normalize=True)
    with pytest.raises(es.InputError, match="finite"):
        P.subs({r: 0, s: 0})


@pytest.mark.parametrize(
    ("use", "message"),
    [
        (lambda P: 0 in P, "P.space"),
        (lambda P: P({0: False, 1: True}), "set of its points"),
        (lambda P: P(lambda x: x > 0), "set of its points"),
        (lambda P: P.subs(1), "give a dict"),
    ],
)
def test_what_could_be_misread_is_refused(use, message):
    with pytest.raises(es.InputError, match=message):
        use(es.Dist([0, 1]))
