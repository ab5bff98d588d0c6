"""Written proofs: their steps as typed trees, checked for names and types as a claim's lines are."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, cast

from exactsearch.notation.build import logic
from exactsearch.notation.definitions import Definition, Scope
from exactsearch.notation.elaborate import Elaborator
from exactsearch.notation.functions import TRUTH
from exactsearch.notation.lexer import PREVIOUS
from exactsearch.notation.parser import COMPARISONS
from exactsearch.notation.syntax import BlockLine, Syntax
from exactsearch.notation.tree import INT, TRUE, Condition, Expr, Given, variable

INDUCTION = "induction"  # the name by which a hint cites the claim itself
MAX_STEPS = 200


@dataclass(frozen=True)
class Hint:
    """The name of a claim, with values for some of its givens."""

    name: str
    arguments: Mapping[str, Expr]
    syntax: Syntax = field(repr=False)


@dataclass(frozen=True, eq=False)
class Step:
    """A line of a proof other than `let`. `lets` are the `let` lines between it and the step before.

    The `condition` is about the names that the `clauses` bind, and its text has `...` written out. `formula`
    is the whole step, with `all` or `any`. There is none if a clause has infinitely many values. The one
    clause of `induction` is the given that it is on.
    """

    word: Literal["have", "obtain", "case", "induction"]
    line: BlockLine = field(repr=False)
    lets: tuple[BlockLine, ...] = field(repr=False)
    clauses: tuple[Given | Condition, ...]
    condition: Condition
    formula: Expr | None
    hints: tuple[Hint, ...] = ()
    lacks_quantifiers: bool = False  # a name of the writer's hides `all` or `any`

    @property
    def text(self) -> str:
        return self.line.whole.text

    @property
    def number(self) -> int:
        """That of its line in the file."""
        return self.line.whole.source.place(self.line.whole.start).line

    @property
    def givens(self) -> tuple[Given, ...]:
        return tuple(clause for clause in self.clauses if isinstance(clause, Given))


@dataclass(frozen=True)
class WrittenProof:
    """The `opening` steps hold in every case. Each of the `cases` begins with its `case` line."""

    opening: tuple[Step, ...]
    cases: tuple[tuple[Step, ...], ...]

    @property
    def steps(self) -> tuple[Step, ...]:
        return (*self.opening, *(step for case in self.cases for step in case))

    def before(self, step: Step) -> tuple[Step, ...]:
        """The steps that hold where this one stands."""
        for case in self.cases:
            if step in case:
                return (*self.opening, *case[: case.index(step)])
        return self.opening[: self.opening.index(step)]


class ProofReader:
    """Reads the proof of a claim with these givens, whose lines have left this scope."""

    def __init__(self, elaborator: Elaborator, scope: Scope, givens: Mapping[str, Given]) -> None:
        self._elaborator, self._givens = elaborator, givens
        self._scope: dict[str, Expr | Definition] = dict(scope)
        self._visible: list[Step] = []
        self._induction: Given | None = None

    def read(self, lines: Sequence[BlockLine]) -> WrittenProof:
        """The first line is `proof`."""
        if len(lines) > MAX_STEPS + 1:
            fix = "make a claim of a part of it, and cite that with `by`"
            raise lines[MAX_STEPS + 1].whole.error(f"a proof has at most {MAX_STEPS} lines", fix)
        starts = [i for i, line in enumerate(lines) if line.word == "case"]
        opening, lets = self._steps(lines[1 : starts[0] if starts else None], ())
        scope, cases = self._scope, []
        for start, end in zip(starts, [*starts[1:], len(lines)], strict=False):
            self._scope, self._visible = dict(scope), list(opening)
            cases.append(self._steps(lines[start:end], lets)[0])
        return WrittenProof(opening, tuple(cases))

    def _steps(
        self, lines: Sequence[BlockLine], lets: tuple[BlockLine, ...]
    ) -> tuple[tuple[Step, ...], tuple[BlockLine, ...]]:
        """The steps, and the `let` lines that follow the last."""
        steps = []
        for line in lines:
            if line.word == "let":
                _declare(self._scope, line.names[0], self._elaborator.define(line, self._scope))
                lets += (line,)
                continue
            steps.append(self._on(line, lets) if line.word == "induction" else self._step(line, lets))
            self._visible.append(steps[-1])
            lets = ()
        return tuple(steps), lets

    def _on(self, line: BlockLine, lets: tuple[BlockLine, ...]) -> Step:
        (name,) = line.names
        given = self._givens.get(name.value)
        if given is None or given.type != INT:
            integers = [other.name for other in self._givens.values() if other.type == INT]
            fix = f"use one of {', '.join(integers)}" if integers else "an induction is on an integer"
            raise name.error(f"`{name.value}` is not an integer `given` of this claim", fix)
        if self._induction not in (None, given):
            problem = "this proof is already by induction on another given"
            raise name.error(
                problem, "prove the inner induction as a claim of its own, and cite it with `by`"
            )
        self._induction = given
        return Step("induction", line, lets, (given,), Condition(TRUE, "True"), TRUE)

    def _step(self, line: BlockLine, lets: tuple[BlockLine, ...]) -> Step:
        elaborator, body = self._elaborator, line.expression
        outer, text = dict(self._scope), body.text
        if PREVIOUS in body.free_names():
            operand = self._previous(body)
            outer[PREVIOUS] = elaborator.expression(operand, outer)
            text = _written_out(body, operand)
        inner, names = dict(outer), iter(line.names)
        clauses: list[Given | Condition] = []
        for clause in line.clauses:
            (part,) = clause.children
            if clause.kind == "filter":
                clauses.append(Condition(elaborator.typed(part, inner, TRUTH), part.text))
                continue
            name = next(names)
            given = Given(name.value, elaborator.domain(part, inner), part.text)
            _declare(inner, name, variable(given.name, given.type))
            clauses.append(given)
        condition = Condition(elaborator.typed(body, inner, TRUTH), text)
        formula: Expr | None = condition.expr
        if any(isinstance(clause, Given) and (clause.is_real or clause.is_size) for clause in clauses):
            formula = None
        elif clauses:
            each = replace(body, kind="comprehension", children=(body, *line.clauses), value="")
            formula = logic("all" if line.word == "have" else "any", elaborator.expression(each, outer))
        # A hint for `obtain` is to show that there is a value, and so cannot speak of that value.
        hints = self.hints(line, outer if line.word == "obtain" else inner)
        if line.word == "obtain":
            self._scope |= {name.value: inner[name.value] for name in line.names}
        word = cast(Literal["have", "obtain", "case"], line.word)
        return Step(
            word, line, lets, tuple(clauses), condition, formula, hints, "all" in outer or "any" in outer
        )

    def _previous(self, body: Syntax) -> Syntax:
        """The last operand of the previous `have`."""
        earlier = [step.line for step in self._visible if step.word == "have"]
        fix = "write out the left side"
        if not earlier:
            raise body.error("`...` repeats the end of the previous `have`, but none holds here", fix)
        previous = earlier[-1].expression
        if earlier[-1].clauses:
            raise body.error("`...` cannot follow a `have` with `for`", fix)
        if previous.kind != "chain" or previous.value[-1] not in COMPARISONS or "in" in previous.value[-1]:
            raise body.error("`...` can follow only a `have` that is a comparison", fix)
        return previous.children[-1]

    def hints(self, line: BlockLine, scope: Scope) -> tuple[Hint, ...]:
        """Those of a step or of a `using` line. What they name is looked up later, with the whole file."""
        hints = []
        for call in line.hints:
            name, *keywords = call.children
            arguments: dict[str, Expr] = {}
            for keyword in keywords:
                if keyword.value in arguments:
                    raise keyword.error(f"`{keyword.value}` has two values", "keep one")
                arguments[keyword.value] = self._elaborator.expression(keyword.children[0], scope)
            hints.append(Hint(name.value, arguments, call))
        return tuple(hints)


def _declare(scope: dict[str, Expr | Definition], name: Syntax, meaning: Expr | Definition) -> None:
    if name.value in scope:
        raise name.error(f"`{name.value}` already has a meaning in this block", "use another name")
    scope[name.value] = meaning


def _written_out(body: Syntax, operand: Syntax) -> str:
    """The text of a condition that begins with `...`, with the operand in its place."""
    dots = next(part for part in body.walk() if part.kind == "name" and part.value == PREVIOUS)
    rest = replace(body, start=dots.end).text
    is_side = body.kind == "chain" and body.children[0] is dots and body.value[0] in COMPARISONS
    return f"{operand.text} {rest}" if is_side else f"({operand.text}) {rest}"
