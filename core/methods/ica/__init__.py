"""Independent components, X = AS, with the genes as observations (Lee and Batzoglou 2003)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from genequilt.core import progress
from genequilt.core.arrays import Floats
from genequilt.core.dataset import Dataset
from genequilt.core.groups import GeneGroups, Tails
from genequilt.core.methods.components import component_count, component_files, require_room
from genequilt.core.methods.declaration import Fit, FitParameters, Method
from genequilt.core.methods.ica.likelihood import maximize_likelihood
from genequilt.core.numeric.axes import centred_along, heavier_tail_signs, principal_axes
from genequilt.core.parameters import setting
from genequilt.core.preparation import Needs
from genequilt.core.wording import counted

USUAL_COMPONENTS = 20


class IcaParameters(FitParameters):
    components: int | None = setting(
        None,
        "Components",
        "How many processes to look for; at most one per sample.",
        ge=1,
        blank=f"Up to {USUAL_COMPONENTS}",
    )
    restarts: int = setting(
        1,
        "Restarts",
        "Tries from other starts; the likeliest is kept.",
        ge=1,
        le=1000,
        advanced=True,
    )

    def needs(self) -> Needs:
        return Needs(complete=True)

    def summary(self) -> str:
        return counted(self.components, "component") if self.components else ""


@dataclass(frozen=True, eq=False)
class IndependentComponents(Fit):
    """`weights` is S, components x genes, with unit variance; `mixing` is A, samples x components.

    Components are ordered by `explained`, their share of the variance, and signed so that the
    heavier tail of genes is on top.
    """

    grouping = Tails

    weights: Floats
    mixing: Floats
    explained: Floats
    converged: bool

    def groups(self, grouping: Tails) -> GeneGroups:
        return grouping.of(self.weights, "IC")

    def headline(self) -> dict[str, float]:
        return {"components": len(self.weights), "converged": self.converged}

    def files(self, dataset: Dataset) -> dict[str, pd.DataFrame | str]:
        return component_files(dataset, self.weights, self.mixing, "IC")


def fit_ica(dataset: Dataset, parameters: IcaParameters, seed: int) -> IndependentComponents:
    require_room(dataset, parameters.components, USUAL_COMPONENTS)
    centred = centred_along(dataset.values, axis=0)
    lengths, axes = principal_axes(centred)
    count, notes = component_count(parameters.components, USUAL_COMPONENTS, len(lengths))
    spreads = lengths[:count] / np.sqrt(len(centred))
    whitened = (axes[:count] / spreads[:, None]) @ centred.T

    generator = np.random.default_rng(seed)
    tries = []
    for attempt in range(parameters.restarts):
        start = np.linalg.qr(generator.normal(size=(count, count)))[0]
        share = (attempt / parameters.restarts, (attempt + 1) / parameters.restarts)
        with progress.step(*share, "Separating components"):
            tries.append(maximize_likelihood(whitened, start))
    best = max(tries, key=lambda unmixing: unmixing.log_likelihood)
    if not best.converged:
        notes += ("The fit did not converge, so weak components may shift. Try fewer components.",)

    unmixing = best.matrix / np.linalg.norm(best.matrix, axis=1, keepdims=True)
    unmixing *= heavier_tail_signs(unmixing @ whitened)[:, None]
    mixing = (axes[:count].T * spreads) @ np.linalg.inv(unmixing)
    explained = len(centred) * np.sum(mixing**2, axis=0) / np.sum(lengths**2)
    order = np.argsort(-explained, kind="stable")
    weights = unmixing[order] @ whitened
    return IndependentComponents(
        weights, mixing[:, order], explained[order], best.converged, notes=notes
    )


def _sentence(parameters: IcaParameters, fit: IndependentComponents) -> str:
    starts = f", best of {parameters.restarts} starts" if parameters.restarts > 1 else ""
    return (
        f"With genes as observations, {counted(len(fit.weights), 'independent component')} were"
        f" estimated by natural-gradient maximum likelihood (Lee and Batzoglou 2003{starts})."
    )


METHOD = Method(
    "ica", "ICA", 1, IcaParameters, IndependentComponents, fit_ica, _sentence, uses_seed=True
)
