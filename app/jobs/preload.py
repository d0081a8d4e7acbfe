"""Importing this loads all that a job needs, and compiles the kernels if that has not been done."""

# ruff: noqa: E402
import gc

gc.disable()  # all that the libraries make as they load is there to stay

import numpy as np
import pandas as pd
import scipy.optimize
import scipy.special  # noqa: F401
import sklearn.cluster  # Imported, never run: jobs could not be forked after OpenMP.
import sklearn.linear_model
import sklearn.neighbors
import sklearn.svm  # noqa: F401
from threadpoolctl import threadpool_limits

from genequilt import core
from genequilt.app.figures import tiles
from genequilt.app.jobs import supervisor  # noqa: F401
from genequilt.core.examples import BUNDLED_GENE_SETS, bundled_gene_sets
from genequilt.core.methods import SUMMARIES, method_named
from genequilt.core.methods.ica.likelihood import maximize_likelihood
from genequilt.core.methods.ica.modules import pooled
from genequilt.core.normalization import background, within  # noqa: F401
from genequilt.core.normalization.polish import median_polish
from genequilt.core.readers.scanners import arrays  # noqa: F401


def _exercise_kernels() -> None:
    tiles.load_kernel()
    complete = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 6)))
    gapped = complete.mask(np.eye(30, 6, dtype=bool))
    for linkage in ("average", "complete", "single", "nj"):
        core.hierarchical(complete, linkage=linkage)
    for distance in ("pearson", "euclidean", "spearman", "manhattan"):
        core.hierarchical(gapped, distance=distance)
    core.hierarchical(complete, distance="euclidean")
    maximize_likelihood(complete.to_numpy().T, np.eye(6))
    pooled(np.ones((1, 60)), np.tile(complete, (2, 1)))
    within.loess_trend(np.ones(30), np.arange(30.0), np.ones(30, dtype=bool))
    median_polish(np.ones((2, 4)), np.array([0, 4]))
    core.differential(gapped, samples={"group": list("aaabbb")})
    core.som(gapped, rows=3, columns=3, training="online")
    # Only a tree of more than one block compares the blocks with each other.
    core.hierarchical(
        pd.DataFrame(np.random.default_rng(0).normal(size=(800, 6))), leaf_order="none"
    )


with threadpool_limits(1):
    _exercise_kernels()
for _name in SUMMARIES:
    method_named(_name)
for _name in BUNDLED_GENE_SETS:
    bundled_gene_sets(_name).positions([])
# A collection in a job would otherwise touch, and so copy, every page of the parent.
gc.freeze()
gc.enable()
