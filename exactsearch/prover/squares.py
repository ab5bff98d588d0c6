"""A contradiction among polynomial inequalities, as a sum of their products with sums of squares.

Clarabel solves a semidefinite programme in floats. Where the inequality is tight, its matrices are singular,
and rounding would spoil them. So each is first confined to its range, whose rational basis is guessed. Then
it is rounded, corrected exactly, and written as squares by completing them.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

import flint
import numpy as np
from flint import fmpq
from numpy.typing import NDArray

from exactsearch.budget import check_time
from exactsearch.kernel.normalize import signs
from exactsearch.kernel.normalize.terms import ONE, ZERO, Monomial, Poly, Term, add_up, multiply, poly
from exactsearch.kernel.proof.rules import Product
from exactsearch.prover import oracle

MAX_BASIS = 56  # monomials in one sum of squares
MAX_ENTRIES = 2000  # unknowns in all
MAX_FACTORS = 3
MAX_BITS = 300  # in one weight
ROUNDS = 4  # of confining the matrices
NEGLIGIBLE = 1e-5  # an eigenvalue, beside the greatest

Floats = NDArray[np.float64]


@dataclass
class _Block:
    """A product times a quadratic form in the `basis`. With an equation in it, the form may have any sign."""

    product: Product
    basis: list[Poly]
    is_strict: bool = False

    @property
    def is_free(self) -> bool:
        return self.product.relation() == "=="

    def places(self) -> list[tuple[int, int]]:
        """The entries of the form's upper triangle, in Clarabel's order."""
        return [(i, j) for j in range(len(self.basis)) for i in range(j + 1)]

    def columns(self) -> list[Poly]:
        value = self.product.value()
        return [self.basis[i] * self.basis[j] * value * (1 if i == j else 2) for i, j in self.places()]


def contradiction(literals: Sequence[Term]) -> list[Product] | None:
    """Products that add up to 0, and of which one is positive."""
    if not literals or any(e < 0 for x in literals for m in x.left.terms for _, e in m):
        return None
    degree = max(_degree(x.left) for x in literals)
    for limit in range(max(2, degree), degree + 3):
        blocks = _blocks(literals, limit)
        if blocks is None:
            return None
        if (products := _solve(_pruned(blocks))) is not None:
            return products
    return None


def _degree(p: Poly) -> int:
    return max((sum(e for _, e in m) for m in p.terms), default=0)


def _monomials(atoms: Sequence[Term], degree: int) -> list[Poly]:
    choices = (itertools.combinations_with_replacement(atoms, d) for d in range(degree + 1))
    return [multiply(map(poly, choice)) for choice in itertools.chain(*choices)]


def _blocks(literals: Sequence[Term], degree: int) -> list[_Block] | None:
    """All the terms up to this degree, unless they are too many."""
    atoms = sorted(oracle.unknowns(literals), key=lambda atom: atom.key)
    if math.comb(len(atoms) + degree // 2, len(atoms)) > MAX_BASIS:
        return None
    sides = [(x.left, x.op) for x in literals if x.op != "=="]
    sides += [
        (poly(atom), ">" if signs.is_positive(atom) else ">=") for atom in atoms if signs.atom_sign(atom)
    ]
    blocks = []
    for x in literals:
        if x.op == "==":
            multipliers = _monomials(atoms, degree - _degree(x.left))
            blocks += [_Block(Product(m, [(x.left, "==")]), [ONE]) for m in multipliers]
    for count in range(MAX_FACTORS + 1):
        more = []
        for chosen in itertools.combinations(sides, count):
            room = degree - sum(_degree(side) for side, _ in chosen)
            product = Product(ONE, chosen)
            if room >= 0:
                more.append(_Block(product, _monomials(atoms, room // 2)))
            if room >= 0 and product.relation() == ">":
                more.append(_Block(product, [ONE], is_strict=True))
        if sum(len(block.places()) for block in blocks + more) > MAX_ENTRIES:
            return blocks if count > 1 else None
        blocks += more
    return blocks


def _pruned(blocks: list[_Block]) -> list[_Block]:
    """A monomial that only diagonal entries give, all with one sign, forces those entries to be 0."""
    givers: dict[Monomial, list[tuple[int, int, int, bool]]] = {}
    for b, block in enumerate(blocks):
        for (i, j), column in zip(block.places(), block.columns(), strict=True):
            for m, c in column.terms.items():
                givers.setdefault(m, []).append((b, i, j, c > 0))
    free = {b for b, block in enumerate(blocks) if block.is_free}
    dropped: set[tuple[int, int]] = set()
    before = -1
    while len(dropped) > before:
        before = len(dropped)
        for entries in givers.values():
            left = [
                (b, i, j, up) for b, i, j, up in entries if (b, i) not in dropped and (b, j) not in dropped
            ]
            if all(i == j and b not in free and up == left[0][3] for b, i, j, up in left):
                dropped.update((b, i) for b, i, _, _ in left)
    for b, block in enumerate(blocks):
        block.basis = [p for i, p in enumerate(block.basis) if (b, i) not in dropped]
    return [block for block in blocks if block.basis]


def _solve(blocks: list[_Block]) -> list[Product] | None:
    for _ in range(ROUNDS):
        check_time()
        if not any(block.is_strict for block in blocks):
            return None
        rows = _equations(blocks)
        values = _interior_point(blocks, rows)
        if values is None:
            return None
        confined = list(_confined(blocks, values))
        if [len(block.basis) for block in confined] == [len(block.basis) for block in blocks]:
            roundings = (_rounded(blocks, rows, values, unit) for unit in (1, 12, 120, 10**4, 10**8))
            return next(filter(None, roundings), None)
        blocks = confined
    return None


def _equations(blocks: Sequence[_Block]) -> list[dict[int, fmpq]]:
    """The first gives the strict terms a total weight of 1, and each other says that a monomial cancels."""
    weights: dict[int, fmpq] = {}
    rows: dict[Monomial, dict[int, fmpq]] = {}
    columns = [(block, column) for block in blocks for column in block.columns()]
    for place, (block, column) in enumerate(columns):
        if block.is_strict and block.product.factors:
            weights[place] = fmpq(1)
        for m, c in column.terms.items():
            rows.setdefault(m, {})[place] = c
    return [weights, *rows.values()]


def _interior_point(blocks: Sequence[_Block], rows: Sequence[dict[int, fmpq]]) -> list[float] | None:
    """With nothing to minimise, the solver ends at matrices of the greatest rank."""
    import clarabel
    from scipy import sparse

    cells = []
    for i, row in enumerate(rows):
        size = max(map(abs, row.values()), default=fmpq(1))
        cells += [(i, j, float(c / size)) for j, c in row.items()]
    cones, height, width = [clarabel.ZeroConeT(len(rows))], len(rows), 0
    for block in blocks:
        places = block.places()
        if not block.is_free:
            cells += [
                (height + k, width + k, -1.0 if i == j else -math.sqrt(2)) for k, (i, j) in enumerate(places)
            ]
            size_of = len(block.basis)
            cones.append(clarabel.PSDTriangleConeT(size_of) if size_of > 1 else clarabel.NonnegativeConeT(1))
            height += len(places)
        width += len(places)
    at_rows, at_columns, entries = zip(*cells, strict=True)
    matrix = sparse.csc_matrix((entries, (at_rows, at_columns)), shape=(height, width))
    settings = clarabel.DefaultSettings()
    settings.verbose, settings.max_iter, settings.max_threads = False, 60, 1
    settings.tol_feas = settings.tol_gap_abs = settings.tol_gap_rel = 1e-11
    right = np.eye(1, height).ravel()
    zero = sparse.csc_matrix((width, width))
    solution = clarabel.DefaultSolver(zero, np.zeros(width), matrix, right, cones, settings).solve()
    residual = np.abs(matrix @ np.array(solution.x) + np.array(solution.s) - right).max()
    return list(solution.x) if "Infeasible" not in str(solution.status) and residual < 1e-5 else None


def _confined(blocks: Sequence[_Block], values: Sequence[float]) -> Iterator[_Block]:
    """Each block with a basis of its matrix's range."""
    remaining = iter(values)
    matrices = [_symmetric(block, [next(remaining) for _ in block.places()]) for block in blocks]
    least = NEGLIGIBLE * max(
        np.abs(matrix).max() for block, matrix in zip(blocks, matrices, strict=True) if not block.is_free
    )
    for block, matrix in zip(blocks, matrices, strict=True):
        sizes, vectors = np.linalg.eigh(matrix)
        spanning = vectors[:, sizes > least].T
        if block.is_free or len(spanning) == len(block.basis):
            yield block
        elif len(spanning):
            rows = _echelon(spanning)
            basis = [add_up(p * _simplest(c) for p, c in zip(block.basis, row, strict=True)) for row in rows]
            yield _Block(block.product, basis, block.is_strict)


def _symmetric(block: _Block, entries: Sequence[float]) -> Floats:
    matrix = np.zeros((len(block.basis), len(block.basis)))
    for (i, j), entry in zip(block.places(), entries, strict=True):
        matrix[i, j] = matrix[j, i] = entry
    return matrix


def _echelon(rows: Floats) -> Floats:
    """Rows with the same span, each with a 1 where the others have 0."""
    rows = rows.copy()
    for i in range(len(rows)):
        pivot = np.abs(rows[i]).argmax()
        unit = rows[i] / rows[i, pivot]
        rows -= np.outer(rows[:, pivot], unit)
        rows[i] = unit
    return rows


def _simplest(x: float) -> Fraction:
    guesses = (Fraction(x).limit_denominator(limit) for limit in (1, 2, 4, 8, 16, 32, 1000))
    return next(guess for guess in guesses if abs(guess - x) < 2e-3)


def _rounded(
    blocks: Sequence[_Block], rows: Sequence[dict[int, fmpq]], values: Sequence[float], unit: int
) -> list[Product] | None:
    """Round to multiples of 1/unit, and change as few entries as will cancel each monomial exactly."""
    exact = [fmpq(round(value * unit), unit) for value in values]
    errors = [sum((c * exact[j] for j, c in row.items()), fmpq(0)) for row in rows[1:]]
    width = len(exact)
    cells = [
        [*(row.get(j, 0) for j in range(width)), error] for row, error in zip(rows[1:], errors, strict=True)
    ]
    reduced, rank = flint.fmpq_mat(cells).rref()
    for i in range(rank):
        exact[next(j for j in range(width) if reduced[i, j] != 0)] -= reduced[i, width]
    remaining, products = iter(exact), []
    for block in blocks:
        terms = _as_squares(block, {place: next(remaining) for place in block.places()})
        if terms is None:
            return None
        products += terms
    return products if any(product.relation() == ">" for product in products) else None


def _as_squares(block: _Block, entries: dict[tuple[int, int], fmpq]) -> list[Product] | None:
    """Complete one square after another. None if the form is not positive semidefinite, or too dear."""
    products, size = [], len(block.basis)
    for k in range(size):
        weight, later = entries[k, k], range(k + 1, size)
        if (weight < 0 and not block.is_free) or (weight == 0 and any(entries[k, j] for j in later)):
            return None
        if weight.height_bits() > MAX_BITS:
            return None
        if weight != 0:
            root = block.basis[k] + add_up(
                [ZERO, *(block.basis[j] * (entries[k, j] / weight) for j in later)]
            )
            scale, _, root = root.content(lambda atom: False)
            multiplier = block.product.multiplier * weight * scale * scale
            products.append(block.product._replace(multiplier=multiplier, square=root))
            for i, j in itertools.combinations_with_replacement(later, 2):
                entries[i, j] -= entries[k, i] * entries[k, j] / weight
    return products
