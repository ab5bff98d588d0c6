"""A goal in floats, held to the plain evaluator, and the optimum that is found on it."""

import math
from fractions import Fraction
from random import Random

import numpy as np
import pytest

from exactsearch.derivation import samples
from exactsearch.derivation.extremes.optimum import Optimizer
from exactsearch.derivation.extremes.problem import Problem
from exactsearch.errors import Undefined
from exactsearch.kernel.evaluate.evaluator import Evaluator, evaluate
from exactsearch.notation.reader import read_derivations


def derivation(lines):
    return read_derivations("derive goal\n" + lines.replace("; ", "\n"))[0]


def exact_height(goal, point):
    try:
        return float(evaluate(goal.expr, point)) if samples.admitted(goal, point) else math.nan
    except Undefined:
        return math.nan


@pytest.mark.parametrize(
    "lines",
    [
        "given P, Q in dist(3); maximize KL(P, Q) + TV(P, Q)",
        "given P in dist(4); assume min(P) > 0 or P[0] >= 1/2; maximize H(P)/P[1]",
        "given D in dist(2); given A in dists(2, 3); maximize MI(D, A)",
        "given P in dist(4); maximize sorted(P)[1] + count(p > 1/4 for p in P) + floor(3*P[0])",
        "given P in dist(4); maximize max(bias(P, t) for t in subsets(4, 2))",
        "given x in (0, 1]; given y in [-1, x); assume x != 2*y; maximize ln(x - y) + sqrt(y)",
        "given x in [0, 1]; given y in [1, 2]; maximize (x - x^2)^y",
        "given v in vectors(3, -1, 1); assume not all(x < 0 for x in v); maximize sum(x for x in v if x > 0)",
    ],
)
def test_heights_are_the_values_of_the_evaluator(lines):
    goal, chance = derivation(lines), Random(0)
    rows, wanted = [], []
    while len(rows) < 60:
        point = {}
        try:
            for given in goal.givens:
                point[given.name] = samples.draw(given, list(map(Evaluator(point), given.args)), chance)
        except IndexError:
            continue
        rows.append(np.concatenate([np.array(x, dtype=float).ravel() for x in point.values()]))
        wanted.append(exact_height(goal, point))
    heights = Optimizer(Problem(goal)).surface({}).heights(np.array(rows))
    assert np.isfinite(wanted).any()
    assert heights.tolist() == pytest.approx(wanted, nan_ok=True)


def test_a_point_outside_a_domain_has_no_height():
    surface = Optimizer(Problem(derivation("given x in (0, 1]; maximize x"))).surface({})
    assert np.isnan(surface.heights(np.array([[-1.0], [0], [1], [2]]))).tolist() == [True, True, False, True]


@pytest.mark.parametrize(
    ("lines", "best"),
    [
        ("given P in dist(7); assume P[0] >= 1/2 or P[1] >= 3/4; maximize H(P)", [6, 1, 1, 1, 1, 1, 1]),
        ("given P in dist(5); maximize H(P) + P[0] + 2*P[1]", [2, 4, 1, 1, 1]),
        ("given P in dist(4); assume sum(p^2 for p in P) <= 1/3; maximize P[0]", [3, 1, 1, 1]),
    ],
)
def test_an_optimum_is_sharp_enough_to_show_equal_masses(lines, best):
    problem = Problem(derivation(lines))
    optimum = Optimizer(problem).optimum(problem.choices({}))
    assert optimum.reals["P"].tolist() == pytest.approx(
        [float(Fraction(x, sum(best))) for x in best], abs=1e-6
    )
