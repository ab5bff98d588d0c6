"""Printed proofs. `cases/proofs.jsonl` has some that the search once found, which saves searching."""

import json
import pickle
import re
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from unittest.mock import patch

import pytest
from click.testing import CliRunner

import exactsearch as es
from exactsearch.cli.recheck import recheck
from exactsearch.export.forward import reasons, telling
from exactsearch.export.forward.lines import ForwardProof
from exactsearch.export.forward.telling import WHERE_DEFINED, forward_proof
from exactsearch.export.forward.wording import Wording
from exactsearch.export.narration import narrate
from exactsearch.kernel.normalize import logic
from exactsearch.kernel.proof import check_proof, rules
from exactsearch.kernel.proof.reading import one_claim
from exactsearch.prover import find_proof
from tests.support.printed import pasted, statuses

_ROWS = map(json.loads, Path(__file__).with_name("cases").joinpath("proofs.jsonl").read_text().splitlines())
STORED = {re.match(r"claim (\w+)", row["claim"])[1]: row for row in _ROWS}


@cache
def checked(name):
    return check_proof(one_claim(STORED[name]["claim"]), STORED[name]["proof"])


@cache
def printed(name):
    return forward_proof(checked(name))


def texts(name):
    return [line.text for line in printed(name).lines]


def faults(claim, proof):
    """The lines that the plain evaluator finds false, or undefined with no note to say so."""
    wrong = ["refuted"] if WHERE_DEFINED in proof.notes else ["refuted", "undefined"]
    return [step.text for step, seen in statuses(claim, proof).items() if any(seen[x] for x in wrong)]


@pytest.mark.parametrize("name", STORED)
def test_no_printed_line_is_false(name):
    assert printed(name).lines
    assert faults(checked(name).claim, printed(name)) == []


def test_the_evaluator_would_notice_a_false_line():
    first, second = printed("b_theorem_3").lines
    turned = replace(first, statement=first.statement.replace("<=", ">="))
    assert faults(checked("b_theorem_3").claim, ForwardProof((turned, second), ())) == [turned.text]


@pytest.mark.parametrize("name", ["b_theorem_3", "chebyshev"])
def test_a_wrong_wording_is_caught_when_it_is_read_back(name):
    right = Wording._poly

    def wrong(wording, p):
        return f"{right(wording, p)} + 1" if p.depth > 3 else right(wording, p)

    with patch.object(Wording, "_poly", wrong):
        proof = forward_proof(checked(name))
    assert faults(checked(name).claim, proof) == []


def test_chebyshevs_inequality_is_told_in_the_claims_names():
    assert str(printed("chebyshev")).split("\n") == [
        "proof",
        "have (a^2*P[i] if abs(X[i] - mu) >= a else 0) <= P[i] * (X[i] - mu)^2 for i in range(n)"
        "   # (1) by cases on abs(X[i] - mu) >= a and the sign of X[i] - mu",
        "have sum(P[i] for i in range(n) if abs(X[i] - mu) >= a) <= var / a^2   # summing (1)",
    ]


def test_theorem_5_3_is_two_chains_in_bits_and_a_note():
    text = str(printed("theorem_5_3"))
    assert len(text.split("\n")) <= 10
    assert [line.split(" <= ")[0] for line in texts("theorem_5_3")] == [
        "have h(x)",
        "have ...",
        "have H(P)",
        "have ...",
    ]
    assert "ln(" not in text
    assert text.endswith("# The claim is defined, by routine steps.")


def test_a_square_stays_a_square():
    assert texts("theorem_5_4")[0] == "have H(P) <= log2(n) - 2*bias(P, t)^2/ln(2) by pinsker"
    assert printed("theorem_5_4").lines[1].reason == "since `ln(2) <= 1`"
    assert texts("three_squares")[0].count(")^2/2") == 3


def test_an_induction_has_its_two_cases():
    assert [x for x in texts("factorial_grows") if not x.startswith("have")] == [
        "induction on n",
        "case n >= 2",
        "case n == 1",
    ]


def test_calculus_gives_the_function_and_its_derivative_in_factors():
    (line,) = printed("logarithm_taylor").lines
    assert "whose derivative is `2*z^2/(z + 1)`, with `z` from `0` to `x`" in line.reason
    assert [line.ranges for line in printed("cosh_bound").lines] == [
        (("z", "(0, x)"),),
        (("z", "(x, 0)"),),
        (),
    ]


def test_a_written_step_inside_a_case_is_recognised():
    assert "have max(x, y) == y" in texts("by_cases")


def test_a_fault_in_printing_costs_only_the_outline(monkeypatch):
    monkeypatch.delenv("EXACTSEARCH_DEBUG", raising=False)
    theorem = narrate(checked("b_theorem_3"))
    with patch.object(telling, "forward_proof", side_effect=KeyError):
        assert repr(theorem) == repr(theorem.as_checked)


def test_a_line_that_may_be_undefined_says_so():
    assert WHERE_DEFINED in printed("surprisal_is_rarely_large").notes
    assert WHERE_DEFINED not in printed("theorem_5_3").notes


@pytest.mark.parametrize("name", ["few_small_subsets", "additive_drift"])
def test_a_written_proof_prints_as_its_own_steps(name):
    assert texts(name) == [line.whole.text for line in checked(name).claim.block.proof[1:]]
    assert all(line.reason for line in printed(name).lines if line.word != "let")


def test_a_written_step_gets_the_theorem_that_was_found_for_it():
    assert printed("few_small_subsets").lines[-2].reason == "by the binomial theorem"


def test_a_written_step_that_the_kernel_has_not_checked_is_left_out():
    row = STORED["few_small_subsets"]
    claim = one_claim(row["claim"].replace("let x = d / m", "let x = d / m\n    have x > 1"))
    proof = forward_proof(check_proof(claim, row["proof"]))
    assert proof.lines == printed("few_small_subsets").lines
    assert "1 written step is not in the certificate, and so not shown." in proof.notes


@pytest.mark.parametrize("name", ["chebyshev", "b_theorem_3", "theorem_5_4"])
def test_a_printed_proof_can_be_pasted_back(name):
    claim = pasted(checked(name).claim, printed(name))
    assert len(claim.proof.steps) == len(printed(name).lines)
    assert find_proof(claim, {}, 120) is not None


def test_a_rule_with_no_words_is_known_by_its_name():
    @dataclass(frozen=True)
    class Telescope(rules.Inference):
        rule = "telescoping_sums"

        def conclusion(self):
            return logic.TRUE

    assert reasons.source(Telescope()) == "the rule of telescoping sums"


def test_a_goal_that_takes_too_much_work_names_its_theorems():
    with patch.object(telling, "GOAL_WORK", 10):
        (line,) = forward_proof(checked("b_theorem_3")).lines
    assert line.reason.endswith("with Markov's inequality and double counting")


def test_nothing_is_printed_until_it_is_asked_for():
    with patch.object(telling, "forward_proof", side_effect=forward_proof) as told:
        theorem = pickle.loads(pickle.dumps(narrate(checked("b_theorem_3"))))
        assert (len(theorem.steps), told.call_count) == (5, 0)
        assert repr(theorem) == str(theorem) == str(printed("b_theorem_3"))
        assert told.call_count == 1


def test_the_kernels_steps_are_shown_on_request_and_where_printing_takes_too_much():
    theorem = narrate(checked("b_theorem_3"))
    assert "for a contradiction" in repr(theorem.as_checked)
    with patch.object(telling, "MAX_WORK", 10):
        assert repr(theorem) == repr(theorem.as_checked)


@pytest.mark.parametrize("name", ["b_theorem_3", "factorial_grows", "additive_drift", "chebyshev"])
def test_every_line_is_typeset(name):
    tex = es.latex(narrate(checked(name)))
    assert re.findall(r"\\item\[\{\((\d+)\)\}\]", tex) == [str(i + 1) for i in range(len(texts(name)))]
    assert r"\texttt" not in tex


@pytest.mark.parametrize(
    ("option", "words"), [("--proof", "by markov"), ("--kernel-steps", "for a contradiction")]
)
def test_recheck_prints_either_form(option, words, tmp_path):
    example = {"n": 1, "k": 1, "P": ["1"], "q_min": "1"}
    file = tmp_path / "certificate.json"
    file.write_text(
        json.dumps({"format": 2, "verdict": "proved", "example": example, **STORED["b_theorem_3"]})
    )
    result = CliRunner().invoke(recheck, [str(file), option])
    assert (result.exit_code, words in result.output) == (0, True)
