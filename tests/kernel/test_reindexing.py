"""Changes of variables, and the vectors that stand for tuples, are held to the plain evaluator."""

import itertools
import random

import pytest

from exactsearch.errors import Undefined
from exactsearch.kernel.evaluate.evaluator import OPERATIONS, evaluate
from exactsearch.kernel.normalize.terms import ProofError
from exactsearch.kernel.normalize.translate import Translator
from exactsearch.kernel.proof.reading import StepReader
from exactsearch.kernel.proof.reindexing import Reindex
from exactsearch.notation.elaborate import parse_expression
from tests.support.expressions import HEADER, POINTS, TYPES
from tests.support.semantics import value
from tests.support.variables import NAMES, VARIABLES

# For each kind of index: domains, conditions, terms, and values of the old index y and of the new one z.
KINDS = {
    "integers": (
        ["range(n)", "range(1, n + 1)", "range(k)", "range(j, m)"],
        ["True", "{} in t", "{} < k"],
        ["y^2", "x[y]", "count(i < y for i in range(m))"],
        ["{}", "{} + 1", "{} - 1", "n - 1 - {}", "{} // 2"],
    ),
    "sets": (
        ["subsets(n)", "subsets(n, k)", "subsets(n, n - k)", "subsets(t)"],
        ["True", "0 in {}", "0 not in {}"],
        ["len(y)", "x(y & s)"],
        ["{}", "range(n) - {}", "{} | {{0}}", "{} - {{0}}", "{} & t"],
    ),
    "tuples": (
        ["tuples(m, 2)", "tuples(m, k)", "tuples(2, 2)"],
        ["True", "{}[0] == 0"],
        ["sum(y)", "D[y[0]]", "y[j] + y[2]"],
        ["{}", "[{0}[1], {0}[0]]", "[m - 1 - i for i in {}]", "[{0}[0], {0}[0]]", "[0, {0}[1], 1]"],
    ),
}


def read(**fields):
    return StepReader(HEADER, {}).read(Reindex, fields, VARIABLES)


def random_change(rng, kind):
    domains, conditions, terms, values = KINDS[kind]
    return read(
        over=[["y", rng.choice(domains)]],
        condition=rng.choice(conditions).format("y"),
        term=rng.choice(terms),
        onto=[["z", rng.choice(domains)]],
        new_condition=rng.choice(conditions).format("z"),
        old=[rng.choice(values).format("z")],
        new=[rng.choice(values).format("y")],
    )


@pytest.mark.parametrize("kind", KINDS)
def test_the_sums_are_equal_wherever_the_change_is_a_bijection(kind):
    rng, outcomes = random.Random(0), []
    for _ in range(120):
        try:
            parts = random_change(rng, kind).parts
        except ProofError:
            continue
        for point in rng.sample(POINTS, 3):
            where = {VARIABLES[name]: x for name, x in point.items()}
            outcomes.append(tuple(bool(value(part, where)) for part in parts))
    assert set(outcomes) == {(True, True), (False, True), (False, False)}


SHIFT = {
    "over": [["y", "range(n)"]],
    "condition": "True",
    "term": "y",
    "onto": [["z", "range(1, n + 1)"]],
    "new_condition": "True",
    "old": ["z - 1"],
    "new": ["y + 1"],
}


@pytest.mark.parametrize(
    "wrong",
    [
        {"old": ["y"]},
        {"new": ["z"]},
        {"new_condition": "y > 0"},
        {"onto": [["z", "range(y)"]]},
        {"old": []},
        {"new": ["y", "y"]},
        {"old": ["z / 2"]},
        {"old": ["{z}"]},
        {"onto": [["y", "range(n)"]]},
        {"over": [["k", "range(n)"]], "term": "k", "new": ["k + 1"]},
    ],
)
def test_a_change_that_mixes_up_its_indices_is_refused(wrong):
    assert read(**SHIFT).conclusion()
    with pytest.raises(ProofError):
        read(**SHIFT | wrong).conclusion()


GRIDS = [
    "[D[y] * E[z] for y in range(m) for z in range(m)]",
    "[D[y] * E[z] for z in range(m) for y in range(m)]",
    "[D[y] / m for y in range(m) for z in range(m)]",
    "uniform(tuples(m, 2))",
]


@pytest.mark.parametrize(("left", "right"), list(itertools.permutations(GRIDS, 2)))
def test_grids_are_paired_by_position(left, right):
    expr = parse_expression(f"TV({left}, {right})", TYPES)
    term = Translator()(expr, NAMES)
    for point in POINTS[:8]:
        where = {VARIABLES[name]: x for name, x in point.items()}
        assert OPERATIONS["eq"](value(term, where), evaluate(expr, point))


@pytest.mark.parametrize(
    "other",
    [
        "[D[y] * B[y][z] for z in range(2) for y in range(m)]",
        "[D[y] * B[y][z] for y in range(m) for z in {1, 0}]",
        "uniform(2 * m)",
    ],
)
def test_grids_of_other_shapes_are_not_paired(other):
    source = f"TV([D[y] * B[y][z] for y in range(m) for z in range(2)], {other})"
    with pytest.raises(ProofError):
        Translator()(parse_expression(source, TYPES), NAMES)


@pytest.mark.parametrize(
    "source", ["X == [0]", "X[:1] == X", "[0, j] in tuples(m, k)", "X[1:] in tuples(m, k - 1)"]
)
def test_sequences_of_other_lengths_are_compared(source):
    expr = parse_expression(source, TYPES)
    formula, truths = Translator()(expr, NAMES), set()
    for point in POINTS:
        try:
            expected = evaluate(expr, point)
        except Undefined:
            continue
        assert value(formula, {VARIABLES[name]: x for name, x in point.items()}) == expected
        truths.add(expected)
    assert truths == {True, False}
