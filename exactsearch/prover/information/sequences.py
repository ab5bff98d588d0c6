"""Random tuples of any length: the entropies of their entries, and the variables that they determine."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from exactsearch.budget import check_time
from exactsearch.export.entropies import Groups, is_entropy, members
from exactsearch.export.printer import new_names
from exactsearch.kernel.normalize import atoms, logic, sets, sums
from exactsearch.kernel.normalize.substitution import opened, substitute
from exactsearch.kernel.normalize.terms import ZERO, Poly, Term, Value, multiply, poly
from exactsearch.kernel.proof import rules
from exactsearch.kernel.proof.rules import COMBINABLE
from exactsearch.kernel.proof.scope import Line, Scope
from exactsearch.prover import basics
from exactsearch.prover.arithmetic import have, resolved
from exactsearch.prover.expectations.identities import own_formulas
from exactsearch.prover.information import searching
from exactsearch.prover.information.alphabets import tolerances
from exactsearch.prover.information.bounds import Bound, concluded, form_of, of_instance
from exactsearch.prover.information.dependence import Dependence
from exactsearch.prover.information.laws import Law
from exactsearch.prover.information.lemmas import Lemmas, with_witnesses
from exactsearch.prover.information.programme import Constraint
from exactsearch.prover.information.restating import replace_goal
from exactsearch.prover.pool import CITABLE, Pool, as_argument, atoms_within, function, subterms
from exactsearch.prover.rewriting import renamed, renaming


class Family(NamedTuple):
    """A sum over each `place` of the entropy of some `entries`, written at `w`, with the group `others`."""

    place: Term
    entries: list[Poly]
    others: int
    has_start: bool  # whether it has the earlier entries too


def _family(atom: Term, groups: Groups) -> Family | None:
    if atom.op != "sum" or len(atom.bound) != 2 or not any(x.op == "ln" for x in atom.body.atoms):
        return None
    variables, (body,) = opened(atom)
    for i, w in (variables, variables[::-1]):
        if w.domain is not groups.outcomes or i.domain.op != "range" or i.domain.low != ZERO:
            continue
        own = Groups(groups.p)
        entropy = sums.summation([w], body).atom
        group = None if entropy is None else own.of_entropy(entropy)
        varying = [x for x in members(group or 0) if i in own.same(x).free]
        entries = [x for x in map(own.value, varying) if isinstance(x, Poly)]
        if group is None or not entries:
            continue
        fixed = multiply(own.same(x) for x in members(group) if x not in varying)
        others = _group_of(substitute(fixed, {own.w: poly(groups.w), own.v: poly(groups.v)}), groups)
        if others is not None:
            at_w = [substitute(x, {own.w: poly(groups.w)}) for x in entries]
            return Family(i, at_w, others, len(varying) > len(entries))
    return None


def _group_of(same: Poly, groups: Groups) -> int | None:
    mass = sums.summation([groups.v], sets.entry(groups.p, poly(groups.v)) * same).atom
    return 0 if mass is None else groups.of_mass(mass, groups.w)


def _families(lemmas: Lemmas) -> list[Family]:
    return list(filter(None, (_family(x, lemmas.groups) for x in atoms_within(lemmas.pool.hypotheses))))


def name_places(pool: Pool) -> None:
    """A goal about the entropies at each place is shown at one, where what is assumed of each holds too."""
    while found := [x for x in pool.goal if x.op == "any" and any(map(is_entropy, subterms(x)))]:
        if pool.scope.contradiction or found[0] not in pool.scope.known:
            return
        name = next(new_names(found[0].bound[0].type.kind, pool.scope.names))
        line = rules.obtain(pool.scope, found[0], name)
        pool.add(line)
        pool.witnesses.append(line)
        replace_goal(pool, found[0], logic.members("and", line.formula))
        place = pool.scope.names[name]
        for formula in [x for x in pool.hypotheses if x.op == "all" and x in pool.scope.known]:
            if formula.bound[0].domain is place.domain:
                pool.add(rules.instance(formula, sets.value_of(place)))
                instance = substitute(formula.condition, {formula.bound[0]: sets.value_of(place)})
                pool.hypotheses += logic.members("and", instance)


def _instances(lemmas: Lemmas) -> Iterator[tuple[Line, int]]:
    """The chain rule or subadditivity, for each sum of entropies in view; each with what it is given."""
    for place, entries, others, has_start in _families(lemmas):
        s, tuples = place.domain.high, [x for entry in entries if (x := _tuple_of(entry, place)) is not None]
        if len(entries) == 1:
            rows, c = function(entries[0], lemmas.groups.w, place), lemmas.matrix(others)
            yield lemmas.instance("entropy_of_entries", 1 if has_start else 2, s=s, x=rows, c=c), others
        elif len(tuples) == len(entries) == 2 and not others and not has_start:
            for X, Y in itertools.permutations(tuples):
                m, n = (column.domain.codomain.points.high for column in (X, Y))
                yield lemmas.about_columns("entry_by_entry", m=m, n=n, s=s, X=X, Y=Y), 0


def _tuple_of(entry: Poly, place: Term) -> Term | None:
    """The declared tuple of integers whose entry this is."""
    x = entry.atom
    if x is None or x.op != "entry" or x.position != poly(place) or x.vector.op != "entry":
        return None
    values = sets.domain_of(x.vector)
    is_tuple = values is not None and values.op == "tuples" and values.points.op == "range"
    return x.vector.vector if is_tuple and x.vector.vector.op == "var" else None


def bounds(lemmas: Lemmas, laws: Sequence[Law]) -> Iterator[Bound]:
    known = set(lemmas.groups.variables)
    for line, others in _instances(lemmas):
        yield from of_instance(lemmas, line, others)
    for row in set(lemmas.groups.variables) - known:
        yield from _as_a_set(lemmas, row)
    if CITABLE.get()("independent_entries"):
        yield from _independent_draws(lemmas, laws)
    yield from _last_entries(lemmas)
    for law in laws if CITABLE.get()("draws_from_a_random_law") else ():
        yield from _draws_given_a_variable(lemmas, law)


def state_roots(lemmas: Lemmas) -> None:
    """The Cauchy-Schwarz inequality for a sum over the places of the roots of informations."""
    for atom in (x for x in atoms_within(lemmas.pool.hypotheses) if x.op == "sum" and len(x.bound) == 1):
        (i,), (term,) = opened(atom)
        if term.atom is not None and term.atom.op == "sqrt" and any(map(is_entropy, subterms(term))):
            line = lemmas.instance("sum_of_roots", S=i.domain, x=function(term.atom.argument, i))
            if (shown := concluded(lemmas, line)) is not None and shown in lemmas.scope.known:
                lemmas.pool.add_known(shown)
                lemmas.pool.hypotheses.append(shown)


def state_sums(pool: Pool) -> None:
    """A bound on the entropies at each place is summed over the places. The least or greatest is one."""
    general: list[Term] = []
    for atom in (x for x in atoms_within(pool.hypotheses) if x.op in ("min", "max") and x.bound):
        if any(map(is_entropy, subterms(atom))):
            general += logic.members("and", pool.scope.add(rules.define(atom)).formula)
    for formula in (
        x for x in [*general, *pool.hypotheses] if x.op == "all" and x.condition.op in COMBINABLE
    ):
        is_about_entropies = formula in pool.scope.known and any(
            map(is_entropy, formula.condition.left.atoms)
        )
        if not is_about_entropies or formula.bound[0].domain.op != "range":
            continue
        (place,), (bound,) = opened(formula)
        indices, values = renaming(pool.scope, [place])
        term = renamed(bound.left, values)
        inner = rules.suppose(pool.scope, logic.compare(term, bound.op), indices)
        inner.add(rules.instance(formula, values[place]))
        if inner.contradiction:
            line = rules.termwise(inner, indices, term, bound.op)
            pool.add(line)
            pool.hypotheses += [x for x in resolved(pool.scope, line.formula) if x not in pool.hypotheses]


def conditionings(lemmas: Lemmas) -> Iterator[Poly]:
    """What its condition takes from each sum of conditional entropies in view."""
    groups = lemmas.groups

    def entropy(same: Poly) -> Poly:
        return -groups.mean(atoms.ln(sums.summation([groups.v], sets.entry(groups.p, poly(groups.v)) * same)))

    for place, entries, others, has_start in _families(lemmas):
        if others and not has_start:
            tests = (sets.equal(substitute(x, {groups.w: poly(groups.v)}), x) for x in entries)
            same = multiply(map(logic.indicator, tests))
            loss = entropy(same) + groups.entropy(others) - entropy(same * groups.same(others))
            yield sums.summation([place], loss)


def drawn_from(law: Law) -> Term | None:
    """The distribution of each entry, if the law is that of a tuple of independent integers."""
    if law.given or law.k.domain.op != "tuples" or law.k.domain.points.op != "range":
        return None
    values, product = law.k.domain.points, law.chance.atom
    if law.k not in law.chance.free:
        return sets.table(values, sets.variable(values), atoms.inverse(sets.size(values)))
    factor = product.body.atom if product is not None and product.op == "prod" else None
    return factor.vector if factor is not None and factor.op == "entry" else None


def beside_sums(lemmas: Lemmas) -> Iterator[Bound]:
    """For a tuple or a set whose entries stand in some sum over their places, or in an assumption about each.

    It gets the chain rule if that speaks of whole parts of it, and otherwise subadditivity.
    """
    groups, hypotheses = lemmas.groups, lemmas.pool.hypotheses
    in_view = list(filter(None, map(groups.of_entropy, atoms_within(hypotheses))))
    binders = [*atoms_within(hypotheses), *(x for x in hypotheses if x.op == "all")]
    for x in groups.columns(logic.both(*hypotheses)) if not _families(lemmas) else ():
        values = sets.domain_of(x)
        if not isinstance(x, Term) or values is None or values.op not in ("tuples", "subsets", "choose"):
            continue
        places = sets.indices(x) if values.op == "tuples" else values.points
        over_places = [y for y in binders if x.vector in y.free and any(v.domain is places for v in y.bound)]
        if not over_places or values.points.op != "range":
            continue
        i, variable = sets.variable(places), groups.of_value(x) or 0
        entry = (
            sets.entry(x, poly(i)) if values.op == "tuples" else logic.indicator(sets.contains(x, poly(i)))
        )
        has_parts = any(y.op == "all" and y is not z for z in over_places for y in subterms(z))
        rows, known = function(entry, groups.w, i), set(groups.variables)
        for others in dict.fromkeys(group - variable for group in in_view if group & variable):
            c, show = lemmas.matrix(others), 1 if has_parts else 2
            yield from of_instance(
                lemmas, lemmas.instance("entropy_of_entries", show, s=sets.size(places), x=rows, c=c), others
            )
        if values.op != "tuples" or sets.size(values.points) == poly(2):
            yield from _of_bits(lemmas, sets.size(places), rows, groups.mean(sums.summation([i], entry)))
        for row in set(groups.variables) - known:
            yield from _as_a_set(lemmas, row)


def _as_a_set(lemmas: Lemmas, row: int) -> Iterator[Bound]:
    """The list of a set's indicators is as good as the set."""
    groups, dependence = lemmas.groups, Dependence(lemmas)
    x, *others = groups.columns(groups.same(row))
    if not others and isinstance(x, Term) and x.type.kind == "set":
        yield dependence.evident(groups.made_of(x), row)
        yield dependence.evident(row, groups.made_of(x))


def _of_bits(lemmas: Lemmas, s: Poly, rows: rules.Argument, count: Poly) -> Iterator[Bound]:
    """By the binary entropy of the mean share of ones, or of a bound on that share."""
    if CITABLE.get()("entropy_of_bits") and set(count.atoms) <= set(atoms_within(lemmas.pool.hypotheses)):
        yield from of_instance(lemmas, lemmas.instance("entropy_of_bits", 3, s=s, x=rows))
        for y in tolerances(lemmas):
            line = lemmas.instance("binary_entropy_increases", x=count * atoms.inverse(s), y=y)
            yield from of_instance(lemmas, line, by=partial(searching.briefly, lemmas.pool.refute))


def without_a_place(lemmas: Lemmas, dependence: Dependence, place: Term) -> Iterator[Bound]:
    """A tuple is a function of its entry at a place, and of its parts before and after that."""
    groups = lemmas.groups
    present = list(filter(None, map(groups.of_entropy, atoms_within(lemmas.pool.goal))))
    for x in groups.columns(logic.both(*lemmas.pool.goal)):
        whole = groups.made_of(x)
        own = [
            v
            for v in groups.variables
            if place in groups.same(v).free and groups.made_of(groups.same(v)) == whole
        ]
        if isinstance(x, Term) and x.type.kind == "vector" and len(own) == 3 and whole in present:
            yield dependence.evident(whole, sum(own))


def _independent_draws(lemmas: Lemmas, laws: Sequence[Law]) -> Iterator[Bound]:
    """The entropies of the entries of a sample add up to its own, which is s times that of their law."""
    shows = (1, 2) if _families(lemmas) else (2,)
    for law in laws:
        if (D := drawn_from(law)) is not None and isinstance(law.x, Term):
            values, s = law.k.domain.points, law.k.domain.length
            givens: dict[str, Value] = {"m": values.high, "s": s, "D": D, "X": law.x.vector}
            for show in shows:
                yield from of_instance(lemmas, lemmas.about_columns("independent_entries", show, **givens))


def state_choices(lemmas: Lemmas, laws: Sequence[Law]) -> None:
    """The law of a variable that is surely one of the draws of a sample."""
    groups, pool = lemmas.groups, lemmas.pool
    for law in laws:
        if (D := drawn_from(law)) is None or not isinstance(law.x, Term):
            continue
        values, s = law.k.domain.points, law.k.domain.length
        for W in (x for x in groups.columns(logic.both(*pool.goal)) if sets.domain_of(x) is values):
            k = sets.variable(values)
            givens: dict[str, Value] = {
                "m": values.high,
                "s": s,
                "k": poly(k),
                "X": lemmas.listed(law.x),
                "W": lemmas.listed(W),
            }
            instance = partial(lemmas.instance, "one_of_the_draws", 1, D=as_argument(D), **givens)
            _, premise, shown = rules.instantiation_of(instance())
            search = partial(searching.briefly, pool.refute)
            if all(have(pool.scope, part, search) for part in logic.members("and", premise)):
                general = logic.every([k], shown)
                if have(pool.scope, general, partial(_at_a_witness, instance)):
                    pool.add_known(general)
                    pool.hypotheses.append(general)


def _at_a_witness(instance: Callable[..., Line], scope: Scope) -> bool:
    pool = Pool(scope, own_formulas(scope), [], 1, check_time)
    basics.name_witnesses(pool)
    (named,) = pool.witnesses
    (k,) = named.formula.free - pool.goal[0].free
    scope.add(instance(k=poly(k)))
    return scope.contradiction is not None and with_witnesses(pool)


def _draws_given_a_variable(lemmas: Lemmas, law: Law) -> Iterator[Bound]:
    """The same where their law is random, as in `iid(A[T], s)`, for each of the entries that are in view."""
    groups, product, values = (
        lemmas.groups,
        law.chance.atom,
        law.k.domain.points if law.k.domain.op == "tuples" else None,
    )
    if not law.given or product is None or product.op != "prod" or values is None or values.op != "range":
        return
    k, rows = sets.variable(values), product.body.atom
    if rows is None or rows.op != "entry" or law.k in rows.vector.free or not isinstance(law.x, Term):
        return
    q = function(sets.entry(rows.vector, poly(k)), groups.w, k)
    givens: dict[str, Value | rules.Argument] = {
        "m": values.high,
        "s": law.k.domain.length,
        "X": law.x.vector,
        "b": lemmas.matrix(law.given),
        "q": q,
    }
    entries = (x.atom for x in map(groups.value, groups.variables) if isinstance(x, Poly))
    places = [x.position for x in entries if x is not None and x.op == "entry" and x.vector is law.x]
    by = partial(Dependence(lemmas).refute, law.given)
    for i, show in [(ZERO, 1), (ZERO, 2), *itertools.product(places, (3, 4))]:
        line = lemmas.instance("draws_from_a_random_law", show, i=i, **givens)
        for bound in of_instance(lemmas, line, law.given, by=by):
            yield bound
            if show > 2:  # one draw is likely to be compared with all s
                form = form_of(rules.instantiation_of(line).shown.left * law.k.domain.length, groups)
                yield Bound(Constraint(form, "=="), bound.establish, law.k.domain.length)


def _last_entries(lemmas: Lemmas) -> Iterator[Bound]:
    """A list is a shorter one that is in view, and one more entry."""
    groups = lemmas.groups
    lists = [written[0] for x in groups.variables if (written := lemmas.written_tuple(x))]
    for short, long in itertools.permutations(lists, 2):
        r, k = sets.size(short), sets.variable(sets.indices(long))
        if sets.size(long) == r + 1 and sets.entry(short, poly(k)) == sets.entry(long, poly(k)):
            x = function(sets.entry(long, poly(k)), groups.w, k)
            yield from of_instance(
                lemmas, lemmas.instance("next_entry", s=r + 1, r=r, x=x, c=lemmas.matrix(0))
            )


def state_chain_rules(lemmas: Lemmas) -> None:
    """For the rest of the search, which may work out the other entropies."""
    for line, others in list(_instances(lemmas)):
        if (shown := concluded(lemmas, line, others)) is not None and shown in lemmas.scope.known:
            lemmas.pool.add_known(shown)
            lemmas.pool.hypotheses.append(shown)
