"""Choose the fastest exact way to build a tree."""

from typing import Literal

import numpy as np

from genequilt.core import progress
from genequilt.core.arrays import Floats
from genequilt.core.distance import Distance, as_points, directionless
from genequilt.core.numeric.memory import available_bytes, require_memory
from genequilt.core.tree import Tree

Linkage = Literal["average", "complete", "single", "ward"]

_DOT_PRODUCTS = ("pearson", "cosine", "spearman")


def link(values: Floats, distance: Distance, linkage: Linkage) -> tuple[Tree, tuple[str, ...]]:
    """Cluster the rows of `values`, and say what the user should know about the tree.

    Ward's rule needs lengths. Under an angular distance d it uses sqrt(2d), which is the
    straight line between the two profiles scaled to length one.
    """
    if len(values) < 2:
        return Tree(np.empty((0, 4))), ()
    angular = distance in _DOT_PRODUCTS
    geometric = (
        (angular or distance == "euclidean")
        and not np.isnan(values).any()
        and not directionless(values, distance).any()
    )
    # The engines are imported late because they load numba.
    if geometric and linkage == "single":
        from genequilt.core.methods.hierarchical.spanning import spanning_tree

        pairs, squares = spanning_tree(as_points(values, distance))
        return Tree.from_merges(pairs, squares / 2 if angular else np.sqrt(squares)), ()
    if geometric and (linkage == "ward" or (linkage == "average" and angular)):
        from genequilt.core.methods.hierarchical.centroids import merge_centroids

        merges = merge_centroids(as_points(values, distance), ward=linkage == "ward")
        return Tree.from_merges(*merges), ()
    return _link_on_matrix(values, distance, linkage)


def _link_on_matrix(
    values: Floats, distance: Distance, linkage: Linkage
) -> tuple[Tree, tuple[str, ...]]:
    from genequilt.core.distance.pairwise import Pairwise
    from genequilt.core.methods.hierarchical.matrix import merge_on_matrix

    cells = len(values) ** 2
    fitting = int(np.sqrt(available_bytes() / 5)) // 100 * 100
    require_memory(
        4.4 * cells,
        f"This tree of {len(values):,} rows",
        f"Keep the {fitting:,} most variable genes, or fill the gaps and use a correlation"
        " with average linkage, which needs little memory.",
    )
    roomy = 8 * cells < 0.6 * available_bytes()
    with progress.step(0, 0.7):
        matrix = Pairwise(values, distance).square(np.float64 if roomy else np.float32)
    if linkage == "ward":
        lengths = distance in ("euclidean", "manhattan")
        matrix *= matrix if lengths else 2
    with progress.step(0.7, 1):
        pairs, heights = merge_on_matrix(matrix, linkage)
    note = "To fit in memory, distances were held to seven digits; closer ones count as tied."
    tree = Tree.from_merges(pairs, np.sqrt(heights) if linkage == "ward" else heights)
    return tree, () if roomy else (note,)
