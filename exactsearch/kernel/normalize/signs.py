"""What is evident about a term from the domains of its variables alone: its sign, and that it is whole."""

from __future__ import annotations

from functools import lru_cache
from math import comb
from typing import Any, NamedTuple

from exactsearch.kernel.normalize import sets
from exactsearch.kernel.normalize.terms import (
    ONE,
    UNBOUNDED,
    ZERO,
    Monomial,
    Poly,
    Term,
    add_up,
    from_monomial,
    rank,
    shape,
)

UNKNOWN, NONNEGATIVE, POSITIVE = 0, 1, 2


class Bound(NamedTuple):
    """`side * (atom - value)` is positive if the bound is strict, and otherwise at least 0."""

    side: int
    value: Poly
    strict: bool = False


def bounds(atom: Term) -> list[Bound]:
    if "bounds" not in atom.memo:
        atom.memo["bounds"] = _bounds(atom)
    result: list[Bound] = atom.memo["bounds"]
    return result


def _above(value: Poly, level: int) -> list[Bound]:
    return [Bound(1, value, level == POSITIVE)] if level else []


def _bounds(atom: Term) -> list[Bound]:
    args = atom.args
    match atom.op:
        case "var" | "entry":
            return _ends(sets.domain_of(atom))
        case "indicator" | "volume":
            return [Bound(1, ZERO), Bound(-1, ONE)]
        case "abs" | "sqrt":
            return _above(ZERO, max(sign(args[0]), NONNEGATIVE))
        case "inverse" | "power" | "prod":
            return _above(ZERO, sign(args[0]))
        case "sum" | "max" | "min" | "floor":
            return _above(ZERO, min(sign(args[-1]), NONNEGATIVE))
        case "exp":
            return _above(ONE, sign(args[0])) or _above(ZERO, POSITIVE)
        case "ln" if sign(args[0]) and sign(1 - args[0]):
            return [Bound(-1, ZERO, sign(args[0]) == sign(1 - args[0]) == POSITIVE)]
        case "ln":
            return _above(ZERO, sign(args[0] - 1))
        case "binomial":
            return [Bound(1, ONE if sign(args[1]) and sign(args[0] - args[1]) else ZERO)]
        case "factorial":
            return [Bound(1, ONE)]
    return []


def _ends(domain: Term | None) -> list[Bound]:
    if domain is not None and domain.op == "range":
        return [Bound(1, domain.args[0]), Bound(-1, domain.args[1] - 1)]
    if domain is not None and domain.op == "interval":
        ends = zip((1, -1), domain.args, domain.data[1:], strict=True)
        return [Bound(side, end, not closed) for side, end, closed in ends if end is not UNBOUNDED]
    return []


def atom_sign(atom: Term) -> int:
    if "sign" not in atom.memo:
        lower = [(sign(bound.value), bound.strict) for bound in bounds(atom) if bound.side == 1]
        atom.memo["sign"] = max((POSITIVE if s and strict else s for s, strict in lower), default=UNKNOWN)
    level: int = atom.memo["sign"]
    return level


def is_positive(atom: Term) -> bool:
    return atom_sign(atom) == POSITIVE


def monomial_sign(m: Monomial) -> int:
    return min(
        (max(atom_sign(atom), NONNEGATIVE if e % 2 == 0 else UNKNOWN) for atom, e in m), default=POSITIVE
    )


@lru_cache(maxsize=1 << 13)
def sign(p: Poly) -> int:
    """POSITIVE or NONNEGATIVE if that is evident, and otherwise UNKNOWN."""
    levels = [monomial_sign(m) if c > 0 else UNKNOWN for m, c in p.terms.items()]
    if all(levels):
        return max(levels, default=NONNEGATIVE)
    if not p.atoms or len(levels) > 12:
        return UNKNOWN
    _, common, rest = p.content(lambda a: atom_sign(a) != UNKNOWN)
    if common:
        return min(monomial_sign(common), sign(rest))
    # Bounds mention only shallower atoms, so expanding about a bound of the deepest one comes to an end.
    atom = max(p.atoms, key=rank)
    rows = p.by_power(atom) if bounds(atom) else {}
    for bound in bounds(atom) if max(rows, default=0) <= 8 else ():
        # With atom = value + side*u and u >= 0, it is enough that each coefficient of u is at least 0.
        level = NONNEGATIVE
        for j in range(max(rows), -1, -1):
            parts = (c * comb(e, j) * bound.value ** (e - j) for e, c in rows.items() if e >= j)
            found = sign(
                add_up(parts) * bound.side**j if bound.value.terms or bound.side < 0 else rows.get(j, ZERO)
            )
            if not found:
                break
            if found == POSITIVE and (j == 0 or bound.strict):
                level = POSITIVE
        else:
            return level
    return UNKNOWN


@lru_cache(maxsize=1 << 12)
def orient(p: Poly) -> tuple[int, Poly]:
    """Write p as +q or -q, choosing the same q for p and -p wherever that is easy."""
    if sign(p) or sign(-p):
        return (1, p) if sign(p) else (-1, -p)
    for depth in sorted({from_monomial(m).depth for m in p.terms}):
        weights: dict[str, Any] = {}
        for m, c in p.terms.items():
            if (term := from_monomial(m)).depth == depth:
                weights[shape(term)] = weights.get(shape(term), 0) + c
        if first := next((w for _, w in sorted(weights.items()) if w), 0):
            return (1, p) if first > 0 else (-1, -p)
    return 1, p


def is_whole_atom(atom: Term) -> bool:
    match atom.op:
        case "var" | "entry":
            return atom.type.kind == "int"
        case "indicator" | "floor" | "binomial" | "factorial":
            return True
        case "sum" | "prod" | "max" | "min" | "abs":
            return is_whole(atom.args[-1])
    return False


def is_whole(p: Poly) -> bool:
    return all(
        c.denominator == 1 and all(e > 0 and is_whole_atom(a) for a, e in m) for m, c in p.terms.items()
    )
