"""A function that queries and draws, as an algorithm in the stateful form."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from exactsearch.errors import InputError, TooLarge
from exactsearch.exact import values
from exactsearch.exact.space import Point
from exactsearch.exact.values import Value
from exactsearch.runs.protocol import Form, Replayed
from exactsearch.runs.replay import snapshots
from exactsearch.runs.replay.generator import RNG, ExactRandom
from exactsearch.runs.replay.outcomes import USE_RNG, as_point, require_function
from exactsearch.runs.replay.snapshots import Snapshot
from exactsearch.runs.replay.takeover import taken_over
from exactsearch.runs.replay.tape import Halt, Query, Tape, running
from exactsearch.runs.replay.tree import Branch, Replayer

MAX_VARIANTS = 64  # states that differ only in what was not marked
_SAMPLE = 4  # updates of a state that foretell the cost of the rest
_MARK = (
    "Call f.mark(state) at the head of the program's loop, with no counter in the state: equal states merge"
)


class _Mark(NamedTuple):
    state: Snapshot
    current: Point


class Queries:
    """The `f` of a program. `f.info` is the initial information."""

    def __init__(self, info: Any) -> None:
        self.info = info

    def __reduce__(self) -> str:
        return "f"  # a copy is the same, and it adds nothing to a state

    def __call__(self, point: Point) -> Any:
        """Query a point, and get the resource's value there."""
        replay, query = running(), Query(as_point(point))
        if replay.is_fresh:
            replay.halt(Halt("query", query.point))
        return replay.recall(query)

    def mark(self, *state: object, current: Point = None, ignore: str | Iterable[str] = ()) -> None:
        """Say that the rest of the run depends only on `state`, so that runs which agree in it merge.

        Any other variable that may yet be read is added to the state, unless `ignore` names it.
        `current` is the point that score="current" counts.
        """
        replay = running()
        if not replay.is_fresh:
            replay.recall("mark")
            return
        replay.record("mark", None)
        ignored = {ignore} if isinstance(ignore, str) else set(ignore)
        try:
            snapshot = snapshots.at_mark(list(replay.frames()), state, ignored)
        except InputError as problem:
            replay.refuse(str(problem))
        replay.halt(Halt("mark", _Mark(snapshot, as_point(current))))


@dataclass(eq=False)
class _Waiting:
    """The runs that share a history since their last mark, each about to query. With none, it has stopped.

    `runs` has the tapes for each point, with their chances given that point.
    """

    proposal: dict[Point, Value]
    runs: dict[Point, list[tuple[Tape, Value]]]
    current: Point = None
    replays: list[int] = field(default_factory=list)  # what each update of it has cost


def _waiting(branches: list[Branch], current: Point) -> tuple[_Waiting, Value]:
    """The state of these branches, and their total chance."""
    by_point: dict[Point, list[Branch]] = defaultdict(list)
    for branch in branches:
        by_point[branch.halt.what].append(branch)
    chances = {point: values.total(b.chance for b in same) for point, same in by_point.items()}
    total = values.total(chances.values())
    runs = {
        point: [(b.tape, values.tidy(b.chance / chances[point])) for b in same]
        for point, same in by_point.items()
    }
    return _Waiting({x: values.tidy(chance / total) for x, chance in chances.items()}, runs, current), total


class _Execution:
    """A program in one run. It keeps the states that follow each mark."""

    def __init__(self, function: Callable[[Queries, ExactRandom], object], info: Any, limit: int) -> None:
        f = Queries(info)

        def call() -> None:
            function(f, RNG)

        self.replayer = Replayer(call, limit)
        self.form = Form(merges=False, advice=_MARK, no_draws=USE_RNG, readings=self.replayer.floats.readings)
        self._after: dict[_Mark, dict[_Waiting, Value]] = {}
        self._variants: dict[Hashable, list[Snapshot]] = defaultdict(list)
        self._stopped = _Waiting({}, {})

    def start(self, info: Any) -> dict[_Waiting, Value]:
        return self._states(self.replayer.branches(()))

    def propose(self, state: _Waiting) -> dict[Point, Value] | None:
        return state.proposal or None

    def update(self, state: _Waiting, point: Point, value: Any) -> dict[_Waiting, Value]:
        before = self.replayer.replays
        branches = [
            branch._replace(chance=chance * branch.chance)
            for tape, chance in state.runs[point]
            for branch in self.replayer.branches((*tape, (Query(point), value)))
        ]
        states = self._states(branches)
        self.form.work = self.replayer.replays
        if len(state.replays) < _SAMPLE:
            state.replays.append(self.replayer.replays - before)
            most = self.replayer.limit
            # Each replay that ends in a query is followed by one more that answers it.
            if len(state.replays) == _SAMPLE and 2 * min(state.replays) * len(state.runs) > most:
                raise self.replayer.refusal(f"more than {most:,} ways to go")
        return states

    def current(self, state: _Waiting) -> Point:
        if state.current is None:
            raise InputError(
                'the program has no current point here. For score="current", it must call '
                'f.mark(..., current=point) after every query. Or use score="best"'
            )
        return state.current

    def _states(self, branches: list[Branch], current: Point = None) -> dict[_Waiting, Value]:
        terms: dict[_Waiting, list[Value]] = defaultdict(list)
        stopped = self._stopped if current is None else _Waiting({}, {}, current)
        for branch in branches:
            if branch.halt.kind == "return":
                terms[stopped].append(branch.chance)
            elif isinstance(mark := branch.halt.what, _Mark):
                for state, chance in self._after_mark(mark, branch.tape).items():
                    terms[state].append(branch.chance * chance)
        if queries := [branch for branch in branches if branch.halt.kind == "query"]:
            state, chance = _waiting(queries, current)
            terms[state].append(chance)
        return {state: values.total(parts) for state, parts in terms.items()}

    def _after_mark(self, mark: _Mark, tape: Tape) -> dict[_Waiting, Value]:
        if (states := self._after.get(mark)) is None:
            self.form.merges = True
            self._count_variant(mark.state)
            branches = self.replayer.branches(tape, through_marks=True)
            self._after[mark] = states = self._states(branches, mark.current)
        return states

    def _count_variant(self, state: Snapshot) -> None:
        variants = self._variants[state.place, state.marked]
        variants.append(state)
        if len(variants) > MAX_VARIANTS:
            seen: dict[str, set[Hashable]] = defaultdict(set)
            for variant in variants:
                for name, value in variant.variables:
                    seen[name].add(value)
            name = max(seen, key=lambda name: len(seen[name]), default="current")
            raise TooLarge(
                f"the program may read `{name}` later, but has not marked it, and one marked state has come "
                f"with more than {MAX_VARIANTS} different values of it and the like. If it affects the "
                "queries, mark it too, or drop it if it is a budget, by writing `while True`. If it does "
                f'not, write f.mark(..., ignore=["{name}"]), or name just its attribute that changes'
            )


class Program(Replayed):
    """An algorithm for `run`, `hitting_time` and `long_run_strategy`. `program` makes it."""

    def __init__(self, function: Callable[[Queries, ExactRandom], object]) -> None:
        self.function = function

    def __repr__(self) -> str:
        return f"<program {getattr(self.function, '__name__', self.function)}>"

    @contextmanager
    def execution(self, info: Any, limit: int) -> Iterator[tuple[_Execution, Form]]:
        execution = _Execution(self.function, info, limit)
        with taken_over([self.function, info]):
            yield execution, execution.form


def program(fn: Callable[[Queries, ExactRandom], object]) -> Program:
    """The algorithm that makes the queries of `fn(f, rng)`, where `f(point)` is a query.

    `rng` is that of `outcomes`. The function may loop for ever, and its run stops if it returns.
    """
    if isinstance(fn, Program):
        return fn
    require_function(fn, "f", "rng")
    return Program(fn)
