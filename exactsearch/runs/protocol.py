"""The ways to write an algorithm, brought to one form."""

import numbers
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Mapping, Sized
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from fractions import Fraction
from types import FunctionType
from typing import Any, Literal, NamedTuple, Protocol, TypeAlias

from exactsearch.errors import InputError
from exactsearch.exact import values
from exactsearch.exact.dist import Dist
from exactsearch.exact.draws import RETURN_THE_LAW
from exactsearch.exact.space import Point, Space, brief
from exactsearch.exact.symbolic import is_symbolic
from exactsearch.exact.values import Value
from exactsearch.runs.bits import Bits

State: TypeAlias = Any
Score: TypeAlias = Literal["query", "current", "best"]
Keep: TypeAlias = Literal["first", "last"]


class Stateful(Protocol):
    """States are hashable. `start` and `update` may instead return a dict of states and probabilities."""

    def start(self, info: Any, /) -> State: ...

    def propose(self, state: State, /) -> Any: ...

    def update(self, state: State, point: Point, value: Any, /) -> State: ...


@dataclass
class Form:
    """What exploring an algorithm needs to know of how it is written. A program's changes as it runs."""

    merges: bool  # whether two histories may share a state
    advice: str  # for a run with too many states
    no_draws: str = f"{RETURN_THE_LAW}, or use es.program"
    work: int = 0  # what has been spent beyond the states themselves, in the units of `limit`
    readings: dict[float, Fraction] = field(default_factory=dict)  # of floats, as fractions


def form_of(algorithm: Stateful) -> Form:
    if isinstance(algorithm, FromHistory):
        return Form(
            merges=False,
            advice="Write the algorithm in the stateful form, as an object with start(info), propose(state) "
            "and update(state, point, value): equal states are merged, so long runs stay cheap",
        )
    if isinstance(algorithm, Symmetric):
        return Form(
            merges=True,
            advice="Here only equal states are merged. They can be lumped if the resource is one of "
            "es.problems that depends just on the number of ones",
        )
    return Form(
        merges=True,
        advice="Keep less in the state, and make it a tuple or give it __eq__: only equal states are merged",
    )


class Replayed(ABC):
    """An algorithm that takes the stateful form anew for each run."""

    @abstractmethod
    def execution(self, info: Any, limit: int) -> AbstractContextManager[tuple[Stateful, Form]]: ...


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


class Symmetric(ABC):
    """An algorithm that may know itself to treat all the bits of a string alike."""

    space: Space

    @abstractmethod
    def on_ones(self, bits: Bits) -> Stateful | None:
        """The algorithm that queries just the numbers of ones, if those are all that matter to this one."""


class Noise(NamedTuple):
    """What a noisy resource answers: each query draws one of these values afresh."""

    chances: list[tuple[Any, Value]]

    def __repr__(self) -> str:
        return f"<one of {brief([value for value, _ in self.chances])}>"


def evaluator(resource: Callable[[Point], Any], *, ranked: bool) -> Callable[[Point], Any]:
    """The resource as an algorithm meets it. If its values are `ranked`, each is made `comparable`."""

    def seen(value: Any) -> Any:
        return comparable(value) if ranked else value

    def evaluate(point: Point) -> Any:
        answer = resource(point)
        if isinstance(answer, Dist):
            return Noise([(seen(value), answer[value]) for value in answer.support])
        return seen(answer)

    return evaluate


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


def _needs_two_arguments(function: object) -> bool:
    if not isinstance(function, FunctionType):
        return False
    return function.__code__.co_argcount - len(function.__defaults__ or ()) == 2


def stateful(algorithm: Any) -> Stateful:
    methods = ("start", "propose", "update")
    missing = [name for name in methods if not callable(getattr(algorithm, name, None))]
    if not missing and isinstance(algorithm, type):
        raise InputError(f"the algorithm is a class: give an instance of it, {algorithm.__name__}()")
    if not missing:
        return algorithm  # type: ignore[no-any-return]
    if callable(algorithm):
        if _needs_two_arguments(algorithm):
            raise InputError(
                "the algorithm needs two arguments, but a function of the history gets one: for "
                "fn(f, rng), give es.program(fn)"
            )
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
