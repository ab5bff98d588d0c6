"""Sauer's lemma over all families, beside a plain Python loop over bit masks."""

import math
import statistics
from itertools import count

import exactsearch as es
from benchmarks import confirm, timed

SAUER = """claim sauer_{run}
    given n in 1..
    given d in 0..n
    given C in families(n)
    let shattered(s) = all(any(c & s == b for c in C) for b in subsets(n) if b <= s)
    assume all(len(s) <= d for s in subsets(n) if shattered(s))
    show len(C) <= {bound}
"""
TRUE_BOUND = "sum(binomial(n, i) for i in 0..d)"
RUNS = count()


def sauer(bound: str = TRUE_BOUND, **options: object) -> es.Result:
    """Each run has a new name, so that a worker cannot use a circuit that it has kept."""
    return es.verify(SAUER.format(run=next(RUNS), bound=bound), **options)[0]


def mask_loop(n: int) -> int:
    """The number of cases that meet the assumption. Each family's dimension is found only once."""
    points = range(1 << n)
    cases = 0
    for mask in range(1 << len(points)):
        family = [c for c in points if mask >> c & 1]
        shattered = (s for s in points if len({c & s for c in family}) == 1 << s.bit_count())
        dimension = max((s.bit_count() for s in shattered), default=0)
        for d in range(dimension, n + 1):
            confirm(len(family) <= sum(math.comb(n, i) for i in range(d + 1)), "Sauer's lemma")
            cases += 1
    return cases


def main() -> None:
    cases, plain = timed(lambda: mask_loop(4))
    sauer(size={"n": 2}, method="enumerate")  # starts the worker
    runs = [timed(lambda: sauer(size={"n": 4}, method="enumerate")) for _ in range(11)]
    confirm(all(result.cases == cases for result, _ in runs), "the cases at n = 4")
    fast = statistics.median(seconds for _, seconds in runs)
    print(f"n = 4, enumerated: {fast:.3f} s; loop over bit masks {plain:.2f} s; ratio {plain / fast:.0f}x")

    result, seconds = timed(lambda: sauer(size={"n": 5}, method="solve"))
    confirm(result.verdict == "proved-in-scope", "the verdict at n = 5")
    print(f"n = 5, solved: {seconds:.2f} s")

    result, seconds = timed(lambda: sauer("d * n + 1"))
    confirm(result.verdict == "refuted" and result.witness["n"] == 4, "the bound d n + 1")
    print(f"the bound d n + 1, refuted with default options: {seconds:.2f} s")
