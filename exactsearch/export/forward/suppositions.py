"""Which of the things supposed in a refutation each of its lines rests on."""

from __future__ import annotations

from exactsearch.budget import spend
from exactsearch.kernel.normalize import logic
from exactsearch.kernel.normalize.terms import Term
from exactsearch.kernel.proof import rules
from exactsearch.kernel.proof.scope import Conflict, Line, Remaining, Scope, Supposed

# Lines that suppose something or name a witness, each with one of its conjuncts.
Supposing = dict[tuple[Line, Term], None]


def _is_supposition(line: Line) -> bool:
    step = line.step
    return isinstance(step, Supposed) or (isinstance(step, rules.Inference) and bool(step.new_variables()))


class Suppositions:
    """Give it the lines in order, each after those of its own refutation."""

    def __init__(self) -> None:
        self._behind: dict[Line, Supposing] = {}

    def conditions(self, line: Line) -> tuple[Term, ...]:
        """The line holds wherever these do."""
        if line.refutation:
            self._behind[line] = self._discharged(self._of(line.refutation.end), line.refutation.start)
        else:
            self._behind[line] = {x: None for used in line.uses for x in self._taken(line, used)}
        return tuple({part: None for _, part in self._of(line)})

    def _of(self, line: Line) -> Supposing:
        if _is_supposition(line):
            # A witness with no property still has a domain, which may be empty.
            return {(line, part): None for part in logic.members("and", line.formula) or [logic.TRUE]}
        return self._behind.get(line, {})

    def _taken(self, line: Line, used: Line) -> Supposing:
        """A supposition is often a case together with the contrary of the goal, and a line uses just one."""
        whole = self._of(used)
        if not isinstance(used.step, Supposed) or len(whole) < 2:
            return whole
        kept = list(logic.members("and", used.formula))
        for part in logic.members("and", used.formula):
            fewer = [x for x in kept if x is not part]
            if _follows(line, [x.formula for x in line.uses if x is not used] + fewer):
                kept = fewer
        return {(used, part): None for part in kept}

    def _discharged(self, supposing: Supposing, start: int) -> Supposing:
        """What is left outside a refutation. A witness that it names gives way to why there is one."""
        left: Supposing = {}
        for line, part in supposing:
            if line.serial < start:
                left[line, part] = None
            else:
                left |= self._discharged(self._behind[line], start)
        return left


def _follows(line: Line, formulas: list[Term]) -> bool:
    """Whether the kernel would take the same step from these formulas."""
    spend(len(formulas))
    scope = Scope()
    for formula in formulas:
        scope.add(Line(formula, Supposed(())))
    if isinstance(line.step, Conflict | Remaining):
        needed = list(logic.members("and", line.formula))
    elif isinstance(line.step, rules.Inference):
        needed = list(line.step.premises())
    else:
        return False
    return scope.contradiction is not None or all(x is logic.TRUE or x in scope.known for x in needed)
