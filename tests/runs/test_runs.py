"""Runs against brute force over histories, and against icepool."""

import random
from collections import Counter, defaultdict
from fractions import Fraction as F

import icepool
import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import exactsearch as es

seeded = settings(derandomize=True, deadline=None, max_examples=60)
BITS = es.algorithms.bit_strings(3)
METRICS = [
    es.per_query,
    es.final_query,
    es.metrics.query(2),
    es.metrics.discounted("1/3"),
    es.metrics.mixture({es.per_query: "1/4", es.final_query: "3/4"}),
]


class Automaton:
    """A random algorithm with a few states, which may stop, and may change state at random."""

    def __init__(self, seed, states, points, stops, hidden):
        chance = random.Random(seed)

        def law(count):
            counts = [chance.randrange(4) for _ in range(count)]
            counts[chance.randrange(count)] += 1
            return {i: F(c, sum(counts)) for i, c in enumerate(counts)}

        self.proposals = [None if s and chance.random() < stops else law(points) for s in range(states)]
        self.moves = {
            (s, x): law(states) if hidden and chance.random() < 0.3 else chance.randrange(states)
            for s in range(states)
            for x in range(points)
        }

    def start(self, info):
        return 0

    def propose(self, state):
        return self.proposals[state]

    def update(self, state, point, value):
        return self.moves[state, point]

    def __call__(self, history):
        state = 0
        for point, value in history:
            state = self.update(state, point, value)
        return self.propose(state)


def every_run(algorithm, steps, state, chance=F(1), queries=(), proposals=()):
    """Each run on its own: its probability, its queries, and the distributions that they were drawn from."""
    proposal = algorithm.propose(state) if steps else None
    if proposal is None:
        yield chance, queries, proposals
        return
    for point, weight in proposal.items():
        after = algorithm.update(state, point, None)
        for following, share in (after if isinstance(after, dict) else {after: 1}).items():
            if weight * share:
                longer = (*queries, point), (*proposals, proposal)
                yield from every_run(algorithm, steps - 1, following, chance * weight * share, *longer)


def equation_4_3(runs, metric, points):
    masses = [0] * points
    for chance, _, proposals in runs:
        for alpha, proposal in zip(metric(len(proposals)), proposals, strict=True):
            for x in range(points):
                masses[x] += chance * alpha * proposal[x]
    return es.Dist(masses)


def law_of(pairs):
    masses = defaultdict(F)
    for outcome, chance in pairs:
        masses[outcome] += chance
    return es.Dist(masses)


@seeded
@given(st.integers(0, 999), st.integers(1, 4), st.integers(1, 5), st.sampled_from([0, 0.4]), st.booleans())
def test_merged_runs_agree_with_brute_force(seed, states, steps, stops, hidden):
    algorithm = Automaton(seed, states, 3, stops, hidden)
    runs = list(every_run(algorithm, steps, 0))
    for form in [algorithm] if hidden else [algorithm, algorithm.__call__]:
        run = es.run(form, range(3), steps=steps)
        for metric in METRICS:
            assert run.strategy(metric) == equation_4_3(runs, metric, 3)
        assert run.length == law_of((len(queries), chance) for chance, queries, _ in runs)
        assert run.paths() == law_of((queries, chance) for chance, queries, _ in runs)
        assert run.hit_probability({0}) == sum(chance for chance, queries, _ in runs if 0 in queries)


@pytest.mark.parametrize("stops", [0, 0.2])
def test_the_matrix_agrees_with_the_sparse_loop(stops):
    algorithm = Automaton(1, 40, 12, stops, hidden=True)
    dense, sparse = (es.run(algorithm, 12, steps=6) for _ in range(2))
    assert dense._flow.dense
    sparse._flow.dense = False
    assert dense.strategy() == sparse.strategy()
    assert dense.length == sparse.length


def test_a_run_of_random_length_weighs_distributions_not_samples():
    run = es.run(lambda h: {0: 0.5, 1: 0.5} if h in ((), ((1, None),)) else None, 2, steps=9)
    assert run.length == es.Dist({1: "1/2", 2: "1/2"})
    assert run.strategy()[0] == F(1, 2)
    assert run.paths().mean(lambda path: F(path.count(0), len(path))) == F(5, 8)


def climber(history):
    if not history:
        return {x: F(1, 8) for x in range(8)}
    here = max(reversed(history), key=lambda pair: pair[1])[0]
    return {here ^ bit: "1/3" for bit in (1, 2, 4)}


@pytest.mark.parametrize(("steps", "bias"), [(4, F(1, 48)), (7, F(-11, 13608))])
def test_the_hill_climber_on_onemax(steps, bias):
    texts = [f"{x:03b}" for x in range(8)]
    for algorithm, space, resource, top in [
        (climber, range(8), int.bit_count, 7),
        (climber, range(8), {x: x.bit_count() for x in range(8)}, 7),
        (climber, np.arange(8), np.array([0, 1, 1, 2, 1, 2, 2, 3]), 7),
        (es.algorithms.hill_climber(8, ties="move"), 8, int.bit_count, 7),
        (es.algorithms.hill_climber(BITS, ties="move"), BITS, sum, (1, 1, 1)),
        (es.algorithms.hill_climber(texts, ties="move"), texts, lambda x: x.count("1"), "111"),
    ]:
        assert es.bias(es.run(algorithm, space, resource, steps=steps).strategy(), {top}) == bias


def from_die(die, points):
    return es.Dist({x: die.probability(x) for x in range(points)})


PLATEAUS = [0, 2, 2, 1, 1, 2, 0, 3]


@pytest.mark.parametrize("ties", ["move", "stay"])
@pytest.mark.parametrize("name", ["hill_climber", "one_plus_one", "metropolis"])
def test_local_searches_agree_with_icepool(name, ties):
    flips = icepool.Die([1, 2, 4])
    if name == "one_plus_one":
        flips = sum(icepool.Die({0: 2, bit: 1}) for bit in (1, 2, 4))

    def accept(x, y):
        loss = PLATEAUS[x] - PLATEAUS[y]
        if loss > 0 and name == "metropolis":
            return icepool.Die({y: 1, x: 4**loss - 1})
        return y if loss < 0 or (loss == 0 and ties == "move") else x

    current = icepool.Die(range(8))
    for _ in range(6):
        query = icepool.map(lambda x, mask: x ^ mask, current, flips)
        current = icepool.map(lambda x, mask: accept(x, x ^ mask), current, flips)
    algorithm = getattr(es.algorithms, name)(8, *["1/4"] * (name == "metropolis"), ties=ties)
    for score, die in [("query", query), ("current", current)]:
        assert es.run(algorithm, 8, PLATEAUS, steps=7, score=score).strategy(es.final_query) == from_die(
            die, 8
        )


@pytest.mark.parametrize("ties", ["move", "stay"])
def test_the_genetic_algorithm_agrees_with_a_function_of_the_history(ties):
    def population(history):
        in_order = history[::-1] if ties == "move" else history
        return [x for x, _ in sorted(in_order, key=lambda pair: -pair[1])[:2]]

    def genetic(history):
        if len(history) < 2:
            return dict.fromkeys(range(4), F(1, 4))
        child = Counter()
        for a in population(history):
            for b in population(history):
                ones = [F((a >> i & 1) + (b >> i & 1), 2) * F(3, 5) + F(1, 5) for i in (0, 1)]
                for x in range(4):
                    child[x] += abs(1 - (x & 1) - ones[0]) * abs(1 - (x >> 1) - ones[1]) / 4
        return child

    shipped = es.algorithms.genetic(4, ties=ties, rate="1/5")
    for options in ({}, {"score": "best"}):
        runs = [es.run(algorithm, 4, [1, 0, 1, 2], steps=5, **options) for algorithm in (shipped, genetic)]
        assert runs[0].strategy() == runs[1].strategy()


@pytest.mark.parametrize(("ties", "keep"), [("move", "last"), ("stay", "first")])
def test_an_elitist_is_at_its_best_point(ties, keep):
    for algorithm in (es.algorithms.one_plus_one(8, ties=ties), es.algorithms.genetic(8, ties=ties)):
        best = es.run(algorithm, 8, PLATEAUS, steps=4, score="best", keep=keep)
        assert best.strategy() == es.run(algorithm, 8, PLATEAUS, steps=4, score="current").strategy()


def test_what_is_scored_and_the_tie_rule_can_flip_a_bias():
    def bias(resource, target, ties="move", **options):
        run = es.run(es.algorithms.hill_climber(8, ties=ties), 8, resource, steps=7, **options)
        return es.bias(run.strategy(), target)

    assert bias(int.bit_count, {7}) < 0 < bias(int.bit_count, {7}, score="current")
    plateaus = [1, 0, 1, 2, 1, 2, 0, 2]
    assert bias(plateaus, {2}, "move") < 0 < bias(plateaus, {2}, "stay")


def test_sampling_is_unbiased():
    once = es.run(es.algorithms.without_replacement("abcd"), "abcd", steps=9)
    again = es.run(es.algorithms.uniform("abcd"), "abcd", steps=2000)
    assert once.strategy() == again.strategy() == es.Dist.uniform("abcd")
    assert (once.length, once.hit_probability({"a"}), again.states) == (es.Dist({4: 1}), 1, 1)


r = sympy.Symbol("r")


@pytest.mark.parametrize(
    "make",
    [
        lambda x: es.algorithms.one_plus_one(BITS, ties="move", rate=x),
        lambda x: es.algorithms.metropolis(BITS, x, ties="move"),
        lambda x: es.algorithms.genetic(BITS, ties="stay", rate=x),
    ],
)
def test_a_symbolic_parameter_gives_a_polynomial(make):
    def bias(x):
        return es.bias(es.run(make(x), BITS, sum, steps=4).strategy(), {(1, 1, 1)})

    polynomial = bias(r)
    assert sympy.Poly(polynomial, r).degree() > 1
    for x in (F(0), F(2, 7), F(1)):
        assert polynomial.subs(r, x) == bias(x)
    assert bias(sympy.exp(-1)) == polynomial.subs(r, sympy.exp(-1))


def test_symbolic_stopping_quotients_and_weights():
    def strategy(a, b):
        def algorithm(history):
            if history and history[-1][0] == 2:
                return None
            return es.Dist([1, a, len(history) + b], normalize=True)

        return es.run(algorithm, 3, steps=3).strategy(es.metrics.discounted(b))

    s = sympy.Symbol("s")
    assert strategy(r, s).subs({r: 3, s: "1/2"}) == strategy(3, F(1, 2))


def test_metropolis_on_fractional_values_stays_exact():
    def final(ratio, resource):
        algorithm = es.algorithms.metropolis(2, ratio, ties="move")
        return es.run(algorithm, 2, resource, steps=2, score="current").strategy(es.final_query)[0]

    assert final("1/4", [0, 0.5]) == F(1, 4)
    assert final("1/2", [0, 0.5]) ** 2 == F(1, 8)


class Walk:
    def start(self, info):
        return info

    def propose(self, state):
        return {state: 1, (state + 1) % 3: 0}

    def update(self, state, point, value):
        return value


def test_initial_information_and_distributions_over_resources():
    assert es.run(Walk(), 3, {2: 0, 0: 0}, steps=2, info=2).strategy([0.25, 0.75]) == es.Dist([0.75, 0, 0.25])
    resources = es.Dist({(1, 1, 1): "1/3", (2, 2, 2): "2/3"})
    ensemble = es.run_over(Walk(), 3, resources, steps=1, info_of=max)
    assert ensemble.mean == es.Dist([0, "1/3", "2/3"])
    assert es.run_over(Walk(), 3, {"f": [1, 2, 0]}, steps=3, info=0)["f"] == es.Dist.uniform(3)


def test_a_history_may_hold_values_that_are_not_hashable():
    assert es.run(lambda h: {len(h): 1}, 2, lambda x: [x], steps=2).strategy() == es.Dist.uniform(2)


@pytest.mark.parametrize(
    ("proposal", "message"),
    [
        ({0: 0.5, 1: 0.4}, "sum to 9/10.*normalize=True"),
        ({0: 2, 1: -1}, "mass of 1 is negative"),
        ({0: 1, 9: 0}, "9 is not a point"),
        ({0: 1 / 3, 1: 2 / 3}, r"mass of 0.*Fraction\(1, 3\)"),
        ({0: r, 1: r}, r"sum to 2\*r"),
        ({0: True}, "truth value"),
        ({}, "sum to 0"),
        (1, r"\{point: 1\}"),
    ],
)
def test_a_bad_proposal_names_its_step_and_history(proposal, message):
    def algorithm(history):
        return proposal if history == ((1, "b"), (0, "a")) else {0: "1/2", 1: "1/2"}

    with pytest.raises(
        es.InputError, match=rf"step 3, after the history \(\(1, 'b'\), \(0, 'a'\)\).*{message}"
    ):
        es.run(algorithm, 2, "ab", steps=4)


class Unhashable(Walk):
    def update(self, state, point, value):
        return [state]


@pytest.mark.parametrize(
    ("use", "message"),
    [
        (lambda: es.run(lambda h: None, 2, steps=1), "no query"),
        (lambda: es.run(climber, 8, int.bit_count, steps=0), "steps is 0"),
        (lambda: es.run(climber, 8, {0: 1}, steps=2), "no value for the point 1"),
        (lambda: es.run(climber, 8, [1], steps=2), "does not evaluate the 8 points"),
        (lambda: es.run(climber, 8, int.bit_count, steps=2, score="current"), "no current"),
        (lambda: es.run(climber, 8, int.bit_count, steps=2).strategy([1]), "length 2 number 1"),
        (lambda: es.run(climber, 8, int.bit_count, steps=2).strategy(lambda n: [1] * n), "sum to 2"),
        (lambda: es.bias(es.run(climber, 8, steps=1), {0}), r"run.strategy\(\)"),
        (lambda: es.run(Walk(), 3, steps=1, info={"at": 2}), "a state is no dict.*sum to 2"),
        (lambda: es.run(Walk, 3, steps=1), r"Walk\(\)"),
        (lambda: es.run(object(), 3, steps=1), "no start"),
        (lambda: es.run(Unhashable(), 3, steps=2, info=0), "step 1.*not hashable"),
        (lambda: es.algorithms.hill_climber(8, ties="up"), "'move' or 'stay'"),
        (lambda: es.algorithms.hill_climber(6, ties="move"), "neighbours"),
        (lambda: es.algorithms.metropolis(8, 2, ties="move"), "from 0 to 1"),
        (lambda: es.metrics.mixture({es.per_query: 2, es.final_query: -1}), "decompose"),
    ],
)
def test_bad_arguments(use, message):
    with pytest.raises(es.InputError, match=message):
        use()


def test_an_algorithms_own_exception_is_kept_and_located():
    with pytest.raises(ZeroDivisionError) as caught:
        es.run(lambda h: {0: F(1, 1 - len(h))}, 1, steps=3)
    assert "step 2, after the history ((0, None),)" in caught.value.__notes__[0]


@pytest.mark.parametrize(("points", "steps"), [(2, 22), (8, 8), (8, 50), (300, 4)])
def test_too_many_histories_are_refused_early(points, steps):
    calls = []

    def algorithm(history):
        calls.append(history)
        return dict.fromkeys(range(points), F(1, points))

    with pytest.raises(es.TooLarge, match=r"stateful form.*start\(info\)"):
        es.run(algorithm, points, steps=steps)
    assert len(calls) < 1500


def test_a_wide_start_is_not_mistaken_for_growth():
    run = es.run(lambda h: {h[0][0]: 1} if h else es.Dist.uniform(1200), 1200, steps=8)
    assert run.strategy() == es.Dist.uniform(1200)


@pytest.mark.parametrize(
    "use",
    [
        lambda: es.run(es.algorithms.without_replacement(30), 30, steps=30, limit=1000),
        lambda: es.run(es.algorithms.one_plus_one(2**14, ties="move"), 2**14, int.bit_count, steps=5),
        lambda: es.run(es.algorithms.uniform(1000), 1000, steps=90_000),
        lambda: es.run(es.algorithms.uniform(1), 1, steps=10**9),
    ],
)
def test_limits_on_the_stateful_form(use):
    with pytest.raises(es.TooLarge, match="fewer"):
        use()


@pytest.mark.parametrize("values", [int.bit_count, lambda x: x % 5, lambda x: (x & 15).bit_count()])
def test_moving_equal_masses_as_one_agrees_with_the_sparse_loop(values):
    dense, sparse = (
        es.run(es.algorithms.one_plus_one(64, ties="move"), 64, values, steps=7) for _ in range(2)
    )
    sparse._flow.dense = False
    assert dense.strategy() == sparse.strategy()
    assert values is not int.bit_count or dense._flow._lumped[1].ncols() == 8


class Window:
    """It remembers its last queries, and counts how often it is asked."""

    def __init__(self, points, length):
        self.proposal, self.length, self.asked = dict.fromkeys(range(points), F(1, points)), length, 0

    def start(self, info):
        return ()

    def propose(self, state):
        self.asked += 1
        return self.proposal

    def update(self, state, point, value):
        return (*state, point)[-self.length :]


@pytest.mark.parametrize(("points", "steps"), [(2, 60), (8, 8)])
def test_states_that_never_merge_are_refused_early(points, steps):
    algorithm = Window(points, steps)
    with pytest.raises(es.TooLarge, match="only equal states are merged"):
        es.run(algorithm, points, steps=steps)
    assert algorithm.asked < (120_000 if points == 2 else 30_000)


def test_states_that_merge_late_are_not_refused():
    assert es.run(Window(2, 12), 2, steps=40, limit=2**13).states == 2**13 - 1


def test_long_histories_count_towards_the_limit():
    assert es.run(lambda h: {len(h) % 2: 1}, 2, steps=3000).strategy() == es.Dist.uniform(2)
    with pytest.raises(es.TooLarge, match=r"pairs.*stateful form"):
        es.run(lambda h: {0: 1}, 2, steps=100_000, limit=50_000)


class Drawing(Walk):
    def update(self, state, point, value):
        return random.randrange(3)


@pytest.mark.parametrize(
    "algorithm", [lambda h: {random.randrange(3): 1}, lambda h: {np.random.randint(3): 1}, Drawing()]
)
def test_an_algorithm_that_samples_is_refused(algorithm):
    random.seed(0)
    np.random.seed(0)
    with pytest.raises(es.InputError, match="draws random numbers"):
        es.run(algorithm, 3, steps=4, info=0)


@pytest.mark.parametrize("score", ["query", "best"])
@pytest.mark.parametrize("algorithm", [climber, es.algorithms.metropolis(8, "1/2", ties="move")])
def test_a_random_landscape_is_no_random_algorithm(algorithm, score):
    random.seed(0)
    landscape = defaultdict(lambda: random.randrange(3))
    first, second = (es.run(algorithm, 8, landscape, steps=3, score=score) for _ in range(2))
    assert first.strategy() == second.strategy()


@pytest.mark.parametrize("options", [{}, {"score": "best", "keep": "last"}])
def test_sympy_values_are_ranked_exactly(options):
    logs = [sympy.log(6), sympy.log(2) + sympy.log(3), sympy.log(6) + F(1, 10**400), 0]
    algorithm = es.algorithms.hill_climber(4, ties="move")
    exact, plain = (es.run(algorithm, 4, f, steps=4, **options).strategy() for f in (logs, [1, 1, 2, 0]))
    assert exact == plain


@pytest.mark.parametrize("resource", [None, [0, float("nan")], [0, r]])
def test_values_that_have_no_order_are_refused(resource):
    with pytest.raises(es.InputError, match="cannot be ranked"):
        es.run(es.algorithms.hill_climber(2, ties="move"), 2, resource, steps=3)
    with pytest.raises(es.InputError, match="cannot be ranked"):
        es.run(es.algorithms.uniform(2), 2, resource, steps=3, score="best")


def test_labelled_resources_and_neighbours_are_read_by_label():
    algorithm = es.algorithms.hill_climber(3, ties="stay", neighbours={0: [1], 1: [0, 2], 2: [1]})
    run = es.run(algorithm, 3, es.Dist({2: "1/2", 1: "1/3", 0: "1/6"}), steps=2, score="current")
    assert run.strategy(es.final_query) == es.Dist([0, "1/2", "1/2"])


def test_none_as_a_point_explains_how_to_stop_at_random():
    with pytest.raises(es.InputError, match="stop at random"):
        es.run(lambda h: {0: 0.5, None: 0.5}, 2, steps=2)
