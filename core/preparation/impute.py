"""Filling gaps from the nearest genes (Troyanskaya 2001)."""

import numpy as np

from genequilt.core.arrays import Floats, Indices
from genequilt.core.distance.pairwise import TILE, Pairwise
from genequilt.core.numeric.blocks import for_blocks
from genequilt.core.numeric.jit import kernel
from genequilt.core.numeric.nearest import keep_smallest, offer


def knn_impute(values: Floats, neighbours: int) -> Floats:
    """Fill each gap with the mean of the nearest genes that have a value in that sample.

    Nearness is Euclidean over the shared samples. A gap with no such gene gets its sample's mean.
    """
    original = np.array(values, order="C")
    filled = np.where(np.isnan(original), np.nanmean(original, axis=0), original)
    gapped = np.flatnonzero(np.isnan(original).any(axis=1))
    pairwise = Pairwise(original, "euclidean")

    def fill(block: slice) -> None:
        rows = gapped[block]
        _fill_rows(filled, original, rows, pairwise.from_rows(rows), neighbours)

    for_blocks(fill, len(gapped), TILE // 2)
    return filled


@kernel
def _fill_rows(
    filled: Floats, values: Floats, rows: Indices, distances: Floats, neighbours: int
) -> None:
    shortlist, shortlisted = np.empty(3 * neighbours), np.empty(3 * neighbours, dtype=np.int64)
    nearest, donors = np.empty(neighbours), np.empty(neighbours, dtype=np.int64)
    for position, row in enumerate(rows):
        shortlist[:] = np.inf
        keep_smallest(shortlist, shortlisted, distances[position], 0)
        for column in range(values.shape[1]):
            if not np.isnan(values[row, column]):
                continue
            nearest[:] = np.inf
            for place in range(len(shortlist)):
                gene = int(shortlisted[place])
                if shortlist[place] < nearest[-1] and not np.isnan(values[gene, column]):
                    offer(nearest, donors, shortlist[place], gene)
            if nearest[-1] == np.inf:
                # Similar genes often lack the same sample: look through them all.
                nearest[:] = np.inf
                for gene, distance in enumerate(distances[position]):
                    if distance < nearest[-1] and not np.isnan(values[gene, column]):
                        offer(nearest, donors, distance, gene)
            total, found = 0.0, 0
            while found < neighbours and nearest[found] < np.inf:
                total += values[donors[found], column]
                found += 1
            if found:
                filled[row, column] = total / found
