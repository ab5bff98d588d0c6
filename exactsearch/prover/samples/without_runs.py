"""By No Free Lunch a trace is a sample, and so the methods for the ranks and the best of a sample apply."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from exactsearch.prover import traces
from exactsearch.prover.expectations.estimates import Reduction
from exactsearch.prover.permuting import runs_in
from exactsearch.prover.pool import Pool, Search, subterms

Method = Callable[[Pool], Iterable[Reduction]]


class AsASample(NamedTuple):
    """The `methods` need the sums as they are before any closed form."""

    methods: Sequence[Method]

    def seems_true(self, pool: Pool) -> bool:
        return True

    def refute(self, pool: Pool, search: Search) -> bool:
        traces.restate_sums(pool)
        if pool.scope.contradiction or any(map(runs_in, pool.goal)):
            return pool.scope.contradiction is not None
        pool.set_aside(*filter(runs_in, list(pool.formulas)))
        found = (x for method in self.methods for x in method(pool) if x.seems_true(pool))
        first = next(found, None)
        return first is not None and first.refute(pool, search)


def reductions(methods: Sequence[Method], pool: Pool) -> Iterator[AsASample]:
    """For an inequality that compares a trace's values with each other."""
    for supposed in (x for x in pool.goal if x.op in (">", ">=") and runs_in(x)):
        folds = [x for x in subterms(supposed) if x.op in ("max", "min", "all")]
        reads = [
            x for x in subterms(supposed) if x.op == "entry" and x.type.kind == "int" and runs_in(x.position)
        ]
        if len(reads) + len([x for x in folds if not runs_in(x)]) > 1 and any(map(runs_in, folds)):
            yield AsASample(methods)
            return
