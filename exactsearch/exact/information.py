"""Entropy and divergence, in bits, of sequences of masses that are known to be distributions."""

import math
from collections.abc import Sequence

from exactsearch.exact import extended, real
from exactsearch.exact.extended import Extended
from exactsearch.exact.real import Number


def entropy(masses: Sequence[Number]) -> Number:
    return real.negate(real.total(real.multiply(x, real.log2(x)) for x in masses if real.sign(x)))


def divergence(first: Sequence[Number], second: Sequence[Number]) -> Extended:
    pairs = [(p, q) for p, q in zip(first, second, strict=True) if real.sign(p)]
    if any(real.sign(q) == 0 for _, q in pairs):
        return math.inf
    return real.total(real.multiply(p, real.log2(real.divide(p, q))) for p, q in pairs)


def mixture(weights: Sequence[Number], rows: Sequence[Sequence[Number]]) -> tuple[Number, ...]:
    return tuple(real.total(map(real.multiply, weights, column)) for column in zip(*rows, strict=True))


def mutual_information(weights: Sequence[Number], rows: Sequence[Sequence[Number]]) -> Number:
    """The mean divergence of a channel's rows from their mixture."""
    output = mixture(weights, rows)
    terms = (extended.multiply(w, divergence(row, output)) for w, row in zip(weights, rows, strict=True))
    return extended.finite(extended.total(terms))


def total_variation(first: Sequence[Number], second: Sequence[Number]) -> Number:
    gaps = (real.absolute(real.subtract(p, q)) for p, q in zip(first, second, strict=True))
    return real.divide(real.total(gaps), 2)
