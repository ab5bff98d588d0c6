"""The two ways to write an algorithm, brought to one form."""

import numbers
from collections import defaultdict
from collections.abc import Callable, Mapping, Sized
from typing import Any, Literal, Protocol, TypeAlias

from exactsearch.errors import InputError
from exactsearch.exact import values
from exactsearch.exact.space import Point, Space, brief
from exactsearch.exact.symbolic import is_symbolic

State: TypeAlias = Any
Score: TypeAlias = Literal["query", "current", "best"]
Keep: TypeAlias = Literal["first", "last"]


class Stateful(Protocol):
    """States are hashable. `start` and `update` may instead return a dict of states and probabilities."""

    def start(self, info: Any, /) -> State: ...

    def propose(self, state: State, /) -> Any: ...

    def update(self, state: State, point: Point, value: Any, /) -> State: ...


def choose(name: str, given: object, *options: str) -> None:
    if given not in options:
        raise InputError(f"{name} is {brief(given)}: give {' or '.join(map(repr, options))}")


def for_each_state(outcome: State, function: Callable[[State], State]) -> State:
    """Apply a one-to-one function to a state, or to each state of a random outcome."""
    if isinstance(outcome, dict):
        return {function(state): chance for state, chance in outcome.items()}
    return function(outcome)


def comparable(value: Any) -> Any:
    """A resource's value, for an algorithm that seeks the greatest. SymPy's own order would miss ties."""
    if value is None or (isinstance(value, numbers.Real) and value != value):
        raise InputError(
            f"the value {value} cannot be ranked: give a `resource` with a number for each point"
        )
    if not is_symbolic(value):
        return value
    if is_symbolic(exact := values.read(value)):
        raise InputError(f"the value {value} cannot be ranked exactly: use rationals, roots, logs and exp")
    return exact


class Maximiser:
    """An algorithm that ranks the values that it sees. `run` makes each `comparable`, once."""


class _History:
    """Compared by identity: no two histories of a run are equal, and values need not be hashable."""

    __slots__ = ("pairs",)

    def __init__(self, pairs: tuple[tuple[Point, Any], ...]) -> None:
        self.pairs = pairs


class FromHistory:
    """A function of the history, as an algorithm whose state is the history. It has no use for `info`."""

    def __init__(self, function: Callable[[Any], Any]) -> None:
        self.function = function

    def start(self, info: Any) -> _History:
        return _History(())

    def propose(self, state: _History) -> Any:
        return self.function(state.pairs)

    def update(self, state: _History, point: Point, value: Any) -> _History:
        return _History((*state.pairs, (point, value)))


class BestSoFar:
    """The same algorithm, whose current point is the one of greatest value that it has queried."""

    def __init__(self, algorithm: Stateful, keep: Keep) -> None:
        self.algorithm, self.keep = algorithm, keep

    def start(self, info: Any) -> State:
        return for_each_state(self.algorithm.start(info), lambda inner: (inner, None))

    def propose(self, state: State) -> Any:
        return self.algorithm.propose(state[0])

    def update(self, state: State, point: Point, value: Any) -> State:
        (inner, best), rank = state, comparable(value)
        if best is None or rank > best[1] or (self.keep == "last" and rank == best[1]):
            best = point, rank
        return for_each_state(self.algorithm.update(inner, point, value), lambda after: (after, best))

    def current(self, state: State) -> Point:
        return state[1][0]


def stateful(algorithm: Any) -> Stateful:
    methods = ("start", "propose", "update")
    missing = [name for name in methods if not callable(getattr(algorithm, name, None))]
    if not missing and isinstance(algorithm, type):
        raise InputError(f"the algorithm is a class: give an instance of it, {algorithm.__name__}()")
    if not missing:
        return algorithm  # type: ignore[no-any-return]
    if callable(algorithm):
        return FromHistory(algorithm)
    raise InputError(
        f"the algorithm has no {' and no '.join(missing)}: give a function of the history, or an object "
        "with start(info), propose(state) and update(state, point, value)"
    )


def oracle(resource: Any, space: Space, what: str = "resource") -> Callable[[Point], Any]:
    """A resource as a function of the point. A sequence lists the values in the order of the space."""
    if hasattr(resource, "items") and not isinstance(resource, Mapping):  # a Dist or a Series has labels
        resource = dict(resource.items())
    if callable(resource):
        return resource  # type: ignore[no-any-return]
    if resource is None:
        return lambda point: None
    if not isinstance(resource, Mapping):
        if (
            not isinstance(resource, Sized)
            or not hasattr(resource, "__getitem__")
            or len(resource) != len(space)
        ):
            raise InputError(
                f"the {what} {brief(resource)} does not evaluate the {len(space)} points: give a "
                "function, a mapping from points to values, or a sequence with one value for each point"
            )
        entries: Any = resource.tolist() if hasattr(resource, "tolist") else resource
        resource = dict(zip(space, entries, strict=True))
    if isinstance(resource, defaultdict) and resource.default_factory:
        # It keeps what it makes, so once it is full it is one fixed resource, even if it draws the values.
        resource = {point: resource[point] for point in space}

    def look_up(point: Point) -> Any:
        try:
            return resource[point]
        except KeyError:
            raise InputError(f"the {what} has no value for the point {brief(point)}: add one") from None

    return look_up
