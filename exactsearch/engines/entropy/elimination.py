"""Removing one variable from a system. If the system has a solution, then one of the resulting cases has."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from exactsearch.engines.entropy.constraints import (
    ANY,
    EQUAL,
    NOT_NEGATIVE,
    POSITIVE,
    UNEQUAL,
    Constraint,
    System,
    flipped,
    parts,
    slope,
    solved,
    substituted,
    variables_of,
)
from exactsearch.engines.univariate.terms import Term
from exactsearch.exact import real

MAX_VARIABLES = 24
MAX_PAIRS = 60

_CURVATURE = {"xlnx": 1, "exp": 1, "ln": -1, "power": -1}
_DOMAIN = {"xlnx": NOT_NEGATIVE, "ln": POSITIVE, "power": NOT_NEGATIVE}


@dataclass
class Shape:
    """How a term varies with one variable, wherever it is defined, which is where `domain` holds.

    `directions` has 1 if it never falls, and -1 if it never rises.
    """

    convex: bool = True
    directions: set[int] = field(default_factory=lambda: {-1, 1})
    domain: list[Constraint] = field(default_factory=list)


def _is_affine(term: Term, variable: Term) -> bool:
    inner = [a for a in term.args if variable.value in a.free]
    if term.op == "sum" or (term.op == "product" and len(inner) == 1):
        return all(_is_affine(a, variable) for a in inner)
    return not inner


def _direction(term: Term, variable: Term) -> int:
    """The sign of a constant slope; 0 if there is none."""
    c = slope(term, variable)
    return 0 if c is None else real.sign(c.value)


def shape(term: Term, variable: Term) -> Shape | None:
    """For a sum of affine terms, squares, and logs, roots, exponentials and x ln x of affine terms."""
    result = Shape()
    for atom, c in parts(term).items():
        if variable.value not in atom.free:
            continue
        if _is_affine(atom, variable):
            curvature, direction = 0, int(atom is variable)
        elif not all(_is_affine(a, variable) for a in atom.args):
            return None
        elif atom.op == "product" and len(atom.args) == 2:
            a, b = atom.args
            curvature, direction = 1 if a is b else _direction(a, variable) * _direction(b, variable), 0
            if not curvature:
                return None
        elif atom.op in _CURVATURE and (atom.op != "power" or 0 < atom.value < 1):
            curvature = _CURVATURE[atom.op]
            direction = 0 if atom.op == "xlnx" else _direction(atom.args[0], variable)
            if atom.op in _DOMAIN:
                result.domain.append((atom.args[0], _DOMAIN[atom.op]))
        else:
            return None
        result.convex &= curvature * real.sign(c.value) >= 0
        result.directions &= {direction * real.sign(c.value)}
    return result


def _upright(constraint: Constraint) -> Constraint:
    """An inequality as term > 0 or term >= 0."""
    term, signs = constraint
    return (-term, flipped(signs)) if 1 not in signs else constraint


@dataclass(frozen=True)
class Step:
    """`cases` replace the system, and lack `variable` unless the step only tells two signs apart."""

    variable: Term | None
    cases: list[list[Constraint]]


def by_equation(system: System) -> Step | None:
    for term, signs in system.items():
        for variable in reversed(variables_of([term])) if signs == EQUAL else ():
            if slope(term, variable) is not None:
                rest = {other: system[other] for other in system if other is not term}
                return Step(variable, [substituted(rest, {variable: solved(term, variable)})])
    return None


class _Occurrences:
    """The constraints of a system, sorted by what they say about one variable."""

    def __init__(self, system: System, variable: Term) -> None:
        self.variable = variable
        self.apart: list[Constraint] = []
        self.unequal: list[Term] = []
        self.curved: list[Constraint] = []
        self.ends: dict[int, list[tuple[Term, bool]]] = {-1: [], 1: []}  # lower and upper, and if strict
        for term, signs in system.items():
            if variable.value not in term.free:
                self.apart.append((term, signs))
            elif signs == UNEQUAL:
                self.unequal.append(term)
            elif signs == EQUAL:
                self.curved += [(term, NOT_NEGATIVE), (-term, NOT_NEGATIVE)]
            elif direction := _direction(term, variable):
                side = -direction if 1 in signs else direction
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

    def _at_ends(self, sides: set[int], kept: list[tuple[Constraint, Shape]]) -> Iterator[list[Constraint]]:
        """The kept constraints hold at the nearest end on one of these sides, unless one is undefined there."""
        projection = self._projection()
        for side in sorted(sides):
            for end, _ in self.ends[side]:
                at = {self.variable: end}
                nearest = [((other - end) * side, NOT_NEGATIVE) for other, _ in self.ends[side]]
                domain = [(x.replace(at), signs) for _, found in kept for x, signs in found.domain]
                yield projection + nearest + domain + [(x.replace(at), signs) for (x, signs), _ in kept]
                yield from ([*projection, *nearest, (x, ANY - signs)] for x, signs in domain)

    def plan(self) -> tuple[int, Iterator[list[Constraint]]] | None:
        """How many constraints must be forgotten, and the cases that are then left."""
        if len(self.ends[-1]) * len(self.ends[1]) > MAX_PAIRS:
            return None
        if not self.curved:
            return 0, iter([self._projection()])
        shapes = [(c, found) for c in self.curved if (found := shape(c[0], self.variable))]
        for side in (-1, 1):
            if len(shapes) == len(self.curved) and all(side in found.directions for _, found in shapes):
                return 0, self._at_ends({side}, shapes) if self.ends[side] else iter([self._projection()])
        # A convex function is largest at an end. The longest constraint is most likely the claim itself.
        longest = max(self.curved, key=lambda c: sum(1 for _ in c[0].walk()))
        kept = [(c, found) for c, found in shapes if c is longest and found.convex]
        if kept and self.ends[-1] and self.ends[1]:
            return len(self.curved) - 1, self._at_ends({-1, 1}, kept)
        return None


def by_inequalities(system: System) -> Step | None:
    """The step that loses least."""
    variables = variables_of(system)
    under_logs = {i for term in system for node in term.walk() if node.op == "xlnx" for i in node.free}
    options = []
    for variable in variables if len(variables) <= MAX_VARIABLES else ():
        found = _Occurrences(system, variable)
        if plan := found.plan():
            cost = (bool(found.curved), variable.value in under_logs, plan[0], len(found.unequal))
            options.append((cost, found, plan[1]))
    if not options:
        return None
    _, found, cases = min(options, key=lambda option: option[0])
    if found.unequal:
        return Step(None, [[*system.items(), (found.unequal[0] * side, POSITIVE)] for side in (1, -1)])
    return Step(found.variable, list(cases))
