"""The exact quantities that the sampling bound and the famine of biasing distributions only bound."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Set
from fractions import Fraction
from typing import Any

from flint import fmpz_poly

from exactsearch.errors import InputError, TooLarge
from exactsearch.exact import real, values
from exactsearch.exact.dist import Dist, as_dist, collect
from exactsearch.exact.simplex import simplex_share
from exactsearch.exact.symbolic import is_symbolic
from exactsearch.exact.values import Value

MAX_PRODUCTS = 2_000_000
MAX_POLYNOMIAL_BITS = 1 << 31


def _numbers(entries: Iterable[object], what: str) -> list[Value]:
    if isinstance(entries, str | Set) or not isinstance(entries, Iterable):
        raise InputError(f"{what} needs a success for each resource: give a list or a dict of them")
    numbers = [values.read(x) for x in (entries.values() if isinstance(entries, Mapping) else entries)]
    if not numbers:
        raise InputError(f"{what} needs the success of at least one resource")
    if any(map(is_symbolic, numbers)):
        raise InputError(f"{what} compares numbers: give the parameters values first, with subs")
    return numbers


def sum_by_convolution(law: Dist, samples: int) -> dict[Value, Value]:
    """The law of a sum of independent draws, one draw at a time."""
    sums: dict[Value, Value] = {Fraction(0): Fraction(1)}
    products = 0
    for drawn in range(samples):
        # The number of sums never falls, so this much work at least is still to come.
        if products + len(sums) * len(law) * (samples - drawn) > MAX_PRODUCTS:
            raise TooLarge(f"the sample's mean needs more than {MAX_PRODUCTS:,} products: take fewer samples")
        products += len(sums) * len(law)
        terms = defaultdict(list)
        for before, chance in sums.items():
            for q, weight in law.items():
                terms[before + q].append(chance * weight)
        sums = {after: values.total(parts) for after, parts in terms.items()}
    return sums


def _tail_by_polynomial(law: Dist, samples: int, low: Value, high: Value) -> Fraction | None:
    """The same tail from one power of the generating polynomial, if the draws lie on a small lattice."""
    if not all(isinstance(x, Fraction) for pair in law.items() for x in pair):
        return None
    least = min(law.space)
    unit = math.lcm(*((q - least).denominator for q in law.space))
    scale = math.lcm(*(weight.denominator for weight in law))
    degree = int((max(law.space) - least) * unit)
    length = degree * samples + 1
    sparse = length > 64 * math.comb(samples + len(law) - 1, samples)
    if sparse or length * (samples * scale.bit_length() + 512) > MAX_POLYNOMIAL_BITS:
        return None
    coefficients = [0] * (degree + 1)
    for q, weight in law.items():
        coefficients[int((q - least) * unit)] = int(weight * scale)
    below, above = math.floor((low - least * samples) * unit), math.ceil((high - least * samples) * unit)
    counts = (fmpz_poly(coefficients) ** samples).coeffs()
    return Fraction(int(sum(c for i, c in enumerate(counts) if i <= below or i >= above)), scale**samples)


def sampling_tail(
    successes: Iterable[object], weights: Any = None, *, samples: int, epsilon: object
) -> Value:
    """The probability that the bias on a sample of resources is off the true bias by `epsilon` or more.

    `successes` holds q(t, f) for each resource. The draws are independent, and repeats are kept.
    """
    gap, *qs = _numbers([epsilon, *_numbers(successes, "the sampling tail")], "the sampling tail")
    samples = values.whole(samples, "samples", 1)
    names = list(successes) if isinstance(successes, Mapping) else None
    if names is None and isinstance(weights, Mapping) and set(weights) <= set(range(len(qs))):
        names = list(range(len(qs)))
    chances = Dist.uniform(len(qs)) if weights is None else as_dist(weights, names)
    if len(chances) != len(qs):
        raise InputError(f"there are {len(chances)} weights for {len(qs)} resources: give one for each")
    law = collect(zip(qs, chances, strict=True))
    mean = law.mean()
    if is_symbolic(mean):
        raise InputError("the sampling tail compares numbers: give the parameters values first, with subs")
    low, high = samples * (mean - gap), samples * (mean + gap)
    if (tail := _tail_by_polynomial(law, samples, low, high)) is not None:
        return values.tidy(tail)
    return values.total(
        chance for s, chance in sum_by_convolution(law, samples).items() if not low < s < high
    )


def simplex_volume(successes: Iterable[object], at_least: object) -> Value:
    """The share of all distributions D over the resources with sum(D[f] * successes[f]) >= `at_least`."""
    level, *qs = _numbers([at_least, *_numbers(successes, "the simplex volume")], "the simplex volume")
    return real.simplified(simplex_share([real.subtract(q, level) for q in qs]))
