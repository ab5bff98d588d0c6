"""The syntax of an expression to its typed tree: names resolved, `let` expanded, types checked."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import pairwise

from exactsearch.errors import NotationError, TooLarge
from exactsearch.exact.rational import bit_size
from exactsearch.notation import build
from exactsearch.notation.build import arithmetic, logic
from exactsearch.notation.functions import (
    COLLECTION,
    FUNCTIONS,
    INTEGER,
    INTERNAL,
    NUMBER,
    SET,
    SPACE,
    TRUTH,
    VECTOR,
    Function,
    Parameter,
)
from exactsearch.notation.habits import latex_fixes
from exactsearch.notation.lexer import logical_lines
from exactsearch.notation.messages import REAL_DOMAINS, as_subscript, describe, instead_of, remedy
from exactsearch.notation.parser import COMPARISONS, Parser
from exactsearch.notation.source import Source
from exactsearch.notation.syntax import Line, Syntax
from exactsearch.notation.tree import (
    FALSE,
    INT,
    NOTHING,
    ONE,
    REAL,
    TRUE,
    ZERO,
    Expr,
    Type,
    constant,
    variable,
    vector_of,
)

MAX_NODES = 30_000
MAX_DEPTH = 100

_ORDER = {"<": "lt", "<=": "le", ">": "gt", ">=": "ge", "==": "eq", "!=": "ne"}
_CONSTANTS = {"True": TRUE, "False": FALSE, "inf": constant(math.inf)}


@dataclass(frozen=True)
class Definition:
    """`let f(x, y) = body`, with the names that were in scope."""

    parameters: tuple[str, ...]
    body: Syntax
    scope: Scope


Scope = Mapping[str, Expr | Definition]


@latex_fixes()
def parse_syntax(text: str) -> Syntax:
    source = Source(text)
    lines = list(logical_lines(source, blocks=False))
    if len(lines) != 1:
        raise source.error(lines[1][0].start if lines else 0, "expected one expression", "write just one")
    parser = Parser(source, lines[0])
    parser.lone_equals = True
    result = parser.expression()
    if parser.next.kind != "end":
        raise parser.unexpected("the end of the line", "write just one expression")
    return result


def parse_expression(text: str, names: Mapping[str, Type]) -> Expr:
    """One expression, whose free names have these types."""
    return Elaborator().expression(parse_syntax(text), {n: variable(n, t) for n, t in names.items()})


class Elaborator:
    """Elaborates the lines of one block, which share a budget of work."""

    def __init__(self, *, internal: bool = False) -> None:
        self._functions = FUNCTIONS | INTERNAL if internal else FUNCTIONS
        self._limited = not internal
        self._work = self._depth = 0

    def expression(self, node: Syntax, scope: Scope) -> Expr:
        self._work += 1
        self._depth += 1
        self._within_limits(node, self._work, self._depth)
        try:
            result: Expr = getattr(self, f"_{node.kind}")(node, scope)
        except TooLarge as error:
            raise node.error(str(error), "use a smaller number, or compare logarithms") from None
        self._depth -= 1
        if build.is_rational(result):
            self._work += bit_size(result.value) // 500
        self._within_limits(node, result.size, result.depth)
        return result

    def _within_limits(self, node: Syntax, nodes: int, depth: int) -> None:
        if self._limited and (nodes > MAX_NODES or depth > MAX_DEPTH):
            limit = f"{MAX_NODES:,} terms" if nodes > MAX_NODES else f"a nesting of {MAX_DEPTH}"
            fix = "write repeated terms as a `sum` or a `prod`, or split the claim"
            raise node.error(f"with its `let` names expanded, this passes the limit of {limit}", fix)

    def typed(self, node: Syntax, scope: Scope, parameter: Parameter) -> Expr:
        return self._fit(node, self.expression(node, scope), parameter)

    def _fit(self, node: Syntax, x: Expr, parameter: Parameter) -> Expr:
        if not parameter.fits(x.type):
            problem = f"expected {parameter.wanted}, but this is {describe(x.type)}"
            raise node.error(problem, remedy(parameter.wanted, x.type))
        if parameter in (INTEGER, SPACE) and x.op == "const" and x.type != INT:
            raise node.error(f"expected {parameter.wanted}, but this is no integer", "use `//` or `floor`")
        return parameter.convert(x)

    def _common(self, node: Syntax, *types: Type) -> Type:
        result = NOTHING
        for other in types:
            if (joined := build.join(result, other)) is None:
                problem = f"{describe(result)} cannot go with {describe(other)}"
                raise node.error(problem, remedy(describe(result), other))
            result = joined
        return result

    def knows(self, name: str) -> bool:
        """Whether the notation itself gives this name a meaning."""
        return name in self._functions or name in _CONSTANTS or name in REAL_DOMAINS or name == "volume"

    def define(self, line: Line, scope: Scope) -> Expr | Definition:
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
            parameters, body, {used: scope[used] for used in line.free_names() if used in scope}
        )

    def unknown(
        self, node: Syntax, scope: Scope, fix: str = "introduce it above, with `given` or `let`"
    ) -> NotationError:
        name = node.value
        known = [*scope, *self._functions, *REAL_DOMAINS, "volume"]
        close = [k for k in known if k.lower() == name.lower() and k not in ("h", "H")]
        close += get_close_matches(name[:50], known[-500:], 1, 0.7)
        fix = f"did you mean `{close[0]}`?" if close else fix
        problem = "a bare `log` is ambiguous" if name == "log" else f"unknown name `{name[:50]}`"
        return node.error(problem, instead_of(name) or as_subscript(name, scope) or fix)

    def _number(self, node: Syntax, scope: Scope) -> Expr:
        return constant(node.value)

    def _name(self, node: Syntax, scope: Scope) -> Expr:
        meaning = scope.get(node.value, _CONSTANTS.get(node.value))
        if isinstance(meaning, Expr):
            return meaning
        if meaning or node.value in self._functions:
            fix = f"call it, as in `{node.value}(...)`, or introduce a name above with `given` or `let`"
            raise node.error(f"`{node.value}` is a function, not a value", fix)
        raise self.unknown(node, scope)

    def _unary(self, node: Syntax, scope: Scope) -> Expr:
        x = self.typed(node.children[0], scope, TRUTH if node.value == "not" else NUMBER)
        return logic("not", x) if node.value == "not" else arithmetic("neg", x) if node.value == "-" else x

    def _power(self, node: Syntax, scope: Scope) -> Expr:
        return arithmetic("pow", *(self.typed(child, scope, NUMBER) for child in node.children))

    def _if(self, node: Syntax, scope: Scope) -> Expr:
        then, otherwise = (self.expression(child, scope) for child in node.children[::2])
        condition = self.typed(node.children[1], scope, TRUTH)
        return Expr("if", (condition, then, otherwise), self._common(node, then.type, otherwise.type))

    def _chain(self, node: Syntax, scope: Scope) -> Expr:
        operators, first = node.value, node.value[0]
        if first in COMPARISONS:
            return self._comparisons(node, scope)
        if first in ("and", "or"):
            return logic(first, *(self.typed(child, scope, TRUTH) for child in node.children))
        operands = [self.expression(child, scope) for child in node.children]
        on_sets = first in "|&" or (operands[0].type.kind == "set" and first in "+-")
        if on_sets and "+" in operators:
            raise node.error("sets cannot be added", "write `s | t` for a union, or add their `len`")
        for child, x in zip(node.children, operands, strict=True):
            self._fit(child, x, SET if on_sets else NUMBER)
        result, rest = operands[0], list(zip(operators, operands[1:], strict=True))
        if on_sets:
            op = {"|": "union", "&": "intersection", "-": "difference"}[first]
            for _, x in rest:
                result = Expr(op, (result, x), self._common(node, result.type, x.type))
                self._within_limits(node, 0, result.depth)
            return result
        if first in "+-":
            return arithmetic("add", result, *(x if op == "+" else arithmetic("neg", x) for op, x in rest))
        factors = [result]
        for operator, x in rest:
            if operator == "*":
                factors.append(x)
                continue
            left = arithmetic("mul", *factors) if len(factors) > 1 else factors[0]
            op = {"/": "div", "//": "floordiv", "%": "mod"}[operator]
            factors = [arithmetic(op, left if op == "div" else build.guard_logs(left), x)]
            self._within_limits(node, 0, factors[0].depth)
        return build.guard_logs(arithmetic("mul", *factors) if len(factors) > 1 else factors[0])

    def _comparisons(self, node: Syntax, scope: Scope) -> Expr:
        parts = []
        for operator, (left, right) in zip(node.value, pairwise(node.children), strict=True):
            if operator.endswith("in"):
                inside = self._membership(left, right, scope)
                parts.append(inside if operator == "in" else logic("not", inside))
                continue
            a, b = self.expression(left, scope), self.expression(right, scope)
            kind = self._common(right, a.type, b.type).kind
            if kind == "set" and operator not in ("==", "!="):
                within = logic("subset", *((a, b) if operator[0] == "<" else (b, a)))
                parts.append(within if "=" in operator else logic("and", within, logic("ne", a, b)))
                continue
            if operator not in ("==", "!="):
                self._fit(left, a, NUMBER)
            parts.append(logic(_ORDER[operator], a, b))
        return logic("and", *parts)

    def _membership(self, left: Syntax, right: Syntax, scope: Scope) -> Expr:
        if right.kind in ("interval", "range"):
            x, low, *high = (self.typed(part, scope, NUMBER) for part in (left, *right.children))
            opener, closer = right.value or "[]"
            tests = [logic("le" if opener == "[" else "lt", low, x)]
            tests += [logic("le" if closer == "]" else "lt", x, end) for end in high]
            if right.kind == "range" and x.type != INT:
                tests.append(logic("eq", x, build.integer(x, "floor")))
            return build.every(*tests)
        if self.real_domain(right, scope) == "dist":
            (points,) = self.arguments(right, scope, REAL_DOMAINS["dist"])
            x = self.typed(left, scope, VECTOR)
            return build.every(
                logic("is_dist", x), logic("eq", arithmetic("len", x), arithmetic("len", points))
            )
        x, collection = self.expression(left, scope), self.typed(right, scope, COLLECTION)
        self._common(left, collection.type.member, x.type)
        return logic("in", x, collection)

    def real_domain(self, node: Syntax, scope: Scope) -> str | None:
        """The name, if this is a call of `dist`, `dists` or `vectors`."""
        name = node.children[0].value if node.kind == "call" and node.children[0].kind == "name" else None
        return name if name in REAL_DOMAINS and name not in scope else None

    def _interval(self, node: Syntax, scope: Scope) -> Expr:
        fix = f"write `{{{node.text[1:-1][:60]}}}` for the set of these two"
        raise node.error("this is a real interval, which has too many members to list", fix)

    def _range(self, node: Syntax, scope: Scope) -> Expr:
        if len(node.children) == 1:
            raise node.error("this range has no end", "give it one, or make its variable a `given`")
        low, high = (self.typed(child, scope, NUMBER) for child in node.children)
        return build.integers(
            build.integer(low, "ceil"), arithmetic("add", build.integer(high, "floor"), ONE)
        )

    def _keyword(self, node: Syntax, scope: Scope) -> Expr:
        fix = "the only named arguments are `sorted(v, reverse=True)` and `max(v, default=x)` or `min`"
        raise node.error(f"`{node.value}=` cannot be used here", fix)

    def _vector(self, node: Syntax, items: tuple[Expr, ...]) -> Expr:
        return Expr("list", items, vector_of(self._common(node, *(x.type for x in items))))

    def _list(self, node: Syntax, scope: Scope) -> Expr:
        return self._vector(node, tuple(self.expression(child, scope) for child in node.children))

    def _set(self, node: Syntax, scope: Scope) -> Expr:
        return build.members(self._list(node, scope))

    def _indexed(self, node: Syntax, scope: Scope) -> Expr:
        vector = self.expression(node, scope)
        if vector.type.kind != "vector":
            fix = "write `sorted(t)[i]`" if vector.type.kind == "set" else "only a vector has entries"
            raise node.error(f"{describe(vector.type)} cannot be indexed", fix)
        return vector

    def _index(self, node: Syntax, scope: Scope) -> Expr:
        vector, index = self._indexed(node.children[0], scope), self.expression(node.children[1], scope)
        wanted = vector.type.index or INT
        if build.join(wanted, index.type) is None:
            fix = "write `P(t)` for the mass of a set, and `P[i]` for that of a point"
            problem = f"an index of this vector is {describe(wanted)}, not {describe(index.type)}"
            raise node.children[1].error(problem, fix)
        index = self._fit(node.children[1], index, INTEGER) if wanted == INT else index
        return Expr("index", (vector, index), vector.type.member)

    def _slice(self, node: Syntax, scope: Scope) -> Expr:
        vector = self._indexed(node.children[0], scope)
        length = arithmetic("len", vector)
        ends = [None if end.kind == "blank" else self.typed(end, scope, INTEGER) for end in node.children[1:]]
        high = arithmetic("min", self._vector(node, (ends[1], length))) if ends[1] else length
        i = build.fresh("i", INT)
        result = build.each(i, build.integers(ends[0] or ZERO, high), build.at(vector, i))
        signs = [logic("ge", end, ZERO) for end in ends if end]
        return build.require(logic("and", *signs), result, "a negative index")

    def _comprehension(self, node: Syntax, scope: Scope) -> Expr:
        result = self._clauses(node.children[0], node.children[1:], scope)
        return build.members(result) if node.value == "{" else result

    def _clauses(self, body: Syntax, clauses: tuple[Syntax, ...], scope: Scope) -> Expr:
        clause, *rest = clauses
        source = self.typed(clause.children[0], scope, COLLECTION)
        name = build.fresh(clause.value[0], source.type.member)
        inner = {**scope, clause.value[0]: name}
        filters = []
        if len(clause.value) > 1:
            if name.type.kind != "vector":
                raise clause.error(f"{describe(name.type)} cannot be unpacked", "use one name after `for`")
            inner |= {part: build.at(name, constant(i)) for i, part in enumerate(clause.value)}
            length = constant(len(clause.value))
            if source.op != "tuples" or source.args[1] != length:
                fits = logic("eq", arithmetic("len", name), length)
                filters.append(build.require(fits, TRUE, "a sequence of the wrong length is unpacked"))
        while rest and rest[0].kind == "filter":
            filters.append(self.typed(rest.pop(0).children[0], inner, TRUTH))
        entry = self._clauses(body, tuple(rest), inner) if rest else self.expression(body, inner)
        result = build.each(name, source, entry, logic("and", *filters))
        return Expr("flatten", (result,), entry.type) if rest else result

    def arguments(self, call: Syntax, scope: Scope, function: Function) -> tuple[Expr, ...]:
        given = call.children[1:]
        for argument in given:
            if argument.kind == "keyword":
                self._keyword(argument, scope)
        if not 0 <= len(function.parameters) - len(given) <= function.optional:
            problem = f"`{function.name}` cannot take {len(given)} argument{'s' * (len(given) != 1)}"
            raise call.error(problem, f"write `{function.usage}`")
        return tuple(self.typed(a, scope, p) for a, p in zip(given, function.parameters, strict=False))

    def _call(self, node: Syntax, scope: Scope) -> Expr:
        callee, *arguments = node.children
        name = callee.value if callee.kind == "name" else None
        if name is not None and name not in scope:
            return self._builtin(name, node, scope)
        if name is not None and isinstance(definition := scope[name], Definition):
            if len(arguments) != len(definition.parameters):
                usage = f"{name}({', '.join(definition.parameters)})"
                raise node.error(f"`{name}` has the wrong number of arguments", f"write `{usage}`")
            return self._expand(definition, [self.expression(a, scope) for a in arguments])
        vector = self.expression(callee, scope)
        if not VECTOR.fits(vector.type):
            fix = "a product needs its `*`" if vector.type.is_number else "write `A[f](t)` for one row's mass"
            if name in self._functions:
                fix = f"your `{name}` hides the function of that name: rename it"
            raise callee.error(f"{describe(vector.type)} cannot be called", fix)
        if len(arguments) != 1:
            raise node.error("a mass is that of one set", "write `P(t)` or `P({0, 1})`")
        return Expr(
            "mass", (vector, self._target(arguments[0], vector, self.expression(arguments[0], scope))), REAL
        )

    def _target(self, node: Syntax, vector: Expr, target: Expr) -> Expr:
        index = vector.type.index or INT
        if not SET.fits(target.type) or build.join(index, target.type.member) is None:
            problem = f"expected a set of this vector's indices, but this is {describe(target.type)}"
            raise node.error(problem, "write `P[i]` for the mass of a point, and `P(t)` for that of a set")
        return target

    def _expand(self, definition: Definition, values: list[Expr]) -> Expr:
        bound = dict(zip(definition.parameters, values, strict=True))
        result = self.expression(definition.body, {**definition.scope, **bound})
        for value in values:  # a call skips no argument
            self._work += result.size // 20
            if not build.is_total(value) and not build.always_reaches(result, value):
                result = Expr("then", (value, result), result.type)
        return result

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
        if name not in self._functions:
            raise self.unknown(node.children[0], scope)
        function = self._functions[name]
        args = self.arguments(node, scope, function)
        if name == "range" and len(args) == 1:
            args = (ZERO, *args)
        elif name == "bias":
            self._target(node.children[2], *args)
        elif name == "closed":
            self._common(node, args[0].type.member, args[1].type)
        if function.result is None:
            return arithmetic(name, *args)
        return Expr(name, args, function.result(*(a.type for a in args)))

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
