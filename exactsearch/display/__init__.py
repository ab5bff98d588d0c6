"""Statements and results as typeset mathematics: in reports, in LaTeX and in notebooks."""

from exactsearch.shown import register


def _markdown(thing: object) -> str:
    """The typesetting is loaded only when a notebook asks for it."""
    from exactsearch.display import as_markdown, content

    return as_markdown.fragment(content.blocks(thing))


register(_markdown)
