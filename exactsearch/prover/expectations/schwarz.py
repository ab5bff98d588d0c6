"""A goal with the square or the root of a mean gives way to a plainer one, by Cauchy and Schwarz."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from typing import NamedTuple

from exactsearch.export.entropies import is_entropy
from exactsearch.kernel.normalize import atoms, sets, signs
from exactsearch.kernel.normalize.logic import compare
from exactsearch.kernel.normalize.substitution import opened, substitute
from exactsearch.kernel.normalize.terms import ONE, ZERO, Poly, Term, add_up, from_monomial, multiply, poly
from exactsearch.kernel.proof import rules
from exactsearch.kernel.proof.rules import Product
from exactsearch.kernel.proof.scope import Scope
from exactsearch.prover.arithmetic import have
from exactsearch.prover.expectations import fractions
from exactsearch.prover.expectations.conditioning import has_conditional_mean, reads_conditional_means
from exactsearch.prover.expectations.estimates import Consequence, Reduction, seems_true
from exactsearch.prover.expectations.identities import by_arithmetic, own_formulas
from exactsearch.prover.expectations.means import is_probability, means, square_root
from exactsearch.prover.expectations.moments import MAX_VARIABLES, at_outcomes, moments_in
from exactsearch.prover.expectations.numbers import Variable, influence
from exactsearch.prover.pool import CITABLE, Pool, Search, atoms_within, function, subterms
from exactsearch.prover.products import Programme, division, factors
from exactsearch.prover.rewriting import citing, prove_premises, renamed, renaming, restate, vector
from exactsearch.prover.summing import without

MAX_TERMS = 80  # of a goal that is factorised


def as_written(pool: Pool) -> Iterator[Reduction]:
    """For conditional means, in which the tower property would hide the squares."""
    is_conditional = reads_conditional_means(pool.goal) and not any(map(is_entropy, atoms_within(pool.goal)))
    return estimates(pool) if is_conditional else iter(())


def estimates(pool: Pool) -> Iterator[Reduction]:
    for supposed in (formula for formula in pool.goal if formula.op == ">"):
        if len(supposed.left.terms) > MAX_TERMS or not any(any(means(x)) for x in atoms_within([supposed])):
            continue
        yield from _roots_as_means(supposed)
        yield from _squared(supposed)
        for root, rest in itertools.islice(_completed_squares(supposed.left), 2):
            yield from _products(root, rest)
            yield from _mean_square(root, rest)
            yield from _one_variance(root, rest)


def sure_equations(pool: Pool) -> Iterator[Consequence]:
    """Where mean squares are assumed, two variables may be equal since their gap has no mean square."""
    equations = [f for f in pool.hypotheses if f.op == "==" and f not in pool.goal]
    found = [mean.term for atom in atoms_within(equations) for mean in means(atom)]
    is_spread = any(has_conditional_mean(atom) for atom in atoms_within(equations))
    if not is_spread and all(square_root(term) in (None, term) for term in found):
        return
    for supposed in (f for f in pool.goal if f.op == "!=" and len(f.left.atoms) == 1):
        x = influence(poly(supposed.left.atoms[0]))
        test = None if x is None else x.term.atom
        if x is not None and test is not None and test.op == "indicator" and test.condition.op == "==":
            gap = x._replace(term=test.condition.left)
            goal = compare(gap._replace(term=gap.term**2).mean, ">")
            yield Consequence(goal, partial(_by_no_spread, supposed, gap, goal))


def _by_no_spread(supposed: Term, x: Variable, goal: Term, pool: Pool) -> bool:
    (w,) = x.outcomes
    line = citing("_no_spread", S=w.domain, P=vector(w, x.weight), x=vector(w, x.term))({})
    return have(pool.scope, goal, partial(_by_arithmetic, pool, [supposed, pool.scope.add(line).formula]))


def products_of_variances(pool: Pool) -> None:
    """No such product is negative, so its root is defined."""
    for left in (f.left for f in pool.goal if f.op == ">" and len(f.left.terms) <= MAX_TERMS):
        is_long = any(sum(e for atom, e in m if atom.op == "sum") > 2 for m in left.terms)
        found = factors(left) if is_long and all(x.op == "sum" for x in left.atoms) else []
        squares = [_as_mean_square(x) for x, _ in found] if len(found) > 1 else [None]
        for x in filter(None, squares) if all(squares) else ():
            pool.add_known(sum_of_squares(pool, x.outcomes, x.weight, x.term))


def _as_mean_square(number: Poly) -> Variable | None:
    """A weight and a root such that the number, or its negative, is the sum of the weight times a square."""
    x = influence(number)
    for side in (1, -1) if x is not None else ():
        if x is not None and (square := _square_root(x.term * side)) is not None:
            return Variable(x.outcomes, x.weight * square[0], square[1])
    return None


class Spread(NamedTuple):
    """A square is to be at most a `variance` times a bound, and the `other` variance is within that bound."""

    square: Poly
    variance: Variable
    other: Poly
    bound: Poly

    @property
    def _first(self) -> Poly:
        return self.variance._replace(term=self.variance.term**2).mean

    def seems_true(self, pool: Pool) -> bool:
        return seems_true(pool, [((), self.bound - self.other)], in_doubt=False)

    def refute(self, pool: Pool, search: Search) -> bool:
        first, margin = self._first, self.bound - self.other
        if not have(pool.scope, compare(margin, ">="), lambda inner: search(inner, own_formulas(inner), [])):
            return False
        sum_of_squares(pool, *self.variance)
        excess = Product(ONE, [(self.square - first * self.bound, ">")])
        line = pool.scope.add(
            rules.combine(pool.scope, [excess, Product(ONE, [(first, ">="), (margin, ">=")])])
        )
        return pool.scope.contradiction is not None or search(pool.scope, [line.formula], [])


def _one_variance(root: Poly, rest: Poly) -> Iterator[Spread]:
    """For a covariance against one variance, where the spread of the other variable has a bound."""
    varying = [factor for factor, e in factors(rest) for _ in range(e) if any(a.bound for a in factor.atoms)]
    x = _as_mean_square(varying[0]) if len(varying) == 1 else None
    product = None if x is None else influence(root)
    if x is None or product is None or len(parts := factors(product.term)) != 2:
        return
    bound = division(rest, x._replace(term=x.term**2).mean)[0]
    scale = division(product.term, multiply(y**e for y, e in parts))[0]
    for y, _ in parts:
        if (other := product._replace(term=(y * scale) ** 2).mean) * bound != rest:
            yield Spread(root**2, x, other, bound)


def vanishing_squares(pool: Pool) -> None:
    """A variable with no mean square, as a denominator may be supposed to have, is orthogonal to all."""
    at = moments_in(pool)
    if at is None:
        return
    for formula in (f for f in pool.hypotheses if f.op in ("==", ">=")):
        if not 0 < sum(bool(x.bound) for x in formula.left.atoms) == len(formula.left.atoms):
            continue
        x = influence(formula.left, Variable([at.w], at.weight, ONE))
        for side in (-1, 1) if formula.op == "==" else (-1,):
            square = None if x is None or x.term * x.term == x.term else _square_root(x.term * side)
            if square is not None and square[0].constant and at.w in square[1].free:
                others = dict.fromkeys(poly(atom) for term in at.terms for atom in term.atoms)
                for y in [ONE, *others][:MAX_VARIABLES]:
                    pool.fact("_no_product", **at.givens(x=square[1], y=y))


def _square_root(x: Poly) -> tuple[Poly, Poly] | None:
    """An evident weight and a root, such that x is the one times the square of the other."""
    if x * x == x:
        return ONE, x
    scale, common, rest = x.content(signs.is_positive)
    root = from_monomial((atom, e // 2) for atom, e in common)
    root *= multiply(factor ** (e // 2) for factor, e in factors(rest))
    weight, remainder = division(rest, multiply(factor ** (e - e % 2) for factor, e in factors(rest)))
    weight *= from_monomial(((atom, e % 2) for atom, e in common if e % 2), scale)
    return (weight, root) if remainder == ZERO and signs.sign(weight) and weight * root**2 == x else None


def sum_of_squares(pool: Pool, variables: Sequence[Term], weight: Poly, root: Poly) -> Term:
    """Add that the sum of a weight times a square is not negative."""
    indices, values = renaming(pool.scope, variables)
    weight, root = renamed(weight, values), renamed(root, values)
    inner = rules.suppose(pool.scope, compare(weight * root**2, ">="), indices)
    inner.add(rules.combine(inner, [Product(weight, [], root)]))
    return pool.scope.add(rules.termwise(inner, indices, weight * root**2, ">=")).formula


def without_weights(pool: Pool) -> Iterator[Consequence]:
    for supposed in (x for x in pool.goal if x.op == ">" and 2 < len(x.left.terms) <= MAX_TERMS):
        if {atom.op for atom in supposed.left.atoms} >= {"sqrt", "var", "sum"}:
            yield from _without_weights(supposed)


def _without_weights(supposed: Term) -> Iterator[Consequence]:
    """A factor with no mean that is never negative, as t (1 - t) is, has no bearing on the sign."""
    own = (x if signs.sign(x) else -x for x, e in factors(supposed.left) for _ in range(e))
    weight = multiply(x for x in own if signs.sign(x) and not any(a.bound for a in subterms(x)))
    if weight.atoms and signs.sign(weight):
        rest = division(supposed.left, weight)[0]
        products = [Product(ONE, [(supposed.left, ">")]), Product(weight, [(-rest, ">=")])]

        def refute(scope: Scope) -> bool:
            scope.add(rules.combine(scope, products))
            return scope.contradiction is not None

        yield Consequence(compare(rest, ">"), lambda pool: have(pool.scope, compare(rest, ">"), refute))


def _roots_as_means(supposed: Term) -> Iterator[Consequence]:
    """The root of a mean square is at least the mean size."""
    for atom in (atom for atom in supposed.left.atoms if atom.op == "sqrt"):
        rows, x = supposed.left.by_power(atom), influence(atom.argument)
        square = None if x is None else _square_root(x.term)
        if x is not None and square is not None and set(rows) == {0, 1} and signs.sign(-rows[1]):
            size = x._replace(term=atoms.sqrt(square[0]) * atoms.absolute(square[1]))
            goal = compare(rows[0] + rows[1] * size.mean, ">")
            yield Consequence(goal, partial(_below_root, supposed, atom, size, goal), is_likely=False)


def _below_root(supposed: Term, root: Term, x: Variable, goal: Term, pool: Pool) -> bool:
    known = [sum_of_squares(pool, x.outcomes, x.weight, x.term - x.mean)]
    known += [pool.scope.add(rules.define(root)).formula]
    bound = compare(poly(root) - x.mean, ">=")
    return all(
        have(pool.scope, formula, partial(_by_arithmetic, pool, reasons))
        for formula, reasons in ((bound, known), (goal, [supposed, bound]))
    )


def _by_arithmetic(pool: Pool, known: Sequence[Term], scope: Scope) -> bool:
    return by_arithmetic(Pool(scope, [], [], pool.depth, pool.tick), *known)


def _squared(supposed: Term) -> Iterator[Consequence]:
    """A number that exceeds some roots has a greater square."""
    multiples_of: dict[Poly, Poly] = {}
    for m, c in supposed.left.terms.items():
        root = from_monomial(factor for factor in m if factor[0].op == "sqrt")
        multiple = from_monomial((factor for factor in m if factor[0].op != "sqrt"), -c)
        multiples_of[root] = multiples_of.get(root, ZERO) + multiple
    roots = add_up(root * k for root, k in multiples_of.items() if root != ONE and signs.sign(root * k))
    if roots == ZERO:
        return
    left, multiples = supposed.left * (supposed.left + roots * 2), []
    for atom in (atom for atom in left.atoms if atom.op in ("sqrt", "abs")):
        square = atom.argument if atom.op == "sqrt" else atom.argument**2
        for e, c in left.by_power(atom).items():
            if e == 2:
                multiples.append((atom, Product(-c, [(poly(atom) ** 2 - square, "==")])))
                left += multiples[-1][1].value()
    if _count_roots(left) < _count_roots(supposed.left) or len(roots.terms) > 1:
        yield Consequence(compare(left, ">"), partial(_by_squaring, supposed, roots, multiples))


def _count_roots(x: Poly) -> int:
    return sum(atom.op == "sqrt" for atom in x.atoms)


def _by_squaring(supposed: Term, roots: Poly, multiples: Sequence[tuple[Term, Product]], pool: Pool) -> bool:
    for atom, product in multiples:
        known = [pool.scope.add(rules.define(atom)).formula]
        if atom.op == "sqrt" and not have(pool.scope, compare(atom.argument, ">="), pool.refute):
            return False
        if not have(pool.scope, compare(*product.factors[0]), partial(_by_arithmetic, pool, known)):
            return False
    gap = (supposed.left, ">")
    products = [Product(ONE, [gap, gap]), Product(roots * 2, [gap]), *(product for _, product in multiples)]
    pool.scope.add(rules.combine(pool.scope, products))
    return True


def _completed_squares(x: Poly) -> Iterator[tuple[Poly, Poly]]:
    """Ways to write a positive multiple of x as the square of a number less a rest."""
    seen = set()
    for atom in (atom for atom in x.atoms if atom.op == "sum"):
        rows = x.by_power(atom)
        if max(rows) == 2 and min(rows) >= 0 and (lead := rows[2].constant) is not None and lead > 0:
            root = poly(atom) + rows.get(1, ZERO) * (1 / (2 * lead))
            rest = root**2 - x * (1 / lead)
            if rest not in seen:
                seen.add(rest)
                yield root, rest


def _mean_square(root: Poly, rest: Poly) -> Iterator[Consequence]:
    """The square of a mean is at most the mean square."""
    x = _at_a_pair(root) or _own_outcomes(root) or influence(root)
    if x is not None:
        goal = x._replace(term=x.term**2).mean - rest
        yield Consequence(compare(goal, ">"), partial(_by_variance, root**2 - rest, x), is_likely=False)


def _at_a_pair(x: Poly) -> Variable | None:
    """For means over two draws from one law. Of the terms with this mean, the symmetric one varies least."""
    pairs = ([mean.p for mean in means(atom)] for atom in x.atoms if not has_conditional_mean(atom))
    p = next((laws[0] for laws in pairs if len(laws) == 2 and laws[0] is laws[1]), None)
    if p is None:
        return None
    w, u = sets.variable(p.domain.points), sets.variable(p.domain.points)
    if (term := at_outcomes(x, p, [w, u])) is None:
        return None
    first, second = sets.value_of(w), sets.value_of(u)
    even = (term + substitute(term, {w: second, u: first})) * Fraction(1, 2)
    return Variable([w, u], poly(sets.entry(p, first)) * poly(sets.entry(p, second)), even)


def _own_outcomes(x: Poly) -> Variable | None:
    """For one mean over several independent outcomes."""
    if x.atom is None or len(x.atom.bound) < 2 or has_conditional_mean(x.atom):
        return None
    outcomes, (body,) = opened(x.atom)
    weights = {v: atom for v in outcomes for atom in body.atoms if is_probability(atom, v)}
    if len(weights) < len(outcomes):
        return None
    weight = multiply(map(poly, weights.values()))
    term = without(body, *weights.values())
    return Variable(outcomes, weight, term) if weight * term == body else None


def _by_variance(excess: Poly, x: Variable, pool: Pool) -> bool:
    sum_of_squares(pool, x.outcomes, x.weight, x.term - x.mean)
    variance = x._replace(term=(x.term - x.mean) ** 2).mean
    pool.scope.add(
        rules.combine(pool.scope, [Product(ONE, [(excess, ">")]), Product(ONE, [(variance, ">=")])])
    )
    return True


def _products(root: Poly, rest: Poly) -> Iterator[Consequence]:
    """If the rest is the product of the mean squares of x and y, the root may be the mean of x y."""
    varying = [factor for factor, e in factors(rest) for _ in range(e) if any(a.bound for a in factor.atoms)]
    if len(varying) != 2:
        return
    for side in (1, -1):
        first = varying[0] * side
        a = influence(first)
        b = None if a is None else influence(division(rest, first)[0], like=a)
        one, other = (None if x is None else _square_root(x.term) for x in (a, b))
        if a is None or one is None or other is None:
            continue
        (c, x), (d, y) = one, other
        if (common := _square_root(c * d)) is None or common[0] != ONE:
            continue
        k = common[1]
        product = a._replace(term=k * x * y).mean
        proof = partial(_by_schwarz, root**2 - rest, a, (c, x), (d, y), k)
        for gap in (root - product, root + product):
            yield Consequence(compare(gap, "!="), partial(_unequal, proof, gap, root * 2 - gap))
        yield Consequence(compare(root**2 - product**2, ">"), proof)


def _by_schwarz(
    excess: Poly, at: Variable, one: tuple[Poly, Poly], other: tuple[Poly, Poly], k: Poly, pool: Pool
) -> bool:
    (c, x), (d, y), (w,) = one, other, at.outcomes
    vectors = {"a": c * x**2, "b": d * y**2, "r": k * x * y}
    givens = {name: function(at.weight * term, w) for name, term in vectors.items()}
    if not CITABLE.get()("_cauchy_schwarz_termwise"):
        return False
    line = rules.apply(rules.fact("_cauchy_schwarz_termwise"), 1, {"S": function(w.domain), **givens}, "fact")
    if not prove_premises(pool, rules.instantiation_of(line).premise):
        return False
    pool.scope.add(line)
    a, b, r = (at._replace(term=term).mean for term in vectors.values())
    pool.scope.add(
        rules.combine(pool.scope, [Product(ONE, [(excess, ">")]), Product(ONE, [(a * b - r**2, ">=")])])
    )
    return True


def _unequal(proof: Callable[[Pool], bool], gap: Poly, cofactor: Poly, pool: Pool) -> bool:
    """Two numbers differ if their squares do."""

    def refute(scope: Scope) -> bool:
        products = [Product(ONE, [(gap * cofactor, ">")]), Product(-cofactor, [(gap, "==")])]
        scope.add(rules.combine(scope, products))
        return scope.contradiction is not None

    return proof(pool) and have(pool.scope, compare(gap, "!="), refute)


def determinants(pool: Pool) -> None:
    """For three variables. The terms are too large to search, so the goal must be the determinant itself,
    once its denominators are cleared and the means that are assumed have been put in.
    """
    at = moments_in(pool)
    roots = [] if at is None else list(dict.fromkeys(filter(None, map(square_root, at.terms))))
    if at is None or len(roots) != 3 or not CITABLE.get()("gram_determinant"):
        return
    if not all(x * y in at.terms for x, y in itertools.combinations(roots, 2)):
        return
    fractions.clear(pool)
    givens = {name: function(x, at.w) for name, x in zip("Pxyz", [at.weight, *roots], strict=True)}
    givens["S"] = function(at.w.domain)
    line = pool.scope.add(rules.apply(rules.fact("gram_determinant"), 1, givens, "fact"))
    pool.hypotheses.append(line.formula)
    for zero in [formula.left for formula in pool.hypotheses if formula.op == "=="]:
        for m, c in zero.terms.items():
            if (x := from_monomial(m)).atom is not None and zero.by_power(x.atoms[0]).get(1) == poly(c):
                restate(pool, x, x - zero * (1 / c))
                break
    known = [*pool.goal, pool.hypotheses[-1]]
    if all(formula.op in rules.COMBINABLE for formula in known) and (products := Programme(known).solve()):
        pool.scope.add(rules.combine(pool.scope, products))
