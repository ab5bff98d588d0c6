"""One statement for each of the prover's methods about random variables, and some false neighbours."""

from pathlib import Path

import pytest

from exactsearch.notation.reader import read_claims
from exactsearch.prover import Failure, attempt_proof, proving

TOPICS = ("chances", "channels", "combinations", "covariances", "decisions")
TOPICS += ("forecasts", "joins", "queries", "statistics")
CASES = Path(__file__).parent / "cases"
CLAIMS = {f"{topic}.{x.name}": x for topic in TOPICS for x in read_claims(CASES / f"{topic}.claims")}


@pytest.mark.parametrize("name", CLAIMS)
def test_a_statement_of_each_kind_is_proved(name):
    assert not isinstance(attempt_proof(CLAIMS[name], {}), Failure)


@pytest.mark.parametrize(
    ("name", "old", "new", "work"),
    [
        ("chances.misleading_evidence", "1 / k", "1 / (k + 1)", 40_000),
        ("chances.half_of_the_least_hits", "D(t) >= q", "D(t) <= q", 100_000),
        ("chances.a_given_point_is_best", ">= 1 / n", ">= 2 / n", 80_000),
        ("channels.private_sample", "s * eps", "eps", 80_000),
        ("channels.sparse_set", "n * h(", "h(", 80_000),
        ("covariances.cantelli_for_a_difference", "independent(X, Y)", "Cov(X, Y) <= 0", 30_000),
        ("covariances.correlations_chain", "2 * r^2 - 1", "r^2", 30_000),
        ("queries.hidden_optimum", "s < n", "s <= n", 100_000),
        ("queries.entropy_of_queries", "s * log2", "(s - 1) * log2", 30_000),
        ("combinations.private_guessing", "c + n - 1", "c + n", 80_000),
        ("combinations.minorisation_gives_a_gap", "2 * eps", "3 * eps", 80_000),
        ("decisions.weak_duality", "<=", ">=", 80_000),
        ("decisions.best_of_more_is_better", "sqrt(s * ", "sqrt(", 80_000),
        ("forecasts.hinge_with_a_parameter", "a) <= a", "a) <= a / 2", 120_000),
        ("forecasts.entropic_risk_grows", "s <= t", "s >= t", 120_000),
        ("joins.weighted_informations", "a <= b", "a >= b", 50_000),
        ("joins.some_entry_is_little_known", "any(", "all(", 50_000),
        ("statistics.wrong_arm", "^2 / 2", "^2 * 8", 60_000),
        ("statistics.local_optimum_with_ties", "] > F", "] >= F", 60_000),
    ],
)
def test_a_false_neighbour_is_not_proved_with_the_work_that_proves_the_true_one(
    name, old, new, work, monkeypatch
):
    monkeypatch.setattr(proving, "MAX_WORK", work)
    (false,) = read_claims(CLAIMS[name].text.replace(old, new))
    assert not isinstance(attempt_proof(CLAIMS[name], {}), Failure)
    assert isinstance(attempt_proof(false, {}), Failure)
