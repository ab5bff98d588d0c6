import json
from fractions import Fraction as F

import pytest
from click.testing import CliRunner

import exactsearch as es
from exactsearch.cli.analyze import analyze

CLEAN = "resource,a,b,c,weight\nf,0.5,0.25,0.25,0.25\ng,0.125,0.125,0.75,0.75\n"
SEMICOLONS = CLEAN.replace(",", ";").replace(".", ",")


@pytest.fixture
def invoke(tmp_path):
    def invoke(content, *options, target="a,b"):
        path = tmp_path / "table.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        result = CliRunner().invoke(analyze, [str(path), "--target", target, *options])
        assert result.exception is None or isinstance(result.exception, SystemExit)
        return result

    return invoke


def test_the_json_has_the_measures_and_the_bounds(invoke):
    result = json.loads(invoke(CLEAN, "--json").stdout)
    assert (result["format"], result["bias"], result["success"]) == (1, "-7/24", "3/8")
    expected = es.entropy(["7/32", "5/32", "5/8"])
    assert result["expressivity"]["exact"] == str(expected)
    assert float(result["expressivity"]["decimal"]) == pytest.approx(float(expected))
    line = next(x for x in result["bounds"] if x["name"] == "theorem_4_1")
    assert [line[side]["exact"] for side in ("value", "bound", "slack")] == ["1/4", "3/4", "1/2"]


def test_the_terminal_shows_the_table(invoke):
    lines = [line.split() for line in invoke(CLEAN, "--q-min", "3/4").stdout.splitlines()]
    assert ["bias", "-7/24", "(-0.2916667)"] in lines
    assert ["theorem_4_1", "1/4", "<=", "1/2", "1/4"] in lines


@pytest.mark.parametrize(
    "content",
    [
        SEMICOLONS,
        "sep=;\n" + SEMICOLONS,
        "Runs, all of them\nMarch, 2024\n\n" + SEMICOLONS,
        SEMICOLONS.replace(";", "\t"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\n\n,,,,\n"),
        CLEAN.upper(),
        CLEAN.replace("resource", ""),
        CLEAN.replace("resource", "Whatever"),
        CLEAN.replace("f,", "1,").replace("g,", "2,"),
        CLEAN.replace("f,", '"f; 1, 2",').replace("g,", "g;3,"),
        CLEAN.replace("g,", "f,"),
        CLEAN.replace("0.25", '"0,25"'),
        CLEAN.replace("0.25", "¼").replace("0.5", "50 %").replace("0.125", "1.25e-1").replace("0.75", "3/4"),
        "".join(f",{line}\n" for line in CLEAN.splitlines()),
        "My results\n\n" + CLEAN,
        "My results,,,,\nDate,2024,,,\n,,,,\n" + CLEAN,
        "A title, with, far, too, many, commas, in it\n" + CLEAN,
        "# a comment\n" + CLEAN + "# another\n",
        "Weight,a,b,c\n25%,0.5,0.25,0.25\n75%,0.125,0.125,0.75",
        "a,b,c,name,weight,Notes\n0.5,0.25,0.25,f,0.25,fine\n0.125,0.125,0.75,g,0.75,",
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("f,", "é,").encode("cp1252"),
    ],
)
def test_a_table_saved_another_way_gives_the_same_result(invoke, content):
    result = invoke(content, "--json")
    assert result.exit_code == 0, result.stderr
    assert result.stdout == invoke(CLEAN, "--json").stdout


@pytest.mark.parametrize(
    ("content", "options", "target", "bias"),
    [
        ("a,b\n3,1\n1,1\n", ["--normalize"], "a", F(1, 8)),
        ("a,b,weight\n3,1,1\n1,1,3\n", ["--normalize"], "a", F(1, 16)),
        ('a,b\n"1,000,000","3,000"\n', ["--normalize"], "a", F(1000, 1003) - F(1, 2)),
        ("a;b\n1,500;0,5\n", ["--normalize"], "a", F(1, 4)),
        ("a;b\n75,000%;25,000%\n", [], "a", F(1, 4)),
        ("0,1,2\n0,1,0\n", [], "1", F(2, 3)),
        ("Title\n00,01,10,11\n1,0,0,0\n", [], "00,11", F(1, 2)),
        ("A title, too\n0,1,2,3\n1,0,0,0\n", [], "0", F(3, 4)),
        ("a,A\n1,0\n", [], "A", F(-1, 2)),
        ('"x,y",z\n1,0\n', [], "x,y", F(1, 2)),
        ("k,a,b\n7,1,0\n", ["--names"], "a", F(1, 2)),
        ("id,a\n1,0\n", ["--no-names"], "id", F(1, 2)),
        ("a\n1\n1\n", [], "a", 0),
    ],
)
def test_other_layouts(invoke, content, options, target, bias):
    assert F(json.loads(invoke(content, "--json", *options, target=target).stdout)["bias"]) == bias


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("a,b\n0.5,0.5\n\n0.5,0.4999\n", [], "row 4 sums to 0.9999 (9999/10000), not 1"),
        ("a,b,c\n0.5,,0.5\n", [], "row 2, column 'b': the cell is empty"),
        ("a,b,c\n,0.5,0.5\n", ["--normalize"], "row 2, column 'a': the cell is empty"),
        ("a,b,c\n0.5,0.5,\n1,0,\n", [], "row 2, column 'c': the cell is empty"),
        ("a,b\n1,\n1,0\n", [], "row 2, column 'b': the cell is empty"),
        ("name,a,b\nf,,\ng,1,0\n", [], "row 2 (f), column 'a': the cell is empty"),
        ("a,b,weight\n1,0,\n0,1,1\n", [], "row 2, column 'weight': the cell is empty"),
        ("a,b,c\n1,1,1\nl,1,1\n", ["--normalize"], "row 3, column 'a': 'l' is not a number"),
        ("a,b\nn/a,n/a\n1,0\n", [], "row 2, column 'a': 'n/a' is not a number"),
        ("a,b\n1/0,1\n", [], "not a number"),
        ("a,b\n1e999999999,1\n", [], "not a number"),
        ("a,b\n1.5,-0.5\n", [], "row 2, column 'b': -0.5 is negative"),
        ("a,b\n0,0\n", ["--normalize"], "row 2 sums to 0"),
        ("a,b,weight\n1,0,2\n", [], "weight column sums to 2"),
        ("k,a,b\n7,1,0\n", [], "--names"),
        ("a,b\n0,5,0,5\n0,2,0,8\n", ["--normalize"], "row 2 has 4 cells"),
        ("a;b\n1.200;3\n", ["--normalize"], "thousands separator"),
        ("name,a,b\nf,1,2\nTotal,1,2\n", ["--normalize"], "row 3 (Total)"),
        ("a,b,total\n1,2,3\n", ["--normalize"], "would count as a point"),
        ("a,a,b\n1,0,0\n", [], "two columns are named 'a'"),
        ("a,,b\n1,0,0\n", [], "column 2 has no name"),
        ("aa,b\n1,0\n", [], "did you mean 'aa'"),
        ("a,b\n1,0\n", ["--q-min", "2"], "q_min is 2"),
        ("a,b\n", [], "no table"),
        ("", [], "no table"),
        (b"PK\x03\x04", [], "save it as CSV"),
    ],
)
def test_bad_tables_are_never_repaired(invoke, content, options, message):
    result = invoke(content, "--json", *options)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_a_cell_cannot_drive_the_terminal(invoke):
    assert "\x1b" not in invoke("name,a,b\nf\x1b[2J,1,1\n").stderr


def test_a_table_from_python(tmp_path):
    path = tmp_path / "table.csv"
    with pytest.raises(es.InputError, match="cannot read"):
        es.read_table(path)
    path.write_text(CLEAN)
    table = es.read_table(path)
    assert table["g"]["c"] == table.weights["g"] == F(3, 4)


@pytest.mark.parametrize(
    "title", ["My results, 2024, final", "Runs, all, final\n", "Year,2024,x\nby,the,lab"]
)
def test_a_title_may_be_as_wide_as_the_table(invoke, title):
    clean = "a,b,c\n0.5,0.25,0.25\n0,0,1\n"
    assert invoke(f"{title}\n{clean}").stdout == invoke(clean).stdout != ""


def test_a_first_point_may_have_a_title_that_often_names_rows(invoke):
    def bias(content, *options):
        return json.loads(invoke(content, "--json", *options, target="walk").stdout)["bias"]

    assert bias("run,walk,rest\n0.5,0.25,0.25\n1,0,0\n") == "-5/24"
    assert bias("run,walk,rest\n1,1,0\n2,1,0\n") == "1/2"
    counts = "run,walk,rest\n2,1,1\n2,0,0\n"
    assert "--no-names" in invoke(counts, "--normalize", target="walk").stderr
    assert bias(counts, "--normalize", "--no-names") == "-5/24"
