"""Symmetry breaking for the solver, by lex-leader constraints as in Kodkod.

If swapping two points changes no line of a claim, an assignment and its image stand or fall together. So it
is enough to look at those whose bits are lexicographically at least their image's. The greatest assignment
of each orbit passes every such test, and it is also the orbit's least witness.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations
from typing import Any

from exactsearch.engines.circuit.instance import Instance
from exactsearch.engines.circuit.nodes import Formula, Node
from exactsearch.engines.circuit.symmetry import Group, Shape, Sort, shapes_of
from exactsearch.kernel.evaluate.values import FiniteSet, finite_set

# Only this many points of a space are swapped, and only this many pairs of bits are compared for each swap.
MAX_POINTS, MAX_PAIRS = 10, 40


class _NoImage(Exception):
    """The swap does not map this instance onto itself, or it is not known how it does."""


def _points(value: Any, shape: Shape) -> Iterator[tuple[Sort, int]]:
    """The points in a value that belong to a symmetric space."""
    if isinstance(shape, Sort) and shape.is_symmetric:
        yield shape.root, value
    elif isinstance(shape, Group):
        for member in value:
            yield from _points(member, shape.member)


def _image(value: Any, shape: Shape, sort: Sort, swap: dict[int, int]) -> Any:
    if isinstance(shape, Sort):
        return swap.get(value, value) if shape.root is sort else value
    if shape is None:
        return value
    if any(other is not None and other.root is sort for other in (shape.index, *shape.scrambled_by)):
        raise _NoImage
    members = tuple(_image(member, shape.member, sort, swap) for member in value)
    return finite_set(members) if isinstance(value, FiniteSet) else members


def _member_shape(instance: Instance, name: str) -> Shape:
    """That of the members which an input's bits stand for."""
    shape = shapes_of(instance.claim)[name]
    return shape.member if isinstance(shape, Group) and instance.inputs[name].shape != "member" else shape


def _swapped_bits(instance: Instance, sort: Sort, swap: dict[int, int]) -> list[tuple[Node, Node]]:
    """The pairs of bits that trade places, each pair once, in the order of their first bits."""
    shapes = shapes_of(instance.claim)
    if any(_image(value, shapes[name], sort, swap) != value for name, value in instance.choice.point.items()):
        raise _NoImage
    pairs = []
    for name, given in instance.inputs.items():
        shape = _member_shape(instance, name)
        for selection in given.selections:
            for i, member in enumerate(selection.members):
                j = selection.members.position(_image(member, shape, sort, swap))
                if j is None:
                    raise _NoImage
                if i < j:
                    pairs.append((selection.bits[i], selection.bits[j]))
    return pairs


def is_leader(instance: Instance) -> Formula:
    """A formula that holds for at least one assignment in each orbit. There must be no real variable."""
    if instance.blocks:
        raise ValueError("a swap would have to move the real variables too")
    spaces: dict[Sort, set[int]] = {}
    for name, given in instance.inputs.items():
        for member in (member for selection in given.selections for member in selection.members):
            for sort, point in _points(member, _member_shape(instance, name)):
                spaces.setdefault(sort, set()).add(point)
    c, tests = instance.circuit, []
    for sort, points in spaces.items():
        for a, b in combinations(sorted(points)[:MAX_POINTS], 2):
            try:
                pairs = _swapped_bits(instance, sort, {a: b, b: a})
            except _NoImage:
                continue
            at_least: Formula = True
            for bit, image in reversed(pairs[:MAX_PAIRS]):
                unset = c.negation(image)
                at_least = c.all(c.any(bit, unset), c.any(c.all(bit, unset), at_least))
            tests.append(at_least)
    return c.all(*tests)
