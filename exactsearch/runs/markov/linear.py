"""The linear equations of a chain, solved exactly, one strongly connected part at a time."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from exactsearch.errors import TooLarge
from exactsearch.runs.rings import Element, Ring

Row: TypeAlias = dict[int, Element]

# A unit is about a third of a nanosecond, so the default `limit` allows a minute or so.
WORK_PER_STATE = 400_000
_ROUNDS = 6
_CHEAP = 2_000_000


class Equations(NamedTuple):
    """For each i, `diagonal[i] * x[i] = b[i] + sum(weight * x[j] for j, weight in rows[i].items())`."""

    rows: list[Row]
    diagonal: list[Element]


class Solution(NamedTuple):
    numerators: list[Element]
    denominator: Element


def components(rows: Sequence[Mapping[int, object]]) -> list[list[int]]:
    """The strongly connected parts, each after all that it leads to: Tarjan's method, with no recursion."""
    done = len(rows) + 1
    low = [0] * len(rows)  # 0 until a state is visited, and `done` once its part is known
    open_states: list[int] = []
    path: list[tuple[int, int, Iterator[int]]] = []
    parts = []

    def visit(state: int) -> None:
        open_states.append(state)
        low[state] = len(open_states)
        path.append((state, len(open_states), iter(rows[state])))

    for root in range(len(rows)):
        if not low[root]:
            visit(root)
        while path:
            state, height, successors = path[-1]
            unvisited = next((j for j in successors if not low[j]), None)
            if unvisited is not None:
                visit(unvisited)
                continue
            path.pop()
            low[state] = min(height, min(map(low.__getitem__, rows[state]), default=done))
            if low[state] == height:
                parts.append(open_states[height - 1 :])
                del open_states[height - 1 :]
                for member in parts[-1]:
                    low[member] = done
    return parts


def by_class(row: Row, classes: Sequence[int]) -> Row:
    sums: Row = {}
    for j, weight in zip(map(classes.__getitem__, row), row.values(), strict=True):
        sums[j] = sums[j] + weight if j in sums else weight
    return sums


def transposed(rows: Sequence[Row]) -> list[Row]:
    columns: list[Row] = [{} for _ in rows]
    for i, row in enumerate(rows):
        for j, weight in row.items():
            columns[j][i] = weight
    return columns


def _numbered(keys: Iterator[Hashable]) -> tuple[list[int], int]:
    numbers: dict[Hashable, int] = {}
    return [numbers.setdefault(key, len(numbers)) for key in keys], len(numbers)


def lumped(ring: Ring, equations: Equations, colours: Sequence[Hashable]) -> tuple[list[int], Equations]:
    """Each unknown's class, and the equations of the classes.

    Classes are split until the members of each have one colour, one diagonal, and the same total weight
    into every class. Such unknowns are equal whenever b depends only on the colour. Splitting that goes on
    for long is given up, and then each unknown is a class of its own.
    """
    rows, diagonal = equations
    classes, count = _numbered(zip(colours, map(ring.key, diagonal), strict=True))
    for _ in range(max(_ROUNDS, _CHEAP // (sum(map(len, rows)) + 10 * len(rows)))):
        if count == len(rows):
            break
        totals = (by_class(row, classes) for row in rows)
        keys = (frozenset(zip(total, map(ring.key, total.values()), strict=True)) for total in totals)
        finer, finer_count = _numbered(zip(classes, keys, strict=True))
        if finer_count == count:
            members = {own: i for i, own in enumerate(classes)}.values()
            return classes, Equations(
                [by_class(rows[i], classes) for i in members], [diagonal[i] for i in members]
            )
        classes, count = finer, finer_count
    return list(range(len(rows))), equations


def solve(ring: Ring, equations: Equations, constants: Sequence[Element], limit: int) -> Solution:
    """The one solution for b = `constants`. Every part must lose some mass, or there is none."""
    rows, diagonal = equations
    parts = components(rows)
    work = sum(ring.work(len(part), [diagonal[i] for i in part]) for part in parts if len(part) > 1)
    if work > WORK_PER_STATE * limit:
        raise TooLarge(
            f"the chain is too large to solve exactly: {max(map(len, parts)):,} of its states can all reach "
            f"each other, even with like states lumped. {ring.advice}, or raise `limit` to "
            f"{work // WORK_PER_STATE + 1:,} and wait"
        )
    # All values share one denominator, which each part multiplies by what it lacks. A numerator is
    # brought up to date only when it is read.
    denominators = [ring.one]
    numerators: list[Element] = [0] * len(rows)
    ages = [0] * len(rows)
    factors: dict[int, Element] = {}

    def numerator(j: int) -> Element:
        age, now = ages[j], len(denominators) - 1
        if age != now:
            if age not in factors:
                factors[age] = denominators[now] // denominators[age]
            numerators[j], ages[j] = numerators[j] * factors[age], now
        return numerators[j]

    for part in parts:
        places = {state: place for place, state in enumerate(part)}
        matrix: list[list[Element]] = [[0] * len(part) for _ in part]
        column = []
        for place, state in enumerate(part):
            known = constants[state] * denominators[-1]
            matrix[place][place] = diagonal[state]
            for j, weight in rows[state].items():
                if j in places:
                    matrix[place][places[j]] = matrix[place][places[j]] - weight
                else:
                    known = known + weight * numerator(j)
            column.append(known)
        solved, lacking = ring.solve(matrix, column)
        if lacking != 1:
            denominators.append(denominators[-1] * lacking)
            ring.require_size(denominators[-1])
            factors.clear()
        for state, top in zip(part, solved, strict=True):
            numerators[state], ages[state] = top, len(denominators) - 1
    return Solution([numerator(j) for j in range(len(rows))], denominators[-1])


def solve_lumped(ring: Ring, equations: Equations, constants: Sequence[Element], limit: int) -> Solution:
    classes, fewer = lumped(ring, equations, [ring.key(b) for b in constants])
    of_class = dict(zip(classes, constants, strict=True))
    numerators, denominator = solve(ring, fewer, list(of_class.values()), limit)
    return Solution([numerators[own] for own in classes], denominator)
