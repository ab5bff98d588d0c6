"""Proofs at a textbook's level of detail, and those of paper A."""

from pathlib import Path

import pytest

import exactsearch as es
from exactsearch.notation import catalogue
from exactsearch.notation.reader import read_claims

FILES = [
    Path(__file__).parent / "cases" / "written.claims",
    catalogue.files()[0].parent / "written" / "bias_expressivity.claims",
]
CLAIMS = [pytest.param(file, claim.name, id=claim.name) for file in FILES for claim in read_claims(file)]


@pytest.mark.parametrize(("file", "name"), CLAIMS)
def test_every_step_is_proved_but_the_one_that_takes_too_many_points(file, name):
    (result,) = es.verify(file, claim=name, timeout=120, jobs=1)
    assert result.standing == "met"
    failed = [step for step in result.steps if step.verdict != "proved"]
    if result.verdict == "proved":
        assert (failed, result.checked_by) == ([], ["kernel"])
    else:
        (step,) = failed
        assert step.text.startswith("obtain r in subsets(s, k)")
        assert (step.verdict, step.witness["n"], step.witness["k"]) == ("refuted", 3, 2)
