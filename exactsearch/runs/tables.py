"""Read strategies from a table: a row for each resource, and a column for each point."""

import math
import os
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

from exactsearch.errors import InputError, printable
from exactsearch.exact.dist import sum_text, unchecked
from exactsearch.exact.ensemble import Ensemble
from exactsearch.exact.space import Space
from exactsearch.runs import titles
from exactsearch.runs.cells import CellReader, is_number
from exactsearch.runs.header import split_header
from exactsearch.runs.layout import Layout, find_layout
from exactsearch.runs.progress import Report, quietly
from exactsearch.runs.sheets import Row, Sheet, read_sheet

_NAMES_HINT = "; if the first column names the rows, say --names"
_POINTS_HINT = "; if a column is no point, list those that are with --points"


class TableOptions(NamedTuple):
    """Those of `read_table`."""

    normalize: bool = False
    names: bool | None = None
    header: int | bool | None = None
    points: str | Sequence[str] | None = None
    sheet: str | None = None


class _Reader:
    """Turns the cells under a layout into distributions."""

    def __init__(self, sheet: Sheet, body: list[Row], layout: Layout, normalize: bool) -> None:
        self.layout, self.normalize = layout, normalize
        width = len(layout.titles)
        self.rows = [Row(line, cells + [""] * (width - len(cells))) for line, cells in body]
        numeric = layout.points if layout.weight is None else [*layout.points, layout.weight]
        # A probability is never in the thousands, and neither is 1.234 between commas.
        decimal_marks = ".," if not normalize else "." if sheet.delimiter in (",", " ") else ""
        cells = (row.cells[j] for row in self.rows for j in numeric)
        self.read = CellReader(cells, decimal_marks, sheet.typed)

    def name(self, row: Row) -> str:
        return "" if self.layout.names is None else row.cells[self.layout.names]

    def place(self, row: Row) -> str:
        name = self.name(row)
        return f"row {row.line} ({name[:40]})" if name else f"row {row.line}"

    def number(self, row: Row, j: int) -> Fraction:
        try:
            return self.read(row.cells[j])
        except InputError as problem:
            hint = ""
            if row.cells[j] and not is_number(row.cells[j]):
                has_numbers = any(is_number(other.cells[j]) for other in self.rows)
                hint = _NAMES_HINT if j == 0 else "" if has_numbers else _POINTS_HINT
            raise InputError(f"{self.place(row)}, {self.layout.column(j)}: {problem}{hint}") from None

    def shares(self, cells: list[str], what: str) -> list[Fraction]:
        """The cells over their sum. A cell that recurs, as counts do, is worked on once."""
        repeats = Counter(cells)
        ratios = {cell: self.read(cell).as_integer_ratio() for cell in repeats}
        unit = math.lcm(*{below for _, below in ratios.values()})
        counts = {cell: above * (unit // below) for cell, (above, below) in ratios.items()}
        total = sum(count * repeats[cell] for cell, count in counts.items())
        if total == 0:
            raise InputError(f"{what} to 0: make at least one of the numbers positive")
        if total != unit and not self.normalize:
            hint = ""
            if total - unit in counts.values():  # it would be 1 without one of the columns
                is_first = self.layout.points[0] == 0 and total - unit == counts[cells[0]]
                hint = _NAMES_HINT if is_first else _POINTS_HINT
            raise InputError(
                f"{what} to {sum_text(Fraction(total, unit), '{digits} ({exact})')}: correct the numbers, "
                f"or divide them by their sum with --normalize (in Python, normalize=True){hint}"
            )
        shares = {cell: Fraction(count, total) for cell, count in counts.items()}
        return [shares[cell] for cell in cells]

    def strategy(self, row: Row) -> list[Fraction]:
        layout, place = self.layout, self.place(row)
        if len(row.cells) > len(layout.titles):
            top = "header" if layout.has_header else "first row"
            hint = _NAMES_HINT if len(row.cells) == len(layout.titles) + 1 else ""
            raise InputError(
                f"{place} has {len(row.cells)} cells, but the {top} has {len(layout.titles)}: name every "
                f"column, and put decimal commas in quotation marks{hint}"
            )
        if row is self.rows[-1] and titles.is_summary(self.name(row)):
            raise InputError(f"{place} would count as a resource: delete it if it sums up the others")
        try:
            return self.shares([row.cells[j] for j in layout.points], f"{place} sums")
        except InputError:
            for j in layout.points:
                self.number(row, j)  # which names the column, if the fault is a cell's
            raise

    def ensemble(self, report: Report) -> Ensemble:
        layout = self.layout
        space = Space(layout.titles[j] for j in layout.points)
        strategies = {}
        for done, row in enumerate(self.rows, 1):
            report(f"reading resource {done:,} of {len(self.rows):,}")
            name = self.name(row)
            unique = name if name and name not in strategies else self.place(row)
            strategies[unique] = unchecked(space, self.strategy(row))
            if layout.weight is not None:
                self.number(row, layout.weight)
        weights = None
        if layout.weight is not None:
            weights = self.shares([row.cells[layout.weight] for row in self.rows], "the weight column sums")
        return Ensemble(list(strategies.values()) if layout.names is None else strategies, weights)


def load(path: str | os.PathLike[str], options: TableOptions, report: Report) -> tuple[Ensemble, Layout]:
    """`read_table`, which reports its progress and says how it read the columns."""
    try:
        report("reading the file")
        sheet = read_sheet(Path(path), options.sheet, report)
        parts = split_header(sheet.rows, sheet.delimiter, options.header, options.normalize)
        layout = find_layout(parts, names=options.names, points=options.points, normalize=options.normalize)
        return _Reader(sheet, parts.body, layout, options.normalize).ensemble(report), layout
    except InputError as problem:
        raise InputError(printable(f"{os.fspath(path)}: {problem}")) from None


def read_table(
    path: str | os.PathLike[str],
    *,
    normalize: bool = False,
    names: bool | None = None,
    header: int | bool | None = None,
    points: str | Sequence[str] | None = None,
    sheet: str | None = None,
) -> Ensemble:
    """A text table or an .xlsx workbook, perhaps with a header, columns of names and a `weight` column.

    With `normalize`, each row and the weights are divided by their sums, so they may be counts. The other
    arguments settle what the table leaves open. `names` says whether the first column names the resources;
    `header` is the header's row, counting from 1, or False; `points` lists the columns that are points.
    """
    return load(path, TableOptions(normalize, names, header, points, sheet), quietly)[0]


def find_points(text: str, space: Space) -> list[str]:
    """The points that a list such as `a,b` or `a..c` names."""
    chosen = titles.positions(text, list(space), "the target's point")
    if not chosen:
        raise InputError("the target is empty: name its points, as in --target a,b")
    return [space[i] for i in chosen]
