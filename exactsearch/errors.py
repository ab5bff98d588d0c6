"""The exceptions that the package raises on purpose."""

import unicodedata
from dataclasses import dataclass


class InputError(ValueError):
    """Bad input. The message names the place and the fix."""


class RunError(InputError):
    """A disk or a cluster failed during the work. The message is one line.

    It is an `InputError` so that one `except` covers every way in which a named place proves unusable.
    """


class Undefined(ArithmeticError):
    """An expression has no value, as 1/0 has none."""


class Undecided(ArithmeticError):
    """Two numbers agree to every digit that was tried, and no identity shows them equal."""


class TooLarge(Undecided):
    """A number or a set is beyond the stated limits, so it was not computed."""


def printable(text: str) -> str:
    """Users' text with control characters spelled out, so that it cannot drive a terminal."""
    return "".join(
        c.encode("unicode_escape").decode() if unicodedata.category(c) in ("Cc", "Cf", "Cs") else c
        for c in text
    )


@dataclass(frozen=True)
class Place:
    """A position in a source text. Lines and columns count from 1."""

    file: str
    line: int
    column: int
    text: str


class NotationError(InputError):
    """A fault in a text in the claim notation, shown with its line and a caret."""

    def __init__(self, problem: str, place: Place, fix: str) -> None:
        super().__init__(problem, place, fix)
        self.problem, self.place, self.fix = problem, place, fix

    def __str__(self) -> str:
        place = self.place
        start = max(0, place.column - 81)
        line = place.text.replace("\t", " ")
        before = printable(line[start : place.column - 1])
        return (
            f"{printable(place.file)}:{place.line}:{place.column}: {printable(self.problem)}\n"
            f"    {printable(line[start : start + 160])}\n"
            f"    {' ' * len(before)}^\n"
            f"fix: {printable(self.fix)}"
        )
