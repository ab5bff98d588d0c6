"""What expressions mean, sentence by sentence of the notation's manual."""

import math
from fractions import Fraction

import pytest

from exactsearch.errors import TooLarge, Undecided, Undefined
from exactsearch.kernel.evaluate import values
from exactsearch.kernel.evaluate.cases import judge, points
from exactsearch.kernel.evaluate.evaluator import evaluate
from exactsearch.kernel.evaluate.extents import compositions
from exactsearch.kernel.evaluate.witness import read_point, value_text, write_point
from exactsearch.notation.elaborate import parse_expression
from exactsearch.notation.reader import read_claims


def value(text):
    return evaluate(parse_expression(text, {}))


def status(lines, **point):
    (claim,) = read_claims(f"claim c\n{lines}")
    return judge(claim, read_point(claim, point)).status


@pytest.mark.parametrize(
    "text",
    [
        "0.1 + 0.2 == 0.3 and 1e-13 == 1/10^13 and 1_000 == 1e3 and .5 == 1/2",
        "-2^2 == -4 and 2^3^2 == 512 and 2**-1 == 1/2 and 2 * 3^2 == 18 and 0^0 == 1",
        "2² == 4 and -3² == -9 and 2⁻¹ == 1/2 and 2¹⁰ == 1024 and 2^3² == 512",
        "3 × 2 − 1 ≥ 5 · 1 and 1 ≠ 2 and 1 ≤ 1 and 0 ∈ {0} and 1 = 1",
        "-7 // 2 == -4 and -7 % 3 == 2 and 7 % -3 == -2 and 7/2 % 1 == 1/2 and 8 / 2 / 2 * 3 == 6",
        "1 < 2 <= 2 != 3 and not 1 < 2 < 2 and (1 if 1 > 2 else 2 if 2 > 3 else 3) == 3",
        "{0, 2} | {1} == range(3) and {0, 1} & {1, 2} == {1} and range(3) - {1} == {2, 0}",
        "{} < {0} <= {0}",
        "not {0} <= {1} and not {1} <= {0} and {1, 1, 2/2} == {1} and len({sqrt(2), sqrt(8)/2, 1}) == 2",
        "1 in [0, 1] and 1 not in [0, 1) and 1/2 in (0, 1) and 0 not in (0, 1] and 5 in [0, inf)",
        "1/2 not in {0, 1} and 2 in [1, 2, 3] and 3/2 not in [1, 2, 3] and 2 in 1..3 and 3/2 not in 1..3",
        "[t for t in subsets(3)] == [{}, {0}, {1}, {2}, {0, 1}, {0, 2}, {1, 2}, {0, 1, 2}]",
        "subsets(3, 4) == {} and subsets(3, -1) == {} and subsets({2, 5}, 1) == {{2}, {5}}",
        "len(families(2)) == 16 and len(cup_families(3)) == 16 and len(tuples(3, 2)) == 9",
        "cup_families(2) == {T for T in families(2) if closed(T, 2)}",
        "closed({{0}, {1}}, 2) and not closed({{0}, {1}}, 3) and closed({}, 3)",
        "[i * j for i in range(1, 3) for j in range(3) if j != i if j > 0] == [2, 2]",
        "sum(i - j for i, j in tuples(3, 2)) == 0 and sum(i for i in 1..4) == 10",
        "sum(x for x in {}) == 0 and prod([]) == 1 and all([]) and not any([]) and max([], default=3) == 3",
        "sorted([3, 1, 2]) == [1, 2, 3] and sorted({1, 2}, reverse=True) == [2, 1]",
        "[5, 6, 7][1:9] == [6, 7]",
        "floor(-1/2) == -1 and ceil(sqrt(2)) == 2 and floor(log2(8)) == 3 and floor(ln(exp(2))) == 2",
        "binomial(4, 2) == 6 and binomial(4, 5) == 0 and binomial(4, -1) == 0 and factorial(4/2) == 2",
        "[1/2, 1/4, 1/4]({1, 2}) == 1/2 and bias([1, 0, 0], {0}) == 2/3 and uniform({3, 7})[7] == 1/2",
        "mix([1/2, 1/2], [[1, 0], [1/2, 1/2]]) == [3/4, 1/4] and TV([1, 0], [1/4, 3/4]) == 3/4",
        "H([1/2, 1/4, 1/4]) == 3/2 and h(0) == 0 and h(1/3) == log2(3) - 2/3",
        "KL([1, 0], [1/2, 1/2]) == 1 and KL([1/2, 1/2], [1, 0]) == inf",
        "MI(uniform(2), [[1, 0], [0, 1]]) == 1",
        "0 * inf == 0 and inf <= inf and not inf < inf and 1 / inf == 0 and 2^-inf == 0 and inf + 1 == inf",
        "0 * log2(0) == 0 and log2(0) * 0 == 0 and -(0 * 3) / 2 * (-ln(1/0)) == 0 and 0 * log2(0)^2 == 0",
        "0 / 2 * log2(0) * log2(-1) == 0 and 0 * (2 * log2(0)) == 0 and 0 * log2(0)^len({1}) == 0",
        "(1 > 0 or 1/0 > 0) and not (1 < 0 and 1/0 > 0) and (1 if True else 1/0) == 1 and not 1 < 0 < 1/0",
        "volume(D[1]/2 + D[2] >= 3/4 for D in dist(3)) == 1/8",
        "volume(D({0, 1}) > 1 for D in dist(2)) == 0",
        "volume(sum(x for x in D) >= 1 for D in dist(2)) == 1",
        "[1/3, 2/3] in dist(2) and [1/3, 1/3] not in dist(2) and [1] not in dist(2)",
        "(-8)^2 == 64 and 8^(1/3) == 2 and sqrt(2) * sqrt(3) == sqrt(6) and 2^log2(3) == 3",
    ],
)
def test_true(text):
    assert value(text) is True


@pytest.mark.parametrize(
    "text",
    [
        *["1/0", "0/0", "1 % 0", "1 // 0", "0^-1", "log2(0)", "ln(-1)", "sqrt(-1)", "(-8)^(1/3)"],
        *["inf - inf", "inf / inf", "[1][-1]", "[1][1]", "[1, 2][-1:][0]", "max([])", "min(x for x in {})"],
        *["h(2)", "h(-1e-30)", "binomial(1/2, 1)", "binomial(-1, 0)", "binomial(2, 1/2)", "factorial(-1)"],
        *["H([1/2, 1/3])", "H([3/2, -1/2])", "KL([1], [1, 0])", "TV([1], [1, 0])", "mix([1], [[1], [1]])"],
        *["bias([1, 1], {0})", "[1]({1})", "uniform(0)", "closed({{5}}, 2)", "range(len({1}) / 2)"],
        *[
            "0 / log2(0)",
            "0 * (1 + log2(0))",
            "log2(1) * log2(0)",
            "0 * log2(0)^-1",
            "0 * log2(0) / 0",
            "0 * (1/0)",
        ],
        *["0 * sqrt(log2(0))", "any([True, 1/0 > 0])", "all(1/x < 0 for x in [1, 0, 2])", "len([1/0])"],
        "3 in [4, 1/0]",
    ],
)
def test_undefined(text):
    with pytest.raises(Undefined):
        value(text)


def test_a_near_tie_is_decided_and_an_unknown_tie_is_not_guessed():
    assert value("1 - h(1/2 + 1e-200) > 0")
    with pytest.raises(Undecided):
        value("sqrt(3 + 2 * sqrt(2))^ln(3) == (1 + sqrt(2) + exp(-10^6))^ln(3)")


def test_a_huge_set_has_a_size_and_members_but_no_list():
    assert value("len(subsets(100, 50)) == binomial(100, 50) and {3, 99} in subsets(100)")
    with pytest.raises(TooLarge):
        value("sum(1 for t in subsets(100))")


def test_names():
    assert (
        status(
            "given e, E, I, N, S, ε, λ in 0..1\nshow e + E + I + N + S + ε + λ == 7",
            **dict.fromkeys("eEINSελ", 1),
        )
        == "holds"
    )
    assert status("let H = 2\nlet h(x) = x + 1\nlet inf = 3\nshow h(H) == inf") == "holds"
    assert status("let f(x) = h(x)\nlet h = 5\nshow f(1/2) == 1") == "holds"
    assert status("let f(x) = sum(x + i for i in range(2))\nshow sum(f(i) for i in range(3)) == 9") == "holds"


def test_a_let_is_evaluated_where_it_is_used():
    assert status("let a = 1/0\nshow 1 > 0 or a > 0") == "holds"
    assert status("let L = log2(0)\nlet f(x) = 2 * ln(x)\nshow 0 * L + 0 * f(0) == 0") == "holds"
    assert status("let f(x) = 1\nshow f(1/0) == 1") == "undefined"


def test_lines_are_read_in_order():
    lines = "given x in [0, 1]\nassume x > 0\nassume 1/x > 1\nshow 1/(2*x - 1) != 0\nshow x < 1/2"
    found = [status(lines, x=x) for x in (0, "1/4", "1/2", 1, 2)]
    assert found == ["excluded", "holds", "refuted", "excluded", "outside"]


def test_domains_on_a_grid():
    def grid(lines, denominator):
        (claim,) = read_claims(f"claim c\n{lines}\nshow True")
        return [value_text(list(point.values())[-1]) for point in points(claim, {}, denominator)]

    assert grid("given x in (0, 1]", 3) == ["1/3", "2/3", "1"]
    assert grid("given x in [1/3, sqrt(2))", 2) == ["1/2", "1"]
    assert grid("given k in 1/2..5/2", 1) == ["1", "2"]
    assert grid("given P in dist(2)", 2) == ["[1, 0]", "[1/2, 1/2]", "[0, 1]"]
    assert grid("given k in 2..1", 1) == grid("given P in dist(0)", 1) == grid("given x in (1, 1]", 1) == []
    assert len(grid("given A in dists(2, subsets(3, 2))", 2)) == 36
    assert len(grid("given v in vectors(3, -1, 1)", 1)) == 27
    assert len(list(compositions(5, 4))) == math.comb(8, 3)


def test_closed_families_come_in_the_order_of_any_set():
    listed = list(values.ClosedFamilies(values.Integers(0, 3)))
    assert listed == sorted(listed, key=values.order)


def test_a_point_survives_its_json():
    (claim,) = read_claims(
        "claim c\ngiven T in families(2)\ngiven W in dist(T)\ngiven x in [0, 1]\nshow W[{1}] < x"
    )
    written = {"T": [[1], [0, 1]], "W": ["1/3", "2/3"], "x": "sqrt(2)/2"}
    found = judge(claim, read_point(claim, written))
    assert (found.status, write_point(claim, found.point)) == ("holds", written)
    assert read_point(claim, {"x": 0.1}) == {"x": Fraction(1, 10)}
