"""One budget of work and time, and one exception for running out of it.

    with Budget(seconds=10, work=1_000_000):   # it answers to no other budget
        with current().share(1 / 2):           # half of what is left
            spend(3)                           # raises `OutOfBudget` past either limit

The innermost `with` of a thread names its current budget. Outside of any, there is no limit.
"""

from __future__ import annotations

import math
from contextvars import ContextVar, Token
from time import monotonic
from typing import Literal

# Reading the clock costs more than a unit of work does, so `spend` reads it once in this many units.
_UNITS_BETWEEN_LOOKS = 256


class OutOfBudget(Exception):
    """The time or the work that was allowed has been used.

    It says nothing about the mathematics. So it is no `Undecided`, and no fallback may be chosen by it.
    """

    def __init__(self, reason: Literal["time", "work"]) -> None:
        super().__init__(reason)
        self.reason = reason

    def __str__(self) -> str:
        return "time ran out" if self.reason == "time" else "it takes more work than is allowed"


class Budget:
    """So many seconds from now, and so many units of work. `work` is the number of units done so far.

    With no `seconds`, whether it runs out does not depend on the machine.
    """

    __slots__ = ("_deadline", "_entries", "_limit", "_next_look", "_parent", "_started", "work")

    def __init__(self, seconds: float = math.inf, work: float = math.inf) -> None:
        self.work = 0
        self._started = monotonic()
        self._deadline = self._started + seconds
        self._limit = work
        self._next_look = min(work, _UNITS_BETWEEN_LOOKS)
        self._parent: Budget | None = None
        self._entries: list[tuple[Token[Budget], int]] = []

    @property
    def left(self) -> float:
        """The seconds until the deadline, or 0 after it."""
        return max(0.0, self._deadline - monotonic())

    @property
    def elapsed(self) -> float:
        """The seconds since it was made."""
        return monotonic() - self._started

    @property
    def is_spent(self) -> bool:
        return self.work > self._limit or monotonic() >= self._deadline

    def check(self) -> None:
        """Raises `OutOfBudget` if it is spent."""
        if self.work > self._limit:
            raise OutOfBudget("work")
        if monotonic() >= self._deadline:
            raise OutOfBudget("time")
        self._next_look = min(self._limit, self.work + _UNITS_BETWEEN_LOOKS)

    def part(self, seconds: float = math.inf, work: float = math.inf) -> Budget:
        """At most this much of what is left. Work that is done in the part is done in the whole, too."""
        part = Budget(seconds, min(work, self._limit - self.work))
        part._deadline = min(part._deadline, self._deadline)
        part._parent = self
        return part

    def share(self, fraction: float) -> Budget:
        """The part that has this positive fraction of the time and of the work that are left."""
        return self.part(fraction * self.left, fraction * (self._limit - self.work))

    def overtime(self, seconds: float) -> Budget:
        """This budget with a later deadline."""
        longer = self.part()
        longer._started = self._started
        longer._deadline += seconds
        return longer

    def __enter__(self) -> Budget:
        self._entries.append((_current.set(self), self.work))
        return self

    def __exit__(self, *error: object) -> None:
        token, before = self._entries.pop()
        _current.reset(token)
        if self._entries:  # the outermost `with` of this budget passes all of its work on
            return
        whole = self._parent
        while whole is not None:
            whole.work += self.work - before
            # One that is open passes the work on when it closes.
            whole = None if whole._entries else whole._parent


_UNLIMITED = Budget()
_current: ContextVar[Budget] = ContextVar("budget", default=_UNLIMITED)


def current() -> Budget:
    return _current.get()


def spend(units: int) -> None:
    """Count work against the current budget, and now and then look at its deadline."""
    budget = _current.get()
    budget.work += units
    if budget.work > budget._next_look:
        budget.check()


def check_time() -> None:
    """Raises `OutOfBudget` past the current deadline. It is for steps whose cost is not known."""
    if monotonic() >= _current.get()._deadline:
        raise OutOfBudget("time")
