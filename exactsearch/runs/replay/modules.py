"""Whose code is whose."""

import sys
from collections.abc import Mapping
from functools import cache

from exactsearch.exact import draws


@cache
def is_users(module: object) -> bool:
    """Anything but Python's library, this package and what it is built on. So DEAP counts."""
    return draws.is_users(module)


def is_own(namespace: Mapping[str, object]) -> bool:
    """Whether these globals are of the user's own code, and not of an installed package."""
    file = str(namespace.get("__file__"))
    return is_users(namespace.get("__name__")) and "site-packages" not in file and "dist-packages" not in file


def is_own_class(kind: type) -> bool:
    module = sys.modules.get(kind.__module__)
    return is_own(vars(module) if module else {"__name__": kind.__module__})
