"""Derivatives, and conditions under which a term is smooth or continuous in a variable.

Each condition is about one value of the variable, and is enough but need not be necessary.
"""

from __future__ import annotations

from fractions import Fraction

from exactsearch.kernel.normalize import atoms
from exactsearch.kernel.normalize.logic import TRUE, both, compare, either
from exactsearch.kernel.normalize.reasons import cached
from exactsearch.kernel.normalize.terms import ONE, ZERO, Poly, ProofError, Term, add_up, from_monomial, poly

ELEMENTARY = ("inverse", "abs", "ln", "exp", "sqrt", "power")
_NOT_ELEMENTARY = "only quotients, absolute values, roots, powers, ln and exp have derivatives"


@cached
def derivative(p: Poly, x: Term) -> Poly:
    """The derivative of p in x, wherever p is `smooth`.

    A search may give any atom for x, such as an entry of a vector. All other entries and sums are then fixed.
    """
    terms = []
    for atom in p.atoms:
        inner = _atom_derivative(atom, x)
        if inner != ZERO:
            outer = (c * e * from_monomial([(atom, e - 1)]) for e, c in p.by_power(atom).items() if e)
            terms.append(add_up(outer) * inner)
    return add_up(terms)


def _atom_derivative(atom: Term, x: Term) -> Poly:
    if atom is x:
        return ONE
    if atom.op not in ELEMENTARY:
        if atom.op != "var" and x in atom.free:
            raise ProofError(_NOT_ELEMENTARY)
        return ZERO
    value, inner = poly(atom), [derivative(argument, x) for argument in atom.args]
    if all(slope == ZERO for slope in inner):
        return ZERO
    if atom.op == "power":
        of_base, of_exponent = inner
        logarithm = atoms.ln(atom.base, nonzero=True)
        return value * (atom.exponent * of_base * atoms.inverse(atom.base) + of_exponent * logarithm)
    (slope,) = inner
    if atom.op == "inverse":
        return -value * value * slope
    if atom.op == "abs":
        return value * atoms.inverse(atom.argument) * slope
    if atom.op == "ln":
        return atoms.inverse(atom.argument) * slope
    if atom.op == "sqrt":
        return atoms.inverse(value) * slope * Fraction(1, 2)
    return value * slope


def _functions_of(p: Poly, x: Term) -> list[Term]:
    functions = [atom for atom in p.atoms if x in atom.free and atom is not x]
    if any(atom.op not in ELEMENTARY for atom in functions):
        raise ProofError(_NOT_ELEMENTARY)
    return functions


def smooth(p: Poly, x: Term) -> Term:
    """Where this holds, p has a continuous derivative in the variable x. It is a conjunction."""
    conditions = []
    for atom in _functions_of(p, x):
        conditions += [smooth(argument, x) for argument in atom.args]
        if atom.op in ("inverse", "abs", "ln"):
            conditions.append(compare(atom.argument, "!="))
        elif atom.op == "sqrt":
            conditions.append(compare(atom.argument, ">"))
        elif atom.op == "power":
            conditions.append(compare(atom.base, ">"))
    return both(*conditions)


def continuous(p: Poly, x: Term) -> Term:
    """Where this holds, p is continuous in the variable x."""
    functions = _functions_of(p, x)
    log = next((atom for atom in functions if atom.op == "ln"), None)
    if log is None:
        return both(*(_continuous_atom(atom, x) for atom in functions))
    u, conditions = log.argument, [continuous(log.argument, x)]
    for exponent, factor in p.by_power(log).items():
        conditions.append(continuous(factor, x))
        if exponent > 0:
            # At a distance d from a simple zero of u, the factor is O(d) and the log is O(ln d).
            is_simple = both(smooth(u, x), compare(derivative(u, x), "!="))
            vanishes = both(is_simple, smooth(factor, x), compare(factor, "=="))
            conditions.append(either(compare(u, "!="), vanishes))
        elif exponent < 0:
            conditions.append(compare(u, "!="))
    return both(*conditions)


def _continuous_atom(atom: Term, x: Term) -> Term:
    own = TRUE  # abs, exp and sqrt are continuous everywhere, since the root of a negative number is 0
    if atom.op == "inverse":
        own = compare(atom.argument, "!=")
    elif atom.op == "power":  # its size is at most |base|^exponent
        own = either(compare(atom.base, ">"), both(compare(atom.base, "=="), compare(atom.exponent, ">")))
    return both(own, *(continuous(argument, x) for argument in atom.args))
