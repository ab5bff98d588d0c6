"""Grids: vectors such as `[f(x, y) for x in range(m) for y in range(n)]`, which hold a table row by row.

A term does not record the order of the variables that it binds, so a grid keeps one table inside another.
Two grids of one shape are paired cell by cell, and so are a grid and a vector over `tuples(n, 2)`.
"""

from __future__ import annotations

from collections.abc import Sequence

from exactsearch.kernel.normalize import sets
from exactsearch.kernel.normalize.logic import TRUE
from exactsearch.kernel.normalize.sets import Piece
from exactsearch.kernel.normalize.substitution import BUILDERS
from exactsearch.kernel.normalize.terms import Poly, Term, make, poly
from exactsearch.notation.tree import vector_of


def is_rectangle(entries: Sequence[Piece]) -> bool:
    """Whether there is one number for each point of a product of ranges."""
    if len(entries) != 1:
        return False
    variables, guard, element = entries[0]
    are_ranges = all(v.domain.op == "range" and v.domain.free.isdisjoint(variables) for v in variables)
    return len(variables) > 1 and are_ranges and guard is TRUE and isinstance(element, Poly)


def grid(cells: Piece) -> Term:
    """The last variable changes fastest."""
    rows = cells.element
    for v in reversed(cells.variables):
        rows = sets.table(v.domain, v, rows)
    return _from_rows(rows)


def _from_rows(rows: Term) -> Term:
    cell = rows.type
    while cell.kind == "vector":
        cell = cell.member
    return make("grid", rows, type=vector_of(cell))


def common_coordinates(first: Term, second: Term) -> Term | None:
    """If one vector is a grid and the other has its shape: the places of the cells, as lists."""
    for one, other in ((first, second), (second, first)):
        if one.op == "grid" and _has_axes(other, _axes(one)):
            variables = tuple(map(sets.variable, _axes(one)))
            place = sets.bag([sets.single(poly(v)) for v in variables], ordered=True)
            return sets.bag([Piece(variables, TRUE, place)], ordered=False)
    return None


def _axes(vector: Term) -> list[Term]:
    (cells,) = sets.pieces(vector)
    return [v.domain for v in cells.variables]


def _has_axes(vector: Term, axes: list[Term]) -> bool:
    """Tuples are in lexicographic order too."""
    if vector.op == "grid":
        return _axes(vector) == axes
    is_cube = len(set(axes)) == 1
    return is_cube and sets.indices(vector) is sets.domain("tuples", axes[0], poly(len(axes)))


BUILDERS["grid"] = lambda old, bound, rows: _from_rows(rows)
