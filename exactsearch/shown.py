"""The hook by which a notebook typesets a value, whatever layer the value belongs to."""

from importlib import import_module


class Shown:
    """`exactsearch.display.content` says what is shown. It is loaded only when a notebook asks."""

    __slots__ = ()

    def _repr_markdown_(self) -> str:
        text: str = import_module("exactsearch.display.api").markdown(self)
        return text
