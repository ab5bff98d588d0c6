"""Logs and exponentials as the goal's writer may have meant them.

The normal form takes ln(x y) and exp(x + y) apart. These put them together again, as terms that are not in
normal form and serve only as targets for the matcher.
"""

from __future__ import annotations

from collections.abc import Iterator

from exactsearch.kernel.normalize import atoms, logic, signs
from exactsearch.kernel.normalize.terms import ZERO, Monomial, Poly, Term, add_up, make, multiply, poly
from exactsearch.prover import oracle
from exactsearch.prover.pool import Pool

Group = list[Term]


def _ln(x: Poly) -> Term:
    return make("ln", x)


def _exp(x: Poly) -> Term:
    return make("exp", x)


def _comparisons(formulas: list[Term]) -> list[Poly]:
    return [x.args[0] for formula in formulas for x in oracle.leaves(formula) if x.op in logic.RELATIONS]


def _goal_terms(pool: Pool) -> list[Poly]:
    inside = [atom.args[0] for atom in pool.atoms("inverse", "sqrt") if atom in pool.original]
    return _comparisons(pool.hypotheses) + inside


def _ratios(p: Poly) -> Iterator[tuple[Poly, Poly]]:
    """Pairs x, y such that ln x - ln y is the coefficient of some monomial in p."""
    coefficients: dict[Monomial, list[Poly]] = {}
    for m, c in p.terms.items():
        for log, e in m:
            if log.op == "ln" and e == 1:
                rest = tuple(factor for factor in m if factor[0] is not log)
                coefficients.setdefault(rest, []).append(poly(log) * c)
    for logs in coefficients.values():
        whole = add_up(logs).content(lambda atom: False)[2]
        powers = [(log.args[0], int(c)) for ((log, _),), c in whole.terms.items()]
        if len(powers) > 1 and all(abs(e) <= (4 if x.atoms else 40) for x, e in powers):
            yield multiply(x**e for x, e in powers if e > 0), multiply(x**-e for x, e in powers if e < 0)


def differences_of_logs(pool: Pool) -> list[Group]:
    pairs = dict.fromkeys(pair for p in _goal_terms(pool) for pair in _ratios(p))
    return [[_ln(x), _ln(y)] for x, y in pairs if x.free or y.free]


def logs_of_quotients(pool: Pool) -> Group:
    quotients = []
    for above, below in differences_of_logs(pool):
        x, y = above.args[0], below.args[0]
        quotients += [_ln(x * atoms.inverse(y)), _ln(y * atoms.inverse(x))]
    return quotients


def solved_logs(pool: Pool) -> list[Group]:
    """Where a comparison is linear in ln x, its other side is the log of an exponential."""
    groups = []
    for p in _goal_terms(pool) if pool.atoms("exp") else []:
        for log in (atom for atom in p.atoms if atom.op == "ln" and atom.free):
            slope = p.by_power(log).get(1, ZERO)
            has_sign = signs.POSITIVE in (signs.sign(slope), signs.sign(-slope))
            if has_sign and len(slope.terms) == 1 and len(p.terms) <= 5:
                other = (slope * poly(log) - p) * atoms.inverse(slope)
                if log not in other.atoms:
                    groups.append([log, _ln(atoms.exp(other))])
    return groups[:4]


def exponentials(pool: Pool) -> list[Group]:
    """The product of the exponentials in each monomial. In the goal, its inverse counts too."""
    exponents = []
    for formula in pool.formulas:
        for p in _comparisons([formula]):
            own = [add_up(atom.args[0] * e for atom, e in m if atom.op == "exp") for m in p.terms]
            exponents += [*own, *(-x for x in own)] if formula in pool.hypotheses else own
    distinct = [x for x in dict.fromkeys(exponents) if x.terms][:4]
    logs = [poly(log) for log in pool.atoms("ln") if log.free][:2]  # x is exp(ln x)
    return [list(map(_exp, distinct + logs))] if distinct else []


def least_exponentials(pool: Pool) -> list[Group]:
    """Each exponential, beside its value where the variables are least."""
    groups = []
    for atom in pool.atoms("exp"):
        exponent = least = atom.args[0]
        for v in (a for a in exponent.atoms if a.op == "var"):
            lows = [bound.value for bound in signs.bounds(v) if bound.side > 0]
            lows += [poly(v) - f.args[0] for f in pool.hypotheses if f.op == ">="]
            if constants := [low.constant for low in lows if low.constant]:
                least = add_up(c * poly(max(constants)) ** e for e, c in least.by_power(v).items() if e >= 0)
        if least != exponent:
            groups.append([atom, _exp(least)])
    return groups
