"""Source texts: decoding a file, and pointing at a place in it."""

import codecs
import os
import re
import unicodedata
from bisect import bisect_right
from pathlib import Path

from exactsearch.errors import InputError, NotationError, Place, printable

MAX_BYTES = 1_000_000

_MARKS = [
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
]
# What typesetting does to plain letters: ligatures, mathematical italics, the micro sign.
_TYPESET = [*range(0xFB00, 0xFB07), *range(0x1D434, 0x1D468), *range(0x1D6E2, 0x1D71C), 0x210E, 0xB5]
_PLAIN = {code: unicodedata.normalize("NFKC", chr(code)) for code in _TYPESET} | dict.fromkeys(
    map(ord, "\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff\x1a"), ""
)


class Source:
    """A text with plain line ends and letters, and no invisible characters."""

    def __init__(self, text: str, file: str = "<text>") -> None:
        self.file = file
        if len(text) > MAX_BYTES:
            raise _too_long(file)
        plain = unicodedata.normalize("NFC", text.translate(_PLAIN))
        self.text = re.sub("\r\n|[\r\x85\u2028\u2029]", "\n", plain)
        self.line_starts = [0] + [match.end() for match in re.finditer("\n", self.text)]

    def line_end(self, offset: int) -> int:
        end = self.text.find("\n", offset)
        return len(self.text) if end < 0 else end

    def place(self, offset: int) -> Place:
        line = bisect_right(self.line_starts, offset)
        start = self.line_starts[line - 1]
        return Place(self.file, line, offset - start + 1, self.text[start : self.line_end(start)])

    def error(self, offset: int, problem: str, fix: str) -> NotationError:
        return NotationError(problem, self.place(offset), fix)


def _too_long(file: str) -> NotationError:
    problem = f"the file is longer than the limit of {MAX_BYTES:,} bytes"
    return NotationError(problem, Place(file, 1, 1, ""), "split it into several files")


def decode(data: bytes) -> str:
    """UTF-8, UTF-16 or UTF-32 with or without a mark, or else the Western code page of Windows."""
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return data.decode(encoding)
    if data.count(0) > len(data) // 4:
        return data.decode("utf-16-le" if data[1::2].count(0) > data[::2].count(0) else "utf-16-be")
    try:
        return data.decode()
    except UnicodeDecodeError:
        # A damaged UTF-8 file must not be read as other symbols.
        if re.search(rb"[\xc2\xc3\xce\xcf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}", data):
            raise
        return data.decode("cp1252")


def read_source(path: str | os.PathLike[str]) -> Source:
    file = os.fspath(path)
    try:
        with Path(file).open("rb") as stream:
            data = stream.read(MAX_BYTES + 1)
    except (OSError, ValueError) as error:
        if isinstance(error, IsADirectoryError):
            fix = f"name the files in it, as in {os.path.join(file, '*.claims')}"
        else:
            fix = "check the path; a claim file usually ends in .claims"
        why = getattr(error, "strerror", None) or "it is not a path"
        raise InputError(f"{printable(file)}: cannot read the file: {why}\nfix: {printable(fix)}") from None
    if len(data) > MAX_BYTES:
        raise _too_long(file)
    try:
        return Source(decode(data), file)
    except UnicodeDecodeError as error:
        readable = Source(data[: error.start].decode(errors="replace"), file)
        raise readable.error(len(readable.text), "this is not readable text", "save it as UTF-8") from None
