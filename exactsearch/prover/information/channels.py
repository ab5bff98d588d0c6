"""The library's lemmas about the information through a channel, at given laws and at declared ones."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from exactsearch.kernel.normalize import atoms, logic, sets, signs, sums
from exactsearch.kernel.normalize.substitution import opened, substitute
from exactsearch.kernel.normalize.terms import ONE, Poly, ProofError, Term, multiply, poly
from exactsearch.kernel.proof import rules
from exactsearch.kernel.proof.rules import COMBINABLE
from exactsearch.kernel.proof.scope import Line, Scope
from exactsearch.prover import oracle
from exactsearch.prover.expectations.identities import by_arithmetic, within
from exactsearch.prover.information import restating, searching
from exactsearch.prover.information.bounds import Bound, as_bounds, concluded, of_instance
from exactsearch.prover.information.laws import Law, Laws
from exactsearch.prover.information.lemmas import by_instances
from exactsearch.prover.pool import CITABLE, Pool, atoms_within, function, replace, subterms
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


def _distributions(pool: Pool, k: Term) -> list[Poly]:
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
    references = _distributions(pool, j)
    tables = [_at(v, i, j) for v, R, S in _tables(pool) if R is i.domain and S is j.domain]
    for Q in references[:-1]:
        yield channel.instance("output_against_a_reference", 2, Q=function(Q, j))
    yield channel.instance("output_against_the_rows", 1)
    squares = (x for formula in pool.hypotheses for x in subterms(formula) if x.op == "sum")
    if any(y.op == "abs" for x in squares for y in x.body.atoms):
        yield channel.instance("pinsker_for_rows", 2, f=function(ONE, j))
    for f in _statistics(pool, j):
        yield channel.instance("pinsker_for_rows", 1, f=function(f, j))
    for floor in _floors(pool, channel):
        yield channel.instance("common_floor", 1, b=function(floor, j))
    for r, Q in _ceilings(pool, channel):
        yield channel.instance("bounded_ratios", 1, Q=function(Q, j), r=function(r))
    weights = [poly(v) for v in A.free if v.type.kind == "real"]
    for t, (B, C) in itertools.product(weights, itertools.permutations([*tables, *references], 2)):
        if t * B + (1 - t) * C == A:
            parts = channel._replace(A=B)
            yield parts.instance("information_convex", 1, B=function(C, i, j), t=function(t))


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
    for indices, bound in (_opened(x) for x in pool.hypotheses if x.op == "all" and x.free & A.free):
        if A.atom is None or bound.op not in (">", ">=") or any(k.domain.op != "range" for k in indices):
            continue
        for a, b in itertools.permutations(indices, 2):
            if (a.domain, b.domain) == (i.domain, j.domain):
                values = {k: k.domain.low for k in indices} | {a: poly(i), b: poly(j)}
                rows = substitute(bound.left, values).by_power(A.atom)
                if set(rows) == {0, 1} and i not in rows[0].free and signs.sign(rows[1] * side) == signs.POSITIVE:
                    yield -rows[0] * atoms.inverse(rows[1])


def _floors(pool: Pool, channel: Channel) -> Iterator[Poly]:
    """The lower bounds on each entry that do not depend on the input, as they are written or assumed."""
    shared = channel.A.split(lambda atom: channel.i in atom.free)[1]
    yield from filter(lambda x: x.terms, [shared, *_entry_bounds(pool, channel, 1)])


def _ceilings(pool: Pool, channel: Channel) -> Iterator[tuple[Poly, Poly]]:
    """Each is a number times a law."""
    for bound in _entry_bounds(pool, channel, -1):
        r = sums.summation([channel.j], bound)
        if len(r.terms) == 1 and not any(x.bound for x in r.atoms):
            Q = [poly(x) for x in bound.atoms if channel.j in x.free]
            yield r, Q[0] if Q else atoms.inverse(sets.size(channel.j.domain))


def _opened(formula: Term) -> tuple[list[Term], Term]:
    indices: list[Term] = []
    while formula.op == "all":
        (k,), (formula,) = opened(formula)
        indices.append(k)
    return indices, formula


def _sums(formulas: Sequence[Term]) -> set[Term]:
    return {x for x in atoms_within(formulas) if x.op == "sum"}


def _averaged(pool: Pool, channel: Channel) -> Iterator[tuple[Term, partial[Term | None]]]:
    """What is assumed of the logs in each row, or in each two, holds on average over the inputs."""
    i, _, D, A = channel
    for formula in (x for x in pool.hypotheses if x.op == "all" and not x.free.isdisjoint(A.free)):
        indices, bound = _opened(formula)
        has_logs = bound.op in COMBINABLE and any(x.op == "ln" for y in _sums([bound]) for x in subterms(y))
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


def _wanted(pool: Pool, channel: Channel, in_view: set[Term]) -> Iterator[Line]:
    """The instances that bring in no other sums."""
    for line in _instances(pool, channel):
        if _sums([rules.instantiation_of(line).shown]) <= in_view | channel.own_sums():
            yield line


# At given laws.


def at_given_laws(pool: Pool) -> None:
    """For a goal with the entropy of a mixture."""
    present = _sums(pool.goal)
    logs = (x for total in present for x in total.body.atoms if x.op == "ln")
    if pool.depth > 0 or not any(y.op == "sum" for x in logs for y in subterms(x)):
        return
    found = list(_given_channels(pool, present))
    for channel in (x for x in found if not present.isdisjoint(x.own_sums())):
        for mean, establish in _averaged(pool, channel):
            if establish() is not None:
                pool.add_known(mean)
        for line in _wanted(pool, channel, set(pool.atoms("sum"))):
            pool.offer_instance(line)
    for first, (i, j, P, B) in itertools.permutations(found, 2):
        if (i.domain, j.domain) == (first.i.domain, first.j.domain):
            others = {"P": function(P, i), "B": function(B, i, j)}
            lines = [first.instance("divergence_of_outputs", show, **others) for show in (2, 1)]
            for line in lines if _sums([rules.instantiation_of(lines[0]).shown]) <= present else ():
                pool.offer_instance(line)


def _given_channels(pool: Pool, present: set[Term]) -> Iterator[Channel]:
    """A mixture of channels is known by the log of its entry."""
    tables = list(_tables(pool))
    for R, S in dict.fromkeys(x[1:] for x in tables):
        i, j = sets.variable(R), sets.variable(S)
        rows = [_at(v, i, j) for v, *own in tables if own == [R, S]]
        for indices, (term,) in (opened(x) for x in present if len(x.bound) == 2):
            mixtures = [
                x.argument for x in term.atoms if x.op == "ln" and not _sums([logic.unreduced(poly(x), ">")])
            ]
            for (a, b), x in itertools.product(itertools.permutations(indices), mixtures):
                if (a.domain, b.domain) == (R, S):
                    x = x.atom.argument if x.atom is not None and x.atom.op == "abs" else x
                    row = substitute(x, {a: sets.value_of(i), b: sets.value_of(j)})
                    rows += (
                        [row]
                        if len(row.terms) > 1 and any(set(y.atoms) <= set(row.atoms) for y in rows)
                        else []
                    )
        yield from (Channel(i, j, D, A) for D in _distributions(pool, i) for A in dict.fromkeys(rows))


# At declared laws.


def _rows(law: Law) -> tuple[Term, Poly]:
    """A value and its chance: for a sample, those of one draw."""
    product = law.chance.atom
    if product is not None and product.op == "prod" and law.k.domain.op == "tuples":
        (place,), (factor,) = opened(product)
        j, draw = sets.variable(law.k.domain.points), sets.entry(law.k, poly(place))
        if isinstance(draw, Poly) and (row := replace(factor, draw.atoms[0], poly(j))).free.isdisjoint(
            [place, law.k]
        ):
            return j, row
    return law.k, law.chance


def _declared(laws: Laws, law: Law) -> Channel:
    """The input is the law's one parent, if that has a finite set of values, and otherwise the outcome."""
    groups, (j, A) = laws.groups, _rows(law)
    x, *others = groups.columns(A)
    values = sets.domain_of(x)
    if others or values is None or values.op not in sets.FINITE:
        return Channel(groups.w, j, sets.entry(groups.p, poly(groups.w)), A)
    own = next((each for each in laws.laws if each.x == x), None)
    i = sets.variable(values) if own is None else own.k
    D = own and (laws.marginal(own) if laws.parents(own) else own.chance)
    D = D or groups.mean(logic.indicator(sets.equal(x, sets.value_of(i))))
    return Channel(i, j, D, replace(A, x.atoms[0] if isinstance(x, Poly) else x, sets.value_of(i)))


def is_about_decoding(laws: Laws) -> bool:
    """Whether the goal has the chance of an event, and the logs of a declared channel's rows are in view."""
    pool, groups = laws.lemmas.pool, laws.groups
    rows = {v for law in laws.laws if laws.parents(law) for v in law.chance.free}
    if pool.depth > 0 or not rows or not any(x.op == "ln" for x in atoms_within(pool.goal)):
        return False
    general = [x for x in pool.hypotheses if groups.p not in x.free or x in pool.goal]
    logged = (y.argument.atom for x in general for y in subterms(x) if y.op == "ln")
    has_rows = any(x and x.op == "entry" and x.vector.op == "entry" and x.free & rows for x in logged)
    events = filter(None, map(groups.term_of, atoms_within(pool.goal)))
    return has_rows and any(x.atom is not None and x.atom.op == "indicator" for x in events)


def bounds(laws: Laws) -> Iterator[Bound]:
    """The programme has the entropies of a channel's output as sums already. These compare the sums."""
    lemmas, groups, pool = laws.lemmas, laws.groups, laws.lemmas.pool
    in_view = _sums(pool.hypotheses)
    in_view |= {
        x for atom in in_view if (steps := laws.steps_for(atom)) for x in groups.mean(steps[-1].after).atoms
    }
    drawn = {_declared(laws, law): law for law in laws.laws if laws.parents(law)}
    in_view = in_view.union(*(channel.own_sums() for channel in drawn))
    for channel, law in drawn.items():
        if channel.j is not law.k:
            yield from _of_one_draw(laws, law, channel)
        for x in groups.columns(channel.D):
            line = lemmas.instance("entropy_of_a_law", K=channel.i.domain, X=lemmas.listed(x))
            yield from of_instance(lemmas, line)
        for mean, establish in _averaged(pool, channel):
            in_view |= _sums([mean])
            yield from as_bounds(mean, groups, establish) if mean.op in COMBINABLE else ()
        for line in _wanted(pool, channel, in_view):
            yield from of_instance(
                lemmas, line, by=partial(searching.briefly, partial(_refute_premise, laws))
            )


def _of_one_draw(laws: Laws, law: Law, channel: Channel) -> Iterator[Bound]:
    """The bounds on a sample are by means over the outcomes, which may be sums over the input."""
    lemmas, groups, (j, row) = laws.lemmas, laws.groups, _rows(law)
    r, s = function(groups.mean(row), j), function(channel.output(), channel.j)
    yield from of_instance(lemmas, lemmas.instance("_equal_entropies", K=j.domain, r=r, s=s))
    yield from laws.equations(groups.mean(sums.summation([j], row * atoms.ln(row))).atoms)


def twins(laws: Laws) -> Iterator[Bound]:
    """Two outputs of one channel have the same entropy, beside any variables that came before both."""
    lemmas, groups = laws.lemmas, laws.groups
    in_view = list(filter(None, map(groups.of_entropy, atoms_within(lemmas.pool.hypotheses))))
    for X, Y in itertools.permutations((x for x in laws.laws if laws.parents(x)), 2):
        if not Y.given & X.variable or X.k.domain is not Y.k.domain:
            continue
        if substitute(Y.chance, {Y.k: sets.value_of(X.k)}) == X.chance:
            for c in dict.fromkeys(group & X.given for group in in_view if group & (X.variable | Y.variable)):
                matrices = {"a": lemmas.matrix(X.given), "b": lemmas.matrix(Y.given), "c": lemmas.matrix(c)}
                columns = {"K": X.k.domain, "X": lemmas.listed(X.x), "Y": lemmas.listed(Y.x)}
                q = function(X.chance, groups.w, X.k)
                line = lemmas.instance("equal_channels", 1, q=q, **columns, **matrices)
                yield from of_instance(lemmas, line, X.given, Y.given, c)


def _refute_premise(laws: Laws, scope: Scope) -> bool:
    """It compares entries of the rows, as an assumption does for every input or for each that can occur."""
    pool, p = laws.lemmas.pool, laws.groups.p
    general = [x for x in pool.hypotheses if x.op == "all" and not any(y.op == "sum" for y in subterms(x))]
    if by_instances(pool, general, scope):
        return True
    goal = [scope.supposed[-1].formula]
    sure = list(restating.chances_of_failure(Laws(laws.lemmas.within(within(pool, scope)), laws.laws)))
    known = [*(x for x in pool.hypotheses if p not in x.free), *sure]
    return laws.lemmas.root.afresh(scope, goal, known) if sure else pool.refute(scope)


def state_supports(laws: Laws) -> list[Term]:
    """The output has no value that a given law rules out, if no row has. These formulas show it."""
    pool, found = laws.lemmas.pool, []
    cases = [x for formula in pool.goal for x in oracle.leaves(formula) if x.op in ("any", "all")]
    for law in (x for x in laws.laws if laws.parents(x)):
        if not any(x.bound[0].domain is law.k.domain and laws.groups.p in x.free for x in cases):
            continue
        channel = _declared(laws, law)
        for Q in _distributions(pool, law.k)[:-1] if channel.j is law.k else ():
            line = channel.instance("output_against_a_reference", 1, Q=function(Q, law.k))
            if shown := concluded(
                laws.lemmas, line, by=partial(searching.briefly, partial(_refute_premise, laws))
            ):
                found += [shown, *filter(None, [laws.prove_marginal(law, channel.output())])]
    return found
