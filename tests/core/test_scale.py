import numpy as np
import pytest

from genequilt import core
from genequilt.core.scale import guess_scale
from tests.core.inputs import normal, with_gaps

NOISE = normal(2000, 6)
SKEWED = np.random.default_rng(1).gamma(2, size=(2000, 6))

CASES = {
    "log ratios": (NOISE / 2, "log-ratio"),
    "log ratios with gaps": (with_gaps(NOISE, 0.6), "log-ratio"),
    "log ratios, mostly induced": (SKEWED - 1, "log-ratio"),
    "log ratios with a dye bias": (NOISE / 2 + 0.7, "log-ratio"),
    "log ratios, all repressed": (-SKEWED, "log-ratio"),
    "tiny centred values": (NOISE * 1e-8, "log-ratio"),
    "huge centred values": (NOISE * 1e8, "log-ratio"),
    "RMA": (3 + 1.8 * SKEWED, "log-intensity"),
    "GCRMA, piled on its floor": (2.2 + SKEWED**2.5 / 8, "log-intensity"),
    "log10 intensities": (2.5 + NOISE / 2, "log-intensity"),
    "log counts with zeros": (np.log2(1 + np.floor(2 ** (4 + 4 * NOISE))), "log-intensity"),
    "log counts per million": (4 + 3 * NOISE, "log-intensity"),
    "log2(TPM + 1) of faint genes": (
        np.log2(1 + np.exp(2 * NOISE[:, :1] + NOISE / 3)),
        "log-intensity",
    ),
    "ratios against a distant reference": (2 ** (NOISE[:, :1] + NOISE / 4), "ratio"),
    "ratios": (2 ** (NOISE * 0.7), "ratio"),
    "narrow ratios": (2 ** (NOISE * 0.15), "ratio"),
    "wide ratios": (2 ** (NOISE * 2.5), "ratio"),
    "ratios with a few zeros": (np.where(NOISE < -2, 0, 2**NOISE), "ratio"),
    "intensities": (2 ** (8 + 2 * NOISE), "intensity"),
    "background-subtracted": (2 ** (6 + 2.5 * NOISE) + 60 * normal(2000, 6, 2), "intensity"),
    "counts, mostly zero": (np.floor(2 ** (-2 + 5 * NOISE)), "intensity"),
    "dim intensities with a long tail": (2 ** (1.4 + 1.4 * NOISE), "intensity"),
    "intensities near 1e8": (1e8 * 2**NOISE, "intensity"),
    "all zero": (np.zeros((5, 3)), "log-ratio"),
    "one value": (np.array([[np.nan], [7.0]]), "log-intensity"),
}


@pytest.mark.parametrize("name", CASES)
def test_the_scale_is_told_from_the_values(name):
    values, scale = CASES[name]
    assert guess_scale(values) == scale


def test_values_are_found_when_the_sampled_rows_have_none():
    values = np.full((100_000, 6), np.nan)
    values[1] = [100, 900, 4000, 250, 70, 12000]
    assert guess_scale(values) == "intensity"


@pytest.mark.parametrize(
    ("name", "scale"),
    [
        ("alon1999", "intensity"),
        ("brown2000", "log-ratio"),
        ("cho1998_orf", "intensity"),
        ("gasch2000", "log-ratio"),
        ("golub1999", "intensity"),
        ("perou2000_subset", "log-ratio"),
        ("spellman1998", "log-ratio"),
    ],
)
def test_published_matrices_are_recognized_before_and_after_the_log(public_data, name, scale):
    dataset = core.read(public_data / "matrices" / f"{name}.tsv.gz")
    assert guess_scale(dataset.values) == scale
    logged = core.prepare(dataset).dataset
    assert guess_scale(logged.values) == logged.scale
    if scale == "log-ratio":
        assert guess_scale(2**dataset.values) == "ratio"


@pytest.mark.parametrize("level", [-1, 0, 0.5])
@pytest.mark.parametrize(("between_genes", "within"), [(0.5, 0.2), (0.5, 0.5), (1, 1), (1.5, 1)])
def test_logs_of_one_more_are_not_taken_for_ratios(level, between_genes, within):
    abundance = np.exp(level + between_genes * normal(6000, 1, 3) + within * normal(6000, 8, 4))
    assert guess_scale(np.log2(1 + abundance)) == "log-intensity"


@pytest.mark.parametrize("shape", [(120, 2), (120, 6), (600, 3), (6000, 2), (6000, 12)])
def test_ratios_are_not_taken_for_logs(shape):
    for seed in range(20):
        changes = normal(*shape, seed) / 2 + normal(shape[0], 1, seed + 20) / 2
        assert guess_scale(2**changes) == "ratio"


@pytest.mark.parametrize("name", ["GSE19161", "GSE285754", "GSE42872"])
def test_published_intensities_as_logs_of_one_more(public_data, name):
    dataset = core.read(public_data / f"formats/geo_series_matrix/{name}_series_matrix.txt.gz")
    linear = 2**dataset.values if dataset.scale == "log-intensity" else dataset.values
    for median in 0.5, 1, 2:
        assert guess_scale(np.log2(1 + median * linear / np.median(linear))) == "log-intensity"


@pytest.mark.parametrize("seed", range(8))
def test_gaps_in_nearly_every_gene_do_not_hide_the_scale(seed):
    generator = np.random.default_rng(seed)
    levels, changes = generator.normal(size=(2000, 1)), generator.normal(size=(2000, 60))
    gaps = np.where(generator.random(changes.shape) < 0.15, np.nan, 0)
    assert guess_scale(np.log2(1 + np.exp(levels + 0.4 * changes)) + gaps) == "log-intensity"
    assert guess_scale(2 ** (0.4 * levels + 0.4 * changes) + gaps) == "ratio"
