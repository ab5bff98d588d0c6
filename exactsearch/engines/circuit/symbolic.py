"""The notation's operations on values that depend on real variables.

Such a value is a node, a number that may be infinite, or a collection with nodes among its entries or guards.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, reduce
from itertools import repeat
from typing import Any

from exactsearch.engines.circuit.bounds import bounds
from exactsearch.engines.circuit.nodes import (
    Circuit,
    Formula,
    Node,
    Quantity,
    Unsupported,
    is_formula,
    is_term,
)
from exactsearch.errors import Undefined
from exactsearch.exact import real
from exactsearch.kernel.evaluate import values
from exactsearch.kernel.evaluate.evaluator import OPERATIONS
from exactsearch.kernel.evaluate.values import FiniteSet, Listed

MAX_CASES = 300
KEPT_MEMBERS = 4096
_CONCRETE = (int, FiniteSet, tuple, real.Real, float, Fraction)
_ORDERS = {"lt": ("pos", -1), "le": ("nonneg", -1), "gt": ("pos", 1), "ge": ("nonneg", 1), "eq": ("zero", 1)}


@dataclass(frozen=True, eq=False)
class Unbounded:
    """A number that is inf where `above` holds, -inf where `below` holds, and `finite` elsewhere."""

    finite: Quantity
    above: Formula
    below: Formula


@dataclass(frozen=True, eq=False)
class Collection:
    """A vector, or a set of distinct entries. With `guards`, an entry is there only where its guard holds,
    and its position is not known.
    """

    entries: tuple[Any, ...]
    guards: tuple[Formula, ...] | None = None
    indices: FiniteSet | None = None
    is_set: bool = False
    is_dist: bool = False

    @cached_property
    def membership(self) -> dict[Hashable, Formula] | None:
        """For a set, the guard of each member by its `plain_key`, if they all have one."""
        if not self.is_set:
            return None
        guards = {plain_key(x): guard for guard, x in guarded(self)}
        return None if None in guards or len(guards) < len(self.entries) else guards


def plain_key(x: Any) -> Hashable | None:
    """A key that two values share just if they are the same, where hashing can tell.

    It cannot for a formula such as sqrt(4), nor for a vector whose indices are not part of its equality.
    """
    if type(x) in (int, Fraction, bool):
        return x  # type: ignore[no-any-return]
    if type(x) is not tuple and not isinstance(x, Listed):
        return None
    keys = tuple(map(plain_key, x))
    return None if None in keys else keys


def is_concrete(x: Any) -> bool:
    return type(x) is not Node and isinstance(x, _CONCRETE)


def vector(entries: Sequence[Any]) -> Any:
    return tuple(entries) if all(map(is_concrete, entries)) else Collection(tuple(entries))


def guarded(x: Any) -> Iterator[tuple[Formula, Any]]:
    """Each possible member of a set or a vector, after the condition for it to be there."""
    if isinstance(x, Collection):
        return zip(x.guards or [True] * len(x.entries), x.entries, strict=True)
    # A small set keeps its members, so that each is one object however often it is met.
    small = isinstance(x, FiniteSet) and x.size <= KEPT_MEMBERS
    return zip(repeat(True), x.listed if small else x)


def positional(x: Any) -> tuple[Any, ...]:
    """The entries of a vector whose length is known, with their indices."""
    if not isinstance(x, Collection):
        return x.listed if isinstance(x, FiniteSet) else x
    if x.guards is not None:
        raise Unsupported("a position in a vector that is filtered by a real condition")
    return x.entries if x.indices is None else values.indexed(x.entries, x.indices)


def is_set(x: Any) -> bool:
    return isinstance(x, FiniteSet) or (isinstance(x, Collection) and x.is_set)


def is_vector(x: Any) -> bool:
    return isinstance(x, tuple) or (isinstance(x, Collection) and not x.is_set)


def _index_sets(x: Any, depth: int = 0) -> Iterator[tuple[int, FiniteSet]]:
    """The indices of each vector in a value, after how deep it lies."""
    if is_vector(x):
        yield depth, values.indices_of(positional(x))
    if is_vector(x) or is_set(x):
        for _, member in guarded(x):
            yield from _index_sets(member, depth + 1)


def _is_number(x: Any) -> bool:
    return is_term(x) or isinstance(x, float | Unbounded)


def _widened(x: Any) -> Unbounded:
    if isinstance(x, Unbounded):
        return x
    return Unbounded(0, x > 0, x < 0) if isinstance(x, float) else Unbounded(x, False, False)


def _narrowed(x: Unbounded) -> Any:
    if x.above is True or x.below is True:
        return math.inf if x.above is True else -math.inf
    return x.finite if x.above is False and x.below is False else x


class Symbolic:
    """Applies operations. Each adds to `faults` the formulas under which it is undefined, or raises
    `Undefined` if it always is.
    """

    def __init__(self, circuit: Circuit) -> None:
        self.circuit = circuit
        self.faults: list[Formula] = []

    def fail_if(self, condition: Formula) -> None:
        if condition is True:
            raise Undefined("whatever the real values are")
        if condition is not False:
            self.faults.append(condition)

    def under(self, condition: Formula, compute: Callable[[], Any]) -> Any:
        """A value that is needed only where the condition holds; None if it never has one there."""
        if condition is False:
            return None
        outer, self.faults = self.faults, []
        try:
            value = compute()
        except Undefined:
            value, self.faults = None, [True]
        finally:
            inner, self.faults = self.faults, outer
        if inner:
            self.fail_if(self.circuit.all(condition, self.circuit.any(*inner)))
        return value

    def branch(self, condition: Formula, then: Callable[[], Any], otherwise: Callable[[], Any]) -> Any:
        if isinstance(condition, bool):
            return then() if condition else otherwise()
        a, b = self.under(condition, then), self.under(self.circuit.negation(condition), otherwise)
        self.fail_if(a is None and b is None)
        return b if a is None else a if b is None else self._choose(condition, a, b)

    def _choose(self, condition: Formula, a: Any, b: Any) -> Any:
        c = self.circuit
        opposite = c.negation(condition)

        def either(x: Formula, y: Formula) -> Formula:
            return x if x is y else c.any(c.all(condition, x), c.all(opposite, y))

        if is_formula(a) and is_formula(b):
            return either(a, b)
        if is_set(a) and is_set(b):
            pairs = [
                (c.all(side, g), x) for side, s in ((condition, a), (opposite, b)) for g, x in guarded(s)
            ]
            return self._distinct(pairs)
        if is_vector(a) and is_vector(b):
            a, b = positional(a), positional(b)
            if values.indices_of(a) != values.indices_of(b):
                raise Unsupported("a vector whose length depends on a real value")
            entries = tuple(self._choose(condition, x, y) for x, y in zip(a, b, strict=True))
            return Collection(entries, indices=values.indices_of(a))
        if not (_is_number(a) and _is_number(b)):
            raise Unsupported("a choice between such values")
        x, y = _widened(a), _widened(b)
        finite = y.finite if isinstance(a, float) else x.finite
        if not isinstance(a, float) and not isinstance(b, float):
            finite = c.choose(condition, x.finite, y.finite)
        return _narrowed(Unbounded(finite, either(x.above, y.above), either(x.below, y.below)))

    def apply(self, op: str, *args: Any) -> Any:
        if all(map(is_concrete, args)):
            return OPERATIONS[op](*args)
        if op == "add":
            return self._total(args)
        if op == "mul" and len(args) != 2:
            return reduce(lambda a, b: self.apply("mul", a, b), args)
        if op == "ne":
            return self.circuit.negation(self.apply("eq", *args))
        if op in ("list", "then"):
            return Collection(args) if op == "list" else args[1]
        if any(isinstance(a, Unbounded | float) for a in args) and op not in ("in", "index"):
            return self._with_infinity(op, args)
        if op == "eq" and isinstance(args[0], tuple | FiniteSet | Collection):
            return self._same(*args)
        if op == "eq" and is_formula(args[0]):
            return self.branch(args[0], lambda: args[1], lambda: self.circuit.negation(args[1]))
        if op in _ORDERS:
            kind, side = _ORDERS[op]
            return self.circuit.sign(kind, self.circuit.linear([(side, args[0]), (-side, args[1])]))
        if op == "at" and isinstance(args[1], Node):
            return self._by_cases(op, args)
        method = getattr(self, f"_op_{op}", None)
        return method(*args) if method else self._by_cases(op, args)

    def _by_cases(self, op: str, args: Sequence[Any]) -> Any:
        """An operation on an integer that depends on real values, such as a count: try each value."""
        i = next((i for i, a in enumerate(args) if isinstance(a, Node)), None)
        limits = bounds(args[i]) if i is not None else None
        if i is None or limits is None or not limits.finite or limits.high - limits.low > MAX_CASES:
            raise Unsupported(f"`{op}` of a real variable")

        def among(low: int, high: int) -> Any:
            if low >= high:
                self.fail_if(self.apply("ne", args[i], low))
                return self.apply(op, *args[:i], low, *args[i + 1 :])
            middle = (low + high) // 2
            below = self.apply("le", args[i], middle)
            return self.branch(below, lambda: among(low, middle), lambda: among(middle + 1, high))

        return among(math.ceil(limits.low), math.floor(limits.high))

    def _with_infinity(self, op: str, args: Sequence[Any]) -> Any:
        def at(i: int, value: Any) -> Callable[[], Any]:
            return lambda: self.apply(op, *args[:i], value, *args[i + 1 :])

        for i, x in enumerate(args):
            if isinstance(x, Unbounded):
                rest = lambda: self.branch(x.below, at(i, -math.inf), at(i, x.finite))  # noqa: B023, E731
                return self.branch(x.above, at(i, math.inf), rest)
        # Against an infinity, only the sign of a finite number matters.
        i = next(i for i, x in enumerate(args) if not isinstance(x, float))
        if op in _ORDERS:
            return at(i, 0)()
        if op not in ("mul", "div"):
            raise Unsupported(f"`{op}` of an infinity and a real variable")
        zero, positive = (self.circuit.sign(kind, args[i]) for kind in ("zero", "pos"))
        return self.branch(zero, at(i, 0), lambda: self.branch(positive, at(i, 1), at(i, -1)))

    def _total(self, terms: Sequence[Any]) -> Any:
        c = self.circuit
        if not any(isinstance(x, Unbounded | float) for x in terms):
            return c.total(terms)
        wide = list(map(_widened, terms))
        above, below = c.any(*(x.above for x in wide)), c.any(*(x.below for x in wide))
        self.fail_if(c.all(above, below))
        return _narrowed(Unbounded(c.total(x.finite for x in wide), above, below))

    def _op_mul(self, a: Quantity, b: Quantity) -> Quantity:
        return self.circuit.multiply(a, b)

    def _op_neg(self, x: Quantity) -> Quantity:
        return self.circuit.scale(-1, x)

    def _op_div(self, a: Quantity, b: Quantity) -> Quantity:
        self.fail_if(self.circuit.sign("zero", b))
        return self.circuit.multiply(a, self.circuit.inverse(b))

    def _op_pow(self, base: Quantity, exponent: Quantity) -> Any:
        c = self.circuit
        if isinstance(exponent, real.Real):
            whole = real.as_integer(exponent)
            exponent = c.number(exponent) if whole is None else whole
        if isinstance(exponent, int | Fraction) and exponent.denominator <= 12:
            if exponent < 0:
                self.fail_if(c.sign("zero", base))
            if exponent.denominator > 1:
                self.fail_if(self.apply("lt", base, 0))
                base = c.root(base, exponent.denominator)
            return c.power(base, exponent.numerator)
        if isinstance(exponent, Node) and c.sign("nonneg", base) is not True:
            raise Unsupported("a real power of a number that may be negative")
        if not isinstance(exponent, Node):  # it is not an integer
            self.fail_if(self.apply("lt", base, 0))

        def of_zero() -> Quantity:
            self.fail_if(self.apply("lt", exponent, 0))
            return c.choose(c.sign("zero", exponent), 1, 0)

        return self.branch(c.sign("zero", base), of_zero, lambda: c.exp(c.multiply(exponent, c.ln(base))))

    def _op_sqrt(self, x: Quantity) -> Any:
        return self._op_pow(x, Fraction(1, 2))

    def _op_exp(self, x: Quantity) -> Quantity:
        return self.circuit.exp(x)

    def _op_ln(self, x: Quantity) -> Quantity:
        # For an x that is never negative, this form cancels against the guard of 0 log = 0.
        zero = self.circuit.sign("zero", x)
        self.fail_if(zero if bounds(x).low >= 0 else self.circuit.any(zero, self.apply("lt", x, 0)))
        return self.circuit.ln(x)

    def _op_log2(self, x: Quantity) -> Quantity:
        return self.circuit.multiply(self.circuit.inverse(real.ln(2)), self._op_ln(x))

    def _op_abs(self, x: Quantity) -> Quantity:
        return self.circuit.absolute(x)

    def _op_floor(self, x: Quantity) -> Quantity:
        return self.circuit.floor(x)

    def _op_ceil(self, x: Quantity) -> Quantity:
        return self._op_neg(self._op_floor(self._op_neg(x)))

    def _op_floordiv(self, a: Quantity, b: Quantity) -> Quantity:
        return self._op_floor(self._op_div(a, b))

    def _op_mod(self, a: Quantity, b: Quantity) -> Quantity:
        return self.circuit.subtract(a, self._op_mul(b, self._op_floordiv(a, b)))

    def _op_integer(self, x: Quantity) -> Quantity:
        self.fail_if(self.apply("ne", x, self._op_floor(x)))
        return self._op_floor(x)

    def _op_not(self, x: Formula) -> Formula:
        return self.circuit.negation(x)

    def _same(self, a: Any, b: Any) -> Formula:
        if is_set(a):
            return self.circuit.all(self._op_subset(a, b), self._op_subset(b, a))
        a, b = positional(a), positional(b)
        return len(a) == len(b) and self.circuit.all(
            *(self.apply("eq", x, y) for x, y in zip(a, b, strict=True))
        )

    def _op_in(self, x: Any, collection: Any) -> Formula:
        c = self.circuit
        if is_concrete(x) and isinstance(collection, FiniteSet):
            return x in collection
        return c.any(*(c.all(guard, self.apply("eq", x, y)) for guard, y in guarded(collection)))

    def _op_subset(self, s: Any, t: Any) -> Formula:
        c = self.circuit
        return c.all(*(c.any(c.negation(guard), self._op_in(x, t)) for guard, x in guarded(s)))

    def _distinct(self, pairs: Sequence[tuple[Formula, Any]]) -> Collection:
        c = self.circuit
        if len(pairs) > 2 * MAX_CASES:
            raise Unsupported("a large set that depends on real values")
        # Vectors are equal by position, so of two equal ones a set keeps the indices of whichever came first.
        index_sets = {found for _, x in pairs for found in _index_sets(x)}
        if len({(depth, indices.size) for depth, indices in index_sets}) < len(index_sets):
            raise Unsupported("a set of vectors with different indices")
        guards: list[Formula] = []
        entries: list[Any] = []
        for guard, x in pairs:
            equal = [self.apply("eq", x, y) for y in entries]
            guard = c.all(guard, c.negation(c.any(*map(c.all, guards, equal))))
            if guard is not False:
                guards.append(guard)
                entries.append(x)
        return Collection(tuple(entries), tuple(guards), is_set=True)

    def _op_set(self, x: Any) -> Collection:
        return self._distinct(list(guarded(x)))

    def _op_union(self, s: Any, t: Any) -> Collection:
        return self._distinct([*guarded(s), *guarded(t)])

    def _filtered(self, s: Any, keep: Callable[[Any], Formula]) -> Collection:
        pairs = list(guarded(s))
        guards = tuple(self.circuit.all(guard, keep(x)) for guard, x in pairs)
        return Collection(tuple(x for _, x in pairs), guards, is_set=True)

    def _op_intersection(self, s: Any, t: Any) -> Collection:
        return self._filtered(s, lambda x: self._op_in(x, t))

    def _op_difference(self, s: Any, t: Any) -> Collection:
        return self._filtered(s, lambda x: self.circuit.negation(self._op_in(x, t)))

    def _op_flatten(self, rows: Collection) -> Collection:
        pairs = [(self.circuit.all(g, h), x) for g, row in guarded(rows) for h, x in guarded(row)]
        known = rows.guards is None and all(getattr(row, "guards", None) is None for row in rows.entries)
        return Collection(tuple(x for _, x in pairs), None if known else tuple(g for g, _ in pairs))

    def _op_indices(self, x: Collection) -> FiniteSet:
        return values.indices_of(positional(x))

    def _op_reindex(self, x: Any, indices: Any) -> Collection:
        if not isinstance(indices, FiniteSet):
            raise Unsupported("a space that depends on real values")
        return Collection(tuple(values.reindexed(positional(x), indices)), indices=indices)

    def _op_zip(self, a: Any, b: Any) -> FiniteSet:
        return values.common_indices(positional(a), positional(b))

    def _op_columns(self, rows: Collection) -> FiniteSet:
        return values.common_indices(*map(positional, positional(rows)))

    def _op_index(self, x: Any, index: Any) -> Any:
        if isinstance(x, Collection) and x.indices is None and x.guards is None:
            return values.entry(x.entries, index)
        return values.entry(positional(x), index)

    def _op_at(self, x: Any, position: int) -> Any:
        return values.entry(x.entries if x.guards is None else positional(x), position)

    def _or_else(self, x: Collection, neutral: Any) -> list[Any]:
        return [y if g is True else self._choose(g, y, neutral) for g, y in guarded(x) if g is not False]

    def _op_sum(self, x: Collection) -> Any:
        return self._total(self._or_else(x, 0))

    def _op_prod(self, x: Collection) -> Any:
        return reduce(lambda a, b: self.apply("mul", a, b), self._or_else(x, 1), 1)

    def _op_any(self, x: Collection) -> Formula:
        c = self.circuit
        return c.any(*(c.all(guard, y) for guard, y in guarded(x) if y is not False))

    def _op_all(self, x: Collection) -> Formula:
        c = self.circuit
        return c.all(*(c.any(c.negation(guard), y) for guard, y in guarded(x) if y is not True))

    def _op_count(self, x: Collection) -> Quantity:
        c = self.circuit
        return c.total(c.choose(c.all(guard, y), 1, 0) for guard, y in guarded(x))

    def _op_len(self, x: Collection) -> Quantity:
        c = self.circuit
        return len(x.entries) if x.guards is None else c.total(c.choose(guard, 1, 0) for guard in x.guards)

    def _op_max(self, x: Collection) -> Any:
        c = self.circuit
        self.fail_if(c.negation(c.any(*(guard for guard, _ in guarded(x)))))
        wide = [(guard, _widened(y)) for guard, y in guarded(x)]
        counted = [(c.all(g, c.negation(y.above), c.negation(y.below)), y.finite) for g, y in wide]
        terms = [y for _, y in counted]
        # An entry that is absent is replaced by one that is no larger than any other.
        least = (
            None
            if all(g is True for g, _ in counted)
            else self._op_neg(c.top(1, list(map(self._op_neg, terms))))
        )
        finite = c.top(1, terms if least is None else [c.choose(g, y, least) for g, y in counted])
        above = c.any(*(c.all(g, y.above) for g, y in wide))
        below = any(y.below is not False for _, y in wide) and c.all(
            *(c.any(c.negation(g), y.below) for g, y in wide)
        )
        return _narrowed(Unbounded(finite, above, below))

    def _op_min(self, x: Collection) -> Any:
        negated = Collection(tuple(self.apply("neg", y) for y in x.entries), x.guards)
        return self.apply("neg", self._op_max(negated))

    def _finite_entries(self, x: Collection) -> tuple[Quantity, ...]:
        if any(isinstance(y, Unbounded | float) for y in x.entries):
            raise Unsupported("a vector with an entry that may be infinite")
        return tuple(positional(x))

    def _op_sorted(self, x: Collection) -> Collection:
        entries = self._finite_entries(x)
        tops = [self.circuit.top(k, entries) for k in range(len(entries), -1, -1)]
        return Collection(tuple(map(self.circuit.subtract, tops, tops[1:])))

    def _op_is_dist(self, x: Collection) -> Formula:
        if x.is_dist:
            return True
        masses = self._finite_entries(Collection(tuple(self._or_else(x, 0))))
        signs = (self.circuit.sign("nonneg", y) for y in masses)
        return self.circuit.all(*signs, self.apply("eq", self.circuit.total(masses), 1))
