"""A claim with a choice made: real variables, bits, and three formulas in them."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from exactsearch.engines.circuit import inputs
from exactsearch.engines.circuit.bounds import Span, bounds
from exactsearch.engines.circuit.choices import Cells, Choice, axes_of
from exactsearch.engines.circuit.ground import MAX_ENTRIES, Grounder
from exactsearch.engines.circuit.inputs import Input, Selection
from exactsearch.engines.circuit.nodes import Circuit, Formula, Node, Unsupported
from exactsearch.engines.circuit.symbolic import Collection, Unbounded, is_concrete
from exactsearch.errors import TooLarge, Undefined
from exactsearch.exact import extended
from exactsearch.exact.real import Number
from exactsearch.kernel.evaluate.cases import Point
from exactsearch.kernel.evaluate.values import FiniteSet, Integers, indexed
from exactsearch.notation import build
from exactsearch.notation.domains import DistDomain, DistsDomain, MatricesDomain
from exactsearch.notation.tree import ZERO, Claim, Condition, Expr, Given
from exactsearch.notation.unfolding import checked


@dataclass(frozen=True)
class VariableGroup:
    """Variables that are the masses of one distribution, or else each range from `low` to `high`.

    The ends are exact numbers or infinities, and `closed` says which belong. The range is never empty.
    If `hull` is set the true ends depend on other variables: the formulas then say so, and these only enclose
    them. Within each of `cells`, which lists positions, the variables may be assumed to descend.
    """

    given: Given
    variables: tuple[Node, ...]
    is_simplex: bool
    cells: Cells = ()
    low: Any = 0
    high: Any = 1
    hull: bool = False

    @property
    def closed(self) -> tuple[bool, bool]:
        return (True, True) if self.hull else self.given.domain.closed


@dataclass
class Instance:
    """The formulas are meant for values that lie in their blocks and descend in each cell, and for bits
    that set as many of each selection as it asks; no other is a case.

    `met`: every assumption holds. `refuted`: so they do, and a show is false.
    `undefined`: a line that is reached has no value.
    """

    claim: Claim
    choice: Choice
    circuit: Circuit
    blocks: list[VariableGroup] = field(default_factory=list)
    met: Formula = False
    refuted: Formula = False
    undefined: Formula = False
    inputs: dict[str, Input] = field(default_factory=dict)
    _reals: dict[str, Any] = field(default_factory=dict)

    @property
    def selections(self) -> list[Selection]:
        return [selection for given in self.inputs.values() for selection in given.selections]

    @property
    def bits(self) -> list[Node]:
        return [bit for selection in self.selections for bit in selection.bits]

    @property
    def variables(self) -> list[Node]:
        return [x for block in self.blocks for x in block.variables]

    def point(self, values: Mapping[Node, Number]) -> Point:
        """The value of each given, from a value for each variable and each bit."""

        def fill(x: Any) -> Any:
            if isinstance(x, Collection):
                return indexed(map(fill, x.entries), x.indices or Integers(0, 0))
            return values[x] if isinstance(x, Node) else x

        return self.finite_point(values) | {name: fill(x) for name, x in self._reals.items()}

    def finite_point(self, values: Mapping[Node, Number]) -> Point:
        return self.choice.point | {name: given.decode(values) for name, given in self.inputs.items()}


@dataclass(frozen=True)
class Answer:
    """Whether a formula can hold: never if `impossible`; perhaps at `values`, which the evaluator then
    judges.

    `exists` says that it surely holds somewhere, even if no exact values can be given.
    """

    impossible: bool = False
    values: Mapping[Node, Number] | None = None
    rests_on: tuple[str, ...] = ()
    reason: str = ""
    exists: bool = False


def _lines(claim: Claim) -> list[Expr]:
    lines = (*claim.premises, *claim.shows)
    return [x for line in lines for x in ((line.expr,) if isinstance(line, Condition) else line.args)]


@lru_cache(maxsize=16)
def _only_mixed(claim: Claim) -> frozenset[str]:
    """The `dists` that occur only in one `mix(D, A)`. Equal rows then give every value of the mixture."""
    names = {g.name for g in claim.givens}
    uses: dict[str, set[Expr]] = {g.name: set() for g in claim.givens if isinstance(g.domain, DistsDomain)}
    for x in (node for line in _lines(claim) for node in line.walk()):
        for a in x.args:
            if a.op == "var" and a.value in uses:
                uses[a.value].add(x)
    only_mixed = set()
    for name, parents in uses.items():
        if len(parents) == 1:
            (use,) = parents
            if use.op == "mix" and use.free <= names and name not in use.args[0].free:
                only_mixed.add(name)
    return frozenset(only_mixed)


@lru_cache(maxsize=1024)
def _with_equal_rows(x: Expr, tied: frozenset[str]) -> Expr:
    """`x` where each of these `dists` has equal rows, so that any mixture of them is the first."""
    if tied.isdisjoint(x.free):
        return x
    if x.op == "mix" and (rows := x.args[1]).op == "var" and rows.value in tied:
        call = x.with_args((_with_equal_rows(x.args[0], tied), rows))
        return checked(call, build.at(rows, ZERO))
    return x.with_args(tuple(_with_equal_rows(a, tied) for a in x.args))


class Groundwork:
    """A circuit and what has been grounded in it.

    The choices of a claim with no real given may share one, so that what they have in common is done once.
    """

    def __init__(self) -> None:
        self.grounder = Grounder()
        self._inputs: dict[tuple[object, ...], tuple[Input | None, list[Any]]] = {}

    def input(self, given: Given, arguments: list[Any]) -> Input | None:
        key = (given.name, *map(id, arguments))
        if key not in self._inputs:
            self._inputs[key] = inputs.declare(self.grounder, given, arguments), arguments
        return self._inputs[key][0]


class _Builder:
    def __init__(
        self, claim: Claim, choice: Choice, groundwork: Groundwork, symmetry: bool, tie_rows: bool
    ) -> None:
        self.groundwork, self.grounder = groundwork, groundwork.grounder
        self.circuit = self.grounder.circuit
        self.grounder.scope |= choice.point
        self.instance = Instance(claim, choice, self.circuit)
        self.tied = _only_mixed(claim) if tie_rows else frozenset()
        self.axes = axes_of(claim) if symmetry else {}
        # Each sort orders one vector. Relabelling rows would undo the order of a row, so only one row is
        # ordered.
        self.owners: dict[Any, str] = {}
        for rank in (1, 2):
            for given in claim.givens:
                *rows, sort = self.axes.get(given.name) or (None,)
                if given.domain.rank == rank and sort is not None and sort not in (*rows, *self.owners):
                    self.owners[sort] = given.name
                    if rows:
                        break

    def line(self, *exprs: Expr) -> tuple[list[Any] | None, Formula]:
        """The values of a line, and where it is undefined."""
        self.grounder.faults = []
        try:
            values = [self.grounder.ground(_with_equal_rows(x, self.tied) if self.tied else x) for x in exprs]
        except Undefined:
            return None, True
        return values, self.circuit.any(*self.grounder.faults)

    def build(self) -> Instance:
        c, instance = self.circuit, self.instance
        claim, choice = instance.claim, instance.choice
        reached: Formula = True
        faults: list[Formula] = []
        for line in claim.premises[: choice.reached]:
            if reached is False or (isinstance(line, Given) and line.name in choice.point):
                continue
            passes, fault = self.premise(line)
            faults.append(c.all(reached, fault))
            reached = c.all(reached, c.negation(fault), passes)
        if choice.ending == "undefined":
            faults.append(reached)
        elif choice.ending == "shows" and reached is not False:
            failures = []
            for show in claim.shows:
                values, fault = self.line(show.expr)
                faults.append(c.all(reached, fault))
                failures.append(values is not None and c.all(c.negation(fault), c.negation(values[0])))
            instance.met, instance.refuted = reached, c.all(reached, c.any(*failures))
        instance.undefined = c.any(*faults)
        return instance

    def premise(self, line: Given | Condition) -> tuple[Formula, Formula]:
        """Where a line lets a case through, and where it is undefined."""
        if isinstance(line, Condition):
            values, fault = self.line(line.expr)
            return values is not None and values[0], fault
        values, fault = self.line(*(line.args if line.is_real else inputs.parameters(line)))
        if values is None:
            return False, fault
        return self.declare(line, values) if line.is_real else self.declare_bits(line, values), fault

    def declare_bits(self, given: Given, arguments: list[Any]) -> Formula:
        if (declared := self.groundwork.input(given, arguments)) is None:
            return False
        self.instance.inputs[given.name] = declared
        self.grounder.scope[given.name] = declared.value
        return declared.inside

    def declare(self, given: Given, ends: list[Any]) -> Formula:
        """Make the variables of a real given. Returns the condition for them to be in its domain."""
        spaces = ends[: given.domain.rank]
        if not all(isinstance(space, FiniteSet) for space in spaces):
            raise Unsupported(f"the space of {given.name} depends on a real value")
        if math.prod(space.size for space in spaces) > MAX_ENTRIES:
            raise TooLarge(f"{given.name} has more than {MAX_ENTRIES:,} entries")
        inside: Formula = True
        value: Any
        if isinstance(given.domain, DistDomain):
            inside, value = spaces[0].size > 0, self.simplex(given, given.name, spaces[0], True)
        elif isinstance(given.domain, DistsDomain):
            m, inside = spaces[0].size, spaces[0].size == 0 or spaces[1].size > 0
            count = min(m, 1) if given.name in self.tied else m
            rows = [self.simplex(given, f"{given.name}[{f}]", spaces[1], f == 0) for f in range(count)]
            value = Collection(tuple(rows * (m // max(count, 1))), indices=spaces[0])
        elif isinstance(given.domain, MatricesDomain):
            columns, rows = range(spaces[1].size), []
            for f in range(spaces[0].size):
                names = [f"{given.name}[{f}][{i}]" for i in columns]
                fits, entries = self.interval(given, names, ends[-2], ends[-1], ordered=f == 0)
                inside = self.circuit.all(inside, fits)
                rows.append(Collection(entries, indices=spaces[1]))
            value = Collection(tuple(rows), indices=spaces[0])
        else:
            names = [f"{given.name}[{i}]" for i in range(spaces[0].size)] if spaces else [given.name]
            inside, entries = self.interval(given, names, *ends[-2:])
            value = Collection(entries, indices=spaces[0]) if spaces else entries[0]
        self.grounder.scope[given.name] = self.instance._reals[given.name] = value
        return inside

    def block(self, given: Given, variables: tuple[Node, ...], ordered: bool, **shape: Any) -> None:
        sort = (self.axes.get(given.name) or (None,))[-1]
        cells: Cells = ()
        if ordered and sort is not None and self.owners.get(sort) == given.name:
            cells = self.instance.choice.cells.get(sort, (tuple(range(len(variables))),))
        for cell in cells:
            chain = tuple(variables[i] for i in cell)
            for x in chain:
                x.chain = chain
        self.instance.blocks.append(VariableGroup(given, variables, cells=cells, **shape))

    def simplex(self, given: Given, name: str, points: FiniteSet, ordered: bool) -> Any:
        if points.size <= 1:
            return indexed([1] * points.size, points)
        masses = tuple(self.circuit.variable(f"{name}[{i}]", Span(0, 1)) for i in range(points.size))
        for x in masses:
            x.simplex = masses
        self.block(given, masses, ordered, is_simplex=True)
        return Collection(masses, indices=points, is_dist=True)

    def interval(
        self, given: Given, names: list[str], low: Any, high: Any, ordered: bool = True
    ) -> tuple[Formula, tuple[Any, ...]]:
        if isinstance(low, Unbounded) or isinstance(high, Unbounded):
            raise Unsupported(f"an end of the domain of {given.name} may be infinite")
        least = low if isinstance(low, float) else bounds(low).low
        most = high if isinstance(high, float) else bounds(high).high
        hull = not (is_concrete(low) and is_concrete(high))
        ends = (least, most) if hull else (low, high)
        side = extended.compare(*ends)
        if names and (
            side > 0 or (side == 0 and (isinstance(least, float) or not (hull or all(given.domain.closed))))
        ):
            return False, (0,) * len(names)
        limits = Span(least, most, *(not hull and not closed for closed in given.domain.closed))
        variables = tuple(self.circuit.variable(name, limits) for name in names)
        if variables:
            self.block(given, variables, ordered, is_simplex=False, low=ends[0], high=ends[1], hull=hull)
        below, above = ("le" if closed else "lt" for closed in given.domain.closed)
        apply = self.grounder.apply
        tests = [test for x in variables if hull for test in (apply(below, low, x), apply(above, x, high))]
        return self.circuit.all(*tests), variables


def instantiate(
    claim: Claim,
    choice: Choice,
    *,
    symmetry: bool = True,
    tie_rows: bool = False,
    groundwork: Groundwork | None = None,
) -> Instance:
    """`tie_rows` keeps every verdict over the reals, but not the points of a grid. Raises `Unsupported`,
    `Undecided` or `OutOfBudget`.
    """
    return _Builder(claim, choice, groundwork or Groundwork(), symmetry, tie_rows).build()
