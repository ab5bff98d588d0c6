"""Pieces of mathematical layout. Each is built in LaTeX and in MathML at once, so the two cannot differ."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import IntEnum
from html import escape
from itertools import groupby

from exactsearch.display.letters import GREEK, math_tex

_LONG = 60  # symbols


class Level(IntEnum):
    """How tightly a formula holds together as it is printed, which is not how its text was parsed."""

    CLAUSE = 0
    RELATION = 1
    INFIX = 2  # mod, and the operations on sets
    SUM = 3  # and whatever starts with a sign
    PRODUCT = 4
    POWER = 5  # and whatever else cannot take an exponent: a fraction, a root, a factorial
    ATOM = 6


@dataclass(frozen=True)
class Math:
    """A formula. It is `open` if it ends in an operator such as ∑ or ln, which would take in a next factor.

    It is `apart` if it starts with a digit, a fraction or a word, and so needs a dot after another factor.
    """

    latex: str
    mathml: str
    level: Level = Level.ATOM
    tall: bool = False
    open: bool = False
    apart: bool = False


def _token(tag: str, text: str, latex: str, attributes: str = "", *, apart: bool = False) -> Math:
    return Math(latex, f"<{tag}{attributes}>{escape(text)}</{tag}>", apart=apart)


def _element(tag: str, latex: str, *parts: Math, level: Level, attributes: str = "") -> Math:
    mathml = f"<{tag}{attributes}>{''.join(part.mathml for part in parts)}</{tag}>"
    return Math(latex, mathml, level, any(part.tall for part in parts), apart=parts[0].apart)


def digits(text: str) -> Math:
    return _token("mn", text, text, apart=True)


def symbol(character: str) -> Math:
    return _token("mi", character, math_tex(character), ' mathvariant="normal"')


def operator(characters: str) -> Math:
    return _token("mo", characters, math_tex(characters))


def letters(name: str, *, upright: bool = False) -> Math:
    """A name or part of one. A letter that TeX has no symbol for is set as text."""
    if len(name) == 1 and not upright and (name.isascii() or name in GREEK):
        return symbol(name) if name in GREEK and name.isupper() else _token("mi", name, math_tex(name))
    runs = groupby(name, lambda c: c.isascii() or c in GREEK)
    tex = "".join(math_tex("".join(run)) if known else f"\\text{{{''.join(run)}}}" for known, run in runs)
    style = ' mathvariant="normal"' if upright else ' style="font-style:italic"' * (len(name) > 1)
    return _token("mi", name, f"\\math{'rm' if upright else 'it'}{{{tex}}}", style, apart=not upright)


def function_name(name: str) -> Math:
    known = name in ("ln", "log", "exp", "max", "min", "sup", "inf")
    tex = f"\\{name} " if known else f"\\operatorname{{{math_tex(name)}}}"
    return Math(tex, f'<mo lspace="0" rspace="0" movablelimits="false">{escape(name)}</mo>')


def words(text: str) -> Math:
    """The typesetter's own words, never a user's."""
    return _token("mtext", text.replace(" ", "\u00a0"), f"\\text{{{text}}}")


COMMA, COLON = operator(","), Math(" : ", '<mo lspace="0.28em" rspace="0.28em">:</mo>')
THIN = Math(r"\,", '<mspace width="0.17em"></mspace>')
GAP = Math("", THIN.mathml)  # TeX leaves this space after an operator by itself
TIMES, APPLIED = Math(" ", "<mo>\u2062</mo>"), Math("", "<mo>\u2061</mo>")


def row(*parts: Math, level: Level = Level.ATOM) -> Math:
    whole = _element("mrow", "".join(part.latex for part in parts), *parts, level=level)
    return replace(whole, open=parts[-1].open)


def joined(parts: Iterable[Math], separator: Math = COMMA) -> Math:
    items = [piece for part in parts for piece in (separator, part)][1:]
    return items[0] if len(items) == 1 else row(*items or [Math("", "")], level=Level.CLAUSE)


def fenced(inside: Math, brackets: str = "()") -> Math:
    """The closing bracket may be left out. TeX cannot break a line between brackets that stretch."""
    ends, is_long = [], len(re.sub("<[^>]*>", "", inside.mathml)) > _LONG
    for bracket, side, form in zip(
        brackets.ljust(2, "."), ("left", "right"), ("prefix", "postfix"), strict=True
    ):
        tex = f"\\{side[0]}vert " if bracket == "|" else math_tex(bracket)
        attributes = f' form="{form}" stretchy="{str(inside.tall).lower()}" lspace="0" rspace="0"'
        mathml = "" if bracket == "." else f"<mo{attributes}>{bracket}</mo>"
        size = "" if not inside.tall else f"\\bigg{side[0]}" if is_long else f"\\{side}"
        ends.append(Math(size + tex, mathml))
    if is_long:
        inside = replace(inside, latex=re.sub(r"(?<!\\),(?!\\allow)", r",\\allowbreak ", inside.latex))
    return row(ends[0], inside, ends[1])


def at_least(level: Level, part: Math) -> Math:
    return part if part.level >= level else fenced(part)


def closed(part: Math) -> Math:
    return fenced(part) if part.open else part


def applied(function: Math, *arguments: Math) -> Math:
    return row(function, APPLIED, fenced(joined(arguments)))


def fraction(top: Math, bottom: Math) -> Math:
    whole = _element("mfrac", f"\\frac{{{top.latex}}}{{{bottom.latex}}}", top, bottom, level=Level.POWER)
    return replace(whole, tall=True, apart=True)


def binomial(top: Math, bottom: Math) -> Math:
    stack = _element("mfrac", "", top, bottom, level=Level.ATOM, attributes=' linethickness="0"')
    return replace(fenced(replace(stack, tall=True)), latex=f"\\binom{{{top.latex}}}{{{bottom.latex}}}")


def root(inside: Math) -> Math:
    return replace(_element("msqrt", f"\\sqrt{{{inside.latex}}}", inside, level=Level.POWER), apart=False)


def raised(base: Math, exponent: Math) -> Math:
    base = at_least(Level.ATOM, base)
    whole = _element("msup", f"{base.latex}^{{{exponent.latex}}}", base, exponent, level=Level.POWER)
    return replace(whole, tall=base.tall)


def lowered(base: Math, index: Math) -> Math:
    base = fenced(base) if base.mathml.startswith("<msub>") else at_least(Level.ATOM, base)
    whole = _element("msub", f"{base.latex}_{{{index.latex}}}", base, index, level=Level.ATOM)
    return replace(whole, tall=base.tall)


def _table(rows: Iterable[Iterable[Math]], style: str) -> str:
    cells = ("".join(f'<mtd style="{style}">{cell.mathml}</mtd>' for cell in cells) for cells in rows)
    return f"<mtable>{''.join(f'<mtr>{line}</mtr>' for line in cells)}</mtable>"


def with_limits(sign: Math, below: list[Math], above: Math | None = None) -> Math:
    """A large operator. Several conditions are stacked beneath it."""
    under = below[0]
    if len(below) > 1:
        tex = r" \\ ".join(line.latex for line in below)
        under = Math(f"\\substack{{{tex}}}", _table(([line] for line in below), "padding:0.1em 0"))
    tex = f"{sign.latex}_{{{under.latex}}}" + (f"^{{{above.latex}}}" if above else " ")
    limits = (under, above) if above else (under,)
    return replace(
        _element("munderover" if above else "munder", tex, sign, *limits, level=Level.ATOM), tall=True
    )


def prefixed(sign: Math, operand: Math) -> Math:
    """An operator that takes in the product on its right, and stops at the next + or −."""
    return replace(row(sign, GAP, at_least(Level.PRODUCT, operand), level=Level.PRODUCT), open=True)


def cases(rows: list[tuple[Math, Math]]) -> Math:
    tex = r" \\ ".join(f"{value.latex} & {condition.latex}" for value, condition in rows)
    table = Math("", _table(rows, "text-align:left;text-align:-webkit-left;padding:0.2em 0.4em"), tall=True)
    whole = fenced(table, "{")
    return replace(whole, latex=f"\\begin{{cases}}{tex}\\end{{cases}}", level=Level.RELATION)
