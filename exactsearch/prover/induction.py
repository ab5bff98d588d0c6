"""Induction on a size: the claim at the givens cut short, and the goal's sums and products cut to match."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from functools import lru_cache

from exactsearch.kernel.normalize import atoms, logic, sets, sums
from exactsearch.kernel.normalize.logic import compare, indicator, negate
from exactsearch.kernel.normalize.substitution import opened, substitute
from exactsearch.kernel.normalize.terms import ZERO, Poly, ProofError, Term, Value, poly
from exactsearch.kernel.normalize.translate import Translator
from exactsearch.kernel.proof import rules
from exactsearch.kernel.proof.scope import Line
from exactsearch.notation.tree import Claim, Given
from exactsearch.prover import basics, equals, reindexing, simplifying, subsets
from exactsearch.prover.arithmetic import have
from exactsearch.prover.pool import Pool, as_argument, atoms_within, is_quantified, subterms, views
from exactsearch.prover.reindexing import Change
from exactsearch.prover.rewriting import (
    Rewrite,
    citing,
    defining,
    follows,
    inside,
    rewrite_sum,
    vector,
)

MAX_POINTS = 4  # at which the claim is taken for granted
MAX_CUTS = 12
MAX_SIZES = 2  # that are tried, one after the other


def sizes(claim: Claim, names: dict[str, Term], formulas: Sequence[Term]) -> list[Term]:
    """The sizes that the formulas' sums, products, powers and recurrences grow with, the likeliest first."""
    if any(given.name not in names for given in claim.givens):
        return []
    extents = [extent for formula in formulas for extent in _extents(formula)]
    fixed = [
        names[name] for name in claim.sizes if sets.number(names[name].domain.args[0]).constant is not None
    ]
    counts = {n: sum(n in extent for extent in extents) for n in fixed}
    return sorted((n for n in fixed if counts[n]), key=lambda n: -counts[n])[:MAX_SIZES]


def is_likely(n: Term, goal: Sequence[Term], hypotheses: Sequence[Term]) -> bool:
    """Whether there is a recurrence; or the goal has a product, or a sum of an explicit function, up to n."""
    if any(f.op == "all" and n in f.bound[0].free and _is_recurrence(f) for f in hypotheses):
        return True
    for atom in atoms_within(goal):
        if atom.op in ("sum", "prod") and [v.domain.op for v in atom.bound] == ["range"]:
            is_explicit = not any(x.op in ("entry", "in") or x is n for x in subterms(atom.body))
            if n in atom.bound[0].free and (atom.op == "prod" or is_explicit):
                return True
    return False


@lru_cache(maxsize=256)
def _is_recurrence(formula: Term) -> bool:
    (i,) = formula.bound
    entries = {x for x in subterms(formula) if x.op == "entry" and i in x.position.free}
    return i.type.kind == "int" and len({x.vector for x in entries}) < len(entries)


@lru_cache(maxsize=256)
def _extents(formula: Term) -> tuple[frozenset[Term], ...]:
    return tuple(filter(None, map(_extent, subterms(formula))))


def _extent(x: Term) -> frozenset[Term]:
    """The variables that say how many terms or factors something has."""
    if x.bound:
        where = x.bound[0].domain
        return (where.length if where.op == "tuples" else where).free
    if x.op in ("exp", "factorial"):
        return frozenset(a for a in x.argument.atoms if a.op == "var")
    if x.op in ("power", "binomial"):
        return (x.exponent if x.op == "power" else x.top).free
    return frozenset()


def start(n: Term, hypotheses: Sequence[Term]) -> Poly:
    """The least value that the size may have."""
    lows = [n.domain.args[0], *(poly(n) - f.left for f in hypotheses if f.op == ">=")]
    return poly(max(low.constant for low in lows if low.constant is not None))


def step(claim: Claim, n: Term, pool: Pool) -> None:
    """Open the search for a size above the least."""
    basics.define(pool)
    for values in itertools.islice(_points(pool, claim.givens, n, {}), MAX_POINTS):
        for show in range(1, len(claim.shows) + 1):
            arguments = {name: as_argument(x) for name, x in values.items()}
            _take_for_granted(pool, rules.apply(claim, show, arguments, "induction", n))
    simplifying.decided_tests(pool)
    last_terms(pool, n)
    basics.unfold(pool)
    equals.shifted_instances(pool)


def _take_for_granted(pool: Pool, line: Line) -> None:
    _, premise, shown = rules.instantiation_of(line)
    undecided = []
    for part in logic.members("and", premise):
        if not follows(pool, part):
            if not is_quantified(part):
                undecided.append(part)
            elif not have(pool.scope, part, pool.refute):
                pool.offer_instance(line)
                return
    pool.scope.add(line)
    granted = logic.implies(logic.both(*undecided), shown)
    if line.formula is not logic.TRUE and have(pool.scope, granted, lambda inner: False):
        for part in logic.members("and", granted):
            pool.add_known(part)
            pool.hypotheses.append(part)
        pool.original.update(atoms_within([granted]))


def _points(
    pool: Pool, givens: Sequence[Given], n: Term, values: dict[str, Value]
) -> Iterator[dict[str, Value]]:
    if not givens:
        yield values
        return
    given, *rest = givens
    v = pool.scope.names[given.name]
    try:
        options = (
            [poly(n) - 1] if v is n else _options(pool, v, Translator(defined=True).domain(given, values))
        )
    except ProofError:
        return
    for x in options:
        yield from _points(pool, rest, n, values | {given.name: x})


def _options(pool: Pool, v: Term, where: Term) -> list[Value]:
    """What a given may become, if `where` is to be its domain."""
    x = sets.value_of(v)
    if v.type.kind == "int":
        is_counted = any(a.op == "binomial" and v in a.bottom.free for a in pool.original)
        return [x, x - 1] if where is not v.domain or is_counted else [x]
    if where is v.domain or v.type.kind == "real":
        return [x]
    if where.op == "tuples":
        i = sets.variable(sets.domain("range", poly(0), where.length))
        return [reindexing.listing(i, sets.entry(v, poly(i)))]
    if where.op == "dist":
        i, _ = sets.member(where.points)
        mass = sets.entry(v, sets.value_of(i))
        return [sets.table(where.points, i, mass * atoms.inverse(sums.summation([i], mass)))]
    if where.op in sets.OF_SETS:
        points = where.points if where.op in ("subsets", "choose") else sets.domain("subsets", where.points)
        return [subsets.where(points, lambda i: sets.contains(v, i))]
    return [x]


def last_terms(pool: Pool, n: Term | None = None) -> None:
    """Cut the goal's sums and products down by one point: those that grow with n, or else those that would
    then be over the same domain as another.
    """
    domains: list[Term] = list(dict.fromkeys(v.domain for x in _binders(pool.hypotheses) for v in x.bound))
    if n is None:
        cuts = {where: 1 for where in domains if _shorter(where) in domains}
    else:
        own = {v.domain for x in _binders(pool.goal) for v in x.bound}
        cuts = {where: _growth(where, n) for where in domains if where in own}
    longer = []
    for where, count in cuts.items():
        for _ in range(count):
            if (shorter := _shorter(where)) is not None and follows(pool, _has_last(where)):
                longer.append(where)
                where = shorter
    for _ in range(MAX_CUTS if longer else 0):
        waiting = (a for a in atoms_within(pool.hypotheses) if a.op in ("sum", "prod"))
        if not any(pool.first_time("cut", a) and _cut_atom(pool, a, longer) for a in waiting):
            break
        simplifying.decided_tests(pool)


def _binders(formulas: Sequence[Term]) -> list[Term]:
    return [x for formula in formulas for x in subterms(formula) if x.op in ("sum", "prod")]


def _places(where: Term) -> Term:
    """The range whose last point a domain is to lose."""
    if where.op == "tuples":
        return sets.domain("range", ZERO, where.length)
    return where.points if where.op == "subsets" else where


def _growth(where: Term, n: Term) -> int:
    places = _places(where)
    if places.op != "range" or n in places.low.free:
        return 0
    slope = places.high.by_power(n).get(1, ZERO).constant
    return int(slope) if slope in (1, 2, 3) else 0


def _has_last(where: Term) -> Term:
    return sets.inhabited(_places(where))


def _shorter(where: Term) -> Term | None:
    places = _places(where)
    if places.op != "range" or (where.op == "tuples" and where.points.op != "range"):
        return None
    if where.op == "tuples":
        return sets.domain("tuples", where.points, where.length - 1)
    fewer = sets.domain("range", places.low, places.high - 1)
    return fewer if where.op == "range" else sets.domain("subsets", fewer)


def _cut_atom(pool: Pool, atom: Term, longer: Sequence[Term]) -> bool:
    """Ranges go first, inside the term too: on the shorter ones the new indices then leave no cases."""
    if (own := _last_term(atom, longer)) is not None:
        return rewrite_sum(pool, (), poly(atom), own)
    if atom.op != "sum":
        return False
    variables, (term,) = opened(atom)
    for v in (v for v in variables if v.domain in longer and v.domain.op != "range"):
        for part in atoms_within([logic.unreduced(term, ">=")]):
            if (own := _last_term(part, [_places(v.domain)])) is not None:
                return rewrite_sum(pool, variables, term, inside(term, part, own))
        return _cut(pool, variables, term, v)
    return False


def _last_term(atom: Term, longer: Sequence[Term]) -> Rewrite | None:
    """A sum or a product over one of these ranges, with its last term written out."""
    if atom.op == "prod" and len(atom.bound) == 1:
        options = [(atom.bound[0], atom.body)]
    else:
        options = [(view.variable, view.body) for view in views(atom)] if atom.op == "sum" else []
    for i, body in options:
        if i.domain.op == "range" and i.domain in longer:
            low, high = i.domain.low, i.domain.high
            j = sets.variable(sets.domain("range", low, high - 1))
            earlier, last = substitute(body, {i: poly(j)}), substitute(body, {i: high - 1})
            if atom.op == "prod":
                return Rewrite(sums.product((j,), earlier) * last, [defining(atom)])
            reason = citing("splitting", 2, a=low, b=high - 1, c=high, x=vector(i, body))
            return Rewrite(sums.summation([j], earlier) + last, [reason])
    return None


def _cut(pool: Pool, variables: Sequence[Term], term: Poly, v: Term) -> bool:
    if v.domain.op == "tuples":
        return reindexing.carry_out(pool, variables, term, reindexing.last_coordinate(v))
    points, last = v.domain.points, v.domain.points.high - 1
    fewer = sets.domain("range", points.low, last)
    u, bit = (
        sets.variable(sets.domain("subsets", fewer)),
        sets.variable(sets.domain("range", poly(0), poly(2))),
    )

    def has(i: Poly) -> Term:
        is_last = compare(i - last, ">=")
        return logic.either(
            logic.both(is_last, compare(poly(bit) - 1, "==")),
            logic.both(negate(is_last), sets.contains(u, i)),
        )

    parts = subsets.where(fewer, lambda i: sets.contains(v, i)), indicator(sets.contains(v, last))
    return reindexing.carry_out(pool, variables, term, Change(v, (u, bit), subsets.where(points, has), parts))
