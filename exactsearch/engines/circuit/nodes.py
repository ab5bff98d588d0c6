"""Circuits: what is left of a claim once its integers are fixed, as a function of its real coordinates and of
the bits that make up its finite givens.

A term is an exact number or a node, and a formula is a bool or a node. Equal nodes are one object. Every node
has a value everywhere, 0 where its function has none, and a separate formula says where a claim is undefined.

    op          args                data
    var                             its name
    bit                             its number; an input that is a formula
    lin         atoms               the constant, and a coefficient for each atom; they may be irrational
    mul         two terms
    inv, ln, xlnx, exp, floor       one term; xlnx(x) is x ln x
    root        x                   the degree; the root that is not negative
    ite         formula, two terms
    top         terms               k: the sum of the k largest
    subsets     base, weights...    (k, strict): for how many k-sets base + their weights is > 0, or >= 0
    volume      heights             strict: the share of the simplex where their mean is > 0, or >= 0
    pos, nonneg, zero               one term: the formulas x > 0, x >= 0, x == 0
    and, or, not                    formulas
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from operator import attrgetter
from typing import Any, TypeAlias

from exactsearch.engines.circuit.bounds import Span, bounds
from exactsearch.errors import TooLarge, Undecided
from exactsearch.exact import real
from exactsearch.exact.real import Number, Real

MAX_NODES = 1_000_000
SIGNS = ("pos", "nonneg", "zero")
CONNECTIVES = ("and", "or", "not")
FORMULAS = frozenset(("bit", *SIGNS, *CONNECTIVES))


class Unsupported(Exception):
    """The claim is outside what this method can express. The message says what it met."""


class Node:
    """`id` counts from 0 in order of creation, so a node's arguments have smaller ones.

    A variable that is a mass has the whole distribution as its `simplex`, and one that may be assumed sorted
    has as its `chain` all of its cell, largest first. A node is `discrete` if no real variable is under it.
    """

    __slots__ = ("args", "bounds", "chain", "data", "discrete", "id", "op", "simplex")

    def __init__(self, op: str, args: tuple[Any, ...], data: Any, id: int) -> None:
        self.op, self.args, self.data, self.id = op, args, data, id
        self.discrete: bool = op != "var" and all(a.discrete for a in args if isinstance(a, Node))
        self.bounds: Span | None = None
        self.simplex: tuple[Node, ...] = ()
        self.chain: tuple[Node, ...] = ()

    def __bool__(self) -> bool:
        raise TypeError("a node has no truth value")

    def __repr__(self) -> str:
        if self.op == "lin":
            return (
                "(" + " + ".join([str(self.data[0]), *(f"{c}*{a}" for a, c in parts(self)[1].items())]) + ")"
            )
        if self.op == "bit":
            return f"bit{self.data}"
        return str(self.data) if self.op == "var" else f"{self.op}({', '.join(map(repr, self.args))})"


Quantity: TypeAlias = "Number | Node"
Formula: TypeAlias = "bool | Node"


def is_formula(x: object) -> bool:
    return type(x) is bool or (type(x) is Node and x.op in FORMULAS)


def is_term(x: object) -> bool:
    return x.op not in FORMULAS if type(x) is Node else type(x) in (int, Fraction, Real)


def _require_formula(x: object) -> None:
    if not is_formula(x):
        raise TypeError(f"a circuit was given a {type(x).__name__} where a formula is needed")


def _require_term(x: object) -> None:
    if not is_term(x):
        raise TypeError(f"a circuit was given a {type(x).__name__} where a term is needed")


def parts(x: Quantity) -> tuple[Number, dict[Node, Number]]:
    """The constant of a term, and the coefficient of each of its atoms."""
    _require_term(x)
    if not isinstance(x, Node):
        return x, {}
    return (x.data[0], dict(zip(x.args, x.data[1], strict=True))) if x.op == "lin" else (0, {x: 1})


def nodes_under(*roots: Any, operands: Callable[[Node], Sequence[Any]] = attrgetter("args")) -> list[Node]:
    """Every node that these depend on, operands first."""
    seen = {root for root in roots if isinstance(root, Node)}
    stack = list(seen)
    while stack:
        for a in operands(stack.pop()):
            if isinstance(a, Node) and a not in seen:
                seen.add(a)
                stack.append(a)
    return sorted(seen, key=lambda node: node.id)


def _is(x: Any, value: int) -> bool:
    return type(x) in (int, Fraction) and x == value


def _key(x: Any) -> Any:
    if isinstance(x, tuple):
        return tuple(map(_key, x))
    return ("real", id(x)) if isinstance(x, Real) else x


class Circuit:
    """Builds nodes. It simplifies by identities that hold wherever each variable is within its bounds and
    its simplex, and wherever the functions are defined; it uses a chain only to write `top` as a sum.
    """

    def __init__(self) -> None:
        self._nodes: dict[Any, Node] = {}
        self._reals: dict[str, list[Real]] = {}
        self._settled: dict[Any, tuple[Any, Number]] = {}

    @property
    def size(self) -> int:
        return len(self._nodes)

    def node(self, op: str, *args: Any, data: Any = None) -> Node:
        if op in CONNECTIVES:
            for a in args:
                _require_formula(a)
            return self._intern((op, args), op, args, None)
        if op == "ite":
            _require_formula(args[0])
        for a in args[1:] if op == "ite" else args:
            _require_term(a)
        args = tuple(self.number(a) if isinstance(a, Real) else a for a in args)
        return self._intern((op, _key(args), _key(data)), op, args, data)

    def _intern(self, key: object, op: str, args: tuple[Any, ...], data: Any) -> Node:
        if key not in self._nodes:
            if len(self._nodes) >= MAX_NODES:
                raise TooLarge(f"the claim has more than {MAX_NODES:,} terms at this size")
            self._nodes[key] = Node(op, args, data, len(self._nodes))
        return self._nodes[key]

    def variable(self, name: str, limits: Span) -> Node:
        node = self.node("var", data=name)
        node.bounds = limits
        return node

    def number(self, x: Number) -> Number:
        """One object for each irrational, and a rational for what only looks irrational."""
        if not isinstance(x, Real):
            return x
        key = (x.op, _key(x.args))
        if key not in self._settled:
            self._settled[key] = x, self._representative(x)
        return self._settled[key][1]

    def _representative(self, x: Real) -> Number:
        value = real.settle(x)
        if not isinstance(value, Real):
            return real.total([value])
        alike = self._reals.setdefault(real.ball(x).mid().str(12, radius=False), [])
        for other in alike:
            try:
                if real.compare(x, other) == 0:
                    return other
            except Undecided:
                continue
        alike.append(x)
        return x

    def linear(self, terms: Iterable[tuple[Number, Quantity]]) -> Quantity:
        """The sum of coefficient times term."""
        constants: list[Number] = []
        weights: dict[Node, Number] = {}
        for c, term in terms:
            offset, atoms = parts(term)
            if not _is(offset, 0):
                constants.append(real.multiply(c, offset))
            for atom, d in atoms.items():
                weight = d if _is(c, 1) else self.number(c if _is(d, 1) else real.multiply(c, d))
                weights[atom] = self.number(real.add(weights[atom], weight)) if atom in weights else weight
        for first, count in Counter(a.simplex[0] for a in weights if a.simplex).items():
            if count == len(first.simplex) and len({_key(weights[a]) for a in first.simplex}) == 1:
                constants.append([weights.pop(a) for a in first.simplex][0])  # noqa: RUF015  (masses sum to 1)
        constant = self.number(real.total(constants))
        kept = sorted((a for a, c in weights.items() if not _is(c, 0)), key=lambda a: a.id)
        if not kept:
            return constant
        if len(kept) == 1 and _is(constant, 0) and _is(weights[kept[0]], 1):
            return kept[0]
        return self.node("lin", *kept, data=(constant, tuple(weights[a] for a in kept)))

    def total(self, terms: Iterable[Quantity]) -> Quantity:
        return self.linear((1, term) for term in terms)

    def subtract(self, a: Quantity, b: Quantity) -> Quantity:
        return self.linear([(1, a), (-1, b)])

    def scale(self, c: Number, x: Quantity) -> Quantity:
        return x if _is(c, 1) else self.linear([(c, x)])

    def factor(self, x: Node, *, keep_sign: bool = False) -> tuple[Number, Node]:
        """c and y with x = c y, where y's first coefficient is 1, or -1 if that keeps c positive."""
        if x.op != "lin":
            return 1, x
        c = x.data[1][0]
        c = self.number(real.absolute(c)) if keep_sign else c
        rest = self.scale(self.number(real.divide(1, c)), x)
        return (c, rest) if isinstance(rest, Node) else (1, x)

    def multiply(self, a: Quantity, b: Quantity) -> Quantity:
        if not isinstance(a, Node):
            return self.scale(a, b)
        if not isinstance(b, Node):
            return self.scale(b, a)
        for x, y in ((a, b), (b, a)):
            constant, atoms = parts(y)
            # Multiplying out shows each x ln x, and keeps a count times a variable linear in each case.
            if y.op == "lin" and (any(t.op == "ln" for t in atoms) or all(map(is_indicator, atoms))):
                return self.linear([(constant, x), *((c, self.multiply(x, t)) for t, c in atoms.items())])
        (c, a), (d, b) = self.factor(a), self.factor(b)
        return self.scale(self.number(real.multiply(c, d)), self._product(a, b))

    def _product(self, a: Node, b: Node) -> Quantity:
        for x, y in ((a, b), (b, a)):
            if is_indicator(y):
                return self.choose(y.args[0], x, 0)
            if y.op == "ln" and isinstance(y.args[0], Node) and (inner := self.factor(y.args[0]))[1] is x:
                return self.scale(self.number(real.divide(1, inner[0])), self.node("xlnx", y.args[0]))
            if y.op == "inv" and y.args[0] is x:
                return self.choose(self.sign("zero", x), 0, 1)
        return self.node("mul", *sorted((a, b), key=lambda x: x.id))

    def power(self, x: Quantity, n: int) -> Quantity:
        if n < 0:
            return self.power(self.inverse(x), -n)
        if n <= 1:
            return x if n else 1
        if n > 4096:
            raise TooLarge("a power of a real variable is too high")
        half = self.power(x, n // 2)
        return self.multiply(self.multiply(half, half), self.power(x, n % 2))

    def inverse(self, x: Quantity) -> Quantity:
        if not isinstance(x, Node):
            return self.number(real.divide(1, x)) if real.sign(x) else 0
        c, y = self.factor(x)
        return self.scale(self.inverse(c), y.args[0] if y.op == "inv" else self.node("inv", y))  # type: ignore[arg-type]

    def ln(self, x: Quantity) -> Quantity:
        if not isinstance(x, Node):
            return self.number(real.ln(x)) if real.sign(x) > 0 else 0
        c, y = self.factor(x, keep_sign=True)
        sign, bare = self.factor(y)
        log: Quantity
        if bare.op == "inv":
            log = self.scale(-1, self.ln(self.scale(sign, bare.args[0])))
        elif y.op == "exp":
            log = y.args[0]
        elif y.op == "mul" and all(bounds(a).low >= 0 for a in y.args):
            log = self.total(map(self.ln, y.args))
        else:
            log = self.node("ln", y)
        return self.total([real.ln(c), log])

    def exp(self, x: Quantity) -> Quantity:
        if not isinstance(x, Node):
            return self.number(real.exp(x))
        if x.op == "lin" and real.sign(x.data[1][0]) < 0:
            return self.inverse(self.exp(self.scale(-1, x)))
        return self.node("exp", x)

    def root(self, x: Quantity, degree: int) -> Quantity:
        if not isinstance(x, Node):
            return self.number(real.power(x, Fraction(1, degree))) if real.sign(x) > 0 else 0
        return self.node("root", x, data=degree)

    def floor(self, x: Quantity) -> Quantity:
        return self.node("floor", x) if isinstance(x, Node) else real.floor(x)

    def choose(self, condition: Formula, a: Quantity, b: Quantity) -> Quantity:
        if isinstance(condition, bool):
            return a if condition else b
        if not isinstance(gap := self.subtract(a, b), Node):
            return self.linear([(1, b), (gap, self.node("ite", condition, 1, 0))])
        return self.node("ite", condition, a, b)

    def absolute(self, x: Quantity) -> Quantity:
        if not isinstance(x, Node):
            return real.absolute(x)
        c, y = self.factor(x)
        return self.scale(real.absolute(c), self.top(1, [y, self.scale(-1, y)]))

    def top(self, k: int, terms: Sequence[Quantity]) -> Quantity:
        """The sum of the k largest terms."""
        if k in (0, len(terms)):
            return self.total(terms[:k])
        if (ordered := self._descending(terms)) is not None:
            return self.total(ordered[:k])
        if k == 1:
            best = max(terms, key=lambda x: bounds(x).low)
            terms = [best, *(x for x in terms if x is not best and bounds(x).high > bounds(best).low)]
            if len(terms) == 2 and isinstance(first := self.sign("nonneg", self.subtract(*terms)), bool):
                return terms[0 if first else 1]
        if len(terms) == 1:
            return terms[0]
        return self.node("top", *sorted(terms, key=lambda x: x.id if isinstance(x, Node) else -1), data=k)

    def _descending(self, terms: Sequence[Quantity]) -> list[Quantity] | None:
        """The terms in order, if they are constants, or one affine function of the variables of one chain."""
        if not any(isinstance(x, Node) for x in terms):
            return sorted(terms, reverse=True)  # type: ignore[type-var]
        shapes = set()
        for x in terms:
            constant, atoms = parts(x)
            if len(atoms) != 1:
                return None
            ((atom, c),) = atoms.items()
            if not atom.chain:
                return None
            shapes.add((_key(constant), _key(c), atom.chain[0]))
        if len(shapes) > 1:
            return None
        return sorted(terms, key=lambda x: next(iter(parts(x)[1])).id, reverse=real.sign(c) < 0)

    def sign(self, op: str, x: Quantity) -> Formula:
        """The formula x > 0, x >= 0 or x == 0, for the ops `pos`, `nonneg` and `zero`."""
        _require_term(x)
        if not isinstance(x, Node):
            side = real.sign(x)
            return side == 0 if op == "zero" else side >= (op == "pos")
        limits = bounds(x)
        if limits.positive or limits.negative:
            return limits.positive and op != "zero"
        if (op == "nonneg" and limits.low >= 0) or (op == "pos" and limits.high <= 0):
            return op == "nonneg"
        if (op == "pos" and limits.low >= 0) or (op == "nonneg" and limits.high <= 0):
            return self.negation(self.sign("zero", x)) if op == "pos" else self.sign("zero", x)
        c, y = self.factor(x)
        if y.op == "inv":
            return self.sign(op, self.scale(c, y.args[0]))
        return self.node(op, self.factor(x, keep_sign=op != "zero")[1])

    def negation(self, x: Formula) -> Formula:
        _require_formula(x)
        if isinstance(x, bool):
            return not x
        return x.args[0] if x.op == "not" else self.node("not", x)

    def _junction(self, op: str, formulas: Iterable[Formula]) -> Formula:
        settles = op == "or"
        operands: list[Node] = []
        for x in formulas:
            if x is True or x is False:
                if x is settles:
                    return settles
            else:
                _require_formula(x)
                operands.append(x)
        if len(operands) < 2:
            return operands[0] if operands else not settles
        members: set[Node] = set()
        for x in operands:
            members.update(x.args if x.op == op else [x])
        if any(x.op == "not" and x.args[0] in members for x in members):
            return settles
        if len(members) == 1:
            return members.pop()
        return self.node(op, *sorted(members, key=attrgetter("id")))

    def all(self, *formulas: Formula) -> Formula:
        return self._junction("and", formulas)

    def any(self, *formulas: Formula) -> Formula:
        return self._junction("or", formulas)

    def rebuild(self, node: Node, args: Sequence[Any]) -> Any:
        """The same operation on other arguments, simplified."""
        op, data = node.op, node.data
        if op == "lin":
            return self.linear([(1, data[0]), *zip(data[1], args, strict=True)])
        if op in SIGNS:
            return self.sign(op, args[0])
        if op == "xlnx":
            return self.multiply(args[0], self.ln(args[0]))
        if op in ("top", "root"):
            return self.top(data, args) if op == "top" else self.root(args[0], data)
        if op in ("var", "bit", "subsets", "volume"):
            return self.node(op, *args, data=data)
        names = {
            "mul": "multiply",
            "inv": "inverse",
            "ite": "choose",
            "and": "all",
            "or": "any",
            "not": "negation",
        }
        return getattr(self, names.get(op, op))(*args)


def is_indicator(x: Node) -> bool:
    return x.op == "ite" and _is(x.args[1], 1) and _is(x.args[2], 0)
