"""What the first two moments say of a tail: formulas that are offered at once, and proved if needed."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from exactsearch.kernel.normalize import atoms, logic, signs
from exactsearch.kernel.normalize.logic import compare, indicator
from exactsearch.kernel.normalize.substitution import opened
from exactsearch.kernel.normalize.terms import ONE, Poly, Term, add_up, multiply, poly
from exactsearch.kernel.proof import rules
from exactsearch.kernel.proof.rules import Product
from exactsearch.kernel.proof.scope import Scope
from exactsearch.prover.arithmetic import have
from exactsearch.prover.expectations.identities import by_arithmetic, own_formulas, within
from exactsearch.prover.expectations.laws import few_values
from exactsearch.prover.expectations.means import columns_at, is_probability, means
from exactsearch.prover.expectations.numbers import Variable
from exactsearch.prover.expectations.passages import Passages, passages_of
from exactsearch.prover.expectations.schwarz import sum_of_squares
from exactsearch.prover.guide.replacing import cancelled, exponent_of
from exactsearch.prover.pool import Pool, atoms_within
from exactsearch.prover.rewriting import Reason, citing, defining, prove_sign, renamed, renaming, vector
from exactsearch.prover.summing import monomial, without
from exactsearch.prover.unpacking import by_members

MAX_TESTS = 3  # in one event
MAX_TERMS = 6  # of a statistic

# A formula, and the way to add it to the pool's scope.
Fact = tuple[Term, Callable[[], object]]


def signed(pool: Pool, x: Variable, relation: str = ">=", reasons: Sequence[Reason] = ()) -> Fact:
    """The mean compares so with 0, since each value does by the meanings of its tests and sizes."""
    corners = [a for a in atoms_within([logic.unreduced(x.term, ">")]) if a.op in ("indicator", "abs")]
    return by_tests(pool, x, relation, [*reasons, *(defining(a) for a in corners if a not in x.term.atoms)])


def by_tests(pool: Pool, x: Variable, relation: str, reasons: Sequence[Reason]) -> Fact:
    """The same, with no look inside the tests but for these reasons."""
    known = [*reasons, *(defining(a) for a in x.term.atoms if a.op in ("indicator", "abs"))]
    prove = partial(prove_sign, pool, x.outcomes, x.weight * x.term, relation, known)
    return compare(x.mean, relation), prove


def square(pool: Pool, x: Variable) -> Fact:
    return compare(x.of(x.term**2).mean, ">="), partial(sum_of_squares, pool, *x)


def maximal(pool: Pool, at: Variable, found: Passages, *, is_squared: bool) -> Iterator[Fact]:
    """The steps of Kolmogorov's and Doob's inequalities, but for the fairness of what follows a passage."""
    last, unmet = found.steps[-1], 1 - add_up(found.firsts)
    reasons = [reason for test in found.hit.atoms for reason in by_members(test.condition)[1]]
    yield by_tests(pool, at.of(1 - unmet - found.hit), ">=", reasons)
    size = atoms.absolute(last) if found.by_size else last
    for first, direction, step in zip(found.firsts, found.directions(), found.steps, strict=True):
        if is_squared:
            yield signed(pool, at.of(first * (step**2 - atoms.whole_power(found.level, 2))))
            yield square(pool, Variable(at.outcomes, at.weight * first, last - step))
        else:
            yield signed(pool, at.of(direction * step - first * found.level))
            yield signed(pool, at.of(first * size - direction * last))
    if is_squared:
        yield square(pool, Variable(at.outcomes, at.weight * unmet, last))
    elif signs.sign(size):
        yield signed(pool, at.of(unmet * size))


def walk(pool: Pool, atom: Term) -> Iterator[Fact]:
    """Kolmogorov's inequality for steps that are drawn independently, and so have outcomes of their own."""
    outcomes, (body,) = opened(atom)
    tests = [x for x in body.atoms if x.op == "indicator"]
    at = Variable(outcomes, without(body, *tests), ONE)
    if len(outcomes) > 1 and at.mean == ONE and (found := passages_of(tests, outcomes, [])) is not None:
        yield from maximal(pool, at, found, is_squared=True)


def tails(pool: Pool, atom: Term) -> Iterator[Fact]:
    """For the chance of an event, under any draws. It may have parts, or be given another."""
    outcomes, (body,) = opened(atom)
    tests = [x for x in body.atoms if x.op == "indicator"]
    at = Variable(outcomes, without(body, *tests), ONE)
    if not 0 < len(tests) <= MAX_TESTS or at.mean != ONE or not signs.sign(at.weight):
        return
    if all(map(partial(_is_a_cell, pool), tests)):
        return
    hit = multiply(map(poly, tests))
    divisors = [x.argument for x in atoms_within(pool.hypotheses) if x.op == "inverse"]
    for test in tests if len(tests) > 1 else ():
        if at.of(given := without(hit, test)).mean in divisors:
            yield from _tail(pool, Variable(outcomes, at.weight * given, ONE), test)
            return
    # A threshold for the greatest or the least of several is an event with parts too.
    plain, reasons = by_members(tests[0].condition) if len(tests) == 1 else (logic.TRUE, [])
    parts = [indicator(x) for x in plain.args] if reasons else list(map(poly, tests))
    if plain.op == "or":
        yield by_tests(pool, at.of(add_up(parts) - hit), ">=", reasons)
    elif len(parts) > 1:
        yield by_tests(pool, at.of(hit - 1 + add_up(1 - x for x in parts)), ">=", reasons)
        wider = parts if reasons else [without(hit, x) for x in tests]
        yield from (by_tests(pool, at.of(x - hit), ">=", reasons) for x in wider)
    yield from (fact for x in parts if x.atom is not None for fact in _tail(pool, at, x.atom))


def sizes(pool: Pool, atom: Term) -> Iterator[Fact]:
    """The mean size of a term, and so the mean of its positive part, is bounded by its mean square."""
    outcomes, (body,) = opened(atom)
    chances = [x for x in body.atoms if any(is_probability(x, w) for w in outcomes)]
    at, rest = Variable(outcomes, multiply(map(poly, chances)), ONE), without(body, *chances)
    corners = [x for x in rest.atoms if x.op in ("indicator", "abs")]
    if len(corners) != 1 or at.mean != ONE:
        return
    (corner,) = corners
    if corner.op == "abs" and rest.atom is corner:
        yield signed(pool, at.of(corner.argument**2 - rest**2), "==")
        yield square(pool, at.of(rest - at.of(rest).mean))
    elif corner.op == "indicator" and corner.condition.op == ">=":
        z = corner.condition.left
        if len(z.terms) <= MAX_TERMS and without(rest, corner).atom in z.atoms:
            size = z * (poly(corner) * 2 - 1)
            yield square(pool, at.of(size - at.of(size).mean))


def _is_a_cell(pool: Pool, test: Term) -> bool:
    """Whether it is about one variable with few values, of which moments say nothing new."""
    found = test.condition.left.atoms if test.condition.op in logic.RELATIONS else ()
    return len(found) == 1 and found[0].op == "entry" and few_values(pool.hypotheses, found[0]) is not None


def _tail(pool: Pool, at: Variable, test: Term) -> Iterator[Fact]:
    if test.condition.op not in logic.RELATIONS or _is_a_cell(pool, test):
        return
    hit, relation, z = poly(test), test.condition.op, test.condition.left
    varying = [x for x in z.atoms if not x.free.isdisjoint(at.outcomes)]
    if len(z.terms) > MAX_TERMS or any(x.op == "indicator" for x in varying):
        return
    yield signed(pool, at.of(1 - hit))
    if relation in ("==", "!="):
        sides = [(x, hit if relation == "!=" else 1 - hit) for x in (z, -z)]
    else:
        sides = [(z, hit), (-z, 1 - hit)]
    strict = (relation != ">=", relation != ">")
    if any(x.op == "abs" for x in varying):
        for (x, h), is_strict in zip(sides, strict, strict=True) if relation in (">", ">=") else ():
            yield from _two_sided(pool, at.of(x), h, is_strict=is_strict)
        return
    x, h = sides[strict.index(True)]
    yield from _no_spread(
        pool, at.of(x - at.of(x).mean), h, compare(-at.of(x).mean, ">=" if relation in (">", ">=") else "==")
    )
    if relation in (">", ">=") and (
        bounds := [fact for x, h in sides for fact in _chernoff(pool, at.of(x), h)]
    ):
        yield from bounds
        return
    if relation == ">=" and signs.is_whole(z):
        sides[0] = z + 1, hit
    yield square(pool, at.of(z * at.mean - at.of(z).mean))
    yield from (_second_moment(pool, at.of(x), h) for x, h in sides)


def _two_sided(pool: Pool, x: Variable, hit: Poly, *, is_strict: bool) -> Iterator[Fact]:
    """Chebyshev's inequality, where the event is that x, a size less a threshold, is not negative."""
    size, fixed = x.term.split(lambda atom: not atom.free.isdisjoint(x.outcomes))
    corners = [atom for atom in size.atoms if atom.op == "abs"]
    if len(size.terms) == len(corners) == 1 and signs.sign(size):
        inside = without(size, *corners) * corners[0].argument
        products = [
            Product(size, [(hit * x.term, ">=")]),
            Product(ONE, [(-fixed, ">="), (hit * x.term, ">=")]),
        ]
        products += [Product(1 - hit, [], size), Product(ONE, [(inside**2 - size**2, "==")])]
        bound = logic.implies(compare(-fixed, ">="), compare(x.of(inside**2 - fixed**2 * hit).mean, ">="))
        yield bound, partial(have, pool.scope, bound, partial(_by_sum, pool, x, products))
        yield from _no_spread(pool, x.of(inside), hit, compare(-fixed, ">=")) if is_strict else ()


def _chernoff(pool: Pool, x: Variable, hit: Poly) -> Iterator[Fact]:
    """At each rate at which the generating function of a part of x is in view."""
    slopes = {
        X: rows[1]
        for w in x.outcomes
        for X, entry in columns_at(x.term, w).items()
        if 1 in (rows := x.term.by_power(entry))
    }
    rates = []
    for mean in (mean for atom in atoms_within(pool.hypotheses) for mean in means(atom)):
        exponent = exponent_of(monomial(mean.term))
        for X, entry in columns_at(exponent, mean.outcome).items():
            if X in slopes and 1 in (rows := exponent.by_power(entry)):
                rates.append(cancelled(rows[1] * atoms.inverse(slopes[X])))
    for s in (s for s in dict.fromkeys(rates) if signs.sign(s) and not any(a.op == "entry" for a in s.atoms)):
        tangent = citing("exponential_bounds", x=s * x.term)
        yield by_tests(pool, x.of(atoms.exp(s * x.term) - hit), ">=", [tangent])


def _by_sum(pool: Pool, at: Variable, products: Sequence[Product], scope: Scope) -> bool:
    return _summed(within(pool, scope), at, products) is not None and scope.contradiction is not None


def _no_spread(pool: Pool, x: Variable, hit: Poly, premise: Term) -> Iterator[Fact]:
    """By the premise, the event needs x to differ from 0. So it has no chance if x has no mean square."""
    w, spread, chance = x.outcomes[0], x.of(x.term**2).mean, x.of(hit).mean
    bound = logic.implies(premise, logic.either(compare(spread, ">"), compare(chance, "==")))

    def refute(scope: Scope) -> bool:
        vectors = {"P": x.weight, "d": x.term**2, "miss": hit}
        line = citing("vanishing_mean", S=w.domain, **{name: vector(w, y) for name, y in vectors.items()})({})
        known = own_formulas(scope)
        premises = logic.members("and", rules.instantiation_of(line).premise)
        if all(
            have(scope, y, lambda inner: pool.search(inner, own_formulas(inner), known)) for y in premises
        ):
            scope.add(line)
        return by_arithmetic(within(pool, scope))

    if len(x.outcomes) == 1 and x.of(ONE).mean == ONE:
        yield bound, partial(have, pool.scope, bound, refute)


def _second_moment(pool: Pool, x: Variable, hit: Poly) -> Fact:
    """If x is positive only where an event holds, and its mean m is too, then m^2 <= E(x^2) Pr(event).

    This is Cantelli's inequality, and Paley and Zygmund's.
    """
    m, s, chance = (x.of(term).mean for term in (x.term, x.term**2, hit))
    bound = logic.implies(compare(m, ">"), compare(s * chance - m * m, ">="))

    def refute(scope: Scope) -> bool:
        inner = within(pool, scope)
        k = x.of(ONE).mean + 1  # the weights need not add up to 1
        spread = sum_of_squares(inner, x.outcomes, x.weight, x.term * k - m)
        if not have(scope, compare(s, ">"), partial(_follows, pool, [compare(m, ">"), spread])):
            return False
        products = [Product(hit, [], s - m * x.term), Product(1 - hit, [], m * x.term)]
        products.append(Product(ONE * 2, [(x.term * (hit - 1), ">="), (m, ">"), (s, ">")]))
        if _summed(inner, x, products) is not None:
            scope.add(rules.combine(scope, [Product(ONE, [(s, ">"), (m * m - s * chance, ">")])]))
        return scope.contradiction is not None

    return bound, partial(have, pool.scope, bound, refute)


def _summed(pool: Pool, at: Variable, products: Sequence[Product]) -> Term | None:
    """Add the mean of some products. Each factor is known, or holds by the meanings of tests and sizes."""
    indices, values = renaming(pool.scope, at.outcomes)
    own = [
        Product(
            renamed(at.weight * c, values),
            [(renamed(x, values), op) for x, op in sides],
            renamed(root, values),
        )
        for c, sides, root in products
    ]
    term = add_up(product.value() for product in own)
    scope = rules.suppose(pool.scope, compare(term, ">="), indices)
    for factor in (compare(*x) for product in own for x in product.factors):
        corners = (
            []
            if factor in scope.known
            else [x for x in atoms_within([factor]) if x.op in ("indicator", "abs")]
        )
        known = [scope.add(rules.define(x)).formula for x in corners]
        if not have(scope, factor, partial(_follows, pool, known)):
            return None
    scope.add(rules.combine(scope, own))
    return pool.scope.add(rules.termwise(scope, indices, term, ">=")).formula


def _follows(pool: Pool, known: Sequence[Term], scope: Scope) -> bool:
    return by_arithmetic(within(pool, scope), *known)
