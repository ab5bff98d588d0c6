"""Evaluates a typed tree into a circuit, with real givens left as variables and finite ones as bits."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

from exactsearch.budget import check_time
from exactsearch.engines.circuit.layers import FOLDS, SubsetFolds
from exactsearch.engines.circuit.nodes import Formula, Node, Unsupported
from exactsearch.engines.circuit.symbolic import Collection, guarded, is_concrete, vector
from exactsearch.engines.circuit.tallies import BitCircuit
from exactsearch.errors import TooLarge
from exactsearch.exact.simplex import simplex_share
from exactsearch.kernel.evaluate.evaluator import OPERATIONS, TWINS
from exactsearch.kernel.evaluate.values import FiniteSet, indexed
from exactsearch.notation.tree import DISTRIBUTION, Expr
from exactsearch.notation.unfolding import is_call, unfold

MAX_ENTRIES = 300_000
MAX_REMEMBERED = 200_000
# The operations that need each of their operands, and nothing but those.
_STRICT = OPERATIONS.keys() - TWINS.keys() - {*FOLDS, "reindex"}


@dataclass(slots=True)
class _Known:
    """It holds on to the expression and the values of its names, so that their ids are not used again."""

    value: Any
    faults: list[Formula]
    expr: Expr
    free: list[Any]


class Grounder(SubsetFolds):
    """`scope` has the value of each name, concrete or not."""

    def __init__(self) -> None:
        super().__init__(BitCircuit())
        self.scope: dict[str, Any] = {}
        self._known: dict[tuple[int, ...], _Known] = {}

    def ground(self, x: Expr) -> Any:
        if x.op == "const":
            return x.value
        if x.op == "var":
            return self.scope[x.value]
        # No value ever changes, so the very same objects for the free names give the same result.
        free = [self.scope[name] for name in x.free]
        key = (id(x), *map(id, free))
        if (known := self._known.get(key)) is not None:
            self.faults += known.faults
            return known.value
        start = len(self.faults)
        value = self._compute(x)
        if len(self._known) >= MAX_REMEMBERED:
            self._known.clear()
        self._known[key] = _Known(value, self.faults[start:], x, free)
        return value

    def given(self, bindings: dict[str, Any], x: Expr) -> Any:
        self.scope |= bindings
        return self.ground(x)

    def _compute(self, x: Expr) -> Any:
        check_time()
        op, args, c = x.op, x.args, self.circuit
        if op in _STRICT:  # the commonest case comes first
            operands = [self.ground(a) for a in args]
            return OPERATIONS[op](*operands) if all(map(is_concrete, operands)) else self.apply(op, *operands)
        if op in ("and", "or"):
            return self._skipping(op == "or", args)
        if op == "if":
            return self.branch(
                self._condition(args[0]), lambda: self.ground(args[1]), lambda: self.ground(args[2])
            )
        if op == "unless_zero":  # where a factor is 0 the whole product is, whatever stands for the log
            needed = c.all(*(self._formula(self.apply("ne", self.ground(a), 0)) for a in args[1:]))
            log = self.under(needed, lambda: self.ground(args[0]))
            return 0 if log is None else log
        if op == "require":
            self.fail_if(c.negation(self._condition(args[0])))
            return self.ground(args[1])
        if op == "for":
            return self._comprehension(x)
        if op == "volume":
            return self._volume(x)
        if (folded := self.fold_over_subsets(x)) is not None:
            return folded
        operands = [self.ground(a) for a in args]
        if is_call(x) and not (op in OPERATIONS and all(map(is_concrete, operands))):
            return self._call(x, operands)
        result = self.apply(op, *operands)
        if x.value == DISTRIBUTION and isinstance(result, Collection):
            return replace(result, is_dist=True)
        return result

    def _formula(self, x: Any) -> Formula:
        if not isinstance(x, bool | Node):
            raise Unsupported("a branch on the members of a set that is not listed")
        return x

    def _condition(self, x: Expr) -> Formula:
        return self._formula(self.ground(x))

    def _skipping(self, settles: bool, args: tuple[Expr, ...]) -> Formula:
        c = self.circuit
        undecided: Formula = True
        for a in args:
            value = self.under(undecided, lambda: self._condition(a))  # noqa: B023
            undecided = value is not None and c.all(undecided, c.negation(value) if settles else value)
        return c.negation(undecided) if settles else undecided

    def _call(self, x: Expr, operands: list[Any]) -> Any:
        definition = unfold(x)
        self.scope |= definition.bind(operands)
        for check in definition.checks:
            self.ground(check)
        return self.ground(definition.body)

    def _comprehension(self, x: Expr) -> Any:
        source, only, body = x.args
        members = self.ground(source)
        if isinstance(members, FiniteSet) and members.size > MAX_ENTRIES:
            raise TooLarge(f"a set has more than {MAX_ENTRIES:,} members to write out")
        if not is_concrete(members) and not isinstance(members, Collection):
            raise Unsupported("a loop over a set that is not listed")
        guards, entries = [], []
        for present, member in guarded(members):
            binding = {x.value: member}
            guard = present
            if not (only.op == "const" and only.value):
                passes = self._when(present, binding, only)
                guard = passes is not None and self.circuit.all(present, self._formula(passes))
            if (entry := self._when(guard, binding, body)) is not None:
                guards.append(guard)
                entries.append(entry)
        if all(guard is True for guard in guards) and getattr(members, "guards", None) is None:
            return vector(entries)
        return Collection(tuple(entries), tuple(guards))

    def _when(self, condition: Formula, binding: dict[str, Any], x: Expr) -> Any:
        if condition is True:
            return self.given(binding, x)
        return self.under(condition, lambda: self.given(binding, x))

    def _volume(self, x: Expr) -> Any:
        points, inequality = self.ground(x.args[0]), x.args[1]
        if not isinstance(points, FiniteSet):
            raise Unsupported("a space that depends on real values")
        self.fail_if(points.size == 0)
        sides = inequality.args if inequality.op in ("gt", "ge") else inequality.args[::-1]
        heights = []
        for vertex, _ in enumerate(points):
            binding = {x.value: indexed((int(i == vertex) for i in range(points.size)), points)}
            above, below = (self.given(binding, side) for side in sides)
            if not all(
                isinstance(y, Node) or (is_concrete(y) and not isinstance(y, float)) for y in (above, below)
            ):
                raise Unsupported("a volume with an infinite term")
            heights.append(self.circuit.subtract(above, below))
        strict = inequality.op in ("lt", "gt")
        if all(map(is_concrete, heights)):
            return simplex_share(heights, strict=strict)  # type: ignore[arg-type]
        if len(heights) == 1:
            return self.circuit.choose(self.circuit.sign("pos" if strict else "nonneg", heights[0]), 1, 0)
        return self.circuit.node("volume", *heights, data=strict)
