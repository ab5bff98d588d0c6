"""Claims about all real distributions, beside Z3 on the direct encoding and beside Hypothesis."""

import random
import statistics
from collections.abc import Callable
from fractions import Fraction
from itertools import combinations, count
from math import comb
from typing import Any

import z3
from hypothesis import find, settings
from hypothesis import strategies as st

import exactsearch as es
from benchmarks import confirm, timed

LIMIT = 10
LEMMA = """claim lemma_6_2: Maximum mass over a target set
    given n in 1..
    given k in 1..n
    assume 2*k <= n
    given P in dist(n)
    let p = k / n
    let masses(j) = [P(t) for t in subsets(n, j)]
    show max(masses(k)) <= 1 - (1 - p)/p * min(masses(k))
"""


def lemma_fails(masses: list[Any], n: int, k: int) -> Any:
    most, least = z3.Reals("most least")
    bounded = [z3.And(least <= x, x <= most) for x in masses]
    attained = [z3.Or([end == x for x in masses]) for end in (most, least)]
    return z3.And(*bounded, *attained, 2 * k <= n, k * most > k - (n - k) * least)


def famine_fails(masses: list[Any], n: int, k: int) -> Any:
    q = z3.Real("q")
    return z3.And(q > 0, q <= 1, n * z3.Sum([z3.If(x >= q, q, 0) for x in masses]) > k * comb(n, k))


def direct_reach(fails: Callable[[list[Any], int, int], Any]) -> int:
    """The largest n up to which Z3 settles every k within the limit in all, with each target written out."""
    left = float(LIMIT)
    for n in count(1):
        points = z3.RealVector("P", n)
        for k in range(1, n + 1):
            solver = z3.SimpleSolver()
            solver.set("timeout", max(1, int(1000 * left)))
            solver.add(*(x >= 0 for x in points), z3.Sum(points) == 1)
            solver.add(fails([z3.Sum(t) for t in combinations(points, k)], n, k))
            answer, seconds = timed(solver.check)
            left -= seconds
            if str(answer) != "unsat" or left <= 0:
                return n - 1
    raise AssertionError


def by_hypothesis(seed: int) -> tuple[int, int, list[Fraction]]:
    @st.composite
    def cases(draw: Any) -> tuple[int, int, list[Fraction]]:
        weights = draw(st.lists(st.integers(0, 100), min_size=1, max_size=8).filter(sum))
        return len(weights), draw(st.integers(1, len(weights))), [Fraction(w, sum(weights)) for w in weights]

    def fails(case: tuple[int, int, list[Fraction]]) -> bool:
        n, k, points = case
        masses = [sum(t) for t in combinations(points, k)]
        return max(masses) > 1 - Fraction(n - k, k) * min(masses)

    return find(
        cases(), fails, settings=settings(database=None, max_examples=10_000), random=random.Random(seed)
    )


def main() -> None:
    result, seconds = timed(lambda: es.verify(LEMMA, method="solve", size={"n": 200}, timeout=600))
    confirm(result.verdict == "proved-in-scope", "Lemma 6.2")
    print(
        f"Lemma 6.2, all P and k: n = 200 in {seconds:.1f} s; "
        f"direct Z3 reaches n = {direct_reach(lemma_fails)} in {LIMIT} s"
    )
    reach = es.verify("b_theorem_3", method="solve", max_size=99, timeout=LIMIT).proved_scope["n"][1]
    print(
        f"Famine of Favorable Targets in {LIMIT} s: n = {reach}; "
        f"direct Z3 reaches n = {direct_reach(famine_fails)}"
    )

    peers = [timed(lambda seed=seed: by_hypothesis(seed)) for seed in range(11)]
    smallest = sum(case[0] == 3 and max(x.denominator for x in case[2]) == 2 for case, _ in peers)
    printed = LEMMA.replace("    assume 2*k <= n\n", "")
    first, *later = (timed(lambda i=i: es.verify(f"{printed}    let run = {i}\n")) for i in range(12))
    confirm(
        all(r.witness == {"n": 3, "k": 2, "P": ["1/2", "1/2", "0"]} for r, _ in [first, *later]),
        "the witness",
    )
    ours, peer = (statistics.median(seconds for _, seconds in runs) for runs in (later, peers))
    print(
        f"refuting Lemma 6.2 as printed: {1000 * ours:.1f} ms ({first[1]:.2f} s if a worker must start first)"
    )
    print(
        f"  Hypothesis {1000 * peer:.0f} ms, the smallest witness in {smallest} of {len(peers)}; "
        f"ratio {peer / ours:.1f}x"
    )
