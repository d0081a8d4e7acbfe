import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.metrics import silhouette_score

from genequilt import core
from genequilt.core.methods.kmeans import mean_silhouette
from tests.core.inputs import AWKWARD, frame, normal, planted, same_partition


@pytest.mark.parametrize("shape", [(300, 5), (40, 90)])
def test_each_gene_is_nearest_its_own_mean_and_its_fit_says_by_how_much(shape):
    values = normal(*shape)
    fit = core.kmeans(frame(values), groups=5, distance="euclidean").fit
    to_means = cdist(values, [values[fit.labels == label].mean(axis=0) for label in range(5)])
    own, other = np.sort(to_means)[:, :2].T
    np.testing.assert_array_equal(fit.labels, to_means.argmin(axis=1))
    np.testing.assert_allclose(fit.silhouettes, 1 - own / other, atol=1e-3)
    assert fit.inertia == pytest.approx(np.sum(own**2), rel=1e-5)
    assert (np.diff(np.bincount(fit.labels)) <= 0).all()


def test_correlation_ignores_level_and_size():
    values, labels = planted()
    changed = values * np.exp(normal(len(values), 1, 1)) + 5 * normal(len(values), 1, 2)
    assert same_partition(core.kmeans(frame(changed), groups=4).fit.labels, labels)


def test_the_mean_silhouette_equals_scikit_learns():
    values, labels = normal(50, 3), np.r_[7, np.arange(49) % 3]
    found = mean_silhouette(cdist(values, values), labels)
    assert found == pytest.approx(silhouette_score(values, labels))


@pytest.mark.parametrize("groups", [3, 7])
def test_the_survey_peaks_at_the_planted_count(groups):
    fit = core.kmeans(frame(planted(groups, size=200)[0]), groups=11).fit
    counts, within, silhouettes = fit.survey.T
    assert counts[silhouettes.argmax()] == groups
    assert 11 in counts
    assert within[0] > 0.3 > 0.05 > within[silhouettes.argmax()]


def test_samples_are_split_by_what_changes_and_not_by_what_is_bright():
    profiles, labels = planted(groups=3, size=8, samples=200)
    values = profiles.T / 4 + 8 + 2 * normal(200, 1)
    result = core.kmeans(frame(values), sample_groups=3)
    fit = result.fit
    assert same_partition(fit.sample_labels, labels)
    assert (np.diff(fit.sample_labels[fit.sample_order()]) >= 0).all()
    assert fit.sample_survey[fit.sample_survey[:, 2].argmax(), 0] == 3
    assert fit.files(result.dataset)["sample_clusters.tsv"]["cluster"].max() == 3


def test_fewer_profiles_than_clusters_is_noted():
    result = core.kmeans(frame(AWKWARD["many identical rows"]), groups=8)
    assert [len(group.rows) for group in result.groups] == [30] * 3
    assert "The genes have only 3 distinct profiles." in result.notes
    assert result.fit.silhouettes.min() > 0.99


def test_more_clusters_than_samples_is_refused():
    with pytest.raises(core.InputError, match="6 samples cannot make 7 clusters"):
        core.kmeans(frame(normal(30, 6)), sample_groups=7)
