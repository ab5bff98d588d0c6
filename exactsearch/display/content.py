"""What is shown of each kind of value, in every format. A new kind needs one function here."""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import singledispatch
from typing import Any

from exactsearch.derivation.result import Derived, DerivedResults
from exactsearch.display import results
from exactsearch.display.document import (
    Block,
    Code,
    Paragraph,
    Phrase,
    Row,
    Table,
)
from exactsearch.display.statements import number, separated, written
from exactsearch.errors import InputError
from exactsearch.exact.counts import is_rational
from exactsearch.exact.dist import Dist, held, is_sparse
from exactsearch.exact.ensemble import Ensemble
from exactsearch.exact.real import Real
from exactsearch.exact.space import Point, brief, count_text
from exactsearch.exact.symbolic import is_symbolic
from exactsearch.exact.values import text
from exactsearch.export.narration import Theorem
from exactsearch.notation.tree import Statement
from exactsearch.probing.result import Probe, Probes
from exactsearch.runs.bounds import Bounds
from exactsearch.verification.result import POSITIVE, Result, Results

MAX_ROWS, MAX_COLUMNS = 32, 8
MAX_IN_FULL = 4
_MAX_WITH_COMMAS = 7

_RELATIONS = {"<=": "≤", ">=": "≥", "==": "="}


def _is_other_number(thing: object) -> bool:
    """An exact value that its class does not tell."""
    return is_symbolic(thing) or (isinstance(thing, float) and math.isinf(thing))


def is_single(thing: object) -> bool:
    """Whether it can be shown, and is no group of results."""
    is_known = blocks.dispatch(type(thing)) not in (blocks.dispatch(object), _several)
    return is_known or _is_other_number(thing)


@singledispatch
def blocks(thing: object) -> list[Block]:
    if _is_other_number(thing):
        return [Paragraph(number(thing))]
    raise InputError(
        f"a {type(thing).__name__} cannot be typeset: give a formula in the notation, an exact number, "
        "a distribution, a result or a proof"
    )


blocks.register(Statement, results.statement)
blocks.register(Result, results.verified)
blocks.register(Theorem, results.proof)
blocks.register(Derived, results.derived)
blocks.register(Probe, results.probed)


@blocks.register(Results)
@blocks.register(DerivedResults)
@blocks.register(Probes)
def _several(group: Sequence[Any]) -> list[Block]:
    """Of many verdicts, only those that need a look are shown in full."""
    if not len(group):
        return [Paragraph(["There are no results."])]
    if len(group) <= MAX_IN_FULL or not isinstance(group, Results):
        return [block for member in group for block in blocks(member)]
    notable = [r for r in group if r.verdict not in POSITIVE or r.standing != "met"]
    return [results.summary(group), *(block for result in notable for block in blocks(result))]


@blocks.register(Real)
@blocks.register(Fraction)
def _number(x: Real | Fraction) -> list[Block]:
    return [Paragraph(number(x))]


def _omitted(count: int, limit: int, what: str) -> list[Block]:
    return [Paragraph([f"The first {limit} of {count:,} {what}."])] if count > limit else []


def _shown_points(P: Dist, limit: int) -> tuple[Sequence[Point], list[Block]]:
    """The points for a table, and a note on the rest. Of a large space, those of mass 0 are left out."""
    if P.space.size <= limit or not is_sparse(P):
        return P.space[:limit], _omitted(P.space.size, limit, "points")
    support = P.support
    note = f"Of {count_text(P.space.size)} points, all but {len(support):,} have mass 0."
    if len(support) > limit and is_rational(mass for _, mass in held(P)):
        support, note = tuple(sorted(support, key=lambda x: -P[x])), f"{note} These are the {limit} heaviest."
    elif len(support) > limit:
        note = f"{note} These are the first {limit} of the others."
    return support[:limit], [Paragraph([note])]


def _point(x: Point) -> str:
    """A long string of digits is written without commas, so that no two are cut to the same text."""
    is_digits = isinstance(x, tuple) and all(type(letter) is int and 0 <= letter <= 9 for letter in x)
    return "".join(map(str, x)) if is_digits and len(x) > _MAX_WITH_COMMAS else brief(x)


@blocks.register
def _dist(P: Dist) -> list[Block]:
    points, note = _shown_points(P, MAX_ROWS)
    rows: list[Row] = [[[Code(_point(x))], number(P[x], brief=True)] for x in points]
    return [Table(["point", "mass"], rows, [0.3, 0.7]), *note]


@blocks.register
def _ensemble(ensemble: Ensemble) -> list[Block]:
    is_dense = not any(map(is_sparse, ensemble.strategies))
    points, note = _shown_points(ensemble.strategies[0] if is_dense else ensemble.mean, MAX_COLUMNS)
    rows: list[Row] = [
        [
            [Code(_point(name))],
            *([written(text(x))] for x in (ensemble.weights[name], *(ensemble[name][x] for x in points))),
        ]
        for name in ensemble.resources[:MAX_ROWS]
    ]
    widths = [0.2] + [800 // (len(points) + 1) / 1000] * (len(points) + 1)
    table = Table(["resource", "weight", *map(_point, points)], rows, widths)
    return [table, *_omitted(len(ensemble), MAX_ROWS, "resources"), *note]


@blocks.register
def _bounds(bounds: Bounds) -> list[Block]:
    def cell(x: Any) -> Phrase:
        return [] if x is None else number(x, brief=True)

    measures: list[Row] = [
        [[name.replace("_", " ")], cell(x)] for name, x in bounds.measures.items() if x is not None
    ]
    settings = separated([written(f"{name} = {text(x)}")] for name, x in bounds.parameters.items())
    rows: list[Row] = [
        [
            [Code(x.name)],
            cell(x.value),
            [_RELATIONS.get(x.relation, x.relation)],
            cell(x.bound),
            [x.note or ""],
        ]
        for x in bounds
    ]
    return [
        Table(["measure", "value"], measures, [0.3, 0.7]),
        *([Paragraph(["At ", *settings, ":"])] if settings else []),
        Table(["theorem", "value", "", "bound", "note"], rows, [0.3, 0.22, 0.05, 0.22, 0.21]),
    ]
