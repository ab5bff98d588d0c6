"""Functions of real variables, and conditions on them. Equal terms are one object.

    op          args            meaning
    const                       `value`: an exact number
    var                         the variable numbered `value`
    sum, product                of any number of terms
    power       base            to the rational exponent `value`
    ln, exp
    xlnx        x               x ln x, and 0 at 0
    floor
    if          c, then, else   of numbers or of conditions; one branch is skipped
    undefined                   no value
    sign        x               the sign of x is among `value`
    all         any number      left to right, skipping
    not
    otherwise   c, d            c, or d where c is undefined

A term is *smooth* if it is built from the first five rows. The constructors fold constants,
but never drop an argument that could be undefined.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from fractions import Fraction
from typing import Any, TypeAlias
from weakref import WeakValueDictionary
from zlib import crc32

from exactsearch.errors import Undefined
from exactsearch.exact import real
from exactsearch.exact.balls import working_precision
from exactsearch.exact.rational import Rational, tidy
from exactsearch.exact.real import Number, Real

Operand: TypeAlias = "RealTerm | Number"


class RealTerm:
    """`rank` is a structural hash, the same in every process: it orders terms."""

    __slots__ = ("__weakref__", "_last", "args", "free", "op", "rank", "value")

    def __init__(self, op: str, args: tuple[RealTerm, ...], value: Any, label: object) -> None:
        self.op, self.args, self.value = op, args, value
        self._last: tuple[tuple[RealTerm, ...], RealTerm] | None = None
        self.rank: int = hash((crc32(op.encode()), label, *(a.rank for a in args)))
        self.free: frozenset[int] = frozenset([value] if op == "var" else ()).union(*(a.free for a in args))

    def __repr__(self) -> str:
        if self.op in ("const", "var"):
            return f"x{self.value}" if self.op == "var" else str(self.value)
        return f"{self.op}({', '.join(map(str, self.args + (self.value,) * (self.value is not None)))})"

    def __add__(self, other: Operand) -> RealTerm:
        return total((self, other))

    def __sub__(self, other: Operand) -> RealTerm:
        return self + -lift(other)

    def __rsub__(self, other: Rational) -> RealTerm:
        return -self + other

    def __neg__(self) -> RealTerm:
        return self * -1

    def __mul__(self, other: Operand) -> RealTerm:
        return product((self, other))

    def __truediv__(self, other: Operand) -> RealTerm:
        return self * power(other, -1)

    def __rtruediv__(self, other: Rational) -> RealTerm:
        return power(self, -1) * other

    def __pow__(self, exponent: Rational) -> RealTerm:
        return power(self, exponent)

    def __lt__(self, other: Operand) -> RealTerm:
        return has_sign(self - other, -1)

    def __le__(self, other: Operand) -> RealTerm:
        return has_sign(self - other, -1, 0)

    def __gt__(self, other: Operand) -> RealTerm:
        return has_sign(self - other, 1)

    def __ge__(self, other: Operand) -> RealTerm:
        return has_sign(self - other, 0, 1)

    __radd__, __rmul__ = __add__, __mul__

    @property
    def size(self) -> int:
        return sum(1 for _ in self.walk())

    def with_args(self, args: Iterable[RealTerm]) -> RealTerm:
        new = tuple(args)
        if new == self.args:
            return self
        last = self._last  # neighbouring regions mostly take the same branches
        if last is None or last[0] != new:
            last = self._last = new, _REBUILD[self.op](self.value, *new)
        return last[1]

    def walk(self) -> Iterator[RealTerm]:
        """Each distinct node once, this one first."""
        seen, stack = {self}, [self]
        while stack:
            node = stack.pop()
            yield node
            fresh = [a for a in dict.fromkeys(node.args) if a not in seen]
            seen.update(fresh)
            stack += fresh

    def replace(self, parts: Mapping[RealTerm, RealTerm]) -> RealTerm:
        done = dict(parts)

        def visit(node: RealTerm) -> RealTerm:
            if node not in done:
                done[node] = node.with_args(map(visit, node.args))
            return done[node]

        return visit(self)


_interned: WeakValueDictionary[tuple[Any, ...], RealTerm] = WeakValueDictionary()


def _node(op: str, args: tuple[RealTerm, ...] = (), value: Any = None) -> RealTerm:
    # Keyed by id, so that the table keeps no argument alive.
    key = (op, value, *map(id, args))
    node = _interned.get(key)
    if node is None:
        node = _interned[key] = RealTerm(op, args, value, 0 if value is None else value)
    return node


def rational_bounds(x: Real, precision: int) -> tuple[Fraction, Fraction]:
    with working_precision(precision):
        return real.ball_ends(+real.ball(x, precision))  # rounded: a stored ball may have far more bits


def constant(value: Number) -> RealTerm:
    """A constant is 0 only if it is `ZERO`. One that cannot be told from 0 raises `Undecided`."""
    if isinstance(value, Real):
        low, high = rational_bounds(value, 128)
        if low <= low.limit_denominator(1 << 40) <= high or low <= 0 <= high:
            value = real.settle(value)
        if real.is_zero(value):
            value = 0
    if isinstance(value, Real):
        return _irrational(value, float(real.ball(value)))
    return _node("const", (), tidy(value))


def _irrational(value: Number, digits: float) -> RealTerm:
    """Digits only find the earlier constant; an exact tie shows that it is the same."""
    key = ("real", digits)
    known = _interned.get(key)
    if known is not None and (known.value is value or _cancels(real.subtract(known.value, value))):
        return known
    node = _interned[key] = RealTerm("const", (), value, digits)
    return node


def _cancels(x: Number) -> bool:
    value = real.settle(x)
    return not isinstance(value, Real) and value == 0


def lift(x: Operand) -> RealTerm:
    return x if isinstance(x, RealTerm) else constant(x)


def variable(index: int) -> RealTerm:
    return _node("var", (), index)


X, ZERO, ONE = variable(0), constant(0), constant(1)
UNDEFINED = _node("undefined")
TRUE = _node("all")
FALSE = _node("not", (TRUE,))


def _gather(
    op: str, parts: Iterable[Operand], fold: Callable[[Number, Number], Number], unit: RealTerm
) -> RealTerm:
    first, others = unit, []
    for part in parts:
        for item in part.args if isinstance(part, RealTerm) and part.op == op else (part,):
            if (term := lift(item)).op != "const":
                others.append(term)
            else:
                first = term if first is unit else constant(fold(first.value, term.value))
    others.sort(key=lambda term: term.rank)
    if first is not unit or not others:
        others.insert(0, first)
    return others[0] if len(others) == 1 else _node(op, tuple(others))


def total(parts: Iterable[Operand]) -> RealTerm:
    return _gather("sum", parts, real.add, ZERO)


def product(parts: Iterable[Operand]) -> RealTerm:
    return _gather("product", parts, real.multiply, ONE)


def _apply(op: str, x: Operand, function: Callable[[Number], Number], value: Any = None) -> RealTerm:
    term = lift(x)
    if term.op != "const":
        return _node(op, (term,), value)
    try:
        return constant(function(term.value))
    except Undefined:
        return UNDEFINED


def power(base: Operand, exponent: Rational) -> RealTerm:
    if exponent == 1:
        return lift(base)
    return _apply("power", base, lambda x: real.power(x, exponent), tidy(exponent))


def sqrt(x: Operand) -> RealTerm:
    return power(x, Fraction(1, 2))


def ln(x: Operand) -> RealTerm:
    return _apply("ln", x, real.ln)


def exp(x: Operand) -> RealTerm:
    return _apply("exp", x, real.exp)


def floor(x: Operand) -> RealTerm:
    return _apply("floor", x, real.floor)


def has_sign(x: Operand, *signs: int) -> RealTerm:
    term = lift(x)
    if term.op == "const":
        return TRUE if real.sign(term.value) in signs else FALSE
    return _node("sign", (term,), frozenset(signs))


def equal(a: Operand, b: Operand) -> RealTerm:
    return has_sign(lift(a) - b, 0)


def choose(condition: RealTerm, then: Operand, otherwise: Operand) -> RealTerm:
    if condition in (TRUE, FALSE):
        return lift(then if condition is TRUE else otherwise)
    return _node("if", (condition, lift(then), lift(otherwise)))


def negation(condition: RealTerm) -> RealTerm:
    return condition.args[0] if condition.op == "not" else _node("not", (condition,))


def conjunction(conditions: Iterable[RealTerm]) -> RealTerm:
    kept: dict[RealTerm, None] = {}
    for condition in conditions:
        kept.update(dict.fromkeys(condition.args if condition.op == "all" else (condition,)))
        if FALSE in kept:
            break
    return next(iter(kept)) if len(kept) == 1 else _node("all", tuple(kept))


def disjunction(conditions: Iterable[RealTerm]) -> RealTerm:
    return negation(conjunction(map(negation, conditions)))


def implies(premise: RealTerm, conclusion: RealTerm) -> RealTerm:
    return disjunction((negation(premise), conclusion))


def otherwise(condition: RealTerm, fallback: RealTerm) -> RealTerm:
    return condition if condition in (TRUE, FALSE) else _node("otherwise", (condition, fallback))


def xlnx(x: Operand) -> RealTerm:
    return _apply("xlnx", x, lambda c: real.multiply(c, real.ln(c)) if real.sign(c) else 0)


def absolute(x: RealTerm) -> RealTerm:
    return choose(x >= 0, x, -x)


def minimum(a: RealTerm, b: Operand) -> RealTerm:
    return choose(a <= b, a, b)


def maximum(a: RealTerm, b: Operand) -> RealTerm:
    return choose(a >= b, a, b)


def derivative(term: RealTerm, by: RealTerm = X) -> RealTerm:
    """Of a term with no branch and no floor."""
    done: dict[RealTerm, RealTerm] = {by: ONE}

    def visit(node: RealTerm) -> RealTerm:
        if by.value not in node.free:
            return ZERO
        if node not in done:
            first = node.args[0]
            if node.op == "sum":
                done[node] = total(map(visit, node.args))
            elif node.op == "product":
                done[node] = total(
                    product((visit(a), *node.args[:i], *node.args[i + 1 :]))
                    for i, a in enumerate(node.args)
                    if by.value in a.free
                )
            elif node.op == "power":
                done[node] = visit(first) * node.value * first ** (node.value - 1) if node.value else ZERO
            elif node.op == "xlnx":
                done[node] = visit(first) * (ln(first) + 1)
            elif node.op == "exp":
                done[node] = visit(first) * node
            elif node.op == "ln":
                done[node] = visit(first) * (1 / first)
            else:
                raise TypeError(f"`{node.op}` has no derivative")
        return done[node]

    return visit(term)


_REBUILD: dict[str, Callable[..., RealTerm]] = {
    "sum": lambda _, *args: total(args),
    "product": lambda _, *args: product(args),
    "power": lambda exponent, base: power(base, exponent),
    "ln": lambda _, x: ln(x),
    "exp": lambda _, x: exp(x),
    "xlnx": lambda _, x: xlnx(x),
    "floor": lambda _, x: floor(x),
    "if": lambda _, *args: choose(*args),
    "sign": lambda signs, x: has_sign(x, *signs),
    "all": lambda _, *args: conjunction(args),
    "not": lambda _, c: negation(c),
    "otherwise": lambda _, *args: otherwise(*args),
}
