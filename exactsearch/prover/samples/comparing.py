"""Three ways to bring a statement about runs to one that No Free Lunch or the logic of a run decides.

Some function is as hard as the average one. One event about two runs implies another. A chance under one
prior is near that under another.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from flint import fmpq

from exactsearch.export.printer import new_names
from exactsearch.kernel.normalize import atoms, logic, sets, signs, sums
from exactsearch.kernel.normalize.logic import compare, indicator
from exactsearch.kernel.normalize.substitution import opened, substitute
from exactsearch.kernel.normalize.terms import Poly, Term, Value, poly
from exactsearch.kernel.proof import rules
from exactsearch.kernel.proof.scope import Conflict, Line, Scope
from exactsearch.prover import oracle, traces
from exactsearch.prover.arithmetic import have
from exactsearch.prover.expectations.estimates import Estimate, places
from exactsearch.prover.expectations.identities import by_arithmetic, own_formulas, within
from exactsearch.prover.expectations.means import means, with_entries
from exactsearch.prover.permuting import runs_in
from exactsearch.prover.pool import Pool, Search, atoms_within, views
from exactsearch.prover.rewriting import (
    Reason,
    citing,
    defining,
    instance_at,
    prove_sign,
    renamed,
    renaming,
    vector,
)
from exactsearch.prover.samples.bounds import ends_of, sample_means, shown_by, suppose_instance
from exactsearch.prover.summing import aligned, thresholds_of, without


class Averaged(NamedTuple):
    """The `supposed` formula says that the `gap` has its sign at each `member` that meets the `guard`."""

    supposed: Term
    member: Term
    guard: Term
    gap: Poly
    relation: str

    def seems_true(self, pool: Pool) -> bool:
        return True

    def refute(self, pool: Pool, search: Search) -> bool:
        """The sum is at least the least term times their number."""
        v, is_in = self.member, indicator(self.guard)
        if self.supposed.op == "all" and self.relation == ">=":  # then there need be no member
            reasons: list[Reason] = [
                partial(instance_at, self.supposed, sets.value_of(v)),
                *map(defining, is_in.atoms),
            ]
            bound = prove_sign(pool, [v], is_in * self.gap, ">=", reasons)
            return bound is not None and search(pool.scope, [bound], [])
        least, is_occupied = -sums.maximum((v,), self.guard, -self.gap), sums.occupied([v], self.guard)
        extremes = [x for x in least.atoms if x.op in ("max", "min") and x.bound[0].domain is v.domain]
        if len(extremes) != 1 or not have(pool.scope, is_occupied, partial(_afresh, search)):
            return False
        known = [self.supposed, is_occupied, compare(least, self.relation)]
        meaning = pool.scope.add(rules.define(extremes[0]))
        tests = [x for x in least.atoms if x.op == "indicator"]
        known += [pool.scope.add(rules.define(x)).formula for x in tests]
        if not have(pool.scope, known[2], partial(self._at_the_least, pool, meaning, known[:2] + known[3:])):
            return False
        bounds = [
            partial(instance_at, x, sets.value_of(v)) for x in oracle.leaves(meaning.formula) if x.op == "all"
        ]
        reasons = [*bounds, *map(defining, [*is_in.atoms, *tests])]
        if (bound := prove_sign(pool, [v], is_in * (self.gap - least), ">=", reasons)) is None:
            return False
        total = compare(sums.summation([v], is_in * self.gap), self.relation)
        is_summed = have(pool.scope, total, lambda inner: by_arithmetic(within(pool, inner), bound, *known))
        return is_summed and search(pool.scope, [total], [])

    def _at_the_least(self, pool: Pool, meaning: Line, known: Sequence[Term], scope: Scope) -> bool:
        attained = [x for x in oracle.leaves(meaning.formula) if x.op == "any" and x in scope.known]
        if self.supposed.op != "all" or not attained:
            return by_arithmetic(within(pool, scope), *known)
        name = next(new_names(self.member.type.kind, scope.names))
        witness = scope.add(rules.obtain(scope, attained[0], name))
        scope.add(rules.instance(self.supposed, sets.value_of(scope.names[name])))
        if not by_arithmetic(within(pool, scope), *known):
            return False
        scope.contradiction = Line(logic.FALSE, Conflict(), (*filter(None, [scope.contradiction]), witness))
        return True


def _afresh(search: Search, scope: Scope) -> bool:
    return search(scope, own_formulas(scope), [])


def averages(pool: Pool) -> Iterator[Averaged]:
    """What holds of the worst function, or of each, holds of their sum."""
    for place in places(pool):
        extreme = place.atom
        if extreme.op == ("min" if place.side > 0 else "max") and len(extreme.bound) == 1:
            (v,), (guard, member) = opened(extreme)
            if _is_about_runs(v, member):
                gap, relation = place.with_value(member), place.supposed.op
                yield Averaged(place.supposed, v, guard, gap, relation)
    for formula in (x for x in pool.goal if x.op == "all"):
        (v,), (body,) = opened(formula)
        cases = logic.members("or", body)
        tests = [x for x in cases if x.op in (">", ">=") and _is_about_runs(v, x.left)]
        if len(tests) == 1:
            guard = logic.both(*(logic.negate(x) for x in cases if x is not tests[0]))
            yield Averaged(formula, v, guard, tests[0].left, tests[0].op)


def _is_about_runs(v: Term, x: Poly) -> bool:
    return v.domain.op != "algorithms" and v in x.free and bool(runs_in(x))


def famines(pool: Pool) -> Iterator[Estimate]:
    """Markov's inequality: few problems give a search a good chance, since its chances have a known sum."""
    for place in (x for x in places(pool) if x.side > 0 and x.atom.op == "sum" and runs_in(x.atom)):
        variables, (term,) = opened(place.atom)
        for switch in (x for x in term.atoms if x.op == "indicator" and x.condition.op in (">", ">=")):
            gap, weight = switch.condition.left, without(term, switch)
            if not signs.sign(weight) or not any(x.op == "sum" and runs_in(x) for x in gap.atoms):
                continue
            for x, q in thresholds_of(gap, variables):
                if signs.sign(q) == signs.POSITIVE:
                    most = weight * x * atoms.inverse(q)
                    prove = partial(
                        prove_sign,
                        variables=variables,
                        term=most - term,
                        relation=">=",
                        reasons=[defining(switch)],
                    )
                    yield Estimate(place, sums.summation(variables, most), prove)


class Implied(NamedTuple):
    """The `supposed` formula says that one `event` is likelier than an `other`, under the same weights."""

    supposed: Term
    variables: tuple[Term, ...]
    weight: Poly
    event: Poly
    other: Poly

    def seems_true(self, pool: Pool) -> bool:
        return True

    def refute(self, pool: Pool, search: Search) -> bool:
        indices, values = renaming(pool.scope, self.variables)
        weight, event, other = (renamed(x, values) for x in (self.weight, self.event, self.other))
        inner = rules.suppose(pool.scope, compare(weight * (other - event), ">="), indices)
        tests = [logic.both(*(atom.condition for atom in x.atoms)) for x in (event, other)]
        if not have(inner, logic.implies(*tests), partial(_afresh, search)):
            return False
        for atom in (*event.atoms, *other.atoms):
            inner.add(rules.define(atom))
        if not by_arithmetic(within(pool, inner)):
            return False
        pool.add(rules.termwise(inner, indices, weight * (other - event), ">="))
        return by_arithmetic(pool, self.supposed)


def implications(pool: Pool) -> Iterator[Implied]:
    """For two functions and one algorithm: the runs agree until a query tells the functions apart."""
    for supposed in (x for x in pool.goal if x.op == ">" and len(x.left.atoms) == 2):
        for a, b in itertools.permutations([x for x in supposed.left.atoms if x.op == "sum"], 2):
            if supposed.left != poly(a) - poly(b) or not runs_in(supposed):
                continue
            variables, bodies = next(aligned([a, b]))
            runs = [run for body in bodies.values() for run in runs_in(body)]
            if b not in bodies or len({run.algorithm for run in runs}) >= len(set(runs)):
                continue
            weight = without(bodies[a], *(x for x in bodies[a].atoms if x.op == "indicator"))
            event, other = (without(bodies[x], *weight.atoms) for x in (a, b))
            is_a_pair = all(x.op == "indicator" for x in other.atoms) and weight * other == bodies[b]
            if is_a_pair and signs.sign(weight):
                yield Implied(supposed, variables, weight, event, other)


def couplings(pool: Pool) -> Iterator[Estimate]:
    """Two functions score alike unless they differ at a query, if the goal has the chance of that."""
    found = [(place, mean) for place in places(pool) if runs_in(place.atom) for mean in means(place.atom)]
    for (place, mean), (_, event) in itertools.permutations(found, 2):
        agree = substitute(event.term, {event.outcome: sets.value_of(mean.outcome)})
        test, runs = agree.atom, [*runs_in(agree), *runs_in(mean.term)]
        if test is None or test.op != "indicator" or test.condition.op != "all" or len(set(runs)) != 2:
            continue
        if len(runs) > 2 or event.p is not mean.p or mean.others or (ends := ends_of(mean.term)) is None:
            continue
        (kept, other), j = runs, sets.variable(test.condition.bound[0].domain)
        f, g = (sets.entry(run.function, sets.entry(kept.order, poly(j))) for run in runs)
        if test.condition in (logic.every([j], compare(gap, "==")) for gap in (f - g, g - f)):
            y, x = traces.measure_of(mean.term, other, j.domain.high)
            givens = {**kept.search, "f": kept.function, "g": other.function, "s": j.domain.high}
            price = (ends[1] - ends[0]) * (1 - agree) * place.side
            value = substitute(x, {y: kept.first_values(j.domain.high)}) + price
            reasons = [citing("same_measure", **givens, x=vector(y, x)), defining(test)]
            gap = mean.weight * (value - mean.term) * place.side
            prove = partial(prove_sign, variables=[mean.outcome], term=gap, relation=">=", reasons=reasons)
            yield Estimate(place, sums.summation([mean.outcome], mean.weight * value), prove)


def changes_of_law(pool: Pool) -> None:
    """Where the goal has the distance of two laws, the means of a bounded term under them are that close."""
    totals = [x for x in atoms_within(pool.goal) if x.op == "sum"]
    if pool.depth > 0 or not any(v.domain.op == "tuples" for x in totals for v in x.bound):
        return
    for distance in (x for x in totals if len(x.bound) == 1):
        (v,), (size,) = opened(distance)
        if size.atom is None or size.atom.op != "abs" or not pool.first_time("change of law", distance):
            continue
        laws = [poly(x) for x in size.atom.argument.atoms if v in x.free]
        laws = [*laws, atoms.inverse(sets.size(v.domain))][:2]
        scores = (x for total in totals if total is not distance for x in _scores(pool, total, v, laws))
        for x in dict.fromkeys(scores) if len(laws) == 2 else ():
            if (ends := ends_of(x)) is None:
                continue
            givens: dict[str, Value] = {"S": v.domain, "x": vector(v, x), "a": ends[0], "b": ends[1]}
            for P, Q in itertools.permutations(vector(v, law) for law in laws):
                suppose_instance(pool, citing("mean_in_total_variation", **givens, P=P, Q=Q))


def other_laws(pool: Pool) -> Iterator[Estimate]:
    """A new draw from another law is taken for one from the sample's, at the price of their distance."""
    sizes = (
        x for x in atoms_within(pool.goal) if x.op == "sum" and [v.domain.op for v in x.bound] == ["range"]
    )
    distances = [x for x in sizes if x.body.atom is not None and x.body.atom.op == "abs"]
    for distance, mean in itertools.product(distances, sample_means(pool) if distances else ()):
        for v in (v for v in mean.others if mean.others == (v,) and v.domain is mean.draws.point.domain):
            own = substitute(mean.draws.chance, {mean.draws.point: poly(v)})
            x = sums.summation(mean.outcomes, mean.weight * mean.x)
            if sums.summation([v], atoms.absolute(own - mean.scale)) == poly(distance) and (
                ends := ends_of(x)
            ):
                P, Q = (vector(v, law) for law in (mean.scale, own)[:: mean.place.side])
                reason = citing(
                    "mean_in_total_variation", S=v.domain, P=P, Q=Q, x=vector(v, x), a=ends[0], b=ends[1]
                )
                price = poly(distance) * (ends[1] - ends[0]) * fmpq(mean.place.side, 2)
                yield Estimate(mean.place, sums.summation([v], own * x) + price, partial(shown_by, reason))


def _scores(pool: Pool, total: Term, v: Term, laws: Sequence[Poly]) -> Iterator[Poly]:
    """The terms in v whose mean under one of the laws this sum is, or whose total it is."""
    for view in (view for view in views(total) if view.domain is v.domain):
        term = view.at(sets.value_of(v))
        weights = [law for law in laws if law.atom is not None and list(term.by_power(law.atom)) == [1]]
        x = term.by_power(weights[0].atoms[0])[1] if weights else term
        if v in x.free and (weights or any(v not in law.free for law in laws)):
            yield x
    for mean in (mean for mean in means(total) if not mean.others and len(mean.columns()) == 1):
        ((X, entry),) = mean.columns().items()
        for q in (law for law in laws if X in law.free and sets.domain_of(entry) is v.domain):
            x = with_entries(mean.term, {entry: sets.value_of(v)})
            givens: dict[str, Value] = {"K": v.domain, "n": sets.size(mean.outcome.domain), "p": mean.p}
            reason = citing("law_on_a_part", **givens, X=X, t=v.domain, q=vector(v, q), x=vector(v, x))
            if suppose_instance(pool, reason):
                yield x
