"""The rules of inference. Each returns a line that is true wherever its scope's lines are."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from exactsearch.kernel.normalize import atoms, logic, sets, signs, sums
from exactsearch.kernel.normalize.logic import both, compare, implies, negate
from exactsearch.kernel.normalize.substitution import opened, substitute
from exactsearch.kernel.normalize.terms import ONE, ZERO, Poly, ProofError, Term, Value, poly
from exactsearch.kernel.normalize.translate import Translator
from exactsearch.kernel.proof import definitions, enclosure
from exactsearch.kernel.proof.scope import Line, Scope
from exactsearch.notation.reader import read_claims
from exactsearch.notation.tree import Claim, Condition, Given

# In a fact, `given S in subsets(universe)` means any finite set, of points of any kind.
UNIVERSE = "universe"

# The value for a `given`: a function of a vector's indices, or of nothing.
Argument = Callable[..., Value]


@cache
def fact_texts() -> dict[str, str]:
    text = files("exactsearch.library").joinpath("axioms.claims").read_text(encoding="utf-8")
    return {block.partition(":")[0]: f"claim {block}" for block in text.split("\nclaim ")[1:]}


@cache
def fact(name: str) -> Claim:
    if name not in fact_texts():
        raise ProofError("there is no such fact")
    return read_claims(fact_texts()[name])[0]


def suppose(scope: Scope, goal: Term, variables: Sequence[Term] = ()) -> Scope:
    """The scope in which a goal is to be proved by contradiction, for any values of new variables."""
    inner = scope.nested()
    for v in variables:
        inner.add(Line(inner.declare(v), "exists", details={"variable": v}))
    inner.add(Line(negate(goal), "suppose", details={"variables": variables}))
    return inner


class Product(NamedTuple):
    """multiplier * square^2 * the left sides of some comparisons with 0."""

    multiplier: Poly
    factors: Sequence[tuple[Poly, str]]
    square: Poly = ONE


def combine(scope: Scope, products: Sequence[Product]) -> Line:
    """A sum of products of numbers that are at least 0 is at least 0."""
    total, found = ZERO, {"=="}
    uses: list[Line] = []
    for multiplier, factors, square in products:
        term = multiplier * square * square
        levels = [signs.sign(multiplier), max(signs.sign(square), signs.NONNEGATIVE)]
        for p, relation in factors:
            if relation not in (">=", ">", "=="):
                raise ProofError("only >=, > and == can be combined")
            uses += scope.lookup(compare(p, relation))
            levels.append(signs.POSITIVE if relation == ">" else signs.NONNEGATIVE)
            term *= p
        if all(relation != "==" for _, relation in factors):
            if not all(levels):
                raise ProofError("an inequality is multiplied by a term that may be negative")
            found.add(">" if min(levels) == signs.POSITIVE else ">=")
        total += term
    relation = next(r for r in (">", ">=", "==") if r in found)
    details = {"products": products, "result": (total, relation)}
    return Line(compare(total, relation), "combine", tuple(dict.fromkeys(uses)), details)


def termwise(inner: Scope, variables: Sequence[Term], term: Poly, relation: str) -> Line:
    """What holds of each term holds of their sum. `inner` has refuted the contrary for any one term."""
    if relation not in (">=", ">", "=="):
        raise ProofError("only >=, > and == can be summed")
    conclusion = compare(sums.summation(variables, term), relation)
    if relation == ">":
        conclusion = implies(sums.occupied(variables, logic.TRUE), conclusion)
    return inner.conclude(conclusion, "sum", variables=variables, term=term, relation=relation)


def define(atom: Term) -> Line:
    return Line(definitions.meaning(atom), "define", details={"atom": atom})


def enclose(p: Poly, low: Poly, high: Poly) -> Line:
    ends, a, b = enclosure.constant_ends(p), low.constant, high.constant
    if ends is None or a is None or b is None or not a < ends[0] <= ends[1] < b:
        raise ProofError("a constant is not known to lie between these bounds")
    return Line(
        both(compare(p - low, ">"), compare(high - p, ">")),
        "enclose",
        details={"term": p, "ends": (low, high)},
    )


def instance(formula: Term, value: Value) -> Line:
    """If something holds for all members of a domain, it holds for this one."""
    if formula.op != "all":
        raise ProofError("only `all` has instances")
    (v,), (body,) = opened(formula)
    if v.type.kind != sets.type_of(value).kind or (
        v.type.kind == "vector" and sets.domain_of(value) is not v.args[0]
    ):
        raise ProofError("the value is not of the variable's kind")
    conclusion = implies(both(formula, sets.contains(v.args[0], value)), substitute(body, {v: value}))
    return Line(conclusion, "instance", details={"of": formula, "at": value})


def obtain(scope: Scope, formula: Term, name: str) -> Line:
    """Name a member that is known to exist. It declares the name, in this scope alone."""
    if formula.op != "any":
        raise ProofError("only `any` has a witness")
    uses = scope.lookup(formula)
    (v,), (body,) = opened(formula)
    witness = sets.variable(v.args[0], name)
    conclusion = both(scope.declare(witness), substitute(body, {v: sets.value_of(witness)}))
    return Line(conclusion, "obtain", uses, {"of": formula, "variable": witness})


def placeholder(a: Poly, b: Poly, name: str | None = None) -> Term:
    return sets.variable(sets.interval(whole=signs.is_whole(a) and signs.is_whole(b)), name)


def congruence(v: Term, term: Poly, a: Poly, b: Poly) -> Line:
    """Equal numbers can replace one another. v is their `placeholder` in the term."""
    difference = substitute(term, {v: a}) - substitute(term, {v: b})
    conclusion = implies(compare(a - b, "=="), compare(difference, "=="))
    return Line(conclusion, "congruence", details={"variable": v, "term": term, "sides": (a, b)})


def _tabulate(where: Term, argument: Argument, *positions: Value) -> Value:
    if where.op not in ("dist", "functions"):
        return argument(*positions)
    v = sets.member(where.args[0])[0]
    inner = where.args[1] if where.op == "functions" else sets.interval()
    return sets.table(where.args[0], v, _tabulate(inner, argument, *positions, sets.value_of(v)))


def apply(
    claim: Claim, show: int, arguments: Mapping[str, Argument], rule: str, before: Term | None = None
) -> Line:
    """A claim that is known to be true and defined, at one point: its premises imply one of its `show` lines.

    For an induction, the claim is known only where the size `before` is smaller.
    """
    if not 1 <= show <= len(claim.shows):
        raise ProofError("the claim has no such `show` line")
    translate = Translator(defined=True)
    values: dict[str, Value] = {}
    premises = []
    for line in claim.premises:
        if isinstance(line, Condition):
            premises.append(translate(line.expr, values))
        elif rule == "fact" and line.name == UNIVERSE:
            continue
        elif line.name not in arguments:
            raise ProofError(f"there is no value for {line.name}")
        elif rule == "fact" and UNIVERSE in line.args[0].free:
            values[line.name] = sets.of_kind("set", arguments[line.name]())
        else:
            where = translate.domain(line, values)
            values[line.name] = _fitted(line, _tabulate(where, arguments[line.name]))
            premises.append(sets.contains(where, values[line.name]))
    if before is not None:
        premises.append(compare(poly(before) - sets.number(values[before.data[0]]), ">"))
    shown = translate(claim.shows[show - 1].expr, values)
    premise = both(*premises, *(need.formula for need in translate.take_needs()))
    details = {"claim": claim, "show": show, "values": values, "before": before, "sides": (premise, shown)}
    return Line(implies(premise, shown), rule, details=details)


def _fitted(given: Given, value: Value) -> Value:
    return atoms.floor(value) if given.type.kind == "int" and isinstance(value, Poly) else value


def induction(scope: Scope, claim: Claim, show: int, size: str, arguments: Mapping[str, Argument]) -> Line:
    """A least counterexample has none below it. All the inductions of one proof must be on the same size."""
    v = scope.names.get(size)
    least = None if v is None or size not in claim.sizes or v.data[1] else v.args[0].args[0]
    if v is None or not isinstance(least, Poly) or least.constant is None:
        raise ProofError("an induction is on a size with a fixed least value")
    return apply(claim, show, arguments, "induction", v)
