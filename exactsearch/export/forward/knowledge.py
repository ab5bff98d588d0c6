"""What plainly follows from some formulas. A link of a chain is printed only if this confirms it.

It is sound and far from complete: it looks one known comparison deep, after factoring.
"""

from __future__ import annotations

from collections.abc import Iterable

from exactsearch.budget import spend
from exactsearch.export.forward.factoring import Factored, as_quotient, factored
from exactsearch.kernel.normalize import logic, sets, signs
from exactsearch.kernel.normalize.signs import NONNEGATIVE, POSITIVE, UNKNOWN
from exactsearch.kernel.normalize.substitution import opened, substitute
from exactsearch.kernel.normalize.terms import ZERO, Poly, Term, fraction, from_monomial, times
from exactsearch.kernel.proof.enclosure import constant_ends


class Knowledge:
    def __init__(self, formulas: Iterable[Term] = ()) -> None:
        self.known = {part: None for formula in formulas for part in logic.members("and", formula)}
        self._signs: dict[Poly, int] = {}
        self._is_settled = False

    def assuming(self, *formulas: Term) -> Knowledge:
        if all(part in self.known for formula in formulas for part in logic.members("and", formula)):
            return self
        return Knowledge([*self.known, *formulas])

    def about(self, v: Term) -> Knowledge:
        """With what holds for all members of a variable's domain said of that variable."""
        general = [f for f in self.known if f.op == "all" and f.bound[0].domain is v.domain]
        return self.assuming(*(substitute(f.condition, {f.bound[0]: sets.value_of(v)}) for f in general))

    def _settle(self) -> None:
        """Add the last case of each disjunction whose others are refuted."""
        if self._is_settled:
            return
        self._is_settled, size = True, 0
        while size < len(self.known):
            size = len(self.known)
            for clause in [f for f in self.known if f.op == "or"]:
                possible = [case for case in clause.args if not self._is_refuted(case)]
                if len(possible) == 1:
                    self.known |= dict.fromkeys(logic.members("and", possible[0]))
            self._signs.clear()

    def _is_refuted(self, formula: Term) -> bool:
        if formula.op == "and":
            return any(map(self._is_refuted, formula.args))
        contrary = logic.negate(formula)
        if contrary in self.known or contrary.op not in logic.RELATIONS:
            return all(part in self.known for part in logic.members("and", contrary))
        up, down = self._linear_sign(contrary.left), self._linear_sign(-contrary.left)
        return _meets(contrary.op, up, down)

    def holds(self, formula: Term) -> bool:
        spend(1)
        self._settle()
        if formula in self.known:
            return True
        match formula.op:
            case "and":
                return all(map(self.holds, formula.args))
            case "or":
                return any(map(self.holds, formula.args)) or any(
                    self.assuming(*(logic.negate(x) for x in formula.args if x is not case)).holds(case)
                    for case in formula.args
                )
            case "all":
                (v,), (body,) = opened(formula)
                return self.about(v).holds(body)
            case ">=" | ">":
                return _meets(formula.op, self.sign(formula.left), UNKNOWN)
            case "==":
                return _meets("==", self.sign(formula.left), self.sign(-formula.left))
            case "!=":
                return self.is_nonzero(formula.left) or all(map(self.is_nonzero, self._bases(formula.left)))
        return False

    def _bases(self, p: Poly) -> list[Poly]:
        quotient = self.quotient(p)
        return [*quotient.powers, from_monomial((), quotient.constant)]

    def is_nonzero(self, p: Poly) -> bool:
        self._settle()
        if logic.compare(p, "!=") in (logic.TRUE, *self.known):
            return True
        if POSITIVE in (self._linear_sign(p), self._linear_sign(-p)):
            return True
        powers = factored(p).powers
        return sum(map(abs, powers.values())) > 1 and all(map(self.is_nonzero, powers))

    def decided(self, p: Poly) -> Poly:
        """With 0 or 1 for each indicator whose condition is settled."""
        self._settle()
        for atom in (atom for atom in p.atoms if atom.op == "indicator"):
            rows = p.by_power(atom)
            if self._is_refuted(atom.condition):
                p = rows.get(0, ZERO)
            elif self._is_refuted(logic.negate(atom.condition)):
                p = rows.get(0, ZERO) + rows.get(1, ZERO)
        return p

    def simplified(self, p: Poly) -> Poly:
        """With `q/q` and `sqrt(q)^2` cancelled, if that is shorter."""
        p = self.decided(p)
        if not _has_quotient(p):
            return p
        return min(p, self.quotient(p).value(), key=lambda q: (len(q.terms), len(q.atoms)))

    def quotient(self, p: Poly) -> Factored:
        return as_quotient(self.decided(p), self.is_nonzero, lambda q: self._linear_sign(q) != UNKNOWN)

    def sign(self, p: Poly) -> int:
        """POSITIVE or NONNEGATIVE if that plainly follows, and otherwise UNKNOWN."""
        self._settle()
        level = self._linear_sign(p)
        if level == POSITIVE:
            return level
        quotient = self.quotient(p)
        level = max(level, self.sign_of_product(quotient))
        for known in [x for x in self.known if x.op in (">=", ">", "==") and not level]:
            if _has_quotient(p) or _has_quotient(known.left):
                level = max(level, self._sign_as_multiple(quotient, known))
        return level

    def _sign_as_multiple(self, p: Factored, known: Term) -> int:
        """The sign of p, if it is a known comparison in another form."""
        q = self.quotient(known.left)
        if not q.constant or not all(base in p.powers or self.is_nonzero(base) for base in q.powers):
            return UNKNOWN
        ratio = p.over(q)
        if known.op == "==":
            return (
                NONNEGATIVE if all(e > 0 or self.is_nonzero(b) for b, e in ratio.powers.items()) else UNKNOWN
            )
        return min(self.sign_of_product(ratio), POSITIVE if known.op == ">" else NONNEGATIVE)

    def sign_of_product(self, product: Factored) -> int:
        """If a sign is found, no divisor is 0."""
        self._settle()
        if not product.constant:
            return NONNEGATIVE
        is_positive, level = product.constant > 0, POSITIVE
        for base, exponent in product.powers.items():
            if not self.is_nonzero(base):
                if exponent < 0:
                    return UNKNOWN
                level = NONNEGATIVE
            if exponent % 2 == 1 and not self._linear_sign(base):
                if not self._linear_sign(-base):
                    return UNKNOWN
                is_positive = not is_positive
        return level if is_positive else UNKNOWN

    def _linear_sign(self, p: Poly) -> int:
        if p not in self._signs:
            level = signs.sign(p)
            if level != POSITIVE and not p.free and (ends := constant_ends(p)) and ends[0] > 0:
                level = POSITIVE
            for formula in self.known:
                if level != POSITIVE and formula.op in (">=", ">", "=="):
                    level = max(level, _sign_by(p, formula))
            if level == NONNEGATIVE and logic.compare(p, "!=") in self.known:
                level = POSITIVE
            self._signs[p] = level
        return self._signs[p]


def _has_quotient(p: Poly) -> bool:
    return any(atom.op in ("inverse", "sqrt") for atom in p.atoms)


def _meets(relation: str, up: int, down: int) -> bool:
    """Whether `p relation 0` follows from these signs of p and of -p."""
    match relation:
        case ">=":
            return up != UNKNOWN
        case ">":
            return up == POSITIVE
        case "==":
            return UNKNOWN not in (up, down)
    return POSITIVE in (up, down)


def _sign_by(p: Poly, known: Term) -> int:
    """The sign of p as a multiple of a known comparison, and something evident."""
    q, level = known.left, UNKNOWN
    if not set(q.atoms) & set(p.atoms):
        return UNKNOWN
    pivot = max(q.terms, key=lambda m: (max((atom.depth for atom, _ in m), default=0), m in p.terms))
    reciprocal = tuple((atom, -exponent) for atom, exponent in pivot)
    for m, c in p.terms.items():
        scale, ratio = fraction(c / q.terms[pivot]), times(m, reciprocal)
        if all(signs.is_positive(atom) for atom, _ in ratio) and (scale > 0 or known.op == "=="):
            rest = signs.sign(p - q * from_monomial(ratio, scale))
            level = max(level, POSITIVE if rest and known.op == ">" else rest)
    return level
