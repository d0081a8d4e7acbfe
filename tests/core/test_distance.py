import numpy as np
import pandas as pd
import pytest
from sklearn.metrics.pairwise import nan_euclidean_distances

from genequilt.core.distance import directionless
from genequilt.core.distance.pairwise import TILE, Pairwise
from tests.core.inputs import AWKWARD, DISTANCES, normal, plain_distances, with_gaps


@pytest.mark.parametrize("rows", [TILE - 1, 2 * TILE, 2 * TILE + 9, 3 * TILE + 1])
def test_pearson_with_gaps_equals_pandas_across_tiles(rows):
    values = with_gaps(normal(rows, 20), 0.1)
    expected = 1 - pd.DataFrame(values.T).corr().to_numpy()
    np.testing.assert_allclose(Pairwise(values, "pearson").square(), expected, atol=1e-12)


def test_spearman_ranks_each_pair_over_its_shared_columns_as_pandas_does():
    values = with_gaps(np.round(normal(TILE + 20, 20), 1), 0.15)
    expected = 1 - pd.DataFrame(values.T).corr("spearman").to_numpy()
    np.testing.assert_allclose(Pairwise(values, "spearman").square(), expected, atol=1e-12)


def test_euclidean_with_gaps_equals_scikit_learn():
    values = with_gaps(normal(TILE + 50, 20), 0.2)
    pairwise, expected = Pairwise(values, "euclidean"), nan_euclidean_distances(values)
    np.testing.assert_allclose(pairwise.square(), expected, atol=1e-10)
    rows = np.array([TILE + 9, 2, 17])
    np.testing.assert_allclose(pairwise.from_rows(rows), expected[rows], atol=1e-10)


@pytest.mark.parametrize("distance", DISTANCES)
@pytest.mark.parametrize("gaps", [0, 0.3])
@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_inputs_equal_the_plain_definition(name, gaps, distance):
    values = with_gaps(AWKWARD[name][::-1][-36:], gaps, seed=1)
    relative = distance in ("euclidean", "manhattan")
    np.testing.assert_allclose(
        Pairwise(values, distance).square(),
        plain_distances(values, distance),
        rtol=1e-8,
        atol=1e-14 * np.nanmedian(np.abs(values)) if relative else 1e-9,
    )


def test_pairs_that_share_too_little_follow_the_stated_rule():
    gap = np.nan
    values = np.array([[1, 2, 3, gap, gap], [gap, 5, 9, 1, 2], [gap, gap, gap, 4, 8.0]])
    assert Pairwise(values, "pearson").square()[0, 1] == 1
    lengths = Pairwise(values, "euclidean").square()
    assert lengths[0, 2] == max(lengths[0, 1], lengths[1, 2])


def test_a_constant_row_has_no_correlation_but_has_an_angle():
    values = np.array([[0.1, 0.1, np.nan], [0, 0, 0], [1e-8, 2e-8, 1e-8]])
    assert directionless(values, "pearson").tolist() == [True, True, False]
    assert directionless(values, "cosine").tolist() == [False, True, False]
    assert not directionless(values, "euclidean").any()
