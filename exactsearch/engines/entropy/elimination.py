"""Removing one variable from a system. If the system has a solution, then one of the resulting cases has."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping

from exactsearch.engines.entropy.constraints import (
    ANY,
    EQUAL,
    NOT_NEGATIVE,
    POSITIVE,
    UNEQUAL,
    Constraint,
    Signs,
    System,
    extended,
    flipped,
    limit,
    slope,
    solved,
    substituted,
    variables_of,
)
from exactsearch.engines.entropy.shapes import Slopes, direction, domain, is_convex
from exactsearch.engines.univariate.algebra import Factoriser
from exactsearch.engines.univariate.terms import RealTerm

MAX_VARIABLES = 24
MAX_PAIRS = 60

Cases = list[list[Constraint]]


def _upright(constraint: Constraint) -> Constraint:
    """An inequality as term > 0 or term >= 0."""
    term, signs = constraint
    return (-term, flipped(signs)) if 1 not in signs else constraint


def by_equation(system: System) -> Cases | None:
    for term, signs in system.items():
        if signs != EQUAL:
            continue
        for variable in reversed(variables_of([term])):
            if slope(term, variable) is not None:
                rest = {other: system[other] for other in system if other is not term}
                return [substituted(rest, {variable: solved(term, variable)})]
    return None


class _Occurrences:
    """The constraints of a system, sorted by what they say about one variable."""

    def __init__(self, system: System, variable: RealTerm) -> None:
        self._system, self.variable = system, variable
        self.apart: list[Constraint] = []
        self.unequal: list[RealTerm] = []
        self.curved: list[Constraint] = []
        self.ends: dict[int, list[tuple[RealTerm, bool]]] = {-1: [], 1: []}  # lower and upper, and if strict
        for term, signs in system.items():
            if variable.value not in term.free:
                self.apart.append((term, signs))
            elif signs == UNEQUAL:
                self.unequal.append(term)
            elif signs == EQUAL:
                self.curved += [(term, NOT_NEGATIVE), (-term, NOT_NEGATIVE)]
            elif rising := direction(term, variable):
                side = -rising if 1 in signs else rising
                self.ends[side].append((solved(term, variable), 0 not in signs))
            else:
                self.curved.append(_upright((term, signs)))

    def _projection(self) -> list[Constraint]:
        """Fourier and Motzkin: each lower end is below each upper end."""
        return self.apart + [
            (high - low, POSITIVE if strict or other else NOT_NEGATIVE)
            for low, strict in self.ends[-1]
            for high, other in self.ends[1]
        ]

    def _at_end(self, side: int, end: RealTerm, kept: list[Constraint]) -> Iterator[list[Constraint]]:
        """If this end is the nearest on its side, the kept constraints hold at it, or one is undefined."""
        at = {self.variable: end}
        nearest = [((other - end) * side, NOT_NEGATIVE) for other, _ in self.ends[side]]
        needs = [(x.replace(at), signs) for term, _ in kept for x, signs in domain(term, self.variable)]
        yield self._projection() + nearest + needs + [(x.replace(at), signs) for x, signs in kept]
        for x, signs in needs:
            edge = [*nearest, (x, ANY - signs)]
            # Where that pins a value down, the constraints may be simpler there, and so are worth keeping.
            if (narrower := extended(self._system, edge)) is not None:
                pinned = any(narrower[y] == EQUAL != self._system.get(y) and limit(y) for y in narrower)
                yield list(narrower.items()) if pinned else self._projection() + edge

    def _uphill(self, side: int, rising: Mapping[Constraint, Signs]) -> Iterator[list[Constraint]]:
        """These terms grow towards this side. With no end there, they are forgotten."""
        if not self.ends[side]:
            yield self._projection()
        for end, excluded in self.ends[side]:
            # Short of an end that is excluded, a term that grows strictly has yet to reach its value there.
            kept = [(x, POSITIVE if excluded and 0 not in s else signs) for (x, signs), s in rising.items()]
            yield from self._at_end(side, end, kept)

    def plans(self, algebra: Factoriser) -> Iterator[tuple[int, Iterable[list[Constraint]]]]:
        """Ways to remove the variable, each with a measure of what it forgets or puts off."""
        if len(self.ends[-1]) * len(self.ends[1]) > MAX_PAIRS:
            return
        if not self.curved:
            yield 0, [self._projection()]
            return
        # The longest constraint is most likely the claim itself, so it is never the one to forget.
        longest = max(self.curved, key=lambda c: c[0].size)
        slopes = Slopes(self._system, self.variable, algebra)
        signs = {c: slopes.of(c[0]) for c in self.curved}
        for side in sorted((-1, 1), key=lambda side: any(excluded for _, excluded in self.ends[side])):
            if longest in (rising := {c: s for c, s in signs.items() if -side not in s}):
                yield 1 + 2 * (len(signs) - len(rising)), self._uphill(side, rising)
        if self.ends[-1] and self.ends[1] and is_convex(longest[0], self.variable):
            ends = [(side, end) for side in (-1, 1) for end, _ in self.ends[side]]
            yield 2 * len(signs), (case for side, end in ends for case in self._at_end(side, end, [longest]))
        if len(signs) == 1 and slopes.turns:
            turn = slopes.turns[0]
            if self.variable.value in turn.free:
                yield 3, _split(self._system, turn, NOT_NEGATIVE)
            else:
                yield 5, [*_split(self._system, turn, POSITIVE), [*self._system.items(), (turn, EQUAL)]]


def _split(system: System, term: RealTerm, signs: Signs) -> Cases:
    return [[*system.items(), (term * side, signs)] for side in (1, -1)]


def by_inequalities(system: System, algebra: Factoriser) -> Cases | None:
    """The step that loses least. A variable under x ln x is best left to the last."""
    variables = variables_of(system)
    if len(variables) > MAX_VARIABLES:
        return None
    under_logs = {i for term in system for node in term.walk() if node.op == "xlnx" for i in node.free}
    tiers: dict[tuple[bool, bool], list[_Occurrences]] = {}
    for variable in variables:
        occurrences = _Occurrences(system, variable)
        tiers.setdefault((bool(occurrences.curved), variable.value in under_logs), []).append(occurrences)
    for _, tier in sorted(tiers.items()):
        if plans := [
            (plan, occurrences.unequal) for occurrences in tier for plan in occurrences.plans(algebra)
        ]:
            (_, cases), unequal = min(plans, key=lambda option: (option[0][0], len(option[1])))
            return _split(system, unequal[0], POSITIVE) if unequal else list(cases)
    return None
