"""The kernel accepts a right use of each rule, and refuses wrong ones."""

import copy

import pytest

from exactsearch.budget import Budget, OutOfBudget
from exactsearch.kernel.normalize import logic, sets
from exactsearch.kernel.normalize.logic import FALSE
from exactsearch.kernel.normalize.terms import poly
from exactsearch.kernel.proof import ProofError, Refusal, check_proof
from exactsearch.kernel.proof.checker import check_inference
from exactsearch.kernel.proof.goals import establish
from exactsearch.kernel.proof.rules import RULES, fact
from exactsearch.kernel.proof.scope import Scope
from exactsearch.prover import find_proof
from tests.support.proofs import changed, claim, product, with_junk
from tests.support.rule_examples import (
    ADD_SQUARE,
    EXAMPLES,
    POINTS,
    REAL,
    SQUARE,
    SQUARE_PROOF,
    proof,
    refutation,
    step,
    use,
)


@pytest.mark.parametrize("rule", RULES)
def test_a_right_use_is_accepted(rule):
    statement, steps, _ = EXAMPLES[rule]
    checked = check_proof(statement, steps)
    assert checked.rests_on == (("the log-sum inequality",) if rule == "fact" else ())
    assert any(isinstance(line.step, RULES[rule]) for line in checked.lines[-1].refutation.lines())


@pytest.mark.parametrize(
    ("rule", "old", "new"), [(r, *change) for r in EXAMPLES for change in EXAMPLES[r][2]]
)
def test_a_wrong_use_is_refused_with_its_goal(rule, old, new):
    statement, steps, _ = EXAMPLES[rule]
    with pytest.raises(Refusal, match="goal `show "):
        check_proof(statement, changed(steps, old, new))


@pytest.mark.parametrize("rule", EXAMPLES)
def test_data_of_the_wrong_shape_is_refused(rule):
    statement, steps, _ = EXAMPLES[rule]
    for damaged in with_junk(steps):
        with pytest.raises(ProofError):
            check_proof(statement, damaged)


def test_a_refusal_carries_the_goal_that_was_left_and_why():
    with pytest.raises(Refusal) as caught:
        check_proof(SQUARE, changed(SQUARE_PROOF, ["no"], []))
    refusal = caught.value
    assert refusal.goal is check_proof(SQUARE, SQUARE_PROOF).lines[-1].formula
    assert (refusal.name, refusal.step) == ("show x^2 + 1 >= 2*x", "step one (combine)")
    assert refusal.why == "it uses a statement that has not been established"
    with pytest.raises(Refusal, match="goal `needs of show 1 / x > 0`: its steps do not end"):
        establish(claim(REAL, "show 1 / x > 0"), lambda scope: None)


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ([ADD_SQUARE | {"uses": ["no", "one"]}], "there is no line `one` here"),
        ([ADD_SQUARE | {"uses": ["show x^2 + 1 >= 2*x"]}], "there is no line `show"),
        ([ADD_SQUARE | {"line": "no"}], "there is already a line no"),
        ([ADD_SQUARE | {"line": "given x"}], "expected a name"),
        (
            [
                step("have", "two", statement="x > 0", proof=refutation(ADD_SQUARE, suppose="in_")),
                ADD_SQUARE | {"uses": ["in_"]},
            ],
            "there is no line `in_` here",
        ),
    ],
)
def test_a_step_cites_only_earlier_lines_in_scope(steps, message):
    with pytest.raises(Refusal, match=message):
        check_proof(SQUARE, proof(SQUARE, *steps))


def test_a_need_cannot_cite_a_later_assumption():
    statement = claim("given x in [0, 1]", "assume 1 / x > 0", "assume x != 0", "show True")
    goals = {"needs of assume 1 / x > 0": [refutation(contradiction=["no", "assume x != 0"])]}
    with pytest.raises(Refusal, match="there is no line `assume x != 0` here"):
        check_proof(statement, {"lemmas": [], "goals": goals})


def test_goals_do_not_hang_on_their_order_or_on_what_is_evident():
    lines = ["assume x > 0", "assume y > 0", "show 0 / x + 0 / y == 0"]
    needs = []
    for v in "xy":
        products = [product((v, ">")), product((f"-{v}", "=="))]
        needs.append(refutation(step("combine", products=products, uses=["no", f"assume {v} > 0"])))
    for domain in ("(-inf, inf)", "(0, 1)"):
        statement = claim(f"given x in {domain}", "given y in (-inf, inf)", *lines)
        for order in (needs, needs[::-1]):
            steps = {"lemmas": [], "goals": {f"needs of {lines[-1]}": order}}
            assert check_proof(statement, steps).claim is statement
        with pytest.raises(Refusal, match="goal `needs of show"):
            check_proof(statement, {"lemmas": [], "goals": {f"needs of {lines[-1]}": needs[:1]}})


def test_a_lemma_is_cited_by_the_text_of_its_show_line():
    statement, steps, _ = copy.deepcopy(EXAMPLES["lemma"])
    steps["lemmas"][0]["claim"] = claim(REAL, "show True", "show x^2 + 1 >= 2*x  # a square").text
    assert check_proof(statement, changed(steps, "x^2 + 1 >= 2*x", "x^2+1>=2*x")).lemmas.keys() == {"example"}


def test_a_lemma_needs_its_own_proof():
    false = claim(REAL, "show False")
    for goals in ({}, proof(false, use("lemma", false, x="x"))["goals"]):
        lemma = {"claim": false.text, "proof": {"lemmas": [], "goals": goals}}
        with pytest.raises(Refusal, match="lemma example, goal `show False`") as caught:
            check_proof(SQUARE, proof(SQUARE, use("lemma", false, x="x"), lemmas=[lemma]))
        assert caught.value.goal is FALSE


def test_a_goal_that_the_claim_lacks_is_refused():
    with pytest.raises(ProofError, match="the claim has no goal `show x"):
        check_proof(claim(REAL, "show True"), SQUARE_PROOF)


@pytest.mark.parametrize(
    "lines",
    [
        ["given x in [0, 1]", "show x / x == x / x"],
        ["given x in [0, 1]", "show 0 * (1 / x) == 0"],
        ["given x in [0, 1]", "show ln(x) == ln(x)"],
        ["given x in [0, 1]", "show (1 - x) * ln(x) == (1 - x) * ln(x)"],
        ["given x in [0, 2]", "show h(x) == h(x)"],
        ["given x in [0, 1]", "assume 1 / x > 0", "assume x > 0", "show True"],
        ["given n in 0..", "assume 1 / n > 0", "given P in dist(n)", "show True"],
        ["given n in 0..", "given k in 0..1 // n", "show True"],
        ["given n in 0..", "show max(1 for i in range(n)) <= 1"],
        ["given n in 0..", "show n == 0 or factorial(n - 2) >= 1"],
        ["given n in 0..", "show any(i == 0 or 1 / (i - 1) > 0 for i in range(n)) or True"],
        [*POINTS, "show P[1] >= 0"],
        [*POINTS, "show P[n / 2 - 1/2] >= 0"],
        [*POINTS, "show H([2 * y for y in P]) == H([2 * y for y in P])"],
        [*POINTS, "given Q in dist(n)", "show KL(P, Q) - KL(P, Q) == 0"],
        [*POINTS, "given Q in dist(n)", "show KL(P, Q) < inf"],
        [*POINTS, "given Q in dist(n)", "show KL(P, Q) < KL(P, Q) + 1"],
        [*POINTS, "given Q in dist(n + 1)", "show TV(P, Q) >= 0"],
        ["given n in 1..", "show all(X[0] < inf for X in tuples({inf}, n))"],
        ["given n in 0..", "given k in 1..", "show len(range(k, n)) == n - k"],
        ["given n in 0..", "given k in 0..", "show any(True for t in subsets(n, k))"],
    ],
)
def test_what_is_undefined_or_false_at_an_edge_is_not_evident(lines):
    with pytest.raises(ProofError):
        establish(claim(*lines), lambda scope: None)


@pytest.mark.parametrize(
    "lines",
    [
        ["given x in [0, 1]", "show x * ln(x) - x * ln(x) == 0"],
        ["given x in [0, 1]", "show x == 0 or x / x == x / x"],
        ["given n in 0..", "show sum(1 / (i + 1) for i in range(n)) >= 0"],
        [*POINTS, "given Q in dist(n)", "show 0 * KL(P, Q) == 0 and KL(P, Q) <= inf"],
    ],
)
def test_what_is_skipped_need_not_be_defined(lines):
    assert check_proof(claim(*lines), find_proof(claim(*lines), {}, 60)).rests_on == ()


def test_a_name_from_an_inner_proof_is_gone_after_it():
    statement, steps, _ = EXAMPLES["obtain"]
    ((inner,),) = steps["goals"].values()
    obtain, instance, _ = inner["steps"]
    have = step("have", "two", statement="False", proof=inner | {"suppose": "inner"})
    with pytest.raises(ProofError, match=r"step small \(instance\): unknown name `i`"):
        check_proof(statement, proof(statement, have, instance))
    with pytest.raises(ProofError, match="already in use"):
        check_proof(statement, proof(statement, obtain, obtain | {"line": "again"}))


def test_inductions_on_two_sizes_cannot_support_each_other():
    false = claim("given n, m in 0..", "show n + m == 0")
    steps = [
        use("induction", false, n="n - 1", m="m + 1") | {"on": "n"},
        use("induction", false, "two", n="n + 1", m="m - 1") | {"on": "m"},
    ]
    with pytest.raises(ProofError, match="already by induction on n"):
        check_proof(false, proof(false, *steps))


def test_refutations_that_are_checked_apart_share_the_size_of_their_induction():
    statement = claim("given n, m in 0..", "show n + m >= -1")
    scope = Scope()
    for name in "nm":
        scope.declare(sets.variable(sets.interval(poly(0), whole=True), name, local=False))

    def check(size):
        smaller = use("induction", statement, **{"n": "n", "m": "m", size: f"{size} - 1"}) | {"on": size}
        return check_inference(statement, {}, scope, {}, logic.TRUE, refutation(smaller))

    assert check("n") == ()
    with pytest.raises(ProofError, match="needs an `induction on` line"):
        check("m")


def test_an_induction_needs_a_least_value():
    false = claim(REAL, "given n in ceil(x)..", "show n > 0")
    for size, why in [("n", "do not end in a contradiction"), ("x", "on an integer")]:
        with pytest.raises(ProofError, match=why):
            check_proof(false, proof(false, use("induction", false, x="x - 1", n="n - 1") | {"on": size}))


def test_an_induction_is_not_on_a_witness_with_the_name_of_a_size():
    some = "any(i > 2 for i in range(k))"
    statement = claim(
        "given k in 0..", f"assume {some}", "assume 1 / (k - 5) > 0", "given n in 0..", "show True"
    )
    steps = [
        step("obtain", "two", of=some, name="n", uses=[f"assume {some}"]),
        use("induction", statement, k="k", n="0") | {"on": "n"},
    ]
    goals = {"needs of assume 1 / (k - 5) > 0": [refutation(*steps)]}
    with pytest.raises(ProofError, match="on an integer"):
        check_proof(statement, {"lemmas": [], "goals": goals})


@pytest.mark.parametrize("values", [{"x": ["i", "1"], "c": "inf"}, {"x": ["i", "inf"], "c": "1"}])
def test_a_fact_about_real_numbers_does_not_apply_to_infinity(values):
    false = claim("given n in 1..", "show n > 5")
    with pytest.raises(ProofError, match="a finite number is needed"):
        check_proof(false, proof(false, use("fact", fact("simplex_markov"), S="range(n)", **values)))


@pytest.mark.parametrize(
    ("where", "member"),
    [
        ("subsets(tuples(2, 2))", "Y"),
        ("families(tuples(2, 2))", "{Y}"),
        ("subsets(tuples(tuples(2, 2), 1))", "[Y]"),
    ],
)
def test_a_vector_with_other_indices_cannot_be_a_member(where, member):
    def trivial(indices):
        line = f"{member} in T"
        return claim(f"given T in {where}", f"given Y in dist({indices})", f"assume {line}", f"show {line}")

    assert establish(trivial("range(2)"), lambda scope: None)
    with pytest.raises(ProofError, match="other indices"):
        establish(trivial("range(1, 3)"), lambda scope: None)


def test_sequences_cannot_stand_for_sets():
    values = {"R": "range(1)", "S": "range(n)", "F": "tuples(n, 2)"}
    false = claim("given n in 1..", "show n > 5")
    with pytest.raises(ProofError, match="a set is needed"):
        check_proof(false, proof(false, use("fact", fact("fano"), **values)))


@pytest.mark.parametrize(
    "term",
    [
        "(x + floor(x) + exp(x) + sqrt(x) + ln(x) + 1)^1000",
        "(x + 1)^1000000000",
        "(x + 7^1000)^100",
        "sum(sum(x^i for i in range(j))^40 for j in range(floor(x)))",
        "floor(" * 2000 + "x" + ")" * 2000,
    ],
    ids=range(5),
)
def test_a_huge_term_is_refused(term, monkeypatch):
    monkeypatch.setattr("exactsearch.kernel.proof.checker.MAX_WORK", 100_000)
    with pytest.raises(ProofError, match=r"step one \(define\)"):
        check_proof(SQUARE, proof(SQUARE, step("define", term=term)))


def test_a_deep_proof_is_refused():
    steps = []
    for i in range(5000):
        steps = [step("have", statement="x > 0", proof=refutation(*steps, suppose=f"h{i}"))]
    with pytest.raises(ProofError, match="nested too deeply"):
        check_proof(SQUARE, proof(SQUARE, *steps))


def test_the_end_of_the_callers_budget_is_no_refusal():
    with pytest.raises(OutOfBudget), Budget(work=50):
        check_proof(SQUARE, SQUARE_PROOF)
