"""The smallest tree of tests that gives every sample a leaf that is right there.

A set of samples is an integer, with a bit for each.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

MAX_DEPTH = 4
WIDTH = 8  # from a depth of 3, only so many tests are tried at a node


@dataclass(frozen=True)
class Leaf:
    label: Any
    right: int


@dataclass(frozen=True)
class Test:
    """It is undefined at the samples where it is neither `true` nor `false`."""

    label: Any
    true: int
    false: int


@dataclass(frozen=True)
class Branch:
    test: Test
    then: Leaf | Branch
    otherwise: Leaf | Branch


def bits(flags: Iterable[object]) -> int:
    return sum(1 << i for i, flag in enumerate(flags) if flag)


def leaves_of(tree: Leaf | Branch) -> Iterator[Leaf]:
    if isinstance(tree, Leaf):
        yield tree
    else:
        yield from leaves_of(tree.then)
        yield from leaves_of(tree.otherwise)


def decide(samples: int, leaves: Sequence[Leaf], tests: Sequence[Test]) -> Leaf | Branch | None:
    """Earlier leaves and tests are preferred."""

    def misses(part: int) -> int:
        return min((part & ~leaf.right).bit_count() for leaf in leaves)

    @cache
    def tree(part: int, depth: int) -> Leaf | Branch | None:
        if leaf := next((leaf for leaf in leaves if not part & ~leaf.right), None):
            return leaf
        if depth == 0:
            return None
        splits: dict[int, Test] = {}
        for test in tests:
            yes, no = part & test.true, part & test.false
            if yes and no and yes | no == part:
                splits.setdefault(min(yes, no), test)
        chosen = list(splits.values())
        if depth >= 3:
            scores = {test: (misses(part & test.true), misses(part & test.false)) for test in chosen}
            chosen = sorted(chosen, key=lambda test: (min(scores[test]) > 0, sum(scores[test])))[:WIDTH]
        branches = [
            Branch(test, then, otherwise)
            for test in chosen
            if (then := tree(part & test.true, depth - 1))
            and (otherwise := tree(part & test.false, depth - 1))
        ]
        return min(branches, key=lambda branch: len(list(leaves_of(branch))), default=None)

    covered = 0
    for leaf in leaves:
        covered |= leaf.right
    if samples & ~covered:
        return None
    return next(filter(None, (tree(samples, depth) for depth in range(MAX_DEPTH + 1))), None)
