"""JADE (Cardoso and Souloumiac 1993): rotate until the fourth cumulants are most diagonal."""

from itertools import combinations

import numpy as np

from genequilt.core.arrays import Floats
from genequilt.core.methods.ica.likelihood import Unmixing
from genequilt.core.numeric.blocks import slices

MOST_COMPONENTS = 30
"""A sweep's work grows as the fifth power of the number of components."""

_MOST_SWEEPS = 100


def jade(whitened: Floats) -> Unmixing:
    count, genes = whitened.shape
    cumulants = _cumulant_matrices(whitened)
    rotation = np.eye(count)
    # Smaller turns than this are far below the sampling error of the cumulants.
    least_angle = 0.01 / np.sqrt(genes)
    for _ in range(_MOST_SWEEPS):
        turned = False
        for p, q in combinations(range(count), 2):
            on, off = cumulants[p, p] - cumulants[q, q], 2 * cumulants[p, q]
            angle = np.arctan2(2 * on @ off, on @ on - off @ off) / 4
            if abs(angle) > least_angle:
                turned = True
                cosine, sine = np.cos(angle), np.sin(angle)
                for array in (rotation, cumulants, cumulants.swapaxes(0, 1)):
                    array[p], array[q] = (
                        cosine * array[p] + sine * array[q],
                        cosine * array[q] - sine * array[p],
                    )
        if not turned:
            break
    return Unmixing(rotation, float(np.sum(cumulants.diagonal() ** 2)), converged=not turned)


def _cumulant_matrices(whitened: Floats) -> Floats:
    """cum(i, j, k, l) as i x j x pairs k <= l, each pair weighted to stand for both orders."""
    count, genes = whitened.shape
    first, second = np.triu_indices(count)
    moments = np.zeros((len(first), len(first)))
    for part in slices(genes, 4096):
        products = whitened[first, part] * whitened[second, part]
        moments += products @ products.T.copy()
    same = first == second
    pairs = moments / genes - np.outer(same, same) - np.diag(1.0 + same)
    cumulants = np.empty((count, count, len(first)))
    cumulants[first, second] = cumulants[second, first] = pairs * np.where(same, 1, np.sqrt(2))
    return cumulants
