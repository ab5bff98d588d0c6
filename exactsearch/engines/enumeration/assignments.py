"""The assignments to an instance's bits, numbered in the order of witnesses, as arrays of truth values.

An array has a row for each bit and a column for each assignment. The sets of one selection come by size and
then lexicographically, and the first selection changes most slowly.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np

from exactsearch.engines.circuit.inputs import Selection
from exactsearch.engines.enumeration.grid import Array

TABULATED_BITS = 16


@cache
def _table(n: int, k: int) -> Array:
    """All the k-sets of n bits, by Pascal's rule: those with the first bit, then those without."""
    table = np.zeros((n, math.comb(n, k)), bool)
    if k == n:
        table[:] = True
    elif k > 0:
        with_first = math.comb(n - 1, k - 1)
        table[0, :with_first] = True
        table[1:, :with_first] = _table(n - 1, k - 1)
        table[1:, with_first:] = _table(n - 1, k)
    return table


def _fill_layer(out: Array, k: int, start: int) -> None:
    """Write the k-sets from number `start` on into `out`, which is all false."""
    pending = [(out, k, start)]
    while pending:
        part, k, start = pending.pop()
        n, count = part.shape
        if count == 0 or k == 0:
            continue
        if k == 1:
            part[start + np.arange(count), np.arange(count)] = True
        elif n <= TABULATED_BITS:
            part[:] = _table(n, k)[:, start : start + count]
        else:
            with_first = math.comb(n - 1, k - 1)
            split = min(count, max(0, with_first - start))
            part[0, :split] = True
            pending.append((part[1:, :split], k - 1, start))
            pending.append((part[1:, split:], k, max(0, start - with_first)))


@lru_cache(maxsize=4)
def _run(n: int, size: int | None, start: int, count: int) -> Array:
    """`count` sets of n bits, of this size or of any, from number `start` on. After the last comes the first.

    The choices of one task mostly ask for the same run, so the array is kept and must not be changed.
    """
    out = np.zeros((n, count), bool)
    done = 0
    while done < count:
        for k in range(n + 1) if size is None else [size]:
            layer = math.comb(n, k)
            if start >= layer:
                start -= layer
                continue
            taken = min(count - done, layer - start)
            _fill_layer(out[:, done : done + taken], k, start)
            done, start = done + taken, 0
            if done == count:
                break
    out.flags.writeable = False
    return out


class Assignments:
    def __init__(self, selections: Sequence[Selection]) -> None:
        self._selections = selections
        self.size = math.prod(selection.size for selection in selections)

    def columns(self, start: int, stop: int) -> Array:
        """The assignments with these numbers, which may be too large for any array."""
        length, stride = stop - start, self.size
        rows = []
        for selection in self._selections:
            stride //= selection.size  # how many assignments in a row share this selection's set
            first, offset = divmod(start, stride)
            count = min((stop - 1) // stride - first + 1, selection.size)
            sets = _run(len(selection.bits), selection.k, first % selection.size, count)
            if stride == 1 and count == length:
                rows.append(sets)
            elif stride >= length:
                changed = np.arange(length) >= min(stride - offset, length)
                rows.append(sets.take(changed.astype(int) % count, axis=1))
            else:
                rows.append(sets.take((offset + np.arange(length)) // stride % count, axis=1))
        return rows[0] if len(rows) == 1 else np.concatenate([np.zeros((0, length), bool), *rows])
