"""Terms as elementary functions of their parameters. Nothing here is trusted.

A parameter is any atom that is not a function of numbers: a variable, an entry, a sum, a floor.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from functools import lru_cache

from exactsearch.kernel.normalize import atoms, logic, signs
from exactsearch.kernel.normalize.substitution import BUILDERS
from exactsearch.kernel.normalize.terms import (
    ONE,
    ZERO,
    Monomial,
    Poly,
    Term,
    add_up,
    from_monomial,
    multiply,
    number,
    poly,
    rank,
)
from exactsearch.kernel.proof.calculus import ELEMENTARY
from exactsearch.prover import oracle
from exactsearch.prover.products import division, factors

TRANSCENDENTAL = ("ln", "exp", "power")


def sides_of(formula: Term) -> list[Poly]:
    """What a formula compares with 0."""
    return [x.left for x in oracle.leaves(formula) if x.op in logic.RELATIONS]


def is_arithmetic(formula: Term) -> bool:
    return all(x.op in logic.RELATIONS for x in oracle.leaves(formula))


def _arguments(atom: Term) -> Iterable[Poly]:
    if atom.op == "indicator" and is_arithmetic(atom.condition):
        return sides_of(atom.condition)
    return atom.args if atom.op in ELEMENTARY else ()


@lru_cache(maxsize=1 << 12)
def inner_atoms(p: Poly) -> tuple[Term, ...]:
    """The atoms of p and of its functions' arguments, each after those inside it."""
    found: dict[Term, None] = {}
    for atom in sorted(p.atoms, key=rank):
        for argument in _arguments(atom):
            found |= dict.fromkeys(inner_atoms(argument))
        found[atom] = None
    return tuple(found)


@lru_cache(maxsize=1 << 12)
def parameters(p: Poly) -> tuple[Term, ...]:
    return tuple(atom for atom in inner_atoms(p) if not _arguments(atom))


def varying(p: Poly, *operations: str) -> list[Term]:
    """The functions of these kinds in p that are not constants."""
    return [atom for atom in inner_atoms(p) if atom.op in operations and atom.free]


def depending(p: Poly, x: Term) -> list[Term]:
    """The atoms of p that change with x, which may be one of them."""
    return [atom for atom in p.atoms if x in inner_atoms(poly(atom))]


def linear(p: Poly, x: Term) -> tuple[Poly, Poly] | None:
    """a and b, if p is a*x + b and neither changes with x."""
    rows = p.by_power(x)
    if depending(p, x) != [x] or not set(rows) <= {0, 1}:
        return None
    return rows[1], rows.get(0, ZERO)


def substituted(p: Poly, old: Term, new: Poly, nonzero: bool = False) -> Poly:
    """p with `new` for an atom, but not inside a parameter. With `nonzero`, no log is taken to be of 0."""

    def rebuilt(atom: Term) -> Poly:
        if atom is old:
            return new
        if atom.op == "indicator":
            return logic.indicator(substituted_formula(atom.condition, old, new))
        arguments = [substituted(argument, old, new, nonzero) for argument in atom.args]
        return atoms.ln(arguments[0], nonzero) if atom.op == "ln" else applied(atom, *arguments)

    values = {atom: rebuilt(atom) for atom in depending(p, old)}
    return _with_values(p, values) if values else p


def applied(atom: Term, *arguments: Poly) -> Poly:
    """The atom's function, of other arguments."""
    return number(BUILDERS[atom.op](atom, (), *arguments))


def _with_values(p: Poly, values: Mapping[Term, Poly]) -> Poly:
    terms = []
    for m, c in p.terms.items():
        kept = from_monomial([(atom, e) for atom, e in m if atom not in values], c)
        terms.append(kept * multiply(atoms.whole_power(values[atom], e) for atom, e in m if atom in values))
    return add_up(terms)


def substituted_formula(formula: Term, old: Term, new: Poly) -> Term:
    if formula.op in ("and", "or"):
        parts = (substituted_formula(part, old, new) for part in formula.args)
        return logic.both(*parts) if formula.op == "and" else logic.either(*parts)
    if formula.op in logic.RELATIONS and old in inner_atoms(formula.left):
        return logic.compare(substituted(formula.left, old, new), formula.op)
    return formula


def with_powers(p: Poly, x: Term) -> Poly:
    """p with exp(e*ln(u)) as u^e wherever u changes with x and may be 0, since u^e is continuous there."""
    terms = []
    for m, c in p.terms.items():
        exponents: dict[Poly, Poly] = {}
        kept = []
        for atom, e in m:
            logs = [a for a in depending(atom.argument, x) if a.op == "ln"] if atom.op == "exp" else []
            form = linear(atom.argument, logs[0]) if len(logs) == 1 else None
            if form is not None and signs.sign(logs[0].argument) != signs.POSITIVE:
                exponents[logs[0].argument] = exponents.get(logs[0].argument, ZERO) + form[0] * e
            else:
                kept.append((atom, e))
        terms.append(from_monomial(kept, c) * multiply(itertools.starmap(atoms.power, exponents.items())))
    return add_up(terms)


def grouped(p: Poly, chosen: Iterable[Term]) -> dict[Monomial, Poly]:
    """The coefficient of each monomial in these atoms."""
    among = set(chosen)
    rows: dict[Monomial, list[Poly]] = {}
    for m, c in p.terms.items():
        rest = from_monomial([(atom, e) for atom, e in m if atom not in among], c)
        rows.setdefault(tuple((atom, e) for atom, e in m if atom in among), []).append(rest)
    return {m: add_up(row) for m, row in rows.items()}


class Cleared:
    """p without quotients or squares of roots: p * (the `denominators`) = `numerator` + multiples of zeros.

    `multiples` has the multiple of each atom's `zero_of`. No denominator may be 0, and no radicand negative.
    """

    def __init__(self, p: Poly) -> None:
        self.numerator = p
        self.denominators: list[Poly] = []
        self.multiples: dict[Term, Poly] = {}
        while (atom := self._next()) is not None:
            rows, u = self.numerator.by_power(atom), atom.argument
            multiple, reduced = (
                division(self.numerator, zero_of(atom)) if atom.op == "inverse" else (ZERO, ZERO)
            )
            if multiple != ZERO and max(reduced.by_power(atom), default=0) < max(rows):
                pass
            elif atom.op == "inverse":
                top = max(rows)
                scale, reduced = u**top, add_up(c * u ** (top - e) for e, c in rows.items())
                self.denominators += [u] * top
                self.multiples = {other: m * scale for other, m in self.multiples.items()}
                # The difference of (atom*u)^e and 1 is a multiple of atom*u - 1.
                steps = [(c * u ** (top - e), j) for e, c in rows.items() for j in range(e)]
                multiple = add_up(c * (poly(atom) * u) ** j for c, j in steps)
            else:
                top = max(rows)
                multiple = rows[top] * poly(atom) ** (top - 2)
                reduced = self.numerator - multiple * zero_of(atom)
            self.numerator = reduced
            self.multiples[atom] = self.multiples.get(atom, ZERO) + multiple

    def _next(self) -> Term | None:
        terms = self.numerator.terms
        waiting = {
            a for m in terms for a, e in m if (a.op == "inverse" and e > 0) or (a.op == "sqrt" and e > 1)
        }
        return max(waiting, key=rank, default=None)


def zero_of(atom: Term) -> Poly:
    """What is 0 by the definition of a quotient or a root."""
    value = poly(atom)
    return value * atom.argument - 1 if atom.op == "inverse" else value * value - atom.argument


@lru_cache(maxsize=1 << 10)
def numerator(p: Poly) -> Poly:
    """A polynomial that is 0 where p is."""
    return Cleared(p.content(signs.is_positive)[2]).numerator.content(signs.is_positive)[2]


def cancelled(p: Poly) -> Poly:
    """p with each multiple of a denominator cancelled against it."""
    for atom in sorted((a for a in p.atoms if a.op == "inverse"), key=rank, reverse=True):
        if p != ZERO:
            scale, common, whole = p.content(lambda a: a.op != "inverse" and signs.is_positive(a))
            p = division(whole, zero_of(atom))[1] * from_monomial(common, scale)
    return p


def lowest_terms(p: Poly) -> Poly:
    """p as one quotient."""
    cleared = Cleared(p)
    scale, common, top = cleared.numerator.content(signs.is_positive)
    below = ONE
    for denominator in cleared.denominators:
        quotient, remainder = division(top, denominator)
        if remainder == ZERO:
            top = quotient
        else:
            below *= atoms.inverse(denominator)
    return top * from_monomial(common, scale) * below


def roots(p: Poly, x: Term) -> list[Poly]:
    """Closed forms for some values of x at which p may be 0."""
    found: list[Poly] = []
    for factor, _ in factors(numerator(p)):
        if depending(factor, x):
            found += _roots(factor, x)
    return list(dict.fromkeys(map(cancelled, found)))


def _roots(p: Poly, x: Term) -> Iterator[Poly]:
    changing = depending(p, x)
    groups = grouped(p, changing)
    if len(changing) == 1 and len(groups) <= 2:
        (atom,), (m, a), b = changing, max(groups.items(), key=lambda row: len(row[0])), groups.get((), ZERO)
        if len(groups) == 1 or () in groups:
            yield from _inverted(atom, -b * atoms.inverse(a), m[0][1], x)
    elif changing == [x] and max(rows := p.by_power(x)) == 2:
        root = atoms.sqrt(rows[1] * rows[1] - rows[2] * rows[0] * 4)
        yield from ((root * side - rows[1]) * atoms.inverse(rows[2] * 2) for side in (1, -1))
    elif len(groups) == 2 and any(atom.op == "exp" for atom in changing):
        if all(atom.op == "exp" or atom is x for atom in changing):
            first, second = (atoms.ln(c * from_monomial(m), nonzero=True) for m, c in groups.items())
            if not any(atom.op == "exp" for atom in depending(first - second, x)):
                yield from roots(first - second, x)
    elif all(atom.op == "ln" for atom in changing) and all(len(m) <= 1 for m in groups):
        unit = atoms.inverse(next(c for m, c in groups.items() if m))
        powers = {m[0][0]: cancelled(c * unit).constant for m, c in groups.items() if m and m[0][1] == 1}
        if len(powers) == len(changing) and all(e in (1, -1, 2, -2) for e in powers.values()):
            product = multiply(atoms.whole_power(log.argument, int(e or 0)) for log, e in powers.items())
            yield from roots(product - _exponential(-groups.get((), ZERO) * unit), x)


def _exponential(p: Poly) -> Poly:
    """exp(p), if each log in p is of a positive number."""
    value = atoms.exp(cancelled(p))
    logs = {atom: atom.argument.atom for atom in value.atoms if atom.op == "exp"}
    return _with_values(value, {atom: log.argument for atom, log in logs.items() if log and log.op == "ln"})


def _inverted(atom: Term, value: Poly, exponent: int, x: Term) -> list[Poly]:
    """Values of x at which atom^exponent is the value."""
    if atom.op == "exp":
        if signs.sign(-value):
            return []
        return roots(atom.argument * exponent - atoms.ln(value, nonzero=True), x)
    if exponent != 1:
        if signs.sign(-value) and value != ZERO:
            return []
        value = atoms.power(value, poly(Fraction(1, exponent)))
    if atom is x:
        return [value, -value] if exponent == 2 else [value]
    if atom.op == "ln":
        return roots(atom.argument - _exponential(value), x)
    return roots(atom.argument - value * value, x) if atom.op == "sqrt" else []


def landmarks(p: Poly, x: Term) -> list[Poly]:
    """The values of x at which a function in p is at its simplest, or two of them agree."""
    equations = []
    for operation, simplest in (("ln", (1, 0)), ("sqrt", (1, 0))):
        inside = [atom.argument for atom in varying(p, operation)]
        equations += [u - value for u in inside for value in simplest]
        equations += [u - v for u, v in itertools.combinations(inside, 2)]
    groups = grouped(p, (atom for atom in p.atoms if atom.op == "exp"))
    exponents = [atoms.ln(from_monomial(m), nonzero=True) for m in groups]
    equations += [u - v for u, v in itertools.combinations(exponents[:5], 2)]
    return list(dict.fromkeys(root for u in equations if depending(u, x) for root in roots(u, x)))


@lru_cache(maxsize=1 << 10)
def difficulty(p: Poly) -> int:
    """Roughly, how many derivatives it takes to leave no log or exponential in any factor of p."""
    worst = 0
    for factor, _ in factors(numerator(p)):
        functions = [atom for atom in factor.atoms if varying(poly(atom), *TRANSCENDENTAL)]
        groups = grouped(factor, functions)
        if functions and len(factor.terms) > 1:
            worst = max(worst, sum(_weight(m, c) for m, c in groups.items()))
    return worst


def _weight(m: Monomial, coefficient: Poly) -> int:
    logs = sum(e * atom.depth for atom, e in m if atom.op == "ln")
    degree = max(sum(e for atom, e in n if atom.free) for n in coefficient.terms)
    return 3 + 3 * logs + degree
