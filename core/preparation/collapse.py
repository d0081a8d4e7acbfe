"""One probe for each gene."""

import numpy as np
import pandas as pd

from genequilt.core.arrays import Floats, Mask


def best_probes(genes: "pd.Series[str]", scores: Floats) -> Mask:
    """The row with the highest score of each gene, the first if it is a tie.

    A row with no gene, or with several ("A /// B"), stands for no single gene and is not chosen.
    """
    order = np.argsort(-scores, kind="stable")
    best = np.zeros(len(genes), dtype=bool)
    best[order[~genes.iloc[order].duplicated().to_numpy()]] = True
    single = (genes != "") & ~genes.str.contains("///", regex=False)
    return best & single.to_numpy(dtype=bool)
