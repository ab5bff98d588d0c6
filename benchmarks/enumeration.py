"""Enumeration beside a plain loop over fractions, and the time that the command takes to start."""

import math
import subprocess
import sys
from fractions import Fraction
from itertools import islice

import exactsearch as es
from benchmarks import confirm, timed
from exactsearch.kernel.evaluate.extents import compositions

SPREAD = """claim spread
    given n in 1..
    given P in dist(n)
    show sum(i*P[i] for i in range(n))^2 <= sum(i^2*P[i] for i in range(n))
"""
SAMPLE = 50_000


def fraction_loop(n: int, grid: int) -> int:
    holds = 0
    for numerators in islice(compositions(grid, n), SAMPLE):
        masses = [Fraction(x, grid) for x in numerators]
        holds += sum(i * masses[i] for i in range(n)) ** 2 <= sum(i**2 * masses[i] for i in range(n))
    return holds


def main() -> None:
    holds, plain = timed(lambda: fraction_loop(8, 30))
    result, fast = timed(lambda: es.verify(SPREAD, size={"n": 8}, grid=30, timeout=600))
    confirm(holds == SAMPLE and result.cases == math.comb(37, 7), "the cases with no symmetry")
    rate, peer = result.cases / fast, SAMPLE / plain
    print(
        f"no symmetry, n = 8, grid 30: {rate:.2e} cases/s; Fraction loop {peer:.2e}; ratio {rate / peer:.0f}x"
    )

    def command(*arguments: str) -> bytes:
        return subprocess.run(
            [sys.executable, "-m", "exactsearch", *arguments], capture_output=True, check=True
        ).stdout

    output, seconds = timed(lambda: command("verify", "lemma_6_2", "--size", "n=16", "--grid", "24"))
    cases = 8 * math.comb(39, 15)
    confirm(f"{cases:,} cases".encode() in output, "the cases of Lemma 6.2")
    print(f"Lemma 6.2, n = 16, grid 24: {cases:.1e} cases in {seconds:.2f} s, the command's start included")
    print(f"exactsearch --help: {min(timed(lambda: command('--help'))[1] for _ in range(3)):.2f} s")
