"""Linear programming over the entropies of groups of variables. A group is a bit mask.

Floats only choose which inequalities are used, or which are tight. The numbers themselves are found exactly.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import flint
import highspy
import numpy as np
from flint import fmpq

from exactsearch.budget import check_time, current
from exactsearch.export.entropies import Information, members

MAX_VARIABLES = 12  # for the programme that has every group
MAX_FAMILY = 600  # the groups of a programme that has only some
FEW_VARIABLES = 4  # so few that every inequality between their groups is tried at once
MAX_WEIGHED = 6  # the same, where each has several weights
TOLERANCE = 1e-9

# The coefficient of each group's entropy, and of each other quantity, whose key is no integer.
Form = Mapping[Any, fmpq]


class Constraint(NamedTuple):
    """The form compares with 0 by the relation: >=, > or ==."""

    form: Form
    relation: str


class Combination(NamedTuple):
    """These multiples add up to 0, though one of them is positive and none is negative.

    `constraints` has the weights of those that are used, by their places.
    """

    constraints: dict[int, fmpq]
    informations: dict[Information, fmpq]


def parts_of(group: int) -> Iterator[int]:
    part = group
    while part:
        yield part
        part = (part - 1) & group
    yield 0


def elemental(whole: int) -> Iterator[Information]:
    """The informations whose signs imply those of all others."""
    for x in members(whole):
        yield Information(x, x, whole - x)
    for x, y in itertools.combinations(members(whole), 2):
        for given in parts_of(whole - x - y):
            yield Information(x, y, given)


def _groups(forms: Iterable[Form]) -> set[int]:
    return {key for form in forms for key in form if isinstance(key, int)}


def _union(groups: Iterable[int]) -> int:
    whole = 0
    for group in groups:
        whole |= group
    return whole


def _among(family: set[int]) -> list[Information]:
    """The informations that are made of these groups' entropies alone."""
    groups = sorted(family | {0})
    known, found = set(groups), []
    for place, x in enumerate(groups):
        for y in groups[place + 1 :]:
            common = x & y
            if common == x:
                found.append(Information(y - x, y - x, x))
            elif common in known and x | y in known:
                found.append(Information(x - common, y - common, common))
    return found


def _families(groups: set[int]) -> Iterator[set[int]]:
    """Ever larger families of groups, in which most proofs stay.

    The chain rule cuts each group off after each variable. Data processing joins two groups.
    """
    whole = _union(groups)
    if whole.bit_count() <= FEW_VARIABLES:
        yield set(parts_of(whole))
        return
    cut = {group & (2 * x - 1) for group in {*groups, whole} for x in members(whole)}
    yield cut
    small = [group for group in groups if group.bit_count() <= 2]
    yield cut | {x | y for x in small for y in small}


def likely(weighed: set[int], groups: set[int]) -> list[Information]:
    """Not too many informations, for a programme that has each with several weights."""
    for whole in (_union(groups), _union(weighed)):
        if whole.bit_count() <= MAX_WEIGHED:
            return list(elemental(whole))
    family = weighed | {x | y for x in weighed for y in members(whole)}
    return _among(family) if len(family) <= MAX_FAMILY // 8 else _among(weighed)


def contradiction(constraints: Sequence[Constraint]) -> Combination | None:
    """One from the constraints and Shannon's inequalities, of which it uses few."""
    groups = _groups(constraint.form for constraint in constraints)
    whole = _union(groups)
    for family in _families(groups):
        if len(family) <= MAX_FAMILY and (found := _combination(constraints, _among(family))):
            return found
    if not FEW_VARIABLES < whole.bit_count() <= MAX_VARIABLES:
        return None
    found = _combination(constraints, list(elemental(whole)))
    if found is None:
        return None
    family = groups | _groups(information.form() for information in found.informations)
    return (_combination(constraints, _among(family)) if len(family) <= MAX_FAMILY else None) or found


def _combination(
    constraints: Sequence[Constraint], informations: Sequence[Information]
) -> Combination | None:
    strictness = object()  # the key of the row that gives the strict constraints a total weight of 1
    columns: list[Form] = [
        {**form, strictness: fmpq(1)} if relation == ">" else form for form, relation in constraints
    ]
    # An equation may be used in either direction.
    equations = [place for place, constraint in enumerate(constraints) if constraint.relation == "=="]
    columns += [{key: -c for key, c in columns[place].items()} for place in equations]
    start = len(columns)
    columns += [information.form() for information in informations]
    weights = nonnegative_solution(columns, {strictness: fmpq(1)})
    if weights is None:
        return None
    used = {place: w for place, w in weights.items() if place < len(constraints)}
    for column, place in enumerate(equations, len(constraints)):
        if column in weights:
            used[place] = used.get(place, fmpq(0)) - weights[column]
    return Combination(used, {informations[j - start]: w for j, w in weights.items() if j >= start})


def nonnegative_solution(columns: Sequence[Form], target: Form) -> dict[int, fmpq] | None:
    """The positive weights, by place, of a sum of columns that is exactly the target."""
    support = _support(columns, target)
    if support is None:
        return None
    chosen = [*(columns[j] for j in support), target]
    keys = dict.fromkeys(key for column in chosen for key in column)
    reduced, rank = flint.fmpq_mat([[column.get(key, 0) for column in chosen] for key in keys]).rref()
    weights, pivot = {}, 0
    for i in range(rank):
        while reduced[i, pivot] == 0:
            pivot += 1
        weight = reduced[i, len(support)]
        if pivot == len(support) or weight < 0:
            return None
        if weight:
            weights[support[pivot]] = weight
    return weights


def _support(columns: Sequence[Form], target: Form) -> list[int] | None:
    """The columns of a solution with the least total weight, in floating point."""
    check_time()
    rows = {key: i for i, key in enumerate(target)}
    model = highspy.HighsLp()
    model.a_matrix_.start_ = [0, *itertools.accumulate(map(len, columns))]
    model.a_matrix_.index_ = [rows.setdefault(key, len(rows)) for column in columns for key in column]
    model.a_matrix_.value_ = [float(c) for column in columns for c in column.values()]
    model.num_col_, model.num_row_ = len(columns), len(rows)
    model.col_cost_, model.col_lower_ = np.ones(len(columns)), np.zeros(len(columns))
    model.col_upper_ = np.full(len(columns), highspy.kHighsInf)
    model.row_lower_ = model.row_upper_ = [float(target.get(key, 0)) for key in rows]
    solver = highspy.Highs()
    solver.setOptionValue("output_flag", False)
    solver.setOptionValue("threads", 1)
    solver.setOptionValue("presolve", "off")
    solver.setOptionValue("time_limit", max(current().left, 0.001))
    solver.passModel(model)
    solver.run()
    check_time()
    if solver.getModelStatus() != highspy.HighsModelStatus.kOptimal:
        return None
    return [j for j, weight in enumerate(solver.getSolution().col_value) if weight > TOLERANCE]
