"""Bias, and information in bits. Each takes one strategy, or an `Ensemble` or the rows that make one."""

import math
from collections import defaultdict
from collections.abc import Iterable
from fractions import Fraction
from typing import Any

from exactsearch.errors import InputError, Undefined
from exactsearch.exact import symbolic, values
from exactsearch.exact.dist import Dist, as_dist, held, held_counts, multiplicities
from exactsearch.exact.ensemble import Ensemble, as_ensemble
from exactsearch.exact.logs import LogSum, settled, sum_of_logs
from exactsearch.exact.space import Point, Target
from exactsearch.exact.symbolic import is_symbolic
from exactsearch.exact.values import Value


def _log_sum(terms: Iterable[tuple[Value, Value]]) -> Value:
    """The sum of c * log2(x) over pairs (c, x). With parameters it is best left unexpanded."""
    pairs = list(terms)
    if any(is_symbolic(x) for pair in pairs for x in pair):
        return values.read(symbolic.library().Add(*(c * values.log2(x) for c, x in pairs)))
    return settled(sum_of_logs(pairs))


def _entropies(parts: Iterable[tuple[Value, Dist]]) -> Value:
    """The sum of c * H(P) over pairs (c, P)."""
    parts = list(parts)
    counted = [(c, row) for c, P in parts if isinstance(c, int | Fraction) and (row := held_counts(P))]
    if len(counted) == len(parts):
        total = LogSum()
        for c, row in counted:
            total.add_cross_entropy(c, row, row)
        return settled(total.value())
    repeats = ((c, multiplicities(P)) for c, P in parts)
    return _log_sum((-count * mass * c, mass) for c, masses in repeats for mass, count in masses.items())


def _rows(ensemble: Ensemble, sign: int) -> list[tuple[Value, Dist]]:
    return [(sign * weight, P) for weight, P in zip(ensemble.weights, ensemble.strategies, strict=True)]


def bias(strategies: Any, target: Iterable[Point]) -> Value:
    """The expected success on the target, less that of uniform sampling."""
    P = as_ensemble(strategies).mean
    target = Target(target, P.space)
    return values.tidy(P(target) - target.baseline)


def active_information(strategies: Any, target: Iterable[Point]) -> Value:
    """log2(q/p): the advantage over uniform sampling, in bits. It is -inf where the success q is 0."""
    P = as_ensemble(strategies).mean
    target = Target(target, P.space)
    if not target:
        raise Undefined("the active information of an empty target is log(0/0)")
    return -math.inf if values.is_zero(P(target)) else values.log2(P(target) / target.baseline)


def entropy(P: Any) -> Value:
    """The entropy of one distribution."""
    if isinstance(P, Ensemble):
        raise InputError("an ensemble has two entropies: ask for its expressivity or its expected_entropy")
    return _entropies([(1, as_dist(P))])


def expressivity(strategies: Any) -> Value:
    """The entropy of the mean strategy."""
    return entropy(as_ensemble(strategies).mean)


def expected_entropy(strategies: Any) -> Value:
    """The mean of the strategies' entropies."""
    return _entropies(_rows(as_ensemble(strategies), 1))


def mutual_information(strategies: Any) -> Value:
    """Between the resource and the query, or between the two coordinates of a `Dist` over pairs."""
    if isinstance(strategies, Dist):
        if not all(isinstance(x, tuple) and len(x) == 2 for x in strategies.space):
            raise InputError("mutual information needs two variables: give an Ensemble, or a Dist over pairs")
        first, second = strategies.map(lambda x: x[0]), strategies.map(lambda x: x[1])
        return _entropies([(1, first), (1, second), (-1, strategies)])
    ensemble = as_ensemble(strategies)
    return _entropies([(1, ensemble.mean), *_rows(ensemble, -1)])


def capacity(strategies: Any) -> Value:
    """The capacity under the ensemble's own weights: its expressivity less its expected entropy."""
    return mutual_information(as_ensemble(strategies))


def kl(P: Any, Q: Any) -> Value:
    """The divergence of P from Q. It is `math.inf` where Q misses a point of P."""
    P, Q = as_dist(P), as_dist(Q)
    if not P.space.has_same_points(Q.space):
        raise InputError(
            f"the spaces {P.space} and {Q.space} differ: give both the same, as in Dist(P, space)"
        )
    support = P.support
    if any(values.is_zero(Q[x]) for x in support):
        return math.inf
    return _log_sum((P[x], P[x] / Q[x]) for x in support)


def capacity_bounds(strategies: Any, *, rounds: int = 500) -> tuple[Value, Value]:
    """Exact numbers below and above the greatest capacity that any weights give.

    For any weights D, that lies between I(D) and the greatest divergence of a strategy from their
    mixture. Blahut and Arimoto's iteration proposes D in floats; both bounds are then exact at that D.
    """
    rows = as_ensemble(strategies).strategies
    if any(is_symbolic(mass) for row in rows for _, mass in held(row)):
        raise InputError("the greatest capacity needs numbers: give the parameters values first, with subs")
    rough = [[(position, float(mass)) for position, mass in held(row)] for row in rows]
    guess = [1 / len(rows)] * len(rows)
    for _ in range(values.whole(rounds, "rounds", 0)):
        mixed: dict[int, float] = defaultdict(float)
        for w, row in zip(guess, rough, strict=True):
            for position, x in row:
                mixed[position] += w * x
        gains = [sum(x * math.log(x / mixed[i]) for i, x in row if x and mixed[i]) for row in rough]
        guess = [w * math.exp(gain) for w, gain in zip(guess, gains, strict=True)]
        whole = sum(guess)
        guess = [w / whole for w in guess]
    # No weight is 0, so that every divergence is finite.
    weights = Dist([Fraction(max(1, round(w * 2**40))) for w in guess], normalize=True)
    best = Ensemble(rows, weights)
    return capacity(best), max(kl(row, best.mean) for row in dict.fromkeys(rows))
