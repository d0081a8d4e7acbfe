"""Regions of a map: Ward's rule on the genes, where only touching regions may merge."""

import numpy as np
from scipy import sparse

from genequilt.core.arrays import Floats, Indices
from genequilt.core.methods.som.grid import Grid
from genequilt.core.numeric.jit import kernel

# Regions are built from at most this many patches a side, which keeps huge maps quick.
_MOST_PATCHES = 50
# An empty cell still has a profile, and goes to the region that it resembles.
_EMPTY_WEIGHT = 1e-6


def grow_regions(grid: Grid, codebook: Floats, hits: Indices) -> tuple[Indices, Indices]:
    """Return each cell's patch, and the pairs of patches in the order in which they merge."""
    row, column = np.divmod(np.arange(grid.cell_count), grid.columns)
    rows, columns = min(grid.rows, _MOST_PATCHES), min(grid.columns, _MOST_PATCHES)
    patches = (row * rows // grid.rows) * columns + column * columns // grid.columns
    cell_weights = hits + _EMPTY_WEIGHT
    weights = np.bincount(patches, cell_weights).astype(np.float64)
    shares = (cell_weights / weights[patches]).astype(np.float32)
    means = sparse.csr_array((shares, (patches, np.arange(grid.cell_count)))) @ codebook
    edges = patches[grid.edges]
    edges = np.unique(edges[edges[:, 0] != edges[:, 1]], axis=0)
    return patches, _merge_touching(means.astype(np.float64), weights, np.ascontiguousarray(edges))


@kernel
def _merge_touching(means: Floats, weights: Floats, edges: Indices) -> Indices:
    merges = np.empty((len(means) - 1, 2), dtype=np.int64)
    costs = np.empty(len(edges))
    for edge in range(len(edges)):
        costs[edge] = _ward_cost(means, weights, edges[edge, 0], edges[edge, 1])
    for merge in range(len(merges)):
        cheapest = 0
        for edge in range(len(edges)):
            if costs[edge] < costs[cheapest]:
                cheapest = edge
        a, b = edges[cheapest, 0], edges[cheapest, 1]
        merges[merge, 0], merges[merge, 1] = a, b
        weights[a] += weights[b]
        for column in range(means.shape[1]):
            means[a, column] += (means[b, column] - means[a, column]) * weights[b] / weights[a]
        for edge in range(len(edges)):
            if costs[edge] < np.inf and (edges[edge, 0] in (a, b) or edges[edge, 1] in (a, b)):
                for end in range(2):
                    if edges[edge, end] == b:
                        edges[edge, end] = a
                costs[edge] = _ward_cost(means, weights, edges[edge, 0], edges[edge, 1])
    return merges


@kernel
def _ward_cost(means: Floats, weights: Floats, a: int, b: int) -> float:
    if a == b:
        return np.inf
    square = 0.0
    for column in range(means.shape[1]):
        square += (means[a, column] - means[b, column]) ** 2
    return float(square / (1 / weights[a] + 1 / weights[b]))
