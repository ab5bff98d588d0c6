import sys
from collections import Counter
from fractions import Fraction as F
from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, clone
from sklearn.cluster import KMeans
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.naive_bayes import BernoulliNB, GaussianNB, MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier

import exactsearch as es
from exactsearch.runs.estimators import _cloner
from exactsearch.runs.learners import from_estimator, functions, training_sets

BITS = es.algorithms.bit_strings(3)
MAJORITY = tuple(int(sum(x) >= 2) for x in BITS)
SETS = training_sets(MAJORITY, BITS, 4, replace=False, ordered=False)
TWO = (((0, 0, 0), 0), ((1, 1, 1), 1))


def test_naive_bayes_on_majority():
    estimator = BernoulliNB()
    learner = from_estimator(estimator, BITS)
    learned = es.Ensemble.over(SETS, learner)
    assert (len(learned), es.bias(learned, {MAJORITY})) == (70, F(733, 8960))
    assert learned.space == learner.space == functions(BITS)
    assert not hasattr(estimator, "classes_")


def test_seeds_are_equally_likely():
    learner = from_estimator(make_pipeline(DecisionTreeClassifier()), BITS, seeds=range(12))
    fits = (DecisionTreeClassifier(random_state=s).fit([x for x, _ in TWO], [0, 1]) for s in range(12))
    counts = Counter(tuple(fit.predict(BITS)) for fit in fits)
    assert len(counts) == 3
    assert learner(TWO) == es.Dist(counts, functions(BITS), normalize=True)


class Late(BaseEstimator):
    """It draws only on a training set that starts with `first`."""

    def __init__(self, first=(1, 1, 1)):
        self.first = first

    def fit(self, X, y):
        self.label_ = int(tuple(X[0]) == self.first and np.random.random() < 0.5)

    def predict(self, X):
        return [self.label_] * len(X)


@pytest.mark.parametrize("estimator", [DecisionTreeClassifier(), DummyClassifier(strategy="uniform")])
def test_an_unseeded_estimator_is_refused(estimator):
    with pytest.raises(es.InputError, match=r"Classifier draws random numbers.*seeds="):
        es.Ensemble.over(SETS, from_estimator(estimator, BITS))


def test_a_late_draw_is_refused_too():
    learner = from_estimator(Late(), BITS)
    with pytest.raises(es.InputError, match="draws random numbers"):
        es.Ensemble.over(training_sets(MAJORITY, BITS, 3), learner)
    with pytest.raises(es.InputError, match="draws random numbers"):
        learner(TWO[::-1])


def test_one_class():
    ones = (((0, 0, 0), 1), ((0, 1, 0), 1))
    assert from_estimator(LogisticRegression(), BITS)(ones).support == ((1,) * 8,)
    with pytest.raises(es.InputError, match=r"failed on the training set \(\(\(0, 0, 0\), 1\)"):
        from_estimator(LogisticRegression(), BITS, one_class="fit")(ones)
    with pytest.raises(es.InputError, match="no examples"):
        from_estimator(LogisticRegression(), BITS)(())


@pytest.mark.parametrize(
    "labels", ["cab", (1, -1, 7), (0.5, 1.5, 0.25), (2.0, 0.0, 1.0), ((0, 1), None, "x"), (1, "1", 2)]
)
@pytest.mark.parametrize("domain", [range(3), ["00", "01", "11"], [[0.5, 1], [2, 1], [9, 9]], np.eye(3)])
def test_any_labels_and_inputs(domain, labels):
    learner = from_estimator(KNeighborsClassifier(1), domain, labels)
    (examples,) = training_sets(tuple(labels), domain, 3, replace=False, ordered=False).support
    assert learner(examples).support == (tuple(labels),)


def test_labels_reach_the_estimator_as_they_are():
    learner = from_estimator(DummyClassifier(strategy="constant", constant="b"), 2, "ba")
    assert learner([(0, "a"), (1, "b")]).support == (("b", "b"),)


def test_a_data_frame_keeps_its_columns_and_its_index():
    X = pd.DataFrame({"colour": ["red", "blue", "red", "blue"], "size": [1, 1, 2, 2]}, index=[7, 5, 3, 1])
    y = pd.Series({1: 0, 3: 1, 5: 0, 7: 1})
    model = make_pipeline(make_column_transformer((OneHotEncoder(), ["colour"])), BernoulliNB())
    learned = es.Ensemble.over(training_sets(y, X, 4, replace=False, ordered=False), from_estimator(model, X))
    assert learned.mean.support == tuple(es.learners.within(y, X, 0)) == ((1, 0, 1, 0),)


def test_texts_features_and_inputs_outside_the_domain():
    learner = from_estimator(make_pipeline(CountVectorizer(), MultinomialNB()), ["so good", "so bad"])
    assert learner([("bad film", 0), ("good film", 1)]).support == ((1, 0),)
    rows = np.array([[0.0], [9.0], [0.0], [8.0]])
    assert from_estimator(KNeighborsClassifier(1), 4, features=rows)([(0, 0), (1, 1)]).support == (
        (0, 1, 0, 1),
    )


def test_an_estimator_that_writes_to_its_input_spoils_no_later_fit():
    inputs = [(float(x),) for x in (10, 11, 20, 21)]
    learner = from_estimator(make_pipeline(StandardScaler(copy=False), KNeighborsClassifier(1)), inputs)
    assert [learner([(inputs[0], 0), (inputs[3], 1)]).support for _ in range(2)] == [((0, 0, 1, 1),)] * 2


def test_five_bits():
    bits = es.algorithms.bit_strings(5)
    chosen = [tuple((x, x[0]) for x in xs) for xs in combinations(bits[::7], 3)]
    learned = es.Ensemble.over(chosen, from_estimator(BernoulliNB(), bits))
    assert learned.space.size == 2**32
    assert es.bias(learned, {(0,) * 32}) == F(1, 10) - F(1, 2**32)


@pytest.mark.parametrize(
    ("estimator", "words"),
    [(GaussianNB, "instance"), (LinearRegression(), "regressor"), (KMeans(), "clusterer"), (len, "no fit")],
)
def test_what_is_no_classifier(estimator, words):
    with pytest.raises(es.InputError, match=words):
        from_estimator(estimator, BITS)


def test_a_label_outside_the_space():
    class Halves:
        def fit(self, X, y): ...

        def predict(self, X):
            return [0.5] * len(X)

    with pytest.raises(es.InputError, match=r"predicted 0\.5"):
        from_estimator(Halves(), BITS)(TWO)
    with pytest.raises(es.InputError, match="labels="):
        from_estimator(BernoulliNB(), BITS)(list(product(BITS[:1], [2])))


def test_without_scikit_learn(monkeypatch):
    monkeypatch.setitem(sys.modules, "sklearn.base", None)
    with pytest.raises(es.InputError, match=r"exactsearch\[learners\]"):
        from_estimator(BernoulliNB(), BITS)


def test_seeds_are_never_ignored_in_silence():
    class Plain:
        def __init__(self, seed=0):
            self.seed = seed

        def fit(self, X, y): ...

        def predict(self, X):
            return np.random.RandomState(self.seed).randint(2, size=len(X))

    class Derived(Plain, BaseEstimator): ...

    assert len(from_estimator(Derived(), BITS, seeds=3)(TWO).support) == 3
    with pytest.raises(es.InputError, match="BaseEstimator"):
        from_estimator(Plain(), BITS, seeds=3)


@pytest.mark.parametrize("estimator", [DecisionTreeClassifier(max_depth=2), GaussianNB(priors=[0.5, 0.5])])
def test_the_short_way_to_clone_agrees_with_the_usual_one(estimator):
    cloner = _cloner(estimator)
    first, second = cloner(), cloner()
    assert first is not second
    assert (type(first), vars(first)) == (type(estimator), vars(clone(estimator)))
