"""The number of draws that fall in a set: its law, its reciprocal, and the chance that it is large."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from exactsearch.kernel.normalize import atoms, signs, sums
from exactsearch.kernel.normalize.logic import compare, indicator
from exactsearch.kernel.normalize.terms import ONE, ZERO, Poly, Term, Value, poly
from exactsearch.prover import simplifying
from exactsearch.prover.expectations.draws import Draws, draws_in
from exactsearch.prover.expectations.estimates import Estimate
from exactsearch.prover.pool import Pool, function, subterms
from exactsearch.prover.rewriting import Rewrite, citing, prove_equal, vector
from exactsearch.prover.samples.bounds import Bound, estimate, sample_means
from exactsearch.prover.sampling import BITS
from exactsearch.prover.summing import without


def _counted(draws: Draws, statistic: Poly) -> tuple[dict[str, Value], Poly, Poly] | None:
    """For a count of hits plus a fixed part: the library's givens, the chance of a hit, and that part."""
    v, parts = draws.point, draws.summand(statistic)
    if parts is None or not parts[0].atoms or v.domain.op != "range" or v.domain.low != ZERO:
        return None
    y = parts[0]
    if y * y != y and (y != poly(v) or v.domain is not BITS):
        return None
    givens: dict[str, Value] = {"m": v.domain.high, "s": draws.size, "D": vector(v, draws.chance)}
    return givens | {"y": vector(v, y)}, draws.mean(y), parts[1]


def restate_sums(pool: Pool) -> None:
    simplifying.repeat(pool, [_reciprocal], _has_a_reciprocal)
    simplifying.repeat(pool, [_so_many], _has_an_equation)


def _has_an_equation(atom: Term) -> bool:
    factors = atom.body.atoms if atom.op == "sum" else ()
    tests = (x.condition.op for x in factors if x.op == "indicator")
    return any(x.op == "prod" for x in factors) and "==" in tests


def _so_many(pool: Pool, variables: Sequence[Term], term: Poly) -> bool:
    """The chance of just one hit, or of some other fixed number. That of none is a product."""
    for X in variables:
        _, own = simplifying.around(variables, X, term)
        draws, tests = draws_in(X, own), [x for x in own.atoms if x.op == "indicator" and X in x.free]
        if draws is None or len(tests) != 1 or tests[0].condition.op != "==":
            continue
        rest = without(own, *tests, *draws.weight.atoms)
        for found in filter(None, (_counted(draws, tests[0].condition.left * side) for side in (1, -1))):
            givens, p, fixed = found
            k, s = -fixed, draws.size
            if X not in rest.free and k.constant is not None and k.constant >= 1 and signs.sign(s - k):
                mass = atoms.binomial(s, k) * atoms.power(p, k) * atoms.power(1 - p, s - k)
                total = Rewrite(rest * mass, [citing("chance_of_k_hits", **givens, k=k)])
                return simplifying.sum_out(pool, variables, term, X, total)
    return False


def _has_a_reciprocal(atom: Term) -> bool:
    samples = [v for v in atom.bound if atom.op == "sum" and v.domain.op == "tuples"]
    return bool(samples) and any(
        x.op == "inverse" and not x.free.isdisjoint(samples) for x in atom.body.atoms
    )


def _reciprocal(pool: Pool, variables: Sequence[Term], term: Poly) -> bool:
    """The formula has the chance of a hit as a factor. It is divided out unless the term has it too."""
    for X in variables:
        others, own = simplifying.around(variables, X, term)
        draws = draws_in(X, own)
        inverses = [x for x in own.atoms if x.op == "inverse" and X in x.free]
        if draws is None or len(inverses) != 1 or (found := _counted(draws, inverses[0].argument)) is None:
            continue
        givens, p, fixed = found
        rest, s = without(own, *inverses, *draws.weight.atoms), draws.size
        if fixed != ONE or X in rest.free or rest * draws.weight * poly(inverses[0]) != own:
            continue
        reasons, value = (
            [citing("inverse_of_the_hits", **givens)],
            (1 - atoms.power(1 - p, s + 1)) * atoms.inverse(s + 1),
        )
        if p.atom in rest.atoms or signs.sign(p) == signs.POSITIVE:
            scale = rest * atoms.inverse(p) if p.atom not in rest.atoms else _less_one(rest, p)
            return simplifying.sum_out(pool, variables, term, X, Rewrite(scale * value, reasons))
        prove_equal(pool, others, p * sums.summation([X], own), Rewrite(rest * value, reasons))
    return False


def _less_one(term: Poly, factor: Poly) -> Poly:
    ((power, rest),) = term.by_power(factor.atoms[0]).items()
    return rest * factor ** (power - 1)


def plug_in_entropy(pool: Pool) -> None:
    """The log of how often each draw recurs, as in the entropy of the sample's frequencies."""
    for mean in sample_means(pool):
        log, v = mean.x.atom, mean.draws.point
        is_of_a_count = log is not None and log.op == "ln" and any(x.op == "sum" for x in log.argument.atoms)
        if is_of_a_count and mean.others and mean.place.side < 0 and v.domain.op == "range":
            pool.fact("plug_in_entropy", m=v.domain.high, s=mean.draws.size, D=function(mean.draws.chance, v))


def estimates(pool: Pool) -> Iterator[Estimate]:
    """The union bound over the sets of k places, where the goal has no exponential for Chernoff's."""
    for mean in sample_means(pool):
        test = mean.x.atom
        if test is None or test.op != "indicator" or test.condition.op != ">=":
            continue
        gap = test.condition.left if mean.place.side > 0 else -test.condition.left - 1
        if (found := _counted(mean.draws, gap)) is None or not signs.is_whole(k := -found[2]):
            continue
        is_small = k.constant is not None and 2 <= k.constant <= 4
        if is_small or any(x.op in ("binomial", "factorial") for x in subterms(mean.place.supposed)):
            value = atoms.binomial(mean.draws.size, k) * atoms.power(found[1], k)
            reason = citing("many_hits", **found[0], k=k)
            yield estimate(mean, Bound(indicator(compare(gap, ">=")), value, reason))
