"""The share of the simplex in a half-space, for many rational heights. `simplex_share` is the plain way."""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction

from flint import fmpq

from exactsearch.exact.counts import from_flint, to_flint
from exactsearch.exact.rational import Rational, require_bits


def _residue(height: fmpq, repeats: dict[fmpq, int], degree: int) -> fmpq:
    """The residue at `height` of z^degree / prod((z - h)^repeats[h])."""
    order = repeats[height]
    # Around the pole, the regular part is `lead` times exp(sum(power_sums[j] * z^j / j)), for j >= 1.
    factors = [(height, degree)] + [(height - h, -count) for h, count in repeats.items() if h != height]
    lead = _product([gap**exponent for gap, exponent in factors])
    power_sums = [sum(-exponent * (-gap) ** -j for gap, exponent in factors) for j in range(1, order)]
    series = [fmpq(1)]
    for j in range(1, order):
        series.append(sum(power_sums[i] * series[j - 1 - i] for i in range(j)) / j)
        require_bits(series[-1].height_bits())
    return lead * series[-1]


def _product(factors: Sequence[fmpq]) -> fmpq:
    """By halves, so that long numbers meet only at the end."""
    half = len(factors) // 2
    return _product(factors[:half]) * _product(factors[half:]) if half else factors[0]


def share_by_residues(heights: Sequence[Rational], *, strict: bool = False) -> Fraction:
    """The share of distributions D with sum(D[f] * heights[f]) >= 0, or > 0 if `strict`.

    It is the divided difference of max(z, 0)^(m - 1) at the m heights, and so a sum of residues at the
    positive ones. Heights of 0 change nothing.
    """
    repeats = Counter(to_flint(x) for x in heights if x)
    if not repeats:
        return Fraction(not strict)
    above, below = [h for h in repeats if h > 0], [h for h in repeats if h < 0]
    # All the residues add up to 1, so the side with fewer heights will do.
    side = min(above, below, key=lambda side: sum(repeats[h] for h in side))
    total = fmpq()
    for height in side:
        total += _residue(height, repeats, repeats.total() - 1)
        require_bits(total.height_bits())
    return from_flint(total if side is above else 1 - total)
