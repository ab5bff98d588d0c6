"""Each derived formula against brute force in exact arithmetic, at sizes that no search or claim looked at.

The search uses sizes up to 8, and 9 or 11; these tests use 10 and 12.
"""

import math
from fractions import Fraction
from itertools import combinations, product

import pytest

import exactsearch as es
from exactsearch.exact import real
from exactsearch.kernel.evaluate.evaluator import evaluate
from exactsearch.notation.elaborate import parse_expression
from exactsearch.notation.tree import REAL

SIZES = [(10, 1), (10, 3), (10, 7), (10, 9), (12, 11)]
TARGET = (
    "given n in 2..; given k in 1..n - 1; given x in [0, 1]; given t in subsets(n, k); given P in dist(n)"
)
MASSES = "given n in 2..; given k in 1..n - 1; given P in dist(n)"


def derived(lines, verdicts=("proved-in-scope", "proved")):
    (result,) = es.derive(
        "derive goal\n" + lines.replace("; ", "\n"), method="solve", max_size=3, timeout=300
    )
    assert result.verdict in verdicts, result
    return result


def shipped(name):
    return es.derive(name, method="solve", max_size=3, timeout=300)[0]


def partitions(total, parts, most=None):
    if parts == 0:
        yield from [()] * (total == 0)
        return
    for first in range(min(total, total if most is None else most), math.ceil(total / parts) - 1, -1):
        yield from ((first, *rest) for rest in partitions(total - first, parts - 1, first))


def spreads(mass, size):
    """Every descending way to put a mass on some points, in halves of the even share."""
    return [[Fraction(mass) * units / (2 * size) for units in p] for p in partitions(2 * size, size)]


def with_mass(n, k, x):
    return [inside + outside for inside, outside in product(spreads(x, k), spreads(1 - x, n - k))]


def entropy(masses):
    return es.entropy(es.Dist(masses))


def best(choose, f, vectors):
    """Floats only rule out the vectors that are far from the best; the rest are compared exactly."""
    if f is not entropy:
        return choose(map(f, vectors))
    rough = [-sum(p * math.log2(p) for p in map(float, vector) if p) for vector in vectors]
    top = choose(rough)
    return choose(f(vector) for vector, value in zip(vectors, rough, strict=True) if abs(value - top) < 1e-6)


def squares(masses):
    return sum(p * p for p in masses)


def distance(masses):
    return sum(abs(p - Fraction(1, len(masses))) for p in masses) / 2


@pytest.mark.parametrize(
    ("goal", "f"),
    [
        ("minimize sum(p^2 for p in P)", squares),
        ("maximize sum(p^3 for p in P)", lambda masses: sum(p**3 for p in masses)),
        ("minimize TV(P, uniform(n))", distance),
        ("minimize max(P)", max),
    ],
)
def test_extremes_at_a_given_mass(goal, f):
    result = derived(f"{TARGET}; assume P(t) == x; {goal} keeping n, k, x")
    for (n, k), x in product(SIZES[:4], (Fraction(0), Fraction(1, 20), Fraction(3, 5))):
        assert result.at(n=n, k=k, x=x) == best(max if goal.startswith("max") else min, f, with_mass(n, k, x))


@pytest.mark.parametrize(("end", "choose"), [("ceiling", max), ("floor", min)])
def test_the_range_of_entropy(end, choose):
    result = shipped(f"derived_entropy_{end}")
    for (n, k), x in product(SIZES[:4], (Fraction(2, 7), Fraction(1))):
        value = result.at(n=n, k=k, x=x)
        assert value == best(choose, entropy, with_mass(n, k, x))
        extremal = result.extremal_at(n=n, k=k, x=x)
        assert (extremal["P"](extremal["t"]), len(extremal["t"]), es.entropy(extremal["P"])) == (x, k, value)


@pytest.mark.parametrize(("end", "choose"), [("ceiling", max), ("floor", min)])
@pytest.mark.parametrize("row", ["minimum", "no", "maximum"])
def test_table_1(row, end, choose):
    result = shipped(f"derived_{row}_bias_{end}")
    for n, k in SIZES[:4]:
        x = {"minimum": 0, "no": Fraction(k, n), "maximum": 1}[row]
        assert result.at(n=n, k=k) == best(choose, entropy, with_mass(n, k, x))


def test_an_inequality_gives_two_cases():
    result = derived(f"{TARGET}; assume P(t) >= x; minimize KL(P, uniform(n)) keeping n, k, x")
    assert len(result.extremal) == 2
    for (n, k), x in product([(10, 1), (10, 9)], (Fraction(1, 2), Fraction(19, 20))):
        vectors = [v for mass in {x, Fraction(k, n), 1} if mass >= x for v in with_mass(n, k, mass)]
        assert result.at(n=n, k=k, x=x) == real.log2(n) - best(max, entropy, vectors)


def test_a_cap_on_masses_gives_a_floor_and_a_region():
    lines = "given n in 2..; given x in (0, 1]; given P in dist(n); assume max(P) <= x"
    result = derived(f"{lines}; maximize sum(p^2 for p in P) keeping n, x")
    assert result.where == "x >= 1/n"
    for cap in (2, 3, 7, 11, 20):
        vectors = [[Fraction(units, 20) for units in p] for p in partitions(20, 10, cap)]
        assert result.at(n=10, x=Fraction(cap, 20)) == best(max, squares, vectors)
    with pytest.raises(es.InputError, match="only where"):
        result.at(n=10, x="1/20")


def vertices_and_more(n):
    grid = [[Fraction(units, 12) for units in p] for p in partitions(12, n)]
    return grid + [[Fraction(i < j, j) for i in range(n)] for j in range(1, n + 1)]


def test_the_slope_of_theorem_5_1():
    result = shipped("derived_bias_slope")
    for n, k in SIZES:
        pairs = [(sum(v[:k]) - Fraction(k, n), Fraction(k, n) - sum(v[-k:])) for v in vertices_and_more(n)]
        assert result.at(n=n, k=k) == max(top / bottom for top, bottom in pairs if bottom)


def test_an_order_statistic():
    result = derived(f"{MASSES}; maximize sorted(P)[k] keeping n, k")
    for n, k in SIZES:
        assert result.at(n=n, k=k) == max(sorted(vector)[k] for vector in vertices_and_more(n))


def test_a_best_constant_that_is_attained():
    ratio = "bias(P, t)^2 / sum((p - 1/n)^2 for p in P)"
    result = derived(
        f"{MASSES}; given t in subsets(n, k); assume bias(P, t) != 0; maximize {ratio} keeping n, k"
    )
    for n, k in SIZES[:4]:
        vectors = [(x, v) for x in (Fraction(1, 20), 1) for v in with_mass(n, k, x)]
        ratios = [(x - Fraction(k, n)) ** 2 / (squares(v) - Fraction(1, n)) for x, v in vectors]
        assert result.at(n=n, k=k) == max(ratios)


def test_a_best_constant_that_is_only_approached():
    result = shipped("derived_trade_off_constant")
    assert (result.outcome, result.at()) == ("approached", 2 / real.ln(2))
    for n, k in [(10, 1), (10, 5), (10, 9)]:
        x = Fraction(k, n) + Fraction(1, 1000)
        least = (real.log2(n) - best(max, entropy, with_mass(n, k, x))) * 1000**2
        assert least > result.at()
        assert (least < result.at() + Fraction(1, 1000)) == (2 * k == n)
    near = result.extremal_at(eps="1/1000")
    ratio = (real.log2(near["n"]) - es.entropy(near["P"])) / es.bias(near["P"], near["t"]) ** 2
    assert 0 < ratio - result.at() < Fraction(1, 1000)


def test_a_limit_in_two_sizes_at_once():
    lines = TARGET.replace("[0, 1]", "(0, 1)")
    result = derived(
        f"{lines}; assume P(t) == x; minimize sum(p^2 for p in P) keeping x", ("proved", "unknown")
    )
    assert (result.outcome, result.formula) == ("approached", "0")
    assert (result.verdict == "proved") == (result.support[1].verdict == "proved")
    assert squares(result.extremal_at(x="1/3", N=500)["P"]) == Fraction(1, 900)


@pytest.mark.parametrize(
    ("summand", "family", "keeping", "f"),
    [
        ("P(t)", "n, k", "n, k", lambda x, size, n: x),
        ("1 - P(t)", "n, k", "n, k", lambda x, size, n: 1 - x),
        ("bias(P, t)^2", "n, k", "n, k, P", lambda x, size, n: (x - Fraction(size, n)) ** 2),
        ("P(t)^3 - len(t) * P(t)", "n, k", "n, k, P", lambda x, size, n: x**3 - size * x),
        ("len(t)^2 * P(t)", "n", "n", lambda x, size, n: size**2 * x),
        ("P(t) * P(range(n) - t)", "n", "n, P", lambda x, size, n: x * (1 - x)),
        ("P(t) / (len(t) + 1)", "n", "n", lambda x, size, n: x / Fraction(size + 1)),
    ],
)
def test_sums_over_targets(summand, family, keeping, f):
    lines = "given n in 1..; given k in 0..n; given P in dist(n)"
    result = derived(f"{lines}; simplify sum({summand} for t in subsets({family})) keeping {keeping}")
    assert "subsets" not in result.formula
    for n, k in [(1, 0), (1, 1), (2, 2), (10, 0), (10, 10), *SIZES]:
        masses = [Fraction(2 * (i + 1), n * (n + 1)) for i in range(n)]
        targets = [t for size in ([k] if "k" in family else range(n + 1)) for t in combinations(masses, size)]
        assert result.at(n=n, k=k, P=masses) == sum(f(sum(t), len(t), n) for t in targets)


@pytest.mark.parametrize(
    ("domain", "inequality"),
    [
        ("(0, 1)", "2 * exp(-2 * b * a^2) <= c"),
        ("(0, 1)", "b <= (c - 1)/c * a"),
        ("(0, 1)", "(1 - b)^a <= c"),
        ("(0, 1)", "b / a < c"),
        ("[-2, 2]", "a * b <= c"),
        ("[-2, 2]", "b <= c - 2 * a^2"),
        ("[-2, 2]", "abs(a - b) > c"),
    ],
)
def test_an_inequality_turned_round(domain, inequality):
    lines = f"derive goal\ngiven a, b, c in {domain}\nsolve {inequality} for a"
    (result,) = es.derive(lines, grid=4, timeout=300)
    assert result.verdict == "checked"
    names = dict.fromkeys("abc", REAL)
    before, after = parse_expression(inequality, names), parse_expression(result.formula, names)
    values = [Fraction(i, 7) for i in (range(1, 7) if domain == "(0, 1)" else range(-12, 13, 3))]
    for point in (dict(zip("abc", each, strict=True)) for each in product(values, repeat=3)):
        assert evaluate(before, point) == evaluate(after, point)
    sides = [x.args for x in after.walk() if x.op in ("lt", "le", "gt", "ge") and "a" in x.free]
    assert sides
    assert all(repr(left) in ("a", "abs(a)") and "a" not in right.free for left, right in sides)
