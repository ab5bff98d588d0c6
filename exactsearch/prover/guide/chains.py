"""A chain of inequalities, found from its end: a goal gives way to a stronger and simpler one that still
seems true.
"""

from __future__ import annotations

import heapq
import itertools
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial

from exactsearch.kernel.normalize import logic
from exactsearch.kernel.normalize.logic import TRUE, compare
from exactsearch.kernel.normalize.terms import Poly, ProofError, Term
from exactsearch.kernel.proof import rules
from exactsearch.kernel.proof.scope import Scope
from exactsearch.prover import oracle
from exactsearch.prover.guide import majorants, pairing, rewriting, tangents
from exactsearch.prover.guide.floats import Unguided
from exactsearch.prover.guide.samples import Samples, sampled
from exactsearch.prover.guide.solving import solved
from exactsearch.prover.guide.summands import Summand, summands_of
from exactsearch.prover.pool import FactInstance, Guess, Pool, subterms

MAX_LINKS = 5
MAX_SUMMANDS = 5
MAX_GROWTH = 8  # of a goal's size, in one link
_WEIGHTS = {"sum": 5, "prod": 6, "max": 3, "min": 3, "ln": 2, "exp": 2, "power": 4, "binomial": 4, "sqrt": 2}
_COST_OF_A_LINK = 2


@dataclass(frozen=True)
class Tools:
    """What a chain borrows from the search.

    `prove` tries a pool's cheaper stages, and `gather` adds the other formulas to it with no attempt.
    """

    prove: Callable[[Pool], bool]
    gather: Callable[[Pool], None]
    written: Sequence[Summand]


@dataclass(frozen=True)
class Link:
    """The goal that `left relation 0` where the guard holds. It implies the `earlier` goal, by the guess and
    the citations.
    """

    left: Poly
    relation: str
    guard: Term = TRUE
    earlier: Link | None = None
    guess: Guess | None = None
    citations: tuple[FactInstance, ...] = ()

    @cached_property
    def formula(self) -> Term:
        return logic.implies(self.guard, compare(self.left, self.relation))

    @property
    def length(self) -> int:
        return 0 if self.earlier is None else self.earlier.length + 1


def samples_for(pool: Pool, hypotheses: Sequence[Term]) -> Samples | None:
    """The goal's own formulas come last, so that it is they that no sample meets."""
    used = frozenset().union(*(formula.free for formula in pool.hypotheses))
    variables = [v for v in pool.scope.names.values() if v in used]
    return sampled(
        variables, sorted(hypotheses, key=lambda f: (f in pool.goal) * (1 + (f.op in (">", ">="))))
    )


def chains_for(pool: Pool, tools: Tools) -> Iterator[Chain]:
    samples = pool.remembered("samples", lambda: samples_for(pool, pool.hypotheses))
    if samples is not None:
        for formula in pool.goal:
            if formula.op in (">", ">=") and formula in samples.unmet:
                yield Chain(pool, formula, samples, tools)


class Chain:
    """For a pool whose goal has a `supposed` comparison that no sample meets. `samples` meet all the rest."""

    def __init__(self, pool: Pool, supposed: Term, samples: Samples, tools: Tools) -> None:
        self.pool, self.supposed, self.samples, self.tools = pool, supposed, samples, tools
        self.context = [formula for formula in pool.hypotheses if formula is not supposed]
        self.familiar = {x for formula in self.context for x in subterms(formula)}

    def reach(self, tries: int) -> bool:
        """Try so many goals, the simplest first."""
        goal = logic.negate(self.supposed)
        first = Link(goal.left, goal.op)
        waiting: list[tuple[float, int, Link]] = []
        seen, order = {first.formula}, itertools.count()
        link, pool = first, self._pool_for(first)
        for _ in range(tries):
            for later in self._later(link, pool) if link.length < MAX_LINKS else ():
                if later.formula not in seen and self._size(later) <= self._size(link) + MAX_GROWTH:
                    seen.add(later.formula)
                    heapq.heappush(waiting, (self._cost(later), next(order), later))
            if not waiting:
                return False
            link = heapq.heappop(waiting)[2]
            pool = self._pool_for(link)
            if self._have(link, pool) and self._go_back(link):
                return True
        return False

    def _cost(self, link: Link) -> float:
        return self._size(link) + _COST_OF_A_LINK * link.length + 2 * (link.guard is not TRUE)

    def _size(self, link: Link) -> float:
        """What the hypotheses have too counts for less."""
        parts = {x for x in subterms(link.formula) if x.free and x.type.is_number}
        size = sum(_WEIGHTS.get(x.op, 1) / (2 if x in self.familiar else 1) for x in parts)
        bodies = [link.left, *(x.body for x in parts if x.bound and x.op != "volume")]
        degree = sum(abs(e) - 1 for body in bodies for m in body.terms for _, e in m)
        return size + (len(link.left.terms) + degree) / 3

    def _pool_for(self, link: Link, *more: Term) -> Pool:
        if link.earlier is None:
            scope, goal = self.pool.scope, [self.supposed]
        else:
            scope = rules.suppose(self.pool.scope, link.formula)
            goal = list(logic.members("and", logic.negate(link.formula)))
        return Pool(scope, goal, [*self.context, *more], self.pool.depth, self.pool.tick)

    def _have(self, link: Link, pool: Pool) -> bool:
        outer: Scope = self.pool.scope
        if link.formula is TRUE or link.formula in outer.known or outer.contradiction:
            return True
        if not (pool.scope.contradiction or self.tools.prove(pool)):
            return False
        if link.earlier is not None:
            outer.add(rules.infer(pool.scope, rules.Have(link.formula)))
        return True

    def _go_back(self, link: Link) -> bool:
        """From a goal that is proved, prove those before it."""
        while link.earlier is not None:
            pool = self._pool_for(link.earlier, *logic.members("and", link.formula))
            if link.guess is not None:
                pool.offer(link.guess)
            pool.cite(link.citations)
            if not self._have(link.earlier, pool):
                return False
            link = link.earlier
        return self.pool.scope.contradiction is not None

    def _later(self, link: Link, pool: Pool) -> Iterator[Link]:
        try:
            samples = self.samples if link.guard is TRUE else self.samples.over([], link.guard)
        except Unguided:
            return
        self._gather(link.left, pool, samples)
        links: list[Link] = []
        with suppress(ProofError):
            for left, guard, citations in solved(link.left, samples):
                links += self._if_plausible(link, samples, left, guard, None, citations)
        for solution, formula in itertools.chain(
            majorants.bounds_in(pool, samples, link.left), self._equations(link, pool)
        ):
            pool.tick()
            with suppress(ProofError):
                links += self._by_bound(link, pool, samples, solution, formula)
        yield from links

    def _equations(self, link: Link, pool: Pool) -> Iterator[tuple[rewriting.Solution, Term]]:
        """Those that the samples could not be made to meet."""
        for formula in self.samples.unmet:
            if formula.op == "==":
                solutions = rewriting.solutions(formula.left, rewriting.exposed(link.left))
                yield from ((solution, formula) for solution in solutions)

    def _gather(self, goal: Poly, pool: Pool, samples: Samples) -> None:
        self.tools.gather(pool)
        own = summands_of(pool, rewriting.exposed(goal), self.tools.written)[:MAX_SUMMANDS]
        atoms = [*rewriting.exposed(goal), *oracle.unknowns(pool.hypotheses)]
        every = summands_of(pool, list(dict.fromkeys(atoms)), self.tools.written)[: 2 * MAX_SUMMANDS]
        steps: list[Callable[[], None]] = [
            lambda: tangents.known_totals(pool, samples, goal),
            lambda: tangents.gibbs(pool, samples, goal),
            lambda: pairing.cauchy_schwarz(pool, samples, every),
            lambda: self._solve_hypotheses(pool, samples),
        ]
        for summand in every:
            steps.append(partial(majorants.by_sign, pool, samples, summand))
            steps.append(partial(tangents.jensen, pool, samples, summand))
            steps.append(partial(majorants.by_cells, pool, samples, summand, every))
        for summand in own:
            steps.append(partial(majorants.majorants, pool, samples, summand, self.tools.gather))
        for step in steps:
            with suppress(ProofError, Unguided):
                step()

    def _solve_hypotheses(self, pool: Pool, samples: Samples) -> None:
        for formula in self.context:
            if formula.op in (">=", ">", "=="):
                for solution in solved(formula.left, samples):
                    pool.cite(solution.citations)

    def _by_bound(
        self, link: Link, pool: Pool, samples: Samples, solution: rewriting.Solution, formula: Term
    ) -> list[Link]:
        atom, value, slope = solution
        names = set(self.pool.scope.names.values())
        if formula is self.supposed or formula in pool.goal or not value.free <= names:
            return []
        # Floats alone say that most bounds are too weak, or on the wrong side.
        before, after = (
            samples.values(link.left),
            samples.supposing(atom, samples.values(value)).values(link.left),
        )
        is_regular = samples.values(slope) != 0
        too_strong = after < -1e-7 * (1 + abs(before))
        too_weak = after > before + 1e-7 * (1 + abs(before))
        if (too_strong & is_regular).any() or (
            (too_weak & is_regular).any() and formula not in samples.unmet
        ):
            return []
        left = rewriting.cancelled(rewriting.replaced(link.left, atom, value))
        citations = tuple(rewriting.monotonicity(link.left, atom, value))
        guard = TRUE if is_regular.all() else compare(slope, "!=")
        return self._if_plausible(link, samples, left, guard, pool.origins.get(formula), citations)

    def _if_plausible(
        self,
        link: Link,
        samples: Samples,
        left: Poly,
        guard: Term,
        guess: Guess | None,
        citations: tuple[FactInstance, ...],
    ) -> list[Link]:
        if samples.share(guard) == 1:
            guard = TRUE
        try:
            guarded = samples if guard is TRUE else samples.over([], guard)
        except Unguided:
            return []
        if not guarded.supports(left):
            return []
        is_strict = link.relation == ">" and not (guarded.values(left) == 0).any()
        return [Link(left, ">" if is_strict else ">=", logic.both(link.guard, guard), link, guess, citations)]
