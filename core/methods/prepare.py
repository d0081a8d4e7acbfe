"""Preparation alone, as a result that can be looked at, linked and exported."""

from dataclasses import dataclass

import pandas as pd

from genequilt.core.dataset import Dataset
from genequilt.core.methods.declaration import Fit, FitParameters, Method


@dataclass(frozen=True, eq=False)
class PreparedMatrix(Fit):
    def files(self, dataset: Dataset) -> dict[str, pd.DataFrame | str]:
        return {"matrix.tsv": dataset.to_table()}


METHOD = Method(
    name="prepare",
    title="Preparation",
    revision=1,
    parameters=FitParameters,
    output=PreparedMatrix,
    fit=lambda dataset, parameters, seed: PreparedMatrix(),
    sentence=lambda parameters, fit: "",
)
