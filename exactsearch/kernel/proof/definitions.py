"""What each kind of atom means, as a formula that is true for all values of its variables."""

from __future__ import annotations

from exactsearch.kernel.normalize import atoms, logic, sets, sums
from exactsearch.kernel.normalize.logic import TRUE, both, compare, implies, negate
from exactsearch.kernel.normalize.substitution import opened, substitute
from exactsearch.kernel.normalize.terms import ONE, ZERO, Poly, Term, Value, poly


def membership(v: Term) -> Term:
    """What follows from a variable's lying in its domain."""
    where = v.domain
    if where.op == "choose":
        counted = sums.total(piece._replace(element=ONE) for piece in sets.pieces(v))
        return both(sets.inhabited(where), compare(counted - where.length, "=="), _in_superset(v))
    if where.op == "subsets":
        return _in_superset(v)
    if where.op == "dist":
        return both(sets.inhabited(where), sets.is_dist(v))
    if where.op == "functions" and where.codomain.op == "dist":
        rows = sets.pieces(v)
        each = (logic.every(row.variables, implies(row.guard, sets.is_dist(row.element))) for row in rows)
        return both(sets.inhabited(where), *each)
    return sets.inhabited(where)


def _in_superset(v: Term) -> Term:
    """A subset of part of a domain has no other member of that domain."""
    parts = [piece for piece in sets.pieces(v.domain.points) if piece.variables]
    return both(
        *(logic.every(p.variables, implies(sets.contains(v, p.element), _has(v, p.element))) for p in parts)
    )


def _has(v: Term, point: Value) -> Term:
    return sets.contains(v.domain.points, point)


def meaning(atom: Term) -> Term:
    value = poly(atom)
    match atom.op:
        case "indicator":
            return _cases(atom.condition, value, ONE, ZERO)
        case "abs":
            return _cases(compare(atom.argument, ">="), value, atom.argument, -atom.argument)
        case "inverse":
            is_zero = compare(atom.argument, "==")
            return both(
                implies(is_zero, compare(value, "==")),
                implies(negate(is_zero), compare(value * atom.argument - 1, "==")),
            )
        case "sqrt":
            has_root = compare(atom.argument, ">=")
            return both(
                implies(has_root, compare(value * value - atom.argument, "==")),
                implies(negate(has_root), compare(value, "==")),
            )
        case "exp" if atom.argument.atom is not None and atom.argument.atom.op == "ln":
            x = atom.argument.atom.argument
            return implies(compare(x, ">"), compare(value - x, "=="))
        case "floor":
            return both(compare(atom.argument - value, ">="), compare(value + 1 - atom.argument, ">"))
        case "max" | "min":
            return _extreme(atom)
        case "power":
            return _power(value, atom.base, atom.exponent)
        case "factorial":
            n = atom.argument
            return _cases(compare(n, ">"), value, n * atoms.factorial(n - 1), ONE)
        case "binomial":
            inside = both(compare(atom.bottom, ">="), compare(atom.top - atom.bottom, ">="))
            return both(implies(inside, compare(value, ">")), implies(negate(inside), compare(value, "==")))
        case "prod" if [v.domain.op for v in atom.bound] == ["range"]:
            return _last_factor(atom)
        case "entry":
            where = sets.domain_of(atom.vector)
            if where is not None and where.op == "functions":
                is_index = sets.contains(where.points, atom.position)
                return implies(is_index, sets.contains(where.codomain, value))
            if where is not None and where.op == "tuples":
                is_index = sets.contains(sets.indices(atom.vector), atom.position)
                return implies(is_index, sets.contains(where.points, value))
    return TRUE


def _cases(condition: Term, value: Poly, then: Poly, otherwise: Poly) -> Term:
    return both(
        implies(condition, compare(value - then, "==")),
        implies(negate(condition), compare(value - otherwise, "==")),
    )


def _extreme(atom: Term) -> Term:
    """A maximum or a minimum bounds each value, and is one of them if there is any."""
    variables, (guard, body) = opened(atom)
    gap = poly(atom) - body if atom.op == "max" else body - poly(atom)
    attained = logic.some(variables, both(guard, compare(gap, "==")))
    bound = logic.every(variables, implies(guard, compare(gap, ">=")))
    return both(bound, implies(sums.occupied(variables, guard), attained))


def _last_factor(atom: Term) -> Term:
    """A product over a range is its last factor times the product of the others, or 1 if it has none."""
    (v,), (body,) = opened(atom)
    low, high = v.domain.low, v.domain.high
    before = sets.variable(sets.domain("range", low, high - 1))
    others = sums.product((before,), substitute(body, {v: poly(before)}))
    return _cases(compare(high - low, ">"), poly(atom), others * substitute(body, {v: high - 1}), ONE)


def _power(value: Poly, base: Poly, exponent: Poly) -> Term:
    natural = both(compare(exponent - atoms.floor(exponent), "=="), compare(exponent - 1, ">="))
    by_logarithm = atoms.exp(exponent * atoms.ln(base, nonzero=True))
    laws = [
        implies(compare(exponent, "=="), compare(value - 1, "==")),
        implies(natural, compare(value - base * atoms.power(base, exponent - 1), "==")),
        implies(both(compare(base, "=="), compare(exponent, ">")), compare(value, "==")),
        implies(compare(base, ">"), compare(value - by_logarithm, "==")),
    ]
    ratio = exponent.constant
    if ratio is not None and ratio > 0 and max(ratio.numerator, ratio.denominator) <= atoms.SMALL:
        is_root = compare(value**ratio.denominator - base**ratio.numerator, "==")
        laws.append(implies(compare(base, ">="), is_root))
    return both(*laws)
