from fractions import Fraction as F

import pytest
import sympy

import exactsearch as es
from exactsearch import learners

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
