"""Learners on a finite domain, as searches through a space of hypotheses.

A training set, the resource, is a tuple of (input, label) pairs. A learner maps it to a `Dist` over
hypotheses. A hypothesis is a sequence of labels in the order of the domain, or a function of the input.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import partial
from itertools import permutations, product
from typing import Any, Literal, TypeAlias

from exactsearch.errors import InputError
from exactsearch.exact import values
from exactsearch.exact.dist import Dist, as_dist, collect
from exactsearch.exact.draws import RETURN_THE_LAW, no_draws
from exactsearch.exact.space import Point, Points, Space, brief, require_count
from exactsearch.exact.values import Value
from exactsearch.runs.protocol import choose, oracle

__all__ = ["erm", "functions", "gibbs", "nearest_neighbour", "off_training_accuracy", "training_sets"]

Examples: TypeAlias = Sequence[tuple[Point, Any]]
Learner: TypeAlias = Callable[[Examples], Any]
Ties: TypeAlias = Literal["uniform", "first", "last"]


def functions(domain: Points, labels: Points = 2) -> tuple[tuple[Any, ...], ...]:
    """Every function from the domain to the labels, as its tuple of values."""
    domain, labels = Space.of(domain), Space.of(labels)
    require_count(len(labels) ** min(len(domain), 64), "functions")
    return tuple(product(labels, repeat=len(domain)))


def table(function: Any, domain: Space) -> tuple[Any, ...]:
    evaluate = oracle(function, domain, "function")
    if type(function) in (tuple, list, dict):  # plain data, of which there may be millions
        return tuple(map(evaluate, domain))
    fix = "give a distribution over fixed functions or, for noisy labels, training_sets(..., noise=)"
    with no_draws(f"the function {brief(function)}", fix, evaluate):
        return tuple(map(evaluate, domain))


def _break_ties(candidates: list[Any], ties: Ties) -> Dist:
    chosen = {"uniform": candidates, "first": candidates[:1], "last": candidates[-1:]}[ties]
    return Dist(Counter(chosen), normalize=True)


def _error_counter(hypotheses: Space, domain: Space) -> Callable[[Examples], list[int]]:
    tables = [table(h, domain) for h in hypotheses]

    def errors(examples: Examples) -> list[int]:
        placed = [(domain.position(x), label) for x, label in examples]
        return [sum(predictions[i] != label for i, label in placed) for predictions in tables]

    return errors


def erm(hypotheses: Iterable[Any], domain: Points, *, ties: Ties) -> Learner:
    """Empirical risk minimisation. Of the hypotheses with fewest errors, `ties` picks by their order."""
    choose("ties", ties, "uniform", "first", "last")
    space = Space.of(hypotheses)
    count_errors = _error_counter(space, Space.of(domain))

    def learn(examples: Examples) -> Dist:
        errors = count_errors(examples)
        fewest = min(errors)
        return Dist(_break_ties([h for h, e in zip(space, errors, strict=True) if e == fewest], ties), space)

    return learn


def gibbs(hypotheses: Iterable[Any], domain: Points, *, ratio: object, prior: Any = None) -> Learner:
    """Draw a hypothesis with chance proportional to prior * ratio^errors: ratio is exp(-1/T).

    At ratio 0 that is the prior on the hypotheses with fewest errors: the version space, if there is one.
    """
    space, factor = Space.of(hypotheses), values.probability(ratio, "ratio")
    before = Dist.uniform(space) if prior is None else as_dist(prior, space)
    count_errors, possible = _error_counter(space, Space.of(domain)), before.support

    def learn(examples: Examples) -> Dist:
        errors = dict(zip(space, count_errors(examples), strict=True))
        fewest = min(errors[h] for h in possible)
        return Dist({h: before[h] * factor ** (errors[h] - fewest) for h in possible}, space, normalize=True)

    return learn


def _usual_distance(a: Any, b: Any) -> Any:
    if isinstance(a, tuple | str):
        return sum(x != y for x, y in zip(a, b, strict=True))
    return abs(values.read(a) - values.read(b))


def nearest_neighbour(
    domain: Points, labels: Points = 2, *, ties: Ties, distance: Callable[[Any, Any], Any] = _usual_distance
) -> Learner:
    """Label each input as its nearest example. The hypotheses are `functions(domain, labels)`.

    Of equally near examples, `ties` picks by their order in the training set, for each input on its own.
    The default distance is Hamming's between tuples or texts, and the gap between numbers.
    """
    choose("ties", ties, "uniform", "first", "last")
    inputs, outputs = Space.of(domain), Space.of(labels)
    space = Space(functions(inputs, outputs))

    def votes(x: Point, examples: Examples) -> Dist:
        if not examples:  # every label ties
            return _break_ties(list(outputs), ties)
        gaps = [distance(x, seen) for seen, _ in examples]
        least = min(gaps)
        return _break_ties([y for (_, y), gap in zip(examples, gaps, strict=True) if gap == least], ties)

    def learn(examples: Examples) -> Dist:
        with no_draws("the distance", 'give a fixed one; ties="uniform" breaks ties at random', distance):
            choices = product(*(votes(x, examples).items() for x in inputs))
        return Dist({tuple(y for y, _ in c): math.prod(w for _, w in c) for c in choices}, space)

    return learn


def training_sets(
    truth: Any,
    domain: Points,
    size: int,
    *,
    inputs: Any = None,
    replace: bool = True,
    noise: object = 0,
    labels: Points = 2,
) -> Dist:
    """The distribution of `size` examples labelled by `truth`, in the order in which they were drawn.

    `inputs` is the distribution of an input, uniform by default. With chance `noise`, a label is
    replaced by a uniform one of the other `labels`.
    """
    domain, size = Space.of(domain), values.whole(size, "size", 0)
    law = Dist.uniform(domain) if inputs is None else as_dist(inputs, domain)
    possible, flip = law.support, values.probability(noise, "noise")
    if not replace and size > len(possible):
        raise InputError(f"{size} different inputs cannot be drawn from {len(possible)}: use replace=True")
    observed = {
        x: _noisy(y, flip, Space.of(labels)) for x, y in zip(domain, table(truth, domain), strict=True)
    }
    draws = len(possible) ** min(size, 64) if replace else math.perm(len(possible), size)
    require_count(draws * len(observed[possible[0]]) ** min(size, 64), "training sets")
    parts = []
    for xs in product(possible, repeat=size) if replace else permutations(possible, size):
        chance, left = Fraction(1), Fraction(1)
        for x in xs:
            chance, left = chance * law[x] / left, left if replace else left - law[x]
        for ys in product(*(observed[x].items() for x in xs)):
            examples = tuple((x, y) for x, (y, _) in zip(xs, ys, strict=True))
            parts.append((examples, chance * math.prod(w for _, w in ys)))
    return collect(parts)


def _noisy(label: Any, flip: Value, labels: Space) -> Mapping[Any, Value]:
    if values.is_zero(flip):
        return {label: 1}
    if label not in labels or len(labels) < 2:
        raise InputError(f"noise needs the label {brief(label)} and another among `labels`, not {labels}")
    return {y: 1 - flip if y == label else flip / (len(labels) - 1) for y in labels}


def off_training_accuracy(
    learner: Learner, domain: Points, size: int, *, truths: Any = None, labels: Points = 2, **sampling: Any
) -> Value:
    """The expected share of the inputs outside the training set that the learner labels correctly.

    `truths` is a set or a distribution of true functions: by default all of them, on which every learner
    scores 1/len(labels). `sampling` goes to `training_sets`. Those that leave no input out do not count.
    """
    domain = Space.of(domain)
    truths = functions(domain, labels) if truths is None else truths
    law = as_dist(truths) if hasattr(truths, "items") else Dist.uniform(truths)
    with no_draws("the learner", RETURN_THE_LAW, learner):
        return _accuracy(learner, domain, law, partial(training_sets, size=size, labels=labels, **sampling))


def _accuracy(learner: Learner, domain: Space, law: Dist, examples_of: Callable[[Any, Space], Dist]) -> Value:
    predictions: dict[Examples, list[Dist]] = {}
    scores, counted = [], []
    for truth in law.support:
        right = table(truth, domain)
        for examples, chance in examples_of(right, domain).items():
            unseen = set(range(len(domain))) - {domain.position(x) for x, _ in examples}
            if unseen:
                if examples not in predictions:
                    predictions[examples] = _predictions(learner(examples), domain)
                said = predictions[examples]
                hits = values.total(said[i][right[i]] for i in unseen if right[i] in said[i].space)
                counted.append(law[truth] * chance)
                scores.append(hits / len(unseen))
    if values.is_zero(values.total(counted)):
        raise InputError("every training set covers the whole domain: take a smaller size")
    return values.tidy(values.dot(counted, scores) / values.total(counted))


def _predictions(answer: Any, domain: Space) -> list[Dist]:
    """The distribution of the label at each input, from a hypothesis or a distribution over them."""
    chosen = as_dist(answer) if hasattr(answer, "items") else Dist({table(answer, domain): 1})
    tables = [(table(h, domain), chosen[h]) for h in chosen.support]
    return [collect((labels[i], chance) for labels, chance in tables) for i in range(len(domain))]
