"""Distances between all pairs of rows, each pair over the columns that both have.

Gaps are held as zeros, so one matrix product gives every pair's sum of products. A row's other
sums over the shared columns are its totals less its values at the partner's few gaps.

Euclidean and Manhattan distances are scaled up to the full number of columns, and are infinite
for a pair that shares none. A pair that shares under three columns, or in which one row is
constant over those shared, counts as uncorrelated: its distance is 1.
"""

from typing import NamedTuple

import numpy as np

from genequilt.core.arrays import Floats, Indices
from genequilt.core.distance.definitions import Distance, as_points, row_ranks
from genequilt.core.numeric.blocks import for_block_pairs, for_blocks, slices
from genequilt.core.numeric.jit import simd_kernel
from genequilt.core.numeric.nearest import keep_smallest_by_column, keep_smallest_by_row

# Not a power of two, at which the columns of a tile would crowd into a few sets of the cache.
TILE = 248
FEWEST_SHARED = 3
# Below this share of its terms, a difference of sums has lost too many digits to be trusted.
_CANCELLED = 1e-6
_NO_VARIANCE = 1e-12


class _Block(NamedTuple):
    """Some rows, with gaps as zeros. Row i's gaps are `gaps[gap_starts[i]:gap_starts[i + 1]]`."""

    points: Floats
    present: Floats
    columns: Floats
    present_columns: Floats
    sums: Floats
    squares: Floats
    gap_starts: Indices
    gaps: Indices


class Pairwise:
    def __init__(self, values: Floats, distance: Distance) -> None:
        self.distance = distance
        self.count = len(values)
        missing = np.ascontiguousarray(np.isnan(values))
        self.has_gaps = bool(missing.any())
        self._points = as_points(values, distance)
        self._points[missing] = 0
        if distance == "euclidean":
            self._points -= self._points.sum(axis=0) / np.maximum((~missing).sum(axis=0), 1)
        elif distance == "spearman" and self.has_gaps:
            self._points = row_ranks(values)
        self._points[missing] = 0
        self._missing = missing
        self._tiles = [(rows, self._block(rows)) for rows in slices(self.count, TILE)]

    def from_rows(self, rows: Indices) -> Floats:
        """The distances from `rows` to every row."""
        block = self._block(rows)
        distances = np.empty((len(rows), self.count))
        for others, tile in self._tiles:
            distances[:, others] = self._between(block, tile)
        return distances

    def nearest(self, count: int) -> tuple[Floats, Indices]:
        """Each row's `count` smallest distances, rising, and the rows at them. Itself is one."""
        kept = np.full((self.count, count), np.inf)
        rows = np.zeros(kept.shape, dtype=np.int64)

        def scan(own: slice, others: slice) -> None:
            tile = self._between(
                self._tiles[own.start // TILE][1], self._tiles[others.start // TILE][1]
            )
            keep_smallest_by_row(kept[own], rows[own], tile, others.start)
            if own != others:
                keep_smallest_by_column(kept[others], rows[others], tile, own.start)

        for_block_pairs(scan, self.count, TILE)
        return kept, rows

    def square(self, dtype: type[np.floating] = np.float64) -> Floats:
        """All distances. Pairs that share no column are put as far apart as the farthest pair."""
        matrix = np.empty((self.count, self.count), dtype=dtype)

        def fill(rows: slice) -> None:
            position = rows.start // TILE
            block = self._tiles[position][1]
            # Tiles wrap around the diagonal, so that every block of rows is equal work.
            tile_count = len(self._tiles)
            for offset in range(tile_count // 2 + 1):
                if 2 * offset == tile_count and position >= offset:
                    continue
                others, tile = self._tiles[(position + offset) % tile_count]
                _place(matrix, self._between(block, tile), rows.start, others.start)

        for_blocks(fill, self.count, TILE)
        np.fill_diagonal(matrix, 0)
        if 2 * self._missing.sum(axis=1).max() >= self._missing.shape[1]:
            unknown = np.isinf(matrix)
            matrix[unknown] = matrix.max(where=~unknown, initial=0)
        return matrix

    def _block(self, rows: slice | Indices) -> _Block:
        points, missing = self._points[rows], self._missing[rows]
        needs_gaps = self.has_gaps or self.distance == "manhattan"
        return _Block(
            points=points,
            present=(~missing if needs_gaps else missing[:0]).astype(np.float64),
            columns=np.ascontiguousarray(points.T if self.has_gaps else points[:0]),
            present_columns=np.ascontiguousarray(
                ~missing.T if self.has_gaps else missing[:0], float
            ),
            sums=points.sum(axis=1),
            squares=np.einsum("ij,ij->i", points, points),
            gap_starts=np.concatenate([[0], np.cumsum(missing.sum(axis=1))]),
            gaps=np.ascontiguousarray(np.nonzero(missing)[1]),
        )

    def _between(self, a: _Block, b: _Block) -> Floats:
        if self.distance == "manhattan":
            return _manhattan(a.points, a.present, b.points, b.present)
        if self.distance == "spearman" and self.has_gaps:
            return _spearman_with_gaps(a, b)
        products = a.points @ (b.points.T if a is not b else b.points.T.copy())
        if self.distance == "euclidean":
            return (
                _euclidean_with_gaps(products, a, b)
                if self.has_gaps
                else _euclidean(products, a, b)
            )
        if self.has_gaps:
            _correlate_with_gaps(products, a, b, self.distance != "cosine")
        return _one_minus(products, self.distance == "absolute-pearson")


@simd_kernel
def _one_minus(correlations: Floats, absolute: bool) -> Floats:
    flat = correlations.ravel()
    for i in range(len(flat)):
        flat[i] = min(max(1 - (abs(flat[i]) if absolute else flat[i]), 0.0), 2.0)
    return correlations


@simd_kernel
def _place(matrix: Floats, tile: Floats, top: int, left: int) -> None:
    """Write a tile and its mirror image."""
    height, width = tile.shape
    for i in range(height):
        target = matrix[top + i, left : left + width]
        for j in range(width):
            target[j] = tile[i, j]
    for j in range(width):
        target = matrix[left + j, top : top + height]
        for i in range(j if top == left else height):
            target[i] = tile[i, j]


@simd_kernel
def _sums_where_shared(own: _Block, partner: _Block) -> tuple[Floats, Floats]:
    """Sums and sums of squares of `own` rows, as partner rows x own rows."""
    shape = (len(partner.points), len(own.points))
    sums, squares = np.empty(shape), np.empty(shape)
    for i in range(shape[0]):
        for j in range(shape[1]):
            sums[i, j], squares[i, j] = own.sums[j], own.squares[j]
        for gap in partner.gaps[partner.gap_starts[i] : partner.gap_starts[i + 1]]:
            for j in range(shape[1]):
                value = own.columns[gap, j]
                sums[i, j] -= value
                squares[i, j] -= value * value
    return sums, squares


@simd_kernel
def _shared_counts(a: _Block, b: _Block) -> Floats:
    b_counts = b.present.shape[1] - np.diff(b.gap_starts)
    counts = np.empty((len(a.points), len(b.points)))
    for i in range(len(counts)):
        for j in range(len(b_counts)):
            counts[i, j] = b_counts[j]
        for gap in a.gaps[a.gap_starts[i] : a.gap_starts[i + 1]]:
            for j in range(len(b_counts)):
                counts[i, j] -= b.present_columns[gap, j]
    return counts


@simd_kernel
def _correlate_with_gaps(products: Floats, a: _Block, b: _Block, centre: bool) -> None:
    """A row at a time, so that its sums stay in the cache and every loop runs along memory."""
    across_sums, across_squares = _sums_where_shared(a, b)
    width, partners = a.points.shape[1], len(b.points)
    fewest, b_counts = min(FEWEST_SHARED, width), width - np.diff(b.gap_starts)
    counts, a_sums, a_squares = np.empty(partners), np.empty(partners), np.empty(partners)
    b_sums, b_squares = np.empty(partners), np.empty(partners)
    for i in range(len(products)):
        for j in range(partners):
            a_sums[j], a_squares[j] = across_sums[j, i], across_squares[j, i]
        for j in range(partners):
            counts[j], b_sums[j], b_squares[j] = b_counts[j], b.sums[j], b.squares[j]
        for gap in a.gaps[a.gap_starts[i] : a.gap_starts[i + 1]]:
            values, present = b.columns[gap], b.present_columns[gap]
            for j in range(partners):
                counts[j] -= present[j]
                b_sums[j] -= values[j]
                b_squares[j] -= values[j] * values[j]
        row = products[i]
        for j in range(partners):
            share = centre / max(counts[j], 1.0)
            a_spread = a_squares[j] - a_sums[j] * a_sums[j] * share
            b_spread = b_squares[j] - b_sums[j] * b_sums[j] * share
            covariance = row[j] - a_sums[j] * b_sums[j] * share
            known = (counts[j] >= fewest) & (min(a_spread, b_spread) > _NO_VARIANCE)
            row[j] = known * covariance / np.sqrt(max(a_spread * b_spread, _NO_VARIANCE**2))


@simd_kernel
def _euclidean(products: Floats, a: _Block, b: _Block) -> Floats:
    for i in range(products.shape[0]):
        cancelled = False
        for j in range(products.shape[1]):
            terms = a.squares[i] + b.squares[j]
            square = terms - 2 * products[i, j]
            cancelled |= square < _CANCELLED * terms
            products[i, j] = np.sqrt(max(square, 0.0))
        for j in range(products.shape[1] if cancelled else 0):
            if products[i, j] ** 2 < _CANCELLED * (a.squares[i] + b.squares[j]):
                square = 0.0
                for column in range(a.points.shape[1]):
                    square += (a.points[i, column] - b.points[j, column]) ** 2
                products[i, j] = np.sqrt(square)
    return products


@simd_kernel
def _euclidean_with_gaps(products: Floats, a: _Block, b: _Block) -> Floats:
    a_squares = _sums_where_shared(a, b)[1]
    counts, width = _shared_counts(a, b), a.points.shape[1]
    squares = np.empty(products.shape[1])
    for i in range(products.shape[0]):
        for j in range(len(squares)):
            squares[j] = a_squares[j, i]
        for gap in a.gaps[a.gap_starts[i] : a.gap_starts[i + 1]]:
            for j in range(len(squares)):
                squares[j] -= b.columns[gap, j] ** 2
        cancelled = False
        for j in range(len(squares)):
            squares[j] += b.squares[j] - 2 * products[i, j]
            cancelled |= squares[j] < _CANCELLED * (a.squares[i] + b.squares[j])
        for j in range(len(squares) if cancelled else 0):
            if squares[j] < _CANCELLED * (a.squares[i] + b.squares[j]):
                squares[j] = 0.0
                for column in range(width):
                    both = a.present[i, column] * b.present[j, column]
                    squares[j] += both * (a.points[i, column] - b.points[j, column]) ** 2
        for j in range(len(squares)):
            scaled = np.sqrt(squares[j] * width / max(counts[i, j], 1.0))
            products[i, j] = scaled if counts[i, j] > 0 else np.inf
    return products


@simd_kernel
def _manhattan(a: Floats, a_present: Floats, b: Floats, b_present: Floats) -> Floats:
    distances = np.empty((len(a), len(b)))
    for i in range(len(a)):
        for j in range(len(b)):
            total = shared = 0.0
            for column in range(a.shape[1]):
                both = a_present[i, column] * b_present[j, column]
                total += both * abs(a[i, column] - b[j, column])
                shared += both
            distances[i, j] = total * (a.shape[1] / shared) if shared else np.inf
    return distances


@simd_kernel
def _rerank(ranks: Floats, own: _Block, row: int, partner: _Block, partner_row: int) -> None:
    """A row's ranks once its values at the partner's gaps are taken out."""
    whole = own.points[row]
    for column in range(len(ranks)):
        ranks[column] = whole[column]
    for gap in range(partner.gap_starts[partner_row], partner.gap_starts[partner_row + 1]):
        removed = whole[partner.gaps[gap]]
        if removed:
            for column in range(len(ranks)):
                # Tied ranks differ by 0 and others by at least 1: this takes off 1, 1/2 or 0.
                ranks[column] -= min(max(whole[column] - removed + 0.5, 0.0), 1.0)


@simd_kernel
def _spearman_with_gaps(a: _Block, b: _Block) -> Floats:
    width = a.points.shape[1]
    distances = _shared_counts(a, b)
    a_ranks, b_ranks = np.empty(width), np.empty(width)
    for i in range(distances.shape[0]):
        for j in range(distances.shape[1]):
            _rerank(a_ranks, a, i, b, j)
            _rerank(b_ranks, b, j, a, i)
            shared = distances[i, j]
            a_spread = b_spread = covariance = 0.0
            for column in range(width):
                both = a.present[i, column] * b.present[j, column]
                x = both * (a_ranks[column] - (shared + 1) / 2)
                y = both * (b_ranks[column] - (shared + 1) / 2)
                a_spread, b_spread, covariance = (
                    a_spread + x * x,
                    b_spread + y * y,
                    covariance + x * y,
                )
            known = shared >= min(FEWEST_SHARED, width) and a_spread * b_spread > 0
            distances[i, j] = 1 - covariance / np.sqrt(a_spread * b_spread) if known else 1.0
    return distances
