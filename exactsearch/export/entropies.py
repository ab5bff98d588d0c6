"""The entropies of random variables, as they stand in normal form.

The *mass* of a group of variables at the outcome w is `sum(p[v] * same(w, v))`, where `same` is a product of
indicators. Its entropy, in nats, is minus the sum of `p[w] * ln(mass)`. A group is known here by a bit mask.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from flint import fmpq

from exactsearch.kernel.normalize import atoms, logic, sets, sums
from exactsearch.kernel.normalize.substitution import opened, substitute
from exactsearch.kernel.normalize.terms import (
    ONE,
    Monomial,
    Poly,
    Term,
    Value,
    digest,
    from_monomial,
    multiply,
    poly,
)


def mean_of(atom: Term) -> tuple[Term, Poly] | None:
    """p and x, if the atom is the sum of `p[w] * x` over the points of a distribution p."""
    if atom.op != "sum" or len(atom.bound) != 1:
        return None
    (w,), (factors,) = atom.bound, atom.body.terms
    for factor, exponent in factors:
        if factor.op == "entry" and factor.vector.op == "var" and exponent == 1:
            where = factor.vector.domain
            if where.op == "dist" and where.points is w.domain and factor.position == sets.value_of(w):
                return factor.vector, from_monomial(x for x in factors if x[0] is not factor)
    return None


def is_mass(atom: Term, w: Term) -> bool:
    mean = mean_of(atom)
    if mean is None or atom.bound[0].domain is not w.domain:
        return False
    return all(factor.op == "indicator" and w in factor.free for factor in mean[1].atoms)


def _mass_within(entropy: Term) -> Term | None:
    mean = mean_of(entropy)
    log = mean[1].atom if mean else None
    mass = log.argument.atom if log is not None and log.op == "ln" else None
    if mean is None or mass is None or not is_mass(mass, entropy.bound[0]) or mean[0] not in mass.free:
        return None
    return mass


def is_entropy(atom: Term) -> bool:
    return _mass_within(atom) is not None


def masses_compared(formula: Term) -> list[Term]:
    """The atoms of the comparison in `all(... or comparison)` or `any(... and comparison)`, if it has only
    masses at the outcome that the formula binds.
    """
    if formula.op not in ("all", "any") or formula.condition.op not in ("and", "or"):
        return []
    for part in formula.condition.args:
        if part.op in logic.RELATIONS and all(is_mass(atom, formula.bound[0]) for atom in part.left.atoms):
            return list(part.left.atoms)
    return []


def is_own_mass_positive(formula: Term) -> bool:
    """Whether it only says that the values at each possible outcome have a positive mass, as they must."""
    masses = masses_compared(formula) if formula.op == "all" else []
    mean = mean_of(masses[0]) if len(masses) == 1 else None
    if mean is None or Groups(mean[0]).of_mass(masses[0], formula.bound[0]) is None:
        return False
    is_impossible = logic.compare(sets.entry(mean[0], sets.value_of(formula.bound[0])), "==")
    signs = (logic.compare(poly(masses[0]), relation) for relation in (">", "!="))
    return any(formula.condition is logic.either(is_impossible, sign) for sign in signs)


def members(group: int) -> list[int]:
    """The groups of one variable within it."""
    return [1 << i for i in range(group.bit_length()) if group >> i & 1]


_SMALL = {c: fmpq(c) for c in range(-2, 3)}  # a rational is slow to make


class Information(NamedTuple):
    """I(left; right | given). With the same group on both sides, it is H(left | given)."""

    left: int
    right: int
    given: int

    def form(self) -> dict[int, fmpq]:
        left, right, given = self
        total: dict[int, int] = {}
        for group, sign in (left | given, 1), (right | given, 1), (left | right | given, -1), (given, -1):
            total[group] = total.get(group, 0) + sign
        return {group: _SMALL[c] for group, c in total.items() if group and c}


class Groups:
    """Numbers the variables over the outcomes of `p`, as it meets them. They are written at `w` and `v`."""

    def __init__(self, p: Term) -> None:
        self.p, self.outcomes = p, p.domain.points
        self.w, self.v = sets.variable(self.outcomes), sets.variable(self.outcomes)
        self._same: dict[int, Poly] = {}
        self._by_factors: dict[frozenset[str], int | None] = {}
        self._entropies: dict[int, Poly] = {}
        self._by_atom: dict[Term, int | None] = {}

    @property
    def variables(self) -> list[int]:
        return list(self._same)

    def same(self, group: int) -> Poly:
        """1 if the group has one value at `w` and `v`, and otherwise 0."""
        return multiply(self._same[x] for x in members(group))

    def mean(self, x: Poly) -> Poly:
        """That of the variable which is x at `w`."""
        return sums.summation([self.w], sets.entry(self.p, sets.value_of(self.w)) * x)

    def mass(self, group: int) -> Poly:
        """At `w`."""
        return sums.summation([self.v], sets.entry(self.p, sets.value_of(self.v)) * self.same(group))

    def entropy(self, group: int) -> Poly:
        """In nats."""
        if group not in self._entropies:
            self._entropies[group] = -self.mean(atoms.ln(self.mass(group)))
        return self._entropies[group]

    def term_of(self, atom: Term) -> Poly | None:
        """The value at `w` of the variable whose mean the atom is."""
        if atom.op != "sum" or sum(v.domain is self.outcomes for v in atom.bound) != 1:
            return None
        variables, (body,) = opened(atom)
        (w,) = (v for v in variables if v.domain is self.outcomes)
        others, rows = (
            [v for v in variables if v is not w],
            body.by_power(sets.entry(self.p, sets.value_of(w)).atom),
        )
        if set(rows) != {1} or any(w in v.free for v in others):
            return None
        term: Poly = substitute(sums.summation(others, rows[1]), {w: sets.value_of(self.w)})
        return term

    def made_of(self, x: Value) -> int:
        """The group of the declared variables in a term."""
        group = 0
        for column in self.columns(x):
            group |= self.of_value(column) or 0
        return group

    def of_entropy(self, atom: Term) -> int | None:
        """The group of which the atom is minus the entropy."""
        if atom not in self._by_atom:
            mass = _mass_within(atom)
            self._by_atom[atom] = None if mass is None else self.of_mass(mass, atom.bound[0])
        return self._by_atom[atom]

    def of_mass(self, mass: Term, w: Term) -> int | None:
        mean = mean_of(mass)
        if mean is None or mean[0] is not self.p or any(x.op != "indicator" for x in mean[1].atoms):
            return None
        return self._of_factors(mean[1].atoms, w, mass.bound[0])

    def of_value(self, x: Value) -> int | None:
        """The group of the variable that is x at `w`."""
        same = logic.indicator(sets.equal(substitute(x, {self.w: sets.value_of(self.v)}), x))
        return self._of_factors(same.atoms, self.w, self.v) if len(same.terms) == 1 else None

    def _of_factors(self, factors: Iterable[Term], w: Term, v: Term) -> int | None:
        """Two sets are equal if each includes the other, so a factor goes with its mirror image."""
        named = {digest(factor, {w: "w", v: "v"}, 0): factor for factor in factors}
        group = 0
        for name, factor in named.items():
            is_equation = factor.condition.op == "=="
            mirror = name if is_equation else digest(factor, {w: "v", v: "w"}, 0)
            names = frozenset(named.keys() & {name, mirror})
            if names not in self._by_factors:
                same = multiply(poly(named[each]) for each in names)
                self._by_factors[names] = self._new(
                    substitute(same, {w: sets.value_of(self.w), v: sets.value_of(self.v)})
                )
            variable = self._by_factors[names]
            if variable is None:
                return None
            group |= variable
        return group

    def _new(self, same: Poly) -> int | None:
        if substitute(same, {self.v: sets.value_of(self.w)}) != ONE:
            return None
        variable = 1 << len(self._same)
        self._same[variable] = same
        return variable

    def columns(self, x: Value) -> Iterator[Value]:
        """The values at `w` of the declared variables that x is made of."""
        for vector in sorted(
            (each for each in x.free if each.type.kind == "vector"), key=lambda each: each.name
        ):
            if vector.domain.op == "functions" and vector.domain.points is self.outcomes:
                yield sets.entry(vector, sets.value_of(self.w))

    def value(self, variable: int) -> Value | None:
        """Its value at `w`, if it is a number or a declared variable. A number may differ from the one that
        was written by a shift and a scale.
        """
        same = self._same[variable]
        if same.atom is not None and same.atom.condition.op == "==":
            at_v, rest = same.atom.condition.left.split(lambda atom: self.v in atom.free)
            if substitute(at_v, {self.v: sets.value_of(self.w)}) == -rest:
                return -rest
        return next((x for x in self.columns(same) if self.of_value(x) == variable), None)


class Split(NamedTuple):
    """A polynomial as the sum of each cofactor times a linear form in entropies, and the `rest`."""

    forms: dict[Monomial, dict[int, fmpq]]
    rest: dict[Monomial, fmpq]


def split(p: Poly, groups: Groups) -> Split:
    found = Split({}, {})
    for m, c in p.terms.items():
        entropies = [(atom, group) for atom, _ in m if (group := groups.of_entropy(atom)) is not None]
        if len(entropies) == 1 and (entropies[0][0], 1) in m:
            ((atom, group),) = entropies
            found.forms.setdefault(tuple(x for x in m if x[0] is not atom), {})[group] = -c
        else:
            found.rest[m] = c
    return found
