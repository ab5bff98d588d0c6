"""Performs many units at a time, on local cores."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from concurrent import futures

from exactsearch.budget import Budget
from exactsearch.engines.task import Findings
from exactsearch.verification import workers
from exactsearch.verification.units import Unit, attempt

# Seconds between two looks at whether the pool can still work.
POLL = 1.0


class Pool:
    """Runs up to `width` units at a time, each in a worker of its own."""

    def __init__(self, jobs: int = 1) -> None:
        self.width = jobs
        self._threads = futures.ThreadPoolExecutor(jobs)

    def _start(self, unit: Unit, seconds: float) -> futures.Future[Findings]:
        return self._threads.submit(attempt, unit, seconds)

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
        running: dict[futures.Future[Findings], Unit] = {}
        try:
            while True:
                self._watch()
                while len(running) < self.width and (left := budget.left) > 0:
                    if (unit := next(waiting, None)) is None:
                        break
                    running[self._start(unit, left)] = unit
                patience = budget.overtime(workers.GRACE + 0.1).left
                done = futures.wait(running, min(POLL, patience), futures.FIRST_COMPLETED).done
                if not done and (not running or patience <= POLL):
                    return
                for future in done:
                    yield running.pop(future), self._findings(future)
        except KeyboardInterrupt:
            workers.stop_all()
            raise
        finally:
            self._cancel(running)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
