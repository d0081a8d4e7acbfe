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
_TELLING_GENES = 100


def guess_scale(values: Floats) -> Scale:
    """Tell the scale from the spread of a genes x samples matrix, ignoring gaps."""
    rows = values[:: max(1, values.size // _CELLS_TO_LOOK_AT)]
    seen = rows[np.isfinite(rows)]
    if not seen.size:
        seen = values[np.isfinite(values)]
    lowest, low, median, high, highest = np.quantile(seen, [0.01, 0.05, 0.5, 0.95, 0.99])

    # Logs end soon after their 95th percentile.
    if highest <= min(_LARGEST_LOG, 1.8 * high) and _is_logged_abundance(rows, low, median, high):
        return "log-intensity"
    if _is_skewed_like_folds(low, median, high):
        return "ratio" if 0.5 < median < 2 else "intensity"
    if (
        low > 0
        and 0.6 < median < 1.6
        and (high < 2 * low or _evener_when_logged(low, median, high))
    ):
        return "ratio"
    if _is_fold_size(rows, lowest, low, median, high):
        return "ratio"
    if highest > _LARGEST_LOG:
        # Background subtraction leaves small negatives; only centred data has large ones.
        return "log-ratio" if lowest < -0.25 * highest else "intensity"
    # Log counts reach below zero too, but lie well above it on the whole.
    around_zero = low < 0 and (median < 1 or lowest < -0.5 * highest)
    return "log-ratio" if around_zero or highest <= 0 else "log-intensity"


def _tilts(low: float, median: float, high: float) -> tuple[float, float]:
    """The log of how much farther values reach above the median than below: as is, and logged."""
    as_is = (high - median) / (median - low)
    return np.log(as_is), np.log(np.log(high / median) / np.log(median / low))


def _is_logged_abundance(rows: Floats, low: float, median: float, high: float) -> bool:
    """Values like log2(x + 1) can lie around one, as ratios do.

    But their high genes are steadier. Where there are too few genes to show that, a second log
    gives them a long lower tail, and each gene keeps its level in every sample.
    """
    if not 0 < low < median < high:
        return False
    skewed = _tilts(low, median, high)[1] < -0.2
    return _high_genes_are_steadier(rows) or bool(skewed and _genes_keep_their_level(rows))


def _high_genes_are_steadier(rows: Floats) -> bool:
    """Unlogged, a gene's spread grows at least in proportion to its mean. Logged, it does not."""
    varied = _measured(rows)
    least, most = np.nanmin(varied, axis=1), np.nanmax(varied, axis=1)
    varied = varied[(least > 0) & (most > least)]
    if len(varied) < _TELLING_GENES:
        return False
    means, spreads = np.nanmean(varied, axis=1), np.nanstd(varied, axis=1, ddof=1)
    tenths = np.array_split(np.log(spreads / means)[np.argsort(means)], 10)
    middle, top = np.concatenate(tenths[3:7]), tenths[9]
    error = np.sqrt(middle.var() / len(middle) + top.var() / len(top))
    return bool(middle.mean() - top.mean() > 0.1 + 2 * error)


def _genes_keep_their_level(rows: Floats) -> bool:
    measured = _measured(rows)
    if len(measured) < 2:
        return False
    return bool(np.nanvar(measured, axis=1, ddof=1).mean() < 0.25 * np.nanvar(measured))


def _measured(rows: Floats) -> Floats:
    """The genes with a value in half the samples, and two at least. Few may have them all."""
    known = np.isfinite(rows)
    return np.where(known, rows, np.nan)[known.sum(axis=1) >= max(2, rows.shape[1] / 2)]


def _is_fold_size(rows: Floats, lowest: float, low: float, median: float, high: float) -> bool:
    """Fold changes given without their direction start at one, and most lie just above it."""
    piled = 1 <= lowest < 1.1 and low < median < min(2, high) and _tilts(low, median, high)[0] > 1
    return bool(piled and not _genes_keep_their_level(rows))


def _is_skewed_like_folds(low: float, median: float, high: float) -> bool:
    """Positive values over a tenfold range, with a long upper tail that the log would even out."""
    if not (0 < low < median < high and high > 10 * low):
        return False
    as_is, logged = _tilts(low, median, high)
    return as_is > 1.5 and abs(logged) < 0.7


def _evener_when_logged(low: float, median: float, high: float) -> bool:
    """Ratios lie as many fold above their median as below; logs lie as far above as below."""
    if not low < median < high:
        return False
    as_is, logged = _tilts(low, median, high)
    return abs(logged) < min(max(abs(as_is), 0.4), 0.7)
