"""Foretell from random paths that a run will outgrow its limit. This decides nothing but a refusal."""

import math
import random
from collections import Counter
from collections.abc import Callable, Sequence
from typing import TypeAlias

from exactsearch.runs.protocol import State

# The ways on from a state, and the state that one of them leads to.
Ways: TypeAlias = Callable[[State], Sequence[int]]
Follow: TypeAlias = Callable[[State, int, random.Random], State]

_PATHS = 15
_DEPTH = 1000
_MEETINGS = 100


def too_many_histories(start: State, ways: Ways, follow: Follow, steps: int, limit: int) -> bool:
    """Knuth's estimate of the size of a tree.

    Each estimate is unbiased, so by Markov's inequality a run of half the limit is refused less than
    1 time in 10,000.
    """
    chance = random.Random(0)
    estimates = []
    for _ in range(_PATHS):
        state, width, count = start, 1, 1
        for _ in range(min(steps - 1, _DEPTH)):
            if count > 10 * limit or not (onward := ways(state)):
                break
            width *= len(onward)
            count += width
            state = follow(state, chance.choice(onward), chance)
        estimates.append(count)
    return min(estimates) > limit or sorted(estimates)[_PATHS // 2] > 10 * limit


def too_many_states(frontier: Sequence[State], ways: Ways, follow: Follow, steps: int, limit: int) -> bool:
    """The birthday test: independent walkers among at most `limit` states would often meet.

    Some 100 or more would land on another's state, whatever their law, and 45 or fewer do so less than
    1 time in 10,000,000. The test gives up once a step fails to spread them out.
    """
    chance = random.Random(0)
    count = math.isqrt(2 * _MEETINGS * limit)
    if 4 * count > limit:  # the search itself is as quick
        return False
    walkers = Counter(chance.choices(frontier, k=count))
    budget = 4 * limit
    for _ in range(min(steps, _DEPTH)):
        meetings = count - len(walkers)
        moved: Counter[State] = Counter()
        for state, together in walkers.items():
            onward = ways(state)
            budget -= len(onward) + 20
            if not onward or budget < 0 or len(onward) * count > 4 * limit:
                return False
            moved.update(follow(state, way, chance) for way in chance.choices(onward, k=together))
        walkers = moved
        if count - len(walkers) <= _MEETINGS // 2 - 5:
            return True
        if count - len(walkers) > 0.95 * meetings:
            break
    return False
