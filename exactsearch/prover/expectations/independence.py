"""The mean of a function of independent variables, as one over two outcomes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

from exactsearch.export.entropies import Groups, Information, masses_compared, mean_of, members
from exactsearch.kernel.normalize import atoms, logic, sets, sums
from exactsearch.kernel.normalize.substitution import substitute
from exactsearch.kernel.normalize.terms import ZERO, Poly, Term, poly
from exactsearch.kernel.proof import rules
from exactsearch.prover.expectations.conditioning import Conditioning
from exactsearch.prover.expectations.identities import Identity, pointwise, up_to_mirror_images
from exactsearch.prover.expectations.means import Mean, columns_at, means, with_entries
from exactsearch.prover.information.bounds import factorised
from exactsearch.prover.information.dependence import Dependence
from exactsearch.prover.information.lemmas import Lemmas
from exactsearch.prover.pool import Pool, function
from exactsearch.prover.rewriting import Renaming, renamed


@dataclass(frozen=True)
class Independence:
    """Two groups of variables are independent given a third."""

    groups: Groups
    information: Information

    def decoupled(self, atom: Term) -> Identity | None:
        for mean in means(atom):
            if mean.p is self.groups.p and (identity := self._decoupled(mean)) is not None:
                return identity
        return None

    def _decoupled(self, mean: Mean) -> Identity | None:
        """The second group is read at an outcome of its own, which the third group ties to the first."""
        first, second, given = self.information
        w, u = mean.outcome, sets.variable(mean.outcome.domain)
        if self._has_tuples and any(v.domain is w.domain or v.domain.op == "tuples" for v in mean.others):
            return None  # the third group may read the first, so what is decoupled would look coupled again
        here, there = (self._values(group, w) for group in (first, second))
        term = with_entries(
            mean.term, {x: substitute(sets.value_of(x), {w: sets.value_of(u)}) for x in there}
        )
        if u not in term.free or not set(here) & set(_parts(term, w, here)):
            return None
        unknown = sets.variable(w.domain)
        known = [*here, *self._values(given, w)]
        if w in with_entries(term, {x: substitute(sets.value_of(x), {w: poly(unknown)}) for x in known}).free:
            return None
        tie = substitute(
            self.groups.same(given), {self.groups.w: sets.value_of(w), self.groups.v: sets.value_of(u)}
        )
        weights = mean.weight * sets.entry(mean.p, sets.value_of(u)) * tie * self._inverse_mass(w)
        after = sums.summation([w, u], weights * term)
        return Identity(mean.others, mean.value, after, partial(self._refute, term, w, u), self._prepare)

    def reversed(self) -> Independence:
        first, second, given = self.information
        return Independence(self.groups, Information(second, first, given))

    def separates(self, g: Poly, x: Poly, tie: Poly, w: Term) -> bool:
        """Whether g reads the first group and x the second, besides the third, which the tie gives."""
        first, second, given = self._columns
        is_given = columns_at(tie, w).keys() == given and not self._has_tuples
        return (
            is_given
            and columns_at(g, w).keys() <= first | given
            and columns_at(x, w).keys() <= second | given
        )

    def is_second(self, x: Poly, w: Term) -> bool:
        return columns_at(x, w).keys() <= self._columns[1] - self._columns[2]

    def conditioning(self, w: Term) -> Conditioning | None:
        """On the third group, if there is one."""
        if not self.information[2] or self._has_tuples:
            return None
        tie = substitute(self.groups.same(self.information[2]), {self.groups.w: sets.value_of(w)})
        return Conditioning(self.groups.p, w, self.groups.v, tie, self._inverse_mass(w))

    @cached_property
    def _columns(self) -> list[set[Term]]:
        w = self.groups.w
        return [{X for x in self._values(group, w) for X in columns_at(x, w)} for group in self.information]

    def conditioned(self, g: Poly, x: Poly, centre: Poly, w: Term) -> Identity:
        """Where they are so separated, x may give way to its conditional mean, which is the `centre`."""
        u, weight = sets.variable(w.domain), sets.entry(self.groups.p, sets.value_of(w))
        before, after = (sums.summation([w], weight * g * y) for y in (x, centre))
        refute = partial(self._refute, g * substitute(x, {w: sets.value_of(u)}), w, u)
        return Identity((), before, after, refute, self._prepare)

    def _values(self, group: int, w: Term) -> list[Term]:
        """The atoms that a group's variables are at an outcome. A sum of several has none."""
        found = []
        for variable in self.groups.variables:
            x = self.groups.value(variable) if variable & group else None
            x = None if x is None else substitute(x, {self.groups.w: sets.value_of(w)})
            if isinstance(x, Term):
                found.append(x)
            elif x is not None and len(x.atoms) == 1:
                found.append(x.atoms[0])
        return found

    @cached_property
    def _has_tuples(self) -> bool:
        """Two tuples are equal only entry by entry, so neither can simply be put for the other."""
        first, second, given = self.information
        values = map(self.groups.value, members(first | second | given))
        return any(isinstance(x, Term) and x.type.kind == "vector" for x in values)

    def _inverse_mass(self, w: Term) -> Poly:
        groups = self.groups
        tie = substitute(groups.same(self.information[2]), {groups.w: sets.value_of(w)})
        return atoms.inverse(sums.summation([groups.v], sets.entry(groups.p, sets.value_of(groups.v)) * tie))

    def _prepare(self, pool: Pool) -> None:
        """The premises that do not depend on the function."""
        if not self._has_tuples:
            self._cite(pool, function(ZERO, self.groups.w, self.groups.v))

    def _cite(self, pool: Pool, f: rules.Argument) -> bool:
        lemmas = Lemmas(pool, self.groups)
        first, second, given = self.information
        sides = (first | given, second | given, given)
        x, y, c = map(lemmas.matrix, sides)
        s = function(self._inverse_mass(self.groups.w), self.groups.w)
        if self._has_tuples:
            line = lemmas.instance("independent_guess", x=x, y=y, c=c, s=s, f=f)
            return lemmas.conclude(
                line, *sides, by=partial(Dependence(lemmas).refute, first | second | given)
            )
        line = lemmas.instance("independent_copies", x=x, y=y, c=c, s=s, f=f)
        premises = logic.members("and", rules.instantiation_of(line).premise)
        is_prepared = sum(premise not in pool.scope.known for premise in premises) <= 1
        return lemmas.conclude(line, *(() if is_prepared else sides), by=partial(pointwise, pool))

    def _refute(self, term: Poly, w: Term, u: Term, pool: Pool, difference: Poly, values: Renaming) -> bool:
        is_cited = self._cite(pool, function(renamed(term, values), w, u))
        return is_cited and up_to_mirror_images(pool, difference)


def _parts(term: Poly, w: Term, values: Sequence[Term]) -> Iterator[Term]:
    present = columns_at(term, w)
    return (x for x in values if not present.keys().isdisjoint(columns_at(x, w)))


def independences(formulas: Sequence[Term]) -> Iterator[Independence]:
    """Those that `independent` and `markov` have stated."""
    for formula in formulas:
        masses = masses_compared(formula) if formula.op == "all" else []
        if masses and (mean := mean_of(masses[0])) is not None:
            groups = Groups(mean[0])
            if (information := factorised(formula, groups)) is not None:
                yield Independence(groups, information)
