"""From formulas that Z3 finds contradictory to steps that the kernel accepts.

Disjunctions are split into cases. Comparisons are combined by linear programming, and where that fails, an
atom that occurs linearly is eliminated as by Fourier and Motzkin, after splitting on its coefficients' signs.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

from exactsearch.kernel.normalize import logic, signs
from exactsearch.kernel.normalize.logic import FALSE, TRUE, compare, negate
from exactsearch.kernel.normalize.terms import ONE, ZERO, Poly, Term, poly
from exactsearch.kernel.proof import rules
from exactsearch.kernel.proof.rules import COMBINABLE, Product
from exactsearch.kernel.proof.scope import Scope
from exactsearch.prover import oracle, squares
from exactsearch.prover.products import Programme, factors

MAX_COLUMNS = 15_000
FEW = 8  # so many comparisons are added up before Z3 is asked which of them matter

Tactic = Callable[[Scope], bool]


def have(scope: Scope, goal: Term, refute: Tactic) -> bool:
    """Prove a goal by contradiction, and add it to the scope."""
    if goal is TRUE or goal in scope.known or scope.contradiction:
        return True
    inner = rules.suppose(scope, goal)
    if not (inner.contradiction or refute(inner)):
        return False
    scope.add(rules.infer(inner, rules.Have(goal)))
    return True


def split(scope: Scope, case: Term, refute: Callable[[Scope, list[Term]], bool]) -> bool:
    """Refute the scope with the case true and then false. `refute` is told what each adds."""
    before = len(scope.known)

    def branch(inner: Scope) -> bool:
        return bool(inner.contradiction) or refute(inner, list(inner.known)[before:])

    return have(scope, negate(case), branch) and branch(scope)


def open_cases(scope: Scope, formula: Term) -> list[Term]:
    """The cases of a disjunction or of `!=` that are still possible; none if one is known."""
    if formula.op == "!=":
        formula = logic.either(compare(formula.left, ">"), compare(-formula.left, ">"))
    cases = logic.members("or", formula)
    if any(all(part in scope.known for part in logic.members("and", case)) for case in cases):
        return []
    return [case for case in cases if scope.against(case) is None]


class _TooHard(Exception):
    """A contradiction has had its share of linear programming."""


class Arithmetic:
    def __init__(self, tick: Callable[[], None]) -> None:
        self.tick = tick
        self.columns = 0  # in all the programmes of one call of `settle`

    def settle(self, scope: Scope, formulas: Sequence[Term], roundings: int = 0) -> bool:
        """Reach a contradiction from these formulas, which the scope knows or which are evident."""
        self.columns = 0
        try:
            return self._settle(scope, formulas, roundings)
        except _TooHard:
            return False

    def _settle(self, scope: Scope, formulas: Sequence[Term], roundings: int) -> bool:
        self.tick()
        if scope.contradiction:
            return True
        active = [f for formula in formulas for f in resolved(scope, formula)]
        are_few = 0 < len(active) <= FEW and all(f.op in COMBINABLE for f in active)
        if are_few and self._by_combining(scope, Programme(active)):
            return True
        advice = oracle.ask(active + oracle.evident_bounds(active), model=roundings > 0)
        if advice.consistent:
            if not advice.fractional:
                return False
            atom, value = advice.fractional[0]
            below = compare(math.floor(value) - poly(atom), ">=")
            return split(scope, below, lambda inner, new: self._settle(inner, active + new, roundings - 1))
        core = active + oracle.evident_bounds(active) if advice.core is None else advice.core
        literals = [f for f in core if f.op in COMBINABLE]
        clauses = [f for f in core if f.op in ("or", "!=")]
        if self._by_combining(scope, Programme(literals)):
            return True
        if advice.core is not None and len(core) > 2:
            core = oracle.smallest(core)
            literals, clauses = [f for f in literals if f in core], [f for f in clauses if f in core]
        if not clauses:
            return self.algebra(scope, literals, 0)
        case = min((open_cases(scope, f) for f in clauses), key=len)[0]
        return split(scope, case, lambda inner, new: self._settle(inner, core + new, roundings))

    def _by_programme(self, scope: Scope, programme: Programme, effort: int) -> bool:
        """Solve it at each effort that has not been tried, up to this one."""
        while programme.effort < effort:
            self.tick()
            programme.widen()
            if self._by_combining(scope, programme):
                return True
        return False

    def _by_combining(self, scope: Scope, programme: Programme) -> bool:
        self.columns += len(programme.columns)
        if self.columns > MAX_COLUMNS:
            raise _TooHard
        if (products := programme.solve()) is not None:
            scope.add(rules.combine(scope, _without_slack(scope, products)))
        return scope.contradiction is not None

    def algebra(self, scope: Scope, literals: Sequence[Term], depth: int) -> bool:
        """Reach a contradiction from comparisons alone."""
        if scope.contradiction:
            return True
        if depth > 24:
            return False
        literals = _with_equations(scope, literals)
        programme = Programme(literals)
        if self._by_programme(scope, programme, 2 if len(literals) <= 6 else 1):
            return True
        choice = _easiest_atom(literals)
        if choice is not None and self._eliminate(scope, literals, *choice, depth):
            return True
        if self._by_programme(scope, programme, 3) or (depth == 0 and by_squares(scope, literals)):
            return True
        for factor in (f for x in literals for f in _odd_factors(x.left)):
            if not _sign(scope, factor) and compare(factor, "==") not in scope.known:
                return self._on_sign(scope, literals, factor, depth)
        return False

    def _again(self, scope: Scope, literals: Sequence[Term], depth: int, keep: Sequence[Term] = ()) -> bool:
        if scope.contradiction:
            return True
        literals = [x for x in dict.fromkeys(literals) if x.op in COMBINABLE]
        advice = oracle.ask(literals)
        if advice.consistent:
            return False
        core = literals if advice.core is None else oracle.smallest(advice.core)
        return self.algebra(scope, list(dict.fromkeys([*core, *keep])), depth + 1)

    def _on_sign(self, scope: Scope, literals: Sequence[Term], p: Poly, depth: int) -> bool:
        """Go on in each of the cases p > 0, p < 0 and p == 0 that the literals in p's atoms allow."""
        nearby = [x for x in literals if set(x.left.atoms) <= set(p.atoms)]

        def case(inner: Scope, new: list[Term]) -> bool:
            if _sign(inner, p):
                return self._again(inner, [*literals, *new], depth, new[:1])
            if (core := oracle.ask([*nearby, *new]).core) is not None:
                return self.algebra(inner, [x for x in core if x.op in COMBINABLE], depth + 1)
            if inner.against(compare(-p, ">")) is None and compare(-p, ">") is not FALSE:
                return split(inner, compare(-p, ">"), case)
            zero = compare(p, "==")
            return have(inner, zero, lambda _: False) and self._again(inner, [*literals, zero], depth, [zero])

        return split(scope, compare(p, ">"), case)

    def _eliminate(
        self, scope: Scope, literals: Sequence[Term], atom: Term, involved: list[Term], depth: int
    ) -> bool:
        rest = [x for x in literals if atom not in x.left.atoms]
        own = []  # the atom's evident sign, as a literal
        if signs.atom_sign(atom):
            own.append(logic.unreduced(poly(atom), ">" if signs.is_positive(atom) else ">="))
        sides: dict[Term, int] = {}
        for x in involved:
            slope = _slope(x, atom)
            if compare(slope, "==") in scope.known:
                flat = _derive(scope, [_once(x), Product(-poly(atom), [(slope, "==")])])
                return self._again(scope, [flat, *(y for y in literals if y is not x)], depth)
            sides[x] = _sign(scope, slope)
            if not sides[x]:
                return self._on_sign(scope, literals, slope, depth)
        if involved[0].op == "==":
            others = [x for x in literals if x is not involved[0] and x not in rest] + own
            new = [_substituted(scope, x, involved[0], atom, sides[involved[0]]) for x in others]
        else:
            sides |= dict.fromkeys(own, 1)
            pairs = [(x, y) for x in sides for y in sides if sides[x] > 0 > sides[y]]
            new = [
                _derive(scope, [_times(x, -_slope(y, atom)), _times(y, _slope(x, atom))]) for x, y in pairs
            ]
        slopes = [compare(_slope(x, atom) * side, ">") for x, side in sides.items()]
        return self._again(scope, rest + new + slopes, depth)


def by_squares(scope: Scope, literals: Sequence[Term]) -> bool:
    if (products := squares.contradiction(literals)) is not None:
        scope.add(rules.combine(scope, products))
    return scope.contradiction is not None


def resolved(scope: Scope, formula: Term) -> list[Term]:
    """What stands for a formula once the scope has decided some of its cases."""
    if formula.op == "and":
        return [f for part in formula.args for f in resolved(scope, part)]
    if formula.op not in ("or", "!=") or open_cases(scope, formula):
        return [formula]
    cases = formula.args if formula.op == "or" else (compare(formula.left, ">"), compare(-formula.left, ">"))
    for case in cases:
        if case is not TRUE and all(part in scope.known for part in logic.members("and", case)):
            return resolved(scope, case)
    return []


def _without_slack(scope: Scope, products: list[Product]) -> list[Product]:
    """Leave out the evident terms, if the kernel sees the contradiction without them."""
    short = [p for p in products if p.factors or p.square != ONE]
    return short if rules.combine(scope, short).formula is FALSE else products


def _with_equations(scope: Scope, literals: Sequence[Term]) -> list[Term]:
    """Join p >= 0 and -p >= 0 into an equation, which any term may multiply."""
    joined = []
    weak = {x.left for x in literals if x.op == ">="}
    for x in literals:
        p = x.left
        equation = compare(p, "==")
        pinched = x.op == ">=" and equation.op == "==" and (-p in weak or signs.sign(-p))
        joined.append(equation if pinched and have(scope, equation, lambda _: False) else x)
    return list(dict.fromkeys(joined))


def _slope(literal: Term, atom: Term) -> Poly:
    return literal.left.by_power(atom)[1]


def _sign(scope: Scope, p: Poly) -> int:
    """1 or -1 if p is known to be positive or negative, and otherwise 0."""
    for side in (1, -1):
        formula = compare(p * side, ">")
        if formula is TRUE or formula in scope.known:
            return side
    return 0


def _odd_factors(p: Poly) -> list[Poly]:
    powers = factors(p)
    return [factor for factor, exponent in powers if exponent % 2] if len(powers) > 1 else []


def _easiest_atom(literals: Sequence[Term]) -> tuple[Term, list[Term]] | None:
    """An atom to eliminate, with one equation that is linear in it, or else all the literals that have it."""
    options = []
    for atom in oracle.unknowns(literals):
        rows = {x: x.left.by_power(atom) for x in literals if atom in x.left.atoms}
        linear = [x for x in rows if max(rows[x]) == 1]
        choices = [[x] for x in linear if x.op == "=="]
        if not choices and len(linear) == len(rows):
            choices = [linear]
        for involved in choices:
            slopes = [rows[x][1] for x in involved]
            unsigned = sum(signs.POSITIVE not in (signs.sign(s), signs.sign(-s)) for s in slopes)
            solvable = involved[0].op == "==" and (atom.op == "inverse" or not unsigned)
            cost = (
                not solvable,
                unsigned,
                not atom.free,
                -atom.depth,
                sum(len(s.terms) for s in slopes),
                atom.key,
            )
            options.append((cost, atom, involved))
    return min(options, key=lambda option: option[0])[1:] if options else None


def _once(literal: Term) -> Product:
    return Product(ONE, [(literal.left, literal.op)])


def _times(literal: Term, positive: Poly, power: int = 1) -> Product:
    """A literal times a power of a polynomial that is known to be positive."""
    if signs.sign(positive) == signs.POSITIVE:
        return _once(literal)._replace(multiplier=positive**power)
    return Product(ONE, [(literal.left, literal.op), *[(positive, ">")] * power])


def _derive(scope: Scope, products: list[Product]) -> Term:
    line = scope.add(rules.combine(scope, products))
    return oracle.raw(*rules.Combine(products).total()) if line.formula is TRUE else line.formula


def _substituted(scope: Scope, literal: Term, equation: Term, atom: Term, side: int) -> Term:
    """Pseudo-division: a power of the equation's slope times the literal, less a multiple of the equation."""
    divisor, slope = equation.left * side, _slope(equation, atom) * side
    remainder, multiple, power = literal.left, ZERO, 0
    while (degree := max(rows := remainder.by_power(atom), default=0)) > 0:
        step = rows[degree] * poly(atom) ** (degree - 1)
        remainder, multiple, power = remainder * slope - step * divisor, multiple * slope + step, power + 1
    return _derive(scope, [_times(literal, slope, power), Product(-multiple, [(divisor, "==")])])
