"""The distances on offer, and each as plain geometry."""

from typing import Literal

import numpy as np
import pandas as pd

from genequilt.core.arrays import Floats, Mask

Distance = Literal["pearson", "cosine", "euclidean", "spearman", "manhattan", "absolute-pearson"]
CentroidDistance = Literal["pearson", "cosine", "euclidean", "spearman"]
"""The distances under which a mean stands for its group."""

ANGULAR = ("pearson", "cosine", "spearman", "absolute-pearson")

DISTANCE_LABELS = {
    "pearson": "Pearson correlation",
    "cosine": "Cosine (vector angle)",
    "spearman": "Spearman correlation",
    "absolute-pearson": "Absolute Pearson",
}
DISTANCE_PHRASES = {
    "pearson": "one minus the Pearson correlation",
    "cosine": "one minus the cosine of the vector angle",
    "euclidean": "the Euclidean distance",
    "spearman": "one minus the Spearman correlation",
    "manhattan": "the Manhattan distance",
    "absolute-pearson": "one minus the absolute Pearson correlation",
}

# A row that varies by less than this share of its size varies only by rounding.
_ROUNDING = 1e-13


def directionless(values: Floats, distance: Distance) -> Mask:
    """Rows that have no angle to any other: constant ones, or for cosine all-zero ones."""
    if distance not in ANGULAR:
        return np.zeros(len(values), dtype=bool)
    highest, lowest = np.fmax.reduce(values, axis=1), np.fmin.reduce(values, axis=1)
    size = np.maximum(np.abs(highest), np.abs(lowest))
    varies: Mask = size > 0 if distance == "cosine" else highest - lowest > _ROUNDING * size
    return ~varies


def row_ranks(values: Floats) -> Floats:
    """Ranks from 1 within each row. Ties share their mean rank, and gaps stay gaps."""
    return np.array(pd.DataFrame(values, copy=False).rank(axis=1), order="C")


def as_points(values: Floats, distance: Distance) -> Floats:
    """Copy rows to where the distance is plain geometry. Gaps stay gaps.

    Under an angular distance the points have length one, so that without gaps the distance is
    one minus a dot product. Directionless rows become zero.
    """
    if distance not in ANGULAR:
        return np.array(values, order="C")
    flat = directionless(values, distance)
    points = row_ranks(values) if distance == "spearman" else np.array(values, order="C")
    gaps = np.isnan(points)
    points[gaps] = 0
    if distance != "cosine":
        seen = points.shape[1] - np.count_nonzero(gaps, axis=1)
        points -= (points.sum(axis=1) / np.maximum(seen, 1))[:, None]
        points[gaps] = 0
    lengths = np.sqrt(np.einsum("ij,ij->i", points, points))
    points /= np.where(flat, np.inf, lengths)[:, None]
    points[gaps] = np.nan
    return points
