"""The numbers in a table's cells, as spreadsheets of any country write them."""

import re
import unicodedata
from collections.abc import Iterable, Sequence, Set
from fractions import Fraction
from functools import lru_cache

from exactsearch.errors import InputError, TooLarge
from exactsearch.exact.rational import rational

_NUMBER = re.compile(r"([+-]?)([0-9][0-9.,' ]*|[.,][0-9]+)([eE][+-]?[0-9]+)?")
_USUAL_FLOAT = re.compile(r"[0-9]{1,30}\.[0-9]{4,30}(?:[eE][+-]?[0-9]{1,3})?")
_ROUNDED = re.compile(r"[0-9]*(?:[.,]|(?=%))([0-9]*)(%?)(?:[eE]-?[0-9]+)?")
_MIXED = re.compile(r"([0-9]+) ([0-9]+ ?/ ?[0-9]+)")
_PLAIN = str.maketrans({"−": "-", "⁄": "/", "∕": "/", "’": "'", "％": "%", "．": "."})
_PLAIN |= {ord("０") + digit: str(digit) for digit in range(10)}


def _plain(cell: str) -> str:
    spelled = (
        f" {unicodedata.normalize('NFKC', c)}" if "VULGAR" in unicodedata.name(c, "") else c for c in cell
    )
    text = cell if cell.isascii() else "".join(spelled).translate(_PLAIN)
    return " ".join(text.removeprefix("'").split())  # the apostrophe keeps a spreadsheet from making a date


def _reading(digits: str, mark: str) -> str | None:
    """Digits with this decimal mark and perhaps groups of thousands, as plain text; None if they are not."""
    whole, _, part = digits.partition(mark)
    grouped = re.fullmatch(r"[1-9][0-9]{0,2}([.,' ])[0-9]{3}(?:\1[0-9]{3})*", whole)
    whole = whole.replace(grouped[1], "") if grouped else whole
    return f"{whole}.{part}" if re.fullmatch("[0-9]+", whole + part) else None


def _readings(cell: str) -> dict[str, Fraction]:
    """The cell's value under each decimal mark that makes sense of it."""
    text = _plain(cell)
    if text.endswith("%") and text.count("%") == 1:
        return {mark: x / 100 for mark, x in _readings(text[:-1]).items()}
    if mixed := _MIXED.fullmatch(text):
        return {mark: rational(mixed[1]) + x for mark, x in _readings(mixed[2]).items()}
    if text.count("/") == 1:
        top, bottom = map(_readings, text.split("/"))
        return {mark: top[mark] / bottom[mark] for mark in top if bottom.get(mark)}
    if not (number := _NUMBER.fullmatch(text)):
        return {}
    sign, digits, exponent = number.groups("")
    # Before an exponent, a separator is the decimal mark: nobody groups the thousands there.
    marks = [mark for mark in ".," if exponent and mark in digits] or ".,"
    plain = {mark: _reading(digits, mark) for mark in marks}
    try:
        return {mark: rational(sign + text + exponent) for mark, text in plain.items() if text}
    except TooLarge:
        return {}


@lru_cache(maxsize=1 << 14)
def _quick_readings(cell: str) -> dict[str, Fraction]:
    """`_readings`, by a short way for the two forms that programs write."""
    if cell.isascii() and cell.isdigit() and len(cell) <= 30:
        return dict.fromkeys(".,", Fraction(int(cell)))
    return {".": Fraction(cell)} if _USUAL_FLOAT.fullmatch(cell) else _readings(cell)


def is_number(cell: str) -> bool:
    return bool(_quick_readings(cell))


def plain_value(cell: str) -> Fraction | None:
    """The cell's value, with a lone separator taken for a decimal mark. It serves to find the layout."""
    return min(_quick_readings(cell).values(), default=None)


def _rounding(cells: Iterable[str]) -> Fraction:
    """How far rounding may have moved the sum of these cells: half a unit of the last place, for each."""
    written = list(cells)
    places = [len(match[1]) + 2 * len(match[2]) for cell in written if (match := _ROUNDED.fullmatch(cell))]
    # A float's own error is in its 16th place, however many it is written with.
    return Fraction(len(written), 2 * 10 ** min(max(places), 12)) if places else Fraction(0)


def _sum(cells: Iterable[str]) -> Fraction:
    return sum(filter(None, map(plain_value, cells)), Fraction(0))


def has_total(cells: Sequence[str], total: Fraction | int) -> bool:
    """Whether the cells have this sum, apart from their rounding. It serves to find the layout."""
    return abs(_sum(cells) - total) <= _rounding(cells)


def common_total(rows: Sequence[Sequence[str]]) -> Fraction | None:
    """The sum that every row has, where that is no accident: probabilities, or counts of equal samples."""
    for total in (1, 100):
        if all(has_total(row, total) for row in rows):
            return Fraction(total)
    first, *others = map(_sum, rows)
    is_enough = len(others) >= (1 if first % 10 == 0 else 2)
    return first if is_enough and set(others) == {first} else None


class CellReader:
    """Only 1,234 and its like can be read two ways. Other cells must then show which mark the file uses.

    Where they do not, a mark among `usual` is a decimal mark, and any other is refused. The `typed` cells
    were stored as numbers, so their mark is the point, and they show nothing about cells of text.
    """

    def __init__(self, cells: Iterable[str], usual: str, typed: Set[str]) -> None:
        self.readings = {cell: _quick_readings(cell) for cell in set(cells)}
        written = (found for cell, found in self.readings.items() if cell not in typed)
        self.shown = {mark for found in written if len(found) == 1 for mark in found}
        self.usual, self.typed = usual, typed
        self.values: dict[str, Fraction] = {}

    def __call__(self, cell: str) -> Fraction:
        if cell not in self.values:
            self.values[cell] = self._value(cell)
        return self.values[cell]

    def _value(self, cell: str) -> Fraction:
        found = self.readings[cell]
        if not cell:
            raise InputError("the cell is empty: write its number, or 0 if that is meant")
        if not found:
            raise InputError(f"{cell[:40]!r} is not a number: write it like 1/3, 0.25 or 25%")
        if min(found.values()) < 0:
            raise InputError(f"{cell[:40]} is negative: give a number that is at least 0")
        if len(found) == 1 or found["."] == found[","]:
            return next(iter(found.values()))
        if cell in self.typed:
            return found["."]
        if len(self.shown) == 1:
            return found[next(iter(self.shown))]
        for mark in self.usual:
            if mark in cell:
                return found[mark]
        raise InputError(
            f"{cell!r} may be a decimal or have a thousands separator: "
            "leave separators out, or give the decimal a fourth place"
        )
