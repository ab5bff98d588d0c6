"""Forecasts, bits, conditional means, and the logs and the variances of functions of a variable."""

from pathlib import Path

import pytest

from exactsearch.notation.reader import read_claims
from exactsearch.prover import Failure, attempt_proof, proving

CLAIMS = {claim.name: claim for claim in read_claims(Path(__file__).parent / "cases" / "forecasts.claims")}


@pytest.mark.parametrize("name", CLAIMS)
def test_a_statement_of_each_kind_is_proved(name):
    assert not isinstance(attempt_proof(CLAIMS[name], {}), Failure)


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [("hinge_with_a_parameter", "a) <= a", "a) <= a / 2"), ("entropic_risk_grows", "s <= t", "s >= t")],
)
def test_a_false_neighbour_is_not_proved_with_the_work_that_proves_the_true_one(name, old, new, monkeypatch):
    monkeypatch.setattr(proving, "MAX_WORK", 120_000)
    (false,) = read_claims(CLAIMS[name].text.replace(old, new))
    assert not isinstance(attempt_proof(CLAIMS[name], {}), Failure)
    assert isinstance(attempt_proof(false, {}), Failure)
