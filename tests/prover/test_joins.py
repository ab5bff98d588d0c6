"""Entropies beside parameters, places, covariances, collisions and lists."""

from pathlib import Path

import pytest

from exactsearch.notation.reader import read_claims
from exactsearch.prover import Failure, attempt_proof, proving

CLAIMS = {claim.name: claim for claim in read_claims(Path(__file__).parent / "cases" / "joins.claims")}


@pytest.mark.parametrize("name", CLAIMS)
def test_a_statement_of_each_kind_is_proved(name):
    assert not isinstance(attempt_proof(CLAIMS[name], {}), Failure)


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [("weighted_informations", "a <= b", "a >= b"), ("some_entry_is_little_known", "any(", "all(")],
)
def test_a_false_neighbour_is_not_proved_with_the_work_that_proves_the_true_one(name, old, new, monkeypatch):
    monkeypatch.setattr(proving, "MAX_WORK", 50_000)
    (false,) = read_claims(CLAIMS[name].text.replace(old, new))
    assert not isinstance(attempt_proof(CLAIMS[name], {}), Failure)
    assert isinstance(attempt_proof(false, {}), Failure)
