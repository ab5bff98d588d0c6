"""Tables as NumPy, pandas, R and spreadsheets save them: each is read rightly, or refused with its fix."""

import datetime
import json
import os
import subprocess
import sys
from fractions import Fraction as F

import openpyxl
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

import exactsearch as es
from exactsearch.cli.analyze import analyze
from exactsearch.runs import cells

COUNTS = [[5, 3, 2], [1, 2, 7], [4, 4, 3]]
SHARES = [["0.5", "0.25", "0.25"], ["0.1", "0.2", "0.7"]]
SAVETXT = """5.000000000000000000e-01 2.500000000000000000e-01 2.500000000000000000e-01
1.000000000000000056e-01 2.000000000000000111e-01 6.999999999999999556e-01
"""
NORMALIZE = {"normalize": True}


def text(header, rows, *labels, delimiter=","):
    """Each of `labels` is a column to put in front of the rows."""
    lines = (delimiter.join(map(str, [*(x[i] for x in labels), *row])) for i, row in enumerate(rows))
    return "\n".join(filter(None, [header, *lines])) + "\n"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "table"


def assert_holds(table, points, rows):
    assert table.space == tuple(points)
    assert table.strategies == tuple(es.Dist(row, points, normalize=True) for row in rows)


@pytest.mark.parametrize(
    ("content", "options", "points", "rows"),
    [
        (text("# 0,1,2", [[2, 0, 1], *COUNTS]), NORMALIZE, "012", [[2, 0, 1], *COUNTS]),
        (text("# 0,1,2", [[0, 1, 2], *COUNTS]), NORMALIZE, "012", [[0, 1, 2], *COUNTS]),
        (text("#0,1,2", COUNTS), NORMALIZE, "012", COUNTS),
        (text("# my runs\n# x,z,y", COUNTS), NORMALIZE, "xzy", COUNTS),
        (text("# a b c", COUNTS, delimiter=" "), NORMALIZE, "abc", COUNTS),
        (text("# a comment\n0,1,2", COUNTS), NORMALIZE, "012", COUNTS),
        (text("0,1,2", COUNTS), NORMALIZE, "012", COUNTS),
        (text("1,2,3", COUNTS), NORMALIZE, "123", COUNTS),
        (text("2,4,8", SHARES), {}, "248", SHARES),
        (text("2,4,8", SHARES), NORMALIZE, "248", SHARES),
        (text("1,2,x", COUNTS), NORMALIZE, "12x", COUNTS),
        ("a;b\n1.500E+03;3\n", NORMALIZE, "ab", [[1500, 3]]),
        ("00,01\n1,0\n", {}, ["00", "01"], [[1, 0]]),
        ("0,1\n0.25,0.75\n", {}, "01", [[1, 3]]),
        ("0.5,0.3,0.2\n0,1,0\n0,0,1\n", {}, "012", [[5, 3, 2], [0, 1, 0], [0, 0, 1]]),
        ("0.5,0.3,0.2\n0,1,0\n", NORMALIZE, "012", [[5, 3, 2], [0, 1, 0]]),
        ("1/2,1/3,1/6\n", {}, "012", [[3, 2, 1]]),
        ("1,0\n0,1\n", {}, "01", [[1, 0], [0, 1]]),
        (text("My results", SHARES), {}, "012", SHARES),
        (text("", SHARES, "fg"), {}, "012", SHARES),
        ("run1,1,2,3\nrun2,4,5,6\n", NORMALIZE, "012", [[1, 2, 3], [4, 5, 6]]),
        ("4,4,2\n5,3,2\n", NORMALIZE, "012", [[4, 4, 2], [5, 3, 2]]),
        (SAVETXT, NORMALIZE, "012", [line.split() for line in SAVETXT.splitlines()]),
        (text(",Unnamed: 0,a,b,c", COUNTS, "012", "012"), NORMALIZE, "abc", COUNTS),
        (text(",Unnamed: 0.1,Unnamed: 0,a,b,c", COUNTS, "012", "012", "749"), NORMALIZE, "abc", COUNTS),
        (text(",index,0,1,2", COUNTS, "012", "749"), NORMALIZE, "012", COUNTS),
        (text(",resource,a,b,c", SHARES, "01", "fg"), {}, "abc", SHARES),
        (text(",algorithm,split,a,b,c", SHARES, "01", "fg", "uu"), {}, "abc", SHARES),
        (text('"","resource","a","b","c"', SHARES, ['"1"', '"2"'], ['"f"', '"g"']), {}, "abc", SHARES),
        (text('"a" "b" "c"', SHARES, ['"f 1"', '"g 2"'], delimiter=" "), {}, "abc", SHARES),
        (text("seed,a,b,c", COUNTS, [42, 7, 19]), NORMALIZE, "abc", COUNTS),
        (text("run,x,z,y", COUNTS, "514"), NORMALIZE, "xzy", COUNTS),
        (text("seed,up,down,out", COUNTS, [905, 64, 538]), NORMALIZE, ["up", "down", "out"], COUNTS),
        (text("seed,run,walk,rest", SHARES, [92, 7]), {}, ["run", "walk", "rest"], SHARES),
        (text("name,run,walk,rest", SHARES, "fg"), NORMALIZE, ["run", "walk", "rest"], SHARES),
        (text("walk,run,rest", COUNTS[:2]), NORMALIZE, ["walk", "run", "rest"], COUNTS[:2]),
        (text("fold,call,raise", SHARES), NORMALIZE, ["fold", "call", "raise"], SHARES),
        (text("none,a,b", COUNTS), NORMALIZE, ["none", "a", "b"], COUNTS),
        ("left,right\n1,5\n2,7\n", NORMALIZE, ["left", "right"], [[1, 5], [2, 7]]),
        ("x1,x3,x7\n1,5,0\n2,7,1\n", NORMALIZE, ["x1", "x3", "x7"], [[1, 5, 0], [2, 7, 1]]),
        ("up,down,out\n1,4,5\n2,3,5\n", NORMALIZE, ["up", "down", "out"], [[1, 4, 5], [2, 3, 5]]),
        (text("0.001,0.01,0.1", SHARES), {}, ["0.001", "0.01", "0.1"], SHARES),
        (text("0.1,0.2,0.5", COUNTS), NORMALIZE, ["0.1", "0.2", "0.5"], COUNTS),
        ("0.0,0.3333333333333333,1.0\n0,1,0\n", {}, ["0.0", "0.3333333333333333", "1.0"], [[0, 1, 0]]),
        (text("-1,0,1", COUNTS), NORMALIZE, ["-1", "0", "1"], COUNTS),
        (text("<1,1,2+", COUNTS), NORMALIZE, ["<1", "1", "2+"], COUNTS),
        (text("2021,2022,2023", COUNTS), NORMALIZE, ["2021", "2022", "2023"], COUNTS),
        (text("2,4,8", COUNTS[:2]), NORMALIZE, "248", COUNTS[:2]),
        (text("algorithm,8,2,4", COUNTS, "fgh"), NORMALIZE, "824", COUNTS),
        ("2,4,6,8\n5,3,2,9\n", NORMALIZE, "2468", [[5, 3, 2, 9]]),
        ("9,2,4\n0.33,0.33,0.33\n", NORMALIZE, "924", [[1, 1, 1]]),
        (text("# my, own, runs\n0,1,2", SHARES), {}, "012", SHARES),
        ("a,b\n1,3\n2,2\n3,9\n", NORMALIZE, "ab", [[1, 3], [2, 2], [3, 9]]),
        ("u,d\n1,9\n2,8\n3,7\n", NORMALIZE, "ud", [[1, 9], [2, 8], [3, 7]]),
        ("u,d\n0,1\n1,0\n", {}, "ud", [[0, 1], [1, 0]]),
        ('a,b,note\n1,0,"two\nlines"\n0,1,\n', {}, "ab", [[1, 0], [0, 1]]),
    ],
)
def test_what_can_be_read_one_way(path, content, options, points, rows):
    path.write_text(content)
    assert_holds(es.read_table(path, **options), points, rows)


@pytest.mark.parametrize(
    ("content", "message", "options", "points"),
    [
        (text("episode,a,b,c", COUNTS, "012"), "'episode'.*--names", {"names": True}, "abc"),
        (text("episode,x,z,y", COUNTS, "001"), "'episode'.*--names", {"names": True}, "xzy"),
        (text("Versuch,x,z,y", COUNTS, "123"), "'Versuch'.*--names", {"names": True}, "xzy"),
        (text("t,x,z,y", COUNTS, [100, 200, 300]), "'t'.*--names", {"names": True}, "xzy"),
        (text("key,a,b,c", COUNTS, [17, 4, 99]), "'key'.*--names", {"names": True}, "abc"),
        (text("run,up,down,out", COUNTS, "514"), "'run'.*--names", {"names": True}, ["up", "down", "out"]),
        (text("budget,2,4,8", COUNTS, [9, 12, 27]), "'budget'.*--names", {"names": True}, "248"),
        (text(",X,a,b,c", COUNTS, "123", "123"), "'X'.*--points a,b,c", {"points": "a,b,c"}, "abc"),
        (text("name,k,a,b,c", COUNTS, "fgh", "012"), "'k'.*--points", {"points": "a..c"}, "abc"),
        ("a,b,c,i\n5,3,2,0\n1,2,7,1\n4,4,3,2\n", "'i'.*--points", {"points": ["a", "b", "c"]}, "abc"),
        ("a,b,c,id\n5,3,2,8\n1,2,7,1\n4,4,3,5\n", "'id'.*--points", {"points": "a..c"}, "abc"),
        ("a,b,c,by\n5,3,2,me\n1,2,7,me\n4,4,3,us\n", "'by'.*--points", {"points": "a..c"}, "abc"),
        ("a,b,c,sum\n5,3,2,10\n1,2,7,10\n4,4,3,11\n", "'sum'.*--points", {"points": "a..c"}, "abc"),
        (text("", COUNTS), "row 1 .*--header 1, or --no-header", {"header": False}, "012"),
        (text("2,4,8", COUNTS), "row 1 .*--header 1, or --no-header", {"header": 1}, "248"),
        (text("# my, own, runs\n0,1,2", COUNTS), "row 1 or row 2", {"header": 2}, "012"),
        (text("a,b,c", COUNTS, "123"), "4 cells.*--names", {"names": True}, "abc"),
    ],
)
def test_what_can_be_read_two_ways_names_the_option_that_settles_it(path, content, message, options, points):
    path.write_text(content)
    with pytest.raises(es.InputError, match=message):
        es.read_table(path, normalize=True)
    assert_holds(es.read_table(path, normalize=True, **options), points, COUNTS)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('a,b,note\n0.5,0.5,"first\n0.1,0.9,second\n0.3,0.7,third\n', "row 2: a quotation mark"),
        ('a,b,note\n1,0,x\n0.5,0.5,"first\n0.1,0.9,"second"\n0.3,0.7,third\n', "row 3: a quotation mark"),
        ('name;a;b\n"f;1;0\n"g;0;1\n', "row 2: a quotation mark"),
        ('a,b,note\n1,0,"last', "row 2: a quotation mark"),
        ("0,1\n1,0\n", "row 1 could name the points"),
        ("0.5,0.03,0.2\n0,1,0\n", "row 1 could name the points"),
        ("0.15,0.25,0.55\n0,1,0\n", "row 1 could name the points"),
        ("0.5,0.3,0.02\n0,1,0\n", "row 1 could name the points"),
        ("0.2,0.3,0.4\n0,1,0\n", "row 1 could name the points"),
        ("0.5,n/a,0.5\n0,1,0\n", "row 1 could name the points"),
        ("0.5,O.3,0.2\n0,1,0\n", "row 1 could name the points"),
        ("1\n0.5,0.5\n0,1\n", "row 1 has fewer numbers"),
        ("name,a,b\nf,1,0\n# g,0,1\n", "row 3 could be a comment"),
        ("run,walk,rest\n0,0.5,0.5\n", "'run' could be a point"),
        ("episode,a,b\n0,0.5,0.5\n", "'episode' could be a point"),
        (SAVETXT, "row 2 sums to 1 - 2.77e-17, not 1.*--normalize"),
        ("a,b\n0.5,0.4999\n", r"off by 0\.0001"),
    ],
)
def test_no_row_is_lost_in_silence(path, content, message):
    path.write_text(content)
    with pytest.raises(es.InputError, match=message):
        es.read_table(path)


@pytest.mark.parametrize(
    "content",
    [
        "10,20,30,40\n25,25,25,25\n5,5,50,40\n",
        "1,3,5,7\n2,4,6,8\n",
        "0.17,0.33,0.51\n0.33,0.33,0.33\n",
        "key,up,down\n7,30%,70%\n",
    ],
)
def test_counts_and_rounded_shares_are_not_taken_for_titles_nor_keys_for_points(path, content):
    path.write_text(content)
    with pytest.raises(es.InputError, match=r"could (name the points|be a point)"):
        es.read_table(path, normalize=True)


def test_the_command_says_what_it_decided(path):
    def output(content, *options):
        path.write_text(content)
        return CliRunner().invoke(analyze, [str(path), "--normalize", *options]).stdout

    assert output(",name,a,b,weight,note\n0,f,1,3,2,ok\n", "--target", "a").splitlines()[1:6] == [
        "header: names the points",
        "points: a, b",
        "names: column 'name'",
        "weights: column 'weight'",
        "left out: column 1, column 'note'",
    ]
    assert "header: none" in output("1,2\n3,4\n", "--no-header", "--no-names", "--target", "0..1")
    result = json.loads(output("# 0,1,2\n2,0,1\n5,3,2\n4,4,2\n", "--target", "0", "--json"))
    assert (result["success"], result["header"]) == ("47/90", True)
    options = ["--header", "2", "--points", "4,8", "--target", "4", "--json"]
    assert json.loads(output("1,1,1\n2,4,8\n9,1,3\n", *options))["success"] == "1/4"


@pytest.mark.skipif(not hasattr(os, "openpty"), reason="needs a pseudo-terminal")
def test_progress_goes_to_a_terminal_and_nowhere_else(path):
    path.write_text("a,b\n1,0\n")
    command = [sys.executable, "-m", "exactsearch", "analyze", str(path), "--target", "a", "--json"]
    piped = subprocess.run(command, capture_output=True, check=True)
    screen, terminal = os.openpty()
    environment = os.environ | {"TERM": "xterm"}
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=terminal, env=environment) as process:
        shown = b""
        os.close(terminal)
        while b"weights:" not in shown:
            shown += os.read(screen, 4096)
        assert (process.stdout.read(), piped.stderr) == (piped.stdout, b"")
    os.close(screen)
    assert b"writing the numbers" in shown


def save_workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)


def test_a_workbook(path):
    """A decimal comma in a cell of text does not make thousands of the number 1.125."""
    rows = [["Results"], [], [None, "name", 0, 1], [None, "f", 1.125, "0,5"], [None, "g", "1/4", 0.75]]
    save_workbook(path, about=[["Some words"]], data=rows)
    table = es.read_table(path, normalize=True)
    assert_holds(table, "01", [[9, 4], [1, 3]])
    assert table.resources == ("f", "g")


def test_a_workbook_of_several_tables_needs_a_sheet(path):
    save_workbook(path, first=[["a", "b"], [1, 0]], second=[["a", "b"], [0.25, 0.75]])
    with pytest.raises(es.InputError, match="--sheet"):
        es.read_table(path)
    with pytest.raises(es.InputError, match="no sheet 'third'"):
        es.read_table(path, sheet="third")
    assert_holds(es.read_table(path, sheet="second"), "ab", [[1, 3]])


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (["=1/2", "=1/2"], "row 3, column 1: the formula has no saved value"),
        ([0.5, datetime.date(2024, 1, 2)], "row 3, column 'b': '2024-01-02.*not a number"),
        ([1, True], "'True' is not a number"),
        ([1, "#DIV/0!"], "not a number"),
    ],
)
def test_a_cell_of_a_workbook_that_is_no_number(path, row, message):
    save_workbook(path, data=[["a", "b"], [1, 0], row])
    with pytest.raises(es.InputError, match=message):
        es.read_table(path, normalize=True)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.from_regex(r"[0-9]{1,5}(\.[0-9]{0,6})?(e-?[0-9]{1,2})?", fullmatch=True))
def test_the_short_way_to_read_a_cell_agrees_with_the_general_one(cell):
    assert cells._quick_readings(cell) == cells._readings(cell)
    assert cells.plain_value(cell) == F(cell)
