"""Hierarchical clustering of genes and of samples."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from genequilt.core import progress
from genequilt.core.arrays import Floats, Indices
from genequilt.core.dataset import Dataset
from genequilt.core.distance import DISTANCE_LABELS, DISTANCE_PHRASES, Distance
from genequilt.core.groups import GeneGroups, Grouping, partition
from genequilt.core.methods.declaration import Fit, FitParameters, Method
from genequilt.core.methods.hierarchical.linkage import Linkage, link
from genequilt.core.parameters import setting
from genequilt.core.preparation import Needs
from genequilt.core.tree import Tree
from genequilt.core.wording import counted

CHEAP_TO_ORDER = 2000


class HierarchicalParameters(FitParameters):
    distance: Distance = setting(
        "pearson",
        "Distance",
        "Correlation compares shapes; Euclidean also compares size.",
        labels=DISTANCE_LABELS,
    )
    linkage: Linkage = setting(
        "average",
        "Linkage",
        "Complete and Ward give tight, even groups; single follows chains.",
        labels={"average": "Average (UPGMA)"},
    )
    leaf_order: Literal["auto", "optimal", "none"] = setting(
        "auto",
        "Leaf order",
        "Flips branches so that neighbours are alike. Groups stay the same.",
        labels={"auto": f"Optimal up to {CHEAP_TO_ORDER:,} leaves", "none": "As joined"},
        advanced=True,
    )

    def needs(self) -> Needs:
        return Needs(distance=self.distance)

    def summary(self) -> str:
        return f"{self.distance.capitalize()}, {self.linkage} linkage"

    def orders(self, leaves: int) -> bool:
        return self.leaf_order == "optimal" or (
            self.leaf_order == "auto" and leaves <= CHEAP_TO_ORDER
        )


class TreeCut(Grouping):
    groups: int = setting(12, "Clusters", "Cut the gene tree into this many.", ge=1, le=1000)

    def sentence(self) -> str:
        return f"The gene tree was cut into {counted(self.groups, 'cluster')}."


@dataclass(frozen=True, eq=False)
class Trees(Fit):
    """Linkage matrices in SciPy's layout. Clusters are numbered down the heatmap."""

    grouping = TreeCut

    linkage: Floats
    sample_linkage: Floats

    @cached_property
    def gene_tree(self) -> Tree:
        return Tree(self.linkage)

    @cached_property
    def sample_tree(self) -> Tree:
        return Tree(self.sample_linkage)

    def groups(self, grouping: TreeCut) -> GeneGroups:
        tree = self.gene_tree
        return partition(tree.cut(grouping.groups), "Cluster", order=tree.leaf_order)

    def gene_order(self) -> Indices:
        return self.gene_tree.leaf_order

    def files(self, dataset: Dataset) -> dict[str, pd.DataFrame | str]:
        return {
            "linkage.tsv": self.gene_tree.table(),
            "tree.nwk": self.gene_tree.newick(dataset.gene_ids),
            "sample_linkage.tsv": self.sample_tree.table(),
            "sample_tree.nwk": self.sample_tree.newick(dataset.sample_ids),
        }


def fit_trees(dataset: Dataset, parameters: HierarchicalParameters, seed: int) -> Trees:
    genes, samples = dataset.values.shape
    share = genes / (genes + samples)
    with progress.step(0, share, "Clustering genes"):
        gene_tree, gene_notes = _tree(dataset.values, parameters)
    with progress.step(share, 1, "Clustering samples"):
        sample_tree, sample_notes = _tree(dataset.values.T, parameters)
    notes = tuple(dict.fromkeys(gene_notes + sample_notes))
    if np.isnan(dataset.values).any():
        notes += ("Gaps were not filled: each distance uses the values that both profiles have.",)
    return Trees(gene_tree.linkage, sample_tree.linkage, notes=notes)


def _tree(values: Floats, parameters: HierarchicalParameters) -> tuple[Tree, tuple[str, ...]]:
    ordered = parameters.orders(len(values))
    with progress.step(0, 0.4 if ordered else 1):
        tree, notes = link(values, parameters.distance, parameters.linkage)
    if ordered:
        from genequilt.core.methods.hierarchical.leaf_order import optimally_ordered  # loads numba

        with progress.step(0.4, 1, "Ordering the leaves"):
            tree = optimally_ordered(tree, values, parameters.distance)
    return tree, notes


def _sentence(parameters: HierarchicalParameters, fit: Trees) -> str:
    trees = {"genes": fit.linkage, "samples": fit.sample_linkage}
    ordered = [name for name, tree in trees.items() if parameters.orders(len(tree) + 1)]
    linkage = "Ward's" if parameters.linkage == "ward" else parameters.linkage
    return (
        f"Genes and samples were clustered hierarchically (Eisen et al. 1998) with {linkage}"
        f" linkage under {DISTANCE_PHRASES[parameters.distance]}"
        + (
            f", with {' and '.join(ordered)} in optimal leaf order (Bar-Joseph et al. 2001)."
            if ordered
            else "."
        )
    )


METHOD = Method(
    "hierarchical",
    "Hierarchical clustering",
    1,
    HierarchicalParameters,
    Trees,
    fit_trees,
    _sentence,
)
