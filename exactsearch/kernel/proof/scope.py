"""What is known at one place in a proof."""

from __future__ import annotations

import copy
import itertools
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from exactsearch.kernel.normalize import logic, sets, sums
from exactsearch.kernel.normalize.logic import FALSE, TRUE, compare, negate
from exactsearch.kernel.normalize.terms import ONE, ProofError, Term, Value, spend

_serial = itertools.count()


@dataclass(eq=False)
class Line:
    """A formula that follows, by one rule, from the lines that it uses.

    If the rule is a proof by contradiction, `end` is that proof's last line, and the lines from `start` on
    belong to it. `details` are for the reader.
    """

    formula: Term
    rule: str
    uses: tuple[Line, ...] = ()
    details: dict[str, Any] = field(default_factory=dict)
    start: int = 0
    end: Line | None = None
    serial: int = field(default_factory=lambda: next(_serial))


def support(lines: Iterable[Line], start: int = 0) -> list[Line]:
    """In order, these lines and those that they depend on, not looking behind any line before `start`."""
    found, stack = set(), list(lines)
    while stack:
        line = stack.pop()
        if line not in found:
            spend(1)
            found.add(line)
            stack += line.uses if line.serial >= start else ()
    return sorted(found, key=lambda line: line.serial)


class Scope:
    """Conjunctions are split, and a disjunction whose other members are refuted gives the last one."""

    def __init__(self) -> None:
        self.names: dict[str, Term] = {}
        self.known: dict[Term, Line] = {}
        self.refuted: dict[Term, Line] = {}
        self.open: dict[Term, Line] = {}
        self.contradiction: Line | None = None
        self.start = next(_serial)

    def nested(self) -> Scope:
        spend(1 + len(self.known) // 8)
        inner = copy.copy(self)
        inner.names, inner.known = dict(self.names), dict(self.known)
        inner.refuted, inner.open = dict(self.refuted), dict(self.open)
        inner.start = next(_serial)
        return inner

    @property
    def values(self) -> dict[str, Value]:
        return {name: sets.value_of(v) for name, v in self.names.items()}

    def declare(self, v: Term) -> Term:
        """Bring a new variable into scope. Returns what its existence implies."""
        if v.data[0] in self.names:
            raise ProofError(f"the name {v.data[0]} is already in use")
        self.names[v.data[0]] = v
        where = v.args[0]
        if where.op == "choose":
            counted = sums.total(piece._replace(element=ONE) for piece in sets.pieces(v))
            return logic.both(sets.inhabited(where), compare(counted - where.args[1], "=="))
        return logic.both(sets.inhabited(where), sets.is_dist(v) if where.op == "dist" else TRUE)

    def lookup(self, formula: Term) -> tuple[Line, ...]:
        """The lines that establish a formula, which must be known or evident."""
        if formula is TRUE:
            return ()
        if (line := self.known.get(formula) or self.contradiction) is None:
            raise ProofError("it uses a statement that has not been established")
        return (line,)

    def against(self, formula: Term) -> list[Line] | None:
        """Lines that plainly refute a formula, if there are such."""
        spend(1)
        line = self.refuted.get(formula) or self.known.get(negate(formula))
        if line or formula.op not in ("and", "or"):
            return [line] if line else None
        parts = [self.against(part) for part in formula.args]
        found = [lines for lines in parts if lines is not None]
        if formula.op == "and":
            return found[0] if found else None
        return list(itertools.chain(*found)) if len(found) == len(parts) else None

    def add(self, line: Line) -> Line:
        self._record(line)
        while not self.contradiction and (forced := self._forced()):
            self._record(forced)
        return line

    def _record(self, line: Line) -> None:
        for part in logic.members("and", line.formula):
            if part in self.known:
                continue
            if not self.contradiction and (lines := self.against(part)) is not None:
                self.contradiction = Line(FALSE, "conflict", (line, *lines)) if lines else line
            self.known[part] = self.refuted[negate(part)] = line
            if part.op == "!=":
                self.open[logic.either(compare(part.args[0], ">"), compare(-part.args[0], ">"))] = line
            elif part.op == "or":
                self.open[part] = line

    def _forced(self) -> Line | None:
        for clause, line in list(self.open.items()):
            cases = {case: self.against(case) for case in logic.members("or", clause)}
            left = [case for case, lines in cases.items() if lines is None]
            if any(case in self.known for case in left):
                del self.open[clause]
            elif len(left) <= 1:
                del self.open[clause]
                uses = (line, *itertools.chain(*(lines for lines in cases.values() if lines)))
                return Line(logic.either(*left), "remaining", tuple(dict.fromkeys(uses)))
        return None

    def conclude(self, formula: Term, rule: str, **details: Any) -> Line:
        """A line for the enclosing scope, which this scope's contradiction justifies."""
        if self.contradiction is None:
            raise ProofError("its steps do not end in a contradiction")
        outer = tuple(line for line in support([self.contradiction], self.start) if line.serial < self.start)
        return Line(formula, rule, outer, details, self.start, self.contradiction)
