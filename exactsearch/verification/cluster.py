"""Performs units on a Dask cluster, as long as it answers and runs the same code as this process."""

from __future__ import annotations

import hashlib
import logging
import os
import pickle
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent import futures
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from exactsearch.budget import Budget
from exactsearch.engines.task import Findings
from exactsearch.errors import InputError, RunError, printable
from exactsearch.verification.pools import POLL, UnitPool
from exactsearch.verification.units import Unit, attempt

# Seconds for which a cluster may have no worker, or give no answer. A worker that is restarted needs a few.
PATIENCE = 10.0
_CONNECTING_SECONDS = 5


def fingerprint() -> str:
    """A digest of the package's source, since many states of the code share one version number."""
    package = Path(__file__).parent.parent
    sources = [*package.rglob("*.py"), *package.glob("*/*.claims")]
    digest = hashlib.sha256()
    for name in sorted(file.relative_to(package).as_posix() for file in sources):
        # A wheel holds the catalogue and a checkout does not. Hidden files are editors' own.
        if not name.startswith(("proofs/", ".")) and "/." not in name:
            text = (package / name).read_bytes().replace(b"\r\n", b"\n")
            digest.update(name.encode() + hashlib.sha256(text).digest())
    return digest.hexdigest()


_IMPORTED = fingerprint()


class OtherCode(Exception):
    """Raised on a Dask worker whose code is not the client's."""


def _require_code(wanted: str) -> None:
    """A Dask worker runs what it once imported, and the processes that it starts run what is on disk."""
    if wanted != _IMPORTED or wanted != fingerprint():
        raise OtherCode


def _attempt_with_code(wanted: str, unit: bytes, seconds: float) -> Findings:
    """Each unit brings the check with it, because workers may join at any time."""
    _require_code(wanted)
    return attempt(pickle.loads(unit), seconds)


def _sealed(function: Callable[..., object], *arguments: object) -> bytes:
    """Bytes on which `pickle.loads` makes this call.

    Dask then imports nothing of ours itself, so a missing package is an ordinary error of the task.
    """

    class Call:
        def __reduce__(self) -> tuple[Callable[..., object], tuple[object, ...]]:
            return function, arguments

    return pickle.dumps(Call())


def _unfitness(error: object) -> str | None:
    """What an error from a worker shows to be wrong with its installation."""
    if isinstance(error, ImportError) and error.name == "exactsearch":
        return "does not have exactsearch installed"
    if isinstance(error, ImportError) and not (error.name or "").startswith("exactsearch."):
        return printable(f"cannot import exactsearch ({error})")
    if isinstance(error, OtherCode | ImportError | AttributeError):
        return "has another version of exactsearch"
    return None


@contextmanager
def _quiet_client() -> Iterator[None]:
    """Dask logs a traceback for each connection that breaks, and the pool has one line for the cause."""

    def is_wanted(record: logging.LogRecord) -> bool:
        return bool(os.environ.get("EXACTSEARCH_DEBUG"))

    with ExitStack() as stack:
        for logger in map(logging.getLogger, ("distributed.client", "distributed.batched")):
            logger.addFilter(is_wanted)
            stack.callback(logger.removeFilter, is_wanted)
        yield


class ClusterPool(UnitPool):
    """Dask sends a unit again if its worker is lost, and gives one result for it."""

    def __init__(self, address: str) -> None:
        super().__init__()
        try:
            from distributed import Client
            from distributed.comm import resolve_address
        except ImportError:
            raise InputError("a cluster needs Dask\nfix: pip install 'exactsearch[cluster]'") from None
        self._address, self._code = printable(address), fingerprint()
        self._answers = True
        try:
            resolve_address(address)  # a client with a malformed address hangs as it is discarded
            self._client: Any = Client(address, timeout=_CONNECTING_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            fix = "start one with `dask scheduler`, and give the address that it prints"
            raise InputError(
                printable(f"no scheduler answers at {address}: {error}") + f"\nfix: {fix}"
            ) from None
        self._logging = ExitStack()
        self._logging.enter_context(_quiet_client())
        try:
            self._executor = self._client.get_executor(pure=False, retries=2)
            self._admit_workers()
        except BaseException:
            self.close()
            raise
        self._staffed, self._watched = Budget(PATIENCE), Budget(POLL)

    def _lost(self) -> RunError:
        self._answers = False
        return RunError(f"the scheduler at {self._address} stopped answering")

    def _ask(self, method: Callable[..., dict[str, Any]], *arguments: object, **more: str) -> dict[str, Any]:
        """An answer for each worker's address."""
        if self._client.status != "running":
            raise self._lost()
        try:
            return method(*arguments, callback_timeout=PATIENCE, **more)
        except (OSError, RuntimeError, futures.CancelledError):
            raise self._lost() from None

    def _threads_at_work(self) -> int:
        return sum(self._ask(self._client.nthreads).values())

    def _admit_workers(self) -> None:
        patience = Budget(PATIENCE)
        while (threads := self._threads_at_work()) == 0:
            if patience.is_spent:
                raise InputError(
                    f"the scheduler at {self._address} has no workers\n"
                    f"fix: start some with `dask worker {self._address}`"
                )
            time.sleep(0.1)
        self._width = threads
        check = _sealed(_require_code, self._code)
        for worker, error in self._ask(self._client.run, pickle.loads, check, on_error="return").items():
            if problem := _unfitness(error):
                raise InputError(
                    f"the worker at {printable(worker)} {problem}\n"
                    "fix: install this very copy of exactsearch on every machine, and restart the workers"
                )

    def _take_room(self, running: int) -> bool:
        return running < self._width

    def _leave_room(self, running: int) -> None:
        """One claim at a time has the whole cluster, so there is no other to leave room to."""

    def _start(self, unit: Unit, seconds: float) -> futures.Future[Findings]:
        call = _sealed(_attempt_with_code, self._code, pickle.dumps(unit), seconds)
        try:
            future: futures.Future[Findings] = self._executor.submit(pickle.loads, call)
        except Exception:
            self._threads_at_work()  # Dask has no one exception for a scheduler that is gone
            raise
        return future

    def _watch(self) -> None:
        if self._client.status == "running" and not self._watched.is_spent:
            return
        threads = self._threads_at_work()
        # After a spell of local work, it is not known since when the workers have been gone.
        if threads > 0 or self._watched.elapsed > PATIENCE:
            self._staffed = Budget(PATIENCE)
        self._width, self._watched = max(1, threads), Budget(POLL)
        if self._staffed.is_spent:
            raise RunError(f"the scheduler at {self._address} has no workers left")

    def _findings(self, future: futures.Future[Findings]) -> Findings:
        if not future.cancelled() and (problem := _unfitness(future.exception())):
            raise RunError(f"a worker of the scheduler at {self._address} {problem}")
        return super()._findings(future)

    def _cancel(self, running: Iterable[futures.Future[Findings]]) -> None:
        if self._answers:  # Dask waits for the scheduler to confirm each
            super()._cancel(running)

    def close(self) -> None:
        super().close()
        with self._logging, suppress(OSError):
            self._client.close(timeout=_CONNECTING_SECONDS)
