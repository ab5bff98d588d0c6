"""The values of a claim's integer and finite givens, one from each orbit of its symmetries."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import product
from typing import Any, Literal

from exactsearch.engines.circuit.inputs import STRUCTURED
from exactsearch.engines.circuit.nodes import Unsupported
from exactsearch.engines.circuit.symmetry import Sort, symmetric_axes
from exactsearch.errors import Undefined
from exactsearch.kernel.evaluate.cases import Point, Ranges, domain
from exactsearch.kernel.evaluate.evaluator import Evaluator
from exactsearch.kernel.evaluate.values import ClosedFamilies, Listed, Subsets
from exactsearch.notation.tree import INT, Claim, Condition, Expr, Given

Cells = tuple[tuple[int, ...], ...]
axes_of = lru_cache(maxsize=16)(symmetric_axes)


@dataclass(frozen=True)
class Region:
    """The assignments within `ranges` whose sizes are not all within `beyond`, which is done already."""

    ranges: Ranges
    beyond: Ranges | None = None

    def includes(self, point: Mapping[str, Any]) -> bool:
        if self.beyond is None:
            return True
        return any(
            name in point and not low <= point[name] <= high for name, (low, high) in self.beyond.items()
        )


@dataclass(frozen=True)
class Choice:
    """Values for the finite givens among the first `reached` premises, and what happens after those.

    It stands for `weight` assignments. `cells` has, for a sort, the blocks of points that are still alike.
    The givens in `inputs` have no value here: their bits are inputs of the circuit.
    """

    point: Point
    weight: int = 1
    cells: Mapping[Sort, Cells] = field(default_factory=dict)
    reached: int = 0
    ending: Literal["shows", "excluded", "undefined"] = "shows"
    inputs: frozenset[str] = frozenset()


def rank(claim: Claim, point: Mapping[str, Any]) -> tuple[Any, ...]:
    """The part of a witness's order that its integers decide."""
    reached = [g for g in claim.givens if g.name in point and g.type == INT]
    return max((point[g.name] for g in reached if g.is_size), default=-math.inf), [
        point[g.name] for g in reached
    ]


def _orbits(cells: Cells, k: int | None) -> Iterator[tuple[Listed, int, Cells]]:
    """Subsets that take the first points of each cell, with their orbit's size and the cells left."""
    options = product(*(range(len(cell), -1, -1) for cell in cells))
    for counts in sorted((c for c in options if k in (None, sum(c))), key=sum):
        pairs = list(zip(cells, counts, strict=True))
        weight = math.prod(math.comb(len(cell), count) for cell, count in pairs)
        split = tuple(part for cell, count in pairs for part in (cell[:count], cell[count:]) if part)
        yield Listed(sorted(i for cell, count in pairs for i in cell[:count])), weight, split


def _always_defined(given: Given) -> bool:
    simple = ("var", "const", "add", "neg", "mul", "range", "subsets", "tuples", "len")
    return all(
        x.op in simple and (x.op == "const" or x.type.kind != "real") for a in given.args for x in a.walk()
    )


def _assumed_closed(claim: Claim, position: int, given: Given) -> bool:
    """Whether the next assumption keeps only the closed families of this domain."""
    for line in claim.premises[position + 1 :]:
        if isinstance(line, Condition):
            x = line.expr.args[0] if line.expr.op == "and" else line.expr
            return x.op == "closed" and x.args == (
                Expr("var", (), given.type, given.name),
                given.args[0].args[0],
            )
        if not _always_defined(line):
            break
    return False


def has_moving_domain(claim: Claim) -> bool:
    """Whether a finite domain depends on a real value, so that no choice can be made beforehand."""
    reals = {given.name for given in claim.givens if given.is_real}
    return any(reals & x.free for given in claim.givens if not given.is_real for x in given.args)


def lists_every_value(claim: Claim) -> bool:
    """Whether `choices` skips no value of a finite given, by its orbit or as a family that is not closed."""
    for i, given in enumerate(claim.premises):
        if isinstance(given, Given) and not given.is_real:
            if any(axes_of(claim)[given.name]):
                return False
            if given.args[0].op == "families" and _assumed_closed(claim, i, given):
                return False
    return True


@lru_cache(maxsize=16)
def inputs_of(claim: Claim, *, symmetry: bool = True) -> frozenset[str]:
    """The sets and tuples that are best left as bits.

    A set of points that symmetry brings down to a few orbits is listed instead, and so is any given on which
    the domain of a listed or real one depends.
    """
    if has_moving_domain(claim):
        return frozenset()
    axes = axes_of(claim) if symmetry else {}
    chosen: dict[str, Given] = {}
    for i, given in enumerate(claim.premises):
        if isinstance(given, Given) and given.domain.has_structures:
            has_orbits = given.args[0].op == "subsets" and any(axes.get(given.name, ()))
            if not has_orbits and not (given.args[0].op == "families" and _assumed_closed(claim, i, given)):
                chosen[given.name] = given
    while True:
        needed = {name for g in claim.givens if g.name not in chosen for x in g.args for name in x.free}
        kept = {
            name: given
            for name, given in chosen.items()
            if name not in needed and (given.args[0].op in STRUCTURED or given.args[0].free & chosen.keys())
        }
        if len(kept) == len(chosen):
            return frozenset(kept)
        chosen = kept


def choices(
    claim: Claim,
    region: Region,
    *,
    symmetry: bool = True,
    inputs: frozenset[str] = frozenset(),
    fixed: Point | None = None,
) -> Iterator[Choice]:
    """Every finite given but the `inputs` is listed, and one that is `fixed` takes only that value.

    Raises `Unsupported` if a finite domain depends on a real value.
    """
    variable = inputs | {given.name for given in claim.givens if given.is_real}
    if has_moving_domain(claim):
        raise Unsupported("a finite domain that depends on a real value")
    axes = axes_of(claim) if symmetry else {}
    known = fixed or {}
    last_size = max(
        (i for i, g in enumerate(claim.premises) if isinstance(g, Given) and g.is_size), default=-1
    )

    def extend(choice: Choice, risky: bool) -> Iterator[Choice]:
        """`risky` says that a line above may be undefined for some values of the variables."""
        evaluate = Evaluator(choice.point)
        for i, line in enumerate(claim.premises[choice.reached :], choice.reached):
            if i == last_size + 1 and not region.includes(choice.point):
                return
            exprs = (line.expr,) if isinstance(line, Condition) else line.args
            stopped = replace(choice, reached=i, ending="excluded")
            if any(variable & x.free for x in exprs):
                risky = True
                continue
            try:
                ends = [evaluate(x) for x in exprs]
            except Undefined:
                yield replace(stopped, ending="undefined")
                return
            if ends[0] is True if isinstance(line, Condition) else line.name in variable:
                continue
            empty = True
            for following in values(choice, i, line, ends) if isinstance(line, Given) else ():
                empty = False
                yield from extend(following, risky)
            if empty and risky:
                yield stopped
            return
        yield replace(choice, reached=len(claim.premises))

    def values(choice: Choice, i: int, given: Given, ends: list[Any]) -> Iterator[Choice]:
        sort = (axes.get(given.name) or (None,))[0]
        if sort is not None and isinstance(source := ends[0], Subsets):
            cells = choice.cells.get(sort, (source.base.listed,))
            for t, weight, split in _orbits(cells, source.k):
                if known.get(given.name, t) == t:
                    point, refined = {**choice.point, given.name: t}, {**choice.cells, sort: split}
                    yield Choice(point, choice.weight * weight, refined, i + 1, inputs=inputs)
            return
        if given.args[0].op == "families" and _assumed_closed(claim, i, given):
            ends = [ClosedFamilies(ends[0].base.base)]
        ranges = region.ranges
        if i == last_size and region.beyond is not None and not region.includes(choice.point):
            ranges = {**ranges, given.name: (region.beyond[given.name][1] + 1, ranges[given.name][1])}
        for value in [known[given.name]] if given.name in known else domain(given, ends, ranges, 1):
            yield Choice(
                {**choice.point, given.name: value}, choice.weight, choice.cells, i + 1, inputs=inputs
            )

    return (choice for choice in extend(Choice({}, inputs=inputs), False) if region.includes(choice.point))


def assignment_count(claim: Claim, choice: Choice) -> int:
    """How many values a choice's inputs have together. A domain that depends on an input counts as one."""
    evaluate, count = Evaluator(choice.point), 1
    for given in claim.premises[: choice.reached]:
        if (
            isinstance(given, Given)
            and given.name in choice.inputs
            and not given.args[0].free & choice.inputs
        ):
            count *= evaluate(given.args[0]).size
    return count
