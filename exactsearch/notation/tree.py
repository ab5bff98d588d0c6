"""The typed tree that the evaluator and every engine read.

`let` names are expanded, rational arithmetic on constants is done, and no bound name is bound again inside
its own scope. An operation needs all its arguments unless the table says otherwise.

    op                      args                    meaning
    const                                           `value`: a bool, an int, a Fraction or math.inf
    var                                             `value`: a given's name, or a bound name such as "t#3"
    add, mul                any number              a - b is add(a, neg(b))
    neg, div, pow, mod, floordiv, abs, floor, ceil, sqrt, exp, ln, log2, binomial, factorial
    unless_zero             log, factors...         0 if a factor is 0, and only otherwise the log, or the
                                                    power of a log: this is the rule 0 log = 0. It also skips
                                                    an outcome of probability 0. It stands in a product
                                                    with those factors.
    integer                 x                       x, undefined unless it is an integer
    require                 condition, x            x, undefined unless the condition holds; `value` says why
    then                    x, y                    y, undefined if x is
    lt, le, gt, ge          two numbers
    eq, ne                  two of one type         vectors compare entry by entry, whatever their indices
    and, or                 any number              left to right, skipping
    not
    if                      condition, then, else   skips one branch
    in                      x, set or vector
    subset, union, intersection, difference         of two sets
    range                   low, high               the set low, ..., high - 1
    subsets                 set, and perhaps k      empty if k is outside 0..len(set)
    families, cup_families  set
    tuples                  set, length             empty if the length is negative
    algorithms              set, n                  the search algorithms on tuples(set, n), each as the
                                                    vector of the order of its queries on each function
    set                     set or vector           the set of its members
    list                    any number              the vector of these, indexed from 0
    for                     source, filter, body    the vector of bodies, with the name `value` bound to
                                                    each member of a set or vector that passes the filter
    flatten                 vector of vectors       their entries in turn: a comprehension with several `for`
    indices                 vector                  the set of its indices
    zip                     two vectors             the first one's indices; undefined if the lengths differ
    columns                 vector of vectors       the first row's indices; undefined if the lengths differ
    reindex                 vector, set             the same entries, indexed by a set that must have that
                                                    size; `value` is DISTRIBUTION if it is known to be one
    index                   vector, index
    at                      set or vector, i        the i-th member, counting from 0
    sum, prod, max, min, any, all, count, len, sorted       of one set or vector
    is_dist                 vector                  the entries are at least 0 and sum to 1
    inhabited               set                     it has a member
    closed                  family, set
    volume                  set, inequality         with the name `value` bound to a distribution on the set

An `index` or a `reindex` has the `value` PAIRED in a loop over the `zip` of its vector, where it cannot fail.

Any other op is a call of a function that `library/definitions.claims` defines, and `unfolding.py` says how
to read it. Wherever the notation takes a number of points n, the tree has the set range(0, n).
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

from exactsearch.errors import Place

if TYPE_CHECKING:
    from exactsearch.notation.domains import GivenDomain
    from exactsearch.notation.outcomes import JointLaw
    from exactsearch.notation.steps import Hint, WrittenProof
    from exactsearch.notation.syntax import Block


@dataclass(frozen=True)
class Type:
    """`nothing` is the type of the members of `{}` and `[]`.

    A label is the value of a random variable with no set. It is an integer that a text may only compare with
    other labels, so nothing but the reading of a text tells the two apart.
    """

    kind: Literal["bool", "int", "real", "set", "vector", "nothing"]
    element: Type | None = None
    index: Type | None = None
    is_label: bool = field(default=False, compare=False)

    @property
    def member(self) -> Type:
        return self.element or NOTHING

    @property
    def is_number(self) -> bool:
        return self.kind in ("int", "real")


BOOL, INT, REAL, NOTHING = Type("bool"), Type("int"), Type("real"), Type("nothing")
LABEL = Type("int", is_label=True)
BINDERS = ("for", "volume")
DISTRIBUTION, PAIRED = "distribution", "paired"
_PRIMITIVES = """const var add mul neg div pow mod floordiv abs floor ceil sqrt exp ln log2 binomial factorial
    unless_zero integer require then lt le gt ge eq ne and or not if in subset union intersection difference
    range subsets families cup_families tuples set list for flatten indices zip columns reindex index at
    sum prod max min any all count len sorted is_dist inhabited closed volume algorithms pi"""
PRIMITIVES = frozenset(_PRIMITIVES.split())


def set_of(element: Type) -> Type:
    return Type("set", element)


def vector_of(element: Type, index: Type = INT) -> Type:
    return Type("vector", element, index)


def is_algorithm(type: Type) -> bool:
    """Nothing else has tuples of integers as its entries and tuples as its indices."""
    return type.element == vector_of(INT) and type.index is not None and type.index.kind == "vector"


class Expr:
    """An immutable node. In a binder, the bound name is in scope in every argument but the first."""

    __slots__ = ("_hash", "args", "depth", "free", "op", "size", "type", "value")

    def __init__(self, op: str, args: tuple[Expr, ...], type: Type, value: Any = None) -> None:
        self.op, self.args, self.type, self.value = op, args, type, value
        size, depth, free = 0, 0, frozenset([value] if op == "var" else ())
        for a in args:
            size += a.size
            depth = max(depth, a.depth)
            free |= a.free
        self.size: int = 1 + size
        self.depth: int = 1 + depth
        self.free: frozenset[str] = (free - {value}) | args[0].free if op in BINDERS else free
        self._hash: int = hash((op, value, *[a._hash for a in args]))

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return self is other or (
            isinstance(other, Expr)
            and self._hash == other._hash
            and (self.op, self.value, self.type, self.args) == (other.op, other.value, other.type, other.args)
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return Expr, (self.op, self.args, self.type, self.value)  # hashes differ between processes

    def __repr__(self) -> str:
        if self.op in ("const", "var"):
            return str(self.value)
        bound = f"[{self.value}]" if self.op in BINDERS else ""
        return f"{self.op}{bound}({', '.join(map(repr, self.args))})"

    def with_args(self, args: tuple[Expr, ...]) -> Expr:
        same = all(a is b for a, b in zip(args, self.args, strict=True))
        return self if same else Expr(self.op, args, self.type, self.value)

    def walk(self) -> Iterator[Expr]:
        """Each distinct node once, this one first."""
        seen, stack = {id(self)}, [self]
        while stack:
            node = stack.pop()
            yield node
            for a in reversed(node.args):
                if id(a) not in seen:
                    seen.add(id(a))
                    stack.append(a)

    def substitute(self, values: Mapping[str, Expr]) -> Expr:
        """Replace free names. No name that is free in `values` may be bound in this expression."""
        if self.free.isdisjoint(values):
            return self
        if self.op == "var":
            return values[self.value]
        return self.with_args(tuple(a.substitute(values) for a in self.args))


def constant(value: Any) -> Expr:
    if isinstance(value, bool):
        return Expr("const", (), BOOL, value)
    whole = not isinstance(value, float) and value.denominator == 1
    return Expr("const", (), INT if whole else REAL, int(value) if whole else value)


def variable(name: str, type: Type) -> Expr:
    return Expr("var", (), type, name)


TRUE, FALSE, ZERO, ONE = constant(True), constant(False), constant(0), constant(1)


@dataclass(frozen=True)
class Given:
    """`given name in domain`. `text` is the domain as it was written. One that `is_implicit` stands for part
    of a `random` line.
    """

    name: str
    domain: GivenDomain
    text: str = field(default="", compare=False)
    is_implicit: bool = field(default=False, compare=False)

    @cached_property
    def type(self) -> Type:
        return self.domain.type

    @cached_property
    def args(self) -> tuple[Expr, ...]:
        return self.domain.args

    @property
    def kind(self) -> str:
        return self.domain.kind

    @property
    def is_size(self) -> bool:
        """Whether it is an integer with no upper end."""
        return self.domain.rank == 0 and len(self.domain.ends) == 1

    @property
    def is_real(self) -> bool:
        return self.domain.is_real


@dataclass(frozen=True)
class Condition:
    """An `assume` or a `show` line. One that `is_implicit` stands for part of a `random` line."""

    expr: Expr
    text: str = field(default="", compare=False)
    is_implicit: bool = field(default=False, compare=False)


@dataclass(frozen=True)
class Statement:
    """What claims and derivations share. `text` is one block, with the shared definitions that it uses as
    its first lines, and parses to the same statement. It has a `joint` law if it has random variables.
    """

    name: str
    title: str
    text: str
    place: Place
    block: Block = field(compare=False, repr=False)
    premises: tuple[Given | Condition, ...]
    within: tuple[tuple[str, int], ...]
    grid: int | None
    expect: str | None
    joint: JointLaw | None = field(default=None, compare=False, repr=False, kw_only=True)
    cautions: tuple[str, ...] = field(
        default=(), compare=False, repr=False, kw_only=True
    )  # on how it is read

    @property
    def givens(self) -> tuple[Given, ...]:
        return tuple(line for line in self.premises if isinstance(line, Given))

    @property
    def assumptions(self) -> tuple[Condition, ...]:
        return tuple(line for line in self.premises if isinstance(line, Condition))

    @property
    def has_reals(self) -> bool:
        return any(given.is_real for given in self.givens)

    @property
    def sizes(self) -> tuple[str, ...]:
        return tuple(given.name for given in self.givens if given.is_size)


@dataclass(frozen=True)
class Claim(Statement):
    """`using` has the hints of its `using` lines. Neither they nor its `proof` change what it says."""

    shows: tuple[Condition, ...]
    using: tuple[Hint, ...] = field(default=(), compare=False)
    proof: WrittenProof | None = field(default=None, compare=False)

    @property
    def all_hints(self) -> tuple[Hint, ...]:
        """Those of its `using` lines and of its steps."""
        steps = self.proof.steps if self.proof else ()
        return (*self.using, *(hint for step in steps for hint in step.hints))

    @property
    def hints(self) -> tuple[str, ...]:
        """The names on its `using` lines: entries of the library, or earlier claims."""
        return tuple(hint.name for hint in self.using)


@dataclass(frozen=True)
class Derivation(Statement):
    """`keeping` holds the names after `keeping`, or the one name after `solve ... for`."""

    goal: Literal["simplify", "maximize", "minimize", "solve"]
    expr: Expr
    keeping: tuple[str, ...]
