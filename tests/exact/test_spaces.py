"""A space that is not listed behaves as its listed twin does."""

import json
import pickle
import random
from fractions import Fraction
from itertools import product

import numpy as np
import pytest

import exactsearch as es
from exactsearch.exact.space import IntegerSpace, Space
from exactsearch.exact.strings import Strings

TWINS = [
    (Strings(2, 3), product((0, 1), repeat=3)),
    (Strings("cab", 2), product("cab", repeat=2)),
    (Strings(1, 4), [(0, 0, 0, 0)]),
    (IntegerSpace(range(9)), range(9)),
    (IntegerSpace(range(20, -7, -3)), range(20, -7, -3)),
]
STRANGERS = [None, "ab", "2", [0, 1, 1], (0, 1), (0, 1, 2), ([], 0, 0), 2.5, float("nan"), 99, np.zeros(3)]
DISGUISED = [2.0, True, np.int64(5), Fraction(8), (True, 0.0, np.int8(1))]


@pytest.mark.parametrize(("unlisted", "points"), TWINS)
def test_it_agrees_with_the_list(unlisted, points):
    listed = Space(points)
    assert unlisted == listed == unlisted == listed.points
    assert hash(unlisted) == hash(listed)
    assert (len(unlisted), list(unlisted)) == (len(listed), list(listed))
    assert [unlisted[i] for i in range(-len(listed), len(listed))] == 2 * list(listed)
    assert unlisted[::-2] == listed[::-2]
    assert unlisted + (0,) == (*listed, 0)  # noqa: RUF005
    assert [unlisted.index(x) for x in listed] == list(range(len(listed)))
    for point in [*listed, *STRANGERS, *DISGUISED]:
        assert unlisted.find(point) == listed.find(point)
    assert pickle.loads(pickle.dumps(unlisted)) == unlisted
    with pytest.raises(IndexError):
        unlisted[len(listed)]


def test_inclusion_agrees_with_sets():
    spaces = [Strings(letters, n) for letters in (2, 3, (1, 0), "ab") for n in (1, 2)]
    spaces += [IntegerSpace(range(a, b, step)) for a in (0, 2) for b in (9, 14) for step in (1, 2, 3)]
    spaces += [Space(space) for space in spaces]
    for first, second in product(spaces, repeat=2):
        assert first.includes(second) == (set(first) >= set(second))
        assert (first == second) == (list(first) == list(second))


def test_a_hundred_bits_are_never_listed():
    bits = es.algorithms.bit_strings(100)
    assert bits.size == 2**100
    assert bits[-1] == (1,) * 100
    assert bits.index((0,) * 98 + (1, 0)) == 2
    assert es.Target({bits[5]}, bits).baseline == es.Target({5}, 2**100).baseline == Fraction(1, 2**100)
    for listing in (list, set, len, es.Dist.uniform, es.targets, lambda space: space[1:]):
        with pytest.raises(es.TooLarge):
            listing(bits)


def test_a_few_bit_strings_are_a_plain_tuple():
    assert type(es.algorithms.bit_strings(3)) is tuple


def test_strings_that_can_be_listed_are_a_real_tuple():
    plain = tuple(product((0, 1), repeat=13))
    for strings in es.algorithms.bit_strings(13), es.learners.functions(13):
        assert isinstance(strings, tuple) and isinstance(Space.of(strings), Strings)
        assert (strings, hash(strings), strings[5:9], strings * 2) == (
            plain,
            hash(plain),
            plain[5:9],
            plain * 2,
        )
        assert strings + plain == plain + strings and json.dumps(strings) == json.dumps(plain)
        assert random.Random(0).sample(strings, 3) == random.Random(0).sample(plain, 3)
        assert Space.of(pickle.loads(pickle.dumps(strings))) == Space.of(type(strings)(plain)) == plain
