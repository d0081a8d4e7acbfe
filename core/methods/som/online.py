"""Kohonen's online rule: each gene in turn pulls the cells around its best match towards it.

The pull is a Gaussian on the map. It narrows and fades from one gene to the next.
"""

from collections.abc import Iterator

import numpy as np

from genequilt.core import progress
from genequilt.core.arrays import Floats, Indices
from genequilt.core.methods.som.grid import Grid
from genequilt.core.numeric.blocks import slices
from genequilt.core.numeric.jit import simd_kernel

FIRST_RATE, LAST_RATE = 0.5, 0.01
# In radii. Beyond this the pull is about 1% of the winner's.
_REACH = 3.0
_WORK_PER_REPORT = 2e8


def train(
    points: Floats, codebook: Floats, grid: Grid, radii: Floats, seed: int
) -> Iterator[tuple[Grid, Floats]]:
    """Make a pass for each of `radii`, yielding `codebook` after each. It is changed in place."""
    generator, passes = np.random.default_rng(seed), len(radii)
    for done in range(passes):
        order = generator.permutation(len(points))
        elapsed = (done + np.arange(1, len(points) + 1) / len(points)) / passes
        widths = radii[0] * (radii[-1] / radii[0]) ** elapsed
        rates = FIRST_RATE * (LAST_RATE / FIRST_RATE) ** elapsed
        for part in slices(len(points), max(1, int(_WORK_PER_REPORT / codebook.size))):
            _present(points, order[part], codebook, grid.positions, widths[part], rates[part])
            progress.report(elapsed[part.stop - 1])
        yield grid, codebook


@simd_kernel
def _present(
    points: Floats, genes: Indices, codebook: Floats, places: Floats, radii: Floats, rates: Floats
) -> None:
    for step, gene in enumerate(genes):
        point, best, least = points[gene], 0, np.inf
        for cell in range(len(codebook)):
            square = np.float32(0)
            for column in range(len(point)):
                difference = point[column] - codebook[cell, column]
                square += difference * difference
            if square < least:
                best, least = cell, float(square)
        for cell in range(len(codebook)):
            across, down = places[cell, 0] - places[best, 0], places[cell, 1] - places[best, 1]
            away = (across * across + down * down) / radii[step] ** 2
            if away <= _REACH**2:
                pull = np.float32(rates[step] * np.exp(-away / 2))
                for column in range(len(point)):
                    codebook[cell, column] += pull * (point[column] - codebook[cell, column])
