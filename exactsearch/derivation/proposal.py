"""What a search hands back. Nothing in it is trusted until its claims are verified."""

from dataclasses import dataclass
from typing import Any

from exactsearch.derivation.result import Extremal, Outcome


class NoFormula(Exception):
    """The goal is beyond the methods here. The message says why."""


@dataclass(frozen=True)
class Formula:
    """`pickled` is the SymPy expression, which stays packed so that only a search need load SymPy."""

    text: str
    pickled: bytes


@dataclass(frozen=True)
class Case:
    """An extremal choice, or a family of them.

    Along a family the goal comes within a `distance` of the formula that tends to 0. If it is unbounded, it
    passes a `level` that tends to infinity.
    """

    extremal: Extremal
    distance: str | None = None
    level: str | None = None

    @property
    def is_family(self) -> bool:
        return self.extremal.parameter is not None


@dataclass(frozen=True)
class Proposal:
    """The first case whose condition holds applies; the last has none."""

    outcome: Outcome
    formula: Formula | None = None
    where: str | None = None
    cases: tuple[Case, ...] = ()

    @property
    def answer(self) -> Formula:
        if self.formula is None:
            raise NoFormula("the search gave no formula")
        return self.formula


Lessons = tuple[dict[str, Any], ...]
"""The points, written as witnesses are, at which earlier proposals failed."""
