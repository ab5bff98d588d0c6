"""What each kind of atom means, as a formula that is true for all values of its variables."""

from __future__ import annotations

from exactsearch.kernel.normalize import atoms, logic, sets, sums
from exactsearch.kernel.normalize.logic import TRUE, both, compare, implies, negate
from exactsearch.kernel.normalize.substitution import opened, substitute
from exactsearch.kernel.normalize.terms import ONE, ZERO, Poly, Term, poly


def _cases(condition: Term, atom: Term, then: Poly, otherwise: Poly) -> Term:
    a = poly(atom)
    return both(
        implies(condition, compare(a - then, "==")), implies(negate(condition), compare(a - otherwise, "=="))
    )


def meaning(atom: Term) -> Term:
    a, args = poly(atom), atom.args
    match atom.op:
        case "indicator":
            return _cases(args[0], atom, ONE, ZERO)
        case "abs":
            return _cases(compare(args[0], ">="), atom, args[0], -args[0])
        case "inverse":
            zero = compare(args[0], "==")
            return both(
                implies(zero, compare(a, "==")), implies(negate(zero), compare(a * args[0] - 1, "=="))
            )
        case "sqrt":
            return implies(compare(args[0], ">="), compare(a * a - args[0], "=="))
        case "floor":
            return both(compare(args[0] - a, ">="), compare(a + 1 - args[0], ">"))
        case "max" | "min":
            variables, (guard, body) = opened(atom)
            gap = a - body if atom.op == "max" else body - a
            attained = logic.some(variables, both(guard, compare(gap, "==")))
            bound = logic.every(variables, implies(guard, compare(gap, ">=")))
            return both(bound, implies(sums.occupied(variables, guard), attained))
        case "power":
            return _power(atom, *args)
        case "factorial":
            return _cases(compare(args[0], ">"), atom, args[0] * atoms.factorial(args[0] - 1), ONE)
        case "binomial":
            inside = both(compare(args[1], ">="), compare(args[0] - args[1], ">="))
            return both(implies(inside, compare(a, ">")), implies(negate(inside), compare(a, "==")))
        case "prod" if [v.args[0].op for v in atom.bound] == ["range"]:
            (v,), (body,) = opened(atom)
            low, high = v.args[0].args
            before = sets.variable(sets.domain("range", low, high - 1))
            shorter = sums.product((before,), substitute(body, {v: poly(before)}))
            return _cases(compare(high - low, ">"), atom, shorter * substitute(body, {v: high - 1}), ONE)
        case "entry":
            known = sets.domain_of(args[0])
            if known is not None and known.op == "functions":
                return implies(sets.contains(known.args[0], args[1]), sets.contains(known.args[1], a))
    return TRUE


def _power(atom: Term, base: Poly, exponent: Poly) -> Term:
    a = poly(atom)
    natural = both(compare(exponent - atoms.floor(exponent), "=="), compare(exponent - 1, ">="))
    parts = [
        implies(compare(exponent, "=="), compare(a - 1, "==")),
        implies(natural, compare(a - base * atoms.power(base, exponent - 1), "==")),
        implies(both(compare(base, "=="), compare(exponent, ">")), compare(a, "==")),
        implies(compare(base, ">"), compare(a - atoms.exp(exponent * atoms.ln(base, nonzero=True)), "==")),
    ]
    if (c := exponent.constant) is not None and c > 0 and max(c.numerator, c.denominator) <= atoms.SMALL:
        parts.append(implies(compare(base, ">="), compare(a**c.denominator - base**c.numerator, "==")))
    return both(*parts)
