"""Every way in which a function can go on from a tape, up to its next query, mark or return."""

import math
import random
from collections.abc import Callable, Hashable, Iterator
from fractions import Fraction
from typing import NamedTuple

from exactsearch.errors import InputError, TooLarge, Undecided
from exactsearch.exact import values
from exactsearch.exact.space import brief
from exactsearch.exact.values import Value
from exactsearch.runs.markov import linear
from exactsearch.runs.markov.visits import expected_visits
from exactsearch.runs.replay.floats import FloatReader
from exactsearch.runs.replay.loops import LoopWatch
from exactsearch.runs.replay.tape import CHANGES, Draw, Halt, Query, Replay, Tape

_LINES_PER_STATE = 3
_SHORT_TAPE = 200  # what a tape has beyond this counts against the limit too
_STATES_PER_JUNCTION = 25
_FORESEE_AT = 20_000  # entries of tapes
_PROBES = 15
_ALWAYS_CHECKED = 256  # so many replays are done twice, and after them one in `_CHECK_EVERY`
_CHECK_EVERY = 17


class Branch(NamedTuple):
    halt: Halt
    tape: Tape
    chance: Value


def _count(draw: Draw) -> int:
    return draw if isinstance(draw, int) else len(draw)


def _chance(draw: Draw, answer: int) -> Value:
    return Fraction(1, draw) if isinstance(draw, int) else draw[answer]


def _first_option(draw: Draw) -> int:
    return 0


def _describe(tape: Tape) -> str:
    queries = [(asked.point, answer) for asked, answer in tape if isinstance(asked, Query)]
    choices = [answer for asked, answer in tape if not isinstance(asked, Query | str)]
    after = f", after the history {brief(tuple(queries))}" if queries else ""
    return f"This can happen: the function was replayed with {len(choices)} random choice(s){after}."


class Replayer:
    """`function` takes no arguments. The modules must be `taken_over` while it is replayed."""

    def __init__(self, function: Callable[[], Hashable], limit: int) -> None:
        self.function, self.limit = function, limit
        self.floats = FloatReader()
        self.replays = self._old_entries = 0

    def branches(self, tape: Tape, *, through_marks: bool = False) -> list[Branch]:
        """The halts that can come next. Their chances sum to 1.

        The heads of loops, and the marks if they are gone through, are junctions: each is followed once,
        and what comes of it counts as often as it is expected to be visited.
        """
        junctions: dict[Halt | None, int] = {None: 0}
        pending = [(0, tape)]
        onward: dict[int, dict[int, Value]] = {}
        ends: dict[int, list[Branch]] = {}
        until_foresight, has_merged = _FORESEE_AT, False
        while pending:
            number, since = pending.pop()
            onward[number], ends[number] = {}, []
            for branch in self._walk(since, len(tape)):
                if branch.halt.kind == "loop" or (through_marks and branch.halt.kind == "mark"):
                    has_merged = has_merged or branch.halt in junctions
                    if branch.halt not in junctions:
                        pending.append((len(junctions), branch.tape))
                    j = junctions.setdefault(branch.halt, len(junctions))
                    onward[number][j] = onward[number].get(j, 0) + branch.chance
                else:
                    ends[number].append(branch)
                is_due = 0 < until_foresight <= len(branch.tape)
                until_foresight -= len(branch.tape)
                if is_due:
                    self._foresee(since if has_merged else tape, len(tape), with_loops=has_merged)
            if len(junctions) * _STATES_PER_JUNCTION > self.limit + 1000:
                raise self.refusal(f"more than {len(junctions) - 1:,} states of its `while` loops")
        if len(junctions) == 1:
            return ends[0]
        rows = [onward[number] for number in range(len(junctions))]
        for part in linear.components(rows):
            if not any(ends[i] or rows[i].keys() - set(part) for i in part):
                raise InputError(
                    "the function can loop for ever without querying or returning: it comes back to the "
                    "same values of its variables, with no way out. Let the loop end or call f"
                )
        visits = expected_visits(rows, self.limit)
        return [
            end._replace(chance=values.tidy(count * end.chance))
            for number, count in enumerate(visits)
            for end in ends[number]
        ]

    def _walk(self, since: Tape, start: int) -> Iterator[Branch]:
        """The leaves of the tree of draws. The last draw that can change takes its next option."""
        tape, chances = since, [Fraction(1)]  # chances[i]: of the first i entries after `since`
        first: Branch | None = None
        while True:
            halt, tape = self._play(tape, start, len(since))
            for asked, answer in tape[len(since) + len(chances) - 1 :]:
                if isinstance(asked, int) and asked > self.limit:
                    raise self.refusal(f"more than {self.limit:,} ways to go")
                is_draw = not isinstance(asked, Query | str)
                chances.append(chances[-1] * _chance(asked, answer) if is_draw else chances[-1])  # type: ignore[arg-type]
            branch = Branch(halt, tape, chances[-1])
            first = first or branch
            self._count_replay(tape)
            if self.replays <= _ALWAYS_CHECKED or self.replays % _CHECK_EVERY == 0:
                self._check(branch, start, len(since))
            yield branch
            for i in reversed(range(len(since), len(tape))):
                asked, answer = tape[i]
                if not isinstance(asked, Query | str) and answer + 1 < _count(asked):
                    tape = (*tape[:i], (asked, answer + 1))
                    del chances[i - len(since) + 1 :]
                    break
            else:
                break
        if first is not branch and (not since or self.replays <= _ALWAYS_CHECKED):
            self._check(first, start, len(since))  # what the other replays left behind would show now

    def _play(
        self, tape: Tape, start: int, since: int | None, first: Callable[[Draw], int] = _first_option
    ) -> tuple[Halt, Tape]:
        replay = Replay(tape, start, self.floats, first)
        replay.on_start = LoopWatch(replay, since, _LINES_PER_STATE * self.limit + 1000).begin
        try:
            return replay.play(self.function), tuple(replay.tape)
        except Exception as problem:
            if not isinstance(problem, InputError | Undecided):
                problem.add_note(_describe(tuple(replay.tape[: replay.position])))
            raise

    def _check(self, branch: Branch, start: int, since: int) -> None:
        """Replay it. A snapshot may differ, since a cache may have grown: that only costs a merge."""
        tape = branch.tape[:-1] if branch.halt.kind == "mark" else branch.tape
        halt, again = self._play(tape, start, since)
        is_same = halt == branch.halt if halt.kind in ("query", "return") else halt.kind == branch.halt.kind
        if not is_same or len(again) != len(branch.tape):
            seen = f" (it gave {brief(branch.halt.what)}, and then {brief(halt.what)})"
            problem, _, fix = CHANGES.partition(": ")
            raise InputError(f"{problem}{seen if halt.kind == branch.halt.kind == 'return' else ''}: {fix}")

    def recheck(self, branch: Branch, times: int) -> None:
        """Replay a branch of the empty tape, straight through its loops."""
        for _ in range(times):
            self._check(branch, 0, len(branch.tape))

    def _count_replay(self, tape: Tape) -> None:
        self.replays += 1
        self._old_entries += max(0, len(tape) - _SHORT_TAPE)
        if self.replays > self.limit:
            raise self.refusal(f"more than {self.limit:,} ways to go")
        if self._old_entries > self.limit:
            raise self.refusal("runs that go on and on without coming back to a state")

    def _foresee(self, tape: Tape, start: int, *, with_loops: bool) -> None:
        """Knuth's estimate of the number of leaves, as in `growth`. It decides nothing but a refusal."""
        chance = random.Random(0)

        def any_option(draw: Draw) -> int:
            # The methods of the base class are not taken over.
            return int(super(random.Random, chance).random() * _count(draw))

        sizes = []
        for _ in range(_PROBES):
            _, played = self._play(tape, start, len(tape) if with_loops else None, any_option)
            draws = [asked for asked, _ in played[len(tape) :] if not isinstance(asked, Query | str)]
            sizes.append(math.prod(map(_count, draws)))
        if min(sizes) > self.limit or sorted(sizes)[_PROBES // 2] > 10 * self.limit:
            raise self.refusal(f"more than {self.limit:,} ways to go")

    def refusal(self, what: str) -> TooLarge:
        return TooLarge(
            f"the function has {what}, and each is replayed from the start. Take a smaller case, or raise "
            "`limit`. If it is a program that loops, call f.mark(state) at the head of the loop, with no "
            "counter in the state"
        )
