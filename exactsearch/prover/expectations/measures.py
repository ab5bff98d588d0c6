"""A mean under one law is bounded by the moments under another, and the mean square of their ratio."""

from __future__ import annotations

from exactsearch.kernel.normalize import sets
from exactsearch.prover.expectations.means import is_probability
from exactsearch.prover.pool import Pool, as_argument, atoms_within, function, views

MAX_MEANS = 3


def changes_of_measure(pool: Pool) -> None:
    """Where the goal or a hypothesis has the sum of Q[i]^2 / P[i], as a chi-square divergence does."""
    own = [view for atom in atoms_within(pool.goal) if atom.op == "sum" for view in views(atom)]
    for view in pool.views():
        i = view.variable
        divisors = [x.argument.atom for x in view.body.atoms if x.op == "inverse"]
        below = [x for x in divisors if x is not None and is_probability(x, i)]
        above = [x for x in view.body.atoms if is_probability(x, i) and 2 in view.body.by_power(x)]
        if len(below) != 1 or len(above) != 1 or above == below:
            continue
        terms = (other.at(sets.value_of(i)).by_power(above[0]) for other in own if other.domain is i.domain)
        for x in [rows[1] for rows in terms if set(rows) == {1}][:MAX_MEANS]:
            laws = {"P": as_argument(below[0].vector), "Q": as_argument(above[0].vector)}
            pool.fact("change_of_measure", S=i.domain, x=function(x, i), **laws)
