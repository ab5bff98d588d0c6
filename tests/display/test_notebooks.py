"""Rich display, the magic, and the notebooks that ship."""

import re
from fractions import Fraction
from pathlib import Path

import nbformat
import pytest
import sympy
from IPython.core.error import UsageError
from IPython.core.formatters import DisplayFormatter
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from nbclient import NotebookClient

import exactsearch as es

NOTEBOOKS = sorted((Path(__file__).parents[2] / "notebooks").glob("*.ipynb"))
CELL = "claim half\n    given x in [0, 1]\n    show x <= 1/2\n"


def shown(thing):
    data, _ = DisplayFormatter().format(thing)
    assert data["text/plain"]
    return data["text/markdown"]


def test_values_display_with_no_setup():
    assert r"$\displaystyle \frac{1}{3}\approx 0.333333$" in shown(es.Dist(["1/3", "2/3"]))
    assert r"\frac{1}{4}=0.25$" in shown(es.Dist(["1/4", "3/4"]))
    assert r"\log _{2}3-\frac{2}{3}\approx 0.918296" in shown(es.entropy(["1/3", "2/3"]))
    assert "The first 32 of 1,000 points" in shown(es.Dist.uniform(1000))
    assert "| resource | weight | 0 | 1 |" in shown(es.Ensemble([[1, 0], [0, 1]]))
    assert "`theorem_5_4`" in shown(es.bounds(["1/3", "2/3"], {0}))
    r = sympy.Symbol("r")
    assert "$1-r^{2}$" in shown(es.Dist([r**2, 1 - r**2]))


def test_digits_are_never_passed_off_as_exact():
    near = Fraction(1, 4) + Fraction(1, 10**40)
    assert shown(es.Dist([near, 1 - near])).count("≈") == 2


def test_of_many_results_those_that_need_a_look_are_shown_in_full():
    results = es.Results(es.Result(f"c{i}", "unknown" if i == 3 else "proved") for i in range(6))
    assert re.findall(r"\*\*`(\w+)`\*\*", shown(results)) == ["c3"]
    assert shown(results).count("| **proved** |") == 5


@pytest.fixture
def shell(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    shell = InteractiveShell.instance()
    shell.run_line_magic("load_ext", "exactsearch")
    yield shell
    shell.restore_sys_module_state()
    InteractiveShell.clear_instance()


def test_the_magic_shows_results_and_keeps_them(shell):
    with capture_output() as captured:
        shell.run_cell_magic("claims", "--grid 4 --timeout 300 --as found", CELL)
    assert shell.user_ns["found"].witness == {"x": "1"}
    (output,) = captured.outputs
    assert "**refuted**" in output.data["text/markdown"]


def test_the_magic_shows_proofs_when_asked(shell):
    with capture_output() as captured:
        shell.run_cell_magic("claims", "--proofs --timeout 300", "claim half\ngiven n in 1..\nshow n >= 1/2")
    assert [output.data["text/markdown"][:8] for output in captured.outputs] == ["**`half`", "*Proof:*"]


@pytest.mark.parametrize(
    ("line", "cell", "words"),
    [
        ("", CELL.replace("1/2", "y"), "cell:4:15: unknown name `y`"),
        ("--gird 4", CELL, "--grid"),
        ("--as a.b", CELL, "names no variable"),
        ("--claim 'open", CELL, "quotation"),
    ],
)
def test_the_magic_reports_bad_input_without_a_traceback(shell, line, cell, words):
    with pytest.raises(UsageError, match=words):
        shell.run_cell_magic("claims", line, cell)


def kinds(notebook):
    cells = (cell for cell in notebook.cells if cell.cell_type == "code")
    return [
        [(x.output_type, sorted(x.get("data", ()))) for x in cell.outputs if "data" in x] for cell in cells
    ]


def test_there_are_seven_notebooks():
    assert len(NOTEBOOKS) == 7


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_is_saved_with_the_outputs_that_it_gives(path, tmp_path, monkeypatch):
    """Each notebook asserts its own findings."""
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    saved, fresh = (nbformat.read(path, 4) for _ in range(2))
    counts = [cell.execution_count for cell in saved.cells if cell.cell_type == "code"]
    assert counts == list(range(1, len(counts) + 1))
    assert not re.search(r'"stderr"|"error"|(?<![\w/+])/(tmp|home|root|work|Users)/', path.read_text("utf-8"))
    NotebookClient(fresh, timeout=None, resources={"metadata": {"path": tmp_path}}).execute()
    assert kinds(fresh) == kinds(saved)
