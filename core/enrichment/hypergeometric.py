"""Tail probabilities and false discovery rates, kept as logs because real ones underflow."""

import math

import numpy as np

from genequilt.core.arrays import Floats, Indices
from genequilt.core.numeric.jit import kernel


@kernel
def log_upper_tails(
    overlaps: Indices, term_sizes: Indices, drawn: int, log_factorials: Floats
) -> Floats:
    """log P(X >= overlap) for each term, when `drawn` of the universe's genes are picked.

    `log_factorials` runs from 0 to the universe's size. Each probability follows from the last by
    one ratio, so the sum starts at the overlap and runs away from the mode until it stops growing.
    """
    universe = len(log_factorials) - 1
    tails = np.zeros(len(overlaps))
    for term, overlap in enumerate(overlaps):
        inside = term_sizes[term]
        outside = universe - inside
        if overlap <= max(0, drawn - outside):
            continue
        rising = overlap * universe < inside * drawn
        k = overlap - 1 if rising else overlap
        first = (
            _log_choose(inside, k, log_factorials)
            + _log_choose(outside, drawn - k, log_factorials)
            - _log_choose(universe, drawn, log_factorials)
        )
        total = share = 1.0
        while share > 1e-17 * total:
            if rising:
                share *= k * (outside - drawn + k) / ((inside - k + 1) * (drawn - k + 1))
                k -= 1
            else:
                share *= (inside - k) * (drawn - k) / ((k + 1) * (outside - drawn + k + 1))
                k += 1
            total += share
        summed = first + math.log(total)
        tails[term] = math.log1p(-math.exp(summed)) if rising else min(summed, 0.0)
    return tails


@kernel
def _log_choose(n: int, k: int, log_factorials: Floats) -> float:
    return float(log_factorials[n] - log_factorials[k] - log_factorials[n - k])


def log_factorials_up_to(count: int) -> Floats:
    return np.array([math.lgamma(n + 1) for n in range(count + 1)])


def log_false_discovery_rates(ascending_log_p: Floats, tests: int) -> Floats:
    """Benjamini and Hochberg, for the smallest of `tests` p-values when the rest are 1."""
    scaled = ascending_log_p + np.log(tests / np.arange(1, len(ascending_log_p) + 1))
    return np.minimum(np.minimum.accumulate(scaled[::-1])[::-1], 0)
