"""A condition as cases: systems of constraints with no branch in their terms."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from exactsearch.engines.entropy.constraints import ANY, System, extended, limit, normalised
from exactsearch.engines.univariate.terms import RealTerm
from exactsearch.exact import real

Chain = Sequence[RealTerm]


def _fits_chains(system: System, chains: Sequence[Chain]) -> bool:
    """False if a variable is held below one that follows it in a descending chain, or below itself."""
    limits: dict[RealTerm, list[tuple[Any, frozenset[int]]]] = {}
    for term, signs in system.items():
        if (limited := limit(term)) is not None:
            variable, end = limited
            limits.setdefault(variable, []).append((end.value, signs))
    for chain in (*chains, *([v] for v in limits)):
        ceiling = None  # the least upper limit so far, and whether it may be reached
        for variable in chain:
            here = limits.get(variable, [])
            ceilings = [(c, 0 in signs) for c, signs in here if 1 not in signs]
            ceiling = min([*ceilings, ceiling] if ceiling else ceilings, default=None)
            if ceiling is None:
                continue
            top, is_reached = ceiling
            for floor, signs in here:
                if -1 not in signs:
                    room = real.compare(top, floor)
                    if room < 0 or (room == 0 and not (is_reached and 0 in signs)):
                        return False
    return True


def paths(
    condition: RealTerm, start: System, known: System, chains: Sequence[Chain], step: Callable[[], None]
) -> Iterator[System]:
    """Extensions of `start` that together have every solution of a condition that is defined everywhere.

    `known` has signs that need not be written down, and `step` is called once for each unit of work.
    """
    stack: list[tuple[tuple[tuple[RealTerm, bool], ...], System]] = [(((condition, True),), start)]
    while stack:
        step()
        goals, system = stack.pop()
        if not goals:
            yield system
            continue
        (goal, wanted), rest = goals[0], goals[1:]
        options: list[list[tuple[RealTerm, bool]]]
        if goal.op == "not":
            options = [[(goal.args[0], not wanted)]]
        elif goal.op == "all":
            options = [[(a, True) for a in goal.args]] if wanted else [[(a, False)] for a in goal.args]
        elif branch := next((node for node in goal.walk() if node.op == "if"), None):
            test, *values = branch.args
            options = [
                [(test, holds), (goal.replace({branch: value}), wanted)]
                for holds, value in zip((True, False), values, strict=True)
            ]
        else:
            term, signs = normalised(goal.args[0], goal.value if wanted else ANY - goal.value)
            larger = extended(system, [(term, signs & known.get(term, ANY))])
            if larger is not None and (not limit(term) or _fits_chains(larger, chains)):
                stack.append((rest, larger))
            continue
        stack += [((*option, *rest), system) for option in reversed(options)]
