"""The library's lemmas about the information through a channel, and their use at given laws."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from exactsearch.kernel.normalize import atoms, logic, sets, signs, sums
from exactsearch.kernel.normalize.substitution import opened, substitute
from exactsearch.kernel.normalize.terms import ONE, ZERO, Poly, ProofError, Term, multiply, poly
from exactsearch.kernel.proof import rules
from exactsearch.kernel.proof.rules import COMBINABLE
from exactsearch.kernel.proof.scope import Line
from exactsearch.prover import oracle
from exactsearch.prover.expectations.identities import by_arithmetic, within
from exactsearch.prover.information.lemmas import opened_fully
from exactsearch.prover.pool import CITABLE, Pool, atoms_within, function, subterms
from exactsearch.prover.rewriting import renamed, renaming


class Channel(NamedTuple):
    """The input i has the chance D, and then the output j has the chance A."""

    i: Term
    j: Term
    D: Poly
    A: Poly

    def output(self) -> Poly:
        return sums.summation([self.i], self.D * self.A)

    def own_sums(self) -> set[Term]:
        """Those of which its information is made."""
        noise = sums.summation([self.i, self.j], self.D * self.A * atoms.ln(self.A))
        spread = sums.summation([self.j], self.output() * atoms.ln(self.output()))
        return {*noise.atoms, *spread.atoms, *sums.summation([self.i], self.D * atoms.ln(self.D)).atoms}

    def instance(self, name: str, show: int, **more: rules.Argument) -> Line:
        if not CITABLE.get()(name):
            raise ProofError(f"{name} cannot be cited here")
        spaces = {"R": function(self.i.domain), "S": function(self.j.domain)}
        laws = {"D": function(self.D, self.i), "A": function(self.A, self.i, self.j)}
        return rules.apply(rules.fact(name), show, {**spaces, **laws, **more}, "fact")


def distributions_of(pool: Pool, k: Term) -> list[Poly]:
    """The chances of k under the given laws, and under the uniform one."""
    given = (v for v in pool.variables() if v.domain.op == "dist" and v.domain.points is k.domain)
    return [*(sets.entry(v, sets.value_of(k)) for v in given), atoms.inverse(sets.size(k.domain))]


def _tables(pool: Pool) -> Iterator[tuple[Term, Term, Term]]:
    """The given channels, each with the sets of its inputs and outputs."""
    for v in (v for v in pool.variables() if v.type.kind == "vector" and v.domain.op != "dist"):
        row = sets.domain_of(sets.entry(v, sets.value_of(sets.variable(sets.indices(v)))))
        if row is not None and row.op == "dist":
            yield v, sets.indices(v), row.points


def _at(table: Term, i: Term, j: Term) -> Poly:
    entry: Poly = sets.entry(sets.entry(table, sets.value_of(i)), sets.value_of(j))
    return entry


def _instances(pool: Pool, channel: Channel) -> Iterator[Line]:
    i, j, _, A = channel
    references = distributions_of(pool, j)
    tables = [_at(v, i, j) for v, R, S in _tables(pool) if R is i.domain and S is j.domain]
    for Q in references[:-1]:
        yield channel.instance("output_against_a_reference", 2, Q=function(Q, j))
    yield channel.instance("output_against_the_rows", 1)
    if _has_distances(pool):
        yield channel.instance("pinsker_for_rows", 2, f=function(ONE, j))
    for f in _statistics(pool, j):
        yield channel.instance("pinsker_for_rows", 1, f=function(f, j))
    for floor in _floors(pool, channel):
        yield channel.instance("common_floor", 1, b=function(floor, j))
    if _has_distances(pool) and i.domain is sets.domain("range", ZERO, poly(2)):
        yield from (channel.instance("two_rows", show) for show in (1, 2))
    for r, Q in _ceilings(pool, channel):
        yield channel.instance("bounded_ratios", 1, Q=function(Q, j), r=function(r))
    weights = [poly(v) for v in A.free if v.type.kind == "real"]
    for t, (B, C) in itertools.product(weights, itertools.permutations([*tables, *references], 2)):
        if t * B + (1 - t) * C == A:
            parts = channel._replace(A=B)
            yield parts.instance("information_convex", 1, B=function(C, i, j), t=function(t))


def _has_distances(pool: Pool) -> bool:
    totals = (x for formula in pool.hypotheses for x in subterms(formula) if x.op == "sum")
    return any(y.op == "abs" for x in totals for y in x.body.atoms)


def _statistics(pool: Pool, j: Term) -> Iterator[Poly]:
    """The given sets of outputs, and the given functions of an output."""
    for v in pool.variables():
        if v.domain.op in ("subsets", "choose") and v.domain.points is j.domain:
            yield logic.indicator(sets.contains(v, sets.value_of(j)))
        elif v.type.kind == "vector" and v.type.member.kind == "real" and v.domain.op != "dist":
            yield from [sets.entry(v, sets.value_of(j))] if sets.indices(v) is j.domain else []


def _entry_bounds(pool: Pool, channel: Channel, side: int) -> Iterator[Poly]:
    """The lower bounds that are assumed of every entry, or for the side -1 the upper ones. Any further index
    is given its first value.
    """
    i, j, _, A = channel
    for indices, bound in (opened_fully(x) for x in pool.hypotheses if x.op == "all" and x.free & A.free):
        if A.atom is None or bound.op not in (">", ">=") or any(k.domain.op != "range" for k in indices):
            continue
        for a, b in itertools.permutations(indices, 2):
            if (a.domain, b.domain) == (i.domain, j.domain):
                values = {k: k.domain.low for k in indices} | {a: poly(i), b: poly(j)}
                rows = substitute(bound.left, values).by_power(A.atom)
                is_linear = set(rows) == {0, 1} and i not in rows[0].free
                if is_linear and signs.sign(rows[1] * side) == signs.POSITIVE:
                    yield -rows[0] * atoms.inverse(rows[1])


def _floors(pool: Pool, channel: Channel) -> Iterator[Poly]:
    """The lower bounds on each entry that do not depend on the input, as they are written or assumed."""
    shared = channel.A.split(lambda atom: channel.i in atom.free)[1]
    yield from filter(lambda x: x.terms, [shared, *_entry_bounds(pool, channel, 1)])


def _ceilings(pool: Pool, channel: Channel) -> Iterator[tuple[Poly, Poly]]:
    """Each is a number times a law."""
    for bound in _entry_bounds(pool, channel, -1):
        r = sums.summation([channel.j], bound)
        if not any(x.bound for x in r.atoms):
            Q = [poly(x) for x in bound.atoms if channel.j in x.free]
            yield r, Q[0] if Q else atoms.inverse(sets.size(channel.j.domain))


def sums_in(formulas: Sequence[Term]) -> set[Term]:
    return {x for x in atoms_within(formulas) if x.op == "sum"}


def averaged(pool: Pool, channel: Channel) -> Iterator[tuple[Term, partial[Term | None]]]:
    """What is assumed of the logs in each row, or in each two, holds on average over the inputs."""
    i, _, D, A = channel
    for formula in (x for x in pool.hypotheses if x.op == "all" and not x.free.isdisjoint(A.free)):
        indices, bound = opened_fully(formula)
        has_logs = bound.op in COMBINABLE and any(x.op == "ln" for y in sums_in([bound]) for x in subterms(y))
        if has_logs and all(k.domain is i.domain for k in indices):
            term = multiply([bound.left, *(substitute(D, {i: sets.value_of(k)}) for k in indices)])
            mean = logic.compare(sums.summation(indices, term), ">=")
            yield mean, partial(_average, pool, formula, indices, term, mean)


def _average(pool: Pool, formula: Term, variables: list[Term], term: Poly, mean: Term) -> Term | None:
    indices, values = renaming(pool.scope, variables)
    inner = rules.suppose(pool.scope, logic.compare(renamed(term, values), ">="), indices)
    for place in map(sets.value_of, indices):
        inner.add(rules.instance(formula, place))
        formula = substitute(formula.condition, {formula.bound[0]: place})
    signed = oracle.evident_bounds([inner.supposed[-1].formula]) if not inner.contradiction else []
    if not (inner.contradiction or by_arithmetic(within(pool, inner), formula, *signed)):
        return None
    pool.scope.add(rules.termwise(inner, indices, renamed(term, values), ">="))
    return mean if mean in pool.scope.known else None


def wanted(pool: Pool, channel: Channel, in_view: set[Term]) -> Iterator[Line]:
    """The instances that bring in no other sums."""
    for line in _instances(pool, channel):
        if sums_in([rules.instantiation_of(line).shown]) <= in_view | channel.own_sums():
            yield line


def at_given_laws(pool: Pool) -> None:
    """For a goal with the entropy of a mixture."""
    present = sums_in(pool.goal)
    logs = (x for total in present for x in total.body.atoms if x.op == "ln")
    if pool.depth > 0 or not any(y.op == "sum" for x in logs for y in subterms(x)):
        return
    found = list(_given_channels(pool))
    for channel in (x for x in found if not present.isdisjoint(x.own_sums())):
        for mean, establish in averaged(pool, channel):
            if establish() is not None:
                pool.add_known(mean)
        for line in wanted(pool, channel, set(pool.atoms("sum"))):
            pool.offer_instance(line)
    for first, (i, j, P, B) in itertools.permutations(found, 2):
        if (i.domain, j.domain) == (first.i.domain, first.j.domain):
            others = {"P": function(P, i), "B": function(B, i, j)}
            lines = [first.instance("divergence_of_outputs", show, **others) for show in (2, 1)]
            for line in lines if sums_in([rules.instantiation_of(lines[0]).shown]) <= present else ():
                pool.offer_instance(line)


def _given_channels(pool: Pool) -> Iterator[Channel]:
    """A mixture of channels is known by the log of its entry."""
    tables = list(_tables(pool))
    for R, S in dict.fromkeys(x[1:] for x in tables):
        i, j = sets.variable(R), sets.variable(S)
        rows = [_at(v, i, j) for v, *own in tables if own == [R, S]]
        mixtures = [x for x in _logged(atoms_within(pool.goal), i, j) if len(x.terms) > 1]
        rows += [x for x in mixtures if any(row.atom in x.atoms for row in rows)]
        yield from (Channel(i, j, D, A) for D in distributions_of(pool, i) for A in dict.fromkeys(rows))


def _logged(totals: Iterable[Term], i: Term, j: Term) -> Iterator[Poly]:
    """What the sums over the inputs and the outputs take the log of, at i and j."""
    for indices, (term,) in (opened(x) for x in totals if x.op == "sum" and len(x.bound) == 2):
        logs = [x.argument for x in term.atoms if x.op == "ln"]
        for (a, b), x in itertools.product(itertools.permutations(indices), logs):
            if (a.domain, b.domain) == (i.domain, j.domain):
                plain = x.atom.argument if x.atom is not None and x.atom.op == "abs" else x
                yield substitute(plain, {a: sets.value_of(i), b: sets.value_of(j)})
