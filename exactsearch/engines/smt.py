"""Asks Z3 whether a formula can hold."""

from __future__ import annotations

import time
from fractions import Fraction
from typing import Any

from exactsearch.engines.circuit import Formula, Node
from exactsearch.engines.instance import Answer, Instance
from exactsearch.engines.smtlib import Query
from exactsearch.exact import real
from exactsearch.exact.rational import rational, rational_text, simplest_between
from exactsearch.exact.real import Number

MEMORY_MB = 1200


def _solver(query: Query) -> Any:
    import z3

    z3.set_param("memory_max_size", MEMORY_MB)
    solver = z3.SimpleSolver() if query.linear else z3.Solver()
    solver.from_string(query.text)
    return solver


def _check(solver: Any, deadline: float) -> str:
    solver.set("timeout", max(1, min(int(1000 * (deadline - time.monotonic())), 2**31)))
    return str(solver.check())  # as text, because bool(z3.unknown) is True


def _fraction(value: Any) -> Fraction:
    return rational(value.as_string())


def _formula_for(value: Any) -> Number:
    """An algebraic number as a formula if it is a quadratic or a pure root, or else a rational near it."""
    near = _fraction(value.approx(30))
    c = [_fraction(coefficient) for coefficient in value.poly()]
    roots: list[Number] = []
    if len(c) == 3:
        roots = [
            real.divide(real.add(-c[1], real.multiply(s, real.sqrt(c[1] ** 2 - 4 * c[0] * c[2]))), 2 * c[2])
            for s in (1, -1)
        ]
    elif not any(c[1:-1]):
        roots = [real.multiply(s, real.power(abs(c[0] / c[-1]), Fraction(1, len(c) - 1))) for s in (1, -1)]
    return next(
        (x for x in roots if real.compare(real.absolute(real.subtract(x, near)), Fraction(1, 10**25)) < 0),
        near,
    )


def _model(solver: Any, query: Query, variables: list[Node], deadline: float) -> dict[Node, Number]:
    """Z3 may give an irrational value where a rational will do, so each is first pinned to one nearby."""
    import z3

    constants = [z3.Real(query.name(x)) for x in variables]
    model = solver.model()
    pins: list[Any] = []
    for constant in constants:
        value = model.eval(constant, model_completion=True)
        for digits in (2, 6, 15) if z3.is_algebraic_value(value) else ():
            near, slack = _fraction(value.approx(30)), Fraction(1, 10**digits)
            pin = constant == z3.RealVal(rational_text(simplest_between(near - slack, near + slack)))
            attempt = _solver(query)
            attempt.add(*pins, pin)
            if _check(attempt, min(deadline, time.monotonic() + 0.3)) == "sat":
                model = attempt.model()
                pins.append(pin)
                break
    values = (model.eval(constant, model_completion=True) for constant in constants)
    return {
        x: _formula_for(v) if z3.is_algebraic_value(v) else _fraction(v)
        for x, v in zip(variables, values, strict=True)
    }


def ask(instance: Instance, query: Query, deadline: float) -> Answer:
    import z3

    try:
        solver = _solver(query)
        outcome = _check(solver, deadline)
        if outcome == "unsat":
            return Answer(impossible=True, rests_on=("Z3",))
        if outcome == "sat":
            values = _model(solver, query, instance.variables, deadline)
            return Answer(values=values, rests_on=("Z3",), exists=query.exact)
        return Answer(reason=f"Z3 gave no answer ({solver.reason_unknown()})")
    except z3.Z3Exception as error:
        return Answer(reason=f"Z3 failed ({error})")


def decide(instance: Instance, formula: Formula, deadline: float) -> Answer:
    return ask(instance, Query(instance, formula), deadline)
