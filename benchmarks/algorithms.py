"""The (1+1) EA on OneMax for 50 steps, exactly: against icepool at 8 bits, and alone at 10."""

import multiprocessing
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from fractions import Fraction

import exactsearch as es

STEPS = 50


def with_exactsearch(bits: int) -> tuple[list[Fraction], float]:
    """The per-query strategy, and the seconds that it took."""
    one_plus_one = es.algorithms.one_plus_one
    began = time.process_time()
    algorithm = one_plus_one(2**bits, ties="move")
    strategy = es.run(algorithm, 2**bits, int.bit_count, steps=STEPS).strategy()
    return list(strategy), time.process_time() - began


def with_icepool(bits: int, *, tabulated: bool) -> tuple[list[Fraction], float]:
    """A step maps the selection rule over the current point and the flips.

    If `tabulated`, the merging is done for it: each state's transition is built once beforehand.
    """
    import icepool

    began = time.process_time()
    points = range(2**bits)
    flips = icepool.Die({mask: (bits - 1) ** (bits - mask.bit_count()) for mask in points})

    def select(x: int, mask: int) -> int:
        return x ^ mask if (x ^ mask).bit_count() >= x.bit_count() else x

    table = {x: icepool.map(select, x, flips) for x in points} if tabulated else None
    currents = [icepool.Die(points)]
    for _ in range(STEPS - 2):
        currents.append(currents[-1].map(table) if table else icepool.map(select, currents[-1], flips))
    later = icepool.Die(currents) ^ flips
    strategy = [(Fraction(1, len(points)) + (STEPS - 1) * later.probability(x)) / STEPS for x in points]
    return strategy, time.process_time() - began


def in_its_own_process(bits: int) -> tuple[float, float]:
    """Seconds, and megabytes at the peak."""
    _, seconds = with_exactsearch(bits)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return seconds, peak / 2 ** (20 if sys.platform == "darwin" else 10)


def main() -> None:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        seconds, megabytes = pool.submit(in_its_own_process, 10).result()
    ours, fast = with_exactsearch(8)
    print(f"(1+1) EA, OneMax, 8 bits, {STEPS} steps: {fast:.3f} s")
    for name, tabulated in (("icepool", False), ("icepool, transitions tabulated beforehand", True)):
        theirs, slow = with_icepool(8, tabulated=tabulated)
        if ours != theirs:
            raise AssertionError(f"the strategy differs from that of {name}")
        print(f"  {name}: {slow:.2f} s, {slow / fast:.0f}x as long")
    print(f"(1+1) EA, OneMax, 10 bits, {STEPS} steps: {seconds:.2f} s, {megabytes:.0f} MB")


if __name__ == "__main__":
    main()
