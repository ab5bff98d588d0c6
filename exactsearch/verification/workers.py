"""Processes that can be killed: the only hard limit on a solver's time and memory.

A worker is a fresh interpreter that reads pickled calls from a pipe, so it needs no `__main__` guard and no
fork. It ends when that pipe closes, so it cannot outlive its parent.
"""

from __future__ import annotations

import atexit
import json
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any

MEMORY_BYTES = 1750 << 20
GRACE = 0.35
LINGER = 3.0

_START = "import json, sys; sys.path[:] = json.loads(sys.argv[1]); from {} import serve; serve()"
_ENVIRONMENT = {
    "PYTHONHASHSEED": "0",
    # Each thread and arena would take address space from the limit.
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "MALLOC_ARENA_MAX": "2",
    # Enumeration frees and asks for large arrays all the time. Dask's setting would return each to the
    # system.
    "MALLOC_TRIM_THRESHOLD_": str(128 << 20),
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
}
_idle: list[Worker] = []
_alive: set[Worker] = set()
_lock = threading.RLock()
_partial: list[Callable[[], Any]] = []


class WorkerLost(Exception):
    """A call gave no result. It was `late` if it was stopped for its time, and otherwise its process died."""

    def __init__(self, late: bool) -> None:
        super().__init__(
            "the attempt ran out of time" if late else "a worker died, perhaps for lack of memory"
        )
        self.late = late


def offer_partial(result: Callable[[], Any]) -> None:
    """From within a call: what to return in its place if it overruns its time."""
    _partial[:] = [result]


def _read(stream: IO[bytes], into: queue.SimpleQueue[Any]) -> None:
    with suppress(Exception), stream:
        while True:
            into.put(pickle.load(stream))
    into.put(None)


def serve() -> None:
    """The worker's side."""
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a stray print must not reach the pipe
    sys.setrecursionlimit(5000)
    if sys.platform == "linux":
        import resource

        limit = resource.getrlimit(resource.RLIMIT_AS)[1]
        resource.setrlimit(
            resource.RLIMIT_AS, (MEMORY_BYTES if limit < 0 else min(limit, MEMORY_BYTES), limit)
        )
    calls: queue.SimpleQueue[Any] = queue.SimpleQueue()
    sending = threading.Lock()

    def listen() -> None:
        _read(os.fdopen(os.dup(0), "rb"), calls)
        os._exit(0)

    def send(*reply: Any) -> None:
        data = pickle.dumps(reply)
        replies.write(data)
        replies.flush()

    def overrun() -> None:
        with sending, suppress(Exception):
            if _partial:
                send("last", _partial[0]())
        os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    while (call := calls.get()) is not None:
        function, arguments, seconds = call
        seconds = min(seconds, 1e7)
        watchdog = threading.Timer(seconds + GRACE - 0.15, overrun)
        watchdog.start()
        if hasattr(signal, "alarm"):  # for a call that never lets another thread run, if the parent is gone
            signal.alarm(int(seconds) + 3)
        try:
            reply = ("value", function(*arguments))
        except Exception as error:
            reply = ("error", error)
        with sending:
            watchdog.cancel()
            _partial.clear()
            send(*reply)
        if hasattr(signal, "alarm"):
            signal.alarm(0)


class Worker:
    def __init__(self) -> None:
        root = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
        path = [entry for entry in sys.path if entry and entry != os.getcwd()] + [root]
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", _START.format(__name__), json.dumps(path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=None if os.environ.get("EXACTSEARCH_DEBUG") else subprocess.DEVNULL,
            env=os.environ | _ENVIRONMENT,
            start_new_session=True,  # Ctrl-C is for the parent, which then says what was finished
        )
        self._replies: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._retirement: threading.Timer | None = None
        threading.Thread(target=_read, args=(self.process.stdout, self._replies), daemon=True).start()
        with _lock:
            _alive.add(self)

    def call(self, function: Callable[..., Any], arguments: tuple[Any, ...], seconds: float) -> Any:
        started, pipe = time.monotonic(), self.process.stdin
        try:
            if pipe is not None:
                pipe.write(pickle.dumps((function, arguments, seconds)))
                pipe.flush()
            reply = self._replies.get(timeout=min(seconds, 1e7) + GRACE)
        except (OSError, ValueError, queue.Empty):
            reply = None
        except BaseException:
            self.stop()
            raise
        if reply is None or reply[0] == "last":
            self.stop()
        if reply is None:
            raise WorkerLost(late=time.monotonic() - started >= seconds)
        if reply[0] == "error":
            raise reply[1]
        return reply[1]

    def stop(self) -> None:
        with _lock:
            _alive.discard(self)
            if self in _idle:
                _idle.remove(self)
        self.process.kill()
        self.process.wait()
        with suppress(OSError):
            if self.process.stdin is not None:
                self.process.stdin.close()

    def _retire(self) -> None:
        with _lock:
            if self in _idle and self._retirement is threading.current_thread():
                self.stop()

    def release(self) -> None:
        """Keep it for a moment, since starting one costs more than most claims do."""
        with _lock:
            if self in _alive:
                _idle.append(self)
                self._retirement = threading.Timer(LINGER, self._retire)
                self._retirement.daemon = True
                self._retirement.start()

    @staticmethod
    def acquire() -> Worker:
        with _lock:
            while _idle:
                worker = _idle.pop()
                if worker._retirement is not None:
                    worker._retirement.cancel()
                if worker.process.poll() is None:
                    return worker
                worker.stop()
        return Worker()


def call(function: Callable[..., Any], *arguments: Any, seconds: float) -> Any:
    """A module-level function's result, computed in a worker. Raises `WorkerLost` soon after `seconds`."""
    worker = Worker.acquire()
    try:
        return worker.call(function, arguments, seconds)
    finally:
        worker.release()


@atexit.register
def stop_all() -> None:
    for worker in list(_alive):
        worker.stop()


def _forget() -> None:
    global _lock
    _lock = threading.RLock()
    _idle.clear()
    _alive.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget)
