"""The state of a running function as a hashable value, so that two visits to a loop can be compared.

Equal snapshots must mean equal futures. So a snapshot has every variable that may yet be read, all that
can be reached from it, and which of those objects are one and the same.
"""

import enum
import io
import numbers
import sys
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping
from fractions import Fraction
from functools import cache, lru_cache
from types import CellType, CodeType, FrameType, FunctionType, ModuleType
from typing import Any, NamedTuple, TypeAlias

from exactsearch.errors import InputError
from exactsearch.exact.draws import names_in
from exactsearch.exact.real import Real
from exactsearch.exact.space import Listed, Space
from exactsearch.runs.replay.bytecode import layout
from exactsearch.runs.replay.generator import ExactRandom
from exactsearch.runs.replay.modules import is_own, is_own_class
from exactsearch.runs.replay.takeover import StandIn
from exactsearch.runs.replay.uniform import Uniform

Variables: TypeAlias = tuple[tuple[str, Hashable], ...]

_MAX_CALLS = 40
_PLAIN = frozenset({type(None), bool, int, float, str, bytes, range, Fraction})
_UNCHANGING = (numbers.Number, enum.Enum, Real, Space, Listed, ExactRandom, StandIn, CodeType, io.IOBase)


class Hidden(Exception):
    """A variable holds something whose state cannot be read, such as a Python generator."""


class Snapshot(NamedTuple):
    """`place` is where each call in progress stands."""

    place: tuple[tuple[CodeType, int], ...]
    marked: Hashable
    variables: Variables


@cache
def _is_unchanging(kind: type) -> bool:
    return issubclass(kind, _UNCHANGING) or hasattr(kind, "free_symbols") or kind.__name__ == "bool"


@lru_cache(maxsize=4096)
def _global_names(code: CodeType) -> list[str]:
    return sorted(names_in(code))


class _Freezer:
    def __init__(self, ignored: Collection[str]) -> None:
        self.ignored = ignored
        # Each mutable object's number. Holding the object keeps its id its own.
        self.seen: dict[int, tuple[int, object]] = {}

    def freeze(self, x: Any) -> Hashable:
        kind = type(x)
        if kind in _PLAIN or _is_unchanging(kind):  # type: ignore[arg-type]
            return x  # type: ignore[no-any-return]
        if kind is tuple:
            return "tuple", self.each(x)
        if isinstance(x, ModuleType):
            return "module", x.__name__
        if id(x) in self.seen:
            return "the same as", self.seen[id(x)][0]
        self.seen[id(x)] = len(self.seen), x
        return kind.__name__, self._contents(x)

    def each(self, items: Collection[Any]) -> tuple[Hashable, ...]:
        return tuple(items if _PLAIN.issuperset(map(type, items)) else map(self.freeze, items))

    def named(self, namespace: Mapping[str, Any], names: Iterable[str]) -> Variables:
        kept = [name for name in names if name in namespace and name not in self.ignored]
        return tuple((name, self._variable(name, namespace[name])) for name in kept)

    def _variable(self, name: str, value: object) -> Hashable:
        try:
            return self.freeze(value)
        except (Hidden, RecursionError):
            raise Hidden(name) from None

    def globals_of(self, code: CodeType, namespace: dict[str, Any]) -> Variables:
        """An installed package is taken to keep no state in its globals."""
        if not is_own(namespace):
            return ()
        names = _global_names(code)
        variables = self.named(namespace, names)
        for name in names:
            module = namespace.get(name, sys.modules.get(name))  # it may be imported inside the function
            if isinstance(module, ModuleType) and is_own(vars(module)):
                variables += self.named(vars(module), names)
        return variables

    def _contents(self, x: Any) -> Hashable:
        kind = type(x)
        if kind is list or kind is set or kind is frozenset:  # equal sets may differ in their order
            return self.each(x)
        if kind is dict:
            keys = [key for key in x if not (type(key) is str and key in self.ignored)]
            return self.each(keys), self.each([x[key] for key in keys])
        if kind is FunctionType:
            return self._function(x)
        if isinstance(x, type):
            return self._class(x)
        if isinstance(x, staticmethod | classmethod | property):
            return self.freeze(x.fget if isinstance(x, property) else x.__func__)
        if kind is Uniform:
            return self.each(x.knowledge())
        if kind.__name__ == "ndarray":
            return self._array(x)
        return self._pickled(x)

    def _function(self, function: FunctionType) -> Hashable:
        code = function.__code__
        cells = zip(code.co_freevars, function.__closure__ or (), strict=True)
        closure = {name: cell.cell_contents for name, cell in cells if cell != CellType()}
        extras = self.each([function.__defaults__, function.__kwdefaults__, vars(function) or None])
        return code, self.named(closure, closure), extras, self.globals_of(code, function.__globals__)

    def _class(self, kind: type) -> Hashable:
        if not is_own_class(kind):
            return kind.__module__, kind.__qualname__
        attributes = vars(kind)
        names = [
            name
            for name, value in attributes.items()
            if not name.startswith(("__", "_abc_")) or isinstance(value, FunctionType)
        ]
        return kind.__qualname__, self.named(attributes, names), self.each(kind.__bases__)

    def _array(self, array: Any) -> Hashable:
        items = self.each(array.ravel().tolist())
        if type(array.base) is not type(array):
            return array.shape, array.dtype.str, items
        offset = array.ctypes.data - array.base.ctypes.data  # a view changes with its base
        return array.shape, array.dtype.str, items, offset, array.strides, self.freeze(array.base)

    def _pickled(self, x: Any) -> Hashable:
        """Any other object is what `pickle` would save of it."""
        try:
            recipe = x.__reduce_ex__(4)
        except Exception:
            if isinstance(x, Iterable):
                raise Hidden from None
            return self.freeze(getattr(x, "__dict__", None))  # such as a lock
        if isinstance(recipe, str):
            return recipe
        maker, arguments, *rest = recipe
        state = [tuple(part) if isinstance(part, Iterator) else part for part in rest]
        own = getattr(x, "__dict__", None) if hasattr(x, "__getstate__") and not any(rest[:1]) else None
        return (
            getattr(maker, "__qualname__", None),
            self.freeze(arguments),
            self.each(state),
            self.freeze(own),
        )


def _live(frame: FrameType, variables: Mapping[str, object], *, returns: bool) -> set[str]:
    code = layout(frame.f_code)
    live = code.live(frame.f_lasti, counts=True, returns=returns)
    counters = live - code.live(frame.f_lasti, counts=False, returns=returns)
    return {name for name in live if name not in counters or not isinstance(variables.get(name), int)}


def at_loop(frames: list[FrameType]) -> Snapshot | None:
    """The state at the head of a `while` loop, or None if it cannot be read.

    It is to be compared only within one stay in that loop, during which the outer calls stand still.
    """
    freezer = _Freezer(())
    variables: Variables = ()
    try:
        for frame in frames:
            own = frame.f_locals
            variables += freezer.named(
                own, sorted(_live(frame, own, returns=True) if frame is frames[0] else own)
            )
            variables += freezer.globals_of(frame.f_code, frame.f_globals)
    except Hidden:
        return None
    return Snapshot((), None, variables)


def _loop_counters(frame: FrameType) -> set[str]:
    """A `for` loop's iterator is in no variable, so its place has to be read from those that there are."""
    counters: set[str] = set()
    for loop in layout(frame.f_code).for_loops:
        if frame.f_lasti in loop.body:
            if loop.counters is None:
                raise InputError(
                    f"the mark is inside the `for` loop of line {loop.line}, and what is left of that loop "
                    "cannot be seen: make it a `while` loop, or one over a range whose variable and bounds "
                    "its body does not set"
                )
            counters |= loop.counters
    return counters


def at_mark(frames: list[FrameType], marked: object, ignored: Collection[str]) -> Snapshot:
    """What the user marked, and whatever else the program may yet read."""
    if len(frames) > _MAX_CALLS:
        raise InputError(
            f"the mark is {len(frames)} calls deep, and each call is part of the state: use a loop"
        )
    freezer = _Freezer(ignored)
    variables: Variables = ()
    is_used = False  # whether anything reads the frame's result: nothing reads the program's own
    try:
        state = _Freezer(ignored).freeze(marked)
        for frame in reversed(frames):
            own, code = frame.f_locals, layout(frame.f_code)
            names = _live(frame, own, returns=is_used) | _loop_counters(frame)
            if frame is not frames[0]:
                if code.holds_a_result(frame.f_lasti):
                    raise InputError(
                        f"line {frame.f_lineno} holds the result of another call while the mark is made, "
                        "and that cannot be seen: put the result in a variable first"
                    )
                if code.calls_back(frame.f_lasti):
                    raise InputError(
                        f"line {frame.f_lineno} may make the mark from inside `map`, a `key` or the like, "
                        "and what is left of that loop cannot be seen: mark the state outside it"
                    )
                names |= code.in_hand(frame.f_lasti)
                taker = code.after_call(frame.f_lasti)
                is_used = taker != "POP_TOP" and (is_used or taker != "RETURN_VALUE")
            variables += freezer.named(own, sorted(names))
            variables += freezer.globals_of(frame.f_code, frame.f_globals)
    except Hidden as hidden:
        raise InputError(
            f"the state of {f'`{hidden}`' if hidden.args else 'what is marked'} cannot be read, so two "
            "visits to the mark cannot be compared: keep it in a list or a number. If it has no effect on "
            "the queries, name it in the mark's `ignore`"
        ) from None
    return Snapshot(tuple((frame.f_code, frame.f_lasti) for frame in frames), state, variables)
