"""Maximum-likelihood ICA by the natural gradient (Amari 1998; Lee and Batzoglou 2003).

Sources have the heavy-tailed density 1 / cosh(s). The natural gradient of the negative log
likelihood is E[tanh(s) s'] - I, and a step multiplies the unmixing matrix by I + step.
Plain steps need thousands of passes on real data. As in Ablin, Cardoso and Gramfort (2018), each
is rescaled by the curvature that independent sources would have, then by L-BFGS; the optimum is
the same.
"""

from collections import deque
from typing import NamedTuple

import numpy as np

from genequilt.core import progress
from genequilt.core.arrays import Floats
from genequilt.core.numeric.blocks import slices

TOLERANCE = 1e-4
MOST_STEPS = 1000
_MEMORY = 10
_LEAST_CURVATURE = 0.01
_BLOCK_CELLS = 50_000


class Unmixing(NamedTuple):
    matrix: Floats
    log_likelihood: float
    converged: bool


class _Point(NamedTuple):
    matrix: Floats
    loss: float
    gradient: Floats
    curvature: Floats


def maximize_likelihood(whitened: Floats, start: Floats) -> Unmixing:
    """Find the matrix that unmixes components x genes `whitened`, from the matrix `start`."""
    parts = slices(whitened.shape[1], max(256, _BLOCK_CELLS // len(whitened)))
    blocks = [np.ascontiguousarray(whitened[:, part], dtype=np.float32) for part in parts]
    point = _evaluate(start, blocks)
    history: deque[tuple[Floats, Floats]] = deque(maxlen=_MEMORY)
    closest = 1.0
    for _ in range(MOST_STEPS):
        closest = min(closest, float(np.abs(point.gradient).max()))
        if closest < TOLERANCE:
            break
        progress.report(np.log(closest) / np.log(TOLERANCE))
        step, reached = _line_search(point, _direction(point, history), blocks)
        if reached is None:
            if not history:
                break
            history.clear()
            continue
        change = reached.gradient - point.gradient
        if np.vdot(step, change) > 0:
            history.append((step, change))
        point = reached
    return Unmixing(point.matrix, -point.loss, closest < TOLERANCE)


def _evaluate(matrix: Floats, blocks: list[Floats]) -> _Point:
    """One pass over the genes, in single-precision blocks that stay in the cache."""
    count = len(matrix)
    single = matrix.astype(np.float32)
    log_cosh, gradient = 0.0, np.zeros((count, count))
    slopes, squares, own = np.zeros(count), np.zeros(count), np.zeros(count)
    for block in blocks:
        sources = single @ block
        scores = np.tanh(sources)
        gradient += scores @ sources.T
        # log cosh s = |s| - log(1 + |tanh s|), which cannot overflow.
        terms = np.abs(scores)
        terms += 1
        np.subtract(np.abs(sources), np.log(terms, out=terms), out=terms)
        log_cosh += terms.sum(axis=1).sum(dtype=np.float64)
        slopes += block.shape[1] - np.vecdot(scores, scores)
        power = np.vecdot(sources, sources)
        squares += power
        scores *= sources
        own += power - np.vecdot(scores, scores)
    genes = sum(block.shape[1] for block in blocks)
    curvature = np.outer(slopes, squares) / genes**2
    np.fill_diagonal(curvature, own / genes + 1)
    loss = log_cosh / genes - np.linalg.slogdet(matrix)[1]
    return _Point(matrix, loss, gradient / genes - np.eye(count), curvature)


def _direction(point: _Point, history: deque[tuple[Floats, Floats]]) -> Floats:
    direction = -point.gradient
    shares = []
    for step, change in reversed(history):
        shares.append(np.vdot(step, direction) / np.vdot(step, change))
        direction = direction - shares[-1] * change
    direction = _divide_by_curvature(direction, point.curvature)
    for (step, change), share in zip(history, reversed(shares), strict=True):
        direction += (share - np.vdot(change, direction) / np.vdot(step, change)) * step
    return direction


def _divide_by_curvature(direction: Floats, curvature: Floats) -> Floats:
    """Entries ij and ji are coupled by the matrix [[h_ij, 1], [1, h_ji]], made positive first."""
    least = (curvature + curvature.T - np.sqrt((curvature - curvature.T) ** 2 + 4)) / 2
    safe = curvature + np.maximum(_LEAST_CURVATURE - least, 0)
    solved: Floats = (safe.T * direction - direction.T) / (safe * safe.T - 1)
    np.fill_diagonal(solved, np.diag(direction) / np.diag(curvature))
    return solved


def _line_search(point: _Point, step: Floats, blocks: list[Floats]) -> tuple[Floats, _Point | None]:
    # Near the optimum the loss changes by less than single precision shows; the slope still does.
    noise = 1e-7 * len(step)
    for _ in range(12):
        reached = _evaluate(point.matrix + step @ point.matrix, blocks)
        downhill = np.vdot(point.gradient + reached.gradient, step) < 0
        if reached.loss < point.loss + (noise if downhill else -noise):
            return step, reached
        step = step / 2
    return step, None
