"""A chain of inequalities, found from its end: a goal gives way to a stronger and simpler one that still
seems true.
"""

from __future__ import annotations

import heapq
import itertools
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial

from exactsearch.kernel.normalize import logic
from exactsearch.kernel.normalize.logic import TRUE, compare
from exactsearch.kernel.normalize.terms import Poly, ProofError, Term
from exactsearch.kernel.proof import rules
from exactsearch.kernel.proof.scope import Scope
from exactsearch.prover import oracle
from exactsearch.prover.guide import majorants, pairing, recurrences, replacing, tangents
from exactsearch.prover.guide.floats import Unguided
from exactsearch.prover.guide.samples import Samples, sampled
from exactsearch.prover.guide.solving import solved
from exactsearch.prover.guide.summands import Writing, summands_of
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
    `prove_afresh` starts the whole search on it. `restate` puts the sums of its goal in their simplest forms.
    """

    prove: Callable[[Pool], bool]
    prove_afresh: Callable[[Pool], bool]
    gather: Callable[[Pool], None]
    restate: Callable[[Pool], None]
    writing: Writing


@dataclass(frozen=True, eq=False)
class Link:
    """The goal that `left relation 0` where the guard holds. It implies the `earlier` goal, by the guess, the
    citations, and whatever the `reason` adds to a pool.
    """

    left: Poly
    relation: str
    guard: Term = TRUE
    earlier: Link | None = None
    guess: Guess | None = None
    citations: tuple[FactInstance, ...] = ()
    reason: Callable[[Pool], None] | None = None

    @cached_property
    def formula(self) -> Term:
        return logic.implies(self.guard, compare(self.left, self.relation))

    @property
    def length(self) -> int:
        return 0 if self.earlier is None else self.earlier.length + 1


# The goals that a chain's first one gives way to, if they are not to be found by the chain's own methods.
Openings = Callable[[Link, Pool, Samples], Iterable[Link]]


def samples_of(pool: Pool) -> Samples | None:
    """The goal's own comparisons come last, so that it is they that no sample meets."""
    used = frozenset().union(*(formula.free for formula in pool.hypotheses))
    variables = [v for v in pool.scope.names.values() if v in used]
    own = [formula for formula in pool.hypotheses if formula in pool.goal]
    last = [formula for formula in own if formula.op in (">", ">=", "!=")]
    # An independence that has been used up is met only where a variable is constant.
    context = [formula for formula in pool.hypotheses if formula.op != "all" or formula in pool.formulas]
    formulas = list(dict.fromkeys([*last[::-1], *own[::-1], *context[::-1]]))[::-1]
    return pool.remembered(("samples", *formulas), lambda: sampled(variables, formulas))


def by_chains(
    pool: Pool, tools: Tools, tries: int, *, may_widen: bool, openings: Openings | None = None
) -> bool:
    """Refute a comparison among the pool's goals that no sample meets, trying so many links in each chain.

    A second call for the same pool goes on from where the first one stopped. To widen a link is to ask the
    library about its terms, which is dear.
    """
    samples = samples_of(pool)
    if samples is None:
        return False
    for supposed in pool.goal:
        if supposed.op not in (">", ">=", "!=") or supposed not in samples.unmet:
            continue
        context = [formula for formula in pool.hypotheses if formula is not supposed]
        parts = _parts(logic.negate(supposed), samples)
        chains = (
            pool.remembered(
                ("chain", part.formula, openings),
                partial(Chain, part, pool, context, samples, tools, openings),
            )
            for part in parts
        )
        if all(chain.reach(tries, may_widen=may_widen) for chain in chains):
            known = [*context, *(part.formula for part in parts)]
            ending = Pool(pool.scope, [supposed], known, pool.depth, pool.tick)
            if pool.scope.contradiction or tools.prove(ending):
                return True
    return False


def _parts(goal: Term, samples: Samples) -> list[Link]:
    """An equation is two inequalities, and so is an upper bound on the size of a sum."""
    if goal.op == "==":
        return [Link(goal.left, ">="), Link(-goal.left, ">=")]
    for size in goal.left.atoms:
        if size.op == "abs" and any(atom.bound for atom in size.argument.atoms):
            sides = [replacing.replaced(goal.left, size, size.argument * side) for side in (1, -1)]
            if all(map(samples.supports, sides)):
                return [Link(left, goal.op) for left in sides]
    return [Link(goal.left, goal.op)]


def _has_sums(x: Term) -> bool:
    return any(part.op in ("sum", "prod") for part in subterms(x))


class Chain:
    """Proves the `first` goal from the `context`, which the samples meet, and adds it to the pool's scope."""

    def __init__(
        self,
        first: Link,
        pool: Pool,
        context: list[Term],
        samples: Samples,
        tools: Tools,
        openings: Openings | None,
    ) -> None:
        self.first, self.pool, self.context, self.samples, self.tools = first, pool, context, samples, tools
        self.familiar = {x for formula in context for x in subterms(formula)}
        self._seen = {first.formula}
        self._order = itertools.count()
        # A link waits to be tried, and then once more, with its pool, to be widened with the library's help.
        self._waiting: list[tuple[float, int, Link, Pool | None]] = []
        self._put_off: list[tuple[float, int, Link, Pool | None]] = []
        self._broken: set[Link] = set()
        for link in [first] if openings is None else openings(first, pool, samples):
            self._wait(link)

    def reach(self, tries: int, *, may_widen: bool) -> bool:
        """Try so many goals, the simplest first."""
        while may_widen and self._put_off:
            heapq.heappush(self._waiting, self._put_off.pop())
        while self._waiting and tries > 0 and self.first.formula not in self.pool.scope.known:
            _, _, link, tried = turn = heapq.heappop(self._waiting)
            if self._is_cut_off(link):
                continue
            # It is put off until its turn has ended, in case the work that is allowed runs out before that.
            self._put_off.append(turn)
            if tried is not None and not may_widen:
                continue
            pool = tried or self._pool_for(link)
            if tried is None and logic.negate(link.formula) not in self.pool.goal:
                tries -= 1
                if (self._have(link, pool) or self._have_afresh(link)) and self._go_back(link):
                    return True
            if link.length < MAX_LINKS and link.formula is not TRUE and not self._is_cut_off(link):
                self._extend(link, pool, is_wide=tried is not None)
            self._put_off.pop()
        return self.first.formula in self.pool.scope.known

    def _is_cut_off(self, link: Link | None) -> bool:
        """Whether it, or a goal before it, is proved and yet was of no use."""
        return link is not None and (link in self._broken or self._is_cut_off(link.earlier))

    def _wait(self, link: Link, tried: Pool | None = None) -> None:
        heapq.heappush(self._waiting, (self._cost(link), next(self._order), link, tried))

    def _extend(self, link: Link, pool: Pool, *, is_wide: bool) -> None:
        for later in self._later(link, pool, is_wide):
            is_new = later.formula not in self._seen or later.formula is TRUE  # each has a reason of its own
            if is_new and self._size(later) <= self._size(link) + MAX_GROWTH:
                self._seen.add(later.formula)
                self._wait(later)
        if not is_wide:
            self._wait(link, pool)

    def _cost(self, link: Link) -> float:
        return self._size(link) + _COST_OF_A_LINK * link.length + 2 * (link.guard is not TRUE)

    def _size(self, link: Link) -> float:
        """What the hypotheses have too counts for less."""
        parts = {x for x in subterms(link.formula) if x.free and x.type.is_number}
        size = sum(_WEIGHTS.get(x.op, 1) / (2 if x in self.familiar else 1) for x in parts)
        bodies = [link.left, *(x.body for x in parts if x.op in ("sum", "prod", "max", "min"))]
        degree = sum(abs(e) - 1 for body in bodies for m in body.terms for _, e in m)
        return size + (len(link.left.terms) + degree) / 3

    def _pool_for(self, link: Link, *more: Term) -> Pool:
        scope = rules.suppose(self.pool.scope, link.formula)
        goal = list(logic.members("and", logic.negate(link.formula)))
        return Pool(scope, goal, [*self.context, *more], self.pool.depth, self.pool.tick)

    def _have(self, link: Link, pool: Pool) -> bool:
        outer: Scope = self.pool.scope
        if link.formula is TRUE or link.formula in outer.known or outer.contradiction:
            return True
        if not (pool.scope.contradiction or self.tools.prove(pool)):
            return False
        outer.add(rules.infer(pool.scope, rules.Have(link.formula)))
        return True

    def _have_afresh(self, link: Link) -> bool:
        """A goal that has lost a vector is of another kind, so the methods that have failed may suit it."""
        lost = self.first.formula.free - link.formula.free
        if self.pool.depth > 0 or not any(v.type.kind == "vector" for v in lost):
            return False
        pool = self._pool_for(link)
        if not self.tools.prove_afresh(pool):
            return False
        self.pool.scope.add(rules.infer(pool.scope, rules.Have(link.formula)))
        return True

    def _go_back(self, link: Link) -> bool:
        """From a goal that is proved, prove those before it."""
        while link.earlier is not None:
            pool = self._pool_for(link.earlier, *logic.members("and", link.formula))
            if link.guess is not None:
                pool.offer(link.guess)
            pool.cite(link.citations)
            if link.reason is not None:
                with suppress(ProofError):
                    link.reason(pool)
            if not self._have(link.earlier, pool):
                self._broken.add(link)
                return False
            link = link.earlier
        return True

    def _later(self, link: Link, pool: Pool, is_wide: bool) -> Iterator[Link]:
        try:
            samples = self.samples if link.guard is TRUE else self.samples.over([], link.guard)
        except Unguided:
            return
        before = set(pool.formulas) if is_wide else set()
        for step in (
            self._widening(link.left, pool, samples) if is_wide else self._methods(link.left, pool, samples)
        ):
            with suppress(ProofError, Unguided):
                step()
        links: list[Link] = []
        with suppress(ProofError):
            for left, guard, citations in solved(link.left, samples):
                links += self._if_plausible(link, samples, left, guard, None, citations)
        for solution, formula in itertools.chain(
            list(majorants.bounds_in(pool, samples, link.left)), self._equations(link, pool)
        ):
            pool.tick()
            with suppress(ProofError):
                if formula not in before:
                    links += self._by_bound(link, pool, samples, solution, formula)
        yield from links

    def _equations(self, link: Link, pool: Pool) -> Iterator[tuple[replacing.Solution, Term]]:
        """Those that the samples could not be made to meet."""
        for formula in self.samples.unmet:
            if formula.op == "==":
                solutions = replacing.solutions(formula.left, replacing.exposed(link.left))
                yield from ((solution, formula) for solution in solutions)

    def _methods(self, goal: Poly, pool: Pool, samples: Samples) -> Iterator[Callable[[], None]]:
        writing = self.tools.writing
        yield partial(tangents.known_totals, pool, samples, goal, writing)
        yield partial(tangents.gibbs, pool, samples, goal, writing)
        yield partial(self._solve_hypotheses, pool, samples)
        yield partial(recurrences.decay, pool, samples)
        atoms = [*replacing.exposed(goal), *oracle.unknowns(pool.hypotheses)]
        summands = summands_of(pool, list(dict.fromkeys(atoms)), writing)[: 2 * MAX_SUMMANDS]
        yield partial(pairing.cauchy_schwarz, pool, samples, summands)
        for summand in summands:
            yield partial(majorants.by_sign, pool, samples, summand)
            yield partial(tangents.jensen, pool, samples, summand)
            yield partial(majorants.by_cells, pool, samples, summand, summands)

    def _widening(self, goal: Poly, pool: Pool, samples: Samples) -> Iterator[Callable[[], None]]:
        yield partial(self.tools.gather, pool)
        for summand in summands_of(pool, replacing.exposed(goal), self.tools.writing)[:MAX_SUMMANDS]:
            yield partial(majorants.majorants, pool, samples, summand, self.tools.gather)

    def _solve_hypotheses(self, pool: Pool, samples: Samples) -> None:
        for formula in self.context:
            if formula.op in (">=", ">", "=="):
                for solution in solved(formula.left, samples):
                    pool.cite(solution.citations)

    def _by_bound(
        self, link: Link, pool: Pool, samples: Samples, solution: replacing.Solution, formula: Term
    ) -> list[Link]:
        atom, value, slope = solution
        names = {v for v in self.pool.scope.names.values() if not v.is_local or v in self.first.formula.free}
        names.update(v for formula in self.pool.stated for v in formula.free)
        if formula in pool.goal or not value.free <= names:
            return []
        guess = pool.origins.get(formula)
        if not atom.free or (formula not in self.context and _has_sums(formula) and not _has_sums(atom)):
            return []  # a fact about sums serves to bound a sum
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
        if guess is not None and guess.make_line is not None and not pool.realise(guess):
            return []
        if guess is not None and samples.refutes_guess(guess):
            return []
        left = replacing.cancelled(replacing.replaced(link.left, atom, value))
        citations = tuple(replacing.monotonicity(link.left, atom, value))
        guard = TRUE if is_regular.all() else compare(slope, "!=")
        return self._if_plausible(link, samples, left, guard, guess, citations)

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
