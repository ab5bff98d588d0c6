"""A long search on one core and on two, and one that is ten times as large."""

import json
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks import confirm
from benchmarks.enumeration import SPREAD

GRID, LARGER_GRID = 52, 74


def search(grid: int, jobs: int) -> tuple[int, float, float]:
    """Its cases, its seconds, and the most memory in MB that its processes held together."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "spread.claims").write_text(SPREAD)
        options = f"verify spread.claims --size n=8 --grid {grid} --jobs {jobs} --timeout 3600 --json"
        started, peak = time.perf_counter(), 0
        with psutil.Popen(
            [sys.executable, "-m", "exactsearch", *options.split()],
            cwd=folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        ) as run:
            while run.poll() is None:
                with suppress(psutil.Error):
                    peak = max(peak, sum(process.memory_info().rss for process in [run, *run.children()]))
                time.sleep(0.2)
            seconds = time.perf_counter() - started
            return json.load(run.stdout)["results"][0]["cases"], seconds, peak / 1e6


def main() -> None:
    (cases, one, _), (same, two, memory) = search(GRID, 1), search(GRID, 2)
    confirm(cases == same, "the cases on two cores")
    print(
        f"{cases:.1e} cases: one job {one:.1f} s; two jobs {two:.1f} s and {memory:.0f} MB; "
        f"speed-up {one / two:.2f}x"
    )
    more, seconds, peak = search(LARGER_GRID, 2)
    print(
        f"{more / cases:.1f}x the cases, two jobs: {seconds / two:.1f}x the time ({seconds:.0f} s), "
        f"{peak:.0f} MB"
    )
