"""Asks Z3 whether a formula can hold."""

from __future__ import annotations

from fractions import Fraction
from typing import Any

from exactsearch.budget import Budget, current
from exactsearch.engines.circuit.instance import Answer, Instance
from exactsearch.engines.circuit.nodes import Formula, Node
from exactsearch.engines.solve.smtlib import Query
from exactsearch.exact import real
from exactsearch.exact.rational import rational, rational_text, simplest_between
from exactsearch.exact.real import Number

MEMORY_MB = 1200
# For making a model smaller: in all, and for one step, since showing that a step is impossible may be hard.
SHRINKING_SECONDS, STEP_SECONDS = 1.0, 0.1
# For trying a rational value in place of an irrational one.
PINNING_SECONDS = 0.3


def _solver(query: Query) -> Any:
    import z3

    z3.set_param("memory_max_size", MEMORY_MB)
    if query.logic == "QF_FD":
        solver = z3.SolverFor("QF_FD")
    else:
        solver = z3.SimpleSolver() if query.linear else z3.Solver()
    solver.from_string(query.text)
    return solver


def _check(solver: Any, budget: Budget) -> str:
    solver.set("timeout", max(1, int(min(1000 * budget.left, 2**31))))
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


def _least_model(solver: Any, query: Query, instance: Instance) -> Any:
    """A model whose sets have fewest members, and then the first ones, as far as there is time to find it."""
    import z3

    model, shrinking = solver.model(), current().part(SHRINKING_SECONDS)

    def is_set(bit: Any) -> bool:
        return bool(z3.is_true(model.eval(bit, model_completion=True)))

    def improves(condition: Any) -> bool:
        nonlocal model
        if shrinking.is_spent:
            return False
        solver.push()
        solver.add(condition)
        if found := _check(solver, shrinking.part(STEP_SECONDS)) == "sat":
            model = solver.model()
        solver.pop()
        return found

    for selection in instance.selections:
        bits = [z3.Bool(query.name(bit)) for bit in selection.bits]
        size = sum(map(is_set, bits))
        if selection.k is None and bits:
            while size > 0 and improves(z3.AtMost(*bits, size - 1)):
                size = sum(map(is_set, bits))
            solver.add(z3.AtMost(*bits, size))
        for bit in bits:
            chosen = size > 0 and (is_set(bit) or improves(bit))
            solver.add(bit if chosen else z3.Not(bit))
            size -= chosen
    return model


def _values(model: Any, query: Query, instance: Instance) -> dict[Node, Number]:
    """Z3 may give an irrational value where a rational will do, so each is first pinned to one nearby."""
    import z3

    variables = instance.variables
    constants = [z3.Real(query.name(x)) for x in variables]
    pins: list[Any] = []
    for constant in constants:
        value = model.eval(constant, model_completion=True)
        if not z3.is_algebraic_value(value):
            continue
        for digits in (2, 6, 15):
            near, slack = _fraction(value.approx(30)), Fraction(1, 10**digits)
            pin = constant == z3.RealVal(rational_text(simplest_between(near - slack, near + slack)))
            attempt = _solver(query)
            attempt.add(*pins, pin)
            if _check(attempt, current().part(PINNING_SECONDS)) == "sat":
                model = attempt.model()
                pins.append(pin)
                break
    values = (model.eval(constant, model_completion=True) for constant in constants)
    reals = {
        x: _formula_for(v) if z3.is_algebraic_value(v) else _fraction(v)
        for x, v in zip(variables, values, strict=True)
    }
    truths = (model.eval(z3.Bool(query.name(bit)), model_completion=True) for bit in instance.bits)
    return reals | {bit: z3.is_true(truth) for bit, truth in zip(instance.bits, truths, strict=True)}


def ask(instance: Instance, query: Query) -> Answer:
    import z3

    try:
        solver = _solver(query)
        outcome = _check(solver, current())
        if outcome == "unsat":
            return Answer(impossible=True, rests_on=("Z3",))
        if outcome == "sat":
            values = _values(_least_model(solver, query, instance), query, instance)
            return Answer(values=values, rests_on=("Z3",), exists=query.exact)
        return Answer(reason=f"Z3 gave no answer ({solver.reason_unknown()})")
    except z3.Z3Exception as error:
        return Answer(reason=f"Z3 failed ({error})")


def decide(instance: Instance, formula: Formula) -> Answer:
    return ask(instance, Query(instance, formula))
