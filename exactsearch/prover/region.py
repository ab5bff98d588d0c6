"""The values that a goal's parameters may take, with sample points as a guide. Nothing here is trusted.

Numbers are Arb's balls, so that neither cancellation nor the size of a constant misleads.
"""

from __future__ import annotations

import random
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

from flint import arb

from exactsearch.budget import spend
from exactsearch.exact.balls import ball_power
from exactsearch.kernel.normalize import atoms, logic, signs
from exactsearch.kernel.normalize.terms import ONE, Monomial, Poly, Term, poly
from exactsearch.kernel.proof.enclosure import Ball
from exactsearch.prover.elementary import (
    inner_atoms,
    linear,
    numerator,
    parameters,
    roots,
    sides_of,
    substituted_formula,
)

PRECISION = 256  # which the caller sets
SAMPLES, TRIES = 48, 300
_ALLOWED = {">=": (0, 1), ">": (1,), "==": (0,), "!=": (-1, 1)}


def sign_of(x: Ball) -> int:
    """0 also stands for a sign that cannot be told."""
    return 1 if x > 0 else -1 if x < 0 else 0


@lru_cache(maxsize=1 << 10)
def _terms(p: Poly) -> list[tuple[Monomial, Ball]]:
    return [(m, arb(c)) for m, c in p.terms.items()]


class Point:
    """A value for each parameter."""

    def __init__(self, given: dict[Term, Ball]) -> None:
        self.given, self._balls = given, dict(given)
        self.is_extreme = False  # an exponential is so large or so small that it may hide a sign

    def moved(self, x: Term, value: Ball) -> Point:
        return Point(self.given | {x: value})

    def assign(self, x: Term, value: Ball) -> None:
        self.given[x] = self._balls[x] = value

    def value(self, p: Poly) -> Ball:
        spend(1)
        total, balls = arb(0), self._balls
        for m, term in _terms(p):
            for atom, e in m:
                if atom not in balls:
                    balls[atom] = self._function(atom)
                term = term * (balls[atom] if e == 1 else ball_power(balls[atom], e))
            total += term
        return total

    def sign(self, p: Poly) -> int:
        return sign_of(self.value(p))

    def meets(self, formula: Term) -> bool:
        """A part that is not about numbers is taken to hold."""
        if formula.op in ("and", "or"):
            return (all if formula.op == "and" else any)(map(self.meets, formula.args))
        if formula.op not in _ALLOWED:
            return True
        side = self.sign(formula.left)
        return side in _ALLOWED[formula.op] or (
            self.is_extreme and not side and bool(self.value(formula.left).rad())
        )

    def _function(self, atom: Term) -> Ball:
        if atom.op == "indicator":
            return arb(int(self.meets(atom.condition)))
        x = self.value(atom.args[0])
        if atom.op == "exp":
            self.is_extreme |= not abs(x) < 40
            return x.exp()
        if atom.op == "power":
            exponent = self.value(atom.exponent)
            if sign_of(x):
                return x**exponent if x > 0 or exponent.is_integer() else arb(0)
            return arb(0 if sign_of(exponent) else 1)
        if not sign_of(x):
            return arb(0) if x.is_finite() else x
        if atom.op == "ln":
            return abs(x).log()
        if atom.op == "sqrt":
            return x.sqrt() if x > 0 else arb(0)
        return 1 / x if atom.op == "inverse" else abs(x)


class _Limit(NamedTuple):
    """slope*x + offset compares with 0 as stated."""

    slope: Poly
    offset: Poly
    relation: str


def _limits(facts: Iterable[Term], x: Term) -> Iterator[_Limit]:
    for fact in facts:
        if fact.op in (">=", ">", "=="):
            form = linear(numerator(fact.left) if fact.op == "==" else fact.left, x)
            if form is not None:
                yield _Limit(*form, fact.op)
            elif fact.op == "==" and x in parameters(fact.left):
                yield from (_Limit(ONE, -root, "==") for root in roots(fact.left, x))


def parameters_of(formulas: Iterable[Term]) -> list[Term]:
    return list(dict.fromkeys(x for f in formulas for p in sides_of(f) for x in parameters(p)))


@dataclass(frozen=True)
class Region:
    """The scope knows the formulas in `known`. The `facts` follow from them, and are better to sample from.

    `unknowns` are the parameters, but for those that an equation has `solved`. `names` are those in use.
    """

    known: tuple[Term, ...] = ()
    facts: tuple[Term, ...] = ()
    unknowns: tuple[Term, ...] = ()
    solved: tuple[tuple[Term, Poly], ...] = ()
    names: frozenset[str] = frozenset()

    def with_unknowns(self, new: Iterable[Term]) -> Region:
        """With these parameters, their evident bounds, and the parameters of those."""
        region = self
        for x in new:
            if x not in region.unknowns and x not in dict(region.solved):
                bounds = [
                    logic.unreduced((poly(x) - b.value) * b.side, ">" if b.strict else ">=")
                    for b in signs.bounds(x)
                ]
                region = replace(region, unknowns=(*region.unknowns, x)).implying(*bounds)
        return region

    def implying(self, *formulas: Term) -> Region:
        """With facts that follow from what is known."""
        facts = list(self.facts)
        for formula in formulas:
            for x, value in self.solved:
                formula = substituted_formula(formula, x, value)
            facts += logic.members("and", formula)
        return replace(self, facts=tuple(dict.fromkeys(facts))).with_unknowns(parameters_of(formulas))

    def knowing(self, *formulas: Term) -> Region:
        parts = [part for formula in formulas for part in logic.members("and", formula)]
        return replace(self, known=tuple(dict.fromkeys([*self.known, *parts]))).implying(*parts)

    def solving(self, x: Term, value: Poly) -> Region:
        unknowns = tuple(y for y in self.unknowns if y is not x)
        return Region(self.known, (), unknowns, (*self.solved, (x, value)), self.names).implying(*self.facts)

    def signs(self, p: Poly) -> set[int]:
        if p not in self._signs:
            found = [(point.sign(p), point.is_extreme) for point in self.points]
            self._signs[p] = {side for side, is_extreme in found if side or not is_extreme} or {0}
        return self._signs[p]

    @cached_property
    def _signs(self) -> dict[Poly, set[int]]:
        return {}

    def seems(self, formula: Term) -> bool:
        return all(point.meets(formula) for point in self.points)

    def bounds(self, x: Term, side: int) -> list[Poly]:
        """The values that some fact puts below x, if the side is 1, or above it, if it is -1."""
        limits = _limits(self._all_facts, x)
        fitting = (limit for limit in limits if limit.relation != "==" and self.signs(limit.slope) == {side})
        return list(dict.fromkeys(-limit.offset * atoms.inverse(limit.slope) for limit in fitting))

    def end(self, x: Term, side: int) -> Poly | None:
        """The best of those that are constants."""
        constants = [bound for bound in self.bounds(x, side) if not bound.free]
        return max(constants, key=lambda bound: Point({}).value(bound * side).mid(), default=None)

    @cached_property
    def _order(self) -> list[Term]:
        """The parameters that no fact can be solved for are drawn first."""
        sides = [p for fact in self.facts for p in sides_of(fact)]

        def is_solvable(x: Term) -> bool:
            return all(linear(p, x) for p in sides if x in parameters(p))

        return sorted(self.unknowns, key=lambda x: (is_solvable(x), not signs.is_whole_atom(x), x.depth))

    @cached_property
    def _all_facts(self) -> list[Term]:
        """The facts, and what they ask of the earlier parameters so that a later one has room."""
        facts = dict.fromkeys(self.facts)
        for place in range(len(self._order) - 1, 0, -1):
            earlier = set(self._order[: place + 1])
            limits = list(
                _limits((f for f in facts if earlier >= set(parameters_of([f]))), self._order[place])
            )
            lower = [limit for limit in limits if signs.sign(limit.slope) == signs.POSITIVE]
            upper = [limit for limit in limits if signs.sign(-limit.slope) == signs.POSITIVE]
            for a in lower[:4]:
                for b in upper[:4]:
                    room = logic.compare(a.slope * b.offset - b.slope * a.offset, ">=")
                    if "==" not in (a.relation, b.relation) and room is not logic.TRUE:
                        facts[room] = None
        return list(facts)

    @cached_property
    def points(self) -> list[Point]:
        """None, if the region seems to be empty."""
        rng, points = random.Random(len(self.facts)), []
        limits, tests = [], []
        waiting = {fact: set(parameters_of([fact])) for fact in self._all_facts}
        if not all(Point({}).meets(fact) for fact, needed in waiting.items() if not needed):
            return []
        for x in self._order:
            ready = [fact for fact, needed in waiting.items() if needed == {x}]
            waiting = {fact: needed - {x} for fact, needed in waiting.items()}
            limits.append(list(_limits(ready, x)))
            tests.append(ready)
        scales = _scales(self.facts)
        for tries in range(TRIES if self._order else 1):
            point, at_end = Point({}), 0.9 if tries % 6 == 5 else 0.06
            for x, own, facts in zip(self._order, limits, tests, strict=True):
                point.assign(x, _draw(rng, point, own, signs.is_whole_atom(x), scales, at_end))
                if not all(map(point.meets, facts)):
                    break
            else:
                for x, value in reversed(self.solved):
                    point.assign(x, point.value(value))
                if all(_is_near_whole(point.given[x]) for x, _ in self.solved if signs.is_whole_atom(x)):
                    points.append(point)
            if len(points) == SAMPLES or (tries > TRIES // 3 and not points):
                break
        return points


def _is_near_whole(x: Ball) -> bool:
    return bool(x.contains_integer())


def _scales(facts: Sequence[Term]) -> list[Ball]:
    """The sizes that the constants in the facts suggest."""
    sizes = [arb(1)] * 3
    for p in (p for fact in facts for p in sides_of(fact) if inner_atoms(p)):
        coefficients = [abs(c) for c in p.terms.values()]
        ratio = arb(max(coefficients) / min(coefficients))
        if ratio > 100:
            sizes += [ratio, 1 / ratio]
    return sizes


def _draw(
    rng: random.Random, point: Point, limits: Sequence[_Limit], whole: bool, scales: list[Ball], at_end: float
) -> Ball:
    """A value within the limits: often at an end, or close to one."""
    ends: dict[int, Ball] = {}
    closed: dict[int, bool] = {}
    for slope, offset, relation in rng.sample(limits, len(limits)):
        if side := point.sign(slope):
            value = -point.value(offset) / point.value(slope)
            if relation == "==":
                return value if not whole or _is_near_whole(value) else value.floor()
            gain = sign_of((value - ends[side]) * side) if side in ends else 1
            if gain > 0 or (gain == 0 and relation == ">"):
                ends[side], closed[side] = value, relation == ">="
    side = rng.choice(sorted(ends) or [1, -1])
    if ends and closed[side] and rng.random() < at_end:
        value = ends[side]
    elif len(ends) == 2:
        share = rng.random() if rng.random() < 0.7 else 10 ** -rng.uniform(0, rng.choice([2, 9]))
        value = ends[side] + (ends[-side] - ends[side]) * share
    else:
        size = 10 ** rng.uniform(*rng.choice([(-1, 1), (-1, 1), (-3, 2), (-6, 6)])) * rng.choice(scales)
        value = ends.get(side, 0) + size * side
    return (value.mid() * side - 1e-30).ceil() * side if whole else value
