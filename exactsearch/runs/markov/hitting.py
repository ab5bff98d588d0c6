"""How many queries a search takes to find its target."""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import cached_property
from typing import Any

from exactsearch.errors import InputError, TooLarge
from exactsearch.exact import values
from exactsearch.exact.rational import MAX_BITS, MAX_DIGITS
from exactsearch.exact.space import Point, Points
from exactsearch.exact.values import Value
from exactsearch.runs.flow import Flow
from exactsearch.runs.markov import linear
from exactsearch.runs.markov.absorption import Absorption
from exactsearch.runs.markov.elitist import elitist_chain
from exactsearch.runs.problems import Problem
from exactsearch.runs.protocol import Keep, Score
from exactsearch.runs.setting import MAX_STATES, MAX_STEPS, Setting


class HittingTime:
    """The law of T, the number of queries up to and including the first hit. `hitting_time` makes it.

    T is infinite in a run that never hits, whether it stops or goes on for ever.
    """

    def __init__(self, chain: Absorption, states: int, readings: Mapping[float, Fraction]) -> None:
        self._chain, self.states, self.readings = chain, states, readings

    def __repr__(self) -> str:
        return f"<HittingTime through {self.states} states: ask for its mean, variance, probability or cdf>"

    @cached_property
    def mean(self) -> Value:
        """It is `math.inf` unless a hit is certain."""
        return self._chain.mean()

    @cached_property
    def variance(self) -> Value:
        """It is `math.inf` unless a hit is certain."""
        return self._chain.variance()

    @cached_property
    def probability(self) -> Value:
        """The chance of ever hitting."""
        return self._chain.probability()

    def cdf(self, k: int) -> Value:
        """The chance of a hit within the first k queries."""
        k = values.whole(k, "k", 0)
        if k > MAX_STEPS and self._growth:
            raise TooLarge(f"k is at most {MAX_STEPS:,}: for the chance of ever hitting, read `probability`")
        if k * (self._growth - 1) > MAX_BITS:
            raise TooLarge(
                f"the chance would have more than {MAX_DIGITS:,} digits: take k at most "
                f"{MAX_BITS // (self._growth - 1):,}"
            )
        return self._chain.hit_within(k)

    @cached_property
    def _growth(self) -> int:
        """The bits of the longest denominator in a loop, or 0 if the chain has no loop."""
        chain = self._chain
        parts = linear.components(chain.rows)
        looping = (state for part in parts for state in part if len(part) > 1 or state in chain.rows[state])
        return max((chain.ring.bits(chain.totals[state]) for state in looping), default=0)


def hitting_time(
    algorithm: Any,
    space: Points | Problem,
    resource: Any = None,
    target: Iterable[Point] | None = None,
    *,
    info: Any = None,
    score: Score = "query",
    keep: Keep = "first",
    limit: int = MAX_STATES,
) -> HittingTime:
    """The number of queries up to and including the first that scores a point of the target.

    The arguments are those of `run`. One of `problems` can stand for the space, the resource and the
    target. The algorithm must have finitely many states.
    """
    setting = Setting.of(algorithm, space, resource, info=info, score=score, keep=keep, limit=limit)
    if target is None:
        if not isinstance(setting.resource, Problem):
            raise InputError("there is no target: write hitting_time(algorithm, space, resource, target)")
        target = setting.resource.target_in(setting.space)
    inside = set(setting.space.subset(target))
    if (lumping := setting.lumping()) and (levels := lumping.levels_of(inside)) is not None:
        setting, inside = lumping.setting, levels
    chain = elitist_chain(setting, inside) or setting.chain(None, ends=inside)
    return HittingTime(Absorption(Flow(chain), inside, setting.limit), len(chain.rows), chain.readings)
