"""Watch a replay line by line, to notice a `while` loop that comes round, or one that never ends."""

import sys
from collections.abc import Hashable
from types import FrameType
from typing import Any

from exactsearch.errors import TooLarge
from exactsearch.runs.replay import snapshots
from exactsearch.runs.replay.bytecode import layout
from exactsearch.runs.replay.modules import is_users
from exactsearch.runs.replay.tape import Halt, Replay


class LoopWatch:
    """Halts the replay when a `while` loop comes round, if the tape has gone past `since`.

    The halt names one stay in the loop, and the state at its head. Replays that agree in both have the
    same future, because the iterators and outer calls, which no variable shows, have not moved meanwhile.
    """

    def __init__(self, replay: Replay, since: int | None, lines: int) -> None:
        self.replay, self.since, self.lines = replay, since, lines
        self.lines_left, self.stays = lines, 0

    def begin(self) -> None:
        for frame in self.replay.frames():
            frame.f_trace = self._on_call(frame, "call", None)
        sys.settrace(self._on_call)

    def _on_call(self, frame: FrameType, event: str, argument: object) -> Any:
        self.lines_left -= 1
        if not is_users(frame.f_globals.get("__name__")):
            return None
        code = layout(frame.f_code)
        if not code.has_loops:
            return None
        if code.has_empty_loop:  # `while True: pass` starts no new line
            frame.f_trace_opcodes = True
        stays: dict[range, Hashable] = {}

        def on_line(frame: FrameType, event: str, argument: object) -> Any:
            if event == "line" or event == "opcode":
                self.lines_left -= 1
                if self.lines_left < 0:
                    self._refuse()
                offset = frame.f_lasti
                for loop in code.while_loops:
                    if offset not in loop:
                        stays.pop(loop, None)
                    elif loop not in stays:
                        stays[loop] = self._new_stay()
                    elif offset == loop.start:
                        self._come_round(stays[loop])
            return on_line

        return on_line

    def _new_stay(self) -> Hashable:
        replay = self.replay
        self.stays += 1
        return self.stays, tuple(answer for _, answer in replay.tape[replay.start : replay.position])

    def _come_round(self, stay: Hashable) -> None:
        replay = self.replay
        if self.since is not None and replay.is_fresh and replay.position > self.since:
            if state := snapshots.at_loop(list(replay.frames())):
                replay.halt(Halt("loop", (stay, state)))
            self.since = None

    def _refuse(self) -> None:
        self.replay.refuse(
            f"the function loops without querying or returning: it has run {self.lines:,} lines and calls "
            "in a row. Let the loop end or call f, or raise `limit`",
            TooLarge,
        )
