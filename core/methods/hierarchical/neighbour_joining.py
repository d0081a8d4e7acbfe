"""Neighbour joining (Saitou and Nei 1987), scanning only the rows that could hold the best pair.

Each step joins the pair with the least d[i, j] - u[i] - u[j], where u is a row's sum over two
less than the number of rows. A scan of row i finds its least d[i, j] - u[j]. That can later fall
by no more than the largest rise of any u, step by step, which gives every row a lower bound.
A pair with a newer node needs no bound in the older one's row: the newer one's row covers it.
"""

from typing import NamedTuple

import numpy as np

from genequilt.core import progress
from genequilt.core.arrays import Floats, Indices
from genequilt.core.numeric.blocks import slices
from genequilt.core.numeric.jit import simd_kernel

# Pairs that differ by less than this share of the largest distance are tied.
_ROUNDING = 1e-14
_STEPS_PER_REPORT = 256


class _Rows(NamedTuple):
    """The nodes not yet joined fill the first rows. Join m makes node `leaves + m`."""

    nodes: Indices
    sums: Floats
    u: Floats
    bounds: Floats
    children: Indices
    branches: Floats


def join_neighbours(matrix: Floats) -> tuple[Indices, Floats]:
    """Return each join's two nodes, and the length of the branch above every node.

    Identical rows are joined first, since they would tie at every step. Overwrites `matrix`.
    """
    count = len(matrix)
    sums, tied = matrix.sum(axis=1, dtype=np.float64), _ROUNDING * float(matrix.max())
    rows = _Rows(
        nodes=np.arange(count),
        sums=sums,
        u=sums / max(count - 2, 1),
        bounds=np.full(count, -np.inf),
        children=np.empty((count - 1, 2), dtype=np.int64),
        branches=np.zeros(2 * count - 1),
    )
    np.fill_diagonal(matrix, np.inf)
    remaining = _join_identical(matrix, rows, tied)
    for steps in slices(remaining - 1, _STEPS_PER_REPORT):
        _join_best(matrix, rows, remaining - steps.start, remaining - steps.stop, tied)
        progress.report(1 - (1 - steps.stop / remaining) ** 2)
    return rows.children, rows.branches


@simd_kernel
def _least(row: Floats, u: Floats) -> float:
    """Four running minima, so that one comparison need not wait for the last."""
    quarter = len(row) // 4
    a = b = c = d = np.inf
    for j in range(quarter):
        k = np.uint64(4 * j)
        a, b = min(a, row[k] - u[k]), min(b, row[k + np.uint64(1)] - u[k + np.uint64(1)])
        c = min(c, row[k + np.uint64(2)] - u[k + np.uint64(2)])
        d = min(d, row[k + np.uint64(3)] - u[k + np.uint64(3)])
    for j in range(4 * quarter, len(row)):
        a = min(a, row[j] - u[j])
    return min(min(a, b), min(c, d))


@simd_kernel
def _join_identical(matrix: Floats, rows: _Rows, tied: float) -> int:
    count, row = len(matrix), 0
    while row < count - 1:
        later, found = matrix[row, row + 1 : count], False
        for j in range(len(later)):
            found |= later[j] <= tied
        if found:
            _join(matrix, rows, row, row + 1 + int(np.argmin(later)), count)
            count -= 1
        else:
            row += 1
    return count


@simd_kernel
def _join_best(matrix: Floats, rows: _Rows, start: int, stop: int, tied: float) -> None:
    u, bounds = rows.u, rows.bounds
    for count in range(start, stop, -1):
        # The likeliest row goes first, so that most others need no scan.
        best, lowest = 0, np.inf
        for i in range(count):
            if bounds[i] - u[i] < lowest:
                best, lowest = i, bounds[i] - u[i]
        bounds[best] = _least(matrix[best, :count], u)
        least = bounds[best] - u[best]
        for i in range(count):
            if bounds[i] - u[i] < least - tied:
                bounds[i] = _least(matrix[i, :count], u)
                if bounds[i] - u[i] < least:
                    best, least = i, bounds[i] - u[i]
        row, partner = matrix[best], 0
        while row[partner] - u[partner] > bounds[best]:
            partner += 1
        _join(matrix, rows, min(best, partner), max(best, partner), count)


@simd_kernel
def _join(matrix: Floats, rows: _Rows, a: int, b: int, count: int) -> None:
    """Put the join of rows a < b in row a, and move the last row to b."""
    nodes, sums, u, bounds = rows.nodes, rows.sums, rows.u, rows.bounds
    done, last, between = len(matrix) - count, count - 1, matrix[a, b]
    rows.children[done, 0], rows.children[done, 1] = nodes[a], nodes[b]
    rows.branches[nodes[a]] = (between + u[a] - u[b]) / 2
    rows.branches[nodes[b]] = (between + u[b] - u[a]) / 2

    a_row, b_row, last_row = matrix[a], matrix[b], matrix[last]
    a_row[a] = b_row[b] = total = 0.0
    for j in range(count):
        both = a_row[j] + b_row[j]
        a_row[j] = (both - between) / 2
        sums[j] += a_row[j] - both
        total += a_row[j]
    nodes[a], sums[a], bounds[a] = len(matrix) + done, total, -np.inf

    last_row[a] = a_row[last]
    for j in range(count):
        b_row[j] = last_row[j]
    nodes[b], sums[b], u[b], bounds[b] = nodes[last], sums[last], u[last], bounds[last]
    a_row[b] = a_row[last]
    a_row[a] = b_row[b] = np.inf
    for j in range(last):
        matrix[j, a], matrix[j, b] = a_row[j], b_row[j]

    share = 1 / max(last - 2, 1)
    u[a], rise = np.inf, -np.inf
    for j in range(last):
        rise = max(rise, sums[j] * share - u[j])
        u[j] = sums[j] * share
    for j in range(last if last > 1 else 0):
        bounds[j] -= rise
