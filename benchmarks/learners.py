"""Bias, expressivity and capacity of a deterministic learner over every training set."""

import math
import multiprocessing
import resource
import sys
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from fractions import Fraction

import exactsearch as es
from benchmarks import confirm

inside_the_learner = [0.0]


def timed(function):
    def timing(*arguments):
        began = time.process_time()
        result = function(*arguments)
        inside_the_learner[0] += time.process_time() - began
        return result

    return timing


def majority(x: tuple[int, ...]) -> int:
    return int(2 * sum(x) > len(x))


def stump(inputs, examples):
    """Predict the bit that agrees with most labels."""
    best = max(range(len(inputs[0])), key=lambda i: sum(x[i] == y for x, y in examples))
    return tuple(x[best] for x in inputs)


def measured(bits: int, size: int, kind: str) -> str:
    """The time inside the learner is taken in the same run. A Counter then checks the measures."""
    inputs = es.algorithms.bit_strings(bits)
    truth = tuple(map(majority, inputs))
    if kind == "scikit-learn's tree":
        from sklearn.tree import DecisionTreeClassifier

        class Tree(DecisionTreeClassifier):
            fit, predict = timed(DecisionTreeClassifier.fit), timed(DecisionTreeClassifier.predict)

        learner = es.learners.from_estimator(Tree(random_state=0), inputs)
    else:
        learner = timed(lambda examples: {stump(inputs, examples): 1})

    began = time.process_time()
    examples = es.learners.training_sets(truth, inputs, size, replace=False, ordered=False)
    learned = es.Ensemble.over(examples, learner, space=es.learners.functions(inputs), progress=False)
    target = es.learners.within(truth, inputs, len(inputs) // 3)
    bias, expressivity, capacity = es.bias(learned, target), es.expressivity(learned), es.capacity(learned)
    seconds = time.process_time() - began
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2 ** (
        20 if sys.platform == "darwin" else 10
    )

    (own,) = inside_the_learner
    counts = Counter(h for P in learned.strategies for h in P.support)
    confirm(counts.total() == math.comb(len(inputs), size), "the number of training sets")
    shares = {h: Fraction(count, counts.total()) for h, count in counts.items()}
    confirm(bias + target.baseline == sum(p for h, p in shares.items() if h in target), "the bias")
    confirm(math.isclose(expressivity, -sum(p * math.log2(p) for p in shares.values())), "the expressivity")
    confirm(capacity == expressivity, "the capacity")
    return (
        f"{kind}, {len(learned):,} sets of {size} of the {bits}-bit inputs: {seconds:.2f} s, "
        f"{megabytes:.0f} MB; inside the learner {own:.2f} s, so {seconds - own:.2f} s beyond it"
    )


def main() -> None:
    for kind in ("a decision stump", "scikit-learn's tree"):
        for bits, size in ((4, 8), (5, 3)):
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
                print(pool.submit(measured, bits, size, kind).result(), flush=True)


if __name__ == "__main__":
    main()
