"""The entries of tuples at a place that is drawn independently of them, as a time-sharing variable is."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from exactsearch.export.entropies import members
from exactsearch.kernel.normalize.terms import ZERO, Poly, Term, poly
from exactsearch.kernel.proof.scope import Scope
from exactsearch.prover.information.alphabets import events
from exactsearch.prover.information.bounds import concluded
from exactsearch.prover.information.dependence import Dependence
from exactsearch.prover.information.laws import Law, Laws
from exactsearch.prover.information.lemmas import Lemmas
from exactsearch.prover.pool import atoms_within, function, replace, subterms

MAX_GROUPS = 4


def state_all(laws: Laws) -> None:
    """Given the place, an entropy is the mean of those at each place."""
    lemmas, groups = laws.lemmas, laws.groups
    for law in laws.laws:
        J = law.x.atom if isinstance(law.x, Poly) else None
        if J is None or law.k.domain.op != "range" or laws.parents(law):
            continue
        for chosen, others in list(dict.fromkeys(_groups(lemmas, law, J)))[:MAX_GROUPS]:
            rows = [replace(x, J, poly(law.k)) for x in filter(None, map(groups.value, members(chosen)))]
            x, y = (function(row, groups.w, law.k) for row in [*rows, ZERO][:2])
            b, c, q = lemmas.matrix(law.given), lemmas.matrix(others), function(law.chance, law.k)
            line = lemmas.instance(
                "chosen_entries", s=law.k.domain.high, J=lemmas.listed(law.x), b=b, c=c, x=x, y=y, q=q
            )
            shown = concluded(lemmas, line, law.given, others, by=partial(_refute_premise, lemmas, law.given))
            if shown is not None and shown in lemmas.scope.known:
                lemmas.pool.add_known(shown)
                lemmas.pool.hypotheses.append(shown)


def _groups(lemmas: Lemmas, law: Law, J: Term) -> Iterator[tuple[int, int]]:
    """One or two entries at the place, and earlier variables. An entry that only an event has is taken with
    each earlier group in view.
    """
    groups = lemmas.groups
    in_view = list(filter(None, map(groups.of_entropy, atoms_within(lemmas.pool.hypotheses))))

    def entries(x: Poly) -> list[Term]:
        found = (y for y in subterms(x) if y.op == "entry" and y.position == poly(J) and y.type.is_number)
        return [y for y in found if groups.w in y.vector.free and not groups.made_of(y.vector) & ~law.given]

    chosen = sum(
        v for v in groups.variables if isinstance(x := groups.value(v), Poly) and x.atom in entries(x)
    )
    for group in in_view:
        others = group & ~chosen & ~law.variable
        if 0 < (group & chosen).bit_count() <= 2 and not groups.made_of(groups.same(others)) & ~law.given:
            yield group & chosen, others
    for entry in (y for event in events(lemmas) for y in entries(event)):
        variable, whole = groups.of_value(poly(entry)), groups.made_of(entry.vector)
        if variable and not variable & chosen:
            yield from (
                (variable, group & ~whole) for group in in_view if not group & ~law.given and group != whole
            )


def _refute_premise(lemmas: Lemmas, given: int, scope: Scope) -> bool:
    """It says that a mass is positive, or that something is a function of the earlier variables."""
    if not any(x.op == "!=" and len(x.left.terms) > 1 for x in subterms(scope.supposed[-1].formula)):
        return lemmas.pool.refute(scope)
    return Dependence(lemmas).refute(given, scope)
