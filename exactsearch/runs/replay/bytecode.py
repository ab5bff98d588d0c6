"""What a function's instructions say: where its loops are, and which variables it may yet read."""

import dis
from bisect import bisect_right
from functools import cached_property, lru_cache
from types import CodeType
from typing import NamedTuple

_JUMPS = {*dis.hasjrel, *dis.hasjabs}
_VARIABLES = {*dis.haslocal, *dis.hasfree}
_NEVER_FALL_THROUGH = {"JUMP_FORWARD", "JUMP_BACKWARD", "JUMP_BACKWARD_NO_INTERRUPT", "RERAISE"}
_NEVER_FALL_THROUGH |= {"RAISE_VARARGS", "RETURN_CONST", "RETURN_VALUE"}
_CONSTANTS = {"LOAD_CONST", "LOAD_SMALL_INT"}
_READ_EVERY_VARIABLE = {"eval", "exec", "f_locals", "locals", "vars"}
_LOOPING = {"accumulate", "apply_along_axis", "dropwhile", "filter", "map", "reduce", "starmap", "takewhile"}
_CALL_PARTS = {"CALL", "PRECALL", "PUSH_NULL", "BINARY_OP", "BINARY_SUBSCR", "UNARY_NEGATIVE"}


class ForLoop(NamedTuple):
    """`counters` are the variables that fix what is left of it, or None if no variables do."""

    body: range
    counters: frozenset[str] | None
    line: int


def _names(instruction: dis.Instruction) -> tuple[str, ...]:
    if instruction.opcode not in _VARIABLES:
        return ()
    return instruction.argval if isinstance(instruction.argval, tuple) else (instruction.argval,)


def _written(instruction: dis.Instruction) -> tuple[str, ...]:
    if instruction.opname == "STORE_FAST_LOAD_FAST":
        return _names(instruction)[:1]
    return _names(instruction) if instruction.opname.startswith(("STORE_", "DELETE_")) else ()


def _read(instruction: dis.Instruction) -> tuple[str, ...]:
    if instruction.opname == "STORE_FAST_LOAD_FAST":
        written, read = _names(instruction)
        return () if read == written else (read,)
    is_read = instruction.opname.startswith("LOAD_") and instruction.opname != "LOAD_FAST_AND_CLEAR"
    return _names(instruction) if is_read else ()


def _span(instruction: dis.Instruction) -> tuple[tuple[int, int], tuple[int, int]]:
    """The line and column at which its source begins, and those at which it ends."""
    at = instruction.positions or dis.Positions()
    return (at.lineno or 0, at.col_offset or 0), (at.end_lineno or 0, at.end_col_offset or 0)


def _ends_a_statement(instruction: dis.Instruction) -> bool:
    return instruction.opname.startswith(("STORE_", "DELETE_", "POP_TOP", "RESUME"))


class Layout:
    """Places are offsets, as a frame's `f_lasti` is. Each answer errs towards more variables."""

    def __init__(self, code: CodeType) -> None:
        self.code = code
        self._steps = list(dis.get_instructions(code))
        self._offsets = [step.offset for step in self._steps]
        self._live: dict[tuple[bool, bool], list[frozenset[str]]] = {}
        ends: dict[int, int] = {}
        for step in self._steps:
            if step.opcode in _JUMPS and step.argval <= step.offset:
                ends[step.argval] = step.offset
        self.has_loops = bool(ends)
        self.has_empty_loop = any(head == end for head, end in ends.items())
        self.while_loops = [
            range(head, end + 1)
            for head, end in ends.items()
            if self._next_name(self._index(head)) not in ("FOR_ITER", "SEND")
        ]

    def _index(self, offset: int) -> int:
        return bisect_right(self._offsets, offset) - 1

    def _next_name(self, index: int) -> str:
        return next((step.opname for step in self._steps[index:] if step.opname != "EXTENDED_ARG"), "")

    def after_call(self, offset: int) -> str:
        """The instruction that takes the result of the call in progress here."""
        index = self._index(offset)
        return self._next_name(index + (2 if self._steps[index].opname == "PRECALL" else 1))

    @cached_property
    def _successors(self) -> list[list[int]]:
        handlers = dis.Bytecode(self.code).exception_entries  # type: ignore[attr-defined]
        successors = []
        for index, step in enumerate(self._steps):
            targets = [entry.target for entry in handlers if entry.start <= step.offset < entry.end]
            if step.opcode in _JUMPS:
                targets.append(step.argval)
            successors.append(list(map(self._index, targets)))
            if step.opname not in _NEVER_FALL_THROUGH and index + 1 < len(self._steps):
                successors[-1].append(index + 1)
        return successors

    def _counting(self) -> set[int]:
        """The loads and stores of statements such as `t += 1`, which tell nothing else of t."""
        found = set()
        for index in range(len(self._steps) - 3):
            load, constant, operation, store = self._steps[index : index + 4]
            adds = operation.opname == "BINARY_OP" and operation.argrepr in ("+", "+=", "-", "-=")
            is_straight = not (constant.is_jump_target or operation.is_jump_target or store.is_jump_target)
            is_local = load.opname.startswith("LOAD_FAST") and store.opname == "STORE_FAST"
            if adds and is_straight and is_local and constant.opname in _CONSTANTS:  # noqa: SIM102
                if _names(load) == _names(store):
                    found |= {index, index + 3}
        return found

    def _returning(self) -> set[int]:
        """The loads of statements such as `return x, t`."""
        found = set()
        for index, step in enumerate(self._steps):
            if step.opname == "RETURN_VALUE":
                index -= 1
                while self._steps[index].opname.startswith(("LOAD_FAST", "LOAD_DEREF", "BUILD_TUPLE")):
                    found.add(index)
                    index -= 1
        return found

    def live(self, offset: int, *, counts: bool, returns: bool) -> frozenset[str]:
        """The variables that may be read before they are set. Counting and returning may be left out."""
        if (counts, returns) not in self._live:
            idle = (set() if counts else self._counting()) | (set() if returns else self._returning())
            self._live[counts, returns] = self._liveness(idle)
        return self._live[counts, returns][self._index(offset)]

    def _liveness(self, idle: set[int]) -> list[frozenset[str]]:
        code = self.code
        if _READ_EVERY_VARIABLE.intersection(code.co_names):
            return [frozenset(code.co_varnames + code.co_cellvars + code.co_freevars)] * len(self._steps)
        live: list[frozenset[str]] = [frozenset()] * len(self._steps)
        is_settled = False
        while not is_settled:
            is_settled = True
            for index in reversed(range(len(self._steps))):
                names = frozenset[str]().union(*(live[j] for j in self._successors[index]))
                if index not in idle:
                    names = names.difference(_written(self._steps[index])).union(_read(self._steps[index]))
                if names != live[index]:
                    live[index], is_settled = names, False
        return [names.union(code.co_freevars) for names in live]

    def _statement(self, index: int) -> list[dis.Instruction]:
        """The instructions from the start of a statement up to this one."""
        start = index
        while start and not _ends_a_statement(self._steps[start - 1]):
            start -= 1
        return self._steps[start:index]

    def in_hand(self, offset: int) -> set[str]:
        """The variables that the statement in progress has loaded, as in `best = max(best, climb())`."""
        return {name for step in self._statement(self._index(offset)) for name in _read(step)}

    def holds_a_result(self, offset: int) -> bool:
        """Whether an earlier call's result waits for this call, as in `draw() + climb()`."""
        index = self._index(offset)
        for step in reversed(self._statement(index)):
            if step.opcode in _JUMPS:
                return False
            if step.opname.startswith("CALL") and _span(step)[1] <= _span(self._steps[index])[0]:
                return True
        return False

    def calls_back(self, offset: int) -> bool:
        """Whether the statement in progress may have a built-in function run a loop, as `map` does."""
        for step in self._statement(self._index(offset)):
            constant = self.code.co_consts[step.arg or 0] if step.opcode in dis.hasconst else None
            if isinstance(constant, tuple) and "key" in constant:
                return True
            if step.opcode in dis.hasname and step.argval in _LOOPING:
                return True
        return False

    @cached_property
    def for_loops(self) -> list[ForLoop]:
        return [self._for_loop(i) for i, step in enumerate(self._steps) if step.opname == "FOR_ITER"]

    def _for_loop(self, index: int) -> ForLoop:
        step = self._steps[index]
        end = self._index(step.argval)
        return ForLoop(range(step.offset, step.argval), self._counters(index, end), _span(step)[0][0])

    def _counters(self, index: int, end: int) -> frozenset[str] | None:
        """In `for t in range(n)`, they are t and n, if the body sets neither."""
        target, body = self._steps[index + 1], self._steps[index + 2 : end]
        while self._steps[index - 1].opname in ("EXTENDED_ARG", "GET_ITER"):
            index -= 1
        call = self._steps[index - 1]
        if call.opname != "CALL":
            return None
        iterable = [step for step in self._statement(index) if _span(step)[0] >= _span(call)[0]]
        if not all(step.opname.startswith("LOAD_") or step.opname in _CALL_PARTS for step in iterable):
            return None
        words = [step.argval for step in iterable if step.opname.startswith("LOAD_")]
        calls = sum(step.opname == "CALL" for step in iterable) - words.count("len")
        bounds = {name for step in iterable for name in _read(step)}
        if calls != 1 or len(_written(target)) != 1:
            return None
        if words[0] == "count" or words[:2] == ["itertools", "count"]:
            return frozenset()  # it never ends, so its variable matters only if it is read
        counters = frozenset(bounds.union(_written(target)))
        is_reset = any(counters.intersection(_written(step)) for step in body)
        return counters if words[0] == "range" and not is_reset else None


@lru_cache(maxsize=4096)
def layout(code: CodeType) -> Layout:
    return Layout(code)
