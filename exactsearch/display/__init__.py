"""Statements and results as typeset mathematics: in reports, in LaTeX and in notebooks."""

from typing import TYPE_CHECKING

from exactsearch.shown import register

if TYPE_CHECKING:
    from exactsearch.notation.tree import Statement


def _markdown(thing: object) -> str:
    """The typesetting is loaded only when a notebook asks for it."""
    from exactsearch.display import as_markdown, content

    return as_markdown.fragment(content.blocks(thing))


def _latex(formula: str, statement: "Statement") -> str:
    from exactsearch.display import letters, statements

    return letters.ascii_tex(statements.typesetter(statement).text(formula).latex).strip()


register(_markdown, _latex)
