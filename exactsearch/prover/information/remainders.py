"""A sum of bounds may cancel the goal's entropies. What remains is for calculus, or is about means."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Sequence
from functools import partial, reduce
from operator import or_
from typing import NamedTuple

from flint import fmpq

from exactsearch.export.entropies import is_entropy
from exactsearch.kernel.normalize import atoms, logic, sets, sums
from exactsearch.kernel.normalize.terms import Poly, Term, add_up, from_monomial, poly
from exactsearch.kernel.proof import rules
from exactsearch.kernel.proof.scope import Scope
from exactsearch.prover.arithmetic import have
from exactsearch.prover.expectations.identities import own_formulas
from exactsearch.prover.information import nonlinear, programme, searching, surely, tables
from exactsearch.prover.information.bounds import Bound, unscaled
from exactsearch.prover.information.laws import Laws, Step
from exactsearch.prover.information.lemmas import Lemmas
from exactsearch.prover.information.programme import Constraint, Form
from exactsearch.prover.pool import Pool, atoms_within, replace, subterms, views
from exactsearch.prover.rewriting import Rewrite, inside, renamed, renaming
from exactsearch.prover.summing import under_one_sum

MAX_BOUNDS = 12  # that are tried, each with the goal
MAX_VALUES = 2  # of entropies, each of which is tried beside each bound
MAX_SEARCHES = 3
MAX_PARAMETERS = 3  # the means in a remainder that calculus is to take as numbers
PREFERENCE = 16
WORK_FOR_A_PLACE = 120_000


# Refutes a scope that supposes something of one place of a tuple.
AtAPlace = Callable[[Term, Scope], bool]


class Margin(NamedTuple):
    """It is to compare so with 0. Once the `steps` are followed, the `whole` has this `value`."""

    whole: Poly
    relation: str
    value: Poly
    steps: list[list[Step]]


def bounds(
    laws: Laws, goals: Sequence[Bound], stated: Sequence[Bound], others: Sequence[Bound], at_a_place: AtAPlace
) -> Iterator[Bound]:
    """That a remainder has the sign which would refute the goal. Each is proved before it is given."""
    lemmas, margins = laws.lemmas, []
    for goal in (goal for goal in goals if _entropies(goal.constraint.form)):
        relation = ">=" if goal.constraint.relation == ">" else ">"
        for remainder in dict.fromkeys(_remainders(goal, stated, others)):
            margins += [Margin(-remainder, relation, *form) for form in _forms(laws, -remainder)]
    margins.sort(key=lambda each: (_has_logs(each.value), sum(1 for _ in subterms(each.whole))))
    likely = _worth_trying(lemmas, margins)
    for margin, relation, value, steps in itertools.islice(likely, MAX_SEARCHES):
        if _prove(laws, value, relation, at_a_place):
            equations = list(filter(None, map(laws.follow, steps)))
            known = [logic.compare(value, relation), *equations, *_congruences(laws, margin, steps)]
            wanted = logic.compare(margin, relation)
            if wanted.op in logic.RELATIONS and nonlinear.follows(lemmas.pool, wanted, known):
                yield unscaled(margin, relation, lemmas.groups, partial(lambda x: x, wanted))


def at_each_place(laws: Laws, margin: Poly, at_a_place: AtAPlace) -> Bound:
    """That a sum of entropies over the places of a tuple is not negative."""

    def establish() -> Term | None:
        return logic.compare(margin, ">=") if _prove(laws, margin, ">=", at_a_place) else None

    return unscaled(margin, ">=", laws.groups, establish)


def _forms(laws: Laws, margin: Poly) -> Iterator[tuple[Poly, list[list[Step]]]]:
    """As it is; with the output of a channel summed over in each mean; and with all variables summed over."""
    yield margin, []
    present = atoms_within([logic.unreduced(margin, ">")])
    every = {atom: own for atom in present if (own := laws.steps_for(atom))}
    outputs = {atom: own[:1] for atom, own in every.items() if own[0].law.given}
    for steps in [outputs] if outputs == every else [outputs, every]:
        form = margin
        for atom, own in steps.items():
            form = replace(form, atom, laws.groups.mean(own[-1].after))
        if steps:
            yield form, list(steps.values())


def _congruences(laws: Laws, margin: Poly, steps: Sequence[Sequence[Step]]) -> Iterator[Term]:
    """For the means that stand inside functions."""
    for own in steps:
        (old,), new = laws.groups.mean(own[0].before).atoms, laws.groups.mean(own[-1].after)
        step = inside(margin, old, Rewrite(new))
        margin = step.value
        yield from (laws.lemmas.scope.add(reason({})).formula for reason in step.reasons)


def _entropies(form: Form) -> Form:
    return {key: c for key, c in form.items() if isinstance(key, int)}


def _rest(form: Form) -> Poly:
    return add_up(from_monomial(key, c) for key, c in form.items() if not isinstance(key, int))


def _scaled(form: Form) -> Form:
    """So that the greatest coefficient of an entropy is 1 or -1."""
    unit = max(map(abs, _entropies(form).values()))
    return {key: c / unit for key, c in form.items()}


def _remainders(goal: Bound, stated: Sequence[Bound], others: Sequence[Bound]) -> Iterator[Poly]:
    """The goal is taken with the stated bounds alone, and then with one other at a time."""
    usable = [x.constraint for x in stated if _entropies(x.constraint.form)]
    usable += [x.constraint for x in others if not _rest(x.constraint.form).terms]
    extras = [x.constraint for x in reversed(others) if x.constraint not in usable]
    pure = [x for x in usable if not _rest(x.form).terms]
    values = [x for x in usable if x.relation == "==" and x not in pure]
    whole = reduce(or_, _entropies(goal.constraint.form))
    values.sort(key=lambda x: all(group & whole == group for group in _entropies(x.form)))
    # An equation loses nothing, so it is made cheap.
    usable = [
        Constraint({k: c * PREFERENCE for k, c in x.form.items()}, "==") if x.relation == "==" else x
        for x in usable
    ]
    for extra in [{}, *itertools.islice(_each_way(extras), MAX_BOUNDS)]:
        both = _sum(_scaled(goal.constraint.form), extra)
        yield from _cancelled(both, usable)
        # The shortest way to cancel may drop an entropy whose value is known, or bring in needless ones.
        for value in [{}, *itertools.islice(_each_way(values[::-1]), MAX_VALUES)] if values else ():
            yield from _cancelled(_sum(both, value), pure)


def _each_way(constraints: Sequence[Constraint]) -> Iterator[Form]:
    for form, relation in (x for x in constraints if _entropies(x.form)):
        yield _scaled(form)
        if relation == "==":
            yield {key: -c for key, c in _scaled(form).items()}


def _sum(a: Form, b: Form) -> Form:
    return {key: c for key in [*a, *b] if (c := a.get(key, fmpq(0)) + b.get(key, fmpq(0)))}


def _cancelled(form: Form, usable: Sequence[Constraint]) -> Iterator[Poly]:
    """What is left of a form once Shannon's inequalities and these constraints cancel its entropies."""
    cancelling = [Constraint(_entropies(own), "==" if op == "==" else ">=") for own, op in usable]
    if not _entropies(form):
        yield _rest(form)
    elif found := programme.contradiction([*cancelling, Constraint(_entropies(form), ">")]):
        used = (_rest(usable[i].form) * w for i, w in found.constraints.items() if i < len(usable))
        yield _rest(form) + add_up(used)


def _has_logs(margin: Poly) -> bool:
    """Under a sum."""
    totals = (x for x in atoms_within([logic.unreduced(margin, ">")]) if x.bound)
    return any(y.op == "ln" for x in totals for y in subterms(x))


def _worth_trying(lemmas: Lemmas, margins: Sequence[Margin]) -> Iterator[Margin]:
    """Those that seem true, and the first few that cannot be tested."""
    guesses = MAX_SEARCHES - 1
    for margin in margins:
        is_true = searching.seems_true(lemmas, margin.value)
        if is_true or (is_true is None and _place_by_place(lemmas, margin.value) is not None):
            yield margin
        elif is_true is None and guesses and not _has_logs(margin.value):
            guesses -= 1
            yield margin


def _prove(laws: Laws, margin: Poly, relation: str, at_a_place: AtAPlace) -> bool:
    lemmas, wanted = laws.lemmas, logic.compare(margin, relation)
    is_plain = not _has_logs(margin) and sum(x.op == "sum" for x in atoms_within([wanted])) <= MAX_PARAMETERS
    if is_plain and have(lemmas.scope, wanted, partial(searching.briefly, partial(_by_calculus, lemmas))):
        return True
    if relation == ">=" and (found := _place_by_place(lemmas, margin)) is not None:
        indices, values = renaming(lemmas.scope, [found[0]])
        term = renamed(found[1], values)
        inner = rules.suppose(lemmas.scope, logic.compare(term, ">="), indices)
        if inner.contradiction or searching.briefly(partial(at_a_place, indices[0]), inner, WORK_FOR_A_PLACE):
            lemmas.scope.add(rules.termwise(inner, indices, term, ">="))
        return wanted in lemmas.scope.known
    if surely.by_each_outcome(laws, margin, relation):
        return True
    # Calculus has had its turn at the logs of means.
    is_spent = is_plain and any(x.op == "ln" and laws.groups.p in x.free for x in margin.atoms)
    work = searching.WORK_FOR_A_GUESS if is_spent else searching.WORK_FOR_A_REMAINDER
    return have(lemmas.scope, wanted, partial(searching.afresh, lemmas, work=work))


def _place_by_place(lemmas: Lemmas, margin: Poly) -> tuple[Term, Poly] | None:
    """A place of a tuple, and a term whose sum over the places is the margin, if that has entropies."""
    found = [view for atom in margin.atoms if atom.op == "sum" for view in views(atom)]
    for view in (x for x in found if x.domain is not lemmas.groups.outcomes and x.domain.op == "range"):
        if any(map(is_entropy, view.body.atoms)):
            own = {x.atom: x.at(poly(view.variable)) for x in found if x.domain is view.domain}
            term, rest = under_one_sum(margin, own)
            term += rest * atoms.inverse(sets.size(view.domain))
            if sums.summation([view.variable], term) == margin:
                return view.variable, term
    return None


def _by_calculus(lemmas: Lemmas, scope: Scope) -> bool:
    pool = Pool(scope, own_formulas(scope), searching.plain_hypotheses(lemmas), 0, lemmas.pool.tick)
    pool.refute = lemmas.pool.refute
    return tables.by_calculus(lemmas.within(pool))
