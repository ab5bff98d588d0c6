"""The constants that choose between two ways to one answer, and values that force the rarer way."""

import random
from contextlib import ExitStack, contextmanager
from importlib import import_module

# Names are within exactsearch. A constant that is imported by name has a row for each module that uses it.
THRESHOLDS = {
    "engines.circuit.layers.LISTED_UP_TO": [0, 0, 2],
    "engines.enumeration.columns.LISTED_SUBSETS": [0],
    "engines.enumeration.columns.MAX_TABLE_BITS": [0],
    "engines.enumeration.columns.INT64_LIMIT": [1, 16, 1000],
    "engines.enumeration.enclosures.INT64_LIMIT": [1, 1 << 30],
    "engines.enumeration.grid.INT64_LIMIT": [1],
    "engines.enumeration.grid.BLOCK_CELLS": [1],
    "engines.enumeration.grid.SHARE_ROWS": [1, 2],
    "engines.enumeration.engine.SPLIT_CHOICES": [0, 1, 3],
    "engines.enumeration.engine.BLOCK_COLUMNS": [2, 7, 20],
    "engines.enumeration.engine.KEPT_NODES": [0],
    "engines.enumeration.assignments.TABULATED_BITS": [0, 2],
    "engines.circuit.symbolic.MAX_CASES": [2, 8],
    "engines.circuit.symbolic.KEPT_MEMBERS": [0],
    "engines.circuit.ground.MAX_REMEMBERED": [5],
    "engines.circuit.finite.FEW_CASES": [0, 4],
    "engines.circuit.finite.MANY_CASES": [0, 4],
    "engines.circuit.tallies.MAX_VALUES": [2, 8],
    "engines.circuit.tallies.MAX_PRODUCTS": [0],
    "engines.circuit.leaders.MAX_POINTS": [2],
    "engines.circuit.leaders.MAX_PAIRS": [1, 2],
    "engines.solve.smtlib.MAX_WEIGHT": [0],
    "engines.solve.engine.ALWAYS_LISTED": [0],
    "engines.solve.engine.LISTED_IF_CURVED": [0],
    "engines.solve.engine.MAX_NODES": [0],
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
            path, _, constant = name.rpartition(".")
            module = import_module(f"exactsearch.{path}")
            stack.callback(setattr, module, constant, getattr(module, constant))
            setattr(module, constant, value)
        yield
