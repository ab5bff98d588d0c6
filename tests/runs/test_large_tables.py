"""The short ways through large tables, each against the plain way."""

import math
import random
from fractions import Fraction as F

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import exactsearch as es
from exactsearch.exact import information, real
from exactsearch.exact.counts import as_counts, quotient
from exactsearch.exact.logs import Speller, is_long
from exactsearch.exact.simplex import simplex_share
from exactsearch.kernel.evaluate.evaluator import Evaluator, evaluate
from exactsearch.notation.reader import read_claims
from exactsearch.runs import bounds
from exactsearch.runs.budgeted import Budgeted
from exactsearch.runs.volumes import share_by_residues

seeded = settings(derandomize=True, deadline=None, max_examples=25)


def dists(n):
    counts = st.lists(st.sampled_from([0, 1, 2, 6, 211, 211 * 223]), min_size=n, max_size=n).filter(any)
    return counts.map(lambda c: es.Dist(c, normalize=True))


ensembles = st.builds(es.Ensemble, st.lists(dists(4), min_size=3, max_size=3), dists(3))


def floats(size):
    chance = random.Random(size)
    return es.Ensemble([[chance.random() for _ in range(size)] for _ in range(size)], normalize=True)


@seeded
@given(ensembles)
def test_the_measures_agree_with_their_definitions(E):
    weights, rows = E.weights.masses, [P.masses for P in E.strategies]
    assert E.mean.masses == information.mixture(weights, rows)
    assert real.compare(es.expressivity(E), information.entropy(E.mean.masses)) == 0
    assert real.compare(es.capacity(E), information.mutual_information(weights, rows)) == 0


def test_counts_are_kept_only_where_they_are_short():
    assert as_counts([F(1, 2), 0, F(1, 3)]) == ([3, 0, 2], 6)
    assert as_counts([F(1, k * (k + 1)) for k in range(1, 200)]) is None
    assert quotient(6**700, 4**1000) == F(6**700, 4**1000)


@settings(seeded, max_examples=200)
@given(st.lists(st.fractions(-2, 2, max_denominator=3), min_size=1, max_size=9), st.booleans())
def test_a_volume_by_residues(heights, strict):
    assert share_by_residues(heights, strict=strict) == simplex_share(heights, strict=strict)


@seeded
@given(ensembles, st.sets(st.integers(0, 3)), st.integers(1, 4), st.integers(1, 3))
def test_every_line_agrees_with_the_plain_evaluator(E, target, fifths, samples):
    class Plain(Evaluator):
        def __init__(self, point, vectors):
            super().__init__(point)

        afresh = Evaluator.__call__

    options = {"q_min": F(fifths, 5), "b": "1/2", "epsilon": "1/8", "samples": samples}
    short = es.bounds(E, target, **options)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(bounds, "Budgeted", Plain)
        assert short.lines == es.bounds(E, target, **options).lines


NEAR_MISSES = [
    "sum(D[X[0]] * prod(D[f] for f in X) for X in tuples(3, 2))",
    "count(sum(f for f in X) > 2 for X in tuples(3, 3))",
    "sum(sum(f * X[0] for f in X) for X in tuples(3, 2))",
    "sum(D[f] * H(A[f]) for f in range(2))",
    "sum(D[f] * H(A[0]) for f in range(3))",
    "sum(D[f] * H(A[f]) for f in range(3) if f > 0)",
    "count(bias(A[0], t) > 0 for t in subsets(4, 2))",
    "count(A[0](t) <= 1/2 for t in subsets(4, 2))",
    "count(A[0](t) >= 1 - A[0](t) for t in subsets(4, 2))",
    "sum(A[0](t) for t in subsets(4, 3))",
    "sum(sum(A[f](t) for f in range(3)) * sum(D[g] for g in t) for t in subsets(3, 2))",
    "volume(mix(W, A)({0}) < 1/4 for W in dist(3))",
    "volume(mix(W, A)({0}) >= ln(2) for W in dist(3))",
    "KL(A[0], A[1])",
    "MI(D, A)",
]


@seeded
@given(ensembles)
def test_a_short_way_is_taken_only_where_it_is_right(E):
    shows = "".join(f"show {text} == 0\n" for text in NEAR_MISSES)
    (claim,) = read_claims(f"claim near\ngiven D in dist(3)\ngiven A in dists(3, 4)\n{shows}")
    point = {"D": E.weights.masses, "A": tuple(P.masses for P in E.strategies)}
    for show in claim.shows:
        side = show.expr.args[0]
        assert Budgeted(point).afresh(side) == evaluate(side, point), show.text


def test_a_long_value_is_spelled_exactly():
    table = es.bounds(floats(12), {0})
    for value in (
        table.measures["capacity"],
        table["theorem_5_4"].slack,
        table["corollary_5_4_1_sharp"].bound,
    ):
        assert is_long(value)
        (claim,) = read_claims(f"claim spelled\nshow {Speller()(value)} == 0\n")
        assert real.compare(evaluate(claim.shows[0].expr.args[0]), value) == 0


def test_a_table_of_long_floats_keeps_its_fields_and_a_readable_terminal():
    E = floats(40)
    table = es.bounds(E, {0, 1}, q_min="1/200")
    assert all(line.holds for line in table if line.note is None)
    assert table["definition_5_1"].slack == 0 < table["b_theorem_8"].value < 1
    assert max(map(len, str(table).splitlines())) <= 120
    document = table.to_json()
    rough = -sum(float(x) * math.log2(x) for x in E.mean)
    assert float(document["expressivity"]["decimal"]) == pytest.approx(rough)
    assert "log2(" in document["expressivity"]["exact"]
    assert F(document["bias"]) == sum(P[0] + P[1] for P in E.strategies) / 40 - F(1, 20)
