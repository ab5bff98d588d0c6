"""Jensen's and Holder's inequalities, and a mean that is as small as it can be."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from fractions import Fraction

from exactsearch.kernel.normalize import atoms, sets, signs
from exactsearch.kernel.normalize.substitution import opened, substitute
from exactsearch.kernel.normalize.terms import ONE, ZERO, Poly, Term, from_monomial, poly
from exactsearch.prover.expectations.means import means
from exactsearch.prover.expectations.moments import MAX_VARIABLES, Moments, moments_in
from exactsearch.prover.expectations.numbers import Variable, influence
from exactsearch.prover.guide.replacing import cancelled, exponent_of
from exactsearch.prover.oracle import unknowns
from exactsearch.prover.pool import Pool, atoms_within, function
from exactsearch.prover.summing import monomial

MAX_ORDER = 4  # of the moments that are compared with their neighbours

# For each function, the lemma, and whether it bounds the function of a mean from below (1) or above (-1).
_JENSEN = {"ln": ("log_of_a_mean", 1), "sqrt": ("root_of_a_mean", 1), "exp": ("exponential_of_a_mean", -1)}


def _outcome_of(x: Poly) -> Moments | None:
    law = next((mean.p for atom in x.atoms for mean in means(atom)), None)
    return None if law is None else Moments(law, sets.variable(law.domain.points), [])


def _variable(x: Poly, at: Moments) -> Poly:
    """One whose mean x is."""
    found = influence(x, Variable([at.w], at.weight, ONE))
    return x if found is None else found.term


def functions_of_means(pool: Pool) -> None:
    """Where the goal compares a function of one mean with another mean, it is enough that the two variables
    compare so at each outcome.
    """
    for left in (formula.left for formula in pool.goal if formula.op == ">"):
        for atom in (atom for atom in left.atoms if atom.op in _JENSEN):
            (lemma, side), rows = _JENSEN[atom.op], left.by_power(atom)
            at = _outcome_of(atom.argument)
            if at is None or set(rows) != {0, 1} or signs.sign(-rows[1] * side) != signs.POSITIVE:
                continue
            if any(other.op in _JENSEN and _outcome_of(other.argument) for other in rows[0].atoms):
                continue
            inside = _variable(atom.argument, at)
            rest = _variable(cancelled(rows[0] * atoms.inverse(-rows[1])), at)
            x, y = (rest, inside) if side > 0 else (inside, rest)
            pool.fact(lemma, **at.givens(x=x, y=y))


def exponential_bounds(supposed: Term) -> Iterator[tuple[Poly, Poly]]:
    """An x and a u such that a formula says x > exp(u), or ln(x) > u."""
    if supposed.op != ">":
        return
    for log in (atom for atom in supposed.left.atoms if atom.op == "ln"):
        rows = supposed.left.by_power(log)
        if set(rows) <= {0, 1} and signs.sign(rows[1]) == signs.POSITIVE:
            yield log.argument, -rows.get(0, ZERO) * atoms.inverse(rows[1])
    for m, c in supposed.left.terms.items():
        rest = supposed.left - from_monomial(m, c)
        exponents = {exponent_of(other) for other in rest.terms}
        if c < 0 and all(atom.op == "exp" for atom, _ in m) and len(exponents) == 1:
            (common,) = exponents
            yield rest * atoms.exp(-common) * (-1 / c), exponent_of(m) - common


def generating_functions(pool: Pool) -> None:
    """Hoeffding's lemma, for a variable with a range."""
    for x, u in (bound for supposed in pool.goal for bound in exponential_bounds(supposed)):
        for mean in means(x.atom) if x.atom is not None else ():
            exponent, at = exponent_of(monomial(mean.term)), Moments(mean.p, mean.outcome, [])
            for entry in (atom for atom in exponent.atoms if mean.outcome in atom.free):
                ends = {bound.side: bound.value for bound in signs.bounds(entry)}
                if len(ends) == 2 and set(rows := exponent.by_power(entry)) == {1}:
                    givens = at.givens(x=poly(entry))
                    pool.fact("bounded_exponent", **givens, a=ends[1], b=ends[-1], s=rows[1], u=u)


def cumulants(pool: Pool) -> None:
    """The log of a mean is below a mixture of such logs, by Holder's inequality, or below a variance."""
    for x, u in (bound for supposed in pool.goal for bound in exponential_bounds(supposed)):
        at = _outcome_of(x)
        if at is None or (z := _exponent(x, at)) is None:
            continue
        logs = [atom for atom in u.atoms if atom.op == "ln" and _outcome_of(atom.argument)]
        exponents = [y for log in logs if (y := _exponent(log.argument, at)) is not None]
        if 0 < len(exponents) == len(logs) <= 2:
            t = cancelled(u.by_power(logs[0]).get(1, ZERO))
            first, second = [*exponents, ZERO][:2]
            pool.fact("cumulants_convex", **at.givens(x=first, y=second, z=z), t=t)
        elif not logs and _outcome_of(u) and not any(atom.op == "ln" for atom in z.atoms):
            pool.fact("cumulants_by_variance", **at.givens(x=z))
        else:
            continue
        if atoms.ln(x).atom not in unknowns(pool.goal):
            pool.fact("logarithm_increases", x=x, y=atoms.exp(u))


def _exponent(x: Poly, at: Moments) -> Poly | None:
    """The log of the positive variable whose mean x is."""
    term = _variable(x, at)
    return atoms.ln(term) if x.atom is not None and signs.sign(term) == signs.POSITIVE else None


def successive_moments(pool: Pool) -> None:
    """Where three whole powers of a variable are compared, each moment is bounded by its neighbours."""
    at = moments_in(pool)
    found = [] if at is None else list(dict.fromkeys(filter(None, map(_as_power, at.terms))))
    orders = sorted(p.constant for _, p in found if p.constant is not None and p.constant.denominator == 1)
    if at is None or len({x for x, _ in found}) != 1 or len(orders) != 3 or orders[-1] > MAX_ORDER:
        return
    x = found[0][0]
    for k in range(int(orders[0]), int(orders[-1]) - 1):
        vectors = {"w": at.weight * atoms.whole_power(x, k), "x": ONE, "y": x}
        pool.fact("cauchy_schwarz", S=at.w.domain, **{name: function(y, at.w) for name, y in vectors.items()})


def norms(pool: Pool) -> None:
    """Lyapunov's inequality for two moments of one variable, and Holder's for those of two."""
    at = moments_in(pool)
    found = [] if at is None else list(dict.fromkeys(filter(None, map(_as_power, at.terms))))
    if at is None or all(p.constant in (1, 2) for _, p in found):
        return
    for (x, p), (y, q) in itertools.permutations(found[:MAX_VARIABLES], 2):
        if x == y:
            for lemma in ("lyapunov", "lyapunov_without_roots"):
                pool.fact(lemma, **at.givens(x=x), r=p, s=q)
        elif x.key < y.key and ONE not in (p, q):
            vectors = {"w": at.weight, "x": x, "y": y}
            pool.fact("holder", S=at.w.domain, p=p, q=q, **{k: function(z, at.w) for k, z in vectors.items()})
            for term in at.terms:
                pool.termwise([at.w], at.weight * (x * y - term))


def _as_power(term: Poly) -> tuple[Poly, Poly] | None:
    """A base that is not negative, and an exponent."""
    if len(term.terms) != 1 or len(term.atoms) != 1:
        return None
    ((atom, k),) = monomial(term)
    if atom.op == "power":
        return atom.base, atom.exponent * k
    if atom.op == "sqrt":
        return atom.argument, ONE * Fraction(k, 2)
    if atom.op == "exp":
        for log in (x for x in atom.argument.atoms if x.op == "ln" and x.argument.atom is not None):
            rows = atom.argument.by_power(log)
            if set(rows) == {1} and log.argument.atoms[0].op == "entry":
                return log.argument, rows[1] * k
    if atom.op == "indicator":
        return None
    return atoms.absolute(poly(atom)), ONE * k


def vanishing_means(pool: Pool) -> None:
    """A comparison is sure if the mean of the gap by which it fails, or of that gap's square, is 0."""
    for left in (formula.left for formula in pool.goal if formula.op in ("!=", ">")):
        at = _outcome_of(left)
        term = None if at is None else _variable(left, at)
        if at is None or term is None or len(term.atoms) != 1 or not _is_comparison(term.atoms[0]):
            continue
        gap = term.atoms[0].condition.left
        if term.atoms[0].condition.op == "==":
            pool.fact("_no_spread", **at.givens(x=gap))
        for miss in (x for x in (term, -term) if x * x == x):
            for d in (gap, -gap):
                pool.fact("vanishing_mean", **at.givens(d=d, miss=miss))


def values_below_the_mean(pool: Pool) -> None:
    """The probabilistic method: what fails strictly at each value of a variable fails in the mean."""
    for formula in (x for x in pool.goal if x.op == "all" and x.condition.op == ">" and len(x.bound) == 1):
        (k,), (comparison,) = opened(formula)
        for mean in (
            mean for atom in atoms_within([comparison]) if k not in atom.free for mean in means(atom)
        ):
            for x in (x for x in mean.columns().values() if sets.domain_of(x) is k.domain):
                d = substitute(comparison.left, {k: sets.value_of(x)})
                pool.fact("vanishing_mean", **Moments(mean.p, mean.outcome, []).givens(d=d, miss=ONE))


def _is_comparison(atom: Term) -> bool:
    return atom.op == "indicator" and atom.condition.op in ("==", ">=", ">")
