"""An algorithm on a resource, checked once, and the smaller setting that counts only ones."""

import math
from collections import Counter
from collections.abc import Collection, Container
from dataclasses import dataclass, replace
from typing import Any

from exactsearch.errors import InputError, TooLarge
from exactsearch.exact import values
from exactsearch.exact.space import MAX_POINTS, Points, Space, count_text
from exactsearch.runs import protocol
from exactsearch.runs.bits import Bits, bits_of
from exactsearch.runs.chain import Chain, Explorer
from exactsearch.runs.problems import Problem
from exactsearch.runs.protocol import Form, Keep, Replayed, Score, Stateful, Symmetric

MAX_STATES = 500_000
MAX_STEPS = 100_000


@dataclass(frozen=True)
class Setting:
    algorithm: Stateful | Replayed
    space: Space
    resource: Any
    info: Any
    score: Score
    keep: Keep
    limit: int

    @staticmethod
    def of(
        algorithm: Any,
        space: Points | Problem,
        resource: Any,
        *,
        info: Any,
        score: Score,
        keep: Keep,
        limit: int,
    ) -> "Setting":
        if isinstance(space, Problem):
            if resource is not None:
                raise InputError(
                    f"{space} is both the space and the resource: give its `space` instead, or leave the "
                    "resource out and write any target as target=..."
                )
            space, resource = space.space, space
        space, limit = Space.of(space), values.whole(limit, "limit", 1)
        protocol.choose("score", score, "query", "current", "best")
        protocol.choose("keep", keep, "first", "last")
        if not isinstance(algorithm, Replayed):
            algorithm = protocol.stateful(algorithm)
            if score == "current" and not hasattr(algorithm, "current"):
                raise InputError('the algorithm has no current(state): add that method, or use score="best"')
        return Setting(algorithm, space, resource, info, score, keep, limit)

    def chain(self, steps: int | None, ends: Container[int] = ()) -> Chain:
        """Every state within so many steps, or at all. A run ends when it scores one of `ends`."""
        if self.space.size > MAX_POINTS:
            raise TooLarge(
                f"the space has {count_text(self.space.size)} points, and at most {MAX_POINTS:,} can be "
                "listed. Only where everything depends on just the number of ones is no list needed: that "
                "is for uniform, hill_climber, metropolis or one_plus_one on one of es.problems other than "
                "leading_ones, with a target that holds all the strings with certain numbers of ones"
            )
        if not isinstance(self.algorithm, Replayed):
            return self._explore(self.algorithm, protocol.form_of(self.algorithm), steps, ends)
        with self.algorithm.execution(self.info, self.limit) as (algorithm, form):
            return self._explore(algorithm, form, steps, ends)

    def _explore(self, algorithm: Any, form: Form, steps: int | None, ends: Container[int]) -> Chain:
        ranked = isinstance(algorithm, protocol.Maximiser) and steps != 1
        evaluate = protocol.evaluator(protocol.oracle(self.resource, self.space), ranked=ranked)
        if self.score == "best":
            algorithm = protocol.BestSoFar(algorithm, self.keep)
        current = None if self.score == "query" else algorithm.current
        explorer = Explorer(
            algorithm,
            self.space,
            evaluate,
            current=current,
            form=form,
            steps=steps,
            ends=ends,
            limit=self.limit,
        )
        return explorer.explore(self.info)

    def lumping(self) -> "Lumping | None":
        """The setting on the numbers of ones, if no permutation of the bits changes this one."""
        problem, algorithm = self.resource, self.algorithm
        if not (isinstance(problem, Problem) and problem.by_ones and isinstance(algorithm, Symmetric)):
            return None
        bits = bits_of(self.space)
        if bits is None or bits.length != problem.n or not algorithm.space.has_same_points(self.space):
            return None
        on_ones = algorithm.on_ones(bits)
        if on_ones is None:
            return None
        levels = Space(bits.length + 1)
        return Lumping(bits, replace(self, algorithm=on_ones, space=levels, resource=problem.function))


@dataclass(frozen=True)
class Lumping:
    """A point of `setting` is a level: it stands for all the strings with that many ones."""

    bits: Bits
    setting: Setting

    def levels_of(self, positions: Collection[int]) -> set[int] | None:
        """The levels that make up a target, or None if it has only a part of one."""
        counts = Counter(self.bits.ones(self.bits.space[i]) for i in positions)
        is_whole = all(count == math.comb(self.bits.length, ones) for ones, count in counts.items())
        return set(counts) if is_whole else None
