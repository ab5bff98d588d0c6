"""The declared output of a channel, as in `random W ~ A[F]`, or a sample of such outputs."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from exactsearch.kernel.normalize import atoms, logic, sets, sums
from exactsearch.kernel.normalize.substitution import opened, substitute
from exactsearch.kernel.normalize.terms import Poly, ProofError, Term, poly
from exactsearch.kernel.proof import rules
from exactsearch.kernel.proof.rules import COMBINABLE
from exactsearch.kernel.proof.scope import Scope
from exactsearch.prover import oracle
from exactsearch.prover.expectations.identities import within
from exactsearch.prover.information import restating, searching
from exactsearch.prover.information.bounds import Bound, as_bounds, concluded, of_instance
from exactsearch.prover.information.channels import Channel, averaged, distributions_of, sums_in, wanted
from exactsearch.prover.information.dependence import Dependence
from exactsearch.prover.information.laws import Law, Laws
from exactsearch.prover.information.lemmas import by_instances
from exactsearch.prover.pool import CITABLE, atoms_within, function, replace, subterms


def _rows(law: Law) -> tuple[Term, Poly]:
    """A value and its chance: for a sample, those of one draw."""
    product = law.chance.atom
    if product is not None and product.op == "prod" and law.k.domain.op == "tuples":
        (place,), (factor,) = opened(product)
        j, draw = sets.variable(law.k.domain.points), sets.entry(law.k, poly(place))
        row = replace(factor, draw.atoms[0], poly(j)) if isinstance(draw, Poly) else factor
        if row.free.isdisjoint([place, law.k]):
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


def bounds(laws: Laws) -> list[Bound]:
    """The library's own lemmas may not cite these yet."""
    found: list[Bound] = []
    for method in (_by_lemmas, _twins, _events):
        with suppress(ProofError):
            found += method(laws)
    return found


def _by_lemmas(laws: Laws) -> Iterator[Bound]:
    """The programme has the entropies of a channel's output as sums already. These compare the sums."""
    lemmas, groups, pool = laws.lemmas, laws.groups, laws.lemmas.pool
    drawn = {_declared(laws, law): law for law in laws.laws if laws.parents(law)}
    in_view = sums_in(pool.hypotheses) if drawn else set()
    values = [groups.mean(steps[-1].after).atoms for steps in map(laws.steps_for, in_view) if steps]
    in_view = in_view.union(*values, *(channel.own_sums() for channel in drawn))
    by = partial(searching.briefly, partial(_refute_premise, laws))
    for channel, law in drawn.items():
        if channel.j is not law.k:
            yield from _of_one_draw(laws, law, channel)
        for x in groups.columns(channel.D):
            line = lemmas.instance("entropy_of_a_law", K=channel.i.domain, X=lemmas.listed(x))
            yield from of_instance(lemmas, line)
        for mean, establish in averaged(pool, channel):
            in_view |= sums_in([mean])
            yield from as_bounds(mean, groups, establish) if mean.op in COMBINABLE else ()
        for line in wanted(pool, channel, in_view):
            yield from of_instance(lemmas, line, by=by)


def _of_one_draw(laws: Laws, law: Law, channel: Channel) -> Iterator[Bound]:
    """The bounds on a sample are by means over the outcomes, which may be sums over the input."""
    lemmas, groups, (j, row) = laws.lemmas, laws.groups, _rows(law)
    r, s = function(groups.mean(row), j), function(channel.output(), channel.j)
    yield from of_instance(lemmas, lemmas.instance("_equal_entropies", K=j.domain, r=r, s=s))
    yield from laws.equations(groups.mean(sums.summation([j], row * atoms.ln(row))).atoms)


def _events(laws: Laws) -> Iterator[Bound]:
    """Given the input, an event of the output has the mean binary entropy of its chance in each row."""
    lemmas, groups = laws.lemmas, laws.groups
    for law, variable in itertools.product(filter(laws.parents, laws.laws), groups.variables):
        hit, parents = groups.value(variable), laws.parents(law)
        if not isinstance(hit, Poly) or not isinstance(law.x, Poly) or groups.made_of(hit) != law.variable:
            continue
        if hit.atom is not None and hit.atom.op == "indicator":
            b, c, s = map(lemmas.matrix, (law.given, parents, variable))
            g = function(replace(hit, law.x.atoms[0], poly(law.k)), law.k)
            q, X, K = function(law.chance, groups.w, law.k), lemmas.listed(law.x), law.k.domain
            line = lemmas.instance(
                "event_by_law", 2, K=K, X=X, b=b, c=c, s=s, q=q, g=g, hit=lemmas.vector(hit)
            )
            by = partial(Dependence(lemmas).refute, parents)
            yield from of_instance(lemmas, line, law.given, parents, by=by)
            yield from laws.equations(atoms_within([rules.instantiation_of(line).shown]))


def _twins(laws: Laws) -> Iterator[Bound]:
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
    """For a goal with a divergence from the law of an output, or of that law: what shows it to be finite."""
    lemmas, pool, found = laws.lemmas, laws.lemmas.pool, []
    cases = [x for formula in pool.goal for x in oracle.leaves(formula) if x.op in ("any", "all")]
    totals = {x for case in cases for x in subterms(case) if x.op == "sum"}
    by = partial(searching.briefly, partial(_refute_premise, laws))
    is_wanted = totals and CITABLE.get()("output_against_a_reference")
    for law in (x for x in laws.laws if is_wanted and laws.parents(x) and _rows(x)[0] is x.k):
        if not any(v.domain is law.k.domain for x in totals for v in x.free):
            continue
        channel = _declared(laws, law)
        lines = [channel.instance("_row_in_a_mixture", 2)]
        lines += [
            channel.instance("output_against_a_reference", 1, Q=function(Q, law.k))
            for Q in distributions_of(pool, law.k)[:-1]
        ]
        found += [concluded(lemmas, line, by=by) for line in lines]
        found += [laws.entropy(x, 0, show=2) for x in laws.laws if x.k is channel.i and not laws.parents(x)]
        found.append(laws.prove_marginal(law, channel.output()))
    return list(filter(None, found))
