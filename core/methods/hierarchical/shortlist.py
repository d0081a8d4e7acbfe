"""Each point's few nearest others, with a proven bound on all the rest.

One single-precision matrix product ranks every pair. Each value is first lowered by the most
that rounding could have raised it, so the last one kept is a true lower bound on every point
left off the list. Callers then decide among the few in double precision.
"""

from typing import NamedTuple

import numpy as np

from genequilt.core import progress
from genequilt.core.arrays import Floats, Indices
from genequilt.core.numeric.blocks import for_blocks, slices
from genequilt.core.numeric.jit import simd_kernel
from genequilt.core.numeric.nearest import keep_smallest, keep_smallest_by_column

LENGTH = 12
# Points this close, squared, differ only by rounding: nothing can be nearer.
IDENTICAL = 1e-29
_ROWS, _COLUMNS, _SQUARE = 384, 2048, 720


class _Terms(NamedTuple):
    offsets: Floats
    inverses: Floats
    labels: Indices


def shortlists(
    points: Floats, offsets: Floats, inverse_sizes: Floats, labels: Indices, rows: Indices
) -> tuple[Indices, Floats]:
    """For each of `rows`, list the nearest points of another label, and bound the others.

    The distance from i to j is (offsets[i] + offsets[j] - 2 points[i] . points[j]) divided by
    (inverse_sizes[i] + inverse_sizes[j]). `points` are float32. Lists are padded with -1.
    """
    rounding = (points.shape[1] + 8) * 2.0**-24
    terms = _Terms(
        (offsets * (1 - rounding)).astype(np.float32),
        inverse_sizes.astype(np.float32),
        labels.astype(np.int32),
    )
    # One product serves both of its sides, so all rows cost no more than half of them.
    everyone = 2 * len(rows) > len(points)
    shape = (len(points) if everyone else len(rows), LENGTH)
    kept, lists = np.full(shape, np.inf, dtype=np.float32), np.full(shape, -1, dtype=np.int64)
    if everyone:
        _scan_all(kept, lists, points, terms)
        kept, lists = kept[rows], lists[rows]
    else:
        _scan_rows(kept, lists, points, terms, rows)
    return lists, kept[:, -1].astype(np.float64)


def _scan_rows(kept: Floats, lists: Indices, points: Floats, terms: _Terms, rows: Indices) -> None:
    def scan(block: slice) -> None:
        own = points[rows[block]]
        for others in slices(len(points), _COLUMNS):
            products = own @ points[others].T
            _keep(kept[block], lists[block], products, rows[block], others.start, terms)

    for_blocks(scan, len(rows), _ROWS)


def _scan_all(kept: Floats, lists: Indices, points: Floats, terms: _Terms) -> None:
    """Blocks meet in rounds, as in a tournament, so that no two threads write to one list."""
    blocks, rows = slices(len(points), _SQUARE), np.arange(len(points))
    matches: list[tuple[slice, slice]] = []

    def scan(match: slice) -> None:
        own, others = matches[match.start]
        products = points[own].copy() @ points[others].T
        _keep(kept[own], lists[own], products, rows[own], others.start, terms)
        if own != others:
            keep_smallest_by_column(kept[others], lists[others], products, own.start)

    for turn in range(len(blocks)):
        pairings = ((block, blocks[turn - place]) for place, block in enumerate(blocks))
        matches[:] = [(own, others) for own, others in pairings if own.start <= others.start]
        with progress.step(turn / len(blocks), (turn + 1) / len(blocks)):
            for_blocks(scan, len(matches), 1)


@simd_kernel
def _keep(
    kept: Floats, lists: Indices, products: Floats, rows: Indices, first: int, terms: _Terms
) -> None:
    """Turn `products` into distances, and offer each row of them to that row's list."""
    offsets, inverses, labels = terms.offsets[first:], terms.inverses[first:], terms.labels[first:]
    for i, row in enumerate(rows):
        values = products[i]
        offset, inverse, label = terms.offsets[row], terms.inverses[row], terms.labels[row]
        for j in range(len(values)):
            distance = (offset + offsets[j] - values[j] - values[j]) / (inverse + inverses[j])
            values[j] = distance if labels[j] != label else np.float32(np.inf)
        keep_smallest(kept[i], lists[i], values, first)


@simd_kernel
def squared_distance(points: Floats, a: int, b: int) -> float:
    total = 0.0
    for column in range(points.shape[1]):
        total += (points[a, column] - points[b, column]) ** 2
    return total


@simd_kernel
def leader_of(leaders: Indices, point: int) -> int:
    """The point that stands for the cluster which `point` has been merged into."""
    while leaders[point] != point:
        leaders[point] = leaders[leaders[point]]
        point = leaders[point]
    return point


def normalize_in_place(points: Floats) -> float:
    """Centre and scale points into the range where float32 is safe; return the unit."""
    points -= points.mean(axis=0)
    # A power of two changes no digit.
    unit = float(2.0 ** np.frexp(max(points.max(), -points.min()))[1])
    points /= unit
    return unit
