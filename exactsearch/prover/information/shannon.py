"""A contradiction from Shannon's inequalities, or else what they say of the entropies in a goal."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial

from exactsearch.export.entropies import Groups, masses_compared
from exactsearch.kernel.normalize import logic
from exactsearch.kernel.normalize.substitution import substitute
from exactsearch.kernel.normalize.terms import ProofError, Term, poly
from exactsearch.kernel.proof import rules
from exactsearch.kernel.proof.rules import COMBINABLE
from exactsearch.kernel.proof.scope import Line, Scope
from exactsearch.prover.expectations.identities import own_formulas
from exactsearch.prover.expectations.tactic import entropies_by_laws
from exactsearch.prover.information import (
    alphabets,
    bounds,
    channels,
    classes,
    codes,
    covariances,
    decoupling,
    distributions,
    errors,
    fibres,
    masses,
    nonlinear,
    outputs,
    places,
    posteriors,
    programme,
    remainders,
    restating,
    searches,
    searching,
    sequences,
    stationarity,
    switches,
    tables,
)
from exactsearch.prover.information.bounds import Bound
from exactsearch.prover.information.cases import by_cases, probabilities_in, rule_out_infinities
from exactsearch.prover.information.dependence import Dependence
from exactsearch.prover.information.laws import Law, Laws, stated_laws
from exactsearch.prover.information.lemmas import Lemmas, with_witnesses
from exactsearch.prover.information.weights import Weights
from exactsearch.prover.permuting import runs_in
from exactsearch.prover.pool import Pool

MAX_FAILURES = 4  # of the premises of bounds, for one goal


def refute(pool: Pool) -> bool:
    """If it fails, the pool's entropies and means may have become sums over the laws that are assumed."""
    with suppress(ProofError):
        masses.refute_zero_mass(pool)
        if pool.scope.contradiction:
            return True
        masses.refute_empty_class(pool)
        sequences.name_places(pool)
        sequences.state_sums(pool)
        for p in _distributions_in(pool.hypotheses):
            if pool.scope.contradiction is None:
                _refute_with(pool, Groups(p))
        if pool.scope.contradiction is None:
            channels.at_given_laws(pool)
    return pool.scope.contradiction is not None and (not pool.witnesses or with_witnesses(pool))


def _distributions_in(formulas: Sequence[Term]) -> list[Term]:
    """Those that may be the probabilities of outcomes, since some other vector has the same indices."""
    vectors = sorted({v for x in formulas for v in x.free if v.type.kind == "vector"}, key=lambda v: v.name)
    spaces = [v.domain.points for v in vectors if v.domain.op == "functions"]
    return [v for v in vectors if v.domain.op == "dist" and v.domain.points in spaces]


def _refute_with(pool: Pool, groups: Groups) -> None:
    lemmas = Lemmas(pool, groups)
    masses.refute_excess(lemmas)
    masses.refute_vanishing(lemmas)
    masses.refute_empty_set(lemmas)
    posteriors.refute_excess(lemmas)
    with suppress(ProofError):
        masses.state_likeliest(lemmas)
    restating.total_probabilities(lemmas)
    if pool.scope.contradiction:
        return
    laws = Laws(lemmas, restating.stationary_laws(lemmas) if pool.depth == 0 else [])
    # That a divisor is not 0 seldom follows from the entropies in an earlier `show` line.
    is_divisor = all(formula.op == "==" for formula in pool.goal) and bool(pool.goal)
    about = [*pool.goal, *restating.not_yet_shown(pool)] if is_divisor else pool.hypotheses
    has_entropies = probabilities_in(about) is groups.p or outputs.is_about_decoding(laws)
    if pool.depth == 0:
        rule_out_infinities(pool, outputs.state_supports(laws))
    if has_entropies and pool.depth == 0:
        _state_joins(laws)
    if has_entropies:
        copy = Pool(pool.scope, [], [*pool.hypotheses, *nonlinear.logarithms(lemmas)], pool.depth, pool.tick)
        copy.refute = pool.refute
        by_cases(copy, lambda case: Problem(lemmas.within(case), laws.laws).solve())
    if has_entropies and pool.depth == 0 and pool.scope.contradiction is None:
        with suppress(ProofError):
            posteriors.refute_by_collisions(lemmas)
    if has_entropies and pool.depth == 0 and pool.scope.contradiction is None:
        nonlinear.state_all(lemmas, Problem(lemmas, laws.laws).stated)
        posteriors.state_all(lemmas)
        codes.state_counts(lemmas)
        sequences.state_chain_rules(lemmas)
        restating.independences(lemmas, partial(_refute_within, pool))
    elif pool.depth == 0 and any(map(runs_in, pool.goal)) and sum(map(_is_chain, pool.hypotheses)) > 1:
        restating.independences(lemmas, partial(_refute_within, pool))  # as of a learnt algorithm
    if laws.laws and pool.scope.contradiction is None:
        masses.own_chances(laws)
        if has_entropies or any(law.given for law in laws.laws):
            restating.by_laws(laws)
    if has_entropies and pool.depth == 0 and pool.scope.contradiction is None:
        entropies_by_laws(pool)
    is_open = pool.depth == 0 and pool.scope.contradiction is None
    if is_open and (has_entropies or distributions.is_about_laws(pool, groups)):
        with suppress(ProofError):
            sequences.state_choices(lemmas, laws.laws)
        distributions.propose(lemmas)
    if groups.outcomes.free.isdisjoint(logic.both(*pool.goal).free):
        _forget_outcomes(pool, groups)


def _is_chain(formula: Term) -> bool:
    return formula.op == "all" and len(masses_compared(formula)) > 1


def _state_joins(laws: Laws) -> None:
    """The lemmas that bring new terms into view, for which the programme then finds bounds."""
    lemmas, pool = laws.lemmas, laws.lemmas.pool
    if nonlinear.has_other_terms(pool, laws.groups):
        nonlinear.square_roots(pool, laws.groups)
        if decoupling.state_all(lemmas, laws.laws):
            restating.means_by_laws(laws)
    with suppress(ProofError):
        sequences.state_roots(lemmas)
        errors.state_distortions(laws)
        places.state_all(laws)


def _refute_within(pool: Pool, scope: Scope) -> bool:
    """Refute what a scope inside the pool's supposes, by this tactic alone."""
    inner = Pool(scope, own_formulas(scope), pool.hypotheses, pool.depth + 1, pool.tick)
    inner.refute, inner.afresh = pool.refute, pool.afresh
    return refute(inner)


def _forget_outcomes(pool: Pool, groups: Groups) -> None:
    """What holds at each outcome would only slow the search for a goal that has no random variable."""
    for formula in list(pool.hypotheses):
        is_at_each = formula.op == "all" and formula.bound[0].domain is groups.outcomes
        if is_at_each and (masses_compared(formula) or stated_laws([formula], groups)):
            pool.hypotheses.remove(formula)
            pool.formulas.pop(formula, None)
    left = [formula for formula in pool.hypotheses if groups.p in formula.free]
    if all(stated_laws([formula], groups) for formula in left):
        pool.hypotheses = [formula for formula in pool.hypotheses if formula not in left]
        pool.set_aside(*(formula for formula in pool.formulas if groups.p in formula.free))


class Problem:
    """The bounds that a pool's hypotheses give, and those that the library adds to them."""

    def __init__(self, lemmas: Lemmas, laws: Sequence[Law]) -> None:
        self.lemmas, self._laws = lemmas, Laws(lemmas, laws)
        self.bounds: list[Bound] = []
        self._dependence = Dependence(lemmas)
        self._weights = Weights(lemmas)
        self._failed: set[Bound] = set()
        self._first: list[Bound] = []  # those of the first round

    def stated(self) -> list[Bound]:
        """Those that the hypotheses give, and the way that the variables are written."""
        lemmas, found = self.lemmas, list(self._laws.structure())
        for formula in lemmas.pool.hypotheses:
            if formula.op in COMBINABLE:
                found += bounds.known(formula, lemmas.groups)
            elif formula.op in ("all", "any"):
                found += bounds.of_chain(lemmas, formula)
        return [*found, *self._dependence.as_written(), *self._dependence.linear()]

    def _rounds(self) -> Iterator[list[Bound]]:
        """From the cheapest to find."""
        lemmas = self.lemmas
        yield [*self.stated(), *sequences.bounds(lemmas, self._laws.laws)]
        self._first = list(self.bounds)
        yield [*alphabets.sizes_and_laws(lemmas), *alphabets.binary_entropies(lemmas), *self._laws.values()]
        yield [*classes.bounds(lemmas), *searches.bounds(lemmas, self._dependence)]
        fano = list(alphabets.fano(lemmas, self._dependence))
        comparisons = [formula for formula in lemmas.pool.hypotheses if formula.op in COMBINABLE]
        comparisons += switches.complementary_chances(lemmas) if fano else ()
        yield [*fano, *bounds.scaled(comparisons, fano, lemmas.groups), *self._dependence.as_written()]
        yield list(self._dependence.discovered())
        if lemmas.pool.depth == 0:
            with suppress(ProofError):  # as where the library's own lemmas may not cite these yet
                yield from self._rounds_about_means()

    def _rounds_about_means(self) -> Iterator[list[Bound]]:
        lemmas, laws, dependence = self.lemmas, self._laws, self._dependence
        yield [*alphabets.tolerated_errors(lemmas), *posteriors.bounds(lemmas), *errors.by_entries(lemmas)]
        yield [*stationarity.bounds(lemmas), *switches.stated_bits(laws), *fibres.flat_laws(lemmas)]
        yield list(decoupling.rare_events(lemmas))
        yield outputs.bounds(laws)
        yield list(distributions.bounds(lemmas))
        yield [*codes.bounds(laws), *codes.forecasts(lemmas), *codes.geometric(lemmas)]
        if tables.refute(laws, self._goal()):
            return
        chosen = [*switches.bounds(laws, self._refute_premise), *switches.two_valued(laws)]
        if chosen:
            yield [*chosen, *dependence.as_written(), *dependence.linear()]
        yield list(fibres.bounds(lemmas, dependence))
        determined = list(fibres.bottlenecks(lemmas, dependence))
        determined += [] if chosen else fibres.complements(lemmas, dependence)
        if determined:
            yield [*determined, *alphabets.sizes_and_laws(lemmas), *dependence.as_written()]
        yield list(sequences.beside_sums(lemmas))
        yield [
            remainders.at_each_place(laws, x, self._refute_at_a_place)
            for x in sequences.conditionings(lemmas)
        ]
        if moved := list(covariances.bounds(lemmas, self._goal())):
            yield [*moved, *dependence.as_written()]
        self.bounds += decoupling.shifted_means(lemmas, self._goal())
        if conditional := list(posteriors.beside_conditional_means(lemmas)):
            yield [*conditional, *dependence.as_written()]
        goals = [bound for formula in self._goal() for bound in bounds.known(formula, lemmas.groups)]
        stated = [x for x in self._first if all(x.constraint != goal.constraint for goal in goals)]
        others = [x for x in self.bounds if x not in self._first and x not in chosen]
        yield from ([x] for x in remainders.bounds(laws, goals, stated, others, self._refute_at_a_place))

    def _goal(self) -> list[Term]:
        """The inequalities that are supposed for a contradiction, or for the present case of one."""
        root = self.lemmas.root
        assumed = set(root.hypotheses) - set(root.goal)
        return [x for x in self.lemmas.pool.hypotheses if x.op in (">", ">=") and x not in assumed]

    def _refute_premise(self, scope: Scope) -> bool:
        """An independence is shown by Shannon's inequalities, and anything else by the search."""
        outer, goal = self.lemmas.pool, own_formulas(scope)
        if probabilities_in(goal) is None:
            return outer.refute(scope)
        known = [x for x in outer.hypotheses if x not in outer.goal]
        inner = Pool(scope, goal, known, outer.depth + 1, outer.tick)
        inner.refute = outer.refute
        return Problem(self.lemmas.within(inner), self._laws.laws).solve()

    def _refute_at_a_place(self, place: Term, scope: Scope) -> bool:
        """What is assumed of every place of a tuple holds at this one."""
        outer, plain = self.lemmas.pool, searching.plain_hypotheses(self.lemmas)
        known = [x for x in outer.hypotheses if x in plain or len(masses_compared(x)) > 1]
        inner = Pool(scope, own_formulas(scope), [x for x in known if x not in self._goal()], 0, outer.tick)
        inner.refute, inner.afresh = outer.refute, self.lemmas.root.afresh
        for formula in (x for x in plain if x.op == "all" and x.bound[0].domain is place.domain):
            scope.add(rules.instance(formula, poly(place)))
            instance = substitute(formula.condition, {formula.bound[0]: poly(place)})
            inner.hypotheses += logic.members("and", instance)
        lemmas = self.lemmas.within(inner)
        lemmas.root = inner
        problem = Problem(lemmas, self._laws.laws)
        problem.bounds += sequences.without_a_place(lemmas, problem._dependence, place)
        return problem.solve()

    def solve(self) -> bool:
        for new in self._rounds():
            self.bounds += new
            if new and self._refute():
                return True
        return self.lemmas.scope.contradiction is not None

    def _refute(self) -> bool:
        while len(self._failed) < MAX_FAILURES:
            usable = [*self.bounds, *self._weights.multiples(self.bounds)]
            usable += self._weights.of_means(usable)
            usable = [x for x in usable if x not in self._failed]
            usable += bounds.evident(usable, self.lemmas.groups)
            found = programme.contradiction([bound.constraint for bound in usable])
            if found is None:
                return False
            total = bounds.added(self.lemmas, bounds.weighted(self.lemmas, usable, found))
            if isinstance(total, Line):
                return self.lemmas.scope.add(total).formula is logic.FALSE
            self._failed.add(total)
            self.bounds = [bound for bound in self.bounds if bound is not total]
        return False
