"""A contradiction among polynomial inequalities, as a sum of their products, found by linear programming."""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

import flint
import highspy
from flint import fmpq

from exactsearch.kernel.normalize import signs
from exactsearch.kernel.normalize.terms import (
    MAX_BITS,
    ONE,
    ZERO,
    Monomial,
    Poly,
    Term,
    from_monomial,
    poly,
    times,
)
from exactsearch.kernel.proof.rules import Product
from exactsearch.prover import oracle

MAX_COLUMNS = 2500
MAX_EXACT = 600  # the columns of a programme that is solved without floats


class _Ring:
    """FLINT's polynomials in the atoms of some terms, which have no negative exponents."""

    def __init__(self, *terms: Poly) -> None:
        self.atoms = sorted({atom for p in terms for atom in p.atoms}, key=lambda a: a.key)
        self.ring = flint.fmpq_mpoly_ctx.get(("x", max(1, len(self.atoms))), "lex")

    def of(self, p: Poly) -> flint.fmpq_mpoly:
        rows = {tuple(dict(m).get(a, 0) for a in self.atoms) or (0,): c for m, c in p.terms.items()}
        return self.ring.from_dict(rows)

    def term(self, p: flint.fmpq_mpoly) -> Poly:
        rows = p.to_dict().items()
        return Poly((times((), tuple(zip(self.atoms, map(int, m), strict=False))), c) for m, c in rows)


def _is_polynomial(p: Poly) -> bool:
    return all(e > 0 for m in p.terms for _, e in m)


@lru_cache(maxsize=1 << 11)
def factors(p: Poly) -> list[tuple[Poly, int]]:
    """The irreducible factors of a polynomial with no negative exponents."""
    if not p.atoms or not _is_polynomial(p):
        return []
    ring = _Ring(p)
    return [(signs.orient(ring.term(factor))[1], int(e)) for factor, e in ring.of(p).factor()[1]]


def division(p: Poly, divisor: Poly) -> tuple[Poly, Poly]:
    """The quotient and the remainder. With a negative exponent in either term, the quotient is 0."""
    if not (_is_polynomial(p) and _is_polynomial(divisor)):
        return ZERO, p
    ring = _Ring(p, divisor)
    whole, remainder = divmod(ring.of(p), ring.of(divisor))
    return ring.term(whole), ring.term(remainder)


@lru_cache(maxsize=1 << 13)
def quotient(target: Monomial, m: Monomial) -> Monomial | None:
    powers = dict(target)
    for atom, e in m:
        powers[atom] = powers.get(atom, 0) - e
    if any(e < 0 and (atom.op == "inverse" or not signs.is_positive(atom)) for atom, e in powers.items()):
        return None
    return times((), tuple((atom, e) for atom, e in powers.items() if e))


class Shifts:
    """Finds the monomials by which others may be multiplied to land on these targets.

    A monomial's exponents are the digits of one integer, so a quotient is a difference.
    """

    BASE = 8 * MAX_BITS  # more than the spread of the differences of exponents

    def __init__(self, targets: Iterable[Monomial]) -> None:
        self._places: dict[Term, int] = {}
        self._targets = {self._code(target): target for target in targets}
        self._quotients: dict[int, Monomial | None] = {}

    def _code(self, m: Monomial) -> int:
        for atom, _ in m:
            if atom not in self._places:
                self._places[atom] = self.BASE ** len(self._places)
        return sum(e * self._places[atom] for atom, e in m)

    def moving(self, monomials: Iterable[Monomial], least: float) -> list[Monomial]:
        """The multipliers that take at least so many of these monomials, and at least one, to targets."""
        sources = {self._code(m): m for m in monomials}
        votes = Counter(target - source for source in sources for target in self._targets)
        shifts = [shift for shift, count in votes.items() if count >= least]
        for shift in shifts:
            if shift not in self._quotients:
                source = next(source for source in sources if source + shift in self._targets)
                self._quotients[shift] = quotient(self._targets[source + shift], sources[source])
        return [u for shift in shifts if (u := self._quotients[shift]) is not None]


def completed_squares(p: Poly, depth: int = 3) -> Iterator[Poly]:
    """The squares that completing the square in one atom after another takes out of p."""
    for atom in p.atoms:
        rows = p.by_power(atom)
        top = max(rows)
        if top % 2 == 0 and top and (half := rows.get(top // 2)) is not None:
            root = rows[top] * poly(atom) ** (top // 2) * 2 + half
            yield root.content(signs.is_positive)[2]
            if depth and len(p.terms) < 30:
                yield from itertools.islice(completed_squares(p * rows[top] * 4 - root * root, depth - 1), 4)


def _squares(literals: Sequence[Term]) -> list[Poly]:
    candidates: list[Poly] = []
    for p in (literal.left for literal in literals):
        candidates += completed_squares(p)
        candidates += [f for f, _ in factors(p) if len(f.terms) > 1]
    evens = [m for x in literals for m in x.left.terms if all(e % 2 == 0 for _, e in m)]
    atoms = [((atom, 1),) for x in literals for atom in x.left.atoms]
    roots = [
        from_monomial(m)
        for m in dict.fromkeys([(), *(tuple((a, e // 2) for a, e in m) for m in evens), *atoms])
    ]
    for a, b in itertools.combinations(roots[:8], 2):
        candidates += [a - b, a + b]
    return list(dict.fromkeys(signs.orient(f)[1] for f in candidates if len(f.terms) > 1))


class Programme:
    """Its columns are products that are at least 0, and it seeks a sum of them that is identically 0."""

    def __init__(self, literals: Sequence[Term]) -> None:
        self.literals = literals
        self.effort = 0
        self.columns: dict[tuple[Poly, bool, bool], Product] = {}
        self.bases = [(x.left, Product(ONE, [(x.left, x.op)])) for x in literals]
        self.targets = list(dict.fromkeys(m for x in literals for m in x.left.terms))
        self._offer(self.bases)

    def _offer(self, columns: Iterable[tuple[Poly, Product]]) -> None:
        for value, product in itertools.islice(columns, max(0, MAX_COLUMNS - len(self.columns))):
            self.columns.setdefault((value, _is_strict(product), _is_equation(product)), product)

    def _scaled(self, bases: Iterable[tuple[Poly, Product]], share: float) -> Iterator[tuple[Poly, Product]]:
        """Multiples of the bases in which at least this share of the monomials are already wanted."""
        wanted = Shifts(self.targets)
        for value, product in bases:
            is_equation = _is_equation(product)
            multipliers = wanted.moving(value.terms, share * len(value.terms))
            usable = [u for u in multipliers if is_equation or signs.monomial_sign(u)]
            for u in sorted(usable, key=lambda u: [(a.key, e) for a, e in u]):
                multiplier = from_monomial(u)
                yield value * multiplier, product._replace(multiplier=multiplier)

    def _times_literals(self, bases: Sequence[tuple[Poly, Product]]) -> list[tuple[Poly, Product]]:
        multiples: list[tuple[Poly, Product]] = []
        sides = [(x.left, x.op) for x in self.literals]
        for value, product in bases:
            for p, relation in sides[sides.index(product.factors[-1]) if product.factors else 0 :]:
                if len(value.terms) * len(p.terms) < 200 and len(multiples) < MAX_COLUMNS // 4:
                    multiples.append((value * p, product._replace(factors=[*product.factors, (p, relation)])))
        return multiples

    def widen(self) -> None:
        """Go on to the next effort.

        1: multiples of the literals. 2: products of two, and squares. 3: another round of each.
        """
        self.effort += 1
        if self.effort == 1:
            self._offer(self._scaled(self.bases, 0))
            return
        squares = [(s * s, Product(ONE, [], s)) for s in _squares(self.literals)]
        pairs = self._times_literals(self.bases)
        if self.effort == 2:
            self._offer(pairs + squares)
            self._offer(self._scaled(pairs + squares, 0.3))
            return
        triples = self._times_literals(squares + pairs)
        self._offer(triples)
        self.targets = list(dict.fromkeys(m for value, _, _ in self.columns for m in value.terms))[:120]
        self._offer(self._scaled(self.bases + squares + pairs, 0.7))

    def solve(self) -> list[Product] | None:
        columns = dict(self.columns)
        for m in dict.fromkeys([(), *(m for value, _, _ in self.columns for m in value.terms)]):
            if level := signs.monomial_sign(m):
                columns.setdefault(
                    (from_monomial(m), level == signs.POSITIVE, False), Product(from_monomial(m), [])
                )
        products = list(columns.values())
        rows: dict[Monomial | None, int] = {None: 0}  # row 0 gives the strict columns a total weight of 1
        entries = [
            {rows.setdefault(m, len(rows)): c for m, c in value.terms.items()}
            | ({0: fmpq(1)} if strict else {})
            for value, strict, _ in columns
        ]
        # Short proofs are cheap ones: few terms, and no multiplier or product that is not needed.
        costs = [
            len(e) * (1 + len(p.factors) + len(p.multiplier.atoms))
            for e, p in zip(entries, products, strict=True)
        ]
        free = [equation for _, _, equation in columns]
        weights = _weights(entries, free, _support(entries, len(rows), free, costs))
        if weights is None and len(entries) <= MAX_EXACT and any(_is_delicate(x.left) for x in self.literals):
            weights = _weights(entries, free, oracle.exact_support(entries, free))
        if weights is None:
            return None
        weighted = [(products[j], w) for j, w in weights.items()]
        unit = next((abs(w) for p, w in weighted if p.factors), fmpq(1))
        return [p._replace(multiplier=p.multiplier * (w / unit)) for p, w in weighted]


def _is_delicate(p: Poly) -> bool:
    """Whether a product of two coefficients may have more digits than the floats' tolerance allows for."""
    return any(c.height_bits() > 12 for c in p.terms.values())


def _weights(
    entries: Sequence[dict[int, fmpq]], free: Sequence[bool], chosen: list[int] | None
) -> dict[int, fmpq] | None:
    """The exact weights of the chosen columns, if they have the signs that they must."""
    exact = None if chosen is None else _exactly([entries[j] for j in chosen])
    if chosen is None or exact is None:
        return None
    weights = {j: w for j, w in zip(chosen, exact, strict=True) if w}
    return weights if all(w > 0 or free[j] for j, w in weights.items()) else None


def _is_equation(product: Product) -> bool:
    return any(relation == "==" for _, relation in product.factors)


def _is_strict(product: Product) -> bool:
    strict = all(relation == ">" for _, relation in product.factors)
    return strict and signs.sign(product.multiplier) == signs.sign(product.square) == signs.POSITIVE


def _support(
    entries: Sequence[dict[int, fmpq]], rows: int, free: Sequence[bool], costs: Sequence[int]
) -> list[int] | None:
    """The columns of a basic solution, in floating point."""
    solver = highspy.Highs()
    solver.setOptionValue("output_flag", False)
    solver.setOptionValue("threads", 1)
    solver.setOptionValue("presolve", "on" if len(entries) > 100 else "off")
    solver.setOptionValue("simplex_iteration_limit", 20_000)
    model = highspy.HighsLp()
    model.num_col_, model.num_row_ = len(entries), rows
    model.col_cost_ = [0.0 if f else float(cost) for f, cost in zip(free, costs, strict=True)]
    model.col_lower_ = [-highspy.kHighsInf if f else 0.0 for f in free]
    model.col_upper_ = [highspy.kHighsInf] * len(entries)
    model.row_lower_ = model.row_upper_ = [1.0] + [0.0] * (rows - 1)
    scales = [max((abs(c) for i, c in column.items() if i), default=1) for column in entries]
    model.a_matrix_.start_ = [0, *itertools.accumulate(map(len, entries))]
    model.a_matrix_.index_ = [i for column in entries for i in column]
    model.a_matrix_.value_ = [
        float(c / s if i else c) for column, s in zip(entries, scales, strict=True) for i, c in column.items()
    ]
    solver.passModel(model)
    solver.run()
    if solver.getModelStatus() != highspy.HighsModelStatus.kOptimal:
        return None
    return [j for j, weight in enumerate(solver.getSolution().col_value) if abs(weight) > 1e-12]


def _exactly(columns: Sequence[dict[int, fmpq]]) -> list[fmpq] | None:
    """Exact weights that make row 0 add up to 1 and the others to 0."""
    rows, n = sorted({0, *(i for column in columns for i in column)}), len(columns)
    cells = [[*(column.get(i, 0) for column in columns), int(i == 0)] for i in rows]
    reduced, rank = flint.fmpq_mat(cells).rref()
    weights = [fmpq(0)] * n
    for i in range(rank):
        pivot = next(j for j in range(n + 1) if reduced[i, j] != 0)
        if pivot == n:
            return None
        weights[pivot] = reduced[i, n]
    return weights
