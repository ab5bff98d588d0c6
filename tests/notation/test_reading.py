"""Files as people save them, and the errors for those that cannot be read."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from exactsearch.errors import InputError, NotationError
from exactsearch.notation import catalogue
from exactsearch.notation.reader import read, read_claims
from exactsearch.notation.source import MAX_BYTES, Source
from tests.support.properties import seeded

CLEAN = """# A comment
claim first: A title, with: colons  # and a comment
    given n in 1..
    given P in dist(n)
    let defined = (2 * P[0]   # inside a bracket
        - 1)
    show defined <= 1
    within n <= 3, grid 4
    expect proved-in-scope
"""


def meaning(origin):
    (claim,) = read_claims(origin)
    return claim.name, claim.title, claim.premises, claim.shows, claim.within, claim.grid, claim.expect


@pytest.mark.parametrize(
    "data",
    [
        *(CLEAN.encode(name) for name in ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.replace("    ", "\t").encode(),
        CLEAN.replace("    ", "").rstrip().encode(),
        CLEAN.replace(" ", "\u00a0").encode(),
        CLEAN.replace(" ", "\u00a0").replace("*", "×").encode("cp1252"),
        CLEAN.replace("<=", "≤").replace("*", "·").replace("- 1", "− 1").replace(" in ", " ∈ ").encode(),
        CLEAN.replace("let defined", "let de\u00adﬁned").replace("P[", "𝑃\u200b[").encode(),
    ],
)
def test_a_file_reads_like_the_clean_one(data, tmp_path):
    (tmp_path / "a.claims").write_bytes(data)
    assert meaning(tmp_path / "a.claims") == meaning(CLEAN)


def test_the_parts_of_a_claim():
    name, title, _, _, *scope = meaning(CLEAN)
    assert (name, title, scope) == ("first", "A title, with: colons", [(("n", 3),), 4, "proved-in-scope"])


def test_the_text_of_a_block_stands_alone():
    for statement in catalogue.statements():
        (again,) = read(Source(statement.text))
        assert again.block == statement.block


@pytest.mark.parametrize(
    ("line", "at", "says"),
    [
        ("show log(n) > 0", "log", "`log2` for bits"),
        ("show H(p) > 0", "p)", "did you mean `P`"),
        ("show binomal(n, 1) > 0", "binomal", "did you mean `binomial`"),
        ("show 2n > 0", "n >", "2 * n"),
        ("show n (n + 1) > 0", "n (", "needs its `*`"),
        ("show (n > 0", "(n", "never closed"),
        ("show n > 0)", ")", "closes nothing"),
        ("show n >", "", "continues only while a bracket is open"),
        ("show n", "n", "expected a condition"),
        ("show (n > 0) + 1 > 0", "(n", "truth values are not numbers"),
        ("show sum(x > 0 for x in P) > 0", "x > 0 for", "count("),
        ("show P(0) > 0", "0) >", "P[i]"),
        ("show P[t] > 0", "t]", "P(t)"),
        ("show P + 1 > 0", "P +", "vector"),
        ("show t < 1", "1", "len(t)"),
        ("show H(P, P) > 0", "H(", "H(P)"),
        ("show sum(x for x in [0, 1]) > 0", "[0", "{0, 1}"),
        ("show all(H(Q) > 0 for Q in dist(n))", "dist(n))", "given"),
        ("show volume(D[0]^2 > 0 for D in dist(n)) > 0", "D[0]^2", "not linear"),
        ("show volume(D[0] * D[1] > 0 for D in dist(n)) > 0", "D[0] *", "not linear"),
        ("show volume(sum(x * x for x in D) > 0 for D in dist(n)) > 0", "sum", "not linear"),
        ("show volume(0 < D[0] < 1 for D in dist(n)) > 0", "0 < D", "one inequality"),
        ("show √n > 0", "√", "sqrt"),
        ("show n – 1 > 0", "–", "write `-`"),
        ("show 2ⁿ > 0", "ⁿ", "^n"),
        ("show 2²^3 > 0", "²", "ambiguous"),
        ("show n > 0,5", ",", "0.5"),
        ("show n > 1 iff n > 0", "iff", "(a) == (b)"),
        ("show P > 0", "0", "all(x > 0 for x in P)"),
        ("given Q in Dist(n)", "Dist", "did you mean `dist`"),
        ("show n! > 0", "!", "factorial"),
        ("show __import__('os') > 0", "'", "not part of the notation"),
        ("show 9^9^9 > 0", "9^9^9", "100,000 digits"),
        ("show 1e999999999 > 0", "1e9", "100,000 digits"),
        ("show factorial(10^9) > 0", "factorial", "100,000 digits"),
        ("shw n > 0", "shw", "did you mean `show`"),
        ("let f(x) = f(x - 1)", "f(x - 1)", "no recursion"),
        ("let f(x) = y", "y", "unknown name"),
        ("given n in 1..3", "n in 1..3", "already has a meaning"),
        ("within k <= 3", "k <=", "not a `given`"),
        ("within n < 3", "< 3", "within n <= 6"),
        ("expect hold", "hold", "did you mean `holds`"),
        ("maximize H(P)", "maximize", "does not belong"),
        ("claim c", "c", "already used on line 1"),
        ("claim theorem 4.1", "theorem", "theorem_4_1"),
    ],
)
def test_an_error_has_a_place_and_a_fix(line, at, says):
    with pytest.raises(NotationError) as caught:
        read(
            Source(
                f"claim c\ngiven n in 1..\ngiven P in dist(n)\ngiven t in subsets(n)\n  {line}\nshow n > 0",
                "f",
            )
        )
    place = caught.value.place
    assert (place.file, place.line) == ("f", 5)
    assert place.text[place.column - 1 :].startswith(at)
    assert says in str(caught.value)
    assert str(caught.value).splitlines()[2] == " " * (3 + place.column) + "^"


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("\n# nothing\n", "no claim here"),
        ("claim c\ngiven n in 1..\n", "no `show`"),
        ("given n in 1..\nshow n > 0", "in no block"),
        ("claim c\nshow 1 > 0\nassume 1 > 0", "move it above"),
        ("derive d\ngiven n in 1..\nsimplify n keeping m", "not a `given`"),
        ("derive d\ngiven n in 1..\ngiven k in 1..n\nsimplify k keeping k", "add n after"),
        ("claim c\nshow " + "(" * 5000 + "1" + ")" * 5000 + " > 0", "nested"),
        ("claim c\nshow " + "-" * 5000 + "1 > 0", "nested"),
        ("claim c\nshow " + "1^" * 5000 + "1 > 0", "nested"),
        ("claim c\nshow " + "1 if True else " * 5000 + "1 > 0", "nested"),
        ("claim c\ngiven x in [1, 2]\nshow " + "x / " * 5000 + "x > 0", "nesting"),
        (
            "claim c\ngiven a0 in [1, 2]\n" + "".join(f"let a{i + 1} = a{i} + a{i}\n" for i in range(99)),
            "terms",
        ),
        (
            "claim c\nlet f0(x) = x\n"
            + "".join(f"let f{i + 1}(x) = f{i}(f{i}(x))\n" for i in range(40))
            + "show f40(1) > 0",
            "terms",
        ),
        ("claim c\n" + "#" * MAX_BYTES, "longer than"),
    ],
    ids=lambda value: value[:20],
)
def test_a_block_or_a_file_is_refused(text, says):
    with pytest.raises(NotationError, match=says):
        read(text)


def test_files_that_cannot_be_read(tmp_path):
    (tmp_path / "damaged").write_bytes("claim c\nshow 1 ≤ 2 ".encode() + b"\xd7")
    for name, says in [("missing", "No such file"), ("", "name the files"), ("damaged", "save it as UTF-8")]:
        with pytest.raises(InputError, match=says):
            read(tmp_path / name)


def test_an_error_cannot_drive_the_terminal():
    with pytest.raises(NotationError) as caught:
        read("claim c\nshow \x1b[2J > 0")
    assert "\x1b" not in str(caught.value)


WORDS = """n P t x f 0 1 1.5 ( ) [ ] { } , : .. + - * / // % ^ ² < <= == = | & in not and or if else for
inf True H sum max len range subsets dist volume sorted mix uniform closed reverse= default="""


@settings(seeded, max_examples=1500)
@given(
    st.sampled_from(["show", "given y in", "let g(y) =", "within"]),
    st.lists(st.sampled_from(WORDS.split()), max_size=9),
)
def test_any_line_is_read_or_refused(start, words):
    head = "claim c\ngiven n in 1..\ngiven P in dist(n)\ngiven t in subsets(n)\nlet f(x) = x\n"
    try:
        assert len(read(f"{head}{start} {' '.join(words)}\nshow True")) == 1
    except NotationError as error:
        assert error.place.line == 6
