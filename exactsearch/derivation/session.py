"""Proposes a formula, puts it to `verify`, and learns from a refutation."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from exactsearch.derivation import claims, searches
from exactsearch.derivation.proposal import Lessons, NoFormula, Proposal
from exactsearch.derivation.result import Derived, DerivedResults, Value
from exactsearch.errors import InputError, NotationError, Undecided, Undefined, printable
from exactsearch.kernel.cases import judge
from exactsearch.kernel.evaluator import Evaluator
from exactsearch.kernel.witness import read_point, value_text
from exactsearch.notation.selection import statements_in
from exactsearch.notation.tree import INT, Claim, Derivation, Statement
from exactsearch.verification import workers
from exactsearch.verification.result import POSITIVE, Result, scope_text
from exactsearch.verification.scope import Options, read_sizes
from exactsearch.verification.session import verify_each

ROUNDS = 4
# Shares of a block's time: the most for one search, and for verifying one proposal.
SEARCHING, VERIFYING = 0.7, 0.45
_FAILED = ("refuted", "undefined")


def weakest(results: Sequence[Result]) -> str:
    """A supporting claim that is not positive, a vacuous one included, establishes nothing."""
    verdicts = [result.verdict for result in results]
    return min(verdicts, key=POSITIVE.index) if verdicts and set(verdicts) <= set(POSITIVE) else "unknown"


class _Attempt:
    def __init__(self, derivation: Derivation, options: Options) -> None:
        self.derivation, self.options = derivation, options
        self.deadline = time.monotonic() + 0.93 * options.timeout
        self.nothing = Derived(derivation.name, "unknown", "none", derivation)

    @property
    def left(self) -> float:
        return self.deadline - time.monotonic()

    def search(self, function: Any, *arguments: Any) -> Any:
        seconds = min(self.left, SEARCHING * self.options.timeout)
        try:
            if seconds <= 0:
                raise workers.WorkerLost(late=True)
            return workers.call(function, self.derivation.text, *arguments, seconds, seconds=seconds)
        except workers.WorkerLost as lost:
            raise NoFormula("time ran out" if lost.late else str(lost)) from None

    def check(self, claim: Claim, seconds: float, method: str | None = None) -> Result:
        if seconds <= 0:
            return Result(claim.name, "unknown", reason="time ran out", claim=claim)
        names = {given.name for given in claim.givens}
        sizes = {name: ends for name, ends in self.options.sizes.items() if name in names}
        options = replace(self.options, timeout=seconds, sizes=sizes, method=method or self.options.method)
        (result,) = verify_each([claim], options)
        return result

    def verify(self, supporting: Sequence[Claim]) -> list[Result]:
        """It stops at the first claim that fails."""
        stop = min(self.deadline, time.monotonic() + VERIFYING * self.options.timeout)
        results: list[Result] = []
        for done, claim in enumerate(supporting):
            results.append(self.check(claim, (stop - time.monotonic()) / (len(supporting) - done)))
            if results[-1].verdict in _FAILED:
                return results
        # A fruitless search for a proof may have used up a claim's share, so what is left goes to one engine.
        for method in (
            ("solve", "enumerate") if self.options.method == "auto" and not self.options.grid else ()
        ):
            for i in (i for i, result in enumerate(results) if result.verdict == "unknown"):
                again = self.check(
                    supporting[i], min(self.left / 2, VERIFYING * self.options.timeout / 3), method
                )
                if again.verdict in _FAILED:
                    return [again]
                results[i] = results[i] if again.verdict == "unknown" else again
        return results

    def run(self) -> Derived:
        lessons: Lessons = ()
        failed: list[Proposal] = []
        reason = "each formula that was found is false"
        try:
            while len(failed) < ROUNDS and (proposal := self.search(searches.propose, lessons)) not in failed:
                infeasible = proposal.outcome == "infeasible"
                results = self.verify(self.claims(proposal))
                last = results[-1]
                if last.verdict not in _FAILED:
                    return self.infeasible(last) if infeasible else self.accepted(proposal, results)
                if self.is_undefined(last):
                    return self.undefined(last)
                reason = "no extremal case was found" if infeasible else reason
                failed.append(proposal)
                lessons += (last.witness or {},)
        except NoFormula as problem:
            reason = str(problem)
        return self.without_formula(reason)

    def without_formula(self, reason: str) -> Derived:
        """A search also fails if the block is undefined somewhere, and that is then the better answer."""
        if self.left > 0.2:
            with suppress(NoFormula, NotationError):
                result = self.check(claims.definedness(self.derivation), min(self.left, 0.6), "enumerate")
                if self.is_undefined(result):
                    return self.undefined(result)
        return replace(self.nothing, reason=reason)

    def undefined(self, result: Result) -> Derived:
        reason = "the goal or an assumption has no value at a point that is reached"
        return replace(self.nothing, verdict="undefined", support=(result,), reason=reason)

    def claims(self, proposal: Proposal) -> list[Claim]:
        try:
            if proposal.outcome == "infeasible":
                return [claims.feasibility(self.derivation)]
            return claims.supporting(self.derivation, proposal)
        except NotationError as error:
            raise NoFormula(f"a formula was found, but cannot be written here: {error.problem}") from None

    def infeasible(self, result: Result) -> Derived:
        if result.verdict != "vacuous":
            raise NoFormula("no case that meets the assumptions was found: the goal may be infeasible")
        reason = "the goal is infeasible: no values meet the assumptions"
        reason += f" at {scope_text(result.scope)}" if result.scope else ""
        return replace(
            self.nothing, verdict="vacuous", outcome="infeasible", support=(result,), reason=reason
        )

    def accepted(self, proposal: Proposal, results: list[Result]) -> Derived:
        assert proposal.formula is not None
        if results[0].verdict == "vacuous":
            return self.infeasible(results[0])
        verdict = weakest(results)
        notes = ["the goal is unbounded"] * (proposal.outcome == "unbounded")
        notes += ["this is only a conjecture: `verify` neither confirmed nor refuted it"] * (
            verdict == "unknown"
        )
        return replace(
            self.nothing,
            verdict=verdict,
            outcome=proposal.outcome,
            formula=proposal.formula.text,
            latex=proposal.formula.latex,
            where=proposal.where,
            extremal=tuple(case.extremal for case in proposal.cases),
            support=tuple(results),
            reason="; ".join(notes) or None,
            _pickled=proposal.formula.pickled,
        )

    def is_undefined(self, result: Result) -> bool:
        """Whether the block itself, and not the proposal, has no value at this witness."""
        derivation, witness = self.derivation, result.witness or {}
        if result.verdict != "undefined" or witness.keys() - {given.name for given in derivation.givens}:
            return False
        try:
            found = judge(derivation, read_point(derivation, witness), self.deadline)
            if found.status == "holds":
                Evaluator(found.point, self.deadline)(derivation.expr)
        except Undefined:
            return True
        except Undecided:
            return False
        return found.status == "undefined"

    def values(self) -> Iterator[Value]:
        """The answers at small sizes. An extreme is exact only if it is derived and verified there."""
        rows: list[Value] = self.search(searches.tabulate)
        for done, row in enumerate(rows):
            share = self.left / min(3, len(rows) - done)
            if row.verdict is None and row.at and share > 0.5:
                point = read_point(self.derivation, row.at)
                block = claims.fixed_at(self.derivation, {x: value_text(point[x]) for x in point})
                method = (
                    "solve"
                    if self.options.method == "auto" and not self.options.grid
                    else self.options.method
                )
                found = _Attempt(block, replace(self.options, timeout=share, method=method, sizes={})).run()
                if found.formula is not None and found.verdict in POSITIVE:
                    row = Value(row.at, found.formula, found.verdict)
            yield row


def derive_each(derivations: Sequence[Derivation], options: Options) -> Iterator[Derived]:
    integers = {given.name for block in derivations for given in block.givens if given.type == INT}
    for name in options.sizes.keys() - integers:
        fix = f"use one of {', '.join(sorted(integers))}" if integers else "drop the size"
        raise InputError(printable(f"no derivation has an integer `given` named {name}") + f"\nfix: {fix}")
    for derivation in derivations:
        attempt = _Attempt(derivation, options)
        result = attempt.run()
        if result.outcome == "none" and result.verdict == "unknown" and derivation.goal != "solve":
            with suppress(NoFormula, NotationError):
                result = replace(result, values=tuple(attempt.values()))
        yield result


def derivations_among(statements: Sequence[Statement]) -> list[Derivation]:
    return [statement for statement in statements if isinstance(statement, Derivation)]


def derive(
    source: str | os.PathLike[str] | None = None,
    *,
    name: str | None = None,
    max_size: int | None = None,
    size: Mapping[str, int | tuple[int, int] | range] | None = None,
    grid: int | None = None,
    method: str | None = None,
    timeout: float = 10,
) -> DerivedResults:
    """Work the `derive` blocks of a text, of a file, of one catalogue entry, or of the whole catalogue.

    `name` chooses one block, and `timeout` is the time for each. The other options say how far each formula
    is verified, as they do in `verify`.
    """
    if source is not None and not isinstance(source, str | os.PathLike):
        raise InputError(f"give the text of a derivation or the path of a file, not {type(source).__name__}")
    options = Options(max_size, read_sizes(size or {}), grid, method, timeout)
    chosen, _ = statements_in([] if source is None else [source], [name] if name else [])
    return DerivedResults(derive_each(derivations_among(chosen), options))
