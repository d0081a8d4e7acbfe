"""The cells of a map and where they lie."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from genequilt.core.arrays import Floats, Indices, Mask
from genequilt.core.numeric.blocks import slices

_HEXAGON_ROW_HEIGHT = np.sqrt(3) / 2


@dataclass(frozen=True)
class Grid:
    """Cells are numbered row by row. On a hexagonal grid, odd rows sit half a cell to the right."""

    rows: int
    columns: int
    hexagonal: bool

    @property
    def cell_count(self) -> int:
        return self.rows * self.columns

    @property
    def row_height(self) -> float:
        return _HEXAGON_ROW_HEIGHT if self.hexagonal else 1.0

    @cached_property
    def positions(self) -> Floats:
        """Each cell's x and y, with neighbours one apart."""
        row, column = np.divmod(np.arange(self.cell_count), self.columns)
        return np.column_stack([column + self.hexagonal * (row % 2) / 2, row * self.row_height])

    @cached_property
    def edges(self) -> Indices:
        """Every pair of cells that share a side, once."""
        cells = np.arange(self.cell_count).reshape(self.rows, self.columns)
        sides = [(cells[:, :-1], cells[:, 1:]), (cells[:-1], cells[1:])]
        if self.hexagonal:
            sides += [(cells[:-1:2, 1:], cells[1::2, :-1]), (cells[1:-1:2, :-1], cells[2::2, 1:])]
        return np.concatenate([np.column_stack([a.ravel(), b.ravel()]) for a, b in sides])

    def touch(self, a: Indices, b: Indices) -> Mask:
        """Whether cells share a side or, on a rectangular grid, a corner."""
        touching: Mask = np.linalg.norm(self.positions[a] - self.positions[b], axis=1) < 1.5
        return touching

    def u_matrix(self, codebook: Floats) -> Floats:
        """Rows x columns: the mean distance from each cell's profile to its neighbours'."""
        steps = (
            codebook[self.edges[part, 0]] - codebook[self.edges[part, 1]]
            for part in slices(len(self.edges), 2048)
        )
        lengths = np.concatenate([np.sqrt(np.vecdot(step, step)) for step in steps])
        ends = self.edges.ravel()
        means: Floats = np.bincount(ends, np.repeat(lengths, 2)) / np.bincount(ends)
        return means.reshape(self.rows, self.columns)


def resampled(plane: Floats, rows: int, columns: int) -> Floats:
    """A value for each cell of one grid, interpolated onto another over the same map."""

    def weights(new: int, old: int) -> Floats:
        away = np.abs(np.linspace(0, old - 1, new)[:, None] - np.arange(old))
        shares: Floats = np.maximum(1 - away, 0)
        return shares

    return weights(rows, plane.shape[0]) @ plane @ weights(columns, plane.shape[1]).T
