"""A sum of products of texts, and how much there is to read in it."""

from __future__ import annotations

import re
from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache

from exactsearch.export.forward.vocabulary import outline
from exactsearch.kernel.normalize.terms import Poly

_WORD = re.compile(r"\w+")
CHANGE_OF_BASE = 6  # in words, for each `ln` beside `ln(2)`, so that logs are in bits wherever they can be


@lru_cache(maxsize=4096)
def length(text: str) -> float:
    """Words and signs count alike however they are spelled, so that the choice of names changes nothing."""
    signs = sum(map(text.count, "+-*/^<>=")) / 2 + text.count("(") / 4
    mixed_logs = text.count("ln(") if "ln(2)" in text else 0
    return len(_WORD.findall(text)) + signs + CHANGE_OF_BASE * mixed_logs


def is_tight(text: str) -> bool:
    """Whether it can stand beside `^` or below a line as it is."""
    return not re.search(r"[^\w.()\[\]]", outline(text))


def tight(text: str) -> str:
    return text if is_tight(text) else f"({text})"


def _as_factor(text: str) -> str:
    """A power needs no brackets in a product."""
    return text if is_tight(outline(text).replace("^", "")) else f"({text})"


def _place(text: str) -> tuple[int, float]:
    """Constants and letters come first, then brackets, then functions, and logs and sums last."""
    if text.startswith(("ln(2)", "(")):
        return (0 if text == "ln(2)" else 2), length(text)
    if text.startswith(("ln(", "log2(", "sum(", "count(")):
        return 4, length(text)
    return (3 if "(" in text else 1), length(text)


@dataclass(frozen=True)
class Summand:
    """`coefficient` times the powers of some texts, if all the `guards` hold, and otherwise 0."""

    value: Poly
    coefficient: Fraction
    powers: tuple[tuple[str, int], ...] = ()
    guards: tuple[str, ...] = ()

    def __neg__(self) -> Summand:
        return replace(self, value=-self.value, coefficient=-self.coefficient)

    def __mul__(self, other: Summand) -> Summand:
        """Nothing cancels here, since `x/x` is not 1 where x is 0."""
        powers: dict[tuple[str, bool], int] = {}
        for text, exponent in self.powers + other.powers:
            powers[text, exponent > 0] = powers.get((text, exponent > 0), 0) + exponent
        kept = tuple((text, exponent) for (text, _), exponent in powers.items())
        guards = tuple(dict.fromkeys(self.guards + other.guards))
        return Summand(self.value * other.value, self.coefficient * other.coefficient, kept, guards)

    def cancelled(self, nonzero: Container[str]) -> Summand:
        """With these factors no longer both above the line and below it."""
        powers: dict[tuple[str, bool], int] = {}
        for text, exponent in self.powers:
            place = text, text in nonzero or exponent > 0
            powers[place] = powers.get(place, 0) + exponent
        return replace(self, powers=tuple((text, e) for (text, _), e in powers.items() if e))

    def magnitude(self, alone: bool = False) -> str:
        """The text without its sign. One that is `alone` needs no brackets."""
        size = abs(self.coefficient)
        if self.guards:
            return f"({replace(self, guards=()).magnitude(True)} if {' and '.join(self.guards)} else 0)"
        if size == 1 and [exponent for _, exponent in self.powers] == [1]:
            ((text, _),) = self.powers
            is_product = is_tight(re.sub(r"[*/^ ]", "", outline(text))) and " if " not in outline(text)
            return text if alone or is_product else f"({text})"
        above = [] if size.numerator == 1 else [str(size.numerator)]
        below = [] if size.denominator == 1 else [str(size.denominator)]
        for text, exponent in sorted(self.powers, key=lambda power: (_place(power[0]), power[0])):
            shown = _as_factor(text) if abs(exponent) == 1 else f"{tight(text)}^{abs(exponent)}"
            (above if exponent > 0 else below).append(shown)
        numerator = "*".join(above) or "1"
        if len(below) <= 1 or sum(text.startswith("(") for text in below) > 1:
            return "/".join(
                [numerator, *below]
            )  # the reciprocal of a product of sums has another normal form
        return f"{numerator}/({'*'.join(below)})"


def sum_text(summands: Sequence[Summand]) -> str:
    """The positive terms come first, and a constant last among those of its sign."""
    if not summands:
        return "0"
    first, *rest = sorted(summands, key=lambda x: (x.coefficient < 0, not x.value.atoms))
    text = first.magnitude(alone=not rest) if first.coefficient > 0 else f"-{first.magnitude()}"
    return text + "".join(f" {'-' if x.coefficient < 0 else '+'} {x.magnitude()}" for x in rest)
