"""Plans for proofs about numbers: cases, rewriting, denominators, factors and logs. `calculus` adds the rest.

A goal is only taken on if it holds at each sample point of its region. Planning makes none of the kernel's
lines, so a way that leads nowhere costs little.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction

from exactsearch.budget import check_time
from exactsearch.kernel.normalize import atoms, logic, signs
from exactsearch.kernel.normalize.logic import FALSE, TRUE, compare, negate
from exactsearch.kernel.normalize.substitution import substitute
from exactsearch.kernel.normalize.terms import (
    ONE,
    ZERO,
    Poly,
    ProofError,
    Term,
    from_monomial,
    multiply,
    poly,
)
from exactsearch.kernel.proof import definitions, rules
from exactsearch.kernel.proof.enclosure import constant_ends
from exactsearch.kernel.proof.rules import COMBINABLE, Product
from exactsearch.kernel.proof.scope import Scope
from exactsearch.prover import elementary, oracle, squares
from exactsearch.prover.arithmetic import Arithmetic, have
from exactsearch.prover.elementary import TRANSCENDENTAL, inner_atoms, parameters, sides_of, varying
from exactsearch.prover.products import division, factors
from exactsearch.prover.region import Region, parameters_of

# A plan adds its goal to a scope that knows what its region does. It returns whether it could.
Plan = Callable[[Scope], bool]

FEW_TERMS = 6  # so few may have their sign from algebra alone, whatever their logs and exponentials are
MAX_TERMS = 150
ALGEBRAIC = ("inverse", "sqrt", "abs", "indicator", "power")


class Exhausted(Exception):
    """The planner has looked at as many goals as it may."""


def evidently(scope: Scope) -> bool:
    return True


def by_contradiction(goal: Term, *steps: Plan) -> Plan:
    """After these steps, the goal's negation is contradictory."""

    def refute(inner: Scope) -> bool:
        return all(inner.contradiction or step(inner) for step in steps) and inner.contradiction is not None

    return lambda scope: have(scope, goal, refute)


def adding(step: rules.Inference) -> Plan:
    return lambda scope: bool(scope.add(rules.infer(scope, step)))


def contrary(goal: Term) -> tuple[Poly, str]:
    """What a proof by contradiction supposes of an inequality."""
    return -goal.left, ">" if goal.op == ">=" else ">="


def once(p: Poly, relation: str) -> Product:
    return Product(ONE, [(p, relation)])


def rational_bounds(p: Poly, digits: int) -> tuple[Poly, Poly] | None:
    """Rationals with this many significant digits, strictly below and above a constant."""
    ends = constant_ends(p)
    if ends is None or not (size := max(map(abs, ends))):
        return None
    unit = Fraction(10) ** (len(str(size.numerator)) - len(str(size.denominator)) - digits)
    return poly((math.ceil(ends[0] / unit) - 1) * unit), poly((math.floor(ends[1] / unit) + 1) * unit)


class Planner:
    """`fuel` is how much calculus a goal may still take, and `effort` how many short goals may be tried."""

    def __init__(self, effort: int) -> None:
        self.arithmetic = Arithmetic(check_time)
        self.effort = effort
        self._plans: dict[tuple[Term, Region], tuple[Plan | None, int]] = {}
        self._regions: dict[Region, Region] = {}  # so that each is sampled once

    def plan(self, goal: Term, region: Region, fuel: int) -> Plan | None:
        if goal is TRUE or goal in region.known:
            return evidently
        check_time()
        region = region.with_unknowns(parameters_of([goal]))
        region = self._regions.setdefault(region, region)
        plan, tried = self._plans.get((goal, region), (None, -1))
        if plan is None and tried < fuel:
            self.effort -= 1 + sum(len(p.terms) for p in sides_of(goal)) // 12
            if self.effort < 0:
                raise Exhausted
            self._plans[goal, region] = None, fuel  # which also ends a circle
            try:
                plan = self._plan(goal, region, fuel)
            except ProofError:
                plan = None
            self._plans[goal, region] = plan, fuel
        return plan

    def all_of(self, goals: Iterable[Term], region: Region, fuel: int) -> Plan | None:
        plans = []
        for goal in goals:
            if (plan := self.plan(goal, region, fuel)) is None:
                return None
            plans.append(plan)
        return lambda scope: all(plan(scope) for plan in plans)

    def analyse(self, goal: Term, region: Region, fuel: int) -> Plan | None:
        """A plan for an inequality that has been simplified as far as it goes."""
        return self.by_logs(goal, region, fuel)

    def _plan(self, goal: Term, region: Region, fuel: int) -> Plan | None:
        if not region.points:
            return self.by_arithmetic(goal, region)
        if not region.seems(goal) or any(len(p.terms) > MAX_TERMS for p in sides_of(goal)):
            return None
        if goal.op not in (">=", ">"):
            return self._by_logic(goal, region, fuel)
        p = goal.left
        if not p.free and (bounds := rational_bounds(p, 1)) and signs.sign(bounds[0]):
            return by_contradiction(
                goal, adding(rules.Enclose(p, *bounds)), self._summing_to_absurd(goal, bounds[0])
            )
        is_algebraic = not varying(p, *TRANSCENDENTAL)
        is_given = any(set(varying(p, *TRANSCENDENTAL)) & set(inner_atoms(q)) for q in _sides(region.known))
        if (is_given or (is_algebraic and degree(p) <= (1 if varying(p, "sqrt") else 2))) and (
            plan := self.by_arithmetic(goal, region)
        ):
            return plan
        for simplify in (self._equations, self._functions, self._denominators, self._factors, self._roots):
            for plan in simplify(goal, region, fuel):
                return plan  # each gives an equivalent goal, so no other way would do better
        if (is_algebraic or len(p.terms) <= FEW_TERMS) and (direct := self.by_arithmetic(goal, region)):
            return lambda scope: direct(scope) or (self.analyse(goal, region, fuel) or direct)(scope)
        return self.analyse(goal, region, fuel) if degree(p) > 1 or not is_algebraic else None

    def _summing_to_absurd(self, goal: Term, low: Poly) -> Plan:
        return adding(rules.Combine([once(*contrary(goal)), once(goal.left - low, ">")]))

    def _by_logic(self, goal: Term, region: Region, fuel: int) -> Plan | None:
        is_algebraic = not any(varying(p, *TRANSCENDENTAL) for p in sides_of(goal))
        if is_algebraic and (direct := self.by_arithmetic(goal, region)):
            return direct
        if goal.op == "and":
            plan = self.all_of(goal.args, region, fuel)
        elif goal.op == "==":
            plan = self.all_of([compare(goal.left, ">="), compare(-goal.left, ">=")], region, fuel)
        elif goal.op == "!=":
            side = goal.left * max(region.signs(goal.left))
            if len(region.signs(goal.left)) > 1:
                return self.by_sign(goal, region, fuel, self.cause_of_sign(goal.left, region))
            plan = self.plan(compare(side, ">"), region, fuel)
            return plan and by_contradiction(goal, plan, summing([once(side, ">"), once(-side, "==")]))
        elif goal.op == "or":
            plan = self._one_of(goal.args, region, fuel)
        else:
            return None
        return plan and by_contradiction(goal, plan)

    def _one_of(self, cases: Sequence[Term], region: Region, fuel: int) -> Plan | None:
        """One case, for a scope that supposes all of them to be false."""
        arithmetical = sorted(filter(elementary.is_arithmetic, cases), key=lambda case: -case.depth)
        for case in arithmetical:
            if region.seems(case) and (plan := self.plan(case, region, fuel)):
                return plan
        for case in arithmetical:
            others = [negate(other) for other in arithmetical if other is not case]
            if plan := self.plan(case, region.knowing(*others), fuel):
                return plan
        return None

    def by_arithmetic(self, goal: Term, region: Region) -> Plan | None:
        """From what is known, the meanings of quotients and roots, and bounds on constants."""
        formulas = [*logic.members("and", negate(goal)), *region.known]
        inside = dict.fromkeys(atom for p in _sides(formulas) for atom in inner_atoms(p))
        steps: list[rules.Inference] = [rules.Define(poly(atom)) for atom in inside if atom.op in ALGEBRAIC]
        constants = [poly(atom) for atom in inside if not atom.free and atom.op in TRANSCENDENTAL]
        for digits in (4, 30) if constants else (0,):
            bounds = [rules.Enclose(c, *ends) for c in constants if (ends := rational_bounds(c, digits))]
            added = {step: logic.members("and", step.conclusion()) for step in (*steps, *bounds)}
            question = [*formulas, *(part for parts in added.values() for part in parts)]
            question += oracle.evident_bounds(question)
            advice = oracle.ask(question)
            if (core := advice.core) is not None:
                used = [adding(step) for step, parts in added.items() if any(part in core for part in parts)]
                return by_contradiction(goal, *used, self.settling(core))
            if not advice.consistent and (
                products := squares.contradiction([f for f in question if f.op in COMBINABLE])
            ):
                return by_contradiction(goal, *map(adding, added), summing(products))
        return None

    def settling(self, formulas: Sequence[Term]) -> Plan:
        return lambda scope: self.arithmetic.settle(scope, formulas)

    def by_cases(self, goal: Term, region: Region, fuel: int, *cases: Term) -> Plan | None:
        """The goal where the first case holds, where only the second does, and so on, and where none does."""
        if not cases:
            return self.plan(goal, region, fuel)
        case, *others = cases
        if case is TRUE or case in region.known:
            return self.plan(goal, region, fuel)
        if case is FALSE or negate(case) in region.known:
            return self.by_cases(goal, region, fuel, *others)
        inside = self.plan(goal, region.knowing(case), fuel)
        outside = inside and self.by_cases(goal, region.knowing(negate(case)), fuel, *others)
        if inside is None or outside is None:
            return None
        return by_contradiction(goal, by_contradiction(negate(case), inside), outside)

    def by_sign(self, goal: Term, region: Region, fuel: int, u: Poly) -> Plan | None:
        """The goal where u is positive, negative and 0."""
        return self.by_cases(goal, region, fuel, compare(u, ">"), compare(-u, ">"))

    # If one of the next five applies, it yields a plan or None. Only the first that is yielded counts.

    def _equations(self, goal: Term, region: Region, fuel: int) -> Iterator[Plan | None]:
        options = [(x, value, region) for x, value in region.solved if x in parameters(goal.left)]
        for fact in region.facts if not options else ():
            if fact.op == "==" or (
                fact.op == ">=" and all(not point.sign(fact.left) for point in region.points)
            ):
                equation = elementary.numerator(fact.left)
                for x in reversed(parameters(equation)):
                    form = elementary.linear(equation, x)
                    if form and x in parameters(goal.left) and 0 not in region.signs(form[0]):
                        value = -form[1] * atoms.inverse(form[0])
                        options.append((x, value, region.solving(x, value)))
        if options:
            x, value, simpler = min(options, key=lambda option: (option[1].depth, len(option[1].terms)))
            equal = self.by_arithmetic(compare(poly(x) - value, "=="), region)
            yield equal and self._rewritten(goal, simpler, fuel, x, value, equal)

    def _functions(self, goal: Term, region: Region, fuel: int) -> Iterator[Plan | None]:
        """From the inside out, settle each function's case, and put its argument in lowest terms."""
        for atom in inner_atoms(goal.left):
            if atom.op == "indicator":
                yield self._indicator(goal, region, fuel, atom)
            if atom.op not in ("abs", "power", "ln", "inverse", "exp", "sqrt"):
                continue
            u = atom.args[0]
            found = region.signs(u)
            # A log or a root may do without its case of 0, if it is continuous there.
            if atom.op != "exp" and len(found - {0} if atom.op in ("ln", "sqrt") else found) > 1:
                yield self.by_sign(goal, region, fuel, self.cause_of_sign(u, region))
            if atom.op == "power" and u == ZERO and len(region.signs(atom.exponent)) > 1:
                yield self.by_sign(goal, region, fuel, atom.exponent)
            if atom.op != "exp" and found == {0} and u != ZERO:
                yield self._with_argument(goal, region, fuel, atom, ZERO)
            simpler = elementary.cancelled(u) if atom.op == "exp" else elementary.lowest_terms(u)
            if any(a.op == "inverse" for a in u.atoms) and simpler != u and atom.op in ("ln", "exp"):
                yield self._with_argument(goal, region, fuel, atom, simpler)
            if meaning := _meaning(atom, region):
                condition, value = meaning
                holds = self.plan(condition, region, fuel)
                defined = adding(rules.Define(poly(atom)))
                equation = compare(poly(atom) - value, "==")
                equal = holds and by_contradiction(
                    equation, holds, defined, self._meaning_is_used(atom, condition, equation)
                )
                yield equal and self._rewritten(goal, region, fuel, atom, value, equal)

    def _meaning_is_used(self, atom: Term, condition: Term, equation: Term) -> Plan:
        formulas = [definitions.meaning(atom), condition, negate(equation)]
        return self.settling([f for f in formulas if f is not TRUE])

    def cause_of_sign(self, u: Poly, region: Region) -> Poly:
        """A simple term whose sign changes where that of u does."""
        unsettled = [f for f, _ in factors(elementary.numerator(u)) if len(region.signs(f)) > 1]
        factor = min(unsettled, key=lambda f: (f.depth, len(f.terms)), default=u)
        if varying(factor, *TRANSCENDENTAL, "sqrt") or degree(factor) > 1:
            if not region.signs(factor) >= {1, -1}:  # then it is 0 at an edge of the region
                zeros = [point for point in region.points if not point.sign(factor)]
                edges = [f.left for f in region.facts if f.op == ">=" and region.signs(f.left) == {0, 1}]
                return min(edges, key=lambda edge: sum(point.sign(edge) for point in zeros), default=factor)
            for x in reversed(parameters(factor)):
                for root in elementary.roots(factor, x):
                    if len(region.signs(poly(x) - root)) > 1:
                        return poly(x) - root
        return factor

    def _indicator(self, goal: Term, region: Region, fuel: int, atom: Term) -> Plan | None:
        for case, value in ((atom.condition, ONE), (negate(atom.condition), ZERO)):
            if case in region.known or (elementary.is_arithmetic(case) and region.seems(case)):
                holds = self.plan(case, region, fuel)
                if holds is not None:
                    equal = by_contradiction(
                        compare(poly(atom) - value, "=="), holds, adding(rules.Define(poly(atom)))
                    )
                    return self._rewritten(goal, region, fuel, atom, value, equal)
        return self.by_cases(goal, region, fuel, atom.condition)

    def _with_argument(self, goal: Term, region: Region, fuel: int, atom: Term, new: Poly) -> Plan | None:
        old = atom.args[0]
        v = rules.placeholder(old, new)
        term = elementary.applied(atom, poly(v), *atom.args[1:])
        value = substitute(term, {v: new})
        same = self.plan(compare(old - new, "=="), region, 0)
        if same is None or substitute(term, {v: old}) != poly(atom):
            return None
        replaced = adding(rules.Congruence((old, new), v, term))
        equal = by_contradiction(compare(poly(atom) - value, "=="), same, replaced)
        return self._rewritten(goal, region, fuel, atom, value, equal)

    def _rewritten(
        self, goal: Term, region: Region, fuel: int, atom: Term, value: Poly, equal: Plan
    ) -> Plan | None:
        """The goal with a value for an atom. `equal` shows that they are equal."""
        p, v = goal.left, rules.placeholder(poly(atom), value)
        term = elementary.substituted(p, atom, poly(v))
        before, after = substitute(term, {v: poly(atom)}), substitute(term, {v: value})
        rest = self.all_of([compare(after, goal.op), compare(p - before, ">=")], region, fuel)
        parts = [
            once(*contrary(goal)),
            once(p - before, ">="),
            once(before - after, "=="),
            once(after, goal.op),
        ]
        replaced = adding(rules.Congruence((poly(atom), value), v, term))
        return rest and by_contradiction(goal, equal, replaced, rest, summing(parts))

    def _denominators(self, goal: Term, region: Region, fuel: int) -> Iterator[Plan | None]:
        cleared = elementary.Cleared(goal.left)
        if not cleared.multiples:
            return
        sides = [max(region.signs(u)) for u in cleared.denominators]
        positives = [(u * side, ">") for u, side in zip(cleared.denominators, sides, strict=True)]
        side = math.prod(sides)
        radicands = [compare(atom.argument, ">=") for atom in cleared.multiples if atom.op == "sqrt"]
        needs = [compare(cleared.numerator * side, goal.op), *(compare(*u) for u in positives), *radicands]
        needs += [compare(atom.argument, "!=") for atom in cleared.multiples if atom.op == "inverse"]
        rest = self.all_of(needs, region, fuel) if side else None
        parts = [Product(ONE, [contrary(goal), *positives]), once(cleared.numerator * side, goal.op)]
        parts += [
            Product(m * side, [(elementary.zero_of(atom), "==")]) for atom, m in cleared.multiples.items()
        ]
        meanings = [adding(rules.Define(poly(atom))) for atom in cleared.multiples]
        yield rest and by_contradiction(goal, rest, *meanings, summing(parts))

    def _factors(self, goal: Term, region: Region, fuel: int) -> Iterator[Plan | None]:
        p, powers = goal.left, factors(goal.left)
        if sum(e for _, e in powers) < 2:
            return
        for zero in (f for f, _ in powers if region.signs(f) == {0}):
            vanishes = self.plan(compare(zero, "=="), region, fuel)
            parts = [once(*contrary(goal)), Product(division(p, zero)[0], [(zero, "==")])]
            yield vanishes and by_contradiction(goal, vanishes, summing(parts))
        is_strict = goal.op == ">"
        signed = [(f, e) for f, e in powers for e in [e if is_strict else e % 2] if e]
        if any(region.signs(f) >= {1, -1} for f, _ in signed):
            vanishing = [f for f, _ in powers if region.signs(f) in ({0, 1}, {0, -1})]
            cause = self.cause_of_sign(vanishing[0] if vanishing else multiply(f for f, _ in signed), region)
            yield self.by_sign(goal, region, fuel, cause)
            return
        sides = [f * (-1 if -1 in region.signs(f) else 1) for f, e in signed for _ in range(e)]
        square = ONE if is_strict else multiply(f ** (e // 2) for f, e in powers)
        product = Product(ONE, [(f, goal.op) for f in sides], square)
        m, c = next(iter(p.terms.items()))
        scale = poly(c / product.value().terms[m])
        rest = self.all_of([compare(f, goal.op) for f in sides], region, fuel)
        yield rest and by_contradiction(
            goal, rest, summing([once(*contrary(goal)), product._replace(multiplier=scale)])
        )

    def _roots(self, goal: Term, region: Region, fuel: int) -> Iterator[Plan | None]:
        """a >= b from a^2 >= b^2, where a root is a factor of one side and not in the other."""
        p = goal.left
        if varying(p, *TRANSCENDENTAL):
            return
        options = []
        for root in (atom for atom in p.atoms if atom.op == "sqrt" and atom.free):
            part = p.by_power(root)[1] * poly(root)
            options += [(a, b) for a, b in ((part, p - part), (p - part, part)) if -1 not in region.signs(a)]
        for positive, rest in options:
            if 1 not in region.signs(rest):
                squared = positive * positive - rest * rest
                needs = self.all_of([compare(positive, ">="), compare(squared, goal.op)], region, fuel)
                parts = [
                    Product(ONE, [contrary(goal)] * 2),
                    Product(poly(2), [contrary(goal), (positive, ">=")]),
                ]
                yield needs and by_contradiction(goal, needs, summing([*parts, once(squared, goal.op)]))
        for _, rest in options[:1]:
            if region.signs(rest) >= {1, -1}:
                yield self.by_cases(goal, region, fuel, compare(rest, ">="))

    def by_logs(self, goal: Term, region: Region, fuel: int) -> Plan | None:
        """a >= b, for two positive products with exponentials in them, from ln(a) >= ln(b)."""
        p = goal.left
        groups = elementary.grouped(
            p, (atom for atom in p.atoms if atom.op == "exp" and (atom.free or not p.free))
        )
        if len(groups) != 2 or any(varying(c, *TRANSCENDENTAL) for c in groups.values()):
            return None
        a, b = (c * from_monomial(m) for m, c in groups.items())
        a, b = (a, -b) if region.signs(a) == {1} else (b, -a)
        logs = compare(atoms.ln(a, nonzero=True) - atoms.ln(b, nonzero=True), goal.op)
        needs = [compare(a, ">"), compare(b, ">"), logs]
        rest = self.all_of(needs, region, fuel) if all(map(region.seems, needs)) else None

        def compare_logs(scope: Scope) -> bool:
            line = scope.add(
                rules.apply(rules.fact("logarithm_increases"), 1, {"x": lambda: a, "y": lambda: b}, "fact")
            )
            return self.arithmetic.settle(
                scope, [line.formula, negate(goal), *(f for f in needs if f is not TRUE)]
            )

        return rest and by_contradiction(goal, rest, compare_logs)


def summing(parts: Iterable[Product]) -> Plan:
    return adding(rules.Combine([part for part in parts if part.value() != ZERO]))


def _meaning(atom: Term, region: Region) -> tuple[Term, Poly] | None:
    """A condition that seems to hold, and a simpler term that the atom equals under it."""
    u = atom.args[0]
    side = max(region.signs(u), default=1)
    if atom.op == "power" and u == ZERO:
        is_positive = region.signs(atom.exponent) == {1}
        return (compare(atom.exponent, ">"), ZERO) if is_positive else (compare(atom.exponent, "=="), ONE)
    if atom.op == "abs":
        return compare(u * side, ">"), u * side
    if atom.op == "power" and side > 0:
        return compare(u, ">"), atoms.exp(atom.exponent * atoms.ln(u, nonzero=True))
    if atom.op == "exp" and u.atom is not None and u.atom.op == "ln":
        return compare(u.atom.argument, ">"), u.atom.argument
    return None


def _sides(formulas: Iterable[Term]) -> list[Poly]:
    return [p for formula in formulas for p in sides_of(formula)]


def degree(p: Poly) -> int:
    return max(
        (sum(abs(e) + (atom.op in ALGEBRAIC) for atom, e in m if atom.free) for m in p.terms), default=0
    )
