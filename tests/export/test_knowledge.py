"""What the printer of proofs takes to follow plainly, held to the plain evaluator."""

import random
from fractions import Fraction
from functools import cache
from itertools import product

import pytest

from exactsearch.errors import Undefined
from exactsearch.export.forward.knowledge import Knowledge
from exactsearch.export.forward.vocabulary import Vocabulary
from exactsearch.export.forward.wording import Wording
from exactsearch.kernel.evaluate.evaluator import Evaluator
from exactsearch.notation.elaborate import parse_expression
from exactsearch.notation.tree import REAL
from tests.support.proofs import claim

WORDS = Vocabulary(
    claim("given x, y in (-inf, inf)", "given z in (0, inf)", "let u = x - y", "show u^2 >= 0")
)
VALUES = [Fraction(n, 2) for n in (-4, -1, 0, 1, 2, 4)]
POINTS = [dict(zip("xyz", point, strict=True)) for point in product(VALUES, VALUES, VALUES[3::2])]


def term(text):
    return WORDS.read(text, {}).value


@cache
def tree(text):
    return parse_expression(text.replace("u", "(x - y)"), dict.fromkeys("xyz", REAL))


def value(text, point):
    try:
        return Evaluator(point)(tree(text))
    except Undefined:
        return None


def number(rng, depth):
    if not depth:
        return rng.choice(["x", "y", "z", "1", "2", "(x - y)", "(1 - z)"])
    form = rng.choice(
        ["({} + {})", "({} - {})", "{} * {}", "{} * {}", "{} / ({})", "({})^2", "abs({})", "max({}, {})"]
    )
    return form.format(number(rng, depth - 1), number(rng, rng.randrange(depth)))


def comparison(rng, depth):
    relation = rng.choice([">=", ">=", ">", "<", "==", "!="])
    return f"{number(rng, depth)} {relation} {rng.choice('001y')}"


@pytest.mark.parametrize(
    ("known", "goal", "follows"),
    [
        ("True", "x^2 - 2*x*y + y^2 >= 0", True),
        ("True", "x^2 - 2*x*y + y^2 > 0", False),
        ("x > y", "(x - y) / (x - y) == 1", True),
        ("x >= y", "(x - y) / (x - y) == 1", False),
        ("x >= y and y > 0", "(x - y) * z / y >= 0", True),
        ("x >= y", "(x - y) * y >= 0", False),
        ("x >= 0", "sqrt(x) * sqrt(x) == x", True),
        ("True", "sqrt(x) * sqrt(x) == x", False),
        ("x >= 1", "x * (1 - ln(2)) > 0", True),
        ("(x < 0 or y > 1) and x > 2", "y != 0", True),
        ("x < 0 or y > 1", "y != 0", False),
    ],
)
def test_what_follows(known, goal, follows):
    assert Knowledge([term(known)]).holds(term(goal)) == follows


def test_what_is_taken_to_follow_is_true():
    rng, confirmed = random.Random(0), 0
    for _ in range(200):
        known = f"({comparison(rng, rng.randrange(2))} or {comparison(rng, 0)}) and {comparison(rng, 0)}"
        goal = comparison(rng, 2)
        if WORDS.read(f"{known} and {goal}", {}) and Knowledge([term(known)]).holds(term(goal)):
            confirmed += 1
            assert not any(value(known, p) and value(goal, p) is False for p in POINTS), (known, goal)
    assert confirmed > 20


def test_a_wording_has_the_value_of_its_term():
    rng, wording = random.Random(1), Wording(WORDS, Knowledge())
    for _ in range(40):
        text = number(rng, 2)
        if WORDS.read(text, {}):
            worded = wording.show(term(text))
            for point in POINTS[::7]:
                assert len({value(text, point), value(worded, point)} - {None}) <= 1, (text, worded)


def test_a_wording_uses_the_claims_names_and_keeps_squares():
    wording = Wording(WORDS, Knowledge())
    assert wording.show(term("3*z*(x - y)^2 + 1")) == "3*z*u^2 + 1"
    assert wording.show(term("(2*x + 3*z)^2")) == "(2*x + 3*z)^2"
