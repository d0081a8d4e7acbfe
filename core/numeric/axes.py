"""Principal axes, shared by PCA, whitening and the start of a map."""

import numpy as np

from genequilt.core.arrays import Floats

# Squaring the matrix leaves rounding noise of about 1e-16 of the largest eigenvalue.
_NOISE = 1e-13


def principal_axes(centred: Floats) -> tuple[Floats, Floats]:
    """Return the non-zero singular values, largest first, and a row of column weights for each."""
    if centred.shape[0] < centred.shape[1]:
        _, lengths, axes = np.linalg.svd(centred, full_matrices=False)
        squares = lengths**2
    else:
        ascending, vectors = np.linalg.eigh(centred.T @ centred)
        squares, axes = ascending[::-1], vectors.T[::-1]
    real = squares > _NOISE * squares[0]
    return np.sqrt(squares[real]), axes[real]


def heavier_tail_signs(weights: Floats) -> Floats:
    """For each row, the sign that puts its heavier tail (by third moment) on the positive side."""
    centred = weights - weights.mean(axis=1, keepdims=True)
    return np.where(np.einsum("ij,ij,ij->i", centred, centred, centred) < 0, -1.0, 1.0)
