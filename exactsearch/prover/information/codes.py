"""Gibbs' inequality: an entropy is at most the mean length of any code, whatever the lengths are called."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from exactsearch.export.entropies import split
from exactsearch.kernel.normalize import atoms, logic, sets, signs, sums
from exactsearch.kernel.normalize.substitution import opened, substitute
from exactsearch.kernel.normalize.terms import (
    ONE,
    ZERO,
    Poly,
    ProofError,
    Term,
    Value,
    from_monomial,
    poly,
    rank,
)
from exactsearch.kernel.proof import rules
from exactsearch.kernel.proof.scope import Line, Scope
from exactsearch.prover.information import searching, surely
from exactsearch.prover.information.alphabets import alphabet, is_bit
from exactsearch.prover.information.bounds import Bound, of_instance
from exactsearch.prover.information.dependence import Dependence
from exactsearch.prover.information.laws import Laws
from exactsearch.prover.information.lemmas import Lemmas
from exactsearch.prover.information.surely import as_mean, exponential
from exactsearch.prover.pool import atoms_within, function, replace, subterms


def bounds(laws: Laws) -> Iterator[Bound]:
    """Each variable in a weight is coded, given the others."""
    lemmas, groups = laws.lemmas, laws.groups
    present = atoms_within(lemmas.pool.hypotheses)
    candidates = [*_by_references(laws), *_by_decoders(laws), *_by_kraft_sums(lemmas), *_by_lengths(lemmas)]
    candidates += _by_greatest_sums(lemmas)
    for y, allowed in dict(candidates).items():
        for x in groups.columns(y):
            values = alphabet(x, groups.w)
            if values is None or groups.w not in y.free:
                continue
            k = sets.variable(values)
            weight = replace(y, x.atoms[0] if isinstance(x, Poly) else x, sets.value_of(k))
            given, total = groups.made_of(weight), sums.summation([k], weight)
            is_in_view = not given and set(atoms.ln(total).atoms) <= set(present)
            q, X, b = function(weight, groups.w, k), lemmas.listed(x), lemmas.matrix(given)
            for Z in [total] if is_in_view else dict.fromkeys([ONE, allowed]):
                if searching.seems_true(lemmas, Z - total) is False:
                    continue
                line = lemmas.instance(
                    "cross_entropy_bound", K=values, X=X, b=b, q=q, y=lemmas.vector(y), Z=Z
                )
                by = partial(searching.briefly, partial(_refute_premise, laws, given))
                yield from of_instance(lemmas, line, given, by=by)
                yield from laws.equations([z for z in groups.mean(atoms.ln(y)).atoms if z not in present])


def _refute_premise(laws: Laws, given: int, scope: Scope) -> bool:
    """A weight may be positive only because the value that is drawn has a positive chance."""
    lemmas, supposed = laws.lemmas, scope.supposed[-1].formula
    operations = [x.op for x in subterms(supposed)]
    if (
        laws.groups.p in supposed.free and (laws.laws or operations.count("any") == 1)
    ) or "max" in operations:
        return surely.refute(laws, scope)
    return Dependence(lemmas).refute(given, scope)


def _by_references(laws: Laws) -> Iterator[tuple[Poly, Poly]]:
    """The distributions that a variable's law is compared with. For the output of a channel whose rows are
    compared with each other, one row.
    """
    groups, hypotheses = laws.groups, laws.lemmas.pool.hypotheses
    inner = (x for formula in hypotheses for x in subterms(formula) if x.op in ("ln", "inverse"))
    general = [x for x in hypotheses if x.op == "all" and groups.p not in x.free and x.condition.op != "=="]
    tables = sorted(
        {v for x in [*inner, *general] for v in x.free if v.domain.op == "dist"} - {groups.p}, key=rank
    )
    for x in groups.columns(logic.both(*hypotheses)):
        yield from ((sets.entry(Q, x), ONE) for Q in tables if Q.domain.points is sets.domain_of(x))
    constrained = {v for x in hypotheses if x.op == "all" and groups.p not in x.free for v in x.free}
    for law in (law for law in laws.laws if all(Q.domain.points is not law.k.domain for Q in tables)):
        entry = law.chance.atom
        if entry is not None and entry.op == "entry" and entry.vector.op == "entry":
            channel = entry.vector.vector
            if channel in constrained and sets.indices(channel).op == "range":
                yield sets.entry(sets.entry(channel, sets.indices(channel).low), law.x), ONE


def forecasts(lemmas: Lemmas) -> Iterator[Bound]:
    """A mean of the log of a forecast of a bit, where the bit chooses between it and its complement."""
    groups = lemmas.groups
    for term in filter(None, map(groups.term_of, atoms_within(lemmas.pool.hypotheses))):
        logs = [x for x in term.atoms if x.op == "ln" and groups.p not in x.free]
        if len(logs) != 1 or len(logs[0].argument.terms) != 1:
            continue
        q, hit = logs[0].argument, term.by_power(logs[0]).get(1, ZERO)
        given, bits = groups.made_of(q), list(groups.columns(hit))
        if len(bits) == 1 and is_bit(bits[0], groups.w):
            vectors = {"hit": lemmas.vector(hit), "q": lemmas.vector(q), "b": lemmas.matrix(given)}
            line = lemmas.instance("log_loss", 1, X=lemmas.listed(bits[0]), **vectors)
            by = partial(searching.briefly, partial(Dependence(lemmas).refute, given))
            yield from of_instance(lemmas, line, given, by=by)


def _by_decoders(laws: Laws) -> Iterator[tuple[Poly, Poly]]:
    """The chance that a given law has for a variable, if its log has a mean in view or it is compared."""
    own = {substitute(law.chance, {law.k: law.x}) for law in laws.laws}
    for term in filter(None, map(laws.groups.term_of, atoms_within(laws.lemmas.pool.hypotheses))):
        inner = term.atom.argument.atoms if term.atom is not None and term.atom.op == "ln" else []
        tests = (x.condition for x in term.atoms if x.op == "indicator" and x.condition.op in (">", ">="))
        for entry in (x for x in [*inner, *atoms_within(tests)] if x.op == "entry" and poly(x) not in own):
            if (row := sets.domain_of(entry.vector)) is not None and row.op == "dist":
                yield poly(entry), ONE


def geometric(lemmas: Lemmas) -> Iterator[Bound]:
    """The most entropy that a count can have, by its mean or by a bound m on that if ln(1 + m) is in view."""
    for line in _by_own_mean(lemmas):
        yield from of_instance(lemmas, line)
    logs = [atom for atom in atoms_within(lemmas.pool.hypotheses) if atom.op == "ln"]
    for m in (log.argument for log in logs if atoms.ln(log.argument + 1).atom in logs):
        for count, N in _counts(lemmas):
            yield from of_instance(
                lemmas, lemmas.instance("entropy_by_mean", N=N, X=lemmas.listed(count), m=m)
            )


def state_counts(lemmas: Lemmas) -> None:
    """For a goal that is not linear in the entropy."""
    with suppress(ProofError):
        for line in _by_own_mean(lemmas):
            lemmas.pool.offer_instance(line)


def _by_own_mean(lemmas: Lemmas) -> Iterator[Line]:
    """The bounds on the entropy of a count by its own mean, in the forms that textbooks give."""
    for count, N in _counts(lemmas):
        for show in range(1, len(rules.fact("entropy_of_a_count").shows) + 1):
            yield lemmas.instance("entropy_of_a_count", show, N=N, X=lemmas.listed(count))


def _counts(lemmas: Lemmas) -> Iterator[tuple[Poly, Poly]]:
    """The integer variables whose means are in view, as counted from 0, each with a bound on it."""
    groups, present = lemmas.groups, atoms_within(lemmas.pool.hypotheses)
    for x in map(groups.value, groups.variables):
        if isinstance(x, Poly) and signs.is_whole(x) and groups.mean(x).atom in present:
            count = x - 1 if signs.sign(x) == signs.POSITIVE else x
            values = alphabet(count, groups.w)
            is_range = values is not None and values.op == "range"
            yield count, values.high if values and is_range else sums.summation([groups.w], x) + 1


def excesses(lemmas: Lemmas, side: int) -> Iterator[Poly]:
    """What a supposed comparison adds to its entropies, in units of the greatest on this side."""
    for formula in (x for x in lemmas.pool.hypotheses if x.op in (">", ">=")):
        forms, rest = split(formula.left, lemmas.groups)
        if len(forms) == 1:
            ((cofactor, form),) = forms.items()
            unit = max(c * side for c in form.values())
            if signs.monomial_sign(cofactor) == signs.POSITIVE and unit > 0:
                yield Poly(rest.items()) * atoms.inverse(from_monomial(cofactor, unit))


def _by_lengths(lemmas: Lemmas) -> Iterator[tuple[Poly, Poly]]:
    """The weights exp(-length), where an entropy is supposed to exceed a mean length; and the most that
    they may add up to, if that is to be impossible.
    """
    for excess in excesses(lemmas, 1):
        log, fixed = as_mean(excess, lemmas.groups)
        if log.terms and not any(x.op == "floor" for x in log.atoms):
            has_sums = any(x.bound for x in subterms(fixed))
            yield exponential(log), ONE if has_sums else exponential(-fixed)


def _by_kraft_sums(lemmas: Lemmas) -> Iterator[tuple[Poly, Poly]]:
    """The terms of a sum over a variable's values, at that variable, if they are exponentials or the sum
    stands in a log.
    """
    present = atoms_within(lemmas.pool.hypotheses)
    for total in (
        x for x in present if x.op == "sum" and len(x.bound) == 1 and lemmas.groups.p not in x.free
    ):
        if _is_exponential(total) or atoms.ln(poly(total)).atom in present:
            (k,), (term,) = opened(total)
            for x in _variables_in(lemmas, k.domain):
                yield substitute(term, {k: x}), ONE


def _by_greatest_sums(lemmas: Lemmas) -> Iterator[tuple[Poly, Poly]]:
    """The same for the greatest of a family of sums, in a log. A second variable chooses one of them."""
    logs = (x.argument.atom for x in atoms_within(lemmas.pool.hypotheses) if x.op == "ln")
    for most in (x for x in logs if x is not None and x.op == "max" and lemmas.groups.p not in x.free):
        (j, *others), parts = opened(most)
        total = next((x.atom for x in parts if isinstance(x, Poly)), None)
        if others or total is None or total.op != "sum" or len(total.bound) != 1:
            continue
        (k,), (term,) = opened(total)
        for x, y in itertools.product(_variables_in(lemmas, k.domain), _variables_in(lemmas, j.domain)):
            if x != y:
                yield substitute(term, {k: x, j: y}), poly(most)


def _is_exponential(total: Term) -> bool:
    return signs.sign(total.body) == signs.POSITIVE and any(x.op == "exp" for x in subterms(total.body))


def _variables_in(lemmas: Lemmas, values: Term) -> Iterator[Value]:
    groups = lemmas.groups
    for variable in groups.variables:
        x = groups.value(variable)
        if x is not None and sets.domain_of(x) is values:
            yield x
