"""A numerical optimum at one point, with as few distinct masses as will do.

Where points are alike their masses may be taken to descend. Such a vector is a mixture of uniform vectors on
the first j of them, and it has few distinct masses just if few of the weights are not 0. So the search
starts on each small face of the simplex of weights, and of equal optima it prefers the sparsest.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, islice, pairwise
from typing import Any

import numpy as np

from exactsearch.derivation.extremes.problem import MAX_CHOICES, Problem
from exactsearch.derivation.extremes.tape import TIE, Array, Tape
from exactsearch.kernel.evaluate.cases import Point
from exactsearch.kernel.evaluate.evaluator import Evaluator
from exactsearch.kernel.evaluate.values import indexed

FAR = 1e6  # an unbounded real is searched up to here
INFINITE, INFEASIBLE = 1e15, 1e20
SAME = 2e-8
FACES = 110
# Of each stage: how many starts go on, how many trials each makes in a round, and the number of rounds.
SURVEY, POLISH = ((10**6, 4, 3), (20, 8, 6)), (8, 24, 36)


@dataclass(frozen=True)
class _Block:
    """The weights of one distribution, or the coordinates in a box."""

    columns: slice
    is_simplex: bool


class Landscape:
    """The problem at one choice of the finite givens. Kept reals are the first inputs."""

    def __init__(self, problem: Problem, point: Point) -> None:
        self.problem, self.tape = problem, Tape()
        self.finite = {g.name: point[g.name] for g in (*problem.kept, *problem.free) if not g.is_real}
        self.parameters = [given.name for given in problem.kept if given.is_real]
        scope = {**self.finite, **{name: self.tape.input() for name in self.parameters}}
        self.shapes: dict[str, tuple[int, ...]] = {}
        for given in problem.reals:
            spaces = list(
                map(Evaluator(self.finite), given.args[: {"reals": 0, "dists": 2}.get(given.kind, 1)])
            )
            self.shapes[given.name] = tuple(space.size for space in spaces)
            scope[given.name] = self._inputs(spaces)
        for condition in problem.conditions:
            self.tape.constrain(condition, scope)
        self.tape.aim(problem.objective, scope)
        self.is_equation = np.array(self.tape.is_equation, dtype=bool)[:, None]

    def _inputs(self, spaces: Sequence[Any]) -> Any:
        return (
            indexed((self._inputs(spaces[1:]) for _ in spaces[0]), spaces[0]) if spaces else self.tape.input()
        )

    def violations(self, residuals: Array) -> Array:
        return np.where(self.is_equation, np.abs(residuals), np.maximum(-residuals, 0))

    def heights(self, inputs: Array) -> Array:
        """The goal, to be maximized, right up to the edges; nan where a constraint fails."""
        goal, residuals = self.tape.run(inputs, 1e-6)
        return np.where((self.violations(residuals) <= TIE).all(axis=0), self.problem.sign * goal, np.nan)


@dataclass(frozen=True)
class Optimum:
    """`height` is the goal times its sign. `point` has the exact values, and `reals` the floats."""

    height: float
    point: Point
    reals: dict[str, Array]


class _Search:
    def __init__(self, landscape: Landscape, point: Point, seed: int) -> None:
        self.landscape, self.point = landscape, point
        self.chance = np.random.default_rng(seed)
        self.parameters = np.array([float(point[name]) for name in landscape.parameters]).reshape(-1, 1)
        self.blocks: list[_Block] = []
        self._lay_out()
        self.z, self.allowed = self._starts()
        self.z, self.cost = self._repaired(self.z, self.allowed)
        self.step = np.full(self.z.shape[1], 0.25)

    def _lay_out(self) -> None:
        landscape, bases = self.landscape, []
        limits: list[list[float]] = []
        total = sum(math.prod(shape) for shape in landscape.shapes.values())
        offset = 0
        for given in landscape.problem.reals:
            shape = landscape.shapes[given.name]
            size, is_simplex = (shape or (1,))[-1], given.kind in ("dist", "dists")
            for _ in range(math.prod(shape[:-1])):
                part = self._staircases(offset, size, total) if is_simplex else np.eye(size)
                basis = np.zeros((total, part.shape[1]))
                basis[offset : offset + size] = part
                self.blocks.append(_Block(slice(len(limits), len(limits) + part.shape[1]), is_simplex))
                ends = [0.0, 1.0] if is_simplex else map(self._end, given.args[-2:], (-FAR, FAR))
                limits += [list(ends)] * part.shape[1]
                bases.append(basis)
                offset += size
        self.basis = np.hstack(bases) if bases else np.zeros((0, 0))
        self.low, self.high = np.array(limits).reshape(-1, 2).T[:, :, None]

    def _end(self, end: Any, far: float) -> float:
        return (
            max(-FAR, min(FAR, float(Evaluator(self.point)(end)))) if end.free <= self.point.keys() else far
        )

    def _staircases(self, offset: int, size: int, total: int) -> Array:
        """Uniform vectors on runs of points: on initial runs only, where a swap of neighbours changes
        nothing.
        """
        runs: list[tuple[int, int]] = []
        for start, end in pairwise(self.landscape.problem.cuts(self.landscape.finite, size)):
            runs += [(start, stop) for stop in range(start + 1, end + 1)]
            if end - start > 1 and not self._are_alike(offset, size, total, start, end):
                runs += [run for i in range(start + 1, end) for run in ((i, end), (i, i + 1))]
        columns = [[(a <= i < b) / (b - a) for i in range(size)] for a, b in dict.fromkeys(runs)]
        return np.array(columns).reshape(len(columns), size).T

    def _are_alike(self, offset: int, size: int, total: int, start: int, end: int) -> bool:
        x = self.chance.random((total, 4))
        x[offset : offset + size] /= x[offset : offset + size].sum(axis=0)
        turned = x.copy()
        turned[offset + start : offset + end] = np.roll(x[offset + start : offset + end], 1, axis=0)
        outputs = [np.vstack([goal, np.sort(rest, axis=0)]) for goal, rest in map(self._run, (x, turned))]
        return bool(np.allclose(outputs[0], outputs[1], equal_nan=True))

    def _run(self, x: Array, *, goal: bool = True) -> tuple[Array, Array]:
        inputs = np.vstack([np.broadcast_to(self.parameters, (len(self.parameters), x.shape[1])), x])
        return self.landscape.tape.run(inputs, goal=goal)

    def _faces(self, size: int) -> Iterator[Sequence[int]]:
        for count in (1, 2, 3):
            faces = list(islice(combinations(range(size), count), 2000))
            yield from (faces[i] for i in self.chance.permutation(len(faces))[: max(56, size)])
        yield from (list(self.chance.permutation(size)[:4]) for _ in range(12 * (size > 4)))
        yield from [range(size)] * 4

    def _starts(self) -> tuple[Array, Array]:
        faces = {
            b.columns.start: list(self._faces(b.columns.stop - b.columns.start))
            for b in self.blocks
            if b.is_simplex
        }
        count = max(map(len, faces.values()), default=1)
        count = max(count, FACES) if len(self.blocks) > 1 or (self.blocks and not faces) else count
        allowed = np.ones((len(self.low), count), dtype=bool)
        for number, (start, listed) in enumerate(faces.items()):
            allowed[start : start + max(map(len, listed))] = False
            for column in range(count):
                face = listed[self.chance.integers(len(listed)) if number else column % len(listed)]
                allowed[start + np.array(face, dtype=int), column] = True
        low = np.where(self.low > -FAR, self.low, np.minimum(self.high, 0) - 4)
        high = np.where(self.high < FAR, self.high, np.maximum(self.low, 0) + 4)
        shares = self.chance.random(allowed.shape)
        for block in (b for b in self.blocks if not b.is_simplex):
            shares[block.columns] = np.clip(2 * shares[block.columns] - 0.5, 0, 1)
        return allowed * (low + (high - low) * shares), allowed

    def _inside(self, z: Array) -> Array:
        z = np.clip(z, self.low, self.high)
        for block in (b for b in self.blocks if b.is_simplex):
            with np.errstate(all="ignore"):
                z[block.columns] /= z[block.columns].sum(axis=0)
        return z

    def _repaired(self, z: Array, allowed: Array) -> tuple[Array, Array]:
        """Newton's method moves each point onto the constraints that it breaks. It returns costs too."""
        landscape, z, free = self.landscape, self._inside(z), allowed.copy()
        active = np.repeat(landscape.is_equation, z.shape[1], axis=1)
        moving = np.arange(z.shape[1])
        for _ in range(6 if len(active) and len(z) else 0):
            residuals = self._run(self.basis @ z[:, moving], goal=False)[1]
            broken = landscape.violations(residuals) > TIE / 10
            active[:, moving] |= broken
            if not (go := broken.any(axis=0) & np.isfinite(residuals).all(axis=0)).any():
                break
            moving = moving[go]
            moved = z[:, moving] - self._newton(
                z[:, moving], residuals[:, go], active[:, moving], free[:, moving]
            )
            free[:, moving] &= (moved >= self.low) & (moved <= self.high)
            z[:, moving] = self._inside(moved)
        goal, residuals = self._run(self.basis @ z)
        violation = landscape.violations(residuals).max(axis=0, initial=0)
        cost = np.clip(-landscape.problem.sign * goal, -INFINITE, INFINITE)
        cost = np.where(violation <= TIE, cost, INFEASIBLE * (1 + violation))
        return z, np.where(np.isnan(cost) | np.isnan(z).any(axis=0), INFEASIBLE**2, cost)

    def _newton(self, z: Array, residuals: Array, active: Array, free: Array) -> Array:
        x, nudge = self.basis @ z, 1e-7
        size, count = x.shape
        nudged = (x[:, None, :] + nudge * np.eye(size)[:, :, None]).reshape(size, -1)
        slopes = (self._run(nudged, goal=False)[1].reshape(-1, size, count) - residuals[:, None, :]) / nudge
        jacobian = np.nan_to_num(slopes.transpose(2, 0, 1), posinf=0, neginf=0) @ self.basis
        jacobian *= free.T[:, None, :] * active.T[:, :, None]
        for block in (b for b in self.blocks if b.is_simplex):  # the weights keep their sum
            part, mask = jacobian[:, :, block.columns], free.T[:, None, block.columns]
            part -= mask * part.sum(axis=2, keepdims=True) / np.maximum(mask.sum(axis=2, keepdims=True), 1)
        gram = jacobian @ jacobian.transpose(0, 2, 1)
        gram += (1e-12 * np.trace(gram, axis1=1, axis2=2)[:, None, None] + 1e-14) * np.eye(len(residuals))
        multipliers = np.linalg.solve(gram, (residuals * active).T[:, :, None])
        return (jacobian.transpose(0, 2, 1) @ multipliers)[:, :, 0].T

    def _supports(self) -> Array:
        inner = (self.z > self.low + 1e-8) & (self.z < self.high - 1e-8)
        for block in (b for b in self.blocks if b.is_simplex):
            inner[block.columns] = self.z[block.columns] > 1e-8
        return inner.sum(axis=0)

    def _keep(self, count: int) -> None:
        """The best starts, and the best of each size, since a small face may yet tie with a large one."""
        supports = self._supports()
        order = np.lexsort((self.allowed.sum(axis=0), np.round(self.cost, 9)))
        leaders = [
            i for size in np.unique(supports)[:4] for i in order[supports[order] == size][: count // 8]
        ]
        chosen = list(dict.fromkeys([order[0], *leaders, *order]))[:count]
        chosen = [i for i in chosen if self.cost[i] < INFEASIBLE] or chosen
        self.z, self.allowed = self.z[:, chosen], self.allowed[:, chosen]
        self.cost, self.step = self.cost[chosen], self.step[chosen]

    def improve(self, starts: int, trials: int, rounds: int) -> None:
        if starts < len(self.cost):
            self._keep(starts)
        chance, rows = self.chance, np.arange(len(self.cost))
        span = np.minimum(self.high - self.low, 1)
        for _ in range(rounds if len(self.z) else 0):
            z, allowed = (np.repeat(x, trials, axis=1) for x in (self.z, self.allowed))
            steps = np.repeat(self.step, trials) * 2 ** chance.uniform(-3, 2, z.shape[1])
            # Half of the trials move only a few coordinates, so that the others can stay at their edges.
            moved = allowed & (chance.random(z.shape) < chance.choice([0.4, 1], z.shape[1]))
            scale = np.where(self.high - self.low >= FAR, 1 + 3 * np.abs(z), span)
            z, cost = self._repaired(z + moved * scale * steps * chance.standard_normal(z.shape), allowed)
            best = rows * trials + cost.reshape(-1, trials).argmin(axis=1)
            better = cost[best] < self.cost - 1e-15 * np.abs(self.cost)
            self.z, self.cost = np.where(better, z[:, best], self.z), np.where(better, cost[best], self.cost)
            self.step = np.where(
                better, np.minimum(np.sqrt(steps[best] * self.step) * 1.2, 1), self.step * 0.25
            )
            if self.step.max() < 1e-9:
                break

    @property
    def height(self) -> float:
        return -float(self.cost.min())

    def result(self) -> Optimum:
        tied = self.cost <= self.cost.min() + SAME * (1 + abs(self.height))
        best = np.lexsort((self.cost, self._supports(), ~tied))[0]
        x, reals = self.basis @ self.z[:, best], {}
        for name, shape in self.landscape.shapes.items():
            reals[name], x = x[: math.prod(shape)].reshape(shape), x[math.prod(shape) :]
        return Optimum(
            math.inf if self.height >= INFINITE else self.height,
            self.point,
            self._levelled(self._in_order(reals)),
        )

    def _in_order(self, reals: dict[str, Array]) -> dict[str, Array]:
        """With equal entries side by side, if the order of the points does not matter."""
        ordered = dict(reals)
        for size in {x.shape[-1] for x in reals.values() if x.ndim}:
            names = [name for name, x in reals.items() if x.shape[-1:] == (size,)]
            rows = np.vstack([-np.round(reals[name], 6) for name in names])
            cells = np.searchsorted(
                self.landscape.problem.cuts(self.landscape.finite, size), range(size), "right"
            )
            order = np.lexsort([*rows[::-1], cells])
            ordered |= {name: reals[name][..., order] for name in names}
        return ordered if self._is_as_good(ordered, reals) else reals

    def _is_as_good(self, changed: dict[str, Array], reals: dict[str, Array]) -> bool:
        columns = [np.concatenate([[], *map(np.ravel, each.values())]) for each in (reals, changed)]
        goal, residuals = self._run(np.array(columns).T)
        fits = (self.landscape.violations(residuals)[:, 1] < 1e-9).all()
        before, after = (self.landscape.problem.sign * goal).tolist()
        return bool(fits and (after == before or after >= before - 1e-9 * (1 + abs(before))))

    def _levelled(self, reals: dict[str, Array]) -> dict[str, Array]:
        """Where the optimum is not unique, neighbouring runs may be averaged into one."""
        for size in {x.shape[-1] for x in reals.values() if x.ndim}:
            names = [name for name, x in reals.items() if x.shape[-1:] == (size,)]
            for start, end in pairwise(self.landscape.problem.cuts(self.landscape.finite, size)):
                jumps = np.abs(np.diff(np.vstack([reals[name] for name in names]))).max(axis=0, initial=0)
                ends = [start, *(i for i in range(start + 1, end) if jumps[i - 1] > 1e-12), end]
                spans = [(a, b) for (i, a), (j, b) in combinations(enumerate(ends), 2) if j > i + 1]
                for a, b in sorted(spans, key=lambda span: span[0] - span[1]):
                    level = {name: x.copy() for name, x in reals.items()}
                    for name in names:
                        level[name][..., a:b] = reals[name][..., a:b].mean(axis=-1, keepdims=True)
                    if self._is_as_good(level, reals):
                        return self._levelled(level)
        return reals


class Optimizer:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self._landscapes: dict[Any, Landscape] = {}

    def landscape(self, point: Point) -> Landscape:
        key = tuple(point[g.name] for g in (*self.problem.kept, *self.problem.free) if not g.is_real)
        if key not in self._landscapes:
            self._landscapes[key] = Landscape(self.problem, point)
        return self._landscapes[key]

    def optimum(self, choices: list[Point], floor: float = -math.inf, seed: int = 0) -> Optimum | None:
        """The best that is found at any of these points, or None if nothing above the floor is."""
        choices = choices[:: math.ceil(len(choices) / MAX_CHOICES) if choices and self.problem.reals else 1]
        landscapes = [(self.landscape(choice), choice) for choice in choices]
        searches = [
            _Search(each, choice, seed)
            for each, choice in landscapes
            if all(map(math.prod, each.shapes.values()))
        ]
        for stage, count in zip(SURVEY, (12, 4), strict=True):
            for search in searches if len(searches) <= 24 or count < 12 else ():
                search.improve(*stage)
            # The smallest choices go on as well, since they are preferred in a tie.
            ranked = sorted(searches, key=lambda search: -round(search.height, 7))
            chosen = [*ranked[:count], *[s for s in searches if s.height > -INFEASIBLE][:2]]
            searches = [search for search in searches if search in chosen]
        if not searches or -INFEASIBLE < max(search.height for search in searches) <= floor:
            return None
        for search in searches:
            search.improve(*POLISH if search.height > -INFEASIBLE else (8, 8, 6))
        top = max(search.height for search in searches)
        if top <= max(floor, -INFEASIBLE / 2):
            return None
        return next(s for s in searches if s.height >= top - 10 * SAME * (1 + abs(top))).result()
