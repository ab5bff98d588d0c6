"""What is shown of each kind of value, in every format. A new kind needs one function here."""

from collections.abc import Sequence
from fractions import Fraction
from functools import singledispatch
from typing import Any

from exactsearch.display import statements
from exactsearch.display.document import (
    Block,
    Code,
    Heading,
    Item,
    Items,
    Paragraph,
    Phrase,
    Row,
    Table,
    Verdict,
)
from exactsearch.display.statements import number, related, separated, written
from exactsearch.errors import InputError
from exactsearch.exact.dist import Dist
from exactsearch.exact.ensemble import Ensemble
from exactsearch.exact.real import Real
from exactsearch.exact.space import brief
from exactsearch.exact.values import text
from exactsearch.kernel.proof import Theorem
from exactsearch.kernel.witness import Comparison, value_text
from exactsearch.notation.tree import Statement
from exactsearch.search.bounds import Bounds
from exactsearch.verification.result import POSITIVE, Result, Results, scope_text

MAX_ROWS, MAX_COLUMNS = 32, 8
MAX_IN_FULL = 4

_RELATIONS = {"<=": "≤", ">=": "≥", "==": "="}


@singledispatch
def blocks(thing: object) -> list[Block]:
    raise InputError(
        f"a {type(thing).__name__} cannot be typeset: give a formula in the notation, an exact number, "
        "a distribution, a result or a proof"
    )


def expectation(result: Result) -> str:
    return (
        "" if result.standing == "met" else f" (expected {(result.claim and result.claim.expect) or 'holds'})"
    )


def _reach(result: Result) -> str:
    """How far the verdict goes, as the end of a sentence that starts with it."""
    if result.verdict == "proved":
        return f" for {result.extent}"
    parts = []
    if result.witness is not None and result.verdict in ("refuted", "undefined"):
        return f", in a search of {scope_text(result.scope)}" if result.scope else ""
    if result.proved_scope:
        finding = (
            "true"
            if result.verdict in POSITIVE
            else "no case"
            if result.verdict == "vacuous"
            else "no failure"
        )
        parts.append(f"{finding} for all real values at {scope_text(result.proved_scope)}")
    if result.sampled_scope is not None:
        where = f" at {scope_text(result.sampled_scope)}" if result.sampled_scope else ""
        grid = f" on the multiples of 1/{result.grid}" if result.grid else ""
        parts.append(f"sampled{where}{grid}")
    if not parts and result.scope:
        parts.append(f"at {scope_text(result.scope)}")
    parts += [f"{result.cases:,} case{'s' * (result.cases != 1)}"] if result.cases else []
    return f": {'; '.join(parts)}" if parts else ""


def verdict(result: Result) -> Phrase:
    return [Verdict(result.verdict), _reach(result)]


def witness(result: Result) -> Phrase:
    """The values are set apart from the claim, whose names may hide `sqrt` or `inf`."""
    setter, context = statements.typesetter(None), result.claim.block.name.source.text if result.claim else ""
    pairs = (line.partition(" = ") for line in result.details()[: len(result.witness or {})])
    return separated(related(setter.name(name, context), "=", written(value)) for name, _, value in pairs)


def _value(x: Any) -> Phrase:
    return number(x) if isinstance(x, Real | Fraction) else [written(value_text(x))]


def _sides(comparison: Comparison) -> list[Item]:
    bound = separated([written(f"{name} = {value_text(x)}")] for name, x in comparison.where)
    items = [Item("where", bound)] if bound else []
    return [*items, Item("left", _value(comparison.left)), Item("right", _value(comparison.right))]


def findings(result: Result) -> list[Block]:
    """Everything about a result but its statement and its proof."""
    found: list[Block] = [Paragraph([*verdict(result), expectation(result), "."], "Verdict")]
    items = [Item("witness", witness(result))] if result.witness else []
    if result.line:
        state = {"refuted": "false", "undefined": "undefined"}.get(result.verdict, "true")
        items.append(Item(state, [written(result.line, statements.typesetter(result.claim))]))
    items += [item for comparison in result.sides for item in _sides(comparison)]
    found += [Items(items)] if items else []
    found += [Paragraph([result.reason], "Note")] if result.reason else []
    if result.rests_on:
        found.append(Paragraph(["; ".join(result.rests_on), "."], "Rests on"))
    return found


def summary(results: Sequence[Result]) -> Table:
    rows: list[Row] = [
        [[Code(r.name, link=True)], [Verdict(r.verdict), expectation(r)], [r.extent]] for r in results
    ]
    return Table(["claim", "verdict", "scope"], rows, [0.38, 0.22, 0.4])


@blocks.register
def _statement(statement: Statement) -> list[Block]:
    return [Heading(statement.name, statement.title), statements.lines(statement)]


@blocks.register
def _result(result: Result) -> list[Block]:
    return [*(blocks(result.claim) if result.claim else [Heading(result.name)]), *findings(result)]


@blocks.register
def _results(results: Results) -> list[Block]:
    """Of many, only those that need a look are shown in full."""
    if not len(results):
        return [Paragraph(["No claim was checked."])]
    if len(results) <= MAX_IN_FULL:
        return [block for result in results for block in blocks(result)]
    notable = [r for r in results if r.verdict not in POSITIVE or r.standing != "met"]
    return [summary(results), *(block for result in notable for block in blocks(result))]


@blocks.register
def _proof(proof: Theorem) -> list[Block]:
    facts = f"It assumes: {'; '.join(proof.rests_on)}." if proof.rests_on else "It assumes no further fact."
    return [Paragraph([f"Each step was checked by the kernel. {facts}"], "Proof"), statements.steps(proof)]


@blocks.register(Real)
@blocks.register(Fraction)
def _number(x: Real | Fraction) -> list[Block]:
    return [Paragraph(number(x))]


def _omitted(count: int, limit: int, what: str) -> list[Block]:
    return [Paragraph([f"The first {limit} of {count:,} {what}."])] if count > limit else []


@blocks.register
def _dist(P: Dist) -> list[Block]:
    rows = [[[Code(brief(x))], number(P[x], brief=True)] for x in P.space[:MAX_ROWS]]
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
    widths = [0.2] + [round(0.8 / (len(points) + 1), 3)] * (len(points) + 1)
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

    measures = [[[name.replace("_", " ")], cell(x)] for name, x in bounds.measures.items() if x is not None]
    settings = separated([written(f"{name} = {text(x)}")] for name, x in bounds.parameters.items())
    rows = [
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
