"""Information through a channel: one statement of each kind is proved, and false neighbours are not."""

from pathlib import Path

import pytest

from exactsearch.budget import current
from exactsearch.notation.reader import read_claims
from exactsearch.prover.proving import Failure, attempt_proof

CLAIMS = {claim.name: claim for claim in read_claims(Path(__file__).parent / "cases" / "channels.claims")}


@pytest.mark.parametrize("name", CLAIMS)
def test_a_statement_of_each_kind_is_proved(name):
    assert not isinstance(attempt_proof(CLAIMS[name], {}), Failure)


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [("private_sample", "s * eps", "eps"), ("sparse_set", "n * h(", "h(")],
)
def test_a_false_neighbour_is_not(name, old, new):
    assert old in CLAIMS[name].text
    (claim,) = read_claims(CLAIMS[name].text.replace(old, new))
    with current().part(work=80_000):
        assert isinstance(attempt_proof(claim, {}), Failure)
