"""The catalogue's theorems at one algorithm and target. No formula is written here.

A theorem takes part if the point has a value for each of its givens, by name and kind of domain.
"""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from exactsearch.errors import InputError, TooLarge, Undecided, Undefined
from exactsearch.exact import extended, measures, real, values
from exactsearch.exact.dist import Dist, as_dist, held, held_counts
from exactsearch.exact.ensemble import Ensemble, as_ensemble
from exactsearch.exact.logs import Speller, difference, is_long
from exactsearch.exact.rational import tidy
from exactsearch.exact.real import Real
from exactsearch.exact.space import MAX_POINTS, Point, Target, brief
from exactsearch.exact.symbolic import is_symbolic
from exactsearch.exact.values import Value
from exactsearch.kernel.evaluate.cases import judge
from exactsearch.kernel.evaluate.values import Integers, Listed, Subsets, indexed
from exactsearch.notation import catalogue
from exactsearch.notation.tree import Claim, Expr, Given
from exactsearch.runs.budgeted import Budgeted
from exactsearch.runs.progress import Report, quietly
from exactsearch.runs.vectors import Vectors
from exactsearch.shown import Shown

FORMAT = 1
MAX_TARGET_MASSES = 20_000

_KINDS = {
    "n": "integers",  # points
    "m": "integers",  # resources
    "k": "integers",  # points in the target
    "s": "integers",  # resources in a sample
    "t": "members",  # the target
    "P": "dist",  # the mean strategy
    "D": "dist",  # the weights of the resources
    "A": "dists",  # the strategy on each resource
    "T": "dists",  # the law of the target, given each resource
    "q_min": "reals",
    "eps": "reals",
    "b": "reals",
}
_SYMBOLS = {"le": "<=", "lt": "<", "ge": ">=", "gt": ">", "eq": "=="}
_MIRRORED = {"le": "ge", "lt": "gt", "ge": "le", "gt": "lt"}


@dataclass(frozen=True)
class Bound:
    """One line of a theorem: `value`, `relation`, `bound`. The `slack` is how far it is from failing.

    Where a hypothesis fails or a side is too large to compute, numbers are None and `note` says why.
    """

    name: str
    title: str
    relation: str
    value: Value = None
    bound: Value = None
    slack: Value = None
    holds: bool | None = None
    note: str | None = None


@dataclass(frozen=True, repr=False)
class Bounds(Shown):
    """The measures of an algorithm at a target, and the theorems there. Index it by a line's name."""

    measures: Mapping[str, Value]
    parameters: Mapping[str, Value]
    lines: tuple[Bound, ...]

    def __iter__(self) -> Iterator[Bound]:
        return iter(self.lines)

    def __getitem__(self, name: str) -> Bound:
        for line in self.lines:
            if line.name == name:
                return line
        raise KeyError(f"there is no line {name!r}: take one of {', '.join(x.name for x in self.lines)}")

    def to_json(self) -> dict[str, Any]:
        """Every number is text: `bias` and `success` on their own, the others as `exact` and `decimal`."""
        plain = ("success", "baseline", "bias")
        numbers = ("value", "bound", "slack")
        spell = Speller()

        def both(x: Value) -> dict[str, str] | None:
            return None if x is None else {"exact": spell(x), "decimal": real.decimal_text(x, 15)}

        return {
            "format": FORMAT,
            **{k: real.exact_text(x) if k in plain else both(x) for k, x in self.measures.items()},
            "parameters": {name: real.exact_text(x) for name, x in self.parameters.items()},
            "bounds": [{k: both(x) if k in numbers else x for k, x in vars(line).items()} for line in self],
        }

    def __repr__(self) -> str:
        measured = [(name.replace("_", " "), _shown(x), _other_form(x)) for name, x in self.measures.items()]
        settings = ", ".join(f"{name} = {values.text(x)}" for name, x in self.parameters.items())
        table = [("theorem", "value", "", "bound", "slack", "")] + [
            (x.name, _shown(x.value), x.relation, _shown(x.bound), _shown(x.slack), x.note or "")
            for x in self
            if x.bound is not None
        ]
        absent = [(x.name, x.note or "") for x in self if x.bound is None]
        parts = [
            _columns(measured),
            f"At {settings}:" if settings else "",
            _columns(table) if table[1:] else "",
            _columns(absent),
        ]
        return "\n\n".join(filter(None, parts))


def _shown(x: Value) -> str:
    """Exactly if that is a short fraction, and otherwise in digits."""
    if x is None:
        return "?"
    if not isinstance(x, Real) and len(text := real.exact_text(x)) <= 15:
        return text
    return "~" + real.decimal_text(x, 7)


def _other_form(x: Value) -> str:
    """The form that `_shown` leaves out, if it fits a line."""
    if isinstance(x, Real) and not is_long(x) and len(formula := real.exact_text(x)) <= 70:
        return f"({formula})"
    return f"({real.decimal_text(x, 7)})" if "/" in _shown(x) else ""


def _columns(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def _comparisons(x: Expr) -> list[Expr]:
    if x.op == "and":
        return [comparison for part in x.args for comparison in _comparisons(part)]
    return [x] if x.op in _SYMBOLS and x.args[0].type.is_number else []


def _relations(claim: Claim) -> list[tuple[str, str, Expr, Expr]]:
    """The name, relation, value and bound of each inequality of a claim, or if it has none, each identity."""
    found = [comparison for show in claim.shows for comparison in _comparisons(show.expr)]
    found = [x for x in found if x.op != "eq"] or found
    # In low <= x and x <= high, the value is x.
    lefts = {x.args[0] for x in found if x.op != "eq"}
    pairs = [(x.op, x.args[0], x.args[1]) for x in found]
    sides = [(_MIRRORED[op], b, a) if b in lefts else (op, a, b) for op, a, b in pairs]
    ends = ["lower" if op in ("ge", "gt") else "upper" for op, _, _ in sides]
    suffixes = ends if len(set(ends)) == len(ends) else range(1, len(ends) + 1)
    return [
        (claim.name if len(sides) == 1 else f"{claim.name}_{suffix}", op, value, bound)
        for suffix, (op, value, bound) in zip(suffixes, sides, strict=True)
    ]


def _theorems(names: Iterable[str]) -> Iterator[Claim]:
    """The true claims that speak of a strategy, and of nothing but these names."""
    known = {(name, _KINDS[name]) for name in names}
    for claim in catalogue.claims().values():
        givens = {(given.name, given.kind) for given in claim.givens}
        is_true = claim.expect not in ("refuted", "undefined", "vacuous", "unknown")
        if is_true and givens <= known and {"P", "A"} & {name for name, _ in givens}:
            yield claim


def _unmet(claim: Claim, point: Mapping[str, Any], evaluate: Budgeted) -> str | None:
    """The first premise that fails. The point's distributions are such by construction."""
    numbers = tuple(given for given in claim.givens if not given.domain.has_masses)
    outside = judge(replace(claim, premises=numbers, shows=()), point).line
    for line in claim.premises:
        if isinstance(line, Given):
            if line is outside or not _has_shape(line, point[line.name], evaluate):
                return f"{line.name} in {line.text}"
            continue
        try:
            if not evaluate.afresh(line.expr):
                return line.text
        except Undefined:
            return line.text
    return None


def _has_shape(given: Given, value: Any, evaluate: Budgeted) -> bool:
    if not given.domain.has_masses:
        return True
    lengths = [len(value)] if given.domain.rank == 1 else [len(value), len(value[0])]
    return lengths == [evaluate.afresh(points).size for points in given.args]


def _lines(claim: Claim, point: Mapping[str, Any], evaluate: Budgeted) -> Iterator[Bound]:
    try:
        if point["n"] is None:
            raise TooLarge("the space has too many points to list")
        if any(point[given.name] is None for given in claim.givens):
            raise TooLarge("there are too many targets of this size")
        unmet = _unmet(claim, point, evaluate)
        obstacle = unmet and f"does not apply: it needs {unmet}"
    except Undecided as problem:
        obstacle = f"not computed: {problem}"
    for name, op, value, bound in _relations(claim):
        result = Bound(name, claim.title, _SYMBOLS[op], note=obstacle)
        if not obstacle:
            try:
                result = replace(result, bound=_number(evaluate.afresh(bound)))
                result = replace(result, value=_number(evaluate.afresh(value)))
                sides = (result.value, result.bound) if op in ("ge", "gt") else (result.bound, result.value)
                slack = _slack(*sides)
                holds = slack == 0 if op == "eq" else slack > 0 if op in ("lt", "gt") else slack >= 0
                result = replace(result, slack=slack, holds=holds, note=None if holds else "FAILS")
            except (Undecided, Undefined) as problem:
                result = replace(result, note=f"not computed: {problem}")
        yield result


def _slack(greater: Value, less: Value) -> Value:
    if isinstance(greater, float) or isinstance(less, float):
        return extended.total([greater, extended.negate(less)])
    return difference(greater, less)


def _table(
    claims: Iterable[Claim], point: Mapping[str, Any], vectors: Vectors, report: Report = quietly
) -> tuple[Bound, ...]:
    evaluate = Budgeted(point, vectors)  # one for all, so that what the theorems share is computed once
    lines: list[Bound] = []
    for claim in claims:
        report(f"evaluating {claim.name}")
        lines += _lines(claim, point, evaluate)
    return tuple(lines)


def _number(x: Any) -> Value:
    return x if isinstance(x, float) else real.simplified(x)


def _vector(masses: Iterable[Value]) -> tuple[Any, ...]:
    entries = tuple(masses)
    if any(map(is_symbolic, entries)):
        raise InputError("the theorems compare numbers: give the parameters values first, with subs")
    return tuple(x if isinstance(x, Real) else tidy(x) for x in entries)


def _point(
    ensemble: Ensemble, k: int, laws: Sequence[Mapping[tuple[int, ...], Value]], vectors: Vectors
) -> dict[str, Any]:
    """`laws` has, for each resource, the chance of each target by the positions of its points."""
    for P in (ensemble.weights, *ensemble.strategies):
        if not held_counts(P):
            _vector(mass for _, mass in held(P))  # which refuses parameters
    n, m = ensemble.space.size, len(ensemble)
    if n > MAX_POINTS:
        return dict.fromkeys(("n", "m", "k", "D", "A", "T"))
    point = {"n": n, "m": m, "k": k, "D": vectors.of(ensemble.weights), "A": vectors.rows_of(ensemble)}
    if math.comb(n, min(k, n - k, 64)) * m > MAX_TARGET_MASSES:
        return point | {"T": None}
    targets = Subsets(Integers(0, n), k)
    rows = (_vector(law.get(t.listed, 0) for t in targets.listed) for law in laws)
    return point | {"T": tuple(indexed(row, targets) for row in rows)}


def bounds(
    strategies: Any,
    target: Iterable[Point],
    *,
    q_min: object = "1/2",
    b: object = 3,
    epsilon: object = "1/2",
    samples: int = 2,
) -> Bounds:
    """Every bound of the catalogue at these strategies and this target: value, bound and slack.

    `q_min` is the success that counts as favorable, and `b` the bits of active information that do.
    `samples` and `epsilon` are those of the sampling bound.
    """
    ensemble = as_ensemble(strategies)
    return tabulate(ensemble, target, quietly, q_min=q_min, b=b, epsilon=epsilon, samples=samples)


def tabulate(
    ensemble: Ensemble,
    target: Iterable[Point],
    report: Report,
    *,
    q_min: object,
    b: object,
    epsilon: object,
    samples: int,
) -> Bounds:
    """`bounds`, which reports each stage as it begins."""
    target = Target(target, ensemble.space)
    is_listed = ensemble.space.size <= MAX_POINTS
    positions = tuple(ensemble.space.subset(target)) if is_listed else ()
    parameters = {"q_min": values.probability(q_min, "q_min"), "b": values.read(b)}
    parameters |= {"eps": values.read(epsilon), "s": values.whole(samples, "samples", 1)}
    report("averaging the strategies")
    vectors = Vectors()
    point = _point(ensemble, target.size, [{positions: 1}] * len(ensemble), vectors)
    point |= {"t": Listed(positions), "P": vectors.of(ensemble.mean) if is_listed else None}
    point |= zip(parameters, _vector(parameters.values()), strict=True)
    report("measuring the entropies")
    expressivity, expected_entropy = vectors.entropy(ensemble.mean), vectors.entropy(ensemble)
    measured = {
        "success": ensemble.mean(target),
        "baseline": target.baseline,
        "bias": measures.bias(ensemble, target),
        "active_information": measures.active_information(ensemble, target) if target else None,
        "expressivity": expressivity,
        "expected_entropy": expected_entropy,
        "capacity": difference(expressivity, expected_entropy),
    }
    return Bounds(measured, parameters, _table(_theorems(point), point, vectors, report))


def dependence(strategies: Any, joint: Any) -> Bounds:
    """The terms and the bounds of Learning Under Dependence, where the target is random too.

    `joint` is a distribution over pairs (target, resource). It replaces the ensemble's own weights.
    """
    ensemble, pairs = as_ensemble(strategies), as_dist(joint)
    if not all(isinstance(pair, tuple) and len(pair) == 2 for pair in pairs.space):
        raise InputError(f"the joint law is over {pairs.space}: give one over pairs (frozenset, resource)")
    space, resources = ensemble.space, ensemble.resources
    space.warn_if_guessed()
    law = Dist({pair: pairs[pair] for pair in pairs.support}).map(
        lambda pair: (tuple(space.subset(pair[0])), resources.position(pair[1]))
    )
    sizes = sorted({len(t) for t, _ in law.space})
    if len(sizes) > 1 or not sizes[0]:
        raise InputError(f"the targets have sizes {brief(sizes)}: give them all one size, at least 1")
    k, weights = sizes[0], Dist(law.map(lambda pair: pair[1]), len(resources))
    given: list[dict[tuple[int, ...], Value]] = [{} for _ in resources]
    for (t, f), mass in law.items():
        given[f][t] = mass / weights[f]
    # A resource of weight 0 may have any law.
    laws, vectors = [x or {law.space[0][0]: 1} for x in given], Vectors()
    point = _point(Ensemble(ensemble.strategies, weights), k, laws, vectors)
    uniform_entropy = values.log2(math.comb(space.size, k))
    measured = {
        "success": law.mean(lambda pair: ensemble.strategies[pair[1]]({space[i] for i in pair[0]})),
        "mutual_information": measures.mutual_information(law),
        "divergence": uniform_entropy - measures.entropy(law.map(lambda pair: pair[0])),
        "conditional_entropy": measures.entropy(law) - measures.entropy(weights),
        "uniform_entropy": uniform_entropy,
        "difficulty": values.log2(values.read(space.size) / k),
    }
    theorems = [claim for claim in _theorems(point) if any(x.name == "T" for x in claim.givens)]
    return Bounds(measured, {}, _table(theorems, point, vectors))
