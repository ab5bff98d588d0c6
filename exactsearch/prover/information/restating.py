"""A goal that Shannon's inequalities do not give, in the terms that the rest of the library speaks of."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from flint import fmpq

from exactsearch.export.entropies import Groups, Information, masses_compared, members, split
from exactsearch.kernel.normalize import atoms, logic, sets, signs
from exactsearch.kernel.normalize.substitution import substitute
from exactsearch.kernel.normalize.terms import ZERO, Poly, Term, poly, rank
from exactsearch.kernel.proof import rules
from exactsearch.kernel.proof.goals import Claimed
from exactsearch.kernel.proof.scope import Scope
from exactsearch.prover import oracle
from exactsearch.prover.arithmetic import Tactic, have
from exactsearch.prover.expectations.identities import by_arithmetic, within
from exactsearch.prover.expectations.tactic import simplest_means
from exactsearch.prover.information.bounds import concluded
from exactsearch.prover.information.laws import Law, Laws, stated_laws
from exactsearch.prover.information.lemmas import Lemmas, by_instances
from exactsearch.prover.pool import Pool, atoms_within, function, replace
from exactsearch.prover.rewriting import restate


def not_yet_shown(pool: Pool) -> list[Term]:
    """The hypotheses but for earlier `show` lines, which are seldom worth restating or splitting."""
    shown = [x for x, line in pool.scope.known.items() if isinstance(line.step, Claimed)]
    parts = {part for formula in shown for part in (formula, *oracle.leaves(formula))}
    return [x for x in pool.hypotheses if x not in parts]


def solved_for(pool: Pool, atom: Term, equation: Term | None) -> bool:
    """Put into the pool's formulas the value that a known equation gives the atom."""
    rows = equation.left.by_power(atom) if equation is not None and equation.op == "==" else {}
    slope = rows[1] if 1 in rows and set(rows) <= {0, 1} else ZERO
    is_solved = len(slope.terms) == 1 and signs.POSITIVE in (signs.sign(slope), signs.sign(-slope))
    if is_solved:
        restate(pool, poly(atom), -rows.get(0, ZERO) * atoms.inverse(slope))
    return is_solved


def replace_goal(pool: Pool, old: Term, new: Sequence[Term]) -> None:
    """A formula gives way to some that the scope knows, in the hypotheses and in the goal if it is there."""
    pool.set_aside(old)
    for formulas in (x for x in (pool.goal, pool.hypotheses) if old in x):
        formulas[formulas.index(old) : formulas.index(old) + 1] = new
    for formula in new:
        pool.add_known(formula)


def total_probabilities(lemmas: Lemmas) -> None:
    """The law of a variable adds up to 1. For one whose values are numbers, normal forms show that."""
    groups, pool = lemmas.groups, lemmas.pool
    for atom in atoms_within(not_yet_shown(pool)):
        if atom.op != "sum" or len(atom.bound) != 2 or groups.p not in atom.free:
            continue
        for x in groups.columns(poly(atom)):
            values = sets.domain_of(x)
            if values is not None and isinstance(x, Term) and any(v.domain is values for v in atom.bound):
                line = lemmas.instance("entropy_of_a_law", 2, K=values, X=lemmas.listed(x))
                shown = rules.instantiation_of(line).shown
                if shown is logic.compare(poly(atom) - 1, "==") and lemmas.conclude(line):
                    solved_for(pool, atom, shown)


def independences(lemmas: Lemmas, by_shannon: Tactic) -> None:
    """For a goal with no entropy, an information that is 0 says what `independent` or `markov` would.

    It is one that is assumed to be 0, or that between the goal's two variables.
    """
    pool, groups = lemmas.pool, lemmas.groups
    if any(map(groups.of_entropy, atoms_within(pool.goal))):
        return
    stated = (split(x.left, groups) for x in pool.hypotheses if x.op in ("==", ">="))
    vanishing = [next(iter(forms.values())) for forms, rest in stated if len(forms) == 1 and not rest]
    assumed = list(map(_as_information, vanishing))
    pair = members(groups.made_of(logic.both(*pool.goal)))
    # A function of what is seen, such as a guess, tells no more of the goal's other variable than that does.
    for seen, both in (sorted(form, key=int.bit_count) for form in vanishing if len(form) == 2):
        if both - seen in pair and (others := sum(pair) & ~both) and (len(pair) == 2 or seen & sum(pair)):
            assumed.append(Information(both - seen, others, seen))
    if len(pair) == 2 and _states_independence(lemmas, Information(pair[0], pair[1], 0), by_shannon):
        return
    for information in filter(None, assumed):
        _states_independence(lemmas, information, by_shannon)


def _states_independence(lemmas: Lemmas, information: Information, by_shannon: Tactic) -> bool:
    pool, either = lemmas.pool, rules.instantiation_of(lemmas.about("submodularity", information, 2)).shown
    chain = next((x for x in logic.members("or", either) if x.op == "all"), None)
    if chain is None or chain in pool.hypotheses or not have(pool.scope, chain, by_shannon):
        return False
    pool.add_known(chain)
    pool.hypotheses.insert(0, chain)  # so that it is used before any chain that it came from
    return True


def _as_information(form: dict[int, fmpq]) -> Information | None:
    """The one of which this combination of entropies is a multiple."""
    whole = max(form, key=int.bit_count)
    sides = [group for group, c in form.items() if c == -form[whole]]
    if len(sides) != 2:
        return None
    given = sides[0] & sides[1]
    information = Information(sides[0] - given, sides[1] - given, given)
    return information if {g: -c * form[whole] for g, c in information.form().items()} == form else None


def stationary_laws(lemmas: Lemmas) -> list[Law]:
    """The laws that are assumed, after each marginal that an assumption such as `mix(P, A) == P` gives."""
    pool, groups = lemmas.pool, lemmas.groups
    found = stated_laws(pool.hypotheses, groups)
    equations = [
        x for x in pool.hypotheses if x.op == "all" and x.condition.op == "==" and groups.p not in x.free
    ]
    found += _of_late_samples(Laws(lemmas, found))
    for law in [law for law in found if law.given and equations]:
        laws = Laws(lemmas, found)
        chance = laws.marginal(law)
        if chance is None:
            continue
        for formula in (x for x in equations if x.bound[0].domain is law.k.domain):
            difference = substitute(formula.condition.left, {formula.bound[0]: sets.value_of(law.k)})
            simple = next((x for x in (chance + difference, chance - difference) if x.atom is not None), None)
            if simple is None or (marginal := laws.prove_marginal(law, chance)) is None:
                continue
            own = groups.mean(logic.indicator(sets.equal(law.x, sets.value_of(law.k))))
            stated = logic.every([law.k], logic.compare(own - simple, "=="))
            if have(pool.scope, stated, partial(by_instances, pool, [marginal, formula])):
                pool.add_known(stated)
                pool.hypotheses.append(stated)
                found = [*stated_laws([stated], groups), *found]
    return found


def _of_late_samples(laws: Laws) -> list[Law]:
    """A sample that is drawn after other variables, but does not read them, has that law on its own too."""
    pool, groups, found = laws.lemmas.pool, laws.groups, []
    for law in (
        x for x in laws.laws if x.given and x.k.domain.op == "tuples" and groups.w not in x.chance.free
    ):
        has_entropies = any(map(groups.of_entropy, atoms_within(pool.goal)))
        if has_entropies and (own := laws.prove_marginal(law, law.chance)) and own not in pool.hypotheses:
            pool.add_known(own)
            pool.hypotheses.append(own)
            found += stated_laws([own], groups)
    return found


def means_by_laws(laws: Laws) -> None:
    """Each mean in its simplest form, so that those in a lemma meet those in the goal."""
    pool = laws.lemmas.pool
    for atom in atoms_within(pool.hypotheses):
        if steps := laws.steps_for(atom):
            solved_for(pool, atom, laws.follow(steps))
    # Independence is left to Shannon's inequalities.
    chains = [x for x in pool.hypotheses if len(masses_compared(x)) > 1]
    pool.hypotheses = [x for x in pool.hypotheses if x not in chains]
    simplest_means(pool)
    pool.hypotheses += chains


def by_laws(laws: Laws) -> None:
    """Entropies and means become sums over the laws, as far as those reach."""
    pool = laws.lemmas.pool
    done: set[Term] = set()
    while not pool.scope.contradiction and (waiting := set(atoms_within(pool.hypotheses)) - done):
        atom = max(waiting, key=lambda x: ((laws.groups.of_entropy(x) or 0).bit_count(), rank(x)))
        done.add(atom)
        solved_for(pool, atom, _value(laws, atom))
    for formula in list(pool.hypotheses):
        _at_possible_values(laws, formula)
    state_marginals(laws)


def state_marginals(laws: Laws) -> None:
    """The law of each output of a channel that is still in the goal."""
    pool = laws.lemmas.pool
    left = laws.groups.made_of(logic.both(*pool.goal))
    for law in laws.laws:
        chance = laws.marginal(law) if left & law.variable and law.given else None
        if chance is not None and (stated := laws.prove_marginal(law, chance)) is not None:
            pool.add_known(stated)
            pool.hypotheses.append(stated)


def _at_possible_values(laws: Laws, formula: Term) -> None:
    """What a variable does at each possible outcome, or at some, is said of the values that have a chance."""
    lemmas, pool, groups = laws.lemmas, laws.lemmas.pool, laws.groups
    if formula.op not in ("all", "any") or formula.bound[0].domain is not groups.outcomes:
        return
    sure = _sure(formula if formula.op == "all" else logic.negate(formula), groups)
    law = next((law for law in laws.laws if law.variable == groups.made_of(sure)), None)
    if law is None or groups.p in sure.free or (chance := laws.marginal(law)) is None:
        return
    k = sets.variable(law.k.domain)
    of_value = replace(sure, law.x.atoms[0] if isinstance(law.x, Poly) else law.x, sets.value_of(k))
    if groups.w in of_value.free or laws.prove_marginal(law, chance) is None:
        return
    chance = substitute(chance, {law.k: sets.value_of(k)})
    restated = logic.every([k], logic.either(logic.compare(-chance, ">="), of_value))
    if formula.op == "all":
        show, miss = 1, logic.indicator(logic.negate(of_value))
    else:
        show, miss, restated = 2, ZERO, logic.negate(restated)
    X, r = lemmas.listed(law.x), function(chance, k)
    line = lemmas.instance("_possible_values", show, K=k.domain, X=X, r=r, miss=function(miss, k))
    if (shown := concluded(lemmas, line)) is None:
        return
    pool.hypotheses.append(shown)
    is_restated = have(pool.scope, restated, pool.refute)
    pool.hypotheses.pop()
    if is_restated:
        replace_goal(pool, formula, [restated])


def chances_of_failure(laws: Laws) -> Iterator[Term]:
    """That what holds at each possible outcome fails with the chance 0, as a sum over the laws."""
    lemmas, pool, groups = laws.lemmas, laws.lemmas.pool, laws.groups
    for formula in [x for x in pool.hypotheses if x.op == "all" and x.bound[0].domain is groups.outcomes]:
        if groups.p in (sure := _sure(formula, groups)).free:
            continue
        miss = logic.indicator(logic.negate(sure))
        line = lemmas.instance("_surely_signed", 1, x=lemmas.vector(-miss), strict=ZERO)
        if (steps := laws.steps(miss)) and (shown := concluded(lemmas, line)) and laws.follow(steps):
            mean = groups.mean(steps[-1].after)
            never, equation = logic.compare(-mean, ">="), logic.compare(groups.mean(miss) - mean, "==")
            if have(pool.scope, never, partial(_by_arithmetic, pool, [shown, equation])):
                yield never


def _by_arithmetic(pool: Pool, known: Sequence[Term], scope: Scope) -> bool:
    return by_arithmetic(within(pool, scope), *known)


def _sure(formula: Term, groups: Groups) -> Term:
    """What a formula about all outcomes says of `w`, if that can occur."""
    cases = logic.members("or", substitute(formula.condition, {formula.bound[0]: poly(groups.w)}))
    mass = sets.entry(groups.p, poly(groups.w))
    impossible = logic.compare(-mass, ">="), logic.compare(mass, "==")
    return logic.either(*(case for case in cases if case not in impossible))


def _value(laws: Laws, atom: Term) -> Term | None:
    """An equation for it. The chain rule takes the last variable out of an entropy."""
    group = laws.groups.of_entropy(atom)
    if group is None:
        steps = laws.steps_for(atom)
        return laws.follow(steps) if steps else None
    for law in (law for law in laws.laws if law.variable in members(group)):
        others = group - law.variable
        if not others & ~law.given and not laws.parents(law) & ~others:
            return laws.entropy(law, others)
        if not others and (chance := laws.marginal(law)) is not None:
            return laws.marginal_entropy(law, chance)
    return None
