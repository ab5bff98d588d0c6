import math
from fractions import Fraction as F
from itertools import chain, combinations, permutations

import pytest

import exactsearch as es
from exactsearch import nfl


def subsets(members):
    return chain.from_iterable(combinations(members, size) for size in range(len(members) + 1))


def test_theorem_1_for_real_algorithms():
    family, resources = es.closure([{0}, {0, 1, 2}], 4), [[0, 1, 1, 2], [3, 0, 1, 1]]
    algorithms = [es.algorithms.hill_climber(4, ties="move"), es.algorithms.genetic(4, ties="stay")]
    for metric in (es.per_query, es.final_query):
        closed, lopsided = (
            {nfl.total_success(a, 4, targets, resources, steps=3, metric=metric) for a in algorithms}
            for targets in (family, [{0}, {0, 1}])
        )
        assert closed == {8}
        assert len(lopsided) == 2


@pytest.mark.parametrize(("n", "balanced", "closed"), [(1, 2, 2), (2, 4, 4), (3, 20, 8), (4, 880, 16)])
def test_closure_is_enough_but_not_needed(n, balanced, closed):
    tied = [family for family in subsets(es.targets(n)[1:]) if nfl.separate(family, n) is None]
    assert len(tied) == balanced
    assert sum(es.is_closed(family, n) for family in tied) == closed


def test_where_the_sums_can_differ_two_algorithms_show_it():
    for family in subsets(es.targets(3)[1:]):
        if pair := nfl.separate(family, 3):
            most, least = (nfl.total_success(a, 3, family, [None], steps=2) for a in pair)
            assert most > least


@pytest.mark.parametrize(
    ("points", "outputs", "count"), [(1, 2, 1), (2, 3, 2), (3, 2, 12), (3, 3, 24), (4, 2, 576)]
)
def test_every_algorithm_that_never_revisits_sees_every_trace_once(points, outputs, count):
    algorithms, everything = nfl.algorithms(points, outputs), nfl.functions(points, outputs)
    assert len(set(algorithms)) == count
    for algorithm in algorithms[:: 1 + count // 30]:
        assert nfl.traces(algorithm, everything, steps=points) == es.Dist.uniform(everything)


@pytest.mark.parametrize(("points", "outputs"), [(1, 3), (2, 2), (2, 3), (3, 2), (3, 3), (4, 2), (6, 2)])
def test_the_number_of_closed_sets(points, outputs):
    found = set(nfl.closed_sets(points, outputs))
    assert len(found) == 2 ** math.comb(points + outputs - 1, points) - 1
    assert all(map(nfl.is_closed, found))


def test_there_is_a_free_lunch_just_where_a_set_is_not_closed():
    algorithms, closed = nfl.algorithms(3, 2), set(nfl.closed_sets(3, 2))
    for chosen in filter(None, subsets(nfl.functions(3, 2))):
        by_definition = all(g in chosen for f in chosen for g in permutations(f))
        assert nfl.is_closed(chosen) == by_definition == (frozenset(chosen) in closed)
        lunch = nfl.free_lunch(chosen)
        if by_definition:
            assert lunch is None
            assert len({nfl.traces(a, chosen, steps=3) for a in algorithms}) == 1
        else:
            seen = [dict(nfl.traces(a, chosen, steps=len(lunch.trace)).items()) for a in lunch[:2]]
            assert tuple(P.get(lunch.trace, 0) for P in seen) == lunch.chances
            assert lunch.chances[0] > lunch.chances[1]


def test_distributions_over_functions():
    even = es.Dist({(0, 0): "1/2", (0, 1): "1/4", (1, 0): "1/4", (1, 1): 0})
    uneven = {(0, 1): "1/3", (1, 0): "2/3"}
    assert nfl.is_closed(even)
    assert not nfl.is_closed(uneven)
    assert nfl.free_lunch(uneven, "ab").chances == (F(2, 3), F(1, 3))
    assert nfl.is_closed([{"a": 0, "b": 1}, {"b": 0, "a": 1}])
    assert not nfl.is_closed([abs], [-1, 0, 1])


def test_revisiting_is_a_way_to_do_worse():
    everything = nfl.functions(3, 2)
    best = [
        nfl.traces(algorithm, everything, steps=2).mean(max)
        for algorithm in (es.algorithms.uniform(3), es.algorithms.without_replacement(3))
    ]
    assert best == [F(2, 3), F(3, 4)]


def test_too_many_algorithms_are_refused():
    with pytest.raises(es.TooLarge):
        nfl.algorithms(9, 9)
