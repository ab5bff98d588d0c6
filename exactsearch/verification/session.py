"""Verifies claims one after another: the entry point of this layer."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from difflib import get_close_matches
from functools import partial
from typing import Any

from exactsearch.errors import InputError, RunError, printable
from exactsearch.notation.selection import claims_among, statements_in
from exactsearch.notation.tree import INT, Claim, Statement
from exactsearch.verification.checkpoint import Checkpoint, Ledger, digest
from exactsearch.verification.lanes import Search
from exactsearch.verification.point import evaluate_at
from exactsearch.verification.pools import Pool
from exactsearch.verification.result import Result, Results
from exactsearch.verification.schedule import Schedule
from exactsearch.verification.scope import Ladder, Options, read_sizes

Path = str | os.PathLike[str]


def lemmas_of(claim: Claim, context: Sequence[Statement]) -> tuple[Claim, ...]:
    """The earlier claims that the hints name, each after those that its own hints name."""
    if not claim.hints:
        return ()
    from exactsearch.kernel.proof import fact_names

    earlier = {
        other.name: other
        for other in context
        if isinstance(other, Claim)
        and other.place.file == claim.place.file
        and other.place.line < claim.place.line
    }
    needed: dict[str, Claim] = {}
    waiting = [claim]
    while waiting:
        user = waiting.pop()
        for hint in (name for line in user.block.lines if line.word == "using" for name in line.names):
            lemma = earlier.get(hint.value)
            if lemma is not None and lemma.place.line < user.place.line:
                waiting += [lemma] * (lemma.name not in needed)
                needed[lemma.name] = lemma
            elif hint.value not in fact_names():
                close = get_close_matches(hint.value, [*fact_names(), *earlier], 1)
                fix = f"did you mean `{close[0]}`?" if close else f"the facts are {', '.join(fact_names())}"
                raise hint.error(f"`{hint.value}` is neither a fact nor an earlier claim of this file", fix)
    return tuple(sorted(needed.values(), key=lambda lemma: lemma.place.line))


def _with_certificate(result: Result, schedule: Schedule | None) -> Result:
    """For what the kernel alone can confirm: a witness, a proof, or a finite claim."""
    from exactsearch.kernel.certificate import make_certificate

    claim = result.claim
    if claim is not None and result.verdict in ("refuted", "undefined"):
        return replace(result, certificate=make_certificate(claim, result.verdict, witness=result.witness))
    if claim is None or schedule is None or result.verdict != "proved":
        return result
    example = schedule.search.found.example
    if example is None or (schedule.proof is None and schedule.search.has_reals):
        return result
    proof = schedule.proof[0] if schedule.proof else None
    return replace(result, certificate=make_certificate(claim, "proved", proof=proof, example=example))


def verify_at(claims: Sequence[Claim], point: Any, options: Options) -> Iterator[Result]:
    """Of several claims, those that the point fits."""
    errors = []
    for claim in claims:
        try:
            result = evaluate_at(claim, point, options.timeout)
        except InputError as error:
            errors.append(error)
        else:
            yield _with_certificate(result, None) if options.certify else result
    if claims and len(errors) == len(claims):
        raise errors[0]


def _pool(jobs: int, scheduler: str | None) -> Pool:
    if not scheduler:
        return Pool(jobs)
    from exactsearch.verification.cluster import ClusterPool

    return ClusterPool(scheduler)


def verify_each(
    claims: Sequence[Claim],
    options: Options,
    *,
    context: Sequence[Statement] = (),
    jobs: int = 1,
    scheduler: str | None = None,
    checkpoint: Path | None = None,
    progress: Callable[[Claim, str], None] = lambda claim, stage: None,
) -> Iterator[Result]:
    """On Ctrl-C or a `RunError`, it yields what was finished of the current claim before it raises."""
    integers = {given.name for claim in claims for given in claim.givens if given.type == INT}
    for name in options.sizes.keys() - integers:
        fix = f"use one of {', '.join(sorted(integers))}" if integers else "drop the size"
        raise InputError(printable(f"no claim has an integer `given` named {name}") + f"\nfix: {fix}")
    if not isinstance(jobs, int) or jobs < 1:
        raise InputError(f"the number of jobs is at least 1, not {jobs!r}")
    lemmas = [lemmas_of(claim, context or claims) for claim in claims]
    identity = digest(
        [claim.text for claim in claims], options.max_size, options.sizes, options.grid, options.method
    )
    with ExitStack() as stack:
        pool = stack.enter_context(closing(_pool(jobs, scheduler)))
        ledger = stack.enter_context(closing(Checkpoint(checkpoint, identity) if checkpoint else Ledger()))
        for claim, earlier in zip(claims, lemmas, strict=True):
            search = Search(claim, options, Ladder(claim, options), pool, ledger, partial(progress, claim))
            schedule = Schedule(search, earlier)
            try:
                schedule.run()
            except (KeyboardInterrupt, RunError) as stop:
                with suppress(KeyboardInterrupt):
                    schedule.seek_second_opinion()
                result, reason = schedule.result(), str(stop) or "interrupted"
                yield replace(result, reason=reason) if result.witness is None else result
                raise
            yield _with_certificate(schedule.result(), schedule) if options.certify else schedule.result()


def verify(
    source: Path | None = None,
    *,
    claim: str | None = None,
    max_size: int | None = None,
    size: Mapping[str, int | tuple[int, int] | range] | None = None,
    grid: int | None = None,
    method: str | None = None,
    timeout: float = 10,
    at: Mapping[str, Any] | None = None,
    certify: bool = False,
    certified: bool = False,
    jobs: int = 1,
    scheduler: str | None = None,
    checkpoint: Path | None = None,
) -> Results:
    """Check the claims of a text, of a file, of one catalogue entry by name, or of the whole catalogue.

    The options are those of `exactsearch verify`. With `certify`, a result that the kernel can confirm has
    its `certificate`. With `certified`, one that trusts an engine falls short.
    """
    if source is not None and not isinstance(source, str | os.PathLike):
        raise InputError(f"give the text of a claim or the path of a file, not {type(source).__name__}")
    options = Options(max_size, read_sizes(size or {}), grid, method, timeout, certify, certified=certified)
    chosen, context = statements_in([] if source is None else [source], [claim] if claim else [])
    claims = claims_among(chosen)
    if at is not None:
        return Results(verify_at(claims, at, options))
    return Results(
        verify_each(claims, options, context=context, jobs=jobs, scheduler=scheduler, checkpoint=checkpoint)
    )
