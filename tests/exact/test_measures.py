import math
from decimal import Decimal, localcontext
from fractions import Fraction as F
from itertools import product

import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import exactsearch as es
from exactsearch.exact import information, real
from exactsearch.exact.real import log2, sqrt
from exactsearch.exact.simplex import simplex_share

seeded = settings(derandomize=True, deadline=None, max_examples=60)
shares = st.builds(F, st.integers(0, 12), st.just(12))


def dists(n):
    counts = st.lists(st.integers(0, 9), min_size=n, max_size=n).filter(any)
    return counts.map(lambda c: es.Dist(c, normalize=True))


def bits(terms):
    """The sum of w log2(x), to 60 digits."""
    with localcontext(prec=70):
        pairs = [[Decimal(x.numerator) / x.denominator for x in term] for term in terms]
        return sum(w * x.ln() for w, x in pairs) / Decimal(2).ln()


def close(value, digits):
    return abs(Decimal(real.decimal_text(value, 60)) - digits) < Decimal("1e-55")


@seeded
@given(dists(4), dists(4))
def test_entropy_and_divergence_agree_with_decimal(P, Q):
    assert close(es.entropy(P), bits((-p, p) for p in P if p))
    assert es.entropy(P) == real.settle(information.entropy(P.masses))
    if any(p and not q for p, q in zip(P, Q, strict=True)):
        assert es.kl(P, Q) == information.divergence(P.masses, Q.masses) == math.inf
    else:
        assert close(es.kl(P, Q), bits((p, p / q) for p, q in zip(P, Q, strict=True) if p))
        assert es.kl(P, Q) == real.settle(information.divergence(P.masses, Q.masses))
    assert es.entropy(P) == 2 - es.kl(P, es.Dist.uniform(4))


@seeded
@given(dists(3), st.lists(dists(4), min_size=3, max_size=3))
def test_the_ways_to_mutual_information_tie_exactly(D, rows):
    ensemble = es.Ensemble(rows, D)
    joint = es.Dist({(f, x): D[f] * rows[f][x] for f in range(3) for x in range(4)})
    value = es.mutual_information(ensemble)
    assert value == es.mutual_information(joint) == es.capacity(ensemble)
    assert value == es.expressivity(ensemble) - es.expected_entropy(ensemble)
    assert value == real.settle(information.mutual_information(D.masses, [row.masses for row in rows]))
    assert sum(es.bias(ensemble, t) for t in es.targets(4, 2)) == 0
    assert es.bias(ensemble, {1}) == sum(D[f] * rows[f][1] for f in range(3)) - F(1, 4)


def test_a_finite_set_of_resources_counts_each_alike():
    rows = [[1, 0, 0], [0.5, 0.5, 0]]
    for source in (rows, np.array(rows), [es.Dist(row) for row in rows], dict(zip("fg", rows, strict=True))):
        assert es.bias(source, {0}) == F(3, 4) - F(1, 3)
        assert es.expressivity(source) == 2 - 3 * log2(3) / 4
    assert es.bias(es.Ensemble(rows, ["1/3", "2/3"]), {0}) == F(1, 3)
    assert es.bias({"a": 0.75, "b": 0.25}, {"a"}) == F(1, 4)


def test_rows_are_matched_by_point_not_by_position():
    ensemble = es.Ensemble({"f": es.Dist({"a": 1, "b": 0}), "g": es.Dist({"b": "1/4", "a": "3/4"})}, {"g": 1})
    assert ensemble.successes({"a"}) == (1, F(3, 4))
    assert ensemble.mean["a"] == F(3, 4)
    assert es.Ensemble([{"a": 1}, {"b": 1}]).mean == es.Dist.uniform("ab")


@pytest.mark.parametrize(
    ("use", "message"),
    [
        (lambda: es.Ensemble([[1, 0], [0.5, 0.4]]), "resource 1: the masses sum to 9/10"),
        (lambda: es.Ensemble([[1, 0], [1]]), "resource 1: there are 1 masses for 2"),
        (lambda: es.Ensemble([[1, 0]], [2]), "weights of the resources"),
        (lambda: es.Ensemble([]), "no resources"),
        (lambda: es.kl([1, 0], [1]), "differ"),
        (lambda: es.entropy(es.Ensemble([[1]])), "expressivity"),
        (lambda: es.mutual_information(es.Dist([1])), "pairs"),
        (lambda: es.sampling_tail([0, 1], samples=0, epsilon=1), "samples"),
        (lambda: es.simplex_volume([sympy.Symbol("q")], 0), "subs"),
    ],
)
def test_bad_input(use, message):
    with pytest.raises(es.InputError, match=message):
        use()


def test_rational_information_is_a_fraction():
    for value, expected in [
        (es.entropy(["1/2", "1/4", "1/4"]), F(3, 2)),
        (es.mutual_information([["1/3", "2/3"]] * 2), 0),
        (es.active_information([1, 0, 0, 0], {0}), 2),
    ]:
        assert type(value) is F
        assert value == expected


def test_active_information_at_the_edges():
    assert es.active_information([1, 0], {1}) == -math.inf
    with pytest.raises(es.Undefined):
        es.active_information([1, 0], set())


def test_a_tiny_divergence_is_positive():
    tiny = F(1, 10**60)
    assert 0 < es.kl([F(1, 2) + tiny, F(1, 2) - tiny], [0.5, 0.5]) < tiny


def test_symbolic_information_agrees_with_numbers():
    r = sympy.Symbol("r")
    ensemble = es.Ensemble([[r, 1 - r], ["1/3", "2/3"]])
    for measure in (es.expressivity, es.expected_entropy, es.capacity, lambda e: es.kl(e.mean, [0.5, 0.5])):
        assert measure(ensemble.subs({r: "1/5"})) == measure(ensemble).subs(r, sympy.Rational(1, 5))


def test_the_capacity_of_the_z_channel_is_enclosed():
    low, high = es.capacity_bounds([[1, 0], [0.5, 0.5]])
    assert low <= log2(F(5, 4)) <= high < low + F(1, 10**9)
    assert es.capacity_bounds([[1, 0], [0, 1]]) == (1, 1)


@pytest.mark.parametrize(
    ("successes", "level", "share"),
    [
        ("0 1/2 1", "3/4", F(1, 8)),
        ("1/10 3/10 3/5 9/10", "1/2", F(19, 45)),
        ("1/5 1/5 4/5 4/5", "3/5", F(7, 27)),
        ("0 1/3 1", "1/3", F(2, 3)),
        ("0 1 1", "1", 0),
        ("2/5 2/5 2/5", "2/5", 1),
    ],
)
def test_simplex_volumes(successes, level, share):
    assert es.simplex_volume(successes.split(), level) == share


@seeded
@given(st.lists(shares, min_size=2, max_size=6, unique=True), shares)
def test_the_simplex_volume_is_a_divided_difference(qs, c):
    terms = (max(q - c, 0) ** (len(qs) - 1) / math.prod(q - p for p in qs if p != q) for q in qs)
    assert es.simplex_volume(qs, c) == sum(terms)


@seeded
@given(st.lists(shares, min_size=1, max_size=6), shares)
def test_a_half_space_and_its_complement_fill_the_simplex(qs, c):
    assert es.simplex_volume(qs, c) + simplex_share([c - q for q in qs], strict=True) == 1


def test_sampling_tails():
    assert es.sampling_tail([0, 1], samples=4, epsilon="1/2") == F(1, 8)
    assert es.sampling_tail([0, "1/2", 1], ["1/2", "1/3", "1/6"], samples=5, epsilon="1/3") == F(509, 7776)
    assert es.sampling_tail([0, sqrt(2) / 2], samples=4, epsilon=sqrt(2) / 4) == F(1, 8)
    outer = 2 * sum(math.comb(2000, j) for j in range(901))
    assert es.sampling_tail([0, 1], samples=2000, epsilon="1/20") == F(outer, 2**2000)
    with pytest.raises(es.TooLarge):
        es.sampling_tail([0, F(1, 10**30), 1], samples=10**7, epsilon="1/20")


@seeded
@given(st.lists(shares, min_size=3, max_size=3), dists(3), st.integers(1, 4), shares, st.booleans())
def test_the_sampling_tail_counts_every_sequence(qs, D, samples, epsilon, off_lattice):
    qs[0] += F(off_lattice, 10**30)
    mean = sum(w * q for w, q in zip(D, qs, strict=True))
    draws = product(range(3), repeat=samples)
    far = [draw for draw in draws if abs(sum(qs[f] for f in draw) / samples - mean) >= epsilon / 2]
    expected = sum(math.prod(D[f] for f in draw) for draw in far)
    assert es.sampling_tail(qs, D, samples=samples, epsilon=epsilon / 2) == expected


def test_successes_and_weights_are_paired_by_name():
    successes, weights = {0: 0, 2: 1, 1: "1/2"}, {2: "1/6", 1: "1/3", 0: "1/2"}
    for given_as in (successes, [0, "1/2", 1]):
        assert es.sampling_tail(given_as, weights, samples=5, epsilon="1/3") == F(509, 7776)
    assert es.simplex_volume(successes, "3/4") == F(1, 8)
    with pytest.raises(es.InputError, match="list or a dict"):
        es.simplex_volume({0, 1}, "1/2")
