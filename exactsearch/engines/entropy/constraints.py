"""Sign constraints on terms, in a form that shows their linear structure.

A system of constraints is met at a point where every term is defined and has one of its signs. Each step of
the reduction may add solutions to a system, and never loses the last one.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import lru_cache

from exactsearch.engines.univariate import terms
from exactsearch.engines.univariate.terms import ONE, ZERO, RealTerm
from exactsearch.exact import real

Signs = frozenset[int]
Constraint = tuple[RealTerm, Signs]
System = dict[RealTerm, Signs]

ANY, EQUAL, UNEQUAL = frozenset((-1, 0, 1)), frozenset((0,)), frozenset((-1, 1))
POSITIVE, NOT_NEGATIVE = frozenset((1,)), frozenset((0, 1))


@lru_cache(maxsize=4096)
def _times(a: RealTerm, b: RealTerm) -> RealTerm:
    return a * b


@lru_cache(maxsize=4096)
def parts(term: RealTerm) -> Mapping[RealTerm, RealTerm]:
    """The constant coefficient of each summand, with `ONE` for the constant term. Products are kept."""
    coefficients: dict[RealTerm, RealTerm] = {}
    if term.op == "sum":
        for summand in term.args:
            for atom, c in parts(summand).items():
                coefficients[atom] = coefficients[atom] + c if atom in coefficients else c
    elif term.op == "product" and term.args[0].op == "const":
        coefficients = {
            atom: _times(term.args[0], c) for atom, c in parts(terms.product(term.args[1:])).items()
        }
    else:
        coefficients = {ONE: term} if term.op == "const" else {term: ONE}
    return {atom: c for atom, c in coefficients.items() if c is not ZERO}


@lru_cache(maxsize=4096)
def collected(term: RealTerm) -> RealTerm:
    """The term with like summands added up, at every level."""
    inner = term.with_args(map(collected, term.args))
    return terms.total(atom * c for atom, c in parts(inner).items())


def slope(term: RealTerm, variable: RealTerm) -> RealTerm | None:
    """The constant c, if the term is c * variable + a term without the variable."""
    summands = parts(term)
    if any(variable.value in atom.free and atom is not variable for atom in summands):
        return None
    return summands.get(variable, ZERO)


def solved(term: RealTerm, variable: RealTerm) -> RealTerm:
    """The value of the variable at which a term with a slope in it is 0."""
    return collected(variable - term / parts(term)[variable])


def flipped(signs: Signs) -> Signs:
    return frozenset(-side for side in signs)


@lru_cache(maxsize=4096)
def normalised(term: RealTerm, signs: Signs) -> Constraint:
    """The same constraint, scaled so that its multiples coincide."""
    term = collected(term)
    summands = parts(term)
    if (first := min(summands.keys() - {ONE}, key=lambda atom: atom.rank, default=None)) is None:
        return term, signs
    lead = summands[first]
    return collected(term / lead), signs if real.sign(lead.value) > 0 else flipped(signs)


def extended(system: System, constraints: Iterable[Constraint]) -> System | None:
    """The system with more constraints, or None if they plainly contradict it."""
    result = dict(system)
    for constraint in constraints:
        term, signs = normalised(*constraint)
        if term.op == "const":
            if real.sign(term.value) not in signs:
                return None
        elif signs != ANY:
            result[term] = result.get(term, ANY) & signs
            if not result[term]:
                return None
    return result


def substituted(system: System, values: Mapping[RealTerm, RealTerm]) -> list[Constraint]:
    return [(term.replace(values), signs) for term, signs in system.items()]


def variables_of(system: Iterable[RealTerm]) -> list[RealTerm]:
    return [terms.variable(i) for i in sorted({i for term in system for i in term.free})]


@lru_cache(maxsize=4096)
def limit(term: RealTerm) -> tuple[RealTerm, RealTerm] | None:
    """v and c, if a normalised term is v - c for a variable v and a constant c."""
    summands = parts(term)
    others = [atom for atom in summands if atom is not ONE]
    if len(others) != 1 or others[0].op != "var":
        return None
    return others[0], -summands.get(ONE, ZERO)
