"""How often each state of a chain is visited before the chain ends."""

from collections.abc import Sequence
from fractions import Fraction

from exactsearch.exact.values import Value
from exactsearch.runs.chain import Transitions
from exactsearch.runs.flow import Numerators
from exactsearch.runs.markov import linear
from exactsearch.runs.markov.linear import Equations
from exactsearch.runs.rings import IntegerRing, Polynomials, Ring


def visits(ring: Ring, chain: Equations, start: Numerators, limit: int) -> Numerators:
    """State i moves to j with chance `rows[i][j] / diagonal[i]`, and with the rest of its mass it ends."""
    rows, totals = chain
    constants = [start.entries.get(state, 0) for state in range(len(rows))]
    # The unknowns are the visits divided by the totals, so that the equations need no division.
    shares, below = linear.solve_lumped(ring, Equations(linear.transposed(rows), totals), constants, limit)
    counts = {state: share * totals[state] for state, share in enumerate(shares) if share}
    return Numerators(counts, below * start.denominator)


def expected_visits(chances: Sequence[dict[int, Value]], limit: int) -> list[Value]:
    """The same from state 0, for rows of exact values."""
    ring: Ring
    rows = [Transitions([], list(row), list(row.values()), 1) for row in chances]
    if all(isinstance(chance, Fraction) for row in rows for chance in row.weights):
        ring = IntegerRing()
        scales = [ring.lcm(chance.denominator for chance in row.weights) for row in rows]
        rows = [
            row._replace(weights=[int(chance * int(scale)) for chance in row.weights], denominator=scale)
            for row, scale in zip(rows, scales, strict=True)
        ]
    else:
        ring = Polynomials(rows)
        rows = list(map(ring.row, rows))
    chain = Equations(
        [dict(zip(row.successors, row.weights, strict=True)) for row in rows],
        [row.denominator for row in rows],
    )
    counts, below = visits(ring, chain, Numerators({0: 1}, 1), limit)
    return [ring.value(counts.get(state, 0), below) for state in range(len(rows))]
