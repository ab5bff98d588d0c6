"""The goal and its constraints at fixed sizes, as a list of operations on arrays of floats.

A condition is 1 or 0, and what is undefined is nan. So is whatever comes within a margin of a pole or of a
strict inequality, where rounding would swamp the value: a search then stops just short of a limit.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from exactsearch.derivation.proposal import NoFormula
from exactsearch.errors import Undecided, Undefined
from exactsearch.kernel.evaluate import values
from exactsearch.kernel.evaluate.evaluator import OPERATIONS, evaluate
from exactsearch.notation import build
from exactsearch.notation.functions import lower
from exactsearch.notation.tree import Expr

Array = Any
TIE = 1e-11
STRICT, POLE = 1e-4, 1e-5
MAX_STEPS = 20_000


@dataclass(frozen=True)
class Slot:
    index: int


@dataclass(frozen=True)
class _Guarded:
    """An entry of a comprehension that is there only if its filter holds."""

    present: Any
    value: Any


def _varies(x: Any) -> bool:
    return isinstance(x, Slot | _Guarded) or (isinstance(x, tuple) and any(map(_varies, x)))


def _less(a: Array, b: Array, caution: float) -> Array:
    gap = np.where(a == b, 0, b - a)
    return np.where(gap > TIE + STRICT * caution, 1.0, np.where(gap <= TIE, 0.0, np.nan))


def _away(x: Array, caution: float) -> Array:
    return np.where(np.abs(x) > POLE * caution, x, np.nan)


def _choose(c: Array, a: Array, b: Array) -> Array:
    return np.where(c == 1, a, np.where(c == 0, b, np.nan))


def _both(a: Array, b: Array) -> Array:
    return np.where((a == 0) | (b == 0), 0.0, a * b)


def _rounded(x: Array) -> Array:
    return np.where(np.abs(x) < TIE, 0.0, x)


def _entropy(*masses: Array) -> Array:
    x = np.stack(np.broadcast_arrays(*masses))
    return -(x * np.log2(np.where(x < -TIE, np.nan, np.maximum(x, 1e-300)))).sum(axis=0)


def _cross(p: Array, q: Array) -> Array:
    return np.where(p < 1e-15, 0.0, -p * np.log2(np.where(q < 1e-15, 0, q)))


def _sort(*entries: Array) -> Array:
    return np.sort(np.broadcast_arrays(*entries), axis=0)


def _row(rows: Array, i: float) -> Array:
    return rows[int(i)]


_PLAIN: dict[str, Callable[..., Array]] = {
    "neg": np.negative,
    "abs": np.abs,
    "exp": np.exp,
    "pow": lambda a, b: np.power(_rounded(a), b),
    "sqrt": lambda x: np.sqrt(_rounded(x)),
    "floor": lambda x: np.floor(x + TIE),
    "ceil": lambda x: np.ceil(x - TIE),
    "not": lambda x: 1 - x,
    "eq": lambda a, b: np.heaviside(TIE - np.abs(a - b), 1),
    "ne": lambda a, b: np.heaviside(np.abs(a - b) - TIE, 0),
    "h": lambda x: _entropy(x, 1 - x),
}
# Each with its value on nothing.
_FOLDS: dict[str, tuple[Callable[..., Array], float]] = {
    **dict.fromkeys(["add", "sum", "count"], (np.add, 0)),
    **dict.fromkeys(["mul", "prod"], (np.multiply, 1)),
    **dict.fromkeys(["and", "all"], (_both, 1)),
    **dict.fromkeys(["or", "any"], (lambda a, b: 1 - _both(1 - a, 1 - b), 0)),
    "max": (np.maximum, -math.inf),
    "min": (np.minimum, math.inf),
}
_NATIVE = ("mass", "bias", "H", "h", "KL", "uniform")
_CAUTION = Slot(0)


class Tape:
    """After the inputs are made, `constrain` and `aim` record the work, and `run` does it."""

    def __init__(self) -> None:
        self._start: list[Any] = [None]
        self._inputs: list[int] = []
        self._steps: list[tuple[int, Callable[..., Array], tuple[int, ...]]] = []
        self._known: dict[Any, Slot] = {}
        self._residuals: list[int] = []
        self._constraint_steps = self._goal = 0
        self.is_equation: list[bool] = []

    def input(self) -> Slot:
        self._inputs.append(len(self._start))
        self._start.append(None)
        return Slot(self._inputs[-1])

    def constrain(self, condition: Expr, scope: Mapping[str, Any]) -> None:
        for residual, is_equation in self._parts(lower(condition, _NATIVE), scope, True):
            self._residuals.append(self._slot(residual).index)
            self.is_equation.append(is_equation)

    def aim(self, goal: Expr, scope: Mapping[str, Any]) -> None:
        """The margin of a pole is also a constraint, so that a search can move along it."""
        for divisor in (x.args[1] for x in goal.walk() if x.op == "div" and build.always_reaches(goal, x)):
            if _varies(size := self._read(lower(divisor, _NATIVE), scope)):
                self._residuals.append(self._beyond(self._do(np.abs, size), 1.01 * POLE).index)
                self.is_equation.append(False)
        self._constraint_steps = len(self._steps)
        self._goal = self._slot(self._read(lower(goal, _NATIVE), scope)).index

    def run(self, inputs: Array, caution: float = 1, *, goal: bool = True) -> tuple[Array, Array]:
        """For each column: the goal, and what must be 0 or at least 0. `caution` scales the margins."""
        slots = self._start.copy()
        slots[0] = caution
        for index, row in zip(self._inputs, inputs, strict=True):
            slots[index] = row
        with np.errstate(all="ignore"):
            for index, function, arguments in self._steps if goal else self._steps[: self._constraint_steps]:
                slots[index] = function(*[slots[a] for a in arguments])
        results = np.zeros((len(self._residuals) + 1, inputs.shape[1]))
        for row, index in enumerate([*self._residuals, *[self._goal] * goal]):
            results[row] = slots[index]
        return results[-1], results[:-1]

    def _slot(self, x: Any) -> Slot:
        if isinstance(x, Slot):
            return x
        if (number := float(x)) not in self._known:
            self._known[number] = Slot(len(self._start))
            self._start.append(np.float64(number))
        return self._known[number]

    def _do(self, function: Callable[..., Array], *arguments: Any) -> Slot:
        key = function, tuple(self._slot(a).index for a in arguments)
        if key not in self._known:
            if len(self._steps) > MAX_STEPS:
                raise NoFormula("the goal has too many terms to search")
            self._known[key] = Slot(len(self._start))
            self._steps.append((len(self._start), *key))
            self._start.append(None)
        return self._known[key]

    def _beyond(self, x: Any, margin: float) -> Slot:
        return self._do(np.subtract, x, self._do(np.multiply, _CAUTION, margin))

    def _fold(self, op: str, entries: Any) -> Any:
        function, empty = _FOLDS[op]
        terms = [
            self._do(_choose, x.present, x.value, empty) if isinstance(x, _Guarded) else x for x in entries
        ]
        return reduce(lambda a, b: self._do(function, a, b), terms) if terms else empty

    def _parts(self, x: Expr, scope: Mapping[str, Any], wanted: bool) -> Iterator[tuple[Any, bool]]:
        """Terms that must be 0, or at least 0, for the condition to have the wanted value."""
        op = x.op if any(_varies(scope[name]) for name in x.free) else "const"
        if op == "not":
            yield from self._parts(x.args[0], scope, not wanted)
        elif op in ("and", "or", "all", "any") and (members := self._members(x, scope)) is not None:
            parts = [list(self._parts(part, inner, wanted)) for part, inner in members]
            if (op in ("and", "all")) == wanted:
                yield from (residual for part in parts for residual in part)
            else:
                slacks = (
                    [self._do(np.negative, self._do(np.abs, r)) if eq else r for r, eq in p] for p in parts
                )
                yield self._fold("max", [self._fold("min", [1, *slack]) for slack in slacks]), False
        elif op in ("eq", "ne") and x.args[0].type.kind == "vector" and x.args[0].type.member.is_number:
            pairs = zip(*(self._read(side, scope) for side in x.args), strict=True)
            gaps = [self._do(np.subtract, a, b) for a, b in pairs]
            if (op == "eq") == wanted:
                yield from ((gap, True) for gap in gaps)
            else:
                yield self._beyond(self._fold("max", [self._do(np.abs, gap) for gap in gaps]), STRICT), False
        elif op in ("lt", "le", "gt", "ge", "eq", "ne") and x.args[0].type.is_number:
            a, b = (self._read(side, scope) for side in x.args)
            gap = self._do(np.subtract, *((a, b) if (op in ("gt", "ge")) == wanted else (b, a)))
            strict = (op in ("lt", "gt", "ne")) == wanted
            gap = self._do(np.abs, gap) if strict and op in ("eq", "ne") else gap
            yield self._beyond(gap, STRICT) if strict else gap, op in ("eq", "ne") and not strict
        elif (truth := self._read(x, scope)) is not wanted:
            yield self._do(np.subtract, truth, 1) if wanted else self._do(np.negative, truth), False

    def _members(self, x: Expr, scope: Mapping[str, Any]) -> list[tuple[Expr, Mapping[str, Any]]] | None:
        inner = x if x.op in ("and", "or") else x.args[0]
        if inner.op in ("and", "or", "list"):
            return [(part, scope) for part in inner.args]
        if inner.op != "for":
            return None
        scopes = [{**scope, inner.value: member} for member in self._read(inner.args[0], scope)]
        filters = [self._read(inner.args[1], each) for each in scopes]
        if any(map(_varies, filters)) or any(isinstance(each[inner.value], _Guarded) for each in scopes):
            return None
        return [(inner.args[2], each) for each, passes in zip(scopes, filters, strict=True) if passes]

    def _read(self, x: Expr, scope: Mapping[str, Any]) -> Any:
        if x.op in ("var", "const"):
            return scope[x.value] if x.op == "var" else x.value
        try:
            if not any(_varies(scope[name]) for name in x.free):
                return evaluate(x, {name: scope[name] for name in x.free})
            return self._compute(x, scope)
        except (Undefined, Undecided):
            return self._slot(math.nan)

    def _compute(self, x: Expr, scope: Mapping[str, Any]) -> Any:
        op = x.op
        if op in ("then", "require"):
            return self._read(x.args[1], scope)
        if op == "for":
            return tuple(self._comprehension(x, scope))
        if op == "if" and not _varies(condition := self._read(x.args[0], scope)):
            return self._read(x.args[1 if condition else 2], scope)
        args = [self._read(a, scope) for a in x.args]
        if op == "len" and _varies(args[0]):
            return (
                self._fold("sum", [_Guarded(a.present, 1) if isinstance(a, _Guarded) else 1 for a in args[0]])
                if any(isinstance(a, _Guarded) for a in args[0])
                else len(args[0])
            )
        if op in OPERATIONS and (
            op in ("list", "flatten", "indices", "reindex") or not any(map(_varies, args))
        ):
            return OPERATIONS[op](*args)
        if op in ("index", "at") and not _varies(args[1]):
            return OPERATIONS[op](*args)
        if op in _FOLDS:
            return self._fold(op, args if op in ("add", "mul", "and", "or") else args[0])
        return self._numeric(op, args)

    def _comprehension(self, x: Expr, scope: Mapping[str, Any]) -> Iterator[Any]:
        source = self._read(x.args[0], scope)
        if values.size_of(source) > MAX_STEPS:
            raise NoFormula("the goal has too many terms to search")
        for member in source:
            inner = {**scope, x.value: member.value if isinstance(member, _Guarded) else member}
            present = self._read(x.args[1], inner)
            if isinstance(member, _Guarded):
                present = self._do(_both, member.present, present)
            if present is not False:
                value = self._read(x.args[2], inner)
                yield value if present is True else _Guarded(present, value)

    def _numeric(self, op: str, args: list[Any]) -> Any:
        do = self._do
        if op in _PLAIN and not isinstance(args[0], tuple):
            return do(_PLAIN[op], *args)
        if op in ("lt", "gt", "le", "ge"):
            less = do(_less, *(args if op in ("lt", "ge") else args[::-1]), _CAUTION)
            return less if op in ("lt", "gt") else do(_PLAIN["not"], less)
        if op == "div":
            return do(np.divide, args[0], do(_away, args[1], _CAUTION) if _varies(args[1]) else args[1])
        if op in ("ln", "log2"):
            return do(np.log if op == "ln" else np.log2, do(_away, args[0], _CAUTION))
        if op == "if" and not isinstance(args[1], tuple):
            return do(_choose, *args)
        if op == "unless_zero":
            return do(
                _choose, self._fold("or", [do(_PLAIN["eq"], factor, 0) for factor in args[1:]]), 0, args[0]
            )
        if op in ("mass", "bias"):
            mass = self._fold("sum", [values.entry(args[0], i) for i in args[1]])
            return mass if op == "mass" else do(np.subtract, mass, args[1].size / len(args[0]))
        if op == "H":
            return do(_entropy, *args[0])
        if op == "KL":
            cross = self._fold("sum", [do(_cross, p, q) for p, q in zip(*args, strict=True)])
            return do(np.subtract, cross, do(_entropy, *args[0]))
        if op == "sorted":
            rows = do(_sort, *args[0])
            return tuple(do(_row, rows, i) for i in range(len(args[0])))
        raise NoFormula(f"there is no numerical method for `{op}` of unknown values")
