"""The kernel accepts a right use of each rule, and refuses wrong ones."""

import copy
import pickle

import pytest

from exactsearch.kernel.proof import ProofError, check_proof
from exactsearch.notation.elaborate import parse_expression
from exactsearch.notation.reader import read_claims
from exactsearch.prover import find_proof


def claim(*lines):
    return read_claims("claim example\n" + "\n".join(lines) + "\n")[0]


def proof(*goals, lemmas=()):
    return {"lemmas": list(lemmas), "goals": list(goals)}


def product(*factors, multiplier="1", square="1"):
    return {"multiplier": multiplier, "factors": [list(factor) for factor in factors], "square": square}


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


def places(data):
    """Each container in JSON data, with each of its keys."""
    for key in data if isinstance(data, dict) else range(len(data)) if isinstance(data, list) else ():
        yield data, key
        yield from places(data[key])


def changed(data, old, new):
    result = copy.deepcopy(data)
    container, key = next((c, k) for c, k in places(result) if c[k] == old)
    container[key] = new
    return result


@pytest.mark.parametrize("rule", EXAMPLES)
def test_a_right_use_is_accepted_and_told(rule):
    statement, steps, _ = EXAMPLES[rule]
    theorem = check_proof(statement, steps)
    assert [step.number for step in theorem.steps] == list(range(1, len(theorem.steps) + 1))
    assert theorem.steps[-1].statement == statement.shows[-1].text
    assert theorem.rests_on == (("the log-sum inequality",) if rule == "fact" else ())
    assert pickle.loads(pickle.dumps(theorem)).steps == theorem.steps
    types = {given.name: given.type for given in statement.givens} | {"i": parse_expression("0", {}).type}
    assert all(parse_expression(step.statement, types).type.kind == "bool" for step in theorem.steps)


@pytest.mark.parametrize(
    ("rule", "old", "new"), [(r, *change) for r in EXAMPLES for change in EXAMPLES[r][2]]
)
def test_a_wrong_use_is_refused_with_its_place(rule, old, new):
    statement, steps, _ = EXAMPLES[rule]
    with pytest.raises(ProofError, match="goal 1"):
        check_proof(statement, changed(steps, old, new))


@pytest.mark.parametrize("rule", EXAMPLES)
def test_data_of_the_wrong_shape_is_refused(rule):
    statement, steps, _ = EXAMPLES[rule]
    for place in range(len(list(places(steps)))):
        for junk in (None, True, 7, "(", [[None]], {"rule": 1}):
            damaged = copy.deepcopy(steps)
            container, key = list(places(damaged))[place]
            container[key] = junk
            with pytest.raises(ProofError):
                check_proof(statement, damaged)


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
    for goals in range(4):
        with pytest.raises(ProofError):
            check_proof(claim(*lines), proof(*[[]] * goals))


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
    obtain, instance, _ = inner = steps["goals"][0]
    with pytest.raises(ProofError, match=r"step 2 \(instance\): unknown name `i`"):
        check_proof(statement, proof([{"rule": "have", "statement": "False", "steps": inner}, instance]))
    with pytest.raises(ProofError, match="already in use"):
        check_proof(statement, proof([obtain, obtain]))


def test_inductions_on_two_sizes_cannot_support_each_other():
    false = claim("given n, m in 0..", "show n + m == 0")
    steps = [use("induction", "n", n="n - 1", m="m + 1"), use("induction", "m", n="n + 1", m="m - 1")]
    with pytest.raises(ProofError, match="already by induction on n"):
        check_proof(false, proof(steps))


def test_an_induction_needs_a_least_value():
    with pytest.raises(ProofError, match="fixed least value"):
        check_proof(
            claim(REAL, "given n in ceil(x)..", "show n > 0"),
            proof([use("induction", "n", x="x - 1", n="n - 1")]),
        )


@pytest.mark.parametrize("values", [{"x": ["i", "1"], "c": "inf"}, {"x": ["i", "inf"], "c": "1"}])
def test_a_fact_about_real_numbers_does_not_apply_to_infinity(values):
    with pytest.raises(ProofError, match="a finite number is needed"):
        check_proof(
            claim("given n in 1..", "show n > 5"),
            proof([use("fact", "simplex_markov", S="range(n)", **values)]),
        )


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

    assert check_proof(trivial("range(2)"), proof([])).steps
    with pytest.raises(ProofError, match="other indices"):
        check_proof(trivial("range(1, 3)"), proof([]))


def test_sequences_cannot_stand_for_sets():
    values = {"R": "range(1)", "S": "range(n)", "F": "tuples(n, 2)"}
    with pytest.raises(ProofError, match="a set is needed"):
        check_proof(claim("given n in 1..", "show n > 5"), proof([use("fact", "fano", **values)]))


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
    with pytest.raises(ProofError, match=r"step 1 \(define\)"):
        check_proof(SQUARE, proof([{"rule": "define", "term": term}]))


def test_a_deep_proof_is_refused():
    steps = []
    for _ in range(5000):
        steps = [{"rule": "have", "statement": "x > 0", "steps": steps}]
    with pytest.raises(ProofError, match="nested too deeply"):
        check_proof(SQUARE, proof(steps))
