"""What a search for a proof comes to."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, TypeAlias

from exactsearch.notation.tree import Claim

MAX_SHOWN = 300

Proof: TypeAlias = dict[str, Any]


@dataclass(eq=False)
class Lemma:
    """A claim with no `proof` yet may be tried in a search, and is proved only if the search needs it."""

    claim: Claim
    proof: Proof | None = None
    has_failed: bool = False


@dataclass(frozen=True)
class Failure:
    """Why there is no proof, and the `goal` that was left, if the search got as far as one.

    Of a written proof, `steps` are the lines that were left, and `goal` belongs to the first. `line`
    names the line of the claim that the goal comes from, as the kernel does.
    """

    why: str
    goal: str | None = None
    steps: tuple[str, ...] = ()
    line: str | None = None

    @property
    def remark(self) -> str:
        """For the end of a sentence that says that there is no proof."""
        remark = f": {self.why}"
        if self.steps:
            remark += f", at `{_short(self.steps[0])}`"
        if self.goal is not None and not (self.steps and self.goal in self.steps[0]):
            remark += f", at the goal {_short(self.goal)}"
        return remark + "".join(f"; also left: `{_short(step)}`" for step in self.steps[1:])


def _short(text: str) -> str:
    return text if len(text) <= MAX_SHOWN else f"{text[:MAX_SHOWN]}..."
