"""Components that come back from start after start, and how many of them the data holds."""

import warnings
from typing import NamedTuple

import numpy as np

from genequilt.core import progress
from genequilt.core.arrays import Floats
from genequilt.core.methods.ica.algorithms import Algorithm, unmix
from genequilt.core.methods.ica.likelihood import TOLERANCE, Unmixing
from genequilt.core.numeric.blocks import for_blocks

STABLE = 0.8
MOST_TO_CHOOSE = 64
_COUNTS_TO_TRY = (2, 3, 4, 5, 6, 8, 10, 12, 16, 20, 25, 30, 40, 50)
_PROFILE_RESTARTS = 4
_ALWAYS_TRIED = 12
# Runs differ from each other by far more than this, so finer steps would be averaged away.
_TOLERANCE_IF_AVERAGED = 2e-3
_LEAST_VARIANCE = 1e-6


class Consensus(NamedTuple):
    """`matrix` has rows of length one. `stability` is empty after a single start."""

    matrix: Floats
    stability: Floats
    converged: bool


def find_consensus(
    algorithm: Algorithm,
    whitened: Floats,
    restarts: int,
    generator: np.random.Generator,
    *,
    on_halves: bool = False,
) -> Consensus:
    """Match each restart's components one to one with the best restart's, and average them.

    On white data two components correlate as their unmixing rows do, so no gene is read again.
    A component's stability is the mean correlation between its versions.
    """
    fits = _restart(algorithm, whitened, restarts, generator, on_halves)
    runs = [_unit_rows(fit.matrix) for fit in fits]
    best = max(range(restarts), key=lambda run: fits[run].merit)
    if restarts == 1:
        return Consensus(runs[0], np.empty(0), fits[0].converged)
    from scipy.optimize import linear_sum_assignment  # slow to import

    mean = runs[best]
    for _ in range(3):
        centres, mean = _unit_rows(mean), np.zeros_like(mean)
        for run in runs:
            correlations = centres @ run.T
            own, matched = linear_sum_assignment(-np.abs(correlations))
            mean += run[matched] * np.copysign(1 / restarts, correlations[own, matched])[:, None]
    stability = (restarts * np.vecdot(mean, mean) - 1) / (restarts - 1)
    return Consensus(_unit_rows(mean), np.clip(stability, 0, 1), fits[best].converged)


def stability_profile(
    algorithm: Algorithm, whitened: Floats, generator: np.random.Generator
) -> Floats:
    """Rows of: components fitted, how many were stable, their mean stability (after Kairov 2017).

    Each restart sees its own half of the genes, since on the same genes even noise gives the same
    components every time. The search ends when two more tries have found no more stable ones.
    """
    counts = [*(count for count in _COUNTS_TO_TRY if count < len(whitened)), len(whitened)]
    shares = np.cumsum([0, *np.square(counts)]) / np.sum(np.square(counts))
    rows = []
    for place, count in enumerate(counts):
        with progress.step(shares[place], shares[place + 1], f"Trying {count} components"):
            found = find_consensus(
                algorithm, whitened[:count], _PROFILE_RESTARTS, generator, on_halves=True
            )
        rows.append((count, np.count_nonzero(found.stability >= STABLE), found.stability.mean()))
        if count > _ALWAYS_TRIED and np.argmax([stable for _, stable, _ in rows]) < place - 1:
            break
    return np.array(rows)


def stable_count(profile: Floats) -> int:
    """The most components that were stable in any one try."""
    return max(int(profile[:, 1].max()), 1)


def _restart(
    algorithm: Algorithm,
    whitened: Floats,
    restarts: int,
    generator: np.random.Generator,
    on_halves: bool,
) -> list[Unmixing]:
    starts = np.linalg.qr(generator.normal(size=(restarts, len(whitened), len(whitened))))[0]
    genes = whitened.shape[1]
    halves = [generator.permutation(genes) < genes / 2 for _ in range(restarts * on_halves)]
    tolerance = TOLERANCE if restarts == 1 else _TOLERANCE_IF_AVERAGED
    fits = {}

    def fit(run: slice) -> None:
        with progress.step(run.start / restarts, run.stop / restarts):
            if on_halves:
                fits[run.start] = _unmix_some(
                    algorithm, whitened[:, halves[run.start]], starts[run.start]
                )
            else:
                fits[run.start] = unmix(algorithm, whitened, starts[run.start], tolerance)

    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "FastICA did not converge")  # the result says so
        for_blocks(fit, restarts, 1)
    return [fits[run] for run in range(restarts)]


def _unmix_some(algorithm: Algorithm, some: Floats, start: Floats) -> Unmixing:
    """A part of white data is no longer quite white."""
    variances, axes = np.linalg.eigh(some @ some.T / some.shape[1])
    whitening = axes.T / np.sqrt(np.maximum(variances, _LEAST_VARIANCE))[:, None]
    fit = unmix(algorithm, whitening @ some, start, _TOLERANCE_IF_AVERAGED)
    return fit._replace(matrix=fit.matrix @ whitening)


def _unit_rows(matrix: Floats) -> Floats:
    unit: Floats = matrix / np.linalg.norm(matrix, axis=1, keepdims=True)
    return unit
