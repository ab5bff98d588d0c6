"""That a comparison of conditional means is sure: on each class of outcomes, it is one of plain means."""

from __future__ import annotations

import itertools

from exactsearch.kernel.normalize import logic, sets
from exactsearch.kernel.normalize.logic import compare
from exactsearch.kernel.normalize.substitution import substitute
from exactsearch.kernel.normalize.terms import ONE, Poly, Term, multiply
from exactsearch.kernel.proof import rules
from exactsearch.kernel.proof.rules import Product
from exactsearch.prover.arithmetic import Arithmetic, have
from exactsearch.prover.expectations import multipliers
from exactsearch.prover.expectations.conditioning import (
    Conditioning,
    conditional_mean,
    reads_conditional_means,
)
from exactsearch.prover.expectations.identities import by_arithmetic, own_formulas, within
from exactsearch.prover.expectations.independence import independences
from exactsearch.prover.expectations.means import means, square_root
from exactsearch.prover.expectations.numbers import Laws, leaves
from exactsearch.prover.expectations.sure import events
from exactsearch.prover.pool import Pool
from exactsearch.prover.products import division
from exactsearch.prover.rewriting import citing, prove_premises, renamed, renaming, vector


def sure_comparisons(pool: Pool) -> None:
    for supposed in (x for x in pool.goal if x.op in ("!=", ">") and len(x.left.atoms) == 1):
        mean = next((x for x in means(supposed.left.atoms[0]) if not x.others), None)
        test = None if mean is None else mean.term.atom
        if mean is None or test is None or test.op != "indicator" or not reads_conditional_means([supposed]):
            continue
        if test.condition.op in logic.RELATIONS:
            is_sure = bool(supposed.left.terms.get(()))  # and otherwise, it is to be impossible
            event = test.condition if is_sure else logic.negate(test.condition)
            _at_a_possible_outcome(pool, mean.outcome, mean.weight, event)


def _at_a_possible_outcome(pool: Pool, outcome: Term, weight: Poly, event: Term) -> None:
    certain = list(events(pool))
    (w,), values = renaming(pool.scope, [outcome])
    weight, event = renamed(weight, values), renamed(event, values)
    ways = {found[0].inverse: found[0] for x in leaves(event) if (found := conditional_mean(x, w))}
    if len(ways) != 1:
        return
    (way,), miss = ways.values(), weight * (1 - logic.indicator(event))
    inner = rules.suppose(pool.scope, compare(miss, "=="), [w])
    for formula in [*(x for x in pool.hypotheses if x.op == "all"), *(sure.surely for sure in certain)]:
        if (
            formula in inner.known
            and formula.bound[0].domain is w.domain
            and not any(independences([formula]))
        ):
            inner.add(rules.instance(formula, sets.value_of(w)))
    hits = [substitute(sure.hit, {sure.groups.w: sets.value_of(w)}) for sure in certain]
    for atom in (atom for x in (logic.indicator(event), way.inverse, *hits) for atom in x.atoms):
        inner.add(rules.define(atom))
    mass, known = way.inverse.atoms[0].argument, own_formulas(inner)

    def follows(formula: Term) -> bool:
        return have(inner, formula, lambda scope: by_arithmetic(within(pool, scope), *known))

    supposed = logic.negate(event)
    if not all(map(follows, (compare(weight, "!="), supposed, compare(mass, ">")))):
        return
    if not follows(compare(mass * way.inverse - 1, "==")):
        return
    assumed = [x for x in pool.hypotheses if x not in pool.goal]
    assumed += filter(follows, (sure.event_at(w) for sure in certain))
    own = Pool(inner, [supposed], assumed, 0, pool.tick)
    own.refute, own.search = pool.refute, pool.search
    if inner.contradiction or _on_a_class(own, supposed, way):
        pool.add(rules.termwise(inner, [w], miss, "=="))


def _on_a_class(pool: Pool, supposed: Term, way: Conditioning) -> bool:
    """The terms add up to the mass times the goal, once the mass over itself is taken for 1."""
    v, mass = sets.variable(way.w.domain), way.inverse.atoms[0].argument
    weight = sets.entry(way.p, sets.value_of(v)) * substitute(way.tie, {way.v: sets.value_of(v)})
    one, known = mass * way.inverse - 1, [supposed, compare(mass, ">")]
    multipliers.attempt(pool, supposed, Laws(v, [weight], way.p, way))
    _by_schwarz(pool, supposed, way)
    for x in (x for x in pool.formulas if x.op in (">=", "==") and x not in pool.hypotheses):
        if x in pool.scope.known:
            products = [Product(ONE, [(x.left, x.op)]), Product(-division(x.left, one)[0], [(one, "==")])]
            known.append(pool.scope.add(rules.combine(pool.scope, products)).formula)
    known.append(compare(one, "=="))
    return len(known) > 3 and Arithmetic(pool.tick).settle(pool.scope, known)


def _by_schwarz(pool: Pool, supposed: Term, way: Conditioning) -> None:
    """For two variables whose squares and product have conditional means in view, as they are and centred."""
    terms = [found[1] for x in leaves(supposed) if (found := conditional_mean(x, way.w))]
    roots = [root for term in terms if (root := square_root(term)) not in (None, ONE)]
    v = sets.variable(way.w.domain)
    weight = (
        sets.entry(way.p, sets.value_of(v)) * substitute(way.tie, {way.v: sets.value_of(v)}) * way.inverse
    )
    for pair in itertools.combinations(dict.fromkeys(filter(None, roots)), 2):
        for k in (0, 1) if multiply(pair) in terms else ():
            x, y = (vector(v, substitute(z, {way.w: sets.value_of(v)}) - way.mean(z) * k) for z in pair)
            line = citing("cauchy_schwarz", S=v.domain, w=vector(v, weight), x=x, y=y)({})
            if prove_premises(pool, rules.instantiation_of(line).premise):
                pool.scope.add(line)
                pool.add_known(rules.instantiation_of(line).shown)
