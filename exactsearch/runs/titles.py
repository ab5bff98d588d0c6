"""What the title of a column, or a row of titles, says about a table."""

import csv
import re
import unicodedata
from collections.abc import Sequence
from difflib import get_close_matches
from itertools import pairwise

from exactsearch.errors import InputError, printable
from exactsearch.exact.space import brief
from exactsearch.runs.cells import is_number

_ID = r"(?:[ _.-]?(?:name|id|index|number|num|no\.?|nr\.?|#))"
_NAMES = re.compile(
    rf"|#|unnamed: [0-9.]+|level_[0-9]+|\.\.\.[0-9]+|(?:resource|data ?set|problem|instance)s?{_ID}?"
    rf"|(?:name|id|index){_ID}?|(?:task|run|seed|trial|row)s?{_ID}"
)
_EVERYDAY_NAMES = re.compile("(?:task|run|seed|trial|row)s?")
_COUNTERS = re.compile(
    r"(?:episode|epoch|step|iter|iteration|fold|round|rep|repeat|repetition|replicate|generation|sample"
    rf"|subject|participant|experiment|case|batch|year|time|idx|number|num|no\.|nr\.?)s?{_ID}?|.+[ _.-]id"
)
_CLOCKS = re.compile("(?:time|epoch|year)s?")  # the counters that need not be whole
_KINDS = re.compile(
    r"(?:algorithm|algo|alg|method|model|learner|classifier|optimi[sz]er|solver|agent|strategy|policy|function"
    rf"|benchmark|condition|group|label|setting|config|configuration|variant)s?{_ID}?"
)
_COUNTING_LETTERS = (*"ijknt", "X", "N", "T")  # R puts X over an index that it has read back
_LEFT_OVER = re.compile("none|others?|rest|else|unknown")
_BIN = re.compile(r"[<>≤≥]=? ?[0-9.]+|[0-9.]+\+|[0-9.]+ ?[-–] ?[0-9.]+")
_NOTES = re.compile("(?:note|remark|comment|description)s?")
_WORD = re.compile(r"(?!(?:n/?a|nan|null|none|inf)$)[^\W\d]", re.IGNORECASE)
_NUMBERED = re.compile(r"(\D*)([0-9]{1,9})(\D*)")
_COMPARED = 50  # titles
_SUMS = ("total", "totals", "grand total", "sum")


def key(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).casefold().split())


def is_word(cell: str) -> bool:
    """Whether it begins with a letter, and is no mark of a missing number."""
    return bool(_WORD.match(cell))


def is_names(title: str) -> bool:
    """Such as `resource`, `id`, or what pandas and R put over an index."""
    return bool(_NAMES.fullmatch(key(title)))


def may_be_names(title: str) -> bool:
    """Such as `run`, which is a point in `run,walk,rest`."""
    return bool(_EVERYDAY_NAMES.fullmatch(key(title)))


def is_counter(title: str) -> bool:
    return bool(_COUNTERS.fullmatch(key(title)))


def is_clock(title: str) -> bool:
    return bool(_CLOCKS.fullmatch(key(title)))


def is_kind(title: str) -> bool:
    """Such as `algorithm`, which heads a column of names and is no name itself."""
    return bool(_KINDS.fullmatch(key(title))) or may_be_names(title) or is_counter(title)


def is_counting_letter(title: str) -> bool:
    return title in _COUNTING_LETTERS


def is_bin(title: str) -> bool:
    """Such as `<5`, `5-9` or `10+`."""
    return bool(_BIN.fullmatch(title))


def is_left_over(title: str) -> bool:
    """Such as `other`, the point that stands for all the rest."""
    return bool(_LEFT_OVER.fullmatch(key(title)))


def _shape(title: str) -> str | None:
    """What titles that were made in one way share: x1 with x7, p_cat with p_dog, 10 with 0.5, u with d."""
    if is_number(title) or is_bin(title):
        return "a number"
    if len(title) == 1:
        return "a letter"
    if prefixed := re.fullmatch(r"(.+?[_=:(\[]).+", title):
        return prefixed[1]
    numbered = re.sub(r"[0-9]+(?:\.[0-9]+)?", "#", title)
    return None if numbered == title else numbered


def are_alike(titles: Sequence[str]) -> bool:
    shape = _shape(titles[0]) if len(titles) > 1 else None
    return shape is not None and all(_shape(title) == shape for title in titles[1:_COMPARED])


def belongs_with(title: str, others: Sequence[str]) -> bool:
    """Whether a title is of the kind that the points' are. No column of row numbers is headed by a number."""
    return (
        is_number(title)
        or is_left_over(title)
        or (are_alike([title, *others]) and not is_counting_letter(title))
    )


def is_notes(title: str) -> bool:
    return bool(_NOTES.fullmatch(key(title)))


def is_weight(title: str) -> bool:
    return key(title) in ("weight", "weights")


def is_sum(title: str) -> bool:
    return key(title) in _SUMS


def is_summary(name: str) -> bool:
    return key(name) in (*_SUMS, "mean", "average")


def follows(first: str, second: str) -> bool:
    """As b follows a, 1 follows 0, and x10 follows x9."""
    before, after = _NUMBERED.fullmatch(first), _NUMBERED.fullmatch(second)
    if before and after:
        return before.group(1, 3) == after.group(1, 3) and int(after[2]) == int(before[2]) + 1
    return len(first) == len(second) == 1 and first.isalpha() and ord(second) == ord(first) + 1


def is_series(titles: Sequence[str]) -> bool:
    """Such as a, b, c or 0, 1, 2, or bit strings such as 00, 01, 10."""
    if len(titles) < 2 or len(set(titles)) < len(titles):
        return False
    are_bits = all(re.fullmatch("[01]{2,}", x) for x in titles) and any(x.startswith("0") for x in titles)
    return are_bits or all(follows(a, b) for a, b in pairwise(titles))


def _position(name: str, titles: Sequence[str], what: str) -> int:
    """Letter case counts only where it tells two titles apart."""
    if name in titles:
        return titles.index(name)
    matches = [title for title in titles if key(title) == key(name)]
    if len(matches) != 1:
        close = matches or get_close_matches(name, titles, 1)
        fix = f"did you mean {' or '.join(map(repr, close))}?" if close else f"choose from {brief(titles)}"
        raise InputError(printable(f"{what} {name!r} is no column of the table: {fix}"))
    return titles.index(matches[0])


def positions(listed: str | Sequence[str], titles: Sequence[str], what: str) -> list[int]:
    """The columns that a list such as `a,b` names. In it, `a..c` stands for all those from a to c."""
    if not isinstance(listed, str):
        names = [str(name) for name in listed]
    elif listed in titles:
        names = [listed]
    else:
        names = next(csv.reader([" ".join(listed.split())], skipinitialspace=True), [])
    chosen: set[int] = set()
    for name in filter(None, map(str.strip, names)):
        is_range = ".." in name and key(name) not in map(key, titles)
        ends = [_position(end.strip(), titles, what) for end in (name.split("..", 1) if is_range else [name])]
        chosen.update(range(min(ends), max(ends) + 1))
    return sorted(chosen)
