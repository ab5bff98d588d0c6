"""What is shown of each kind of value, in every format. A new kind needs one function here."""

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
from exactsearch.exact.dist import Dist
from exactsearch.exact.ensemble import Ensemble
from exactsearch.exact.real import Real
from exactsearch.exact.space import brief
from exactsearch.exact.values import text
from exactsearch.export.narration import Theorem
from exactsearch.notation.tree import Statement
from exactsearch.probing.result import Probe, Probes
from exactsearch.runs.bounds import Bounds
from exactsearch.verification.result import POSITIVE, Result, Results

MAX_ROWS, MAX_COLUMNS = 32, 8
MAX_IN_FULL = 4

_RELATIONS = {"<=": "≤", ">=": "≥", "==": "="}


@singledispatch
def blocks(thing: object) -> list[Block]:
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


@blocks.register
def _dist(P: Dist) -> list[Block]:
    rows: list[Row] = [[[Code(brief(x))], number(P[x], brief=True)] for x in P.space[:MAX_ROWS]]
    return [Table(["point", "mass"], rows, [0.3, 0.7]), *_omitted(len(P), MAX_ROWS, "points")]


@blocks.register
def _ensemble(ensemble: Ensemble) -> list[Block]:
    points = ensemble.space[:MAX_COLUMNS]
    rows: list[Row] = [
        [
            [Code(brief(name))],
            *([written(text(x))] for x in (ensemble.weights[name], *ensemble[name].masses[:MAX_COLUMNS])),
        ]
        for name in ensemble.resources[:MAX_ROWS]
    ]
    widths = [0.2] + [800 // (len(points) + 1) / 1000] * (len(points) + 1)
    table = Table(["resource", "weight", *map(brief, points)], rows, widths)
    return [
        table,
        *_omitted(len(ensemble), MAX_ROWS, "resources"),
        *_omitted(len(ensemble.space), MAX_COLUMNS, "points"),
    ]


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
