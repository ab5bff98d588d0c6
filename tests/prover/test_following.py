"""The prover follows a written proof, and what comes of it is an ordinary certificate."""

from pathlib import Path

import pytest

from exactsearch.kernel.proof import check_proof
from exactsearch.notation.reader import read_claims
from exactsearch.prover import Failure, attempt_proof, proving

CLAIMS = read_claims(Path(__file__).parent / "cases" / "steps.claims")


@pytest.fixture(autouse=True)
def no_other_way(monkeypatch):
    """A claim with a written proof gets no second chance here."""
    unaided = proving._prove_unaided
    monkeypatch.setattr(
        proving, "_prove_unaided", lambda claim, *rest: Failure("") if claim.proof else unaided(claim, *rest)
    )


def attempt(text):
    *earlier, claim = read_claims(text)
    return attempt_proof(claim, {other.name: (other, None) for other in earlier})


@pytest.mark.parametrize("claim", CLAIMS, ids=lambda claim: claim.name)
def test_the_certificate_holds_without_the_written_steps(claim):
    outcome = attempt_proof(claim, {})
    assert not isinstance(outcome, Failure), outcome.remark
    (bare,) = read_claims(claim.text.partition("\n    proof")[0])
    assert check_proof(bare, outcome[0]).claim.proof is None


@pytest.mark.parametrize(
    ("steps", "left"),
    [
        ("have n >= 5", "have n >= 5"),
        ("have n >= m for m in 0..", "have n >= m for m in 0.."),
        ("obtain m in 5..n with m >= 5", "obtain m in 5..n with m >= 5"),
        ("obtain x in (4, n) with x < n", "obtain x in (4, n) with x < n"),
        ("case n >= 3\ncase n == 7", "case n >= 3; case n == 7"),
        ("induction on n\nhave n >= 3 by induction(n = n)", "have n >= 3 by induction(n = n)"),
        ("induction on n\nhave n >= 3 by induction(n = n - 1)", "have n >= 3 by induction(n = n - 1)"),
    ],
)
def test_a_false_claim_fails_at_the_step_that_is_wrong(steps, left):
    outcome = attempt(f"claim c\ngiven n in 0..\nshow n >= 3\nproof\n{steps}")
    assert left in outcome.steps
    assert left in outcome.remark


def test_a_descent_with_no_end_proves_nothing():
    text = "claim c\ngiven m in 0..\ngiven k in -m..m\nshow k > m\nproof\ninduction on k\n"
    assert isinstance(attempt(text + "have k - 1 > m + 1 by induction(m = m + 1, k = k - 1)"), Failure)


def test_a_step_that_nothing_uses_need_not_hold():
    outcome = attempt("claim c\ngiven x, y in [0, 1]\nshow x^2 <= x + 1\nproof\nhave y < 1/2")
    assert not isinstance(outcome, Failure)


def test_a_false_claim_is_of_no_use_as_a_hint():
    text = "claim wrong\ngiven n in 0..\nshow n >= 3\nclaim c\ngiven m in 0..\nshow m >= 2\nproof\n"
    assert attempt(text + "have m >= 3 by wrong(n = m)").steps == ("have m >= 3 by wrong(n = m)",)
