"""Comparisons, connectives and indicators: the laws by which `kernel/normalize/logic.py` rewrites them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from fractions import Fraction

from exactsearch.export.coq.replay.context import Normal, Replay, normalises
from exactsearch.export.coq.replay.facts import (
    Fact,
    as_true,
    chained,
    congruent,
    converted,
    equation,
    generalised,
    head_of,
    listed,
    literal,
    parts_of,
)
from exactsearch.export.coq.replay.further import reads_both_ways
from exactsearch.export.coq.replay.quoting import compared
from exactsearch.export.coq.terms import FALSE, IMPLIES, TRUE, ZERO, Term, call, negation, numeral
from exactsearch.kernel.normalize import logic, signs
from exactsearch.kernel.normalize import terms as kernel
from exactsearch.kernel.normalize.reasons import RewriteLaw, first_rewrite
from exactsearch.kernel.normalize.terms import Poly, fraction, from_monomial, make, poly

_ENDINGS = {">=": "le", ">": "lt", "==": "eq"}

# Comparisons.


@normalises(2, "Rgt")
def _greater(r: Replay, term: Term, a: Term, b: Term) -> Normal:
    return r.by_conversion(term, call("Rlt", b, a))


@normalises(2, "Rge")
def _at_least(r: Replay, term: Term, a: Term, b: Term) -> Normal:
    return r.by_law(term, "ge_as_le", a, b)


@normalises(2, "Rle", "Rlt")
def _ordered(r: Replay, term: Term, a: Term, b: Term) -> Normal:
    relation = ">=" if head_of(term) == "Rle" else ">"
    if a != ZERO:
        return r.by_law(term, f"{_ENDINGS[relation]}_to_zero", a, b)
    return _with_zero(r, b, relation)


def equal_numbers(r: Replay, term: Term, a: Term, b: Term) -> Normal:
    return _with_zero(r, a, "==") if b == ZERO else r.by_law(term, "eq_to_zero", a, b)


def _with_zero(r: Replay, side: Term, relation: str) -> Normal:
    """One step of `logic.compare`, which names the law that it uses first."""
    q, normal, term = r.quote, r.normal(side), compared(side, relation)
    p, ending = normal.number, _ENDINGS[relation]
    if q(p) != side:
        sides = (normal.fact, converted(ZERO, ZERO))
        return r.onwards(congruent(head_of(term), *(sides if relation == "==" else reversed(sides))))
    if p.constant is not None:
        return _decided(r, term, p, relation)
    step = first_rewrite(logic.unreduced(p, relation), logic.compare, p, relation)
    if step is None:
        if r.goes_further and relation == "==" and reads_both_ways(p) and (-p).key < p.key:
            return r.by_law(term, "turn", q(-p))
        return r.arrived(term, logic.compare(p, relation))
    if step.law is RewriteLaw.SIGN:
        return _decided(r, term, p, relation)
    if step.law is RewriteLaw.DIVIDE:
        scale, factor, rest = p.content(signs.is_positive)
        return r.by_law(term, f"divide_{ending}", q(from_monomial(factor, scale)), q(rest))
    if step.law is RewriteLaw.TURN:
        return r.by_law(term, "turn", q(-p))
    constant = fraction(p.terms[()]) if () in p.terms else Fraction(0)
    scale, _, varying = (p - constant).content(lambda atom: False)
    if scale == 1:
        return r.by_law(term, "round_whole", side)
    offset = constant / scale
    rounded = math.ceil(offset) - 1 if relation == ">" else math.floor(offset)
    return r.by_law(term, f"round_{ending}", numeral(scale), q(varying), numeral(offset), numeral(rounded))


def _decided(r: Replay, term: Term, p: Poly, relation: str) -> Normal:
    if logic.compare(p, relation) is logic.TRUE:
        fact = r.law("eq_true", r.quote(p)) if relation == "==" else as_true(r.prove(term))
        return Normal(logic.TRUE, fact)
    if relation == "==":
        return r.by_law(
            term, f"eq_false_{'above' if signs.sign(p) == signs.POSITIVE else 'below'}", r.quote(p)
        )
    return r.by_law(term, f"{_ENDINGS[relation]}_false", r.quote(p))


@normalises(1, "whole")
def _whole(r: Replay, term: Term, x: Term) -> Normal:
    if signs.is_whole(r.normal(x).number):
        return Normal(logic.TRUE, as_true(r.prove(term)))
    return r.by_law(term, "whole_by_floor", x)


# Connectives.


@normalises(2, "and", "or", IMPLIES)
def _connective(r: Replay, term: Term, a: Term, b: Term) -> Normal:
    """The second part is read only where the first does not settle the matter."""
    head, first = head_of(term), r.normal(a)
    with r.assuming(negation(a) if head == "or" else a) as hypothesis:
        second = r.normal(b)
    same = congruent(head, first.fact, second.fact)
    if hypothesis in second.fact.free:
        law = "same_implies" if head == IMPLIES else f"same_{head}"
        same = Fact(same.statement, law, first.fact, generalised([hypothesis], second.fact))
    if head == IMPLIES:
        return r.onwards(same, r.law("implies_as_or", *parts_of(same.right)))
    value = (logic.both if head == "and" else logic.either)(first.form, second.form)
    return Normal(value, chained(same, regrouped(r, head, same.right, r.quote(value))))


def regrouped(r: Replay, connective: str, a: Term, b: Term) -> Fact:
    """Two conjunctions, or two disjunctions, have the same members, or two that contradict each other."""
    q = r.quote
    letters: dict[Term, Term] = {}

    def spread(term: Term) -> Term:
        meaning = q.meaning(term)
        if isinstance(meaning, kernel.Term):
            term = q.opened(term) if meaning.op == connective else term
        return call(connective, *map(spread, parts_of(term))) if head_of(term) == connective else term

    def formula(term: Term) -> Term:
        if term in (TRUE, FALSE):
            return call("Ftrue" if term == TRUE else "Ffalse")
        if head_of(term) == connective:
            return call(f"F{connective}", *map(formula, parts_of(term)))
        return letters.setdefault(term, call("Fx", literal(len(letters) + 1, "positive")))

    left, right = spread(a), spread(b)
    if left == right:
        return converted(a, b)
    if head_of(a) == connective and (unit := _unit_law(connective, a, b)):
        return Fact(equation(a, b), *unit)
    claim = call("Feq", formula(left), formula(right))
    premises = _opposites(r, list(letters)) if b in (TRUE, FALSE) else []
    for fact in premises:
        claim = call(
            "Fimp", call("Feq", call("Fnot", letters[parts_of(fact.left)[0]]), letters[fact.right]), claim
        )
    cases = call(f"each_{connective}", literal(len(letters), "nat"))
    parts = listed(list(letters), "Prop"), claim, cases, call("computed"), *premises
    return Fact(equation(a, b), "tautology", *parts, is_stated=True)


def _unit_law(connective: str, term: Term, result: Term) -> tuple[str, Term] | None:
    first, second = parts_of(term)
    for side, constant, other in (("l", first, second), ("r", second, first)):
        if constant in (TRUE, FALSE):
            is_neutral = (constant == TRUE) == (connective == "and")
            if result == (other if is_neutral else constant):
                return f"{connective}_{head_of(constant)}_{side}", other
    return None


def _opposites(r: Replay, members: Sequence[Term]) -> list[Fact]:
    for member in members:
        formula = r.normal(member).form
        if formula.op in ("in", *logic.RELATIONS) and r.quote(logic.negate(formula)) in members:
            return [r.normal(negation(member)).fact]
    return []


@normalises(1, "not")
def _negation(r: Replay, term: Term, x: Term) -> Normal:
    q, normal = r.quote, r.normal(x)
    formula = normal.form
    if q(formula) != x:
        return r.onwards(congruent("not", normal.fact))
    if formula.op in ("==", "in", "closed"):
        return r.arrived(term, logic.negate(formula))
    if formula in (logic.TRUE, logic.FALSE):
        law = r.law(f"not_{head_of(x)}")
    elif formula.op in (">=", ">"):
        law = r.law(f"not_{_ENDINGS[formula.op]}", q(formula.left))
    elif formula.op in ("and", "or"):
        law = _member_by_member(r, f"not_{formula.op}", q.body(formula), len(formula.args))
    else:
        body = q.body(formula)
        law = r.law(f"not_{head_of(body)}", *parts_of(body))
    return r.onwards(law.restated(equation(term, law.right)))


def _member_by_member(r: Replay, name: str, term: Term, count: int) -> Fact:
    """Apply a law for two members along a conjunction or a disjunction of so many."""
    first, rest = parts_of(term)
    law = r.law(name, first, rest)
    if count == 2:
        return law
    done, _ = parts_of(law.right)
    others = _member_by_member(r, name, rest, count - 1)
    return chained(law, congruent(head_of(law.right), converted(done, done), others))


@normalises(2, "iff")
def _equivalence(r: Replay, term: Term, a: Term, b: Term) -> Normal:
    left, right = r.normal(a), r.normal(b)
    same = congruent("iff", left.fact, right.fact)
    if left.value is right.value:
        return r.onwards(same, r.law("iff_itself", left.fact.right))
    return r.onwards(same, r.law("iff_as_implications", *parts_of(same.right)))


# Numbers that depend on a condition.


@normalises(1, "ind")
def _indicator(r: Replay, term: Term, x: Term) -> Normal:
    q, normal = r.quote, r.normal(x)
    formula = normal.form
    if q(formula) != x:
        return r.onwards(congruent("ind", normal.fact))
    if formula in (logic.TRUE, logic.FALSE):
        law = r.law(f"ind_{head_of(x)}")
    elif formula.op == "and":
        law = _member_by_member(r, "ind_and", q.body(formula), len(formula.args))
    elif logic.indicator(formula) == poly(make("indicator", formula)):
        return r.arrived(term, logic.indicator(formula))
    elif formula.op == "==":
        law = r.law("ind_zero", q(formula.left))
    else:
        law = r.law("ind_by_negation", x)
    return r.onwards(law.restated(equation(term, law.right)))


@normalises(3, "If")
def _choice(r: Replay, term: Term, condition: Term, a: Term, b: Term) -> Normal:
    test = r.normal(condition)
    if test.value is logic.TRUE:
        return r.by_law(term, "If_true", condition, a, b)
    if test.value is logic.FALSE:
        return r.by_law(term, "If_false", condition, a, b)
    sides, facts = [], []
    for guard, side in ((condition, a), (negation(condition), b)):
        with r.assuming(guard) as hypothesis:
            sides.append(r.normal(side))
        facts.append((hypothesis, sides[-1].fact))
    same = congruent("If", test.fact, *(side.fact for side in sides))
    if any(hypothesis in fact.free for hypothesis, fact in facts):
        same = Fact(same.statement, "same_If", test.fact, *(generalised([h], fact) for h, fact in facts))
    value = sides[0].value
    kind = "number" if isinstance(value, Poly) else "statement" if value.type.kind == "bool" else "sets"
    return r.onwards(same, r.law(f"If_{kind}", *parts_of(same.right)))
