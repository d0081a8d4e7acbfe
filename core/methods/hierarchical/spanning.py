"""Single linkage as a minimum spanning tree, with no distance matrix (Boruvka).

In each round every cluster joins its nearest other. A point's shortlist (see `shortlist`) is
renewed only when something off the list could beat the best edge that its cluster has found.
"""

import numpy as np

from genequilt.core import progress
from genequilt.core.arrays import Floats, Indices
from genequilt.core.methods.hierarchical.shortlist import (
    IDENTICAL,
    LENGTH,
    leader_of,
    normalize_in_place,
    shortlists,
    squared_distance,
)
from genequilt.core.numeric.jit import kernel


def spanning_tree(points: Floats) -> tuple[Indices, Floats]:
    """Return the edges and their squared lengths. Overwrites `points`."""
    count = len(points)
    unit = normalize_in_place(points)
    single, squares = points.astype(np.float32), np.einsum("ij,ij->i", points, points)
    labels = np.arange(count)
    lists, bounds = np.full((count, LENGTH), -1), np.full(count, -np.inf)
    pairs, lengths = np.empty((count - 1, 2), dtype=np.int64), np.empty(count - 1)
    done = 0
    while done < count - 1:
        best, edges = np.full(count, np.inf), np.empty((count, 2), dtype=np.int64)
        _offer_edges(points, labels, np.arange(count), lists, best, edges)
        # The largest cluster would cost the most to renew, and the others will join it anyway.
        resting = np.bincount(labels).argmax() if done else -1
        doubtful = (bounds < best[labels]) & (best[labels] > IDENTICAL)
        stale = np.flatnonzero(doubtful & (labels != resting))
        share = 0.6 + 0.4 * done / count
        with progress.step(share if done else 0, share):
            lists[stale], bounds[stale] = shortlists(
                single, squares, np.full(count, 0.5), labels, stale
            )
        _offer_edges(points, labels, stale, lists, best, edges)
        _measure_near_ties(points, labels, stale, bounds, best, edges)
        if done:
            best[resting] = np.inf
        done = _join(labels, best, edges, pairs, lengths, done)
    return pairs, lengths * unit**2


@kernel
def _offer(
    points: Floats, labels: Indices, point: int, others: Indices, best: Floats, edges: Indices
) -> None:
    label = labels[point]
    for other in others:
        if other >= 0 and labels[other] != label:
            length = squared_distance(points, point, other)
            if length < best[label]:
                best[label], edges[label, 0], edges[label, 1] = length, point, other


@kernel
def _offer_edges(
    points: Floats, labels: Indices, rows: Indices, lists: Indices, best: Floats, edges: Indices
) -> None:
    for point in rows:
        _offer(points, labels, point, lists[point], best, edges)


@kernel
def _measure_near_ties(
    points: Floats, labels: Indices, rows: Indices, bounds: Floats, best: Floats, edges: Indices
) -> None:
    """Where single precision could not tell the nearest apart, measure every point."""
    everyone = np.arange(len(points))
    for point in rows:
        if max(bounds[point], IDENTICAL) < best[labels[point]]:
            _offer(points, labels, point, everyone, best, edges)


@kernel
def _join(
    labels: Indices, best: Floats, edges: Indices, pairs: Indices, lengths: Floats, done: int
) -> int:
    for label in range(len(labels)):
        if best[label] < np.inf:
            a, b = leader_of(labels, edges[label, 0]), leader_of(labels, edges[label, 1])
            if a != b:
                labels[b] = a
                pairs[done, 0], pairs[done, 1] = edges[label, 0], edges[label, 1]
                lengths[done] = best[label]
                done += 1
    for point in range(len(labels)):
        labels[point] = leader_of(labels, point)
    return done
