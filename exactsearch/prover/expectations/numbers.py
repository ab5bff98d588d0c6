"""A goal about means, seen at one outcome as a statement about a few numbers.

Each mean, conditional mean and value of a variable becomes a real variable that keeps only its evident range.
What seems true of such numbers is likely to have a proof that looks inside no sum.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from exactsearch.export.entropies import is_entropy
from exactsearch.kernel.normalize import logic, sets, signs, sums
from exactsearch.kernel.normalize.substitution import opened, rewrite, substitute
from exactsearch.kernel.normalize.terms import ONE, ZERO, Poly, Term, Value, add_up, poly
from exactsearch.kernel.proof.calculus import derivative
from exactsearch.prover import oracle
from exactsearch.prover.expectations.conditioning import Conditioning, conditional_mean
from exactsearch.prover.expectations.independence import Independence, independences
from exactsearch.prover.expectations.laws import few_values
from exactsearch.prover.expectations.means import means
from exactsearch.prover.guide.replacing import FUNCTIONS, replaced
from exactsearch.prover.pool import Pool, replace, views

MAX_LINKED = 10  # means in the hypotheses, if those about further variables are to be read


class Average(NamedTuple):
    """The number `z` is the mean of the term `of`, given something if there is a `way`. That term stands
    for the `term` at the outcome.
    """

    z: Term
    of: Poly
    term: Poly
    way: Conditioning | None = None


def leaves(x: Value) -> Iterator[Term]:
    """The atoms that no function or comparison is applied to inside, but for a test of membership."""
    if not isinstance(x, Poly):
        for comparison in (leaf for leaf in oracle.leaves(x) if leaf.op in logic.RELATIONS):
            yield from leaves(comparison.left)
        return
    for atom in (atom for atom in x.atoms if atom.free):
        if atom.op in FUNCTIONS:
            yield from (leaf for argument in atom.args for leaf in leaves(argument))
        elif atom.op == "indicator" and is_arithmetic(atom.condition):
            yield from leaves(atom.condition)
        else:
            yield atom


def is_arithmetic(formula: Term) -> bool:
    return all(leaf.op in logic.RELATIONS for leaf in oracle.leaves(formula))


def term_at(atom: Term, p: Term, w: Term) -> Poly | None:
    """The term at w whose mean a sum is. Of several outcomes, w is one at which something is given."""
    found = [mean for mean in means(atom) if mean.p is p]
    if not found:
        return None
    mean = max(found, key=lambda m: sum(x.op != "entry" and m.outcome in x.free for x in m.term.atoms))
    mean = next((m for m in found if _has_mass(m.term, m.outcome)), mean)
    term: Poly = substitute(sums.summation(mean.others, mean.term), {mean.outcome: sets.value_of(w)})
    return term


def _has_mass(term: Poly, outcome: Term) -> bool:
    return any(x.op == "inverse" and outcome in x.free and x.argument.atoms[0].bound for x in term.atoms)


class Variable(NamedTuple):
    """A `term` at some independent `outcomes`, whose chances multiply to the `weight`."""

    outcomes: Sequence[Term]
    weight: Poly
    term: Poly

    @property
    def mean(self) -> Poly:
        return sums.summation(self.outcomes, self.weight * self.term)

    def of(self, term: Poly) -> Variable:
        return self._replace(term=term)


def influence(x: Poly, like: Variable | None = None) -> Variable | None:
    """A variable whose mean x is: x to the first order in the means. That of Var(X) is (X - E(X))^2.

    It may be asked for at the outcome of another.
    """
    p = next((mean.p for atom in x.atoms for mean in means(atom)), None)
    if like is None and p is not None:
        w = sets.variable(p.domain.points)
        like = Variable([w], poly(sets.entry(p, sets.value_of(w))), ONE)
    if like is None:
        return None
    terms = [x]
    for atom in x.atoms:
        if (term := term_at(atom, like.weight.atoms[0].vector, like.outcomes[0])) is not None:
            rows = x.by_power(atom).items()
            terms += [c * e * poly(atom) ** (e - 1) * (term - poly(atom)) for e, c in rows if e > 0]
    return like._replace(term=add_up(terms))


def slope(x: Poly, v: Term) -> Poly:
    """The derivative, away from the corners and the jumps."""
    if not any(v in atom.free for atom in x.atoms if atom is not v) and set(rows := x.by_power(v)) <= {0, 1}:
        return rows.get(1, ZERO)
    for corner in (atom for atom in x.atoms if atom.op == "abs" and v in atom.free):
        side = logic.indicator(logic.compare(corner.argument, ">=")) * 2 - 1
        x = replace(x, corner, corner.argument * side)
    steps = [atom for atom in x.atoms if atom.op in ("indicator", "floor") and v in atom.free]
    held = {atom: sets.variable(sets.interval()) for atom in steps}
    smooth = _with(x, {atom: poly(z) for atom, z in held.items()})
    result: Poly = substitute(derivative(smooth, v), {z: poly(atom) for atom, z in held.items()})
    return result


def _with(x: Value, values: dict[Term, Poly]) -> Any:
    same = {v: sets.value_of(v) for v in x.free}
    return rewrite(x, same | values, frozenset().union(*(atom.free for atom in values)))


class Laws(NamedTuple):
    """Some `chances` of the outcome w, each of which adds up to 1. If `p` is given, it is the only law.

    Or else the one chance is that under `p`, `within` the class of another outcome.
    """

    w: Term
    chances: Sequence[Poly]
    p: Term | None = None
    within: Conditioning | None = None


def one_law(p: Term) -> Laws:
    w = sets.variable(p.domain.points)
    return Laws(w, [poly(sets.entry(p, sets.value_of(w)))], p)


class Numbers:
    """`meanings` has each variable's term, after those that its range needs.

    Under one law, that is the `weight` of each term. Under several, each term keeps its own weight, and a
    fixed number is shared among the outcomes by the `unit`, which is the first law's chance.
    """

    def __init__(self, pool: Pool, laws: Laws, hypotheses: Sequence[Term]) -> None:
        self.w, (chance, *others), self.p, self.within = laws
        self.declared = list(pool.scope.names.values())
        self.weight = ONE if self.p is None else chance
        self.meanings: dict[Term, Poly] = {}
        self.averages: list[Average] = []
        self._hypotheses = hypotheses
        stated = [x for x in independences(hypotheses) if x.groups.p is self.p and self.within is None]
        self._independences = [*stated, *(x.reversed() for x in stated)]
        self._values: dict[Term, Poly] = {}
        self.unit: Poly = self.of(chance) if self.p is None else ONE
        for other in others:
            one = self._variable(ONE, {1: (ONE, True), -1: (ONE, True)}, is_whole=False)
            self.averages.append(Average(one, self.of(other), other))

    def gap(self, average: Average) -> Poly:
        return average.of - poly(average.z) * self.unit

    def of(self, x: Value) -> Any:
        """A term or a formula, in the numbers."""
        return _with(x, {leaf: self._value(leaf) for leaf in leaves(x)})

    def meaning(self, x: Poly) -> Poly:
        for z in (z for z in self.meanings if z in x.free):
            x = replaced(x, z, self.meanings[z])  # which takes no log to be that of 0
        value: Poly = substitute(x, {z: self.meanings[z] for z in x.free if z in self.meanings})
        return value

    def is_known(self, average: Average, factor: Poly) -> bool:
        """Whether a factor is fixed, or reads only what an average is given."""
        if average.way is None:
            return self.is_fixed(factor)
        if average.way.expressions:
            return average.way.is_given(self.meaning(factor))
        return all(average.way.is_given(self.meanings[z]) for z in factor.free)

    def condition_on_separators(self, most: int) -> None:
        """Where variables are independent given another, their means given that are likely to be wanted."""
        for independence in self._independences:
            way = independence.conditioning(self.w)
            ways = [x.way for x in self.averages if x.way is not None]
            if way is None or any(x.expressions for x in [way, *ways]):
                continue
            # The sides of a tie are taken as the claim has them.
            way = next((x for x in ways if x.given == way.given), way)
            taken = {z for x in self.averages if x.way and x.way.given == way.given for z in x.of.free}
            for z, x in list(self.meanings.items()):
                is_apart = x.atom is not None and x.atom.op == "entry" and independence.is_second(x, self.w)
                if is_apart and z not in taken and len(self.averages) < most:
                    self.of(way.mean(x))

    def separating(self, average: Average, factor: Poly) -> Independence | None:
        """An independence by which a factor tells nothing more about an average's term."""
        g = add_up(self.meanings[z] for z in factor.free)
        tie = ONE if average.way is None else average.way.tie
        return next((x for x in self._independences if x.separates(g, average.term, tie, self.w)), None)

    def has(self, x: Poly) -> bool:
        return all(leaf in self._values for leaf in leaves(x))

    def is_fixed(self, x: Poly) -> bool:
        return all(self.w not in self.meanings[z].free for z in x.free)

    def is_parameter(self, x: Poly) -> bool:
        """Whether it reads neither the outcome nor a mean."""
        return self.is_fixed(x) and not any(average.z in x.free for average in self.averages)

    def multilinear(self, x: Poly) -> Poly:
        """A function of a bit is a line through its two values."""
        for z in (z for z in self.meanings if z in x.free and z.domain.op == "range"):
            if sets.size(z.domain) == poly(2):
                low, high = (substitute(x, {z: z.domain.low + k}) for k in (0, 1))
                x = low + (high - low) * (poly(z) - z.domain.low)
        return x

    def _value(self, leaf: Term) -> Poly:
        if leaf not in self._values:
            self._values[leaf] = self._new_value(leaf)
        return self._values[leaf]

    def _new_value(self, leaf: Term) -> Poly:
        """A mass counts as 1, so that the sum which it divides stands for the conditional mean."""
        if self.p is None:
            view = (
                next((x for x in views(leaf) if x.domain is self.w.domain), None)
                if leaf.op == "sum"
                else None
            )
            if view is not None and self.w not in leaf.free:
                return self._average(poly(leaf), view.at(sets.value_of(self.w)), None)
        elif (conditional := conditional_mean(leaf, self.w)) is not None:
            way, x = conditional
            return ONE if x == ONE else self._average(poly(leaf) * way.inverse, x, way)
        elif self.within is not None:
            conditional = conditional_mean(leaf, self.within.w)
            if conditional is not None and (inverse := conditional[0].inverse) == self.within.inverse:
                x = substitute(conditional[1], {self.within.w: sets.value_of(self.w)})
                return ONE if x == ONE else self._average(poly(leaf) * inverse, x, None)
        elif self.w not in leaf.free and (term := term_at(leaf, self.p, self.w)) is not None:
            return self._average(poly(leaf), term, None)
        ends = self._ends(poly(leaf))
        if leaf.op == "entry" and (few := few_values(self._hypotheses, leaf)) is not None:
            ends = {1: (few.values[0], True), -1: (few.values[-1], True)}
        return poly(self._variable(poly(leaf), ends, is_whole=signs.is_whole_atom(leaf)))

    def _average(self, meaning: Poly, term: Poly, way: Conditioning | None) -> Poly:
        of = self.of(term)
        ends = self._ends(term if self.p is not None else meaning)
        z = self._variable(meaning, ends, is_whole=False)
        self.averages.append(Average(z, of, term, way))
        return poly(z)

    def _ends(self, term: Poly) -> dict[int, tuple[Poly, bool]]:
        """For each side, a bound and whether it may be attained."""
        ends = {1: (ZERO, signs.sign(term) != signs.POSITIVE)} if signs.sign(term) else {}
        if ends and all(signs.sign(1 - poly(atom)) and signs.atom_sign(atom) for atom in term.atoms):
            ends[-1] = ONE, True
        for bound in signs.bounds(term.atom) if term.atom is not None else ():
            if self.w not in bound.value.free and term.atoms[0].op in ("var", "entry"):
                ends[bound.side] = self.of(bound.value), not bound.strict
        return ends

    def _variable(self, meaning: Poly, ends: dict[int, tuple[Poly, bool]], *, is_whole: bool) -> Term:
        if is_whole and len(ends) == 2:
            where = sets.domain("range", ends[1][0], ends[-1][0] + 1)
        else:
            low, high = (ends.get(side, (sets.interval().args[0], True)) for side in (1, -1))
            where = sets.domain("interval", low[0], high[0], data=(is_whole, low[1], high[1]))
        z = sets.variable(where)
        self.meanings[z] = meaning
        return z

    def bounds(self, average: Average) -> Iterator[tuple[Sequence[Term], Poly]]:
        """Terms that are evidently not negative, whose sums keep an average within its range."""
        way, x = average.way, average.term
        for side, end, _ in signs.finite_ends(average.z.domain):
            gap = (x - self.meaning(end)) * side
            if way is not None:
                at_v = substitute(self.weight * gap, {self.w: sets.value_of(way.v)})
                yield [way.v], at_v * way.tie
            elif self.p is not None:
                v = sets.variable(self.w.domain)
                yield [v], substitute(self.weight * gap, {self.w: sets.value_of(v)})

    def hypotheses(self, certain: Sequence[Term]) -> list[Term]:
        """As far as they speak of these numbers and of other means, which then become numbers too.

        Some events at w are `certain`.
        """
        known = [self.of(x) for f in certain for x in logic.members("and", f) if is_arithmetic(x)]
        bearing = [f for f in self._hypotheses if is_arithmetic(f) and (not self.averages or self._bears(f))]
        known += map(self.of, bearing)
        for formula in filter(is_arithmetic, list(self._instances())):
            if all(leaf in self._values for leaf in leaves(formula)):
                known.append(self.of(formula))
        return [formula for formula in known if formula is not logic.TRUE]

    def _bears(self, formula: Term) -> bool:
        if any(map(is_entropy, leaves(formula))) and not any(map(is_entropy, self._values)):
            return False
        read = frozenset().union(*(meaning.free for meaning in self.meanings.values()))
        others = [
            leaf for leaf in leaves(formula) if leaf.op not in ("var", "entry") and not leaf.free <= read
        ]
        return not others or self._is_link(formula, others, read)

    def _is_link(self, formula: Term, others: Sequence[Term], read: frozenset[Term]) -> bool:
        """Whether it leads from a variable in view to others, of which another hypothesis speaks too."""
        own = {X for leaf in leaves(formula) for mean in means(leaf) for X in mean.columns()}
        rest = [x for x in self._hypotheses if x is not formula and is_arithmetic(x)]
        totals = {leaf for x in (formula, *rest) for leaf in leaves(x) if leaf.bound}
        is_plain = all(any(m.p is self.p and not m.others for m in means(leaf)) for leaf in others)
        is_chained = not own.isdisjoint(read) and all(any(X in x.free for x in rest) for X in own - read)
        return is_plain and is_chained and len(totals) <= MAX_LINKED

    def _instances(self) -> Iterator[Term]:
        """Of the hypotheses about all indices, at those in view. The outcome w is a possible one."""
        entries = [leaf for leaf in self._values if leaf.op == "entry"]
        positions = dict.fromkeys([sets.value_of(self.w), *(entry.position for entry in entries)])
        for formula in (f for f in self._hypotheses if f.op == "all" and len(f.bound) == 1):
            (v,), (body,) = opened(formula)
            for position in (x for x in positions if sets.domain_of(x) is v.domain):
                yield _with(substitute(body, {v: position}), dict.fromkeys(self.weight.atoms, ONE))
