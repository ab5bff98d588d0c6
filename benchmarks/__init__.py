"""Speed, as ratios to peers in the same run. `python -m benchmarks [NAME ...]` runs them."""

import time
from collections.abc import Callable
from typing import TypeVar

Value = TypeVar("Value")


def timed(work: Callable[[], Value]) -> tuple[Value, float]:
    """The result, and the seconds that it took on the clock."""
    started = time.perf_counter()
    result = work()
    return result, time.perf_counter() - started


def confirm(holds: bool, what: str) -> None:
    if not holds:
        raise SystemExit(f"the benchmark's answer is wrong: {what}")
