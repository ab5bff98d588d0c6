"""What could be one number or a random one is refused wherever both would make sense."""

import pytest

import exactsearch as es
from exactsearch.errors import NotationError
from exactsearch.notation import obligations, printer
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
    "let P(c) = Pr(c)",
    "let through(x) = P(X == x)",
    "let risk(a) = square(X - a)",
    "let cov(U, V) = E(U * V) - E(U) * E(V)",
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
        ["show E(through(X)) == 1"],
        ["show E(risk(X)) == 0"],
        ["show all(E(v) == 1 for v in {p(X), p(Y)})"],
        ["show square(p(X)) == 1"],
        ["random W ~ [p(Y), 1 - p(Y)]", "show E(W) <= 1"],
    ],
)
def test_a_random_argument_is_not_captured_by_a_form(lines):
    with pytest.raises(NotationError, match="has a random argument"):
        claim(*OPENING, *lines)


@pytest.mark.parametrize(
    "entropy", ["H(A[X])", "H(A[X][0:2])", "H([X, 1 - X])", "H([1 if j == X else 0 for j in range(2)])"]
)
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
        "Var(Y - cov(X, X) * X) == 17/64",
        "E(H(X) * Y) == 1/2",
    ],
)
def test_what_has_one_reading_keeps_it(condition):
    assert status(claim(*OPENING, f"show {condition}"), ROWS) == "holds"


@pytest.mark.parametrize("measure", ["E(X | y)", "H(X | y)", "I(X; Y | 2 * y)"])
def test_a_fixed_number_cannot_follow_the_bar(measure):
    with pytest.raises(NotationError, match="is a fixed number"):
        claim(*OPENING, "given y in range(2)", f"show {measure} <= 1")


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        (["random X, Y in range(2)", "show H(X | Y == 0) <= H(X)"], "true or false"),
        (
            ["random X in {0, 1}", "random Y in {1, 2}", "show TV(law(X), law(Y)) == 0"],
            "position by position",
        ),
    ],
)
def test_a_verdict_says_where_a_textbook_would_read_otherwise(lines, words):
    assert any(words in note for note in es.verify(claim(*lines).text).notes)


def test_there_is_no_caution_where_textbooks_agree():
    lines = ["given P in dist(2)", "random X in range(2)", "random Y ~ P"]
    assert not claim(*lines, "show H(X | Y, X == Y) <= E(X | Y == 0) + TV(law(X), law(Y))").cautions


def test_a_random_argument_is_evaluated_even_if_it_is_not_used():
    assert status(claim(*OPENING, "show E(first(1, 1 / X)) == 1"), ROWS) == "undefined"


def test_a_line_is_not_split_if_that_changes_its_domain():
    with pytest.raises(NotationError, match="another meaning"):
        printer.one_name_each(claim("given pi, x in [0, pi]", "show x <= pi").block.lines)
    assert len(printer.one_name_each(claim("given x, pi in [0, pi]", "show x <= pi").block.lines)) == 3


def test_a_claim_whose_given_hides_a_function_can_still_be_probed():
    assert "proved" in str(es.probe(claim("given h, x in [0, h(1/2)]", "show x <= 1").text))


def test_a_proof_does_not_split_a_line_whose_given_hides_a_function():
    with pytest.raises(NotationError, match="another meaning"):
        obligations.without_the_unrelated(claim("given sum, x in vectors(2, 0, sum({0, 1}))", "show True"), 1)
