import numpy as np
import pytest
from scipy import sparse
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform

from genequilt import core
from genequilt.core.distance.pairwise import Pairwise
from genequilt.core.methods.hierarchical.linkage import link
from genequilt.core.methods.hierarchical.neighbour_joining import join_neighbours
from genequilt.core.methods.hierarchical.rooting import rooted_at_midpoint
from tests.core.inputs import AWKWARD, frame, normal, planted


def path_lengths(children, branches):
    count = len(children) + 1
    parents = np.repeat(np.arange(count, 2 * count - 1), 2)
    lengths = np.maximum(branches[children.ravel()], 1e-300)
    graph = sparse.csr_array((lengths, (parents, children.ravel())), shape=(2 * count - 1,) * 2)
    return sparse.csgraph.dijkstra(graph, directed=False, indices=range(count))[:, :count]


def assert_every_join_is_the_textbooks(distances):
    children, branches = join_neighbours(distances.copy())
    nodes, noise = list(range(len(distances))), 1e-11 * distances.max()
    for node, pair in enumerate(children[:-1].tolist(), start=len(distances)):
        a, b = map(nodes.index, pair)
        u = distances.sum(axis=1) / (len(nodes) - 2)
        criterion = distances - u - u[:, None] + np.diag(np.full(len(u), np.inf))
        assert criterion[a, b] <= criterion.min() + noise or distances[a, b] <= noise
        expected = (distances[a, b] + np.array([1, -1]) * (u[a] - u[b])) / 2
        np.testing.assert_allclose(branches[pair], expected, atol=noise)
        distances[a] = distances[:, a] = (distances[a] + distances[b] - distances[a, b]) / 2
        distances = np.delete(np.delete(distances, b, axis=0), b, axis=1)
        nodes[a] = node
        del nodes[b]
    assert branches[children[-1]].sum() == pytest.approx(distances[0, 1], abs=noise)


@pytest.mark.parametrize("rows", [3, 4, 5, 60, 300])
@pytest.mark.parametrize("metric", ["correlation", "euclidean"])
def test_joins_are_those_of_the_plain_algorithm(metric, rows):
    assert_every_join_is_the_textbooks(squareform(pdist(planted(size=75)[0][:rows], metric)))


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_inputs_give_valid_joins_and_a_valid_tree(name):
    assert_every_join_is_the_textbooks(Pairwise(AWKWARD[name], "euclidean").square())
    tree = link(AWKWARD[name], "euclidean", "nj")[0]
    assert hierarchy.is_valid_linkage(tree.linkage)
    assert (np.diff(tree.linkage[:, 2]) >= 0).all()


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("seed", range(5))
def test_a_tree_is_rebuilt_from_its_path_lengths_and_rooted_at_its_midpoint(seed, dtype):
    children = hierarchy.linkage(normal(40, 3, seed), "ward")[:, :2].astype(int)
    paths = path_lengths(children, np.random.default_rng(seed).exponential(size=78))
    tree = rooted_at_midpoint(*join_neighbours(paths.astype(dtype)))
    noise = 1000 * float(np.finfo(dtype).eps)
    np.testing.assert_allclose(path_lengths(tree.children, tree.branches), paths, atol=noise)
    assert tree.depths.max() == pytest.approx(paths.max() / 2, abs=noise)
    labels = tree.cut(tree.count_at(2.5))
    assert 0 < paths[labels == labels[:, None]].max() <= 5


def test_thousands_of_identical_rows_stay_together():
    tree = link(np.repeat(normal(3, 8), 700, axis=0), "pearson", "nj")[0]
    assert np.bincount(tree.cut(3)).tolist() == [700] * 3


def test_the_export_is_newick_only_and_leaf_order_keeps_the_branches():
    values = frame(np.array([[0.0], [1], [3], [10]]))
    result = core.hierarchical(values, linkage="nj", distance="manhattan", log="none")
    files = result.fit.files(result.dataset)
    assert set(files) == {"tree.nwk", "sample_tree.nwk"}
    assert files["tree.nwk"] in (
        "(g3:5,(g2:0,(g1:0,g0:1):2):2);\n",
        "(((g0:1,g1:0):2,g2:0):2,g3:5);\n",
    )
