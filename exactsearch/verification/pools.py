"""Where units are performed: on local cores, or on a Dask cluster."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Iterator
from concurrent import futures
from typing import Any

from exactsearch.engines.task import Findings
from exactsearch.errors import InputError, printable
from exactsearch.verification import workers
from exactsearch.verification.units import Unit, attempt


class Pool:
    """Runs up to `width` units at a time, each in a worker of its own."""

    def __init__(self, jobs: int = 1) -> None:
        self.width = jobs
        self._threads = futures.ThreadPoolExecutor(jobs)
        self._submit: Callable[..., futures.Future[Findings]] = self._threads.submit

    def run(self, units: Iterable[Unit], deadline: float) -> Iterator[tuple[Unit, Findings]]:
        """The findings of each unit that is started before the deadline, once each, in any order."""
        waiting = iter(units)
        running: dict[futures.Future[Findings], Unit] = {}
        try:
            while True:
                while len(running) < self.width and (left := deadline - time.monotonic()) > 0:
                    if (unit := next(waiting, None)) is None:
                        break
                    running[self._submit(attempt, unit, left)] = unit
                patience = min(1e6, deadline + workers.GRACE + 0.1 - time.monotonic())
                done = futures.wait(running, max(0, patience), futures.FIRST_COMPLETED).done
                if not done:
                    return
                for future in done:
                    unit = running.pop(future)
                    lost = future.cancelled() or future.exception() is not None
                    yield (
                        unit,
                        Findings(stalled=True, lost=True, reason="a worker was lost")
                        if lost
                        else future.result(),
                    )
        except KeyboardInterrupt:
            workers.stop_all()
            raise
        finally:
            for future in running:
                future.cancel()

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)


class ClusterPool(Pool):
    """Dask sends a unit again if its worker is lost, and gives one result for it."""

    def __init__(self, address: str) -> None:
        super().__init__()
        try:
            from distributed import Client
        except ImportError:
            raise InputError("a cluster needs Dask\nfix: pip install 'exactsearch[cluster]'") from None
        try:
            self._client: Any = Client(address, timeout=5, set_as_default=False)
        except (OSError, ValueError) as error:
            fix = "start one with `dask scheduler`, and give the address that it prints"
            raise InputError(
                printable(f"no scheduler answers at {address}: {error}") + f"\nfix: {fix}"
            ) from None
        self._submit = self._client.get_executor(pure=False, retries=2).submit

    def run(self, units: Iterable[Unit], deadline: float) -> Iterator[tuple[Unit, Findings]]:
        self.width = max(1, sum(self._client.nthreads().values()))
        return super().run(units, deadline)

    def close(self) -> None:
        super().close()
        self._client.close()
