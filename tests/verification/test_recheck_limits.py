"""No certificate can make `recheck` pass its time or its memory."""

import json
import subprocess
import sys

import pytest

import exactsearch as es

COMMAND = [sys.executable, "-m", "exactsearch", "recheck"]


def refutation(text, **witness):
    return {"format": 1, "claim": text, "verdict": "refuted", "witness": witness}


QUICK = refutation("claim c\ngiven n in 1..\nshow n < 3", n=3)
SLOW = refutation("claim c\n given n in 1..\n show H(uniform(n)) < 0", n=4_000_000)


def test_a_slow_certificate_is_refused_and_the_next_is_confirmed(tmp_path):
    for name, data in [("slow", SLOW), ("quick", QUICK)]:
        (tmp_path / name).write_text(json.dumps(data))
    arguments = [*COMMAND, "--timeout", "2", "slow", "quick"]
    done = subprocess.run(arguments, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode == 1
    assert "slow: REFUSED: it was not confirmed: time ran out after 2 s" in done.stdout
    assert "quick: confirmed: refuted" in done.stdout


def test_from_python():
    result = es.recheck(SLOW, timeout=1)
    assert (result.name, result.verdict) == ("c", "unknown")
    assert "time ran out after 1 s" in result.reason


def test_reading_the_claim_is_limited_too():
    doubling = "".join(f"let f{i + 1}(x) = f{i}(x) + f{i}(x)\n" for i in range(11))
    blocks = "".join(f"derive d{i}\nlet f0(x) = x\n{doubling}simplify f11(1)\n" for i in range(2500))
    with pytest.raises(es.InputError, match="its claim was not read: time ran out"):
        es.recheck(refutation(f"{blocks}claim c\nshow 2 < 1"), timeout=1)


@pytest.mark.skipif(sys.platform != "linux", reason="the memory limit is set on Linux")
def test_memory_is_limited():
    text = "claim c\ngiven n in 1..\nshow sum(sorted([10^30000 + i for i in range(n)])) < 0"
    greedy = refutation(text, n=10**6)
    result = es.recheck(greedy, timeout=600)
    assert result.verdict == "unknown"
    assert "memory" in result.reason


@pytest.mark.skipif(sys.platform == "win32", reason="a pipe has no name there")
def test_a_certificate_from_a_pipe():
    done = subprocess.run([*COMMAND, "/dev/stdin"], input=json.dumps(QUICK), capture_output=True, text=True)
    assert (done.returncode, done.stdout.split()[-1]) == (0, "refuted")


def test_a_relative_path_follows_the_current_folder(tmp_path, monkeypatch):
    assert es.recheck(QUICK).verdict == "refuted"  # its worker stays in the old folder
    monkeypatch.chdir(tmp_path)
    (tmp_path / "c.json").write_text(json.dumps(QUICK))
    assert es.recheck("c.json").witness == {"n": 3}


@pytest.mark.parametrize(
    ("certificate", "timeout", "says"),
    [(QUICK, float("nan"), "seconds"), (QUICK, "1", "seconds"), (QUICK | {"witness": lambda: 3}, 30, "JSON")],
)
def test_bad_calls(certificate, timeout, says):
    with pytest.raises(es.InputError, match=says):
        es.recheck(certificate, timeout=timeout)
