"""An information is at least what the covariance of two functions, one of each side, shows of it."""

from __future__ import annotations

import itertools
from collections.abc import Iterator

from exactsearch.export.entropies import split
from exactsearch.kernel.normalize import atoms
from exactsearch.kernel.normalize.terms import Poly, Term, poly
from exactsearch.prover.information.alphabets import extremes, is_bit
from exactsearch.prover.information.bounds import Bound, of_instance
from exactsearch.prover.information.lemmas import Lemmas
from exactsearch.prover.pool import atoms_within, subterms

MAX_PAIRS = 4


def bounds(lemmas: Lemmas, goal: list[Term]) -> Iterator[Bound]:
    """For a goal with a product of means, such as a variance or the square of a difference."""
    groups = lemmas.groups
    means = {
        atom: term
        for atom in atoms_within(goal)
        if (term := groups.term_of(atom)) is not None and groups.p not in term.free
    }
    if not any(sum(e for atom, e in m if atom in means) > 1 for x in goal for m in x.left.terms):
        return
    factors = [poly(x) for term in means.values() for x in term.atoms if groups.made_of(x)]
    numbers = list(dict.fromkeys(_as_written(lemmas, x) for x in factors if not _has_logs(x)))
    others = [x for x in groups.columns(groups.same(sum(groups.variables))) if isinstance(x, Poly)]
    ends = {z: found for z in [*numbers, *others] if (found := extremes(z, groups.w)) is not None}
    pairs = (x for x in itertools.product(numbers, ends) if not groups.made_of(x[0]) & groups.made_of(x[1]))
    cofactors = (m for x in goal for m in split(x.left, groups).forms)
    show = 1 if any(atom in means for m in cofactors for atom, _ in m) else 2  # times the variance, or not
    # A bit is the likeliest to have its variance in the goal, and the last bound is tried first.
    for g, z in sorted(itertools.islice(pairs, MAX_PAIRS), key=lambda pair: is_bit(pair[0], groups.w)):
        low, high = ends[z]
        G, Z = lemmas.listed(g), lemmas.listed((z - low) * atoms.inverse(high - low))
        yield from of_instance(lemmas, lemmas.about_columns("information_by_a_covariance", show, G=G, Z=Z))


def _has_logs(x: Poly) -> bool:
    return any(y.op == "ln" for y in subterms(x))


def _as_written(lemmas: Lemmas, x: Poly) -> Poly:
    """A test of a bit is as good as the bit."""
    first, *others = lemmas.groups.columns(x)
    is_test = x.atoms[0].op == "indicator" and x.atoms[0].condition.free == first.free
    return (
        first if is_test and not others and isinstance(first, Poly) and is_bit(first, lemmas.groups.w) else x
    )
