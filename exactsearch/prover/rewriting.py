"""Equations that are proved as soon as they are found, and then used to restate the goal.

Most lemmas are only guessed, and proved if they turn out to be needed. But the other tactics start from the
goal's own terms, so a sum that has a simpler form is best replaced by it before they look.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from exactsearch.budget import OutOfBudget, current
from exactsearch.kernel.normalize import logic, sets, sums
from exactsearch.kernel.normalize.logic import TRUE, compare
from exactsearch.kernel.normalize.substitution import rewrite
from exactsearch.kernel.normalize.terms import ONE, Poly, ProofError, Term, Value, add_up, poly
from exactsearch.kernel.proof import rules
from exactsearch.kernel.proof.rules import Product
from exactsearch.kernel.proof.scope import Line, Scope
from exactsearch.prover import oracle
from exactsearch.prover.arithmetic import Arithmetic, have
from exactsearch.prover.pool import (
    CITABLE,
    Pool,
    as_argument,
    atoms_within,
    closed_atoms,
    is_quantified,
    named,
    replace,
)

MAX_TESTS, MAX_WAYS, WORK_FOR_LOGIC = 4, 2, 30_000

Renaming = Mapping[Term, Value]

# A line that an equation rests on, once the indices of the sums around it have been given names.
Reason = Callable[[Renaming], Line]


class Rewrite(NamedTuple):
    """A term's other form, and the lines from which arithmetic shows the two to be equal."""

    value: Poly
    reasons: Sequence[Reason] = ()


def renamed(x: Value, values: Renaming) -> Any:
    return rewrite(x, dict(values), frozenset(values))


def vector(index: Term, entry: Value) -> Term:
    return sets.table(index.domain, index, entry)


def citing(name: str, show: int = 1, /, **givens: Value) -> Reason:
    """An instance of an entry of the library."""

    def line(values: Renaming) -> Line:
        if not CITABLE.get()(name):
            raise ProofError(f"{name} may not be cited here")
        arguments = {given: as_argument(renamed(x, values)) for given, x in givens.items()}
        return rules.apply(rules.fact(name), show, arguments, "fact")

    return line


def defining(atom: Term) -> Reason:
    return lambda values: rules.infer(Scope(), rules.Define(renamed(poly(atom), values)))


def instance_at(formula: Term, point: Value, values: Renaming) -> Line:
    """The reason that a statement about all members gives at a point, which may depend on the indices."""
    return rules.instance(formula, renamed(point, values))


def inside(term: Poly, atom: Term, step: Rewrite) -> Rewrite:
    """A term with one of its parts rewritten, however deep in functions that part stands."""
    reasons = list(step.reasons)
    v = rules.placeholder(poly(atom), step.value)
    for outer in term.atoms:
        hollow = replace(poly(outer), atom, poly(v))
        if outer is not atom and v in hollow.free:
            reasons.append(_congruence(v, hollow, poly(atom), step.value))
    return Rewrite(replace(term, atom, step.value), reasons)


def congruent(term: Callable[[Poly], Poly], old: Poly, new: Poly) -> Reason:
    """A function has one value at these two numbers, if they are equal."""
    v = rules.placeholder(old, new)
    return _congruence(v, term(poly(v)), old, new)


def _congruence(v: Term, *terms: Poly) -> Reason:
    return lambda values: rules.congruence(v, *(renamed(x, values) for x in terms))


def renaming(scope: Scope, variables: Sequence[Term]) -> tuple[list[Term], dict[Term, Value]]:
    """Variables that a step can write, in the place of these; and the value that each of these becomes."""
    indices = named(scope, variables)
    return indices, dict(zip(variables, map(sets.value_of, indices), strict=True))


def _refuted(pool: Pool, scope: Scope, lines: Iterable[Line]) -> bool:
    """Arithmetic alone is nearly always enough."""
    tests = []
    for line in lines:
        if isinstance(line.step, rules.Define) and (atom := line.step.term.atom) and atom.op == "indicator":
            tests.append(atom.condition)
        if isinstance(line.step, rules.Application):
            for part in filter(is_quantified, logic.members("and", line.step.instantiation.premise)):
                if not have(scope, part, pool.refute):
                    return False
        scope.add(line)
    own = [formula for formula, line in scope.known.items() if line.serial >= scope.start]
    instanced = (logic.negate(x) for formula in own for x in oracle.leaves(formula) if x.op == "any")
    own += [formula for formula in instanced if formula in scope.known]
    known = [*own, *_plain_hypotheses(pool)]
    if Arithmetic(pool.tick).settle(scope, known):
        return True
    return _by_logic(pool, scope, list(dict.fromkeys(tests)), known) or pool.refute(scope)


def _by_logic(pool: Pool, scope: Scope, tests: Sequence[Term], known: Sequence[Term]) -> bool:
    """Arithmetic leaves some ways for quantified tests to come out. Each may be impossible by itself."""
    if not 1 < len(tests) <= MAX_TESTS or not any(map(is_quantified, tests)):
        return False
    ways = (logic.both(*way) for way in itertools.product(*((x, logic.negate(x)) for x in tests)))
    whole, evident = current(), oracle.evident_bounds(known)
    with suppress(OutOfBudget), whole.part(work=WORK_FOR_LOGIC):
        left = [x for x in ways if oracle.ask([*known, *evident, *logic.members("and", x)]).core is None]
        if 0 < len(left) <= MAX_WAYS and all(have(scope, logic.negate(x), pool.refute) for x in left):
            return Arithmetic(pool.tick).settle(scope, [*known, *map(logic.negate, left)])
    whole.check()
    return False


def _plain_hypotheses(pool: Pool) -> list[Term]:
    """Those that only compare the variables."""
    return [f for f in pool.hypotheses if all(a.op == "var" for a in oracle.unknowns([f])) and f.op != "all"]


def follows(pool: Pool, formula: Term) -> bool:
    """Add a formula to the scope, if arithmetic gives it from the plain hypotheses."""
    formulas = [*_plain_hypotheses(pool), *logic.members("and", logic.negate(formula))]
    return have(pool.scope, formula, lambda inner: Arithmetic(pool.tick).settle(inner, formulas))


def prove_premises(pool: Pool, premise: Term) -> bool:
    parts = logic.members("and", premise)
    return all(follows(pool, part) or have(pool.scope, part, pool.refute) for part in parts)


def prove_equal(pool: Pool, variables: Sequence[Term], before: Poly, after: Rewrite) -> bool:
    """Add that the sums of a term and of its other form over these variables, if any, are equal."""
    return prove_sign(pool, variables, before - after.value, "==", after.reasons) is not None


def prove_sign(
    pool: Pool, variables: Sequence[Term], term: Poly, relation: str, reasons: Sequence[Reason]
) -> Term | None:
    """Add that the sum of a term over these variables compares so with 0, and give that formula."""
    indices, values = renaming(pool.scope, variables)
    term = renamed(term, values)
    inner = rules.suppose(pool.scope, compare(term, relation), indices)
    if not _refuted(pool, inner, (reason(values) for reason in reasons)):
        return None
    line = summed(inner, indices, term, relation)
    pool.add(line)
    return line.formula


def summed(refuted: Scope, indices: Sequence[Term], term: Poly, relation: str) -> Line:
    """The sign of a sum from that of each term. With no indices, the sum is the term."""
    if indices:
        return rules.termwise(refuted, indices, term, relation)
    return rules.infer(refuted, rules.Have(compare(term, relation)))


def weaken(pool: Pool, variables: Sequence[Term], term: Poly, lower: Rewrite) -> bool:
    """If the goal's negation holds of a lower bound on a sum as it does of the sum, add that to the goal."""
    old, new = sums.summation(variables, term), sums.summation(variables, lower.value)
    bound = compare(old - new, ">=")
    for formula in pool.goal:
        weaker = formula if old.atom is None else _with_value(formula, old.atom, new)
        if weaker is formula or oracle.ask([formula, bound, logic.negate(weaker)]).core is None:
            continue
        if prove_sign(pool, variables, term - lower.value, ">=", lower.reasons) is not None:
            is_weakened = _replace_formula(pool, formula, weaker, [formula, bound], keep=True)
            for atom in (atom for atom in new.atoms if atom in pool.restated):
                restate(pool, poly(atom), pool.restated[atom])
            return is_weakened
    return False


def rewrite_sum(pool: Pool, variables: Sequence[Term], before: Poly, after: Rewrite) -> bool:
    """Prove that the sums are equal, and restate the goal with the second."""
    if not prove_equal(pool, variables, before, after):
        return False
    restate(pool, sums.summation(variables, before), sums.summation(variables, after.value))
    return True


def _rewrite_after(
    pool: Pool, variables: Sequence[Term], term: Poly, new: Poly, prepare: Callable[[Scope, Renaming], bool]
) -> bool:
    """As `rewrite_sum`, where arithmetic is enough once something has been proved at each index."""
    indices, values = renaming(pool.scope, variables)
    difference = renamed(term - new, values)
    inner = rules.suppose(pool.scope, compare(difference, "=="), indices)
    if not prepare(inner, values) or not (inner.contradiction or _refuted(pool, inner, ())):
        return False
    pool.add(rules.termwise(inner, indices, difference, "=="))
    restate(pool, sums.summation(variables, term), sums.summation(variables, new))
    return True


def rewrite_factor(
    pool: Pool, variables: Sequence[Term], term: Poly, atom: Term, step: Rewrite, needs: Term
) -> bool:
    """Restate a sum with another form of a factor. What that `needs` must follow from the term's tests."""
    tests = [x for x in term.atoms if x.op == "indicator"]
    guard = logic.both(*(x.condition for x in tests))

    def prepare(scope: Scope, values: Renaming) -> bool:
        def refute(inner: Scope) -> bool:
            is_met = have(inner, renamed(logic.implies(guard, needs), values), pool.refute)
            return is_met and _refuted(pool, inner, (reason(values) for reason in step.reasons))

        for test in tests:
            scope.add(defining(test)(values))
        equation = compare(poly(atom) - step.value, "==")
        return have(scope, renamed(logic.implies(guard, equation), values), refute)

    return _rewrite_after(pool, variables, term, replace(term, atom, step.value), prepare)


def rewrite_test(pool: Pool, variables: Sequence[Term], term: Poly, switch: Term, test: Term) -> bool:
    """Restate a sum with another test in the place of one of its term's, if each implies the other."""
    value = logic.indicator(test)

    def prepare(scope: Scope, values: Renaming) -> bool:
        for atom in (switch, *value.atoms):
            scope.add(defining(atom)(values))
        both_ways = itertools.permutations(renamed(x, values) for x in (switch.condition, test))
        return all(have(scope, logic.implies(*pair), pool.refute) for pair in both_ways)

    return _rewrite_after(pool, variables, term, replace(term, switch, value), prepare)


def drop_test(pool: Pool, variables: Sequence[Term], term: Poly, switch: Term, stronger: Term) -> bool:
    """Restate a sum without one of its term's tests, if another of them implies it."""

    def prepare(scope: Scope, values: Renaming) -> bool:
        for atom in (switch, stronger):
            scope.add(defining(atom)(values))
        return have(scope, renamed(logic.implies(stronger.condition, switch.condition), values), pool.refute)

    return _rewrite_after(pool, variables, term, term.by_power(switch)[1], prepare)


def restate(pool: Pool, old: Poly, new: Poly) -> None:
    """Where old == new is known and the first is one atom, put the second in the goal and the hypotheses."""
    equation = compare(old - new, "==")
    pool.original.update(atoms_within([equation]))
    atom = old.atom
    if atom is None or atom in new.atoms:
        return
    pool.restated[atom] = new
    equations = [f for f in pool.formulas if f.op == "==" and f in pool.scope.known][-2:]
    for formula in [f for f in pool.hypotheses if f in pool.scope.known and f is not equation]:
        if formula.op in logic.RELATIONS and atom in formula.left.atoms and equation in pool.scope.known:
            with suppress(ProofError):
                substitute_in(pool.scope, formula, {atom: new})
        restated, known = formula, [formula, *([equation] if equation in pool.scope.known else equations)]
        for outer in oracle.unknowns([formula]):
            if outer is atom:
                restated = _with_value(restated, atom, new)
            elif atom in (
                outer.free if atom.op == "var" else closed_atoms([logic.unreduced(poly(outer), ">")])
            ):
                step = inside(poly(outer), atom, Rewrite(new))
                known += [pool.scope.add(reason({})).formula for reason in step.reasons]
                restated = _with_value(restated, outer, step.value)
        if restated is not formula:
            _replace_formula(pool, formula, restated, known, keep=False)


def restate_together(pool: Pool, values: Mapping[Term, Poly]) -> None:
    """Where a comparison has several such atoms, it is written out once for them all."""
    for formula in [f for f in pool.hypotheses if f.op in logic.RELATIONS and f in pool.scope.known]:
        if sum(atom in values for atom in formula.left.atoms) > 1:
            with suppress(ProofError):
                restated = substitute_in(pool.scope, formula, values)
                if restated is not formula and restated in pool.scope.known:
                    _replace_formula(pool, formula, restated, [], keep=False)
                    pool.set_aside(formula)


def substitute_in(scope: Scope, formula: Term, values: Mapping[Term, Poly]) -> Term:
    """Add a comparison with values for some atoms: the two differ by multiples of their equations."""
    left, products = formula.left, []
    for atom, value in values.items():
        x, rows = poly(atom), left.by_power(atom)
        if atom in left.atoms and min(rows) >= 0:
            multiple = add_up(c * x**k * value ** (e - 1 - k) for e, c in rows.items() for k in range(e))
            left -= multiple * (x - value)
            products.append(Product(multiple, [(x - value, "==")]))

    def by_equations(inner: Scope) -> bool:
        inner.add(rules.combine(inner, [Product(ONE, [(left, "==")]), *products]))
        return inner.contradiction is not None

    if products and formula.op == "!=":
        have(scope, compare(left, "!="), by_equations)
    elif products:
        opposite = (x._replace(multiplier=-x.multiplier) for x in products)
        scope.add(rules.combine(scope, [Product(ONE, [(formula.left, formula.op)]), *opposite]))
    return compare(left, formula.op)


def _replace_formula(pool: Pool, old: Term, new: Term, known: Sequence[Term], *, keep: bool) -> bool:
    formulas = [*known, *logic.members("and", logic.negate(new))]
    if new is TRUE or not have(pool.scope, new, lambda inner: Arithmetic(pool.tick).settle(inner, formulas)):
        return False
    parts = logic.members("and", new)
    for part in parts:
        pool.add_known(part)
    pool.original.update(atoms_within(parts))
    for own in (pool.goal, pool.hypotheses):
        if old in own:
            place = own.index(old)
            own[place : place + 1] = [*parts, old] if keep else parts
    return True


def _with_value(formula: Term, atom: Term, value: Poly) -> Term:
    if formula.op in logic.RELATIONS and atom in formula.left.atoms:
        rows = formula.left.by_power(atom)
        if min(rows) >= 0:
            return compare(add_up(c * value**e for e, c in rows.items()), formula.op)
    if formula.op in ("and", "or"):
        connect = logic.both if formula.op == "and" else logic.either
        return connect(*(_with_value(part, atom, value) for part in formula.args))
    return formula
