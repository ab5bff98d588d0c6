"""The methods that work in a pool of their own, so that one which fails burdens no later stage."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from exactsearch.budget import OutOfBudget, current
from exactsearch.kernel.normalize.logic import compare
from exactsearch.kernel.normalize.terms import ProofError, Term
from exactsearch.kernel.proof.scope import Scope
from exactsearch.prover.arithmetic import split
from exactsearch.prover.attempts import Attempts, Hopeless
from exactsearch.prover.combinations import tactic as combinations
from exactsearch.prover.expectations import cells, covariances
from exactsearch.prover.expectations.estimates import Cleared, Consequence, Reduction
from exactsearch.prover.expectations.pieces import Corner
from exactsearch.prover.pool import Pool, Search
from exactsearch.prover.stages import Stage, Stages, has_tuples

WORK_FOR_A_METHOD = 200_000
WORK_FOR_COVARIANCES = 350_000
WORK_FOR_CELLS = 500_000
WORK_FOR_A_PLAINER_LINK = 50_000

Method = Callable[[Pool], bool]
SidePool = Callable[[Scope, Sequence[Term], Sequence[Term]], Pool]


class Methods:
    """`restart` is the whole search, from a goal and all its hypotheses."""

    def __init__(self, stages: Stages, attempts: Attempts, side_pool: SidePool, restart: Search) -> None:
        self._stages, self._attempts, self._side_pool, self._restart = stages, attempts, side_pool, restart
        self.is_reduced = False  # whether the present goal is a restatement of one about means

    def by_first_reductions(self, pool: Pool) -> bool:
        found = self._stages.first_reductions(pool)
        has_cases = any(isinstance(x, Corner) for x in found)
        if has_cases and self.by_covariances(pool):  # one proof of the facts then serves each case
            return True
        return self._by_any(pool, self._reducing(found), WORK_FOR_CELLS if has_cases else WORK_FOR_A_METHOD)

    def by_cells(self, pool: Pool) -> bool:
        return cells.applies(pool) and self._by_any(pool, [self._in_cells], WORK_FOR_CELLS)

    def by_covariances(self, pool: Pool) -> bool:
        return covariances.applies(pool) and self._by_any(pool, [covariances.refute], WORK_FOR_COVARIANCES)

    def by_combination(self, pool: Pool, work: int) -> bool:
        return combinations.applies(pool) and self._by_any(pool, [_by_combination], work)

    def by_moments(self, pool: Pool) -> bool:
        early, late = self._stages.for_means(pool)
        methods = [*self._staged(early), *self._reducing(self._stages.squares_and_tangents(pool))]
        by_lemmas, by_reductions = self._staged(late), self._reducing(self._stages.reductions(pool))
        # The lemmas about means seldom bear on a whole sample, and are slow to match there.
        methods += [*by_reductions, *by_lemmas] if has_tuples(pool) else [*by_lemmas, *by_reductions]
        return self._by_any(pool, methods)

    def afresh(self, pool: Pool) -> bool:
        """The whole search, with little work, for a link of a chain."""

        def method(own: Pool) -> bool:
            return self._restart(own.scope, own.goal, [x for x in own.hypotheses if x not in own.goal])

        return self._by_any(pool, [method], WORK_FOR_A_PLAINER_LINK) and pool.close()

    def _by_any(self, pool: Pool, methods: Sequence[Method], work: int = WORK_FOR_A_METHOD) -> bool:
        whole, left = current(), self._attempts.questions_left
        for method in methods:
            own = self._side_pool(pool.scope, pool.goal, pool.in_view())
            with suppress(Hopeless, OutOfBudget, ProofError), whole.part(work=work):
                if method(own):
                    pool.scope.contradiction = own.scope.contradiction
                    return True
            whole.check()
        self._attempts.questions_left = left
        return False

    def _reducing(self, reductions: Sequence[Reduction]) -> list[Method]:
        return [partial(self._by_reduction, each) for each in reductions]

    def _staged(self, methods: Sequence[Sequence[Stage]]) -> list[Method]:
        return [partial(self._by_stages, stages) for stages in methods]

    def _in_cells(self, pool: Pool) -> bool:
        """What is left may be a matter of squares, where other variables stand beside the cells."""
        if self._by_all_of(cells.stages(pool), pool):
            return True
        reductions = self._stages.squares_and_tangents(pool) if pool.goal != list(pool.stated) else []
        if self._by_any(pool, self._reducing(reductions)):
            return True
        return (pool.goal != list(pool.stated) and self.by_covariances(pool)) or self._by_an_empty_cell(pool)

    def _by_an_empty_cell(self, pool: Pool) -> bool:
        """A conditional independence divides by the chance of each value that is given, which may be 0."""
        if (chance := cells.open_divisor(pool)) is None:
            return False

        def case(scope: Scope, new: list[Term]) -> bool:
            own = self._side_pool(scope, pool.goal, [*pool.in_view(), *new])
            if self._by_all_of(
                [[cells.without_divisors], [cells.signs_of_cells]], own
            ) or self._by_an_empty_cell(own):
                scope.contradiction = own.scope.contradiction
            return scope.contradiction is not None

        return split(pool.scope, compare(chance, "=="), case)

    def _by_all_of(self, stages: Sequence[Stage], pool: Pool) -> bool:
        return self._attempts.through(pool, [[], *stages]) and pool.close()

    def _by_reduction(self, reduction: Reduction, pool: Pool) -> bool:
        context = [formula for formula in pool.hypotheses if formula not in pool.goal]

        def search(scope: Scope, goal: list[Term], more: list[Term]) -> bool:
            in_view = pool.in_view()  # the reduction may have used up a hypothesis
            return self._restart(scope, goal, [*(x for x in context if x in in_view), *more])

        before, self.is_reduced = self.is_reduced, isinstance(reduction, Corner | Consequence | Cleared)
        try:
            return reduction.seems_true(pool) and reduction.refute(pool, search)
        finally:
            self.is_reduced = before

    def _by_stages(self, stages: Sequence[Stage], pool: Pool) -> bool:
        """The first stage says whether the others are worth trying."""
        before = set(pool.formulas)
        for tactic in stages[0]:
            tactic(pool)
        if pool.scope.contradiction:
            return pool.close()
        is_worth_trying = not before.issuperset(pool.formulas)
        return is_worth_trying and self._by_all_of(stages[1:], pool)


def _by_combination(pool: Pool) -> bool:
    return combinations.refute(pool) and pool.close()
