"""Variations on a claim, written as text, so that each is a claim that a user could verify."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from exactsearch.notation.syntax import Syntax
from exactsearch.notation.tree import Claim, Condition, Given

Edits = Mapping[int, Sequence[str]]


@dataclass(frozen=True)
class Row:
    """A line of a claim. A `given` line has a row for each of its names."""

    word: str
    text: str
    body: Syntax | None
    premise: Given | Condition | None = None


class Draft:
    """A claim as numbered rows. Edits put any number of lines in place of a row."""

    def __init__(self, claim: Claim) -> None:
        self.claim = claim
        self.rows: list[Row] = []
        premises = iter(claim.premises)
        for line in claim.block.lines:
            if line.word == "given" and line.body:
                self.rows += [
                    Row("given", f"given {name.value} in {line.body.text}", line.body, next(premises))
                    for name in line.names
                ]
            elif line.word != "expect":
                premise = next(premises) if line.word == "assume" else None
                self.rows.append(Row(line.word, line.whole.text, line.body, premise))

    def each(self, word: str) -> list[tuple[int, Syntax]]:
        return [(i, row.body) for i, row in enumerate(self.rows) if row.word == word and row.body]

    def text(self, edits: Edits) -> str:
        lines = [line for i, row in enumerate(self.rows) for line in edits.get(i, [row.text])]
        return "\n    ".join([f"claim {self.claim.name}", *lines]) + "\n"

    def row_of(self, names: Iterable[str]) -> int:
        """The first row after which all these givens are known."""
        wanted = set(names)
        return max(
            i for i, r in enumerate(self.rows) if isinstance(r.premise, Given) and r.premise.name in wanted
        )

    def assuming(self, condition: str, names: Iterable[str]) -> Edits:
        """As early as can be, so that it guards every line that it may."""
        i = self.row_of(names)
        return {i: [self.rows[i].text, f"assume {condition}"]}

    def showing(self, condition: str) -> Edits:
        """This in place of all the `show` lines."""
        shows = [i for i, _ in self.each("show")]
        return {i: [f"show {condition}"] if i == shows[-1] else [] for i in shows}

    def without(self, word: str) -> Edits:
        return {i: [] for i, row in enumerate(self.rows) if row.word == word}

    def at_all_sizes(self) -> Edits:
        """The `within` line keeps only its grid."""
        grid = [f"within grid {self.claim.grid}"] * bool(self.claim.grid)
        return {i: grid if number == 0 else [] for number, i in enumerate(self.without("within"))}


def _operators(x: Syntax) -> tuple[str, ...]:
    return tuple(x.value) if x.kind == "chain" else ()


def _links(x: Syntax) -> list[tuple[Syntax, str, Syntax]]:
    """The comparisons of a chain such as a <= b < c."""
    if x.kind != "chain" or x.value[0] in ("and", "or"):
        return []
    return [(a, operator, b) for operator, (a, b) in zip(x.value, pairwise(x.children), strict=True)]


def conjuncts(x: Syntax) -> list[str]:
    """Conditions that say together what this one does, in the order in which it reads them."""
    if "and" in _operators(x):
        return [part for child in x.children for part in conjuncts(child)]
    links = _links(x)
    return [f"{a.text} {operator} {b.text}" for a, operator, b in links] if len(links) > 1 else [x.text]


@dataclass(frozen=True)
class Weak:
    """A non-strict inequality, its `strict` form, and the whole `show` line with just that changed.

    `equality` says that its sides are equal; it is None where they have bound names or are not always
    reached.
    """

    text: str
    strict: str
    line: str
    equality: str | None


def _spliced(whole: Syntax, part: Syntax, text: str) -> str:
    def span(start: int, end: int) -> str:
        return Syntax("blank", (), None, whole.source, start, end).text

    before, after = span(whole.start, part.start), span(part.end, whole.end)
    return f"{before} ({text}) {after}" if before or after else text


def weak_inequalities(show: Syntax) -> Iterator[Weak]:
    """Those whose strict form makes the line stronger: not, for example, one that is counted or negated."""

    def within(x: Syntax, reached: bool) -> Iterator[Weak]:
        if "and" in _operators(x) or "or" in _operators(x):
            for child in x.children:
                yield from within(child, reached and "and" in _operators(x))
        elif x.kind == "if":
            yield from within(x.children[0], False)
            yield from within(x.children[2], False)
        elif x.kind == "call" and x.children[0].value in ("all", "any"):
            for comprehension in (child for child in x.children if child.kind == "comprehension"):
                yield from within(comprehension.children[0], False)
        links = _links(x)
        for i, (a, operator, b) in enumerate(links):
            for low, high, text, strict in _strict_forms(a, operator, b):
                parts = [
                    strict if i == j else f"{p.text} {op} {q.text}" for j, (p, op, q) in enumerate(links)
                ]
                equality = f"{low.text} == {high.text}" if reached else None
                yield Weak(text, strict, _spliced(show, x, " and ".join(parts)), equality)

    return within(show, True)


def _strict_forms(a: Syntax, operator: str, b: Syntax) -> Iterator[tuple[Syntax, Syntax, str, str]]:
    if operator in ("<=", ">="):
        yield a, b, f"{a.text} {operator} {b.text}", f"{a.text} {operator[0]} {b.text}"
    elif operator == "in" and b.kind == "interval":
        (low, high), (opener, closer) = b.children, b.value
        if opener == "[":
            yield a, low, f"{low.text} <= {a.text}", f"{a.text} in ({low.text}, {high.text}{closer}"
        if closer == "]":
            yield a, high, f"{a.text} <= {high.text}", f"{a.text} in {opener}{low.text}, {high.text})"


def _shifted(end: Syntax, step: int) -> str:
    """An integer end, moved by one."""
    if end.kind == "number" and end.value.denominator == 1:
        return str(end.value + step)
    if end.kind == "unary" and end.value == "-" and end.children[0].text.isdigit():
        return str(step - end.children[0].value)
    undone = "-" if step > 0 else "+"
    if _operators(end) == (undone,) and end.children[1].text == "1":
        return end.children[0].text
    return f"{f'({end.text})' if end.kind == 'if' else end.text} {'+' if step > 0 else '-'} 1"


def wider_domains(given: Given, domain: Syntax) -> Iterator[tuple[str, str]]:
    """Each is a domain that is wider in one way, and the condition that a value is new in it."""
    name, ends = given.name, domain.children
    finite = [not (end.op == "const" and isinstance(end.value, float)) for end in given.args[-2:]]
    function = ends[0].value if domain.kind == "call" else None
    if domain.kind == "range":
        low, high = ends[0].text, "" if given.is_size else ends[1].text
        yield f"{_shifted(ends[0], -1)}..{high}", f"{name} < {low}"
        if high:
            yield f"{low}..{_shifted(ends[1], 1)}", f"{name} > {high}"
    elif domain.kind == "interval":
        (low, high), (opener, closer) = (end.text for end in ends), domain.value
        new = f"{name} not in {domain.text}"
        if finite[0]:
            yield f"[{low}, {high}{closer}" if opener == "(" else f"(-inf, {high}{closer}", new
        if finite[1]:
            yield f"{opener}{low}, {high}]" if closer == ")" else f"{opener}{low}, inf)", new
    elif given.kind == "vectors":
        size, low, high = (end.text for end in ends[1:])
        new = f"not all({low} <= {name}_i <= {high} for {name}_i in {name})"
        if finite[0]:
            yield f"vectors({size}, -inf, {high})", new
        if finite[1]:
            yield f"vectors({size}, {low}, inf)", new
    elif function == given.args[0].op == "subsets" and len(ends) == 3:
        yield f"subsets({ends[1].text})", f"{name} not in {domain.text}"
    elif function == given.args[0].op == "cup_families":
        yield f"families({ends[1].text})", f"{name} not in {domain.text}"
