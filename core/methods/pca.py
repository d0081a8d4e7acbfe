"""Principal components, with the samples as observations and each gene centred."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from genequilt.core.arrays import Floats
from genequilt.core.dataset import Dataset
from genequilt.core.groups import GeneGroups, Tails
from genequilt.core.methods.components import component_count, component_files, require_room
from genequilt.core.methods.declaration import Fit, FitParameters, Method
from genequilt.core.numeric.axes import centred_along, heavier_tail_signs, principal_axes
from genequilt.core.parameters import setting
from genequilt.core.preparation import Needs
from genequilt.core.wording import counted

USUAL_COMPONENTS = 10


class PcaParameters(FitParameters):
    components: int | None = setting(
        None, "Components", "How many axes to keep.", ge=1, blank=f"Up to {USUAL_COMPONENTS}"
    )

    def needs(self) -> Needs:
        return Needs(complete=True)

    def summary(self) -> str:
        return counted(self.components, "component") if self.components else ""


@dataclass(frozen=True, eq=False)
class PrincipalComponents(Fit):
    """`weights` is components x genes, in rows of length one; `scores` is samples x components.

    `explained` is the share of variance of every component that the data has, kept or not.
    """

    grouping = Tails

    weights: Floats
    scores: Floats
    explained: Floats

    def groups(self, grouping: Tails) -> GeneGroups:
        return grouping.of(self.weights, "PC")

    def headline(self) -> dict[str, float]:
        kept = len(self.weights)
        return {"components": kept, "variance_explained": float(self.explained[:kept].sum())}

    def files(self, dataset: Dataset) -> dict[str, pd.DataFrame | str]:
        return component_files(dataset, self.weights, self.scores, "PC")


def fit_pca(dataset: Dataset, parameters: PcaParameters, seed: int) -> PrincipalComponents:
    require_room(dataset, parameters.components, USUAL_COMPONENTS)
    centred = centred_along(dataset.values, axis=1)
    lengths, axes = principal_axes(centred)
    count, notes = component_count(parameters.components, USUAL_COMPONENTS, len(lengths))
    weights = (axes[:count] / lengths[:count, None]) @ centred.T
    signs = heavier_tail_signs(weights)
    return PrincipalComponents(
        weights=weights * signs[:, None],
        scores=axes[:count].T * lengths[:count] * signs,
        explained=lengths**2 / np.sum(lengths**2),
        notes=notes,
    )


def _sentence(parameters: PcaParameters, fit: PrincipalComponents) -> str:
    return (
        "Principal component analysis of the samples, with each gene centred, gave"
        f" {counted(len(fit.weights), 'component')} holding"
        f" {fit.headline()['variance_explained']:.0%} of the variance."
    )


METHOD = Method("pca", "PCA", 1, PcaParameters, PrincipalComponents, fit_pca, _sentence)
