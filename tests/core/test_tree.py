import re

import numpy as np
import pytest
from scipy.cluster import hierarchy

from genequilt import core
from genequilt.core.groups import Tails, numbered_by_size, partition
from genequilt.core.tree import Tree
from tests.core.inputs import frame, normal, same_partition

LINKAGE = hierarchy.linkage(normal(60, 4), "average")


def test_the_leaf_order_is_scipys():
    np.testing.assert_array_equal(Tree(LINKAGE).leaf_order, hierarchy.leaves_list(LINKAGE))


@pytest.mark.parametrize("count", [1, 2, 7, 59, 60, 500])
def test_a_cut_equals_fcluster_and_counts_down_the_leaves(count):
    tree = Tree(LINKAGE)
    labels = tree.cut(count)
    assert same_partition(labels, hierarchy.fcluster(LINKAGE, count, "maxclust"))
    assert set(np.diff(labels[tree.leaf_order], prepend=0)) <= {0, 1}


@pytest.mark.parametrize("height", [0, 1.2, LINKAGE[40, 2], 99])
def test_a_cut_by_height_equals_fcluster(height):
    tree = Tree(LINKAGE)
    expected = hierarchy.fcluster(LINKAGE, height, "distance")
    assert same_partition(tree.cut(tree.count_at(height)), expected)


def test_a_height_that_gives_too_many_clusters_names_one_that_does_not():
    result = core.hierarchical(frame(normal(1500, 5)), leaf_order="none")
    with pytest.raises(core.InputError, match="gives 1,500 clusters") as refusal:
        result.regrouped(height=0).gene_lists()
    advised = float(re.search(r"Cut at (\S+)", str(refusal.value))[1])
    assert 950 < len(result.regrouped(height=advised).groups) <= 1000


def test_a_cut_through_tied_heights_still_gives_the_count():
    tree = Tree(hierarchy.linkage(np.eye(9)))
    assert [len(set(tree.cut(count))) for count in range(1, 10)] == list(range(1, 10))


def test_newick_has_branch_lengths_and_quotes_awkward_names():
    tree = Tree.from_merges(np.array([[2, 0], [0, 1]]), np.array([3.0, 1.0]))
    assert tree.newick(["a_1", "it's", "c"]) == "(c:3,('a_1':1,'it''s':1):2);\n"


def test_a_long_chain_needs_no_recursion():
    steps = np.arange(5000)
    tree = Tree.from_merges(np.column_stack([steps, steps + 1]), steps.astype(float))
    assert tree.newick(["g"] * 5001).count("(") == 5000
    assert np.bincount(tree.cut(2)).tolist() == [1, 5000]


def test_groups_are_numbered_by_size_then_by_first_gene():
    assert numbered_by_size(np.array([7, 3, 5, 5, 3, 5, 7])).tolist() == [1, 2, 0, 0, 2, 0, 1]


def test_a_partition_lists_the_best_fitting_genes_first():
    groups = partition(np.array([1, 0, 1, 0]), "Cluster", np.array([0.1, 0.2, 0.9, 0.0]))
    found = {group.name: group.rows.tolist() for group in groups}
    assert found == {"Cluster 1": [1, 3], "Cluster 2": [2, 0]}


def test_tails_hold_the_stated_share_with_the_strongest_first():
    top, bottom = Tails(tail_percent=7.3).of(np.arange(1000.0)[None], "IC")
    assert (top.direction, top.rows.tolist()) == ("up", list(range(999, 926, -1)))
    assert (bottom.direction, bottom.rows.tolist()) == ("down", list(range(73)))
