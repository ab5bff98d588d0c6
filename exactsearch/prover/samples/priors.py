"""A random function or set whose law is only described by assumptions about its probabilities."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from exactsearch.kernel.normalize import atoms, logic, sets, signs, sums
from exactsearch.kernel.normalize.logic import compare, indicator
from exactsearch.kernel.normalize.substitution import opened, substitute
from exactsearch.kernel.normalize.terms import ZERO, Poly, ProofError, Term, Value, poly
from exactsearch.kernel.proof import rules
from exactsearch.kernel.proof.scope import Scope
from exactsearch.prover import traces
from exactsearch.prover.arithmetic import have
from exactsearch.prover.expectations.estimates import Estimate, places
from exactsearch.prover.expectations.identities import Identity, by_arithmetic, within
from exactsearch.prover.expectations.laws import laws
from exactsearch.prover.expectations.means import Mean, means, with_entries
from exactsearch.prover.permuting import Run, runs_in
from exactsearch.prover.pool import Pool, atoms_within, function, subterms
from exactsearch.prover.rewriting import (
    Reason,
    Renaming,
    Rewrite,
    citing,
    instance_at,
    prove_sign,
    restate,
    rewrite_sum,
    vector,
)
from exactsearch.prover.samples.bounds import at_witnesses, ends_of, take_at
from exactsearch.prover.sampling import BITS, needle
from exactsearch.prover.summing import without


def restate_means(pool: Pool) -> None:
    """A mean of a function of one such variable becomes a sum over its values, or loses its algorithm."""
    described = [x for x in pool.hypotheses if x.op == "all" and _is_about_tuples(x)]
    described = [x for x in described if not any(laws([x]))]  # a whole law is for `expectations`
    if any(map(runs_in, pool.goal)):
        described += [x for x in pool.hypotheses if x.op == "==" and _has_bits(x)]
    before = logic.both(*pool.goal).free
    for atom in atoms_within(pool.goal) if described and pool.depth == 0 else ():
        for mean in means(atom) if pool.first_time("prior", atom) else ():
            for identity in _identities(mean, described):
                with suppress(ProofError):
                    if identity.prove(pool, {}):
                        restate(pool, poly(atom), identity.value)
                        break
    _by_stated_chances(pool)
    gone = {X for X in before - logic.both(*pool.goal).free if X.domain.op == "functions"}
    if used := [x for x in described if x not in pool.goal and not gone.isdisjoint(x.free)]:
        pool.set_aside(*used)


def _is_about_tuples(formula: Term) -> bool:
    """Whether it may give the chance of each of some tuples or sets, or of the needle at each place."""
    if formula.bound[0].type.kind != "int":
        return True
    return formula.condition.op == "==" and _has_bits(formula)


def _has_bits(formula: Term) -> bool:
    rows = (X.domain.codomain for X in formula.free if X.domain.op == "functions")
    return any(x.op == "tuples" and x.points is BITS for x in rows)


def inhabited_classes(pool: Pool) -> None:
    """A class has a member, if a variable lies in it at each outcome."""
    for formula in (x for x in pool.hypotheses if x.op == "all" and x.condition.op == "in"):
        (w,), test = formula.bound, formula.condition
        if (
            w.domain.op == "range"
            and test.collection.op == "var"
            and sets.size(test.collection).atom in pool.original
        ):
            first, (k, is_member) = w.domain.low, sets.member(test.collection)
            pool.add(rules.instance(formula, first))
            x = function(indicator(is_member), k)
            pool.fact("single_term", S=k.domain, x=x, i=substitute(test.member, {w: first}))


def _identities(mean: Mean, described: Sequence[Term]) -> Iterator[Identity]:
    columns = [(X, x) for X, x in mean.columns().items() if X.domain.op == "functions"]
    if len(columns) != 1 or any({mean.p, mean.outcome} <= x.free for x in mean.term.atoms):
        return
    ((X, entry),) = columns
    values = sets.domain_of(entry)
    if values is None or values.op not in sets.FINITE or values.op == "range":
        return
    k = sets.variable(values)
    term = with_entries(mean.term, {entry: k})
    about = [x for x in described if {X, mean.p} <= x.free]
    about = [x for x in about if x.op == "all"]
    for formula in about:
        if identity := _by_a_part(mean, X, k, term, formula) or _by_needles(mean, X, k, term, formula):
            yield identity
    yield from _by_a_sure_needle(mean, X, k, term, described) if runs_in(term) else ()
    for run in runs_in(term) if about else ():
        if run.function is k and run.is_on_all_functions:
            with suppress(ProofError):  # the term may depend on more than the trace
                yield _in_a_fixed_order(mean, X, run, term, about)


def _by_a_part(mean: Mean, X: Term, k: Term, term: Poly, formula: Term) -> Identity | None:
    """If the formula gives the chances of some values, those may be all that can occur."""
    if formula.bound[0].domain is not k.domain:
        return None
    cases = logic.members("or", substitute(formula.condition, {formula.bound[0]: k}))
    equations = [x for x in cases if mean.p in x.free]
    if [x.op for x in equations] != ["=="] or len(cases) == 1:
        return None
    if (found := _stated_chance(equations[0], mean.p)) is None:
        return None
    q, is_known = found[1], logic.both(*(logic.negate(x) for x in cases if x not in equations))
    givens: dict[str, Value] = {"K": k.domain, "n": sets.size(mean.outcome.domain), "p": mean.p, "X": X}
    t = sets.set_from([sets.Piece((k,), is_known, k)])
    reason = citing("law_on_a_part", **givens, t=t, q=vector(k, q), x=vector(k, term))
    after = sums.summation([k], indicator(is_known) * q * term)
    return Identity(mean.others, mean.value, after, partial(_by_the_lemma, reason, None))


def _by_needles(mean: Mean, F: Term, f: Term, term: Poly, formula: Term) -> Identity | None:
    """The same where it gives the chance of the needle at each place."""
    (i,), (test,) = opened(formula)
    if f.domain.op != "tuples" or f.domain.points is not BITS or i.domain is not sets.indices(f):
        return None
    if test.op != "==" or (found := _stated_chance(test, mean.p)) is None:
        return None
    givens: dict[str, Value] = {"n": f.domain.length, "outcomes": sets.size(mean.outcome.domain), "p": mean.p}
    q = vector(i, found[1])
    reason = citing("law_of_a_needle", **givens, F=F, q=q, x=vector(f, term))
    after = sums.summation([i], found[1] * substitute(term, {f: needle(f, i)}))
    return Identity(mean.others, mean.value, after, partial(_by_the_lemma, reason, None))


def _by_a_sure_needle(mean: Mean, F: Term, f: Term, term: Poly, about: Sequence[Term]) -> Iterator[Identity]:
    """Or where it only says that there is just one needle."""
    if f.domain.op != "tuples" or f.domain.points is not BITS:
        return
    i, w = sets.variable(sets.indices(f)), mean.outcome
    bit = sets.entry(sets.entry(F, poly(w)), poly(i))
    is_single = compare(sums.summation([i], bit) - 1, "==")
    is_sure = compare(sums.summation([w], mean.weight * indicator(is_single)) - 1, "==")
    if is_sure in about or logic.every([w], is_single) in about:
        givens: dict[str, Value] = {"n": f.domain.length, "outcomes": sets.size(w.domain), "p": mean.p}
        reason = citing("law_of_a_sure_needle", **givens, F=F, x=vector(f, term))
        after = sums.summation(
            [i, w], mean.weight * indicator(compare(bit - 1, "==")) * substitute(term, {f: needle(f, i)})
        )
        yield Identity(mean.others, mean.value, after, partial(_by_the_lemma, reason, None))


class Part(NamedTuple):
    """A sum is that of `rest * chance` over the `others`. A hypothesis, with this `slope` in the chance,
    compares it with the `value`.
    """

    others: tuple[Term, ...]
    rest: Poly
    chance: Poly
    slope: Poly
    value: Poly
    reason: Reason


def _stated_parts(pool: Pool, atom: Term, relation: str) -> Iterator[Part]:
    """What is assumed of a chance at each point holds at a query that does not depend on that outcome."""
    stated = [x for x in pool.hypotheses if x.op == "all" and x.condition.op == relation]
    for formula, mean in itertools.product(stated, means(atom) if stated else ()):
        rest = without(mean.term, *(x for x in mean.term.atoms if mean.outcome in x.free))
        chance = sums.summation([mean.outcome], mean.weight * without(mean.term, *rest.atoms))
        inner = (x for x in subterms(chance) if x.op in ("var", "entry") and x.free <= chance.free)
        for point in dict.fromkeys(x for x in inner if sets.domain_of(x) is formula.bound[0].domain):
            test = substitute(formula.condition, {formula.bound[0]: sets.value_of(point)})
            found = _stated_chance(test, mean.p) if test.op == relation else None
            if found is not None and found[0] is chance.atom:
                reason = partial(instance_at, formula, sets.value_of(point))
                yield Part(mean.others, rest, chance, test.left.by_power(found[0])[1], found[1], reason)


def _by_stated_chances(pool: Pool) -> None:
    for atom in (x for x in atoms_within(pool.goal) if pool.depth == 0 and runs_in(x)):
        for part in itertools.islice(_stated_parts(pool, atom, "=="), 1):
            after = Rewrite(part.rest * part.value, [part.reason])
            rewrite_sum(pool, part.others, part.rest * part.chance, after)


def at_queries(pool: Pool) -> Iterator[Estimate]:
    for place in (place for place in places(pool) if runs_in(place.atom)):
        for part in _stated_parts(pool, place.atom, ">="):
            if signs.sign(part.rest) and signs.sign(-part.slope * place.side):
                gap = part.rest * (part.value - part.chance) * place.side
                prove = partial(
                    prove_sign, variables=part.others, term=gap, relation=">=", reasons=[part.reason]
                )
                yield Estimate(place, sums.summation(part.others, part.rest * part.value), prove)


def _stated_chance(test: Term, p: Term) -> tuple[Term, Poly] | None:
    """The one probability in a comparison, and the value at which the two sides are equal."""
    chances = [x for x in test.left.atoms if p in x.free]
    rows = test.left.by_power(chances[0]) if len(chances) == 1 and len(list(means(chances[0]))) == 1 else {}
    return (chances[0], -rows[0] * atoms.inverse(rows[1])) if set(rows) == {0, 1} else None


def estimates(pool: Pool) -> Iterator[Estimate]:
    """A bound on the chance of each value gives one on the mean of a function that is never negative."""
    yield from _by_bounded_entries(pool)
    bounds = [x for x in pool.hypotheses if x.op == "all" and x.condition.op == ">=" and _is_about_tuples(x)]
    for place, formula in itertools.product(places(pool) if bounds else (), bounds):
        (k,), (test,) = opened(formula)
        for mean in (mean for mean in means(place.atom) if len(mean.columns()) == 1):
            ((X, entry),), found = mean.columns().items(), _stated_chance(test, mean.p)
            if found is None or X not in formula.free or sets.domain_of(entry) is not k.domain:
                continue
            chance, q = found
            x = with_entries(mean.term, {entry: k})
            is_loose = signs.sign(-test.left.by_power(chance)[1] * place.side)
            if (level := _level(x, bool(is_loose))) is not None:
                prove = partial(_by_each_value, mean, X, k, x, q, level, place.side, formula)
                yield Estimate(place, _bounded_mean(mean.others, k, x, q, level), prove)


def _level(x: Poly, is_loose: bool) -> Poly | None:
    """The end of its range from which a term is measured. From the top, an event becomes its opposite."""
    if is_loose:
        return ZERO if signs.sign(x) else None
    return None if (ends := ends_of(x)) is None else ends[1]


def _bounded_mean(others: Sequence[Term], k: Term, x: Poly, q: Poly, level: Poly) -> Poly:
    return sums.summation(others, level + sums.summation([k], q * (x - level)))


def _by_bounded_entries(pool: Pool) -> Iterator[Estimate]:
    """The same where the law of a function is a given vector, whose extremes may be in view."""
    for place in (place for place in places(pool) if place.atom.op == "sum" and runs_in(place.atom)):
        for mean in (mean for mean in means(place.atom) if mean.outcome.domain.op == "tuples"):
            k, x = mean.outcome, mean.term
            for q, side, reason in _bounds_on_entries(pool, k, mean.weight):
                if (level := _level(x, side == place.side)) is not None:
                    gap = (q - mean.weight) * (x - level) * place.side
                    prove = partial(
                        prove_sign, variables=[*mean.others, k], term=gap, relation=">=", reasons=[reason]
                    )
                    yield Estimate(place, _bounded_mean(mean.others, k, x, q, level), prove)


def _bounds_on_entries(pool: Pool, k: Term, entry: Poly) -> Iterator[tuple[Poly, int, Reason]]:
    """Each bound, with 1 if it is from above and -1 if from below."""
    for side in (1, -1):
        extreme = sums.maximum((k,), logic.TRUE, entry * side) * side
        if not set(extreme.atoms).isdisjoint(atoms_within(pool.hypotheses)):
            yield extreme, side, citing("best_member", S=k.domain, x=vector(k, entry * side), i=k)
    for formula in (x for x in pool.hypotheses if x.op == "all" and x.bound[0].domain is k.domain):
        test = substitute(formula.condition, {formula.bound[0]: k})
        rows = test.left.by_power(entry.atoms[0]) if test.op == ">=" else {}
        for side in (side for side in (1, -1) if set(rows) == {0, 1} and signs.sign(-rows[1] * side)):
            yield -rows[0] * atoms.inverse(rows[1]), side, partial(instance_at, formula, k)


def _by_each_value(
    mean: Mean, X: Term, k: Term, x: Poly, q: Poly, level: Poly, side: int, formula: Term, pool: Pool
) -> Term | None:
    entry = sets.entry(X, sets.value_of(mean.outcome))
    chance = sums.summation([mean.outcome], mean.weight * indicator(sets.equal(entry, k)))
    givens: dict[str, Value] = {"K": k.domain, "n": sets.size(mean.outcome.domain), "p": mean.p, "X": X}
    reason = citing("law_on_a_part", **givens, t=k.domain, q=vector(k, chance), x=vector(k, x - level))
    after = level + sums.summation([k], chance * (x - level))
    by_values = Identity(mean.others, mean.value, after, partial(_by_the_lemma, reason, None))
    if not by_values.prove(pool, {}):
        return None
    gap = (x - level) * (q - chance) * side
    if (bound := prove_sign(pool, [*mean.others, k], gap, ">=", [partial(instance_at, formula, k)])) is None:
        return None
    pool.set_aside(formula)
    own = sums.summation(mean.others, mean.value)
    known = [compare(own - by_values.value, "=="), bound]
    whole = compare((_bounded_mean(mean.others, k, x, q, level) - own) * side, ">=")
    return (
        whole if have(pool.scope, whole, lambda inner: by_arithmetic(within(pool, inner), *known)) else None
    )


def _in_a_fixed_order(mean: Mean, F: Term, run: Run, term: Poly, about: Sequence[Term]) -> Identity:
    """No Free Lunch, if the assumptions make a function as likely as each rearrangement of it."""
    y, measure = traces.measure_of(term, run)
    givens: dict[str, Value] = {"outcomes": sets.size(mean.outcome.domain), "p": mean.p, "F": F}
    reason = citing("igel_toussaint", **run.search, **givens, x=vector(y, measure))
    at_outcome = substitute(measure, {y: sets.entry(F, sets.value_of(mean.outcome))})
    after = sums.summation([mean.outcome], mean.weight * at_outcome)
    return Identity(mean.others, mean.value, after, partial(_by_the_lemma, reason, (run, about)))


def _by_the_lemma(
    reason: Reason, symmetry: tuple[Run, Sequence[Term]] | None, pool: Pool, _: Poly, values: Renaming
) -> bool:
    line = reason(values)
    by = pool.refute if symmetry is None else partial(_is_as_likely, pool, *symmetry, values)
    if not all(have(pool.scope, x, by) for x in logic.members("and", rules.instantiation_of(line).premise)):
        return False
    pool.scope.add(line)
    return bool(pool.scope.contradiction) or by_arithmetic(pool) or pool.refute(pool.scope)


def _is_as_likely(pool: Pool, run: Run, about: Sequence[Term], values: Renaming, scope: Scope) -> bool:
    """The assumptions are taken at the function, and then at its trace or at the order of the queries."""

    def take(own: Pool, witnesses: Sequence[Term]) -> None:
        for f in witnesses[:1]:
            at_f = Run(substitute(run.order, {**values, run.function: f}))
            scope.add(at_f.is_permutation({}))
            for formula, points in itertools.product(
                about, ([f, at_f.order], [at_f.order, f], [f, at_f.trace])
            ):
                take_at(scope, formula, points)

    return at_witnesses(pool, scope, take)
