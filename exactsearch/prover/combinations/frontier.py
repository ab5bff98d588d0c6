"""The search outwards from a goal's monomials, for steps whose totals add up to it.

Each step cancels a term, and leaves others to be cancelled in turn. A linear programme may borrow, at a
price, any term whose steps have not all been sought. The steps for those that it borrows are sought next.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import highspy
import numpy as np

from exactsearch.budget import spend
from exactsearch.kernel.normalize import signs, sums
from exactsearch.kernel.normalize.terms import ONE, Monomial, Poly, ProofError, Term, from_monomial
from exactsearch.prover.combinations.gaps import Gaps
from exactsearch.prover.combinations.monomials import Flat, flats, flattened
from exactsearch.prover.combinations.steps import Step, steps

MAX_INDICES = 5  # of a monomial's sums, all told
MAX_DEPTH = 7
GAPS_IN_A_STEP = (1, 3)  # at most, when a term is first borrowed and when it is again
LOANS_AT_A_TIME = 4
MAX_LAG = 3
PRICE_OF_A_STEP = 0.001
TOLERANCE = 1e-7


class Loan(NamedTuple):
    """A signed monomial's sum, times a `cell` from 0 to 1. Its steps have been sought so many `times`."""

    flat: Flat
    cell: Poly
    depth: int
    times: int = 0

    @property
    def level(self) -> int:
        return self.depth + 2 * self.times

    @property
    def price(self) -> float:
        return 1.5**self.level


class Frontier:
    def __init__(self, gaps: Gaps, goal: Poly) -> None:
        self._gaps, self._goal = gaps, goal
        self._solver = highspy.Highs()
        for option, value in (("output_flag", False), ("threads", 1), ("presolve", "off")):
            self._solver.setOptionValue(option, value)
        self._rows: dict[Monomial, int] = {}
        self._steps: dict[int, tuple[Poly, Step]] = {}  # by their columns, with their totals
        self._loans: dict[int, Loan] = {}  # those that are still open
        self._places: dict[Poly, int] = {}  # of the steps, by their totals
        self._lent: set[Poly] = set()
        self._terms: set[tuple[frozenset[Term], Poly]] = set()  # of the steps, which are dear to sum
        self._indices = max((len(flat.variables) for flat in flats(goal)), default=0)
        self._lend_monomials(goal, 0)

    def solution(self) -> dict[Poly, Step] | None:
        """Steps, by their totals, of which some multiples seem to add up to the goal."""
        while True:
            used = self._solve()
            due = self._cheapest() if used is None else [place for place in used if place in self._loans]
            if not due:
                return None if used is None else dict(self._steps[place] for place in used)
            for place in dict.fromkeys([*due, *self._overdue(due)]):
                self._repay(place)

    def _overdue(self, due: Sequence[int]) -> list[int]:
        """A positive term is never borrowed, and yet may have a use. So no loan may lag far behind."""
        least = min(self._loans[place].level for place in due)
        return [place for place, loan in self._loans.items() if loan.level <= least - MAX_LAG]

    def _cheapest(self) -> list[int]:
        least = min((loan.price for loan in self._loans.values()), default=0)
        return [place for place, loan in self._loans.items() if loan.price == least][:LOANS_AT_A_TIME]

    def withdraw(self, total: Poly) -> None:
        """A step could not be proved."""
        self._solver.changeColBounds(self._places[total], 0, 0)

    def _solve(self) -> list[int] | None:
        spend(100 + len(self._steps) // 2)
        self._solver.run()
        if self._solver.getModelStatus() != highspy.HighsModelStatus.kOptimal:
            return None
        return [j for j, x in enumerate(self._solver.getSolution().col_value) if x > TOLERANCE]

    def _add(self, total: Poly, price: float) -> int:
        for m in total.terms:
            if m not in self._rows:
                self._rows[m], wanted = len(self._rows), float(self._goal.terms.get(m, 0))
                self._solver.addRow(wanted, wanted, 0, np.zeros(0, int), np.zeros(0))
        rows, values = np.array([self._rows[m] for m in total.terms]), list(map(float, total.terms.values()))
        self._solver.addCol(price, 0, highspy.kHighsInf, len(rows), rows, np.array(values))
        return int(self._solver.getNumCol()) - 1

    def _lend_monomials(self, p: Poly, depth: int) -> None:
        for m, c in p.terms.items():
            total = from_monomial(m, 1 if c > 0 else -1)
            if total not in self._lent and sum(len(x.bound) * e for x, e in m) <= MAX_INDICES:
                flat = flattened(total)
                growth = max(len(flat.variables) - self._indices, 0)  # as when a recurrence is unrolled
                self._lend(total, Loan(flat, ONE, depth + 2 * growth))

    def _lend(self, total: Poly, loan: Loan) -> None:
        if total.terms and total not in self._lent:
            self._lent.add(total)
            if signs.sign(loan.flat.term):
                self._take(total, Step(loan.flat.variables, loan.flat.term * loan.cell), None)
            if loan.depth <= MAX_DEPTH:
                self._loans[self._add(total, loan.price)] = loan

    def _take(self, total: Poly, step: Step, depth: int | None) -> None:
        if total.terms and total not in self._places:
            place = self._places[total] = self._add(total, PRICE_OF_A_STEP * (1 + len(step.gaps)))
            self._steps[place] = total, step
            if depth is not None:
                self._lend_monomials(-total, depth)

    def _repay(self, place: int) -> None:
        loan = self._loans.pop(place)
        for step in self._steps_for(loan):
            with suppress(ProofError):
                if (key := (frozenset(step.variables), step.term)) not in self._terms:
                    self._terms.add(key)
                    self._take(sums.summation(step.variables, step.term), step, loan.depth + 1)
        again = loan._replace(times=loan.times + 1)
        if again.times < len(GAPS_IN_A_STEP):
            self._loans[place] = again
            self._solver.changeColCost(place, again.price)
            return
        self._solver.changeColBounds(place, 0, 0)
        variables, term = loan.flat
        for test in self._gaps.cells_for(loan.flat) if loan.cell == ONE else ():
            self._lend_monomials(sums.summation(variables, term * test), loan.depth + 1)
            self._lend(
                sums.summation(variables, term * (1 - test)), Loan(loan.flat, 1 - test, loan.depth + 1)
            )

    def _steps_for(self, loan: Loan) -> Iterator[Step]:
        needed = loan.cell.free.intersection(loan.flat.variables)
        with suppress(ProofError):
            for step in steps(self._gaps, loan.flat, GAPS_IN_A_STEP[loan.times]):
                if needed.issubset(step.variables):
                    yield step._replace(weight=step.weight * loan.cell)
