"""Run an algorithm on a resource: every way that it can go, with its exact probability."""

from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from functools import cached_property
from typing import Any

from exactsearch.errors import InputError, TooLarge
from exactsearch.exact import values
from exactsearch.exact.dist import Dist, collect, unchecked
from exactsearch.exact.draws import no_draws
from exactsearch.exact.ensemble import Ensemble
from exactsearch.exact.rational import MAX_BITS, MAX_DIGITS
from exactsearch.exact.space import Point, Points, Space, brief, count_text, require_count
from exactsearch.exact.values import Value
from exactsearch.runs import metrics
from exactsearch.runs.flow import NOTHING, Flow, Numerators
from exactsearch.runs.levels import LevelDist
from exactsearch.runs.markov.absorption import Absorption
from exactsearch.runs.metrics import Metric, per_query
from exactsearch.runs.problems import Problem
from exactsearch.runs.protocol import Keep, Score
from exactsearch.runs.setting import MAX_STATES, MAX_STEPS, Lumping, Setting

Weights = Mapping[tuple[int, int], Fraction]  # by a run's length and a step of it


class Run:
    """All the runs of one algorithm on one resource. `run` makes it."""

    def __init__(self, setting: Setting, steps: int) -> None:
        chain = setting.chain(steps)
        if any(chain.rows[state] is None for state in chain.start.successors):
            raise InputError(
                "at step 1, after the history (): the algorithm gave None, and a run with no query has no "
                "strategy: return a dict from points to probabilities, or let a program call f first"
            )
        if len(chain.reached) < steps and all(chain.rows):  # it revisits its states
            longest = max(row.denominator for row in chain.rows if row)
            if steps * (longest.bit_length() - 1) > MAX_BITS:
                raise TooLarge(
                    f"the probabilities would have more than {MAX_DIGITS:,} digits: take fewer steps"
                )
        self._flow, self._limit, self.readings = Flow(chain), setting.limit, chain.readings
        self.space, self.steps = setting.space, steps

    def __repr__(self) -> str:
        points = count_text(self.space.size)
        return f"<Run of at most {self.steps} steps on {points} points, through {self.states} states>"

    @property
    def states(self) -> int:
        """How many different states, or histories, the algorithm was asked about."""
        return self._flow.states

    @cached_property
    def length(self) -> Dist:
        """The distribution of the number of queries."""
        if not self._flow.can_stop:
            return Dist({self.steps: 1})
        going = [*map(self._flow.total, self._flow.forward(self.steps)), 0]
        ends = {i: values.tidy(going[i - 1] - going[i]) for i in range(1, len(going))}
        return collect((i, chance) for i, chance in ends.items() if not values.is_zero(chance))

    def strategy(self, metric: Metric = per_query) -> Dist:
        """The induced distribution: the expectation, over runs, of sum(alpha[i] * P_i).

        P_i is the distribution that step i drew from, and alpha is the metric at that run's length.
        """
        lengths = self.length.space
        with no_draws("the metric", "give its mean weights, as metrics.mixture does", metric):
            alpha = {
                (length, step): weight
                for length in lengths
                for step, weight in enumerate(metrics.weights(metric, length), 1)
                if not values.is_zero(weight)
            }
        if all(isinstance(weight, Fraction) for weight in alpha.values()):
            return unchecked(self.space, self._weighted(alpha))
        # The strategy is linear in alpha, so weights with parameters can multiply its parts afterwards.
        parts = zip(*(self._weighted({key: Fraction(1)}) for key in alpha), strict=True)
        return unchecked(self.space, [values.dot(alpha.values(), part) for part in parts])

    def _weighted(self, alpha: Weights) -> list[Value]:
        flow = self._flow
        scored = pending = NOTHING
        for step, vector in enumerate(flow.forward(max(step for _, step in alpha)), 1):
            if len(self.length) > 1:
                term = Fraction(1), vector.times(self._expected_weight(alpha, step, vector))
            else:
                term = alpha.get((self.length.space[0], step), Fraction(0)), vector
            if term[0]:
                pending = flow.combine([(1, pending), term])
            # Scoring is linear, so it waits for as long as the run keeps to the same states.
            if len(pending.entries) > 4 * len(vector.entries):
                scored, pending = flow.combine([(1, scored), (1, flow.scored(pending))]), NOTHING
        scored = flow.combine([(1, scored), (1, flow.scored(pending))])
        return [flow.ring.value(scored.entries.get(i, 0), scored.denominator) for i in range(len(self.space))]

    @cached_property
    def _survival(self) -> list[Numerators]:
        return self._flow.survival(max(self.length.space))

    def _expected_weight(self, alpha: Weights, step: int, vector: Numerators) -> Numerators:
        """A step's weight in each state, averaged over the lengths that the run may yet have.

        By parts, that is the sum over L of the rise in the weight at L times the chance of reaching L.
        """
        terms = []
        for length in range(step, len(self._survival) + 1):
            if rise := alpha.get((length, step), 0) - alpha.get((length - 1, step), 0):
                terms.append((rise, self._survival[length - step].on(vector.entries)))
        return self._flow.combine(terms)

    def hit_probability(self, target: Iterable[Point]) -> Value:
        """The chance that at least one step scores a point of the target. It is not decomposable."""
        flow, inside = self._flow, set(self.space.subset(target))
        revisits = self.steps > 2 * len(flow.reached)  # or else lumping costs more than it saves
        return Absorption(flow, inside, self._limit, lump=revisits).hit_within(self.steps)

    def paths(self) -> Dist:
        """The distribution of the whole sequence of scored points."""
        flow = self._flow
        going: dict[tuple[Point, ...], Numerators] = {(): flow.start}
        ended: list[tuple[Point, Value]] = []
        for step in range(1, max(self.length.space) + 1):
            following = {}
            for path, vector in going.items():
                scored = flow.scored(vector)
                for i in scored.entries:
                    after = flow.advance(vector, {i}) if step < self.steps else NOTHING
                    ended.append(((*path, self.space[i]), flow.total(scored.on([i])) - flow.total(after)))
                    if after.entries:
                        following[*path, self.space[i]] = after
                require_count(len(ended), "paths")
            going = following
        return collect(pair for pair in ended if not values.is_zero(pair[1]))


class _LumpedRun(Run):
    """A run that follows the number of ones. Only a question about single strings follows them all."""

    def __init__(self, setting: Setting, lumping: Lumping, steps: int) -> None:
        self._setting, self._lumping, self._of_ones = setting, lumping, Run(lumping.setting, steps)
        self._flow, self.readings = self._of_ones._flow, {}
        self.space, self.steps = setting.space, steps

    @cached_property
    def _of_strings(self) -> Run:
        return Run(self._setting, self.steps)

    def strategy(self, metric: Metric = per_query) -> Dist:
        return LevelDist(self._lumping.bits, self._of_ones.strategy(metric))

    def hit_probability(self, target: Iterable[Point]) -> Value:
        positions = self.space.subset(target)
        levels = self._lumping.levels_of(positions)
        if levels is None:
            return self._of_strings.hit_probability({self.space[i] for i in positions})
        return self._of_ones.hit_probability(levels)

    def paths(self) -> Dist:
        return self._of_strings.paths()


def run(
    algorithm: Any,
    space: Points | Problem,
    resource: Any = None,
    *,
    steps: int,
    info: Any = None,
    score: Score = "query",
    keep: Keep = "first",
    limit: int = MAX_STATES,
) -> Run:
    """Run an algorithm for `steps` queries, or until it proposes None.

    `algorithm` is a function from the history, a tuple of (point, value) pairs, to a dict of exact
    probabilities for the next query; or an object with start(info), propose(state) and
    update(state, point, value). `score` says what counts at each step: the "query", the algorithm's
    "current" point after it, or the "best" point so far, of which `keep` picks the "first" or "last".
    """
    steps = values.whole(steps, "steps", 1)
    if steps > MAX_STEPS:
        raise TooLarge(f"a run has at most {MAX_STEPS:,} steps, in the stateful form too: take fewer")
    setting = Setting.of(algorithm, space, resource, info=info, score=score, keep=keep, limit=limit)
    lumping = setting.lumping()
    return _LumpedRun(setting, lumping, steps) if lumping else Run(setting, steps)


def run_over(
    algorithm: Any,
    space: Points,
    resources: Any,
    *,
    weights: Any = None,
    metric: Metric = per_query,
    info_of: Callable[[Any], Any] | None = None,
    **options: Any,
) -> Ensemble:
    """The algorithm's strategy on each resource. `options`, such as `steps`, go to `run`.

    `resources` is a sequence of them, a dict of them by name, or a `Dist` over them. `info_of(f)` gives
    the initial information of the resource f.
    """
    space = Space.of(space)
    if isinstance(resources, Dist):
        if weights is not None:
            raise InputError("the resources are a distribution already: leave `weights` out")
        weights, resources = resources, {f: f for f in resources.space}
    if not isinstance(resources, Iterable):
        raise InputError(f"the resources are {brief(resources)}: give a list of them")
    strategies = {}
    for name, f in resources.items() if isinstance(resources, Mapping) else enumerate(resources):
        settings = dict(options)
        if info_of:
            with no_draws("info_of", "let start(info) return a dict of states and probabilities", info_of, f):
                settings["info"] = info_of(f)
        try:
            strategies[name] = run(algorithm, space, f, **settings).strategy(metric)
        except InputError as problem:
            raise InputError(f"on the resource {brief(name)}: {problem}") from None
    return Ensemble(strategies, weights)
