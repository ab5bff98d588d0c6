"""One replay of a function: the tape that answers its draws and queries, and how it is brought to a halt."""

import linecache
import sys
import threading
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import lru_cache
from types import FrameType
from typing import Any, Literal, NamedTuple, NoReturn, TypeAlias

from exactsearch.errors import InputError, TooLarge
from exactsearch.exact import values
from exactsearch.exact.space import Point
from exactsearch.exact.values import Value
from exactsearch.runs.replay.floats import FloatReader
from exactsearch.runs.replay.modules import is_own, is_users

MAX_DRAWS = 300  # from one query to the next

CHANGES = (
    "the function does something else when it is replayed with the same random choices: let it keep "
    "nothing from one call to the next, and use no clock and no generator of its own, only `rng`"
)


class Query(NamedTuple):
    point: Point


# A draw is among so many equal options, or among options with these chances, none of them 0.
Draw: TypeAlias = int | tuple[Value, ...]
Question: TypeAlias = Draw | Query | Literal["mark"]
Tape: TypeAlias = tuple[tuple[Question, Any], ...]  # each question, with its answer


class Halt(NamedTuple):
    """Where a replay ended. `what` is the result, the point queried, or the state of the loop or mark."""

    kind: Literal["return", "query", "mark", "loop"]
    what: Hashable


class Unwind(BaseException):
    """Leaves the user's function. `except Exception` lets it pass."""


@lru_cache(maxsize=4096)
def _possible(chances: tuple[Value, ...]) -> tuple[list[int], tuple[Value, ...]]:
    indices = [i for i, chance in enumerate(chances) if not values.is_zero(chance)]
    return indices, tuple(chances[i] for i in indices)


class _Thread(threading.local):
    replay: "Replay | None" = None


thread = _Thread()


def running() -> "Replay":
    if thread.replay is None:
        raise InputError(
            "`rng` and `f` work only while es.outcomes or the program's run is calling the function, and "
            "only in its thread: do not keep them, or what rng.random() returns, for later"
        )
    return thread.replay


class Replay:
    """The tape answers for as long as it lasts. After that, each draw is given `first` and is recorded.

    The stretch that is being explored begins at `start`, which is just after a query or a mark.
    `on_start` is called when the replay gets there.
    """

    def __init__(self, tape: Tape, start: int, floats: FloatReader, first: Callable[[Draw], int]) -> None:
        self.tape, self.start, self.floats, self.first = list(tape), start, floats, first
        self.position = 0
        self.on_start: Callable[[], None] = lambda: None
        self.outcome: Halt | Exception | None = None
        self._caller: FrameType | None = None

    def play(self, function: Callable[[], Hashable]) -> Halt:
        outer, tracer, self._caller = thread.replay, sys.gettrace(), sys._getframe()
        thread.replay = self
        try:
            if not self.start:
                self.on_start()
            result = function()
            self.outcome = self.outcome or Halt("return", result)
        except Unwind:
            pass
        except Exception:
            if self.outcome is None:
                raise
        finally:
            sys.settrace(tracer)
            thread.replay, self._caller = outer, None
        if isinstance(self.outcome, Exception):
            raise self.outcome
        if self.outcome is None or self.position < len(self.tape):
            raise InputError(CHANGES)
        return self.outcome

    def frames(self) -> Iterator[FrameType]:
        """The calls in progress, innermost first, apart from this package's."""
        frame: FrameType | None = sys._getframe()
        while frame is not None and frame is not self._caller:
            if not str(frame.f_globals.get("__name__")).startswith("exactsearch."):
                yield frame
            frame = frame.f_back

    def place(self) -> str:
        """The user's line, and the function of an installed package that it has called, if any."""
        frames = [frame for frame in self.frames() if is_users(frame.f_globals.get("__name__"))]
        if not frames:
            return "in the function"
        frame = next((frame for frame in frames if is_own(frame.f_globals)), frames[0])
        file, line = frame.f_code.co_filename, frame.f_lineno
        text = linecache.getline(file, line).strip()[:100]
        called = "" if frame is frames[0] else f", inside {frames[0].f_code.co_name}"
        return f"{file}, line {line}{f' (`{text}`)' if text else ''}{called}"

    def halt(self, outcome: Halt | Exception) -> NoReturn:
        """A refusal is kept here and raised by `play`, so that the function cannot catch it."""
        if self.outcome is None:
            self.outcome = outcome
            raise Unwind
        # A bare `except` has swallowed the first. So the next line raises too, even inside that handler.
        sys.settrace(lambda *_: None)
        for frame in self.frames():
            frame.f_trace = _unwind
        raise Unwind

    def refuse(self, problem: str, kind: type[Exception] = InputError) -> NoReturn:
        self.halt(kind(f"{self.place()}: {problem}"))

    @property
    def is_fresh(self) -> bool:
        """Whether the tape has run out."""
        return self.position == len(self.tape)

    def recall(self, question: Question) -> Any:
        asked, answer = self.tape[self.position]
        if asked is not question and (type(asked) is not type(question) or asked != question):
            self.refuse(CHANGES)
        self.position += 1
        if self.position == self.start:
            self.on_start()
        return answer

    def record(self, question: Question, answer: int | None) -> None:
        if self.outcome is not None:
            self.halt(self.outcome)
        if self.position - self.start >= MAX_DRAWS:
            self.refuse(
                f"the function loops without querying or returning: it has made {MAX_DRAWS} random choices "
                "or marks in a row. Only a `while` loop may go on for ever, and it must come back to the "
                "same values of its variables, as one that rejects a draw does. Write it so, or bound it",
                TooLarge,
            )
        self.tape.append((question, answer))
        self.position += 1

    def draw(self, options: Draw) -> int:
        if self.position < len(self.tape):
            asked, known = self.tape[self.position]
            if asked is not options:  # it mostly is, and `start` never follows a draw
                return self.recall(options)  # type: ignore[no-any-return]
            self.position += 1
            return known  # type: ignore[no-any-return]
        answer = self.first(options)
        self.record(options, answer)
        return answer

    def below(self, count: int) -> int:
        """A uniform integer from 0 to count - 1."""
        return self.draw(count) if count > 1 else 0

    def choose(self, chances: Sequence[Value]) -> int:
        """An index, with these chances."""
        indices, possible = _possible(tuple(chances))
        return indices[self.draw(possible) if len(indices) > 1 else 0]

    def read(self, number: object) -> Value:
        try:
            return self.floats.read(number)
        except InputError as problem:
            self.refuse(str(problem))


def _unwind(frame: FrameType, event: str, argument: object) -> Any:
    if event == "line":
        raise Unwind
    return _unwind
