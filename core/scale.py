"""The scale of a matrix, and how to tell it from the values."""

from typing import Literal

import numpy as np

from genequilt.core.arrays import Floats

Scale = Literal["intensity", "ratio", "log-intensity", "log-ratio"]

SCALE_LABELS: dict[str, str] = {
    "intensity": "Intensity (not logged)",
    "ratio": "Ratio (not logged)",
    "log-intensity": "Log intensity",
    "log-ratio": "Log ratio",
}
LOGGED: dict[Scale, Scale] = {"intensity": "log-intensity", "ratio": "log-ratio"}

# No scanner's log2 reaches this: it would be an intensity of four thousand million.
_LARGEST_LOG = 32
_CELLS_TO_LOOK_AT = 200_000


def guess_scale(values: Floats) -> Scale:
    """Tell the scale from the spread of a genes x samples matrix, ignoring gaps."""
    rows = values[:: max(1, values.size // _CELLS_TO_LOOK_AT)]
    seen = rows[np.isfinite(rows)]
    if not seen.size:
        seen = values[np.isfinite(values)]
    lowest, low, median, high, highest = np.quantile(seen, [0.01, 0.05, 0.5, 0.95, 0.99])

    # Background subtraction leaves small negatives; only centred data has large ones.
    if lowest < -0.25 * highest:
        return "log-ratio"
    if low > 0 and 0.6 < median < 1.6 and _evener_when_logged(low, median, high):
        return "ratio"
    if highest > _LARGEST_LOG:
        return "intensity"
    return "log-ratio" if low < 0 and median < 1 else "log-intensity"


def _evener_when_logged(low: float, median: float, high: float) -> bool:
    """Ratios lie as many fold above their median as below; logs lie as far above as below."""
    if not low < median < high:
        return False
    tilt_as_is = np.log((high - median) / (median - low))
    tilt_logged = np.log(np.log(high / median) / np.log(median / low))
    return bool(abs(tilt_logged) < max(abs(tilt_as_is), 0.4) and abs(tilt_logged) < 0.7)
