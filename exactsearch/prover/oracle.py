"""Z3 as a guide. It says which formulas are worth combining; nothing that it says is trusted."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache, lru_cache
from time import process_time
from typing import Any

import z3
from flint import fmpq

from exactsearch.budget import Budget, check_time, current
from exactsearch.kernel.normalize import logic, signs
from exactsearch.kernel.normalize.terms import Poly, Term, poly

# Z3's own count of work, which does not depend on the machine. Where it loses count, it is stopped after so
# much of the processor's time, however busy the machine is.
EFFORT = 150_000
SECONDS = 0.6


@dataclass(frozen=True)
class Advice:
    """`core` is a contradictory part of the formulas, if Z3 found one."""

    core: list[Term] | None = None
    consistent: bool = False
    fractional: list[tuple[Term, Fraction]] = field(default_factory=list)


def raw(p: Poly, relation: str) -> Term:
    """A comparison that stays one even if it is evident."""
    return logic.unreduced(p.content(signs.is_positive)[2], relation)


def leaves(formula: Term) -> list[Term]:
    """The parts of a formula that are not conjunctions or disjunctions."""
    if "leaves" not in formula.memo:
        parts = (
            [x for part in formula.args for x in leaves(part)] if formula.op in ("and", "or") else [formula]
        )
        formula.memo["leaves"] = list(dict.fromkeys(parts))
    known: list[Term] = formula.memo["leaves"]
    return known


def unknowns(formulas: Iterable[Term]) -> list[Term]:
    compared = (x for formula in formulas for x in leaves(formula) if x.op in logic.RELATIONS)
    return list(dict.fromkeys(atom for x in compared for atom in x.left.atoms))


def evident_bounds(formulas: Sequence[Term]) -> list[Term]:
    """The bounds of the formulas' atoms that the kernel takes as evident, other than their signs."""
    evident: list[Term] = []
    atoms = unknowns(formulas)
    for atom in atoms:
        if "evident" not in atom.memo:
            gaps = [((poly(atom) - b.value) * b.side, b) for b in signs.bounds(atom)]
            pairs = [(gap, ">" if b.strict else ">=") for gap, b in gaps if b.value.terms or b.side < 0]
            atom.memo["evident"] = [raw(*pair) for pair in pairs if logic.compare(*pair) is logic.TRUE]
        evident += atom.memo["evident"]
        atoms += [a for a in unknowns(atom.memo["evident"]) if a not in atoms]
    return evident


def _name(x: Term) -> str:
    return f"x{x.key[:16]}"


def _number(c: fmpq) -> str:
    size = f"(/ {abs(c.numerator)} {c.denominator})" if c.denominator > 1 else f"{abs(c.numerator)}.0"
    return size if c > 0 else f"(- {size})"


def _polynomial(p: Poly) -> str:
    terms = []
    for m, c in sorted(p.terms.items(), key=lambda item: [(a.key, e) for a, e in item[0]]):
        factors = [_number(c), *(_name(a) for a, e in m for _ in range(e))]
        terms.append(f"(* {' '.join(factors)})" if m else factors[0])
    return f"(+ 0.0 {' '.join(terms)})"


def _proposition(x: Term) -> tuple[str, bool]:
    """The Boolean variable for a formula that is not arithmetic, and whether it is negated."""
    negated = x.op in ("not", "any")
    return "p" + (logic.negate(x) if negated else x).key[:16], negated


def _formula(x: Term) -> str:
    if "smt" not in x.memo:
        if x.op in ("and", "or"):
            text = f"({x.op} {' '.join(map(_formula, x.args))})" if x.args else str(x.op == "and").lower()
        elif x.op == "!=" and signs.is_whole(x.left):
            text = _formula(logic.either(logic.compare(x.left, ">"), logic.compare(-x.left, ">")))
        elif x.op in logic.RELATIONS:
            text = f"({ {'==': '=', '!=': 'distinct'}.get(x.op, x.op) } {_polynomial(x.left)} 0.0)"
        else:
            name, negated = _proposition(x)
            text = f"(not {name})" if negated else name
        x.memo["smt"] = text
    return str(x.memo["smt"])


def _script(formulas: Sequence[Term], integers: bool) -> str:
    lines = []
    for atom in sorted(unknowns(formulas), key=lambda a: (a.depth, a.key)):
        name = _name(atom)
        if integers and signs.is_whole_atom(atom):
            lines.append(f"(declare-const i{name} Int)(define-fun {name} () Real (to_real i{name}))")
        else:
            lines.append(f"(declare-const {name} Real)")
        if level := signs.atom_sign(atom):
            lines.append(f"(assert ({'>' if level == signs.POSITIVE else '>='} {name} 0.0))")
    others = {_proposition(x)[0] for f in formulas for x in leaves(f) if x.op not in logic.RELATIONS}
    lines += [f"(declare-const {name} Bool)" for name in sorted(others)]
    lines += [f"(declare-const a{i} Bool)(assert (=> a{i} {_formula(f)}))" for i, f in enumerate(formulas)]
    return "\n".join(lines)


def _solver(complete: bool, seconds: float) -> Any:
    """Cylindrical decomposition is the faster on these problems; linearisation also knows integers."""
    if complete:
        solver = _decomposition().solver()
        solver.set(unsat_core=True)
    else:
        solver = z3.SimpleSolver()
        solver.set("arith.nl.grobner", False, "arith.nl.horner", False)
    solver.set(rlimit=EFFORT, timeout=1 + int(1000 * seconds))
    return solver


@cache
def _decomposition() -> Any:
    return z3.Then("simplify", "tseitin-cnf", "nlsat")


def _checked(script: str, count: int, complete: bool) -> tuple[Any, Any]:
    """A solver and its answer. Z3 can only watch the clock, so a run that was kept waiting is repeated."""
    seconds = SECONDS
    while True:
        solver, clock, started = _solver(complete, min(seconds, current().left)), Budget(), process_time()
        solver.from_string(script)
        answer = solver.check(*map(_switch, range(count)))
        used = process_time() - started
        if answer == z3.unknown:
            check_time()
        if answer != z3.unknown or clock.elapsed < seconds or used > 0.8 * SECONDS or seconds > 8 * SECONDS:
            return solver, answer
        seconds *= 3


@lru_cache(maxsize=1 << 9)
def _ask(formulas: tuple[Term, ...], integers: bool, complete: bool, model: bool) -> Advice:
    solver, answer = _checked(_script(formulas, integers), len(formulas), complete)
    if answer == z3.unsat:
        chosen = {a.get_id() for a in solver.unsat_core()}
        return Advice([f for i, f in enumerate(formulas) if _switch(i).get_id() in chosen])
    if answer == z3.sat and model:
        return Advice(consistent=True, fractional=_fractional(solver.model(), unknowns(formulas)))
    return Advice(consistent=answer == z3.sat)


@cache
def _switch(i: int) -> Any:
    return z3.Bool(f"a{i}")


def ask(formulas: Sequence[Term], integers: bool = False, model: bool = False) -> Advice:
    """Can these all hold? Atoms are unknowns with their evident signs, and real unless `integers` is set."""
    distinct = tuple(dict.fromkeys(formulas))
    advice = Advice() if integers else _ask(distinct, False, True, model)
    return advice if advice.consistent or advice.core is not None else _ask(distinct, integers, False, model)


def ask_briefly(formulas: Sequence[Term]) -> Advice:
    """By cylindrical decomposition alone."""
    return _ask(tuple(dict.fromkeys(formulas)), False, True, False)


def exact_support(columns: Sequence[dict[int, fmpq]], free: Sequence[bool]) -> list[int] | None:
    """The columns that a solution needs, by an exact simplex method. Row 0 adds up to 1, the rest to 0."""
    rows: dict[int, list[str]] = {0: []}
    lines = []
    for j, column in enumerate(columns):
        lines.append(f"(declare-const w{j} Real)" + ("" if free[j] else f"(assert (>= w{j} 0.0))"))
        for i, c in column.items():
            rows.setdefault(i, []).append(f"(* {_number(c)} w{j})")
    lines += [f"(assert (= (+ 0.0 {' '.join(terms)}) {int(i == 0)}.0))" for i, terms in rows.items()]
    solver, answer = _checked("\n".join(lines), 0, False)
    if answer != z3.sat:
        return None
    model = solver.model()
    return [j for j in range(len(columns)) if model.eval(z3.Real(f"w{j}"), True).numerator_as_long()]


def _fractional(model: Any, atoms: Sequence[Term]) -> list[tuple[Term, Fraction]]:
    values = []
    for atom in filter(signs.is_whole_atom, atoms):
        value = model.eval(z3.Real(_name(atom)), model_completion=True)
        value = (value.approx(5) if z3.is_algebraic_value(value) else value).as_fraction()
        if value.denominator > 1:
            values.append((atom, value))
    return sorted(values, key=lambda item: abs(item[1]))


def smallest(core: Sequence[Term], integers: bool = False) -> list[Term]:
    """A contradictory part of a core from which no formula can quickly be seen to be needless."""
    kept = list(core)
    for formula in sorted(core, key=lambda f: -len(_formula(f))):
        if formula in kept and len(kept) > 1:
            smaller = _ask(tuple(f for f in kept if f is not formula), integers, not integers, False).core
            kept = kept if smaller is None else smaller
    return kept
