"""Which spaces a claim treats symmetrically.

Each `range(n)` gets a sort, and sorts merge where their points meet. A sort is broken once a point of it is
used as a number or a position, or meets anything else. Relabelling the points of an unbroken sort, in every
given at once, changes the value of no line.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache

from exactsearch.notation.domains import GivenDomain, MembersDomain
from exactsearch.notation.tree import INT, TRUE, ZERO, Claim, Condition, Expr, Given, Type
from exactsearch.notation.unfolding import is_call, unfold

_WHOLE_DOMAINS = ("subsets", "families", "cup_families", "tuples")
_SPACES = ("range", "indices", "zip", "columns")


class Sort:
    """A class of the union-find. `size` expresses its number of points, or is None if it is broken."""

    def __init__(self, size: Expr | None = None) -> None:
        self.size = size
        self._parent = self

    @property
    def root(self) -> Sort:
        sort = self
        while sort._parent is not sort:
            sort = sort._parent
        return sort

    @property
    def is_symmetric(self) -> bool:
        return self.root.size is not None

    def copy(self) -> Sort:
        """The same points under a relabelling of their own, until the two meet."""
        return Sort(self.root.size)

    def merge(self, other: Sort) -> None:
        a, b = self.root, other.root
        a._parent = b
        b.size = b.size if a.size == b.size else None


@dataclass(frozen=True)
class Group:
    """A set, or a vector with its `index` sort and the sorts that scramble the order of its entries."""

    member: Shape
    index: Sort | None = None
    scrambled_by: tuple[Sort, ...] = ()


Shape = Sort | Group | None


def _sorts(shape: Shape) -> Iterator[Sort]:
    if isinstance(shape, Sort):
        yield shape
    elif shape is not None:
        yield from (*_sorts(shape.member), *_sorts(shape.index), *shape.scrambled_by)


def _break(*shapes: Shape) -> None:
    for shape in shapes:
        for sort in _sorts(shape):
            sort.root.size = None


def _plain(type: Type) -> Shape:
    if type.element is None:
        return None if type.kind == "nothing" else Sort()
    return Group(_plain(type.element), Sort() if type.kind == "vector" else None)


def _member(shape: Shape) -> Shape:
    return shape.member if isinstance(shape, Group) else None


def _positions(shape: Shape) -> Sort:
    """The index sort of a vector whose order matters."""
    if not isinstance(shape, Group) or shape.index is None:
        _break(shape)
        return Sort()
    _break(*shape.scrambled_by)
    return shape.index


def _unify(a: Shape, b: Shape) -> Shape:
    if a is None or b is None:
        return a or b
    if isinstance(a, Sort) and isinstance(b, Sort):
        a.merge(b)
        return a
    if isinstance(a, Sort) or isinstance(b, Sort):
        _break(a, b)
        return a
    if a.index is not None:
        _positions(a).merge(_positions(b))
    return Group(_unify(a.member, b.member), a.index)


class _Inference:
    def __init__(self) -> None:
        self.scope: dict[str, Shape] = {}
        self.integers: set[str] = set()
        self.spaces: set[str] = set()  # the parameters that now stand for all the points of a sort

    def is_space(self, x: Expr) -> bool:
        """Whether the set `x` has every point of its members' sort, if that is unbroken."""
        return x.op in _SPACES or (x.op == "var" and x.value in self.spaces)

    def axis(self, space: Expr) -> Sort:
        shape = self.shape(space)
        if self.is_space(space) and isinstance(member := _member(shape), Sort):
            return member
        _break(shape)
        return Sort()

    def given(self, given: Given) -> Shape:
        domain = given.domain
        if domain.spaces:
            _break(*map(self.shape, domain.ends))
            shape: Shape = Sort()
            for space in reversed(domain.spaces):
                shape = Group(shape, self.axis(space))
            return shape
        if isinstance(domain, MembersDomain):
            members = domain.members
            if domain.has_sets_of_points:
                points, *size = members.args
                _break(*map(self.shape, size))
                return Group(self.axis(points))
            # Relabelling maps such a domain onto itself. It does so for `range(n)` too, but a witness must
            # have the least integers, so those are not relabelled.
            if members.op in _WHOLE_DOMAINS:
                return _member(self.shape(members))
        _break(*map(self.shape, given.args))
        if given.type == INT:
            self.integers.add(given.name)
        return _plain(given.type)

    def shape(self, x: Expr) -> Shape:
        if x.op == "var":
            return self.scope[x.value]
        if x.op == "for":
            return self._loop(x)
        if x.op == "volume":
            self.scope[x.value] = Group(Sort(), self.axis(x.args[0]))
            self.shape(x.args[1])
            return Sort()
        if x.op == "reindex":
            vector, axis = self.shape(x.args[0]), self.axis(x.args[1])
            _positions(vector).merge(axis)
            return Group(_member(vector), axis)
        if x.op == "range":
            return self._range(*x.args)
        shapes = [self.shape(a) for a in x.args]
        return self._call(x, shapes) if is_call(x) else _combine(x, shapes)

    def _range(self, low: Expr, high: Expr) -> Group:
        if low == ZERO and high.op == "len" and high.args[0].type.kind == "vector":
            vector = self.shape(high.args[0])
            if isinstance(vector, Group) and vector.index is not None and vector.index.is_symmetric:
                return Group(vector.index.copy())
        else:
            _break(self.shape(low), self.shape(high))
        return Group(Sort(high if low == ZERO and high.free <= self.integers else None))

    def _call(self, x: Expr, shapes: list[Shape]) -> Shape:
        definition = unfold(x)
        self.scope |= definition.bind(shapes)
        self.spaces -= set(definition.parameters)
        self.spaces |= {name for name, argument in definition.bind(x.args).items() if self.is_space(argument)}
        for check in definition.checks:
            self.shape(check)
        return self.shape(definition.body)

    def _loop(self, x: Expr) -> Shape:
        source = self.shape(x.args[0])
        self.scope[x.value] = _member(source)
        self.shape(x.args[1])
        body = self.shape(x.args[2])
        if not isinstance(source, Group):
            return Group(body, Sort())
        if x.args[1] == TRUE and self.is_space(x.args[0]) and isinstance(source.member, Sort):
            return Group(body, source.member)
        if x.args[1] == TRUE and source.index is not None:
            return Group(body, source.index, source.scrambled_by)
        return Group(body, Sort(), _order(source))


def _order(shape: Shape) -> tuple[Sort, ...]:
    """The sorts on which the order of a collection's members depends."""
    if not isinstance(shape, Group):
        return ()
    return tuple(_sorts(shape.member)) if shape.index is None else (shape.index, *shape.scrambled_by)


def _combine(x: Expr, shapes: list[Shape]) -> Shape:
    op = x.op
    first, last = (shapes[0], shapes[-1]) if shapes else (None, None)
    if op in ("then", "require"):
        return last
    if op == "if":
        return _unify(shapes[1], last)
    if op in ("union", "intersection", "difference"):
        return _unify(first, last)
    if op == "list":
        member: Shape = None
        for shape in shapes:
            member = _unify(member, shape)
        return Group(member, Sort())
    if op == "set":
        return Group(_unify(_member(first), _member(first)))
    if op == "flatten":
        return Group(_member(_member(first)), Sort(), _order(first) + _order(_member(first)))
    if op in ("subsets", "tuples"):
        _break(*shapes[1:])
        return Group(first if op == "subsets" else Group(_member(first), Sort()))
    if op in ("families", "cup_families"):
        return Group(Group(first))
    if op == "index":
        _unify(_positions(first), last)
        return _member(first)
    if op == "at":
        _break(_positions(first), last)
        return _member(first)
    if op in ("indices", "zip", "columns"):
        if op == "zip":
            _positions(first).merge(_positions(last))
        if op == "columns":  # the rows are of one length, so it does not matter which is first
            first = _member(first)
        points = _positions(first)
        return Group(points.copy()) if x.type.member == INT and points.is_symmetric else _plain(x.type)
    if op in ("eq", "ne", "subset"):
        _unify(first, last)
    elif op == "in":
        _unify(first, _member(last))
    elif op == "closed":
        _unify(_member(first), last)
    elif op in ("sum", "prod", "max", "min", "any", "all", "count", "sorted", "is_dist"):
        _break(_member(first))
    elif op not in ("len", "inhabited"):
        _break(*shapes)
    return _plain(x.type)


def _axes(domain: GivenDomain, shape: Shape) -> Iterator[Shape]:
    if isinstance(domain, MembersDomain) and domain.has_sets_of_points:
        yield _member(shape)
    for _ in domain.spaces:
        yield shape.index if isinstance(shape, Group) else None
        shape = _member(shape)


@lru_cache(maxsize=16)
def shapes_of(claim: Claim) -> Mapping[str, Shape]:
    """The shape of each given, once every line has been read."""
    inference = _Inference()
    for line in (*claim.premises, *claim.shows):
        if isinstance(line, Condition):
            inference.shape(line.expr)
        else:
            inference.scope[line.name] = inference.given(line)
    return {given.name: inference.scope[given.name] for given in claim.givens}


def symmetric_axes(claim: Claim) -> dict[str, tuple[Sort | None, ...]]:
    """For each given, the unbroken sort of each axis, or None: one axis for a set of points or a real vector,
    and two for `dists`.
    """
    axes: dict[str, tuple[Sort | None, ...]] = {}
    for given in claim.givens:
        sorts = _axes(given.domain, shapes_of(claim)[given.name])
        axes[given.name] = tuple(s.root if isinstance(s, Sort) and s.is_symmetric else None for s in sorts)
    return axes
