"""Goals in the first two moments: one statement of each kind, and its false neighbours."""

from pathlib import Path

import pytest

from exactsearch.notation.reader import read, read_claims
from exactsearch.prover import proving
from exactsearch.prover.proving import Failure, attempt_proof

CLAIMS = {claim.name: claim for claim in read_claims(Path(__file__).parent / "cases" / "covariances.claims")}


@pytest.mark.parametrize("name", CLAIMS)
def test_a_statement_of_each_kind_is_proved(name):
    assert not isinstance(attempt_proof(CLAIMS[name], {}), Failure)


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("cantelli_for_a_difference", "independent(X, Y)", "Cov(X, Y) <= 0"),
        ("correlations_chain", "2 * r^2 - 1", "r^2"),
    ],
)
def test_a_false_neighbour_is_not_proved(name, old, new, monkeypatch):
    monkeypatch.setattr(proving, "MAX_WORK", 30_000)
    (false,) = read(CLAIMS[name].text.replace(old, new))
    assert isinstance(attempt_proof(false, {}), Failure)
