"""Points at which a goal's hypotheses hold, many of them at an edge, where inequalities are tight."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np

from exactsearch.kernel.normalize import logic, sets, signs
from exactsearch.kernel.normalize.terms import ZERO, Poly, ProofError, Term, from_monomial, make, poly
from exactsearch.notation.tree import BOOL
from exactsearch.prover.guide.floats import Array, Floats, Unguided, as_codes
from exactsearch.prover.pool import Guess, View, parts, subterms
from exactsearch.prover.terms_of_sums import vanishing_sum

DRAWN = 900  # points
KEPT = 240
FEWEST = 6  # a hypothesis that fewer points meet is left out
WIDE = 8  # of an interval
MAX_CODES = 16  # those of the pairs
ITERATIONS = 40  # towards a fixed point
SHORTFALL = 0.01  # as a share of a number's terms

_SCALES, _FAR_SCALES = [0.3, 1, 1, 2, 4, 12], [0.02, 60, 500]  # of a number with no bound
_GRID = [0.0, *(side * 3.0**e for side in (1, -1) for e in range(-10, 8))]
_RATIOS = [3 ** (side / 2**e) for e in range(1, 6) for side in (1, -1)]


class Samples:
    """`unmet` are the hypotheses that were left out. The negation of a true goal is one."""

    def __init__(self, floats: Floats, unmet: Sequence[Term] = ()) -> None:
        self.floats, self.unmet = floats, list(unmet)

    def values(self, p: Poly) -> Array:
        """All nan, if they cannot be computed."""
        try:
            with np.errstate(all="ignore"):
                return self.floats.number(p)
        except (Unguided, ProofError):
            return np.full(self.floats.count, np.nan)

    def supposing(self, atom: Term, value: Array) -> Samples:
        return Samples(self.floats.supposing(atom, value))

    def supports(self, p: Poly, relation: str = ">=") -> bool:
        """Whether `p relation 0` wherever p can be computed, which must be at a fair share of the points."""
        values = self.values(p)
        finite = values[np.isfinite(values)]
        if 3 * len(finite) < len(values):
            return False
        return bool((finite == 0).all() if relation == "==" else (finite >= 0).all())

    def side(self, p: Poly) -> int:
        """1 or -1 if p seems to keep that sign, and otherwise 0."""
        return next((side for side in (1, -1) if self.supports(p * side)), 0)

    def refutes_guess(self, guess: Guess) -> bool:
        """Whether its term, or one of its premises, fails at some point."""
        if not guess.variables:
            return any(self.share(premise) not in (None, 1) for premise in guess.premises)
        try:
            values = self.over(guess.variables).values(guess.term)
        except (Unguided, ProofError):
            return False
        return bool((np.abs(values) > 0).any() if guess.relation == "==" else (values < 0).any())

    def share(self, formula: Term) -> float | None:
        """Of the points, those that meet a formula."""
        truth = _truth(self.floats, formula)
        return None if truth is None else float(truth.mean())

    def is_attainable(self, p: Poly, v: Term, condition: Term) -> bool:
        """Whether, at nearly each point, some value of a new real variable meets a condition and makes p not
        negative. Its greatest value is sought on a grid that closes in, so p may fall a little short.
        """
        allowed, count = logic.both(condition, _in_its_domain(v)), self.floats.count

        def margin(value: Array) -> Array:
            floats = Floats({**self.floats.values, v: value}, count)
            size = sum(np.abs(floats.number(from_monomial(m, c))) for m, c in p.terms.items())
            share = floats.number(p) / np.maximum(size, 1e-300)
            return np.where(floats.of(allowed) & np.isfinite(share), share, -np.inf)

        best, where = np.full(count, -np.inf), np.zeros(count)
        with np.errstate(all="ignore"):
            for value in _GRID:
                here = margin(np.full(count, value))
                best, where = np.maximum(best, here), np.where(here > best, value, where)
            for ratio in _RATIOS:
                here = margin(where * ratio)
                best, where = np.maximum(best, here), np.where(here > best, where * ratio, where)
        return bool((best[np.isfinite(best)] < -SHORTFALL).sum() <= count / 20)

    def over(self, variables: Sequence[Term], guard: Term = logic.TRUE) -> Samples:
        """The same points, each twice, with values for more variables. Raises `Unguided`."""
        doubled = {v: np.concatenate([array, array], axis=-1) for v, array in self.floats.values.items()}
        drawing = _Drawing(doubled, 2 * self.floats.count, 3)
        with np.errstate(all="ignore"):
            for v in variables:
                drawing.draw(v)
            if not drawing.require(guard):
                raise Unguided
        return Samples(drawing.floats)


def sampled(variables: Sequence[Term], hypotheses: Sequence[Term], times: int = 1) -> Samples | None:
    """The variables come in the order of their declarations. The same question always has the same answer.

    There are so many `times` the usual number of points. If there are more, some have very large numbers.
    """
    largest = _largest_size(variables, hypotheses)
    drawing = _Drawing({}, DRAWN * times, largest, _extents(variables, hypotheses))
    drawing.scales = _SCALES if times == 1 else _SCALES * 2 + _FAR_SCALES
    try:
        with np.errstate(all="ignore"):
            for v in variables:
                drawing.draw(v)
            unmet = [formula for formula in hypotheses if not drawing.meet(formula)]
    except (Unguided, ProofError):
        return None
    drawing.keep(np.arange(drawing.count) < KEPT * times)
    return Samples(drawing.floats, unmet)


def _truth(floats: Floats, formula: Term) -> Array | None:
    try:
        with np.errstate(all="ignore"):
            return floats.of(formula)
    except (Unguided, ProofError):
        return None


def _domains(variables: Sequence[Term], formulas: Sequence[Term]) -> list[Term]:
    bound = [v for formula in formulas for x in subterms(formula) for v in x.bound]
    return [v.domain for v in (*variables, *bound)]


def _extents(variables: Sequence[Term], formulas: Sequence[Term]) -> set[Term]:
    """The variables on which the size of a vector or of a set depends."""
    shaped = [where for where in _domains(variables, formulas) if where.op not in ("range", "interval")]
    return {v for where in shaped for v in where.free}


def _largest_size(variables: Sequence[Term], formulas: Sequence[Term]) -> int:
    kinds = {x.op for where in _domains(variables, formulas) for x in subterms(where)}
    if kinds & {"tuples", "families"}:
        return 3
    return 4 if kinds & {"subsets", "choose"} else 6


class _Drawing:
    """Points that are being drawn, mended and sifted. The `extents` stay at most `largest` if they can."""

    def __init__(
        self, values: dict[Term, Array], count: int, largest: int, extents: Iterable[Term] = ()
    ) -> None:
        self.values, self.count, self.largest, self.extents = values, count, largest, set(extents)
        self.random = np.random.default_rng(len(values))
        self.floats = Floats(values, count)
        self.scales = _SCALES
        self.met: list[Term] = []

    def keep(self, chosen: Array) -> None:
        self._use({v: array[..., chosen] for v, array in self.values.items()}, int(chosen.sum()))

    def _use(self, values: dict[Term, Array], count: int) -> None:
        self.values, self.count, self.floats = values, count, Floats(values, count)

    def _chance(self, p: float, shape: tuple[int, ...] = ()) -> Array:
        chosen: Array = self.random.random((*shape, self.count)) < p
        return chosen

    def draw(self, v: Term) -> None:
        where = v.domain
        if where.op == "algorithms":
            raise Unguided
        if where.op in ("families", "cup_families"):
            whole = as_codes(self.floats.of(sets.domain("subsets", where.points)))
            chosen = self.random.integers(0, 2**50, self.count) if where.op == "families" else whole
            self.values[v] = (whole & chosen).astype(float)
            return
        if not self.require(sets.inhabited(where)):
            raise Unguided
        self.values[v] = (
            self._integer(v) if where.op == "interval" and v.type.kind == "int" else self._in(where)
        )

    def _integer(self, v: Term) -> Array:
        low = next(
            (self.floats.number(end) for side, end, _ in signs.finite_ends(v.domain) if side > 0), -3.0
        )
        if v in self.extents:
            return low + np.floor(self.random.random(self.count) * np.maximum(self.largest + 1 - low, 1))
        return low + np.floor(np.exp(self.random.random(self.count) * 3.6) - 1)

    def _in(self, where: Term, shape: tuple[int, ...] = ()) -> Array:
        """Members of a domain, with these axes in front."""
        if where.op == "interval":
            reals = self._reals(where, shape)
            return np.rint(reals) if where.type.member.kind == "int" else reals
        if where.op == "range":
            low, high = self.floats.number(where.low), self.floats.number(where.high)
            return low + np.floor(self.random.random((*shape, self.count)) * (high - low))
        if where.op in ("dist", "functions"):
            codes, present = self.floats.members(where.points)
            if codes[0].item() < 0:
                raise Unguided
            present = np.pad(present, ((int(codes[0].item()), 0), (0, 0)))
            if where.op == "dist":
                return self._distributions(present, shape)
            return self._in(where.codomain, (*shape, len(present)))
        if (
            shape and where.op in ("tuples", "subsets", "choose") and where.points.op == "range"
        ):  # at each outcome
            codes, present = self.floats.members(where)
            return self._one_of(codes, present, shape)
        if shape and where.type.member.kind != "int":
            raise Unguided
        codes, present = self._small_members(where) if shape else self.floats.members(where)
        return self._one_of(codes, present, shape)

    def _one_of(self, codes: Array, present: Array, shape: tuple[int, ...]) -> Array:
        scores = self.random.random((*shape, *present.shape)) * present
        member: Array = codes[scores.argmax(axis=len(shape)), 0]
        return member

    def _small_members(self, where: Term) -> tuple[Array, Array]:
        """Of a set of integers that is written out, such as the values of a bit."""
        v = sets.variable(sets.domain("range", poly(-self.largest), poly(self.largest + 1)))
        inner, present = self.floats.inside((v,))
        present = present & inner.of(sets.contains(where, poly(v)))
        if not present.any(axis=0).all():
            raise Unguided
        return inner.values[v], present

    def _shares(self, shape: tuple[int, ...]) -> Array:
        """Numbers from 0 to 1. At some points all of them are equal, or nearly so."""
        shares = self.random.random((*shape, self.count))
        shares = np.where(self._chance(0.2, shape), shares**4, shares)
        shares = np.where(self._chance(0.1, shape), 1 - shares**4, shares)
        shares = np.where(self._chance(0.1, shape), np.rint(4 * shares) / 4, shares)
        shares = np.where(self._chance(0.1), np.rint(shares), shares)
        if not shape:
            return shares
        spread = np.where(self._chance(0.25), 0.1 * self._chance(0.5), 1.0)
        return self._shares(()) * (1 - spread) + shares * spread

    def _reals(self, where: Term, shape: tuple[int, ...]) -> Array:
        ends = {side: (self.floats.number(end), has) for side, end, has in signs.finite_ends(where)}
        shares = self._shares(shape)
        if 1 in ends and not ends[1][1]:
            shares = np.maximum(shares, 0.003)
        if -1 in ends and not ends[-1][1]:
            shares = np.minimum(shares, 0.997) if 1 in ends else np.maximum(shares, 0.003)
        if len(ends) == 2:
            width = ends[-1][0] - ends[1][0]
            if shape and np.max(width) > WIDE:  # the hypotheses may hold only where the numbers are small
                width = np.where(self._chance(0.5) & (ends[1][0] >= 0), np.minimum(width, 2), width)
            return ends[1][0] + shares * width
        scale = self.random.choice(self.scales, self.count)
        for side, (end, _) in ends.items():
            return end + side * scale * shares
        return scale * (2 * shares - 1)

    def _distributions(self, present: Array, shape: tuple[int, ...]) -> Array:
        weights = self._shares((*shape, len(present))) * present
        weights = np.where(weights.sum(axis=-2, keepdims=True) > 0, weights, present)
        table: Array = weights / weights.sum(axis=-2, keepdims=True)
        for v, other in self.values.items():  # divergences are tight where two distributions are close
            if v.domain.op == "dist" and other.shape == present.shape:
                fits = np.isclose((other * present).sum(axis=0), 1)
                spread = np.where(self._chance(0.2) & fits, 0.1 * self._chance(0.7), 1.0)
                table = other * (1 - spread) + table * spread
        return table

    def require(self, formula: Term) -> bool:
        """Keep the points that meet a formula, if there are enough."""
        truth = _truth(self.floats, formula)
        if truth is None or truth.sum() < FEWEST:
            return False
        if not truth.all():
            self.keep(truth)
        return True

    def meet(self, formula: Term) -> bool:
        """As `require`, after moving points onto the formula's boundary where that spoils nothing."""
        before, count = self.values, self.count
        try:
            self._mend(formula)
        except (Unguided, ProofError):
            self._use(before, count)
        if self.values is not before:
            still = _truth(self.floats, logic.both(*self.met, *map(_in_its_domain, self.values)))
            still = np.full(count, False) if still is None else still
            self._use({v: np.where(still, self.values[v], before[v]) for v in before}, count)
        if not self.require(formula):
            self._use(before, count)
            return False
        self.met.append(formula)
        return True

    def _mend(self, formula: Term) -> None:
        if (zero := vanishing_sum(formula)) is not None and self._confine(zero):
            return
        if formula.op != "all":
            before = self.values
            self._solve(formula)
            if formula.op == "==" and self.values is before:
                self._shift(formula.left)
            return
        if not self._iterate(formula):
            self._solve_each(formula, np.full(self.count, True))

    def _solve_each(self, formula: Term, applies: Array) -> None:
        if formula.op != "all":
            self._solve(formula, applies)
            return
        (v,) = formula.bound
        codes, present = self.floats.members(v.domain)
        for code, is_member in zip(
            codes[: MAX_CODES if v.domain.op == "tuples" else self.largest + 2], present, strict=False
        ):
            self._use({**self.values, v: np.full(self.count, code.item())}, self.count)
            self._solve_each(formula.condition, applies & is_member)
        self._use({w: array for w, array in self.values.items() if w is not v}, self.count)

    def _iterate(self, formula: Term) -> bool:
        """Solve equations that give each entry of a vector from them all, as for a stationary law."""
        (i,), equation = formula.bound, formula.condition
        if equation.op != "==" or i.domain.op != "range":
            return False
        summed = {v for atom in equation.left.atoms if atom.bound for v in atom.free}
        own = (x for x in equation.left.atoms if x.op == "entry" and x.position == sets.value_of(i))
        entry = next((x for x in own if x.vector in summed and x.vector in self.values), None)
        slope = None if entry is None else equation.left.by_power(entry)[1].constant
        if entry is None or not slope:
            return False
        for _ in range(ITERATIONS):
            inner, present = self.floats.inside((i,))
            table = self.values[entry.vector].copy()
            table[as_codes(inner.values[i]).ravel()] -= present * inner.number(equation.left) / float(slope)
            self._use({**self.values, entry.vector: table}, self.count)
        return True

    def _confine(self, zero: View) -> bool:
        """Take a law's mass from the points at which a term is not 0, as off an event that is sure."""
        i = zero.variable
        for law in (x.vector for x in zero.body.atoms if x.op == "entry" and x.position == sets.value_of(i)):
            if law in self.values and law.domain.op == "dist" and law.domain.points is i.domain:
                inner, _ = self.floats.inside((i,))
                kept = self.values[law].copy()
                kept[as_codes(inner.values[i]).ravel()] *= inner.number(zero.body) == 0
                total = kept.sum(axis=0)
                self._use(
                    {**self.values, law: np.where(total > 0, kept / total, self.values[law])}, self.count
                )
                return True
        return False

    def _solve(self, clause: Term, applies: Array | bool = True) -> None:
        """Make a comparison of the clause an equation, where the clause fails and at some other points."""
        for literal in logic.members("or", clause):
            if literal.op not in (">=", "==") or (unknown := self._unknown(literal.left)) is None:
                continue
            rows = literal.left.by_power(unknown)
            slope = self.floats.number(rows[1])
            solution = -self.floats.number(rows.get(0, ZERO)) / slope
            if unknown.type.kind == "int":
                solution = np.where(slope > 0, np.ceil(solution), np.floor(solution))
            moved = applies & (np.abs(solution) < 80) & (~self.floats.of(clause) | self._chance(0.3))
            if unknown.op == "var":
                self._use(
                    {**self.values, unknown: np.where(moved, solution, self.values[unknown])}, self.count
                )
            else:
                table = self.values[unknown.vector].copy()
                place = np.clip(as_codes(self.floats.of(unknown.position)), 0, len(table) - 1)
                table[place[moved], moved] = solution[moved]
                self._use({**self.values, unknown.vector: table}, self.count)
            return

    def _shift(self, zero: Poly) -> None:
        """Give a vector the mean that an equation asks for, by adding one number to all its entries."""
        vectors = [v for v in self.values if v in zero.free and v.domain.op == "functions"]
        for v in [v for v in vectors if v.domain.codomain.op == "interval" and v.type.member.kind == "real"][
            -1:
        ]:
            here = self.floats.number(zero)
            slope = Floats({**self.values, v: self.values[v] + 1}, self.count).number(zero) - here
            step = np.where(np.abs(slope) > 1e-6, -here / slope, 0.0)
            self._use({**self.values, v: self.values[v] + np.nan_to_num(step)}, self.count)

    def _unknown(self, p: Poly) -> Term | None:
        """A variable, or an entry of a vector of free numbers, in which p is linear and that stands alone."""
        order, options = list(self.values), []
        for atom in p.atoms:
            root = atom.vector if atom.op == "entry" else atom
            is_free = root.op == "var" and root.domain.op in ("interval", "functions")
            others = [other for other in p.atoms if other is not atom and other.op != "entry"]
            is_alone = not any(
                root in other.free and (other.bound or atom in parts(other)) for other in others
            )
            is_extent = any(root in v.free for v in order if v is not root and v.domain.op != "interval")
            if is_free and is_alone and not is_extent and set(p.by_power(atom)) <= {0, 1}:
                position = float(self.floats.of(atom.position).mean()) if atom.op == "entry" else 0.0
                options.append(((atom.op == "entry", order.index(root), position), atom))
        return max(options, key=lambda option: option[0])[1] if options else None


def _in_its_domain(v: Term) -> Term:
    """As a formula that the kernel has not seen through."""
    where = v.domain
    if where.op == "interval":
        return _between_ends(poly(v), where)
    if where.op == "functions" and where.codomain.op == "interval" and where.points.op in sets.FINITE:
        i = sets.variable(where.points)
        return logic.every([i], _between_ends(sets.entry(v, sets.value_of(i)), where.codomain))
    return logic.TRUE


def _between_ends(x: Poly, interval: Term) -> Term:
    ends = signs.finite_ends(interval)
    tests = [logic.unreduced((x - end) * side, ">=" if has else ">") for side, end, has in ends]
    return make("and", *tests, type=BOOL)
