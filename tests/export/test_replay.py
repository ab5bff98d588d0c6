"""What can be told of a replay without Coq: that each step has a reason. `tests/coq` has Coq check them."""

import re

import pytest

from exactsearch.export.coq.replay import laws, replay
from exactsearch.export.coq.statement import state
from exactsearch.export.coq.terms import Unsupported, render
from exactsearch.export.coq.theory import required_by, theories
from exactsearch.kernel.proof import check_proof
from exactsearch.kernel.proof.library import checked_lemma
from exactsearch.kernel.proof.rules import RULES
from exactsearch.prover import attempt_proof
from tests.support.proofs import claim
from tests.support.replaying import CONSTRUCTS, GRANTED, granted
from tests.support.rule_examples import EXAMPLES, REAL, SQUARE, SQUARE_PROOF

GAP = "unjustified"


def text_of(proof):
    return replay(proof, state(proof.claim))


@pytest.mark.parametrize("rule", RULES)
def test_each_rule_is_replayed(rule):
    statement, steps, _ = EXAMPLES[rule]
    text = text_of(check_proof(statement, steps))
    assert "Theorem holds : claim." in text
    assert "Theorem is_defined : defined." in text
    assert not re.search(f"{GAP}|Admitted|Axiom", text)


@pytest.mark.parametrize("name", CONSTRUCTS)
def test_the_kernel_and_the_statement_read_a_line_alike(name):
    text = text_of(granted(CONSTRUCTS[name]))
    assert GRANTED in text
    assert GAP not in text.replace(GRANTED, "")


# Each needs something of its own: a root's square, a tuple that is split, a witness that no step cites.
@pytest.mark.parametrize(
    "name", ["le_cam", "distributive_law", "_complement", "logarithmic_mean", "trace_onto"]
)
def test_a_lemma_is_replayed_and_loads_what_it_cites(name):
    proof = checked_lemma(name)
    text = text_of(proof)
    assert GAP not in text
    cited = {module for module in required_by(text) if module not in theories()}
    assert cited == set(re.findall(r"(Lib_\w+)\.holds", text)) <= {f"Lib_{fact}" for fact in proof.facts}


def test_an_equation_under_a_sum_is_the_same_from_either_side():
    collisions = claim(
        "given n, m in 1..",
        "given t in subsets(n)",
        "given P in dist(n)",
        "random X ~ P",
        "random B ~ uniform(functions(n, m))",
        "show Pr(X in t and any(j != X and B[j] == B[X] for j in t)) <= P(t) * (len(t) - 1) / m",
    )
    _, proof = attempt_proof(collisions, {})
    assert GAP not in text_of(proof)


def test_the_proof_of_another_claim_is_written_out_for_coq_to_refuse():
    false = claim(REAL, "show x^2 + 1 >= 3*x")
    assert GAP in replay(check_proof(SQUARE, SQUARE_PROOF), state(false))


def test_a_need_that_the_kernel_did_not_prove_is_a_gap():
    proof = check_proof(claim(REAL, "show 0 * x == 0"), {"lemmas": [], "goals": {}})
    assert GAP not in text_of(proof)
    assert GAP in replay(proof, state(claim(REAL, "show 0 / x == 0")))


def test_a_construct_that_is_not_covered_is_named():
    with pytest.raises(Unsupported, match="over several variables, one of them in a set that is written out"):
        text_of(
            granted(
                claim(REAL, "given n in 0..", "show max(i * j * x for i in {1, n} for j in range(3)) >= x")
            )
        )


@pytest.mark.parametrize(
    ("name", "statement"),
    [
        ("not_le", "(~ (0 <= p)) = (0 < - p)"),
        ("floor_shift", "whole w -> floor (w + x) = w + floor x"),
        ("Sum_zero", "Sum S (fun x : _ => 0) = 0"),
        ("binomial_outside", "~ (0 <= k /\\ k <= n) -> binomial n k = 0"),
    ],
)
def test_a_law_is_read_from_its_text(name, statement):
    assert render(laws.lemma(name).body) == statement
