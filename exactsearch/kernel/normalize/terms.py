"""Terms in normal form: polynomials with rational coefficients over atoms.

Every term has a value, so rewriting needs no side conditions. Where the notation has none, the value is a
convention (1/0 = 0, ln 0 = 0), and `translate.py` obliges a proof to show that no case depends on it.

A variable carries its domain, and a term is only ever read with each variable inside its domain.
Terms that differ only in the names and order of their bound variables are the same object.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from fractions import Fraction
from functools import lru_cache
from hashlib import blake2b
from typing import Any, Generic, TypeAlias, TypeVar
from weakref import WeakValueDictionary

from flint import fmpq

from exactsearch.notation.tree import REAL, Type

MAX_BITS = 4096
MAX_BOUND = 6
UNORDERED = "the kernel does not know the order of this vector's entries"

Monomial: TypeAlias = "tuple[tuple[Term, int], ...]"
Value: TypeAlias = "Term | Poly"
Rational: TypeAlias = "int | Fraction | fmpq"
T = TypeVar("T")


class ProofError(Exception):
    """A proof does not establish its claim, or uses something that the kernel does not understand."""


class OutOfWork(ProofError):
    """The terms grew beyond the stated limits."""


_work: ContextVar[list[float] | None] = ContextVar("work", default=None)


@contextmanager
def work_limit(units: float) -> Iterator[None]:
    """Bound the time and memory spent on terms. A unit is about one product of monomials."""
    token = _work.set([units])
    try:
        yield
    except RecursionError:
        raise OutOfWork("a term or a proof is nested too deeply") from None
    finally:
        _work.reset(token)


def spend(units: int) -> None:
    if (left := _work.get()) is not None:
        left[0] -= units
        if left[0] < 0:
            raise OutOfWork("it takes more work than the kernel allows")


class _Part(Generic[T]):
    """A name for one of a term's arguments. Asking it of another kind of term is a fault in the program."""

    def __init__(self, index: int, operations: str) -> None:
        self.index, self.operations = index, frozenset(operations.split())

    def __get__(self, term: Term, owner: type) -> T:
        if term.op not in self.operations:
            raise TypeError(f"a term of the kind `{term.op}` has no such part")
        part: T = term.args[self.index]
        return part


class Term:
    """An atom, a formula, a set or a vector: `op` applied to `args`, in which it binds the variables `bound`.

    Only `make` creates one. Each name below is an argument of the operations that are listed with it.
    """

    # Numbers.
    domain: _Part[Term] = _Part(0, "var")
    vector: _Part[Term] = _Part(0, "entry")
    position: _Part[Value] = _Part(1, "entry")
    argument: _Part[Poly] = _Part(0, "inverse abs ln exp sqrt floor factorial")
    base: _Part[Poly] = _Part(0, "power")
    exponent: _Part[Poly] = _Part(1, "power")
    top: _Part[Poly] = _Part(0, "binomial")
    bottom: _Part[Poly] = _Part(1, "binomial")
    body: _Part[Poly] = _Part(-1, "sum prod max min")
    guard: _Part[Term] = _Part(0, "max min piece")

    # Formulas. The members of `and` and `or` are their `args`.
    left: _Part[Poly] = _Part(0, ">= > == !=")  # the right side is 0
    condition: _Part[Term] = _Part(0, "indicator volume not all any")
    member: _Part[Value] = _Part(0, "in")
    collection: _Part[Term] = _Part(1, "in")

    # Sets and vectors. The pieces of a `set` or a `bag` are its `args`.
    low: _Part[Poly] = _Part(0, "range")
    high: _Part[Poly] = _Part(1, "range")  # which is not a member
    points: _Part[Term] = _Part(0, "subsets choose tuples families cup_families dist functions table")
    length: _Part[Poly] = _Part(1, "choose tuples")
    codomain: _Part[Term] = _Part(1, "functions")
    element: _Part[Value] = _Part(1, "piece table")

    def __init__(
        self, op: str, args: tuple[Any, ...], bound: tuple[Term, ...], data: Any, type: Type
    ) -> None:
        self.op, self.args, self.bound, self.data, self.type = op, args, bound, data, type
        self.free: frozenset[Term] = frozenset()
        self.depth = 1
        for part in (*args, *bound):
            self.free |= part.free
            self.depth = max(self.depth, part.depth + 1)
        self.free = self.free.difference(bound)
        # A bag with no order stands for any vector with its entries, so only its entries may be used.
        self.is_loose: bool = any(isinstance(a, Term) and a.is_loose for a in args)
        if self.is_loose and op not in ("bag", "piece"):
            raise ProofError(UNORDERED)
        self.is_loose |= op == "bag" and not data
        self.key = _digest_parts(self, {}, 0)
        self.memo: dict[str, Any] = {}
        if op == "var":
            self.free |= {self}

    @property
    def name(self) -> str:
        """The name of a variable."""
        name: str = self.data[0]
        return name

    @property
    def is_local(self) -> bool:
        """Whether a variable is other than one of the claim's givens."""
        local: bool = self.data[1]
        return local


_terms: WeakValueDictionary[str, Term] = WeakValueDictionary()


def make(op: str, *args: Value, bound: tuple[Term, ...] = (), data: Any = None, type: Type = REAL) -> Term:
    if len(bound) > MAX_BOUND:
        raise OutOfWork(f"a sum has more than {MAX_BOUND} indices")
    term = Term(op, args, bound, data, type)
    return _terms.setdefault(term.key, term)


def _hash(text: str) -> str:
    spend(2 + len(text) // 64)
    return blake2b(text.encode(), digest_size=24).hexdigest()


def digest(x: Value, names: Mapping[Term, str], level: int) -> str:
    """A fingerprint of `x`, with the variables in `names` known by those names alone."""
    if not names or x.free.isdisjoint(names):
        return x.key
    if isinstance(x, Poly):
        return _digest_poly(x, names, level)
    return names[x] if x in names else _digest_parts(x, names, level)


def _digest_poly(p: Poly, names: Mapping[Term, str], level: int) -> str:
    atoms = {atom: digest(atom, names, level) for atom in p.atoms}
    terms = [f"{c}*{'*'.join(sorted([f'{atoms[a]}^{e}' for a, e in m]))}" for m, c in p.terms.items()]
    return _hash("+".join(sorted(terms)))


def _digest_parts(term: Term, outer: Mapping[Term, str], level: int) -> str:
    inner, texts = level + len(term.bound), []
    for order in _orders(term):
        names = {**outer, **{v: f"#{level + i}" for i, v in enumerate(order)}} if order else outer
        parts = [digest(a, names, inner) for a in term.args]
        domains = [(names[v], digest(v.args[0], names, inner)) for v in order]
        texts.append(f"{term.op}{term.data!r}{domains}{sorted(parts) if term.op in ('and', 'or') else parts}")
    return _hash(min(texts))


def _orders(term: Term) -> list[tuple[Term, ...]]:
    """The bound variables in order of their domains, with those of like domains in every order."""
    if len(term.bound) < 2:
        return [term.bound]
    groups: dict[str, list[Term]] = {}
    for v in term.bound:
        groups.setdefault(shape(v.args[0]), []).append(v)
    choices = itertools.product(*(itertools.permutations(groups[s]) for s in sorted(groups)))
    return [tuple(itertools.chain(*choice)) for choice in choices]


def shape(x: Value) -> str:
    """A fingerprint that ignores the names of local variables. It only ever chooses between equal forms."""
    return digest(x, {v: "?" for v in x.free if v.data[1]}, 0)


def rank(atom: Term) -> tuple[int, str, str]:
    """An order on atoms, the deepest last, that hardly depends on which new variables they were given."""
    if "rank" not in atom.memo:
        atom.memo["rank"] = atom.depth, shape(atom), atom.key
    found: tuple[int, str, str] = atom.memo["rank"]
    return found


@lru_cache(maxsize=1 << 13)
def times(a: Monomial, b: Monomial) -> Monomial:
    powers = dict(a)
    for atom, e in b:
        powers[atom] = powers.get(atom, 0) + e
        if atom.op == "indicator":  # 0 and 1 are their own powers
            powers[atom] = min(powers[atom], 1)
    if any(abs(e) > MAX_BITS for e in powers.values()):
        raise OutOfWork("a power is too high")
    return tuple(sorted(((atom, e) for atom, e in powers.items() if e), key=lambda item: item[0].key))


class Poly:
    """A polynomial. Only an atom that is evidently positive may have a negative exponent."""

    __slots__ = ("_atoms", "_free", "_hash", "_key", "terms")

    def __init__(self, terms: Iterable[tuple[Monomial, fmpq]] = ()) -> None:
        total: dict[Monomial, fmpq] = {}
        for m, c in terms:
            total[m] = total[m] + c if m in total else c
        self.terms = total if all(total.values()) else {m: c for m, c in total.items() if c}
        self._atoms: tuple[Term, ...] | None = None
        self._free: frozenset[Term] | None = None
        self._key = ""
        self._hash = 0
        bits = max(map(fmpq.height_bits, total.values())) if total else 0
        if bits > MAX_BITS:
            raise OutOfWork("a number is too large")
        spend((1 + len(total)) * (1 + bits // 256))

    @property
    def atoms(self) -> tuple[Term, ...]:
        if self._atoms is None:
            self._atoms = tuple({atom: None for m in self.terms for atom, _ in m})
        return self._atoms

    @property
    def free(self) -> frozenset[Term]:
        if self._free is None:
            self._free = frozenset().union(*[atom.free for atom in self.atoms])
        return self._free

    @property
    def depth(self) -> int:
        return max([atom.depth for atom in self.atoms], default=0)

    @property
    def key(self) -> str:
        self._key = self._key or _digest_poly(self, {}, 0)
        return self._key

    @property
    def constant(self) -> Fraction | None:
        return None if self.atoms else fraction(self.terms.get((), fmpq(0)))

    @property
    def atom(self) -> Term | None:
        """The atom that this is, if it is no more than one."""
        if len(self.terms) == 1 == len(self.atoms) and self.terms.get(((self.atoms[0], 1),)) == 1:
            return self.atoms[0]
        return None

    def __hash__(self) -> int:
        self._hash = self._hash or hash(frozenset(self.terms))
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Poly) and self.terms == other.terms

    def __add__(self, other: Poly | Rational) -> Poly:
        return Poly([*self.terms.items(), *poly(other).terms.items()])

    def __neg__(self) -> Poly:
        return Poly([(m, -c) for m, c in self.terms.items()])

    def __sub__(self, other: Poly | Rational) -> Poly:
        return Poly([*self.terms.items(), *[(m, -c) for m, c in poly(other).terms.items()]])

    def __rsub__(self, other: Rational) -> Poly:
        return poly(other) - self

    def __mul__(self, other: Poly | Rational) -> Poly:
        right = poly(other)
        if self is ONE or right is ONE:
            return right if self is ONE else self
        spend(len(self.terms) * len(right.terms))
        return Poly([(times(m, n), c * d) for m, c in self.terms.items() for n, d in right.terms.items()])

    def __pow__(self, n: int) -> Poly:
        if not 0 <= n <= MAX_BITS:
            raise OutOfWork("a power is too high")
        result = ONE
        for bit in bin(n)[2:]:
            result = result * result * self if bit == "1" else result * result
        return result

    def split(self, test: Callable[[Term], bool]) -> tuple[Poly, Poly]:
        """The terms with an atom that passes the test, and the others."""
        chosen = Poly((m, c) for m, c in self.terms.items() if any(test(atom) for atom, _ in m))
        return chosen, self - chosen

    def by_power(self, atom: Term) -> dict[int, Poly]:
        """The coefficient of each power of one atom."""
        rows: dict[int, list[tuple[Monomial, fmpq]]] = {}
        for m, c in self.terms.items():
            rows.setdefault(dict(m).get(atom, 0), []).append((tuple([x for x in m if x[0] is not atom]), c))
        return {e: Poly(row) for e, row in rows.items()}

    def content(self, removable: Callable[[Term], bool]) -> tuple[Fraction, Monomial, Poly]:
        """Write this as c * m * rest, with c > 0, removable atoms in m, and coprime integers in the rest."""
        values = self.terms.values()
        c = fmpq(math.gcd(*[int(v.p) for v in values]) or 1, math.lcm(*[int(v.q) for v in values]))
        rows = [dict(m) for m in self.terms]
        least = [(atom, min([row.get(atom, 0) for row in rows])) for atom in self.atoms]
        common = times((), tuple([(atom, e) for atom, e in least if e and removable(atom)]))
        if c == 1 and not common:
            return Fraction(1), (), self
        inverse = tuple([(atom, -e) for atom, e in common])
        return fraction(c), common, Poly([(times(m, inverse), v / c) for m, v in self.terms.items()])


def fraction(c: fmpq) -> Fraction:
    return Fraction(int(c.p), int(c.q))


def poly(x: Poly | Term | Rational) -> Poly:
    if isinstance(x, Poly):
        return x
    return _term(((x, 1),), 1, 1) if isinstance(x, Term) else from_monomial((), x)


def from_monomial(m: Iterable[tuple[Term, int]], c: Rational = 1) -> Poly:
    return _term(tuple(m), int(c.numerator), int(c.denominator))


@lru_cache(maxsize=1 << 13)
def _term(m: Monomial, numerator: int, denominator: int) -> Poly:
    return Poly([(times((), m), fmpq(numerator, denominator))])


def add_up(parts: Iterable[Poly]) -> Poly:
    found = list(parts)
    return found[0] if len(found) == 1 else Poly([item for part in found for item in part.terms.items()])


def multiply(parts: Iterable[Poly]) -> Poly:
    result = ONE
    for part in parts:
        result *= part
    return result


ZERO, ONE = poly(0), poly(1)
UNBOUNDED = make("unbounded")
