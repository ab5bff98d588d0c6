"""Certificates are written by `verify`, and `recheck` confirms or refuses them."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from exactsearch.cli import main
from exactsearch.kernel.certificate import MAX_BYTES

TESTS = Path(__file__).parent.parent
CLAIMS = """
claim famine: Few targets are favoured
    given n in 1..
    given k in 0..n
    given P in dist(n)
    given q in (0, 1]
    assume n >= 2
    show count(P(t) >= q for t in subsets(n, k)) <= binomial(n, k) * k / (n * q)

claim half
    given n in 1..
    given P in dist(n)
    show P[0] <= 1/2
    expect refuted

claim ratio
    given x in [0, 1]
    show x / x == 1
    expect undefined

claim finite
    given t in subsets(4)
    show sorted([len(t), 5])[0] <= 4
"""


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("certificates")
    (folder / "mine.claims").write_text(CLAIMS, encoding="utf-8")
    assert run("verify", folder / "mine.claims", "--certificates", folder, "--timeout", 120).exit_code == 0
    return folder


@pytest.fixture
def recheck_edited(folder, tmp_path):
    def recheck(name, edit):
        data = json.loads((folder / f"{name}.json").read_text())
        (tmp_path / "edited.json").write_text(json.dumps(edit(data)))
        return run("recheck", tmp_path / "edited.json")

    return recheck


def test_each_verdict_is_confirmed_with_its_statement(folder):
    result = run("recheck", *sorted(folder.glob("*.json")))
    assert result.exit_code == 0
    assert "claim famine: Few targets are favoured\n    given n in 1.." in result.output
    assert "famine.json: confirmed: proved, resting on " in result.output
    assert "Markov's inequality" in result.output
    for ending in (
        "half.json: confirmed: refuted",
        "ratio.json: confirmed: undefined",
        "finite.json: confirmed: proved",
    ):
        assert ending in result.output


def test_the_proof_is_printed_on_request(folder):
    assert "by double_counting" in run("recheck", "--proof", folder / "famine.json").output


def test_rechecking_loads_no_solver(folder):
    script = (
        "import sys; from exactsearch.cli import main\n"
        "try: main(['recheck', *sys.argv[1:]])\n"
        "finally: print(sorted({'z3', 'sympy', 'numpy', 'highspy', 'exactsearch.engines'} & {*sys.modules}))"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, *folder.glob("*.json")], capture_output=True, text=True
    )
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, "[]")


def claim_with(old, new):
    return lambda data: json.loads(json.dumps(data).replace(old, json.dumps(new)[1:-1]))


@pytest.mark.parametrize(
    ("name", "edit", "message"),
    [
        ("famine", claim_with(") <= b", ") < b"), "(n * q)`, step h"),
        ("famine", claim_with("(0, 1]", "[0, 1]"), "goal `needs of show"),
        ("famine", claim_with("n >= 2", "n < 0"), "the example is wrong: it fails an assumption"),
        ("famine", lambda data: data | {"example": None}, "the example cannot be read"),
        ("famine", lambda data: data | {"example": {"n": 2}}, "a value is missing"),
        ("famine", lambda data: data | {"proof": None}, "infinitely many cases"),
        ("famine", lambda data: data | {"proof": {"lemmas": [], "goals": {}}}, "it has no proof"),
        ("half", claim_with("1/2", "1"), "the claim holds there"),
        ("half", lambda data: data | {"witness": {"n": 1, "P": [2]}}, "outside its domain"),
        ("half", lambda data: data | {"witness": {"n": 1, "P": ["__import__('os')"]}}, "cannot be read"),
        ("half", lambda data: data | {"witness": {"n": 10**30, "P": [1]}}, "outside its domain"),
        ("half", lambda data: data | {"verdict": "undefined"}, "the claim is false there"),
        ("ratio", lambda data: data | {"verdict": "refuted"}, "the claim is undefined there"),
        ("finite", claim_with("<= 4", "<= 3"), "false in one of its cases"),
        ("finite", claim_with("[0]", "[len(t)] - 1"), "undefined in one of its cases"),
    ],
)
def test_a_certificate_that_does_not_hold_is_refused(recheck_edited, name, edit, message):
    result = recheck_edited(name, edit)
    assert result.exit_code == 1
    assert "REFUSED" in result.output
    assert message in result.output


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda data: data | {"format": 3}, "update exactsearch"),
        (lambda data: data | {"format": True}, "not a certificate"),
        (lambda data: [data], "not a certificate"),
        (lambda data: data | {"verdict": "checked"}, "must be one of"),
        (lambda data: data | {"verdict": ["proved"]}, "must be one of"),
        (lambda data: data | {"axioms": []}, "its fields must be"),
        (lambda data: data | {"claim": None}, "its fields must be"),
        (lambda data: data | {"claim": CLAIMS}, "one claim"),
        (lambda data: data | {"claim": "mine.claims"}, "not part of the notation"),
        (lambda data: data | {"claim": "x" * MAX_BYTES}, "longer than the limit"),
    ],
)
def test_what_is_no_certificate_cannot_be_read(recheck_edited, edit, message):
    result = recheck_edited("famine", edit)
    assert result.exit_code == 2
    assert message in result.output


def test_a_damaged_file_cannot_be_read_and_the_others_are_still_checked(folder, tmp_path):
    data = (folder / "famine.json").read_bytes()
    twice = data.replace(b'"verdict"', b'"claim": "", "verdict"')
    for content in (data[: len(data) // 2], b"", b"\xff\x00\xfe", b"[" * 100_000, twice):
        (tmp_path / "bad.json").write_bytes(content)
        result = run("recheck", tmp_path / "bad.json", folder / "half.json")
        assert result.exit_code == 2
        assert "bad.json: cannot be read" in result.output
        assert "half.json: confirmed" in result.output
    assert run("recheck", tmp_path / "missing.json").exit_code == 2


def test_a_byte_order_mark_or_another_encoding_reads_the_same(folder, tmp_path):
    for encoding in ("utf-8-sig", "utf-16"):
        text = (folder / "famine.json").read_text().replace("\n", "\r\n")
        (tmp_path / "saved.json").write_bytes(text.encode(encoding))
        assert run("recheck", tmp_path / "saved.json").exit_code == 0


def test_too_many_cases_are_not_confirmed(folder, tmp_path):
    data = claim_with("subsets(4)", "subsets(200)")(json.loads((folder / "finite.json").read_text()))
    (tmp_path / "big.json").write_text(json.dumps(claim_with("<= 4", "<= 5")(data)))
    assert run("recheck", "--timeout", 0.2, tmp_path / "big.json").exit_code == 1


def test_a_title_cannot_drive_the_terminal(recheck_edited):
    assert "\x1b" not in recheck_edited("famine", claim_with("Few", "\x1b[2JFew")).output


@pytest.mark.parametrize("path", sorted(TESTS.glob("cases/forged/*.json")), ids=lambda path: path.stem)
def test_a_forged_proof_of_a_false_claim_is_refused(path):
    assert run("recheck", path).exit_code == 1


@pytest.mark.parametrize("version", [1, 2])
def test_stored_certificates_still_hold(version):
    """These files are never written again: a change that breaks one needs a migration."""
    stored = sorted(TESTS.glob(f"stored/certificates-{version}/*.json"))
    assert run("recheck", *stored).output.count(": confirmed: ") == len(stored) > 0
