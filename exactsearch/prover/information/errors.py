"""Fano's inequality, where the error is measured by a mean distortion, or entry by entry."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from functools import partial

from exactsearch.kernel.normalize import logic, sets, signs
from exactsearch.kernel.normalize.terms import ZERO, Poly, Term, Value
from exactsearch.prover.information import alphabets, searching, surely
from exactsearch.prover.information.bounds import Bound, of_instance
from exactsearch.prover.information.laws import Laws
from exactsearch.prover.information.lemmas import Lemmas
from exactsearch.prover.pool import atoms_within, replace, subterms


def state_distortions(laws: Laws) -> None:
    """The mean of a function of two integers that is 0 where they agree may bound the chance that they
    differ, or be that chance.
    """
    lemmas, groups, pool = laws.lemmas, laws.groups, laws.lemmas.pool
    terms = (groups.term_of(x) for x in atoms_within(pool.hypotheses) if groups.of_entropy(x) is None)
    plain = [x for x in terms if x is not None and groups.p not in x.free]
    pairs = {own: None for x in plain if len(own := tuple(groups.columns(x))) == 2}
    for x, y in pairs:
        if not (isinstance(x, Poly) and isinstance(y, Poly) and signs.is_whole(x) and signs.is_whole(y)):
            continue
        error = 1 - logic.indicator(sets.equal(x, y))
        if any(
            term.atom is not None and term.atom.op == "indicator" and term.free == error.free
            for term in plain
        ):
            continue
        numbers = [term for term in plain if any(atom.op != "indicator" for atom in term.atoms)]
        for distortion in dict.fromkeys([*numbers, (x - y) ** 2]):
            mean = groups.mean(distortion)
            if replace(distortion, y.atoms[0], x) != ZERO or not set(mean.atoms) <= set(
                atoms_within(pool.hypotheses)
            ):
                continue
            for margin in (groups.mean(distortion - error), groups.mean(error - distortion)):
                if searching.seems_true(lemmas, margin) and surely.by_each_outcome(laws, margin, ">="):
                    pool.add_known(logic.compare(margin, ">="))
                    pool.hypotheses.append(logic.compare(margin, ">="))


def by_entries(lemmas: Lemmas) -> Iterator[Bound]:
    """For two tuples that are compared place by place."""
    groups, hypotheses = lemmas.groups, lemmas.pool.hypotheses
    tuples = [x for x in groups.columns(logic.both(*hypotheses)) if isinstance(x, Term)]
    chances = [x for formula in hypotheses for x in subterms(formula) if x.op == "sum" and x.body.atoms]
    errors = [x for x in chances if all(y.op in ("entry", "indicator") for y in x.body.atoms)]
    for x, y in itertools.permutations(tuples, 2):
        values = sets.domain_of(x)
        if values is None or values is not sets.domain_of(y) or values.op != "tuples":
            continue
        tests = (test for error in errors for test in error.body.atoms if test.op == "indicator")
        if values.points.op == "range" and any({x.vector, y.vector} <= test.free for test in tests):
            givens: dict[str, Value] = {
                "m": values.points.high,
                "s": values.length,
                "X": x.vector,
                "Y": y.vector,
            }
            yield from of_instance(lemmas, lemmas.about_columns("fano_for_entries", 2, **givens))
            for e in alphabets.tolerances(lemmas):
                line = lemmas.about_columns("fano_for_a_distortion", e=e, **givens)
                yield from of_instance(lemmas, line, by=partial(searching.afresh, lemmas))
