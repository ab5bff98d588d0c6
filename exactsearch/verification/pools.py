"""The local cores, and many units at a time on those that are free."""

from __future__ import annotations

import math
import os
import threading
from collections.abc import Iterable, Iterator
from concurrent import futures
from contextlib import suppress
from contextvars import copy_context
from pathlib import Path

from exactsearch.budget import Budget
from exactsearch.engines.task import Findings
from exactsearch.verification import workers
from exactsearch.verification.units import Unit, attempt

# Seconds between two looks at whether the pool can still work.
POLL = 1.0
# Seconds for a worker's last word to arrive, after it would be killed.
_LAST_WORD = 0.1
# Where Linux states a container's CPU time and the period that it is for: in version 2, and in version 1.
_QUOTA_FILES = (
    ["/sys/fs/cgroup/cpu.max"],
    ["/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "/sys/fs/cgroup/cpu/cpu.cfs_period_us"],
)


def usable_cores() -> int:
    """Those that this process may run on. A container may see far more than its quota can keep busy."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    for files in _QUOTA_FILES:
        with suppress(OSError, ValueError):  # no quota is written as "max", or as -1
            quota, period = (int(word) for file in files for word in Path(file).read_text().split())
            if quota > 0:
                cores = min(cores, math.ceil(quota / period))
    return cores


class UnitPool:
    """Runs each unit in a worker. A claim's units have the core of that claim, and any that are spare."""

    def __init__(self, jobs: int = 1) -> None:
        self._threads = futures.ThreadPoolExecutor(jobs)
        self._spare = threading.Semaphore(0)

    def add_spare_core(self) -> None:
        self._spare.release()

    def _take_room(self, running: int) -> bool:
        """Whether one more unit may start beside so many of the same claim."""
        return running == 0 or self._spare.acquire(blocking=False)

    def _leave_room(self, running: int) -> None:
        """One of so many units of a claim has ended."""
        if running > 1:
            self._spare.release()

    def _start(self, unit: Unit, seconds: float) -> futures.Future[Findings]:
        return self._threads.submit(copy_context().run, attempt, unit, seconds)

    def _watch(self) -> None:
        """Raises if waiting for the units is of no use. Local cores do not go away."""

    def _findings(self, future: futures.Future[Findings]) -> Findings:
        if future.cancelled() or future.exception() is not None:
            return Findings(stalled=True, lost=True, reason="a worker was lost")
        return future.result()

    def _cancel(self, running: Iterable[futures.Future[Findings]]) -> None:
        for future in running:
            future.cancel()

    def run(self, units: Iterable[Unit], budget: Budget) -> Iterator[tuple[Unit, Findings]]:
        """The findings of each unit that is started before the deadline, once each, in any order."""
        waiting = iter(units)
        unit = next(waiting, None)
        running: dict[futures.Future[Findings], Unit] = {}
        patience = budget.overtime(workers.GRACE + _LAST_WORD)
        try:
            while True:
                workers.check_dismissal()
                self._watch()
                while unit is not None and not budget.is_spent and self._take_room(len(running)):
                    running[self._start(unit, budget.left)] = unit
                    unit = next(waiting, None)
                done = futures.wait(running, min(POLL, patience.left), futures.FIRST_COMPLETED).done
                if not done and (not running or patience.is_spent):
                    return
                for future in done:
                    self._leave_room(len(running))
                    yield running.pop(future), self._findings(future)
        finally:
            for count in range(len(running), 0, -1):
                self._leave_room(count)
            self._cancel(running)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
