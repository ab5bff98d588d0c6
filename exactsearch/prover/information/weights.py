"""Where parameters multiply entropies, a proof may add up bounds with weights that are parameters too."""

from __future__ import annotations

import itertools
from collections.abc import Hashable, Iterator, Sequence
from functools import partial

from flint import fmpq

from exactsearch.kernel.normalize import atoms, logic, signs
from exactsearch.kernel.normalize.terms import ONE, Monomial, Poly, Term, from_monomial, poly
from exactsearch.kernel.proof import rules
from exactsearch.kernel.proof.rules import Product
from exactsearch.prover import oracle
from exactsearch.prover.arithmetic import have
from exactsearch.prover.information import programme, searching
from exactsearch.prover.information.bounds import BIT, Bound, form_of, nonnegative
from exactsearch.prover.information.lemmas import Lemmas
from exactsearch.prover.information.programme import Constraint, Form

MAX_WEIGHTS = 12


class Weights:
    """A *cofactor* is the monomial that multiplies an entropy."""

    def __init__(self, lemmas: Lemmas) -> None:
        self._lemmas, self._groups = lemmas, lemmas.groups
        self._products: dict[tuple[Hashable, Monomial], Form] = {}
        self._made: dict[tuple[object, Poly], Bound] = {}
        self._unsigned: set[Poly] = set()  # the weights whose signs could not be proved

    def multiples(self, bounds: Sequence[Bound]) -> list[Bound]:
        """Those of the bounds and of Shannon's inequalities that bring in no new cofactor."""
        parts = {bound: list(self._parts(bound.constraint.form)) for bound in bounds}
        weighed = [part for own in parts.values() for part in own if part[0]]
        if not weighed:
            return []
        cofactors = {d: None for m, _ in weighed for d in _divisors(m)}
        weights = [x for x in self._weights(list(cofactors), bounds) if x not in self._unsigned]
        found = []
        for bound, own in parts.items():
            is_equation = bound.constraint.relation == "=="
            for weight in map(from_monomial, filter(None, cofactors)) if is_equation else weights:
                reached = (x for m in {m for m, _ in own} for x in (from_monomial(m) * weight).terms)
                if own and all(m in cofactors for m in reached):
                    found.append(self._times(bound, bound, weight))
        groups = {group for own in parts.values() for _, group in own}
        for information in programme.likely({group for _, group in weighed}, groups):
            plain = nonnegative(self._lemmas, information)
            found += [self._times(information, plain, weight) for weight in weights]
        return found

    def of_means(self, bounds: Sequence[Bound]) -> list[Bound]:
        """Those of the bounds with no entropy, in which a sum gets the parameters that it has elsewhere."""
        in_nats = (x for x in bounds if BIT.atom not in x.multiplier.atoms)
        plain = [x for x in in_nats if not any(self._parts(x.constraint.form))]
        found: dict[Bound, None] = {}
        factors: dict[Term, dict[Poly, None]] = {}
        for _ in range(2 if plain else 0):  # one bound may hand a parameter on to the next
            for total, factor in (x for bound in found or bounds for x in self._sums(bound)):
                factors.setdefault(total, {})[factor] = None
            for bound in plain:
                own = (x for x in self._sums(bound) if signs.sign(x[1]) == signs.POSITIVE)
                for ratio in dict.fromkeys(y * atoms.inverse(x) for total, x in own for y in factors[total]):
                    if ratio != ONE and (bound.constraint.relation == "==" or signs.sign(ratio)):
                        found[self._times(bound, bound, ratio)] = None
            if not found:
                break
        return list(found)

    def _sums(self, bound: Bound) -> Iterator[tuple[Term, Poly]]:
        """Each sum that only parameters multiply, with those."""
        for m in (key for key in bound.constraint.form if isinstance(key, tuple)):
            for total in (x for x, e in m if e == 1 and (x.bound or self._groups.p in x.free)):
                if self._groups.p not in (factor := from_monomial(x for x in m if x[0] is not total)).free:
                    yield total, factor

    def _parts(self, form: Form) -> Iterator[tuple[Monomial, int]]:
        """The cofactor and the group of each entropy."""
        for key in form:
            if isinstance(key, int):
                yield (), key
                continue
            found = [(x, group) for x in key if (group := self._groups.of_entropy(x[0]))]
            if len(found) == 1 and found[0][0][1] == 1:
                yield tuple(x for x in key if x != found[0][0]), found[0][1]

    def _weights(self, cofactors: Sequence[Monomial], bounds: Sequence[Bound]) -> list[Poly]:
        """The products of one or two numbers that are assumed or likely not to be negative."""
        present = list(dict.fromkeys(atom for m in cofactors for atom, _ in m))
        ranges = oracle.evident_bounds([logic.unreduced(poly(atom), ">") for atom in present])
        stated = [x.left for x in [*self._lemmas.pool.hypotheses, *ranges] if x.op in (">", ">=")]
        chances = [poly(x) for x in present if self._is_chance(x)]
        factors = [*(poly(x) for x in present if signs.atom_sign(x)), *stated, *(1 - x for x in chances)]
        factors += [x for bound in bounds for x in self._coefficients(bound.constraint.form)]
        factors = [x for x in dict.fromkeys(factors) if x.atoms and all(m in cofactors for m in x.terms)]
        pairs = (x * y for x, y in itertools.combinations_with_replacement(factors, 2))
        evident = [x for x in [*factors, *pairs] if all(m in cofactors for m in x.terms)]
        return list(dict.fromkeys(evident))[:MAX_WEIGHTS]

    def _is_chance(self, atom: Term) -> bool:
        event = self._groups.term_of(atom)
        return event is not None and all(x.op == "indicator" for x in event.atoms)

    def _coefficients(self, form: Form) -> Iterator[Poly]:
        """What multiplies an entropy, such as a variance, if it seems to keep one sign."""
        whole = Poly((m, c) for m, c in form.items() if not isinstance(m, int))
        rows = (whole.by_power(x).get(1) for x in whole.atoms if self._groups.of_entropy(x))
        for x in {x * (1 / abs(next(iter(x.terms.values())))) for x in rows if x and len(x.terms) > 1}:
            for y in (x, -x):
                if self._lemmas.root.remembered(y, partial(searching.seems_true, self._lemmas, y)):
                    yield y

    def _times(self, key: object, bound: Bound, weight: Poly) -> Bound:
        if (key, weight) not in self._made:
            total: dict[Hashable, fmpq] = {}
            for (x, c), (m, d) in itertools.product(bound.constraint.form.items(), weight.terms.items()):
                for y, e in self._product(x, m).items():
                    total[y] = total.get(y, fmpq(0)) + c * d * e
            form, relation = {x: c for x, c in total.items() if c}, bound.constraint.relation
            if relation == "==" or signs.sign(weight) == signs.POSITIVE:
                made = Bound(Constraint(form, relation), bound.establish, bound.multiplier * weight)
            else:
                made = Bound(Constraint(form, ">="), partial(self._establish, bound, weight))
            self._made[key, weight] = made
        return self._made[key, weight]

    def _product(self, key: Hashable, m: Monomial) -> Form:
        if (key, m) not in self._products:
            x = self._groups.entropy(key) if isinstance(key, int) else from_monomial(key)  # type: ignore[arg-type]
            self._products[key, m] = form_of(x * from_monomial(m), self._groups)
        return self._products[key, m]

    def _establish(self, bound: Bound, weight: Poly) -> Term | None:
        scope, search = self._lemmas.scope, partial(searching.afresh, self._lemmas)
        if not have(scope, logic.compare(weight, ">="), search):
            self._unsigned.add(weight)
            return None
        if (comparison := bound.establish()) is None:
            return None
        product = Product(bound.multiplier, [(weight, ">="), (comparison.left, comparison.op)])
        scope.add(rules.combine(scope, [product]))
        return logic.unreduced(product.value(), ">=")


def _divisors(m: Monomial) -> Iterator[Monomial]:
    for powers in itertools.product(*(range(min(e, 0), max(e, 0) + 1) for _, e in m)):
        yield tuple((atom, e) for (atom, _), e in zip(m, powers, strict=True) if e)
