"""The entropy reduction.

Let k masses enter a system only through their sum m and their sum S of x ln x. By the grouping rule
S = m ln m - m H, where H is the entropy, in nats, of the masses divided by m. By the range of entropy
0 <= H <= ln k. So the k variables give way to two, with m ln m - m ln k <= S <= m ln m.

Their sum of ln x may enter too. By the inequality of means it is at most k ln(m/k).
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from exactsearch.engines.entropy.constraints import (
    NOT_NEGATIVE,
    POSITIVE,
    UNEQUAL,
    Constraint,
    System,
    limit,
    parts,
    variables_of,
)
from exactsearch.engines.entropy.paths import Chain
from exactsearch.engines.univariate import terms
from exactsearch.engines.univariate.terms import ZERO, RealTerm


@dataclass(frozen=True)
class MassGroup:
    """The first member stands for the sum of all. `spread` and `logs` are their sums of x ln x and ln x."""

    members: tuple[RealTerm, ...]
    spread: RealTerm | None = None
    logs: RealTerm | None = None

    @property
    def mass(self) -> RealTerm:
        return self.members[0]

    @property
    def mean(self) -> RealTerm:
        return self.mass / len(self.members)


def _is_own_term(atom: RealTerm) -> bool:
    return atom.op == "var" or (atom.op in ("xlnx", "ln") and atom.args[0].op == "var")


def _roles(system: System) -> dict[RealTerm, set[tuple[object, ...]]]:
    """For each variable, its limits, and each sum that it or a log of it is in, with the coefficient."""
    roles: dict[RealTerm, set[tuple[object, ...]]] = {v: set() for v in variables_of(system)}
    sums = []
    for term, signs in system.items():
        if limited := limit(term):
            roles[limited[0]].add(("limit", limited[1], signs))
        else:
            sums.append(term)
    seen = set(sums)
    while sums:
        context = sums.pop()
        for atom, c in parts(context).items():
            factors = atom.args if atom.op == "product" else (atom,)
            for factor in factors:
                if _is_own_term(factor) and factors.count(factor) == 1:
                    others = tuple(a for a in factors if a is not factor)
                    roles[factor.args[0] if factor.args else factor].add((factor.op, context, c, others))
                else:
                    inner = set(atom.args if factor is atom else (factor,)) - seen
                    sums += inner
                    seen |= inner
    return roles


def groups_of(system: System, fresh: Iterator[RealTerm]) -> list[MassGroup]:
    alike: dict[frozenset[tuple[object, ...]], list[RealTerm]] = {}
    for variable, roles in _roles(system).items():
        alike.setdefault(frozenset(roles), []).append(variable)
    groups = []
    for shared, members in alike.items():
        used = {role[0] for role in shared} if len(members) > 1 else set()
        groups.append(
            MassGroup(tuple(members), *(next(fresh) if op in used else None for op in ("xlnx", "ln")))
        )
    return groups


def grouped(system: System, groups: Sequence[MassGroup]) -> list[Constraint]:
    sums: dict[RealTerm, RealTerm] = {}
    means: dict[RealTerm, RealTerm] = {}
    constraints: list[Constraint] = []
    for group in groups:
        if len(group.members) > 1:
            means |= dict.fromkeys(group.members, group.mean)
            sums |= {
                part: ZERO
                for member in group.members[1:]
                for part in (member, terms.xlnx(member), terms.ln(member))
            }
        if group.spread is not None:
            m, most = group.mass, terms.xlnx(group.mass)
            sums[most] = group.spread
            least = most - m * terms.ln(len(group.members))
            constraints += [(x, NOT_NEGATIVE) for x in (m, most - group.spread, group.spread - least)]
        if group.logs is not None:
            sums[terms.ln(group.mass)] = group.logs
            most = (terms.ln(group.mass) - terms.ln(len(group.members))) * len(group.members)
            constraints += [(group.mass, POSITIVE), (most - group.logs, NOT_NEGATIVE)]
    for term, signs in system.items():
        if not (limited := limit(term)) or limited[0] not in means:
            constraints.append((term.replace(sums), signs))
        elif signs != UNEQUAL:  # what holds of each member holds of their mean, if it is convex
            constraints.append((means[limited[0]] - limited[1], signs))
    return constraints


def ordered(groups: Sequence[MassGroup], chain: Chain, *, is_distribution: bool) -> list[Constraint]:
    """What is left, in the groups' variables, of the fact that the variables of a chain descend."""
    position = {variable: i for i, variable in enumerate(chain)}
    inside = [g for g in groups if all(member in position for member in g.members)]
    inside.sort(key=lambda g: position[g.mass])
    constraints: list[Constraint] = [
        (a.mean - b.mean, NOT_NEGATIVE)
        for a, b in pairwise(inside)
        if max(map(position.__getitem__, a.members)) < min(map(position.__getitem__, b.members))
    ]
    if is_distribution and inside and inside[0].members == (chain[0],):
        # The largest mass is positive, and no log exceeds its log.
        ceiling = terms.ln(chain[0])
        constraints += [(g.mass * ceiling - g.spread, NOT_NEGATIVE) for g in inside if g.spread is not None]
    return constraints
