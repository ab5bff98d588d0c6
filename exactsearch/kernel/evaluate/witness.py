"""Points as JSON, their order, and the two sides of what fails at one."""

import json
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from exactsearch.errors import InputError, Undecided, Undefined
from exactsearch.exact import real
from exactsearch.exact.rational import rational
from exactsearch.kernel.evaluate.cases import Point
from exactsearch.kernel.evaluate.evaluator import Evaluator
from exactsearch.kernel.evaluate.values import FiniteSet, finite_set, order
from exactsearch.notation.domains import RealDomain
from exactsearch.notation.elaborate import parse_expression
from exactsearch.notation.messages import describe
from exactsearch.notation.tree import INT, Expr, Statement, Type

RELATIONS = {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!=", "subset": "<=", "in": "in"}


def write_value(value: Any, type: Type) -> Any:
    if isinstance(value, FiniteSet | tuple):
        return [write_value(x, type.member) for x in value]
    if isinstance(value, bool) or (type == INT and abs(value) < 10**4000):
        return value if isinstance(value, bool) else int(value)
    return real.exact_text(value)


def write_point(claim: Statement, point: Mapping[str, Any]) -> dict[str, Any]:
    return {g.name: write_value(point[g.name], g.type) for g in claim.givens if g.name in point}


def _read_number(data: Any) -> Any:
    try:
        return data if isinstance(data, real.Real) else rational(data)
    except InputError:
        if not isinstance(data, str):
            raise
    formula = parse_expression(data, {})
    if not formula.type.is_number:
        raise InputError(f"{data[:40]!r} is not a number")
    return Evaluator()(formula)


def _read_value(data: Any, type: Type) -> Any:
    if type.kind in ("set", "vector") and isinstance(data, list | tuple | set | frozenset):
        members = tuple(_read_value(x, type.member) for x in data)
        return finite_set(members) if type.kind == "set" else members
    if type.kind == "bool" and isinstance(data, bool):
        return data
    if type.is_number and not isinstance(data, list | dict | None):
        value = _read_number(data)
        return value if isinstance(value, float | real.Real) else real.total([value])
    raise InputError(f"expected {describe(type)}" + ", written as a list" * (type.element is not None))


def load_json(text: str) -> Any:
    """JSON in which a decimal is exact."""
    try:
        return json.loads(text, parse_float=Decimal)
    except (ValueError, RecursionError) as error:
        raise InputError(
            f'this is not JSON ({error}): write a point as {{"n": 2, "P": ["1/3", "2/3"]}}'
        ) from None


def read_point(claim: Statement, data: Any) -> Point:
    """The inverse of `write_point`. Only types are checked here: `judge` checks the domains."""
    if not isinstance(data, Mapping):
        raise InputError('a point gives each name a value, as in {"n": 2, "P": ["1/3", "2/3"]}')
    types = {given.name: given.type for given in claim.givens}
    point = {}
    for name, value in data.items():
        if name not in types:
            known = ", ".join(types) or "none"
            raise InputError(f"{str(name)[:40]!r} is not a `given` of {claim.name}; it has {known}")
        try:
            point[name] = _read_value(value, types[name])
        except (InputError, Undefined, Undecided) as error:
            raise InputError(f"the value of {name}: {error}") from None
    return point


def _numbers(value: Any) -> Iterator[Any]:
    if isinstance(value, FiniteSet | tuple):
        for x in value:
            yield from _numbers(x)
    else:
        yield value


def denominator(claim: Statement, point: Mapping[str, Any]) -> int | float:
    """The least common denominator of the real coordinates; infinite if one is irrational."""
    numbers = [x for g in claim.givens if g.is_real and g.name in point for x in _numbers(point[g.name])]
    return (
        math.inf
        if any(isinstance(x, real.Real) for x in numbers)
        else math.lcm(*(x.denominator for x in numbers))
    )


def smallness(claim: Statement, point: Mapping[str, Any]) -> tuple[Any, ...]:
    """The order of witnesses: largest size, the integers in turn, the denominator, then a fixed tie-break."""
    reached = [g for g in claim.givens if g.name in point]
    return (
        max((point[g.name] for g in reached if g.is_size), default=-math.inf),
        [point[g.name] for g in reached if g.type == INT],
        denominator(claim, point),
        [order(point[g.name]) for g in reached if not g.is_real],
        [
            [abs(x) if g.domain.rank == 0 else -x for x in _numbers(point[g.name])]
            for g in reached
            if g.is_real
        ],
        [point[g.name] < 0 for g in reached if isinstance(g.domain, RealDomain)],
    )


@dataclass(frozen=True)
class Comparison:
    """A comparison and the values of its sides. `where` has the values of the bound names around it."""

    left: Any
    relation: str
    right: Any
    holds: bool
    where: tuple[tuple[str, Any], ...] = ()


def comparisons(x: Expr, evaluate: Evaluator) -> list[Comparison]:
    """The comparisons that give a condition its value: the one that settles it, or else all of them."""
    holds = evaluate(x)
    if x.op in RELATIONS:
        return [Comparison(evaluate(x.args[0]), RELATIONS[x.op], evaluate(x.args[1]), holds)]
    if x.op in ("not", "then", "require"):
        return comparisons(x.args[-1], evaluate)
    if x.op == "if":
        return comparisons(x.args[1 if evaluate(x.args[0]) else 2], evaluate)
    if x.op not in ("and", "or", "all", "any"):
        return []
    settled = holds == (x.op in ("or", "any"))
    inner = x if x.op in ("and", "or") else x.args[0]
    if inner.op in ("and", "or", "list"):
        parts = [next(a for a in inner.args if evaluate(a) == holds)] if settled else inner.args
        return [c for part in parts for c in comparisons(part, evaluate)]
    if inner.op != "for" or not settled:
        return []
    source, only, body = inner.args
    with evaluate.binding(inner.value):
        for member in evaluate(source):
            evaluate.point[inner.value] = member
            if evaluate(only) and evaluate(body) == holds:
                here = (inner.value.partition("#")[0], member)
                sides = comparisons(body, evaluate)
                return [Comparison(c.left, c.relation, c.right, c.holds, (here, *c.where)) for c in sides]
    return []


def value_text(value: Any) -> str:
    """Any value, in the notation."""
    if isinstance(value, FiniteSet):
        return "{" + ", ".join(map(value_text, value)) + "}" if value.size < 10_000 else "{...}"
    if isinstance(value, tuple):
        return "[" + ", ".join(map(value_text, value)) + "]"
    return str(value) if isinstance(value, bool) else real.exact_text(value)
