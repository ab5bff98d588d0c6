"""`simplify`: the shortest form of a sum that is right, and defined, at exact samples."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice, product
from typing import Any

import sympy

from exactsearch.derivation import samples
from exactsearch.derivation.formulas import Expression, finished, shortest, signed, text_of, tidy
from exactsearch.derivation.proposal import Lessons, NoFormula, Proposal
from exactsearch.derivation.result import Value
from exactsearch.derivation.series import fit
from exactsearch.derivation.sums import Sums
from exactsearch.errors import NotationError, Undecided, Undefined
from exactsearch.exact import extended
from exactsearch.kernel.evaluate.cases import Point
from exactsearch.kernel.evaluate.evaluator import evaluate
from exactsearch.kernel.evaluate.values import order
from exactsearch.kernel.evaluate.witness import value_text, write_point
from exactsearch.notation.elaborate import parse_expression
from exactsearch.notation.tree import INT, Derivation, Expr

SAMPLES, ROWS = 40, 12
Table = list[tuple[Point, Any]]


def _step(binomial: Expression, base: Expression) -> Expression | None:
    """The ratio of two binomials whose arguments differ by integers."""
    (n, k), (top, bottom) = base.args, binomial.args
    shifts = [(n, top - n), (k, bottom - k), (n - k, top - bottom - n + k)]
    if not all(shift.is_Integer for _, shift in shifts):
        return None
    a, b, c = (sympy.expand_func(sympy.rf(x + 1, shift)) for x, shift in shifts)
    return a / (b * c)


def _powers_joined(x: Expression) -> Expression:
    """2^n / 2 as 2^(n - 1)."""
    number, rest = x.as_coeff_Mul()
    for power in (f for f in sympy.Mul.make_args(rest) if f.is_Pow and f.base.is_Integer and f.base > 1):
        shift = sympy.multiplicity(power.base, abs(number))
        return number / power.base**shift * (rest / power) * power.base ** (power.exp + shift)
    return x


def _typical(x: Expression) -> dict[Expression, float]:
    """Only for the signs of factors: integers rise with the alphabet, as k and n do; reals are below 1."""
    return {s: ord(s.name[0]) if s.is_integer else 0.4 for s in x.free_symbols}


def _clumsiness(x: Expression) -> tuple[int, int, int]:
    return len(sympy.denom(x).free_symbols), len(sympy.Mul.make_args(x)), len(str(x))


def _one_binomial(x: Expression) -> Expression:
    """A sum of neighbouring binomials as one of them, times a polynomial if that can be."""
    for base in sorted(x.atoms(sympy.binomial), key=sympy.default_sort_key)[:1]:
        steps = {b: step for b in x.atoms(sympy.binomial) if (step := _step(b, base)) is not None}
        unit = sympy.Dummy()
        whole = sympy.factor(x.xreplace({b: unit * step for b, step in steps.items()}))
        if not whole.has(unit):
            return whole
        forms = []
        for a, b in product(range(-2, 3), repeat=2):
            other = sympy.binomial(base.args[0] + a, base.args[1] + b)
            if isinstance(other, sympy.binomial):
                forms.append(
                    sympy.factor(whole.xreplace({unit: unit / _step(other, base)})).xreplace({unit: other})
                )
        return min((signed(form, _typical(form)) for form in forms), key=_clumsiness)
    return _powers_joined(sympy.factor(x))


def with_one_binomial(x: Expression) -> Expression:
    return shortest(x, _one_binomial(x)) if x.has(sympy.binomial) else x


def _forms(x: Expression) -> list[Expression]:
    """Equal forms, from the neatest to the safest. They differ in where they are defined."""
    short = x.replace(sympy.binomial, _short_binomial)
    return [*_forms(sympy.expand(short, log=False))[:2], *_gathered(x)] if short != x else _gathered(x)


def _short_binomial(n: Expression, k: Expression) -> Expression:
    """As a polynomial, if all but a few are chosen."""
    return sympy.expand_func(sympy.binomial(n, n - k)) if (n - k).is_Integer else sympy.binomial(n, k)


def _gathered(x: Expression) -> list[Expression]:
    parts = sorted(x.atoms(sympy.Sum), key=sympy.default_sort_key)
    hidden = {part: sympy.Dummy() for part in parts}
    hidden |= {part: sympy.Dummy() for part in x.xreplace(hidden).atoms(sympy.Indexed)}
    shown = {dummy: part for part, dummy in hidden.items()}
    plain, forms = x.xreplace(hidden), []
    if (polynomial := plain.as_poly(*shown, sympy.Dummy(), domain=sympy.EX)) is not None:
        terms = [
            _one_binomial(c) * sympy.Mul(*map(sympy.Pow, shown, powers)) for powers, c in polynomial.terms()
        ]
        collected = sympy.Add(*terms)
        forms += [shortest(collected, _one_binomial(plain)) if 1 < len(terms) < 4 else collected, collected]
    typical = _typical(plain)
    forms = [signed(form, typical) if form.is_Mul else form for form in forms]
    if plain.has(sympy.log):
        forms.insert(0, tidy(plain, typical))
    forms = [form.xreplace(shown) for form in [*forms, plain]]

    def guarded(n: Expression, k: Expression) -> Expression:
        return sympy.binomial(sympy.Max(n, 0) if n.as_coeff_Add()[0] < -1 else n, k)

    def all_guarded(n: Expression, k: Expression) -> Expression:
        return sympy.binomial(sympy.Max(n, 0) if n.as_coeff_Add()[0] < 0 else n, k)

    return [
        f
        for form in forms
        for f in (form, *(form.replace(sympy.binomial, g) for g in (guarded, all_guarded)))
    ]


def without_target_sums(x: Expr, derivation: Derivation) -> Expr:
    """With its closed form in place of each sum over targets that has one."""
    names = {given.name: given.type for given in derivation.givens}
    if (
        x.op == "sum"
        and x.args[0].op == "for"
        and x.args[0].args[0].op == "subsets"
        and x.free <= names.keys()
    ):
        with suppress(NoFormula, NotationError, AttributeError, TypeError):
            sums = Sums(derivation)
            return parse_expression(text_of(_forms(sums.read(x))[-1], frozenset(sums.sets)), names)
    return x.with_args(tuple(without_target_sums(a, derivation) for a in x.args))


def _using_equations(x: Expression, derivation: Derivation, sums: Sums) -> Expression:
    """An assumed equation can take out what is not kept."""
    for assumption in (a.expr for a in derivation.assumptions if a.expr.op == "eq"):
        with suppress(NoFormula, TypeError, NotImplementedError):
            equation = sums.read(assumption.args[0]) - sums.read(assumption.args[1])
            for part in sorted(
                equation.atoms(sympy.Sum, sympy.Indexed, sympy.Symbol), key=lambda p: -len(str(p))
            ):
                unknown = sympy.Dummy()
                if _names(part, derivation) - set(derivation.keeping) and x.has(part):
                    roots = sympy.solve(equation.xreplace({part: unknown}), unknown)
                    x = x.xreplace({part: roots[0]}) if len(roots) == 1 else x
                    break
    return x


def _names(x: Expression, derivation: Derivation) -> set[str]:
    return {symbol.name for symbol in x.atoms(sympy.Symbol)} & {given.name for given in derivation.givens}


def _table(derivation: Derivation, points: Iterable[Point]) -> Table:
    table = []
    for point in points:
        with suppress(Undefined, Undecided):
            table.append((point, evaluate(derivation.expr, point)))
    return table


def _require_function(derivation: Derivation, table: Table) -> None:
    """Two points that agree on the kept names, and not on the value, show that there can be no formula."""
    first: dict[Any, tuple[Point, Any]] = {}
    for point, value in table:
        other, known = first.setdefault(tuple(order(point[x]) for x in derivation.keeping), (point, value))
        if extended.compare(known, value) != 0:
            names = ", ".join(x for x in point if order(point[x]) != order(other[x]))
            places = [", ".join(f"{x} = {value_text(p[x])}" for x in p) for p in (other, point)]
            raise NoFormula(
                f"the value depends on more than the kept names: it is {value_text(known)} at {places[0]}, "
                f"and {value_text(value)} at {places[1]}; add {names} after `keeping`"
            )


def _by_kept(derivation: Derivation, spread: int) -> Iterator[tuple[Point, Any]]:
    """The value at one point for each small choice of the kept names."""
    for kept in samples.first_kept(derivation, spread):
        yield from _table(derivation, islice(samples.smallest(derivation, spread, 2, kept), 1))


def _fitted(derivation: Derivation) -> list[Expression]:
    """Exact values at small sizes, and a formula through them."""
    kept = [given for given in derivation.givens if given.name in derivation.keeping]
    if any(given.type != INT for given in kept) or len(kept) > 3:
        return []
    rows = list(_by_kept(derivation, 11 if len(kept) == 1 else 8))
    table = [([point[g.name] for g in kept], sympy.sympify(value, strict=True)) for point, value in rows]
    if not kept or not all(value.is_Rational for _, value in table):
        return [value for _, value in table[:1]]
    formula = fit([sympy.Symbol(given.name, integer=True) for given in kept], table)
    return [] if formula is None else _forms(formula)


def closed_form(derivation: Derivation, lessons: Lessons) -> Proposal:
    points = samples.samples(derivation, lessons, SAMPLES)
    if not points:
        return Proposal("infeasible")
    table = _table(derivation, points)
    _require_function(derivation, table)
    types = {given.name: given.type for given in derivation.givens if given.name in derivation.keeping}
    sums = Sums(derivation)
    reason = "no closed form in the kept names was found"

    over_targets = any(x.op == "subsets" for x in derivation.expr.walk())

    def is_right(form: Expression) -> bool:
        if not over_targets and any(not part.has(sympy.Indexed) for part in form.atoms(sympy.Sum)):
            return False  # the same sum again is no answer
        try:
            formula = parse_expression(text_of(form, frozenset(sums.sets)), types)
            return all(extended.compare(evaluate(formula, point), value) == 0 for point, value in table)
        except (NoFormula, NotationError, Undefined, Undecided):
            return False

    try:
        answer = next(
            filter(is_right, _forms(_using_equations(sums.read(derivation.expr), derivation, sums))), None
        )
    except (NoFormula, AttributeError, TypeError) as problem:  # the last two: a value of an unforeseen kind
        answer, reason = None, str(problem) if isinstance(problem, NoFormula) else reason
    if answer is None and (answer := next(filter(is_right, _fitted(derivation)), None)) is None:
        raise NoFormula(reason)
    return Proposal("identity", finished(answer, sets=frozenset(sums.sets)))


def small_values(derivation: Derivation) -> Iterator[Value]:
    """Each is at a whole point, since the value may depend on names that are not kept."""
    for point, value in islice(_by_kept(derivation, 7), ROWS):
        yield Value(write_point(derivation, point), value_text(value), "exact")
