"""The hunt, on claims that grids miss. The claims here are model-written."""

from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

from exactsearch.budget import Budget, OutOfBudget
from exactsearch.engines.circuit.choices import Region, choices
from exactsearch.engines.circuit.exact_values import value_at
from exactsearch.engines.circuit.instance import instantiate
from exactsearch.engines.circuit.nodes import nodes_under
from exactsearch.engines.hunt import hunt, shrink
from exactsearch.engines.hunt.space import BlockSpace
from exactsearch.engines.numeric.landscape import Landscape
from exactsearch.engines.task import Findings, Task
from exactsearch.kernel.evaluate.cases import judge
from exactsearch.kernel.evaluate.witness import denominator, read_point
from exactsearch.notation import catalogue
from exactsearch.notation.reader import read_claims

KNOWN = {c.name: c for c in read_claims(Path(__file__).parents[1] / "cases" / "known.claims")}
NAMED = KNOWN | catalogue.claims()


def claim(text):
    return NAMED.get(text) or read_claims("claim c\n" + text.replace("; ", "\n"))[0]


def task_for(text, n=3, effort=0):
    statement = claim(text)
    ranges = {size: (n, n) if size == "n" else (1, 2) for size in statement.sizes}
    return Task(statement, Region(ranges), effort=effort)


def hunted(text, n=3, efforts=(0,)):
    findings = Findings()
    for effort in efforts:
        if not (findings.refuted or findings.undefined):
            hunt(task_for(text, n, effort), findings)
    return findings


def witness(text, n=3, efforts=(0,)):
    point = hunted(text, n, efforts).refuted.point
    assert judge(claim(text), read_point(claim(text), point)).status == "refuted"
    return point


@pytest.mark.parametrize(
    ("name", "n", "expected"),
    [
        ("lemma_6_2_as_printed", 3, {"n": 3, "k": 2, "P": ["1/2", "1/2", "0"]}),
        ("unbiased_means_uniform", 3, {"n": 3, "k": 1, "t": [0], "P": ["1/3", "2/3", "0"]}),
        ("rounded_constant", 2, {"k": 1, "t": [0], "P": ["15/29", "14/29"]}),
        ("strict_at_a_tie", 3, {"t": [0], "P": ["2/3", "1/6", "1/6"]}),
        ("divergence_by_distance", 13, {"n": 13, "P": ["1"] + ["0"] * 12}),
        ("exp_taylor", 1, {}),
    ],
)
def test_structured_candidates_give_the_smallest_witness(name, n, expected):
    assert witness(name, n) == expected


@pytest.mark.parametrize(
    "text",
    [
        "given D in dist(5); given A in dists(5, 5); show MI(D, A) < log2(5)",
        "given A in dists(6, 6); show MI(uniform(6), A) < log2(6)",
        "given A in dists(4, 5); show abs(MI(uniform(4), A) - 1) + abs(mix(uniform(4), A)[4] - 1/2) > 0",
        "given P, Q in dist(8); show TV(P, Q) < 1 or H(P) + H(Q) < 4",
    ],
)
def test_structured_channels_and_pairs(text):
    assert witness(text, efforts=(0, 1))


def test_structured_candidates_at_a_large_size():
    only_half = "given n in 1..; given P in dist(n); show abs(H(P) - log2(n / 2)) > 0"
    assert witness(only_half, 100)["P"] == ["1/50"] * 50 + ["0"] * 50


@pytest.mark.parametrize(
    "text",
    [
        "narrow_window",
        "given x, p in (0, 1); show KL([x, 1 - x], [p, 1 - p]) >= 2.8855 * (x - p)^2",
        "given P, Q in dist(3); show KL(P, Q) >= 2.89 * TV(P, Q)^2",
        "given P in dist(3); show H(P) <= 36 * (1 - max(P))",
        "given P, Q in dist(3); show (P[0] - 3/17)^2 + (Q[1] - 5/17)^2 + (P[1] - Q[2])^2 > 0",
        "given x, y in (0, inf); show ln(x) + ln(y) <= 30 + abs(x - y) / 1000",
        "given q in vectors(3, 0, 1); "
        "show volume(sum(D[f] * q[f] for f in range(3)) >= 1/2 for D in dist(3)) <= 1.9 * sum(q) / 3",
    ],
)
def test_numeric_search_finds_thin_failures(text):
    assert witness(text, efforts=(0, 1, 2, 4))


@pytest.mark.parametrize(
    "text",
    [
        "given P in dist(6); assume P[0] + P[1] == 311/1009 and P[1] + 2 * P[2] == 401/1013; "
        "show H(P) <= 2.3",
        "given D in dist(2); given A in dists(2, 3); assume bias(mix(D, A), {0}) == 137/1009; "
        "show sum(D[f] * H(A[f]) for f in range(2)) <= 1.4",
        "given P in dist(3); given c in [0, inf); assume c == H(P); show c <= 0.3 or c >= 0.31",
        "given J in dist(4); assume J[0] * J[3] == J[1] * J[2]; assume min(J) > 0.05; show H(J) > 1.5",
    ],
)
def test_assumed_equalities_are_met_exactly(text):
    assert witness(text, efforts=(0, 1, 2, 4))


def test_undefined_points():
    assert hunted("conditional_probability", 1).undefined.point["t"] == []
    pole = hunted("given P in dist(3); show 1 / (P[0] - 2 * P[1] - 1/11)^2 > 0", efforts=(0, 1, 2))
    first, second, _ = map(Fraction, pole.undefined.point["P"])
    assert first - 2 * second == Fraction(1, 11)


@pytest.mark.parametrize("name", ["theorem_5_4_sharp", "table_1_no_bias", "b_theorem_2_sharp", "lemma_6_2"])
def test_a_true_claim_gives_a_case_and_nothing_else(name):
    findings = hunted(name, efforts=(0, 1))
    assert findings.met and judge(claim(name), read_point(claim(name), findings.example)).status == "holds"
    assert not (findings.refuted or findings.undefined or findings.candidate or findings.settled)


def test_a_tie_in_floats_is_not_a_witness():
    assert not hunted("given P in dist(3); show H(P) < log2(3) + 1e-30", efforts=(0, 1)).refuted


def test_assumptions_that_cannot_be_met():
    assert not hunted("impossible_bias", efforts=(0, 1)).met


def test_a_claim_with_no_circuit_is_still_tried():
    assert witness("given x in [0, inf); given P in dist(2); show factorial(floor(x)) * P[0] < 2")


def test_the_hunt_is_repeatable():
    assert witness("narrow_window", efforts=(1, 2)) == witness("narrow_window", efforts=(1, 2))


def test_the_deadline():
    with pytest.raises(OutOfBudget), Budget(0):
        hunt(task_for("given x in [0, 1]; show h(x) <= 1"), Findings())


def shrunk(text, values, n=3):
    task, findings = task_for(text, n), Findings()
    instance = instantiate(task.claim, next(choices(task.claim, task.region)))
    values = dict(zip(instance.variables, map(Fraction, values), strict=True))
    assert value_at(instance.refuted, values)
    shrink(task, findings, instance, instance.refuted, values)
    return findings.refuted.point


def test_shrinking_reaches_the_least_denominator():
    assert shrunk("rounded_constant", ["0.500123", "0.499877"])["P"] == ["15/29", "14/29"]
    assert shrunk("given P in dist(3); show H(P) < 1.5", ["0.4123", "0.3111", "0.2766"])["P"] == ["1/3"] * 3
    assert shrunk("given x in (-inf, inf); show x^2 < 1000", ["-123456.789"]) == {"x": "-32"}


def test_shrinking_keeps_a_witness_that_has_no_simpler_neighbour():
    assert shrunk("given x in [0, 1]; show x != 1234567/7654321", ["1234567/7654321"]) == {
        "x": "1234567/7654321"
    }


@pytest.mark.filterwarnings("error")
def test_numbers_beyond_the_range_of_floats():
    assert shrunk("given x in [1, inf); show ln(x) <= 1000", [3**1000]) == {"x": str(3**1000)}
    assert not hunted("given x in [1e400, inf); show 1e400 * ln(x) > 1", efforts=(0, 1)).refuted


def test_shrinking_in_a_narrow_window():
    point = shrunk("narrow_window", ["137/1009", "401/1013", "478727/1022117"])
    assert denominator(KNOWN["narrow_window"], read_point(KNOWN["narrow_window"], point)) < 10_000


@pytest.mark.parametrize(
    ("name", "n"),
    [
        ("theorem_5_2", 2),
        ("theorem_5_4_bias", 3),
        ("b_theorem_3", 9),
        ("b_theorem_8", 3),
        ("data_processing", 2),
        (
            "given q in vectors(4, -1, 1); "
            "show volume(sum(D[f] * q[f] for f in range(4)) > 0 for D in dist(4)) < 1",
            1,
        ),
        ("given q in vectors(4, -3, 3); show floor(q[0]) + sum(sorted(q)[2:]) + 1/q[1] < 0", 1),
    ],
)
def test_floats_follow_the_exact_circuit(name, n):
    task = task_for(name, n)
    instances = (instantiate(task.claim, choice) for choice in choices(task.claim, task.region))
    instance = max(instances, key=lambda i: len(nodes_under(i.refuted)) + len(i.variables))
    space, rng = BlockSpace(instance.blocks), np.random.default_rng(0)
    points = np.vstack([space.structured(rng, 6), space.random(rng, 6)])
    numerators = space.numerators(points, np.full(len(points), 12.0))
    floats = Landscape([instance.refuted], space.variables).values(numerators / 12)
    for row, point in enumerate(numerators):
        exact = {x: Fraction(int(c), 12) for x, c in zip(space.variables, point, strict=True)}
        assert all(sum(exact[x] for x in b.variables) == 1 for b in instance.blocks if b.is_simplex)
        for node in floats:
            assert float(floats[node][row]) == pytest.approx(float(value_at(node, exact)), abs=1e-7), node
