"""A document as LaTeX, in ASCII. It defines no macros, so any part can be pasted into a paper."""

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
    Table,
    Verdict,
)
from exactsearch.display.formula import Math
from exactsearch.display.letters import ascii_tex, text_tex

_PREAMBLE = r"""\documentclass{article}
\usepackage[T1]{fontenc}
\usepackage{lmodern}
\usepackage{amsmath,amssymb,array,longtable}
\usepackage[margin=2.2cm]{geometry}
\setlength{\parindent}{0pt}
\setlength{\parskip}{0.6ex}"""
_MAX_DEPTH = 12
_LIST = (
    r"\begin{list}{}{\setlength{\leftmargin}{4.5em}\setlength{\labelwidth}{4em}\setlength{\itemsep}{0.6ex}"
    r"\setlength{\parsep}{0pt}\setlength{\topsep}{0.4ex}\setlength{\lineskip}{0.8ex}}\raggedright"
)


def _text(text: str) -> str:
    """A long word, such as a name or a number of many digits, may break anywhere."""
    pieces = re.split(r"(\S{25,})", text)
    return "".join(
        "\\allowbreak%\n{}".join(text_tex(piece[j : j + 4]) for j in range(0, len(piece), 4))
        if i % 2
        else text_tex(piece)
        for i, piece in enumerate(pieces)
    )


def _inline(x: Inline) -> str:
    if isinstance(x, Math):
        return "$" + r"\displaystyle " * x.tall + ascii_tex(x.latex).strip() + "$"
    if isinstance(x, Code):
        return f"\\texttt{{{_text(x.text)}}}"
    return f"\\textbf{{{_text(x.text)}}}" if isinstance(x, Verdict) else _text(x)


def _phrase(phrase: Phrase) -> str:
    return "".join(map(_inline, phrase))


def _item(item: Item) -> str:
    label, text = _text(item.label), _phrase(item.content)
    text += rf"\\*[0.4ex]{{\small {_phrase(item.note)}}}" if item.note else ""
    if not item.depth:
        return rf"\item[{{{label}}}] {text}"
    depth = f"{1.5 * min(item.depth, _MAX_DEPTH)}em"  # it moves the label too
    return rf"{{\setlength{{\leftskip}}{{{depth}}}\item[{{{label}}}] {text}\par}}"


def _table(table: Table) -> str:
    columns = "".join(
        rf">{{\raggedright\arraybackslash}}p{{\dimexpr {width}\linewidth-2\tabcolsep}}"
        for width in table.widths
    )
    header = " & ".join(map(_text, table.header)) + r" \\ \hline\endhead"
    rows = [" & ".join(map(_phrase, row)) + r" \\[0.6ex]" for row in table.rows]
    return "\n".join([f"\\begin{{longtable}}{{{columns}}}", header, *rows, r"\end{longtable}"])


def _block(block: Block) -> str:
    if isinstance(block, Heading):
        title = f": {_text(block.title)}" if block.title else ""
        return f"\\subsection*{{\\raggedright {_inline(Code(block.name))}{title}}}"
    if isinstance(block, Section):
        return f"\\subsection*{{\\raggedright {_text(block.title)}}}"
    if isinstance(block, Picture):
        size = r"width=\linewidth,height=0.45\textheight,keepaspectratio"
        return f"\\includegraphics[{size}]{{{block.source}}}"
    if isinstance(block, Paragraph):
        label = f"\\emph{{{_text(block.label)}:}} " if block.label else ""
        return (label + _phrase(block.content)).rstrip()
    if isinstance(block, Items):
        return "\n".join([_LIST, *map(_item, block.items), r"\end{list}"]) if block.items else ""
    if isinstance(block, Listing):
        lines = (re.sub("^ | (?= )", "~", text_tex(line)) for line in block.lines)
        return "\n".join(
            [r"{\ttfamily\small\raggedright", *(rf"\mbox{{}}{x}\\" for x in lines), r"\mbox{}\par}"]
        )
    return _table(block)


def fragment(blocks: Sequence[Block]) -> str:
    return "\n\n".join(filter(None, map(_block, blocks))) + "\n"


def page(title: str, blocks: Sequence[Block]) -> str:
    graphics = "\n\\usepackage{graphicx}" if any(isinstance(block, Picture) for block in blocks) else ""
    start = f"{_PREAMBLE}{graphics}\n\\begin{{document}}\n\\raggedright\n\\section*{{{_text(title)}}}\n\n"
    return f"{start}{fragment(blocks)}\n\\end{{document}}\n"
