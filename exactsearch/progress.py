"""A line on standard error that says how far a long loop has come."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from time import monotonic
from typing import TypeVar

Item = TypeVar("Item")

QUIET_SECONDS = 2.0  # work that ends sooner shows nothing
_SECONDS_BETWEEN_LINES = 0.5


def _is_on_screen() -> bool:
    """Whether standard error is a terminal or a notebook's cell."""
    is_notebook = type(sys.stderr).__module__.startswith("ipykernel")
    return is_notebook or (hasattr(sys.stderr, "isatty") and sys.stderr.isatty())


def _duration(seconds: float) -> str:
    return f"{seconds:.0f} s" if seconds < 120 else f"{seconds / 60:.0f} min"


@contextmanager
def counting(items: Iterable[Item], total: int, what: str, shown: bool | None) -> Iterator[Iterator[Item]]:
    """The items, counted as they are taken. With `shown` None, the count shows only where someone watches."""
    if not (_is_on_screen() if shown is None else shown):
        yield iter(items)
        return
    began, width = monotonic(), 0

    def write(line: str) -> None:
        nonlocal width
        print(f"\r{line:{width}}", end="", file=sys.stderr, flush=True)
        width = len(line)

    def counted() -> Iterator[Item]:
        due = began if shown else began + QUIET_SECONDS
        for done, item in enumerate(items, 1):
            yield item
            now = monotonic()
            if done < total and now >= due:
                left = _duration((now - began) * (total - done) / done)
                write(f"{done:,} of {total:,} {what}, about {left} left")
                due = now + _SECONDS_BETWEEN_LINES
        if width or shown:
            write(f"{total:,} {what} in {_duration(monotonic() - began)}")

    try:
        yield counted()
    finally:
        if width:
            print(file=sys.stderr, flush=True)
