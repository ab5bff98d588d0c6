"""From the typed tree to terms, with the conditions under which the term is the expression's value.

If every need holds, the expression is defined and equals its term. Most needs are those of the notation.
The others only say that a number is finite where the kernel does not follow an infinity.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from fractions import Fraction
from functools import reduce
from typing import Any, NamedTuple

from exactsearch.kernel.proof import atoms, logic, sets, sums
from exactsearch.kernel.proof.extended import Extended, at_most, branch, extended, scale, total
from exactsearch.kernel.proof.logic import FALSE, TRUE, both, compare, either, implies, negate
from exactsearch.kernel.proof.sets import Piece, of_kind
from exactsearch.kernel.proof.terms import (
    ONE,
    UNBOUNDED,
    ZERO,
    Poly,
    ProofError,
    Term,
    Value,
    add_up,
    multiply,
    poly,
    spend,
)
from exactsearch.notation.functions import SUGAR, lower
from exactsearch.notation.tree import Expr, Given

Names = Mapping[str, Value]


class Need(NamedTuple):
    formula: Term
    purpose: str


def _single(element: Value) -> Piece:
    return Piece((), TRUE, element)


def _bits(nats: Poly) -> Poly:
    return nats * atoms.inverse(atoms.ln(poly(2)))


def _x_ln(x: Poly, y: Poly) -> Poly:
    """x ln y, where y is 0 only if x is."""
    return x * atoms.ln(y, nonzero=True)


def _is_whole(x: Poly) -> Term:
    return compare(x - atoms.floor(x), "==")


def _numerators(x: Expr) -> Iterator[Expr]:
    for a in x.args[:1] if x.op == "div" else x.args:
        yield from _numerators(a) if a.op in ("mul", "div", "neg") else [a]


class Translator:
    """With `defined`, the expressions are known to have values, so only the kernel's own needs are kept."""

    def __init__(self, defined: bool = False) -> None:
        self.needs: list[Need] = []
        self._defined = defined
        self._known: dict[Any, tuple[Any, list[Need]]] = {}

    def take_needs(self) -> list[Need]:
        found, self.needs = self.needs, []
        return list({need.formula: need for need in found}.values())

    def _need(self, purpose: str, condition: Callable[[], Term]) -> None:
        if not self._defined:
            self.needs += [Need(part, purpose) for part in logic.members("and", condition())]

    def _finite(self, x: Value) -> Poly:
        number = extended(x)
        if number.infinite is not FALSE:
            self.needs.append(Need(negate(number.infinite), "a number is finite"))
        return number.finite

    @contextmanager
    def _provided(self, guard: Term, variables: Sequence[Term] = ()) -> Iterator[None]:
        """What is read meanwhile is evaluated for all values of the variables that meet the guard."""
        outer, self.needs = self.needs, []
        yield
        inner = (Need(logic.every(variables, implies(guard, f)), why) for f, why in self.take_needs())
        self.needs = outer + [need for need in inner if need.formula is not TRUE]

    def __call__(self, x: Expr, names: Names) -> Any:
        spend(1)
        if x.op == "var":
            return names[x.value]
        if x.op == "const":
            return self._constant(x.value)
        place = (x, *(names[name] for name in sorted(x.free)))
        if place not in self._known:
            outer, self.needs = self.needs, []
            self._known[place] = self._compute(x, names), self.take_needs()
            self.needs = outer
        value, needs = self._known[place]
        self.needs += needs
        return value

    def number(self, x: Expr, names: Names) -> Poly:
        return self._finite(self(x, names))

    def domain(self, given: Given, names: Names) -> Term:
        if given.kind == "integers":
            low, *high = (atoms.floor(self.number(end, names)) for end in given.args)
            return sets.domain("range", low, high[0] + 1) if high else sets.interval(low, whole=True)
        if given.kind in ("reals", "vectors"):
            ends = zip(given.args[-2:], (-math.inf, math.inf), strict=True)
            found = [
                UNBOUNDED if x.op == "const" and x.value == far else self.number(x, names) for x, far in ends
            ]
            entries = sets.domain("interval", *found, data=(False, *given.closed))
            return (
                entries
                if given.kind == "reals"
                else sets.domain("functions", self(given.args[0], names), entries)
            )
        first, *rest = (of_kind("set", self(a, names)) for a in given.args)
        if given.kind == "dists":
            return sets.domain("functions", first, sets.domain("dist", rest[0]))
        return sets.domain("dist", first) if given.kind == "dist" else first

    def _constant(self, value: Any) -> Value:
        if isinstance(value, bool):
            return logic.truth(value)
        if isinstance(value, float):
            return Extended(ZERO, logic.truth(value > 0), logic.truth(value < 0)).value
        return poly(Fraction(value))

    def _compute(self, x: Expr, names: Names) -> Any:
        if x.op in ("mul", "div", "neg", "unless_zero"):
            return self._chain(x, names, frozenset(_numerators(x) if x.op != "unless_zero" else ())).value
        if special := getattr(self, f"_read_{x.op}", None):
            return special(x, names)
        if rule := getattr(self, f"_apply_{x.op}", None):
            return rule(*(self(a, names) for a in x.args))
        if x.op in PLAIN:
            return PLAIN[x.op](*(self(a, names) for a in x.args))
        if x.op in ON_NUMBERS:
            return ON_NUMBERS[x.op](self.number(x.args[0], names))
        if x.op in SUGAR:
            return self(lower(x), names)
        raise ProofError(f"the kernel does not read `{x.op}`")

    # Operations that may skip an argument, or bind a name.

    def _chain(self, x: Expr, names: Names, above: frozenset[Expr]) -> Extended:
        """Part of a product, which is 0 wherever one of the factors `above` the line is."""
        if x.op == "neg":
            return scale(self._chain(x.args[0], names, above), -ONE)
        if x.op == "div":
            return scale(self._chain(x.args[0], names, above), self._reciprocal(self(x.args[1], names)))
        if x.op == "mul":
            factors = sorted(
                (self._chain(a, names, above) for a in x.args), key=lambda f: f.infinite is FALSE
            )
            return scale(factors[0], multiply(self._finite(factor.value) for factor in factors[1:]))
        if x.op != "unless_zero":
            return extended(self(x, names))
        factors = [extended(self(a, names)) for a in x.args[1:]]
        nonzero = both(*(either(f.infinite, compare(f.finite, "!=")) for f in factors))
        with self._provided(nonzero):
            log = self.number(x.args[0], names)
        return Extended(log if above.issuperset(x.args[1:]) else log * logic.indicator(nonzero))

    def _read_and(self, x: Expr, names: Names) -> Term:
        result = TRUE
        for a in x.args:
            with self._provided(result):
                part = self(a, names)
            result = both(result, part)
        return result

    def _read_or(self, x: Expr, names: Names) -> Term:
        result = FALSE
        for a in x.args:
            with self._provided(negate(result)):
                part = self(a, names)
            result = either(result, part)
        return result

    def _read_if(self, x: Expr, names: Names) -> Any:
        condition = self(x.args[0], names)
        if condition in (TRUE, FALSE):
            return self(x.args[1 if condition is TRUE else 2], names)
        sides = []
        for guard, side in zip((condition, negate(condition)), x.args[1:], strict=True):
            with self._provided(guard):
                sides.append((guard, self(side, names)))
        if x.type.kind == "bool":
            return both(*(implies(guard, side) for guard, side in sides))
        if x.type.kind == "set":
            parts = (
                p._replace(guard=both(guard, p.guard)) for guard, side in sides for p in sets.pieces(side)
            )
            return sets.disjoint_union(parts)
        return branch(condition, *(extended(side) for _, side in sides)).value

    def _read_require(self, x: Expr, names: Names) -> Any:
        condition = self(x.args[0], names)
        self._need(f"it does not happen that {x.value}", lambda: condition)
        return self(x.args[1], names)

    def _read_for(self, x: Expr, names: Names) -> Term:
        source, found = self(x.args[0], names), []
        for piece in sets.pieces(source):
            inner = {**names, x.value: piece.element}
            with self._provided(piece.guard, piece.variables):
                only = self(x.args[1], inner)
                with self._provided(only):
                    found.append(Piece(piece.variables, both(piece.guard, only), self(x.args[2], inner)))
        return sets.bag(found, sets.is_ordered(source))

    def _read_volume(self, x: Expr, names: Names) -> Poly:
        points = self(x.args[0], names)
        self._need("there is a distribution", lambda: sets.inhabited(points))
        v = sets.variable(sets.domain("dist", points))
        with self._provided(TRUE, [v]):
            for side in x.args[1].args:
                self.number(side, {**names, x.value: v})
            event = self(x.args[1], {**names, x.value: v})
        return sums.volume(v, event)

    def _read_ln(self, x: Expr, names: Names) -> Poly:
        argument = self.number(x.args[0], names)
        self._need("a logarithm is of a positive number", lambda: compare(argument, ">"))
        return self._log(x.args[0], names)

    def _read_log2(self, x: Expr, names: Names) -> Poly:
        return _bits(self._read_ln(x, names))

    def _log(self, x: Expr, names: Names) -> Poly:
        """ln |x| for a finite x other than 0, whose factors are then not 0 either."""
        if x.op in ("mul", "div"):
            first, *rest = (self._log(a, names) for a in x.args)
            return first + add_up(rest) * (1 if x.op == "mul" else -1)
        if x.op == "pow":
            exponent = self.number(x.args[1], names)
            return exponent * atoms.ln(self.number(x.args[0], names), nonzero=True)
        return atoms.ln(self.number(x, names), nonzero=True)

    # Arithmetic.

    def _reciprocal(self, x: Value) -> Poly:
        divisor = self._finite(x)
        self._need("a divisor is not 0", lambda: compare(divisor, "!="))
        return atoms.inverse(divisor)

    def _total(self, pieces: Sequence[Piece]) -> Value:
        result = total(pieces)
        self._need("inf - inf does not occur", lambda: negate(both(result.above, result.below)))
        return result.value

    def _apply_add(self, *terms: Value) -> Value:
        return self._total(list(map(_single, terms)))

    def _apply_integer(self, x: Value) -> Poly:
        number = self._finite(x)
        self._need("a number is an integer", lambda: _is_whole(number))
        return atoms.floor(number)

    def _apply_floordiv(self, a: Value, b: Value) -> Poly:
        return atoms.floor(self._finite(a) * self._reciprocal(b))

    def _apply_mod(self, a: Value, b: Value) -> Poly:
        return self._finite(a) - self._finite(b) * self._apply_floordiv(a, b)

    def _apply_sqrt(self, x: Value) -> Value:
        number = extended(x)
        self._need("a root is of a number that is not negative", lambda: at_most(Extended(ZERO), number))
        return Extended(atoms.sqrt(number.finite), number.above).value

    def _apply_pow(self, a: Value, b: Value) -> Poly:
        base, exponent = self._finite(a), self._finite(b)
        self._need("a power is defined", lambda: either(compare(base, ">="), _is_whole(exponent)))
        self._need("a divisor is not 0", lambda: either(compare(base, "!="), compare(exponent, ">=")))
        return atoms.power(base, exponent)

    def _natural(self, x: Value) -> Poly:
        n = self._apply_integer(x)
        self._need("a binomial or a factorial is of a natural number", lambda: compare(n, ">="))
        return n

    def _apply_binomial(self, n: Value, k: Value) -> Poly:
        return atoms.binomial(self._natural(n), self._apply_integer(k))

    def _apply_factorial(self, n: Value) -> Poly:
        return atoms.factorial(self._natural(n))

    # Sets and vectors.

    def _numbers(self, collection: Value) -> list[Piece]:
        found = []
        for piece in sets.pieces(collection):
            with self._provided(piece.guard, piece.variables):
                found.append(piece._replace(element=self._finite(piece.element)))
        return found

    def _apply_sum(self, collection: Value) -> Value:
        return self._total(sets.pieces(collection))

    def _apply_prod(self, collection: Value) -> Poly:
        found = self._numbers(collection)
        return multiply(
            sums.product(p.variables, logic.indicator(p.guard) * (p.element - 1) + 1) for p in found
        )

    def _greatest(self, found: Sequence[Piece]) -> Poly:
        if not found:
            raise ProofError("the max or min of nothing")
        present = [sums.occupied(p.variables, p.guard) for p in found]
        self._need("a max or a min is of something", lambda: either(*present))
        values = [sums.maximum(*p) for p in found]
        result, so_far = values[0], present[0]
        for value, here in zip(values[1:], present[1:], strict=True):
            # An empty piece has the value 0, so the sum is the other one's value.
            result += value + logic.indicator(both(so_far, here)) * (
                atoms.larger(result, value) - result - value
            )
            so_far = either(so_far, here)
        return result

    def _apply_max(self, collection: Value) -> Poly:
        return self._greatest(self._numbers(collection))

    def _apply_min(self, collection: Value) -> Poly:
        return -self._greatest([p._replace(element=-p.element) for p in self._numbers(collection)])

    def _apply_index(self, vector: Value, position: Value) -> Any:
        where = sets.indices(vector)
        self._need("an index is in range", lambda: sets.contains(where, position))
        return sets.entry(
            vector, atoms.floor(sets.number(position)) if where.type.member.kind == "int" else position
        )

    def _apply_at(self, vector: Value, position: Value) -> Any:
        where = sets.indices(vector)
        if where.op != "range":
            raise ProofError("the kernel does not know the order of a set's members")
        return self._apply_index(vector, where.args[0] + sets.number(position))

    def _apply_closed(self, family: Value, points: Value) -> Term:
        self._need(
            "each target lies in the space", lambda: sets.subset(family, sets.domain("subsets", points))
        )
        return sets.closed(family, points)

    def _apply_mass(self, vector: Value, part: Value) -> Value:
        found = []
        for piece in sets.pieces(part):
            with self._provided(piece.guard, piece.variables):
                found.append(piece._replace(element=self._apply_index(vector, piece.element)))
        return self._total(found)

    # Distributions. The tests hold these to their definitions in `notation/functions.py`.

    def _distribution(self, vector: Value) -> Value:
        self._need("a vector is a distribution", lambda: sets.is_dist(vector))
        return vector

    def _paired(self, a: Value, b: Value) -> Term:
        """The indices of two vectors whose entries are paired by position."""
        left, right = sets.indices(a), sets.indices(b)
        if left is not right:
            if not (left.op == right.op == "range" and left.args[0] == right.args[0]):
                raise ProofError("the kernel pairs only vectors with the same indices")
            self._need(
                "two vectors have the same length", lambda: compare(left.args[1] - right.args[1], "==")
            )
        return _positions(a) or _positions(b) or left

    def _sum_over(self, where: Term, term: Callable[[Value], Poly]) -> Poly:
        found = []
        for piece in sets.pieces(where):
            with self._provided(piece.guard, piece.variables):
                found.append(piece._replace(element=term(piece.element)))
        return sums.total(found)

    def _apply_bias(self, vector: Value, part: Value) -> Poly:
        mass = self._finite(self._apply_mass(self._distribution(vector), part))
        return mass - sets.size(part) * atoms.inverse(sets.size(vector))

    def _apply_uniform(self, points: Term) -> Term:
        self._need("there is a distribution", lambda: sets.inhabited(points))
        return sets.table(points, sets.member(points)[0], atoms.inverse(sets.size(points)))

    def _apply_mix(self, weights: Value, rows: Value) -> Term:
        where = self._paired(self._distribution(weights), rows)
        found = sets.pieces(rows)
        spaces = {sets.indices(piece.element) for piece in found}
        if len(spaces) != 1 or any(space.free & set(p.variables) for space in spaces for p in found):
            raise ProofError("the kernel mixes only vectors with the same indices")
        for piece in found:
            with self._provided(piece.guard, piece.variables):
                self._distribution(piece.element)
        (points,) = spaces
        v = sets.member(points)[0]
        i = sets.value_of(v)
        mass = self._sum_over(where, lambda f: _mass(weights, f) * _mass(sets.entry(rows, f), i))
        return sets.table(points, v, mass)

    def _apply_H(self, vector: Value) -> Poly:
        found = self._numbers(self._distribution(vector))
        return -_bits(sums.total(p._replace(element=_x_ln(p.element, p.element)) for p in found))

    def _apply_h(self, x: Value) -> Poly:
        p = self._finite(x)
        self._need("h is of a probability", lambda: both(compare(p, ">="), compare(1 - p, ">=")))
        return -_bits(_x_ln(p, p) + _x_ln(1 - p, 1 - p))

    def _apply_KL(self, a: Value, b: Value) -> Value:
        where = self._paired(self._distribution(a), self._distribution(b))
        cross = self._sum_over(where, lambda i: _x_ln(_mass(a, i), _mass(b, i)))
        gaps = (
            logic.some(v, both(guard, compare(_mass(a, i), ">"), compare(-_mass(b, i), ">=")))
            for v, guard, i in sets.pieces(where)
        )
        return Extended(-self._apply_H(a) - _bits(cross), either(*gaps)).value

    def _apply_MI(self, weights: Value, rows: Value) -> Poly:
        output = self._apply_H(self._apply_mix(weights, rows))
        where = self._paired(weights, rows)
        return output - self._sum_over(
            where, lambda f: _mass(weights, f) * self._apply_H(sets.entry(rows, f))
        )

    def _apply_TV(self, a: Value, b: Value) -> Poly:
        where = self._paired(self._distribution(a), self._distribution(b))
        return self._sum_over(where, lambda i: atoms.absolute(_mass(a, i) - _mass(b, i))) * Fraction(1, 2)


def _positions(vector: Value) -> Term | None:
    """The indices of a vector that is written out entry by entry, written out too."""
    found = sets.pieces(vector)
    if sets.is_ordered(of_kind("vector", vector)) and all(not p.variables and p.guard is TRUE for p in found):
        return sets.disjoint_union(_single(poly(i)) for i in range(len(found)))
    return None


def _mass(vector: Value, position: Value) -> Poly:
    return sets.number(sets.entry(vector, position))


def _at_most(a: Value, b: Value) -> Term:
    return at_most(extended(a), extended(b))


def _equal(a: Value, b: Value) -> Term:
    if any(isinstance(x, Term) and x.op == "extended" for x in (a, b)):
        return both(_at_most(a, b), _at_most(b, a))
    return sets.equal(a, b)


def _members(collection: Value) -> Term:
    return reduce(
        sets.union, (sets.disjoint_union([p]) for p in sets.pieces(collection)), sets.disjoint_union([])
    )


def _flatten(rows: Value) -> Term:
    found = (
        Piece(outer.variables + inner.variables, both(outer.guard, inner.guard), inner.element)
        for outer in sets.pieces(rows)
        for inner in sets.pieces(outer.element)
    )
    return sets.bag(found, ordered=False)


ON_NUMBERS: dict[str, Callable[[Poly], Poly]] = {
    "abs": atoms.absolute,
    "exp": atoms.exp,
    "floor": atoms.floor,
    "ceil": lambda x: -atoms.floor(-x),
}

# The operations that are defined wherever their arguments are.
PLAIN: dict[str, Callable[..., Value]] = {
    "then": lambda _, value: value,
    "le": _at_most,
    "ge": lambda a, b: _at_most(b, a),
    "lt": lambda a, b: negate(_at_most(b, a)),
    "gt": lambda a, b: negate(_at_most(a, b)),
    "eq": _equal,
    "ne": lambda a, b: negate(_equal(a, b)),
    "not": negate,
    "in": lambda x, where: sets.contains(where, x),
    "subset": sets.subset,
    "union": sets.union,
    "intersection": lambda s, t: sets.disjoint_union(sets.restrict(sets.pieces(s), t, True)),
    "difference": lambda s, t: sets.disjoint_union(sets.restrict(sets.pieces(s), t, False)),
    "range": lambda low, high: sets.domain("range", low, high),
    "subsets": lambda *args: sets.domain("subsets" if len(args) == 1 else "choose", *args),
    "families": lambda points: sets.domain("families", points),
    "cup_families": lambda points: sets.domain("cup_families", points),
    "tuples": lambda points, length: sets.domain("tuples", points, length),
    "set": _members,
    "list": lambda *entries: sets.bag(map(_single, entries), ordered=True),
    "flatten": _flatten,
    "indices": sets.indices,
    "len": sets.size,
    "is_dist": sets.is_dist,
    "all": lambda v: both(*(logic.every(p.variables, implies(p.guard, p.element)) for p in sets.pieces(v))),
    "any": lambda v: either(*(logic.some(p.variables, both(p.guard, p.element)) for p in sets.pieces(v))),
    "count": lambda v: sums.total(p._replace(element=logic.indicator(p.element)) for p in sets.pieces(v)),
}
