from fractions import Fraction as F
from itertools import count

import pytest

import exactsearch as es
from exactsearch.kernel.evaluate.cases import points
from exactsearch.notation.reader import read_claims

TARGETS = "given n in 1..\ngiven k in 1..n\ngiven P in dist(n)"


def lemma_6_2(n, k, P):
    masses, p = [P(t) for t in es.targets(n, k)], F(k, n)
    return max(masses) <= 1 - (1 - p) / p * min(masses)


@pytest.mark.parametrize("options", [{}, {"grid": 12}, {"max_size": 5}])
def test_the_smallest_counterexample_is_found(options):
    result = es.check(lemma_6_2, TARGETS, timeout=600, **options)
    assert (result.name, result.verdict, result.rests_on) == ("lemma_6_2", "refuted", ["python"])
    assert result.witness == {"n": 3, "k": 2, "P": ["1/2", "1/2", "0"]}
    assert result.scope == {"n": [1, 3]}


def test_integers_rank_before_denominators():
    result = es.check(
        lambda k, x: (k, x) not in [(2, 0), (1, F(1, 6))], "given k in 0..3", "given x in [0, 1]", grid=6
    )
    assert result.witness == {"k": 1, "x": "1/6"}


@pytest.mark.parametrize(
    ("domains", "ranges"),
    [
        (TARGETS + "\nassume 2*k <= n", {"n": (1, 3)}),
        ("given n, m in 1..\ngiven A in dists(m, n)\nassume m < 3", {"n": (1, 3), "m": (1, 3)}),
        ("given n in 2..\ngiven t in subsets(n)\ngiven x in (0, len(t)]", {"n": (2, 3)}),
    ],
)
def test_each_case_of_the_grid_is_tried_once(domains, ranges):
    calls = []
    result = es.check(
        lambda **case: calls.append(tuple(case.values())) is None, domains, max_size=3, grid=4, timeout=600
    )
    plain = list(points(read_claims(f"claim c\n{domains}\nshow True")[0], ranges, 4))
    assert result.cases == len(calls) == len(set(calls)) == len(plain)
    assert (result.verdict, result.grid, result.proved_scope) == ("checked", 4, None)
    assert result.scope == result.sampled_scope == {name: list(ends) for name, ends in ranges.items()}


def test_scopes_and_grids():
    def check(*lines, **options):
        result = es.check(lambda: True, "given n in 1..", *lines, timeout=600, **options)
        return result.verdict, result.scope, result.grid, result.cases

    assert check("within n <= 4") == ("checked", {"n": [1, 4]}, None, 4)
    assert check("given P in dist(n)", "within n <= 2, grid 5") == ("checked", {"n": [1, 2]}, 5, 7)
    assert check("given P in dist(n)", size={"n": 2}) == ("checked", {"n": [2, 2]}, 12, 13)
    assert check("assume n > 9", max_size=3)[0] == "unknown"
    assert check(max_size=0)[0] == "unknown"
    assert "between -10 and 10" in es.check(lambda x: x < 11, "given x in [0, inf)", grid=1).reason


def test_values_arrive_in_pythons_own_forms():
    seen = {}
    domains = """
        given t in subsets(2, 2)
        given W in dist(subsets(1, 1))
        given A in dists(1, 1)
        given v in vectors({3}, 1, 1)
        given x in [1, 1]
        given s in tuples(1, 2)
    """
    es.check(lambda **case: seen.update(case) is None, domains, grid=1)
    assert seen == {
        "t": frozenset({0, 1}),
        "W": es.Dist({frozenset({0}): 1}),
        "A": (es.Dist([1]),),
        "v": {3: 1},
        "x": 1,
        "s": (0, 0),
    }
    assert type(seen["x"]) is F


def test_a_case_with_no_answer_blocks_checked_but_not_refuted():
    def undecided_at_2(n):
        if n == 2:
            raise es.Undecided("too close")
        return n < 5

    result = es.check(undecided_at_2, "given n in 1..", max_size=4)
    assert (result.verdict, result.reason) == ("unknown", 'no answer at {"n": 2}: too close')
    assert es.check(undecided_at_2, "given n in 1..").witness == {"n": 5}
    for lines in ("assume 1/(n - 2) > -9", "given x in [0, 1/abs(n - 2)]"):
        assert es.check(lambda: True, "given n in 1..", lines, max_size=3, grid=2).verdict == "unknown"


def test_when_time_is_up_only_what_was_finished_is_stated(monkeypatch):
    ticks, seen = count(), []
    monkeypatch.setattr("exactsearch.budget.monotonic", lambda: next(ticks))
    result = es.check(
        lambda t: seen.append(t) is None, "given n in 1..", "given t in subsets(n)", timeout=500
    )
    top = result.scope["n"][1]
    assert (result.verdict, result.cases) == ("checked", 2 ** (top + 1) - 2)
    assert result.cases <= len(seen) <= 2 ** (top + 2) - 2
    assert es.check(lambda: True, "given t in subsets(40)", timeout=500).verdict == "unknown"


def test_a_predicates_own_exception_is_kept_and_located():
    with pytest.raises(ZeroDivisionError) as caught:
        es.check(lambda n: F(1, n - 3) < 9, "given n in 1..")
    assert '{"n": 3}' in caught.value.__notes__[0]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((lambda n: None, "given n in 1.."), "return True or False"),
        ((lambda n: n, "given n in 1.."), "return True or False"),
        ((lambda size: True, "given n in 1.."), "'size'.*givens"),
        ((lambda n: True, "given n in 1..", "given P in dits(n)"), "<domains>:2:"),
        ((lambda n: True, "given n in 1..", "show n > 0"), "only `given`"),
        ((lambda n: True, "claim c", "given n in 1.."), "`claim` line"),
        ((lambda: True,), "domains as text"),
        (("given n in 1..", "given m in 1.."), "function first"),
    ],
)
def test_bad_input(arguments, message):
    with pytest.raises(es.InputError, match=message):
        es.check(*arguments)
