"""Written proofs, `implies`, and lines that continue."""

import pytest

from exactsearch.errors import NotationError
from exactsearch.notation import obligations, printer
from exactsearch.notation.elaborate import parse_expression
from exactsearch.notation.reader import read, read_claims
from exactsearch.notation.tree import BOOL
from exactsearch.verification.session import lemmas_of

HEAD = "claim c\n  given n in 1..\n  given P in dist(n)\n  show P[0] <= 1\n"


def proof_of(steps):
    return read_claims(f"{HEAD}  proof\n{steps}")[0].proof


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("a implies b", "not a or b"),
        ("a implies b implies c", "not a or (not b or c)"),
        ("a or b implies b and c", "not (a or b) or (b and c)"),
        ("a if b else c implies a", "not (a if b else c) or a"),
        ("implies implies implies", "not implies or implies"),
    ],
)
def test_implies_binds_last_and_to_the_right(text, meaning):
    names = dict.fromkeys(["a", "b", "c", "implies"], BOOL)
    assert parse_expression(text, names) == parse_expression(meaning, names)
    tree = printer.parsed(text)
    assert printer.parsed(printer.node(tree.kind, *tree.children, value=tree.value).text) == tree


def test_the_new_words_are_still_names():
    (claim,) = read_claims(
        "claim c\ngiven proof, have, case, by, with, implies, on in 0..3\ngiven induction in 0..by\n"
        "given obtain in 0.. implies - 1\nshow (proof +\n have +\n case - by <= 9 + with + on)"
    )
    assert claim.sizes == ()
    assert claim.proof is None


def test_a_line_that_begins_with_an_operator_continues():
    (claim,) = read_claims(
        "claim c\ngiven n in 1..\nshow n\n  + 1  # more\n\n  >= 2\n  and n > 0\nexpect proved"
    )
    assert claim.shows[0].text == "n + 1 >= 2 and n > 0"
    (step,) = proof_of("have P[i]\n <= 1\n for i in range(n)\n by markov(c = 1)").steps
    assert (step.text, step.number) == ("have P[i] <= 1 for i in range(n) by markov(c = 1)", 6)


def test_dots_repeat_the_last_operand():
    steps = proof_of("have 0 <= P[0] <= 1 + n\nlet m = n\nhave ... <= 3*m\nhave … - 1 < 3*m").steps
    assert [step.condition.text for step in steps[1:]] == ["1 + n <= 3*m", "(3*m) - 1 < 3*m"]


def test_a_range_with_no_end_stops_at_a_keyword():
    first, second = proof_of("obtain m in 1.. with m > n\nhave j >= 0 for j in m.. by markov").steps
    assert first.givens[0].is_size
    assert second.givens[0].is_size
    assert first.formula is second.formula is None


def test_a_step_is_a_claim_under_its_case_and_the_steps_before():
    text = "obtain i in range(n) with P[i] > 0\ncase n == 1\nhave i == 0\ncase n > 1\nlet q = P[i]\n"
    (claim,) = read_claims(f"let two = 2\n{HEAD}proof\n{text}have q <= two * x for x in [1, 2]")
    listed = obligations.obligations_of(claim)
    assert [each.kind for each in listed] == ["step", "cases", "step", "end", "step", "end"]
    assert listed[4].as_claim("s").text.split("\n    ")[1:] == [
        *["let two = 2", "given n in 1..", "given P in dist(n)", "given i in range(n)", "assume P[i] > 0"],
        *["assume n > 1", "let q = P[i]", "given x in [1, 2]", "show q <= two * x"],
    ]
    assert read_claims(claim.text)[0].block == claim.block


@pytest.mark.parametrize(
    ("lines", "at", "said"),
    [
        ("have n > 0", "have", "put a line `proof`"),
        ("proof\nproof", "proof", "one `proof` line"),
        ("proof\nassume n > 1", "assume", "`case`"),
        ("proof\nshow n > 1", "show", "above `proof`"),
        ("proof\nhave n + 1", "n + 1", "a condition"),
        ("proof\nhave ... <= 1", "...", "previous `have`"),
        ("proof\nhave P[i] >= 0 for i in range(n)\nhave ... <= 1", "...", "with `for`"),
        ("proof\nhave n > 0 or n < 0\nhave ... <= 1", "...", "comparison"),
        ("proof\ncase n > 1\nhave n > 0\ncase n == 1\nhave ... < 1", "...", "none holds here"),
        ("proof\nhave 1 <= ...", "...", "just after `have`"),
        ("proof\nhave n > 0 for n in 1..3", "n in", "already has a meaning"),
        ("proof\nhave i >= 0 for i in range(n)\nhave i > 0", "i > 0", "unknown name"),
        ("proof\ncase n > 1\nlet m = n\ncase n == 1\nhave m > 0", "m > 0", "unknown name"),
        ("proof\nobtain i in range(n) where i > 0", "where", "`with`"),
        ("proof\nobtain i with i > 0", "with", "`in`"),
        ("proof\ninduction n", "n", "induction on n"),
        ("proof\ninduction on P", "P", "use one of n"),
        ("proof\nhave n > 0 by markov(1)", "1", "has no name"),
        ("proof\nhave n > 0 by markov(c = 1, c = 2)", "c = 2", "two values"),
        ("proof\nhave n > 0 by markov\n >= -1", ">=", "start another"),
        ("proof\nhave n > 0 by markof", "markof", "did you mean `markov`"),
        ("proof\nhave n > 0 by markov(q = 1)", "q", "its givens are"),
        ("proof\nhave n > 0 by markov(c = P)", "P", "given c in"),
        ("proof\nhave n > 0 by c", "c", "cannot cite itself"),
        ("proof\nhave n > 0 by induction", "induction", "no induction has begun"),
        ("proof\nhave (n > 0\nhave n > 1", "(", "never closed"),
        ("proof\nqed", "qed", "ends with its block"),
        ("show n > 0 by markov", "by", "`using NAME`"),
    ],
)
def test_a_malformed_step_gets_a_located_error(lines, at, said):
    with pytest.raises(NotationError) as caught:
        lemmas_of(read_claims(HEAD + lines)[0], [])
    place = caught.value.place
    assert place.text[place.column - 1 :].startswith(at)
    assert said in str(caught.value)


def test_a_derivation_has_no_proof():
    with pytest.raises(NotationError, match="has no proof"):
        read("derive d\ngiven n in 1..\nsimplify n + n\nproof")
