"""Each kind of domain: its shape, and that membership, the grid and random points agree."""

import random
from fractions import Fraction

import pytest

from exactsearch.derivation.samples import draw
from exactsearch.engines.samples import Sampler
from exactsearch.kernel.evaluate.evaluator import evaluate
from exactsearch.kernel.evaluate.extents import extent_of
from exactsearch.kernel.evaluate.values import Listed, indices_of
from exactsearch.notation.reader import read_claims

HALF = Fraction(1, 2)
# The domain, its rank, how many members it has on a grid of halves, and values that are no members.
DOMAINS = [
    ("-1..2", 0, 4, [3, HALF]),
    ("subsets(3, 2)", 0, 3, [Listed([0]), Listed([0, 3])]),
    ("(0, 3/2]", 0, 3, [0, 2]),
    ("dist({4, 6, 7})", 1, 6, [(1, 0), (1, 1, -1), (HALF, 0, 0)]),
    ("vectors(2, -1, 0)", 1, 9, [(0,), (0, 1)]),
    ("dists({3, 5}, 2)", 2, 9, [((1, 0),), ((1, 0), (1,)), ((1, 0), (1, 1))]),
]


def declared(text):
    (claim,) = read_claims(f"claim c\ngiven x in {text}\nshow True")
    (given,) = claim.givens
    return claim, given, list(map(evaluate, given.args))


@pytest.mark.parametrize(("text", "rank", "count", "outsiders"), DOMAINS, ids=[row[0] for row in DOMAINS])
def test_a_domain_agrees_with_itself(text, rank, count, outsiders):
    claim, given, values = declared(text)
    extent = extent_of(given.domain, values)
    grid = list(extent.on_grid(2))
    assert (given.domain.rank, len(set(grid)), len(grid)) == (rank, count, count)
    assert list(map(extent.admitted, grid)) == grid
    assert [extent.admitted(value) for value in outsiders] == [None] * len(outsiders)
    chance = random.Random(0)
    for style in ["low", "high", *["random"] * 20]:
        assert Sampler(claim, chance, 2).point({}, lambda _, style=style: style)["x"] in grid
        assert extent.admitted(draw(given, values, chance)) is not None


def test_a_member_takes_the_indices_of_its_domain():
    _, given, values = declared("dists({3, 5}, {7, 8})")
    rows = extent_of(given.domain, values).admitted(((1, 0), (0, 1)))
    assert [list(indices_of(x)) for x in (rows, *given.domain.rows(rows))] == [[3, 5], [7, 8], [7, 8]]


def test_a_size_is_listed_only_within_limits():
    _, given, values = declared("2..")
    assert list(extent_of(given.domain, values, (0, 4)).on_grid(1)) == [2, 3, 4]
    with pytest.raises(ValueError, match="must be limited"):
        extent_of(given.domain, values).on_grid(1)
