"""The exact distribution of what a randomised function returns."""

from collections.abc import Callable, Hashable, Iterator, Mapping, MutableSequence, Set
from contextlib import suppress
from fractions import Fraction
from inspect import isasyncgenfunction, iscoroutinefunction, isgeneratorfunction, signature
from typing import Any

from exactsearch.errors import InputError
from exactsearch.exact import values
from exactsearch.exact.dist import Dist
from exactsearch.exact.draws import no_draws
from exactsearch.exact.space import GuessedSpace, Points, brief
from exactsearch.exact.values import Value
from exactsearch.runs.replay.generator import RNG, ExactRandom
from exactsearch.runs.replay.takeover import taken_over
from exactsearch.runs.replay.tape import running
from exactsearch.runs.replay.tree import Replayer
from exactsearch.runs.setting import MAX_STATES

USE_RNG = "draw from `rng` or the random module, and not from a generator of its own"
_RECHECKS = 32
_PLAIN = frozenset({int, bool, str})


class Outcomes(Dist):
    """`readings` has each float that was read as a fraction which it does not equal."""

    readings: Mapping[float, Fraction]


def with_readings(P: Dist, readings: Mapping[float, Fraction]) -> Outcomes:
    result = Outcomes(P, P.space)
    object.__setattr__(result, "readings", readings)
    return result


def as_point(x: Any) -> Hashable:
    """Lists and arrays become tuples, sets frozensets, and NumPy's scalars Python's."""
    if hasattr(x, "tolist"):
        x = x.tolist()
    if isinstance(x, tuple | MutableSequence):
        items = tuple(x if _PLAIN.issuperset(map(type, x)) else map(as_point, x))
        return x._make(items) if hasattr(x, "_make") else items
    if isinstance(x, Set):
        return frozenset(map(as_point, x))
    if isinstance(x, Iterator | Mapping) or not isinstance(x, Hashable) or x != x:
        running().refuse(f"{brief(x)} cannot be a point: give a number, a text, or a tuple or list of them")
    hash(x)  # which a random number refuses
    return x


def require_function(function: Any, *parameters: str) -> None:
    call = f"fn({', '.join(parameters)})"
    if not callable(function):
        raise InputError(f"{brief(function)} is no function: give one that is called as {call}")
    if isgeneratorfunction(function) or iscoroutinefunction(function) or isasyncgenfunction(function):
        raise InputError(f"the function has `yield` or `async`, so {call} runs nothing: give a plain one")
    try:
        with suppress(ValueError):  # a built-in function may have no signature
            signature(function).bind(*parameters)
    except TypeError:
        raise InputError(f"the function cannot be called as {call}: give it just those parameters") from None


def outcomes(
    fn: Callable[[ExactRandom], Any], *, space: Points | None = None, limit: int = MAX_STATES
) -> Dist:
    """The exact distribution of `fn(rng)`, found by replaying it along every choice.

    `rng` has the discrete methods of `random.Random` and of NumPy's `Generator`. `space` names all the
    points, for measures that depend on how many there are.
    """
    require_function(fn, "rng")
    limit = values.whole(limit, "limit", 1)
    with taken_over([fn]), no_draws("the function", USE_RNG, fn):
        replayer = Replayer(lambda: as_point(fn(RNG)), limit)
        branches = replayer.branches(())
        replayer.recheck(branches[0], _RECHECKS)
    terms: dict[Any, list[Value]] = {}
    for branch in branches:
        terms.setdefault(branch.halt.what, []).append(branch.chance)
    points = list(terms)
    with suppress(TypeError):
        points = sorted(points)
    masses = {point: values.total(terms[point]) for point in points}
    return with_readings(
        Dist(masses, GuessedSpace(points) if space is None else space), replayer.floats.readings
    )
