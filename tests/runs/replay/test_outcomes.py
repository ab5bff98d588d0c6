"""The law of ordinary randomised code, and the code that is refused."""

import bisect
import functools
import itertools
import math
import os
import random
import sys
import time
from fractions import Fraction
from random import gauss
from random import random as copied

import numpy as np
import pytest
import sympy
from deap import tools

import exactsearch as es

r = sympy.Symbol("r")
ORDERS = dict.fromkeys(itertools.permutations(range(3)), 1)
COIN = {True: 1, False: 3}


def shuffled(shuffle, items):
    shuffle(items)
    return items


def distinct_pair(rng):
    i = j = rng.randrange(3)
    while j == i:
        j = rng.randrange(3)
    return i, j


def fair_from_unfair(rng):
    tries = 0
    while True:
        tries += 1
        a, b = rng.random() < 0.3, rng.random() < 0.3
        if a != b:
            return a


def ruin(rng):
    x = 1
    while 0 < x < 4:
        x += rng.choice([-1, 1])
    return x == 4


def retried_number(rng):
    u = rng.random()
    while u < 1 / 3:
        u = rng.random()
    return u < 0.5


def loops_in_a_row(rng):
    total = 0
    for _ in [0, 0]:
        while rng.random() < 0.5:
            pass
        total += rng.randrange(2)
    return total == 2


def hidden_in(make):
    """Two visits to the loop differ only in what is left of an iterator."""

    def fn(rng):
        items = make([0, 1])
        while rng.random() < 0.5:
            if next(items):
                return True
        return False

    return fn


def aliased(rng):
    a = b = [0]
    while rng.random() < 0.5:
        if rng.random() < 0.5:
            b = list(a)
        else:
            b[0] = 1
    return a[0] == 1


def caught(rng):
    try:
        return 3 // rng.randrange(4) < 0
    except ZeroDivisionError:
        return True


class Holder:
    shared = copied

    def __init__(self):
        self.own, self.call = copied, functools.partial(copied)


HOLDER = Holder()

LAWS = [
    (lambda g: g.random() < 1 / 4, COIN),
    (lambda g: 0.75 <= g.random(), COIN),  # noqa: SIM300
    (lambda g: Fraction(1, 4) > g.random(), COIN),
    (lambda g: np.float64(0.25) > g.random(), COIN),
    (lambda g: 0.5 < g.random() < 0.75, COIN),
    (lambda g: 1 - 2 * g.random() > 0.5, COIN),
    (lambda g: abs(g.uniform(-4, 4)) < 1, COIN),
    (lambda g: max(g.random(), g.random()) < 0.5, COIN),
    (lambda g: g.random() * 4 % 1 < 0.25, COIN),
    (lambda g: (u := g.random()) + u < 0.5, COIN),
    (lambda g: isinstance(u := g.random(), float) and u < 0.25, COIN),
    (lambda g: g.random() < math.exp(1) and not g.random() < -math.inf and g.random() != 0.5, {True: 1}),
    (lambda g: ((u := g.random()) < 0.5, u < g.random()), {(1, 1): 3, (1, 0): 1, (0, 1): 1, (0, 0): 3}),
    (lambda g: int(g.uniform(-2, 2)), {-1: 1, 0: 2, 1: 1}),
    (lambda g: (round(g.random() * 2), math.ceil(g.random())), {(0, 1): 1, (1, 1): 2, (2, 1): 1}),
    (lambda g: bisect.bisect([0.2, 0.5], g.random()), {0: 2, 1: 3, 2: 5}),
    (lambda g: max(range(3), key=lambda i: (i < 2) + g.random() / 2), {0: 1, 1: 1}),
    (lambda g: sorted(range(3), key=lambda _: g.random()), ORDERS),
    (lambda g: np.argsort(g.random(3)), ORDERS),
    (lambda g: shuffled(g.shuffle, [0, 1, 2]), ORDERS),
    (lambda g: shuffled(g.shuffle, np.arange(3)[:, None]).ravel(), ORDERS),
    (lambda g: g.sample(range(3), 3), ORDERS),
    (lambda g: g.permutation(3), ORDERS),
    (lambda g: g.permuted([[0, 1, 2]], axis=1)[0], ORDERS),
    (lambda g: g.choice(3, 3, replace=False), ORDERS),
    (lambda g: g.sample("ab", 1, counts=[1, 3])[0] == "a", COIN),
    (lambda g: g.choices([True, False], [0.5, 1.5])[0], COIN),
    (lambda g: g.choices([True, None, False], cum_weights=[1, 1, 4])[0], COIN),
    (lambda g: g.choice([True, False], p=np.array([1, 3]) / 4), COIN),
    (lambda g: g.choice(3, 2, replace=False, p=[0.5, 0.25, 0.25])[1], {0: 1, 1: 1, 2: 1}),
    (lambda g: g.choice([[0, 1], [2, 3]], axis=1), {(0, 2): 1, (1, 3): 1}),
    (lambda g: (g.randint(1, 2), g.integers(1, 2), g.randrange(9, 8, -2)), {(1, 1, 9): 1, (2, 1, 9): 1}),
    (lambda g: g.integers([0, 5], [1, 5], endpoint=True), {(0, 5): 1, (1, 5): 1}),
    (lambda g: ~(g.integers(4) > 0), COIN),
    (lambda g: g.integers(2, size=(1, 2)).all(), COIN),
    (lambda g: (g.random(2) < 1 / 2).all(), COIN),
    (lambda g: g.getrandbits(2) == 0, COIN),
    (lambda g: g.bytes(1)[0] < 64, COIN),
    (lambda g: g.binomial(2, 1 / 3), {0: 4, 1: 4, 2: 1}),
    (lambda g: g.binomial(1, [0.25, 1]).all(), COIN),
    (lambda g: g.multinomial(2, [0.5, 0, 0.5]), {(2, 0, 0): 1, (1, 0, 1): 2, (0, 0, 2): 1}),
    (lambda g: g.hypergeometric(2, 2, 2), {0: 1, 1: 4, 2: 1}),
    (lambda g: g.multivariate_hypergeometric([1, 2], 2), {(1, 1): 2, (0, 2): 1}),
    (lambda g: random.random() < 0.25, COIN),
    (lambda g: copied() < 0.25, COIN),
    (lambda g, draw=copied: draw() < 0.25, COIN),
    (lambda g: (Holder.shared() < 0.5) & (HOLDER.own() < 0.5) & (HOLDER.call() < 1), COIN),
    (lambda g: np.random.randint(4) == 0, COIN),
    (lambda g: (np.random.rand(2) < 0.5).all(), COIN),
    (lambda g: np.random.default_rng(g).random() < 0.25, COIN),
    (lambda g: tools.mutFlipBit([0], 0.25)[0][0], {1: 1, 0: 3}),
    (lambda g: tools.cxOnePoint([0] * 3, [1] * 3)[0], {(0, 1, 1): 1, (0, 0, 1): 1}),
    (lambda g: g.random() < es.outcomes(lambda h: h.randrange(4)).map(bool)[False], COIN),
    (distinct_pair, dict.fromkeys(itertools.permutations(range(3), 2), 1)),
    (fair_from_unfair, {True: 1, False: 1}),
    (ruin, COIN),
    (retried_number, COIN),
    (loops_in_a_row, COIN),
    (hidden_in(iter), COIN),
    (hidden_in(lambda items: (x for x in items)), COIN),
    (aliased, COIN),
    (caught, COIN),
]


@pytest.mark.parametrize(("fn", "weights"), LAWS)
def test_the_law(fn, weights):
    assert es.outcomes(fn) == es.Dist(weights, normalize=True)


def test_chances_that_are_no_fractions():
    assert es.outcomes(lambda g: r > g.random())[True] == r
    assert es.outcomes(lambda g: g.choices([0, 1], [1, r])[0])[1] == r / (r + 1)
    root = es.outcomes(lambda g: g.random() < 1 / sympy.sqrt(2))[True]
    assert es.outcomes(lambda g: root > g.random() and root > g.random())[True] == Fraction(1, 2)


def test_floats_are_read_and_listed():
    P = es.outcomes(lambda g: [g.random() < p for p in (1 / 9999, 0.1, 0.5, 1e-5)])
    assert P[True, True, True, True] == Fraction(1, 9999 * 20 * 10**5)
    assert P.readings == {1 / 9999: Fraction(1, 9999), 0.1: Fraction(1, 10), 1e-5: Fraction(1, 10**5)}


def test_the_space_may_be_named():
    assert es.bias(es.outcomes(lambda g: g.randrange(2), space=4), {0}) == Fraction(1, 4)


def test_the_modules_are_left_as_they_were():
    def held():
        return [dict(vars(x)) for x in (random, random.Random, np.random, os, Holder)], copied, sys.gettrace()

    before, state = held(), random.getstate()
    with pytest.raises(ZeroDivisionError, match="replayed with 1 random choice"):
        es.outcomes(lambda g: 1 / (Holder.shared() < 0.5) + copied())
    assert (held(), random.getstate()) == (before, state)


OWN = np.random.default_rng(0)


def remembering():
    best = [0]

    def fn(rng):
        best[0] = max(best[0], rng.randrange(3))
        return best[0]

    return fn


def swallowing(rng):
    while True:
        try:
            return rng.gauss(0, 1)
        except BaseException:
            pass


@pytest.mark.parametrize(
    ("fn", "message"),
    [
        (lambda g: g.gauss(0, 1), r"test_outcomes.py, line \d+ .*`gauss`"),
        (lambda g: gauss(0, 1), "`gauss`"),
        (lambda g: tools.mutGaussian([0], 0, 1, 1), "inside mutGaussian: `gauss`"),
        (lambda g: np.random.normal(), "`normal`"),
        (lambda g: g.poisson(1), "`poisson`"),
        (lambda g: random.seed(1), "`seed`"),
        (swallowing, "`gauss`"),
        (lambda g: random.Random(1).random() < 1, "generator of its own"),
        (lambda g: random.SystemRandom().random() < 1, "generator of its own"),
        (lambda g: np.random.default_rng(1).random() < 1, "generator of its own"),
        (lambda g: np.random.Generator(np.random.PCG64(1)).random() < 1, "generator of its own"),
        (lambda g: np.random.RandomState(1).rand() < 1, "generator of its own"),
        (lambda g: OWN.random() < 1, "generator of its own"),
        (lambda g: len(os.urandom(1)), "generator of its own"),
        (lambda g: time.perf_counter_ns(), "something else when it is replayed"),
        (remembering(), "something else when it is replayed"),
        (lambda g: g.random() < 1 - 1 / 3, r"line \d+.*0.6666666666666667.*Fraction\(2, 3\)"),
        (lambda g: g.random() < 1 / 10007, r"Fraction\(1, 10007\)"),
        (lambda g: g.random() < math.exp(-1), "0.36787944117144233.*sympy.exp"),
        (lambda g: g.choices([0, 1], [1, math.exp(20)]), "485165195.4097903"),
        (lambda g: g.random() < math.nan, "not a finite number"),
        (lambda g: g.choice(2, p=[0.3, 0.3]), "sum to 3/5"),
        (lambda g: g.random(), "infinitely many values"),
        (lambda g: str(g.random()), "infinitely many values"),
        (lambda g: math.log(g.random()) < 0, "infinitely many values"),
        (lambda g: g.random() + g.random() < 1, "sum of two"),
        (lambda g: g.random() < 2 * g.random(), "different ranges"),
        (lambda g: g.random() < 1 / r, "used as a probability"),
        (lambda g: ((u := g.random()) < r, u < 0.5), "order depends"),
        (lambda g: (g.random() for _ in range(2)), "cannot be a point"),
        (lambda: 1, r"fn\(rng\)"),
    ],
)
def test_what_cannot_be_followed_is_refused(fn, message):
    with pytest.raises(es.InputError, match=message):
        es.outcomes(fn)


def geometric(rng):
    count = 0
    while rng.random() < 0.5:
        count += 1
    return count


def spinning(rng):
    while True: pass  # noqa: E701  # fmt: skip


@pytest.mark.parametrize(
    ("fn", "message"),
    [
        (geometric, "without querying or returning"),
        (spinning, "without querying or returning"),
        (lambda g: g.getrandbits(64), "ways to go"),
        (lambda g: sum(g.randrange(2) for _ in range(100)), "ways to go"),
    ],
)
def test_what_is_too_large_is_refused(fn, message, monkeypatch):
    monkeypatch.setattr("exactsearch.runs.replay.tape.MAX_DRAWS", 101)
    with pytest.raises(es.TooLarge, match=message):
        es.outcomes(fn, limit=20_000)


def test_numpy_may_drop_its_private_function(monkeypatch):
    monkeypatch.delattr(np.random.bit_generator, "_coerce_to_uint32_array")
    assert es.outcomes(lambda rng: np.random.randint(2))[0] == Fraction(1, 2)
    with pytest.raises(es.InputError, match="generator of its own"):
        es.outcomes(lambda rng: np.random.default_rng(1).integers(2))
