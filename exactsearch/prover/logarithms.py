"""Instances of the facts about logarithms, exponentials and entropy."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

from exactsearch.kernel.normalize import atoms, logic, sets, signs, sums
from exactsearch.kernel.normalize.substitution import opened, substitute
from exactsearch.kernel.normalize.terms import (
    ONE,
    ZERO,
    Monomial,
    Poly,
    Term,
    add_up,
    from_monomial,
    multiply,
    poly,
)
from exactsearch.kernel.proof.rules import Argument
from exactsearch.prover import oracle
from exactsearch.prover.pool import Pool, function, views
from exactsearch.prover.summing import monomial, without

PAIR = sets.listed(ZERO, ONE)


def _goal_polys(pool: Pool) -> list[Poly]:
    found = [x.args[0] for f in pool.hypotheses for x in oracle.leaves(f) if x.op in logic.RELATIONS]
    return found + [a.args[0] for a in pool.atoms("inverse", "sqrt") if a in pool.original]


def _ratios(p: Poly) -> Iterator[tuple[Poly, Poly]]:
    """Pairs x, y such that ln x - ln y is the coefficient of some monomial in p."""
    groups: dict[Monomial, list[tuple[Poly, Term]]] = {}
    for m, c in p.terms.items():
        for atom in (a for a, e in m if a.op == "ln" and e == 1):
            groups.setdefault(monomial(without(from_monomial(m), atom)), []).append((poly(c), atom))
    for group in groups.values():
        whole = add_up(c * poly(atom) for c, atom in group).content(lambda a: False)[2]
        powers = [(m[0][0].args[0], int(c)) for m, c in whole.terms.items()]
        if len(powers) > 1 and all(abs(e) <= (4 if x.atoms else 40) for x, e in powers):
            yield multiply(x**e for x, e in powers if e > 0), multiply(x**-e for x, e in powers if e < 0)


def _solved(p: Poly) -> Iterator[tuple[Poly, Poly]]:
    """Pairs x, y such that p is a multiple of ln x - ln y, where y is an exponential."""
    for atom in (a for a in p.atoms if a.op == "ln" and a.free):
        slope = p.by_power(atom).get(1, ZERO)
        if (
            signs.POSITIVE in (signs.sign(slope), signs.sign(-slope))
            and len(slope.terms) == 1
            and len(p.terms) <= 5
        ):
            exponent = (slope * poly(atom) - p) * atoms.inverse(slope)
            if atom not in exponent.atoms and not any(a.bound for a in exponent.atoms):
                yield atom.args[0], atoms.exp(exponent)


def solved_logarithms(pool: Pool) -> None:
    if pool.atoms("exp"):
        for x, y in [pair for p in _goal_polys(pool) for pair in _solved(p)][:4]:
            pool.fact("logarithm_increases", x=x, y=y)


def _log_pairs(pool: Pool) -> list[tuple[Poly, Poly]]:
    found = [a.args[0] for a in pool.atoms("ln") if a in pool.original][:6]
    pairs = [
        *itertools.combinations([*found, ONE], 2),
        *(pair for p in _goal_polys(pool) for pair in _ratios(p)),
    ]
    return [(x, y) for x, y in dict.fromkeys(pairs) if x.free or y.free]


def monotonicity(pool: Pool) -> None:
    for x, y in _log_pairs(pool):
        pool.fact("logarithm_increases", x=x, y=y)


def all_logarithms(pool: Pool) -> None:
    """Compare the logs that the lemmas brought in, too."""
    pool.original.update(pool.atoms("ln"))
    monotonicity(pool)


def tangents(pool: Pool) -> None:
    for x, y in _log_pairs(pool):
        pool.fact("logarithm_concave", x=x, y=y)


def exponentials(pool: Pool) -> None:
    """Compare the exponents of the monomials in exp, and each with 0."""
    found, logs = [ZERO], [poly(a) for a in pool.atoms("ln") if a.free]
    for formula in pool.formulas:
        for p in (
            x.args[0] for x in oracle.leaves(formula) if x.op in logic.RELATIONS and pool.first_time("exp", x)
        ):
            exponents = [add_up(a.args[0] * e for a, e in m if a.op == "exp") for m in p.terms]
            found += [*exponents, *(-x for x in exponents)] if formula in pool.hypotheses else exponents
    found = list(dict.fromkeys(found))[:5]
    if len(found) > 1:
        for x, y in itertools.combinations(found + logs[:2], 2):
            if (x - y).free:
                pool.fact("exponential_convex", x=x, y=y)


def least_exponents(pool: Pool) -> None:
    """Compare each exponential with its value where the variables are least."""
    for atom in pool.fresh("least", "exp"):
        x = least = atom.args[0]
        for v in (a for a in x.atoms if a.op == "var"):
            lows = [bound.value for bound in signs.bounds(v) if bound.side > 0]
            lows += [poly(v) - f.args[0] for f in pool.hypotheses if f.op == ">="]
            if constants := [low.constant for low in lows if low.constant]:
                least = add_up(c * poly(max(constants)) ** e for e, c in least.by_power(v).items() if e >= 0)
        if least != x:
            pool.fact("exponential_convex", 1, x=x, y=least)


def _pair(u: Poly, v: Poly) -> Argument:
    return lambda i: u + (v - u) * i


def binary_entropy(pool: Pool) -> None:
    """The log-sum inequality, and Pinsker's, for two numbers whose sum is simpler than they are."""
    found = [a.args[0] for a in pool.atoms("ln") if a.free][:6]
    pairs = [
        (u, v)
        for u, v in itertools.permutations(found, 2)
        if len((u + v).terms) < max(len(u.terms), len(v.terms)) or u + v in found
    ]
    for (u, v), (x, y) in itertools.product(pairs, [(ONE, ONE), *pairs]):
        if u.key < v.key and {x, y} != {u, v}:
            pool.fact("log_sum", S=PAIR, a=_pair(u, v), b=_pair(x, y))
            pool.fact("grouping", S=PAIR, a=_pair(u, v))
            if signs.sign(u + v) == signs.sign(x + y) == signs.POSITIVE and pool.depth == 0:
                P, Q = (
                    _pair(a * atoms.inverse(a + b), b * atoms.inverse(a + b)) for a, b in ((u, v), (x, y))
                )
                pool.fact("pinsker", 1, S=PAIR, P=P, Q=Q, t=sets.listed(ZERO))


@dataclass(frozen=True)
class CrossEntropy:
    """The sum over v of weight * ln(argument), less any indicators."""

    v: Term
    weight: Poly
    argument: Poly

    @property
    def points(self) -> Term:
        where: Term = self.v.args[0]
        return where

    def share(self, p: Poly) -> Argument | None:
        """p as a distribution, if its total is plainly positive."""
        total = sums.summation([self.v], p)
        return function(p * atoms.inverse(total), self.v) if signs.sign(total) == signs.POSITIVE else None


def cross_entropies(pool: Pool) -> list[CrossEntropy]:
    found = []
    for view in pool.views():
        logs = [a for a in view.body.atoms if a.op == "ln"]
        if len(logs) == 1 and len(view.body.terms) == 1:
            v = sets.variable(view.domain, "#point")
            weight = without(view.body, *logs, *(a for a in view.body.atoms if a.op == "indicator"))
            found.append(
                CrossEntropy(
                    v, *(substitute(p, {view.variable: sets.value_of(v)}) for p in (weight, logs[0].args[0]))
                )
            )
    return list(dict.fromkeys(found))


def _targets(pool: Pool, points: Term) -> list[Term]:
    named = [v for v in pool.variables() if v.type == points.type and v.args[0].op in ("subsets", "choose")]
    found = [t for t in named if sets.superset(t) is points]
    entries = [
        a.args[1] for a in pool.atoms("entry") if a in pool.original and sets.indices(a.args[0]) is points
    ]
    return (found + [sets.listed(i) for i in entries])[:2]


def _references(found: CrossEntropy) -> Poly:
    return ONE if found.weight == found.argument else found.argument


def entropy(pool: Pool) -> None:
    """The range of an entropy, and the sign of a divergence."""
    for found in cross_entropies(pool):
        if pool.first_time("entropy", found):
            a = function(found.weight, found.v)
            pool.fact("log_sum", S=found.points, a=a, b=function(_references(found), found.v))
            if found.weight == found.argument:
                pool.fact("grouping", S=found.points, a=a)
            means = (x for log in pool.atoms("ln") if (x := log.args[0].atom) and x.op == "sum")
            for view in (w for mean in means for w in views(mean) if w.domain is found.points):
                if not any(x.op == "indicator" and x.args[0].op == "in" for x in view.body.atoms):
                    pool.fact("log_sum", S=found.points, a=a, b=view.at)  # Jensen's inequality


def pinsker(pool: Pool) -> None:
    for found in cross_entropies(pool):
        P, Q = found.share(found.weight), found.share(_references(found))
        for t in (_targets(pool, found.points) or [found.points]) if P and Q else ():
            if pool.first_time("pinsker", found, t):
                distance = any(a.op == "abs" for view in pool.views() for a in view.body.atoms)
                pool.fact("pinsker", 1 + distance, S=found.points, P=P, Q=Q, t=t)


def entropy_of_parts(pool: Pool) -> None:
    for found in cross_entropies(pool):
        a, b = function(found.weight, found.v), function(_references(found), found.v)
        for t in [t for t in _targets(pool, found.points) if pool.first_time("parts", found, t)]:
            for part in (t, sets.set_from(sets.restrict(sets.pieces(found.points), t, False))):
                pool.fact("log_sum", S=part, a=a, b=b)
                if found.weight == found.argument:
                    pool.fact("grouping", S=part, a=a)


def _only(body: Poly, variables: tuple[Term, ...], *own: Term) -> Poly:
    """The factors that mention just these of the variables."""
    return from_monomial(item for item in monomial(body) if item[0].free.intersection(variables) == set(own))


def _share(weight: Poly, f: Term) -> Argument:
    return function(weight * atoms.inverse(sums.summation([f], weight)), f)


def channels(pool: Pool) -> None:
    """The concavity of entropy, and data processing."""
    for atom in [a for a in pool.fresh("channel", "sum") if len(a.bound) == 2]:
        variables, (body,) = opened(atom)
        for f, i in itertools.permutations(variables):
            row = next((a.args[0] for a in _only(body, variables, f, i).atoms if a.op == "ln"), None)
            if row is not None and f not in i.free and i not in f.free and sums.summation([i], row) == ONE:
                pool.fact(
                    "entropy_concave",
                    R=f.args[0],
                    S=i.args[0],
                    D=_share(_only(body, variables, f), f),
                    A=function(row, f, i),
                )
    for found in cross_entropies(pool):
        mixed = found.argument.atom
        if mixed and mixed.op == "sum" and len(mixed.bound) == 1 and pool.first_time("mixture", found):
            (f,), (body,) = opened(mixed)
            row, weight = (_only(body, (f, found.v), *own) for own in ((f, found.v), (f,)))
            where = {"R": f.args[0], "S": found.points}
            pool.fact("entropy_concave", **where, D=_share(weight, f), A=function(row, f, found.v))
            inputs = [
                ONE,
                *(
                    substitute(x.weight, {x.v: sets.value_of(f)})
                    for x in cross_entropies(pool)
                    if x.points is f.args[0]
                ),
            ]
            for other in dict.fromkeys(inputs):
                if other != weight and found.weight == sums.summation([f], other * row):
                    pool.fact(
                        "data_processing",
                        **where,
                        P=_share(other, f),
                        Q=_share(weight, f),
                        K=function(row, f, found.v),
                    )


def fano(pool: Pool) -> None:
    """The chance that a guess from a resource f hits a random set t, where entropies are in view."""
    for atom in [a for a in pool.fresh("fano", "sum") if len(a.bound) in (2, 3)] if pool.atoms("ln") else ():
        variables, (body,) = opened(atom)
        for t, i in itertools.permutations(variables, 2):
            if t.args[0].op != "choose" or t.args[0].args[0] is not i.args[0]:
                continue
            if _only(body, variables, t, i) != logic.indicator(sets.contains(t, sets.value_of(i))):
                continue
            points, k = t.args[0].args
            others = [v for v in variables if v not in (t, i)]  # with none, there is a single resource
            f = others[0] if others else sets.variable(sets.domain("range", ZERO, ONE))
            guess, link = (_only(body, variables, *others, v) for v in (i, t))
            p = k * atoms.inverse(sets.size(points))
            common = {"R": f.args[0], "S": points, "F": t.args[0], "A": function(guess, f, i), "p": p}
            if sums.summation([t], link) == ONE:
                pool.fact("fano", **common, D=_share(_only(body, variables, f), f), T=function(link, f, t))
            else:
                pool.fact(
                    "fano_channel", **common, W=_share(_only(body, variables, t), t), C=function(link, t, f)
                )
