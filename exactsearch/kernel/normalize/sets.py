"""Domains, finite sets and vectors.

A variable ranges over a basic domain:

    range(low, high)   subsets(S)   choose(S, k)   tuples(S, k)   families(S)   cup_families(S)
    interval(low, high)   dist(S)   functions(indices, domain of the entries)

Any finite set or vector is a list of pieces, and a piece is `element for variables if guard`. So a sum over
a set t of points becomes a sum over all the points with the indicator of t, and sums can be compared.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from exactsearch.kernel.normalize import atoms, logic, signs, substitution, sums
from exactsearch.kernel.normalize.terms import (
    ONE,
    UNBOUNDED,
    UNORDERED,
    ZERO,
    Poly,
    ProofError,
    Term,
    Value,
    make,
    poly,
)
from exactsearch.notation.tree import BOOL, INT, NOTHING, REAL, Type, set_of, vector_of

FINITE = ("range", "subsets", "choose", "tuples", "families", "cup_families")
_serial = itertools.count()


class Piece(NamedTuple):
    variables: tuple[Term, ...]
    guard: Term
    element: Any


def single(element: Value) -> Piece:
    return Piece((), logic.TRUE, element)


def listed(*members: Value) -> Term:
    """The set of these values."""
    return set_from(map(single, members))


def type_of(x: Value) -> Type:
    return x.type if isinstance(x, Term) else INT if signs.is_whole(x) else REAL


def number(x: Value) -> Poly:
    if not isinstance(x, Poly):
        raise ProofError("a finite number is needed")
    return x


def of_kind(kind: str, x: Value) -> Term:
    if not isinstance(x, Term) or x.type.kind != kind:
        raise ProofError(f"a {kind} is needed")
    return x


def domain(op: str, *args: Value, data: Any = None) -> Term:
    """A basic domain. The `data` of an interval says whether it holds only integers, and its two ends."""
    if op == "range":
        args, member = tuple(atoms.floor(number(end)) for end in args), INT
    elif op == "interval":
        member = INT if data[0] else REAL
    else:
        point = of_kind("set", args[0]).type.member
        if op in ("choose", "tuples"):
            args = (args[0], atoms.floor(number(args[1])))
        member = {
            "subsets": set_of(point),
            "choose": set_of(point),
            "tuples": vector_of(point),
            "families": set_of(set_of(point)),
            "cup_families": set_of(set_of(point)),
            "dist": vector_of(REAL, point),
            "functions": vector_of(type_of(args[-1]).member, point),
        }[op]
    return make(op, *args, data=data, type=set_of(member))


def interval(low: Value = UNBOUNDED, high: Value = UNBOUNDED, whole: bool = False) -> Term:
    return domain("interval", low, high, data=(whole, True, True))


def variable(where: Term, name: str | None = None, local: bool = True) -> Term:
    """With no name, the variable is new: no text can spell it."""
    return make("var", where, data=(name or f"#{next(_serial)}", local), type=where.type.member)


def value_of(atom: Term) -> Any:
    """A variable or an entry as a value: numbers are always polynomials."""
    return poly(atom) if atom.type.is_number else atom


def member(where: Value, name: str | None = None, local: bool = True) -> tuple[Term, Term]:
    """A variable over a basic domain that includes a finite set, and the condition that it is in the set."""
    found = pieces(of_kind("set", where))
    if len(found) == 1 and found[0].variables:
        v = variable(found[0].variables[0].args[0], name, local)
    elif all(isinstance(piece.element, Poly) for piece in found):
        v = variable(interval(whole=all(signs.is_whole(piece.element) for piece in found)), name, local)
    else:
        raise ProofError("the kernel cannot range over this set")
    return v, contains(where, value_of(v))


def domain_of(x: Value) -> Term | None:
    """A domain that a variable or an entry is known to lie in.

    Past its indices, a vector is extended by some member of its entries' domain, if there is one.
    """
    atom = x.atom if isinstance(x, Poly) else x
    if atom is None or atom.op not in ("var", "entry"):
        return None
    if "domain" not in atom.memo:
        atom.memo["domain"] = atom.args[0] if atom.op == "var" else _entry_domain(*atom.args)
    found: Term | None = atom.memo["domain"]
    return found


def _entry_domain(vector: Term, position: Value) -> Term | None:
    outer = domain_of(vector)
    if outer is None or outer.op not in ("dist", "tuples", "functions"):
        return None
    inner: Term = interval(ZERO, ONE) if outer.op == "dist" else outer.args[outer.op == "functions"]
    return inner if logic.TRUE in (inhabited(inner), contains(indices(vector), position)) else None


def inhabited(where: Term) -> Term:
    """The condition that a domain or a finite set has a member."""
    args, compare = where.args, logic.compare
    match where.op:
        case "range":
            return compare(args[1] - args[0], ">")
        case "interval":
            if UNBOUNDED in args:
                return logic.TRUE
            return compare(args[1] - args[0], ">=" if all(where.data[1:]) else ">")
        case "subsets" | "families" | "cup_families":
            return logic.TRUE
        case "choose":
            return logic.both(compare(args[1], ">="), compare(size(args[0]) - args[1], ">="))
        case "tuples":
            return logic.both(
                compare(args[1], ">="), logic.either(inhabited(args[0]), compare(args[1], "=="))
            )
        case "dist":
            return inhabited(args[0])
        case "functions":
            return logic.either(inhabited(args[1]), logic.negate(inhabited(args[0])))
    return compare(size(where), ">")


def size(x: Value) -> Poly:
    """The number of members of a set, or of entries of a vector."""
    if isinstance(x, Term) and x.op in FINITE:
        args = x.args
        if x.op == "range":
            length: Poly = args[1] - args[0]
            return length * logic.indicator(logic.compare(length, ">="))
        if x.op == "choose":
            return atoms.binomial(size(args[0]), args[1])
        if x.op == "tuples":
            return atoms.power(size(args[0]), args[1]) * logic.indicator(logic.compare(args[1], ">="))
        if x.op == "cup_families":
            raise ProofError("the kernel cannot count closed families")
        return atoms.power(poly(2), size(args[0] if x.op == "subsets" else domain("subsets", args[0])))
    known = domain_of(x)
    if known is not None and known.op == "choose":
        return number(known.args[1])
    return sums.total(piece._replace(element=ONE) for piece in pieces(x))


def pieces(x: Value) -> list[Piece]:
    """The members of a set or the entries of a vector, each once, in terms of new variables."""
    if isinstance(x, Poly) or x.type.kind not in ("set", "vector"):
        raise ProofError("a set or a vector is needed")
    if x.op in FINITE:
        v = variable(x)
        return [Piece((v,), logic.TRUE, value_of(v))]
    if x.op in ("set", "bag"):
        return [Piece(bound, *parts) for bound, parts in map(substitution.opened, x.args)]
    if x.type.kind == "vector":
        return [piece._replace(element=entry(x, piece.element)) for piece in pieces(indices(x))]
    return restrict(pieces(superset(x)), x, True)


def superset(x: Term) -> Term:
    """The set that a set-valued variable is known to be part of."""
    known = domain_of(x)
    if known is None or known.op not in ("subsets", "choose", "families", "cup_families"):
        raise ProofError("the kernel cannot list the members of this set")
    points: Term = known.args[0]
    return points if known.op in ("subsets", "choose") else domain("subsets", points)


def restrict(found: Iterable[Piece], where: Value, inside: bool) -> list[Piece]:
    tests = ((piece, contains(where, piece.element)) for piece in found)
    return [
        p._replace(guard=logic.both(p.guard, test if inside else logic.negate(test))) for p, test in tests
    ]


def _common_type(elements: Sequence[Value]) -> Type:
    types = set(map(type_of, elements))
    if len(types) > 1 and types != {INT, REAL}:
        raise ProofError("the kernel needs the members of a collection to be of one type")
    return REAL if len(types) > 1 else next(iter(types), NOTHING)


def _pack(op: str, found: Sequence[Piece], ordered: bool = False) -> Term:
    parts = (make("piece", piece.guard, piece.element, bound=piece.variables) for piece in found)
    element = _common_type([piece.element for piece in found])
    return make(op, *parts, data=ordered, type=set_of(element) if op == "set" else vector_of(element))


def bag(found: Iterable[Piece], ordered: bool) -> Term:
    """A vector of these entries. It can be indexed only if they are known to come in this order."""
    return _pack("bag", list(found), ordered)


def is_ordered(x: Term) -> bool:
    """Whether `pieces` lists the members or entries in the notation's order."""
    if x.op == "bag":
        return bool(x.data)
    return (indices(x) if x.type.kind == "vector" else x).op == "range"


def set_from(found: Iterable[Piece]) -> Term:
    """The set of these pieces. Each is one member, or part of a basic domain.

    Only this makes a `set` term, and it sees to it that no two pieces overlap, since sums rely on that.
    """
    merged: dict[Value | int, Piece] = {}
    for i, piece in enumerate(found):
        if piece.variables and [piece.element] != list(map(value_of, piece.variables)):
            raise ProofError("the kernel cannot take the set of the values of a function")
        if isinstance(piece.element, Term) and piece.element.op == "extended":
            raise ProofError("the kernel reads no set with a member that may be infinite")
        if piece.guard is logic.FALSE:
            continue
        place = piece.variables[0].args[0] if piece.variables else i
        if (other := merged.get(place)) is not None:
            guard = substitution.substitute(piece.guard, {piece.variables[0]: other.element})
            piece = other._replace(guard=logic.either(other.guard, guard))
        merged[place] = piece
    parts = _disjoint(merged.values())
    if len(parts) == 1 and parts[0].variables and parts[0].guard is logic.TRUE:
        whole: Term = parts[0].variables[0].args[0]
        return whole
    return _pack("set", parts)


def _disjoint(found: Iterable[Piece]) -> list[Piece]:
    """Each piece without the members of those before it."""
    kept: list[Piece] = []
    for piece in found:
        guard = piece.guard
        for earlier in kept:
            repeated = _has(earlier, piece.element)
            if not logic.exclusive(guard, repeated):
                guard = logic.both(guard, logic.negate(repeated))
        if guard is not logic.FALSE:
            kept.append(piece._replace(guard=guard))
    return kept


def union(left: Value, right: Value) -> Term:
    return set_from(pieces(left) + restrict(pieces(right), left, False))


def contains(where: Value, x: Value) -> Term:
    """The condition that x is in a domain, in a set, or among the entries of a vector."""
    if isinstance(where, Poly):
        raise ProofError("a set or a vector is needed")
    if domain_of(x) is where:
        return logic.TRUE
    if where.op in ("subsets", "choose", "families", "cup_families"):
        of_kind("set", x)
    args, compare, both = where.args, logic.compare, logic.both
    match where.op:
        case "range":
            return contains(interval(args[0], args[1] - 1, whole=True), x)
        case "interval":
            p, ends = number(x), zip((1, -1), args, where.data[1:], strict=True)
            tests = [compare((p - a) * s, ">=" if c else ">") for s, a, c in ends if a is not UNBOUNDED]
            return both(compare(p - atoms.floor(p), "==") if where.data[0] else logic.TRUE, *tests)
        case "subsets":
            return subset(x, args[0])
        case "choose":
            return both(subset(x, args[0]), compare(size(x) - args[1], "=="))
        case "families":
            return subset(x, domain("subsets", args[0]))
        case "cup_families":
            return both(subset(x, domain("subsets", args[0])), closed(x, args[0]))
        case "tuples" if indices(x) is domain("range", ZERO, args[1]):
            return both(compare(args[1], ">="), subset(x, args[0]))
        case "dist" if indices(x) is args[0]:
            return is_dist(x)
        case "functions" if indices(x) is args[0]:
            return subset(x, args[1])
        case "tuples" | "dist" | "functions":
            raise ProofError("a vector has other indices than its domain")
        case "var" | "entry" if where.type.kind == "set":
            if isinstance(x, Term):
                # Vectors are equal by position, so one with other indices could be a member. This refuses it.
                contains(superset(where), x)
            return make("in", x, where, type=BOOL)
    return logic.either(*(_has(piece, x) for piece in pieces(where)))


def _has(piece: Piece, x: Value) -> Term:
    if [piece.element] == list(map(value_of, piece.variables)):
        v = piece.variables[0]
        if isinstance(x, Poly) and v.type == INT and not signs.is_whole(x):
            return logic.both(logic.compare(x - atoms.floor(x), "=="), _has(piece, atoms.floor(x)))
        return logic.both(contains(v.args[0], x), substitution.substitute(piece.guard, {v: x}))
    return logic.some(piece.variables, logic.both(piece.guard, equal(piece.element, x)))


def subset(part: Value, whole: Value) -> Term:
    if isinstance(whole, Term) and whole.op == "set" and not whole.args:
        return logic.compare(size(part), "==")
    found = restrict(pieces(part), whole, False)
    return logic.both(*(logic.every(piece.variables, logic.negate(piece.guard)) for piece in found))


def equal(a: Value, b: Value) -> Term:
    if any(isinstance(x, Term) and x.is_loose for x in (a, b)):
        raise ProofError(UNORDERED)
    if a == b:
        return logic.TRUE
    if isinstance(a, Poly) or isinstance(b, Poly):
        return logic.compare(number(a) - number(b), "==")
    if a.type == b.type == BOOL:
        return logic.both(logic.implies(a, b), logic.implies(b, a))
    if a.type.kind == b.type.kind == "set":
        return logic.both(subset(a, b), subset(b, a))
    if indices(a) is not indices(b):
        raise ProofError("the kernel compares only vectors with the same indices")
    tests = ((p, equal(entry(a, p.element), entry(b, p.element))) for p in pieces(indices(a)))
    return logic.both(*(logic.every(p.variables, logic.implies(p.guard, test)) for p, test in tests))


def closed(family: Value, points: Value) -> Term:
    """The family is closed under the permutations of the points."""
    family, known = of_kind("set", family), domain_of(family)
    if family.op in ("subsets", "choose") and family.args[0] is points:
        return logic.TRUE
    if known is not None and known.op == "cup_families" and known.args[0] is points:
        return logic.TRUE
    return make("closed", family, points, type=BOOL)


def is_dist(vector: Value) -> Term:
    return logic.both(subset(vector, interval(ZERO)), logic.compare(sums.total(pieces(vector)) - 1, "=="))


def table(where: Value, v: Term, body: Value) -> Term:
    """The vector with these indices whose entry at v is the body."""
    return make("table", where, body, bound=(v,), type=vector_of(type_of(body), type_of(where).member))


def indices(vector: Value) -> Term:
    vector = of_kind("vector", vector)
    if vector.op == "bag":
        return domain("range", ZERO, size(vector))
    known = vector if vector.op == "table" else domain_of(vector)
    if known is None and (outer := domain_of(vector.args[0])) is not None and outer.op == "functions":
        known = outer.args[1]  # a row has these indices even past the last one
    if known is None or known.op not in ("table", "tuples", "dist", "functions"):
        raise ProofError("the kernel does not know the indices of this vector")
    return domain("range", ZERO, known.args[1]) if known.op == "tuples" else of_kind("set", known.args[0])


def entry(vector: Value, position: Value) -> Any:
    """The entry at one of the vector's indices; at any other position, some value of the same type."""
    vector = of_kind("vector", vector)
    if vector.op in ("var", "entry"):
        return value_of(make("entry", vector, position, type=vector.type.member))
    if vector.op == "table":
        return substitution.substitute(vector.args[1], {vector.bound[0]: position})
    found, place = pieces(vector), number(position)
    if is_ordered(vector) and all(piece.guard is logic.TRUE for piece in found):
        if not any(piece.variables for piece in found):
            if place.constant in range(len(found)):
                return found[int(place.constant or 0)].element
            return sums.total(p._replace(guard=logic.compare(place - i, "==")) for i, p in enumerate(found))
        if len(found) == 1 and [v.args[0].op for v in found[0].variables] == ["range"]:
            v = found[0].variables[0]
            return substitution.substitute(found[0].element, {v: place + v.args[0].args[0]})
    raise ProofError("the kernel cannot index this vector")
