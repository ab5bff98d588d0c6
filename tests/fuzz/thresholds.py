"""The constants that choose between two ways to one answer, and values that force the rarer way."""

import random
from contextlib import ExitStack, contextmanager
from unittest.mock import patch

# Names are within exactsearch. A constant that is imported by name has a row for each module that uses it.
THRESHOLDS = {
    "engines.layers.LISTED_UP_TO": [0, 0, 2],
    "engines.columns.LISTED_SUBSETS": [0],
    "engines.columns.MAX_TABLE_BITS": [0],
    "engines.columns.INT64_LIMIT": [1, 16, 1000],
    "engines.enclosures.INT64_LIMIT": [1, 1 << 30],
    "engines.grid.INT64_LIMIT": [1],
    "engines.grid.BLOCK_CELLS": [1],
    "engines.grid.SHARE_ROWS": [1, 2],
    "engines.enumeration.SPLIT_CHOICES": [0, 1, 3],
    "engines.enumeration.BLOCK_COLUMNS": [2, 7, 20],
    "engines.enumeration.KEPT_NODES": [0],
    "engines.assignments.TABULATED_BITS": [0, 2],
    "engines.symbolic.MAX_CASES": [2, 8],
    "engines.symbolic.KEPT_MEMBERS": [0],
    "engines.ground.MAX_REMEMBERED": [5],
    "engines.finite.FEW_CASES": [0, 4],
    "engines.finite.MANY_CASES": [0, 4],
    "engines.tallies.MAX_VALUES": [2, 8],
    "engines.tallies.MAX_PRODUCTS": [0],
    "engines.leaders.MAX_POINTS": [2],
    "engines.leaders.MAX_PAIRS": [1, 2],
    "engines.smtlib.MAX_WEIGHT": [0],
    "engines.solve.ALWAYS_LISTED": [0],
    "engines.solve.LISTED_IF_CURVED": [0],
    "engines.solve.MAX_NODES": [0],
}


def pick_thresholds(rng):
    """None for half of the claims, and about half of them for the rest."""
    if rng.random() < 0.5:
        return {}
    # Each has a generator of its own, so that a new row changes nothing else about a seed.
    salt = rng.random()
    own = {name: random.Random(f"{salt} {name}") for name in THRESHOLDS}
    return {name: own[name].choice(values) for name, values in THRESHOLDS.items() if own[name].random() < 0.5}


@contextmanager
def lowered(thresholds):
    """Raises `AttributeError` for a name that the package does not have."""
    with ExitStack() as stack:
        for name, value in thresholds.items():
            stack.enter_context(patch(f"exactsearch.{name}", value))
        yield
