"""A document as one HTML page: MathML, no scripts, and nothing fetched."""

import xml.etree.ElementTree as ET
from collections.abc import Iterator, Sequence
from html import escape
from urllib.parse import quote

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

_LINE = 50  # symbols
_BREAKS = {*"+−=≠<>≤≥,", "and", "or"}
_TONES = {"proved": "good", "proved-in-scope": "good", "checked": "fair", "unknown": "open"}
_STYLE = """
:root { color-scheme: light dark; --ink: #1c1e21; --paper: #fff; --soft: #5a6068; --rule: #d6d9dd;
  --good: #116329; --fair: #0a5c8a; --open: #7d5700; --bad: #b3261e; }
@media screen and (prefers-color-scheme: dark) { :root { --ink: #e4e6e9; --paper: #17191c; --soft: #a2a9b2;
  --rule: #3b4047; --good: #6fd48a; --fair: #79c0ff; --open: #e3b341; --bad: #ff8b81; } }
body { max-width: 56rem; margin: 2rem auto; padding: 0 1rem; color: var(--ink); background: var(--paper);
  font: 1.05rem/1.5 Charter, Cambria, Georgia, serif; overflow-wrap: anywhere; }
math { font-family: "Latin Modern Math", "STIX Two Math", "Cambria Math", math; font-size: 1.1em;
  margin: 0.1em 0; }
img { max-width: 100%; background: #fff; }
pre { white-space: pre-wrap; }
code, pre { font: 0.88em ui-monospace, Menlo, Consolas, monospace; }
h2 { font-size: 1.15rem; margin: 2.2rem 0 0.6rem; padding-top: 1rem; border-top: 1px solid var(--rule);
  break-after: avoid; }
a { color: inherit; text-decoration-color: var(--rule); }
p { margin: 0.6rem 0; }
table { border-collapse: collapse; width: 100%; margin: 1rem 0; font-size: 0.95rem; }
th, td { text-align: left; vertical-align: baseline; padding: 0.25rem 0.8rem 0.25rem 0;
  border-bottom: 1px solid var(--rule); }
th, td .verdict { white-space: nowrap; }
dl { display: grid; grid-template-columns: 4.5rem minmax(0, 1fr); gap: 0 0.8rem; align-items: baseline;
  margin: 0.5rem 0; }
dt { text-align: right; color: var(--soft); }
dd { margin: 0; padding: 0.25rem 0; overflow: auto hidden; }
small { display: block; color: var(--soft); margin-top: 0.2em; }
.good { color: var(--good); } .fair { color: var(--fair); }
.open { color: var(--open); } .bad { color: var(--bad); }
"""


def _text(text: str) -> str:
    return escape(printable(text))


def _terms(node: ET.Element) -> Iterator[ET.Element]:
    if node.tag == "mrow" and len("".join(node.itertext())) > _LINE // 2:
        yield from (term for child in node for term in _terms(child))
    else:
        yield node


def _pieces(mathml: str) -> list[str]:
    """A browser breaks no line inside a formula, so a long one is cut after its outer operators."""
    whole, pieces = ET.fromstring(mathml), [""]
    if len("".join(whole.itertext())) <= _LINE:
        return [mathml]
    for term in _terms(whole):
        is_break = bool(pieces[-1]) and term.tag in ("mo", "mtext") and (term.text or "").strip() in _BREAKS
        term.attrib |= {"form": "infix"} if is_break and term.tag == "mo" else {}
        pieces[-1] += ET.tostring(term, encoding="unicode", short_empty_elements=False)
        pieces += [""] * is_break
    return pieces


def _inline(x: Inline) -> str:
    if isinstance(x, Math):
        return "<wbr>".join(f'<math displaystyle="true">{piece}</math>' for piece in _pieces(x.mathml))
    if isinstance(x, Code):
        code = f"<code>{_text(x.text)}</code>"
        return f'<a href="#{quote(x.text)}">{code}</a>' if x.link else code
    if isinstance(x, Verdict):
        return f'<strong class="verdict {_TONES.get(x.text, "bad")}">{_text(x.text)}</strong>'
    return _text(x)


def _phrase(phrase: Phrase) -> str:
    return "".join(map(_inline, phrase))


def _item(item: Item) -> str:
    indent = f' style="padding-left:{1.5 * item.depth}em"' if item.depth else ""
    note = f" <small>{_phrase(item.note)}</small>" if item.note else ""
    return f"<dt>{_text(item.label)}</dt><dd{indent}>{_phrase(item.content)}{note}</dd>"


def _block(block: Block) -> str:
    if isinstance(block, Heading):
        title = f": {_text(block.title)}" if block.title else ""
        return f'<h2 id="{_text(block.name)}"><code>{_text(block.name)}</code>{title}</h2>'
    if isinstance(block, Section):
        return f"<h2>{_text(block.title)}</h2>"
    if isinstance(block, Picture):
        return f'<p><img src="{_text(block.source)}" alt="{_text(block.description)}"></p>'
    if isinstance(block, Paragraph):
        label = f"<em>{_text(block.label)}:</em> " if block.label else ""
        return f"<p>{label}{_phrase(block.content)}</p>"
    if isinstance(block, Items):
        return "\n".join(["<dl>", *map(_item, block.items), "</dl>"]) if block.items else ""
    if isinstance(block, Listing):
        return "<pre>" + "\n".join(map(_text, block.lines)) + "</pre>"
    header = "".join(f"<th>{_text(title)}</th>" for title in block.header)
    rows = ["<tr>" + "".join(f"<td>{_phrase(cell)}</td>" for cell in row) + "</tr>" for row in block.rows]
    return "\n".join([f"<table><thead><tr>{header}</tr></thead><tbody>", *rows, "</tbody></table>"])


def page(title: str, blocks: Sequence[Block]) -> str:
    """In ASCII, so that it survives any encoding that it is saved in."""
    lines = [
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        """<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src
        'unsafe-inline'; img-src data:">""",
        f"<title>{_text(title)}</title>\n<style>{_STYLE}</style>\n</head>\n<body>\n<h1>{_text(title)}</h1>",
        *filter(None, map(_block, blocks)),
        "</body>\n</html>\n",
    ]
    return "\n".join(lines).encode("ascii", "xmlcharrefreplace").decode()
