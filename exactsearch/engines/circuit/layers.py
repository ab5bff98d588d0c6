"""Folds over all the k-subsets of a space, without listing them.

The body is evaluated once, on a set whose members are left open. If that gives a constant plus a weight for
each member, then the largest value takes the k largest weights, and each weight is in C(n - 1, k - 1) of the
values.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

from exactsearch.engines.circuit.finite import FiniteStructures
from exactsearch.engines.circuit.nodes import Node, Quantity, Unsupported
from exactsearch.engines.circuit.symbolic import Collection, Unbounded, is_concrete
from exactsearch.kernel.evaluate.values import FiniteSet, Subsets
from exactsearch.notation import build
from exactsearch.notation.tree import ONE, TRUE, ZERO, Expr

LISTED_UP_TO = 40
FOLDS = ("sum", "max", "min", "any", "all", "count", "len")
_OPPOSITE = {"lt": "gt", "le": "ge"}


@dataclass(frozen=True, eq=False)
class AnySubset:
    points: FiniteSet
    k: int


@dataclass(frozen=True, eq=False)
class Additive:
    """`base` plus the weights of the members of `subset`."""

    subset: AnySubset
    base: Quantity
    weights: tuple[Quantity, ...]


@dataclass(frozen=True, eq=False)
class Threshold:
    """The condition `excess > 0` if it is strict, and otherwise `excess >= 0`."""

    excess: Additive
    strict: bool


def _is_open(x: Any) -> bool:
    if isinstance(x, Collection):
        return not x.is_dist and any(map(_is_open, x.entries))
    return isinstance(x, AnySubset | Additive | Threshold)


def _term(x: Any) -> Quantity:
    if isinstance(x, Unbounded | float) or _is_open(x):
        raise Unsupported("a term that is not additive in the members of a set")
    return x  # type: ignore[no-any-return]


class SubsetFolds(FiniteStructures):
    _opened: AnySubset | None = None

    def ground(self, x: Expr) -> Any:
        raise NotImplementedError

    def given(self, bindings: dict[str, Any], x: Expr) -> Any:
        raise NotImplementedError

    def apply(self, op: str, *args: Any) -> Any:
        if self._opened is None or not any(map(_is_open, args)):
            return super().apply(op, *args)
        first = args[0]
        if op == "len" and isinstance(first, AnySubset):
            return first.k
        if op == "sum" and isinstance(first, Collection) and first.guards is None:
            op, args = "add", first.entries
        if op == "add":
            return self._sum(args)
        if op == "neg":
            return self._scaled(-1, first)
        if op == "div":
            return self._scaled(super().apply("div", 1, _term(args[1])), first)
        if op == "mul":
            i = next(i for i, a in enumerate(args) if _is_open(a))
            return self._scaled(super().apply("mul", 1, *map(_term, args[:i] + args[i + 1 :])), args[i])
        if op in ("lt", "le", "gt", "ge"):
            above, below = args[::-1] if op in _OPPOSITE else args
            negated = self._scaled(-1, below) if _is_open(below) else super().apply("neg", below)
            return Threshold(self._sum([above, negated]), op in ("lt", "gt"))
        if op == "not" and isinstance(first, Threshold):
            return self._negated(first)
        raise Unsupported(f"`{op}` on a set that is not listed")

    def _negated(self, x: Threshold) -> Threshold:
        return Threshold(self._scaled(-1, x.excess), not x.strict)

    def _scaled(self, c: Quantity, x: Any) -> Additive:
        if not isinstance(x, Additive):
            raise Unsupported("a term that is not additive in the members of a set")
        times = self.circuit.multiply
        return Additive(x.subset, times(c, x.base), tuple(times(c, w) for w in x.weights))

    def _sum(self, terms: Any) -> Additive:
        additive = [x for x in terms if isinstance(x, Additive)]
        base = self.circuit.total(x.base if isinstance(x, Additive) else _term(x) for x in terms)
        weights = tuple(map(self.circuit.total, zip(*(x.weights for x in additive), strict=True)))
        return Additive(additive[0].subset, base, weights)

    def fold_over_subsets(self, x: Expr) -> Any:
        """The value of `x`, if it is a fold that this method covers; None otherwise."""
        loop = x.args[0] if x.op in FOLDS else x
        if x.op == "len" and loop.op == "set" and loop.args[0].op == "for":
            inner = loop.args[0]
            loop = inner if inner.args[2].op == "var" and inner.args[2].value == inner.value else loop
        if x.op not in FOLDS or loop.op != "for":
            return None
        source = self.ground(loop.args[0])
        start = len(self.faults)
        if isinstance(source, AnySubset) and x.op in ("sum", "count"):
            return self._over_members(x.op, loop, source)
        if not isinstance(source, Subsets) or self._opened is not None or source.size == 0:
            return None
        if x.op in ("count", "len") and source.size <= LISTED_UP_TO:
            return None
        try:
            return self._over_layers(x.op, loop, source)
        except Unsupported:
            del self.faults[start:]
            return None
        finally:
            self._opened = None

    def _over_members(self, op: str, loop: Expr, subset: AnySubset) -> Any:
        """Each point is in some k-set, so the body is needed at every point, unless k is 0."""
        _, only, body = loop.args
        if op == "count":
            body = Expr("if", (body, ONE, ZERO), ONE.type)
        weight = body if only == TRUE else Expr("if", (only, body, ZERO), body.type)
        if subset.k == 0:
            return 0
        return self.additive(subset, [self.given({loop.value: i}, weight) for i in subset.points])

    def additive(self, subset: AnySubset, weights: list[Any]) -> Additive:
        return Additive(subset, 0, tuple(map(_term, weights)))

    def _over_layers(self, op: str, loop: Expr, source: Subsets) -> Any:
        _, only, body = loop.args
        n, results = source.base.size, []
        for k in range(n + 1) if source.k is None else [source.k]:
            self._opened = AnySubset(source.base, k)
            binding = {loop.value: self._opened}
            passes = self.given(binding, only)
            if passes is False:
                continue
            # The body is read once for all the sets, so it must have a value at those that are filtered out.
            counts = isinstance(passes, Threshold) and op in ("sum", "len") and build.is_total(body)
            if passes is not True and not counts:
                raise Unsupported("a filter on a set that is not listed")
            if op == "len" and not build.is_total(body):
                raise Unsupported("an entry that may be undefined")
            value = self.given(binding, body) if op != "len" else 1
            if counts:
                results.append(self.circuit.multiply(_term(value), self._layer("count", passes, n, k)))
            else:
                results.append(self._layer("sum" if op == "len" else op, value, n, k))
        self._opened = None
        return self.apply("sum" if op in ("count", "len") else op, self.apply("list", *results))

    def _layer(self, op: str, value: Any, n: int, k: int) -> Any:
        c = self.circuit
        if isinstance(value, Threshold):
            excess = value.excess
            if op == "count":
                if k in (0, n):
                    return c.choose(self._layer("any", value, n, k), 1, 0)
                return c.node("subsets", excess.base, *excess.weights, data=(k, value.strict))
            extreme = self._layer("max" if op == "any" else "min", excess, n, k)
            return c.sign("pos" if value.strict else "nonneg", extreme)
        if not isinstance(value, Additive):
            if not (is_concrete(value) or isinstance(value, Node)):
                raise Unsupported("a term that is not additive in the members of a set")
            single = c.choose(value, 1, 0) if op == "count" else value
            return super().apply("mul", math.comb(n, k), single) if op in ("sum", "count") else single
        if op == "sum":
            share = math.comb(n - 1, k - 1) if k else 0
            return c.linear([(math.comb(n, k), value.base), *((share, w) for w in value.weights)])
        if op == "max":
            return c.total([value.base, c.top(k, value.weights)])
        return c.linear(
            [(1, value.base), (-1, c.top(n - k, value.weights)), *((1, w) for w in value.weights)]
        )
