"""Times to the target and long-run strategies: known values, and plain matrices on random chains."""

import math
import random
from fractions import Fraction

import pytest
import sympy

import exactsearch as es
from exactsearch.runs.problems import jump, leading_ones, needle, onemax, trap

r = sympy.Symbol("r")


def rls(space):
    return es.algorithms.hill_climber(space, ties="move")


def ea(space, rate=None):
    return es.algorithms.one_plus_one(space, ties="move", rate=rate)


def metropolis(space, ratio="1/2"):
    return es.algorithms.metropolis(space, ratio, ties="move")


def plain(problem):
    return lambda point: problem(point)


@pytest.mark.parametrize("lumped", [True, False])
@pytest.mark.parametrize(
    ("algorithm", "problem", "mean", "variance"),
    [
        (rls, onemax(4), "317/48", "12781/768"),
        (rls, leading_ones(6), 19, 144),
        (ea, onemax(3), "1337/176", "119205/2816"),
        (ea, leading_ones(6), "96218/3125", "4452841302/9765625"),
        (ea, trap(3), "199/10", "121851/200"),
        (metropolis, jump(4, 2), "2633/32", "25105357/3072"),
    ],
)
def test_known_times(algorithm, problem, mean, variance, lumped):
    resource = problem if lumped else plain(problem)
    time = es.hitting_time(algorithm(problem.space), problem.space, resource, problem.target)
    assert (time.mean, time.variance, time.probability) == (Fraction(mean), Fraction(variance), 1)


def test_fifty_bits():
    mean = es.hitting_time(ea(onemax(50).space), onemax(50)).mean
    assert round(mean, 12) == Fraction("444.188778628843")
    assert 10**3181 <= mean.denominator < 10**3182


def test_a_trap_may_never_be_left():
    time = es.hitting_time(rls(16), 16, trap(4))
    assert (time.probability, time.mean, time.variance) == (Fraction(1, 8), math.inf, math.inf)


@pytest.mark.parametrize("resource", [onemax(4), sum])
def test_the_long_run_of_metropolis(resource):
    bits = onemax(4).space
    P = es.long_run_strategy(metropolis(bits), bits, resource, score="current")
    assert P.map(sum) == es.Dist([1, 8, 24, 32, 16], normalize=True)
    assert es.bias(P, onemax(4).target) == Fraction(16, 81) - Fraction(1, 16)


class Walk:
    """A random sparse chain, often periodic or reducible. It queries the state that it moves to."""

    def __init__(self, seed, stops=False):
        chance = random.Random(seed)
        self.rows = [
            es.Dist(
                {chance.randrange(6): chance.randint(1, 3) for _ in range(chance.randint(1, 2))},
                6,
                normalize=True,
            )
            for _ in range(6)
        ]
        self.stop = 4 if stops else None
        self.matrix = sympy.Matrix(
            [[0] * 6 if i == self.stop else list(row) for i, row in enumerate(self.rows)]
        )

    def start(self, info):
        return {0: "1/3", 1: "2/3"}

    def propose(self, state):
        return None if state == self.stop else self.rows[state]

    def update(self, state, point, value):
        return point


START = sympy.Matrix([[1, 2, 0, 0, 0, 0]]) / 3


def resolvent(matrix):
    """START times the sum of (r * matrix)^k."""
    system = sympy.polys.matrices.DomainMatrix.from_Matrix(sympy.eye(6) - r * matrix).to_field()
    return START * system.inv().to_Matrix()


@pytest.mark.parametrize("seed", range(10))
def test_a_time_agrees_with_its_generating_function(seed):
    walk = Walk(seed, stops=seed % 4 == 0)
    misses, hits = walk.matrix * sympy.diag(1, 1, 0, 1, 1, 0), walk.matrix[:, 2] + walk.matrix[:, 5]
    G = sympy.cancel((r * resolvent(misses) * hits)[0])
    time = es.hitting_time(walk, 6, None, {2, 5})
    assert time.probability == G.subs(r, 1)
    if time.probability == 1:
        mean = G.diff(r).subs(r, 1)
        assert (time.mean, time.variance) == (mean, G.diff(r, 2).subs(r, 1) + mean - mean**2)
    else:
        assert time.mean == time.variance == math.inf
    for k in (5, 0, 1, 7):
        assert time.cdf(k) == sum((START * misses**i * hits)[0] for i in range(k))
    assert time.cdf(7) == es.run(walk, 6, steps=7).hit_probability({2, 5})


@pytest.mark.parametrize("seed", range(10))
def test_the_long_run_is_the_abel_limit(seed):
    walk = Walk(seed)
    limit = [sympy.cancel((1 - r) * x).subs(r, 1) for x in resolvent(walk.matrix)]
    assert list(es.long_run_strategy(walk, 6)) == limit


def test_the_long_run_of_an_algorithm_that_stops():
    assert es.long_run_strategy(es.algorithms.without_replacement(3), 3) == es.Dist.uniform(3)
    assert es.hitting_time(es.algorithms.without_replacement(5), 5, None, {0}).mean == 3
    walk = Walk(0, stops=True)
    walk.rows = [es.Dist.uniform(6)] * 6
    with pytest.raises(es.InputError, match="some runs of the algorithm stop"):
        es.long_run_strategy(walk, 6)


@pytest.mark.parametrize("ties", ["move", "stay"])
@pytest.mark.parametrize("seed", range(8))
def test_the_written_chain_of_the_ea_equals_the_explored_one(seed, ties):
    chance = random.Random(seed)
    space, target = chance.sample(range(16), 16), set(chance.sample(range(16), [1, 2, 5, 16][seed % 4]))
    values = [chance.choice([0, 1, 1.0, 2.5, Fraction(5, 2), 7]) for _ in space]
    algorithm = es.algorithms.one_plus_one(space, ties=ties, rate=Fraction(seed + 1, 10))
    noiseless = [es.Dist({value: 1}) for value in values]  # which only the explorer reads
    written, explored = (es.hitting_time(algorithm, space, f, target) for f in (values, noiseless))
    for ask in (lambda t: t.mean, lambda t: t.variance, lambda t: t.cdf(3), lambda t: t.states):
        assert ask(written) == ask(explored)


def test_a_dense_chain_agrees_with_the_sum_over_paths():
    values = random.Random(0).sample(range(64), 64)
    run = es.run(ea(64), 64, values, steps=2)
    assert es.hitting_time(ea(64), 64, values, {3}).cdf(2) == run.paths().mean(lambda path: int(3 in path))


@pytest.mark.parametrize("problem", [onemax(3), leading_ones(3), needle(3)])
def test_a_symbolic_rate_gives_a_rational_function(problem):
    formula, number = (es.hitting_time(ea(problem.space, rate), problem) for rate in (r, "2/7"))
    for ask in (lambda t: t.mean, lambda t: t.variance, lambda t: t.cdf(3)):
        assert ask(formula).is_rational_function(r)
        assert ask(formula).subs(r, sympy.Rational(2, 7)) == ask(number)


def test_an_irrational_ratio():
    formula = es.hitting_time(metropolis(8, r), 8, jump(3, 2)).mean
    root = es.hitting_time(metropolis(8, sympy.sqrt(2) / 2), 8, jump(3, 2)).mean
    assert root == formula.subs(r, sympy.sqrt(2) / 2)


@pytest.mark.parametrize("n", range(2, 9))
@pytest.mark.parametrize("algorithm", [rls, ea, metropolis, es.algorithms.uniform])
def test_lumped_equals_unlumped(algorithm, n):
    for problem in [onemax(n), jump(n, 2), trap(n), needle(n)][: 4 if n < 7 else 2]:
        lumped, whole = (
            es.hitting_time(algorithm(2**n), 2**n, f, {2**n - 1}) for f in (problem, plain(problem))
        )
        assert lumped.states <= n + 1
        for ask in (lambda t: t.mean, lambda t: t.variance, lambda t: t.probability, lambda t: t.cdf(4)):
            assert ask(lumped) == ask(whole)


@pytest.mark.parametrize(
    ("space", "score"),
    [(8, "current"), (onemax(3).space, "query"), ([f"{7 - x:03b}" for x in range(8)], "best")],
)
def test_lumped_runs_equal_unlumped_ones(space, score):
    algorithm = es.algorithms.one_plus_one(space, ties="stay", rate="1/3")
    resources = jump(3, 2), plain(jump(3, 2))
    lumped, whole = (es.run(algorithm, space, f, steps=3, score=score) for f in resources)
    assert lumped.states < whole.states
    assert lumped.strategy() == whole.strategy()
    assert es.entropy(lumped.strategy()) == es.entropy(whole.strategy())
    assert lumped.paths() == whole.paths()
    for target in ({lumped.space[0]}, {lumped.space[1]}):  # a whole level, and a part of one
        assert lumped.hit_probability(target) == whole.hit_probability(target)
        assert len({es.hitting_time(algorithm, space, f, target, score=score).mean for f in resources}) == 1
    first, second = (es.long_run_strategy(algorithm, space, f, score=score) for f in resources)
    assert first == second


def test_an_algorithm_that_tells_bits_apart_is_not_lumped():
    climber = es.algorithms.hill_climber(8, ties="move", neighbours=lambda x: [x ^ 1, x ^ 2])
    assert es.hitting_time(climber, 8, onemax(3)).probability == Fraction(1, 2)


def test_measures_at_a_hundred_bits():
    problem = onemax(100)
    P = es.long_run_strategy(metropolis(problem.space), problem, score="current")
    assert es.bias(P, problem.target) == Fraction(2, 3) ** 100 - Fraction(1, 2**100)
    assert es.expressivity(P) == 100 * es.entropy(["1/3", "2/3"])
    assert P.ones.mean() == Fraction(200, 3)


def test_the_problems():
    assert [f((1, 1, 0, 1)) for f in (onemax(4), leading_ones(4), jump(4, 2), trap(4), needle(4))] == [
        3,
        2,
        1,
        1,
        0,
    ]
    assert [f("1111") for f in (onemax(4), leading_ones(4), jump(4, 2), trap(4), needle(4))] == [
        4,
        4,
        6,
        5,
        1,
    ]
    assert leading_ones(4)(0b1000) == leading_ones(4)([1, 0, 1, 1]) == 1
    assert es.problems.of_ones(4, lambda j: max(j, 4 - j))(0) == 4


def test_a_noisy_resource_is_drawn_afresh_at_each_query():
    coin = es.Dist({0: "1/4", 1: "3/4"})
    twice = es.run(lambda h: {sum(value for _, value in h): 1}, 3, [coin] * 3, steps=3)
    assert twice.strategy(es.final_query) == es.Dist([1, 6, 9], normalize=True)
    sure = [es.Dist({x.bit_count(): 1, 9: 0}) for x in range(8)]
    assert es.hitting_time(ea(8), 8, sure, {7}).mean == Fraction(1337, 176)


class Counting:
    def start(self, info):
        return 0

    def propose(self, state):
        return {0: 1}

    def update(self, state, point, value):
        return state + 1


@pytest.mark.parametrize(
    ("use", "error", "message"),
    [
        (lambda: es.hitting_time(ea(8), 8, sum), es.InputError, "no target"),
        (lambda: es.hitting_time(ea(8), onemax(3), {7}), es.InputError, "both the space and the resource"),
        (lambda: es.hitting_time(ea(8), 8, onemax(4)), es.InputError, "strings of 4 bits"),
        (lambda: es.hitting_time(ea(8), 8, onemax(2), {7}), es.InputError, r"onemax\(2\) has no value"),
        (lambda: es.hitting_time(ea(8), 8, onemax(3), {8}), es.InputError, "not a point"),
        (lambda: jump(3, 4), es.InputError, "at most 3"),
        (lambda: es.hitting_time(ea(8), 8, onemax(3)).cdf(-1), es.InputError, "at least 0"),
        (lambda: es.hitting_time(ea(8), 8, onemax(3)).cdf(99_999), es.TooLarge, "digits"),
        (
            lambda: es.hitting_time(ea(2**10), 2**10, int.bit_count, {1}, limit=9999),
            es.TooLarge,
            "transitions",
        ),
        (lambda: es.hitting_time(ea(2**40), 2**40, int.bit_count, {1}), es.TooLarge, "number of ones"),
        (lambda: es.hitting_time(ea(2**2000), 2**2000, onemax(2000)), es.TooLarge, "even lumped"),
        (
            lambda: es.hitting_time(rls(2**10), 2**10, leading_ones(10), limit=2000).mean,
            es.TooLarge,
            "reach each other",
        ),
        (
            lambda: es.hitting_time(ea(32, r), 32, leading_ones(5), limit=200).mean,
            es.TooLarge,
            "reach each other",
        ),
        (lambda: es.hitting_time(Counting(), 2, None, {1}, limit=999), es.TooLarge, "999 states"),
        (
            lambda: es.hitting_time(lambda h: {0: "1/3", 1: "1/3", 2: "1/3"}, 3, None, {2}),
            es.TooLarge,
            "stateful",
        ),
        (
            lambda: es.run(ea(256), 256, range(256), steps=9000).hit_probability({9}),
            es.TooLarge,
            "more steps",
        ),
    ],
)
def test_refusals(use, error, message):
    with pytest.raises(error, match=message):
        use()
