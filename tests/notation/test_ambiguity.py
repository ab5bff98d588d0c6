"""What could be one number or a random one is refused wherever both would make sense."""

import pytest

from exactsearch.errors import NotationError
from exactsearch.notation import printer
from tests.notation.test_random import claim, status

OPENING = [
    "random X, Y in range(2)",
    "let p(x) = Pr(X == x)",
    "let mean_at(y) = E(X | Y == y)",
    "let chance(V, v) = Pr(V == v)",
    "let surprise(x) = -log2(p(x))",
    "let square(x) = E(x^2)",
    "let residual(Z) = Z - E(Z | Y)",
    "let A = [[1, 0], [0, 1]]",
    "let first(x, y) = x",
]
ROWS = {"random": [{"X": x, "Y": y, "Pr": "1/4"} for x in (0, 1) for y in (0, 1)]}


@pytest.mark.parametrize(
    "lines",
    [
        ["show E(p(X)) == 1"],
        ["show E(X * mean_at(Y)) == E(X)^2"],
        ["show E(chance(X, X)) == 1"],
        ["show E(surprise(X)) == 0"],
        ["show Pr(p(X) < 1) == 0"],
        ["let q = 2 * p(X)", "let r = q + 1", "show E(r) == 3"],
        ["show square(p(X)) == 1"],
        ["random W ~ [p(Y), 1 - p(Y)]", "show E(W) <= 1"],
    ],
)
def test_a_random_argument_is_not_captured_by_a_form(lines):
    with pytest.raises(NotationError, match="has a random argument"):
        claim(*OPENING, *lines)


@pytest.mark.parametrize("entropy", ["H(A[X])", "H([X, 1 - X])", "H([1 if j == X else 0 for j in range(2)])"])
def test_a_row_of_zeros_and_ones_is_not_taken_for_a_variable(entropy):
    with pytest.raises(NotationError, match="has whole entries"):
        claim(*OPENING, f"show E({entropy}) == 1")


@pytest.mark.parametrize(
    "condition",
    [
        "E([p(v) for v in range(2)][X]) == 1/2",
        "E(p(0) * X) == 1/4",
        "p(Y) == 1/2 and chance(X, Y) == 1/2",
        "E(square(X) * residual(X)^2) == 1/8",
        "H(A[X]) == 1 and E(H((A[X],))) == 1",
        "E(H([p / 1 for p in A[X]])) == 0",
        "E(H(X) * Y) == 1/2",
    ],
)
def test_what_has_one_reading_keeps_it(condition):
    assert status(claim(*OPENING, f"show {condition}"), ROWS) == "holds"


def test_a_random_argument_is_evaluated_even_if_it_is_not_used():
    assert status(claim(*OPENING, "show E(first(1, 1 / X)) == 1"), ROWS) == "undefined"


def test_a_line_is_not_split_if_that_changes_its_domain():
    with pytest.raises(NotationError, match="another meaning"):
        printer.one_name_each(claim("given pi, x in [0, pi]", "show x <= pi").block.lines)
    assert len(printer.one_name_each(claim("given x, pi in [0, pi]", "show x <= pi").block.lines)) == 3
