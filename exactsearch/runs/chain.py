"""Call an algorithm once in each state that it can reach, and record the Markov chain that it is."""

import math
import random
from collections import Counter
from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from itertools import compress, count, islice, repeat
from typing import Any, NamedTuple

from exactsearch.errors import InputError, TooLarge
from exactsearch.exact import values
from exactsearch.exact.dist import read_masses
from exactsearch.exact.draws import no_draws
from exactsearch.exact.space import Point, Space, brief
from exactsearch.exact.values import Value
from exactsearch.runs import growth
from exactsearch.runs.protocol import Form, Noise, State, Stateful

TRANSITIONS_PER_STATE = 10
PAIRS_PER_STATE = 100
RANDOM_RESOURCE = "let a noisy resource return a Dist, or give run_over a distribution over fixed ones"
_KEPT = 32  # the first states, which are searched for a generator of random numbers
_ENDED = object()  # in place of the state after a query that ends the run
_NORMALISE = "to divide them by their sum, return Dist(weights, normalize=True)"


class Transitions(NamedTuple):
    """What can happen in one state. Outcome j has probability `weights[j] / denominator`.

    It scores `points[j]` and leads to `successors[j]`; the outcomes that no step can follow come last,
    and have no successor. Weights are integers, unless the chain is not `rational`.
    """

    points: list[int]
    successors: list[int]
    weights: list[Any]
    denominator: Any


@dataclass
class Chain:
    """States are numbered as they are found. A state with no row stops the run."""

    start: Transitions
    rows: list[Transitions | None]
    reached: list[int]  # reached[d]: how many states some run is in after at most d queries
    rational: bool
    readings: dict[float, Fraction]  # of a program's floats


class _Evaluations(dict[int, Any]):
    """The resource's value at each position, asked for once and only if it is queried."""

    def __init__(self, resource: Callable[[Point], Any], space: Space) -> None:
        self.resource, self.space = resource, space
        self.noisy = False

    def __missing__(self, position: int) -> Any:
        self[position] = value = self.resource(self.space[position])
        self.noisy = self.noisy or isinstance(value, Noise)
        return value


class Explorer:
    """Breadth first, so that an error names the earliest step at which it can happen.

    `current` gives the point that is scored in the state after a query; without it the query is scored.
    With no `steps`, every state is found. A run that scores a position of `ends` is followed no further.
    """

    def __init__(
        self,
        algorithm: Stateful,
        space: Space,
        resource: Callable[[Point], Any],
        *,
        current: Callable[[State], Point] | None,
        form: Form,
        steps: int | None,
        ends: Container[int],
        limit: int,
    ) -> None:
        self.algorithm, self.space, self.current = algorithm, space, current
        self.form, self.steps, self.ends, self.limit = form, steps, ends, limit
        self.evaluations = _Evaluations(resource, space)
        self.states: list[State] = []
        self.numbers: dict[State, int] = {}
        self.origins: list[tuple[int, int] | None] = []  # the state and query that first led to each
        self.irrational: dict[frozenset[tuple[Any, int]], dict[Any, Any]] = {}

    def explore(self, info: Any) -> Chain:
        fix = f"{self.form.no_draws}; {RANDOM_RESOURCE}"
        roots = self.algorithm, self.evaluations.resource, info
        with no_draws("the algorithm or its resource", fix, *roots) as watch:
            try:
                return self._explore(info)
            finally:
                watch.roots += self.states[:_KEPT]

    def _explore(self, info: Any) -> Chain:
        first = self.algorithm.start(info)
        try:
            states, weights, denominator = self._outcome(first)
            start = Transitions([], [self._number(state, None) for state in states], weights, denominator)
        except InputError as problem:
            raise InputError(f"in start(info): {problem}") from None
        rows: list[Transitions | None] = []
        reached: list[int] = []
        transitions = pairs = 0
        has_foreseen = False
        for step in islice(count(1), self.steps):
            layer, before = range(len(rows), len(self.states)), transitions
            if not layer:
                break
            reached.append(layer.stop)
            if (
                not self.form.merges
                and (pairs := pairs + len(layer) * (step - 1)) > PAIRS_PER_STATE * self.limit
            ):
                raise self._refusal(f"{PAIRS_PER_STATE * self.limit:,} pairs in all its histories")
            for done, state in enumerate(layer, 1):
                try:
                    rows.append(row := self._row(state, last=step == self.steps))
                except Exception:
                    with self._blame(state):
                        raise
                if not self.form.merges and state >= _KEPT:
                    self.states[state] = None  # no history comes twice, and together they are large
                transitions += len(row.weights) if row else 0
                # Once a layer's first states are done, half of what they foretell counts as spent.
                can_tell = done >= 32 or (self.steps is None and transitions - before > self.limit)
                foretold = (transitions - before) * (len(layer) - done) // (2 * done) if can_tell else 0
                if transitions + foretold > TRANSITIONS_PER_STATE * self.limit:
                    raise self._refusal(f"{TRANSITIONS_PER_STATE * self.limit:,} transitions")
                if not has_foreseen and self._is_growing():
                    has_foreseen = True
                    self._foresee(layer, step)
        return Chain(start, rows, reached, not self.irrational, self.form.readings)

    def _is_growing(self) -> bool:
        if self.form.merges:
            return len(self.states) > self.limit // 25
        return max(len(self.states), self.form.work) > 1000

    def _row(self, number: int, *, last: bool) -> Transitions | None:
        state = self.states[number]
        proposal = self.algorithm.propose(state)
        if proposal is None:
            return None
        queries, weights, denominator = self._queries(proposal)
        if last and not self.current:
            return Transitions(queries, [], weights, denominator)
        outcomes = self._updates(state, queries)
        if any(map(isinstance, outcomes, repeat(dict))):
            branches = [self._outcome(outcome) for outcome in outcomes]
            scale = math.lcm(*{below for _, _, below in branches})
            pairs = list(zip(queries, weights, branches, strict=True))
            queries = [query for query, _, (states, _, _) in pairs for _ in states]
            weights = [w * (scale // below) * x for _, w, (_, chances, below) in pairs for x in chances]
            outcomes = [after for states, _, _ in branches for after in states]
            denominator *= scale
        scored = list(map(self.space.position, map(self.current, outcomes))) if self.current else queries
        if last:
            return Transitions(scored, [], weights, denominator)
        ending = list(map(self.ends.__contains__, scored)) if self.ends else []
        if any(ending):
            order = sorted(range(len(ending)), key=ending.__getitem__)
            going = order[: ending.count(False)]
            scored, weights = [scored[j] for j in order], [weights[j] for j in order]
            outcomes, queries = [outcomes[j] for j in going], [queries[j] for j in going]
        return Transitions(scored, self._numbers(outcomes, number, queries), weights, denominator)

    def _updates(self, state: State, queries: list[int]) -> list[State]:
        """What follows each query. The algorithm is not told of one that is known to end the run."""
        asked = [i for i in queries if i not in self.ends] if self.ends and not self.current else queries
        points = map(self.space.points.__getitem__, asked)
        answers = list(map(self.evaluations.__getitem__, asked))
        update = self._noisy_update if self.evaluations.noisy else self.algorithm.update
        outcomes = map(update, repeat(state), points, answers)
        if len(asked) == len(queries):
            return list(outcomes)
        return [_ENDED if i in self.ends else next(outcomes) for i in queries]

    def _noisy_update(self, state: State, point: Point, answer: Any) -> State:
        if not isinstance(answer, Noise):
            return self.algorithm.update(state, point, answer)
        terms: dict[State, list[Value]] = {}
        for value, chance in answer.chances:
            states, weights, denominator = self._outcome(self.algorithm.update(state, point, value))
            for after, weight in zip(states, weights, strict=True):
                try:
                    terms.setdefault(after, []).append(chance * weight / denominator)
                except TypeError:
                    raise _unhashable(after) from None
        return {after: values.total(parts) for after, parts in terms.items()}

    def _queries(self, proposal: Any) -> tuple[list[int], list[Any], int]:
        if isinstance(proposal, dict):
            points, entries = list(proposal), list(proposal.values())
        elif hasattr(proposal, "items"):
            points, entries = [x for x, _ in proposal.items()], [w for _, w in proposal.items()]
        else:
            raise InputError(
                f"the algorithm gave {brief(proposal)}: return a dict from points to probabilities, "
                "such as {point: 1}, or None to stop"
            )
        try:
            positions = list(map(self.space.positions.__getitem__, points))
        except KeyError:
            if None in points and None not in self.space:
                raise InputError(
                    "None is not a point. To stop at random, use the stateful form: let update return a "
                    "dict of states and probabilities, and propose return None in one of them"
                ) from None
            positions = list(map(self.space.position, points))  # which says what is wrong
        weights, denominator = self._weights(points, entries)
        return _possible(positions, weights, denominator)

    def _outcome(self, outcome: State) -> tuple[list[State], list[Any], int]:
        if not isinstance(outcome, dict):
            return [outcome], [1], 1
        try:
            return _possible(list(outcome), *self._weights(list(outcome), list(outcome.values())))
        except InputError as problem:
            what = "a dict from start or update gives the probability of each state (a state is no dict)"
            raise InputError(
                f"{what}, and {str(problem).partition(' or, ')[0].partition('; to')[0]}"
            ) from None

    def _weights(self, points: Sequence[Point], entries: list[Any]) -> tuple[list[Any], int]:
        """Probabilities as integers over one denominator. An object that recurs is read only once."""
        keys = list(map(id, entries))
        try:
            exact = {
                key: x if type(x) is Fraction or type(x) is int else values.read(x)
                for key, x in dict(zip(keys, entries, strict=True)).items()
            }
        except InputError:
            read_masses(points, entries, fix=_NORMALISE)  # which also names the point
            raise
        if not {*map(type, exact.values())} <= {int, Fraction}:
            pattern = frozenset(Counter(entries).items())
            if pattern not in self.irrational:
                masses = read_masses(points, entries, fix=_NORMALISE)
                self.irrational[pattern] = {
                    entry: 0 if values.is_zero(mass) else mass
                    for entry, mass in dict(zip(entries, masses, strict=True)).items()
                }
            return list(map(self.irrational[pattern].__getitem__, entries)), 1
        ratios = {key: x.as_integer_ratio() for key, x in exact.items()}
        denominator = math.lcm(*{below for _, below in ratios.values()})
        scaled = {key: above * (denominator // below) for key, (above, below) in ratios.items()}
        weights = list(map(scaled.__getitem__, keys))
        if sum(weights) != denominator or min(scaled.values()) < 0:
            read_masses(points, entries, fix=_NORMALISE)
        return weights, denominator

    def _numbers(self, states: list[State], parent: int, queries: list[int]) -> list[int]:
        try:
            return list(map(self.numbers.__getitem__, states))
        except (KeyError, TypeError):
            return [
                self._number(state, (parent, query)) for state, query in zip(states, queries, strict=True)
            ]

    def _number(self, state: State, origin: tuple[int, int] | None) -> int:
        try:
            number = (
                self.numbers.setdefault(state, len(self.states)) if self.form.merges else len(self.states)
            )
        except TypeError:
            raise _unhashable(state) from None
        if number == len(self.states):
            if number == self.limit:
                raise self._refusal(f"{self.limit:,} {'states' if self.form.merges else 'histories'}")
            self.states.append(state)
            self.origins.append(origin)
        return number

    def _foresee(self, frontier: range, step: int) -> None:
        """Refuse now if the states that the steps after this one reach will be too many."""
        steps = self.steps or step + self.limit

        def ways(state: State) -> list[int]:
            proposal = self.algorithm.propose(state)
            queries = [] if proposal is None else self._queries(proposal)[0]
            return [query for query in queries if query not in self.ends]

        def follow(state: State, query: int, chance: random.Random) -> State:
            after = self._noisy_update(state, self.space[query], self.evaluations[query])
            return chance.choice(self._outcome(after)[0]) if isinstance(after, dict) else after

        try:
            if self.form.merges:
                states = [self.states[number] for number in frontier]
                doomed = growth.too_many_states(states, ways, follow, steps - step, self.limit)
            else:
                affordable = self.limit * len(self.states) // max(len(self.states), self.form.work)
                doomed = growth.too_many_histories(self.states[0], ways, follow, steps, affordable)
        except TooLarge:
            raise
        except Exception:  # the search itself will come to it, and report it with its history
            return
        if doomed:
            raise self._refusal(f"{self.limit:,} {'states' if self.form.merges else 'histories'}")

    def _refusal(self, what: str) -> TooLarge:
        advice = self.form.advice
        if self.steps is None:
            return TooLarge(
                f"the chain of all the algorithm's states would have more than {what}. {advice}. "
                "Or take a smaller case, or raise `limit`"
            )
        return TooLarge(
            f"a run of {self.steps} steps would have more than {what}. {advice}. "
            "Or take fewer steps, or raise `limit`"
        )

    @contextmanager
    def _blame(self, state: int) -> Iterator[None]:
        """Say where in the run something went wrong."""
        try:
            yield
        except TooLarge:
            raise
        except Exception as problem:
            history: list[tuple[Point, Any]] = []
            while (origin := self.origins[state]) is not None:
                state, query = origin
                history.append((self.space[query], self.evaluations[query]))
            where = f"at step {len(history) + 1}, after the history {tuple(reversed(history))}"
            if isinstance(problem, InputError):
                raise InputError(f"{where}: {problem}") from None
            problem.add_note(f"The algorithm was {where}.")
            raise


def _unhashable(state: State) -> InputError:
    return InputError(f"the state {brief(state)} is not hashable: build it from tuples and frozensets")


def _possible(items: list[Any], weights: list[Any], denominator: int) -> tuple[list[Any], list[Any], int]:
    """Drop what has probability 0: the algorithm is never asked about it."""
    if all(weights):
        return items, weights, denominator
    return list(compress(items, weights)), list(filter(None, weights)), denominator
