"""Sums over tuples whose term has the greatest or the least of some integers, as the best value found is.

That it is beyond a threshold says something of all the entries, and such tests can be counted.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from exactsearch.kernel.normalize import logic, sets, signs, sums
from exactsearch.kernel.normalize.logic import FALSE, TRUE, compare, indicator
from exactsearch.kernel.normalize.substitution import opened, substitute
from exactsearch.kernel.normalize.terms import ZERO, Poly, Term, poly
from exactsearch.prover import simplifying
from exactsearch.prover.permuting import runs_in
from exactsearch.prover.pool import Pool, replace, subterms
from exactsearch.prover.rewriting import Rewrite, citing, defining, rewrite_factor, rewrite_sum
from exactsearch.prover.summing import without


def restate_sums(pool: Pool) -> None:
    simplifying.repeat(pool, [_first_hit], _may_have_a_hitting_time)
    simplifying.repeat(pool, [at_one_value], _applies)


def by_thresholds(pool: Pool) -> None:
    simplifying.repeat(pool, [_by_thresholds], _applies)


def _applies(atom: Term) -> bool:
    is_over_tuples = atom.op == "sum" and any(v.domain.op == "tuples" for v in atom.bound)
    return is_over_tuples and any(x.op in ("max", "min") for x in subterms(atom)) and not runs_in(atom)


def _may_have_a_hitting_time(atom: Term) -> bool:
    has_minimum = atom.op == "sum" and any(x.op == "min" for x in atom.body.atoms)
    return has_minimum and (_applies(atom) or bool(runs_in(atom)))


def _extremes(variables: Sequence[Term], p: Poly) -> Iterator[Term]:
    tuples = variables if runs_in(p) else [v for v in variables if v.domain.op == "tuples"]
    for atom in p.atoms:
        if atom.op in ("max", "min") and signs.is_whole(atom.body) and not atom.free.isdisjoint(tuples):
            yield atom


def at_one_value(pool: Pool, variables: Sequence[Term], term: Poly) -> bool:
    """An integer is 0 if it is at least 0, but not at least 1."""
    for switch in (a for a in term.atoms if a.op == "indicator" and a.condition.op in ("==", "!=")):
        gap = switch.condition.left
        if signs.is_whole(gap) and len(list(_extremes(variables, gap))) == 1:
            (extreme,) = _extremes(variables, gap)
            tests = [compare(gap - step, ">=") for step in (0, 1)]
            settled = [_at_each_member(extreme, test) for test in tests]
            is_zero = indicator(settled[0]) - indicator(settled[1])
            value = is_zero if switch.condition.op == "==" else 1 - is_zero
            reasons = list(map(defining, [switch, *is_zero.atoms]))
            reasons += [defining(extreme)] if settled != tests else []
            return rewrite_sum(pool, variables, term, Rewrite(without(term, switch) * value, reasons))
    return False


def _at_each_member(extreme: Term, test: Term) -> Term:
    """A test of an extreme is settled if it is so at each member, as that a bit is at most 1 is."""
    _, (guard, body) = opened(extreme)
    each: Term = replace(test, extreme, body)
    return each if guard is TRUE and each in (TRUE, FALSE) else test


def _by_thresholds(pool: Pool, variables: Sequence[Term], term: Poly) -> bool:
    """An integer that is not negative is the number of the thresholds 0, 1, 2, ... that it passes."""
    for extreme in _extremes(variables, term):
        indices, (guard, body) = opened(extreme)
        values = sets.domain_of(body)
        if guard is not TRUE or list(term.by_power(extreme)) != [1] or values is None:
            continue
        if values.op != "range" or values.low != ZERO or not values.free.isdisjoint([*variables, *indices]):
            continue
        v = sets.variable(values)
        passed = sums.summation([v], indicator(logic.compare(poly(extreme) - poly(v), ">")))
        reasons = [
            citing("thresholds_passed", low=ZERO, high=values.high, x=poly(extreme)),
            defining(extreme),
        ]
        return rewrite_sum(pool, variables, term, Rewrite(without(term, extreme) * passed, reasons))
    return False


def _first_hit(pool: Pool, variables: Sequence[Term], term: Poly) -> bool:
    """The least index that passes a test is the number of starts in which none does."""
    for extreme in (x for x in term.atoms if x.op == "min" and len(x.bound) == 1):
        (k,), (is_hit, body) = opened(extreme)
        if body != poly(k) or k.domain.op != "range" or k.domain.low != ZERO:
            continue
        n, v, hits = k.domain.high, sets.variable(k.domain), sets.set_from([sets.Piece((k,), is_hit, body)])
        j = sets.variable(sets.domain("range", ZERO, poly(v) + 1))
        is_early = logic.every([j], logic.negate(substitute(is_hit, {k: poly(j)})))
        place = sums.summation([v], indicator(is_early))
        step = Rewrite(place, [citing("first_hit", n=n, t=hits)])
        return rewrite_factor(pool, variables, term, extreme, step, sums.occupied([k], is_hit))
    return False
