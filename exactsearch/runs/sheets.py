"""A text file or a workbook, as rows of cells."""

import csv
import io
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from exactsearch.errors import InputError
from exactsearch.notation.source import decode
from exactsearch.runs.cells import is_number
from exactsearch.runs.progress import Report

MAX_BYTES = 20_000_000
MAX_UNPACKED_BYTES = 200_000_000
MAX_CELLS = 10_000_000

_DELIMITERS = ",;\t|"
_END = "\x1a"  # which no text has, once the invisible characters are gone
_INVISIBLE = re.compile(f"[\u200b\u200e\u200f\u2060\ufeff{_END}]")


class Row(NamedTuple):
    line: int
    cells: list[str]  # without the empty ones at its end


class Sheet(NamedTuple):
    """The rows that are not blank. `typed` holds the cells that a workbook stores as numbers."""

    rows: list[Row]
    delimiter: str = ""
    typed: frozenset[str] = frozenset()


def _visible(text: str) -> str:
    return _INVISIBLE.sub("", unicodedata.normalize("NFC", text))


def _trimmed(record: Iterable[str]) -> list[str]:
    cells = [" ".join(cell.split()) for cell in record]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _swallows_rows(record: list[str], delimiter: str) -> bool:
    """Whether a cell of several lines holds what look like rows, as it does after a stray quotation mark."""
    lines = (line.split(delimiter) for cell in record if "\n" in cell for line in cell.split("\n"))
    return any(len(cells) >= max(2, len(record) - 1) and any(map(is_number, cells)) for cells in lines)


def _split(text: str, delimiter: str) -> Iterator[Row]:
    lines = chain(io.StringIO(text, newline=None), [_END])
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    line = 1
    try:
        for record in reader:
            if record == [_END]:
                return
            is_open = bool(record) and record[-1].endswith(_END)
            if is_open or (reader.line_num > line and _swallows_rows(record, delimiter)):
                raise InputError(f"row {line}: a quotation mark opens a cell and does not close it: close it")
            if cells := _trimmed(record):
                yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error as problem:
        raise InputError(f"row {line}: {problem}: check its quotation marks") from None


def _delimiter(text: str) -> str:
    """The one that splits most lines into numbers. A comma loses a tie, since it may be a decimal mark.

    Spaces occur inside cells too, so they are the last resort.
    """
    lines = [line for line in text.splitlines() if line.strip(_DELIMITERS + " ")][:40]

    def split(delimiter: str) -> list[list[str]]:
        # Line by line, so that a stray quotation mark spoils only its own.
        readers = (csv.reader([line[:2000]], delimiter=delimiter, skipinitialspace=True) for line in lines)
        return [cells for reader in readers for cells in map(_trimmed, reader) if len(cells) > 1]

    def numeric_lines(delimiter: str) -> int:
        return sum(all(map(is_number, filter(None, cells[1:9]))) for cells in split(delimiter))

    def merit(delimiter: str) -> tuple[int, int]:
        numeric = numeric_lines(delimiter)
        return numeric, delimiter != "," if numeric else len(split(delimiter))

    best = max(_DELIMITERS, key=merit)
    if numeric_lines(best) or not lines:
        return best
    last = lines[-1].split()
    is_spaced = (
        len(last) > 1 and is_number(last[-1]) and (len(split(best)) < len(lines) - 1 or best not in lines[-1])
    )
    return " " if is_spaced else best


def _text_sheet(data: bytes) -> Sheet:
    try:
        text = _visible(decode(data))
    except UnicodeDecodeError:
        raise InputError("this is not readable text: save it as CSV in UTF-8") from None
    declared = re.match(r'"?sep=(.)"?[^\r\n]*', text, re.IGNORECASE)
    text = text[declared.end() :] if declared else text
    delimiter = declared[1] if declared else _delimiter(text)
    return Sheet(list(_split(text, delimiter)), delimiter)


_Values = list[list[object]]


def _workbook(data: bytes, name: str | None, report: Report, *, results: bool) -> dict[str, _Values]:
    """The sheet of this name, or else the visible ones. With `results`, formulas give their values."""
    import openpyxl

    with closing(openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=results)) as book:
        titles = [sheet.title for sheet in book.worksheets]
        if name is not None and name not in titles:
            raise InputError(f"there is no sheet {name!r}: give --sheet one of {titles}")
        sheets: dict[str, _Values] = {}
        cells = 0
        for sheet in book.worksheets:
            if sheet.title == name or (name is None and sheet.sheet_state == "visible"):
                sheet.reset_dimensions()  # some programs record too small a range, which would lose cells
                rows = sheets[sheet.title] = []
                for row in sheet.iter_rows(values_only=True):
                    rows.append(list(row))
                    report(f"reading row {len(rows):,} of the sheet {sheet.title}")
                    if (cells := cells + len(row) + 1) > MAX_CELLS:
                        raise InputError(f"the workbook has more than {MAX_CELLS:,} cells: delete some")
        return sheets


def _chosen(sheets: dict[str, _Values]) -> str:
    def has_numbers(rows: _Values) -> bool:
        return any(is_number(str(x)) or _is_formula(x) for row in rows for x in row if x is not None)

    titles = [title for title, rows in sheets.items() if has_numbers(rows)]
    if len(titles) > 1:
        raise InputError(f"the sheets {titles} all hold numbers: choose one with --sheet (in Python, sheet=)")
    if not titles:
        raise InputError("there is no table here: no sheet holds a number")
    return titles[0]


def _is_formula(value: object) -> bool:
    return value.startswith("=") if isinstance(value, str) else type(value).__name__.endswith("Formula")


def _values(data: bytes, name: str | None, report: Report) -> _Values:
    if sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(data)).infolist()) > MAX_UNPACKED_BYTES:
        raise InputError(f"the workbook unpacks to more than {MAX_UNPACKED_BYTES:,} bytes: save it as CSV")
    sheets = _workbook(data, name, report, results=False)
    title = _chosen(sheets)
    formulas = [(i, j) for i, row in enumerate(sheets[title]) for j, x in enumerate(row) if _is_formula(x)]
    if not formulas:
        return sheets[title]
    values = _workbook(data, title, report, results=True)[title]
    for i, j in formulas:
        if values[i][j] is None:
            raise InputError(
                f"row {i + 1}, column {j + 1}: the formula has no saved value: open the workbook in a "
                "spreadsheet program and save it, or write the number"
            )
    return values


def _workbook_sheet(data: bytes, name: str | None, report: Report) -> Sheet:
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
            values = _values(data, name, report)
    except InputError:
        raise
    except Exception as problem:  # openpyxl passes on whatever its zip and XML readers raise
        raise InputError(f"this is no .xlsx workbook that can be read ({problem}): save it as CSV") from None
    records = (_trimmed("" if x is None else _visible(str(x)) for x in row) for row in values)
    typed = frozenset(str(x) for row in values for x in row if isinstance(x, float))
    return Sheet([Row(line, cells) for line, cells in enumerate(records, 1) if cells], typed=typed)


def read_sheet(path: Path, name: str | None, report: Report) -> Sheet:
    try:
        with path.open("rb") as stream:
            data = stream.read(MAX_BYTES + 1)
    except OSError as problem:
        raise InputError(f"cannot read the file ({problem.strerror}): check the path") from None
    if len(data) > MAX_BYTES:
        raise InputError(f"the file is longer than the limit of {MAX_BYTES:,} bytes: use Ensemble in Python")
    if data.startswith(b"PK\x03\x04"):
        return _workbook_sheet(data, name, report)
    if data.startswith((b"\xd0\xcf\x11\xe0", b"\x1f\x8b")):
        raise InputError("this is an archive, or an old or locked workbook: save it as CSV or as .xlsx")
    if name is not None:
        raise InputError("this is a text file, which has no sheets: leave out --sheet")
    return _text_sheet(data)
