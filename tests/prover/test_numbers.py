"""Inequalities between numbers: by calculus, by sums of squares, and with constants of any size."""

from pathlib import Path

import pytest

import exactsearch as es
from exactsearch.kernel.normalize.logic import compare
from exactsearch.kernel.normalize.terms import ZERO, poly
from exactsearch.kernel.proof.analysis import between
from exactsearch.kernel.proof.rules import Combine
from exactsearch.notation.reader import read_claims
from exactsearch.prover import Failure, attempt_proof, squares
from tests.support.proofs import claim

CLAIMS = read_claims(Path(__file__).parent / "cases" / "numbers.claims")
# Without the lemmas about numbers, so that the methods are what is tested.
LIBRARY = ["logarithm_increases", "pinsker"]
X, Y = (poly(between(poly(-9), poly(9), name)) for name in "xy")


@pytest.mark.parametrize("statement", CLAIMS, ids=lambda statement: statement.name)
def test_it_is_proved(statement):
    outcome = attempt_proof(statement, {}, LIBRARY)
    assert not isinstance(outcome, Failure), outcome


@pytest.mark.parametrize(
    ("given", "show"),
    [
        ("x in [0, 1.8]", "exp(x) <= 1 + x + x^2"),
        ("x in [1/2, 1]", "exp(x) - ln(x) > 2.330366125"),
        ("x in (0, inf)", "ln(x) < x - 1"),
        ("x in [0, inf)", "2^x >= x + 1"),
        ("x in [0, 1]", "x^x < 1 or x == 1"),
    ],
)
def test_a_claim_that_fails_in_a_small_place_is_not_proved(given, show):
    assert isinstance(attempt_proof(claim(f"given {given}", f"show {show}"), {}, LIBRARY), Failure)


def test_what_the_method_for_one_variable_decides_has_a_certificate():
    (result,) = es.verify("claim c\n given x in [0, inf)\n show ln(1 + x) <= x / sqrt(1 + x)\n", certify=True)
    assert es.recheck(result.certificate).verdict == "proved"


def test_squares_cancel_exactly_where_the_inequality_is_tight():
    products = squares.contradiction([compare(-((X * X - Y) ** 2) - (X * Y * 3 - 3) ** 2, ">")])
    assert Combine(products).total() == (ZERO, ">")


def test_there_are_no_squares_for_what_is_barely_false():
    assert squares.contradiction([compare(1 - (X - Y) ** 2 * 10**12, ">")]) is None
