"""A `let` above a file's first block."""

import json

import pytest
from click.testing import CliRunner

import exactsearch as es
from exactsearch.cli.catalogue import show
from exactsearch.display import statements
from exactsearch.errors import NotationError
from exactsearch.kernel.certificate import read_certificate, recheck
from exactsearch.kernel.evaluate.cases import judge
from exactsearch.notation.reader import read
from exactsearch.notation.source import Source

FILE = """
let two = 2
let unused(x) = x + 1
let square(x) = x^two   # a comment
let collision(P) = sum(square(p)
                       for p in P)

claim squares: A title
    given x in [0, 1]
    show square(x) <= x

claim collisions
    given n in 1..
    given P in dist(n)
    show collision(P) <= 1
    using squares

claim plain
    show all(unused >= 0 for unused in range(3))

derive most
    given n in 1..
    given P in dist(n)
    maximize collision(P)
"""


def defined(statement):
    return [line.names[0].value for line in statement.block.lines if line.word == "let"]


def test_a_block_takes_just_the_definitions_that_it_uses():
    everything = ["two", "square", "collision"]
    assert list(map(defined, read(FILE))) == [["two", "square"], everything, [], everything]


def test_the_text_stands_alone():
    for statement in read(FILE):
        (again,) = read(Source(statement.text))
        assert (again.block, again.text) == (statement.block, statement.text)
        assert "let unused" not in statement.text
    assert read(FILE)[0].place.line == 8


def test_show_prints_a_file_that_reads_the_same(tmp_path):
    (tmp_path / "a.claims").write_text(FILE)
    printed = CliRunner().invoke(show, [str(tmp_path / "a.claims")]).output
    assert [s.block for s in read(printed)] == [s.block for s in read(FILE)]


def test_a_certificate_carries_the_definitions():
    for result in es.verify(FILE, timeout=120, certify=True):
        assert result.verdict == "proved"
        certificate = read_certificate(json.loads(json.dumps(result.certificate)))
        recheck(certificate)
        assert defined(certificate.claim) == defined(result.claim)


def test_derive_and_probe_keep_the_definitions():
    (derived,) = es.derive(FILE, timeout=120)
    assert derived.formula == "1"
    text = "let twice(k) = 2 * k\nclaim c\ngiven k in 0..5\nassume k >= 1\nshow twice(k) > k"
    (probed,) = es.probe(text, timeout=120)
    assert [assumption.status for assumption in probed.assumptions] == ["needed"]


def test_a_report_shows_the_definitions():
    assert [item.label for item in statements.lines(read(FILE)[0]).items][:2] == ["let", "let"]


def test_a_shared_name_hides_ours_only_below_it():
    above, both = read(
        "let ours(P) = H(P)\nlet H(P) = 7\n"
        "claim above\nshow ours([1/2, 1/2]) == 1\nclaim both\nshow H([1]) == 7 and ours([1]) == 0"
    )
    assert (defined(above), defined(both)) == (["ours"], ["ours", "H"])
    assert judge(above, {}).status == judge(both, {}).status == "holds"


@pytest.mark.parametrize(
    ("text", "line", "column", "says"),
    [
        ("let a = 1\nlet f(x) = x", 2, 1, "definitions here, but no claim"),
        ("let a = 1\nlet a = 2\nclaim c\nshow True", 2, 5, "already defined on line 1"),
        ("let a = 1\nclaim c\ngiven a in 1..\nshow True", 3, 7, "already defined on line 1"),
        ("let a = 1\nclaim c\nlet a = 2\nshow True", 3, 5, "already defined on line 1"),
        ("let f(x) = g(x)\nlet g(x) = x\nclaim c\nshow True", 1, 12, "used above its definition"),
        ("let f(x) = f(x)\nclaim c\nshow True", 1, 12, "in terms of itself"),
        ("let f(x) = x * n\nclaim c\ngiven n in 1..\nshow f(1) > 0", 1, 16, "sees only its parameters"),
        ("let a = 1 + True\nclaim c\nshow True", 1, 13, "expected a number"),
        ("\nlet f(P) = sum(P)\nclaim c\nshow f(1) > 0", 2, 16, "expected a set or a vector"),
        ("let a = 1\nassume a > 0\nclaim c\nshow True", 2, 1, "in no block"),
    ],
)
def test_an_error_names_its_place_in_the_file(text, line, column, says):
    with pytest.raises(NotationError, match=says) as caught:
        read(Source(text, "mine.claims"))
    place = caught.value.place
    assert (place.file, place.line, place.column) == ("mine.claims", line, column)
