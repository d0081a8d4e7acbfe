import numpy as np
import pytest
from sklearn.decomposition import PCA

from genequilt import core
from tests.core.inputs import AWKWARD, frame, normal


@pytest.mark.parametrize("shape", [(200, 9), (9, 40)])
def test_pca_equals_scikit_learn_up_to_sign(shape):
    values = normal(*shape)
    fit, peer = core.pca(frame(values), components=5).fit, PCA(5, svd_solver="full").fit(values.T)
    signs = np.sign(np.sum(fit.weights * peer.components_, axis=1))
    np.testing.assert_allclose(fit.weights * signs[:, None], peer.components_, atol=1e-9)
    np.testing.assert_allclose(fit.scores * signs, peer.transform(values.T), atol=1e-9)
    np.testing.assert_allclose(fit.explained[:5], peer.explained_variance_ratio_)


@pytest.mark.parametrize(("method", "held"), [(core.pca, 5), (core.ica, 6)])
def test_asking_for_more_components_than_the_data_holds_is_noted(method, held):
    result = method(frame(normal(100, 6)), components=30)
    assert len(result.groups) == 2 * held
    assert f"The data holds only {held} components, not the 30 asked for." in result.notes


@pytest.mark.parametrize(
    ("method", "name"), [(core.pca, "only constant rows"), (core.ica, "all rows identical")]
)
def test_rounding_noise_is_not_taken_for_a_component(method, name):
    with pytest.raises(core.InputError, match="no variation"):
        method(frame(AWKWARD[name]), log="none")


@pytest.mark.parametrize("unit", [1e-8, 1, 1e8])
@pytest.mark.parametrize("seed", range(4))
def test_ica_recovers_planted_sources(seed, unit):
    generator = np.random.default_rng(seed)
    sources = generator.laplace(size=(6, 5000))
    values = (generator.normal(size=(15, 6)) @ sources).T + 0.01 * normal(5000, 15, seed)
    fit = core.ica(frame(values * unit), components=6, seed=seed).fit
    assert fit.converged
    assert np.abs(np.corrcoef(sources, fit.weights)[:6, 6:]).max(axis=1).min() > 0.99
    np.testing.assert_allclose(fit.weights.std(axis=1), 1)
    assert (np.diff(fit.explained) <= 0).all()
    rebuilt = (fit.mixing @ fit.weights).T / unit
    np.testing.assert_allclose(rebuilt, values - values.mean(axis=0), atol=0.06)


def test_ica_finds_ribosome_biogenesis_in_the_yeast_cell_cycle(public_data):
    yeast = core.read(public_data / "matrices" / "spellman1998.tsv.gz")
    table = core.enrich(core.ica(yeast.take_samples(np.arange(22)), components=22), "yeast-go")
    assert table["log10_p"][table["term"] == "GO:0042254"].min() < -60
