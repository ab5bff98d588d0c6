"""A guess that knows of the truth only through a message with k values scores at most k times as well as the
best fixed guess. The message may be advice, or the trace of a search.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from exactsearch.export.entropies import Groups, masses_compared, members, split
from exactsearch.kernel.normalize import atoms, logic, sets, signs
from exactsearch.kernel.normalize.logic import compare
from exactsearch.kernel.normalize.terms import Poly, Term, Value
from exactsearch.kernel.proof import rules
from exactsearch.kernel.proof.scope import Scope
from exactsearch.prover.arithmetic import have
from exactsearch.prover.expectations.estimates import Place, places
from exactsearch.prover.expectations.identities import by_arithmetic, own_formulas
from exactsearch.prover.expectations.means import columns_at, means
from exactsearch.prover.guide.replacing import cancelled
from exactsearch.prover.information.alphabets import alphabet
from exactsearch.prover.information.bounds import factorised
from exactsearch.prover.information.dependence import Dependence
from exactsearch.prover.information.lemmas import Lemmas
from exactsearch.prover.pool import Pool, Search, function, replace
from exactsearch.prover.samples.bounds import for_one_value


class Advice(NamedTuple):
    """The mean at a `place` is that of a `score` of the `guess`. The `message` lies in the set K."""

    place: Place
    groups: Groups
    score: Poly
    guess: Term
    message: Value
    K: Term
    B: Poly  # what the goal allows a fixed guess

    def seems_true(self, pool: Pool) -> bool:
        return True

    def refute(self, pool: Pool, search: Search) -> bool:
        groups, lemmas, guesses = self.groups, Lemmas(pool, self.groups), sets.domain_of(self.guess)
        assert guesses is not None
        a = sets.variable(guesses)
        fixed = replace(self.score, self.guess, sets.value_of(a))
        truth, G = groups.made_of(fixed) | (groups.of_value(self.message) or 0), self.guess.vector
        givens: dict[str, Value] = {
            "K": self.K,
            "V": guesses,
            "M": lemmas.listed(self.message),
            "G": G,
            "B": self.B,
        }
        line = lemmas.instance(
            "narrow_channel", 1, x=lemmas.matrix(truth), g=function(fixed, a, groups.w), **givens
        )
        is_hard = logic.every([a], compare(self.B - groups.mean(fixed), ">="))
        before = list(pool.formulas)
        pool.set_aside(*(x for x in pool.hypotheses if G in x.free))
        is_shown = have(pool.scope, is_hard, partial(for_one_value, search))
        for formula in before:
            pool.add_known(formula)
        if not (
            is_shown and lemmas.conclude(line, truth, by=partial(_refute_premise, lemmas, truth, search))
        ):
            return False
        return by_arithmetic(pool, self.place.supposed, rules.instantiation_of(line).shown)


def _refute_premise(lemmas: Lemmas, truth: int, search: Search, scope: Scope) -> bool:
    """The Markov chain may take Shannon's inequalities. The others say what is a function of what."""
    goal = own_formulas(scope)
    return (
        search(scope, goal, [])
        if any(map(masses_compared, goal))
        else Dependence(lemmas).refute(truth, scope)
    )


def reductions(pool: Pool) -> Iterator[Advice]:
    for place in (place for place in places(pool) if signs.atom_sign(place.atom)):
        mean = next(means(place.atom), None)
        if mean is None or 0 not in place.supposed.left.by_power(place.atom):
            continue
        groups = Groups(mean.p)
        score = groups.term_of(place.atom)
        if score is None or groups.p in score.free or not signs.sign(score):
            continue
        rows = place.supposed.left.by_power(place.atom)
        allowed = cancelled(-rows[0] * atoms.inverse(rows[1]))
        if place.side < 0:  # the chance of an `any` is written as 1 less that of an `all`
            if any(x.op != "indicator" for x in score.atoms):
                continue
            score, allowed = 1 - score, 1 - allowed
        entries = [x for x in columns_at(score, groups.w).values() if _has_finite_values(x)]
        for guess in sorted(entries, key=lambda x: pool.variables().index(x.vector))[1:][-1:]:
            for message, K in _messages(pool, groups, groups.of_value(sets.value_of(guess)) or 0):
                size = sets.size(K)
                if size.atoms and _has_factor(allowed, size):
                    yield Advice(
                        place, groups, score, guess, message, K, cancelled(allowed * atoms.inverse(size))
                    )


def _has_factor(bound: Poly, size: Poly) -> bool:
    if len(size.terms) > 1:
        inverse = atoms.inverse(size)
        return set(inverse.atoms).isdisjoint(cancelled(bound * inverse).atoms)
    return all(min(bound.by_power(atom), default=0) > 0 for atom in size.atoms)


def _has_finite_values(entry: Term) -> bool:
    where = sets.domain_of(entry)
    return where is not None and where.op in sets.FINITE


def _messages(pool: Pool, groups: Groups, guess: int) -> Iterator[tuple[Value, Term]]:
    """The middle of a Markov chain that ends in the guess, or what the guess is a function of."""
    middles = []
    for formula in (x for x in pool.hypotheses if x not in pool.goal):
        if formula.op == "all" and (chain := factorised(formula, groups)) is not None:
            middles += [chain.given] if (chain.left | chain.right) & guess else []
        elif formula.op in ("==", ">="):
            forms, rest = split(formula.left, groups)
            for form in forms.values() if not rest else ():
                # H(guess | middle) has two entropies, and I(truth; guess | middle) has four.
                middles += [min(form)] if len(form) in (2, 4) and min(form) + guess in form else []
    for middle in (x for x in dict.fromkeys(middles) if len(members(x)) == 1):
        x = groups.value(middle)
        if x is not None and (K := alphabet(x, groups.w)) is not None:
            yield x, K
        elif (written := Lemmas(pool, groups).written_tuple(middle)) is not None:
            yield written
