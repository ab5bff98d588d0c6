"""From one side of a comparison to the other, by one known comparison at a time."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from exactsearch.export.forward.knowledge import Knowledge
from exactsearch.kernel.normalize.signs import POSITIVE
from exactsearch.kernel.normalize.terms import Poly, Term, from_monomial, rank

MAX_TRIES = 150
MAX_COMPARED = 6  # the chains of which the simplest is taken
PIVOTS = 4


class Link(NamedTuple):
    """`multiplier` times the left side of a known comparison, which compares with 0 by `relation`."""

    known: Term
    multiplier: Poly
    relation: str

    @property
    def amount(self) -> Poly:
        return self.multiplier * self.known.left


class Chain(NamedTuple):
    """The gap is the sum of the links' amounts and the `rest`, whose relation to 0 is plain."""

    links: tuple[Link, ...]
    rest: Poly


def relation_of(p: Poly, knowledge: Knowledge) -> str | None:
    """How p plainly compares with 0, if it is not below."""
    level = knowledge.sign(p)
    if not level:
        return None
    return ">" if level == POSITIVE else "==" if knowledge.sign(-p) else ">="


def _intricacy(chain: Chain, gap: Poly) -> int:
    """A multiplier that divides by something new makes every later line longer, and so does leaving the
    deepest atom to the end.
    """
    multipliers = [link.multiplier for link in chain.links]
    new = [atom for x in multipliers for atom in x.atoms if atom.op == "inverse" and atom not in gap.atoms]
    divisors = sum(e < 0 for x in multipliers for m in x.terms for _, e in m)
    is_left_over = bool(gap.atoms) and max(gap.atoms, key=rank) in chain.rest.atoms
    size = sum(2 + len(x.terms) for x in multipliers) + divisors + 3 * len(chain.rest.terms)
    return size + 10 * len(new) + 15 * is_left_over


class ChainSearch:
    """`plain` is what the reader sees unaided. A multiplier's sign may also come from the comparisons."""

    def __init__(self, known: Sequence[Term], plain: Knowledge) -> None:
        self.known, self.plain, self.informed = known, plain, plain.assuming(*known)
        self._seen: set[Poly] = set()

    def find(self, gap: Poly, relation: str) -> Chain | None:
        """A chain that shows `gap relation 0`."""
        usable = [formula for formula in self.known if formula.op == "==" or relation != "=="]
        chains = islice(self._extended((), gap, relation, usable), MAX_COMPARED)
        return min(chains, key=lambda chain: _intricacy(chain, gap), default=None)

    def _extended(
        self, links: tuple[Link, ...], gap: Poly, wanted: str, unused: list[Term]
    ) -> Iterator[Chain]:
        gap = self.informed.simplified(gap)
        if gap in self._seen and gap.terms:
            return
        self._seen.add(gap)
        if last := relation_of(gap, self.plain):
            relations = {last, *(link.relation for link in links)}
            if wanted == ">=" or (">" in relations if wanted == ">" else relations == {"=="}):
                yield Chain(links, gap)
                if not gap.terms or not links:
                    return
        for formula in unused:
            for link in self._links(gap, formula):
                if len(self._seen) > MAX_TRIES:
                    return
                others = [other for other in unused if other is not formula]
                yield from self._extended((*links, link), gap - link.amount, wanted, others)

    def _links(self, gap: Poly, known: Term) -> Iterator[Link]:
        for multiplier in dict.fromkeys(self._multipliers(gap, known.left)):
            if known.op == "==":
                yield Link(known, multiplier, "==")
            elif level := self.informed.sign(multiplier):
                yield Link(known, multiplier, known.op if level == POSITIVE else ">=")

    def _multipliers(self, gap: Poly, side: Poly) -> Iterator[Poly]:
        """Those that take one of the side's deepest atoms out of the gap, or one term with that atom."""
        deepest = sorted(side.atoms, key=rank, reverse=True)[:PIVOTS]
        for atom in (atom for atom in deepest if atom in gap.atoms):
            rows = side.by_power(atom)
            power = max(rows, key=abs)
            wanted = gap.by_power(atom).get(power)
            if wanted is None:
                continue
            pairs = [(wanted, rows[power])]
            if len(wanted.terms) > 1 and len(rows[power].terms) == 1:
                pairs += [(from_monomial(m, c), rows[power]) for m, c in wanted.terms.items()]
            for above, below in pairs:
                divisor = self.informed.quotient(below)
                if not divisor.constant:
                    continue
                ratio = self.informed.quotient(above).over(divisor)
                if all(e > 0 or self.informed.is_nonzero(base) for base, e in ratio.powers.items()):
                    yield ratio.value()
