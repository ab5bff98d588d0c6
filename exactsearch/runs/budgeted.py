"""The plain evaluator with a limit on its work, and short ways through large tables and many targets."""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Mapping
from fractions import Fraction
from itertools import combinations_with_replacement, groupby, islice
from typing import Any, TypeAlias

from exactsearch.errors import TooLarge
from exactsearch.exact import extended, real
from exactsearch.exact.counts import Counts, as_counts, is_rational
from exactsearch.exact.dist import counts_of, held, held_counts, is_sparse
from exactsearch.exact.logs import LogSum, gathered
from exactsearch.exact.real import Number
from exactsearch.kernel.evaluate.evaluator import OPERATIONS, Evaluator
from exactsearch.kernel.evaluate.values import Indexed, Integers, Listed, Subsets, Tuples, indexed, size_of
from exactsearch.notation.tree import BINDERS, TRUE, Expr, variable
from exactsearch.runs.vectors import Vector, Vectors
from exactsearch.runs.volumes import share_by_residues

MAX_OPERATIONS = 200_000
_TOO_MANY = "it has too many terms"

_Class: TypeAlias = tuple[tuple[int, ...], int]  # a target, and the number of those that it stands for


def _vectors_read(x: Expr, target: str) -> set[Expr] | None:
    """The vectors whose mass on the target `x` reads. None if it sees more of it than that and its size."""
    if target not in x.free or (x.op == "len" and x.args[0].op == "var"):
        return set()
    if x.op in ("mass", "bias") and x.args[1].op == "var" and target not in x.args[0].free:
        return {x.args[0]}
    found: set[Expr] = set()
    for argument in x.args:
        if (inner := _vectors_read(argument, target)) is None:
            return None
        found |= inner
    return None if x.op == "var" else found


def _ignores_order(x: Expr, name: str) -> bool:
    """Whether `x` reads the tuple `name` only in sums and products over its entries."""
    if name not in x.free:
        return True
    if x.op in ("sum", "prod") and x.args[0].op == "for":
        source, only, body = x.args[0].args
        if source.op == "var" and name not in only.free | body.free:
            return True
    return x.op != "var" and all(_ignores_order(argument, name) for argument in x.args)


def _is_threshold(x: Expr, target: str) -> bool:
    """Whether `x` says that the target's mass or bias passes a level that is the same for all targets."""
    return x.op in ("ge", "gt") and x.args[0].op in ("mass", "bias") and target not in x.args[1].free


def _with_standard_names(x: Expr) -> Expr:
    """`x` with each bound name set by the depth of its binder, so that equal folds are equal trees."""
    x = x.with_args(tuple(map(_with_standard_names, x.args)))
    if x.op not in BINDERS:
        return x
    name = f"#{x.depth}"
    uses = [node for node in x.walk() if node.op == "var" and node.value == x.value]
    renamed = {x.value: variable(name, uses[0].type)} if uses else {}
    source, *scope = x.args
    return Expr(x.op, (source, *(part.substitute(renamed) for part in scope)), x.type, name)


def _is_all_indices(points: object, vector: Vector) -> bool:
    is_range = isinstance(points, Integers) and (points.low, points.high) == (0, len(vector))
    return is_range and not isinstance(vector, Indexed)


class Budgeted(Evaluator):
    """It counts operations and not seconds, so what it finishes does not depend on the machine.

    Each short way gives None where it does not apply, and the plain evaluator then has the word.
    """

    def __init__(self, point: Mapping[str, Any], vectors: Vectors | None = None) -> None:
        super().__init__(point)
        self.left = MAX_OPERATIONS
        self._vectors = vectors or Vectors()
        self._masses: dict[tuple[str, int, tuple[int, ...]], Number] = {}  # `_vectors` holds those ids
        self._too_large: set[Expr] = set()
        self._short_ways = {
            "mass": self._mass,
            "bias": self._mass,
            "mix": self._mix,
            "H": self._entropy,
            "KL": self._divergence,
            "MI": self._information,
            "sum": self._fold,
            "count": self._fold,
            "max": self._fold,
            "min": self._fold,
            "volume": self._share,
        }

    def afresh(self, x: Expr) -> Any:
        """One side of a theorem, with a full budget. What was once too much is not tried again."""
        x, self.left = _with_standard_names(x), MAX_OPERATIONS
        if x in self._too_large:
            raise TooLarge(_TOO_MANY)
        try:
            return self(x)
        except TooLarge as problem:
            if problem.args == (_TOO_MANY,):
                self._too_large.add(x)
            raise

    def _afford(self, operations: int) -> None:
        if operations > self.left:
            raise TooLarge(_TOO_MANY)

    def _compute(self, x: Expr) -> Any:
        self._afford(1)
        self.left -= 1
        if x.op in self._short_ways and (value := self._short_ways[x.op](x)) is not None:
            return value
        value = super()._compute(x)
        return gathered(value) if x.op in ("sum", "KL", "MI") and isinstance(value, real.Real) else value

    def _mass(self, x: Expr) -> Number | None:
        vector, target = map(self, x.args)
        P = None if isinstance(vector, Indexed) else self._vectors.dist(vector)
        if P is None:
            return None
        key = x.op, id(vector), target.listed
        if key not in self._masses:
            counts = None if is_sparse(P) else counts_of(P)
            are_indices = set(map(type, target.listed)) == {int} and target.listed[0] >= 0
            if counts and target.size > 1 and are_indices and target.listed[-1] < len(vector):
                mass: Number = counts.share(target.listed)
            elif is_sparse(P) and are_indices and target.listed[-1] < len(vector):
                mass = real.total(x for position, x in held(P) if position in target)
            else:
                mass = OPERATIONS["mass"](vector, target)
            self._masses[key] = real.subtract(mass, Fraction(target.size, len(P))) if x.op == "bias" else mass
        return self._masses[key]

    def _mix(self, x: Expr) -> Vector | None:
        weights, rows = map(self, x.args)
        if self._vectors.rows(rows) is None or len(weights) != len(rows):
            return None
        is_plain = not isinstance(rows[0], Indexed)
        if weights.count(0) == len(weights) - 1 and 1 in weights:  # a vertex, of which a volume has many
            row: Vector = rows[weights.index(1)]
            if is_plain and not isinstance(row, Indexed):
                return row
        if (ensemble := self._vectors.ensemble(weights, rows)) is None:
            return None
        mean = self._vectors.of(ensemble.mean)
        return tuple(mean) if is_plain else indexed(mean, rows[0].indices)

    def _entropy(self, x: Expr) -> Number | None:
        P = self._vectors.dist(self(x.args[0]))
        return None if P is None else self._vectors.entropy(P)

    def _divergence(self, x: Expr) -> Number | None:
        P, Q = (self._vectors.dist(self(argument)) for argument in x.args)
        if P is None or Q is None or len(P) != len(Q):
            return None
        first, second = held_counts(P), held_counts(Q)
        if not first or not second or is_sparse(Q) or not all(second.counts):
            return None
        if is_sparse(P):
            second = Counts([second.counts[position] for position, _ in held(P)], second.whole)
        cross_entropy = LogSum()
        cross_entropy.add_cross_entropy(1, first, second)
        return real.subtract(cross_entropy.value(), self._vectors.entropy(P))

    def _information(self, x: Expr) -> Number | None:
        if (ensemble := self._vectors.ensemble(*map(self, x.args))) is None:
            return None
        return real.subtract(self._vectors.entropy(ensemble.mean), self._vectors.entropy(ensemble))

    def _share(self, x: Expr) -> Number | None:
        """A volume, from the heights at the vertices of the simplex."""
        points, inequality = self(x.args[0]), x.args[1]
        greater, less = inequality.args if inequality.op in ("gt", "ge") else reversed(inequality.args)
        self._afford(points.size**2 // 200)  # each vertex is a vector as long as their number
        zeros = (0,) * points.size
        heights = []
        with self.binding(x.value):
            for i in range(points.size):
                self.point[x.value] = indexed((*zeros[:i], 1, *zeros[i + 1 :]), points)
                sides = self(greater), self(less)
                if not is_rational(sides):
                    return None
                heights.append(sides[0] - sides[1])
        return share_by_residues(heights, strict=inequality.op in ("gt", "lt")) if heights else None

    def _comprehension(self, name: str, source: Any, only: Expr, body: Expr) -> tuple[Any, ...]:
        self._afford(size := size_of(source))
        members = iter(source)
        entries = super()._comprehension(name, islice(members, 1), only, body)
        # The first member also paid for what all share. The second shows what each of the rest will cost.
        before = self.left
        entries += super()._comprehension(name, islice(members, 1), only, body)
        self._afford((before - self.left) * (size - 2))
        return entries + super()._comprehension(name, members, only, body)

    def _fold(self, x: Expr) -> Any:
        (loop,) = x.args
        if loop.op != "for":
            return None
        source = self(loop.args[0])
        if isinstance(source, Subsets):
            return self._fold_over_targets(x.op, loop, source)
        if isinstance(source, Tuples) and x.op in ("sum", "count"):
            return self._fold_over_samples(x.op, loop, source)
        return self._mean_entropy(loop, source) if x.op == "sum" else None

    def _mean_entropy(self, loop: Expr, source: object) -> Number | None:
        """sum(D[f] * H(A[f]) for f in range(m)), with the logs of all the rows gathered as they come."""
        _, only, body = loop.args
        if only != TRUE or body.op != "mul" or [factor.op for factor in body.args] != ["index", "H"]:
            return None
        weight, entropy = body.args
        vectors = []
        for entry in (weight, entropy.args[0]):
            if entry.op != "index":
                return None
            vector, index = entry.args
            if index.op != "var" or index.value != loop.value or vector.op != "var":
                return None
            vectors.append(self(vector))
        if not all(_is_all_indices(source, vector) for vector in vectors):
            return None
        ensemble = self._vectors.ensemble(*vectors)
        return None if ensemble is None else self._vectors.entropy(ensemble)

    def _fold_over_classes(self, fold: str, loop: Expr, classes: Iterable[tuple[Any, int]]) -> Any:
        """The fold, from one member of each class and the number of members that it stands for."""
        _, only, body = loop.args
        terms = []
        with self.binding(loop.value):
            for self.point[loop.value], count in classes:
                if self(only):
                    terms.append((count, self(body)))
        if fold in ("max", "min"):
            return OPERATIONS[fold](tuple(value for _, value in terms))
        return extended.total(value if n == 1 else extended.multiply(n, value) for n, value in terms)

    def _fold_over_samples(self, fold: str, loop: Expr, samples: Tuples) -> Any:
        """Where a sample's order does not matter, the sorted one stands for all its rearrangements."""
        length, base = samples.length, samples.base
        if length < 1 or not base.size or not all(_ignores_order(x, loop.value) for x in loop.args[1:]):
            return None
        self._afford(length)
        self._afford(math.comb(base.size + length - 1, length) * (4 * length + 4))
        orders = math.factorial(length)
        classes = (
            (
                tuple(base.listed[i] for i in draws),
                orders // math.prod(map(math.factorial, Counter(draws).values())),
            )
            for draws in combinations_with_replacement(range(base.size), length)
        )
        return self._fold_over_classes(fold, loop, classes)

    def _fold_over_targets(self, fold: str, loop: Expr, targets: Subsets) -> Any:
        """Where only a target's size and mass matter, one target stands for all that share them."""
        _, only, body = loop.args
        read = [_vectors_read(part, loop.value) for part in (only, body)]
        if read[0] is None or read[1] is None:
            return None
        vectors = read[0] | read[1]
        if len(vectors) != 1 or not targets.size or not (vector := vectors.pop()).free <= self.point.keys():
            return None
        masses = self(vector)
        if not _is_all_indices(targets.base, masses) or not is_rational(masses):
            return None
        is_additive = only == TRUE and body.op in ("mass", "bias")
        if fold == "sum" and is_additive and targets.k:
            cover = math.comb(len(masses) - 1, targets.k - 1)  # the targets that each point lies in
            return self._fold_over_classes(fold, loop, [(targets.base, cover)])
        P = self._vectors.dist(masses)
        counts = as_counts(masses) if P is None else counts_of(P)
        if counts is None:
            unit = math.lcm(*(mass.denominator for mass in masses))
            counts = Counts([int(mass * unit) for mass in masses], unit)
        ranked = sorted(range(len(masses)), key=counts.counts.__getitem__)
        if fold in ("max", "min") and is_additive and targets.k is not None:
            classes = [(tuple(ranked[:: -1 if fold == "max" else 1][: targets.k]), 1)]
        else:
            classes = self._classes(counts.counts, ranked, targets.k)
        if fold == "count" and only == TRUE and targets.k is not None and _is_threshold(body, loop.value):
            return self._count_heavy(loop, classes)
        return self._fold_over_classes(fold, loop, ((Listed(sorted(t)), n) for t, n in classes))

    def _count_heavy(self, loop: Expr, classes: list[_Class]) -> int:
        """Of targets in order of mass, those that pass a threshold come last, so bisection finds them."""

        def passes(position: int) -> bool:
            self.point[loop.value] = Listed(sorted(classes[position][0]))
            return bool(self(loop.args[2]))

        with self.binding(loop.value):
            first = bisect_left(range(len(classes)), True, key=passes)
        return sum(count for _, count in classes[first:])

    def _classes(self, steps: list[int], ranked: list[int], k: int | None) -> list[_Class]:
        """For each size and mass that a target can have, in order: one such target, and how many."""
        table: dict[tuple[int, int], _Class] = {(0, 0): ((), 1)}
        for step, equal in groupby(ranked, steps.__getitem__):
            group = tuple(equal)
            most = len(group) if k is None else min(k, len(group))
            self._afford(8 * len(table) + len(table) * most)
            self._afford(len(table) * most * most // 400)  # each class keeps a target of up to `most` points
            self.left -= len(table) * most // 8
            for (size, total), (points, count) in list(table.items()):
                for more in range(1, 1 + (most if k is None else min(most, k - size))):
                    key = size + more, total + more * step
                    example, known = table.get(key) or (points + group[:more], 0)
                    table[key] = example, known + count * math.comb(len(group), more)
        classes = [found for (size, _), found in sorted(table.items()) if k in (None, size)]
        self._afford(4 * len(classes))
        return classes
