"""Restates a goal with each of its means in the simplest form."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from exactsearch.export.entropies import is_entropy
from exactsearch.kernel.normalize import atoms, logic, sets, sums
from exactsearch.kernel.normalize.substitution import opened, substitute
from exactsearch.kernel.normalize.terms import ONE, Poly, ProofError, Term, add_up, from_monomial, poly
from exactsearch.kernel.proof import rules
from exactsearch.prover import oracle
from exactsearch.prover.expectations import conditioning, order
from exactsearch.prover.expectations.identities import Identity, by_arithmetic, by_definitions, in_part
from exactsearch.prover.expectations.independence import independences
from exactsearch.prover.expectations.laws import (
    Marginal,
    by_a_coin,
    by_a_shift,
    by_a_test,
    laws,
    value_by_value,
)
from exactsearch.prover.expectations.means import columns_at, means
from exactsearch.prover.pool import Pool, atoms_within, replace, subterms
from exactsearch.prover.rewriting import Renaming, renamed, restate, restate_together

MAX_REWRITES = 40
MANY = 8  # of more sums, all that a rule fits are rewritten at once

Rule = Callable[[Term], Identity | None]


def simplest_means(pool: Pool, *more: Rule) -> None:
    """By the tower property, by the independences and the laws that are assumed, and by `more` rules."""
    if not _repeat(pool, [*_rules(pool), *more]):
        return
    # What has been used up would only distract the other tactics.
    in_view = {v for atom in atoms_within(pool.hypotheses) for v in atom.free}
    bounds = (x for x in pool.hypotheses if x.op == "all" and x.condition.op in (">", ">="))
    in_view |= {v for formula in bounds for v in formula.free}  # an instance may yet need a law
    for formula in pool.hypotheses:
        if any(independences([formula])) or any(law.X not in in_view for law in laws([formula])):
            pool.set_aside(formula)


def entropies_by_laws(pool: Pool) -> None:
    """That of a function of one variable whose law is assumed becomes a sum over its values, masses first."""
    for law in list(laws(pool.hypotheses)) if pool.depth == 0 else ():
        for atom in _means_of_logs(pool, law):
            _rewrite(pool, [atom], partial(_within, atom, law.by_values))
        # With another variable's mass in it, the mean still looks like an entropy, and so would be left.
        for atom in filter(is_entropy, _means_of_logs(pool, law)):
            _rewrite(pool, [atom], law.by_values)
    simplest_means(pool)


def _means_of_logs(pool: Pool, law: Marginal) -> list[Term]:
    """Those in the goal that have the log of a probability, and read only the law's variable."""
    found = []
    for atom in (atom for atom in atoms_within(pool.goal) if atom.op == "sum"):
        has_log = any(x.op == "ln" and law.groups.p in x.free for x in atom.body.atoms)
        if has_log and {X for mean in means(atom) for X in mean.columns()} == {law.X}:
            found.append(atom)
    return found


def _within(whole: Term, rule: Rule, atom: Term) -> Identity | None:
    return None if atom is whole else rule(atom)


def means_in_lemmas(pool: Pool) -> None:
    """The simplest forms of the conditional means that other tactics have brought in."""
    for _ in range(MAX_REWRITES if pool.depth == 0 else 0):
        waiting = list(filter(conditioning.has_conditional_mean, pool.fresh("tower", "sum")))
        if not waiting:
            return
        for atom in waiting:
            if identity := conditioning.cancelled(atom) or conditioning.moved(atom):
                identity.prove(pool, {})


def given_values(pool: Pool) -> None:
    """A conditional mean at a stated value of what is given, or of what is inferred."""
    _repeat(pool, [conditioning.pinned])
    comparisons = (x for formula in pool.goal for x in oracle.leaves(formula) if x.op in logic.RELATIONS)
    for m in [m for x in comparisons for m in x.left.terms] if pool.depth == 0 else ():
        factor = from_monomial((atom, exponent) for atom, exponent in m if atom.op == "entry")
        for atom, _ in m if factor.atoms else ():
            if identity := conditioning.cancelled_beside(atom, factor):
                identity.prove(pool, {})


def opposite_tests(pool: Pool) -> None:
    """Beside a variance, the chance that an event fails is written as 1 less the chance that it holds."""
    found = [mean for atom in atoms_within(pool.goal) for mean in means(atom) if not mean.others]
    if not any(
        mean.term.atoms and mean.term == poly(mean.term.atoms[0]) ** 2 != mean.term**2 for mean in found
    ):
        return

    def rule(atom: Term) -> Identity | None:
        mean = next((x for x in means(atom) if not x.others), None)
        test = None if mean is None else mean.term.atom
        if mean is None or test is None or test.op != "indicator" or test.condition.op != ">":
            return None
        opposite = logic.indicator(logic.negate(test.condition))
        if sums.summation([mean.outcome], mean.weight * opposite).atom not in atoms_within(pool.goal):
            return None
        return Identity([mean.outcome], mean.weight * mean.term, mean.weight * (1 - opposite), by_definitions)

    _repeat(pool, [rule])


def few_values(pool: Pool, *more: Rule) -> None:
    _repeat(pool, [partial(value_by_value, pool.hypotheses), *more])


def chosen_rows(pool: Pool) -> None:
    """In a sum that is no mean, a test with few answers may choose among the rows of a matrix."""

    def rule(atom: Term) -> Identity | None:
        rows = (x.vector for x in atom.body.atoms if x.op == "entry" and x.vector.op == "entry")
        if any(means(atom)) or not any(
            x.op in ("entry", "indicator") for row in rows for x in subterms(row.position)
        ):
            return None
        return by_a_test(atom) or value_by_value(pool.hypotheses, atom)

    _repeat(pool, [rule])


def possible_values(pool: Pool) -> None:
    """A mean given a drawn variable has its chance over itself, which is 1 wherever the term counts."""

    def rule(atom: Term) -> Identity | None:
        variables, (body,) = opened(atom)
        for weight, outer in itertools.product(body.atoms, repeat=2):
            if weight.op == "entry" and outer.op != "inverse" and (found := _with_hole(outer, weight)):
                hole, hollow = found
                after = replace(body, outer, substitute(hollow, {hole: ONE}))
                return Identity(variables, body, after, partial(_where_possible, weight, hole, hollow))
        return None

    _repeat(pool, [rule])


def _with_hole(atom: Term, weight: Term) -> tuple[Term, Poly] | None:
    """The atom as a function of the weight over itself."""
    inverse = atoms.inverse(poly(weight)).atom
    if inverse is None or inverse.op != "inverse" or inverse not in subterms(atom):
        return None
    hole = sets.variable(sets.interval())
    hollow = replace(replace(poly(atom), inverse, poly(hole)), weight, ONE)
    return (hole, hollow) if substitute(hollow, {hole: poly(weight) * poly(inverse)}) == poly(atom) else None


def _where_possible(
    weight: Term, hole: Term, hollow: Poly, pool: Pool, difference: Poly, names: Renaming
) -> bool:
    chance = renamed(poly(weight), names)
    inverse = atoms.inverse(chance)
    pool.scope.add(rules.define(inverse.atoms[0]))
    pool.scope.add(rules.congruence(hole, renamed(hollow, names), chance * inverse, ONE))
    return by_arithmetic(pool)


def uniform_draws(pool: Pool) -> None:
    _repeat(pool, [by_a_shift, by_a_coin])


def sums_of_tails(pool: Pool) -> None:
    _repeat(pool, [order.thresholds_counted])


def laws_as_means(pool: Pool) -> None:
    """Where a variable stands beside others, a sum over its law is best taken over the outcomes too."""
    in_goal = {X for atom in atoms_within(pool.goal) for mean in means(atom) for X in mean.columns()}
    _repeat(pool, [law.by_outcomes for law in laws(pool.hypotheses) if law.X in in_goal])


def _rules(pool: Pool) -> list[Rule]:
    rules: list[Rule] = []
    if any(conditioning.has_conditional_mean(x) for f in pool.hypotheses for x in subterms(f)):
        rules += [conditioning.cancelled, conditioning.moved]
    rules += [independence.decoupled for independence in independences(pool.hypotheses)]
    if rules and conditioning.moved not in rules:
        # A random function is summed over at once, since the mass of its trace then has a closed form.
        of_tuples = [law.by_values for law in laws(pool.hypotheses) if law.law.k.domain.op == "tuples"]
        rules = [conditioning.cancelled, *rules, *of_tuples, conditioning.moved]
    return [*rules, *(law.by_values for law in laws(pool.hypotheses))]


def _repeat(pool: Pool, rules: Sequence[Rule]) -> bool:
    """The first rule that applies to any sum, again and again. Says whether one did."""
    if pool.depth > 0 or not rules:
        return False
    for count in range(MAX_REWRITES):
        waiting = [a for a in atoms_within(pool.hypotheses) if a.op == "sum" and not is_entropy(a)]
        batches = [waiting] if len(waiting) > MANY else [[atom] for atom in waiting]
        if pool.scope.contradiction or not any(_rewrite(pool, x, rule) for rule in rules for x in batches):
            return count > 0
    return True


def _rewrite(pool: Pool, totals: Sequence[Term], rule: Rule) -> bool:
    values = {atom: value for atom in totals if (value := _proved(pool, atom, rule)) is not None}
    having = {atom: _having(pool, atom) for atom in values}
    if len(values) > 1:
        restate_together(pool, values)
    for atom, value in values.items():
        having[atom] += _having(pool, atom)
        with suppress(ProofError):
            restate(pool, poly(atom), value)
    in_view = atoms_within(pool.hypotheses) if values else []
    for atom in (atom for atom in values if atom not in in_view):
        pool.set_aside(logic.compare(poly(atom) - values[atom], "=="), *having[atom])
    return bool(values)


def _proved(pool: Pool, atom: Term, rule: Rule) -> Poly | None:
    """A sum's other form, once the equation has been added."""
    pool.tick()
    with suppress(ProofError):
        identity = _anywhere_in(atom, rule)
        if identity is None or not pool.first_time("mean", atom, identity.value, *_having(pool, atom)):
            return None
        equation = logic.compare(poly(atom) - identity.value, "==")
        if equation in pool.scope.known:
            pool.add_known(equation)
        if equation in pool.scope.known or identity.prove(pool, {}):
            return identity.value
    return None


def _having(pool: Pool, atom: Term) -> list[Term]:
    return [formula for formula in pool.hypotheses if atom in atoms_within([formula])]


def _anywhere_in(atom: Term, rule: Rule) -> Identity | None:
    """For the sum itself, or for one that stands inside a function in its term."""
    if identity := rule(atom):
        return identity
    variables, (body,) = opened(atom)
    for inner in atoms_within([logic.unreduced(body, ">")]):
        if inner.op == "sum" and (identity := _anywhere_in(inner, rule)):
            return in_part(variables, body, inner, identity)
    return None


def over_two_outcomes(pool: Pool) -> None:
    """Guess that the goal holds term by term, once each product of means is a sum over the same outcomes."""
    for literal in (x for formula in pool.goal for x in oracle.leaves(formula) if x.op in logic.RELATIONS):
        lead = next((a for a in literal.left.atoms if len(a.bound) == len(list(means(a))) > 1), None)
        if lead is not None and (term := _under_one_sum(-literal.left, lead)) is not None:
            pool.termwise(term[0], term[1], "==" if literal.op == "!=" else ">=")


def _under_one_sum(p: Poly, lead: Term) -> tuple[tuple[Term, ...], Poly] | None:
    """Each outcome goes to that of the lead at which the same variables are read."""
    variables, (body,) = opened(lead)
    read = {v: columns_at(body, v) for v in variables}
    weights = {v: next(poly(x) for X, x in read[v].items() if X.domain.op == "dist") for v in variables}
    terms = []
    for m, c in p.terms.items():
        term, unused = from_monomial((), c), list(variables)
        for atom, exponent in m:
            if atom.op != "sum" or exponent != 1:
                term *= from_monomial([(atom, exponent)])
                continue
            own, (factor,) = opened(atom)
            for v in own:
                w = next((w for w in unused if columns_at(factor, v).keys() <= read[w].keys()), None)
                if w is None or w.domain is not v.domain:
                    return None
                unused.remove(w)
                factor = substitute(factor, {v: sets.value_of(w)})
            term *= factor
        for w in unused:
            term *= weights[w]
        terms.append(term)
    total = add_up(terms)
    return (variables, total) if sums.summation(variables, total) == p else None
