"""Centring and scaling of genes, for analysis and for display."""

from typing import Literal

import numpy as np

from genequilt.core.arrays import Floats
from genequilt.core.distance import directionless
from genequilt.core.numeric.axes import centred_along

Standardize = Literal["none", "centre", "zscore"]


def standardized(values: Floats, how: Standardize) -> Floats:
    """Z-scores use the n - 1 standard deviation. A constant gene becomes zeros; gaps stay."""
    if how == "none":
        return values
    centred = centred_along(values, axis=1)
    if how == "centre":
        return centred
    spread = np.sqrt(gene_variances(values))
    centred /= np.where(directionless(values, "pearson"), np.inf, spread)[:, None]
    return centred


def gene_variances(values: Floats) -> Floats:
    """With n - 1 in the denominator, ignoring gaps; 0 for a gene with one value."""
    seen = np.count_nonzero(~np.isnan(values), axis=1)
    variances: Floats = np.nanvar(values, axis=1) * seen / np.maximum(seen - 1, 1)
    return variances
