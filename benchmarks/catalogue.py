"""The claims of the first release, verified by that release and by this checkout."""

import compileall
import io
import json
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path
from typing import NamedTuple

from benchmarks import confirm, timed

RELEASE, CLAIMS, ROUNDS = "d994932", 47, 3
CHECKOUT = Path(__file__).resolve().parent.parent


class Timing(NamedTuple):
    clock: float
    processor: float

    def __str__(self) -> str:
        return f"{self.clock:.1f} s ({self.processor:.1f} s of processor time)"


def unpack_release(folder: Path) -> str | None:
    """Why the release could not be had, if it could not."""
    try:
        command = ["git", "-C", str(CHECKOUT), "archive", RELEASE, "exactsearch", "proofs"]
        archive = subprocess.run(command, capture_output=True, check=True).stdout
    except FileNotFoundError:
        return "git is not installed"
    except subprocess.CalledProcessError:
        return f"commit {RELEASE} is not in this checkout; use a full clone, or run `git fetch --unshallow`"
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder, filter="data")
    return None


def verify(code: Path, files: list[Path], *options: str) -> tuple[dict[str, str], Timing]:
    """Each claim's verdict, from a new process that runs the package in this folder."""
    command = [sys.executable, "-P", "-m", "exactsearch", "verify", *map(str, files), "--json", *options]
    environment = os.environ | {"PYTHONPATH": str(code)}  # which its workers inherit
    before = os.times()
    done, clock = timed(lambda: subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=False))
    after = os.times()
    confirm(done.returncode == 0, f"`verify` of the {code.name} ended with status {done.returncode}")
    processor = after.children_user + after.children_system - before.children_user - before.children_system
    verdicts = {result["name"]: result["verdict"] for result in json.loads(done.stdout)["results"]}
    return verdicts, Timing(clock, processor)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        release, checkout = Path(folder, "release"), Path(folder, "checkout")
        if problem := unpack_release(release):
            print(f"not measured: {problem}")
            return
        # Both start from compiled sources, as installed packages do. The copy has no catalogue of its own.
        shutil.copytree(CHECKOUT / "exactsearch", checkout / "exactsearch")
        compileall.compile_dir(folder, quiet=1)
        files = sorted(release.glob("proofs/*.claims"))
        rounds = []
        for _ in range(ROUNDS):
            expected, old = verify(release, files)
            confirm(len(expected) == CLAIMS, f"the release has {CLAIMS} claims")
            verdicts, new = verify(checkout, files)
            on_one_core, alone = verify(checkout, files, "--jobs", "1")
            confirm(verdicts == on_one_core == expected, "the verdicts are those of the release")
            rounds.append((old, new, alone))
    old, new, alone = map(min, zip(*rounds, strict=True))
    print(f"{CLAIMS} claims, best of {ROUNDS} runs; release {RELEASE}: {old}")
    print(f"this checkout: {new}; {old.clock / new.clock:.2f}x as fast")
    print(f"this checkout with --jobs 1: {alone}; {old.clock / alone.clock:.2f}x as fast")
