"""Arithmetic in which a long polynomial, such as a covariance, is one unknown.

The kernel has no rule that names a number. So the contradiction is found in a scope of its own, and its steps
are then taken again with each unknown written out.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial

from exactsearch.budget import check_time
from exactsearch.kernel.normalize import logic, sets, signs
from exactsearch.kernel.normalize.logic import FALSE, TRUE, compare
from exactsearch.kernel.normalize.terms import ONE, ZERO, Poly, Term, add_up, from_monomial, multiply, poly
from exactsearch.kernel.proof import rules
from exactsearch.kernel.proof.rules import Product
from exactsearch.kernel.proof.scope import Line, Refutation, Scope, Supposed
from exactsearch.prover import oracle
from exactsearch.prover.arithmetic import Arithmetic, have
from exactsearch.prover.expectations.identities import both_ways
from exactsearch.prover.rewriting import substitute_in

# Each formula, which may be in the unknowns, with the way to add it to the scope.
Facts = Mapping[Term, Callable[[], object]]


def _at(x: Poly, values: Mapping[Term, Poly]) -> Poly:
    """With values for some atoms, where they stand outside any function."""
    return add_up(
        multiply(values[atom] ** e if atom in values else from_monomial([(atom, e)]) for atom, e in m) * c
        for m, c in x.terms.items()
    )


def _formula_at(formula: Term, values: Mapping[Term, Poly]) -> Term:
    if formula.op in ("and", "or"):
        connect = logic.both if formula.op == "and" else logic.either
        return connect(*(_formula_at(part, values) for part in formula.args))
    return compare(_at(formula.left, values), formula.op) if formula.op in logic.RELATIONS else formula


class Abbreviations:
    def __init__(self) -> None:
        self._meanings: dict[Term, Poly] = {}  # of the unknowns
        self._values: dict[Term, Poly] = {}  # of the atoms that these take the place of

    def name(self, atom: Term, less: Poly) -> None:
        """The atom, less a term in others that are not named later, becomes one unknown."""
        if atom not in self._values and not signs.is_positive(atom):
            z = sets.variable(sets.interval())
            self._meanings[z], self._values[atom] = poly(atom) - less, poly(z) + self.short(less)

    def short(self, x: Poly) -> Poly:
        return _at(x, self._values)

    def refute(self, scope: Scope, attempts: Iterable[Facts]) -> bool:
        """From the first of these that is enough, unless an earlier one is too hard to decide."""
        for facts in attempts:
            own = Scope()
            sources = {own.add(Line(_formula_at(x, self._values), Supposed(()))): x for x in facts}
            formulas = self._solved(own, [x for line in sources for x in logic.members("and", line.formula)])
            if own.contradiction is None:
                advice = oracle.ask_briefly(formulas + oracle.evident_bounds(formulas))
                if advice.consistent:
                    continue
                if advice.core is None or not Arithmetic(check_time).settle(
                    own, oracle.smallest(advice.core)
                ):
                    return False
            found = Refutation(own.start, own.contradiction) if own.contradiction else None
            needed = [sources[line] for line in found.lines() if line in sources] if found else []
            return (
                found is not None
                and all(x in scope.known or facts[x]() for x in needed)
                and self._repeat(found, scope)
            )
        return False

    def _solved(self, own: Scope, formulas: list[Term]) -> list[Term]:
        """Each equation that gives an unknown's value is used up: first those for a sum, and the shortest."""
        used: list[Term] = []
        while own.contradiction is None:
            solutions = [
                (x, atom, poly(atom) - x.left * (1 / slope))
                for x in formulas
                for atom in (x.left.atoms if x.op == "==" else ())
                if set(rows := x.left.by_power(atom)) <= {0, 1} and (slope := rows[1].constant)
                if atom in self._meanings or (atom.bound and self._meanings.keys().isdisjoint(x.left.atoms))
            ]
            if not solutions:
                break
            equation, atom, value = min(solutions, key=lambda x: (not x[1].bound, len(x[2].terms)))
            both_ways(own, poly(atom) - value)
            others = [x for x in formulas if x is not equation]
            formulas = [
                substitute_in(own, x, {atom: value}) if x.op in logic.RELATIONS else x for x in others
            ]
            if atom in oracle.unknowns([*formulas, *used]) or signs.atom_sign(atom):
                used.append(equation)  # it is still wanted, as in a disjunction
        return [x for x in (*formulas, *used) if x is not TRUE]

    def _repeat(self, refutation: Refutation, scope: Scope) -> bool:
        for line in refutation.lines():
            step, formula = line.step, _formula_at(line.formula, self._meanings)
            reasons = [_formula_at(used.formula, self._meanings) for used in line.uses]
            if scope.contradiction:
                break
            if line.refutation and not have(scope, formula, partial(self._repeat, line.refutation)):
                return False
            if isinstance(step, rules.Combine):
                for side, _ in (x for each in step.products for x in each.factors if compare(*x) is TRUE):
                    self._combine(scope, [Product(side, [])])
                reasons = [self._combine(scope, step.products)]
                if line.formula is FALSE and signs.sign(slack := -step.total()[0]):
                    reasons.append(self._combine(scope, [Product(slack, [])]))
            parts = logic.members("and", formula)
            if not all(have(scope, part, partial(_by_arithmetic, reasons)) for part in parts):
                return False
        return scope.contradiction is not None

    def _combine(self, scope: Scope, products: Sequence[Product]) -> Term:
        """An even power of an unknown is evidently not negative; written out, it must stand as a square."""
        written = []
        for multiplier, factors, square in products:
            sides = [(_at(side, self._meanings), relation) for side, relation in factors]
            zeros = [side for side, relation in sides if relation == "=="]
            for zero in zeros:
                both_ways(scope, zero)
            rows = {ONE: multiplier} if zeros else {}
            for m, c in multiplier.terms.items() if not rows else ():
                root = from_monomial((atom, e // 2) for atom, e in m if atom in self._meanings)
                rest = from_monomial((x for x in m if x[0] not in self._meanings), c)
                rows[root] = rows.get(root, ZERO) + rest
            for root, rest in rows.items():
                written.append(Product(_at(rest, self._meanings), sides, _at(root * square, self._meanings)))
        return scope.add(rules.combine(scope, written)).formula


def _by_arithmetic(known: Sequence[Term], scope: Scope) -> bool:
    return Arithmetic(check_time).settle(scope, [*known, *(line.formula for line in scope.supposed)])
