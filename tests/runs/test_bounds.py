import json
from fractions import Fraction as F

import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import exactsearch as es
from exactsearch.exact.real import exp, log2
from exactsearch.kernel.evaluate.evaluator import Evaluator
from exactsearch.notation import catalogue
from exactsearch.notation.reader import read_claims
from exactsearch.runs.budgeted import Budgeted

seeded = settings(derandomize=True, deadline=None, max_examples=25)
ENSEMBLE = es.Ensemble([[0, 1, 0, 0], [0.5, 0.25, 0.25, 0], [1, 0, 0, 0]], ["1/2", "1/3", "1/6"])


def dists(n):
    counts = st.lists(st.integers(0, 4), min_size=n, max_size=n).filter(any)
    return counts.map(lambda c: es.Dist(c, normalize=True))


def test_the_values_agree_with_the_python_measures():
    table = es.bounds(ENSEMBLE, {0}, q_min="1/2", samples=5, epsilon="1/3")
    bias, entropy = es.bias(ENSEMBLE, {0}), es.expressivity(ENSEMBLE)
    assert (table["theorem_4_1"].value, table["theorem_4_1"].bound) == (F(1, 2), F(2, 3))
    assert (table["theorem_5_2"].value, table["theorem_5_2"].bound) == (F(509, 7776), 2 * exp(F(-10, 9)))
    assert table["theorem_5_3_lower"].value == table["theorem_5_3_upper"].value == entropy
    assert table["theorem_5_3_lower"].slack == entropy - es.entropy(["1/3", "2/3"])
    assert table["theorem_5_4"].slack == 2 - 2 * bias**2 - entropy
    assert table["b_theorem_8"].value == F(1, 8)
    assert (table["theorem_4_4"].holds, table["theorem_4_4"].note[:14]) == (None, "does not apply")
    assert table.measures["capacity"] == es.mutual_information(ENSEMBLE)


def test_every_numbered_bound_of_both_papers_is_there():
    table = es.bounds(ENSEMBLE, {0})
    names = [f"theorem_{x}" for x in ("4_1", "4_2", "4_3", "5_1", "5_2", "5_3_upper", "5_4", "5_4_bias")]
    names += ["corollary_5_4_1", "lemma_6_2", *(f"b_theorem_{x}" for x in (2, 3, 4, 5, 6, 8))]
    assert all(table[name].holds for name in names)
    assert not [line for line in table if "as_printed" in line.name]


@seeded
@given(dists(2), st.lists(dists(4), min_size=2, max_size=2), st.sets(st.integers(0, 3)), st.integers(0, 4))
def test_no_theorem_fails_or_is_left_out_at_a_small_point(weights, rows, target, quarters):
    table = es.bounds(es.Ensemble(rows, weights), target, q_min=F(quarters, 4), b="1/2")
    assert all(line.holds or line.note.startswith("does not apply") for line in table)
    assert json.loads(json.dumps(table.to_json()))["bias"] == str(es.bias(es.Ensemble(rows, weights), target))


def test_the_formulas_come_from_the_catalogue(monkeypatch):
    text = "claim mine\ngiven n in 1..\ngiven P in dist(n)\ngiven t in subsets(n)\nshow P(t) <= 1/n\n"
    monkeypatch.setattr(catalogue, "claims", lambda: {"mine": read_claims(text)[0]})
    (line,) = es.bounds(ENSEMBLE, {0})
    assert (line.name, line.value, line.bound, line.slack, line.holds) == (
        "mine",
        F(1, 3),
        F(1, 4),
        F(-1, 12),
        False,
    )


def test_a_bound_that_is_attained_has_slack_exactly_0():
    table = es.bounds(np.array([0.35, 0.35, 0.1, 0.1, 0.1]), {0, 1})
    assert table["theorem_5_3_upper"].slack == 0


def test_a_large_space_keeps_every_bound_that_can_be_computed():
    run = es.run(es.algorithms.one_plus_one(64, ties="move"), 64, int.bit_count, steps=5)
    table = es.bounds(run.strategy(), range(60, 64))
    assert all(table[name].holds for name in ("theorem_4_2", "theorem_5_1", "lemma_6_2", "b_theorem_3"))
    assert (table["b_theorem_2"].value, table["b_theorem_2"].bound) == (None, F(1, 8))
    assert table["b_theorem_2"].note.startswith("not computed")


FOLDS = [
    "max(P(t) for t in subsets(n, k))",
    "min(bias(P, t) for t in subsets(n, k))",
    "max(-P(t) for t in subsets(n, k))",
    "min(P(t) for t in subsets(n) if len(t) >= k)",
    "sum(bias(P, t)^2 * len(t) for t in subsets(n))",
    "count(P(t) >= 3/2 * len(t)/n for t in subsets(n) if len(t) > 0)",
    "count(P(t) >= 1/2 and 0 in t for t in subsets(n, k))",
    "sum(P(t) * Q(t) for t in subsets(n, k))",
    "sum(P(t | {0}) for t in subsets(n, k))",
    "sum(P(t) for t in subsets(n - 1, k))",
    "sum(count(P(t) > P(u) for u in subsets(n, 2)) for t in subsets(n, k))",
    "sum(count(V(t) > 1/3 for t in subsets(n, k)) for V in {P, Q})",
]


@seeded
@given(dists(5), dists(5), st.integers(0, 5))
def test_the_short_ways_agree_with_the_plain_evaluator(P, Q, k):
    shows = "".join(f"show {fold} == 0\n" for fold in FOLDS)
    (claim,) = read_claims(f"claim folds\ngiven n, k in 0..\ngiven P, Q in dist(n)\n{shows}")
    point = {"n": 5, "k": k, "P": P.masses, "Q": Q.masses}
    for show in claim.shows:
        assert Budgeted(point)(show.expr.args[0]) == Evaluator(point)(show.expr.args[0]), show.text


def test_learning_under_dependence():
    queries_its_resource = es.Ensemble(np.eye(4))
    joint = {(frozenset({x}), f): F(1, 8) if x == f else F(1, 24) for x in range(4) for f in range(4)}
    table = es.dependence(queries_its_resource, joint)
    assert table.measures == {
        "success": F(1, 2),
        "mutual_information": 1 - log2(3) / 2,
        "divergence": 0,
        "conditional_entropy": 1 + log2(3) / 2,
        "uniform_entropy": 2,
        "difficulty": 2,
    }
    for name in ("b_theorem_5", "b_theorem_5_entropy"):
        assert (table[name].value, table[name].bound) == (F(1, 2), 1 - log2(3) / 4)


def test_the_terms_of_dependence_make_up_its_bound():
    ensemble = es.Ensemble({"f": {"a": 1}, "g": {"b": 0.5, "c": 0.5}, "unused": {"a": 1}}, space="abc")
    joint = es.Dist(
        {(frozenset("ab"), "f"): 3, (frozenset("bc"), "f"): 1, (frozenset("bc"), "g"): 2}, normalize=True
    )
    table = es.dependence(ensemble, joint)
    terms, line = table.measures, table["b_theorem_5"]
    assert line.value == terms["success"] == F(5, 6)
    assert line.bound == (terms["mutual_information"] + terms["divergence"] + 1) / terms["difficulty"]


@pytest.mark.parametrize(
    ("use", "message"),
    [
        (lambda: es.bounds([sympy.Symbol("r"), 1 - sympy.Symbol("r")], {0}), "subs"),
        (lambda: es.bounds(ENSEMBLE, {9}), "not a point"),
        (lambda: es.dependence(ENSEMBLE, [1]), "pairs"),
        (
            lambda: es.dependence(ENSEMBLE, {(frozenset({0}), 0): 0.5, (frozenset({0, 1}), 0): 0.5}),
            "one size",
        ),
    ],
)
def test_bad_input(use, message):
    with pytest.raises(es.InputError, match=message):
        use()
