"""Whether a formula can hold: case by case, variables are grouped and eliminated until one is left."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping
from itertools import count, islice, pairwise, product

from exactsearch.budget import check_time
from exactsearch.engines import univariate
from exactsearch.engines.circuit.instance import Answer, Instance, VariableGroup
from exactsearch.engines.circuit.nodes import Formula, Node, Unsupported, nodes_under
from exactsearch.engines.entropy import elimination
from exactsearch.engines.entropy.constraints import (
    EQUAL,
    NOT_NEGATIVE,
    POSITIVE,
    UNEQUAL,
    Constraint,
    System,
    extended,
    limit,
    substituted,
    variables_of,
)
from exactsearch.engines.entropy.grouping import MassGroup, grouped, groups_of, ordered
from exactsearch.engines.entropy.identities import Identities
from exactsearch.engines.entropy.paths import paths
from exactsearch.engines.entropy.translation import Translation
from exactsearch.engines.univariate import terms
from exactsearch.engines.univariate.algebra import Factoriser
from exactsearch.engines.univariate.terms import ZERO, RealTerm, X
from exactsearch.errors import Undecided
from exactsearch.exact import real

SIGN_ANALYSIS = "one-variable sign analysis (Arb)"
ENTROPY_FACTS = ("the grouping rule", "the range of entropy")
MEANS = "the inequality of arithmetic and geometric means"
ELIMINATION = "elimination of variables by linearity, monotonicity and convexity"
CANCELLATION = "exact cancellation of logs"

MAX_STEPS = 20_000
MAX_DOUBTS = 4  # cases that are left open before the rest are given up
MAX_SHAPES = 16
MAX_SINGLE = 8  # variables that may be eliminated one by one

Values = dict[RealTerm, RealTerm]


def _condition(constraints: Iterable[Constraint]) -> RealTerm:
    """Short constraints come first: they are cheap, and they guard the others."""
    tests = sorted(constraints, key=lambda c: c[0].size)
    return terms.conjunction(terms.otherwise(terms.has_sign(x, *signs), terms.FALSE) for x, signs in tests)


def _interval(system: System) -> univariate.Interval:
    limits = [(limited[1].value, signs) for term, signs in system.items() if (limited := limit(term))]
    low = max((c for c, signs in limits if -1 not in signs), default=-math.inf)
    return univariate.Interval(low, min((c for c, signs in limits if 1 not in signs), default=math.inf))


class _Reduction:
    def __init__(self, instance: Instance, formula: Formula) -> None:
        self.instance = instance
        self.rests_on: dict[str, None] = {SIGN_ANALYSIS: None}
        self.doubts: list[str] = []
        self.nameless = ""  # says where the formula holds, if it surely does at a point with no closed form
        self.variables = {x: terms.variable(i) for i, x in enumerate(instance.variables, 1)}
        self._fresh = map(terms.variable, count(len(self.variables) + 1))
        self._translation = Translation(formula, self.variables)
        used = set(nodes_under(formula))
        self._blocks = [b for b in instance.blocks if not used.isdisjoint(b.variables)]
        self._chains = [(b, self._of(b, cell)) for b in self._blocks for cell in b.cells]
        self._algebra, self._identities = Factoriser(), Identities()
        self._impossible: set[frozenset[Constraint]] = set()
        self._steps = 0

    def _of(self, block: VariableGroup, positions: Iterable[int] | None = None) -> list[RealTerm]:
        chosen = block.variables if positions is None else (block.variables[i] for i in positions)
        return [self.variables[x] for x in chosen]

    def _domain(self, blocks: Iterable[VariableGroup]) -> Iterator[Constraint]:
        for block in blocks:
            members = self._of(block)
            if block.is_simplex:
                yield terms.total(members) - 1, EQUAL
                yield from ((x, NOT_NEGATIVE) for x in members)
                continue
            for end, side, closed in zip((block.low, block.high), (1, -1), block.closed, strict=True):
                if not isinstance(end, float):
                    yield from (((x - end) * side, NOT_NEGATIVE if closed else POSITIVE) for x in members)

    def _step(self) -> None:
        self._steps += 1
        check_time()
        if self._steps > MAX_STEPS:
            raise Unsupported("too many cases")

    def _search(self, system: System, condition: RealTerm = terms.TRUE) -> RealTerm | None:
        """The simplest value of the one variable that meets a system and, if given, the formula itself."""
        variables = variables_of([*system, condition])
        whole = terms.conjunction((_condition(system.items()), condition)).replace(
            dict.fromkeys(variables, X)
        )
        interval = _interval(system) if variables else univariate.Interval(0, 0)
        shown = all(
            v.value <= len(self.variables) for v in variables
        )  # a group's sum of logs is in no witness
        decision = univariate.decide(terms.negation(whole), interval, simplest=shown)
        if decision.status in ("unknown", "undefined"):
            self._step()
            self.doubts.append(decision.reason or "a term has no value")
        if decision.bracket and condition is not terms.TRUE:
            near = real.decimal_text(decision.bracket[0])
            self.nameless = f"there is such a point, but no exact value for it: one parameter is about {near}"
        return terms.constant(decision.point) if decision.status == "false" else None  # type: ignore[arg-type]

    def _along(self, line: Mapping[RealTerm, RealTerm]) -> Values | None:
        """A solution of the formula itself, with every variable a function of `X`."""
        order = [(a - b, NOT_NEGATIVE) for _, chain in self._chains for a, b in pairwise(chain)]
        constraints = [(x.replace(line), signs) for x, signs in (*self._domain(self._blocks), *order)]
        if (system := extended({}, constraints)) is None:
            return None
        if (x := self._search(system, self._translation.condition.replace(line))) is None:
            return None
        return {variable: value.replace({X: x}) for variable, value in line.items()}

    def solution(self) -> Values | None:
        """None, and no doubts, means that there is none."""
        if sum(len(b.variables) - b.is_simplex for b in self._blocks) <= 1:
            return self._along(
                {v: x for b in self._blocks for v, x in zip(self._of(b), (X, 1 - X), strict=False)}
            )
        start, known = extended({}, self._domain(self._blocks)), extended({}, self._translation.known)
        if start is None or known is None:
            return None
        chains = [chain for _, chain in self._chains]
        for system in paths(self._translation.condition, start, known, chains, self._step):
            if (values := self._case(system)) is not None:
                return values
            if self.nameless or len(self.doubts) >= MAX_DOUBTS:
                break
        return None

    def _case(self, path: System) -> Values | None:
        fixed = dict(pair for term, signs in path.items() if signs == EQUAL and (pair := limit(term)))
        if (system := extended({}, substituted(path, fixed))) is None:
            return None
        groups, doubts = groups_of(system, self._fresh), len(self.doubts)
        point = self._in_groups(system, fixed, groups)
        variables = variables_of(system)
        if (
            point
            or self.nameless
            or len(self.doubts) == doubts
            or not len(groups) < len(variables) <= MAX_SINGLE
        ):
            return point
        # Grouping forgets the order within a group, and the limits on each member. A few can do without it.
        left, self.doubts = self.doubts, self.doubts[:doubts]
        try:
            return self._in_groups(system, fixed, [MassGroup((v,)) for v in variables])
        except Unsupported:
            self.doubts = left
            return None

    def _in_groups(self, system: System, fixed: Values, groups: list[MassGroup]) -> Values | None:
        if any(group.spread for group in groups):
            self.rests_on |= dict.fromkeys(ENTROPY_FACTS)
        if any(group.logs for group in groups):
            self.rests_on[MEANS] = None
        order: list[Constraint] = []
        for block, chain in self._chains:
            whole = block.is_simplex and len(chain) == len(block.variables)
            descents = ordered([*groups, *(MassGroup((v,)) for v in fixed)], chain, is_distribution=whole)
            order += ((term.replace(fixed), signs) for term, signs in descents)
        constraints = grouped(system, groups)
        try:
            return self._lifted(constraints + order, fixed, groups)
        except Unsupported:
            if not order:
                raise
        # Without the order, a simplex has only its own vertices, at which most variables drop out.
        return self._lifted(constraints, fixed, groups)

    def _lifted(self, constraints: list[Constraint], fixed: Values, groups: list[MassGroup]) -> Values | None:
        for values in self._solutions(constraints):
            if (point := self._ungrouped(fixed | values, groups)) is not None:
                return point
            self.doubts.append("the reduced claim fails where no case of the claim itself was found")
            if self.nameless or len(self.doubts) >= MAX_DOUBTS:
                break
        return None

    def _without_identities(self, system: System, candidates: Iterable[RealTerm]) -> elimination.Cases | None:
        zero = {term for term in candidates if not limit(term) and self._identities.vanishes(term)}
        if not zero:
            return None
        self.rests_on[CANCELLATION] = None
        return [[(ZERO if term in zero else term, signs) for term, signs in system.items()]]

    def _eliminated(self, system: System) -> elimination.Cases | None:
        if cases := elimination.by_inequalities(system, self._algebra):
            self.rests_on[ELIMINATION] = None
        return cases

    def _solutions(self, constraints: list[Constraint]) -> Iterator[Values]:
        """Values that may solve a system. If it has a solution, this yields something or leaves a doubt."""
        self._step()
        system = extended({}, constraints)
        if system is None or frozenset(system.items()) in self._impossible:
            return
        doubts, empty = len(self.doubts), True
        for values in self._reduce(system):
            empty = False
            yield values
        if empty and doubts == len(self.doubts):
            self._impossible.add(frozenset(system.items()))

    def _reduce(self, system: System) -> Iterator[Values]:
        variables = variables_of(system)
        cases = elimination.by_equation(system)
        if cases is None and len(variables) <= 1:
            if (x := self._search(system)) is not None:
                yield dict.fromkeys(variables, x)
            return
        cases = (
            cases
            or self._without_identities(system, (x for x in system if system[x] == UNEQUAL))
            or self._eliminated(system)
            or self._without_identities(system, system)
        )
        if cases is None:
            raise Unsupported(f"{len(variables)} real variables are left")
        for case in cases:
            for values in self._solutions(case):
                yield self._completed(system, values)
            if self.nameless or len(self.doubts) >= MAX_DOUBTS:
                return

    def _completed(self, system: System, values: Values) -> Values:
        """With a value for each variable that was eliminated or cancelled; a guess where none is found."""
        values = dict(values)
        for variable in variables_of(system):
            if variable not in values:
                ready = {
                    x: signs for x, signs in system.items() if set(variables_of([x])) <= {variable, *values}
                }
                line = extended({}, substituted(ready, values))
                values[variable] = (line is not None and self._search(line)) or ZERO
        return values

    def _ungrouped(self, values: Values, groups: list[MassGroup]) -> Values | None:
        """Each group's mass spread evenly or on one member; failing that, in between, or a number freed."""
        values = dict.fromkeys((v for b in self._blocks for v in self._of(b)), ZERO) | values
        numbers = [self._of(b)[0] for b in self._blocks if len(b.variables) == 1]

        def spread(leanings: Iterable[RealTerm]) -> Values:
            result = dict(values)
            lean = dict(zip(shaped, leanings, strict=False))
            for group in groups:
                mass, leaning = values[group.mass], lean.get(group, ZERO)
                result |= dict.fromkeys(group.members, mass * (1 - leaning) / len(group.members))
                result[group.mass] += mass * leaning
            return result

        shaped = [group for group in groups if group.spread or group.logs]
        extremes = [spread(c) for c in islice(product((ZERO, terms.ONE), repeat=len(shaped)), MAX_SHAPES)]
        lines = [*extremes, *(point | {x: X} for point in extremes for x in numbers)]
        if shaped:
            lines.append(spread([X] * len(shaped)))
        return next((case for line in map(self._sorted, lines) if (case := self._along(line))), None)

    def _sorted(self, values: Values) -> Values:
        for _, chain in self._chains:
            if all(values[v].op == "const" for v in chain):
                descending = sorted((values[v] for v in chain), key=lambda x: x.value, reverse=True)
                values = values | dict(zip(chain, descending, strict=True))
        return values

    def point(self, values: Values) -> dict[Node, real.Number]:
        """With any values for the blocks that the formula does not mention."""
        for block in self.instance.blocks:
            if block not in self._blocks:
                first, *rest = self._of(block)
                if block.is_simplex:
                    values = values | {first: terms.ONE} | dict.fromkeys(rest, ZERO)
                else:
                    limits = {x: signs for x, signs in self._domain([block]) if x.free == first.free}
                    value = self._search(extended({}, limits.items()) or {}) or ZERO
                    values = values | dict.fromkeys((first, *rest), value)
        return {x: values[variable].value for x, variable in self.variables.items()}


def decide(instance: Instance, formula: Formula) -> Answer:
    """Can the formula hold for values in the instance's blocks? It may raise `OutOfBudget`."""
    try:
        reduction = _Reduction(instance, formula)
        if (values := reduction.solution()) is not None:
            return Answer(values=reduction.point(values))
    except (Unsupported, Undecided, RecursionError) as error:
        return Answer(reason=f"the reduction to one variable stopped: {error}")
    if reduction.doubts:
        return Answer(exists=bool(reduction.nameless), reason=reduction.nameless or reduction.doubts[0])
    return Answer(impossible=True, rests_on=tuple(reduction.rests_on))
