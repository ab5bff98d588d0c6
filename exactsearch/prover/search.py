"""The search for a contradiction: by cases, in stages, by a chain of inequalities, or by induction."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from exactsearch.budget import OutOfBudget, check_time, current
from exactsearch.kernel.normalize import logic
from exactsearch.kernel.normalize.terms import Term, poly
from exactsearch.kernel.proof.scope import Scope
from exactsearch.notation.tree import Claim
from exactsearch.prover import basics, induction, oracle, regrouping, reuse, simplifying, summing, tuning
from exactsearch.prover.arithmetic import have, open_cases, resolved, split
from exactsearch.prover.attempts import Attempts, Hopeless, relevant
from exactsearch.prover.combinations import tactic as combinations
from exactsearch.prover.expectations import cells, choices, classes, covariances, multipliers, schwarz, sure
from exactsearch.prover.expectations.conditioning import has_conditional_mean, reads_conditional_means
from exactsearch.prover.expectations.identities import own_formulas
from exactsearch.prover.expectations.moments import is_about_means
from exactsearch.prover.guide.chains import Tools, by_chains
from exactsearch.prover.guide.summands import written_in
from exactsearch.prover.hypergeometric import tactic as hypergeometric
from exactsearch.prover.information import shannon
from exactsearch.prover.instances import Library
from exactsearch.prover.methods import Methods
from exactsearch.prover.patterns import Cost, Entry
from exactsearch.prover.pool import CITABLE, FactInstance, Pool, atoms_within, is_quantified, subterms
from exactsearch.prover.shelf import Shelf
from exactsearch.prover.stages import Proposer, Stage, Stages
from exactsearch.prover.unpacking import unpacked

# Counts, so that a hopeless search ends early on any machine.
MAX_QUESTIONS = 80  # to the oracle, for one goal
QUESTIONS_FOR_A_LINK = 25
WORK_FOR_HYPERGEOMETRIC_SUMS = 700_000
WORK_FOR_SHORT_CHAINS = 150_000
WORK_FOR_A_PLAIN_CASE = 3_000
WORK_FOR_A_SHORT_COMBINATION = 40_000
WORK_FOR_A_LONG_COMBINATION = 190_000
# The links that a chain tries before the late stages and after them, at each depth of lemmas within lemmas.
# A lemma that lies deeper still gets only the first stages.
LINKS_AT_DEPTH = ((5, 10), (3, 2))
LINKS_AFTER_A_PARAMETER = 6
STAGES_BEFORE_INDUCTION = 5  # where one is likely


class Search:
    """`lemmas` are the earlier claims that it may cite."""

    def __init__(self, claim: Claim, shelf: Shelf, lemmas: Sequence[Entry], hints: Sequence[Entry]) -> None:
        self.claim, self.shelf, self.hints = claim, shelf, hints
        self.stages = Stages(shelf, lemmas)
        self.attempts = Attempts(self._deeper)
        self.methods = Methods(self.stages, self.attempts, self.side_pool, self._restart)
        self.size: Term | None = None  # a proof has one induction
        self.may_induct = True
        self.opening: Proposer | None = None  # of a case of an induction
        self.citations: list[Proposer] = []  # from the hints of a written proof
        self.tunable = [each for entry in hints for each in tuning.candidates(entry, is_hinted=True)]
        self.most_stages: int | None = None
        self._failed: set[tuple[int, frozenset[Term], frozenset[Term]]] = set()

    def reach(self, scope: Scope) -> bool:
        """Prove one of the claim's goals, whose negation this scope supposes."""
        goal = [f for f, line in scope.known.items() if line.serial >= scope.start]
        hypotheses = [f for f, line in scope.known.items() if line.serial < scope.start]
        size = self.size  # that of an earlier goal's induction, if there was one
        sizes = [size] if size else induction.sizes(self.claim, scope.names, [*goal, *hypotheses])
        if sizes and induction.is_likely(sizes[0], goal, hypotheses):
            if _on_trial(
                scope, lambda trial: self.reach_from(trial, goal, hypotheses, STAGES_BEFORE_INDUCTION)
            ):
                return True
            if self._by_induction(scope, goal, hypotheses, sizes[0], STAGES_BEFORE_INDUCTION):
                return True
            self.size = size
        if self.reach_from(scope, goal, hypotheses):
            return True
        return any(self._by_induction(scope, goal, hypotheses, n) for n in sizes)

    def _by_induction(
        self, scope: Scope, goal: list[Term], hypotheses: Sequence[Term], n: Term, stages: int | None = None
    ) -> bool:
        """The step goes first, since it is the likelier to fail."""
        self.size = n
        is_above = logic.compare(poly(n) - induction.start(n, hypotheses), ">")

        def case(inner: Scope, new: list[Term]) -> bool:
            is_step = is_above in inner.known
            self.opening = partial(induction.step, self.claim, n) if is_step else simplifying.fixed_numbers
            return self.reach_from(inner, goal, [*hypotheses, *new], stages)

        try:
            return _on_trial(scope, lambda trial: split(trial, is_above, case))
        finally:
            self.opening = None

    def reach_from(
        self, scope: Scope, goal: list[Term], hypotheses: Sequence[Term], stages: int | None = None
    ) -> bool:
        """As `reach`, from these formulas alone, and with at most so many stages."""
        self.attempts.questions_left, self.most_stages = MAX_QUESTIONS, stages
        self._failed.clear()
        before = CITABLE.set(self.shelf.has)
        try:
            return self._refute(scope, goal, hypotheses, 0, 3)
        except Hopeless:
            return False
        finally:
            CITABLE.reset(before)

    def _refute(
        self,
        scope: Scope,
        goal: list[Term],
        hypotheses: Sequence[Term],
        depth: int,
        splits: int,
        helping: Sequence[FactInstance] = (),
    ) -> bool:
        if scope.contradiction:
            return True
        if depth == 0 and (plain := self._plain_universals(scope, goal, hypotheses)):
            goal = [part for formula in goal for part in resolved(scope, formula)]
            return self._refute(scope, goal, [*hypotheses, *plain], depth, splits, helping)
        if depth == 0:
            goal, hypotheses = unpacked(scope, goal, hypotheses)
        for formula in goal:  # a goal of several parts is proved one part at a time
            cases = open_cases(scope, formula) if formula.op == "or" else []
            # A lemma may have the same quantified case, so that stays in the goal.
            if 1 < len(cases) <= 4 and depth == 0 and not any(map(is_quantified, cases)):
                return self._by_cases(scope, goal, formula, hypotheses, depth, splits)
        pool = Pool(scope, goal, relevant(goal, hypotheses) if depth else hypotheses, depth, check_time)
        self._prepare(pool)
        pool.cite(helping)
        if depth == 0:
            simplifying.idle_tests(pool)
            simplifying.known_tests(pool)
        if self._by_first_reductions(pool) or self._by_information(pool) or self._staged(pool):
            return pool.close()
        for formula in [f for f in pool.formulas if f.op == "or" and f in scope.known] if splits else ():
            if (
                any(x.op == "any" for case in open_cases(scope, formula) for x in oracle.leaves(case))
                and pool.formulas[formula] is None
            ):
                is_refuted = self._by_cases(scope, pool.goal, formula, pool.hypotheses, depth, splits - 1)
                return is_refuted and pool.close()
        return False

    def _plain_universals(self, scope: Scope, goal: Sequence[Term], hypotheses: Sequence[Term]) -> list[Term]:
        """Add those that decide a case of the goal, as that a divergence is finite, if they are plain."""
        cases = (x for formula in goal if formula.op == "or" for x in oracle.leaves(formula))
        found = (x if x.op == "all" else logic.negate(x) for x in cases if x.op in ("all", "any"))
        whole, left, shown = current(), self.attempts.questions_left, []

        def refute(inner: Scope) -> bool:
            return self._refute(inner, own_formulas(inner), hypotheses, 1, 0)

        for formula in [x for x in dict.fromkeys(found) if x not in scope.known]:
            with suppress(Hopeless, OutOfBudget), whole.part(work=WORK_FOR_A_PLAIN_CASE):
                shown += [formula] if have(scope, formula, refute) else []
            whole.check()
        self.attempts.questions_left = left
        return shown

    def _by_information(self, pool: Pool) -> bool:
        """The questions that it asks of its guesses are its own."""
        left = self.attempts.questions_left
        is_refuted = shannon.refute(pool)
        if pool.depth == 0:
            self.attempts.questions_left = left
        return is_refuted

    def _by_cases(
        self,
        scope: Scope,
        goal: list[Term],
        formula: Term,
        hypotheses: Sequence[Term],
        depth: int,
        splits: int,
    ) -> bool:
        cases = open_cases(scope, formula)
        case = next((c for c in cases if any(x.op == "any" for x in oracle.leaves(c))), cases[0])

        def branch(inner: Scope, new: list[Term]) -> bool:
            rest = [f for f in goal if f is not formula or open_cases(inner, formula)]
            held = [x for c in cases for x in logic.members("and", c) if x in new]
            return self._refute(
                inner, rest + held, [*(f for f in hypotheses if f is not formula), *new], depth, splits
            )

        return split(scope, case, branch)

    def _staged(self, pool: Pool) -> bool:
        if pool.depth == 0:
            stages: list[Stage] = [
                [self.opening] if self.opening else [],
                [self._hinted, schwarz.products_of_variances],
            ]
            stages.append([sure.at_a_witness, classes.sure_comparisons, multipliers.as_written])
        else:
            stages = [[], self.citations] if self.citations else [[]]
        # The other stages are slow on conditional means, so there the methods for means come at once.
        is_conditional = any(has_conditional_mean(x) for formula in pool.goal for x in subterms(formula))
        is_prompt = is_conditional or (self.methods.is_reduced and pool.depth == 0 and is_about_means(pool))
        opening = len(stages) + (1 if is_prompt else len(self.stages.first()))
        if pool.depth == 0 and choices.is_confined(pool):  # the first stages lose their way in sure events
            opening = len(stages)
        stages += self.stages.first()
        is_deepest = pool.depth == len(LINKS_AT_DEPTH)
        if not is_deepest:
            textbook, *others = self.stages.middle(pool)
            stages += [textbook, [self._hypergeometric] if pool.depth == 0 else [], *others]
        before, after = stages[:opening], stages[opening : self.most_stages]
        is_whole = pool.depth == 0 and self.most_stages is None
        is_early = is_whole and covariances.is_urgent(pool)
        if is_early and self.methods.by_covariances(pool):
            return True
        if is_whole and reads_conditional_means(pool.hypotheses) and cells.applies(pool):
            if self.attempts.through(pool, before[:3]):  # those that take each mean as it is written
                return True
            before = before[3:]
        if is_whole and self.methods.by_cells(pool):
            return True
        if self.attempts.through(pool, before[: self.most_stages]):
            return True
        is_tried = is_early and (pool.goal == list(pool.stated) or reads_conditional_means(pool.goal))
        if is_whole and not is_tried and self.methods.by_covariances(pool):
            return True
        is_promising = is_whole and combinations.is_promising(pool)
        # The stages to come may take the goal's sums apart, value by value.
        intact = Pool(pool.scope, pool.goal, pool.in_view(), 0, check_time) if is_whole else pool
        if is_promising and self._by_combination(pool, WORK_FOR_A_SHORT_COMBINATION):
            return True
        if is_whole and self.methods.by_moments(pool):
            return True
        if self.attempts.through(pool, after):
            return True
        if is_deepest or self.most_stages is not None:
            return self.attempts.attempt(pool, integers=True)
        by_induction: Stage = [self._induction, basics.define, summing.ranges] if pool.depth == 0 else []
        if not any(v.type.kind in ("vector", "set") for v in pool.variables()):
            if self.attempts.through(pool, [by_induction]):
                return True
            by_induction = []
        early_links, late_links = LINKS_AT_DEPTH[pool.depth]
        stages = self.stages.late(pool, by_induction)
        if pool.depth == 0:
            stages.append([partial(self._induction, bases=4), summing.ranges])
        return (
            self._by_short_chains(pool, early_links)
            or (is_whole and self._by_combination(intact, WORK_FOR_A_LONG_COMBINATION))
            or self._by_a_parameter(pool)
            or self.attempts.through(pool, stages)
            or self.attempts.attempt(pool, integers=True)
            or self._by_chains(pool, late_links, may_widen=True)
        )

    def _by_first_reductions(self, pool: Pool) -> bool:
        return pool.depth == 0 and self.opening is None and self.methods.by_first_reductions(pool)

    def _by_combination(self, pool: Pool, work: int) -> bool:
        return self.opening is None and self.methods.by_combination(pool, work)

    def _restart(self, scope: Scope, goal: list[Term], hypotheses: list[Term]) -> bool:
        return self._refute(scope, goal, hypotheses, 0, 0)

    def _deeper(self, pool: Pool, inner: Scope, helping: Sequence[FactInstance] = ()) -> bool:
        """Refute a scope inside a pool's, from those of its hypotheses that bear on it."""
        if inner.contradiction or pool.depth == len(LINKS_AT_DEPTH):
            return bool(inner.contradiction)
        goal = [f for f, line in inner.known.items() if line.serial >= inner.start]
        question = (pool.depth, frozenset(goal), frozenset(relevant(goal, pool.hypotheses)))
        if not helping and question in self._failed:
            return False
        is_refuted = self._refute(inner, goal, pool.hypotheses, pool.depth + 1, 1, helping)
        if not is_refuted and self.most_stages is None:
            self._failed.add(question)
        return is_refuted

    def _by_short_chains(self, pool: Pool, tries: int) -> bool:
        """With so little work that a goal which the late stages would prove does not wait long."""
        whole = current()
        try:
            with whole.part(work=WORK_FOR_SHORT_CHAINS):
                return self._by_chains(pool, tries, may_widen=False)
        except OutOfBudget:
            whole.check()
            return False

    def _by_chains(self, pool: Pool, tries: int, *, may_widen: bool) -> bool:
        return by_chains(pool, self._tools(pool), tries, may_widen=may_widen)

    def _by_a_parameter(self, pool: Pool) -> bool:
        if pool.depth > 0:
            return False
        others = [entry for entry in self.stages.entries_for(pool) if entry not in self.hints]
        unhinted = [each for entry in others for each in tuning.candidates(entry, is_hinted=False)]
        tools = self._tools(pool)
        openings = partial(tuning.openings, [*self.tunable, *unhinted], tools)
        return by_chains(pool, tools, LINKS_AFTER_A_PARAMETER, may_widen=True, openings=openings)

    def _tools(self, pool: Pool) -> Tools:
        lines = [*self.claim.assumptions, *self.claim.shows]
        if self.claim.proof:
            lines += [step.condition for step in self.claim.proof.steps]
        writing = written_in([line.expr for line in lines], pool.scope.values)
        return Tools(self._link, self.methods.afresh, self.stages.gather, self.stages.restate, writing)

    def _link(self, pool: Pool) -> bool:
        """One link of a chain has its own few questions."""
        self._prepare(pool)
        left, self.attempts.questions_left = self.attempts.questions_left, QUESTIONS_FOR_A_LINK
        try:
            return self.attempts.through(pool, self.stages.brief(pool)) and pool.close()
        except Hopeless:
            return False
        finally:
            self.attempts.questions_left = left

    def side_pool(self, scope: Scope, goal: Sequence[Term], hypotheses: Sequence[Term]) -> Pool:
        """One with questions of its own, whose lines stay out of the scope."""
        pool = Pool(scope.nested(), goal, hypotheses, 0, check_time)
        self._prepare(pool)
        self.attempts.questions_left = MAX_QUESTIONS
        return pool

    def _hypergeometric(self, pool: Pool) -> None:
        """With so much work that a goal which it misses still has some left."""
        if not hypergeometric.applies(pool):
            return
        whole, left = current(), self.attempts.questions_left
        with suppress(Hopeless, OutOfBudget), whole.part(work=WORK_FOR_HYPERGEOMETRIC_SUMS):
            if not hypergeometric.prove_equation(pool):
                pool.scope.contradiction = self._by_closed_forms(pool).contradiction
        self.attempts.questions_left = left
        whole.check()

    def _by_closed_forms(self, pool: Pool) -> Scope:
        """The goal is restated in a pool of its own, since other tactics need its sums as they are."""
        own = self.side_pool(pool.scope, pool.goal, pool.hypotheses)
        for restate in (hypergeometric.as_ranges, hypergeometric.evaluate):
            restate(own)
            if own.scope.contradiction or hypergeometric.prove_equation(own, beside=pool.goal):
                return own.scope
        domains = {v.domain.op for atom in atoms_within(own.goal) for v in atom.bound}
        if own.goal != pool.goal and domains <= {"range"}:
            self._link(own)
        return own.scope

    def _prepare(self, pool: Pool) -> None:
        pool.refute = partial(self._deeper, pool)
        pool.search = partial(self._at_one_outcome, pool)
        pool.afresh = lambda scope, goal, known: self._refute(scope, goal, known, min(pool.depth, 1), 1)
        self.attempts.goals.update(pool.goal)

    def _at_one_outcome(self, pool: Pool, scope: Scope, goal: list[Term], more: list[Term]) -> bool:
        """A goal with no sum is one about numbers, and gets the whole search."""
        depth = 1 if any(atom.bound for atom in atoms_within(goal)) else 0
        known = [*pool.hypotheses, *more]
        return self._refute(scope, goal, known if depth else [f for f in known if not _has_sums(f)], depth, 1)

    def _hinted(self, pool: Pool) -> None:
        """An entry that a hint names is tried in every way, and first."""
        for propose in self.citations:
            propose(pool)
        if self.hints:
            library = Library(self.hints)
            library.propose(pool, *Cost, everywhere=True)
            library.propose_among(pool, regrouping.exponentials(pool), *Cost)
        for entry in self.hints:
            reuse.at_values_in_scope(entry, pool)

    def _induction(self, pool: Pool, bases: int = 1) -> None:
        if not self.may_induct or self.opening:
            return
        self.size = self.size or reuse.growing_size(pool, self.claim)
        if self.size is not None:
            reuse.induction(pool, self.claim, self.size, bases)


def _has_sums(formula: Term) -> bool:
    return any(x.op == "sum" for x in subterms(formula))


def _on_trial(scope: Scope, refute: Callable[[Scope], bool]) -> bool:
    """A failure leaves nothing behind: no witness's name, and no line that rests on an induction."""
    trial = scope.nested()
    if not refute(trial):
        return False
    scope.contradiction = trial.contradiction
    return True
