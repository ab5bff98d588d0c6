"""A scikit-learn classifier as a learner. Only `from_estimator` needs scikit-learn."""

import numbers
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from fractions import Fraction
from functools import partial
from typing import Any, Literal

from exactsearch.errors import InputError
from exactsearch.exact import values
from exactsearch.exact.dist import Dist, sparse
from exactsearch.exact.draws import is_watched, no_draws
from exactsearch.exact.space import Point, Points, Space, brief
from exactsearch.exact.strings import Strings
from exactsearch.runs.protocol import choose, oracle
from exactsearch.runs.training import Examples, inputs_of, is_frame

_FIX_THE_SEED = (
    "give from_estimator seeds=range(10) for the mean over those seeds, or fix every random_state in the "
    "estimator, a shuffling splitter's included"
)
_SEEDS = ("random_state", "seed", "random_seed")  # the parameters that hold one
_CLOSELY_WATCHED = 10  # training sets
_NOT_CLASSIFIERS = ("regressor", "clusterer", "outlier_detector", "density_estimator")


def from_estimator(
    estimator: Any,
    domain: Points,
    labels: Points = 2,
    *,
    features: Any = None,
    seeds: Points | None = None,
    one_class: Literal["constant", "fit"] = "constant",
) -> "EstimatorLearner":
    """The learner that fits a fresh clone to each training set, and predicts a label for the whole domain.

    Its `space` is `functions(domain, labels)`. `features` maps an input to its row of features. A training
    set of one class predicts that class everywhere, unless `one_class` is "fit". An estimator that draws
    random numbers needs a fixed `random_state`, or `seeds`, each of which is then equally likely.
    """
    choose("one_class", one_class, "constant", "fit")
    inputs = inputs_of(domain)
    table = _Features(domain, inputs, features)
    return EstimatorLearner(
        _seeded(estimator, seeds), table, Strings(labels, inputs.size), one_class == "fit"
    )


def _seeded(estimator: Any, seeds: Points | None) -> list[Any]:
    """An unfitted copy for each seed, which later changes to the user's estimator do not reach."""
    try:
        from sklearn.base import clone
        from sklearn.utils import get_tags
    except ImportError:
        fix = "pip install 'exactsearch[learners]'"
        raise InputError(f"from_estimator needs scikit-learn, in the `learners` extra\nfix: {fix}") from None
    if isinstance(estimator, type):
        raise InputError(f"the estimator is a class: give an instance of it, {estimator.__name__}()")
    name = type(estimator).__name__
    if not hasattr(estimator, "fit") or not (
        hasattr(estimator, "predict") or hasattr(type(estimator), "predict")
    ):
        raise InputError(f"a {name} has no fit(X, y) and predict(X): give a scikit-learn classifier")
    try:
        kind = get_tags(estimator).estimator_type if hasattr(estimator, "__sklearn_tags__") else None
    except AttributeError:  # it does not say, so its predictions will tell
        kind = None
    if kind in _NOT_CLASSIFIERS:
        raise InputError(f"{name} is a {kind.replace('_', ' ')}: give a classifier")
    template = clone(estimator, safe=False)
    parameters = template.get_params() if hasattr(template, "get_params") else {}

    def named(parameter: str) -> list[str]:
        return [key for key in parameters if key.rpartition("__")[2] == parameter]

    # A draw in another process would go unnoticed.
    if parallel := [key for key in named("n_jobs") if parameters[key] not in (None, 1)]:
        template.set_params(**dict.fromkeys(parallel, 1))
    if seeds is None:
        return [template]
    each = [values.whole(seed, "a seed", 0) for seed in Space.of(seeds)]
    seeded = [key for parameter in _SEEDS for key in named(parameter)]
    if seeded:
        return [clone(template).set_params(**dict.fromkeys(seeded, seed)) for seed in each]
    if not hasattr(template, "get_params"):
        raise InputError(f"{name} has no parameters for `seeds` to set: derive it from BaseEstimator")
    return [template]


def _cloner(template: Any) -> Callable[[], Any]:
    """`clone` inspects signatures each time. Where all the state is plain parameters, that is done once."""
    from sklearn.base import BaseEstimator, clone

    if getattr(type(template), "__sklearn_clone__", None) is BaseEstimator.__sklearn_clone__:
        parameters = template.get_params(deep=False)
        are_plain = all(isinstance(x, bool | int | float | str | None) for x in parameters.values())
        if are_plain and vars(template).keys() == parameters.keys():
            build: Callable[..., Any] = template.__class__
            return partial(build, **parameters)
    return partial(clone, template, safe=False)


def _own_features(point: Point) -> Any:
    """A tuple is a row, a number is one feature, and a text is its bits or else stays a text."""
    if isinstance(point, str) and point and set(point) <= {"0", "1"}:
        return tuple(map(int, point))
    return point


class _Features:
    """The X that an estimator is given for some inputs. They need not lie in the domain."""

    def __init__(self, domain: Any, inputs: Space, features: Any) -> None:
        self._frame = domain.iloc[:0] if features is None and is_frame(domain) else None
        self._row_of: Callable[[Point], Any]
        if features is None:
            is_bits = all(isinstance(_own_features(x), tuple) for x in inputs)
            self._row_of = _own_features if is_bits else lambda point: point
        elif is_frame(features):
            self._frame = features.iloc[:0]
            rows = features.itertuples(index=False, name=None)
            self._row_of = oracle(dict(zip(Space(features.index), rows, strict=True)), inputs, "features")
        else:
            self._row_of = oracle(features, inputs, "features")
        with no_draws("the function `features`", "give fixed features", self._row_of):
            self._of_domain = self.of(list(inputs))

    def of_domain(self) -> Any:
        """A copy, because an estimator may write to its X."""
        return self._of_domain.copy()

    def of(self, inputs: Sequence[Point]) -> Any:
        import numpy as np

        rows = list(map(self._row_of, inputs))
        if self._frame is not None:
            return type(self._frame)(rows, columns=self._frame.columns).astype(self._frame.dtypes)
        if all(isinstance(row, str | dict) for row in rows):  # for a pipeline that starts with a vectorizer
            return rows
        try:
            X = np.array(rows)
        except ValueError:
            raise InputError(
                f"the inputs {brief(inputs)} have rows of different lengths: give `features`, a function "
                "from an input to its row"
            ) from None
        if X.dtype.kind == "U":  # NumPy would turn the numbers of a mixed row into text
            X = np.array(rows, dtype=object)
        return X.reshape(-1, 1) if X.ndim == 1 else X


def _classes(labels: Space) -> list[Any]:
    """What an estimator is told for each label: the label itself if it takes such, or else its position."""
    import numpy as np

    for kind in (bool | np.bool_, numbers.Integral, str):
        if all(isinstance(label, kind) for label in labels):
            return list(labels)
    is_whole = all(isinstance(label, float) and label.is_integer() for label in labels)
    return list(labels if is_whole else range(len(labels)))


class EstimatorLearner:
    """A function from a training set to a `Dist` over `space`. `from_estimator` makes it."""

    def __init__(self, seeded: list[Any], features: _Features, space: Strings, fits_one_class: bool) -> None:
        self.space, self._cloners, self._features = space, list(map(_cloner, seeded)), features
        self._fits_one_class, self._name = fits_one_class, type(seeded[0]).__name__
        self._classes, self._fits = Space(_classes(space.letters)), 0

    def __repr__(self) -> str:
        return f"<learner from {self._name}, on {self.space.length} inputs>"

    def __call__(self, examples: Examples) -> Dist:
        pairs = [(x, self._label_position(label)) for x, label in examples]
        seen = {position for _, position in pairs}
        if not seen:
            raise InputError(f"{self._name} cannot be fitted to no examples: give at least one")
        if len(seen) == 1 and not self._fits_one_class:
            hypotheses = [(self.space.letters[seen.pop()],) * self.space.length]
        else:
            with self._watch():
                hypotheses = [self._fit(cloner(), pairs, examples) for cloner in self._cloners]
        counts = Counter(map(self.space.position, hypotheses))
        return sparse(self.space, {i: Fraction(count, len(hypotheses)) for i, count in counts.items()})

    def _watch(self) -> AbstractContextManager[object]:
        """A watch takes as long as a quick fit. Inside another, it only refuses sooner and names the fix."""
        self._fits += 1
        if is_watched() and self._fits > _CLOSELY_WATCHED:
            return nullcontext()
        return no_draws(self._name, _FIX_THE_SEED, self._cloners)

    def _label_position(self, label: Any) -> int:
        position = self.space.letters.find(label)
        if position is None:
            raise InputError(
                f"the label {brief(label)} is not among {self.space.letters}: name them all, as in "
                "from_estimator(..., labels=[...])"
            )
        return position

    def _fit(self, model: Any, pairs: list[tuple[Point, int]], examples: Examples) -> tuple[Any, ...]:
        import numpy as np

        X, y = self._features.of([x for x, _ in pairs]), np.array([self._classes[i] for _, i in pairs])
        try:
            model.fit(X, y)
            predictions = np.asarray(model.predict(self._features.of_domain()))
        except Exception as problem:
            raise InputError(
                f"{self._name} failed on the training set {brief(examples)}: "
                f"{type(problem).__name__}: {problem}"
            ) from problem
        if predictions.shape not in ((self.space.length,), (self.space.length, 1)):
            raise InputError(
                f"{self._name} predicted an array of shape {predictions.shape} for {self.space.length} "
                "inputs: give a classifier that predicts one label for each"
            )
        hypothesis = []
        for predicted in predictions.ravel().tolist():
            position = self._classes.find(predicted)
            if position is None:
                raise InputError(
                    f"{self._name} predicted {brief(predicted)} after the training set {brief(examples)}, "
                    f"which is not among the labels {self.space.letters}: give a classifier, and all "
                    "its labels"
                )
            hypothesis.append(self.space.letters[position])
        return tuple(hypothesis)
