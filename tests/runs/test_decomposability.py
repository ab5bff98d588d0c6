from fractions import Fraction as F

import pytest

import exactsearch as es

RESOURCE = [0, 1, 1, 2]
ALGORITHMS = [
    es.algorithms.hill_climber(4, ties="move"),
    es.algorithms.metropolis(4, "1/2", ties="stay"),
    es.algorithms.genetic(4, ties="move", rate="1/4"),
]


def success(algorithm, weights):
    """A metric found for each target on its own: the weighted share of sampled queries that hit it."""

    def metric(target, resource):
        paths = es.run(algorithm, 4, resource, steps=4).paths()
        return paths.mean(lambda path: sum(w for w, x in zip(weights, path, strict=True) if x in target))

    return metric


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("weights", [[F(1, 4)] * 4, [0, 0, 0, 1], [F(1, 2), 0, F(1, 3), F(1, 6)]])
def test_lemmas_4_2_and_4_3_on_real_algorithms(algorithm, weights):
    found = es.decompose(success(algorithm, weights), 4, RESOURCE)
    assert found
    assert found.vector == es.run(algorithm, 4, RESOURCE, steps=4).strategy(weights)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_lemma_4_4_on_real_algorithms(algorithm):
    first, second = success(algorithm, [F(1, 4)] * 4), success(algorithm, [0, 0, 0, 1])
    found = es.decompose(lambda t, f: first(t, f) / 3 + 2 * second(t, f) / 3, 4, RESOURCE)
    mixture = es.metrics.mixture([(es.per_query, "1/3"), (es.final_query, "2/3")])
    assert found.vector == es.run(algorithm, 4, RESOURCE, steps=4).strategy(mixture)


def until_a_hit(history):
    seen = {x for x, _ in history}
    return None if any(hit for _, hit in history) else {x: F(1, 3 - len(seen)) for x in {0, 1, 2} - seen}


def test_stopping_at_the_first_hit_is_not_decomposable():
    def metric(target, _):
        return es.run(until_a_hit, 3, lambda x: x in target, steps=2).strategy()(target)

    assert (metric({0}, None), metric({0, 1}, None)) == (F(7, 18), F(13, 18))
    found = es.decompose(metric, 3)
    assert not found
    assert found.targets == ({0}, {1}, {0, 1})
    assert found.reason == "{0, 1} scores 13/18, but its points score 7/18 + 7/18"


def test_stopping_that_ignores_the_target_is_decomposable():
    run = es.run(until_a_hit, 3, [True, False, False], steps=2)
    assert es.decompose(lambda t, _: run.strategy()(t), 3).vector == es.Dist(["7/18", "11/36", "11/36"])


def test_at_least_one_hit_is_not_decomposable():
    run = es.run(es.algorithms.uniform(3), 3, steps=2)
    assert es.decompose(lambda t, _: run.hit_probability(t), 3).targets == ({0}, {1}, {0, 1})


@pytest.mark.parametrize(
    ("a", "b", "vector", "targets"),
    [(2, -1, ["1/4", "3/4"], ()), (4, -3, None, ({0},)), (1, 1, None, ({0, 1},))],
)
def test_combinations_that_are_not_convex(a, b, vector, targets):
    P, Q = es.Dist.uniform(2), es.Dist(["3/4", "1/4"])
    found = es.decompose(lambda t, _: a * P(t) + b * Q(t), 2)
    assert (found.vector, found.targets) == (vector and es.Dist(vector), targets)


def test_a_break_at_one_large_target_is_found():
    found = es.decompose(lambda t, _: F(len(t), 5) + F(t == {0, 2, 3, 4}, 10**30), 5)
    assert found.targets[-1] == {0, 2, 3, 4}


def test_bad_metrics_and_spaces():
    with pytest.raises(es.InputError, match=r"target \{0\}.*Fraction"):
        es.decompose(lambda t, _: len(t) / 3, 3)
    with pytest.raises(es.TooLarge):
        es.decompose(lambda t, _: 0, 40)
