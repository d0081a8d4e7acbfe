"""Each point's few nearest others, with a proven bound on all the rest.

One single-precision matrix product ranks every pair. Each value is first lowered by the most
that rounding could have raised it, so the last one kept is a true lower bound on every point
left off the list. Callers then decide among the few in double precision.
"""

import numpy as np

from genequilt.core.arrays import Floats, Indices
from genequilt.core.numeric.blocks import for_blocks, slices
from genequilt.core.numeric.jit import simd_kernel
from genequilt.core.numeric.nearest import keep_smallest

LENGTH = 12
# Points this close, squared, differ only by rounding: nothing can be nearer.
IDENTICAL = 1e-29
_ROWS, _COLUMNS = 384, 2048


def shortlists(
    points: Floats, offsets: Floats, inverse_sizes: Floats, labels: Indices, rows: Indices
) -> tuple[Indices, Floats]:
    """For each of `rows`, list the nearest points of another label, and bound the others.

    The distance from i to j is (offsets[i] + offsets[j] - 2 points[i] . points[j]) divided by
    (inverse_sizes[i] + inverse_sizes[j]). `points` are float32. Lists are padded with -1.
    """
    rounding = (points.shape[1] + 8) * 2.0**-24
    lowered = (offsets * (1 - rounding)).astype(np.float32)
    inverses, labels32 = inverse_sizes.astype(np.float32), labels.astype(np.int32)
    lists = np.full((len(rows), LENGTH), -1, dtype=np.int64)
    kept = np.full((len(rows), LENGTH), np.inf, dtype=np.float32)

    def scan(block: slice) -> None:
        chosen = rows[block]
        own = points[chosen]
        for columns in slices(len(points), _COLUMNS):
            products = own @ points[columns].T
            _keep(
                kept[block],
                lists[block],
                products,
                chosen,
                columns.start,
                lowered,
                inverses,
                labels32,
            )

    for_blocks(scan, len(rows), _ROWS)
    return lists, kept[:, -1].astype(np.float64)


@simd_kernel
def _keep(
    kept: Floats,
    lists: Indices,
    products: Floats,
    rows: Indices,
    first: int,
    offsets: Floats,
    inverses: Floats,
    labels: Indices,
) -> None:
    their_offsets, their_inverses, their_labels = offsets[first:], inverses[first:], labels[first:]
    for i, row in enumerate(rows):
        values = products[i]
        offset, inverse, label = offsets[row], inverses[row], labels[row]
        for j in range(len(values)):
            distance = (offset + their_offsets[j] - values[j] - values[j]) / (
                inverse + their_inverses[j]
            )
            values[j] = distance if their_labels[j] != label else np.float32(np.inf)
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
