"""A claim at one point, and the plain enumeration of its points."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal

from exactsearch.errors import Undecided, Undefined
from exactsearch.exact import extended, real
from exactsearch.kernel.evaluate.evaluator import Evaluator, is_dist
from exactsearch.kernel.evaluate.values import indexed
from exactsearch.notation.tree import Claim, Condition, Given, Statement

Point = dict[str, Any]
Ranges = Mapping[str, tuple[int, int]]

UNBOUNDED_REACH = 10


@dataclass(frozen=True)
class Judgement:
    """`point` has the givens that were reached. `line` is the one that settled the status, if one did.

    A point is `outside` if a value is missing or not in its domain, and `excluded` by a false assumption.
    """

    status: Literal["holds", "refuted", "undefined", "excluded", "outside"]
    point: Point
    line: Given | Condition | None = None
    reason: str = ""


def _between(x: Any, low: Any, high: Any, closed: tuple[bool, bool] = (True, True)) -> bool:
    if isinstance(x, float):
        return False
    return extended.compare(low, x) < closed[0] and extended.compare(x, high) < closed[1]


def _admitted(given: Given, ends: Sequence[Any], value: Any) -> Any:
    """The value as a member of the domain, with the domain's indices; None if it is no member."""
    if given.kind == "integers":
        inside = _between(value, ends[0], math.inf if given.is_size else ends[1])
        return real.as_integer(value) if inside else None
    if given.kind == "reals":
        return value if _between(value, ends[0], ends[1], given.closed) else None
    if given.kind == "members":
        return ends[0].own(value) if value in ends[0] else None
    if len(value) != ends[0].size:
        return None
    if given.kind == "dists":
        fits = ends[1].size > 0 or not value
        fits = fits and all(len(row) == ends[1].size and is_dist(row) for row in value)
        value = [indexed(row, ends[1]) for row in value]
    else:
        fits = is_dist(value) if given.kind == "dist" else all(_between(x, *ends[1:]) for x in value)
    return indexed(value, ends[0]) if fits else None


def judge(claim: Statement, point: Mapping[str, Any], *, evaluator: Evaluator | None = None) -> Judgement:
    """Read the claim's lines in order at this point. Raises `Undecided` where that cannot be done.

    An `evaluator` that is given must be new.
    """
    evaluate = evaluator or Evaluator()
    reached = evaluate.point
    for line in claim.premises:
        try:
            if isinstance(line, Condition):
                if not evaluate(line.expr):
                    return Judgement("excluded", reached, line)
                continue
            ends = [evaluate(end) for end in line.args]
        except Undefined as error:
            return Judgement("undefined", reached, line, str(error))
        try:
            value = _admitted(line, ends, point[line.name]) if line.name in point else None
        except Undefined:
            value = None
        if value is None:
            return Judgement("outside", reached, line)
        reached[line.name] = value
    undefined = undecided = None
    for show in claim.shows if isinstance(claim, Claim) else ():
        try:
            if not evaluate(show.expr):
                return Judgement("refuted", reached, show)
        except Undefined as error:
            undefined = undefined or Judgement("undefined", reached, show, str(error))
        except Undecided as error:
            undecided = error
    if undecided and not undefined:
        raise undecided
    return undefined or Judgement("holds", reached)


def reach(given: Given) -> int:
    """A grid covers an unbounded domain from -reach to reach."""
    ends = [end.value for end in given.args[-2:] if end.op == "const" and not isinstance(end.value, float)]
    return UNBOUNDED_REACH + math.ceil(max(map(abs, ends), default=0))


def grid_range(given: Given, low: Any, high: Any, grid: int) -> range:
    """The numerators over `grid` of the multiples of 1/grid between two ends of this domain."""
    limits = []
    for end, side, closed in zip((low, high), (-1, 1), given.closed, strict=True):
        if isinstance(end, float):
            if end * side < 0:
                return range(0)
            limits.append(side * reach(given) * grid)
        else:
            outward = real.multiply(side * grid, end)
            limits.append(side * (real.floor(outward) if closed else -real.floor(real.negate(outward)) - 1))
    return range(limits[0], limits[1] + 1)


def compositions(total: int, parts: int) -> Iterator[tuple[int, ...]]:
    """Every way to write `total` as a sum of `parts` natural numbers, in descending order."""
    if parts == 0:
        yield from [()] * (total == 0)
        return
    state = [total] + [0] * (parts - 1)
    while True:
        yield tuple(state)
        i = next((i for i in range(parts - 2, -1, -1) if state[i]), None)
        if i is None:
            return
        rest, state[-1] = state[-1], 0
        state[i] -= 1
        state[i + 1] = rest + 1


def _powers(members: Any, length: int) -> Iterator[tuple[Any, ...]]:
    """Like `itertools.product`, but it calls `members()` again and does not hold their list."""
    if length <= 1:
        return ((x,) for x in members()) if length else iter([()])
    half = length // 2
    return (a + b for a in _powers(members, half) for b in _powers(members, length - half))


def domain(given: Given, ends: Sequence[Any], ranges: Ranges, grid: int) -> Iterator[Any]:
    """The members of a domain whose arguments have these values, on the grid and within `ranges`."""

    def dists(points: Any) -> Iterator[Any]:
        return (indexed((Fraction(x, grid) for x in c), points) for c in compositions(grid, points.size))

    def reals() -> Iterator[Fraction]:
        return (Fraction(x, grid) for x in grid_range(given, ends[-2], ends[-1], grid))

    if given.kind == "integers":
        low, high = ranges.get(given.name) or ends
        return iter(range(max(low, ends[0]), min([high, *ends[1:]]) + 1))
    if given.kind == "members":
        low, high = ranges.get(given.name, (None, None))
        return (x for x in ends[0].members() if low is None or low <= x <= high)
    if given.kind == "reals":
        return reals()
    if given.kind == "dist":
        return dists(ends[0])
    rows = reals if given.kind == "vectors" else lambda: dists(ends[1])
    return (indexed(vector, ends[0]) for vector in _powers(rows, ends[0].size))


def points(claim: Statement, ranges: Ranges, grid: int, *, fixed: Point | None = None) -> Iterator[Point]:
    """Every assignment that no assumption excludes, in order; `ranges` must bound each size.

    An assignment stops short at a line that is undefined or undecided there. `judge` tells which.
    A given that is `fixed` takes only that value, which must be in its domain.
    """

    def extend(point: Point, position: int) -> Iterator[Point]:
        evaluate = Evaluator(point)
        for i, line in enumerate(claim.premises[position:], position):
            try:
                if isinstance(line, Condition):
                    if evaluate(line.expr):
                        continue
                    return
                ends = [evaluate(end) for end in line.args]
            except (Undefined, Undecided):
                break
            for value in (
                [fixed[line.name]] if fixed and line.name in fixed else domain(line, ends, ranges, grid)
            ):
                yield from extend({**point, line.name: value}, i + 1)
            return
        yield point

    return extend({}, 0)
