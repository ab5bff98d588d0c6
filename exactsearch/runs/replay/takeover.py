"""While a function is replayed, `random` and `numpy.random` are answered by the tape, as `rng` is.

A draw that slips past changes a real generator, which `no_draws` then refuses. So nothing is sampled.
"""

import gc
import os
import random
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from types import BuiltinMethodType, CellType, FunctionType, MethodType, ModuleType
from typing import Any, NamedTuple

from exactsearch.exact.draws import names_in, reachable
from exactsearch.runs.replay.generator import (
    REFUSED,
    RNG,
    Array,
    ExactRandom,
    Size,
    refuse_method,
    swap_shuffle,
)
from exactsearch.runs.replay.modules import is_users
from exactsearch.runs.replay.tape import running, thread

_OWN_GENERATOR = (
    "the function uses a generator of its own, which would give one sample: draw from `rng`, or from the "
    "functions of the random module"
)
_ABSENT = object()
_lock = threading.RLock()


class StandIn:
    """A function of a module. Other threads, which are not replaying, get the real one."""

    def __init__(self, real: Callable[..., Any], exact: Callable[..., Any]) -> None:
        self.real, self.exact = real, exact

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return (self.real if thread.replay is None else self.exact)(*args, **kwargs)

    def __deepcopy__(self, memo: object) -> "StandIn":
        return self


class _Change(NamedTuple):
    """`put(new)` makes the change, and `put(old)` takes it back."""

    put: Callable[[Any], object]
    old: object
    new: object


def _guard(real: Callable[..., Any]) -> Callable[..., Any]:
    """Refuse the user's own source of chance. A library's, as for a temporary file, changes no answer."""

    def guarded(*args: Any, **kwargs: Any) -> Any:
        if replay := thread.replay:
            modules = (str(frame.f_globals.get("__name__")) for frame in replay.frames())
            callers = (
                name for name in modules if name.partition(".")[0] not in ("numpy", "random", "secrets")
            )
            if is_users(next(callers, "__main__")) and not _is_importing():
                replay.refuse(_OWN_GENERATOR)
        return real(*args, **kwargs)

    return guarded


def _is_importing() -> bool:
    return any(frame.f_code.co_name == "<module>" for frame in running().frames())


def _python_functions() -> dict[str, Callable[..., Any]]:
    names = [name for name in random.__all__ if name in REFUSED or name in vars(ExactRandom)]
    return {name: getattr(RNG, name) for name in names} | {"choice": _choice, "shuffle": swap_shuffle}


def _choice(seq: Any) -> Any:
    if not len(seq):
        raise IndexError("cannot choose from an empty sequence")
    return seq[running().below(len(seq))]


def _numpy_functions(numpy: ModuleType) -> dict[str, Callable[..., Any]]:
    def choice(a: Any, size: Size = None, replace: bool = True, p: Any = None) -> Array:
        return RNG.choice(numpy.asarray(a) if hasattr(a, "__len__") else a, size, replace, p)

    def default_rng(seed: object = None) -> ExactRandom:
        return RNG if seed is RNG else running().refuse(_OWN_GENERATOR)

    shared = ["binomial", "bytes", "hypergeometric", "multinomial", "permutation", "shuffle", "uniform"]
    return {
        **{name: partial(_refuse_call, name) for name in REFUSED if name in numpy.random.__all__},
        **{name: getattr(RNG, name) for name in shared},
        **dict.fromkeys(["random", "random_sample", "ranf", "sample"], RNG.random),
        "rand": lambda *shape: RNG.random(shape or None),
        "randint": lambda low, high=None, size=None, dtype=int: RNG.integers(low, high, size, dtype),
        "choice": choice,
        "default_rng": default_rng,
    }


def _refuse_call(name: str, *args: object, **kwargs: object) -> None:
    refuse_method(name)


def _set_attribute(holder: object, name: str, value: object) -> None:
    if value is _ABSENT:
        delattr(holder, name)
    else:
        setattr(holder, name, value)


def _attribute(holder: object, name: str, new: object) -> _Change:
    return _Change(partial(_set_attribute, holder, name), vars(holder).get(name, _ABSENT), new)


def _set_partial(call: Any, function: object) -> None:
    call.__setstate__((function, call.args, call.keywords, vars(call)))


def _places(item: Any) -> Iterator[tuple[Callable[[Any], object], object]]:
    """The places in an object that can be set, each with what it holds."""
    kind = type(item)
    if kind is FunctionType:
        for name in names_in(item.__code__) & item.__globals__.keys():
            yield partial(item.__globals__.__setitem__, name), item.__globals__[name]
            if isinstance(module := item.__globals__[name], ModuleType) and is_users(module.__name__):
                yield from _places(vars(module))
        yield partial(setattr, item, "__defaults__"), item.__defaults__
    elif kind is CellType:
        if item != CellType():
            yield partial(setattr, item, "cell_contents"), item.cell_contents
    elif kind is partial:
        yield partial(_set_partial, item), item.func
    elif kind is dict or kind is list:
        for key, value in item.items() if kind is dict else enumerate(item):
            if callable(value):
                yield partial(item.__setitem__, key), value
    elif issubclass(kind, type):
        if is_users(item.__module__):
            for name, value in vars(item).items():
                yield partial(type.__setattr__, item, name), value
    elif not isinstance(item, ModuleType) and is_users(kind.__module__) and kind.__dictoffset__:
        yield from _places(vars(item))


class _Takeover:
    """The changes to make: to the modules, and wherever `from random import random` has left a copy."""

    def __init__(self, roots: Iterable[object]) -> None:
        self.changes: list[_Change] = []
        self._stand_ins: dict[object, StandIn] = {}
        self._take_modules()
        items = list(reachable(roots))
        # Python caches a class's attributes, and would crash if the dict behind them were changed directly.
        of_classes = {
            id(own) for x in items if issubclass(type(x), type) for own in gc.get_referents(vars(x))
        }
        for item in items:
            if id(item) in of_classes:
                continue
            for put, old in _places(item):
                if (new := self._replaced(old)) is not old:
                    self.changes.append(_Change(put, old, new))

    def _take_modules(self) -> None:
        self._take(random, _python_functions())
        for name in ("random", "getrandbits"):
            self.changes.append(_attribute(random.Random, name, _guard(getattr(random.Random, name))))
        self.changes.append(_attribute(os, "urandom", _guard(os.urandom)))
        self.changes.append(_attribute(random, "_urandom", _guard(vars(random)["_urandom"])))
        # A method of the shared generator that was copied out of our reach still draws through these.
        shared = vars(random)["_inst"]
        for name, exact in ("random", RNG.random), ("_randbelow", RNG.randrange):
            self.changes.append(_attribute(shared, name, StandIn(getattr(shared, name), exact)))
        if numpy := sys.modules.get("numpy"):
            self._take(numpy.random, _numpy_functions(numpy))
            # NumPy's generators are compiled, but every seed of one passes through this function.
            # It is private. Without it, `default_rng` and any generator with no seed are still refused.
            seeding, name = sys.modules.get("numpy.random.bit_generator"), "_coerce_to_uint32_array"
            if coerce := getattr(seeding, name, None):
                self.changes.append(_attribute(seeding, name, _guard(coerce)))

    def _take(self, module: ModuleType, functions: dict[str, Callable[..., Any]]) -> None:
        for name, exact in functions.items():
            real = getattr(module, name, None)
            if isinstance(real, StandIn):  # one replay has started another
                self._stand_ins[real.real] = real
            elif callable(real):
                self._stand_ins[real] = StandIn(real, exact)
                self.changes.append(_attribute(module, name, self._stand_ins[real]))

    def _replaced(self, held: object) -> object:
        if type(held) is tuple:  # of a function's defaults
            items = tuple(map(self._replaced, held))
            return held if all(a is b for a, b in zip(items, held, strict=True)) else items
        if isinstance(held, MethodType | BuiltinMethodType) or "cython" in type(held).__name__:
            try:
                return self._stand_ins.get(held, held)
            except TypeError:
                return held
        return held


@contextmanager
def taken_over(roots: Iterable[object]) -> Iterator[None]:
    """Outside a replay, everything still does what it did. `roots` are the user's objects."""
    with _lock:
        changes = _Takeover(roots).changes
        for change in changes:
            change.put(change.new)
        try:
            yield
        finally:
            for change in reversed(changes):
                change.put(change.old)
