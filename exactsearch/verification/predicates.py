"""Search the notation's domains for a case where a Python predicate is false."""

import inspect
import json
import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from itertools import count
from typing import Any

from exactsearch.budget import Budget, OutOfBudget
from exactsearch.errors import InputError, NotationError, Undecided, Undefined
from exactsearch.exact import real
from exactsearch.exact.dist import unchecked
from exactsearch.exact.draws import Watch, no_draws
from exactsearch.exact.space import Space, brief
from exactsearch.kernel.evaluate.cases import Point, judge, points
from exactsearch.kernel.evaluate.extents import reach
from exactsearch.kernel.evaluate.values import FiniteSet, Indexed, indices_of
from exactsearch.kernel.evaluate.witness import denominator, smallness, write_point
from exactsearch.notation.domains import GivenDomain
from exactsearch.notation.reader import read_claims
from exactsearch.notation.source import Source
from exactsearch.notation.tree import INT, Claim, Given, Type
from exactsearch.verification.result import Result
from exactsearch.verification.scope import Ladder, Options, read_sizes

_FINAL_GRID = 12
_SHRINKING = 1.5  # seconds spent on a smaller witness, once one is known


def _read_domains(lines: tuple[str, ...]) -> Claim:
    """The lines as a claim that shows nothing."""
    if not lines or not all(isinstance(line, str) for line in lines):
        raise InputError('give the domains as text, as in "given n in 1..", "given P in dist(n)"')
    text = "\n".join(lines)
    try:
        claim, *others = read_claims(Source(f"claim predicate\n{text}\nshow True\n", "<domains>"))
    except NotationError as error:
        if error.place.line == 1:
            raise InputError("leave out the `claim` line: the predicate's own name is used") from None
        raise NotationError(
            error.problem, replace(error.place, line=error.place.line - 1), error.fix
        ) from None
    if others or len(claim.shows) > 1 or claim.expect or claim.hints:
        raise InputError(
            "the predicate is what is shown: give only `given`, `let`, `assume` and `within` lines"
        )
    return replace(claim, shows=())


def _wanted(predicate: Callable[..., object], claim: Claim) -> list[Given]:
    """The givens that the predicate has parameters for."""
    if not callable(predicate):
        raise InputError(f"the predicate is {brief(predicate)}: give a function first, and then the domains")
    signature = inspect.signature(predicate)
    takes_all = any(p.kind is p.VAR_KEYWORD for p in signature.parameters.values())
    wanted = [given for given in claim.givens if takes_all or given.name in signature.parameters]
    try:
        signature.bind(**{given.name: None for given in wanted})
    except TypeError as problem:
        names = ", ".join(given.name for given in claim.givens)
        raise InputError(
            f"the predicate is {problem}: name its parameters after the givens ({names})"
        ) from None
    return wanted


def _dist_depth(domain: GivenDomain) -> int | None:
    return domain.rank - 1 if domain.has_masses else None


def _python(value: Any, type: Type, dist_at: int | None = None) -> Any:
    """A value of the notation as Python users know it. Vectors `dist_at` levels down are distributions."""
    if isinstance(value, FiniteSet):
        return frozenset(_python(x, type.member) for x in value)
    if not isinstance(value, tuple):
        return real.simplified(value) if type.kind == "real" and not isinstance(value, float) else value
    entries = [_python(x, type.member, dist_at - 1 if dist_at else None) for x in value]
    indices = [_python(i, type.index or INT) for i in indices_of(value)]
    if dist_at == 0:
        return unchecked(Space(indices), entries)
    return dict(zip(indices, entries, strict=True)) if isinstance(value, Indexed) else tuple(entries)


class _Search:
    """The cases fall into layers, by their level of sizes and their least common denominator."""

    def __init__(self, predicate: Callable[..., object], claim: Claim, options: Options) -> None:
        self.predicate, self.claim, self.wanted = predicate, claim, _wanted(predicate, claim)
        self.ladder = Ladder(claim, options)
        self.has_reals = any(given.is_real for given in claim.givens)
        self.grid = (options.grid or claim.grid) if self.has_reals else 1
        self.budget = Budget(options.timeout)
        self.layers: set[tuple[int, int]] = set()
        self.counts: Counter[int] = Counter()  # the cases of the finished layers, by denominator
        self.finished: tuple[int, int, int] | None = None  # level, grid and cases
        self.witness: Point | None = None
        self.unsettled: str | None = None

    def _stages(self) -> Iterator[tuple[int, int]]:
        """The level and the grid to finish next."""
        last = self.ladder.last
        for stage in count():
            level, grid = stage if last is None else min(stage, last), self.grid or stage + 1
            yield level, grid
            if level == last and (self.grid or grid >= _FINAL_GRID):
                return

    def run(self, watch: Watch) -> None:
        """Raises `OutOfBudget` if time is up first."""
        for level, grid in self._stages():
            divisors = sorted(
                {x for d in range(1, math.isqrt(grid) + 1) if grid % d == 0 for x in (d, grid // d)}
            )
            denominators = divisors if self.grid else range(1, grid + 1)
            for size in range(level if self.grid else 0, level + 1):
                for d in denominators:
                    if (size, d) not in self.layers:
                        self.counts[d] += self._scan(size, d)
                        self.layers.add((size, d))
                if self.witness is not None:
                    return
            watch.check()  # so that a refusal need not wait for the timeout
            if cases := sum(self.counts[d] for d in divisors):
                self.finished = level, grid, cases

    def _scan(self, level: int, grid: int) -> int:
        cases = 0
        for point in points(self.claim, self.ladder.box(level), grid):
            self.budget.check()
            if self.ladder.level_of(point) != level or denominator(self.claim, point) != grid:
                continue
            if self.witness is None or smallness(self.claim, point) < smallness(self.claim, self.witness):
                cases += self._try(point)
        self.budget.check()
        return cases

    def _try(self, point: Point) -> bool:
        """Whether the point is a case at which the predicate gave an answer."""
        try:
            premises = judge(self.claim, point)
            if premises.status == "undefined":
                raise Undefined(premises.reason)
            if premises.status != "holds":
                return False
            answer = self._ask(point)
        except (Undecided, Undefined) as problem:
            self.unsettled = self.unsettled or f"no answer at {self._written(point)}: {problem}"
            return False
        if not answer:
            self.witness = point
            self.budget = self.budget.part(_SHRINKING)
        return True

    def _ask(self, point: Point) -> bool:
        arguments = {g.name: _python(point[g.name], g.type, _dist_depth(g.domain)) for g in self.wanted}
        try:
            with Budget():  # the predicate may use this package, and is not to be interrupted
                answer = self.predicate(**arguments)
        except Exception as problem:
            problem.add_note(f"The predicate was called at {self._written(point)}.")
            raise
        if type(answer).__name__ not in ("bool", "BooleanTrue", "BooleanFalse"):  # NumPy's and SymPy's too
            raise InputError(
                f"the predicate gave {brief(answer)} at {self._written(point)}: return True or False"
            )
        return bool(answer)

    def _written(self, point: Point) -> str:
        return json.dumps(write_point(self.claim, point))

    def result(self, name: str, *, out_of_time: bool) -> Result:
        base = Result(name, "unknown", rests_on=["python"])
        if self.witness is not None:
            return replace(
                base,
                verdict="refuted",
                scope=self.ladder.scope(self.ladder.level_of(self.witness)),
                witness=write_point(self.claim, self.witness),
                line=f"{name}({', '.join(given.name for given in self.wanted)})",
            )
        if self.unsettled or self.finished is None:
            nothing = "time ran out before any size with a case was finished"
            no_case = "no case that meets the assumptions was found"
            return replace(base, reason=self.unsettled or (nothing if out_of_time else no_case))
        level, grid, cases = self.finished
        notes = []
        if out_of_time and self.ladder.last is not None:
            notes.append("time ran out before the scope was finished")
        for given in self.claim.givens:
            if given.is_real and any(isinstance(x.value, float) for end in given.args for x in end.walk()):
                notes.append(
                    f"{given.name} was sampled only between -{reach(given.domain)} and {reach(given.domain)}"
                )
        scope = self.ladder.scope(level)
        return replace(
            base,
            verdict="checked",
            scope=scope,
            sampled_scope=scope,
            grid=grid if self.has_reals else None,
            cases=cases,
            reason="; ".join(notes) or None,
        )


def check(
    predicate: Callable[..., object],
    *domains: str,
    max_size: int | None = None,
    size: Mapping[str, int | tuple[int, int] | range] | None = None,
    grid: int | None = None,
    timeout: float = 10,
) -> Result:
    """Try `predicate` at every grid point of `domains`: `given`, `let`, `assume` and `within` lines.

    Its parameters are named after the givens. The verdict is `checked`, `refuted` or `unknown`, and the
    options are those of `verify`. The timeout does not interrupt a call of the predicate.
    """
    claim, options = _read_domains(domains), Options(max_size, read_sizes(size or {}), grid, timeout=timeout)
    for unknown in options.sizes.keys() - {given.name for given in claim.givens if given.type == INT}:
        raise InputError(f"there is no integer `given` named {unknown!r}: add it, or drop its size")
    search, name = _Search(predicate, claim, options), getattr(predicate, "__name__", "")
    name = name if name.isidentifier() else "predicate"
    with no_draws("the predicate", "make each random choice a `given`", predicate) as watch:
        try:
            with search.budget:
                search.run(watch)
        except OutOfBudget:
            return search.result(name, out_of_time=True)
        return search.result(name, out_of_time=False)
