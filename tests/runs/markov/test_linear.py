"""Solving by parts and by classes agrees with one dense solve."""

import random
from fractions import Fraction

import pytest
import sympy

from exactsearch.runs.markov import linear
from exactsearch.runs.markov.visits import expected_visits
from exactsearch.runs.rings import IntegerRing


def random_rows(seed, size):
    chance = random.Random(seed)
    return [
        {chance.randrange(size): chance.randint(1, 2) for _ in range(chance.randrange(3))}
        for _ in range(size)
    ]


@pytest.mark.parametrize("seed", range(30))
def test_the_parts_are_those_of_the_transitive_closure(seed):
    rows = random_rows(seed, 12)
    reach = [{i, *row} for i, row in enumerate(rows)]
    for _ in range(4):
        reach = [set().union(*(reach[j] for j in own)) for own in reach]
    parts = linear.components(rows)
    assert sorted(i for part in parts for i in part) == list(range(12))
    done = set()
    for part in parts:
        done.update(part)
        assert set(part) == {j for j in reach[part[0]] if part[0] in reach[j]}
        assert reach[part[0]] <= done


@pytest.mark.parametrize("solve", [linear.solve, linear.solve_lumped])
@pytest.mark.parametrize("seed", range(30))
def test_the_solution_satisfies_the_equations(solve, seed):
    rows = random_rows(seed, 14)
    constants = [i % 2 for i in range(14)]
    tops, below = solve(IntegerRing(), linear.Equations(rows, [5] * 14), constants, 1000)
    x = [Fraction(int(top), int(below)) for top in tops]
    for i, row in enumerate(rows):
        assert 5 * x[i] == constants[i] + sum(weight * x[j] for j, weight in row.items())


def test_visits_with_two_parameters_agree_with_sympy():
    r, s = sympy.symbols("r s")
    rows = [{1: r, 2: s / (1 + s)}, {0: 1 - r, 2: r * s}, {1: s, 2: Fraction(1, 3)}]
    inverse = (sympy.eye(3) - sympy.Matrix(3, 3, lambda i, j: rows[i].get(j, 0))).inv()
    assert [sympy.cancel(x - inverse[0, j]) for j, x in enumerate(expected_visits(rows, 1000))] == [0, 0, 0]
