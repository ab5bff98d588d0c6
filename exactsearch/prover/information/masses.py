"""Entropies and conditional means are defined, since the value at a possible outcome has a positive mass."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from exactsearch.export.entropies import Groups, masses_compared, mean_of
from exactsearch.export.printer import new_names
from exactsearch.kernel.normalize import logic, sets, signs, sums
from exactsearch.kernel.normalize.substitution import opened, substitute
from exactsearch.kernel.normalize.terms import Term, poly
from exactsearch.kernel.proof import rules
from exactsearch.kernel.proof.scope import Scope
from exactsearch.prover import oracle
from exactsearch.prover.arithmetic import Arithmetic, have
from exactsearch.prover.information import surely
from exactsearch.prover.information.dependence import Dependence
from exactsearch.prover.information.laws import Laws
from exactsearch.prover.information.lemmas import Lemmas
from exactsearch.prover.permuting import runs_in
from exactsearch.prover.pool import Pool, atoms_within, subterms
from exactsearch.prover.rewriting import citing, vector


def refute_zero_mass(pool: Pool) -> None:
    for stated in list(pool.goal):
        formula = _at_some_index(pool, stated)
        masses = masses_compared(formula)
        if formula.op != "any" or len(masses) != 1 or (mean := mean_of(masses[0])) is None:
            continue
        lemmas = Lemmas(pool, Groups(mean[0]))
        if (group := lemmas.groups.of_mass(masses[0], formula.bound[0])) is not None:
            is_divisor = any(part.op == "==" for part in logic.members("and", formula.condition))
            lemmas.conclude(lemmas.instance("_own_value", 2 if is_divisor else 1, a=lemmas.matrix(group)))


def _at_some_index(pool: Pool, formula: Term) -> Term:
    """The entropy may be one of a family, as in a sum over the entries of a tuple."""
    inner = formula
    while inner.op == "any" and inner.condition.op == "any":
        inner = inner.condition
    while masses_compared(inner) and formula.op == "any" and formula.condition.op == "any":
        line = rules.obtain(
            pool.scope, formula, next(new_names(formula.bound[0].type.kind, pool.scope.names))
        )
        pool.add(line)
        pool.witnesses.append(line)
        formula = next((x for x in logic.members("and", line.formula) if x.op == "any"), logic.TRUE)
    return formula


def refute_empty_class(pool: Pool) -> None:
    """The same where the outcomes are tuples with weights: an outcome's own weight is a term of its mass."""
    for formula in (x for x in pool.goal if x.op == "any" and x.bound[0].domain.op in sets.FINITE):
        outcomes, fails = list[Term](), formula
        while inner := _inner(fails):  # there is one for each variable that has a law
            (w,), (fails,) = opened(inner)
            outcomes.append(w)
        has_tuples = any(w.domain.op == "tuples" for w in outcomes)
        for mass in _masses(fails, outcomes):
            if has_tuples or (not mean_of(mass) and runs_in(mass)):
                have(pool.scope, logic.negate(formula), partial(_by_own_term, pool, formula))


def _inner(formula: Term) -> Term | None:
    return next((x for x in logic.members("and", formula) if x.op == "any"), None)


def _masses(fails: Term, outcomes: Sequence[Term]) -> list[Term]:
    """The sums that are said not to be positive, and that run over other such outcomes."""
    tests = (x.left for x in logic.members("and", fails) if x.op in (">=", "=="))
    totals = (x for test in tests for x in test.atoms if x.op == "sum" and signs.sign(x.body))
    return [x for x in totals if {v.domain for v in x.bound} <= {w.domain for w in outcomes if w in x.free}]


def _by_own_term(pool: Pool, formula: Term, scope: Scope) -> bool:
    outcomes, fails = list[Term](), formula
    while inner := _inner(fails):
        name = next(new_names(inner.bound[0].type.kind, scope.names))
        fails = scope.add(rules.obtain(scope, inner, name)).formula
        outcomes.append(scope.names[name])
    for mass in _masses(fails, outcomes):
        variables, (term,) = opened(mass)
        unused = list(outcomes)
        for place, v in enumerate(variables, 1):
            if (own := next((w for w in unused if w.domain is v.domain), None)) is None:
                return False
            unused.remove(own)
            x = vector(v, sums.summation(variables[place:], term))
            scope.add(citing("single_term", S=v.domain, x=x, i=sets.value_of(own))({}))
            term = substitute(term, {v: sets.value_of(own)})
        for test in (x for x in term.atoms if x.op == "indicator"):
            scope.add(rules.define(test))
    formulas = [x for x, line in scope.known.items() if line.serial >= scope.start]
    formulas += [x for x in pool.hypotheses if x.op in logic.RELATIONS]
    return Arithmetic(pool.tick).settle(scope, [*formulas, *oracle.evident_bounds(formulas)])


def refute_excess(lemmas: Lemmas) -> None:
    """A probability is at most 1, as `h(Pr(c))` needs."""
    for formula in (x for x in lemmas.pool.goal if x.op == ">" and len(x.left.atoms) == 1):
        (atom,) = formula.left.atoms
        event = lemmas.groups.term_of(atom) if formula.left == poly(atom) - 1 else None
        if event is not None and all(factor.op == "indicator" for factor in event.atoms):
            lemmas.conclude(lemmas.instance("_hits", hit=lemmas.vector(event)))


def state_likeliest(lemmas: Lemmas) -> None:
    """The greatest chance of a value has a log, and is at most 1."""
    groups = lemmas.groups
    for atom in (x for x in atoms_within(lemmas.pool.goal) if x.op == "max" and groups.p in x.free):
        columns = list(groups.columns(poly(atom)))
        if len(columns) == 1 and [v.domain for v in atom.bound] == [sets.domain_of(columns[0])]:
            line = lemmas.instance("_likeliest", K=atom.bound[0].domain, X=lemmas.listed(columns[0]))
            shown = rules.instantiation_of(line).shown
            if atom in atoms_within([shown]) and lemmas.conclude(line):
                for formula in logic.members("and", shown):
                    lemmas.pool.add_known(formula)


def refute_vanishing(lemmas: Lemmas) -> None:
    """The mean of an exponential is positive, as its log needs."""
    for formula in (x for x in lemmas.pool.goal if x.op == ">=" and (-x.left).atom is not None):
        term = lemmas.groups.term_of(formula.left.atoms[0])
        if term is not None and signs.sign(term) == signs.POSITIVE:
            lemmas.conclude(lemmas.instance("_surely_signed", 2, x=lemmas.vector(term), strict=poly(1)))


def refute_empty_set(lemmas: Lemmas) -> None:
    """A set that surely has some point has a positive size, as the log of that or of its mean needs."""
    pool, groups = lemmas.pool, lemmas.groups
    refute = partial(surely.refute, Laws(lemmas, []), may_search=False)
    for formula in pool.goal if pool.depth == 0 else ():
        totals = [x for x in subterms(formula) if x.op == "sum"]
        if len(totals) != 1 or not any(x.op == "in" for x in subterms(totals[0])):
            continue
        size = groups.term_of(totals[0]) if formula is logic.compare(-poly(totals[0]), ">=") else None
        is_at_one = formula.op == "any" and formula.bound[0].domain is groups.outcomes
        if (size is not None or is_at_one) and Dependence(lemmas).sure_events():
            if size is None:
                refute(pool.scope)
            else:
                line = lemmas.instance("_surely_signed", 2, x=lemmas.vector(size), strict=poly(1))
                lemmas.conclude(line, by=refute)


def own_chances(laws: Laws) -> None:
    """For a goal about each possible outcome: a law gives the value that was drawn a positive chance."""
    pool, groups = laws.lemmas.pool, laws.groups
    goals = [x for x in pool.goal if x.op == "any" and x.bound[0].domain is groups.outcomes]
    for law in laws.laws:
        is_in_goal = any(groups.made_of(x) & law.variable for x in goals)
        if is_in_goal and (shown := laws.entropy(law, laws.parents(law), show=2)) is not None:
            pool.add_known(shown)
            pool.hypotheses.append(shown)
