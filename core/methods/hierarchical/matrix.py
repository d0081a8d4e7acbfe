"""Any linkage on a full distance matrix, by a chain of nearest neighbours.

Follow nearest neighbours until two clusters point at each other; they can be merged at once.
A merge changes a row and a column, and writing a column touches a new cache line in every row.
So columns are never written: a row replays the merges that it has missed when it is next read.
"""

from typing import NamedTuple

import numpy as np

from genequilt.core import progress
from genequilt.core.arrays import Floats, Indices
from genequilt.core.numeric.jit import simd_kernel

_AVERAGE, _COMPLETE, _SINGLE, _WARD = range(4)
_RULES = {"average": _AVERAGE, "complete": _COMPLETE, "single": _SINGLE, "ward": _WARD}
_PROGRESS_STEPS = 20


class _History(NamedTuple):
    """Merge m put `pairs[m, 1]` into `pairs[m, 0]`; row i has replayed `replayed[i]` merges."""

    pairs: Indices
    pair_sizes: Floats
    heights: Floats
    sizes: Floats
    replayed: Indices


def merge_on_matrix(matrix: Floats, linkage: str) -> tuple[Indices, Floats]:
    """Return merges and their heights. Overwrites `matrix`, which for Ward holds squares."""
    count = len(matrix)
    np.fill_diagonal(matrix, np.inf)
    history = _History(
        pairs=np.empty((count - 1, 2), dtype=np.int64),
        pair_sizes=np.empty((count - 1, 2)),
        heights=np.empty(count - 1),
        sizes=np.ones(count),
        replayed=np.zeros(count, dtype=np.int64),
    )
    done = 0
    for until in np.linspace(0, count - 1, _PROGRESS_STEPS + 1).astype(int)[1:]:
        _merge_until(matrix, history, _RULES[linkage], done, until)
        done = until
        progress.report(done / (count - 1))
    return history.pairs, history.heights


@simd_kernel
def _joined(
    rule: int, to_a: float, to_b: float, between: float, a_size: float, b_size: float, size: float
) -> float:
    """Lance and Williams: the distance to two merged clusters from a third of the given size."""
    if rule == _AVERAGE:
        return (a_size * to_a + b_size * to_b) / (a_size + b_size)
    if rule == _WARD:
        weighted = (a_size + size) * to_a + (b_size + size) * to_b - size * between
        return weighted / (a_size + b_size + size)
    return max(to_a, to_b) if rule == _COMPLETE else min(to_a, to_b)


@simd_kernel
def _catch_up(row: Floats, cluster: int, history: _History, rule: int, done: int) -> None:
    if done - history.replayed[cluster] > len(row) // 64:
        # Memory is read much faster in order than as the merges hop about. The diagonal is
        # infinite, so this only brings the row into the cache.
        total = 0.0
        for position in range(0, len(row), 8):
            total += row[position]
        row[cluster] += total
    # With the rule a constant, each copy of the loop is compiled without the choice inside it.
    if rule == _AVERAGE:
        _replay(row, cluster, history, _AVERAGE, done)
    elif rule == _COMPLETE:
        _replay(row, cluster, history, _COMPLETE, done)
    elif rule == _SINGLE:
        _replay(row, cluster, history, _SINGLE, done)
    else:
        _replay(row, cluster, history, _WARD, done)


@simd_kernel
def _replay(row: Floats, cluster: int, history: _History, rule: int, done: int) -> None:
    pairs, pair_sizes, heights = history.pairs, history.pair_sizes, history.heights
    size = history.sizes[cluster]
    for merge in range(history.replayed[cluster], done):
        a, b = np.uint64(pairs[merge, 0]), np.uint64(pairs[merge, 1])
        a_size, b_size = pair_sizes[merge, 0], pair_sizes[merge, 1]
        row[a] = _joined(rule, row[a], row[b], heights[merge], a_size, b_size, size)
        row[b] = np.inf
    history.replayed[cluster] = done


@simd_kernel
def _position_of_least(row: Floats) -> int:
    least, least_start = np.inf, 0
    for start in range(0, len(row), 256):
        chunk = row[start : start + 256]
        smaller = False
        for position in range(len(chunk)):
            smaller |= chunk[position] < least
        if smaller:
            for position in range(len(chunk)):
                if chunk[position] < least:
                    least, least_start = chunk[position], start + position
    return least_start


@simd_kernel
def _merge_until(matrix: Floats, history: _History, rule: int, done: int, until: int) -> None:
    sizes = history.sizes
    chain, links = np.empty(len(matrix) + 1, dtype=np.int64), np.empty(len(matrix) + 1)
    # A merged cluster keeps the lower position, so cluster 0 is always there to start from.
    length, chain[0], links[0] = 1, 0, np.inf
    on_chain = np.zeros(len(matrix), dtype=np.bool_)
    while done < until:
        tip = chain[length - 1]
        on_chain[tip] = True
        _catch_up(matrix[tip], tip, history, rule, done)
        nearest = _position_of_least(matrix[tip])
        # Rows round separately, so a tie can look like a step back along the chain.
        if not on_chain[nearest] and matrix[tip, nearest] < links[length - 1]:
            chain[length], links[length] = nearest, matrix[tip, nearest]
            length += 1
            continue
        a, b = min(tip, chain[length - 2]), max(tip, chain[length - 2])
        _catch_up(matrix[chain[length - 2]], chain[length - 2], history, rule, done)
        a_row, b_row, a_size, b_size = matrix[a], matrix[b], sizes[a], sizes[b]
        height = a_row[b]
        for other in range(len(a_row)):
            a_row[other] = _joined(
                rule, a_row[other], b_row[other], height, a_size, b_size, sizes[other]
            )
        a_row[a] = a_row[b] = np.inf
        history.pairs[done, 0], history.pairs[done, 1], history.heights[done] = a, b, height
        history.pair_sizes[done, 0], history.pair_sizes[done, 1] = a_size, b_size
        done += 1
        sizes[a] += b_size
        history.replayed[a] = done
        on_chain[a] = on_chain[b] = False
        length = max(length - 2, 1)
