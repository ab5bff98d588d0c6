"""Reading a proof, which is plain JSON data, and applying its rules."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, TypeVar

from exactsearch.errors import InputError, NotationError, Undecided, printable
from exactsearch.kernel.normalize import sets
from exactsearch.kernel.normalize.logic import compare
from exactsearch.kernel.normalize.terms import Poly, ProofError, Term, Value, spend, work_limit
from exactsearch.kernel.normalize.translate import Translator
from exactsearch.kernel.proof import rules
from exactsearch.kernel.proof.goals import establish
from exactsearch.kernel.proof.narration import Step, narrate
from exactsearch.kernel.proof.scope import Line, Scope
from exactsearch.notation.elaborate import parse_expression
from exactsearch.notation.lexer import is_name
from exactsearch.notation.reader import read_claims
from exactsearch.notation.source import Source
from exactsearch.notation.tree import BINDERS, Claim, Expr, Type, variable
from exactsearch.shown import Shown

MAX_WORK = 1_000_000
T = TypeVar("T")
_KINDS: dict[type, str] = {str: "a string", int: "an integer", list: "a list", dict: "an object"}


@dataclass(frozen=True, repr=False)
class Theorem(Shown):
    """A claim that the kernel has proved for all sizes. `rests_on` names the facts that the proof assumes."""

    claim: Claim
    rests_on: tuple[str, ...]
    steps: tuple[Step, ...]

    def __repr__(self) -> str:
        return "\n".join(map(str, self.steps))


class _Failed(ProofError):
    """An error that already names its step."""


def check_proof(claim: Claim, proof: Any) -> Theorem:
    """The theorem, if the proof establishes that the claim is defined and true; otherwise `ProofError`."""
    with work_limit(MAX_WORK):
        return _Checker(claim, "").check(proof)


def _typed(data: Any, kind: type[T]) -> T:
    if type(data) is not kind:
        raise ProofError(f"expected {_KINDS[kind]}")
    return data


def _fields(data: Any, *names: str) -> list[Any]:
    if set(_typed(data, dict)) != set(names):
        raise ProofError(f"expected the fields {', '.join(names)}")
    return [data[name] for name in names]


def _pair(data: Any) -> tuple[str, str]:
    if len(_typed(data, list)) != 2:
        raise ProofError("expected two strings")
    return _typed(data[0], str), _typed(data[1], str)


def _name(data: Any) -> str:
    if not is_name(_typed(data, str)):
        raise ProofError("expected a name")
    return str(data)


@lru_cache(maxsize=1024)
def _parsed(text: str, types: tuple[tuple[str, Type], ...]) -> Expr:
    return _renamed(parse_expression(text, dict(types)))


def _renamed(x: Expr) -> Expr:
    """Name each bound variable by its binder's depth, so that a repeated sum is translated only once."""
    args = tuple(map(_renamed, x.args))
    if x.op not in BINDERS:
        return x.with_args(args)
    name = f"#{x.depth}"
    uses = {
        v.value: variable(name, v.type)
        for a in args[1:]
        for v in a.walk()
        if v.op == "var" and v.value == x.value
    }
    return Expr(x.op, tuple(a.substitute(uses) for a in args), x.type, name)


def one_claim(text: Any) -> Claim:
    claims = read_claims(Source(_typed(text, str)))
    if len(claims) != 1:
        raise InputError("expected the text of one claim")
    return claims[0]


class _Checker:
    def __init__(self, claim: Claim, place: str) -> None:
        self.claim, self.place = claim, place
        self.lemmas: dict[str, Theorem] = {}
        self.induction = ""
        self.rests_on: dict[str, None] = {}
        # A step's text only names a term: what is true of the term does not depend on the text's needs.
        self.translate = Translator(defined=True)

    def check(self, proof: Any) -> Theorem:
        lemmas, goals = (_typed(part, list) for part in _fields(proof, "lemmas", "goals"))
        for number, lemma in enumerate(lemmas, 1):
            text, inner = _fields(lemma, "claim", "proof")
            spend(10 * len(_typed(text, str)))
            try:
                claim = one_claim(text)
            except InputError:
                raise ProofError(f"{self.place}lemma {number} is not one claim") from None
            self.lemmas[claim.name] = _Checker(claim, f"{self.place}lemma {number}, ").check(inner)
        remaining = iter(enumerate(goals, 1))

        def refute(scope: Scope) -> None:
            number, steps = next(remaining, (0, None))
            if not number:
                raise ProofError(f"{self.place}goal {len(goals) + 1} has no proof")
            self.run(scope, steps, f"{self.place}goal {number}, step ")
            if scope.contradiction is None:
                raise ProofError(f"{self.place}goal {number}: its steps do not end in a contradiction")

        lines = establish(self.claim, refute)
        if next(remaining, None):
            raise ProofError(f"{self.place}the proof has more goals than the claim")
        return Theorem(self.claim, tuple(self.rests_on), narrate(lines))

    def run(self, scope: Scope, steps: Any, place: str) -> None:
        for number, step in enumerate(_typed(steps, list), 1):
            rule = step.get("rule") if isinstance(step, dict) else None
            method = getattr(self, f"_rule_{rule}", None) if isinstance(rule, str) else None
            try:
                if method is None:
                    raise ProofError("there is no such rule")
                rest = {name: value for name, value in step.items() if name != "rule"}
                scope.add(method(scope, rest, f"{place}{number}."))
            except _Failed:
                raise
            except (ProofError, InputError, Undecided) as error:
                problem = error.problem if isinstance(error, NotationError) else str(error)
                raise _Failed(
                    printable(f"{place}{number}{f' ({rule})' if method else ''}: {problem}")
                ) from None

    def read(self, text: Any, names: Mapping[str, Value]) -> Any:
        spend(5 * len(_typed(text, str)) + len(names))
        value = self.translate(_parsed(text, tuple((n, sets.type_of(v)) for n, v in names.items())), names)
        self.translate.take_needs()
        return value

    def number(self, text: Any, scope: Scope) -> Poly:
        return sets.number(self.read(text, scope.values))

    def formula(self, text: Any, scope: Scope) -> Term:
        return sets.of_kind("bool", self.read(text, scope.values))

    def arguments(self, data: Any, scope: Scope) -> dict[str, rules.Argument]:
        def argument(item: Any) -> rules.Argument:
            *names, text = item if isinstance(item, list) and item else [item]

            def value(*positions: Value) -> Value:
                if len(positions) != len(names):
                    raise ProofError("a value has the wrong number of indices")
                found: Value = self.read(
                    text, scope.values | dict(zip(map(_name, names), positions, strict=True))
                )
                return found

            return value

        return {name: argument(item) for name, item in _typed(data, dict).items()}

    def _rule_have(self, scope: Scope, step: Any, place: str) -> Line:
        text, steps = _fields(step, "statement", "steps")
        goal = self.formula(text, scope)
        inner = rules.suppose(scope, goal)
        self.run(inner, steps, place)
        return inner.conclude(goal, "have")

    def _rule_sum(self, scope: Scope, step: Any, place: str) -> Line:
        over, text, relation, steps = _fields(step, "over", "term", "relation", "steps")
        names, variables = scope.values, []
        for name, where in map(_pair, _typed(over, list)):
            domain = sets.of_kind("set", self.read(where, names))
            if domain.op not in sets.FINITE or relation not in (">=", ">", "=="):
                raise ProofError("a sum is of >=, > or ==, over basic domains")
            variables.append(sets.variable(domain, _name(name)))
            names[name] = sets.value_of(variables[-1])
        if not variables:
            raise ProofError("a sum needs an index")
        term = sets.number(self.read(text, names))
        inner = rules.suppose(scope, compare(term, relation), variables)
        self.run(inner, steps, place)
        return rules.termwise(inner, variables, term, relation)

    def _rule_combine(self, scope: Scope, step: Any, place: str) -> Line:
        products = []
        for product in _typed(_fields(step, "products")[0], list):
            multiplier, factors, square = _fields(product, "multiplier", "factors", "square")
            sides = [(self.number(p, scope), relation) for p, relation in map(_pair, _typed(factors, list))]
            products.append(rules.Product(self.number(multiplier, scope), sides, self.number(square, scope)))
        return rules.combine(scope, products)

    def _rule_define(self, scope: Scope, step: Any, place: str) -> Line:
        atom = self.number(_fields(step, "term")[0], scope).atom
        if atom is None:
            raise ProofError("only an atom has a definition")
        return rules.define(atom)

    def _rule_enclose(self, scope: Scope, step: Any, place: str) -> Line:
        return rules.enclose(*(self.number(text, scope) for text in _fields(step, "term", "low", "high")))

    def _rule_instance(self, scope: Scope, step: Any, place: str) -> Line:
        formula, value = _fields(step, "of", "at")
        return rules.instance(self.formula(formula, scope), self.read(value, scope.values))

    def _rule_obtain(self, scope: Scope, step: Any, place: str) -> Line:
        formula, name = _fields(step, "of", "name")
        return rules.obtain(scope, self.formula(formula, scope), _name(name))

    def _rule_congruence(self, scope: Scope, step: Any, place: str) -> Line:
        name, text, sides = _fields(step, "name", "term", "sides")
        a, b = (self.number(side, scope) for side in _pair(sides))
        v = rules.placeholder(a, b)
        return rules.congruence(
            v, sets.number(self.read(text, scope.values | {_name(name): sets.value_of(v)})), a, b
        )

    def _rule_fact(self, scope: Scope, step: Any, place: str) -> Line:
        name, show, values = _fields(step, "name", "show", "with")
        fact = rules.fact(_name(name))
        self.rests_on[fact.title] = None
        return rules.apply(fact, _typed(show, int), self.arguments(values, scope), "fact")

    def _rule_lemma(self, scope: Scope, step: Any, place: str) -> Line:
        name, show, values = _fields(step, "name", "show", "with")
        if (lemma := self.lemmas.get(_name(name))) is None:
            raise ProofError("there is no such lemma")
        self.rests_on |= dict.fromkeys(lemma.rests_on)
        return rules.apply(lemma.claim, _typed(show, int), self.arguments(values, scope), "lemma")

    def _rule_induction(self, scope: Scope, step: Any, place: str) -> Line:
        size, show, values = _fields(step, "on", "show", "with")
        self.induction = self.induction or _name(size)
        if size != self.induction:  # lowering either of two sizes while raising the other never ends
            raise ProofError(f"the proof is already by induction on {self.induction}")
        return rules.induction(
            scope, self.claim, _typed(show, int), _name(size), self.arguments(values, scope)
        )
