"""An event about a sample in a plainer form, or as a union of events whose chances are known."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from exactsearch.kernel.normalize import logic, sets, signs, sums
from exactsearch.kernel.normalize.logic import FALSE, TRUE, compare, indicator
from exactsearch.kernel.normalize.substitution import opened, substitute
from exactsearch.kernel.normalize.terms import ZERO, Poly, Term, add_up, poly
from exactsearch.prover import simplifying
from exactsearch.prover.coordinates import marks_in
from exactsearch.prover.expectations.estimates import Estimate
from exactsearch.prover.permuting import is_one_to_one, may_permute, runs_in
from exactsearch.prover.pool import Pool, replace, subterms
from exactsearch.prover.rewriting import (
    Reason,
    Rewrite,
    citing,
    defining,
    follows,
    prove_sign,
    rewrite_sum,
)
from exactsearch.prover.samples.bounds import SampleMean, sample_means


def restate_sums(pool: Pool) -> None:
    simplifying.repeat(pool, [_without_itself, _with_a_repeat, _by_the_first], _is_over_tuples)


def _is_over_tuples(atom: Term) -> bool:
    return atom.op == "sum" and any(v.domain.op == "tuples" for v in atom.bound)


def _without_itself(pool: Pool, variables: Sequence[Term], term: Poly) -> bool:
    """An entry that is compared with all up to itself need only be compared with those before it."""
    for switch in (x for x in term.atoms if x.op == "indicator" and x.condition.op == "all"):
        (j,), (test,) = opened(switch.condition)
        if j.domain.op != "range" or j.domain.low != ZERO or not signs.sign(last := j.domain.high - 1):
            continue
        at_last, k = substitute(test, {j: last}), sets.variable(sets.domain("range", ZERO, last))
        if at_last in (TRUE, FALSE) and test.op in logic.RELATIONS:
            plain = indicator(logic.both(at_last, logic.every([k], substitute(test, {j: poly(k)}))))
            reason = citing("last_test", n=last, t=sets.set_from([sets.Piece((j,), test, poly(j))]))
            reasons = [reason, *map(defining, [switch, *plain.atoms])]
            return rewrite_sum(pool, variables, term, Rewrite(replace(term, switch, plain), reasons))
    return False


def _with_a_repeat(pool: Pool, variables: Sequence[Term], term: Poly) -> bool:
    """A sample has fewer values than draws just if one draw repeats an earlier one."""
    tests = [x for x in term.atoms if x.op == "indicator" and x.condition.op in logic.RELATIONS]
    tests = [x for x in tests if any(atom.op == "sum" for atom in x.condition.left.atoms)]
    for y in (y for y in variables if tests and y.domain.op == "tuples" and y.domain.points.op == "range"):
        m, s, v = y.domain.points.high, y.domain.length, sets.variable(y.domain.points)
        k = sets.variable(sets.indices(y))
        j, draw = sets.variable(sets.domain("range", ZERO, poly(k))), sets.entry(y, poly(k))
        absent = sums.summation([v], indicator(logic.every([k], compare(draw - poly(v), "!="))))
        distinct = indicator(logic.every([k, j], compare(sets.entry(y, poly(j)) - draw, "!=")))
        for switch in (x for x in tests if absent.atom in x.condition.left.atoms):
            if term == poly(switch) and switch.condition.op == "==" and follows(pool, compare(m - s, ">=")):
                continue  # these can be counted exactly
            fewest, more = (replace(poly(switch), absent.atoms[0], m - s + extra) for extra in (0, 1))
            if fewest != more and not fewest.atoms and not more.atoms:
                plain = replace(term, switch, more + (fewest - more) * distinct)
                reasons = [
                    citing("values_left_out", m=m, s=s, y=y),
                    *map(defining, [switch, *distinct.atoms]),
                ]
                return rewrite_sum(pool, variables, term, Rewrite(plain, reasons))
    return False


def _by_the_first(pool: Pool, variables: Sequence[Term], term: Poly) -> bool:
    """That the first draw of some kind has a property is a union of events that exclude each other."""
    for switch in (x for x in term.atoms if x.op == "indicator" and x.condition.op == "all"):
        (i,), (fails,) = opened(switch.condition)
        if i.domain.op == "range" and any(
            _is_first(X, i, fails) for X in variables if X.domain.op == "tuples"
        ):
            t = sets.set_from([sets.Piece((i,), logic.negate(fails), poly(i))])
            reasons = [citing(name, S=i.domain, t=t) for name in ("at_most_one", "none_counted")]
            plain = replace(term, switch, 1 - sets.size(t))
            return rewrite_sum(pool, variables, term, Rewrite(plain, [*reasons, defining(switch)]))
    return False


def _is_first(X: Term, i: Term, fails: Term) -> bool:
    """Whether the draw at i fails by a test of its own, or because some earlier draw passes one."""
    earlier = [x for x in logic.members("or", fails) if x.op == "any"]
    if len(earlier) != 1 or earlier[0].bound[0].domain is not sets.domain("range", i.domain.low, poly(i)):
        return False
    return not marks_in(X, indicator(earlier[0])) and len(marks_in(X, indicator(fails))) == 1


def unions(pool: Pool) -> Iterator[Estimate]:
    """Where draws are compared with each other, an event is bounded by the ways in which it can fail."""
    for mean in (mean for mean in sample_means(pool) if mean.is_chance and mean.place.side < 0):
        if len(runs_in(mean.x)) != 1 and (found := _by_parts(mean) or _by_members(mean)) is not None:
            variables, weight = [*mean.others, *mean.outcomes], mean.scale * mean.weight
            excess = weight * (mean.x - found.value)
            prove = partial(
                prove_sign, variables=variables, term=excess, relation=">=", reasons=found.reasons
            )
            yield Estimate(mean.place, sums.summation(variables, weight * found.value), prove)


def _by_parts(mean: SampleMean) -> Rewrite | None:
    """Several things are said of the rank of one draw, or each of several deviations is small."""
    tests, X = mean.x.atoms, mean.draws.X
    is_of_all = all(any(x.bound and X in x.free for x in subterms(test)) for test in tests)
    if len(tests) < 2 or not is_of_all or (may_permute(X) and indicator(is_one_to_one(X)).atom in tests):
        return None
    return Rewrite(1 - add_up(1 - poly(x) for x in tests), list(map(defining, tests)))


def _by_members(mean: SampleMean) -> Rewrite | None:
    """One entry differs from each of some others, as a key's hash does from theirs."""
    test, X = mean.x.atom, mean.draws.X
    if test is None or test.condition.op != "all" or len(marks_in(X, mean.x)) != 1:
        return None
    (i,), (holds,) = opened(test.condition)
    if i.domain.op not in sets.FINITE or not any(x.op == "!=" and X in x.free for x in subterms(holds)):
        return None
    failing = sets.set_from([sets.Piece((i,), logic.negate(holds), sets.value_of(i))])
    reasons: list[Reason] = [citing("none_counted", 2, S=i.domain, t=failing)]
    return Rewrite(1 - sums.summation([i], indicator(logic.negate(holds))), reasons)
