"""Terms that may be the value that an `obtain` asks for."""

from __future__ import annotations

import itertools
from collections.abc import Iterable
from fractions import Fraction

from exactsearch.kernel.normalize import atoms, logic, sets, signs
from exactsearch.kernel.normalize.terms import ONE, ZERO, Poly, Term, Value, poly
from exactsearch.prover import oracle

MAX_WITNESSES = 8


def likely_witnesses(v: Term, condition: Term, named: Iterable[Value]) -> list[Value]:
    """Where a comparison that is linear in v turns, between two such places, and the values with names."""
    like = [x for x in named if sets.type_of(x) == v.type]
    if not v.type.is_number:
        if v.domain.op == "dist":
            points = v.domain.points
            like.append(sets.table(points, sets.member(points)[0], atoms.inverse(sets.size(points))))
        return like[:MAX_WITNESSES]
    turns = [root for x in oracle.leaves(condition) if (root := _root(v, x)) is not None]
    turns = list(dict.fromkeys([*turns, *(bound.value for bound in signs.bounds(v))]))
    numbers = list(turns)
    numbers += [(a + b) * Fraction(1, 2) for a, b in itertools.combinations(turns[:3], 2)]
    if turns:
        highest = turns[0]
        for turn in turns[1:3]:
            highest = atoms.larger(highest, turn)
        numbers += [highest + 1, turns[0] - 1]
    if v.type.kind == "int":
        numbers = [y for x in numbers for y in (atoms.floor(x), -atoms.floor(-x))]
    candidates = dict.fromkeys([*numbers, *like, ZERO, ONE])
    return [x for x in candidates if sets.contains(v.domain, x) is not logic.FALSE][:MAX_WITNESSES]


def _root(v: Term, comparison: Term) -> Poly | None:
    if comparison.op not in logic.RELATIONS:
        return None
    rows = comparison.left.by_power(v)
    if max(rows, default=0) not in (1, 2) or min(rows) < 0 or any(v in row.free for row in rows.values()):
        return None
    if 1 in rows and 2 in rows:
        return None
    root = -rows.get(0, ZERO) * atoms.inverse(rows[max(rows)])
    return poly(atoms.sqrt(root) if 2 in rows else root)
