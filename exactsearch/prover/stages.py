"""The tactics in stages, from what is cheap and often enough to what is dear and seldom needed."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial

from exactsearch.kernel.normalize.terms import ProofError, Term
from exactsearch.prover import (
    averaging,
    basics,
    branches,
    calculus,
    closed_forms,
    equals,
    factorwise,
    induction,
    lunches,
    oracle,
    permuting,
    regrouping,
    reindexing,
    reuse,
    runs,
    sampling,
    simplifying,
    subsets,
    summing,
    terms_of_sums,
    traces,
)
from exactsearch.prover.expectations import (
    chances,
    choices,
    convexity,
    estimates,
    extremes,
    guesses,
    measures,
    moments,
    multipliers,
    order,
    pairs,
    pieces,
    schwarz,
    spread,
    squaring,
    tails,
)
from exactsearch.prover.expectations import tactic as expectations
from exactsearch.prover.information import distributions
from exactsearch.prover.instances import Library
from exactsearch.prover.patterns import Cost, Entry
from exactsearch.prover.pool import Pool, atoms_within, subterms
from exactsearch.prover.samples import (
    advice,
    bests,
    comparing,
    deviations,
    events,
    hits,
    learners,
    picks,
    powers,
    priors,
    queries,
    ranks,
    rearranging,
    tops,
    two_samples,
    without_runs,
)
from exactsearch.prover.shelf import Shelf

Proposer = Callable[[Pool], None]
Stage = Sequence[Proposer]
Reducer = Callable[[Pool], Iterable[estimates.Reduction]]


def propose(pool: Pool, stage: Stage) -> None:
    """A tactic that meets a term which the kernel cannot make is passed over."""
    for tactic in [*stage, basics.define]:
        pool.tick()
        with suppress(ProofError):
            tactic(pool)


def _reductions(pool: Pool, methods: Sequence[Reducer]) -> list[estimates.Reduction]:
    found: list[estimates.Reduction] = []
    for method in methods:
        with suppress(ProofError):
            found += method(pool)
    return found


def _has_sums(pool: Pool) -> bool:
    return any(atom.bound for atom in atoms_within(pool.goal))


def has_tuples(pool: Pool) -> bool:
    """Whether the goal has a sum over them, or a hypothesis may give the law of one."""
    given_others = (case for x in pool.hypotheses if x.op == "all" for case in oracle.leaves(x.condition))
    binders = (*atoms_within(pool.goal), *pool.hypotheses, *given_others)
    return any(v.domain.op == "tuples" for x in binders for v in x.bound)


def _for_samples() -> list[Reducer]:
    of_ranks: list[Reducer] = [ranks.estimates, tops.estimates, bests.reductions]
    methods = [
        chances.best_entries,
        events.unions,
        comparing.other_laws,
        hits.estimates,
        two_samples.estimates,
        *of_ranks,
    ]
    methods += [partial(without_runs.reductions, of_ranks), powers.by_their_bases, picks.reductions]
    return [*methods, learners.estimates, deviations.of_other_statistics]


def _count_sums(found: Iterable[Term]) -> int:
    """One counts twice if it has the size of other sums in it, as the distance between two mixtures has."""
    totals = [atom for atom in found if atom.bound]
    sizes = (x for total in totals for x in subterms(total) if x.op == "abs")
    return len(totals) + any(sum(bool(atom.bound) for atom in x.argument.atoms) > 1 for x in sizes)


class Stages:
    """`lemmas` are the earlier claims that may be cited."""

    def __init__(self, shelf: Shelf, lemmas: Sequence[Entry]) -> None:
        self._shelf = shelf
        self._entries = [*shelf.everyday(), *lemmas]
        self._library = Library(self._entries)
        self._structural = self._matching(Cost.STRUCTURAL)
        self._structure = [
            summing.telescopes,
            self._structural,
            summing.thresholds,
            summing.reciprocals,
            summing.complementary_cases,
            terms_of_sums.own_terms,
            terms_of_sums.roots,
        ]

    def _matching(self, *costs: Cost, everywhere: bool = False) -> Proposer:
        return lambda pool: self._library.propose(pool, *costs, everywhere=everywhere)

    def _among(self, groups: Callable[[Pool], list[regrouping.Group]], *costs: Cost) -> Proposer:
        return lambda pool: self._library.propose_among(pool, groups(pool), *costs)

    def first(self) -> list[Stage]:
        """All that a lemma within a lemma gets."""
        others = [factorwise.logs, factorwise.comparisons, equals.entries, simplifying.fixed_numbers]
        # Where a sum is 0, one term of it is the likelier to matter, so the guess about other sums waits.
        others.append(terms_of_sums.vanishing)
        others += [factorwise.nonzero_factors]
        universals = [averaging.best_members, summing.universals, averaging.subsets_of_a_part]
        searches = [
            priors.restate_means,
            comparing.changes_of_law,
            two_samples.tests,
            rearranging.restate_sums,
            traces.restate_sums,
            lunches.all_kinds,
            traces.runs,
            permuting.permutations,
        ]
        means = [order.monotone_steps, spread.first_passages, expectations.simplest_means, spread.facts]
        means += [
            expectations.possible_values,
            expectations.given_values,
            expectations.opposite_tests,
            expectations.chosen_rows,
            expectations.uniform_draws,
            convexity.values_below_the_mean,
        ]
        searches += [priors.inhabited_classes, permuting.closed_sets, sampling.entropies]
        restating = [
            *searches,
            branches.restate_sums,
            closed_forms.of_searches,
            *means,
            priors.restate_means,  # an independent algorithm is now read at an outcome of its own
            runs.outer_sets,
            runs.lengths,
            simplifying.tuples_and_products,
            simplifying.squared_roots,
        ]
        restating = [
            closed_forms.of_inner_sums,
            *restating,
            closed_forms.of_all_sums,
            hits.plug_in_entropy,
            powers.facts,
            queries.best_points,
        ]
        return [
            [*restating, basics.instances, summing.evident_bounds, runs.lengths, basics.unfold],
            [*self._structure, *universals, self._structural, summing.evident_bounds, equals.members],
            [self._matching(Cost.SIMPLE), summing.ranges, self._structural, *others],
        ]

    def first_reductions(self, pool: Pool) -> list[estimates.Reduction]:
        """Those that need the goal's sums over samples as they were written."""
        methods: list[Reducer] = [pieces.early, schwarz.without_weights, schwarz.sure_equations]
        methods.append(schwarz.as_written)
        methods += _for_samples() if has_tuples(pool) else [powers.by_their_bases]
        return _reductions(
            pool,
            [
                *methods,
                priors.estimates,
                advice.reductions,
                comparing.implications,
                comparing.famines,
                comparing.couplings,
            ],
        )

    def squares_and_tangents(self, pool: Pool) -> list[estimates.Reduction]:
        """The plainer goals that one with a function of means may give way to."""
        methods: list[Reducer] = [estimates.outer_tangents, schwarz.estimates]
        domains = {v.domain.op for atom in atoms_within(pool.goal) for v in atom.bound}
        return _reductions(pool, methods) if domains == {"range"} else []

    def reductions(self, pool: Pool) -> list[estimates.Reduction]:
        """The plainer goals that one about a sample may give way to."""
        methods: list[Reducer] = [chances.joint_events] if has_tuples(pool) else []
        methods += [
            choices.whole_terms,
            priors.at_queries,
            bests.once_restated,
            deviations.of_maxima,
            pieces.of_means,
            extremes.attained,
            comparing.averages,
            rearranging.longer_samples,
            estimates.sizes_of_classes,
            pairs.without_order,
            estimates.term_by_term,
            choices.estimates,
            squaring.reductions,
            tails.estimates,
            deviations.of_sums,
            chances.estimates,
            extremes.estimates,
            powers.differences,
            powers.at_the_mean,
            estimates.repeated_chances,
            estimates.summed_chances,
            estimates.without_conditions,
            squaring.products_of_pairs,
        ]
        return _reductions(pool, methods)

    def for_means(self, pool: Pool) -> tuple[list[list[Stage]], list[list[Stage]]]:
        """Methods for a goal about means, each of which is tried on its own: before its squares are taken
        apart, and after.
        """
        if not moments.is_about_means(pool):
            return [], []
        bounds = [summing.evident_bounds, summing.universals]
        early: list[list[Stage]] = [
            [[schwarz.determinants, convexity.successive_moments, convexity.generating_functions]],
            [[schwarz.vanishing_squares]],
            [[measures.changes_of_measure], bounds],
            [[multipliers.at_each_outcome]],
            [[convexity.functions_of_means]],
            [[convexity.cumulants], bounds],
            [[pairs.by_pieces]],
        ]
        return early, [
            [[moments.second_moments], bounds],
            [[moments.exchanged_outcomes]],
            [[moments.variance_components]],
            [[order.dominance, order.p_values]],
            [[convexity.vanishing_means, convexity.norms]],
            [[moments.collisions, moments.bounded_variables, moments.over_all_conditions], bounds],
            [[guesses.best_guesses]],
            [[expectations.few_values, spread.conditioned_goal]],
            [[self._about_means], [basics.congruences, *bounds]],
        ]

    def _about_means(self, pool: Pool) -> None:
        """The library's lemmas on probability, as far as they keep to the means in view."""
        entries = self._shelf.special(pool.operations(), ("probability", "expectations", "learning"))
        Library(entries, most=4).propose(pool, Cost.STRUCTURAL, Cost.SIMPLE)
        pool.set_aside(*(formula for formula in pool.formulas if moments.strays(pool, formula)))

    def middle(self, pool: Pool) -> list[Stage]:
        """Those that come before a chain of inequalities is looked for."""
        on_points = [
            basics.extremes,
            basics.define,
            traces.restate_sums,
            basics.instances,
            summing.universals,
        ]
        restating = [
            closed_forms.for_any_goal,
            simplifying.sets_and_sizes,
            subsets.pairings,
            reindexing.diagonals,
            equals.shifted_instances,
        ]
        return [
            [self._explicit_sums] if _has_sums(pool) else [calculus.refute],
            [basics.sharpen, multipliers.under_several_laws],
            [
                expectations.means_in_lemmas,
                expectations.few_values,
                expectations.sums_of_tails,
                expectations.over_two_outcomes,
                expectations.laws_as_means,
                spread.cross_terms,
            ],
            [
                self._library.propose_on_parts,
                basics.congruences,
                summing.single_terms,
                summing.evident_bounds,
            ],
            # The member that attains a maximum gives an equation, which may be wanted inside a function.
            [
                averaging.extremes_of_solutions,
                *on_points,
                averaging.means_of_members,
                averaging.extremes_of_samples,
                basics.congruences,
                self._matching(Cost.COMMON),
                *self._structure,
            ],
            [self._outright, distributions.at_given_laws] if pool.depth == 0 else [],
            [summing.absolute_values, self._among(regrouping.solved_logs, Cost.SIMPLE)],
            [summing.lifted_goal],
            [induction.last_terms, *restating, summing.lifted_goal],
        ]

    def late(self, pool: Pool, by_induction: Stage = ()) -> list[Stage]:
        changes = [reindexing.tests_as_ends, reindexing.shifts, summing.ranges, self._structural]
        exponentials = [
            self._among(regrouping.exponentials, Cost.SIMPLE, Cost.CURVED),
            self._among(regrouping.least_exponentials, Cost.SIMPLE),
        ]
        crowded = self._matching(Cost.CROWDED, everywhere=True)
        stages: list[Stage] = [
            [*changes, self._matching(Cost.SIMPLE), reindexing.common_ranges, summing.lifted_goal],
            [crowded, *exponentials, basics.unfold, summing.ranges, self._structural],
            [self._matching(Cost.SIMPLE, everywhere=True)],
            by_induction,
            [self._matching(Cost.CURVED, everywhere=True)],
        ]
        if pool.depth == 0:
            stages += [[summing.comparisons], [self._at_values_in_scope], [self._special_lemmas]]
        return [*stages, [calculus.refute] if _has_sums(pool) else []]

    def brief(self, pool: Pool) -> list[Stage]:
        """For one link of a chain."""
        start, structure, simple = self.first()
        on_points = [basics.extremes, basics.define, basics.instances, summing.universals]
        return [
            [],
            start,
            [*structure, *simple, basics.sharpen],
            [basics.congruences, summing.single_terms, *on_points],
            [summing.lifted_goal] if _has_sums(pool) else [calculus.refute],
        ]

    def gather(self, pool: Pool) -> None:
        """All that the library says of the pool's own terms, for a chain to choose from."""
        propose(pool, [basics.extremes, basics.define, basics.instances, basics.unfold])
        if pool.depth == 0:
            propose(pool, [summing.evident_bounds, summing.universals, summing.ranges])
        propose(pool, [self._matching(*Cost), self._among(regrouping.exponentials, *Cost)])
        propose(pool, [self._special_lemmas])

    def restate(self, pool: Pool) -> None:
        propose(pool, [simplifying.tuples_and_products, simplifying.sets_and_sizes])

    def entries_for(self, pool: Pool) -> list[Entry]:
        """All that may be tried on a goal with no hint."""
        return [*self._entries, *self._shelf.special(pool.operations())]

    def _outright(self, pool: Pool) -> None:
        """For a goal with several sums, the lemmas that have as many."""
        count = _count_sums(oracle.unknowns(pool.goal))
        for entry in self._shelf.special(pool.operations()) if count >= 3 else []:
            sizes = (_count_sums(line.atoms) for line in entry.patterns)
            if any(size >= count for size in sizes):
                reuse.outright(entry, pool)

    def _special_lemmas(self, pool: Pool) -> None:
        library = Library(self._shelf.special(pool.operations()), most=6)
        library.propose(pool, *Cost)
        library.propose_among(pool, regrouping.exponentials(pool), *Cost)

    def _explicit_sums(self, pool: Pool) -> None:
        """A sum of an explicit function, such as 1/i, is likely to be in a textbook."""
        ranged = [a for a in atoms_within(pool.goal) if [v.domain.op for v in a.bound] == ["range"]]
        if (
            pool.depth == 0
            and ranged
            and not any(x.op in ("entry", "in") for a in ranged for x in subterms(a))
        ):
            reindexing.shifts(pool)
            library = Library(
                self._shelf.special(pool.operations(), ("products", "series", "binomials", "shattering")),
                most=6,
            )
            library.propose(pool, Cost.STRUCTURAL, Cost.SIMPLE)

    def _at_values_in_scope(self, pool: Pool) -> None:
        """An entry with no sum or function in it, such as one about polynomials, has nothing to match."""
        for entry in self.entries_for(pool):
            if not any(line.triggers for line in entry.patterns):
                reuse.at_values_in_scope(entry, pool)
