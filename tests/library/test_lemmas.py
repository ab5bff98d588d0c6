"""The library's lemmas ship with their proofs, and the prover finds them and a file's own claims unasked."""

import pytest

import exactsearch as es
from exactsearch.kernel.certificate import load_certificate, recheck
from exactsearch.kernel.proof import fact_names
from exactsearch.library import lemmas
from exactsearch.notation.reader import read_claims
from exactsearch.prover import Failure, attempt_proof, find_proof, proving

PATIENCE = 120
DOUBLING = "claim doubling\n given n in 4..\n show 2^n >= n^2\n"
MANY_TARGETS = "claim many\n given m in 4..\n given Q in dist(m)\n show len(subsets(m)) >= m^2 * Q[0]\n"


def cited(proof):
    return [read_claims(lemma["claim"])[0].name for lemma in proof["lemmas"]]


@pytest.fixture
def library_with(tmp_path, monkeypatch):
    """Adds a text to a copy of the library's file, and nothing else."""

    def add(text):
        shipped = lemmas.LIBRARY.joinpath("lemmas.claims").read_text(encoding="utf-8")
        (tmp_path / "lemmas.claims").write_text(f"{shipped}\n{text}", encoding="utf-8")
        monkeypatch.setattr(lemmas, "LIBRARY", tmp_path)
        lemmas.library_claims.cache_clear()

    yield add
    lemmas.library_claims.cache_clear()


@pytest.mark.parametrize("lemma", lemmas.library_claims(), ids=lambda lemma: lemma.name)
def test_each_lemma_ships_with_a_certificate_that_holds(lemma):
    certificate = load_certificate(lemmas.LIBRARY.joinpath("certificates", f"{lemma.name}.json"))
    assert certificate.claim.text == lemma.text, "run `make library`"
    assert recheck(certificate).rests_on
    assert lemma.name not in fact_names()


def test_a_shipped_lemma_is_not_proved_again(monkeypatch):
    searched, search = [], proving._search
    monkeypatch.setattr(
        proving, "_search", lambda claim, rest: searched.append(claim.name) or search(claim, rest)
    )
    (claim,) = read_claims("claim coin\n given x in [0, 1]\n show h(x) <= 1\n")
    assert set(cited(find_proof(claim, {}, PATIENCE))) <= {lemma.name for lemma in lemmas.library_claims()}
    assert searched == ["coin"]


def test_a_new_lemma_is_used_with_no_hint_and_no_python(library_with):
    (claim,) = read_claims(MANY_TARGETS)
    assert find_proof(claim, {}, PATIENCE) is None
    library_with(DOUBLING)
    assert cited(find_proof(claim, {}, PATIENCE)) == ["doubling"]


def test_a_false_lemma_proves_nothing(library_with):
    library_with("claim wrong\n given n in 1..\n show 2^n >= n^2\n")
    (claim,) = read_claims("claim c\n given m in 1..\n show 2^m + 1/2 >= m^2\n")
    assert find_proof(claim, {}, PATIENCE) is None


def test_a_lemma_does_not_prove_itself(library_with):
    false = "claim wrong\n given n in 1..\n show 2^n >= n^2\n"
    library_with(false)
    assert find_proof(read_claims(false)[0], {}, PATIENCE) is None


def test_an_earlier_claim_of_the_file_needs_no_hint():
    results = es.verify(DOUBLING + MANY_TARGETS, method="prove", certify=True, timeout=PATIENCE)
    assert [result.verdict for result in results] == ["proved", "proved"]
    assert cited(results["many"].certificate["proof"]) == ["doubling"]
    assert es.recheck(results["many"].certificate).verdict == "proved"


def test_a_later_claim_is_not_used():
    results = es.verify(MANY_TARGETS + DOUBLING, method="prove", timeout=PATIENCE)
    assert [result.verdict for result in results] == ["unknown", "proved"]


def test_a_hint_may_name_a_lemma_of_the_library():
    text = "claim c\n given x in [0, 1]\n show h(x) <= 1\n using log_sum_of_two\n"
    assert es.verify(text, method="prove", certified=True, timeout=PATIENCE).checked_by == ["kernel"]


def test_a_failure_names_the_goal_that_was_left():
    outcome = attempt_proof(read_claims("claim c\n given n in 1..\n show n >= 1\n show n <= 9\n")[0], {})
    assert outcome == Failure("the search ran out of ideas", "n <= 9")
