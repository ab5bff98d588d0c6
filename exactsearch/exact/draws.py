"""Refuse a user's function that draws random numbers: one sample of it would pass for an exact result.

A draw shows in one of two ways. It changes the state of a generator that outlives the call, or it takes
entropy from the system. A generator that one call makes, seeds and drops does neither, and rightly: such a
function gives the same answer every time.
"""

import gc
import os
import pickle
import random
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from types import CodeType, FrameType, FunctionType, ModuleType

from exactsearch.errors import InputError
from exactsearch.exact.legacy_seeds import lend, may_borrow

RETURN_THE_LAW = "return the probability of every choice, as in {a: Fraction(1, 2), b: Fraction(1, 2)}"

# Their own generators, such as the one with which SymPy shuffles its rules, never change an answer.
_LIBRARIES = sys.stdlib_module_names | {"flint", "mpmath", "numpy", "sympy"}
# These draw for their callers, from a shared generator or from one that an object holds. Their code is vast,
# and keeps none of its own, so it is not searched.
_TOOLKITS = {"joblib", "narwhals", "pandas", "scipy", "sklearn", "threadpoolctl"}
_PASS_ENTROPY_ON = {"numpy", "random", "secrets"}
_NUMBERS = {"exactsearch.exact.real", "fractions"}
# The shared generators are asked directly, because a replay takes over the modules' functions.
_SHARED: random.Random = vars(random)["_inst"]


def _package(module: object) -> str:
    return str(module).partition(".")[0]


def is_users(module: object) -> bool:
    package = _package(module)
    return (
        package not in _LIBRARIES and package not in _TOOLKITS and not str(module).startswith("exactsearch.")
    )


def names_in(code: CodeType) -> set[str]:
    nested = (names_in(constant) for constant in code.co_consts if isinstance(constant, CodeType))
    return set(code.co_names).union(*nested)


def _globals_read(function: FunctionType) -> list[object]:
    """The globals that a function names, and what it names inside the user's modules."""
    names = names_in(function.__code__)
    read = [function.__globals__[name] for name in names if name in function.__globals__]
    read += [sys.modules[name] for name in names if name in sys.modules]  # imported inside the function
    opened = set()
    for item in read:
        if isinstance(item, ModuleType) and item not in opened and is_users(item.__name__):
            opened.add(item)
            read += [vars(item)[name] for name in names if name in vars(item)]
    return read


def _held(item: object) -> list[object]:
    """What code that has this object can reach in one step."""
    kind = type(item)
    if type(item) is FunctionType:
        own: list[object] = [*(item.__closure__ or ()), item.__defaults__, item.__kwdefaults__, vars(item)]
        return own + _globals_read(item) if is_users(item.__globals__.get("__name__")) else own
    if issubclass(kind, type):
        return gc.get_referents(item) if is_users(item.__module__) else []
    if issubclass(kind, ModuleType | FrameType) or kind.__module__ in _NUMBERS:
        return []
    return [] if _package(kind.__module__) in ("logging", "sympy") else gc.get_referents(item)


def reachable(roots: Iterable[object], ends: tuple[type, ...] = ()) -> Iterator[object]:
    """Each object that code can get to from these, once. Instances of `ends` are not looked into."""
    seen: dict[int, object] = {}  # holding the objects keeps their ids their own
    pending = list(roots)
    while pending:
        item = pending.pop()
        if id(item) not in seen:
            seen[id(item)] = item
            yield item
            if not issubclass(type(item), ends):
                pending += filter(gc.is_tracked, _held(item))


def _generators(roots: Iterable[object]) -> list[object]:
    """The generators that can be reached from these objects, apart from the two shared ones."""
    kinds: tuple[type, ...] = (random.Random,)
    shared = [_SHARED]
    if numpy := sys.modules.get("numpy.random"):
        kinds += (numpy.Generator, numpy.RandomState, numpy.BitGenerator, numpy.SeedSequence)
        shared.append(numpy.mtrand._rand)
    generators = (item for item in reachable(roots, kinds) if issubclass(type(item), kinds))
    # The system's generator has no state.
    return [
        g for g in generators if not isinstance(g, random.SystemRandom) and all(g is not s for s in shared)
    ]


def _state(generator: object) -> object:
    return generator.getstate() if isinstance(generator, random.Random) else pickle.dumps(generator)


def _numpy_state() -> bytes | None:
    """That of NumPy's shared generator, which NumPy makes when `numpy.random` is first named."""
    numpy = sys.modules.get("numpy")
    return pickle.dumps(numpy.random.mtrand._rand.get_state(legacy=False)) if numpy else None


def _numpy_is_unused() -> bool:
    """Whether the shared generator is still as its seed left it."""
    bits = sys.modules["numpy"].random.get_bit_generator()
    return pickle.dumps(bits.state) == pickle.dumps(type(bits)(bits.seed_seq).state)


class Watch:
    """The state of every generator within reach of `roots`, to compare with later."""

    def __init__(self, roots: Iterable[object], refusal: str) -> None:
        self.roots, self._refusal = list(roots), refusal
        self.took_entropy, self.loans = False, 0
        self._python, self._numpy = _SHARED.getstate(), _numpy_state()
        self._own = {id(generator): (generator, _state(generator)) for generator in _generators(self.roots)}

    def _has_drawn(self) -> bool:
        if self.took_entropy or self.loans or _SHARED.getstate() != self._python:
            return True
        if _numpy_state() != self._numpy and (self._numpy is not None or not _numpy_is_unused()):
            return True
        if any(_state(generator) != before for generator, before in self._own.values()):
            return True
        # A generator that was made meanwhile and kept carries its state from one call to the next.
        return any(id(generator) not in self._own for generator in _generators(self.roots))

    def check(self) -> None:
        if self._has_drawn():
            raise InputError(self._refusal) from None


_watches: ContextVar[tuple[Watch, ...]] = ContextVar("watches", default=())


def is_watched() -> bool:
    """Whether a draw would be refused by a block that is open now."""
    return bool(_watches.get())


def _note_entropy() -> None:
    """Tell the open watches, unless a library asked for its own ends, or a module as it was imported."""
    caller: FrameType | None = sys._getframe(2)
    while caller and _package(caller.f_globals.get("__name__")) in _PASS_ENTROPY_ON:
        caller = caller.f_back
    if caller is None or caller.f_code.co_name == "<module>":
        return
    if _package(caller.f_globals.get("__name__")) not in _LIBRARIES:
        for watch in _watches.get():
            watch.took_entropy = True


def _numpy_entropy(bits: int) -> int:
    """In place of `secrets.randbits`, from which NumPy seeds a generator."""
    caller, watches = sys._getframe(1), _watches.get()
    entropy = int.from_bytes(os.urandom(bits // 8))
    if not may_borrow(caller.f_code):
        _note_entropy()
        return entropy

    def returned() -> None:
        for watch in watches:
            watch.loans -= 1

    for watch in watches:
        watch.loans += 1
    return lend(entropy, caller, returned)


class _EntropyTap:
    """While any thread has it open, it notes each generator that the system seeds.

    Python offers no hook for that. `Random()` passes through `Random.seed`; `SystemRandom`, and NumPy's
    `default_rng()` with it, through `random._urandom`.
    """

    def __init__(self) -> None:
        self._lock, self._open = threading.Lock(), 0

    def __enter__(self) -> None:
        with self._lock:
            self._open += 1
            if self._open == 1:
                self._plain = seed, urandom = random.Random.seed, vars(random)["_urandom"]

                def noting_seed(generator: random.Random, a: int | None = None, version: int = 2) -> None:
                    if a is None:
                        _note_entropy()
                    seed(generator, a, version)

                def noting_urandom(size: int) -> object:
                    _note_entropy()
                    return urandom(size)

                self._install(noting_seed, noting_urandom)
                numpy = sys.modules.get("numpy.random.bit_generator")
                self._numpy = vars(numpy) if numpy else {}
                self._randbits = self._numpy.get("randbits")
                if self._randbits:
                    self._numpy["randbits"] = _numpy_entropy

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._open -= 1
            if self._open == 0:
                self._install(*self._plain)
                if self._randbits:
                    self._numpy["randbits"] = self._randbits

    @staticmethod
    def _install(seed: Callable[..., None], urandom: Callable[[int], object]) -> None:
        random.Random.seed = seed  # type: ignore[method-assign]
        vars(random)["_urandom"] = urandom


_tap = _EntropyTap()


@contextmanager
def no_draws(who: str, fix: str, *roots: object) -> Iterator[Watch]:
    """Raise `InputError` if the block draws. `roots` are the user's functions, and what they are given."""
    watch = Watch(roots, f"{who} draws random numbers, so the result would be one sample: {fix}")
    token = _watches.set((*_watches.get(), watch))
    try:
        with _tap:
            yield watch
    except InputError:  # it names its own place, as an inner watch's does
        raise
    except Exception:  # such as too many states, of which the draws are then the cause
        watch.check()
        raise
    finally:
        _watches.reset(token)
    watch.check()
