"""The distributions that the theorems meet at one point. Each is checked, mixed and measured only once."""

from collections.abc import Sequence
from typing import Any, TypeAlias, cast

from exactsearch.exact import measures
from exactsearch.exact.counts import is_rational
from exactsearch.exact.dist import Dist, is_sparse, mass_at, unchecked
from exactsearch.exact.ensemble import Ensemble
from exactsearch.exact.real import Number
from exactsearch.exact.space import MAX_POINTS, Space
from exactsearch.kernel.evaluate.evaluator import is_dist

Vector: TypeAlias = tuple[Any, ...]


class SparseVector(Sequence[Any]):
    """The masses of a sparse distribution, which are looked up and never stored."""

    def __init__(self, P: Dist) -> None:
        self._dist = P

    def __len__(self) -> int:
        return len(self._dist)

    def __getitem__(self, position: Any) -> Any:
        return mass_at(self._dist, range(len(self))[position])


class Vectors:
    """Vectors are known by identity, since hashing one costs as much as checking it.

    Each table holds the objects whose ids are its keys, which keeps those ids their own.
    """

    def __init__(self) -> None:
        self._dists: dict[int, tuple[Vector, Dist | None]] = {}
        self._rows: dict[int, tuple[Vector, list[Dist] | None]] = {}
        self._ensembles: dict[tuple[Vector, int], Ensemble] = {}
        self._entropies: dict[int, tuple[Dist | Ensemble, Number]] = {}

    def of(self, P: Dist) -> Vector:
        """The masses of what is known to be a distribution."""
        self._dists[id(P.masses)] = P.masses, P
        return P.masses

    def _sparse(self, P: Dist) -> Vector:
        vector = cast("Vector", SparseVector(P))
        self._dists[id(vector)] = vector, P
        return vector

    def rows_of(self, ensemble: Ensemble) -> Vector:
        is_large = len(ensemble) * ensemble.space.size > MAX_POINTS
        rows = tuple(
            self._sparse(P) if is_large and is_sparse(P) else self.of(P) for P in ensemble.strategies
        )
        self._rows[id(rows)] = rows, list(ensemble.strategies)
        if is_rational(ensemble.weights):
            self._ensembles[ensemble.weights.masses, id(rows)] = ensemble
        return rows

    def dist(self, vector: Vector) -> Dist | None:
        """None if the vector is no distribution."""
        if id(vector) not in self._dists:
            self._dists[id(vector)] = (
                vector,
                unchecked(Space(len(vector)), vector) if is_dist(vector) else None,
            )
        return self._dists[id(vector)][1]

    def rows(self, vectors: Vector) -> list[Dist] | None:
        """None unless the vectors are distributions of one length."""
        if id(vectors) not in self._rows:
            dists = [P for P in map(self.dist, vectors) if P is not None]
            fit = len(dists) == len(vectors) and len(set(map(len, dists))) == 1
            self._rows[id(vectors)] = vectors, dists if fit else None
        return self._rows[id(vectors)][1]

    def ensemble(self, weights: Vector, vectors: Vector) -> Ensemble | None:
        """None unless these are rational weights for rows that are distributions."""
        rows = self.rows(vectors)
        if (
            rows is None
            or len(weights) != len(rows)
            or not is_rational(weights)
            or self.dist(weights) is None
        ):
            return None
        key = tuple(weights), id(vectors)
        if key not in self._ensembles:
            space = rows[0].space
            on_one_space = [P if P.space is space else unchecked(space, P.masses) for P in rows]
            self._ensembles[key] = Ensemble(on_one_space, weights)
        return self._ensembles[key]

    def entropy(self, source: Dist | Ensemble) -> Number:
        """Of a distribution, or the mean of those of an ensemble's rows."""
        if id(source) not in self._entropies:
            measure = measures.entropy if isinstance(source, Dist) else measures.expected_entropy
            self._entropies[id(source)] = source, measure(source)
        return self._entropies[id(source)][1]
