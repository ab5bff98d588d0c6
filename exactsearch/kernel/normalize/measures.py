"""The measures of distributions as terms. They follow the definitions in `notation/functions.py`."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction

from exactsearch.kernel.normalize import atoms, logic, sets, sums
from exactsearch.kernel.normalize.extended import Extended
from exactsearch.kernel.normalize.logic import TRUE, both, compare, either
from exactsearch.kernel.normalize.needs import Reader
from exactsearch.kernel.normalize.sets import of_kind
from exactsearch.kernel.normalize.terms import Poly, ProofError, Term, Value, poly


def in_bits(nats: Poly) -> Poly:
    return nats * atoms.inverse(atoms.ln(poly(2)))


def _x_ln(x: Poly, y: Poly) -> Poly:
    """x ln y, where y is 0 only if x is."""
    return x * atoms.ln(y, nonzero=True)


class Measures(Reader):
    def _apply_mass(self, vector: Value, part: Value) -> Value:
        found = []
        for piece in sets.pieces(part):
            with self._provided(piece.guard, piece.variables):
                found.append(piece._replace(element=self._apply_index(vector, piece.element)))
        return self._fold_sum(found)

    def _distribution(self, vector: Value) -> Value:
        self._need("a vector is a distribution", lambda: sets.is_dist(vector))
        return vector

    def _paired(self, a: Value, b: Value) -> Term:
        """The indices of two vectors whose entries are paired by position."""
        left, right = sets.indices(a), sets.indices(b)
        if left is not right:
            if not (left.op == right.op == "range" and left.args[0] == right.args[0]):
                raise ProofError("the kernel pairs only vectors with the same indices")
            self._need(
                "two vectors have the same length", lambda: compare(left.args[1] - right.args[1], "==")
            )
        return _positions(a) or _positions(b) or left

    def _sum_over(self, where: Term, term: Callable[[Value], Poly]) -> Poly:
        found = []
        for piece in sets.pieces(where):
            with self._provided(piece.guard, piece.variables):
                found.append(piece._replace(element=term(piece.element)))
        return sums.total(found)

    def _apply_bias(self, vector: Value, part: Value) -> Poly:
        mass = self._finite(self._apply_mass(self._distribution(vector), part))
        return mass - sets.size(part) * atoms.inverse(sets.size(vector))

    def _apply_uniform(self, points: Term) -> Term:
        self._need("there is a distribution", lambda: sets.inhabited(points))
        return sets.table(points, sets.member(points)[0], atoms.inverse(sets.size(points)))

    def _apply_mix(self, weights: Value, rows: Value) -> Term:
        where = self._paired(self._distribution(weights), rows)
        found = sets.pieces(rows)
        spaces = {sets.indices(piece.element) for piece in found}
        if len(spaces) != 1 or any(space.free & set(p.variables) for space in spaces for p in found):
            raise ProofError("the kernel mixes only vectors with the same indices")
        for piece in found:
            with self._provided(piece.guard, piece.variables):
                self._distribution(piece.element)
        (points,) = spaces
        v = sets.member(points)[0]
        i = sets.value_of(v)
        mass = self._sum_over(where, lambda f: _mass(weights, f) * _mass(sets.entry(rows, f), i))
        return sets.table(points, v, mass)

    def _apply_H(self, vector: Value) -> Poly:
        found = self._numbers(sets.pieces(self._distribution(vector)))
        return -in_bits(sums.total(p._replace(element=_x_ln(p.element, p.element)) for p in found))

    def _apply_h(self, x: Value) -> Poly:
        p = self._finite(x)
        self._need("h is of a probability", lambda: both(compare(p, ">="), compare(1 - p, ">=")))
        return -in_bits(_x_ln(p, p) + _x_ln(1 - p, 1 - p))

    def _apply_KL(self, a: Value, b: Value) -> Value:
        where = self._paired(self._distribution(a), self._distribution(b))
        cross = self._sum_over(where, lambda i: _x_ln(_mass(a, i), _mass(b, i)))
        gaps = (
            logic.some(v, both(guard, compare(_mass(a, i), ">"), compare(-_mass(b, i), ">=")))
            for v, guard, i in sets.pieces(where)
        )
        return Extended(-self._apply_H(a) - in_bits(cross), either(*gaps)).value

    def _apply_MI(self, weights: Value, rows: Value) -> Poly:
        output = self._apply_H(self._apply_mix(weights, rows))
        where = self._paired(weights, rows)
        return output - self._sum_over(
            where, lambda f: _mass(weights, f) * self._apply_H(sets.entry(rows, f))
        )

    def _apply_TV(self, a: Value, b: Value) -> Poly:
        where = self._paired(self._distribution(a), self._distribution(b))
        return self._sum_over(where, lambda i: atoms.absolute(_mass(a, i) - _mass(b, i))) * Fraction(1, 2)


def _positions(vector: Value) -> Term | None:
    """The indices of a vector that is written out entry by entry, written out too."""
    found = sets.pieces(vector)
    if sets.is_ordered(of_kind("vector", vector)) and all(not p.variables and p.guard is TRUE for p in found):
        return sets.listed(*map(poly, range(len(found))))
    return None


def _mass(vector: Value, position: Value) -> Poly:
    return sets.number(sets.entry(vector, position))
