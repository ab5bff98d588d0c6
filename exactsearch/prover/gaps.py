"""The gap before one step of a written proof, and the searches that try to close it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntEnum

from exactsearch.kernel.normalize import logic
from exactsearch.kernel.normalize.terms import Term
from exactsearch.kernel.proof import rules
from exactsearch.kernel.proof.scope import Conflict, Justification, Line, Scope
from exactsearch.notation.tree import Given
from exactsearch.prover import oracle
from exactsearch.prover.arithmetic import open_cases, split
from exactsearch.prover.pool import atoms_within, is_quantified, subterms

QUICK_STAGES = 5
RECENT_STEPS = 2

# Gets a scope and the formulas of its goal, and says whether it has reached a contradiction there.
Closer = Callable[[Scope, list[Term]], bool]


class Effort(IntEnum):
    """Every gap gets each effort before any gets the next, so that a hard one cannot starve the others."""

    QUICK = 0
    FOCUSED = 1
    FULL = 2


@dataclass(frozen=True)
class Unproved(Justification):
    """Stands for a contradiction that is yet to be reached. No certificate can hold it."""


@dataclass(eq=False)
class Gap:
    """A `goal`, whose contrary the `scope` supposes. Later steps may rest on `end` before it is reached.

    The `premises` are always at hand. `steps` has the formulas of each earlier step, in order. A gap that
    `ends_proof` is that before a `show` line.
    """

    goal: Term
    scope: Scope
    premises: list[Term]
    steps: list[list[Term]]
    ends_proof: bool = False
    end: Line = field(default_factory=lambda: Line(logic.FALSE, Unproved()))

    @property
    def is_open(self) -> bool:
        return isinstance(self.end.step, Unproved)

    def close(self, contradiction: Line) -> None:
        self.end.step, self.end.uses = Conflict(), (contradiction,)

    def turns(self, effort: Effort, cited: Sequence[Term]) -> Iterator[tuple[list[Term], int | None]]:
        """The hypotheses for each search, and its number of stages if it is to stop early.

        Each needless hypothesis brings terms that every tactic then works on, so few are tried first.
        """
        formulas = [formula for step in self.steps for formula in step]
        at_hand = [self.goal, *cited]
        related = [formula for formula in formulas if _bears_on(formula, at_hand)]
        recent = [formula for step in self.steps[-RECENT_STEPS:] for formula in step]
        near = [formula for formula in formulas if formula in related or formula in recent]
        choices = {
            Effort.QUICK: [near, formulas],
            Effort.FOCUSED: [near],
            Effort.FULL: [each for each in (related, formulas, []) if each != near],
        }
        if effort == Effort.QUICK and self.ends_proof:  # the steps should need no more than adding up
            yield [*self.premises, *formulas, *cited], 1
        for chosen in dict.fromkeys(map(tuple, choices[effort])):
            yield [*self.premises, *chosen, *cited], QUICK_STAGES if effort == Effort.QUICK else None


def _bears_on(formula: Term, goals: Sequence[Term]) -> bool:
    """Whether it brings no sum or function of its own; or, if it is about all members, shares a vector."""
    if is_quantified(formula):
        vectors = {x for goal in goals for x in goal.free if x.type.kind in ("vector", "set")}
        own = {x for x in formula.free if x.type.kind in ("vector", "set")}
        return own <= vectors
    present = {x for goal in goals for x in subterms(goal)}
    plain = ("var", "entry", "inverse")
    return all(atom in present or atom.op in plain or not atom.free for atom in atoms_within([formula]))


def with_names(scope: Scope, goal: list[Term], givens: Sequence[Given], close: Closer) -> bool:
    """Give the counterexample to a `have ... for` the writer's names, which hints may use, and go on."""
    if scope.contradiction:
        return True
    for formula in goal if givens else ():
        rest = [other for other in goal if other is not formula]
        fitting = [g for g in givens if formula.op == "any" and formula.bound[0].type == g.type]
        if fitting and formula in scope.known and fitting[0].name not in scope.names:
            line = scope.add(rules.obtain(scope, formula, fitting[0].name))
            others = [given for given in givens if given is not fitting[0]]
            if not with_names(scope, [*rest, *logic.members("and", line.formula)], others, close):
                return False
            # The name must be declared even if the contradiction cites nothing that is said of it.
            scope.contradiction = Line(logic.FALSE, Conflict(), (*filter(None, [scope.contradiction]), line))
            return True
        if formula.op == "or" and any(x.op == "any" for x in oracle.leaves(formula)):
            return _in_each_case(scope, rest, formula, givens, close)
    return close(scope, goal)


def _in_each_case(
    scope: Scope, rest: list[Term], formula: Term, givens: Sequence[Given], close: Closer
) -> bool:
    def go_on(inner: Scope, _: list[Term]) -> bool:
        if open_cases(inner, formula):
            return _in_each_case(inner, rest, formula, givens, close)
        cases = (logic.members("and", case) for case in formula.args)
        held = next((case for case in cases if all(part in inner.known for part in case)), ())
        return with_names(inner, [*rest, *held], givens, close)

    cases = open_cases(scope, formula)
    return split(scope, cases[0], go_on) if cases else go_on(scope, [])


def lines_behind(lines: Iterable[Line], start: int = 0) -> set[Line]:
    """These lines and all that they rest on, in inner proofs too, but not behind any before `start`."""
    reached: set[Line] = set()
    waiting = list(lines)
    while waiting:
        line = waiting.pop()
        if line not in reached:
            reached.add(line)
            if line.serial >= start:
                waiting += [line.refutation.end] if line.refutation else line.uses
    return reached
