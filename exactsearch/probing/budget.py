"""Puts variations on a claim to `verify`, within the time that its probe has."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from exactsearch.budget import Budget
from exactsearch.errors import NotationError
from exactsearch.notation.reader import read_claims
from exactsearch.notation.source import Source
from exactsearch.notation.tree import Claim, Statement
from exactsearch.verification import units
from exactsearch.verification.result import Result
from exactsearch.verification.scope import Options
from exactsearch.verification.session import verify_each

# Seconds. With less than this, `verify` could not even finish its first look.
LEAST = 0.3


@dataclass(frozen=True)
class ProbeBudget:
    """`options.timeout` is the time for the whole probe, and `time` is what remains of it.

    `is_proved` says that the claim itself is, so that only a proof shows it to hold with less.
    """

    claim: Claim
    options: Options
    context: Sequence[Statement]
    time: Budget
    report: Callable[[str], None]
    is_proved: bool = False

    @property
    def left(self) -> float:
        return self.time.left

    def portion(self, share: float) -> ProbeBudget:
        """A budget that ends when this share of the time that is left has gone."""
        return replace(self, time=self.time.share(share))

    def warm_up(self) -> None:
        if self.left > 0:
            engines = ["enumerate", "prove"]
            if self.claim.has_reals:
                engines.append("solve")
            units.warm_up(*engines, seconds=self.left)

    def read(self, text: str) -> Claim:
        """A variation stands where the claim does, and so may use the same earlier claims."""
        return replace(read_claims(Source(text))[0], place=self.claim.place)

    def verify(self, text: str, most: float, sizes: Mapping[str, tuple[int, int]] | None = None) -> Result:
        """`most` is the largest share of the whole probe's time that this may take."""
        try:
            claim = self.claim if text == self.claim.text else self.read(text)
        except NotationError as error:
            return Result(self.claim.name, "unknown", reason=f"the variation cannot be read: {error.problem}")
        self.warm_up()
        if self.left < min(LEAST, self.options.timeout / 10):
            return Result(claim.name, "unknown", claim=claim, reason="time ran out before it was tried")
        seconds = min(self.left, max(most * self.options.timeout, 3 * LEAST))
        options = replace(
            self.options, timeout=max(seconds, 1e-3), sizes={**self.options.sizes, **(sizes or {})}
        )
        (result,) = verify_each([claim], options, context=self.context)
        return result
