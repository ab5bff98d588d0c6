"""A document as data. Every `str` in it is plain text, which each format escapes in one place."""

from collections.abc import Sequence
from dataclasses import dataclass

from exactsearch.display.formula import Math


@dataclass(frozen=True)
class Code:
    """A name, or text in the notation. With `link`, it points to the heading of that name."""

    text: str
    link: bool = False


@dataclass(frozen=True)
class Verdict:
    text: str


Inline = str | Math | Code | Verdict
Phrase = Sequence[Inline]
Row = Sequence[Phrase]


@dataclass(frozen=True)
class Heading:
    name: str
    title: str = ""


@dataclass(frozen=True)
class Paragraph:
    content: Phrase
    label: str = ""


@dataclass(frozen=True)
class Item:
    """A labelled line. `note` is set beneath it, as the reason for a step is."""

    label: str
    content: Phrase
    depth: int = 0
    note: Phrase = ()


@dataclass(frozen=True)
class Items:
    items: Sequence[Item]


@dataclass(frozen=True)
class Table:
    """`widths` are the columns' shares of a printed page."""

    header: Sequence[str]
    rows: Sequence[Row]
    widths: Sequence[float]


@dataclass(frozen=True)
class Listing:
    """Lines that keep their columns."""

    lines: Sequence[str]


@dataclass(frozen=True)
class Section:
    """A heading that is the user's own words."""

    title: str


@dataclass(frozen=True)
class Picture:
    """`source` is where the page finds it: a data address in HTML, and a file's name in LaTeX."""

    source: str
    description: str


Block = Heading | Section | Paragraph | Items | Table | Listing | Picture
