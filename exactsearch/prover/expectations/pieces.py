"""The sign of a term at one outcome, piece by piece where the term has tests or absolute values."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from exactsearch.export.entropies import is_entropy
from exactsearch.kernel.normalize import atoms, logic, sets, signs
from exactsearch.kernel.normalize.logic import compare
from exactsearch.kernel.normalize.substitution import substitute
from exactsearch.kernel.normalize.terms import ONE, ZERO, Poly, Term, add_up, from_monomial, poly
from exactsearch.kernel.proof import rules
from exactsearch.kernel.proof.rules import Product
from exactsearch.kernel.proof.scope import Scope
from exactsearch.prover import calculus, oracle
from exactsearch.prover.arithmetic import Arithmetic, have, split
from exactsearch.prover.expectations import cells
from exactsearch.prover.expectations.estimates import seems_true
from exactsearch.prover.expectations.identities import (
    by_arithmetic,
    losses,
    own_formulas,
    within,
)
from exactsearch.prover.expectations.independence import independences
from exactsearch.prover.expectations.laws import Few, at_each_value, few_values
from exactsearch.prover.expectations.means import means
from exactsearch.prover.expectations.moments import is_about_means
from exactsearch.prover.expectations.sure import Sure
from exactsearch.prover.guide.replacing import exponent_of
from exactsearch.prover.pool import Pool, Search, atoms_within, is_quantified, parts, subterms
from exactsearch.prover.products import division, quotient
from exactsearch.prover.rewriting import Reason, citing, prove_sign, renamed, renaming
from exactsearch.prover.summing import monomial

# Refutes a scope, given the form that a positive excess has there, and the conditions for that.
Piece = Callable[[Scope, Poly, list[Term]], bool]


class Outcome:
    """A scope which supposes that a weight times a term is negative at some outcomes. The weight is 1, or
    their chance.
    """

    def __init__(self, pool: Pool, outcomes: Sequence[Term], weight: Poly, term: Poly) -> None:
        self.pool, (self.indices, self.values) = pool, renaming(pool.scope, outcomes)
        weight, self.term = renamed(weight, self.values), renamed(term, self.values)
        self.whole = weight * self.term
        self.scope = rules.suppose(pool.scope, compare(self.whole, ">="), self.indices)
        supposed, unsigned = Product(ONE, [(-self.whole, ">")]), Product(weight, [(self.term, ">=")])
        have(self.scope, compare(-self.term, ">"), partial(_contradicted, [supposed, unsigned]))
        vanishing = Product(self.term, [(weight, "==")])
        have(self.scope, compare(weight, "!="), partial(_contradicted, [supposed, vanishing]))
        for factor in map(poly, weight.atoms if len(weight.terms) == 1 < len(weight.atoms) else ()):
            products = [supposed, Product(division(weight, factor)[0] * self.term, [(factor, "==")])]
            have(self.scope, compare(factor, "!="), partial(_contradicted, products))
        self._sure: list[Term] = []
        self._idle = [compare(x, ">") for x in (-self.whole, -self.term)]
        for formula in (x for x in pool.hypotheses if x.op == "all" and x in pool.scope.known):
            if formula.bound[0].domain is outcomes[0].domain and not any(independences([formula])):
                for w in outcomes:
                    self.scope.add(rules.instance(formula, self.values[w]))

    def suppose(self, sure: Sure) -> None:
        for index in self.indices:
            self._suppose_at(sure, index)

    def _suppose_at(self, sure: Sure, index: Term) -> None:
        lines = [rules.instance(sure.surely, sets.value_of(index))]
        lines += map(rules.define, substitute(sure.hit, {sure.groups.w: sets.value_of(index)}).atoms)

        def refute(scope: Scope) -> bool:
            for line in lines:
                scope.add(line)
            return by_arithmetic(within(self.pool, scope))

        self._sure.append(sure.event_at(index))
        have(self.scope, self._sure[-1], refute)

    def sum_up(self, variables: Sequence[Term], term: Poly) -> None:
        prove_sign(within(self.pool, self.scope), variables, renamed(term, self.values), ">=", [])

    def cite(self, reason: Reason) -> None:
        self.scope.add(reason(self.values))

    def conclude(self) -> bool:
        """Add to the pool that the sum over the outcomes is not negative."""
        known = [f for f in own_formulas(self.scope) if f not in self._idle and not _is_idle(f, self.scope)]
        excess = -self.term
        is_curved = any(atom.op in ("exp", "ln") and atom.free for atom in excess.atoms)
        for formula in [f for f in (*known, *self.pool.hypotheses) if f in self.scope.known]:
            is_assumed = formula not in known or formula in self._sure
            if formula.op == "==" or (is_curved and formula.op == ">=" and is_assumed):
                excess = _reduced(self.scope, excess, formula)
        excess = _by_a_chord(self.scope, excess) if is_curved else excess
        if not _by_pieces(self.pool, excess, known, self.scope):
            return False
        self.pool.add(rules.termwise(self.scope, self.indices, self.whole, ">="))
        return True


def _reduced(scope: Scope, excess: Poly, known: Term) -> Poly:
    """Add that a positive number stays so, with a mean in it replaced by its known value or bound."""
    gap = known.left
    for m, c in gap.terms.items():
        if any(atom.op == "sum" and e == 1 and len(gap.by_power(atom)[1].terms) == 1 for atom, e in m):
            found = ((quotient(other, m), k) for other, k in excess.terms.items())
            multiple = add_up(from_monomial(u, -k / c) for u, k in found if u is not None)
            if known.op == "==" or signs.sign(multiple):
                products = [Product(ONE, [(excess, ">")]), Product(multiple, [(gap, known.op)])]
                scope.add(rules.combine(scope, products))
                return excess + multiple * gap
    return excess


def _by_a_chord(scope: Scope, excess: Poly) -> Poly:
    """The same with a chord for an exponential of a bounded variable, in which the rest is linear."""
    for x in dict.fromkeys(x for m in excess.terms for x in exponent_of(m).atoms if x.op == "entry"):
        ends = {bound.side: bound.value for bound in signs.bounds(x)}
        curved, rest = excess.split(partial(_is_function_of, x))
        if len(ends) < 2 or len(curved.terms) != 1 or max(rest.by_power(x), default=0) > 1:
            continue
        rows, a, b = exponent_of(monomial(curved)).by_power(x), ends[1], ends[-1]
        s = rows.get(1, ZERO)
        scale = curved * atoms.exp(-s * poly(x))
        if x in subterms(scale) or not signs.sign(scale) or signs.sign(b - a) != signs.POSITIVE:
            continue
        gap = (
            (b - poly(x)) * atoms.exp(s * a)
            + (poly(x) - a) * atoms.exp(s * b)
            - (b - a) * atoms.exp(s * poly(x))
        )
        scope.add(citing("exponential_chord", s=s, a=a, b=b, x=poly(x))({}))
        if compare(gap, ">=") in scope.known:
            scope.add(rules.combine(scope, [Product(b - a, [(excess, ">")]), Product(scale, [(gap, ">=")])]))
            return excess * (b - a) + scale * gap
    return excess


def _is_function_of(x: Term, atom: Term) -> bool:
    return atom is not x and x in subterms(atom)


def _is_idle(formula: Term, scope: Scope) -> bool:
    """Whether it is a disjunction of which one case is known."""
    return formula.op == "or" and any(case in scope.known for case in formula.args)


def _contradicted(products: Sequence[Product], scope: Scope) -> bool:
    scope.add(rules.combine(scope, products))
    return scope.contradiction is not None


def _innermost(formulas: Sequence[Term]) -> Term | None:
    corners = [atom for atom in atoms_within(formulas) if atom.op in ("indicator", "abs")]
    return min(corners, key=lambda atom: (atom.depth, atom.key), default=None)


def _is_algebraic(formulas: Sequence[Term]) -> bool:
    """Whether they compare polynomials in real numbers that nothing else ties together."""
    found = atoms_within(formulas)
    are_free = all(x.op in ("sum", "entry", "var") and not signs.is_whole_atom(x) for x in found)
    positions = {x.position for x in found if x.op == "entry"}
    is_simple = all(x.atom is not None and x.atom.op == "var" for x in positions if isinstance(x, Poly))
    return are_free and is_simple and not any(map(is_quantified, formulas))


def _in_one_piece(pool: Pool, scope: Scope, goal: Term, known: list[Term], formulas: list[Term]) -> bool:
    if _is_algebraic(formulas) and oracle.ask([*formulas, *oracle.evident_bounds(formulas)]).consistent:
        return False
    if any(atom.op in ("ln", "exp", "power") and atom.free for atom in atoms_within([goal])):
        calculus.refute(Pool(scope, [goal], formulas, 0, pool.tick))
    elif all(len(m) <= 1 and m[0][0].op != "inverse" for m in goal.left.terms if m):
        Arithmetic(pool.tick).settle(scope, formulas)
    elif masses := [x for x in atoms_within([goal]) if x.op == "inverse" and x.argument.atoms[0].bound]:
        # A deeper search would drop what is known of the conditional means that this piece lacks.
        Arithmetic(pool.tick).settle(
            scope, [*formulas, *(scope.add(rules.define(x)).formula for x in masses)]
        )
    return scope.contradiction is not None or pool.search(scope, [goal], known)


def _by_pieces(pool: Pool, excess: Poly, known: list[Term], scope: Scope, new: Sequence[Term] = ()) -> bool:
    """Refute a scope in which the excess is positive."""
    if scope.contradiction:
        return True
    goal, known = compare(excess, ">"), [*known, *new]
    corner = _innermost([goal])
    formulas = [goal, *known, *(f for f in pool.hypotheses if f.op in logic.RELATIONS and f not in pool.goal)]
    conditions = [f for f in formulas[1:] if _innermost([f]) is None]
    if new and oracle.ask(conditions + oracle.evident_bounds(conditions)).core is not None:
        return Arithmetic(pool.tick).settle(scope, conditions)

    def piece(inner: Scope, moved: Poly, case: list[Term]) -> bool:
        return _by_pieces(pool, moved, known, inner, case)

    if (few := _discrete(pool, goal)) is not None:
        return _at_values(pool, scope, excess, few, piece)
    if corner is None:
        return goal.op == ">" and _in_one_piece(pool, scope, goal, known, formulas)
    return _at_a_corner(scope, excess, corner, piece)


def _discrete(pool: Pool, goal: Term) -> Few | None:
    """A variable with few values, unless a conditional mean is given it."""
    found = atoms_within([goal])
    given = {x for atom in found if atom.bound for x in subterms(atom)}
    entries = (x for x in found if x.op == "entry" and x not in given)
    return next(filter(None, (few_values(pool.hypotheses, x) for x in entries)), None)


def _at_values(pool: Pool, scope: Scope, excess: Poly, few: Few, refute: Piece) -> bool:
    x = poly(few.entry)
    if few.stated is not None:
        scope.add(rules.instance(few.stated, few.entry.position))

    def at(value: Poly, inner: Scope) -> bool:
        return _with_known_value(inner, excess, few.entry, value, [compare(x - value, "==")], refute)

    return at_each_value(pool, scope, x, few.values, at)


def _with_known_value(
    scope: Scope, excess: Poly, atom: Term, value: Poly, case: Sequence[Term], refute: Piece
) -> bool:
    lost = [Product(-rest, [(loss, "==")]) for rest, loss in losses(scope, excess, atom, value)]
    moved = excess + add_up(product.value() for product in lost)
    scope.add(rules.combine(scope, [Product(ONE, [(excess, ">")]), *lost]))
    return scope.contradiction is not None or refute(scope, moved, [f for f in case if f in scope.known])


def _at_a_corner(scope: Scope, excess: Poly, corner: Term, refute: Piece) -> bool:
    """On each side of it, `refute` gets the form that the positive excess has there, and the conditions."""
    condition = corner.condition if corner.op == "indicator" else compare(corner.argument, ">=")
    values = (ONE, ZERO) if corner.op == "indicator" else (corner.argument, -corner.argument)
    scope.add(rules.define(corner))

    def piece(inner: Scope, new: list[Term]) -> bool:
        is_met = all(x in inner.known for x in logic.members("and", condition))
        value = values[0] if is_met else values[1]
        case = logic.members("and", condition if is_met else logic.negate(condition))
        return _with_known_value(inner, excess, corner, value, case, refute)

    return split(scope, condition, piece)


class Corner(NamedTuple):
    """The `supposed` formula has the size of a difference of means, or the greater of two, as an `atom`."""

    supposed: Term
    atom: Term

    def seems_true(self, pool: Pool) -> bool:
        return True

    def refute(self, pool: Pool, search: Search) -> bool:
        def piece(scope: Scope, moved: Poly, case: list[Term]) -> bool:
            goal, is_needed = compare(moved, ">"), not self._is_outside(pool, moved)
            return search(scope, [goal], case if is_needed else [])

        return _at_a_corner(pool.scope, self.supposed.left, self.atom, piece)

    def _is_outside(self, pool: Pool, moved: Poly) -> bool:
        """Whether a piece seems true without its condition, as each side of a bound on a size is."""
        return seems_true(pool, [((), -moved)], in_doubt=self.atom.op == "abs")


def _corners(pool: Pool) -> Iterator[Corner]:
    for supposed in (formula for formula in pool.goal if formula.op == ">"):
        for atom in (x for x in supposed.left.atoms if x.op in ("abs", "indicator")):
            if any(any(means(x)) and not is_entropy(x) for x in parts(atom)):
                yield Corner(supposed, atom)
                return


def of_means(pool: Pool) -> Iterator[Corner]:
    return (corner for corner in _corners(pool) if is_about_means(pool) and not _is_early(pool, corner))


def early(pool: Pool) -> Iterator[Corner]:
    return (corner for corner in _corners(pool) if _is_early(pool, corner))


def _is_early(pool: Pool, corner: Corner) -> bool:
    """Several lemmas bound a size as it stands, but none is needed where the values are few."""
    return corner.atom.op == "indicator" or cells.applies(pool)
