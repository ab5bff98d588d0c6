"""A finite given as bits, which are inputs of the circuit."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from exactsearch.engines.circuit.finite import FiniteStructures, possible_members
from exactsearch.engines.circuit.nodes import Formula, Node, Unsupported
from exactsearch.engines.circuit.symbolic import Collection, is_concrete
from exactsearch.exact import real
from exactsearch.kernel.evaluate.values import FiniteSet, Listed
from exactsearch.notation.tree import Expr, Given

MAX_BITS = 4096
STRUCTURED = ("subsets", "families", "tuples")


@dataclass(frozen=True)
class Selection:
    """A bit for each of some members. Exactly `k` of the bits are set, or any number if that is None."""

    members: FiniteSet
    bits: tuple[Node, ...]
    k: int | None

    @property
    def size(self) -> int:
        return 1 << len(self.bits) if self.k is None else real.binomial(len(self.bits), self.k)

    def chosen(self, values: Mapping[Node, Any]) -> list[Any]:
        return [member for member, bit in zip(self.members, self.bits, strict=True) if values[bit]]


@dataclass(frozen=True)
class Input:
    """A `set` is one selection, a `member` is a selection of one, and a `tuple` has one for each entry.

    `value` is the given in terms of its bits, and `inside` says that it is in its domain.
    """

    shape: Literal["set", "member", "tuple"]
    selections: tuple[Selection, ...]
    value: Any
    inside: Formula

    def decode(self, values: Mapping[Node, Any]) -> Any:
        chosen = [selection.chosen(values) for selection in self.selections]
        if self.shape == "set":
            return Listed(chosen[0])
        entries = tuple(member for (member,) in chosen)
        return entries if self.shape == "tuple" else entries[0]

    def encode(self, value: Any) -> list[bool]:
        """The bits of a value that is in the domain."""
        if self.shape == "set":
            return [member in value for member in self.selections[0].members]
        bits = []
        for selection, entry in zip(
            self.selections, value if self.shape == "tuple" else [value], strict=True
        ):
            position = selection.members.position(entry)
            bits += [i == position for i in range(len(selection.bits))]
        return bits


def parameters(given: Given) -> tuple[Expr, ...]:
    """What must be evaluated to declare a given: never a domain such as `families(n)` itself."""
    (domain,) = given.args
    return domain.args if domain.op in STRUCTURED else (domain,)


def declare(structures: FiniteStructures, given: Given, arguments: Sequence[Any]) -> Input | None:
    """`arguments` are the values of the `parameters`. None stands for a domain that is surely empty."""
    op = given.args[0].op
    if op == "subsets":
        return _subset(structures, *arguments)
    if op == "families":
        return _subset(structures, structures.apply("subsets", *arguments))
    if op == "tuples":
        return _tuple(structures, *arguments)
    return _member(structures, *arguments)


def _selection(structures: FiniteStructures, members: FiniteSet, k: int | None) -> Selection:
    if structures.circuit.bit_count + members.size > MAX_BITS:
        raise Unsupported(f"givens of more than {MAX_BITS:,} bits")
    return Selection(members, tuple(structures.circuit.bit() for _ in members), k)


def _allowed(structures: FiniteStructures, selection: Selection, guards: Sequence[Formula]) -> Formula:
    c = structures.circuit
    return c.all(*(c.any(c.negation(bit), guard) for bit, guard in zip(selection.bits, guards, strict=True)))


def _subset(structures: FiniteStructures, base: Any, k: Any = None) -> Input | None:
    members, guards = possible_members(base)
    fixed = k if is_concrete(k) else None
    if fixed is not None and not 0 <= fixed <= members.size:
        return None
    selection = _selection(structures, members, fixed)
    value = Collection(members.listed, selection.bits, is_set=True)
    inside = _allowed(structures, selection, guards)
    if k is not None and fixed is None:
        inside = structures.circuit.all(inside, structures.apply("eq", structures.apply("len", value), k))
    return Input("set", (selection,), value, inside)


def _member(structures: FiniteStructures, domain: Any) -> Input | None:
    members, guards = possible_members(domain)
    if members.size == 0:
        return None
    selection = _selection(structures, members, 1)
    value = structures.select(list(zip(selection.bits, members, strict=True)))
    return Input("member", (selection,), value, _allowed(structures, selection, guards))


def _tuple(structures: FiniteStructures, base: Any, length: Any) -> Input | None:
    if not is_concrete(length) or length > MAX_BITS:
        raise Unsupported("a tuple whose length is large, or not known beforehand")
    if length < 0:
        return None
    entries = []
    for _ in range(length):
        if (entry := _member(structures, base)) is None:
            return None
        entries.append(entry)
    selections = tuple(entry.selections[0] for entry in entries)
    inside = structures.circuit.all(*(entry.inside for entry in entries))
    return Input("tuple", selections, Collection(tuple(entry.value for entry in entries)), inside)
