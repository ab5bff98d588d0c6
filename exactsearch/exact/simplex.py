"""The share of the probability simplex that lies in a half-space."""

from collections.abc import Sequence

from exactsearch.exact import real
from exactsearch.exact.real import Number


def simplex_share(heights: Sequence[Number], *, strict: bool = False) -> Number:
    """The share of distributions D with sum(D[f] * heights[f]) >= 0, or > 0 if `strict`.

    Varsi's recurrence: cutting the edge between a vertex above the plane and one below splits the
    simplex in two, in the ratio of their heights. It only divides by such a gap, so ties are harmless.
    """
    signs = [real.sign(x) for x in heights]
    above = [x for x, s in zip(heights, signs, strict=True) if s > 0]
    below = [x for x, s in zip(heights, signs, strict=True) if s < 0]
    if not above and not below:
        return 0 if strict else 1
    shares: list[Number] = [0, *(1 for _ in above)]
    for low in below:
        for j, high in enumerate(above, 1):
            weighted = real.subtract(real.multiply(high, shares[j]), real.multiply(low, shares[j - 1]))
            shares[j] = real.divide(weighted, real.subtract(high, low))
    return shares[-1]
