"""The syntax of an expression to its typed tree: names resolved, `let` expanded, types checked."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeVar

from exactsearch.errors import NotationError
from exactsearch.notation import build
from exactsearch.notation.build import arithmetic, logic
from exactsearch.notation.definitions import (
    CLOSED_FUNCTIONS,
    MASS,
    Definition,
    LibraryDefinition,
    Requirement,
    Scope,
    library,
    shipped,
)
from exactsearch.notation.domains import NAMED_DOMAINS, GivenDomain, IntegerDomain, MembersDomain, RealDomain
from exactsearch.notation.functions import (
    COLLECTION,
    FUNCTIONS,
    INTERNAL,
    NUMBER,
    SET,
    TRUTH,
    VECTOR,
    Function,
)
from exactsearch.notation.habits import latex_fixes
from exactsearch.notation.lexer import logical_lines
from exactsearch.notation.messages import RANDOM_LINE, REAL_DOMAINS, describe
from exactsearch.notation.operators import Loop, Operators
from exactsearch.notation.parser import Parser
from exactsearch.notation.source import Source
from exactsearch.notation.syntax import BlockLine, Syntax
from exactsearch.notation.tree import (
    DISTRIBUTION,
    INT,
    PAIRED,
    REAL,
    TRUE,
    ZERO,
    Expr,
    Type,
    constant,
    is_algorithm,
    variable,
    vector_of,
)

Value = TypeVar("Value")


@latex_fixes()
def parse_syntax(text: str, forms: Collection[str] = ()) -> Syntax:
    source = Source(text)
    lines = list(logical_lines(source, blocks=False))
    if len(lines) != 1:
        raise source.error(lines[1][0].start if lines else 0, "expected one expression", "write just one")
    parser = Parser(source, lines[0], forms)
    parser.lone_equals = True
    result = parser.expression()
    if parser.next.kind != "end":
        raise parser.unexpected("the end of the line", "write just one expression")
    return result


def parse_expression(text: str, names: Mapping[str, Type]) -> Expr:
    """One expression, whose free names have these types."""
    return Elaborator().expression(parse_syntax(text), {n: variable(n, t) for n, t in names.items()})


class Elaborator(Operators):
    """Elaborates the lines of one block, which share a budget of work."""

    _primitives = FUNCTIONS

    def define(self, line: BlockLine, scope: Scope) -> Expr | Definition:
        """The meaning of a `let` line. Its names are checked now, since a function may never be called."""
        name, parameters, body = line.names[0], line.parameters, line.expression
        if len(set(parameters)) < len(parameters):
            raise name.error("two parameters have the same name", "rename one")
        local = {*parameters, *(bound for part in body.walk() if part.kind == "for" for bound in part.value)}
        for part in body.walk():
            if part.kind != "name" or part.value in local or part.value in scope or self.knows(part.value):
                continue
            if part.value == name.value:
                fix = "use `sum` or `prod`: there is no recursion"
                raise part.error(f"`{name.value}` is defined in terms of itself", fix)
            raise self.unknown(part, {**dict.fromkeys(sorted(local), ZERO), **scope})
        if not parameters:
            return self.expression(body, scope)
        return Definition(
            name.value, parameters, body, {used: scope[used] for used in line.free_names() if used in scope}
        )

    def any_value(self, node: Syntax, scope: Scope) -> Expr:
        """An expression that need not stand alone, and so may be random."""
        return self.expression(node, scope)

    def domain(self, node: Syntax, scope: Scope) -> GivenDomain:
        """What follows the `in` of a `given`."""
        if node.kind == "interval":
            low, high = (self.typed(end, scope, NUMBER) for end in node.children)
            return RealDomain(low, high, has_low=node.value[0] == "[", has_high=node.value[1] == "]")
        if node.kind == "range":
            low, *rest = (self.typed(end, scope, NUMBER) for end in node.children)
            if low.op == "const" and isinstance(low.value, float):
                raise node.error("a range of integers needs a least member", "write `0..` or `-5..5`")
            highs = [build.integer(end, "floor") for end in rest if end != constant(math.inf)]
            return IntegerDomain(build.integer(low, "ceil"), *highs)
        if name := self.real_domain(node, scope):
            return NAMED_DOMAINS[name](*self.arguments(node, scope, REAL_DOMAINS[name]))
        members = build.members(self.typed(node, scope, COLLECTION))
        if members.op == "range":
            low, beyond = members.args
            return IntegerDomain(low, build.arithmetic("add", beyond, constant(-1)))
        return MembersDomain(members)

    def _call(self, node: Syntax, scope: Scope) -> Expr:
        callee, *arguments = node.children
        name = callee.value if callee.kind == "name" else None
        if node.value is not None:
            fix = f"{RANDOM_LINE}; for an input distribution D and a channel A, write `MI(D, A)`"
            if name in scope:
                fix = f"your `{name}` hides the notation's: rename it"
            raise node.error("only commas can part these arguments", fix)
        if name is None:
            return self._mass(node, scope)
        meaning = scope[name] if name in scope else self._shipped(name)
        if meaning is None:
            return self._builtin(name, node, scope)
        if isinstance(meaning, LibraryDefinition):
            return self._library_call(meaning, node, scope)
        if isinstance(meaning, Definition):
            if len(arguments) != len(meaning.parameters):
                raise node.error(f"`{name}` has the wrong number of arguments", f"write `{meaning.usage}`")
            return self._expand(meaning, [self.expression(a, scope) for a in arguments])
        return self._mass(node, scope)

    def _shipped(self, name: str) -> LibraryDefinition | None:
        return shipped(name)

    def _mass(self, node: Syntax, scope: Scope) -> Expr:
        callee, *arguments = node.children
        vector = self.expression(callee, scope)
        if not VECTOR.fits(vector.type):
            fix = "a product needs its `*`" if vector.type.is_number else "write `A[f](t)` for one row's mass"
            if is_algorithm(vector.type):
                fix = "write `trace(a, f, s)` for the values that it sees, or `queries(a, f, s)`"
            if callee.kind == "name" and callee.value in self._function_names():
                fix = f"your `{callee.value}` hides the function of that name: rename it"
            raise callee.error(f"{describe(vector.type)} cannot be called", fix)
        if len(arguments) != 1:
            raise node.error("a mass is that of one set", "write `P(t)` or `P({0, 1})`")
        target = self.expression(arguments[0], scope)
        if not SET.fits(target.type) or build.join(vector.type.index or INT, target.type.member) is None:
            problem = f"expected a set of this vector's indices, but this is {describe(target.type)}"
            fix = "write `P[i]` for the mass of a point, and `P(t)` for that of a set"
            raise arguments[0].error(problem, fix)
        return Expr(MASS, (vector, target), REAL)

    def _library_call(self, definition: LibraryDefinition, node: Syntax, scope: Scope) -> Expr:
        args = self.arguments(node, scope, definition.signature)
        try:
            body = unfolding(definition.name, tuple(a.type for a in args)).body
        except NotationError as error:
            raise self._blame(error, definition, node) from None
        return Expr(definition.name, args, body.type)

    def _blame(self, error: NotationError, definition: LibraryDefinition, call: Syntax) -> NotationError:
        """An error in the library's text is one in the call: in an argument, if it is at a parameter."""
        word = re.split(r"\W", error.place.text[error.place.column - 1 :])[0]
        arguments = dict(zip(definition.parameters, call.children[1:], strict=True))
        return arguments.get(word, call).error(error.problem, error.fix)

    def _expand(self, definition: Definition, values: list[Expr]) -> Expr:
        bound = dict(zip(definition.parameters, values, strict=True))
        result = self.expression(definition.body, {**definition.scope, **bound})
        for name, value in bound.items():
            self._work += result.size // 20
            if self._is_used_up(value, result) and name in definition.body.free_names():
                continue
            if not build.is_total(value) and not build.always_reaches(result, value):  # no call skips one
                result = Expr("then", (value, result), result.type)
        return result

    def _is_used_up(self, argument: Expr, result: Expr) -> bool:
        """Whether an argument of a call has no one value in the result."""
        return False

    def _builtin(self, name: str, node: Syntax, scope: Scope) -> Expr:
        special: dict[str, Callable[[Syntax, Scope], Expr | None]] = {
            "volume": self._volume,
            "max": self._extreme,
            "min": self._extreme,
            "sorted": self._descending,
        }
        if name in special and (result := special[name](node, scope)):
            return result
        if name in REAL_DOMAINS:
            fix = "make its variable a `given`, or write `volume(c for D in dist(m))`"
            raise node.error(f"`{name}(...)` has too many members to list", fix)
        if name not in self._primitives:
            raise self.unknown(node.children[0], scope)
        function = self._primitives[name]
        args = self.arguments(node, scope, function)
        if name == "range" and len(args) == 1:
            args = (ZERO, *args)
        elif name == "closed" and args[0].type.member.kind == "vector":
            return self._library_call(library()[CLOSED_FUNCTIONS], node, scope)
        elif name == "closed":
            self._common(node, args[0].type.member, args[1].type)
        if function.result is None:
            return arithmetic(name, *args)
        type = function.result(*(a.type for a in args))
        if name in ("functions", "algorithms"):  # the values come first, as in `tuples`
            return Expr("tuples" if name == "functions" else name, args[::-1], type)
        return build.union_of(*args) if name == "union" else Expr(name, args, type)

    def _extreme(self, node: Syntax, scope: Scope) -> Expr | None:
        callee, *arguments = node.children
        if len(arguments) < 2:
            return None
        if len(arguments) == 2 and arguments[1].kind == "keyword" and arguments[1].value == "default":
            values = self.typed(arguments[0], scope, FUNCTIONS[callee.value].parameters[0])
            default, extreme = (
                self.typed(arguments[1].children[0], scope, NUMBER),
                arithmetic(callee.value, values),
            )
            type = self._common(node, default.type, extreme.type)
            choice = Expr("if", (logic("eq", arithmetic("len", values), ZERO), default, extreme), type)
            return Expr("then", (default, choice), type)
        return arithmetic(
            callee.value, self._vector(node, tuple(self.typed(a, scope, NUMBER) for a in arguments))
        )

    def _descending(self, node: Syntax, scope: Scope) -> Expr | None:
        arguments = node.children[1:]
        if len(arguments) != 2 or arguments[1].kind != "keyword" or arguments[1].value != "reverse":
            return None
        values = self.typed(arguments[0], scope, FUNCTIONS["sorted"].parameters[0])
        reverse = self.typed(arguments[1].children[0], scope, TRUTH)
        ascending, i = Expr("sorted", (values,), vector_of(values.type.member)), build.fresh("i", INT)
        length = arithmetic("len", values)
        mirrored = build.at(ascending, arithmetic("add", length, constant(-1), arithmetic("neg", i)))
        descending = build.each(i, build.space(length), mirrored)
        return descending if reverse == TRUE else Expr("if", (reverse, descending, ascending), ascending.type)

    def _volume(self, node: Syntax, scope: Scope) -> Expr:
        fix = "write `volume(c for D in dist(m))`, where c is one inequality that is linear in D"
        parts = node.children[1].children if len(node.children) == 2 else ()
        if len(parts) != 2 or parts[1].kind != "for" or len(parts[1].value) != 1:
            raise node.error("`volume` takes one condition and one `for`", fix)
        body, clause = parts
        if self.real_domain(clause.children[0], scope) != "dist":
            raise clause.children[0].error("a volume is a share of `dist(m)`", fix)
        (points,) = self.arguments(clause.children[0], scope, REAL_DOMAINS["dist"])
        name = build.fresh(clause.value[0], vector_of(REAL, points.type.member))
        condition = self.typed(body, {**scope, clause.value[0]: name}, TRUTH)
        if condition.op not in ("lt", "le", "gt", "ge"):
            raise body.error("this is not one inequality", fix)
        if any(build.degree(side, name.value) > 1 for side in condition.args):
            raise body.error(f"this is not linear in `{clause.value[0]}`", fix)
        return Expr("volume", (points, condition), REAL, name.value)


class LibraryElaborator(Elaborator):
    """Elaborates one definition of the library, which has a few more forms than a user's text."""

    _primitives = FUNCTIONS | INTERNAL

    def __init__(self) -> None:
        super().__init__()
        self._seen: dict[Expr, Expr] = {}

    def written_out(self, definition: LibraryDefinition, args: Sequence[Expr]) -> tuple[list[Expr], Expr]:
        """The checks and the body, at these arguments."""
        scope = {**definition.scope, **dict(zip(definition.parameters, args, strict=True))}
        checks = [self._check(need, scope) for need in definition.needs]
        return checks, self.expression(definition.body, scope)

    def _check(self, need: Requirement, scope: Scope) -> Expr:
        if _is_call_of("defined", need.condition, 1):
            return self.expression(need.condition.children[1], scope)
        condition = self.typed(need.condition, scope, TRUTH)
        if condition.op == "all" and condition.args[0].op == "for":  # then each member has a need of its own
            loop = condition.args[0]
            source, only, member = loop.args
            return loop.with_args((source, only, build.require(member, TRUE, need.otherwise)))
        return build.require(condition, TRUE, need.otherwise)

    def expression(self, node: Syntax, scope: Scope) -> Expr:
        """Equal parts are one object, so that a check and the body share their work."""
        result = super().expression(node, scope)
        return self._seen.setdefault(result, result)

    def _within_limits(self, node: Syntax, nodes: int, depth: int) -> None:
        """The limits are on users' text."""

    def _shipped(self, name: str) -> None:
        """Only earlier definitions are in scope, so there is no recursion."""

    def _function_names(self) -> list[str]:
        return list(self._primitives)

    def _builtin(self, name: str, node: Syntax, scope: Scope) -> Expr:
        if name != "distribution":
            return super()._builtin(name, node, scope)
        (entries,) = self.arguments(node, scope, Function("distribution(x for i in S)", (VECTOR,)))
        if entries.op != "for" or entries.args[0].type.kind != "set" or entries.args[1] != TRUE:
            raise node.error("this has not one entry for each point", "write `distribution(x for i in S)`")
        points = entries.args[0]
        return Expr("reindex", (entries, points), vector_of(REAL, points.type.member), DISTRIBUTION)

    def _loop(self, clause: Syntax, scope: Scope) -> Loop:
        if not _is_call_of("zip", clause.children[0], 2):
            return super()._loop(clause, scope)
        if len(clause.value) != 2:
            raise clause.error("`zip` gives two entries", "write `for p, q in zip(P, Q)`")
        source = self.expression(clause.children[0], scope)
        first, second = source.args
        indices = Expr("indices", (first,), source.type)
        aligned_type = vector_of(second.type.member, source.type.member)
        aligned = Expr("reindex", (second, indices), aligned_type, PAIRED)
        i = build.fresh("i", source.type.member)
        entries = [Expr("index", (vector, i), vector.type.member, PAIRED) for vector in (first, aligned)]
        return Loop(i, source, dict(zip(clause.value, entries, strict=True)))


def _is_call_of(name: str, node: Syntax, arguments: int) -> bool:
    return node.kind == "call" and node.children[0].value == name and len(node.children) == 1 + arguments


@dataclass(frozen=True)
class Unfolding:
    """A definition of the library as typed trees, whose only free names are the `parameters`."""

    parameters: tuple[str, ...]
    checks: tuple[Expr, ...]
    body: Expr
    is_total: bool

    def bind(self, values: Sequence[Value]) -> dict[str, Value]:
        return dict(zip(self.parameters, values, strict=True))


@lru_cache(maxsize=1024)
def unfolding(name: str, types: tuple[Type, ...]) -> Unfolding:
    definition = library()[name]
    parameters = list(map(build.fresh, definition.parameters, types))
    checks, body = LibraryElaborator().written_out(definition, parameters)
    return Unfolding(tuple(p.value for p in parameters), tuple(checks), body, definition.is_total)
