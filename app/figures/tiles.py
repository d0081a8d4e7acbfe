"""A heatmap as a pyramid of 8-bit tiles, which the browser colours.

Level 0 has a row for each gene, in heatmap order; each level above averages pairs of rows.
"""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from genequilt.app.library import Library
from genequilt.app.shown import stored_result
from genequilt.core.arrays import Floats, Indices
from genequilt.core.dataset import Dataset
from genequilt.core.errors import NotFoundError
from genequilt.core.hashing import content_id
from genequilt.core.numeric.blocks import slices
from genequilt.core.preparation.standardize import Standardize, standardized
from genequilt.core.result import Result
from genequilt.core.store.folders import Folders, Record
from genequilt.core.tree import Tree

TILE_ROWS = 256
MISSING = 255
_MIDDLE = 127


class Pyramid(NamedTuple):
    """Codes 0 to 254 run from `centre - reach` to `centre + reach`; `limit` is a good contrast."""

    levels: list[np.ndarray[Any, Any]]
    centre: float
    reach: float
    limit: float

    def tile(self, level: int, number: int) -> np.ndarray[Any, Any]:
        if level >= len(self.levels) or number * TILE_ROWS >= len(self.levels[level]):
            raise NotFoundError("The heatmap has no such tile.")
        return self.levels[level][number * TILE_ROWS :][:TILE_ROWS]


def usual_standardization(dataset: Dataset) -> Standardize:
    """Ratios show change as they are; intensities would show only which genes are bright."""
    usual: dict[str, Standardize] = {"log-ratio": "none", "log-intensity": "centre"}
    return usual.get(dataset.scale, "zscore")


def sample_order(result: Result[Any]) -> Indices:
    order: Indices = result.fit.sample_order()
    return order if len(order) else np.arange(len(result.dataset.samples))


def drawable_tree(tree: Tree) -> np.ndarray[Any, Any]:
    """Rows of two children and the branch down to each. Leaves go by their heatmap place."""
    children = np.where(tree.children < tree.leaf_count, tree.starts[tree.children], tree.children)
    return np.column_stack([children, tree.branch_lengths]).astype("<f4")


@lru_cache(maxsize=32)
def pyramid(library: Library, result_id: str, how: Standardize) -> Pyramid:
    cache, key = Folders(library.cache_dir() / "tiles", "heatmap"), content_id([result_id, how])
    if key not in cache:
        cache.save(_build(stored_result(library, result_id), how), key)
    scale, levels = cache.load(key)
    return Pyramid(list(levels.values()), **scale)


def _build(result: Result[Any], how: Standardize) -> Record:
    values, rows, columns = result.dataset.values, result.fit.gene_order(), sample_order(result)
    if not len(rows):
        raise NotFoundError("This result has no heatmap.")
    some = standardized(values[:: max(1, values.size // 500_000)], how)
    centred = how != "none" or result.dataset.scale == "log-ratio"
    centre = 0.0 if centred else float(np.nanmedian(some))
    limit, reach = np.nanquantile(np.abs(some - centre), [0.97, 0.9995]).tolist()
    reach = min(reach, 5 * limit) or reach or 1.0
    codes = np.empty(values.shape, dtype=np.uint8)
    for part in slices(len(rows), 512):
        scaled = (standardized(values[rows[part]], how) - centre) * (_MIDDLE / reach)
        codes[part] = _quantised(scaled)[:, columns]
    levels = [codes]
    while len(levels[-1]) > TILE_ROWS:
        levels.append(_halved(levels[-1]))
    scale = {"centre": centre, "reach": reach, "limit": limit or reach}
    return Record(scale, {f"level{number}": level for number, level in enumerate(levels)})


def _quantised(scaled: Floats) -> np.ndarray[Any, Any]:
    np.clip(scaled, -_MIDDLE, _MIDDLE, out=scaled)
    scaled += _MIDDLE + 0.5
    # fmin turns NaN into the other value.
    return np.asarray(np.fmin(scaled, MISSING), dtype=np.uint8)


def _halved(codes: np.ndarray[Any, Any]) -> np.ndarray[Any, Any]:
    upper = codes[::2]
    lower = np.concatenate([codes[1::2], codes[-1:]])[: len(upper)]
    total = upper.astype(np.uint16) + lower
    # Halves round to the even code, so that level after level does not drift one way.
    mean = ((total + ((total >> 1) & 1)) >> 1).astype(np.uint8)
    either_missing = (upper == MISSING) | (lower == MISSING)
    return np.asarray(np.where(either_missing, np.minimum(upper, lower), mean))
