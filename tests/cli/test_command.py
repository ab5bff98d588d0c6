"""The command, run as a user runs it."""

import json
import signal
import subprocess
import sys

import pytest

COMMAND = [sys.executable, "-m", "exactsearch"]
ENDLESS = "claim endless\ngiven n in 1..\ngiven P in dist(n)\nshow P[0] * P[n - 1] <= 1\n"


def run(*arguments, cwd=None):
    return subprocess.run([*COMMAND, *arguments], capture_output=True, text=True, cwd=cwd, check=False)


@pytest.fixture
def verify(tmp_path):
    def check(text, *options):
        (tmp_path / "a.claims").write_text(text, encoding="utf-8")
        return run("verify", "a.claims", "--timeout", "120", *options, cwd=tmp_path)

    return check


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("claim a\nshow 1 < 2\nclaim b\nshow 2 < 1\nexpect refuted", 0),
        ("claim a\nshow 2 < 1\nclaim b\ngiven x in [0, 1]\nshow x < 2\nexpect proved", 1),
        ("claim b\ngiven x in [0, 1]\nshow x < 2\nexpect proved", 3),
    ],
)
def test_exit_status_and_json(verify, text, status):
    done = verify(text, "--json", "--grid", "2")
    assert (done.returncode, done.stderr) == (status, "")
    assert json.loads(done.stdout)["format"] == 1


@pytest.mark.parametrize(
    ("text", "options", "says"),
    [
        ("claim a\n  show 1 < x", [], "a.claims:2:12: unknown name `x`"),
        ("", [], "a.claims:1:1: there is no claim here"),
        (ENDLESS, ["--size", "n=two"], "--size n=8"),
        (ENDLESS, ["--size", "m=2"], "no claim has an integer `given` named m"),
        (ENDLESS, ["--at", "{n: 1}"], "not JSON"),
        (ENDLESS, ["--claim", "endles"], "did you mean endless"),
        (ENDLESS, ["missing.claims"], "missing.claims: cannot read"),
        (ENDLESS, ["a.claims"], "already used"),
        (ENDLESS + "using nothing_known", [], "neither a fact nor an earlier claim"),
    ],
)
def test_bad_input(verify, text, options, says):
    done = verify(text, "--json", *options)
    assert (done.returncode, done.stdout) == (2, "")
    assert says in done.stderr
    assert "Traceback" not in done.stderr


def test_a_refutation_shows_both_sides_and_titles_stay_text(verify):
    done = verify("claim a: [bold]\x1b[31m title\ngiven x in [0, 1]\nassume x == 1/3\nshow h(x) < x")
    for part in ["x = 1/3", "log2(3) - 2/3  (0.9182958341)", "1/3  (0.3333333333)", "[bold]\\x1b[31m title"]:
        assert part in done.stdout


def test_the_catalogue_by_name(tmp_path):
    assert "lemma_6_2_as_printed" in run("list").stdout
    (tmp_path / "copy.claims").write_text(run("show", "lemma_6_2_as_printed").stdout, encoding="utf-8")
    at = ["--json", "--at", '{"n": 3, "k": 2, "P": [0.5, "1/2", 0]}']
    results = [
        run("verify", name, *at, cwd=tmp_path).stdout for name in ("copy.claims", "lemma_6_2_as_printed")
    ]
    assert results[0] == results[1]
    assert json.loads(results[0])["results"][0]["sides"][0]["right"] == "3/4"


def test_queries_are_saved(tmp_path):
    run(
        "verify",
        "lemma_6_2",
        "--method",
        "solve",
        "--size",
        "n=4",
        "--smtlib",
        str(tmp_path),
        "--timeout",
        "120",
    )
    assert [file.read_text().splitlines()[-1] for file in tmp_path.iterdir()] == ["(check-sat)"]


def test_help_imports_no_mathematics():
    script = "import sys; from exactsearch.cli import main; main(['--help'], standalone_mode=False)\n"
    script += "print(*sys.modules)"
    modules = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout.split()
    assert not {"flint", "numpy", "sympy", "z3", "rich"} & set(modules)


def test_an_interrupt_prints_what_was_finished(tmp_path):
    (tmp_path / "a.claims").write_text(f"claim quick\nshow 1 < 2\n{ENDLESS}claim never\nshow 1 < 2")
    arguments = [*COMMAND, "verify", "a.claims", "--method", "enumerate", "--timeout", "600", "--jobs", "1"]
    with subprocess.Popen(
        arguments,
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
    ) as process:
        while "quick" not in process.stdout.readline():
            pass
        process.send_signal(signal.SIGINT)
        output, errors = process.communicate()
    assert process.returncode == 130
    assert "1 proved" in output
    assert "not reached" in output
    assert "Traceback" not in errors


def test_the_library_is_listed_and_shown_with_its_proofs():
    assert "lemma   markov  " in run("list").stdout
    rows = run("list", "--library").stdout.splitlines()
    assert {row.split()[0] for row in rows} == {"axiom", "lemma"}
    shown = run("show", "markov").stdout
    assert "Axioms that it rests on:" in shown
    assert "\n    proof\n    have " in shown
    assert "size_S" not in shown
