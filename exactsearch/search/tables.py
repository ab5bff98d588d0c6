"""Read strategies from a table: a row for each resource, and a column for each point."""

import csv
import io
import os
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from difflib import get_close_matches
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from exactsearch.errors import InputError, printable
from exactsearch.exact import real
from exactsearch.exact.dist import unchecked
from exactsearch.exact.ensemble import Ensemble
from exactsearch.exact.space import Space
from exactsearch.notation.source import decode
from exactsearch.search.cells import CellReader, is_number

MAX_BYTES = 20_000_000

_DELIMITERS = ",;\t|"
_WEIGHT_TITLES = ("weight", "weights")
_NAME_TITLES = re.compile(
    r"|#|unnamed: 0|(?:(?:resource|data ?set|problem|instance|task|run|seed|trial|row)s?|name|id|index)"
    r"(?:[ _-]?(?:name|id))?"
)
_EVERYDAY_TITLES = ("run", "runs", "row", "rows", "seed", "seeds", "task", "tasks", "trial", "trials")
_NOTE_TITLES = re.compile("(?:note|remark|comment|description)s?")
_WORD = re.compile(r"(?!(?:n/?a|nan|null|none|inf)$)[^\W\d]", re.IGNORECASE)
_SUMMARIES = ("total", "totals", "grand total", "sum", "mean", "average")
_NAMES_HINT = "; if the first column names the rows, say --names"
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200e\u200f\u2060\ufeff\x1a"))


class _Row(NamedTuple):
    line: int
    cells: list[str]  # without the empty ones at its end


def _key(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())


def _text(path: Path) -> str:
    try:
        with path.open("rb") as stream:
            data = stream.read(MAX_BYTES + 1)
    except OSError as problem:
        raise InputError(f"cannot read the file ({problem.strerror}): check the path") from None
    if len(data) > MAX_BYTES:
        raise InputError(f"the file is longer than the limit of {MAX_BYTES:,} bytes: use Ensemble in Python")
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b")):
        raise InputError("this is a workbook or an archive, not a text table: save it as CSV")
    try:
        return unicodedata.normalize("NFC", decode(data)).translate(_INVISIBLE)
    except UnicodeDecodeError:
        raise InputError("this is not readable text: save it as CSV in UTF-8") from None


def _split(text: str, delimiter: str) -> list[_Row]:
    """The rows that are not blank."""
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)
    rows = []
    try:
        for record in reader:
            cells = [" ".join(cell.split()) for cell in record]
            while cells and not cells[-1]:
                cells.pop()
            if cells:
                rows.append(_Row(reader.line_num, cells))
    except csv.Error as problem:
        raise InputError(f"row {reader.line_num}: {problem}: check its quotation marks") from None
    return rows


def _width(rows: Sequence[_Row]) -> int:
    counts = Counter(len(row.cells) for row in rows if len(row.cells) > 1)
    return max(counts, key=lambda width: (counts[width], width), default=1)


def _delimiter(text: str) -> str:
    """The one that splits most rows into numbers. A comma loses a tie, since it may be a decimal mark."""
    opening = "\n".join([line for line in text.splitlines() if line.strip(_DELIMITERS + " ")][:40])

    def merit(delimiter: str) -> tuple[int, int]:
        try:
            split = [row.cells for row in _split(opening, delimiter) if len(row.cells) > 1]
        except InputError:
            return 0, 0
        numeric = sum(all(map(is_number, filter(None, cells[1:9]))) for cells in split)
        return numeric, delimiter != "," if numeric else len(split)

    return max(_DELIMITERS, key=merit)


def _numbers_points(cells: list[str]) -> bool:
    """Whether these could be a header such as 0, 1, 2 or 00, 01, 10, 11."""
    counts_up = any(cells == [str(first + i) for i in range(len(cells))] for first in (0, 1, 2))
    return counts_up or (len(set(cells)) == len(cells) and all(re.fullmatch("[01]{2,}", x) for x in cells))


def _has_titles(row: _Row) -> bool:
    first = _key(row.cells[0])
    named = _NAME_TITLES.fullmatch(first) and first not in _EVERYDAY_TITLES
    return bool(named) or _key(row.cells[-1]) in _WEIGHT_TITLES


def _below_wide_titles(rows: list[_Row], start: int) -> int:
    """Commas may make a title as wide as the table. The header is the last row of words above the numbers."""
    for i in range(start + 1, len(rows) - 1):
        words, below = rows[i].cells[1:], rows[i + 1].cells[1:]
        if any(map(is_number, rows[i].cells)) or rows[i].cells == rows[start].cells:
            break
        if below and all(map(is_number, below)):
            heads = len(set(words)) == len(below) and all(map(_WORD.match, words))
            return i if heads and _has_titles(rows[i]) >= _has_titles(rows[start]) else start
    return start


def _header_and_body(rows: list[_Row]) -> tuple[_Row, list[_Row]]:
    """Above the header there may be titles: most often, rows that do not fill the table's width."""
    width = _width(rows)

    def is_title(row: _Row, following: _Row) -> bool:
        if row.cells[0].startswith("# ") or (width > 1 and sum(map(bool, row.cells)) == 1):
            return True
        if len(row.cells) == width and all(row.cells[1:]):
            return False
        # Before a row of numbers, it is more likely a header that lacks a name.
        above_words = len(following.cells) > 1 and not any(map(is_number, following.cells[1:]))
        above_a_line = sum(map(bool, following.cells)) == 1
        return (
            above_words
            or above_a_line
            or (len(row.cells) < width - 1 and _numbers_points(following.cells[1:]))
        )

    start = next((i for i in range(len(rows) - 1) if not is_title(rows[i], rows[i + 1])), None)
    if start is None:
        raise InputError("there is no table here: give a header of points, and a row of numbers below it")
    start = _below_wide_titles(rows, start)
    body = [
        row for row in rows[start + 1 :] if len(row.cells) > 1 or not row.cells[0].startswith(("#", "```"))
    ]
    margin = min(next(i for i, cell in enumerate(row.cells) if cell) for row in (rows[start], *body))
    header, *body = (_Row(row.line, row.cells[margin:]) for row in (rows[start], *body))
    if not body:
        raise InputError(f"there is no row below the header in row {header.line}: add one for each resource")
    return header, body


def _holds_words(body: list[_Row], column: int) -> bool:
    """A point's column with a slip in it must not pass for one of words."""
    cells = [row.cells[column] for row in body if column < len(row.cells)]
    return any(map(_WORD.match, cells)) and not any(map(is_number, cells))


def _name_column(header: _Row, body: list[_Row]) -> int | None:
    titles = [_key(cell) for cell in header.cells]
    if _NAME_TITLES.fullmatch(titles[0]) or (titles[0] not in _WEIGHT_TITLES and _holds_words(body, 0)):
        return 0
    titled = (j for j, title in enumerate(titles) if title and _NAME_TITLES.fullmatch(title))
    return next((j for j in titled if _holds_words(body, j)), None)


def _shares(masses: list[Fraction], normalize: bool, what: str, hint: str = "") -> list[Fraction]:
    whole = sum(masses, Fraction(0))
    if whole == 0:
        raise InputError(f"{what} to 0: make at least one of the numbers positive")
    if whole != 1 and not normalize:
        exact, digits = real.exact_text(whole), real.decimal_text(whole, 15)
        raise InputError(
            f"{what} to {digits}{'' if exact == digits else f' ({exact})'}, not 1: correct the numbers, "
            f"or divide them by their sum with --normalize (in Python, normalize=True){hint}"
        )
    return [mass / whole for mass in masses]


def _columns(header: _Row, body: list[_Row], named: int | None) -> tuple[list[int], int | None]:
    """The positions of the points' columns, and of the weights'."""
    titles, where = header.cells, f"row {header.line}, the header"

    def is_note(j: int) -> bool:
        cells = (row.cells[j] for row in body if j < len(row.cells))
        return bool(_NOTE_TITLES.fullmatch(_key(titles[j]))) and not any(map(is_number, cells))

    columns = [j for j in range(len(titles)) if j != named and not is_note(j)]
    for j in columns:
        if not titles[j]:
            raise InputError(f"{where}: column {j + 1} has no name: name its point, or delete it")
        if _key(titles[j]) in _SUMMARIES[:4]:
            raise InputError(f"{where}: the column {titles[j]!r} would count as a point: delete or rename it")
    weights = [j for j in columns if _key(titles[j]) in _WEIGHT_TITLES]
    repeated = [name for name, count in Counter(titles[j] for j in columns).items() if count > 1]
    if repeated or len(weights) > 1:
        raise InputError(f"{where}: two columns are named {(repeated or ['weight'])[0]!r}: rename one")
    if len(columns) == len(weights):
        raise InputError(f"{where}: it names no point: give a column for each, with commas between them")
    return [j for j in columns if j not in weights], weights[0] if weights else None


def _ensemble(text: str, normalize: bool, names: bool | None) -> Ensemble:
    declared = re.match(r'"?sep=(.)"?[^\r\n]*', text, re.IGNORECASE)
    text = text[declared.end() :] if declared else text
    delimiter = declared[1] if declared else _delimiter(text)
    header, body = _header_and_body(_split(text, delimiter))
    named = _name_column(header, body) if names is None else 0 if names else None
    first = [row.cells[0] for row in body]
    if names is not None or _key(header.cells[0]) not in _EVERYDAY_TITLES or not all(map(is_number, first)):
        return _strategies(header, body, named, delimiter, normalize)
    # In `run,walk,rest` the first column is a point. The sums tell, unless they are left free.
    if not normalize:
        with suppress(InputError):
            return _strategies(header, body, None, delimiter, normalize)
    elif len(set(first)) < len(first) or not all(map(str.isdigit, first)):
        raise InputError(
            f"row {header.line}, the header: the column {header.cells[0]!r} could be a point or name the "
            "rows: say --no-names or --names (in Python, names=False or names=True)"
        )
    return _strategies(header, body, named, delimiter, normalize)


def _strategies(
    header: _Row, body: list[_Row], named: int | None, delimiter: str, normalize: bool
) -> Ensemble:
    points, weight = _columns(header, body, named)
    numeric = sorted([*points, weight]) if weight is not None else points
    padded = [_Row(line, cells + [""] * (len(header.cells) - len(cells))) for line, cells in body]
    # A probability is never in the thousands, and neither is 1.234 between commas.
    decimal_marks = ".," if not normalize else "." if delimiter == "," else ""
    read = CellReader((row.cells[j] for row in padded for j in numeric), decimal_marks)
    space = Space(header.cells[j] for j in points)
    strategies, weights = {}, []
    for line, cells in padded:
        name = "" if named is None else cells[named]
        where = f"row {line}" + (f" ({name[:40]})" if name else "")
        if len(cells) > len(header.cells):
            raise InputError(
                f"{where} has {len(cells)} cells, but the header in row {header.line} has "
                f"{len(header.cells)}: name every column, and put decimal commas in quotation marks"
            )
        if line == body[-1].line and _key(name) in _SUMMARIES:
            raise InputError(f"{where} would count as a resource: delete it if it sums up the others")
        numbers = {}
        for j in numeric:
            try:
                numbers[j] = read(cells[j])
            except InputError as problem:
                hint = _NAMES_HINT if j == 0 and cells[j] and not is_number(cells[j]) else ""
                raise InputError(f"{where}, column {header.cells[j]!r}: {problem}{hint}") from None
        masses = [numbers[j] for j in points]
        hint = _NAMES_HINT if named is None and sum(masses[1:]) == 1 else ""
        strategy = unchecked(space, _shares(masses, normalize, f"{where} sums", hint))
        strategies[name if name and name not in strategies else where] = strategy
        if weight is not None:
            weights.append(numbers[weight])
    rows = strategies if named is not None else list(strategies.values())
    return Ensemble(rows, _shares(weights, normalize, "the weight column sums") if weights else None)


def read_table(
    path: str | os.PathLike[str], *, normalize: bool = False, names: bool | None = None
) -> Ensemble:
    """A CSV file with a header of points, and perhaps a first column of names and a `weight` column.

    With `normalize`, each row and the weights are divided by their sums, so they may be counts. `names`
    says whether the first column names the resources; by default its title and cells tell.
    """
    try:
        return _ensemble(_text(Path(path)), normalize, names)
    except InputError as problem:
        raise InputError(printable(f"{os.fspath(path)}: {problem}")) from None


def find_points(text: str, space: Space) -> list[str]:
    """The columns that a list such as `a,b` names. Letter case counts only where it tells two apart."""
    wanted = (
        [text] if text in space else next(csv.reader([" ".join(text.split())], skipinitialspace=True), [])
    )
    found = []
    for name in filter(None, map(str.strip, wanted)):
        matches = [name] if name in space else [point for point in space if _key(point) == _key(name)]
        if len(matches) != 1:
            close = matches or get_close_matches(name, space, 1)
            fix = f"did you mean {' or '.join(map(repr, close))}?" if close else f"the points are {space}"
            raise InputError(printable(f"the target's point {name!r} is no column of the table: {fix}"))
        found += matches
    if not found:
        raise InputError("the target is empty: name its points, as in --target a,b")
    return list(dict.fromkeys(found))
