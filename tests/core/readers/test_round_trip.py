import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from genequilt import core
from genequilt.core import export

AWKWARD = [
    "007",
    "1e5",
    "NA",
    "a b",
    "a,b",
    "a;b",
    'say "hi"',
    "=SUM(A1)",
    "-1",
    "β-actin",
    "5'UTR",
    "a\tb",
    "#7",
    "1.50",
]


@pytest.mark.parametrize("seed", range(60))
def test_what_is_written_reads_back_the_same(tmp_path, seed):
    random = np.random.default_rng(seed)
    genes, samples = random.integers(3, 60), random.integers(1, 12)
    values = random.normal(size=(genes, samples)) * 10.0 ** random.integers(-8, 9)
    if seed % 3 == 0:
        values = (values / np.abs(values).max() * 10 ** (seed % 4 + 1)).round(seed % 5)
    values[1:][random.random((genes - 1, samples)) < 0.2] = np.nan
    frame = pd.DataFrame(values, random.choice(AWKWARD, genes), random.choice(AWKWARD, samples))
    dataset = core.Dataset.from_frame(frame)
    export.write_files(export.dataset_files(dataset, {}), tmp_path)

    again = core.read(tmp_path / "matrix.tsv")

    assert (again.gene_ids, again.sample_ids) == (dataset.gene_ids, dataset.sample_ids)
    assert_array_equal(again.values, values)
