"""The event that one of a few variables reaches a level, split by the first that does."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from exactsearch.kernel.normalize import atoms, logic, sets, signs
from exactsearch.kernel.normalize.substitution import substitute
from exactsearch.kernel.normalize.terms import ONE, ZERO, Poly, Term, add_up, multiply, poly
from exactsearch.prover.expectations.means import columns_at, means
from exactsearch.prover.pool import Pool, atoms_within
from exactsearch.prover.products import factors

MAX_STEPS = 3


class Passages(NamedTuple):
    """At an outcome, `hit` indicates that one of the `steps` reaches the `level`, and each of `firsts` that
    its step is the first to do so.
    """

    hit: Poly
    level: Poly
    steps: list[Poly]
    firsts: list[Poly]
    by_size: bool = False  # whether it is the size of a step that is to reach the level

    def restated(self, event: Poly) -> Poly:
        """With each test that a step misses the level as the opposite of the test that it reaches it."""
        reaching = {x for term in (self.hit, *self.firsts) for x in term.atoms}
        opposite = (logic.indicator(logic.negate(x.condition)) for x in event.atoms if x not in reaching)
        return multiply([*(poly(x) for x in event.atoms if x in reaching), *(1 - x for x in opposite)])

    def directions(self) -> list[Poly]:
        """For each step, its sign if it is the first to reach the level, and otherwise 0."""
        sides = (logic.indicator(logic.compare(x, ">=")) * 2 - 1 if self.by_size else ONE for x in self.steps)
        return [first * side for first, side in zip(self.firsts, sides, strict=True)]

    def unmet(self) -> list[Poly]:
        """After each step, the indicator that none has reached the level."""
        return [1 - add_up(self.firsts[:count]) for count in range(1, len(self.firsts))]

    def stopped(self) -> Poly:
        """The step at which the level is reached, or else the last."""
        last = self.steps[-1]
        return last + add_up(first * (x - last) for x, first in zip(self.steps, self.firsts, strict=True))


def passages(pool: Pool, w: Term) -> Passages | None:
    """For the goal's event, as in a maximal inequality. A later step reads more variables, or later ones."""
    found = (mean for atom in atoms_within(pool.goal) for mean in means(atom) if not mean.others)
    terms = [substitute(m.term, {m.outcome: sets.value_of(w)}) for m in found if m.outcome.domain is w.domain]
    tests = [x for term in terms for x in term.atoms if x.op == "indicator"]
    return passages_of(tests, [w], list(pool.scope.names.values()))


def passages_of(
    indicators: Sequence[Term], outcomes: Sequence[Term], declared: list[Term]
) -> Passages | None:
    tests = list(dict.fromkeys(indicators))
    if not tests or any(x.condition.op not in (">=", ">") for x in tests):
        return None
    reached = [
        x.condition if _is_reaching(x.condition, outcomes) else logic.negate(x.condition) for x in tests
    ]
    gaps = list(dict.fromkeys(gap for event in reached for gap in _branches(event.left)))
    parts = [gap.split(lambda atom: not atom.free.isdisjoint(outcomes)) for gap in gaps]
    if len({fixed for _, fixed in parts}) > 1:  # each step may be taken from its mean
        parts = [gap.split(partial(_is_of_a_step, outcomes)) for gap in gaps]
    if not 1 < len(gaps) <= MAX_STEPS or len({fixed for _, fixed in parts}) != 1:
        return None
    level = -parts[0][1]
    sizes = sorted((x for x, _ in parts), key=lambda x: _lateness(x, outcomes, declared))
    firsts, unmet = [], ONE
    for size in sizes:
        firsts.append(unmet * logic.indicator(logic.compare(size - level, reached[0].op)))
        unmet -= firsts[-1]
    steps = [x.atom.argument if x.atom is not None and x.atom.op == "abs" else x for x in sizes]
    roots = [multiply(y for y, _ in factors(x)) for x in sizes]
    if signs.sign(level) and [x * x for x in roots] == sizes:
        steps, level = roots, atoms.sqrt(level)
    hit = logic.indicator(reached[0]) if len(tests) == 1 else 1 - unmet
    return Passages(hit, level, steps, firsts, steps != sizes)


def _is_of_a_step(outcomes: Sequence[Term], atom: Term) -> bool:
    return atom.op == "sum" or not atom.free.isdisjoint(outcomes)


def _is_reaching(test: Term, outcomes: Sequence[Term]) -> bool:
    """Whether it says that a level is reached, and not that it is missed."""
    fixed = test.left.split(partial(_is_of_a_step, outcomes))[1]
    is_signed = fixed.terms and (signs.sign(fixed) or signs.sign(-fixed))
    return bool(signs.sign(-fixed)) if is_signed else test.op == ">="


def _lateness(x: Poly, outcomes: Sequence[Term], declared: list[Term]) -> tuple[int, int]:
    columns = [X for w in outcomes for X in columns_at(x, w)]
    return len(columns), max((place for place, v in enumerate(declared) if v in columns), default=0)


def _branches(x: Poly) -> Iterator[Poly]:
    """The values that a maximum chooses among."""
    tests = [atom for atom in x.atoms if atom.op == "indicator"]
    if not tests:
        yield x
    elif len(tests) < MAX_STEPS:
        rows = x.by_power(tests[0])
        yield from _branches(rows.get(0, ZERO))
        yield from _branches(add_up(rows.values()))
