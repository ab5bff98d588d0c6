"""The (1+1) EA's chain, written down at once. The explorer would ask about each parent and offspring."""

import math
from collections.abc import Set
from fractions import Fraction

from exactsearch.exact.draws import no_draws
from exactsearch.runs import protocol
from exactsearch.runs.algorithms import LocalSearch
from exactsearch.runs.chain import RANDOM_RESOURCE, TRANSITIONS_PER_STATE, Chain, Transitions
from exactsearch.runs.setting import Setting


def elitist_chain(setting: Setting, target: Set[int]) -> Chain | None:
    """A chain with the same time to the target as `setting.chain(None, target)`, or None in another setting.

    State 0 makes the first query, and the rest are the parents. All rejected offspring are one outcome,
    which scores the parent, and all hits are another.
    """
    algorithm, space = setting.algorithm, setting.space
    if not isinstance(algorithm, LocalSearch) or algorithm.mutation is None or setting.score != "query":
        return None
    bits, rate = algorithm.mutation.bits, algorithm.mutation.rate
    is_small = space.size**2 <= TRANSITIONS_PER_STATE * setting.limit
    if not (is_small and target and isinstance(rate, Fraction) and 0 < rate < 1 and bits.space == space):
        return None
    parents = [i for i in range(space.size) if i not in target]
    resource = protocol.oracle(setting.resource, space)
    with no_draws("the resource", RANDOM_RESOURCE, resource):
        fitness = {i: resource(space[i]) for i in parents}
    if not all(
        type(x) in (int, Fraction) or (type(x) is float and math.isfinite(x)) for x in fitness.values()
    ):
        return None

    parents.sort(key=fitness.__getitem__, reverse=True)
    codes, hit_codes = ([bits.codes[space[i]] for i in positions] for positions in (parents, target))
    states, hit = list(range(1, len(parents) + 1)), min(target)
    flip, whole = rate.as_integer_ratio()
    by_distance = [flip**d * (whole - flip) ** (bits.length - d) for d in range(bits.length + 1)]
    by_mask, total = [by_distance[mask.bit_count()] for mask in range(space.size)], whole**bits.length
    # The accepted offspring come first among the parents, which are in order of fitness.
    ranked = [fitness[i] for i in parents]
    if algorithm.moves_on_ties:
        accepted = {value: count for count, value in enumerate(ranked, 1)}
    else:
        accepted = {value: count for count, value in reversed(list(enumerate(ranked)))}

    rows: list[Transitions | None] = [
        Transitions([*parents, hit], states, [1] * len(parents) + [len(target)], space.size)
    ]
    for state, parent, code in zip(states, parents, codes, strict=True):
        count = accepted[fitness[parent]]
        weights = [by_mask[code ^ other] for other in codes[:count]]
        hits = sum(by_mask[code ^ other] for other in hit_codes)
        points, successors = parents[:count], states[:count]
        if rejected := total - hits - sum(weights):
            points, successors, weights = [*points, parent], [*successors, state], [*weights, rejected]
        rows.append(Transitions([*points, hit], successors, [*weights, hits], total))
    return Chain(Transitions([], [0], [1], 1), rows, [1, len(rows)], rational=True, readings={})
