"""Learners on a finite domain, as searches through a space of hypotheses.

A training set, the resource, is a tuple of (input, label) pairs. A learner maps it to a `Dist` over
hypotheses. A hypothesis is a sequence of labels in the order of the domain, or a function of the input.
"""

import math
import operator
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cache, partial
from itertools import product
from typing import Any, Literal, TypeAlias

from exactsearch.errors import InputError
from exactsearch.exact import values
from exactsearch.exact.dist import Dist, as_dist, collect, sparse
from exactsearch.exact.draws import RETURN_THE_LAW, no_draws
from exactsearch.exact.space import Point, Points, Space, Target, brief, require_count
from exactsearch.exact.strings import Ball, Strings, all_strings, lazy_strings
from exactsearch.exact.values import Value
from exactsearch.progress import counting
from exactsearch.runs.estimators import from_estimator
from exactsearch.runs.protocol import choose
from exactsearch.runs.training import Examples, in_order_of, inputs_of, table, training_sets

__all__ = [
    "erm",
    "from_estimator",
    "functions",
    "gibbs",
    "nearest_neighbour",
    "off_training_accuracy",
    "training_sets",
    "within",
]

Learner: TypeAlias = Callable[[Examples], Any]
Ties: TypeAlias = Literal["uniform", "first", "last"]

_CERTAIN = Fraction(1)


def functions(domain: Points, labels: Points = 2) -> Sequence[tuple[Any, ...]]:
    """Every function from the domain to the labels, as its tuple of values. Too many are not listed."""
    return all_strings(labels, inputs_of(domain).size)


def within(truth: Any, domain: Points, errors: int, *, labels: Points = 2, hypotheses: Any = None) -> Target:
    """The hypotheses that label at most `errors` inputs otherwise than `truth` does.

    They are among `functions(domain, labels)`, or else among the given `hypotheses`.
    """
    errors, inputs = values.whole(errors, "errors", 0), inputs_of(domain)
    right = table(in_order_of(domain, truth), inputs)
    space = Strings(labels, inputs.size) if hypotheses is None else Space.of(hypotheses)
    if not isinstance(space, Strings) or space.length != inputs.size:
        return Target({h for h in space if sum(map(operator.ne, table(h, inputs), right)) <= errors}, space)
    for label in right:
        if label not in space.letters:
            raise InputError(f"the true label {brief(label)} is not among {space.letters}: give `labels`")
    return Target(Ball(space, right, errors), space)


def _break_ties(candidates: list[Any], ties: Ties) -> dict[Any, Fraction]:
    chosen = {"uniform": candidates, "first": candidates[:1], "last": candidates[-1:]}[ties]
    if len(chosen) == 1:
        return {chosen[0]: _CERTAIN}
    return {x: Fraction(count, len(chosen)) for x, count in Counter(chosen).items()}


def _error_counter(hypotheses: Space, domain: Space) -> Callable[[Examples], list[int]]:
    tables = [table(h, domain) for h in hypotheses]

    def errors(examples: Examples) -> list[int]:
        placed = [(domain.position(x), label) for x, label in examples]
        return [sum(predictions[i] != label for i, label in placed) for predictions in tables]

    return errors


def _fewest_errors(space: Strings, domain: Space, ties: Ties, examples: Examples) -> Dist:
    """Among all functions, each input takes its commonest label, whatever the others take."""
    seen = Counter((domain.position(x), label) for x, label in examples)
    choices = []
    for i in range(len(domain)):
        most = max(seen[i, label] for label in space.letters)
        choices.append(_break_ties([label for label in space.letters if seen[i, label] == most], ties))
    return _independent(choices, space)


def _independent(choices: Sequence[Mapping[Any, Fraction]], space: Space) -> Dist:
    """The hypothesis whose label at each input is drawn on its own."""
    require_count(math.prod(map(len, choices)), "tied hypotheses")
    masses = {}
    unsure = [i for i, choice in enumerate(choices) if len(choice) > 1]
    for h in product(*choices):
        masses[space.position(h)] = math.prod((choices[i][h[i]] for i in unsure), start=_CERTAIN)
    return sparse(space, masses)


def erm(hypotheses: Iterable[Any], domain: Points, *, ties: Ties) -> Learner:
    """Empirical risk minimisation. Of the hypotheses with fewest errors, `ties` picks by their order."""
    choose("ties", ties, "uniform", "first", "last")
    space = Space.of(hypotheses)
    inputs = inputs_of(domain)
    if isinstance(space, Strings) and space.length == inputs.size:
        return partial(_fewest_errors, space, inputs, ties)
    count_errors = _error_counter(space, inputs)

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
    count_errors, possible = _error_counter(space, inputs_of(domain)), before.support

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
    inputs, outputs = inputs_of(domain), Space.of(labels)
    space = Space.of(lazy_strings(outputs, inputs.size))

    @cache
    def gaps_from(seen: Point) -> list[Any]:
        with no_draws("the distance", 'give a fixed one; ties="uniform" breaks ties at random', distance):
            return [distance(x, seen) for x in inputs]

    def votes(gaps: Sequence[Any], examples: Examples) -> dict[Any, Fraction]:
        least = min(gaps)
        return _break_ties([y for (_, y), gap in zip(examples, gaps, strict=True) if gap == least], ties)

    def learn(examples: Examples) -> Dist:
        if not examples:  # every label ties
            return _independent([_break_ties(list(outputs), ties)] * len(inputs), space)
        columns = [gaps_from(tuple(seen) if isinstance(seen, list) else seen) for seen, _ in examples]
        return _independent([votes(gaps, examples) for gaps in zip(*columns, strict=True)], space)

    return learn


def off_training_accuracy(
    learner: Learner,
    domain: Points,
    size: int,
    *,
    truths: Any = None,
    labels: Points = 2,
    progress: bool | None = None,
    **sampling: Any,
) -> Value:
    """The expected share of the inputs outside the training set that the learner labels correctly.

    `truths` is a set or a distribution of true functions: by default all of them, on which every learner
    scores 1/len(labels). `sampling` goes to `training_sets`. Those that leave no input out do not count.
    """
    domain = inputs_of(domain)
    truths = functions(domain, labels) if truths is None else truths
    law = as_dist(truths) if hasattr(truths, "items") else Dist.uniform(truths)
    examples_of = partial(training_sets, size=size, labels=labels, **sampling)
    with no_draws("the learner", RETURN_THE_LAW, learner):
        return _accuracy(learner, domain, law, examples_of, progress)


def _accuracy(
    learner: Learner,
    domain: Space,
    law: Dist,
    examples_of: Callable[[Any, Space], Dist],
    progress: bool | None,
) -> Value:
    predictions: dict[Examples, list[Dist]] = {}
    scores, counted = [], []
    truths = [(table(truth, domain), law[truth]) for truth in law.support]
    # Every truth has as many training sets as the first.
    total = len(truths) * len(examples_of(truths[0][0], domain))
    cases = (
        (right, examples, weight * chance)
        for right, weight in truths
        for examples, chance in examples_of(right, domain).items()
    )
    with counting(cases, total, "training sets", progress) as each:
        for right, examples, chance in each:
            unseen = set(range(len(domain))) - {domain.position(x) for x, _ in examples}
            if unseen:
                if examples not in predictions:
                    predictions[examples] = _predictions(learner(examples), domain)
                said = predictions[examples]
                hits = values.total(said[i][right[i]] for i in unseen if right[i] in said[i].space)
                counted.append(chance)
                scores.append(hits / len(unseen))
    if values.is_zero(values.total(counted)):
        raise InputError("every training set covers the whole domain: take a smaller size")
    return values.tidy(values.dot(counted, scores) / values.total(counted))


def _predictions(answer: Any, domain: Space) -> list[Dist]:
    """The distribution of the label at each input, from a hypothesis or a distribution over them."""
    chosen = as_dist(answer) if hasattr(answer, "items") else Dist({table(answer, domain): 1})
    tables = [(table(h, domain), chosen[h]) for h in chosen.support]
    return [collect((labels[i], chance) for labels, chance in tables) for i in range(len(domain))]
