"""The reduction to one variable. The claims here are model-written."""

import random
from fractions import Fraction
from pathlib import Path

import pytest

from exactsearch.budget import Budget, OutOfBudget
from exactsearch.engines import entropy
from exactsearch.engines.circuit.choices import Region, choices
from exactsearch.engines.circuit.instance import instantiate
from exactsearch.engines.entropy.shapes import Slopes
from exactsearch.engines.univariate.algebra import Factoriser
from exactsearch.engines.univariate.terms import X, ln
from exactsearch.kernel.evaluate.cases import judge
from exactsearch.kernel.evaluate.evaluator import evaluate
from exactsearch.notation import catalogue
from exactsearch.notation.reader import read_claims

KNOWN = {c.name: c for c in read_claims(Path(__file__).parents[1] / "cases" / "known.claims")}
FACTS = {"the grouping rule", "the range of entropy"}
TARGET = "given n in 2..; given t in subsets(n); given P in dist(n); "
MASSES = "given n in 2..; given P in dist(n); "
RESOURCES = "given n, m in 1..; given t in subsets(n); given D in dist(m); given A in dists(m, n); "


def claim(lines):
    (found,) = read_claims("claim c\n" + lines.replace("; ", "\n"))
    return found


def answers(statement, n=4, formulas=("refuted", "undefined")):
    ranges = {size: (n, n) if size == "n" else (2, 2) for size in statement.sizes}
    for choice in choices(statement, Region(ranges)):
        instance = instantiate(statement, choice, tie_rows=True)
        for name in formulas:
            if getattr(instance, name) is not False:
                yield instance, entropy.decide(instance, getattr(instance, name))


def facts_of_proof(statement, n=4):
    found = [answer for _, answer in answers(statement, n)]
    assert [answer.reason or answer.values for answer in found if not answer.impossible] == []
    return {fact for answer in found for fact in answer.rests_on}


def witnesses(statement, n=4, status="refuted"):
    points = [i.point(answer.values) for i, answer in answers(statement, n, [status]) if answer.values]
    assert points and all(judge(statement, point).status == status for point in points)
    return points


@pytest.mark.parametrize("n", [2, 3, 7])
@pytest.mark.parametrize(
    "name", ["theorem_5_3", "theorem_5_4", "theorem_5_4_bias", "theorem_5_4_sharp", "table_1_no_bias"]
)
def test_the_papers_entropy_bounds(name, n):
    assert facts_of_proof(catalogue.claims()[name], n) >= (FACTS if n > 2 else set())


@pytest.mark.parametrize(
    "name", ["table_1_minimum_bias", "table_1_maximum_bias", "corollary_5_4_1", "corollary_5_4_1_sharp"]
)
def test_the_table_and_the_corollary(name):
    assert facts_of_proof(catalogue.claims()[name]) >= FACTS


def test_the_known_entropy_claims():
    assert facts_of_proof(KNOWN["sharp_trade_off"]) >= FACTS
    assert facts_of_proof(KNOWN["constant_for_one_third"]) >= FACTS
    assert witnesses(KNOWN["strict_at_a_tie"])[0]["P"] == (Fraction(2, 3), Fraction(1, 6), Fraction(1, 6))
    assert sum(witnesses(KNOWN["rounded_constant"])[0]["P"][:2]) in (Fraction(14, 29), Fraction(15, 29))
    assert witnesses(KNOWN["unbiased_means_uniform"], 3)


# Each bound is attained, so it must hold as it stands and fail when `gap` is a trillionth.
SHARP = [
    TARGET + "show H(P) + gap <= log2(n) - 2/ln(2) * bias(P, t)^2",
    TARGET + "show H(P) >= h(P(t)) + gap",
    TARGET + "given e in [-1, 1]; assume bias(P, t) == e; show H(P) + gap <= log2(n) - 2 * e^2",
    TARGET + "given e in [0, inf); assume abs(bias(P, t)) >= e; show H(P) + gap <= log2(n) - 2 * e^2",
    TARGET + "given c in [0, log2(n)]; assume H(P) >= c; show bias(P, t) + gap <= sqrt((log2(n) - c) / 2)",
    TARGET + "assume 0 < len(t) < n; let p = len(t)/n; "
    "show KL(P, uniform(n)) >= KL([P(t), 1 - P(t)], [p, 1 - p]) + gap",
    TARGET + "show -sum(x * ln(n * x) for x in P) + gap <= -2 * bias(P, t)^2",
    RESOURCES + "show H(mix(D, A)) + gap <= log2(n) - 2 * bias(mix(D, A), t)^2",
    MASSES + "show H(P) + gap <= h(max(P)) + (1 - max(P)) * log2(n - 1)",
    MASSES + "show H(P) >= -log2(max(P)) + gap",
    MASSES + "show KL(P, uniform(n)) >= 2/ln(2) * TV(P, uniform(n))^2 + gap",
    MASSES + "given k in 1..n; show H(P) + gap <= log2(n) - 2 * max(bias(P, t) for t in subsets(n, k))^2",
    MASSES + "given Q in dist(n); show H(P) + H(Q) + gap <= 2 * log2(n)",
    MASSES + "assume P[0] >= 1/2; show H(P) + gap <= 1 + log2(n - 1) / 2",
    "given P in dist(4); show KL(P, [1/3, 1/3, 1/6, 1/6]) >= 2/ln(2) * (P({0, 1}) - 2/3)^2 + gap",
    "given P in dist(2); show H(P) >= 2 * min(P) + gap",
    "given x in (0, inf); show ln(x) + gap <= x / exp(1)",
    "given x in [0, 1]; show h(x) + gap <= (4 * x * (1 - x))^(1 / ln(4))",
    "given x in (-inf, inf); show ln((exp(x) + exp(-x)) / 2) + gap <= x^2 / 2",
    "given n in 1..; given x in [0, 1]; show (1 - x)^n + gap <= exp(-n * x)",
    TARGET + "show abs(bias(P, t)) + gap <= sqrt(1 - 2^(-KL(P, uniform(n))))",
    TARGET + "given c in (0, 2]; show bias(P, t)^2 + gap <= (log2(n) - H(P)) / c",
    TARGET + "show KL(uniform(n), P) >= 2/ln(2) * bias(P, t)^2 + gap",
    "given x in [0, 1]; given p in (0, 1); show KL([x, 1 - x], [p, 1 - p]) >= 2/ln(2) * (x - p)^2 + gap",
    "given x, y in (0, inf); show x * ln(x / y) >= x - y + gap",
    "given e, d in (0, 1); assume 5 >= ln(2 / d) / (2 * e^2); show 2 * exp(-10 * e^2) + gap <= d",
    "given x, y in [0, 1]; show h((x + y) / 2) >= (h(x) + h(y)) / 2 + gap",
    "given P in dist(4); assume min(P) >= 1/10; show H(P) >= H([0.7, 0.1, 0.1, 0.1]) + gap",
    "given P in dist(4); assume max(P) <= 0.4; show H(P) >= H([0.4, 0.4, 0.2, 0]) + gap",
    "given x in [0, 1]; show h(x) <= 1 - (2 * (x - 1/2)^2 + (4/3 + gap) * (x - 1/2)^4) / ln(2)",
    "given x, y in [0, 1/2]; assume x <= y; show h(x) + gap <= h(y)",
]


@pytest.mark.parametrize("text", SHARP)
def test_a_sharp_bound_is_proved(text):
    assert facts_of_proof(claim(text.replace("gap", "0")))


@pytest.mark.parametrize("text", SHARP)
def test_a_sharp_bound_false_by_a_trillionth_is_refuted(text):
    assert witnesses(claim(text.replace("gap", "1e-12")))


def test_the_sharp_constant_cannot_grow_by_a_trillionth():
    assert witnesses(claim(TARGET + "show H(P) <= log2(n) - (2/ln(2) + 1e-12) * bias(P, t)^2"))


def test_the_case_of_equality():
    assert facts_of_proof(claim(MASSES + "assume P != uniform(n); show H(P) < log2(n)"))
    assert witnesses(claim(MASSES + "show H(P) < log2(n)"))[0]["P"] == (Fraction(1, 4),) * 4


@pytest.mark.parametrize(
    "text",
    [
        "given n, m in 1..; given D in dist(m); given A in dists(m, n); "
        "let joint = [D[f] * x for f in range(m) for x in A[f]]; "
        "show H(joint) == H(D) + gap + sum(D[f] * H(A[f]) for f in range(m))",
        TARGET + "assume 0 < P(t) < 1; let part(s) = P(s) * H([P[i] / P(s) for i in s]); "
        "show H(P) == h(P(t)) + gap + part(t) + part(range(n) - t)",
        "given x, y in (0, 1); show ln(x^2 - x^2 * y^2) == 2 * ln(x) + gap + ln(1 - y) + ln(1 + y)",
    ],
)
def test_identities_cancel_exactly(text):
    assert all(answer.impossible for _, answer in answers(claim(text.replace("gap", "0")), 3, ["refuted"]))
    assert not all(
        answer.impossible for _, answer in answers(claim(text.replace("gap", "1e-12")), 3, ["refuted"])
    )


TRAPS = {
    "a root split without its sign": "given x, y in [-1, 1]; show sqrt(x^2 * y^2) == x * y",
    "a concave function at its ends": "given x, y in [0, 1]; show h(x) + h(y) < 2",
    "a slope across a pole": "given x, y in [0, 1]; assume y^3 != 1/8; show 1 / (y^3 - 1/8) + h(x) < 100",
    "a slope that may be level": "given x in [0, 1]; given y in (0, 1); show x * y + h(x) > x * (1 - x)",
    "an end at which a log is undefined": "given x, y in (0, 1]; show ln(y) + h(x) > -100",
    "a mean of unequal masses": MASSES + "assume all(x != 1/n for x in P); show H(P) < 0",
}


@pytest.mark.parametrize("name", TRAPS)
def test_a_false_claim_that_a_careless_step_would_prove(name):
    assert not all(answer.impossible for _, answer in answers(claim(TRAPS[name]), formulas=["refuted"]))


def test_no_slope_is_given_across_a_gap_in_the_domain():
    def slope(inner):
        return Slopes({}, X, Factoriser()).of(X + ln(inner) - ln(2 * inner))

    assert slope(X * X + 1) == {1}
    assert slope(X * X - 1) == {-1, 0, 1}


def test_one_variable_needs_no_fact_about_entropy():
    assert facts_of_proof(claim("given P in dist(2); show H(P) <= 1")).isdisjoint(FACTS)


def test_a_witness_between_the_extremes_of_entropy():
    assert witnesses(claim(MASSES + "assume 1/2 < H(P) < 3/5; show H(P) < 0.55"))


@pytest.mark.parametrize("text", ["given x in [0, 1]; show h(x) != 1/2", MASSES + "show H(P) != 1.2"])
def test_a_counterexample_with_no_closed_form_is_known_to_exist(text):
    ((_, answer),) = answers(claim(text), 3, ["refuted"])
    assert answer.exists and not answer.impossible and answer.values is None


def test_a_counterexample_far_out():
    assert witnesses(claim("given x in [1, inf); show ln(x) <= 1000"))[0]["x"] > 10**434


def test_a_jump_is_not_taken_for_a_crossing():
    jump = "given x in [0, 1]; show (h(x) if h(x) < 1/2 else h(x) + 1/10) != 0.55"
    assert not any(answer.exists or answer.values for _, answer in answers(claim(jump)))


def test_undefined_points_and_empty_assumptions():
    assert witnesses(claim(MASSES + "show 1 / (log2(n) - H(P)) > 0"), status="undefined")
    ((_, answer),) = answers(claim(MASSES + "assume H(P) > log2(n); show P[0] > 2"), formulas=["met"])
    assert answer.impossible


def test_what_is_out_of_reach_says_why():
    for _, answer in answers(KNOWN["data_processing"], 2, ["refuted"]):
        assert not answer.impossible and answer.values is None and "variables are left" in answer.reason


def test_the_deadline():
    instance, _ = next(answers(KNOWN["sharp_trade_off"]))
    with pytest.raises(OutOfBudget), Budget(0):
        entropy.decide(instance, instance.refuted)


# Functions of a distribution R on four points and a number y in [0, 1].
OF_MASSES = """H(R); H(R); H(R); R({0, 1}); R[0]; R[3]; max(R); min(R); y; y; y^2; h(y); sqrt(y); exp(y);
    ln(1 + y); bias(R, {0, 1})^2; h(R({0, 1})); sqrt(H(R)); y * H(R); y * R[0]; abs(R[0] - y); exp(-H(R));
    TV(R, uniform(4)); KL(R, [1/3, 1/3, 1/6, 1/6]); R[0] * ln(R[0]); 1 / (1 + y); y * ln(y); R[0] * R[1];
    (1 if H(R) > 1 else y); R[0]^2 + R[0] * R[1] + R[1]^2; y * R[0] + y * R[1]; sum(x^2 for x in R);
    (KL(uniform(4), R) if min(R) > 0 else 0); (sqrt(y - R[0]) if y >= R[0] else 1)"""
# Functions of two numbers in [0, 1], with turning points, poles and edges.
OF_NUMBERS = """R[0]; y; y^2; y^3; h(y); h(R[0]); sqrt(y); exp(y); y * R[0]; (y - R[0])^2; (y - R[0])^3;
    (R[0] - 1/2) * y; (R[0] - 1/2) * ln(1 + y); R[0] * ln(y + R[0]); (ln(y) if y > 0 else 0);
    (1 / (y - R[0]) if y != R[0] else 0); (1 / (y^2 - 1/4) if y != 1/2 else 0); (R[0] / y if y > 0 else 0);
    sqrt(y * R[0]); sqrt((y - 1/2)^2); h((y + R[0]) / 2); exp(-(y - R[0])^2); floor(3 * y);
    (sqrt((y - 1/4) * (y - 3/4)) if (y - 1/4) * (y - 3/4) >= 0 else 0); exp(y * (R[0] - 1/3))"""


def sample_point(rng):
    weights = rng.choice([[1, 1, 1, 1], [1, 0, 0, 0], [2, 2, 1, 1], [1, 0, 2, 0], [3, 1, 1, 1], [0, 0, 1, 1]])
    weights = rng.choice([weights, weights[::-1], [rng.randint(0, 5) + (i == 1) for i in range(4)]])
    number = rng.choice([0, 1, Fraction(1, 2), Fraction(rng.randint(0, 20), 20)])
    return {"P": tuple(Fraction(w, sum(weights)) for w in weights), "e": number}


def planted(rng, tries):
    """Assumptions that one point meets with nothing, or next to nothing, to spare.

    It is the best of a sample for the first of them, so that little else meets them all.
    """
    quantities = [q.strip() for q in rng.choice([OF_MASSES, OF_NUMBERS]).split(";")]
    lines = ["given P in dist(4)", "given e in [0, 1]"]
    for i in range(count := rng.choice([1, 1, 2, 3])):
        summands = (
            f"{rng.choice([1, -1, 2, -3])} * ({q})" for q in rng.sample(quantities, rng.randint(1, 3))
        )
        lines.append(f"let f{i}(R, y) = {' + '.join(summands)}")
    first = claim("; ".join([*lines, "show f0(P, e) > 0"])).shows[0].expr.args[0]
    best = max((sample_point(rng) for _ in range(tries)), key=lambda point: float(evaluate(first, point)))
    at = f"[{', '.join(map(str, best['P']))}], {best['e']}"
    lines += [
        f"assume f{i}(P, e) {rng.choice(['>=', '>=', '==', '+ 1e-9 >'])} f{i}({at})" for i in range(count)
    ]
    return "; ".join([*lines, "show 0 > 1"])


@pytest.mark.parametrize("seed", range(4))
def test_a_planted_solution_is_never_called_impossible(seed, monkeypatch):
    monkeypatch.setattr("exactsearch.engines.univariate.search.MAX_PIECES", 60)
    rng, found = random.Random(seed), 0
    for _ in range(12):
        statement = claim(text := planted(rng, rng.choice([1, 30])))
        ((instance, answer),) = answers(statement, formulas=["refuted"])
        assert not answer.impossible, text
        if answer.values:
            assert judge(statement, instance.point(answer.values)).status == "refuted", text
            found += 1
    assert found
