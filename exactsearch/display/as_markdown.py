"""A document as Markdown with TeX in it, for notebooks: they set that even before they are trusted."""

import re
from collections.abc import Sequence

from exactsearch.display.document import (
    Block,
    Code,
    Heading,
    Inline,
    Item,
    Items,
    Listing,
    Paragraph,
    Phrase,
    Picture,
    Section,
    Verdict,
)
from exactsearch.display.formula import Math
from exactsearch.errors import printable

# What could start markup or a link. A point can only in `www.`, and a colon only before more of its word.
_ACTIVE = re.compile(r"[\\$`*_<>&|~#@!\[\]]|:(?=\S)|(?<=www)\.|^[-+=]|(?<=\d)[.)](?= )", re.IGNORECASE)


def _text(text: str) -> str:
    def entity(match: re.Match[str]) -> str:
        # A viewer looks for TeX and links after the entities are read, but not across elements.
        return f"<span>&#{ord(match[0])};</span>" if match[0] in "\\$@:." else f"&#{ord(match[0])};"

    return _ACTIVE.sub(entity, printable(text))


def _inline(x: Inline) -> str:
    if isinstance(x, Math):
        return "$" + r"\displaystyle " * x.tall + x.latex.strip() + "$"
    if isinstance(x, Code):
        return f"`{x.text}`" if x.text.isidentifier() else f"<code>{_text(x.text)}</code>"
    return f"**{_text(x.text)}**" if isinstance(x, Verdict) else _text(x)


def _phrase(phrase: Phrase) -> str:
    return "".join(map(_inline, phrase))


def _item(item: Item) -> str:
    label = f"*{_text(item.label)}* " if item.label else ""
    note = f"<br>{'&emsp;' * (item.depth + 1)}<small>{_phrase(item.note)}</small>" if item.note else ""
    return f"> {label}{'&emsp;' * item.depth}{_phrase(item.content)}{note}"


def _block(block: Block) -> str:
    if isinstance(block, Heading):
        return f"**{_inline(Code(block.name))}**" + (f": {_text(block.title)}" if block.title else "")
    if isinstance(block, Section):
        return f"**{_text(block.title)}**"
    if isinstance(block, Picture):
        return f"![{_text(block.description)}]({block.source})"
    if isinstance(block, Paragraph):
        return (f"*{_text(block.label)}:* " if block.label else "") + _phrase(block.content)
    if isinstance(block, Items):
        return "\n>\n".join(map(_item, block.items))
    if isinstance(block, Listing):
        text = "\n".join(map(printable, block.lines))
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
        return f"{fence}text\n{text}\n{fence}"
    rows = [list(map(_text, block.header)), [":--"] * len(block.header)]
    rows += [list(map(_phrase, row)) for row in block.rows]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def fragment(blocks: Sequence[Block]) -> str:
    return "\n\n".join(filter(None, map(_block, blocks)))
