"""A goal about first and second moments, as one about the covariances of a few variables.

Their matrix is positive semidefinite. Independence, the tower property and sure equations give equations in
its entries, and a tail is bounded by two moments of its statistic. The rest is arithmetic.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from exactsearch.export.entropies import is_entropy
from exactsearch.kernel.normalize import sets, signs, sums
from exactsearch.kernel.normalize.logic import compare
from exactsearch.kernel.normalize.substitution import opened
from exactsearch.kernel.normalize.terms import ONE, Poly, Term, add_up, from_monomial, multiply, poly
from exactsearch.kernel.proof import rules
from exactsearch.kernel.proof.rules import COMBINABLE
from exactsearch.kernel.proof.scope import Line
from exactsearch.prover.expectations import sure
from exactsearch.prover.expectations.abbreviations import Abbreviations, Facts
from exactsearch.prover.expectations.conditioning import (
    Conditioning,
    conditional_mean,
    orthogonality,
    reads_conditional_means,
)
from exactsearch.prover.expectations.estimates import places
from exactsearch.prover.expectations.independence import independences
from exactsearch.prover.expectations.means import means
from exactsearch.prover.expectations.moment_facts import Fact, maximal, signed, sizes, square, tails, walk
from exactsearch.prover.expectations.numbers import Variable, is_arithmetic, term_at
from exactsearch.prover.expectations.passages import passages
from exactsearch.prover.pool import CITABLE, Pool, atoms_within, subterms
from exactsearch.prover.rewriting import (
    Reason,
    Renaming,
    citing,
    defining,
    prove_premises,
    renamed,
    vector,
)
from exactsearch.prover.summing import without

MAX_VARIABLES = 5
ALGEBRAIC = ("inverse", "sqrt", "abs", "indicator")


def applies(pool: Pool) -> bool:
    """Whether the goal compares means over a few outcomes, with no other function of them than these."""
    found = [atom for atom in atoms_within(pool.goal) if atom.bound]
    found = [atom for atom in found if any(x.op == "entry" for x in subterms(atom))]
    if not all(map(is_arithmetic, pool.goal)) or not CITABLE.get()("gram_determinant"):
        return False
    return all(map(_is_plain, found)) and any(map(_is_plain, atoms_within(pool.hypotheses)))


def is_urgent(pool: Pool) -> bool:
    """The first stages are slow on conditional means and on independence, and would hide the variables."""
    return reads_conditional_means(pool.hypotheses) or any(independences(pool.hypotheses))


def _is_plain(atom: Term) -> bool:
    return any(means(atom)) and not is_entropy(atom) and all(v.domain.op == "range" for v in atom.bound)


def refute(pool: Pool) -> bool:
    certain = [x.formula for x in sure.events(pool)]
    known = [x for x in pool.in_view() if is_arithmetic(x) and x not in certain]
    facts: dict[Term, Callable[[], object]] = dict.fromkeys(known, bool)
    if _by_a_passage(pool, facts | _meanings(pool, known)):
        return pool.close()
    for atom in filter(_is_plain, atoms_within(known)):
        facts |= tails(pool, atom)
    if any(space.variables for space in _spaces(pool, known)):
        facts |= (fact for atom in filter(_is_plain, atoms_within(pool.goal)) for fact in sizes(pool, atom))
    spaces, names = _spaces(pool, facts), Abbreviations()
    if len(facts) == len(known) and not any(space.variables for space in spaces):
        return False
    facts |= _meanings(pool, facts)
    for space in spaces:
        facts |= space.equations([ONE, *space.variables])
        space.abbreviate(names)
        facts |= space.variances()
    if _has_loose_mean(pool, facts, names):
        return False
    return names.refute(pool.scope, _with_minors(facts, spaces, names)) and pool.close()


def _meanings(pool: Pool, formulas: Iterable[Term]) -> dict[Term, Callable[[], object]]:
    lines = (rules.define(atom) for atom in atoms_within(formulas) if atom.op in ALGEBRAIC)
    return {line.formula: partial(pool.scope.add, line) for line in lines}


def _spaces(pool: Pool, formulas: Iterable[Term]) -> list[Space]:
    totals = list(filter(_is_plain, atoms_within(formulas)))
    return [Space(pool, p, totals) for p in dict.fromkeys(next(means(atom)).p for atom in totals)]


def _by_a_passage(pool: Pool, facts: Facts) -> bool:
    """Where the goal asks whether one of a few steps reaches a level."""
    totals = list(filter(_is_plain, atoms_within(pool.goal)))
    steps = dict(fact for atom in totals for fact in walk(pool, atom))
    if not steps and any(x.op == "indicator" for atom in totals for x in atom.body.atoms):
        steps = dict(fact for space in _spaces(pool, facts) for fact in space.passage())
    return bool(steps) and Abbreviations().refute(pool.scope, [{**facts, **steps}])


def _has_loose_mean(pool: Pool, facts: Facts, names: Abbreviations) -> bool:
    """Whether the goal needs a bound on a mean of which nothing else speaks."""
    others = atoms_within(x for x in facts if x not in pool.goal)
    loose = (x for x in places(pool) if _is_plain(x.atom) and x.atom not in others)
    return any(
        names.short(poly(x.atom)).atom is x.atom and (x.side > 0 or not signs.atom_sign(x.atom))
        for x in loose
    )


def _with_minors(facts: Facts, spaces: Sequence[Space], names: Abbreviations) -> Iterator[Facts]:
    yield facts
    if variances := dict(fact for space in spaces for fact in space.signed_sums(names)):
        yield {**facts, **variances}
    pairs = {**facts, **dict(fact for space in spaces for fact in space.pairs(names))}
    yield from [pairs] if len(pairs) > len(facts) else []
    for minors in (Space.pairs_with_sums, Space.triples):
        if more := dict(fact for space in spaces for fact in minors(space, names)):
            yield pairs | more


class Space:
    """The `variables`, at an outcome w under the law p, whose products have means in view."""

    def __init__(self, pool: Pool, p: Term, totals: Sequence[Term]) -> None:
        self.pool, self.p, self.w = pool, p, sets.variable(p.domain.points)
        self.weight = poly(sets.entry(p, sets.value_of(self.w)))
        self._conditional: dict[Poly, tuple[Conditioning, Poly]] = {}  # what is given, and what is averaged
        self._at = Variable([self.w], self.weight, ONE)
        self._sure = [x for x in sure.events(pool) if x.groups.p is p and x.event_at(self.w).op in COMBINABLE]
        stated = [x for x in independences(pool.hypotheses) if x.groups.p is p]
        self._independences = [*stated, *(x.reversed() for x in stated)]
        terms = [x for atom in totals if (x := term_at(atom, p, self.w)) is not None and len(x.terms) == 1]
        self._products = [self._factors(term) for term in terms]
        self._products += [self._factors(x) for _, x in list(self._conditional.values()) if len(x.terms) == 1]
        self._squared = [multiply(x[::2]) for x in self._products if x and x[::2] == x[1::2]]
        # Of a variable with no mean square in view, and no range, a covariance says nothing.
        paired = (x for product in self._products if len(product) == 2 for x in product)
        found = [
            *self._squared,
            *(x for x in paired if x in self._conditional or _has_range(x) or _along_a_row(x)),
        ]
        found += [x for centre, (_, x) in self._conditional.items() if centre in found]
        divisors = [x.argument for x in atoms_within(pool.hypotheses) if x.op == "inverse"]
        tests = (
            x for pair in self._products if len(pair) == 2 and set(pair) & {*self._squared} for x in pair
        )
        found += [
            x for x in tests if x * x == x and (x.atoms[0].condition.op == "==" or self.mean(x) in divisors)
        ]
        for event in (each.event_at(self.w) for each in self._sure):
            parts = [multiply(self._factors(from_monomial(m))) for m in event.left.terms]
            found += parts if found and event.op == "==" else []
        self.variables = [x for x in dict.fromkeys(found) if x != ONE][:MAX_VARIABLES]

    def mean(self, x: Poly) -> Poly:
        return sums.summation([self.w], self.weight * x)

    def _factors(self, term: Poly) -> list[Poly]:
        """Those that read the outcome, each as often as it occurs. A conditional mean is one factor."""
        ((m, _),) = term.terms.items()
        found, inverses = [], set()
        for atom, exponent in (x for x in m if self.w in x[0].free):
            x = poly(atom) if exponent > 0 else from_monomial([(atom, -1)])
            if (conditional := conditional_mean(atom, self.w)) is not None:
                x *= conditional[0].inverse
                self._conditional[x] = conditional
                inverses.add(conditional[0].inverse)
            found += [x] * abs(exponent)
        return [x for x in found if x not in inverses]

    def abbreviate(self, names: Abbreviations) -> None:
        pairs = itertools.combinations_with_replacement(self.variables, 2)
        firsts = {atom for x in self.variables for atom in self.mean(x).atoms}
        for x, y in pairs:
            if (atom := self.mean(x * y).atom) is not None and atom not in firsts:
                names.name(atom, self.mean(x) * self.mean(y))

    def variances(self) -> Iterator[Fact]:
        for x in self.variables:
            yield square(self.pool, self._at.of(x - self.mean(x)))
            yield from self._range(x)
            if (row := _along_a_row(x)) is not None:
                yield square(
                    self.pool, Variable([self.w, *row.outcomes], self.weight * row.weight, row.term - x)
                )

    def pairs(self, names: Abbreviations) -> Iterator[Fact]:
        errors = [
            x - centre for centre, (_, x) in self._conditional.items() if {x, centre} <= {*self.variables}
        ]
        for variables in (self.variables, errors):
            yield from (self._minor(names, *pair) for pair in itertools.combinations(variables, 2))

    def signed_sums(self, names: Abbreviations) -> Iterator[Fact]:
        """The variances of their sums and differences. Of many, only the shortest and the longest."""
        count = len(self.variables)
        for size in range(2, count + 1) if count < MAX_VARIABLES else (2, count):
            for first, *others in itertools.combinations(self.variables, size):
                for chosen in itertools.product(*((x, -x) for x in others)):
                    yield self._minor(names, first + add_up(chosen))

    def pairs_with_sums(self, names: Abbreviations) -> Iterator[Fact]:
        """Where two variables stand alike to a third, these say as much as the determinant."""
        for x, y, z in itertools.permutations(self.variables, 3) if len(self.variables) == 3 else ():
            yield self._minor(names, x + y if x.key < y.key else x - y, z)

    def triples(self, names: Abbreviations) -> Iterator[Fact]:
        return (self._minor(names, *triple) for triple in itertools.combinations(self.variables, 3))

    def _minor(self, names: Abbreviations, *chosen: Poly) -> Fact:
        def covariance(x: Poly, y: Poly) -> Poly:
            return names.short(self.mean(x * y) - self.mean(x) * self.mean(y))

        def cite() -> object:
            if len(chosen) == 1:
                return square(self.pool, self._at.of(chosen[0] - self.mean(chosen[0])))[1]()
            vectors = zip("Pxyz", (self.weight, *chosen), strict=False)
            name = "covariance_bound" if len(chosen) == 2 else "gram_determinant"
            line = citing(name, S=self.w.domain, **{k: vector(self.w, x) for k, x in vectors})({})
            self.pool.scope.add(line)
            return prove_premises(self.pool, rules.instantiation_of(line).premise)

        return compare(_determinant([[covariance(x, y) for y in chosen] for x in chosen]), ">="), cite

    def _range(self, x: Poly) -> Iterator[Fact]:
        bounds = signs.bounds(x.atom) if x.atom is not None else []
        gaps = [(x - b.value) * b.side for b in bounds if self.w not in b.value.free]
        row = _along_a_row(x)
        gaps += [1 - x] if row is not None and row.term * row.term == row.term else []
        for gap in [*gaps, multiply(gaps)] if len(gaps) == 2 else gaps:
            yield signed(self.pool, self._at.of(gap))

    def equations(self, multipliers: Sequence[Poly], *, for_all: bool = False) -> Iterator[Fact]:
        """What the tower property, sure events and independence say of products with these."""
        for centre, (way, x) in self._conditional.items():
            for g in [*multipliers, *way.expressions] if centre in self.variables or for_all else [ONE]:
                if g in way.expressions or way.is_given(g):
                    prove = partial(orthogonality, self.pool, way, x, g)
                    yield compare(self.mean(g * (x - centre)), "=="), prove
                elif apart := next(
                    (i for i in self._independences if i.separates(g, x, way.tie, self.w)), None
                ):
                    identity = apart.conditioned(g, x, centre, self.w)
                    yield compare(self.mean(g * (x - centre)), "=="), partial(identity.prove, self.pool, {})
        for each, g in itertools.product(self._sure, multipliers):
            event, hit = each.event_at(self.w), renamed(each.hit, {each.groups.w: sets.value_of(self.w)})
            if event.op == "==" or signs.sign(g):
                reasons: list[Reason] = [partial(_instance, each.surely, self.w), *map(defining, hit.atoms)]
                relation = "==" if event.op == "==" else ">="
                yield signed(self.pool, self._at.of(g * event.left), relation, reasons)
        pairs = [list(pair) for pair in itertools.combinations(self.variables, 2)]
        yield from self._factorised([*self._products, *pairs])

    def passage(self) -> Iterator[Fact]:
        """A maximal inequality, with what makes the later steps fair to one who stops at the level."""
        if (found := passages(self.pool, self.w)) is None:
            return
        yield from maximal(self.pool, self._at, found, is_squared=bool(self._squared))
        stopped, others = found.directions()[:-1], found.unmet()
        parts = [x for step in found.steps for m in step.terms for x in self._factors(from_monomial(m))]
        if self._squared:
            stopped = [first * x for first, x in zip(found.firsts[:-1], found.steps, strict=False)]
            centres = [x for x in parts if x in self._conditional]
            others = [*self.variables, *centres]
            yield from (square(self.pool, self._at.of(self._conditional[x][1] - x)) for x in centres)
        yield from self.equations([ONE, *others, *stopped], for_all=True)
        yield from self._factorised([[g, x] for g in stopped for x in dict.fromkeys(parts)])
        for event in (multiply(x) for x in self._products if x and all(y * y == y for y in x)):
            yield signed(self.pool, self._at.of(event - found.restated(event)), "==")

    def _factorised(self, products: list[list[Poly]]) -> Iterator[Fact]:
        """The mean of a product of independent factors is the product of their means."""
        for product in products:
            for independence in self._independences:
                second = [x for x in product if independence.is_second(x, self.w)]
                first = [x for x in product if x not in second]
                g, x = multiply(first), multiply(second)
                if first and second and independence.separates(g, x, ONE, self.w):
                    prove = partial(independence.conditioned(g, x, self.mean(x), self.w).prove, self.pool, {})
                    yield compare(self.mean(g * x) - self.mean(g) * self.mean(x), "=="), prove
                    products += [first, second]
                    break


def _determinant(rows: Sequence[list[Poly]]) -> Poly:
    minors = ([row[:i] + row[i + 1 :] for row in rows[1:]] for i in range(len(rows)))
    return add_up(rows[0][i] * _determinant(x) * (-1) ** i for i, x in enumerate(minors)) if rows else ONE


def _along_a_row(x: Poly) -> Variable | None:
    """The variable whose mean this is, under a distribution such as a row of a kernel."""
    if x.atom is None or x.atom.op != "sum":
        return None
    variables, (body,) = opened(x.atom)
    weight = next((y for y in body.atoms if sums.summation(variables, poly(y)) == ONE), None)
    return None if weight is None else Variable(variables, poly(weight), without(body, weight))


def _has_range(x: Poly) -> bool:
    return x.atom is not None and x.atom.op == "entry" and len(signs.bounds(x.atom)) == 2


def _instance(formula: Term, w: Term, values: Renaming) -> Line:
    return rules.instance(formula, values[w])
