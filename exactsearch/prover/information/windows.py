"""A list of the integers near a guess is no longer than the window that it lies in."""

from __future__ import annotations

from contextlib import suppress

from exactsearch.kernel.normalize import logic, signs
from exactsearch.kernel.normalize.substitution import opened
from exactsearch.kernel.normalize.terms import ZERO, Poly, ProofError, Term
from exactsearch.kernel.proof import rules
from exactsearch.prover.information.lemmas import Lemmas
from exactsearch.prover.pool import Pool, atoms_within, function, replace


def ends(listing: Poly, k: Term) -> tuple[Poly, Poly] | None:
    """Two numbers between which the integer k lies, where this product of tests is not 0."""
    is_complement = (1 - listing).atom is not None
    tests = [x.condition for x in listing.atoms if x.op == "indicator" and x.condition.op in (">=", ">")]
    tests = list(map(logic.negate, tests)) if is_complement else tests
    if not (is_complement or len(listing.terms) == 1) or k.domain.op != "range" or k.domain.low != ZERO:
        return None
    found = {}
    for slack in (test.left for test in tests):
        size = next((x for x in slack.atoms if x.op == "abs" and k in x.free), None)
        if size is not None and not signs.sign(-slack.by_power(size).get(1, ZERO)):
            continue
        for linear in [replace(slack, size, size.argument * side) for side in (1, -1)] if size else [slack]:
            rows = linear.by_power(k)
            slope, rest = rows.get(1, ZERO).constant, rows.get(0, ZERO)
            if slope and set(rows) <= {0, 1} and k not in rest.free:
                found[slope > 0] = rest * (-1 / slope)
    return (found[True], found[False]) if len(found) == 2 else None


def state_lengths(lemmas: Lemmas, pool: Pool) -> None:
    """For the counts in the pool's goal."""
    for count in (x for x in atoms_within(pool.goal) if x.op == "sum" and len(x.bound) == 1):
        (k,), (listing,) = opened(count)
        for g in (listing, 1 - listing):
            if (found := ends(g, k)) is None:
                continue
            with suppress(ProofError):
                line = lemmas.instance(
                    "points_in_a_window", n=k.domain.high, a=found[0], b=found[1], g=function(g, k)
                )
                if lemmas.within(pool).conclude(line, by=lemmas.pool.refute):
                    pool.add_known(rules.instantiation_of(line).shown)
