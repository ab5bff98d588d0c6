"""The entropies of a search on a random function with any law."""

from __future__ import annotations

from collections.abc import Iterator

from exactsearch.kernel.normalize import sets, signs
from exactsearch.kernel.normalize.terms import Poly
from exactsearch.prover.information import alphabets
from exactsearch.prover.information.bounds import Bound, of_instance
from exactsearch.prover.information.dependence import Dependence
from exactsearch.prover.information.lemmas import Lemmas
from exactsearch.prover.permuting import Run, has_algorithms, runs_in


def bounds(lemmas: Lemmas, dependence: Dependence) -> Iterator[Bound]:
    """The answers before the last determine the queries; and a trace leaves only the other values open."""
    groups = lemmas.groups
    for variable in [x for x in groups.variables if has_algorithms(groups.same(x))]:
        written, runs = lemmas.written_tuple(variable), runs_in(groups.same(variable))
        if written is None or not runs or not (run := runs_in(written[0])[0]).is_on_all_functions:
            continue
        s, own = sets.size(written[0]), groups.of_value(run.algorithm) or 0
        if written[0] is run.first_values(s):
            yield from _unseen_values(lemmas, run, s)
        elif seen := groups.of_value(run.first_values(s - 1 if signs.sign(s - 1) else s)):
            yield dependence.likely(variable, seen | own)
            yield from alphabets.sizes_and_laws(lemmas)


def _unseen_values(lemmas: Lemmas, run: Run, s: Poly) -> Iterator[Bound]:
    F = run.function
    if F.op == "entry" and lemmas.groups.w not in run.algorithm.free:
        line = lemmas.instance(
            "entropy_left", 1, outcomes=sets.size(lemmas.groups.outcomes), **run.search, s=s, F=F.vector
        )
        yield from of_instance(lemmas, line)
