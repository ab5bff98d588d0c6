"""Where a table begins, and whether its first row names the points or is a resource."""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

from exactsearch.errors import InputError
from exactsearch.runs import titles
from exactsearch.runs.cells import common_total, has_total, is_number, plain_value
from exactsearch.runs.sheets import Row

_SAMPLE = 50  # rows of the body that the first row is compared with


class Parts(NamedTuple):
    header: Row | None
    body: list[Row]


def _is_comment(row: Row) -> bool:
    first = row.cells[0]
    return first.startswith("# ") or (len(row.cells) == 1 and first.startswith(("#", "```")))


def _uncommented(row: Row, delimiter: str) -> Row:
    """NumPy writes a header as a comment. Between spaces, the `#` is a cell of its own."""
    first, *rest = row.cells
    if delimiter == " " and first == "#":
        return Row(row.line, rest or [first])
    is_marked = first.startswith("# ") or (
        first[:1] == "#" and is_number(first[1:]) and all(map(is_number, rest))
    )
    return Row(row.line, [first[1:].strip(), *rest]) if is_marked else row


def _width(rows: Sequence[Row]) -> int:
    counts = Counter(len(row.cells) for row in rows if len(row.cells) > 1)
    return max(counts, key=lambda width: (counts[width], width), default=1)


def _has_known_titles(row: Row) -> bool:
    return titles.is_names(row.cells[0]) or titles.is_weight(row.cells[-1])


def _below_wide_titles(rows: list[Row], start: int) -> int:
    """Commas may make a title as wide as the table. The header is the last row of words above the numbers."""
    for i in range(start + 1, len(rows) - 1):
        words, below = rows[i].cells[1:], rows[i + 1].cells[1:]
        if any(map(is_number, rows[i].cells)) or rows[i].cells == rows[start].cells:
            break
        if below and all(map(is_number, below)):
            heads = len(set(words)) == len(below) and all(map(titles.is_word, words))
            return i if heads and _has_known_titles(rows[i]) >= _has_known_titles(rows[start]) else start
    return start


def _start(rows: list[Row]) -> int:
    """The table's first row. Above it there may be titles: most often, rows that do not fill its width."""
    width = _width(rows)

    def is_title(row: Row, following: Row) -> bool:
        if width > 1 and sum(map(bool, row.cells)) == 1:
            return True
        if len(row.cells) == width and all(row.cells[1:]):
            return False
        # Before a row of numbers, it is more likely a header that lacks a name.
        above_words = len(following.cells) > 1 and not any(map(is_number, following.cells[1:]))
        above_a_line = sum(map(bool, following.cells)) == 1
        above_points = len(row.cells) < width - 1 and titles.is_series(following.cells[1:])
        return above_words or above_a_line or above_points

    start = next((i for i in range(len(rows) - 1) if not is_title(rows[i], rows[i + 1])), len(rows) - 1)
    return _below_wide_titles(rows, start)


def _numbers(cells: Sequence[str]) -> list[Fraction]:
    return [x for x in map(plain_value, cells) if x is not None]


def _are_whole(numbers: Sequence[Fraction]) -> bool:
    return all(x.denominator == 1 for x in numbers)


def _counts_points(cells: list[str]) -> bool:
    """Such as 0, 1, 2. A short run that starts higher, such as 4, 5, 6, could as well be counts."""
    return titles.is_series(cells) and (cells[0] in ("0", "1") or cells[0][0] == "0" or len(cells) >= 5)


def _is_sorted(numbers: Sequence[Fraction]) -> bool:
    return len({a < b for a, b in pairwise(numbers)}) == 1


def _is_progression(numbers: Sequence[Fraction]) -> bool:
    """Rising by equal steps or equal ratios, as 10, 20, 30 or 2, 4, 8 do."""
    if len(numbers) < 3 or not all(a < b for a, b in pairwise(numbers)):
        return False
    has_one_step = len({b - a for a, b in pairwise(numbers)}) == 1
    return has_one_step or (numbers[0] > 0 and len({b / a for a, b in pairwise(numbers)}) == 1)


def _is_unlike_the_body(cells: list[str], below: list[list[str]], normalize: bool) -> bool:
    """Whether a first row of different numbers, which is no strategy, cannot well be one more resource."""
    numbers, body = _numbers(cells), [_numbers(row) for row in below]
    total, is_sorted = common_total(below), _is_sorted(numbers)
    if total is not None and has_total(cells, total):
        return False
    if min(numbers) < 0:
        return is_sorted or total is not None
    if total == 1 and max(numbers) > 1:
        return is_sorted or _are_whole(numbers) or not normalize
    # A slip of the hand spoils a row's sum too, but seldom by much while the numbers stay in rising order.
    is_far = total is not None and abs(sum(numbers) - total) > total / 4
    is_rising = is_sorted and numbers[0] < numbers[1]
    if is_far and (is_rising or (normalize and total != 1 and len(below) >= 3)):
        return True
    if all(map(str.isdigit, cells)) and max(numbers) > 1 and not any(map(_are_whole, body)):
        return True
    if not _are_whole(numbers) and all(cell.isdigit() for row in below for cell in row) and total != 1:
        return True
    if _is_progression(numbers) and not any(map(_is_progression, body)):
        is_apart = min(numbers) > 4 * max((x for row in body for x in row), default=0)
        return len(numbers) >= 4 or is_apart
    return False


def _numbers_are_header(cells: list[str], below: list[list[str]], normalize: bool) -> bool | None:
    """Whether a first row of numbers names the points. None if it can be read two ways."""
    numbers, body = _numbers(cells), [_numbers(row) for row in below]
    if len(set(cells)) < len(cells) or not body:
        return False
    is_strategy = sum(numbers) == 1 and min(numbers) >= 0
    over_strategies = all(sum(row) == 1 for row in body)
    if _counts_points(cells):
        # 0,1 is a strategy too, and is written like those below if they have a bare 0 or 1.
        is_alike = cells == ["0", "1"] and over_strategies and any({"0", "1"} & set(row) for row in below)
        return None if is_alike else True
    if is_strategy:
        return False
    if len(numbers) > 1 and _is_unlike_the_body(cells, below, normalize):
        return True
    if any(len(cell) > 12 for cell in cells) and not _are_whole(numbers):  # floats that a program wrote
        is_rising = all(a < b for a, b in pairwise(numbers))
        could_be_a_grid = is_rising and len(numbers) > 2 and round(sum(numbers), 6) != 1
        return None if could_be_a_grid else False
    if not normalize and (min(numbers) < 0 or max(numbers) > 1):
        return True if over_strategies else None
    is_sorted = len(numbers) < 2 or _is_sorted(numbers)
    return None if is_sorted or over_strategies or _are_whole(numbers) else False


def _is_header(first: Row, below: list[Row], normalize: bool) -> bool | None:
    """Whether the table's first row names the points. None if it can be read two ways."""
    if titles.is_names(first.cells[0]) or any(map(titles.is_weight, first.cells)):
        return True
    below = below[:_SAMPLE]
    # A column with no number below has names or notes in any case, and so says nothing.
    columns = [
        j
        for j, cell in enumerate(first.cells)
        if is_number(cell)
        or not below
        or any(j < len(row.cells) and is_number(row.cells[j]) for row in below)
    ]
    cells = [first.cells[j] for j in columns]
    numeric = list(filter(is_number, cells))
    if not numeric:
        return True
    if not below:
        return 2 * len(numeric) < len(cells)
    if len(numeric) < len(cells):  # titles of both kinds, or numbers with a slip among them
        has_words = any(map(titles.is_word, cells))
        is_mostly_text = 2 * len(numeric) < len(cells)
        could_be_titles = _are_whole(_numbers(numeric)) and len(set(numeric)) == len(numeric)
        if is_mostly_text or (could_be_titles and (has_words or _counts_points(numeric))):
            return True
        # A slip is a mistyped number or a mark for a missing one. It is no plain word, and no `<5`.
        are_titles = all(
            is_number(x) or titles.is_bin(x) or (titles.is_word(x) and x.isalpha()) for x in cells
        )
        is_rising = all(a < b for a, b in pairwise(_numbers(numeric)))
        return True if (are_titles and is_rising) or titles.is_kind(cells[0]) else None
    if columns[0] > 0 and titles.follows(first.cells[0], below[0].cells[0]):  # run1 above run2
        return False
    if columns[0] > 0 and titles.is_kind(first.cells[0]) and len(set(cells)) == len(cells):
        return True
    width = max(len(row.cells) for row in below)
    if len(first.cells) < width and not is_number(below[0].cells[0]):  # no title over the names
        return True
    rows = [[row.cells[j] for j in columns if j < len(row.cells)] for row in below]
    return _numbers_are_header(cells, rows, normalize)


def _two_ways(row: Row, other: str) -> InputError:
    return InputError(
        f"row {row.line} could name the points or be {other}: say --header {row.line}, or --no-header "
        f"(in Python, header={row.line} or header=False)"
    )


def _find(rows: list[Row], comments: list[Row], header: bool | None, normalize: bool) -> Parts:
    start = _start(rows)
    first, *below = rows[start:]
    if header is None:
        header = _is_header(first, below, normalize)
        above = [row for row in comments if row.line < first.line][-1:]
        if above and len(above[0].cells) == len(first.cells) and is_number(first.cells[-1]):
            comment = above[0]
            if not header or titles.is_series(comment.cells):
                return Parts(comment, rows[start:])
            if all(map(is_number, first.cells)) and (normalize or has_total(first.cells, 1)):
                raise InputError(
                    f"row {comment.line} or row {first.line} could name the points: say which, as in "
                    f"--header {first.line} (in Python, header={first.line})"
                )
        if header is None:
            raise _two_ways(first, "a resource")
    if header:
        return Parts(first, below)
    for row in rows[:start]:
        if all(map(is_number, filter(None, row.cells))):
            raise InputError(f"row {row.line} has fewer numbers than the rows below: complete or delete it")
    return Parts(None, rows[start:])


def split_header(rows: list[Row], delimiter: str, header: int | bool | None, normalize: bool) -> Parts:
    """`header` is the header's row, or whether there is one, or None if the cells are to tell."""
    is_comment = [_is_comment(row) or (delimiter == " " and row.cells[0] == "#") for row in rows]
    comments = [_uncommented(row, delimiter) for row, marked in zip(rows, is_comment, strict=True) if marked]
    rows = [_uncommented(row, delimiter) for row, marked in zip(rows, is_comment, strict=True) if not marked]
    if not any(is_number(cell) for row in rows for cell in row.cells):
        raise InputError("there is no table here: give a header of points, and a row of numbers below it")
    if header is None or isinstance(header, bool):
        top, body = _find(rows, comments, header, normalize)
    else:
        top = next((row for row in (*rows, *comments) if row.line == header), None)
        if top is None:
            raise InputError(f"row {header} is empty, so it is no header: rows count from 1")
        body = [row for row in rows if row.line > header]
    if not body:
        raise InputError("there is no row below the header: add one for each resource")
    for row in comments:
        if row.line > body[0].line and len(row.cells) == len(body[0].cells) > 1 and is_number(row.cells[-1]):
            raise InputError(f"row {row.line} could be a comment or a resource: delete it, or its #")
    every_row = [top, *body] if top else body
    margin = min(next((j for j, cell in enumerate(row.cells) if cell), 0) for row in every_row)
    shifted = [Row(row.line, row.cells[margin:]) for row in every_row]
    return Parts(shifted[0], shifted[1:]) if top else Parts(None, shifted)
