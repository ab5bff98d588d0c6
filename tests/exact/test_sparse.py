"""Sparse distributions against their dense twins, recorded samples, and indicators."""

import random
from collections import Counter
from fractions import Fraction as F

import numpy as np
import pandas as pd
import pytest

import exactsearch as es
from exactsearch.runs import vectors

LABELLINGS = es.learners.functions(3)


def twins(seed):
    rng = random.Random(seed)
    rows = [Counter(rng.choices(range(7), k=rng.randint(1, 4))) for _ in range(4)]
    weights = [rng.randint(i == 0, 3) for i in range(4)]
    sparse = es.Ensemble(rows, weights, space=7, normalize=True)
    return sparse, es.Ensemble([[row[x] for x in range(7)] for row in rows], weights, normalize=True)


@pytest.mark.parametrize("seed", range(6))
def test_sparse_and_dense_agree(seed, monkeypatch):
    sparse, dense = twins(seed)
    for P, Q in zip((sparse.mean, *sparse.strategies), (dense.mean, *dense.strategies), strict=True):
        assert (P, hash(P), repr(P), P.items(), P.support) == (Q, hash(Q), repr(Q), Q.items(), Q.support)
        assert P.map(lambda x: x % 3).items() == Q.map(lambda x: x % 3).items()
        assert es.Dist(P, range(9, -1, -1)).masses == (0, 0, 0, *reversed(Q.masses))
        assert es.kl(P, sparse.mean) == es.kl(Q, dense.mean)
    for measure in (
        es.expressivity,
        es.expected_entropy,
        es.capacity,
        lambda E: es.capacity_bounds(E, rounds=9),
    ):
        assert measure(sparse) == measure(dense)
    for target in ({0}, {1, 2, 4, 5, 6}):
        assert sparse.successes(target) == dense.successes(target) == dense.successes(~~es.Target(target, 7))
    if seed < 2:
        monkeypatch.setattr(vectors, "MAX_POINTS", 0)
        assert es.bounds(sparse, {1, 2}).lines == es.bounds(dense, {1, 2}).lines


def test_a_huge_space_holds_a_distribution():
    P = es.Dist({3: "1/4", 2**70: "3/4"}, 2**80)
    assert (P[3], P[4], P({3, 4}), P.support) == (F(1, 4), 0, F(1, 4), (3, 2**70))
    assert P.map(lambda x: x % 2)[1] == F(1, 4)
    assert repr(P) == f"Dist({{3: 1/4, {2**70}: 3/4}}, space=range(0, {2**80}))"
    for listing in (list, es.Dist.items):
        with pytest.raises(es.TooLarge):
            listing(P)


SAMPLES = [[6, 6, 1, 7], [0, 6, 6, 6]]


@pytest.mark.parametrize(
    "samples",
    [
        SAMPLES,
        np.array(SAMPLES, dtype=np.uint8),
        np.array(SAMPLES, dtype=float),
        pd.DataFrame(SAMPLES),
        pd.Series(SAMPLES),
        [Counter(row) for row in SAMPLES],
        [[LABELLINGS[i] for i in row] for row in SAMPLES],
        np.array(LABELLINGS)[SAMPLES],
        np.array(LABELLINGS)[SAMPLES].tolist(),
    ],
)
def test_an_ensemble_from_samples(samples):
    E = es.Ensemble.from_samples(samples, LABELLINGS)
    assert E.mean.masses == (F(1, 8), F(1, 8), 0, 0, 0, 0, F(5, 8), F(1, 8))
    assert E[1][1, 1, 0] == F(3, 4)


def test_integer_points_are_never_indices():
    assert es.Ensemble.from_samples([[1, 2], [2]], range(1, 4)).mean.masses == (F(1, 4), F(3, 4), 0)
    with pytest.raises(es.InputError, match="0 is not a point"):
        es.Ensemble.from_samples([[0]], range(1, 4))


@pytest.mark.parametrize(
    "samples",
    [
        [[8]],
        [[-1]],
        [[1.5]],
        [[np.nan]],
        [[True]],
        [["1"]],
        [[]],
        [],
        [1, 2],
        [{1, 2}],
        [{1: 0.5}],
        "12",
        [[[1]]],
    ],
)
def test_bad_samples(samples):
    with pytest.raises(es.InputError):
        es.Ensemble.from_samples(samples, LABELLINGS)


def test_doubtful_samples():
    with pytest.raises(es.InputError, match="lost its last digits"):
        es.Ensemble.from_samples(np.array([[2**25 + 1]], dtype=np.float32), es.learners.functions(30))
    with pytest.warns(UserWarning, match="could be one point"):
        es.Ensemble.from_samples([[0, 1, 1], [1, 1, 0]], LABELLINGS)


def test_a_target_from_an_indicator():
    assert es.Target.from_indicator([1, 0]) == {0}
    assert es.Target.from_indicator(np.array([0.0, 1.0, 1.0]), "abc") == {"b", "c"}
    assert es.Target.from_indicator(pd.Series([False, True, True]), "abc") == {"b", "c"}
    assert es.Target.from_indicator(pd.Series({2: 1, 0: 0, 1: 0}), 3) == {2}
    at_least_two = es.Target.from_indicator(lambda h: sum(h) >= 2, LABELLINGS)
    assert at_least_two == es.learners.within((1, 1, 1), 3, 1)
    for bad in ([0, 2, 1], [0, 1], {0, 1}, "011", [[0, 1, 1]], {0: 1, 5: 0, 1: 0}, lambda x: x):
        with pytest.raises(es.InputError):
            es.Target.from_indicator(bad, 3)


def test_a_hypothesis_that_is_read_as_masses_is_warned_of():
    singletons = [(0, 0, 1), (0, 1, 0), (1, 0, 0)]
    with pytest.warns(UserWarning, match="two ways"):
        es.Ensemble.over([0], lambda _: (1, 0, 0), space=singletons)
    assert es.Ensemble.over([0], lambda _: (0, 1, 0), space=singletons).mean[0, 1, 0] == 1
