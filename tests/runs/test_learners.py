import math
from fractions import Fraction as F

import numpy as np
import pytest
import sympy

import exactsearch as es
from exactsearch import learners
from exactsearch.exact.strings import Strings

INPUTS = es.algorithms.bit_strings(2)
ALL = learners.functions(INPUTS)
AND = (0, 0, 0, 1)


def bias_to_and(learner, **sampling):
    return es.bias(es.Ensemble.over(learners.training_sets(AND, INPUTS, 3, **sampling), learner), {AND})


def test_erm_on_and():
    assert bias_to_and(learners.erm(ALL, INPUTS, ties="uniform")) == F(35, 128)
    assert bias_to_and(learners.erm(ALL, INPUTS, ties="uniform"), replace=False) == F(1, 2) - F(1, 16)
    # The first consistent table says 0 wherever it may, so it is AND just when (1, 1) was drawn.
    assert bias_to_and(learners.erm(ALL, INPUTS, ties="first")) == 1 - F(3, 4) ** 3 - F(1, 16)
    assert bias_to_and(learners.erm(ALL, INPUTS, ties="last")) == F(6, 64) - F(1, 16)


def test_hypotheses_may_be_functions():
    learn = learners.erm([min, max], INPUTS, ties="uniform")
    assert learn([((0, 1), 1)])[max] == 1
    assert learn([((1, 1), 0)])[max] == F(1, 2)


def test_gibbs_runs_from_erm_to_the_prior():
    assert bias_to_and(learners.gibbs(ALL, INPUTS, ratio=0)) == F(35, 128)
    assert bias_to_and(learners.gibbs(ALL, INPUTS, ratio=1)) == 0
    ratio = sympy.Symbol("ratio")
    learn = learners.gibbs([(0,), (1,)], 1, ratio=ratio, prior=["1/4", "3/4"])
    assert learn([(0, 0), (0, 0)])[0,] == 1 / (3 * ratio**2 + 1)


def test_nearest_neighbour_and_its_ties():
    examples = ((0, "a"), (2, "b"))
    found = {
        ties: learners.nearest_neighbour(4, "ab", ties=ties)(examples)
        for ties in ("uniform", "first", "last")
    }
    assert found["first"][tuple("aabb")] == found["last"][tuple("abbb")] == 1
    assert found["uniform"][tuple("aabb")] == found["uniform"][tuple("abbb")] == F(1, 2)


def test_training_sets_are_a_distribution():
    noisy = learners.training_sets([0, 1], 2, 2, inputs=["1/3", "2/3"], noise="1/10")
    assert noisy[(0, 0), (1, 0)] == F(1, 3) * F(9, 10) * F(2, 3) * F(1, 10)
    distinct = learners.training_sets([0, 0, 0], 3, 2, inputs=["1/2", "1/3", "1/6"], replace=False)
    assert distinct[(0, 0), (1, 0)] == F(1, 2) * F(2, 3)
    assert sum(noisy) == sum(distinct) == 1
    with pytest.raises(es.InputError, match="replace=True"):
        learners.training_sets([0, 1], 2, 3, replace=False)
    with pytest.raises(es.TooLarge):
        learners.training_sets([0, 1], 2, 10**9)


def majority(examples):
    ones = sum(y for _, y in examples)
    return lambda x: int(2 * ones > len(examples))


@pytest.mark.parametrize("size", [0, 1, 3, 4])
@pytest.mark.parametrize(
    "learner",
    [
        learners.erm(ALL, INPUTS, ties="uniform"),
        learners.erm([AND, (0, 1, 1, 1), (1, 1, 0, 0)], INPUTS, ties="first"),
        learners.gibbs(ALL[:5], INPUTS, ratio="1/3"),
        learners.nearest_neighbour(INPUTS, ties="uniform"),
        learners.nearest_neighbour(INPUTS, ties="last"),
        majority,
    ],
)
def test_every_learner_averages_one_half_off_the_training_set(learner, size):
    assert learners.off_training_accuracy(learner, INPUTS, size) == F(1, 2)


def test_off_training_accuracy_rewards_a_fitting_prior():
    assert learners.off_training_accuracy(majority, 3, 1, truths={(0, 0, 0), (1, 1, 1)}) == 1
    assert learners.off_training_accuracy(majority, 2, 1, truths={(0, 1), (1, 0)}) == 0
    assert learners.off_training_accuracy(majority, 2, 1, labels=3, noise="1/5") == F(1, 3)


@pytest.mark.parametrize("size", [0, 1, 3])
@pytest.mark.parametrize("replace", [True, False])
@pytest.mark.parametrize("inputs", [None, ["1/2", 0, "1/3", "1/12", "1/12"]])
@pytest.mark.parametrize("noise", [0, "1/5"])
def test_an_unordered_set_gathers_its_orders(size, replace, inputs, noise):
    options = {"inputs": inputs, "replace": replace, "noise": noise, "labels": 3}
    ordered = learners.training_sets((0, 2, 1, 1, 0), 5, size, **options)
    unordered = learners.training_sets((0, 2, 1, 1, 0), 5, size, ordered=False, **options)
    assert unordered == ordered.map(lambda examples: tuple(sorted(examples)))
    assert sum(unordered) == 1


def test_too_many_unordered_sets_are_refused_at_once():
    for replace in (True, False):
        with pytest.raises(es.TooLarge):
            learners.training_sets([0] * 64, 64, 32, replace=replace, ordered=False)
    assert len(learners.training_sets([0] * 64, 64, 63, replace=False, ordered=False)) == 64


@pytest.mark.parametrize("ties", ["uniform", "first", "last"])
def test_erm_over_all_functions_agrees_with_their_list(ties):
    fast, slow = (
        learners.erm(space, 3, ties=ties) for space in (Strings("bac", 3), learners.functions(3, "bac"))
    )
    for examples in learners.training_sets(
        "abc".__getitem__, 3, 3, noise="1/2", labels="abc", ordered=False
    ).space:
        assert fast(examples) == slow(examples)


@pytest.mark.parametrize("errors", [0, 1, 3, 9])
def test_within_so_many_errors(errors):
    truth, everything = (2, 0, 1, 1), learners.functions(4, 3)
    wanted = {h for h in everything if sum(a != b for a, b in zip(h, truth, strict=True)) <= errors}
    target = learners.within(truth, 4, errors, labels=3)
    assert target == wanted == set(target) == learners.within(truth, 4, errors, hypotheses=everything)
    assert hash(target) == hash(es.Target(wanted, everything))
    assert set(~target) == set(everything) - wanted
    assert target.indicator == tuple(int(h in wanted) for h in everything)


def test_within_keeps_to_its_own_hypotheses():
    assert learners.within(AND, INPUTS, 1, hypotheses=[min, max]) == {min}
    three = es.Dist.uniform(learners.functions(INPUTS, 3))
    for target in (learners.within(AND, INPUTS, 1), ~learners.within(AND, INPUTS, 1)):
        with pytest.raises(es.InputError, match="same `labels`"):
            es.bias(three, target)
    with pytest.raises(es.InputError, match="`labels`"):
        learners.within((0, 2), 2, 1)


def test_six_bits_are_never_listed():
    bits = es.algorithms.bit_strings(6)
    examples = learners.training_sets(max, bits, 1)
    learned = es.Ensemble.over(examples, learners.nearest_neighbour(bits, ties="first"))
    near = learners.within(max, bits, 31)
    assert near.baseline == (1 - F(math.comb(64, 32), 2**64)) / 2
    assert es.bias(learned, near) == F(63, 64) - near.baseline == -es.bias(learned, ~near)
    assert es.capacity(learned) == es.expressivity(learned) == es.entropy(["1/64", "63/64"])
    table = es.bounds(learned, near)
    assert table.measures["bias"] == es.bias(learned, near)
    assert "too many points" in table["theorem_5_4"].note


@pytest.mark.parametrize("spelled", [tuple, list, np.array])
def test_a_deterministic_learner_may_return_its_hypothesis(spelled):
    examples = learners.training_sets(AND, INPUTS, 1)
    assert es.Ensemble.over(examples, lambda s: spelled(AND), space=ALL).mean == es.Dist({AND: 1}, ALL)
    # With one mass for each point, it is a row of masses as before.
    with pytest.warns(UserWarning, match="two ways"):
        assert es.Ensemble.over([0], lambda f: spelled((0, 1)), space=[(0, 1), (1, 0)]).mean[1, 0] == 1
