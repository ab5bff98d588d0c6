"""How long work says what it is doing."""

from collections.abc import Callable
from typing import TypeAlias

Report: TypeAlias = Callable[[str], None]


def quietly(stage: str) -> None:
    """The report that goes nowhere."""
