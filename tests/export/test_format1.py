"""A proof of format 1 is translated to one of format 2, which holds just when it did."""

import json
from pathlib import Path

import pytest

from exactsearch.export.format1 import upgraded_certificate, upgraded_proof
from exactsearch.kernel.certificate import load_certificate, recheck
from exactsearch.kernel.proof import ProofError, check_proof
from tests.support.proofs import changed, claim, product, with_junk

TESTS = Path(__file__).parent.parent


def check_old(statement, steps):
    return check_proof(statement, json.loads(json.dumps(upgraded_proof(statement, steps))))


def proof(*goals, lemmas=()):
    return {"lemmas": list(lemmas), "goals": list(goals)}


def combine(*products):
    return {"rule": "combine", "products": list(products)}


def use(rule, name, show=1, **values):
    return {"rule": rule, "on" if rule == "induction" else "name": name, "show": show, "with": values}


REAL = "given x in (-inf, inf)"
POINTS = ["given n in 1..", "given P in dist(n)"]
SQUARE = claim(REAL, "show x^2 + 1 >= 2*x")
SQUARE_PROOF = proof([combine(product(("2*x - x^2 - 1", ">")), product(square="x - 1"))])
MASS = {
    "rule": "sum",
    "over": [["i", "range(n)"]],
    "term": "0 if i in t else P[i]",
    "relation": ">=",
    "steps": [],
}

# For each rule: a claim, a proof that needs the rule, and the changes that must spoil it.
EXAMPLES = {
    "combine": (
        SQUARE,
        SQUARE_PROOF,
        [("x - 1", "x + 1"), (">", ">="), (">", "!="), ("1", "-1"), ("1", "x")],
    ),
    "have": (
        SQUARE,
        proof([{"rule": "have", "statement": "x^2 + 1 >= 2*x", "steps": SQUARE_PROOF["goals"][0]}]),
        [("x^2 + 1 >= 2*x", "x^2 + 1 > 2*x"), ("x^2 + 1 >= 2*x", "x"), ("x^2 + 1 >= 2*x", "y > 0")],
    ),
    "sum": (
        claim(*POINTS, "given t in subsets(n)", "show P(t) <= 1"),
        proof([MASS]),
        [
            (">=", ">"),
            (">=", "=="),
            (">=", "!="),
            ("range(n)", "range(n - 1)"),
            ("range(n)", "t"),
            ("i", "n"),
        ],
    ),
    "define": (
        claim(REAL, "show floor(x) <= x"),
        proof([{"rule": "define", "term": "floor(x)"}]),
        [("floor(x)", "floor(2*x)"), ("floor(x)", "2*floor(x)"), ("floor(x)", "x")],
    ),
    "enclose": (
        claim("show ln(2) < 7/10"),
        proof([{"rule": "enclose", "term": "ln(2)", "low": "0.69", "high": "7/10"}]),
        [("0.69", "0.6932"), ("7/10", "0.6931"), ("ln(2)", "ln(3)"), ("0.69", "ln(2)")],
    ),
    "instance": (
        claim(*POINTS, "assume all(y > 0 for y in P)", "show P[0] > 0"),
        proof([{"rule": "instance", "of": "all(y > 0 for y in P)", "at": "0"}]),
        [("0", "n"), ("0", "1/2"), ("0", "{0}"), ("all(y > 0 for y in P)", "any(y > 0 for y in P)")],
    ),
    "obtain": (
        claim(*POINTS, "assume all(2*y < 1 for y in P)", "show all(2*y <= 1 for y in P)"),
        proof(
            [
                {"rule": "obtain", "of": "any(2*y > 1 for y in P)", "name": "i"},
                {"rule": "instance", "of": "all(2*y < 1 for y in P)", "at": "i"},
                combine(product(("2*P[i] - 1", ">")), product(("1 - 2*P[i]", ">"))),
            ]
        ),
        [("i", "n"), ("i", "#0"), ("any(2*y > 1 for y in P)", "any(3*y > 2 for y in P)")],
    ),
    "congruence": (
        claim(REAL, "assume x == 2", "show exp(x) == exp(2)"),
        proof([{"rule": "congruence", "name": "z", "term": "exp(z)", "sides": ["x", "2"]}]),
        [("2", "3"), ("exp(z)", "exp(x)"), ("z", "y")],
    ),
    "fact": (
        claim(*POINTS, "show H(P) <= log2(n)"),
        proof([use("fact", "log_sum", S="range(n)", a=["i", "P[i]"], b=["i", "1"])]),
        [
            ("log_sum", "grouping"),
            ("log_sum", "no_such_fact"),
            (1, 0),
            (1, 2),
            ("1", "-1"),
            ("range(n)", "P"),
        ],
    ),
    "lemma": (
        claim(REAL, "show 4*x^2 + 1 >= 4*x"),
        proof([use("lemma", "example", x="2*x")], lemmas=[{"claim": SQUARE.text, "proof": SQUARE_PROOF}]),
        [("2*x", "x"), ("example", "other"), (SQUARE.text, SQUARE.text.replace(">=", ">")), ("x - 1", "x")],
    ),
    "induction": (
        claim("given n in 0..", "show 2^n >= 1 + n"),
        proof(
            [
                {"rule": "congruence", "name": "z", "term": "2^z", "sides": ["n", "0"]},
                {
                    "rule": "have",
                    "statement": "n != 0",
                    "steps": [
                        combine(
                            product(("1 + n - 2^n", ">")), product(("2^n - 1", "==")), product(("-n", "=="))
                        )
                    ],
                },
                use("induction", "n", n="n - 1"),
                combine(
                    product(("2^n - 2*n", ">=")), product(("1 + n - 2^n", ">")), product(("n - 1", ">="))
                ),
            ]
        ),
        [("n - 1", "n"), ("n - 1", "n + 1")],
    ),
}


@pytest.mark.parametrize("rule", EXAMPLES)
def test_a_right_use_of_each_rule_still_holds(rule):
    statement, steps, _ = EXAMPLES[rule]
    assert check_old(statement, steps).rests_on == (("the log-sum inequality",) if rule == "fact" else ())


@pytest.mark.parametrize(
    ("rule", "old", "new"), [(r, *change) for r in EXAMPLES for change in EXAMPLES[r][2]]
)
def test_a_wrong_use_is_refused_with_its_goal(rule, old, new):
    statement, steps, _ = EXAMPLES[rule]
    with pytest.raises(ProofError, match="goal `show "):
        check_old(statement, changed(steps, old, new))


@pytest.mark.parametrize("rule", EXAMPLES)
def test_data_of_the_wrong_shape_is_refused(rule):
    statement, steps, _ = EXAMPLES[rule]
    for damaged in with_junk(steps):
        with pytest.raises(ProofError):
            check_old(statement, damaged)


def test_the_translation_names_each_line_and_keeps_its_text():
    step = {"line": "h2", **SQUARE_PROOF["goals"][0][0], "uses": ["h1"]}
    assert upgraded_proof(SQUARE, SQUARE_PROOF)["goals"] == {
        "show x^2 + 1 >= 2*x": [{"suppose": "h1", "steps": [step], "contradiction": ["h2"]}]
    }


def test_a_witness_is_kept_if_only_its_name_is_used():
    statement = claim(*POINTS, "assume any(y > 0 for y in P)", REAL, "show x^2 + 1 >= 2*x")
    obtain = {"rule": "obtain", "of": "any(y > 0 for y in P)", "name": "i"}
    last = combine(product(("2*x - x^2 - 1", ">")), product(square="x - 1 + i - i"))
    assert check_old(statement, proof([obtain, last])).claim is statement


@pytest.mark.parametrize(("goals", "message"), [(0, "it has no proof"), (2, "more goals")])
def test_the_goals_are_counted(goals, message):
    with pytest.raises(ProofError, match=message):
        check_old(SQUARE, proof(*SQUARE_PROOF["goals"] * goals))


def test_a_deep_proof_is_refused():
    steps = []
    for _ in range(5000):
        steps = [{"rule": "have", "statement": "x > 0", "steps": steps}]
    with pytest.raises(ProofError, match="nested too deeply"):
        check_old(SQUARE, proof(steps))


def test_the_kernel_itself_reads_no_proof_of_format_1():
    certificate = load_certificate(TESTS / "stored/certificates-1/b_theorem_3.json")
    assert recheck(upgraded_certificate(certificate)).rests_on == ("Markov's inequality", "double counting")
    with pytest.raises(ProofError, match="expected an object"):
        recheck(certificate)


def test_the_argument_of_h_has_the_needs_that_it_had():
    """Those of a finite number, which the assumption here meets with no step."""
    divergence = claim(
        "given n in 1..",
        "given P, Q in dist(n)",
        "assume 0 <= KL(P, Q) <= 1",
        "show h(KL(P, Q)) <= h(KL(P, Q)) + 1",
    )
    assert not check_proof(divergence, upgraded_proof(divergence, {"lemmas": [], "goals": []})).rests_on
