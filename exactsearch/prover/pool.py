"""The formulas that one search for a contradiction has gathered, and the ways to add to them."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

from exactsearch.export.printer import new_names
from exactsearch.kernel.normalize import logic, sets, sums
from exactsearch.kernel.normalize.logic import TRUE, both, compare
from exactsearch.kernel.normalize.substitution import opened, rewrite, substitute
from exactsearch.kernel.normalize.terms import ZERO, Poly, ProofError, Term, Value, poly
from exactsearch.kernel.proof import rules
from exactsearch.kernel.proof.scope import Conflict, Line, Scope
from exactsearch.notation.tree import Claim
from exactsearch.prover import oracle

MAX_FORMULAS = 400
Known = TypeVar("Known")

# A search, for a scope, the formulas in it that are its goal, and some more hypotheses.
Search = Callable[[Scope, list[Term], list[Term]], bool]

# Whether the present search may cite an entry of the library. A lemma's proof has only those above it.
CITABLE: ContextVar[Callable[[str], bool]] = ContextVar("citable", default=lambda name: True)


class FactInstance(NamedTuple):
    """One `show` line of a fact, counted from 1. A vector is given as a function of its indices."""

    name: str
    arguments: Mapping[str, Value | rules.Argument]
    show: int

    def at(self, values: Mapping[Term, Value]) -> FactInstance:
        """With these values for some variables in its arguments."""

        def moved(x: Value | rules.Argument) -> Value | rules.Argument:
            if callable(x):
                return lambda *positions: substitute(x(*positions), values)
            value: Value = substitute(x, values)
            return value

        return self._replace(arguments={name: moved(x) for name, x in self.arguments.items()})


@dataclass(eq=False)
class Guess:
    """Formulas that may follow. They are proved only if they turn out to be needed.

    Either `term relation 0` holds for all values of the variables, or the `line` has provable `premises`.
    Most instances of the library are never needed, so their lines are left to `make_line`. The `citations`
    are the instance itself, or those that may help to prove the term's sign.
    """

    formulas: list[Term]
    variables: tuple[Term, ...] = ()
    term: Poly = ZERO
    relation: str = ">="
    premises: tuple[Term, ...] = ()
    line: Line | None = None
    make_line: Callable[[], Line] | None = None
    citations: Sequence[FactInstance] = ()


@dataclass(frozen=True)
class View:
    """A sum as one over a single variable, whose term may be a sum in turn."""

    atom: Term
    variable: Term
    body: Poly

    @property
    def domain(self) -> Term:
        where: Term = self.variable.args[0]
        return where

    def at(self, x: Value) -> Poly:
        value: Poly = substitute(self.body, {self.variable: x})
        return value


def views(atom: Term) -> list[View]:
    if "views" not in atom.memo:
        variables, (body,) = opened(atom)
        outer = [v for v in variables if v.args[0].free.isdisjoint(variables)]
        found = (View(atom, v, sums.summation([w for w in variables if w is not v], body)) for v in outer)
        own = list(found)
        atom.memo["views"] = [*own, *filter(None, map(_by_values, own))]
    result: list[View] = atom.memo["views"]
    return result


def _by_values(view: View) -> View | None:
    """The mean of a function of one variable X is also a sum over its values k, of Pr(X == k) times that."""
    w = sets.value_of(view.variable)
    entries = list(dict.fromkeys(x for x in subterms(view.body) if x.op == "entry" and x.position == w))
    weights = [x for x in entries if (known := sets.domain_of(x.vector)) and known.op == "dist"]
    if len(entries) != 2 or len(weights) != 1 or set(view.body.by_power(weights[0])) != {1}:
        return None
    (value,) = (x for x in entries if x is not weights[0])
    values = sets.domain_of(value)
    if values is None or values.op != "range" or view.variable in values.free:
        return None
    k = sets.variable(values)
    term = replace(view.body.by_power(weights[0])[1], value, poly(k))
    chance = sums.summation(
        [view.variable], logic.indicator(compare(poly(value) - poly(k), "==")) * poly(weights[0])
    )
    return None if view.variable in term.free else View(view.atom, k, chance * term)


def function(body: Value, *variables: Term) -> rules.Argument:
    return lambda *values: substitute(body, dict(zip(variables, values, strict=True)))


def as_argument(x: Value) -> rules.Argument:
    def value(*positions: Value) -> Value:
        found = x
        for position in positions:
            found = sets.entry(found, position)
        return found

    return value


def named(scope: Scope, variables: Sequence[Term]) -> list[Term]:
    """Variables with the same domains, and with names that the scope does not use."""
    renamed: dict[Term, Term] = {}
    for v in variables:
        name = next(new_names(v.type.kind, [*scope.names, *(w.name for w in renamed.values())]))
        where = substitute(v.domain, {old: sets.value_of(new) for old, new in renamed.items()})
        renamed[v] = sets.variable(where, name)
    return list(renamed.values())


def replace(x: Value, atom: Term, value: Value) -> Any:
    """x with another value wherever this atom stands."""
    return rewrite(x, {v: sets.value_of(v) for v in x.free} | {atom: value}, atom.free)


def parts(x: Term) -> Iterator[Term]:
    """The atoms directly inside an atom that binds nothing."""
    for argument in () if x.bound or x.op == "var" else x.args:
        if isinstance(argument, Poly):
            yield from argument.atoms
        elif argument.type.kind == "bool":
            yield from oracle.unknowns([argument])


def subterms(x: Value) -> Iterator[Term]:
    """Every term inside, under sums too, but not the domains of variables."""
    waiting: list[Value] = [x]
    while waiting:
        part = waiting.pop()
        if isinstance(part, Poly):
            waiting += reversed(part.atoms)
        else:
            yield part
            if part.op != "var":
                waiting += reversed(part.args)


def atoms_within(formulas: Iterable[Term]) -> list[Term]:
    found = oracle.unknowns(formulas)
    for atom in found:
        found += [part for part in dict.fromkeys(parts(atom)) if part not in found]
    return found


def closed_atoms(formulas: Iterable[Term]) -> list[Term]:
    """Those within the formulas; and the sums over tuples that stand under other sums but have none of their
    indices, as the mean of a sample does in a test.
    """
    found = atoms_within(formulas)
    for outer in [atom for atom in found if atom.bound]:
        if "inner sums" not in outer.memo:
            inner = (x for x in subterms(outer) if x.op == "sum" and x is not outer and x.free <= outer.free)
            outer.memo["inner sums"] = [x for x in inner if any(v.domain.op == "tuples" for v in x.bound)]
        found += outer.memo["inner sums"]
    return list(dict.fromkeys(found))


def is_quantified(formula: Term) -> bool:
    return any(x.op in ("all", "any") for x in oracle.leaves(formula))


class Pool:
    def __init__(
        self,
        scope: Scope,
        goal: Sequence[Term],
        hypotheses: Sequence[Term],
        depth: int,
        tick: Callable[[], None],
    ) -> None:
        self.tick = tick
        self.scope, self.goal, self.depth = scope, list(goal), depth
        self.stated = tuple(goal)  # as it was before any tactic restated it
        self.hypotheses = list(dict.fromkeys([*goal, *hypotheses]))
        self.formulas: dict[Term, Guess | None] = {}
        self._atoms: dict[Term, None] = {}
        self._spares: dict[Term, list[Guess]] = {}  # other ways to prove the same formula
        self.origins: dict[Term, Guess] = {}  # a guess that gave a formula, even if it has been proved since
        self.suggestions: dict[Term, Term] = {}  # a plainer consequence of a formula
        self.restated: dict[Term, Poly] = {}  # the simpler form that has taken an atom's place
        self._offer(self.hypotheses, None)
        self.sources: dict[Term, tuple[Term, ...]] = {}  # how the scope knows a guess that was confirmed
        self.witnesses: list[Line] = []
        self.refute: Callable[[Scope], bool] = lambda inner: False  # the search, one level deeper
        self.search: Search = lambda scope, goal, more: False  # the same, for a goal that the scope has
        self.afresh: Search = lambda scope, goal, known: (
            False
        )  # the whole search, from these hypotheses alone
        self._seen: set[Any] = set()
        self._remembered: dict[object, Any] = {}
        self.original = set(self.atoms())

    def close(self) -> bool:
        """End a search that has succeeded. The witnesses must be named in the proof, even if only their names
        are used.
        """
        ending = (*filter(None, [self.scope.contradiction]), *self.witnesses)
        self.scope.contradiction = Line(logic.FALSE, Conflict(), ending)
        return True

    def is_new(self, *what: Any) -> bool:
        return what not in self._seen

    def first_time(self, *what: Any) -> bool:
        if what in self._seen:
            return False
        self._seen.add(what)
        return True

    def remembered(self, key: object, compute: Callable[[], Known]) -> Known:
        if key not in self._remembered:
            self._remembered[key] = compute()
        known: Known = self._remembered[key]
        return known

    def has(self, atom: Term) -> bool:
        return atom in self._atoms

    def operations(self) -> set[str]:
        """Those of all the atoms, and of the terms inside them, but for constants."""
        return {x.op for atom in self._atoms for x in subterms(atom) if x.free}

    def atoms(self, *ops: str) -> list[Term]:
        """The atoms of the formulas, and those inside them that no sum binds."""
        return [atom for atom in self._atoms if not ops or atom.op in ops]

    def fresh(self, tag: str, *ops: str) -> list[Term]:
        """The atoms that this kind of lemma has not yet looked at."""
        return [atom for atom in self.atoms(*ops) if self.first_time(tag, atom)]

    def views(self) -> list[View]:
        return [view for atom in self.atoms("sum") for view in views(atom)]

    def leaves(self, *ops: str) -> list[Term]:
        return list(dict.fromkeys(x for f in self.formulas for x in oracle.leaves(f) if x.op in ops))

    def variables(self) -> list[Term]:
        used = frozenset().union(*(formula.free for formula in self.formulas))
        return [v for v in self.scope.names.values() if v in used]

    def _offer(self, formulas: Iterable[Term], guess: Guess | None) -> None:
        for formula in formulas:
            if guess is not None and formula in self.formulas:
                self._spares.setdefault(formula, []).append(guess)
            elif len(self.formulas) < MAX_FORMULAS or formula in self.formulas:
                self.formulas[formula] = guess
                if guess is not None:
                    self.origins[formula] = guess
                self._atoms |= dict.fromkeys(atoms_within([formula]))

    def offer(self, guess: Guess) -> None:
        """A guess that another pool made."""
        self._offer(guess.formulas, copy.copy(guess))

    def cite(self, citations: Iterable[FactInstance]) -> None:
        for name, arguments, show in citations:
            self.fact(name, show, **arguments)

    def citations_of(self, formula: Term) -> Sequence[FactInstance]:
        guess = self.origins.get(formula)
        return guess.citations if guess is not None and not guess.variables else ()

    def add(self, line: Line) -> None:
        if line.formula is not TRUE:
            self.scope.add(line)
            self._offer(logic.members("and", line.formula), None)

    def add_known(self, formula: Term) -> None:
        """Take up a formula that the scope has."""
        self._offer([formula], None)

    def set_aside(self, *formulas: Term) -> None:
        """The tactics no longer see them, nor the atoms that only they have."""
        for formula in formulas:
            self.formulas.pop(formula, None)
        self._atoms = dict.fromkeys(atoms_within(self.formulas))

    def in_view(self) -> list[Term]:
        """The hypotheses that have not been set aside."""
        return [formula for formula in self.hypotheses if formula in self.formulas]

    def settle(self, guess: Guess, proved: bool) -> None:
        for formula in guess.formulas:
            if self.formulas.get(formula) is guess:
                del self.formulas[formula]
                if spares := self._spares.get(formula):
                    self.formulas[formula] = spares.pop(0)
        if proved:
            self._offer(guess.formulas, None)

    def adds_sums(self, formula: Term) -> bool:
        return any(atom.op == "sum" and atom not in self._atoms for atom in oracle.unknowns([formula]))

    def termwise(
        self,
        variables: Sequence[Term],
        term: Poly,
        relation: str = ">=",
        wanted: Callable[[Term], object] = bool,
        *,
        citations: Sequence[FactInstance] = (),
        suggests: Term | None = None,
    ) -> None:
        """Guess that `term relation 0` for all values of the variables, and so for their sum."""
        self.tick()
        if compare(term, relation) is logic.FALSE:
            return
        formula = compare(sums.summation(variables, term), relation)
        if relation == ">":
            formula = logic.implies(sums.occupied(variables, TRUE), formula)
        if (
            formula is not TRUE
            and wanted(formula)
            and self.first_time(sets.bag([sets.Piece(tuple(variables), TRUE, term)], False), relation)
        ):
            self._offer([formula], Guess([formula], tuple(variables), term, relation, citations=citations))
            if suggests is not None:
                self.suggestions[formula] = suggests

    def fact(self, name: str, *shows: int, **arguments: Any) -> None:
        """Add instances of some of a fact's `show` lines, or of all, if the search may cite it."""
        if CITABLE.get()(name):
            self.apply(rules.fact(name), "fact", arguments, shows)

    def apply(
        self,
        claim: Claim,
        rule: str,
        arguments: dict[str, Any],
        shows: Sequence[int] = (),
        wanted: Callable[[Term], object] = bool,
        before: Term | None = None,
    ) -> bool:
        """Add the wanted instances of a claim. Premises about all points are proved only when needed."""
        values = {name: poly(x) if isinstance(x, int) else x for name, x in arguments.items()}
        if not any(map(callable, values.values())) and not self.first_time(
            claim.text, *shows, *values.items()
        ):
            return False
        functions = {name: x if callable(x) else function(x) for name, x in values.items()}
        added = False
        for show in shows or range(1, len(claim.shows) + 1):
            self.tick()
            try:
                line = rules.apply(claim, show, functions, rule, before)
            except ProofError:
                continue
            if line.formula is TRUE or not wanted(line.formula):
                continue
            added = True
            if self.first_time(line.formula):
                guess = self._guess_of(line)
                guess.citations = [FactInstance(claim.name, functions, show)] if rule == "fact" else []
                self._offer(guess.formulas, guess)
        return added

    def offer_instance(self, line: Line) -> None:
        """Offer an instance of a claim, or a change of variables."""
        if line.formula is not TRUE and self.first_time(line.formula):
            guess = self._guess_of(line)
            self._offer(guess.formulas, guess)

    def _guess_of(self, line: Line) -> Guess:
        if isinstance(line.step, rules.Reindex):
            premise, shown = line.step.parts
        else:
            _, premise, shown = rules.instantiation_of(line)
        hard = tuple(
            p for p in logic.members("and", premise) if is_quantified(p) and p not in self.scope.known
        )
        return Guess(_hoped_for(premise, shown), premises=hard, line=line)

    def expect(
        self,
        premise: Term,
        shown: Term,
        make_line: Callable[[], Line],
        citations: Sequence[FactInstance] = (),
    ) -> None:
        """Offer what an instance is expected to say, and put off making it."""
        formulas = _hoped_for(premise, shown)
        if formulas and self.first_time("expected", premise, shown):
            self._offer(formulas, Guess(formulas, make_line=make_line, citations=citations))

    def realise(self, guess: Guess) -> bool:
        """Make an expected instance. If it says something else, that takes the guess's place."""
        make_line, guess.make_line = guess.make_line, None
        try:
            real = None if make_line is None else self._guess_of(make_line())
        except ProofError:
            real = None
        if real is not None and set(guess.formulas) <= set(real.formulas):
            guess.line, guess.premises = real.line, real.premises
            return True
        self.settle(guess, proved=False)
        if real is not None:
            self._offer(real.formulas, real)
        return False


def _hoped_for(premise: Term, shown: Term) -> list[Term]:
    """What an instance gives if its premises about all points can be proved."""
    easy = both(*(part for part in logic.members("and", premise) if not is_quantified(part)))
    return list(logic.members("and", logic.implies(easy, shown)))
