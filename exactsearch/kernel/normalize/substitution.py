"""Substitution. It keeps a term's meaning as long as each new value lies in its variable's domain."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from exactsearch.kernel.normalize import atoms, logic, sets, sums
from exactsearch.kernel.normalize.terms import (
    Poly,
    ProofError,
    Term,
    Value,
    add_up,
    from_monomial,
    make,
    multiply,
    poly,
)


def substitute(x: Value, values: Mapping[Term, Value]) -> Any:
    for v, value in values.items():
        if v.type.kind == "int" and sets.type_of(value).kind != "int":
            raise ProofError("an integer is needed")
        # What is evident about an entry past the end of a vector depends on the vector's domain.
        if v.type.kind == "vector" and v in x.free and sets.domain_of(value) is not v.args[0]:
            raise ProofError("a vector can stand only for one of the same domain")
    return rewrite(x, dict(values), frozenset(values))


def opened(binder: Term) -> tuple[tuple[Term, ...], list[Any]]:
    """A binder's variables and arguments, with the variables renamed to new ones."""
    return _open(binder, {}, frozenset())


def _open(x: Term, done: dict[Any, Any], changed: frozenset[Term]) -> tuple[tuple[Term, ...], list[Any]]:
    bound = []
    if x.bound:
        done = {old: new for old, new in done.items() if old in changed or old.free.isdisjoint(x.bound)}
    for v in x.bound:
        bound.append(sets.variable(rewrite(v.args[0], done, changed)))
        done[v], changed = sets.value_of(bound[-1]), changed | {v}
    return tuple(bound), [rewrite(a, done, changed) for a in x.args]


def rewrite(x: Value, done: dict[Any, Any], changed: frozenset[Term]) -> Any:
    """Rebuild the parts of x in which a changed variable is free. `done` holds the parts already rebuilt."""
    if x.free.isdisjoint(changed):
        return x
    if isinstance(x, Poly):
        new = {a: poly(rewrite(a, done, changed)) for a in x.atoms if not a.free.isdisjoint(changed)}
        return add_up(
            from_monomial([item for item in m if item[0] not in new], c)
            * multiply([atoms.whole_power(new[a], e) for a, e in m if a in new])
            for m, c in x.terms.items()
        )
    if x not in done:
        done[x] = rebuild(x, *_open(x, done, changed))
    return done[x]


def rebuild(x: Term, bound: tuple[Term, ...], args: list[Any]) -> Value:
    """The normal form of x's operation on other arguments."""
    op = x.op
    if op in logic.RELATIONS:
        return logic.compare(args[0], op)
    if op in (*sets.FINITE, "interval", "dist", "functions"):
        return sets.domain(op, *args, data=x.data)
    if op in ("set", "bag"):
        pieces = [sets.Piece(piece.bound, *piece.args) for piece in args]
        return sets.set_from(pieces) if op == "set" else sets.bag(pieces, x.data)
    if op in ("piece", "extended"):
        return make(op, *args, bound=bound)
    builders: dict[str, Callable[..., Value]] = {
        "and": logic.both,
        "or": logic.either,
        "not": logic.negate,
        "all": lambda body: logic.every(bound, body),
        "any": lambda body: logic.some(bound, body),
        "in": lambda point, where: sets.contains(where, point),
        "closed": sets.closed,
        "indicator": logic.indicator,
        "entry": sets.entry,
        "table": lambda where, body: sets.table(where, bound[0], body),
        "sum": lambda body: sums.summation(bound, body),
        "prod": lambda body: sums.product(bound, body),
        "max": lambda guard, body: sums.maximum(bound, guard, body),
        "min": lambda guard, body: -sums.maximum(bound, guard, -body),
        "volume": lambda event: sums.volume(bound[0], event),
        "inverse": atoms.inverse,
        "abs": atoms.absolute,
        "ln": atoms.ln,
        "exp": atoms.exp,
        "sqrt": atoms.sqrt,
        "power": atoms.power,
        "floor": atoms.floor,
        "binomial": atoms.binomial,
        "factorial": atoms.factorial,
    }
    if op not in builders:
        raise ProofError("a variable would be moved out of the scope of its domain")
    return builders[op](*args)
