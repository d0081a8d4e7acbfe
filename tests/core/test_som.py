import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist

from genequilt import core
from genequilt.core.methods.som import batch, online
from genequilt.core.methods.som.grid import Grid
from tests.core.inputs import frame, normal


def mapped(values, **settings):
    return core.som(frame(values), distance="euclidean", log="none", **settings)


@pytest.mark.parametrize("topology", ["hexagonal", "rectangular"])
@pytest.mark.parametrize(("rows", "columns"), [(7, 9), (1, 12), (2, 1), (48, 45)])
def test_cells_errors_and_u_matrix_follow_from_the_codebook(rows, columns, topology):
    values = normal(300, 4)
    fit = mapped(values, rows=rows, columns=columns, topology=topology).fit
    codebook = fit.codebook.reshape(rows * columns, -1)
    to_cells, apart = cdist(values, codebook), cdist(fit.grid.positions, fit.grid.positions)
    best, second = np.argsort(to_cells)[:, :2].T
    np.testing.assert_allclose(to_cells[range(300), fit.cells], to_cells.min(axis=1), atol=1e-4)
    assert fit.quantisation_error == pytest.approx(to_cells.min(axis=1).mean(), rel=1e-4)
    assert fit.topographic_error == pytest.approx(np.mean(apart[best, second] > 1.5), abs=0.01)
    u = np.mean(cdist(codebook, codebook), axis=1, where=np.isclose(apart, 1))
    np.testing.assert_allclose(fit.u_matrix.ravel(), u, atol=1e-5)


@pytest.mark.parametrize("hexagonal", [True, False])
def test_a_batch_pass_equals_the_plain_rule(hexagonal):
    points, grid = normal(200, 3).astype(np.float32), Grid(5, 6, hexagonal)
    start = np.random.default_rng(0).random((200, 2))
    (_, before), (_, after) = batch.train(points, start, grid, np.array([1.2, 0.9]))
    pull = np.exp(-cdist(grid.positions, grid.positions, "sqeuclidean") / (2 * 0.9**2))
    weights = pull[:, cdist(points, before).argmin(axis=1)]
    np.testing.assert_allclose(after, weights @ points / weights.sum(axis=1)[:, None], atol=1e-5)


def test_an_online_pass_equals_the_plain_rule():
    points, grid, expected = normal(50, 3).astype(np.float32), Grid(5, 6, True), normal(30, 3, 1)
    [(_, found)] = online.train(points, expected.astype(np.float32), grid, np.array([1.1]), 4)
    rates = np.geomspace(online.FIRST_RATE, online.LAST_RATE, 51)[1:]
    for point, rate in zip(np.random.default_rng(4).permutation(points), rates, strict=True):
        away = cdist(grid.positions, grid.positions)[cdist([point], expected).argmin()] / 1.1
        expected += (rate * np.exp(-(away**2) / 2) * (away <= 3))[:, None] * (point - expected)
    np.testing.assert_allclose(found, expected, atol=1e-5)


@pytest.mark.parametrize("training", ["batch", "online"])
def test_a_map_unfolds_over_a_square(training):
    square = np.random.default_rng(0).random((1500, 2))
    fit = mapped(square, rows=12, columns=12, training=training).fit
    assert fit.topographic_error < 0.03
    assert fit.quantisation_error < 0.045


@pytest.mark.parametrize("training", ["batch", "online"])
def test_the_replay_ends_on_the_u_matrix(training):
    fit = mapped(normal(100, 4), rows=9, columns=14, passes=60, training=training).fit
    assert (fit.replay_passes[0], fit.replay_passes[-1], len(fit.replay)) == (1, 60, 24)
    np.testing.assert_allclose(fit.replay[-1], fit.u_matrix, rtol=1e-6)
    assert not np.allclose(fit.replay[0], fit.u_matrix, rtol=0.1)


def test_a_large_map_keeps_a_small_replay_and_regions_in_one_piece():
    result = mapped(normal(400, 3), rows=120, columns=70, groups=6)
    fit, edges = result.fit, result.fit.grid.edges
    assert fit.replay[0].size < 2600
    regions = fit.regions(result.grouping)
    a, b = edges[regions[edges[:, 0]] == regions[edges[:, 1]]].T
    touching = sparse.coo_array((np.ones(len(a)), (a, b)), shape=(len(regions),) * 2)
    assert sparse.csgraph.connected_components(touching, directed=False)[0] == 6
