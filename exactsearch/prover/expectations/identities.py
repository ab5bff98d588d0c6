"""Equations between sums that hold term by term, and their proofs."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import NamedTuple

from exactsearch.export.printer import new_names
from exactsearch.kernel.normalize import logic, sets, sums
from exactsearch.kernel.normalize.logic import compare
from exactsearch.kernel.normalize.substitution import opened, substitute
from exactsearch.kernel.normalize.terms import (
    ONE,
    ZERO,
    Poly,
    ProofError,
    Term,
    add_up,
    from_monomial,
    multiply,
    poly,
)
from exactsearch.kernel.proof import rules
from exactsearch.kernel.proof.rules import Product
from exactsearch.kernel.proof.scope import Conflict, Line, Scope
from exactsearch.prover import oracle
from exactsearch.prover.arithmetic import Arithmetic, have, split
from exactsearch.prover.pool import Pool, atoms_within, replace, subterms
from exactsearch.prover.rewriting import Renaming, renamed, renaming, summed

# Refutes the pool's scope, which supposes that a term is not 0, once the indices have been given names.
Refuter = Callable[[Pool, Poly, Renaming], bool]


@dataclass(frozen=True)
class Identity:
    """`before` and `after` are equal for all values of the variables, and so are their sums.

    `prepare` adds what other identities will need too, so that it is proved once.
    """

    over: Sequence[Term]
    before: Poly
    after: Poly
    refute: Refuter
    prepare: Callable[[Pool], None] = lambda pool: None

    @property
    def value(self) -> Poly:
        return sums.summation(self.over, self.after)

    def prove(self, pool: Pool, outer: Renaming) -> bool:
        """Add the equation of the sums. `outer` names the indices of the sums around these."""
        self.prepare(pool)
        values, indices = dict(outer), list[Term]()
        for v in self.over:
            name = next(new_names(v.type.kind, [*pool.scope.names, *(index.name for index in indices)]))
            indices.append(sets.variable(renamed(v.domain, values), name))
            values[v] = sets.value_of(indices[-1])
        difference = renamed(self.before - self.after, values)
        inner = rules.suppose(pool.scope, compare(difference, "=="), indices)
        if not (both_ways(inner, difference) or self.refute(within(pool, inner), difference, values)):
            return False
        pool.add(summed(inner, indices, difference, "=="))
        return True


def within(pool: Pool, scope: Scope) -> Pool:
    inner = Pool(scope, [], pool.hypotheses, pool.depth, pool.tick)
    inner.refute = pool.refute
    return inner


def own_formulas(scope: Scope) -> list[Term]:
    return [formula for formula, line in scope.known.items() if line.serial >= scope.start]


def by_arithmetic(pool: Pool, *known: Term) -> bool:
    return Arithmetic(pool.tick).settle(pool.scope, [*own_formulas(pool.scope), *known])


def by_definitions(pool: Pool, difference: Poly, values: Renaming) -> bool:
    for test in (atom for atom in difference.atoms if atom.op == "indicator"):
        pool.scope.add(rules.define(test))
    return by_arithmetic(pool)


def in_part(over: Sequence[Term], term: Poly, atom: Term, identity: Identity) -> Identity:
    """An identity for one sum that stands inside a term, at any depth of functions."""

    def refute(pool: Pool, difference: Poly, values: Renaming) -> bool:
        whole, old, new = (renamed(x, values) for x in (term, poly(atom), identity.value))
        return identity.prove(pool, values) and equals_for_equals(pool.scope, whole, old.atoms[0], new)

    return Identity(over, term, with_value(term, atom, identity.value), refute)


def both_ways(scope: Scope, zero: Poly) -> bool:
    """If a term or its negative is known to be 0, so is the other, which may be another formula.

    Like the two functions below, it says whether the scope has come to a contradiction.
    """
    for known in (zero, -zero):
        if compare(known, "==") in scope.known and compare(-known, "==") not in scope.known:
            scope.add(rules.combine(scope, [Product(-ONE, [(known, "==")])]))
    return scope.contradiction is not None


@lru_cache(maxsize=1 << 11)
def _congruence(factor: Poly, old: Term, new: Poly) -> rules.Congruence | None:
    """A placeholder goes on the left of an equation, so its sign is chosen to keep the sides in place."""
    for side in (1, -1):
        hole = rules.placeholder(poly(old), new)
        hollow = replace(factor, old, poly(hole) * side)
        if hole not in hollow.free:
            return None
        if substitute(hollow, {hole: poly(old) * side}) == factor:
            return rules.Congruence((poly(old) * side, new * side), hole, hollow)
    raise ProofError("this term cannot be written as a function of one of its parts")


def _replacements(term: Poly, old: Term, new: Poly) -> Iterator[tuple[Poly, rules.Congruence, Poly]]:
    """One factor at a time: the rest of its term, the step for it, and what the factor then loses."""
    for m, c in term.terms.items():
        factors = [from_monomial([factor]) for factor in m]
        for place, factor in enumerate(factors):
            if (step := _congruence(factor, old, new)) is not None:
                factors[place] = substitute(step.term, {step.variable: step.sides[1]})
                yield multiply([*factors[:place], *factors[place + 1 :]]) * c, step, factor - factors[place]


def with_value(term: Poly, old: Term, new: Poly) -> Poly:
    return term - add_up(rest * loss for rest, _, loss in _replacements(term, old, new))


def equals_for_equals(scope: Scope, term: Poly, old: Term, new: Poly) -> bool:
    """Add that a term keeps its value if an atom is replaced by a number that is known to equal it."""
    return multiple_of_zero(scope, *losses(scope, term, old, new))


def losses(scope: Scope, term: Poly, old: Term, new: Poly) -> list[tuple[Poly, Poly]]:
    """What a term loses by that replacement, as multiples of numbers which are added to be 0."""
    both_ways(scope, poly(old) - new)
    multiples: dict[Poly, Poly] = {}
    for rest, step, loss in _replacements(term, old, new):
        if loss not in multiples:
            scope.add(rules.infer(scope, step))
        multiples[loss] = multiples.get(loss, ZERO) + rest
    return [(rest, loss) for loss, rest in multiples.items()]


def multiple_of_zero(scope: Scope, *products: tuple[Poly, Poly]) -> bool:
    """Add up multiples of terms that are known to be 0."""
    step = [Product(factor, [(zero, "==")]) for factor, zero in products]
    scope.add(rules.combine(scope, step))
    return both_ways(scope, add_up(product.value() for product in step))


class Tie(NamedTuple):
    """Where the indicator is not 0, the atom has this value."""

    indicator: Term
    atom: Term
    value: Poly


def ties(indicator: Term) -> list[Tie]:
    """The ways to solve an indicator's equation for one atom."""
    if indicator.op != "indicator" or indicator.condition.op != "==":
        return []
    left, found = indicator.condition.left, []
    for atom in sorted(left.atoms, key=lambda atom: atom.op == "var"):
        rows = left.by_power(atom)
        if set(rows) <= {0, 1} and (slope := rows[1].constant):
            found.append(Tie(indicator, atom, poly(atom) - left * (1 / slope)))
    return found


def mirrored(indicator: Term) -> Poly:
    """That of the same equation with its sides exchanged, which may be another atom."""
    if equates_tuples(indicator):
        variables, (equation,) = opened(indicator.condition)
        return logic.indicator(logic.every(variables, compare(-equation.left, "==")))
    return logic.indicator(compare(-indicator.condition.left, "=="))


def equates_tuples(atom: Term) -> bool:
    return _is_inclusion(atom) and atom.condition.condition.op == "=="


def up_to_mirror_images(pool: Pool, zero: Poly) -> bool:
    """As `both_ways`, where a sum that is known may have the sides of an equation the other way round."""
    if both_ways(pool.scope, zero):
        return True
    known = atoms_within(own_formulas(pool.scope))
    for atom in (atom for atom in zero.atoms if atom.op == "sum"):
        variables, (body,) = opened(atom)
        for indicator in filter(ties, body.atoms):
            identity = Identity(variables, body, replace(body, indicator, mirrored(indicator)), by_ties)
            image = identity.value.atom
            if image is not atom and image in known and identity.prove(pool, {}):
                return equals_for_equals(pool.scope, zero, atom, identity.value) or by_arithmetic(pool)
    return False


def by_ties(pool: Pool, difference: Poly, values: Renaming) -> bool:
    """The difference is 0 unless some equations hold, and vanishes where those do."""
    for tie in (tie for atom in difference.atoms for tie in ties(atom)):
        if sum(_multiples(difference, tie.indicator).values(), ZERO) == difference:
            return split(pool.scope, tie.indicator.condition, partial(_tied, pool, difference, tie))
    for test in filter(equates_tuples, difference.atoms):
        image = mirrored(test)
        if image.atom is not test and image.atom in difference.atoms:
            gap = poly(test) - image
            if have(pool.scope, compare(gap, "=="), partial(_same_tests, pool, gap)):
                return _replaced(pool, pool.scope, difference, test, image)
    return _by_classes(pool, difference) or pool.refute(pool.scope)


def _same_tests(pool: Pool, gap: Poly, scope: Scope) -> bool:
    return _by_members(within(pool, scope), gap, [])


def _replaced(pool: Pool, scope: Scope, difference: Poly, old: Term, value: Poly) -> bool:
    """Go on with a value that is known to equal an atom."""
    return vanishes_after(scope, difference, old, value, lambda moved, s: by_ties(within(pool, s), moved, {}))


def vanishes_after(
    scope: Scope, difference: Poly, old: Term, value: Poly, refute: Callable[[Poly, Scope], bool]
) -> bool:
    """The difference is 0 if it is so with that value. `refute` is given what it then becomes."""
    lost = losses(scope, difference, old, value)
    moved = difference - add_up(rest * loss for rest, loss in lost)
    is_zero = have(scope, compare(moved, "=="), partial(refute, moved))
    return is_zero and (bool(scope.contradiction) or multiple_of_zero(scope, *lost, (ONE, moved)))


def _by_classes(pool: Pool, difference: Poly) -> bool:
    """Sets are tied member by member, so a sum that reads one is compared term by term."""
    tests = [x for x in difference.atoms if _is_inclusion(x) and 0 not in difference.by_power(x)]
    if not tests:
        return False
    known = [test.condition for test in tests]
    meanings = [compare(difference, "!="), *(pool.scope.add(rules.define(x)).formula for x in tests)]
    if not all(
        have(pool.scope, x, lambda inner: by_arithmetic(within(pool, inner), *meanings)) for x in known
    ):
        return False
    totals = [x for x in atoms_within([logic.unreduced(difference, ">")]) if x.op == "sum"]
    for a, b in itertools.combinations(totals, 2):
        if (to_b := _renaming(a, b)) is None:
            continue
        variables, (term,) = opened(a)
        indices, values = renaming(pool.scope, variables)
        gap = renamed(term - substitute(term, to_b), values)
        inner = rules.suppose(pool.scope, compare(gap, "=="), indices)
        if _by_members(within(pool, inner), gap, known):
            pool.scope.add(rules.termwise(inner, indices, gap, "=="))
            if equals_for_equals(pool.scope, difference, a, poly(b)):
                return True
    return _by_members(pool, difference, known)


def _is_inclusion(atom: Term) -> bool:
    return atom.op == "indicator" and atom.condition.op == "all"


def _renaming(a: Term, b: Term) -> Renaming | None:
    """That of one index, if it turns the first sum into the second."""
    own, theirs = a.free - b.free, b.free - a.free
    if len(own) != 1 or [v.domain for v in own] != [v.domain for v in theirs]:
        return None
    values = dict(zip(own, map(sets.value_of, theirs), strict=True))
    return values if substitute(poly(a), values) == poly(b) else None


def _by_members(pool: Pool, difference: Poly, known: Sequence[Term]) -> bool:
    """Given the `known` inclusions, each one in a term of the difference follows from one in the other."""
    tests = [x for x in difference.atoms if _is_inclusion(x) and x.condition not in known]
    for test in tests:
        pool.scope.add(rules.define(test))
    for a, b in itertools.permutations([test.condition for test in tests], 2):
        have(pool.scope, logic.implies(a, b), partial(_at_a_witness, pool, logic.negate(b), [a, *known]))
    return by_arithmetic(pool, *known)


def _at_a_witness(pool: Pool, failure: Term, known: Sequence[Term], scope: Scope) -> bool:
    name = next(new_names(failure.bound[0].type.kind, scope.names))
    witness = scope.add(rules.obtain(scope, failure, name))
    for formula in (formula for formula in known if formula.bound[0].domain is failure.bound[0].domain):
        scope.add(rules.instance(formula, sets.value_of(scope.names[name])))
    if not by_arithmetic(within(pool, scope), *known):
        return False
    scope.contradiction = Line(logic.FALSE, Conflict(), (*filter(None, [scope.contradiction]), witness))
    return True


def _by_inverses(pool: Pool, scope: Scope, waiting: Sequence[Term], witnesses: list[Line]) -> bool:
    """Where what is said to fail is that a mass times its inverse is 1."""
    if len(waiting) != 1 or not any(x.op == "inverse" for x in oracle.unknowns([waiting[0].condition])):
        return False
    name = next(new_names(waiting[0].bound[0].type.kind, scope.names))
    witnesses.append(scope.add(rules.obtain(scope, waiting[0], name)))
    for inverse in (x for x in oracle.unknowns([witnesses[-1].formula]) if x.op == "inverse"):
        scope.add(rules.define(inverse))
    return scope.contradiction is not None


def _multiples(p: Poly, indicator: Term) -> dict[Term, Poly]:
    """The terms of p that have the indicator, and those of the rest that have its mirror image."""
    found = {}
    for atom in dict.fromkeys([indicator, *mirrored(indicator).atoms]):
        found[atom] = p.by_power(atom).get(1, ZERO) * poly(atom)
        p -= found[atom]
    return found


def _compared_function(term: Poly, atom: Term) -> Term | None:
    """A function of the atom that is a side of an equation. To replace it whole keeps the sides in place."""
    sides = (tie.atom for x in subterms(term) for tie in ties(x))
    return next((x for x in sides if x is not atom and x.free <= term.free and atom in subterms(x)), None)


def _tied(pool: Pool, difference: Poly, tie: Tie, scope: Scope, new: list[Term]) -> bool:
    if tie.indicator.condition in scope.known:
        old, value = tie.atom, tie.value
        if (outer := _compared_function(difference, old)) is not None:
            equals_for_equals(scope, poly(outer), old, value)
            old, value = outer, with_value(poly(outer), old, value)
        return _replaced(pool, scope, difference, old, value)
    products = []
    for atom, multiple in _multiples(difference, tie.indicator).items():
        have(scope, logic.negate(atom.condition), partial(both_ways, zero=atom.condition.left))
        scope.add(rules.define(atom))
        products.append((multiple.by_power(atom).get(1, ZERO), poly(atom)))
    return multiple_of_zero(scope, *products)


def pointwise(pool: Pool, scope: Scope) -> bool:
    """Refute a scope which supposes that an equation of that kind fails somewhere."""
    witnesses: list[Line] = []
    waiting = [formula for formula in own_formulas(scope) if formula.op == "any"]
    while len(waiting) == 1 and (waiting[0].condition.op in ("any", "!=")):
        name = next(new_names(waiting[0].bound[0].type.kind, scope.names))
        witnesses.append(scope.add(rules.obtain(scope, waiting[0], name)))
        waiting = [x for x in logic.members("and", witnesses[-1].formula) if x.op in ("any", "!=")]
        if len(waiting) == 1 and waiting[0].op == "!=":
            break
    if len(waiting) == 1 and waiting[0].op == "!=":
        is_refuted = by_ties(within(pool, scope), waiting[0].left, {})
    else:
        is_refuted = _by_inverses(pool, scope, waiting, witnesses) or pool.refute(scope)
    if is_refuted:
        ending = (*filter(None, [scope.contradiction]), *witnesses)
        scope.contradiction = Line(logic.FALSE, Conflict(), ending)
    return is_refuted
