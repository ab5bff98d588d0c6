"""Products over a finite set: gathering several into one, evaluating them, and comparing them by factors."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from exactsearch.kernel.normalize import atoms, logic, sets, signs, sums
from exactsearch.kernel.normalize.substitution import substitute
from exactsearch.kernel.normalize.terms import ONE, ZERO, Monomial, Poly, Term, add_up, from_monomial, poly
from exactsearch.prover import oracle
from exactsearch.prover.pool import Pool, function, parts, replace, views
from exactsearch.prover.products import quotient
from exactsearch.prover.rewriting import Reason, Rewrite, citing, congruent, defining, vector

SHORT = 4  # a product of so few factors is written out
MAX_SWITCHES = 3
MAX_COMPARED = 5


class Gathered(NamedTuple):
    """A monomial is `rest` times the product of `factor` over an index, for these reasons."""

    factor: Poly
    rest: Poly
    reasons: Sequence[Reason]


def gathered(m: Monomial, index: Term) -> Gathered:
    """Products, exponentials of sums, powers of counts and `all` are each a product over the index."""
    factor, rest = ONE, ONE
    reasons: list[Reason] = []
    for atom, exponent in m:
        own = _as_product(atom, exponent, index)
        if own is None:
            rest *= from_monomial([(atom, exponent)])
            continue
        reasons += own.reasons
        for _ in range(1 if atom.op == "exp" else exponent):
            if factor != ONE:
                x, y = vector(index, factor), vector(index, own.value)
                reasons.append(citing("product_of_products", S=index.domain, x=x, y=y))
            factor *= own.value
    return Gathered(factor, rest, reasons)


def _as_product(atom: Term, exponent: int, index: Term) -> Rewrite | None:
    """The factor at the index. That of an exponential has the exponent in it already."""
    where = index.domain
    if atom.op == "exp":
        return _exponential_factor(atom.argument * exponent, index)
    if exponent < 0:
        return None
    if atom.op == "prod" and len(atom.bound) == 1:
        (own,) = atom.bound
        factor = substitute(atom.body, {own: sets.value_of(index)}) if _is_part(own.domain, where) else None
        if factor is None or own.domain is where:
            return None if factor is None else Rewrite(factor)
        reason = citing("product_over_a_part", **_ends(own.domain, where), x=vector(index, factor))
        return Rewrite(ONE + logic.indicator(sets.contains(own.domain, poly(index))) * (factor - 1), [reason])
    if atom.op == "power" and (times := summand(atom.exponent, index)) is not None:
        return _power_factor(atom.base, times, index)
    if atom.op == "indicator" and atom.condition.op == "all":
        (own,), point = atom.condition.bound, sets.value_of(index)
        if _is_part(own.domain, where):
            holds = substitute(atom.condition.condition, {own: point})
            points = sets.set_from([sets.Piece((index,), holds, point)])
            if own.domain is where:
                return Rewrite(logic.indicator(holds), [citing("product_of_indicators", S=where, t=points)])
            reason = citing("_indicators_on_a_part", **_ends(own.domain, where), t=points)
            return Rewrite(logic.indicator(logic.implies(sets.contains(own.domain, point), holds)), [reason])
    return None


def _is_part(part: Term, whole: Term) -> bool:
    """Whether one domain is the other, or a range that evidently lies in it."""
    if part is whole:
        return True
    are_ranges = part.op == whole.op == "range"
    return are_ranges and bool(signs.sign(part.low - whole.low) and signs.sign(whole.high - part.high))


def _ends(part: Term, whole: Term) -> dict[str, Poly]:
    return {"low": whole.low, "a": part.low, "b": part.high, "high": whole.high}


def _exponential_factor(exponent: Poly, index: Term) -> Rewrite | None:
    term = summand(exponent, index)
    if term is None:
        return None
    if index not in term.free:
        return Rewrite(atoms.exp(term))
    scale, common, times = term.content(lambda atom: index not in atom.free)
    for side in (1, -1):
        if times * times == times * side:
            return _power_factor(atoms.exp(from_monomial(common, scale * side)), times * side, index)
    return Rewrite(atoms.exp(term), [citing("product_of_exps", S=index.domain, x=vector(index, term))])


def _power_factor(base: Poly, times: Poly, index: Term) -> Rewrite | None:
    if times == ONE:
        return Rewrite(base)
    if times * times != times:
        return None
    reason = citing("_two_values", S=index.domain, x=vector(index, times), a=base, b=ONE)
    return Rewrite(ONE + (base - 1) * times, [reason])


def summand(total: Poly, index: Term) -> Poly | None:
    """A term whose sum over the index is this, from its sums and its multiples of the number of terms."""
    size, parts = sets.size(index.domain), []
    for m, c in total.terms.items():
        own = (view for atom, e in m if atom.op == "sum" and e == 1 for view in views(atom))
        view = next((view for view in own if view.domain is index.domain), None)
        counted = size.atom if view is None else view.atom
        others = quotient(m, ((counted, 1),)) if counted is not None and counted in dict(m) else None
        if others is None:
            return None
        parts.append(from_monomial(others, c) * (ONE if view is None else view.at(sets.value_of(index))))
    return add_up(parts)


def evaluated(atom: Term) -> Rewrite | None:
    """A product of exponentials, a product whose factors have two values, or the log of a product."""
    if atom.op == "ln" and (inner := atom.argument.atom) is not None and inner.op == "prod":
        return _sum_of_logs(inner)
    if atom.op == "ln" and (total := short_sums(atom.argument)) is not None:
        return Rewrite(
            atoms.ln(total.value), [*total.reasons, congruent(atoms.ln, atom.argument, total.value)]
        )
    if atom.op == "power" and (total := short_sums(atom.base)) is not None:
        raised = partial(_raised, atom.exponent)
        return Rewrite(raised(total.value), [*total.reasons, congruent(raised, atom.base, total.value)])
    if atom.op != "prod" or len(atom.bound) != 1:
        return None
    if (total := short_sums(atom.body)) is not None:
        x, y = (vector(atom.bound[0], factor) for factor in (atom.body, total.value))
        reason = citing("product_of_equals", S=atom.bound[0].domain, x=x, y=y)
        return Rewrite(sums.product(atom.bound, total.value), [reason])
    (index,), where = atom.bound, atom.bound[0].domain
    if where.op == "range" and (length := (where.high - where.low).constant) is not None and length <= SHORT:
        return _written_out(atom, int(length))
    if (plain := _by_an_inner_test(atom.body, index)) is not None:
        reason = citing("product_of_equals", S=where, x=vector(index, atom.body), y=vector(index, plain))
        return Rewrite(sums.product(atom.bound, plain), [reason])
    varying = [a for a in atom.body.atoms if index in a.free]
    if len(atom.body.terms) == 1 and all(a.op == "exp" for a in atom.body.atoms):
        ((m, c),) = atom.body.terms.items()
        if c == 1:
            exponent = add_up(a.argument * e for a, e in m)
            reason = citing("product_of_exps", S=where, x=vector(index, exponent))
            return Rewrite(atoms.exp(sums.summation([index], exponent)), [reason])
    if all(a.op == "indicator" for a in varying) and len(varying) <= MAX_SWITCHES:
        return _with_two_values(index, atom.body, varying)
    return None


def _by_an_inner_test(factor: Poly, index: Term) -> Poly | None:
    """A test of a number that is itself 1 or 0, by some test of the index, is that test or its opposite."""
    inner = (x for atom in factor.atoms if atom.op == "indicator" for x in parts(atom))
    for switch in (x for x in inner if x.op == "indicator" and index in x.free):
        passed, failed = (poly(replace(factor, switch, value)) for value in (ONE, ZERO))
        return poly(switch) * passed + (1 - poly(switch)) * failed
    return None


def _raised(exponent: Poly, base: Poly) -> Poly:
    return atoms.power(base, exponent)


def short_sums(p: Poly) -> Rewrite | None:
    """The distributive law leaves a sum over the points in each factor. One over a few is written out."""
    for atom in (a for a in p.atoms if a.op == "sum" and [v.domain.op for v in a.bound] == ["range"]):
        (i,), low = atom.bound, atom.bound[0].domain.low
        length = (i.domain.high - low).constant
        if length is not None and length <= SHORT:
            places = [low + step for step in range(int(length))]
            x = vector(i, atom.body)
            reasons = [citing("splitting", 2, a=low, b=place, c=place + 1, x=x) for place in places]
            total = add_up(substitute(atom.body, {i: place}) for place in places)
            rows = p.by_power(atom).items()  # `replace` passes over an atom with no variable in it
            value = add_up(c * atoms.whole_power(total, e) for e, c in rows)
            return Rewrite(replace(p, atom, total) if atom.free else value, reasons)
    return None


def _written_out(product: Term, length: int) -> Rewrite:
    (index,), low = product.bound, product.bound[0].domain.low
    value, reasons = ONE, [defining(product)]
    for place in range(length):
        value *= substitute(product.body, {index: low + place})
        earlier = sets.variable(sets.domain("range", low, low + place))
        reasons += map(
            defining, sums.product((earlier,), substitute(product.body, {index: poly(earlier)})).atoms
        )
    return Rewrite(value, reasons)


def _sum_of_logs(product: Term) -> Rewrite | None:
    if len(product.bound) != 1 or not signs.atom_sign(product):
        return None
    (index,) = product.bound
    reason = citing("log_of_product", S=index.domain, x=vector(index, product.body))
    return Rewrite(sums.summation([index], atoms.ln(product.body, nonzero=True)), [reason])


def weighted_log(term: Poly) -> Rewrite | None:
    """A product times its own log, which is 0 if a factor is."""
    for product in (a for a in term.atoms if a.op == "prod" and len(a.bound) == 1 and signs.atom_sign(a)):
        log = atoms.ln(poly(product), nonzero=True).atom
        if log is not None and log in term.atoms and set(term.by_power(log)) == {1}:
            (index,) = product.bound
            logs = sums.summation([index], atoms.ln(product.body, nonzero=True))
            reason = citing("_weighted_log", S=index.domain, x=vector(index, product.body))
            return Rewrite(term.by_power(log)[1] * logs, [reason])
    return None


def _with_two_values(index: Term, factor: Poly, switches: Sequence[Term]) -> Rewrite | None:
    cells: dict[Poly, Poly] = {}  # the indicator of each value
    for states in itertools.product((ONE, ZERO), repeat=len(switches)):
        value, cell = factor, ONE
        for switch, state in zip(switches, states, strict=True):
            value = add_up(c * state**e for e, c in value.by_power(switch).items())
            cell *= poly(switch) if state == ONE else 1 - poly(switch)
        cells[value] = cells.get(value, ZERO) + cell
    if len(cells) != 2 or ZERO in cells:
        return None
    (a, times), (b, _) = cells.items()
    count = sums.summation([index], times)
    value = atoms.power(a, count) * atoms.power(b, sets.size(index.domain) - count)
    return Rewrite(value, [citing("_two_values", S=index.domain, x=vector(index, times), a=a, b=b)])


def _goal_monomials(pool: Pool) -> Iterator[Monomial]:
    for formula in pool.hypotheses:
        for comparison in oracle.leaves(formula):
            if comparison.op in logic.RELATIONS:
                yield from comparison.left.terms


def comparisons(pool: Pool) -> None:
    """Write each term of the goal as one product, and guess the order of two products from their factors."""
    products = [atom for atom in pool.atoms("prod") if atom in pool.original and len(atom.bound) == 1]
    for where in dict.fromkeys(atom.bound[0].domain for atom in products):
        index = sets.variable(where)
        factors = []
        for m in dict.fromkeys([*_goal_monomials(pool), *(((atom, 1),) for atom in products)]):
            factor, _, reasons = gathered(m, index)
            factors.append(factor)
            if reasons and pool.first_time("gathered", m, where):
                for reason in reasons:
                    pool.offer_instance(reason({}))
        for product in (a for a in products if a.bound[0].domain is where and not signs.is_positive(a)):
            if pool.first_time("positive", product):
                pool.fact("product_positive", S=where, x=function(product.body, *product.bound))
        factors = list(dict.fromkeys([ONE, *factors]))[: MAX_COMPARED + 1]
        for x, y in itertools.permutations(factors, 2):
            if index in x.free | y.free and pool.first_time("factors", vector(index, x), vector(index, y)):
                pool.fact("product_monotone", S=where, x=function(x, index), y=function(y, index))
                if x.key < y.key and ONE not in (x, y):
                    pool.fact("product_of_equals", S=where, x=function(x, index), y=function(y, index))


def nonzero_factors(pool: Pool) -> None:
    """Where a product, such as the chance of a sample, is supposed not to be 0, no factor in view is."""
    for product in (x.left.atom for x in pool.hypotheses if x.op in ("!=", ">")):
        if product is not None and product.op == "prod" and len(product.bound) == 1:
            where = product.bound[0].domain
            for i in (v for v in pool.variables() if _is_part(v.domain, where)):
                pool.fact("possible_draw", S=where, x=function(product.body, *product.bound), i=poly(i))


def logs(pool: Pool) -> None:
    """The log of a product whose factors may turn out to be positive."""
    for atom in pool.fresh("log of a product", "ln"):
        product = atom.argument.atom
        if product is not None and product.op == "prod" and len(product.bound) == 1:
            pool.fact("log_of_product", S=product.bound[0].domain, x=function(product.body, *product.bound))
