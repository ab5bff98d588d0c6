"""A formula that packs several into one gives way to them: a bound on the greatest of a few numbers, or a
statement about all pairs.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from exactsearch.export.entropies import is_entropy
from exactsearch.export.printer import new_names
from exactsearch.kernel.normalize import logic, sets
from exactsearch.kernel.normalize.logic import compare
from exactsearch.kernel.normalize.substitution import opened, substitute
from exactsearch.kernel.normalize.terms import ONE, ZERO, ProofError, Term, Value
from exactsearch.kernel.proof import rules
from exactsearch.kernel.proof.scope import Conflict, Line, Scope
from exactsearch.prover.arithmetic import have
from exactsearch.prover.pool import atoms_within, subterms
from exactsearch.prover.products import division
from exactsearch.prover.rewriting import Reason, citing


def unpacked(scope: Scope, goal: list[Term], hypotheses: Sequence[Term]) -> tuple[list[Term], Sequence[Term]]:
    """The parts of a formula in the goal become hypotheses, and their sum takes its place: the least of some
    numbers is most often bounded by their mean.
    """
    parts = {x: logic.members("and", _plainer(scope, x, goal)) for x in (*hypotheses, *goal)}
    if all(own == (x,) for x, own in parts.items()):
        return goal, hypotheses
    others = [part for x in parts for part in parts[x] if x not in goal or len(parts[x]) > 1]
    return [_total(scope, parts[x]) for x in goal if parts[x]], others


def _total(scope: Scope, parts: Sequence[Term]) -> Term:
    products = [rules.Product(ONE, [(x.left, x.op)]) for x in parts if x.op in rules.COMBINABLE]
    return scope.add(rules.combine(scope, products)).formula if len(products) > 1 else parts[0]


def _plainer(scope: Scope, formula: Term, goal: Sequence[Term]) -> Term:
    with suppress(ProofError):
        if formula in scope.known and _has_nested_tests(formula):
            return _members(scope, formula)
        if formula in scope.known and _is_over_short_tuples(formula, scope, goal):
            return _over_entries(scope, formula)
    return formula


def _has_nested_tests(formula: Term) -> bool:
    """The greatest of three sums is already a very long term."""
    if formula.op not in (">", ">="):
        return False
    tests = [x for x in formula.left.atoms if x.op == "indicator" and x.condition.op == ">="]
    found = atoms_within([formula]) if len(tests) > 1 else []
    is_nested = any(y in tests for x in tests for y in x.condition.left.atoms)
    return is_nested and any(x.bound for x in found) and not any(map(is_entropy, found))


def _members(scope: Scope, formula: Term) -> Term:
    plain, reasons = by_members(formula)
    for reason in reasons:
        scope.add(reason({}))
    for part in logic.members("and", plain):
        have(scope, part, lambda inner: False)
    return plain if all(part in scope.known for part in logic.members("and", plain)) else formula


def by_members(formula: Term) -> tuple[Term, list[Reason]]:
    """The same comparison for all of an extreme's members, or for one; and why that is the same."""
    tests = [x for x in formula.left.atoms if x.op == "indicator"] if formula.op in (">", ">=") else []
    test = max(tests, key=lambda x: x.depth, default=None)
    if test is None or test.condition.op != ">=":
        return formula, []
    rows = formula.left.by_power(test)
    scale, remainder = division(rows[1], test.condition.left)
    if remainder != ZERO or not scale.constant:
        return formula, []
    ends, side = (rows.get(0, ZERO), rows.get(0, ZERO) + rows[1]), -1 if scale.constant > 0 else 1
    show = 1 if (formula.op == ">=") == (side > 0) else 2
    reason = citing("lesser_of_two", show, x=ends[0] * side, y=ends[1] * side)
    (first, some), (second, more) = (by_members(compare(x, formula.op)) for x in ends)
    connect = logic.both if side > 0 else logic.either
    return connect(first, second), [reason, *some, *more]


def _is_over_short_tuples(formula: Term, scope: Scope, goal: Sequence[Term]) -> bool:
    """And the goal has no use for such a tuple as a whole."""
    where = formula.bound[0].domain if formula.op == "all" else None
    if where is None or where.op != "tuples" or where.length.constant not in (2, 3):
        return False
    bound = (v for f in goal for x in subterms(f) for v in x.bound)
    return all(v.domain is not where for v in (*scope.names.values(), *bound))


def _over_entries(scope: Scope, formula: Term) -> Term:
    """What holds of all short tuples holds of any choice of their entries."""
    where = formula.bound[0].domain
    (X,), (body,) = opened(formula)
    indices = [sets.variable(where.points) for _ in range(int(where.length.constant or 0))]
    plain = substitute(body, {X: _tuple_of(indices)})
    if any(x.op == "bag" for x in subterms(plain)):  # it reads a tuple as a whole
        return formula
    plain = logic.every(indices, plain)
    is_plain = plain.op == "all" and have(scope, plain, partial(_at_witnesses, formula, logic.negate(plain)))
    return plain if is_plain else formula


def _tuple_of(variables: Sequence[Term]) -> Value:
    return sets.bag([sets.single(sets.value_of(v)) for v in variables], ordered=True)


def _at_witnesses(formula: Term, failure: Term, scope: Scope) -> bool:
    lines, witnesses = list[Line](), list[Term]()
    for _ in range(int(formula.bound[0].domain.length.constant or 0)):
        if failure.op != "any":
            return False
        name = next(new_names(failure.bound[0].type.kind, scope.names))
        lines.append(scope.add(rules.obtain(scope, failure, name)))
        witnesses.append(scope.names[name])
        failure = next((x for x in logic.members("and", lines[-1].formula) if x.op == "any"), logic.TRUE)
    scope.add(rules.instance(formula, _tuple_of(witnesses)))
    if scope.contradiction is not None:
        scope.contradiction = Line(logic.FALSE, Conflict(), (scope.contradiction, *lines))
    return scope.contradiction is not None
