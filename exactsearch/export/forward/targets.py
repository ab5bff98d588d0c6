"""A goal as the comparisons that make it up, and other forms in which one of those may be easier to show."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from operator import mul
from typing import NamedTuple

from exactsearch.export.forward.facts import Fact, Role
from exactsearch.export.forward.grounds import CHAINED, Grounds
from exactsearch.export.forward.lines import Setting
from exactsearch.export.forward.summands import length, sum_text, tight
from exactsearch.export.forward.vocabulary import Sides
from exactsearch.export.forward.wording import operand
from exactsearch.kernel.normalize import logic, sets
from exactsearch.kernel.normalize.substitution import opened, substitute
from exactsearch.kernel.normalize.terms import Poly, Term, add_up
from exactsearch.kernel.proof import rules


class Target(NamedTuple):
    """One comparison of a goal, with the texts of its sides. It `is_written` if the reader has met it."""

    setting: Setting
    sides: Sides
    left: str
    right: str
    is_written: bool = True


def targets_of(
    goal: Term, text: str, setting: Setting, behind: Sequence[Fact], grounds: Grounds
) -> list[Target] | None:
    """None if the goal is not made of comparisons."""
    written = [Target(setting, *link) for link in setting.wording.links_of(text)]
    if written and logic.both(*(target.sides.formula for target in written)) is goal:
        return written
    return _parts(goal, setting, behind, grounds) or None


def _parts(goal: Term, setting: Setting, behind: Sequence[Fact], grounds: Grounds) -> list[Target] | None:
    wording = setting.wording
    if goal.op in CHAINED:
        if goal in wording.written_comparisons:
            return [Target(setting, *wording.written_comparisons[goal])]
        sides = wording.sides(setting.knowledge.simplified(goal.left), goal.op)
        return [Target(setting, sides, wording.show(sides.left), wording.show(sides.right), False)]
    if goal.op == "and":
        parts = [x for x in goal.args if x.op in CHAINED or not setting.knowledge.holds(x)]
        each = [_parts(part, setting, behind, grounds) for part in parts]
        return None if None in each else [target for some in each for target in some or ()]
    if goal.op == "or" and goal.args:
        conditions, conclusion = as_implication(goal)
        if sum(case.op == "and" for case in goal.args) > 1:
            return None
        return _parts(conclusion, grounds.within(setting, conditions), behind, grounds)
    if goal.op == "all":
        steps = (fact.line.step for fact in behind)
        failing = [x.witness() for x in steps if isinstance(x, rules.Obtain) and x.of is logic.negate(goal)]
        (v,), (body,) = opened(goal)
        if failing and failing[0] not in wording.names:  # the kernel's lines are about this one
            v, body = failing[0], substitute(body, {v: sets.value_of(failing[0])})
        return _parts(body, grounds.setting((*setting.variables, v), setting.conditions), behind, grounds)
    return None


def as_implication(cases: Term) -> tuple[list[Term], Term]:
    """The case that says most is the conclusion, where the others fail."""

    def weight(case: Term) -> tuple[bool, int]:
        return case.op not in ("all", "any", "not"), case.depth

    conclusion = max(reversed(cases.args), key=weight)
    return [logic.negate(case) for case in cases.args if case is not conclusion], conclusion


def squared(target: Target) -> Target | None:
    """A comparison of squares from which one of roots follows."""
    setting, sides = target.setting, target.sides

    def has_root(side: Poly) -> bool:
        return any(atom.op == "sqrt" for atom in side.atoms)

    def square(side: Poly, text: str) -> tuple[Poly, str]:
        if has_root(side):
            value = setting.knowledge.quotient(side * side).value()
            return value, setting.wording.show(value)
        return side * side, min(f"{tight(text)}^2", setting.wording.show(side * side), key=length)

    greater = sides.right if sides.direction > 0 else sides.left
    if sides.relation == "==" or not has_root(sides.gap) or not setting.knowledge.sign(greater):
        return None
    (left, left_text), (right, right_text) = (
        square(sides.left, target.left),
        square(sides.right, target.right),
    )
    return Target(setting, Sides(left, sides.relation, right), left_text, right_text)


def as_products(target: Target, behind: Sequence[Fact]) -> list[str] | None:
    """The gap as a sum of products that are not negative, if the kernel's one step says as much."""
    sides, wording, known = target.sides, target.setting.wording, target.setting.knowledge
    steps = [fact.line.step for fact in behind if isinstance(fact.line.step, rules.Combine)]
    if len(steps) != 1 or any(fact.role is Role.KEY for fact in behind) or sides.relation == "==":
        return None
    contrary = logic.negate(sides.formula)
    products = [x for x in steps[0].products if [logic.compare(*f) for f in x.factors] != [contrary]]
    supposed = add_up(x.value() for x in steps[0].products if x not in products)
    if not products or not known.quotient(supposed).constant:
        return None
    ratio = known.quotient(-sides.gap).over(known.quotient(supposed))
    terms = []
    for product in products:
        if not all(known.holds(logic.compare(*factor)) for factor in product.factors):
            return None
        factors = [product.multiplier * ratio.value(), product.square, product.square]
        terms.append(reduce(mul, map(wording.as_factor, [*factors, *(x for x, _ in product.factors)])))
    rest = sides.gap - add_up(term.value for term in terms)
    if not known.sign_of_product(ratio) or not known.sign(rest):
        return None
    smaller, greater = [target.left, target.right][:: sides.direction]
    difference = greater if smaller == "0" else f"{operand(greater)} - {tight(smaller)}"
    total = sum_text([*terms, *wording.summands(rest)])
    return [difference, "==", total] if length(total) <= 3 * length(difference) else None
