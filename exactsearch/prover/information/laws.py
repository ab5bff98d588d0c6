"""Variables whose laws are assumed, as by `random Y ~ A[X]`: their entropies, and their means."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from exactsearch.export.entropies import Groups, masses_compared, mean_of
from exactsearch.kernel.normalize import atoms, logic, sets, signs, sums
from exactsearch.kernel.normalize.substitution import opened, substitute
from exactsearch.kernel.normalize.terms import (
    ONE,
    ZERO,
    Monomial,
    Poly,
    ProofError,
    Term,
    Value,
    add_up,
    from_monomial,
    multiply,
    poly,
)
from exactsearch.kernel.proof import rules
from exactsearch.kernel.proof.rules import COMBINABLE
from exactsearch.kernel.proof.scope import Line, Scope
from exactsearch.prover import basics
from exactsearch.prover.arithmetic import have
from exactsearch.prover.information.bounds import BIT, Bound, as_bounds, concluded, form_of, of_instance
from exactsearch.prover.information.dependence import Dependence
from exactsearch.prover.information.lemmas import Lemmas
from exactsearch.prover.information.programme import Constraint
from exactsearch.prover.pool import Pool, atoms_within, function, replace, subterms


class Law(NamedTuple):
    """Given that group, the `variable` has the value k with this `chance`. Its own value is x."""

    variable: int
    x: Value
    given: int
    k: Term
    chance: Poly


def stated_laws(formulas: Sequence[Term], groups: Groups) -> list[Law]:
    """Those whose chances are no probabilities of the outcomes."""
    return [law for law in all_laws(formulas, groups) if groups.p not in law.chance.free]


def all_laws(formulas: Sequence[Term], groups: Groups) -> list[Law]:
    """Where two variables have the same law, each gives that of the other."""
    laws: list[Law] = []
    for formula in (formula for formula in formulas if formula.op == "all" and not masses_compared(formula)):
        (v,), (body,) = opened(formula)
        if v.domain is groups.outcomes and body.op == "or" and len(body.args) == 2:
            is_impossible = logic.compare(-sets.entry(groups.p, sets.value_of(v)), ">=")
            rest = next(part for part in body.args if part is not is_impossible)
            if is_impossible not in body.args or rest.op != "all":
                continue
            (v,), (body,) = opened(substitute(rest, {v: sets.value_of(groups.w)}))
        if body.op == "==":
            laws += filter(None, (_law(body.left, share, v, groups) for share in body.left.atoms))
    return laws


def _law(left: Poly, share: Term, k: Term, groups: Groups) -> Law | None:
    """`left` is 0, and `share` may be the probability that a variable is k while a group is as at w."""
    mean, rows = mean_of(share), left.by_power(share)
    if mean is None or mean[0] is not groups.p or k not in share.free or not set(rows) <= {0, 1}:
        return None
    v = share.bound[0]
    hit = substitute(multiply(poly(x) for x in mean[1].atoms if k in x.free), {v: sets.value_of(groups.w)})
    x = next(groups.columns(hit), None)
    if x is None or sets.domain_of(x) is not k.domain or hit != _is(x, k):
        return None
    others = multiply(poly(factor) for factor in mean[1].atoms if k not in factor.free)
    variable, given = groups.of_value(x), groups.made_of(others)
    if variable is None or substitute(others, {v: sets.value_of(groups.v)}) != groups.same(given):
        return None
    chance = -rows.get(0, ZERO) * atoms.inverse(rows[1])
    if given:
        by_mass = chance.by_power(groups.mass(given).atoms[0])
        if set(by_mass) != {1}:
            return None
        chance = by_mass[1]
    return Law(variable, x, given, k, chance)


def _is(x: Value, k: Term) -> Poly:
    return logic.indicator(sets.equal(x, sets.value_of(k)))


class Step(NamedTuple):
    """The mean of `before` is that of `after`, in which the variable of the `law` is summed over."""

    law: Law
    before: Poly
    at_each_value: Poly
    after: Poly


class Laws:
    def __init__(self, lemmas: Lemmas, laws: Sequence[Law]) -> None:
        self.lemmas, self.groups, self.laws = lemmas, lemmas.groups, laws

    def _arguments(self, law: Law) -> dict[str, Value | rules.Argument]:
        lemmas, chances = self.lemmas, function(law.chance, self.groups.w, law.k)
        return {"K": law.k.domain, "X": lemmas.listed(law.x), "b": lemmas.matrix(law.given), "q": chances}

    # Means.

    def steps(self, term: Poly) -> list[Step]:
        """Each variable is summed over once all that were drawn after it are gone."""
        present = self.groups.made_of(term)
        for law in self.laws:
            if present & law.variable and present & ~law.given == law.variable:
                k, entry = sets.variable(law.k.domain), law.x.atoms[0] if isinstance(law.x, Poly) else law.x
                general = replace(term, entry, sets.value_of(k))
                if self.groups.made_of(general) & law.variable:  # it is also read at another outcome
                    return []
                after = sums.summation([k], substitute(law.chance, {law.k: sets.value_of(k)}) * general)
                step = Step(law, term, substitute(general, {k: sets.value_of(law.k)}), after)
                return [step, *Laws(self.lemmas, [x for x in self.laws if x is not law]).steps(after)]
        return []

    def follow(self, steps: Sequence[Step]) -> Term | None:
        """Prove that the first mean is the last, and give that equation."""
        lemmas, groups, products = self.lemmas, self.groups, []
        for law, before, at_each_value, after in steps:
            f = function(at_each_value, groups.w, law.k)
            line = lemmas.instance("mean_by_law", 1, f=f, y=lemmas.vector(before), **self._arguments(law))
            if not lemmas.conclude(line, law.given, by=partial(Dependence(lemmas).refute, law.given)):
                return None
            products.append(rules.Product(ONE, [(groups.mean(before - after), "==")]))
        return lemmas.scope.add(rules.combine(lemmas.scope, products)).formula

    def steps_for(self, atom: Term) -> list[Step]:
        """There are none unless the atom is a mean."""
        term = self.groups.term_of(atom)
        if term is None or self.groups.p in term.free:
            return []
        with suppress(ProofError):
            return self.steps(term)
        return []

    # Entropies.

    def parents(self, law: Law) -> int:
        return self.groups.made_of(law.chance)

    def _inputs(self, law: Law) -> int:
        """Its parents, or the expressions in view through which alone it reads them, as `A[g[X]]` does."""
        chance, found = law.chance, 0
        for variable in reversed(self.groups.variables):
            x = self.groups.value(variable)
            if (
                isinstance(x, Poly)
                and x.atom in list(subterms(chance))
                and self.groups.made_of(x) != variable
            ):
                where = sets.domain_of(x) or sets.domain("range", ZERO, ONE)
                chance, found = replace(chance, x.atoms[0], poly(sets.variable(where))), found | variable
        return found | self.groups.made_of(chance)

    def _entropy_line(self, law: Law, known: int, show: int = 1) -> Line:
        lemmas = self.lemmas
        own = lemmas.vector(substitute(law.chance, {law.k: law.x}))
        return lemmas.instance("entropy_by_law", show, c=lemmas.matrix(known), y=own, **self._arguments(law))

    def entropy(self, law: Law, known: int, show: int = 1) -> Term | None:
        """That of the variable, given a part of `law.given` that has its parents."""
        by = partial(Dependence(self.lemmas).refute, known)
        return concluded(self.lemmas, self._entropy_line(law, known, show), law.given, known, by=by)

    def marginal(self, law: Law) -> Poly | None:
        """The probability that the variable is `law.k`, as a mean of its law."""
        k = sets.variable(law.k.domain)
        steps = self.steps(_is(law.x, k))
        if not steps:
            return None
        chance: Poly = substitute(self.groups.mean(steps[-1].after), {k: sets.value_of(law.k)})
        return chance

    def prove_marginal(self, law: Law, chance: Poly) -> Term | None:
        outer = self.lemmas.pool

        def refute(scope: Scope) -> bool:
            goal = [formula for formula, line in scope.known.items() if line.serial >= scope.start]
            pool = Pool(scope, goal, outer.hypotheses, outer.depth, outer.tick)
            pool.refute = outer.refute
            basics.name_witnesses(pool)
            within = Laws(self.lemmas.within(pool), self.laws)
            for step in (line.step for line in pool.witnesses):
                if isinstance(step, rules.Obtain) and step.witness().domain is law.k.domain:
                    within.follow(within.steps(_is(law.x, step.witness())))
                    # A sum over the tuples that equal a given one is left to the search.
                    is_tuple = law.k.domain.op == "tuples"
                    return scope.contradiction is not None or (is_tuple and pool.refute(scope))
            return False

        stated = logic.every([law.k], logic.compare(self.groups.mean(_is(law.x, law.k)) - chance, "=="))
        return stated if have(self.lemmas.scope, stated, refute) else None

    def _marginal_line(self, law: Law, chance: Poly) -> Line:
        X, r = self.lemmas.listed(law.x), function(chance, law.k)
        return self.lemmas.instance("entropy_of_a_marginal", K=law.k.domain, X=X, r=r)

    def marginal_entropy(self, law: Law, chance: Poly) -> Term | None:
        is_proved = self.prove_marginal(law, chance) is not None
        return concluded(self.lemmas, self._marginal_line(law, chance)) if is_proved else None

    # Bounds.

    def structure(self) -> Iterator[Bound]:
        """A variable has one entropy given its parents, and given all before it."""
        for law in self.laws:
            for known in dict.fromkeys([self.parents(law), law.given, self._inputs(law)]):
                by = partial(Dependence(self.lemmas).refute, known)
                yield from of_instance(self.lemmas, self._entropy_line(law, known), law.given, known, by=by)

    def values(self) -> Iterator[Bound]:
        """The entropies and the means in view, as sums over the laws."""
        shown, present = [], atoms_within(self.lemmas.pool.hypotheses)
        for law in self.laws:
            is_sample = law.chance.atom is not None and law.chance.atom.op == "prod" and self.parents(law)
            if is_sample and not any(v.domain is law.k.domain for atom in present for v in atom.bound):
                continue  # it is known by one draw
            shown.append(rules.instantiation_of(self._entropy_line(law, self.parents(law))).shown)
            if self.parents(law) and (chance := self.marginal(law)) is not None:
                equation = rules.instantiation_of(self._marginal_line(law, chance)).shown
                yield from as_bounds(equation, self.groups, partial(self.marginal_entropy, law, chance))
        formulas = [*self.lemmas.pool.hypotheses, *shown]
        monomials = dict.fromkeys(m for x in formulas if x.op in COMBINABLE for m in x.left.terms)
        yield from self.equations(atoms_within(formulas), list(monomials))

    def equations(self, means: Sequence[Term], monomials: Sequence[Monomial] = ()) -> Iterator[Bound]:
        """Each mean as a sum over the laws, times each factor that it has in these monomials."""
        steps = {atom: own for atom in means if (own := self.steps_for(atom))}
        values = {atom: self.groups.mean(own[-1].after) for atom, own in steps.items()}
        factors = {atom: [ONE, BIT] for atom in steps}
        for product in map(from_monomial, monomials):
            for atom in (x for x in product.atoms if x in steps and min(product.by_power(x)) > 0):
                ((e, c),), x = product.by_power(atom).items(), values[atom]
                factors[atom].append(add_up(c * poly(atom) ** k * x ** (e - 1 - k) for k in range(e)))
                product = c * x**e
        for atom, value in values.items():
            equation = logic.compare(poly(atom) - value, "==")
            dropped = from_monomial((poly(atom) - value).content(signs.is_positive)[1])
            for multiplier in (
                dict.fromkeys(x * dropped for x in factors[atom]) if equation.op == "==" else ()
            ):
                constraint = Constraint(form_of(equation.left * multiplier, self.groups), "==")
                yield Bound(constraint, partial(self.follow, steps[atom]), multiplier)
