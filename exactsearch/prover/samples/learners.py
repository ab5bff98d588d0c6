"""A hypothesis that is chosen after the sample, such as the one with the least empirical risk.

If it surely does as well on the sample as the best hypothesis does, that lead may be added to a statistic.
What is left is a difference of deviations, and the choice does no worse than the worst hypothesis.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from exactsearch.export.entropies import Groups, is_entropy, masses_compared
from exactsearch.kernel.normalize import atoms, logic, sets, signs, sums
from exactsearch.kernel.normalize.logic import compare, indicator
from exactsearch.kernel.normalize.substitution import opened, substitute
from exactsearch.kernel.normalize.terms import ONE, ZERO, Poly, Term, Value, add_up, from_monomial, poly
from exactsearch.kernel.proof import rules
from exactsearch.kernel.proof.scope import Line
from exactsearch.prover import basics
from exactsearch.prover.expectations import choices
from exactsearch.prover.expectations.draws import draws_in
from exactsearch.prover.expectations.estimates import Estimate, Place, places
from exactsearch.prover.expectations.laws import Marginal, laws
from exactsearch.prover.expectations.means import Mean, columns_at
from exactsearch.prover.guide.replacing import cancelled
from exactsearch.prover.pool import Pool, atoms_within, replace, subterms
from exactsearch.prover.rewriting import Reason, Renaming, citing, defining, prove_sign, renamed, vector
from exactsearch.prover.samples.bounds import witnesses_of
from exactsearch.prover.samples.deviations import additive


class Lead(NamedTuple):
    """Where the sure `event` holds, the `gap` between the choice and each `rival` is not negative."""

    event: Term
    rival: Term
    gap: Poly
    reason: Reason


class Choice(NamedTuple):
    """At the outcome `groups.w`, the variable `chosen` has been picked after a sample with this `law`."""

    law: Marginal
    chosen: Term

    @property
    def groups(self) -> Groups:
        return self.law.groups

    @property
    def hypotheses(self) -> Term:
        where = sets.domain_of(self.chosen)
        assert where is not None
        return where

    def over_samples(self, statistic: Poly) -> Poly | None:
        """The mean of a sum over the draws, for a fixed choice."""
        law = self.law.law
        draws = draws_in(law.k, law.chance)
        assert isinstance(law.x, Term)
        parts = None if draws is None else additive(draws, replace(statistic, law.x, law.k))
        return None if parts is None else parts.mean[0]

    def leads(self, pool: Pool) -> Iterator[Lead]:
        groups, rival = self.groups, sets.variable(self.hypotheses)
        for hit in choices.sure_events(pool, Mean((), groups.w, groups.p, ONE)):
            event = hit.atom.condition if hit.atom is not None else logic.TRUE
            if event.op == "all" and event.bound[0].domain is rival.domain:
                test = substitute(event.condition, {event.bound[0]: sets.value_of(rival)})
                if test.op == ">=":
                    yield Lead(event, rival, test.left, partial(_instance, event, rival))
            elif event.op in ("==", ">="):
                yield from _against_an_extreme(event, rival)


def _instance(event: Term, rival: Term, values: Renaming) -> Line:
    return rules.instance(renamed(event, values), values[rival])


def _against_an_extreme(event: Term, rival: Term) -> Iterator[Lead]:
    for extreme in (x for x in event.left.atoms if x.op in ("max", "min") and len(x.bound) == 1):
        (h,), (guard, member) = opened(extreme)
        side, slope = 1 if extreme.op == "max" else -1, event.left.by_power(extreme).get(1, ZERO)
        for sign in (1, -1) if event.op == "==" else (1,):
            if h.domain is rival.domain and guard is logic.TRUE and signs.sign(-slope * side * sign):
                at_rival = substitute(member, {h: sets.value_of(rival)})
                gap = (event.left + slope * (at_rival - poly(extreme))) * sign
                reason = citing("best_member", S=h.domain, x=vector(h, member * side), i=sets.value_of(rival))
                yield Lead(event, rival, gap, reason)


def estimates(pool: Pool) -> Iterator[Estimate]:
    if any(map(is_entropy, atoms_within(pool.goal))):
        return  # a bound by information says more than the worst case does
    for law in (law for law in laws(pool.hypotheses) if law.law.k.domain.op == "tuples"):
        for place in places(pool):
            term = law.groups.term_of(place.atom)
            entries = [] if term is None else list(columns_at(term, law.groups.w).values())
            chosen = [x for x in entries if x.vector is not law.X and x.vector is not law.groups.p]
            values = sets.domain_of(chosen[0]) if len(chosen) == 1 else None
            if term is not None and values is not None and values.op in sets.FINITE:
                yield from _estimates(pool, Choice(law, chosen[0]), place, term)
                return


def _estimates(pool: Pool, choice: Choice, place: Place, term: Poly) -> Iterator[Estimate]:
    if len(term.atoms) > 1 and all(atom.op == "indicator" for atom in term.atoms):
        return  # the chance of several events is a matter for the union bound
    groups, left = choice.groups, place.supposed.left
    event = term.atom.condition if term.atom is not None and term.atom.op == "indicator" else None
    if event is None:
        own, _ = left.split(lambda atom: choice.chosen.vector in atom.free)
        least, _ = (left - own).split(lambda atom: atom.op in ("max", "min") and groups.p not in atom.free)
        z = _under_one_mean(groups, own)
        if z is not None and groups.p not in least.free:  # the least risk is then the rival's in all the goal
            z, own = z + least, own + least
    else:
        z = event.left * place.side if event.op in (">", ">=") else None
    if z is None or groups.p in z.free:
        return
    h, weight = sets.variable(choice.hypotheses), sets.entry(groups.p, poly(groups.w))
    chosen, slope = sets.value_of(choice.chosen), left.by_power(place.atom)[1]
    for raised, sure, reasons in _raised(pool, choice, z, must_lead=event is not None):
        each = replace(raised, choice.chosen, sets.value_of(h))
        if event is None:
            before, after = z, sums.maximum((h,), logic.TRUE, each)
            worst = citing("best_member", S=h.domain, x=vector(h, each), i=chosen)
            value = poly(place.atom) + (groups.mean(after) - own) * atoms.inverse(slope)
        else:
            passes = indicator(compare(each, ">="))
            before, after = term if place.side > 0 else 1 - term, sums.summation([h], passes)
            worst = citing("single_term", S=h.domain, x=vector(h, passes), i=chosen)
            reasons += map(defining, [*term.atoms, *indicator(compare(raised, ">=")).atoms])
            value = groups.mean(after if place.side > 0 else 1 - after)
        prove = partial(_prove, choice, weight * (after - before), sure, [*reasons, worst])
        yield Estimate(place, value, prove)


def _under_one_mean(groups: Groups, total: Poly) -> Poly | None:
    terms = []
    for m, c in total.terms.items():
        inner = from_monomial(x for x in m if groups.p in x[0].free).atom
        if inner is None or (term := groups.term_of(inner)) is None:
            return None
        terms.append(from_monomial((x for x in m if x[0] is not inner), c) * term)
    return add_up(terms)


def _raised(
    pool: Pool, choice: Choice, z: Poly, *, must_lead: bool
) -> Iterator[tuple[Poly, list[Poly], list[Reason]]]:
    """Terms that are surely at least z, each with the sure events and the reasons that show it."""
    for lead in choice.leads(pool):
        mean = choice.over_samples(lead.gap)
        scale = None if mean is None else _cancelling(choice, z, lead.gap, mean)
        if mean is None or scale is None:
            continue
        best, plain, known = _rival(pool, lead, z, mean)
        at_best = partial(_with_rival, lead, best)
        meanings = map(defining, indicator(lead.event).atoms)
        raised = plain + scale * substitute(lead.gap, {lead.rival: best})
        yield raised, [indicator(lead.event)], [at_best, *meanings, *known]
    if not must_lead and not any(
        choice.chosen.vector in x.free for x in pool.hypotheses if masses_compared(x)
    ):
        yield z, [], []


def _with_rival(lead: Lead, best: Value, values: Renaming) -> Line:
    return lead.reason({**values, lead.rival: best})


def _cancelling(choice: Choice, z: Poly, gap: Poly, mean: Poly) -> Poly | None:
    """The multiple of the lead that takes the choice's empirical risk out of z, or else centres its risk."""
    for part in (gap, mean):
        for atom in (atom for atom in part.atoms if atom in z.atoms and choice.chosen in subterms(atom)):
            scale = cancelled(
                -z.by_power(atom).get(1, ZERO) * atoms.inverse(part.by_power(atom).get(1, ZERO))
            )
            if scale.terms and signs.sign(scale):
                return scale
    return None


def _rival(pool: Pool, lead: Lead, z: Poly, mean: Poly) -> tuple[Value, Poly, list[Reason]]:
    """A hypothesis that the goal names, or else the one against which the lead is least on average. Then z
    with that one's risk for the least risk, and why those are equal.
    """
    where = lead.rival.domain
    given = [v for v in pool.variables() if v.domain is where and v in logic.both(*pool.goal).free]
    if given:
        return sets.value_of(given[0]), z, []
    risk, _ = mean.split(lambda atom: lead.rival in atom.free)
    (extreme,) = (x for x in sums.maximum((lead.rival,), logic.TRUE, -risk).atoms if x.op in ("max", "min"))
    best = pool.remembered(("best hypothesis", extreme), partial(_attaining, pool, extreme))
    (h,), (_, member) = opened(extreme)
    meanings = [line for line in pool.witnesses if best.free & line.formula.free]
    return best, replace(z, extreme, substitute(member, {h: best})), [partial(_known, x) for x in meanings]


def _known(line: Line, _: Renaming) -> Line:
    return line


def _attaining(pool: Pool, extreme: Term) -> Value:
    line = rules.define(extreme)
    pool.add(line)
    basics.name_witnesses(pool)
    pool.hypotheses += [x for x in logic.members("and", line.formula) if x.op == "all"]
    best: Value = sets.value_of(witnesses_of(pool)[-1])
    return best


def _prove(
    choice: Choice, excess: Poly, sure: Sequence[Poly], reasons: Sequence[Reason], pool: Pool
) -> Term | None:
    groups = choice.groups
    surely = choices.surely(pool, Mean((), groups.w, groups.p, ONE), sure)
    bound = None if surely is None else prove_sign(pool, [groups.w], excess, ">=", [*surely, *reasons])
    pool.set_aside(*(x for x in pool.hypotheses if choice.chosen.vector in x.free and x not in pool.goal))
    return bound
