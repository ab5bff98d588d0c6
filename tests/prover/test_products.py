"""The search for multipliers, held to dividing every target by every monomial."""

import random
from collections import Counter

import pytest

from exactsearch.kernel.normalize import sets
from exactsearch.kernel.normalize.terms import ONE, ZERO, poly, times
from exactsearch.prover.products import Shifts, quotient


@pytest.mark.parametrize("seed", range(20))
def test_shifts_are_the_quotients_with_enough_votes(seed):
    rng = random.Random(seed)
    signed = [sets.variable(sets.domain("range", ZERO, poly(5)), name) for name in "xy"]
    positive = [sets.variable(sets.domain("range", ONE, poly(5)), name) for name in "ab"]

    def monomial():
        powers = [(x, rng.randint(0, 2)) for x in signed] + [(a, rng.randint(-1, 1)) for a in positive]
        return times((), tuple(powers))

    targets = {monomial() for _ in range(30)}
    shifts = Shifts(targets)
    for least in (0, 2, 2.5):
        sources = {monomial() for _ in range(6)}
        votes = Counter(quotient(target, m) for target in targets for m in sources)
        expected = {u for u, count in votes.items() if u is not None and count >= least}
        assert set(shifts.moving(sources, least)) == expected
        assert expected or least
