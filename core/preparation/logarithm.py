"""The log2 of linear data, including values at or below zero."""

import numpy as np

from genequilt.core.arrays import Floats

_MOST_POSITIVES_RAISED = 0.05


def choose_floor(values: Floats) -> float | None:
    """A floor for data with values both above zero and not; otherwise None.

    Noise that pushed some values below zero left about as many just above it, and their logs
    would look like huge changes. So the floor is the positive values' quantile at the share of
    values that are not positive, at most the 5th percentile, to two digits.
    """
    not_positive = np.count_nonzero(values <= 0)
    if not not_positive:
        return None
    positive = values[values > 0]
    if not positive.size:
        return None
    share = min(not_positive / (not_positive + positive.size), _MOST_POSITIVES_RAISED)
    floor = float(f"{np.quantile(positive, share, method='lower'):.2g}")
    # The log of 1 is 0, which would read as "no change" or be mistaken for a gap.
    return 0.5 if floor == 1 else floor


def floored_log2(values: Floats, floor: float | None) -> Floats:
    logged: Floats = np.log2(values if floor is None else np.maximum(values, floor))
    return logged
