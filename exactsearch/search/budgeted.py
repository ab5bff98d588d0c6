"""The plain evaluator with a limit on its work, and short ways through all the targets of a large space."""

import math
from collections.abc import Mapping
from fractions import Fraction
from itertools import groupby, islice
from typing import Any

from exactsearch.errors import TooLarge
from exactsearch.exact import extended, information, real
from exactsearch.exact.logs import gathered, sum_of_logs
from exactsearch.kernel.evaluator import OPERATIONS, Evaluator, is_dist
from exactsearch.kernel.values import Indexed, Integers, Listed, Subsets, size_of
from exactsearch.notation.tree import TRUE, Expr

MAX_OPERATIONS = 200_000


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


class Budgeted(Evaluator):
    """It counts operations and not seconds, so what it finishes does not depend on the machine."""

    def __init__(self, point: Mapping[str, Any]) -> None:
        super().__init__(point)
        self.left = MAX_OPERATIONS
        self._dists: dict[int, Any] = {}  # by identity; holding them keeps their ids their own

    def _is_dist(self, vector: Any) -> bool:
        if id(vector) not in self._dists and is_dist(vector):
            self._dists[id(vector)] = vector
        return id(vector) in self._dists

    def _afford(self, operations: int) -> None:
        if operations > self.left:
            raise TooLarge("it has too many terms")

    def _compute(self, x: Expr) -> Any:
        self._afford(1)
        self.left -= 1
        if x.op == "bias" and self._is_dist(vector := self(x.args[0])):
            target = self(x.args[1])
            return real.subtract(OPERATIONS["mass"](vector, target), Fraction(target.size, len(vector)))
        if x.op == "mix" and (mixed := self._mix(*map(self, x.args))) is not None:
            return mixed
        is_fold = x.op in ("sum", "count", "max", "min") and x.args[0].op == "for"
        if is_fold and (value := self._fold_over_targets(x.op, x.args[0])) is not None:
            return value
        if x.op == "H" and self._is_dist(vector := self(x.args[0])):
            return sum_of_logs((real.negate(mass), mass) for mass in vector if real.sign(mass))
        value = super()._compute(x)
        return gathered(value) if x.op in ("sum", "KL", "MI") and isinstance(value, real.Real) else value

    def _mix(self, weights: Any, rows: Any) -> Any:
        """Rows of weight 0 are left out, which makes the vertices of a volume cheap."""
        if (
            len(weights) != len(rows)
            or len({*map(len, rows)}) != 1
            or any(isinstance(x, Indexed) for x in rows)
        ):
            return None
        if not is_dist(weights) or not all(map(self._is_dist, rows)):
            return None
        used = [f for f, weight in enumerate(weights) if weight]
        if len(used) == 1:
            return rows[used[0]]
        return information.mixture([weights[f] for f in used], [rows[f] for f in used])

    def _comprehension(self, name: str, source: Any, only: Expr, body: Expr) -> tuple[Any, ...]:
        self._afford(size := size_of(source))
        members = iter(source)
        entries = super()._comprehension(name, islice(members, 1), only, body)
        # The first member also paid for what all share. The second shows what each of the rest will cost.
        before = self.left
        entries += super()._comprehension(name, islice(members, 1), only, body)
        self._afford((before - self.left) * (size - 2))
        return entries + super()._comprehension(name, members, only, body)

    def _fold_over_targets(self, fold: str, loop: Expr) -> Any:
        """Where only a target's size and mass matter, one target stands for all that share them."""
        name, (source, only, body) = loop.value, loop.args
        targets, read = self(source), [_vectors_read(part, name) for part in (only, body)]
        if not isinstance(targets, Subsets) or read[0] is None or read[1] is None:
            return None
        vectors, base = read[0] | read[1], targets.base
        if len(vectors) != 1 or not targets.size or not (vector := vectors.pop()).free <= self.point.keys():
            return None
        masses = self(vector)
        on_its_indices = isinstance(base, Integers) and (base.low, base.high) == (0, len(masses))
        if isinstance(masses, Indexed) or not on_its_indices or not {*map(type, masses)} <= {int, Fraction}:
            return None
        ranked = sorted(range(len(masses)), key=masses.__getitem__)
        if fold in ("max", "min") and only == TRUE and body.op in ("mass", "bias") and targets.k is not None:
            classes = [(tuple(ranked[:: -1 if fold == "max" else 1][: targets.k]), 1)]
        else:
            classes = self._classes(masses, ranked, targets.k)
        terms = []
        with self.binding(name):
            for points, count in classes:
                self.point[name] = Listed(sorted(points))
                if self(only):
                    terms.append((count, self(body)))
        if fold in ("max", "min"):
            return OPERATIONS[fold](tuple(value for _, value in terms))
        return extended.total(extended.multiply(count, value) for count, value in terms)

    def _classes(self, masses: Any, ranked: list[int], k: int | None) -> list[tuple[tuple[int, ...], int]]:
        """For each size and mass that a target can have: one such target, and how many there are."""
        unit = math.lcm(*(mass.denominator for mass in masses))
        table: dict[tuple[int, int], tuple[tuple[int, ...], int]] = {(0, 0): ((), 1)}
        for mass, equal in groupby(ranked, masses.__getitem__):
            group, step = tuple(equal), int(mass * unit)
            most = len(group) if k is None else min(k, len(group))
            self._afford(8 * len(table) + len(table) * most)
            self.left -= len(table) * most // 8
            for (size, total), (points, count) in list(table.items()):
                for more in range(1, 1 + (most if k is None else min(most, k - size))):
                    key = size + more, total + more * step
                    example, known = table.get(key) or (points + group[:more], 0)
                    table[key] = example, known + count * math.comb(len(group), more)
        classes = [found for (size, _), found in table.items() if k in (None, size)]
        self._afford(4 * len(classes))
        return classes
