"""Inequalities by calculus: a function that moves away from a point where it is at least 0 stays so.

To show f(x) >= 0, find an anchor t with f(t) >= 0, such that f increases from t towards x. That leaves two
goals: one without x, and one about the derivative. Dividing f by a positive term first can rid the derivative
of a log or an exponential. A goal in one parameter is also cut into pieces, of which those that keep clear of
its zeros are left to bisection.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from flint import arb

from exactsearch.exact.balls import working_precision
from exactsearch.kernel.normalize import atoms, logic, signs
from exactsearch.kernel.normalize.logic import FALSE, compare, negate
from exactsearch.kernel.normalize.substitution import substitute
from exactsearch.kernel.normalize.terms import ONE, ZERO, Poly, ProofError, Term, poly
from exactsearch.kernel.proof import enclosure, rules
from exactsearch.kernel.proof.analysis import Bisect, MeanValue, between
from exactsearch.kernel.proof.rules import Product
from exactsearch.kernel.proof.scope import Conflict, Line, Scope
from exactsearch.prover import elementary
from exactsearch.prover.arithmetic import resolved
from exactsearch.prover.curves import Curve, Option, Segments, curve_of, curves_from_afar, options_on
from exactsearch.prover.elementary import (
    TRANSCENDENTAL,
    difficulty,
    parameters,
    sides_of,
    substituted,
    varying,
)
from exactsearch.prover.planning import (
    Exhausted,
    Plan,
    Planner,
    adding,
    by_contradiction,
    contrary,
    degree,
    once,
    rational_bounds,
    summing,
)
from exactsearch.prover.pool import Pool
from exactsearch.prover.region import PRECISION, Point, Region, parameters_of

EFFORT_AT_DEPTH = (450, 250, 80)
ANALYSIS = 6  # the effort of looking for anchors, where that of any other short goal is 1
FUEL = 10  # a derivative that makes the goal easier takes 1
SETBACK = 3  # and any other takes this much
MAX_PARAMETERS = 8
MAX_OPTIONS = 4  # the anchors that are tried for one goal


class Calculus(Planner):
    def analyse(self, goal: Term, region: Region, fuel: int) -> Plan | None:
        p = goal.left
        self.effort -= ANALYSIS
        ways = [
            self._by_bisection,
            self._by_slopes,
            self.by_logs,
            self._by_cutting,
            self._by_zeros,
            self._by_limits,
        ]
        exponents = [atom.argument for atom in varying(p, "exp")]
        if len(p.terms) == 2 or any(varying(u, "ln") for u in exponents):
            ways.insert(1, ways.pop(2))
        for way in [*ways, self._by_least_value] if fuel > 0 else [self.by_logs]:
            if plan := way(goal, region, fuel):
                return plan
        return None

    def _by_zeros(self, goal: Term, region: Region, fuel: int) -> Plan | None:
        """The case in which a log is of 0, apart from the others."""
        for log in varying(goal.left, "ln", "sqrt"):
            if len(region.signs(log.argument)) > 1 and len(parameters(goal.left)) > 1:
                return self.by_sign(goal, region, fuel, self.cause_of_sign(log.argument, region))
        return None

    def _by_slopes(self, goal: Term, region: Region, fuel: int) -> Plan | None:
        return self._along(
            [curve_of(goal.left, x, region) for x in parameters(goal.left)], goal, region, fuel
        )

    def _by_limits(self, goal: Term, region: Region, fuel: int) -> Plan | None:
        """With an anchor at infinity."""
        curves = [curve for x in parameters(goal.left) for curve in curves_from_afar(goal.left, x, region)]
        return self._along(curves, goal, region, fuel)

    def _along(self, curves: Sequence[Curve], goal: Term, region: Region, fuel: int) -> Plan | None:
        options = sorted(
            (option for curve in curves for option in options_on(curve, region)), key=lambda o: o.cost
        )
        for option in options[:MAX_OPTIONS]:
            if option.sides >= {1, -1}:
                gap = option.curve.point - option.anchor
                plan = self.by_sign(goal, region, fuel, gap)
            else:
                try:
                    plan = self._by_slope(goal, region, fuel, option)
                except ProofError:
                    continue
            if plan is not None:
                return plan
        for curve in curves:  # the two sides of a point where the goal is tight may need different ways
            for anchor in curve.anchors:
                gap = curve.point - anchor
                if region.signs(gap) >= {1, -1} and Segments(curve, anchor, region).values == {0}:
                    return self.by_sign(goal, region, fuel, gap)
        return None

    def _by_slope(self, goal: Term, region: Region, fuel: int, option: Option) -> Plan | None:
        curve, anchor, side = option.curve, option.anchor, 1 if 1 in option.sides else -1
        before, after = max(1, difficulty(curve.function)), difficulty(curve.slope(option.divisor))
        left = fuel - (1 if after < before else SETBACK)
        if left < 0 or after > 2 * before + 10:
            return None
        gap = (curve.point - anchor) * side
        ends = (anchor, curve.point) if side > 0 else (curve.point, anchor)
        z = between(*ends)
        divisor = option.divisor * max(region.signs(substituted(option.divisor, curve.z, curve.point, True)))
        quotient = elementary.cancelled(curve.function * atoms.inverse(divisor))
        f = elementary.with_powers(substituted(quotient, curve.z, poly(z), nonzero=True), z)
        name = next(name for n in itertools.count() if (name := f"xi{n or ''}") not in region.names)
        step = MeanValue(ends, z, f, name)
        here, there, slope = step.value_at(curve.point), step.value_at(anchor), step.slope() * side
        # For a strict goal, either the value at the anchor is positive, or the way there is uphill.
        at_anchor = ">" if goal.op == ">" and region.signs(there) == {1} else ">="
        uphill = ">" if goal.op != at_anchor else ">="
        moving = replace(region, names=region.names | {name}).knowing(compare(gap, ">"))
        xi = poly(step.witness())
        beyond = [logic.unreduced((xi - bound) * s, ">") for s, bound in curve.bounds if s == -side]
        moving = moving.with_unknowns([step.witness()]).implying(*beyond)
        if not moving.seems(step.conditions()):
            return None
        rises = self.all_of([compare(slope, uphill), step.conditions()], moving, left)
        scale = curve.scale * substituted(atoms.inverse(divisor), curve.z, curve.point, nonzero=True)
        needs = [compare(there, at_anchor), compare(gap, uphill), compare(scale, ">")]
        rest = rises and self.all_of([*needs, compare(goal.left * scale - here, ">=")], region, fuel)
        if rises is None or rest is None:
            return None
        start = [once(there, at_anchor), once(here - there, ">=")]
        opposite = (-here, contrary(goal)[1])
        falls = [once(*opposite), start[0], once(here - there - gap * slope, "==")]

        def with_mean_value(scope: Scope) -> bool:
            line = scope.add(rules.infer(scope, step))
            if not rises(scope):
                return False
            summing([*falls, Product(ONE, [(gap, ">"), (slope, uphill)])])(scope)
            if scope.contradiction:  # the new name must be introduced, even if nothing else is needed
                scope.contradiction = Line(FALSE, Conflict(), (scope.contradiction, line))
            return True

        stays = self._unmoved(
            step, curve.point, anchor, region.knowing(compare(-gap, ">="), compare(gap, uphill))
        )
        if stays is None:
            return None
        at_the_anchor = by_contradiction(FALSE, stays, summing([once(*opposite), *start]))
        reached = by_contradiction(
            compare(here, goal.op), by_contradiction(compare(-gap, ">="), with_mean_value), at_the_anchor
        )
        back = [
            Product(ONE, [contrary(goal), (scale, ">")]),
            once(goal.left * scale - here, ">="),
            once(here, goal.op),
        ]
        if compare(here, goal.op) is goal:
            return lambda scope: rest(scope) and reached(scope)
        return by_contradiction(goal, rest, reached, summing(back))

    def _unmoved(self, step: MeanValue, point: Poly, anchor: Poly, region: Region) -> Plan | None:
        """The function is no less at the point than at the anchor, in a region where the two are equal."""
        v = rules.placeholder(point, anchor)
        term = step.value_at(poly(v))
        goal = compare(step.value_at(point) - step.value_at(anchor), ">=")
        if any(substitute(term, {v: x}) != step.value_at(x) for x in (point, anchor)):
            return self.plan(goal, region, 0)
        change, same = step.value_at(point) - step.value_at(anchor), compare(point - anchor, "==")
        replaced = adding(rules.Congruence((point, anchor), v, term))
        return by_contradiction(
            goal, by_contradiction(same), replaced, summing([once(-change, ">"), once(change, "==")])
        )

    def _by_bisection(self, goal: Term, region: Region, fuel: int) -> Plan | None:
        p = goal.left
        if len(parameters(p)) != 1:
            return None
        (x,) = parameters(p)
        low, high = region.end(x, 1), region.end(x, -1)
        if low is None or high is None or not all(_is_clear(p, x, end) for end in (low, high)):
            return None
        for digits in (3, 12):
            a, b = _rounded(low, digits)[0], _rounded(high, digits)[1]
            z = between(poly(a), poly(b))
            f = substituted(p, x, poly(z), nonzero=True)
            if a < b and enclosure.is_positive(f, z, a, b):
                step = Bisect((poly(a), poly(b)), z, f, poly(x))
                value = step.value_at(poly(x))
                needs = [compare(poly(x) - a, ">="), compare(b - poly(x), ">="), compare(p - value, ">=")]
                rest = self.all_of(needs, region, fuel)
                parts = [once(*contrary(goal)), once(p - value, ">="), once(value, ">")]
                return rest and by_contradiction(goal, rest, adding(step), summing(parts))
            if low.constant is not None and high.constant is not None:
                break
        return None

    def _by_cutting(self, goal: Term, region: Region, fuel: int) -> Plan | None:
        """Cut off a piece next to a zero, a pole or infinity, on which some derivative keeps its sign."""
        p = goal.left
        if len(parameters(p)) != 1:
            return None
        (x,) = parameters(p)
        curve = curve_of(p, x, region)
        ends = {side: region.end(x, side) for side in (1, -1)}
        hard = [side for side, end in ends.items() if end is None or not _is_clear(p, x, end)]
        slopes = sorted((curve.slope(divisor) for divisor in curve.divisors), key=difficulty)
        cuts = []
        for side, slope in itertools.product(hard, slopes[:3]):
            grid = _towards(ends[side], ends[-side], side)
            found = [Point({curve.z: _ball(t)}).sign(slope) for t in grid]
            final = next((sign for sign in reversed(found) if sign), 0)
            last = max((i + 1 for i, sign in enumerate(found) if sign * final < 0), default=0)
            if (last or len(hard) == 2) and last + 1 < len(grid):
                cuts.append((poly(x) - grid[last + 1]) * side)
        for cut in list(dict.fromkeys(cuts))[:2]:
            if plan := self.by_cases(goal, region, fuel - 1, compare(-cut, ">")):
                return plan
        return None

    def _by_least_value(self, goal: Term, region: Region, fuel: int) -> Plan | None:
        """An inequality may fail between the first few values of an integer."""
        for n in filter(signs.is_whole_atom, parameters(goal.left)):
            least = region.end(n, 1)
            if least is not None and least.constant is not None:
                first = math.ceil(least.constant)
                between_integers = [arb(first) + (k + 0.5) / 4 for k in range(4 * FUEL)]
                if any(
                    x.moved(n, t).sign(goal.left) < 0 for x in region.points[:8] for t in between_integers
                ):
                    return self.by_cases(goal, region, fuel - 1, compare(first - poly(n), ">="))
        return None


def _ball(t: Fraction) -> enclosure.Ball:
    return arb(t.numerator) / t.denominator


def _is_clear(p: Poly, x: Term, end: Poly) -> bool:
    """Whether p is positive and smooth at this constant."""
    point = Point({x: Point({}).value(end)})
    return point.sign(p) > 0 and all(
        point.sign(atom.args[0]) for atom in varying(p, "ln", "sqrt", "inverse", "power")
    )


def _rounded(constant: Poly, digits: int) -> tuple[Fraction, Fraction]:
    """Rationals at most and at least a constant."""
    if constant.constant is not None:
        return constant.constant, constant.constant
    low, high = rational_bounds(constant, digits) or (ZERO, ZERO)
    return low.constant or Fraction(0), high.constant or Fraction(0)


def _towards(end: Poly | None, other: Poly | None, side: int) -> list[Fraction]:
    """Simple rationals that go from the other end of an interval to this one, which may be at infinity."""
    far = None if other is None else _rounded(other, 3)[side < 0]
    if end is None:
        start = Fraction(side if far is None else math.floor(far * side) * side)
        steps = [Fraction(k, 2) for k in range(1, 8)] + [
            Fraction(2**k * j, 2) for k in range(2, 80) for j in (2, 3)
        ]
        return [start - step * side for step in [Fraction(1, 1024), *steps]]
    near = _rounded(end, 30)[side > 0]
    width = Fraction(64) if far is None else abs(far - near)
    grid = [near + width * side]
    for share in [Fraction(k, 8) for k in range(7, 1, -1)] + [
        Fraction(j, 2**k) for k in range(4, 80) for j in (3, 2)
    ]:
        unit = Fraction(2) ** (math.floor(math.log2(width * share)) - 3)
        grid.append(round((near + width * share * side) / unit) * unit)
    return grid


def refute(pool: Pool) -> None:
    """Show by calculus that some formula of the pool is false wherever the others hold."""
    current = [
        f for formula in pool.hypotheses if formula in pool.scope.known for f in resolved(pool.scope, formula)
    ]
    for atom in pool.atoms("floor"):  # which is a parameter, between these bounds
        if atom in pool.original:
            current += logic.members("and", pool.scope.add(rules.define(atom)).formula)
    formulas = list(dict.fromkeys(filter(elementary.is_arithmetic, current)))
    curved = [f for f in formulas if any(varying(p, *TRANSCENDENTAL, "sqrt") for p in sides_of(f))]
    curved += [f for f in formulas if f in pool.goal and any(degree(p) > 1 for p in sides_of(f))]
    goal = set(parameters_of(pool.goal))
    for formula in [f for f in curved if not goal or goal & set(parameters_of([f]))][:3]:
        if len(parameters_of([formula])) > MAX_PARAMETERS or not pool.first_time("calculus", formula):
            continue
        region = Region(names=frozenset(pool.scope.names)).with_unknowns(parameters_of([formula]))
        region = _around(region, [f for f in formulas if f is not formula])
        with working_precision(PRECISION):
            try:
                plan = Calculus(EFFORT_AT_DEPTH[pool.depth]).plan(negate(formula), region, FUEL)
                if plan is not None and plan(pool.scope):
                    return
            except Exhausted:
                continue


def _around(region: Region, formulas: Sequence[Term]) -> Region:
    """With the formulas that bear on its parameters, as long as those stay few."""
    for _ in range(2):
        for formula in sorted(formulas, key=lambda f: len(set(parameters_of([f])) - set(region.unknowns))):
            own = set(parameters_of([formula]))
            if own & set(region.unknowns) and len(own | set(region.unknowns)) <= MAX_PARAMETERS + 2:
                region = region.knowing(formula)
    return region
