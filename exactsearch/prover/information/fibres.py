"""A variable that others confine to a few values has little entropy left."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from exactsearch.export.entropies import Groups, members
from exactsearch.kernel.normalize import atoms, logic, sets, signs, sums
from exactsearch.kernel.normalize.substitution import opened, substitute
from exactsearch.kernel.normalize.terms import ZERO, Poly, Term, Value, poly
from exactsearch.kernel.proof.scope import Scope
from exactsearch.prover.information import searching, surely
from exactsearch.prover.information.alphabets import alphabet
from exactsearch.prover.information.bounds import Bound, of_instance
from exactsearch.prover.information.dependence import Dependence
from exactsearch.prover.information.laws import Laws
from exactsearch.prover.information.lemmas import Lemmas
from exactsearch.prover.pool import as_argument, atoms_within, function, replace


def complements(lemmas: Lemmas, dependence: Dependence) -> Iterator[Bound]:
    """What an expression forgets becomes a variable too: a sign, the case of a maximum, or a remainder. With
    that, the expressions are likely to determine the variables in them.
    """
    groups = lemmas.groups
    for x in [x for x in map(groups.value, groups.variables) if isinstance(x, Poly)]:
        parts_of_x = (atom for atom in x.atoms if poly(atom) != x or atom.op != "indicator")
        forgotten = [_forgotten(atom, groups) for atom in parts_of_x]
        squared = (poly(atom) for m in x.terms for atom, exponent in m if exponent % 2 == 0)
        forgotten += [logic.indicator(logic.compare(y, ">=")) for y in squared]
        if not [groups.of_value(each) for each in forgotten if each is not None]:
            continue
        whole = groups.made_of(x)
        parts = {variable: groups.made_of(groups.same(variable)) for variable in groups.variables}
        derived = sum(variable for variable, own in parts.items() if own != variable and own & whole == own)
        yield from (dependence.likely(variable, derived) for variable in members(whole))


def bottlenecks(lemmas: Lemmas, dependence: Dependence) -> Iterator[Bound]:
    """In `g[f[X]]`, the position `f[X]` is a variable too, and determines the whole."""
    groups = lemmas.groups
    for variable in groups.variables:
        x = groups.value(variable)
        entry = x.atom if isinstance(x, Poly) else None
        if entry is not None and entry.op == "entry" and groups.w not in entry.vector.free:
            inner = groups.of_value(entry.position) if entry.position != poly(groups.w) else None
            if inner and inner != groups.made_of(entry.position):
                yield dependence.evident(variable, inner)


def _forgotten(atom: Term, groups: Groups) -> Poly | None:
    if atom.op == "abs":
        return logic.indicator(logic.compare(atom.argument, ">="))
    if atom.op == "floor" and len(columns := list(groups.columns(poly(atom)))) == 1:
        slope = atom.argument.by_power(_atom(columns[0])).get(1)
        if slope is not None and groups.w not in slope.free:
            return (atom.argument - poly(atom)) * atoms.inverse(slope)
    return poly(atom) if atom.op == "indicator" else None


def bounds(lemmas: Lemmas, dependence: Dependence) -> Iterator[Bound]:
    """For the values that a sure event allows, and those at which a function has its present value."""
    groups = lemmas.groups
    for hit in dependence.sure_events():
        for x in groups.columns(hit):
            if (values := alphabet(x, groups.w)) is not None:
                k = sets.variable(values)
                listing = replace(hit, _atom(x), sets.value_of(k))
                yield from _listed(lemmas, dependence, x, k, listing, groups.made_of(listing))
    for variable in groups.variables:
        y = groups.value(variable)
        columns = list(groups.columns(y)) if isinstance(y, Poly) and y.atom and y.atom.op == "entry" else []
        if y is not None and len(columns) == 1 and columns[0] != y:
            (x,) = columns
            if (values := alphabet(x, groups.w)) is not None:
                k, image = sets.variable(values), sets.variable(sets.domain_of(y) or values)
                test = sets.equal(replace(y, _atom(x), sets.value_of(k)), sets.value_of(image))
                listing = substitute(logic.indicator(test), {image: y})  # as an assumption would write it
                yield from _listed(lemmas, dependence, x, k, listing, variable)


def flat_laws(lemmas: Lemmas) -> Iterator[Bound]:
    """The other way round: a variable with no likely value has much entropy."""
    groups = lemmas.groups
    for formula in (x for x in lemmas.pool.hypotheses if x.op == "all" and x.condition.op == ">="):
        (k,), (bound,) = opened(formula)
        for x in (x for x in groups.columns(formula) if sets.domain_of(x) is k.domain):
            chance = groups.mean(logic.indicator(sets.equal(x, sets.value_of(k))))
            slope = bound.left.by_power(chance.atoms[0]).get(1, ZERO)
            c = (bound.left - slope * chance) * atoms.inverse(-slope)
            if signs.sign(-slope) == signs.POSITIVE and k not in c.free:
                line = lemmas.instance("flat_law", S=k.domain, P=function(chance, k), c=c)
                yield from of_instance(lemmas, line)
                yield from of_instance(
                    lemmas, lemmas.instance("entropy_of_a_law", K=k.domain, X=lemmas.listed(x))
                )


def _atom(column: Value) -> Term:
    return column.atoms[0] if isinstance(column, Poly) else column


def _listed(
    lemmas: Lemmas, dependence: Dependence, x: Value, k: Term, listing: Poly, given: int
) -> Iterator[Bound]:
    """The length of the list is counted, or is a number whose log is in view."""
    groups, present = lemmas.groups, atoms_within(lemmas.pool.hypotheses)
    sizes = [log.argument for log in present if log.op == "ln" and groups.p not in log.free]
    g, X, b = function(listing, groups.w, k), lemmas.listed(x), lemmas.matrix(given)
    by = partial(searching.briefly, partial(_refute_premise, lemmas, dependence, given))
    for Z in dict.fromkeys([sums.summation([k], listing), *sizes]):
        if searching.seems_true(lemmas, Z - sums.summation([k], listing)) is False:
            continue
        line = lemmas.instance("listed_values", 2, K=k.domain, X=X, b=b, g=g, Z=lemmas.vector(Z))
        yield from of_instance(lemmas, line, given, by=by)
        if groups.w in Z.free and groups.mean(Z) in (x.argument for x in present if x.op == "ln"):
            line = lemmas.instance("jensen_ln", P=as_argument(groups.p), x=lemmas.vector(Z))
            yield from of_instance(lemmas, line, by=by)


def _refute_premise(lemmas: Lemmas, dependence: Dependence, given: int, scope: Scope) -> bool:
    """It is about one outcome, or about two at which what is given agrees."""
    supposed = scope.supposed[-1].formula
    if supposed.op == "any" and any(x.op == "any" for x in logic.members("and", supposed.condition)):
        return dependence.refute(given, scope)
    return surely.refute(Laws(lemmas, []), scope)
