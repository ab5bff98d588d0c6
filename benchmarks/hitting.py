"""The exact mean time of the (1+1) EA on OneMax, against a dense FLINT solve and, if it is found, Storm."""

import time
from collections.abc import Callable
from fractions import Fraction
from importlib.util import find_spec

from flint import fmpz_mat

import exactsearch as es
from benchmarks import confirm


def onemax(bits: tuple[int, ...]) -> int:
    """A plain function, of which exactsearch knows nothing."""
    return sum(bits)


def best_of(times: int, work: Callable[[], Fraction]) -> tuple[Fraction, float]:
    """The result, and the least CPU time that it took."""
    seconds = []
    for _ in range(times):
        began = time.process_time()
        result = work()
        seconds.append(time.process_time() - began)
    return result, min(seconds)


def with_plain_function(n: int) -> Fraction:
    bits = es.algorithms.bit_strings(n)
    return es.hitting_time(es.algorithms.one_plus_one(bits, ties="move"), bits, onemax, {(1,) * n}).mean


def with_problem(n: int) -> Fraction:
    problem = es.problems.onemax(n)
    return es.hitting_time(es.algorithms.one_plus_one(problem.space, ties="move"), problem).mean


def transitions(n: int) -> list[dict[int, int]]:
    """The chain on all strings, with each chance times n^n."""
    chances = [(n - 1) ** (n - distance) for distance in range(n + 1)]
    rows = []
    for x in range(2**n):
        better = (y for y in range(2**n) if y != x and y.bit_count() >= x.bit_count())
        row = {y: chances[(x ^ y).bit_count()] for y in better}
        rows.append(row | {x: n**n - sum(row.values())})
    return rows


def with_flint(n: int) -> Fraction:
    rows = transitions(n)[:-1]
    matrix = [[n**n * (x == y) - row.get(y, 0) for y in range(len(rows))] for x, row in enumerate(rows)]
    total = sum(fmpz_mat(matrix).solve(fmpz_mat(len(rows), 1, [n**n] * len(rows))).entries())
    return 1 + Fraction(int(total.p), int(total.q)) / 2**n


def storm_solver(n: int) -> Callable[[], Fraction]:
    """Builds Storm's model, in exact mode with its default solver. The result solves it."""
    import stormpy
    from stormpy import datastructures, models

    exact, count = stormpy.Rational, 2**n
    builder = datastructures.SparseMatrixBuilder[exact](rows=count, columns=count, force_dimensions=False)
    for x, row in enumerate(transitions(n)):
        for y in sorted(row):
            builder.add_next_value(x, y, exact(f"{row[y]}/{n**n}"))
    labels = models.StateLabeling(count)
    for label, state in ("init", 0), ("hit", count - 1):
        labels.add_label(label)
        labels.add_label_to_state(label, state)
    queries = models.SparseRewardModel[exact](optional_state_reward_vector=[exact(1)] * count)
    model = models.SparseDtmc[exact](
        models.SparseModelComponents[exact](
            transition_matrix=builder.build(), state_labeling=labels, reward_models={"queries": queries}
        )
    )
    (question,) = stormpy.parse_properties('R=? [F "hit"]')

    def solve() -> Fraction:
        result = stormpy.model_checking(model, question, only_initial_states=False)
        return 1 + sum(Fraction(str(result.get_value(x))) for x in range(count)) / count

    return solve


def main() -> None:
    ours, fast = best_of(5, lambda: with_plain_function(8))
    print(f"8 bits, OneMax as a plain function, building and solving: {fast:.3f} s")
    peers = {"one dense FLINT solve, building and solving": lambda: with_flint(8)}
    if find_spec("stormpy"):
        peers["Storm, exact, building and solving"] = lambda: storm_solver(8)()
        peers["Storm, exact, solving only"] = storm_solver(8)
    else:
        print("  Storm is not installed: `pip install stormpy` adds it")
    for name, peer in peers.items():
        theirs, slow = best_of(5, peer)
        confirm(ours == theirs, f"the mean differs from that of {name}")
        print(f"  {name}: {slow:.3f} s, {slow / fast:.1f}x as long")
    ours, seconds = best_of(1, lambda: with_plain_function(10))
    confirm(ours == with_problem(10), "the mean at 10 bits differs from the lumped one")
    print(f"10 bits, OneMax as a plain function: {seconds:.2f} s")
    ours, seconds = best_of(1, lambda: with_problem(100))
    confirm(round(ours) == 1071, "the mean at 100 bits is not about 1,071")
    print(f"es.problems.onemax(100): {seconds:.2f} s")


if __name__ == "__main__":
    main()
