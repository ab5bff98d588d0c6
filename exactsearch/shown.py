"""The hooks by which a value is typeset, whatever layer the value belongs to."""

from collections.abc import Callable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from exactsearch.notation.tree import Statement

_typesetters: list[Callable[[object], str]] = []
_formula_setters: list[Callable[[str, "Statement"], str]] = []


def register(markdown: Callable[[object], str], latex: Callable[[str, "Statement"], str]) -> None:
    """The display layer calls this with its functions from a value to Markdown, and a formula to LaTeX."""
    _typesetters.append(markdown)
    _formula_setters.append(latex)


def latex_of(formula: str, statement: "Statement") -> str:
    """A formula in the notation, whose names are those of this statement."""
    return _formula_setters[-1](formula, statement)


class Shown:
    """A value that a notebook shows as the display layer says."""

    __slots__ = ()

    def _repr_markdown_(self) -> str:
        return _typesetters[-1](self)
