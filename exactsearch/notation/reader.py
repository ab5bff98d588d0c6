"""Blocks to claims and derivations: the entry point of the notation."""

import os
from collections.abc import Collection, Mapping
from difflib import get_close_matches
from typing import Any, TypeVar, cast

from exactsearch.notation.blocks import parse_file
from exactsearch.notation.chance import RandomElaborator
from exactsearch.notation.declaring import Listed, Tabulated, size_name
from exactsearch.notation.definitions import Definition
from exactsearch.notation.elaborate import Elaborator, parse_syntax
from exactsearch.notation.functions import NUMBER, TRUTH
from exactsearch.notation.habits import latex_fixes
from exactsearch.notation.lexer import GOALS
from exactsearch.notation.outcomes import PROBABILITY_KEY, WITNESS_KEY
from exactsearch.notation.parser import FORMS
from exactsearch.notation.shared import Shared
from exactsearch.notation.source import Source, read_source
from exactsearch.notation.steps import ProofReader
from exactsearch.notation.syntax import Block, BlockLine, Syntax
from exactsearch.notation.tree import (
    INT,
    ZERO,
    Claim,
    Condition,
    Derivation,
    Expr,
    Given,
    Statement,
    Type,
    variable,
)

VERDICTS = ("refuted", "undefined", "vacuous", "proved", "proved-in-scope", "checked", "unknown")
MAX_PREMISES = 100

Origin = str | os.PathLike[str] | Source


def source_of(origin: Origin) -> Source:
    """A string is a text if it has more than one line, and otherwise a path."""
    if isinstance(origin, Source):
        return origin
    if isinstance(origin, str) and (
        not origin.strip() or "\n" in origin or "\r" in origin or _one_line_block(origin)
    ):
        return Source(origin)
    return read_source(origin)


def _one_line_block(text: str) -> bool:
    return text.split()[0] in ("claim", "derive", "show", "given", "let") and not os.path.exists(text)


@latex_fixes()
def read(origin: Origin) -> list[Claim | Derivation]:
    """Every block of a text or a file, checked for names and types."""
    source = source_of(origin)
    definitions, blocks = parse_file(source)
    shared = Shared(definitions)
    _check_shared(definitions, FORMS if any(block.is_random for block in blocks) else ())
    if not blocks:
        if definitions:
            fix = "a definition serves only its own file: add `claim NAME` and its lines below"
            raise definitions[-1].whole.error("there are definitions here, but no claim", fix)
        fix = "start with `claim NAME`, then `given` and `show` lines"
        raise source.error(0, "there is no claim here", fix)
    seen: dict[str, Syntax] = {}
    for block in blocks:
        if (first := seen.setdefault(block.name.value, block.name)) is not block.name:
            problem = f"the name `{first.value}` is already used on line {source.place(first.start).line}"
            raise block.name.error(problem, "give each block a name of its own")
    return [_Reader(shared.added_to(block)).statement() for block in blocks]


Read = TypeVar("Read", bound=Statement)


def tabulated(statement: Read) -> Read:
    """As the engines read it, with a table for the joint law of its random variables."""
    return _in_reading(statement, is_tabulated=True)


def as_meant(statement: Read) -> Read:
    """The inverse of `tabulated`."""
    return _in_reading(statement, is_tabulated=False)


def _in_reading(statement: Read, *, is_tabulated: bool) -> Read:
    joint = statement.joint
    if joint is None or joint.is_tabulated == is_tabulated:
        return statement
    return cast(Read, _Reader(statement.block, is_tabulated=is_tabulated).statement())


def elaborator_for(statement: Statement | None) -> Elaborator:
    """A new one, for further text about a statement."""
    if statement is None or statement.joint is None:
        return Elaborator()
    declarations = Listed(statement.block, [])
    declarations.law = statement.joint
    return RandomElaborator(declarations)


def forms_in(statement: Statement | None) -> frozenset[str]:
    """Those that further text about a statement may use."""
    if statement is None or statement.joint is None:
        return frozenset()
    return frozenset(FORMS) - {name.value for line in statement.block.lines for name in line.introduced}


def random_values(statement: Statement) -> dict[str, Expr]:
    """What the name of each random variable stands for."""
    return {each.name: each.value for each in statement.joint.variables} if statement.joint else {}


def expression_about(statement: Statement, text: str, more: Mapping[str, Type] = {}) -> Expr:
    """An expression in a statement's givens and random variables, and in `more` names."""
    types = {given.name: given.type for given in statement.givens} | dict(more)
    scope = {name: variable(name, type) for name, type in types.items()} | random_values(statement)
    return elaborator_for(statement).expression(parse_syntax(text, forms_in(statement)), scope)


def _check_shared(lines: list[BlockLine], forms: Collection[str]) -> None:
    """Find the errors in shared definitions, whether or not a block uses them.

    One that uses the `forms` of random variables has a meaning only in a block, and is checked there.
    """
    elaborator = Elaborator()
    scope: dict[str, Expr | Definition] = {}
    names = {line.names[0].value for line in lines}
    in_blocks = {name for name in forms if not elaborator.knows(name)}
    for line in lines:
        own = line.names[0].value
        for name in sorted(line.free_names()):
            if name in scope or name == own or elaborator.knows(name) or name in in_blocks:
                continue
            use = next(part for part in line.expression.walk() if part.kind == "name" and part.value == name)
            if name in names:
                raise use.error(f"`{name}` is used above its definition", "move its `let` line up")
            fix = "a shared definition sees only its parameters and the `let` lines above it"
            raise elaborator.unknown(use, {**dict.fromkeys(line.parameters, ZERO), **scope}, fix)
        if line.free_names() & (in_blocks - scope.keys()):
            in_blocks.add(own)
        else:
            scope[own] = elaborator.define(line, scope)


def read_claims(origin: Origin) -> list[Claim]:
    return [statement for statement in read(origin) if isinstance(statement, Claim)]


def read_derivations(origin: Origin) -> list[Derivation]:
    return [statement for statement in read(origin) if isinstance(statement, Derivation)]


class _Reader:
    def __init__(self, block: Block, *, is_tabulated: bool = False) -> None:
        self.block = block
        self.scope: dict[str, Expr | Definition] = {}
        self.premises: list[Given | Condition] = []
        self.givens: dict[str, Given] = {}
        self.shows: list[Condition] = []
        self.goal: tuple[BlockLine, Expr] | None = None
        self.declarations = (Tabulated if is_tabulated else Listed)(block, self.premises)
        self.random = RandomElaborator(self.declarations)
        self.elaborator = self.random if block.is_random else Elaborator()
        self.sizes: list[str] = []  # the numbers of values of random variables

    def statement(self) -> Claim | Derivation:
        block = self.block
        for line in block.lines:
            if line.word == "random":
                self._random(line)
            elif line.body and line.word != "within":
                self._line(line, line.body)
        joint = self.declarations.law if block.is_random else None
        within, grid = self._within()
        place = block.name.source.place(block.name.start)
        shared = (block.name.value, block.title, block.text, place, block, tuple(self.premises), within, grid)
        if block.word == "claim":
            if not self.shows:
                raise block.name.error(
                    "this claim has no `show` line", "add `show CONDITION`: what is claimed"
                )
            steps = ProofReader(self.elaborator, self.scope, self.givens)
            using = tuple(hint for line in self._lines("using") for hint in steps.hints(line, self.scope))
            proof = steps.read(block.proof) if block.proof else None
            shows, cautions = tuple(self.shows), self.random.cautions
            return Claim(*shared, self._expect(), shows, using, proof, joint=joint, cautions=cautions)
        if block.proof:
            raise block.proof[0].whole.error("a `derive` block has no proof", "state the result as a `claim`")
        if self.goal is None:
            fix = "end it with `simplify`, `maximize`, `minimize` or `solve`"
            raise block.name.error("this derivation has no goal", fix)
        line, expr = self.goal
        goal: Any = line.word
        return Derivation(*shared, self._expect(), goal, expr, self._keeping(line), joint=joint)

    def _lines(self, word: str) -> list[BlockLine]:
        return [line for line in self.block.lines if line.word == word]

    def _require_before_goal(self, line: BlockLine) -> None:
        if self.shows or self.goal:
            fix = "move it above the `show` line or the goal"
            raise line.whole.error(f"`{line.word}` comes after what is to be shown", fix)

    def _random(self, line: BlockLine) -> None:
        self._require_before_goal(line)
        law = domain = None
        if line.has_law:
            law = self.random.declared_law(line.expression, self.scope)
        elif line.body:
            if self.random.real_domain(line.body, self.scope):
                fix = "draw an index into a list of vectors, as in `random F ~ D` and `A[F]`"
                raise line.body.error(
                    "a random variable takes its values in a finite set or an interval", fix
                )
            domain = self.random.domain(line.body, self.scope)
        for name in line.names:
            if name.value == PROBABILITY_KEY:
                raise name.error(f"`{name.value}` names the probabilities in a witness", "use another name")
            self._require_new(name)
            if law is not None:
                self._declare(name, self.declarations.with_law(name.value, law, line))
                continue
            self._declare(name, self.declarations.in_domain(name.value, domain, line))
            if self.declarations.law.variables[-1].values is None:
                self.sizes.append(size_name(name.value))

    def _line(self, line: BlockLine, body: Syntax) -> None:
        word, fail = line.word, line.whole.error
        if word in ("given", "assume"):
            self._require_before_goal(line)
        if word != "let":
            self.declarations.settle()
        if word == "given":
            for name in line.names:
                self.givens[name.value] = Given(
                    name.value, self.elaborator.domain(body, self.scope), body.text
                )
            for name in line.names:
                self._declare(name, variable(name.value, self.givens[name.value].type))
                self.premises.append(self.givens[name.value])
        elif word == "let":
            self._declare(line.names[0], self.elaborator.define(line, self.scope))
        elif word == "assume":
            self.premises.append(Condition(self.elaborator.typed(body, self.scope, TRUTH), body.text))
        elif (word == "show") != (self.block.word == "claim"):
            fix = "a `claim` ends in `show`, and a `derive` block in " + ", ".join(f"`{g}`" for g in GOALS)
            raise fail(f"`{word}` does not belong in a `{self.block.word}` block", fix)
        elif word == "show":
            self.shows.append(Condition(self.elaborator.typed(body, self.scope, TRUTH), body.text))
        elif self.goal:
            raise fail("a derivation has one goal", "start another `derive` block for this one")
        else:
            self.goal = line, self.elaborator.typed(body, self.scope, TRUTH if word == "solve" else NUMBER)
            if word == "solve" and self.goal[1].op not in ("lt", "le", "gt", "ge", "eq"):
                raise body.error("this is not one inequality", "write `solve LEFT <= RIGHT for NAME`")
        if len(self.premises) > MAX_PREMISES:
            raise fail(f"a block has at most {MAX_PREMISES} givens and assumptions", "gather them in vectors")

    def _require_new(self, name: Syntax) -> None:
        if name.value in self.scope:
            raise name.error(f"`{name.value}` already has a meaning in this block", "use another name")
        if name.value == WITNESS_KEY and self.block.is_random:
            raise name.error(f"`{name.value}` names the joint law in a witness", "use another name")

    def _declare(self, name: Syntax, meaning: Expr | Definition) -> None:
        self._require_new(name)
        self.scope[name.value] = meaning

    def _given_named(self, name: Syntax) -> Given:
        if name.value not in self.givens:
            fix = f"use one of {', '.join(self.givens)}" if self.givens else "introduce it with `given`"
            raise name.error(f"`{name.value}` is not a `given` of this block", fix)
        return self.givens[name.value]

    def _within(self) -> tuple[tuple[tuple[str, int], ...], int | None]:
        limits: dict[Any, int] = {}
        for line in self._lines("within"):
            for name, bound in zip(line.names, line.expression.children, strict=True):
                if name.value in limits:
                    raise name.error("this is limited twice", "keep one limit")
                if name.value is None and bound.value < 1:
                    raise bound.error("a grid has a denominator of at least 1", "write `grid 12`")
                if name.value not in (None, *self.sizes) and self._given_named(name).type != INT:
                    raise name.error(
                        f"`{name.value}` is not an integer", "limit sizes here, and the rest in `assume`"
                    )
                limits[name.value] = bound.value
        grid = limits.pop(None, None)
        return tuple(limits.items()), grid

    def _expect(self) -> str | None:
        words = [line.names[0] for line in self._lines("expect")]
        if len(words) > 1:
            raise words[1].error("a block has one `expect` line", "keep one")
        if not words:
            return None
        word, known = str(words[0].value).replace("−", "-"), ["holds", *VERDICTS]
        if word not in known:
            close = get_close_matches(word[:40].lower(), known, 1)
            fix = f"did you mean `{close[0]}`?" if close else f"write one of {', '.join(known)}"
            raise words[0].error(f"`{word[:40]}` is not a verdict", fix)
        return word

    def _keeping(self, line: BlockLine) -> tuple[str, ...]:
        kept = tuple(dict.fromkeys(self._given_named(name).name for name in line.names))
        if line.word == "solve":
            return kept
        for name in line.names:
            if missing := sorted({n for end in self.givens[name.value].args for n in end.free} - {*kept}):
                problem = f"the domain of `{name.value}` uses `{missing[0]}`, which is not kept"
                raise name.error(problem, f"add {', '.join(missing)} after `keeping`")
        return kept
