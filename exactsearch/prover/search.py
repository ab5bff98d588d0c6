"""The search for a contradiction: gather lemmas in stages, ask which are needed, and prove those."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial

from exactsearch.budget import check_time
from exactsearch.kernel.normalize import logic, sets
from exactsearch.kernel.normalize.substitution import substitute
from exactsearch.kernel.normalize.terms import ProofError, Term, poly
from exactsearch.kernel.proof import rules
from exactsearch.kernel.proof.scope import Conflict, Line, Scope
from exactsearch.notation.tree import Claim
from exactsearch.prover import (
    basics,
    calculus,
    equals,
    factorwise,
    induction,
    oracle,
    regrouping,
    reindexing,
    reuse,
    simplifying,
    subsets,
    summing,
)
from exactsearch.prover.arithmetic import Arithmetic, have, open_cases, split
from exactsearch.prover.guide.chains import Tools, chains_for, samples_for
from exactsearch.prover.guide.floats import Unguided
from exactsearch.prover.guide.samples import Samples
from exactsearch.prover.guide.summands import Summand, written_in
from exactsearch.prover.instances import Library
from exactsearch.prover.patterns import Cost, Entry
from exactsearch.prover.pool import CITABLE, FactInstance, Guess, Pool, atoms_within, is_quantified, named
from exactsearch.prover.shelf import Shelf

Proposer = Callable[[Pool], None]

MAX_GUESSES = 12  # in one stage
MAX_QUESTIONS = 80  # for one goal, so that a hopeless search ends early on any machine


def _stages(library: Library) -> list[list[Proposer]]:
    """From what is cheap and often enough to what is dear and seldom needed."""

    def matching(*costs: Cost, everywhere: bool = False) -> Proposer:
        return lambda pool: library.propose(pool, *costs, everywhere=everywhere)

    def among(groups: Callable[[Pool], list[regrouping.Group]], *costs: Cost) -> Proposer:
        return lambda pool: library.propose_among(pool, groups(pool), *costs)

    structural = matching(Cost.STRUCTURAL)
    structure = [
        summing.telescopes,
        structural,
        summing.thresholds,
        summing.reciprocals,
        summing.complementary_cases,
        summing.own_terms,
        summing.vanishing,
    ]
    exponentials = [
        among(regrouping.exponentials, Cost.SIMPLE, Cost.CURVED),
        among(regrouping.least_exponentials, Cost.SIMPLE),
    ]
    products = [factorwise.logs, factorwise.comparisons, equals.entries, simplifying.fixed_numbers]
    restatements = [
        induction.last_terms,
        simplifying.sets_and_sizes,
        subsets.pairings,
        equals.shifted_instances,
    ]
    changes = [reindexing.tests_as_ends, reindexing.shifts, summing.ranges, structural, matching(Cost.SIMPLE)]
    return [
        [],
        [simplifying.tuples_and_products, basics.instances, summing.evident_bounds, basics.unfold],
        [*structure, summing.universals, structural, summing.evident_bounds, equals.members],
        [matching(Cost.SIMPLE), summing.ranges, structural, *products],
        [basics.sharpen],
        [library.propose_on_parts, basics.congruences, summing.single_terms, summing.evident_bounds],
        [
            basics.extremes,
            basics.define,
            basics.instances,
            summing.universals,
            matching(Cost.COMMON),
            *structure,
        ],
        [summing.absolute_values, among(regrouping.solved_logs, Cost.SIMPLE)],
        [summing.lifted_goal],
        [*restatements, summing.lifted_goal],
        [*changes, reindexing.common_ranges, summing.lifted_goal],
        [matching(Cost.CROWDED, everywhere=True), *exponentials, basics.unfold, summing.ranges, structural],
        [matching(Cost.SIMPLE, everywhere=True)],
        [matching(Cost.CURVED, everywhere=True)],
        [summing.comparisons],
    ]


# How many of the stages a goal gets, at each depth of lemmas within lemmas.
STAGES_AT_DEPTH = (15, 14, 4)
STAGES_BEFORE_CHAINS = 10
LINKS_AT_DEPTH = (12, 3, 0)
QUESTIONS_FOR_A_LINK = 25


class _Hopeless(Exception):
    """A goal has had all its questions."""


class Search:
    """`lemmas` are the earlier claims that it may cite."""

    def __init__(self, claim: Claim, shelf: Shelf, lemmas: Sequence[Entry], hints: Sequence[Entry]) -> None:
        self.claim, self.shelf, self.lemmas, self.hints = claim, shelf, lemmas, hints
        entries = [*shelf.everyday(), *lemmas]
        self.stages = _stages(Library(entries))
        # An entry with no sum or function in it, such as an inequality of polynomials, has nothing to match.
        self.unmatchable = [entry for entry in entries if not any(line.triggers for line in entry.patterns)]
        self.size: Term | None = None  # a proof has one induction
        self.may_induct = True
        self.opening: Proposer | None = None  # of a case of an induction
        self.citations: list[Proposer] = []  # from the hints of a written proof
        self.most_stages: int | None = None
        self.questions = 0
        self.arithmetic = Arithmetic(self.tick)
        self.helping: dict[int, Sequence[FactInstance]] = {}  # for the goal at each depth
        self.goals: set[Term] = set()  # all that has been supposed for a contradiction

    def tick(self) -> None:
        check_time()

    def reach(self, scope: Scope) -> bool:
        """Prove one of the claim's goals, whose negation this scope supposes."""
        goal = [f for f, line in scope.known.items() if line.serial >= scope.start]
        hypotheses = [f for f, line in scope.known.items() if line.serial < scope.start]
        size = self.size  # that of an earlier goal's induction, if there was one
        if self.reach_from(scope, goal, hypotheses):
            return True
        sizes = [size] if size else induction.sizes(self.claim, scope.names, [*goal, *hypotheses])
        return any(self._by_induction(scope, goal, hypotheses, n) for n in sizes)

    def _by_induction(self, scope: Scope, goal: list[Term], hypotheses: Sequence[Term], n: Term) -> bool:
        """The step goes first, since it is the likelier to fail."""
        self.size = n
        is_above = logic.compare(poly(n) - induction.start(n, hypotheses), ">")

        def case(inner: Scope, new: list[Term]) -> bool:
            is_step = is_above in inner.known
            self.opening = partial(induction.step, self.claim, n) if is_step else simplifying.fixed_numbers
            return self.reach_from(inner, goal, [*hypotheses, *new])

        try:
            return split(scope, is_above, case)
        finally:
            self.opening = None

    def reach_from(
        self, scope: Scope, goal: list[Term], hypotheses: Sequence[Term], stages: int | None = None
    ) -> bool:
        """As `reach`, from these formulas alone, and with at most so many stages."""
        self.questions, self.most_stages = 0, stages
        before = CITABLE.set(self.shelf.has)
        try:
            return self._refute(scope, goal, hypotheses, 0, 3)
        except _Hopeless:
            return False
        finally:
            CITABLE.reset(before)

    def refute(self, scope: Scope, hypotheses: Sequence[Term], depth: int, splits: int = 3) -> bool:
        """Reach a contradiction from what this scope adds, and from those hypotheses that bear on it."""
        goal = [f for f, line in scope.known.items() if line.serial >= scope.start]
        return self._refute(scope, goal, hypotheses, depth, splits)

    def _refute(
        self, scope: Scope, goal: list[Term], hypotheses: Sequence[Term], depth: int, splits: int
    ) -> bool:
        if scope.contradiction:
            return True
        for formula in goal:  # a goal of several parts is proved one part at a time
            cases = open_cases(scope, formula) if formula.op == "or" else []
            if 1 < len(cases) <= 4 and depth == 0 and not is_quantified(formula):
                return self._by_cases(scope, goal, formula, hypotheses, depth, splits)
        pool = Pool(scope, goal, _relevant(goal, hypotheses) if depth else hypotheses, depth, self.tick)
        pool.refute = partial(self._deeper, pool)
        self.goals.update(goal)
        pool.cite(self.helping.get(depth, ()))
        if self._staged(pool):
            return _close(pool)
        for formula in [f for f in pool.formulas if f.op == "or" and f in scope.known] if splits else ():
            if (
                any(x.op == "any" for case in open_cases(scope, formula) for x in oracle.leaves(case))
                and pool.formulas[formula] is None
            ):
                return self._by_cases(scope, pool.goal, formula, pool.hypotheses, depth, splits - 1)
        return False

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
        stages = self.stages[: STAGES_AT_DEPTH[pool.depth]]
        if pool.depth == 0:
            stages[:1] = [[self.opening] if self.opening else [], [self._hinted]]
            stages.append([partial(reuse.at_values_in_scope, entry) for entry in self.unmatchable])
            stages.append([self._special_lemmas])
            stages.insert(-4, [self._induction, basics.define, summing.ranges])
            stages.append([partial(self._induction, bases=4), summing.ranges])
        elif self.citations:
            stages.insert(1, self.citations)
        # Calculus comes early for a goal with no sum, and otherwise last.
        has_sums = any(atom.bound for atom in atoms_within(pool.goal))
        stages.insert(len(stages) if has_sums else 4 + (pool.depth == 0), [calculus.refute])
        if self.most_stages is not None:
            return self._through(pool, stages[: self.most_stages]) or self._attempt(pool, integers=True)
        early = STAGES_BEFORE_CHAINS + (pool.depth == 0) + (not has_sums)
        if self._through(pool, stages[:early]) or self._by_chain(pool):
            return True
        return self._through(pool, stages[early:]) or self._attempt(pool, integers=True)

    def _through(self, pool: Pool, stages: Sequence[Sequence[Proposer]]) -> bool:
        tried = None
        for stage in stages:
            self._propose(pool, stage)
            if pool.scope.contradiction:
                return True
            if tried != list(pool.formulas):
                if self._attempt(pool):
                    return True
                tried = list(pool.formulas)
        return False

    def _propose(self, pool: Pool, stage: Sequence[Proposer]) -> None:
        for propose in [*stage, basics.define]:
            self.tick()
            with suppress(ProofError):
                propose(pool)

    def _by_chain(self, pool: Pool) -> bool:
        if not LINKS_AT_DEPTH[pool.depth]:
            return False
        tools = Tools(self._briefly, self._gather, self._written(pool))
        asked = self.questions
        try:
            return any(chain.reach(LINKS_AT_DEPTH[pool.depth]) for chain in chains_for(pool, tools))
        finally:
            self.questions = asked

    def _written(self, pool: Pool) -> list[Summand]:
        lines = [*self.claim.assumptions, *self.claim.shows]
        lines += [step.condition for step in self.claim.proof.steps] if self.claim.proof else []
        return written_in([line.expr for line in lines], pool.scope.values)

    def _briefly(self, pool: Pool) -> bool:
        """One link of a chain has its own few questions."""
        self.goals.update(pool.goal)
        self.questions = MAX_QUESTIONS - QUESTIONS_FOR_A_LINK
        stages = [*self.stages[:2], [*self.stages[2], *self.stages[3], basics.sharpen]]
        stages.append(
            [
                basics.congruences,
                summing.single_terms,
                basics.extremes,
                basics.define,
                basics.instances,
                summing.universals,
            ]
        )
        stages.append([summing.lifted_goal])
        try:
            return self._through(pool, stages) and _close(pool)
        except _Hopeless:
            return False

    def _gather(self, pool: Pool) -> None:
        library = Library([*self.shelf.everyday(), *self.lemmas, *self.shelf.special(pool.operations())])
        self._propose(pool, [basics.extremes, basics.define, basics.instances, basics.unfold])
        if pool.depth == 0:
            self._propose(pool, [summing.evident_bounds, summing.universals, summing.ranges])
        library.propose(pool, *Cost)
        library.propose_among(pool, regrouping.exponentials(pool), *Cost)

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

    def _special_lemmas(self, pool: Pool) -> None:
        library = Library(self.shelf.special(pool.operations()))
        library.propose(pool, *Cost)
        library.propose_among(pool, regrouping.exponentials(pool), *Cost)

    def _induction(self, pool: Pool, bases: int = 1) -> None:
        if not self.may_induct or self.opening:
            return
        self.size = self.size or reuse.growing_size(pool, self.claim)
        if self.size is not None:
            reuse.induction(pool, self.claim, self.size, bases)

    def _attempt(self, pool: Pool, integers: bool = False) -> bool:
        for _ in range(MAX_GUESSES):
            self.tick()
            self.questions += 1
            if self.questions > MAX_QUESTIONS:
                raise _Hopeless
            formulas = list(pool.formulas)
            advice = oracle.ask(formulas + oracle.evident_bounds(formulas), integers)
            if advice.core is None:
                return False
            core = advice.core
            if any(pool.formulas.get(f) for f in core):
                core = oracle.smallest(core, integers)
            guesses = dict.fromkeys(guess for f in core if (guess := pool.formulas.get(f)))
            if any(map(_is_doubtful, guesses)) and self._drop_false_guesses(pool, guesses):
                continue
            if all(self._confirm(pool, guess) for guess in guesses):
                known = [g for f in core for g in _as_known(pool, f)]
                return self.arithmetic.settle(pool.scope, known, 5 if integers else 0)
        return False

    def _deeper(self, pool: Pool, inner: Scope) -> bool:
        return bool(inner.contradiction) or (
            pool.depth + 1 < len(STAGES_AT_DEPTH) and self.refute(inner, pool.hypotheses, pool.depth + 1, 1)
        )

    def _confirm(self, pool: Pool, guess: Guess) -> bool:
        scope, deeper = pool.scope, partial(self._deeper, pool)
        self.helping[pool.depth + 1] = ()
        if guess.make_line is not None and not pool.realise(guess):
            return False
        if guess.line is not None:
            if proved := all(have(scope, premise, deeper) for premise in guess.premises):
                scope.add(guess.line)
                pool.sources |= dict.fromkeys(
                    guess.formulas, (*logic.members("and", guess.line.formula), *guess.premises)
                )
        else:
            indices = named(scope, guess.variables)
            values = dict(zip(guess.variables, map(sets.value_of, indices), strict=True))
            term = substitute(guess.term, values)
            inner = rules.suppose(scope, logic.compare(term, guess.relation), indices)
            self.helping[pool.depth + 1] = [citation.at(values) for citation in guess.citations]
            if proved := deeper(inner):
                line = scope.add(rules.termwise(inner, indices, term, guess.relation))
                pool.sources |= dict.fromkeys(guess.formulas, (line.formula,))
        pool.settle(guess, proved)
        return proved

    def _drop_false_guesses(self, pool: Pool, guesses: Iterable[Guess]) -> bool:
        """Those that fail at a point that meets the hypotheses. Returns whether there was one.

        The points cannot meet the negated goal, so they say nothing where a term's proof might use that.
        """
        samples = pool.remembered("samples", lambda: samples_for(pool, pool.hypotheses))
        if samples is None or not self.goals.issuperset(samples.unmet) or _relevant([], samples.unmet):
            return False
        false = [guess for guess in guesses if pool.first_time("sampled", guess) and _fails(guess, samples)]
        for guess in false:
            pool.settle(guess, proved=False)
        return bool(false)


def _close(pool: Pool) -> bool:
    """The witnesses must be named in the proof, even if only their names are used."""
    ending = (*filter(None, [pool.scope.contradiction]), *pool.witnesses)
    pool.scope.contradiction = Line(logic.FALSE, Conflict(), ending)
    return True


def _is_doubtful(guess: Guess) -> bool:
    return bool(guess.variables) and logic.compare(guess.term, guess.relation) is not logic.TRUE


def _fails(guess: Guess, samples: Samples) -> bool:
    try:
        return _is_doubtful(guess) and samples.over(guess.variables).refutes(guess.term, guess.relation)
    except (Unguided, ProofError):
        return False


def _as_known(pool: Pool, formula: Term) -> list[Term]:
    """A formula of the pool as the scope knows it."""
    if formula in pool.scope.known or formula not in pool.sources:
        return [formula]
    return [*pool.sources[formula], *(f for f in pool.scope.known if f.op not in ("or", *logic.RELATIONS))]


def _relevant(goal: Sequence[Term], hypotheses: Sequence[Term]) -> list[Term]:
    """The hypotheses with no sum that the goal lacks, and those that make each term of a sum 0."""
    atoms = atoms_within(goal)
    return [
        f
        for f in hypotheses
        if all(not a.bound or a in atoms for a in oracle.unknowns([f])) or summing.says_all_vanish(f)
    ]
