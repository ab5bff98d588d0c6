"""The order of the work on one claim."""

import pytest

from exactsearch.notation.reader import read_claims
from exactsearch.verification import timetable
from exactsearch.verification.scope import Options
from exactsearch.verification.session import verify_each

MASSES = "claim c\ngiven n in 1..\ngiven P in dist(n)\n"
THEOREM = MASSES + "given t in subsets(n)\nshow P(t) <= 1\n"


def worked(text, **options):
    """The result, and the first word of each stage."""
    stages = []
    (result,) = verify_each(
        read_claims(text),
        Options(timeout=600, **options),
        progress=lambda _, stage: stages.append(stage.split()[0]),
    )
    return result, stages


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    for stage in ("GLANCE", "FIRST_PROOF"):
        monkeypatch.setattr(timetable, stage, timetable.Share(1 / 10, most=60))


def test_an_easy_theorem_needs_no_search_and_has_its_example():
    result, stages = worked(THEOREM, certify=True)
    assert (result.verdict, stages) == ("proved", ["enumerate", "enumerate", "prove"])
    assert result.certificate["example"].keys() == {"n", "P", "t"}


def test_a_proof_whose_cases_are_all_large_still_gets_an_example():
    result, stages = worked(THEOREM.replace("show", "assume n >= 9\nshow"), certify=True)
    assert (result.verdict, stages[2], result.certificate["example"]["n"] >= 9) == ("proved", "prove", True)


def test_a_proof_with_no_case_is_not_proved():
    result, _ = worked(THEOREM.replace("show", "assume P(t) > 2\nshow"), max_size=3)
    assert result.verdict == "vacuous"


@pytest.mark.parametrize(
    ("show", "masses"), [("max(P) > 1/2", ["1/2", "1/2"]), ("n < 3 or max(P) < 1", ["1", "0", "0"])]
)
def test_an_easy_refutation_does_not_wait_for_the_prover_and_is_smallest(show, masses):
    result, stages = worked(f"{MASSES}show {show}")
    assert (result.witness["P"], "prove" in stages) == (masses, False)


def test_a_claim_that_is_expected_to_fail_is_searched_first():
    result, stages = worked("claim c\ngiven n in 1..\nshow n != 7\nexpect refuted")
    assert (result.witness, "prove" in stages[:3]) == ({"n": 7}, False)


def test_a_proof_that_needs_more_than_the_short_turn_gets_the_full_one(monkeypatch):
    monkeypatch.setattr(timetable, "FIRST_PROOF", timetable.Share(1, most=1e-9))
    result, stages = worked(THEOREM)
    assert (result.verdict, stages.count("prove")) == ("proved", 2)


def test_a_refutation_at_a_later_size_outranks_an_undefined_case():
    text = MASSES + "show 1 / (n - 1) > 0\nshow n < 5 or P[0] != 3/7\nwithin n <= {}"
    assert [worked(text.format(n))[0].verdict for n in (4, 5)] == ["undefined", "refuted"]


def test_steps_are_put_into_words_only_if_that_is_asked_for():
    told, untold = (worked(THEOREM, narrated=narrated)[0] for narrated in (True, False))
    assert (told == untold, bool(told.proof.steps), untold.proof) == (True, True, None)
