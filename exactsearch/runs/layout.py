"""What each column of a table holds: a point, the resources' names, the weights, or something to leave out.

A column is read as its title and its cells show it to be. Where they leave it open, the rows' sums tell,
and where `normalize` leaves those free, the table is refused.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from itertools import pairwise

from exactsearch.errors import InputError
from exactsearch.runs import titles
from exactsearch.runs.cells import common_total, is_number, plain_value
from exactsearch.runs.header import Parts

_SAMPLE = 50  # rows whose sums are looked at


class _Role(Enum):
    POINT = auto()
    WEIGHT = auto()
    NOTES = auto()
    LABELS = auto()  # names or numbers of the rows
    LIKELY_LABELS = auto()  # unless the rows sum to 1 with it
    DOUBTFUL = auto()


@dataclass(frozen=True)
class Layout:
    """Columns are given by position. Without a header, a point's title is its number, from 0."""

    has_header: bool
    titles: list[str]
    points: list[int]
    names: int | None
    weight: int | None

    def column(self, j: int) -> str:
        is_titled = self.titles[j] and (self.has_header or j in self.points)
        return f"column {self.titles[j]!r}" if is_titled else f"column {j + 1}"

    def lines(self) -> list[str]:
        """What was decided, for the user to check."""
        points = [self.titles[j] for j in self.points]
        left_out = sorted(set(range(len(self.titles))) - {*self.points, self.names, self.weight})
        lines = [
            "header: " + ("names the points" if self.has_header else "none, so the points are numbered"),
            "points: " + ", ".join(points if len(points) <= 12 else [*points[:6], "...", *points[-2:]]),
            "names: " + ("none" if self.names is None else self.column(self.names)),
            "weights: " + ("all alike" if self.weight is None else self.column(self.weight)),
        ]
        if left_out:
            lines.append("left out: " + ", ".join(map(self.column, left_out)))
        return lines


def _holds_words(cells: Sequence[str]) -> bool:
    """A point's column with a slip in it must not pass for one of words."""
    return not any(map(is_number, cells)) and any(map(titles.is_word, cells))


def _whole_numbers(cells: Sequence[str]) -> list[int] | None:
    """None unless the cells are different whole numbers, as the numbers of rows are."""
    if len(set(cells)) < len(cells):
        return None
    numbers = []
    for x in map(plain_value, cells):
        if x is None or x.denominator > 1:
            return None
        numbers.append(int(x))
    return numbers


def _counts_rows(numbers: list[int], *, leading: bool) -> bool:
    """Whether different numbers could number the rows. Less shows it at the left, where such columns go."""
    steps = {b - a for a, b in pairwise(numbers)}
    if steps == {1} and numbers[0] in (0, 1):
        return len(numbers) >= (2 if leading else 3)
    if len(steps) == 1 and (step := steps.pop()) > 0:
        if leading and step % 50 == 0 and numbers[0] in (0, step):
            return True
        is_usual = step == 1 or step % 5 == 0 or numbers[0] in (0, step)
        return len(numbers) >= ((3 if is_usual else 4) if leading else 5)
    is_shuffled = max(numbers) - min(numbers) == len(numbers) - 1
    return (is_shuffled or numbers == sorted(numbers)) and len(numbers) >= (4 if leading else 8)


class _Columns:
    def __init__(self, parts: Parts, names: bool | None, normalize: bool) -> None:
        self.header, self.body = parts
        self.names, self.normalize = names, normalize
        self.titles = list(self.header.cells) if self.header else [""] * len(self.body[0].cells)
        has_spare_cell = all(len(row.cells) == len(self.titles) + 1 for row in self.body)
        if has_spare_cell and (names or _holds_words(self.cells(0))):  # R puts no title over its row names
            self.titles.insert(0, "")

    def cells(self, j: int) -> list[str]:
        return [row.cells[j] if j < len(row.cells) else "" for row in self.body]

    def _role(self, j: int, *, leading: bool) -> _Role:
        """`leading` says that no point comes before this column."""
        title, cells = self.titles[j], self.cells(j)
        if j == 0 and self.names:
            return _Role.LABELS
        if titles.is_weight(title):
            return _Role.WEIGHT
        if titles.is_notes(title) and not any(map(is_number, cells)):
            return _Role.NOTES
        if j == 0 and self.names is False:
            return _Role.POINT
        is_titled = self.header is not None and titles.is_names(title) and (leading or title != "")
        is_everyday = titles.may_be_names(title)
        if _holds_words(cells):
            return _Role.LABELS if leading or is_titled or is_everyday or not self.header else _Role.POINT
        if is_titled and (j == 0 or not any(map(is_number, cells))):
            return _Role.LABELS
        if is_titled:
            return _Role.LIKELY_LABELS if leading and _whole_numbers(cells) else _Role.DOUBTFUL
        if is_everyday and leading and not all(map(is_number, cells)):
            return _Role.LABELS
        return self._role_of_numbers(j, cells, leading=leading)

    def _role_of_numbers(self, j: int, cells: list[str], *, leading: bool) -> _Role:
        title, numbers = self.titles[j], _whole_numbers(cells)
        counts_rows = numbers is not None and _counts_rows(numbers, leading=leading)
        if not (leading or counts_rows or titles.is_counter(title) or titles.may_be_names(title)):
            return _Role.POINT
        columns = self._other_numbers(j, leading=leading)
        others = [self.titles[i] for i in columns]
        has_fractions = any(x and x.denominator > 1 for x in map(plain_value, cells))
        if titles.may_be_names(title) and leading:
            if has_fractions and j > 0:
                return _Role.POINT
            return _Role.LIKELY_LABELS if self._shows_labels(j, columns) else _Role.DOUBTFUL
        is_needed = len(others) < 2 and not titles.is_counter(title)  # for there to be a choice of points
        if self.header and (is_needed or titles.belongs_with(title, others)):
            return _Role.POINT
        # Numbers of rows go at an edge of the table, and so need more than a title to be seen among points.
        is_inside = not leading and any(i > j for i in columns) and not titles.are_alike(others)
        if titles.is_counter(title) and (counts_rows or not is_inside):
            return _Role.POINT if has_fractions and not titles.is_clock(title) else _Role.DOUBTFUL
        if numbers is None or self._is_in_series(j) or not (self.header or leading):
            return _Role.POINT
        if counts_rows or (titles.may_be_names(title) and not is_inside):
            return _Role.DOUBTFUL
        if not leading:
            return _Role.POINT
        is_odd_one = titles.are_alike(others) or titles.is_counting_letter(title)
        is_apart = self._stands_apart(j, others) or self._has_fractions_after(j)
        if (is_apart and len(cells) > 1) or (is_odd_one and self.normalize and numbers == sorted(numbers)):
            return _Role.DOUBTFUL
        return _Role.DOUBTFUL if self._spoils_the_sums(j, columns) else _Role.POINT

    def _shows_labels(self, j: int, columns: list[int]) -> bool:
        """Whether more than its title says that a column such as `run` numbers the rows."""
        cells, others = self.cells(j), [self.titles[i] for i in columns]
        if len(cells) > 1 and titles.is_series(cells) and cells[0] in ("0", "1"):
            return True
        if not self.normalize and set(cells) != {"0"}:  # the sums will tell
            return True
        numbers = _whole_numbers(cells)
        if numbers is None:
            return False
        counts_up = len(cells) >= 3 and titles.is_series(cells)
        if counts_up or self._stands_apart(j, others) or titles.are_alike(others):
            return True
        greatest = max((plain_value(cell) or 0 for row in self._rows(columns) for cell in row), default=0)
        return self._spoils_the_sums(j, columns) or max(numbers) > max(10 * greatest, 10)

    def _stands_apart(self, j: int, others: list[str]) -> bool:
        return titles.is_series(others) and not titles.is_series([self.titles[j], *others])

    def _spoils_the_sums(self, j: int, columns: list[int]) -> bool:
        """Whether the rows have one total without this column, and not with it."""
        return (
            common_total(self._rows(columns)) is not None and common_total(self._rows([j, *columns])) is None
        )

    @cached_property
    def _numeric(self) -> list[int]:
        """The columns that could be points."""
        first = self.body[0].cells
        named = (j for j, title in enumerate(self.titles) if not titles.is_weight(title))
        return [j for j in named if j < len(first) and is_number(first[j])]

    def _other_numbers(self, j: int, *, leading: bool) -> list[int]:
        """Those before a leading column are no points."""
        return [i for i in self._numeric if i > j or (i < j and not leading)]

    def _rows(self, columns: list[int]) -> list[list[str]]:
        return [[row.cells[j] for j in columns if j < len(row.cells)] for row in self.body[:_SAMPLE]]

    def _is_in_series(self, j: int) -> bool:
        pairs = pairwise(self.titles[max(j - 1, 0) : j + 2])
        return any(titles.is_series(pair) for pair in pairs)

    def _has_fractions_after(self, j: int) -> bool:
        rows = (map(plain_value, row.cells[j + 1 :]) for row in self.body[:_SAMPLE])
        return all(any(x and x.denominator > 1 for x in row) for row in rows)

    def _sums_show_points(self, roles: list[_Role], open_columns: list[int]) -> bool:
        """Whether the rows come to 1 with these columns, or to one total, as counts of equal samples do."""
        columns = [j for j, role in enumerate(roles) if role is _Role.POINT] + open_columns
        rows = self._rows(columns)
        sums = {sum(filter(None, map(plain_value, cells))) for cells in rows}
        if not self.normalize:
            return sums == {1}
        if len(sums) == 1 and all(len(set(self.cells(j))) > 2 for j in open_columns):
            return True
        total, rest = common_total(rows), self._rows(columns[: -len(open_columns)])
        return total is not None and common_total(rest) is None and (total == 1 or len(rows) > 1)

    def roles(self) -> list[_Role]:
        """The role of each column, with none left open."""
        roles: list[_Role] = []
        for j in range(len(self.titles)):
            roles.append(self._role(j, leading=_Role.POINT not in roles))
        open_columns = [j for j, role in enumerate(roles) if role in (_Role.LIKELY_LABELS, _Role.DOUBTFUL)]
        if not open_columns:
            return roles
        are_points = self._sums_show_points(roles, open_columns)
        first, *later = open_columns
        if (
            later
            and not are_points
            and roles[first] is _Role.LIKELY_LABELS
            and any(map(plain_value, self.cells(first)))
        ):
            roles[first], open_columns = _Role.LABELS, later  # as in `seed,run,walk,rest`
            are_points = self._sums_show_points(roles, open_columns)
        for j in open_columns:
            adds_nothing = not any(map(plain_value, self.cells(j)))  # so the sums cannot tell
            if are_points and not adds_nothing:
                roles[j] = _Role.POINT
            elif roles[j] is _Role.LIKELY_LABELS and not (adds_nothing and len(self.body) > 1):
                roles[j] = _Role.LABELS
            elif self.normalize or adds_nothing:
                raise self._two_ways(j, roles)
            else:
                roles[j] = _Role.POINT  # and the sum of a row will say what is wrong
        return roles

    def _two_ways(self, j: int, roles: list[_Role]) -> InputError:
        column = f"the column {self.titles[j]!r}" if self.titles[j] else f"column {j + 1}"
        if j == 0:
            fix = "say --no-names or --names (in Python, names=False or names=True)"
        elif self.header:
            sure = [title for title, role in zip(self.titles, roles, strict=True) if role is _Role.POINT]
            example = ",".join(sure) if len(sure) <= 4 else f"{sure[0]}..{sure[-1]}"
            fix = f"list the points, as in --points {example or self.titles[j]} (in Python, points=)"
        else:
            fix = "give the table a header, and list the points with --points"
        return InputError(f"{column} could be a point, or name or number the rows: {fix}")

    def roles_given(self, points: str | Sequence[str]) -> list[_Role]:
        """The roles, where the user lists the points."""
        if not self.header:
            raise InputError("--points names columns by their titles: give the table a header")
        listed = set(titles.positions(points, self.titles, "the point"))
        if self.names and 0 in listed:
            raise InputError("the first column cannot be a point and name the rows: leave out --names")
        chosen = {self.titles[j] for j in listed}
        roles = []
        for j, title in enumerate(self.titles):
            role = _Role.POINT if title in chosen else self._role(j, leading=j < min(listed, default=0))
            is_kept = title in chosen or role in (_Role.WEIGHT, _Role.LABELS)
            roles.append(role if is_kept else _Role.NOTES)
        return roles


def _require_titles(layout: Layout, weights: int, where: str, *, listed: bool) -> None:
    for j in layout.points:
        title = layout.titles[j]
        if not title:
            raise InputError(f"{where}: column {j + 1} has no name: name its point, or delete it")
        if titles.is_sum(title) and not listed:
            raise InputError(
                f"{where}: the column {title!r} would count as a point: delete it, or list the points "
                "with --points"
            )
    repeated = [name for name, count in Counter(layout.titles[j] for j in layout.points).items() if count > 1]
    if repeated or weights > 1:
        raise InputError(f"{where}: two columns are named {(repeated or ['weight'])[0]!r}: rename one")
    if not layout.points:
        raise InputError(f"{where}: it names no point: give a column for each, with commas between them")


def find_layout(
    parts: Parts, *, names: bool | None, points: str | Sequence[str] | None, normalize: bool
) -> Layout:
    columns = _Columns(parts, names, normalize)
    roles = columns.roles() if points is None else columns.roles_given(points)
    by_role = {role: [j for j in range(len(roles)) if roles[j] is role] for role in _Role}
    labels, weights = by_role[_Role.LABELS], by_role[_Role.WEIGHT]
    if names is None:  # words make better names than the numbers of the rows
        labels = [j for j in labels if _holds_words(columns.cells(j))] or labels
    if not parts.header:
        for number, j in enumerate(by_role[_Role.POINT]):
            columns.titles[j] = str(number)
    layout = Layout(
        has_header=parts.header is not None,
        titles=columns.titles,
        points=by_role[_Role.POINT],
        names=labels[0] if labels else None,
        weight=weights[0] if weights else None,
    )
    where = f"row {parts.header.line}, the header" if parts.header else f"row {parts.body[0].line}"
    _require_titles(layout, len(weights), where, listed=points is not None)
    return layout
