"""A learner's inputs, their labels, and the distribution of a training set."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import combinations, combinations_with_replacement, permutations, product
from typing import Any, TypeAlias

from exactsearch.errors import InputError
from exactsearch.exact import values
from exactsearch.exact.dist import Dist, as_dist, collect
from exactsearch.exact.draws import no_draws
from exactsearch.exact.space import MAX_POINTS, Point, Points, Space, brief, require_count
from exactsearch.exact.values import Value
from exactsearch.runs.protocol import oracle

Examples: TypeAlias = Sequence[tuple[Point, Any]]
_Draws: TypeAlias = Iterator[tuple[tuple[int, ...], Value]]  # the numbers of what was drawn, and its chance


def is_frame(x: object) -> bool:
    return hasattr(x, "iterrows")


def inputs_of(domain: Any) -> Space:
    """A domain's points. Those of a data frame, or of a list of lists, are its rows."""
    if is_frame(domain):
        return Space(domain.itertuples(index=False, name=None))
    if isinstance(domain, list):
        return Space(tuple(x) if isinstance(x, list) else x for x in domain)
    return Space.of(domain)


def in_order_of(domain: Any, labels: Any) -> Any:
    """A Series goes with a data frame by its index."""
    if not is_frame(domain) or not hasattr(labels, "loc"):
        return labels
    if not labels.index.is_unique or not domain.index.isin(labels.index).all():
        raise InputError("the labels' index does not match the domain's: give them as a list, in its order")
    return labels.loc[domain.index].tolist()


def table(function: Any, domain: Space) -> tuple[Any, ...]:
    evaluate = oracle(function, domain, "function")
    if type(function) in (tuple, list, dict):  # plain data, of which there may be millions
        return tuple(map(evaluate, domain))
    fix = "give a distribution over fixed functions or, for noisy labels, training_sets(..., noise=)"
    with no_draws(f"the function {brief(function)}", fix, evaluate):
        return tuple(map(evaluate, domain))


def training_sets(
    truth: Any,
    domain: Points,
    size: int,
    *,
    inputs: Any = None,
    replace: bool = True,
    noise: object = 0,
    labels: Points = 2,
    ordered: bool = True,
) -> Dist:
    """The distribution of `size` examples labelled by `truth`, in the order in which they were drawn.

    `inputs` is the distribution of an input, uniform by default. With chance `noise`, a label is
    replaced by a uniform one of the other `labels`. If not `ordered`, the examples are put in the order
    of the domain and then of the labels, and so each set stands for all its orders.
    """
    truth, domain, size = in_order_of(domain, truth), inputs_of(domain), values.whole(size, "size", 0)
    law = Dist.uniform(domain) if inputs is None else as_dist(inputs, domain)
    possible, flip, labels = law.support, values.probability(noise, "noise"), Space.of(labels)
    if not replace and size > len(possible):
        raise InputError(f"{size} different inputs cannot be drawn from {len(possible)}: use replace=True")
    require_count(size, "examples")
    observed = {x: _noisy(y, flip, labels) for x, y in zip(domain, table(truth, domain), strict=True)}
    # Each example is made once, and the training sets share it.
    labelled = [[((x, y), chance) for y, chance in observed[x].items()] for x in possible]
    chances, versions = [law[x] for x in possible], len(labelled[0])
    if replace and not ordered:
        weighted = [(e, p * w) for p, examples in zip(chances, labelled, strict=True) for e, w in examples]
        require_count(_at_least_comb(len(weighted) + size - 1, size), "training sets")
        multisets = _multisets([chance for _, chance in weighted], size)
        return collect((tuple(weighted[i][0] for i in drawn), chance) for drawn, chance in multisets)
    if replace:
        count = len(possible) ** min(size, 64)
    else:
        count = math.perm(len(possible), min(size, 64)) if ordered else _at_least_comb(len(possible), size)
    require_count(count * versions ** min(size, 64), "training sets")
    parts = []
    for drawn, chance in _sequences(chances, size, replace) if ordered else _subsets(chances, size):
        for pairs in product(*map(labelled.__getitem__, drawn)):
            parts.append((tuple(e for e, _ in pairs), chance * math.prod(w for _, w in pairs)))
    return collect(parts)


def _noisy(label: Any, flip: Value, labels: Space) -> Mapping[Any, Value]:
    if values.is_zero(flip):
        return {label: 1}
    if label not in labels or len(labels) < 2:
        raise InputError(f"noise needs the label {brief(label)} and another among `labels`, not {labels}")
    return {y: 1 - flip if y == label else flip / (len(labels) - 1) for y in labels}


def _at_least_comb(n: int, k: int) -> int:
    """The binomial, or a smaller one that is past every limit too."""
    return math.comb(n, min(k, n - k, MAX_POINTS.bit_length()))


def _is_uniform(chances: Sequence[Value]) -> bool:
    return all(isinstance(p, Fraction) and p == Fraction(1, len(chances)) for p in chances)


def _sequences(chances: Sequence[Value], size: int, replace: bool) -> _Draws:
    n = len(chances)
    draws = product(range(n), repeat=size) if replace else permutations(range(n), size)
    if _is_uniform(chances):
        each = Fraction(1, n**size if replace else math.perm(n, size))
        yield from ((drawn, each) for drawn in draws)
        return
    for drawn in draws:
        chance, left = Fraction(1), Fraction(1)
        for i in drawn:
            chance, left = chance * chances[i] / left, left if replace else left - chances[i]
        yield drawn, chance


def _multisets(chances: Sequence[Value], size: int) -> _Draws:
    """With replacement, the counts are multinomial."""
    for drawn in combinations_with_replacement(range(len(chances)), size):
        chance, left = Fraction(1), size
        for i, count in Counter(drawn).items():
            chance, left = chance * math.comb(left, count) * chances[i] ** count, left - count
        yield drawn, chance


def _subsets(chances: Sequence[Value], size: int) -> _Draws:
    """Without replacement, a set's chance is a sum over the member that was drawn last."""
    n = len(chances)
    if _is_uniform(chances):
        each = Fraction(1, math.comb(n, size))
        yield from ((drawn, each) for drawn in combinations(range(n), size))
        return
    require_count(_at_least_comb(n, min(size, n // 2)), "smaller sets on the way to these training sets")
    layer: dict[tuple[int, ...], Value] = {(): Fraction(1)}
    for k in range(1, size + 1):
        scaled = {drawn: p / (1 - values.total(chances[i] for i in drawn)) for drawn, p in layer.items()}
        layer = {
            drawn: values.total(scaled[drawn[:j] + drawn[j + 1 :]] * chances[drawn[j]] for j in range(k))
            for drawn in combinations(range(n), k)
        }
    yield from layer.items()
