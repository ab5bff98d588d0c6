"""Fitted conditions are held to Python's own reading of them, at sizes that the fit has not seen."""

from itertools import product

import pytest

from exactsearch.budget import Budget
from exactsearch.probing.fit import integer_atoms
from exactsearch.probing.map import spread
from exactsearch.probing.repair import fit, predicate


def cells(axes, size):
    if axes == "n":
        return [(n,) for n in range(1, 3 * size)]
    if axes == "nk":
        return [(n, k) for n in range(1, size + 1) for k in range(n + 1)]
    return list(product(range(1, size + 1), repeat=len(axes)))


def python(condition, axes):
    code = compile(condition, "condition", "eval")
    return lambda cell: eval(code, dict(zip(axes, cell, strict=True)))


def fitted(truth, axes, size):
    seen = cells(axes, size)
    return fit(axes, [c for c in seen if truth(c)], [c for c in seen if not truth(c)], Budget())


@pytest.mark.parametrize(
    ("axes", "condition"),
    [
        ("n", "n <= 12"),
        ("n", "n != 3"),
        ("n", "n % 2 == 1"),
        ("n", "n % 4 in {0, 3}"),
        ("n", "n >= 5 or n == 1"),
        ("nk", "2*k <= n or k == n"),
        ("nk", "5*k < 2*n"),
        ("nk", "k == 0 or k == n"),
        ("nk", "k != 0 and n % k == 0"),
        ("nk", "k*k <= n"),
        ("nk", "2**k <= n"),
        ("nmk", "m + k <= n + 1"),
    ],
)
def test_a_simple_condition_comes_back_as_it_was_written(axes, condition):
    assert fitted(python(condition, axes), axes, 6 if len(axes) == 3 else 11) == condition


@pytest.mark.parametrize(
    ("axes", "condition"),
    [
        ("nk", "abs(n - 2*k) <= 1"),
        ("nk", "k % 2 == n % 2"),
        ("nk", "min(k, n - k) <= 1"),
        ("nk", "(n % 2 == 0 and k % 2 == 1) or k == n"),
        ("nk", "(k <= 2 and n >= 6) or (k >= n - 1 and n % 2 == 0)"),
        ("nm", "m % n == 0 or n % m == 0"),
        ("nm", "n*m >= n + m"),
        ("nmk", "k <= min(m, n - m)"),
    ],
)
def test_a_fit_stays_right_at_larger_sizes(axes, condition):
    truth = python(condition, axes)
    found = python(fitted(truth, axes, 7 if len(axes) == 3 else 12), axes)
    assert all(found(cell) == truth(cell) for cell in cells(axes, 25))


def test_the_primes_have_no_short_condition():
    assert fitted(lambda cell: all(cell[0] % d for d in range(2, cell[0])), "n", 60) is None


def test_each_atom_is_true_just_where_its_text_is():
    seen = [(n, k) for n in range(-1, 4) for k in range(4)]
    atoms = list(integer_atoms(dict(zip("nk", zip(*seen, strict=True), strict=True))))
    assert len(atoms) > 1000
    for number, atom in enumerate(atoms):
        wanted = [bool(atom.points >> i & 1) for i in range(len(seen))]
        assert list(map(python(atom.text, "nk"), seen)) == wanted, atom.text
        if number % 40 == 0 or "%" in atom.text:
            assert list(map(predicate(atom.text, "nk"), seen)) == wanted, atom.text


def test_thinning_keeps_both_ends_of_a_range_too_long_to_list():
    picks = spread(range(10**30), 12)
    assert (len(set(picks)), picks[:3], picks[-1]) == (12, [0, 1, 2], 10**30 - 1)
    assert spread([4, 5], 12) == [4, 5]
