"""The hook by which a notebook typesets a value, whatever layer the value belongs to."""

from collections.abc import Callable

_typesetters: list[Callable[[object], str]] = []


def register(markdown: Callable[[object], str]) -> None:
    """The display layer calls this with its function from a value to Markdown."""
    _typesetters.append(markdown)


class Shown:
    """A value that a notebook shows as the display layer says."""

    __slots__ = ()

    def _repr_markdown_(self) -> str:
        return _typesetters[-1](self)
