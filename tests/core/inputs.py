"""Seeded matrices, usual and awkward, and the plain definitions that fast code is held to."""

import numpy as np
import pandas as pd
from scipy.stats import rankdata

DISTANCES = ["pearson", "cosine", "euclidean", "spearman", "manhattan", "absolute-pearson"]


def normal(rows, columns, seed=0):
    return np.random.default_rng(seed).normal(size=(rows, columns))


def with_gaps(values, share, seed=0):
    return np.where(np.random.default_rng(seed).random(values.shape) < share, np.nan, values)


def planted(groups=4, size=40, samples=12, seed=0):
    """Noisy copies of orthogonal profiles, shuffled, and the profile that each row copies."""
    generator = np.random.default_rng(seed)
    start = generator.normal(size=(samples, groups))
    profiles = np.linalg.qr(start - start.mean(axis=0))[0].T * np.sqrt(samples)
    labels = generator.permutation(np.repeat(np.arange(groups), size))
    return profiles[labels] + 0.15 * generator.normal(size=(len(labels), samples)), labels


def frame(values):
    table = pd.DataFrame(values)
    return table.rename(index="g{}".format, columns="s{}".format)


def _constant_rows():
    values = normal(50, 6)
    values[::5] = np.arange(10)[:, None] / 10
    return values


AWKWARD = {
    "many identical rows": np.repeat(normal(3, 6), 30, axis=0),
    "all rows identical": np.tile(normal(1, 6), (40, 1)),
    "nearly identical rows": np.repeat(normal(3, 6), 30, axis=0) + 1e-9 * normal(90, 6, 1),
    "heavy ties": np.sign(np.round(normal(90, 4))),
    "equally far apart": np.eye(30),
    "constant rows": _constant_rows(),
    "only constant rows": np.arange(1, 21)[:, None] / 10 * np.ones(6),
    "all zero": np.zeros((20, 5)),
    "gaps": with_gaps(normal(70, 10), 0.12),
    "two rows": normal(2, 6),
    "one column": normal(40, 1),
    "two columns": normal(40, 2),
    "near 1e-8": normal(60, 6) * 1e-8,
    "near 1e8": normal(60, 6) * 1e8,
    "small changes on 1e8": normal(60, 6) + 1e8,
    "one huge row": normal(60, 6) * np.r_[1e8, np.ones(59)][:, None],
}


def plain_distance(a, b, distance):
    shared = ~np.isnan(a + b)
    x, y = a[shared], b[shared]
    if distance in ("euclidean", "manhattan"):
        power = 2 if distance == "euclidean" else 1
        return (np.mean(np.abs(x - y) ** power) * len(a)) ** (1 / power) if len(x) else np.inf
    if len(x) < min(3, len(a)):
        return 1.0
    if distance == "spearman":
        x, y = rankdata([x, y], axis=1)
    if distance != "cosine":
        x, y = x - x[0], y - y[0]
        x, y = x - x.mean(), y - y.mean()
    cosine = x @ y / np.sqrt((x @ x) * (y @ y)) if x.any() and y.any() else 0.0
    return max(1 - (abs(cosine) if distance == "absolute-pearson" else cosine), 0.0)


def plain_distances(values, distance):
    if distance == "spearman" and not np.isnan(values).any():
        values, distance = rankdata(values, axis=1), "pearson"
    matrix = np.zeros((len(values), len(values)))
    for i, j in zip(*np.triu_indices(len(values), 1), strict=True):
        matrix[i, j] = matrix[j, i] = plain_distance(values[i], values[j], distance)
    return np.where(np.isinf(matrix), matrix[np.isfinite(matrix)].max(), matrix)


def same_partition(a, b):
    return len(set(zip(a, b, strict=True))) == len(set(a)) == len(set(b))
