"""The solver against enumeration, the hunt, and a second solver."""

import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st

from exactsearch.budget import OutOfBudget
from exactsearch.engines.circuit.nodes import Unsupported
from exactsearch.engines.enumeration.engine import enumerate_grid
from exactsearch.engines.hunt import hunt
from exactsearch.engines.solve.engine import IDENTITIES, solve
from exactsearch.errors import NotationError, Undecided
from exactsearch.notation import catalogue
from exactsearch.notation.reader import read_claims
from tests.fuzz.generate import claims
from tests.support.engines import cvc5_says, is_proved, run
from tests.support.properties import seeded


def solved(lines, **ranges):
    (claim,) = read_claims(f"claim c\n{lines}")
    return run(solve, claim, {name: (n, n) for name, n in ranges.items()})


def contradictions(claim, n):
    """What the solver has ruled out and another engine has found, and the solver's findings."""
    ranges = {"n": (n, n)}
    settled = run(solve, claim, ranges, 3, keep_queries=True)
    other = run(enumerate_grid, claim, ranges, grid=4 if n < 3 else 2)
    other.absorb(run(hunt, claim, ranges))
    wrong = []
    if settled.settled and not settled.refuted:
        wrong += ["refuted"] * bool(other.refuted)
        wrong += ["undefined"] * bool(other.undefined and not settled.undefined)
        wrong += ["met"] * (other.met and not settled.met and not settled.undecided_vacuity)
    return wrong, settled


@settings(seeded, max_examples=150)
@given(claims("linear", "rational", "any"), st.integers(1, 3))
def test_no_engine_proves_what_another_refutes(text, n):
    try:
        wrong, settled = contradictions(read_claims(text)[0], n)
    except (Unsupported, Undecided, NotationError, OutOfBudget):
        reject()
    assert not wrong, text
    for query in settled.queries[:2]:
        if "QF_LRA" in query:
            assert cvc5_says(query) == "unsat", text


@pytest.mark.parametrize(
    ("name", "n"),
    [("lemma_6_2", 9), ("theorem_5_1_sharp", 6), ("b_theorem_3", 4), ("theorem_4_3", 2), ("b_theorem_4", 2)],
)
def test_cvc5_agrees_on_the_saved_queries(name, n):
    claim = catalogue.claims()[name]
    findings = run(solve, claim, dict.fromkeys(claim.sizes, (2, 2)) | {"n": (n, n)}, keep_queries=True)
    assert is_proved(findings)
    assert "Z3" in findings.rests_on
    assert {cvc5_says(query) for query in findings.queries} == {"unsat"}


@pytest.mark.parametrize("name", ["theorem_4_2", "b_theorem_1", "definition_4_1", "b_lemma_4_3"])
def test_identities_need_no_solver(name):
    claim = catalogue.claims()[name]
    findings = run(solve, claim, dict.fromkeys(claim.sizes, (2, 2)) | {"n": (4, 4)})
    assert is_proved(findings)
    assert findings.rests_on == {IDENTITIES}


def test_an_identity_that_is_off_by_a_little_is_refuted():
    lines = "given P, Q in dist(3)\nshow sum(x * y for x in P for y in Q) == 1 + P[0]^2 / 10^30"
    assert solved(lines).refuted


def test_a_max_over_targets_is_never_written_out():
    assert is_proved(run(solve, catalogue.claims()["lemma_6_2"], {"n": (60, 60), "k": (30, 30)}))


def test_largest_sums_without_symmetry():
    lines = "given P in dist(5)\nassume P[0] <= P[3]\nshow max(P(t) for t in subsets(5, 2)) {} 2/5"
    assert is_proved(solved(lines.format(">=")))
    assert solved(lines.format(">")).refuted.point == {"P": ["1/5"] * 5}


@pytest.mark.parametrize(
    ("lines", "point"),
    [
        ("given x in [0, 1]\nshow 1 / (1009 * x - 137) != 0", {"x": "137/1009"}),
        ("given x in [-1, 1]\nshow sqrt(x + 0.999999) >= 0", {"x": "-1"}),
        ("given x in [0, 1]\nassume 1 / (7 * x - 3) > 0\ngiven y in (x, x)\nshow x > 2", {"x": "3/7"}),
        ("given x in [0, 1]\nassume 1 / (7 * x - 3) > 0\ngiven k in 2..1\nshow x > 2", {"x": "3/7"}),
    ],
)
def test_definedness_is_a_question_of_its_own(lines, point):
    findings = solved(lines)
    assert findings.refuted is None
    assert findings.undefined.point == point


def test_a_volume_for_every_threshold():
    lines = "given c in [0, 1]\nshow volume(D[0] >= c for D in dist(3)) == (1 - c)^{}"
    assert is_proved(solved(lines.format(2)))
    assert solved(lines.format(3)).refuted.point == {"c": "1/2"}


def test_a_root_that_no_formula_gives_is_only_a_candidate():
    findings = solved("given x in [0, 1]\nshow x^5 + x != 1")
    assert not findings.settled
    assert 'near {"x": ' in findings.candidate


def test_a_guard_makes_a_quotient_defined():
    assert is_proved(solved("given P in dist(3)\nshow P[0] == 0 or P[0] / (P[0] + P[1]) <= 1"))


def test_a_witness_is_a_formula_only_where_no_rational_will_do():
    assert solved("given x in [0, 1]\nshow 2 * x^2 != 1").refuted.point == {"x": "sqrt(2)/2"}
    circle = solved("given x, y in (0, 1)\nshow x^2 + y^2 <= 1").refuted.point
    assert "sqrt" not in str(circle)


def test_assumptions_that_cannot_be_met():
    never = solved("given P in dist(3)\nassume sum(x^2 for x in P) < 1/3\nshow False")
    assert is_proved(never)
    assert not never.met
    assert not never.undecided_vacuity
    assert solved("given P in dist(3)\nassume sum(x^2 for x in P) <= 1/3\nshow P[0] == 1/3").met


def test_a_log_is_not_mistaken_for_any_number():
    findings = solved("given P, Q, R in dist(3)\nshow H(P) + H(Q) + H(R) <= 3 * log2(3) - 1e-30")
    assert not is_proved(findings)
