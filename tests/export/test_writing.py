"""Each kind of step is written as JSON that the kernel reads back, and is told in words."""

import json
import pickle

import pytest

from exactsearch.export.narration import narrate
from exactsearch.export.writing import cited_lemmas, written_goals
from exactsearch.kernel.proof import check_proof
from exactsearch.kernel.proof.rules import RULES
from exactsearch.notation.elaborate import parse_expression
from tests.support.rule_examples import EXAMPLES, SQUARE, proof, refutation, step, use


@pytest.mark.parametrize("rule", RULES)
def test_a_written_proof_reads_back_as_the_same_steps(rule):
    statement, steps, _ = EXAMPLES[rule]
    checked = check_proof(statement, steps)
    written = json.loads(json.dumps(steps | {"goals": written_goals(checked.lines)}))
    assert narrate(check_proof(statement, written)) == narrate(checked)


@pytest.mark.parametrize("rule", RULES)
def test_a_step_is_told_in_the_notation(rule):
    statement, steps, _ = EXAMPLES[rule]
    theorem = narrate(check_proof(statement, steps))
    assert [step.number for step in theorem.steps] == list(range(1, len(theorem.steps) + 1))
    assert theorem.steps[-1].statement == statement.shows[-1].text
    assert pickle.loads(pickle.dumps(theorem)).steps == theorem.steps
    types = {given.name: given.type for given in statement.givens} | {"i": parse_expression("0", {}).type}
    types |= {"c": parse_expression("1/2", {}).type}  # the point of the mean value theorem
    assert all(parse_expression(step.statement, types).type.kind == "bool" for step in theorem.steps)


def test_the_lemmas_that_a_proof_cites_are_listed_once():
    inner = step("have", statement="True", proof=refutation(use("lemma", SQUARE) | {"claim": "deep"}))
    steps = proof(
        SQUARE, use("lemma", SQUARE), inner, use("lemma", SQUARE), use("fact", SQUARE) | {"claim": "a"}
    )
    assert cited_lemmas(steps) == ["example", "deep"]
