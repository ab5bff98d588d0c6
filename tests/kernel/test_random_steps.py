"""Whatever a step says, well typed or not, the kernel refuses it or adds only what is true."""

import random
from contextlib import suppress

import pytest

from exactsearch.budget import Budget
from exactsearch.errors import Undecided
from exactsearch.kernel.proof import ProofError, fact_names, rules
from exactsearch.kernel.proof.checker import inside_step
from exactsearch.kernel.proof.goals import plain_text
from exactsearch.kernel.proof.reading import StepReader
from exactsearch.kernel.proof.rules import fact
from exactsearch.kernel.proof.scope import Scope
from exactsearch.library.entries import UNIVERSE
from tests.support.expressions import HEADER, POINTS, expression
from tests.support.semantics import value
from tests.support.variables import VARIABLES

ODD = [
    "inf",
    "KL(D, E)",
    "{}",
    "[]",
    "X",
    "A",
    "True",
    "{True}",
    "tuples(n, k)",
    "{D, E}",
    "{X}",
    "{a, q}",
    "[s, t]",
]


def random_step(rng):
    def text(kind, *bound):
        if rng.random() < 0.08:
            return rng.choice(ODD)
        return expression(
            rng, kind if rng.random() < 0.9 else rng.choice("IRCSFP"), rng.choice([0, 0, 1, 2]), bound
        )

    def argument(given):
        if given.type.kind == "vector":
            names = ["i0", "i1"][: given.domain.rank]
            return [*names, rng.choice([text("R", *names), "D[i0]", "1/m", "q", "B[i0][0]"])]
        return text(
            {"int": "I", "set": "F" if given.type.member.kind == "set" else "S"}.get(given.type.kind, "R")
        )

    def of_fact():
        claim = fact(rng.choice(fact_names()))
        values = {given.name: argument(given) for given in claim.givens if given.name != UNIVERSE}
        show = plain_text(rng.choice(claim.shows).text)
        return {"rule": "fact", "claim": claim.name, "show": show, "arguments": values}

    others = [
        lambda: {"rule": "define", "term": text("R")},
        lambda: {"rule": "instance", "of": f"all({text('C', 'i0')} for i0 in {text('S')})", "at": text("I")},
        lambda: {"rule": "instance", "of": f"all({text('C', 'r0')} for r0 in {text('F')})", "at": text("S")},
        lambda: {"rule": "congruence", "variable": "j", "term": text("R"), "sides": [text("I"), text("R")]},
        lambda: {
            "rule": "bisect",
            "sides": [rng.choice("012"), rng.choice("123")],
            "variable": "z",
            "term": rng.choice(["exp(z) - 2*z", "ln(z) + 1/2", "1/z - 1/2", text("R", "z")]),
            "at": text("R"),
        },
        lambda: {
            "rule": "reindex",
            "over": [["i0", "range(n)"]],
            "condition": rng.choice(["True", text("C", "i0")]),
            "term": text("R", "i0"),
            "onto": [["i1", rng.choice(["range(n)", text("S")])]],
            "new_condition": rng.choice(["True", text("C", "i1")]),
            "old": [rng.choice(["i1", "n - 1 - i1", text("I", "i1")])],
            "new": [rng.choice(["i0", "n - 1 - i0", text("I", "i0")])],
        },
        lambda: {"rule": "have", "statement": text("C")},
        lambda: {
            "rule": "sum",
            "over": [["i0", text("S")]],
            "term": text("R", "i0"),
            "relation": ">",
        },
    ]
    return rng.choice([of_fact] * 5 + others)()


def check_step(seed):
    """Returns whether the kernel took the step."""
    rng, scope = random.Random(seed), Scope()
    step, scope.names = random_step(rng), dict(VARIABLES)
    try:
        with Budget(work=30_000), inside_step("the step"):
            fields = {name: item for name, item in step.items() if name != "rule"}
            record = StepReader(HEADER, {}).read(rules.RULES[step["rule"]], fields, scope.names)
            where = scope
            if isinstance(record, rules.ByContradiction):
                where = rules.suppose(scope, record.goal(), record.indices())
            scope.add(rules.infer(where, record))
    except ProofError:
        return False
    assert scope.contradiction is None, step
    for point in rng.sample(POINTS, 4):
        with suppress(Undecided):
            assert all(value(x, {VARIABLES[name]: y for name, y in point.items()}) for x in scope.known), (
                step,
                point,
            )
    return True


@pytest.mark.parametrize("batch", range(2))
def test_a_random_step_adds_nothing_false(batch):
    assert sum(check_step(100 * batch + seed) for seed in range(100)) > 25
