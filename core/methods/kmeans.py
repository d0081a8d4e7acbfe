"""k-means clusters of genes."""

import warnings
from dataclasses import dataclass

import numpy as np

from genequilt.core import progress
from genequilt.core.arrays import Floats, Indices
from genequilt.core.dataset import Dataset
from genequilt.core.distance import DISTANCE_LABELS, DISTANCE_PHRASES, CentroidDistance, as_points
from genequilt.core.errors import InputError
from genequilt.core.groups import GeneGroups, Grouping, numbered_by_size, partition
from genequilt.core.methods.declaration import Fit, FitParameters, Method
from genequilt.core.parameters import setting
from genequilt.core.preparation import Needs
from genequilt.core.wording import counted

_MOST_ITERATIONS = 300


class KMeansParameters(FitParameters):
    groups: int = setting(
        12, "Clusters", "How many clusters to split the genes into.", ge=1, le=1000
    )
    distance: CentroidDistance = setting(
        "pearson",
        "Distance",
        "Correlation compares shapes; Euclidean also compares size.",
        labels=DISTANCE_LABELS,
    )
    restarts: int = setting(
        10,
        "Restarts",
        "Tries from other starts; the tightest is kept.",
        ge=1,
        le=1000,
        advanced=True,
    )

    def needs(self) -> Needs:
        return Needs(complete=True, distance=self.distance)

    def summary(self) -> str:
        return f"{counted(self.groups, 'cluster')}, {self.distance.capitalize()}"


@dataclass(frozen=True, eq=False)
class KMeansClusters(Fit):
    """`labels` count from 0, largest cluster first.

    `silhouettes` compares a gene's distance to its own centre with that to the next nearest:
    1 on the centre, 0 midway between two.
    """

    labels: Indices
    silhouettes: Floats
    inertia: float

    def groups(self, grouping: Grouping) -> GeneGroups:
        return partition(self.labels, "Cluster", self.silhouettes, "Fit")

    def gene_order(self) -> Indices:
        return np.concatenate([group.rows for group in self.groups(Grouping())])

    def headline(self) -> dict[str, float]:
        return {"inertia": self.inertia, "mean_silhouette": float(self.silhouettes.mean())}


def fit_kmeans(dataset: Dataset, parameters: KMeansParameters, seed: int) -> KMeansClusters:
    from sklearn.cluster import KMeans  # slow to import
    from sklearn.exceptions import ConvergenceWarning

    points = as_points(dataset.values, parameters.distance)
    if parameters.groups > len(points):
        raise InputError(
            f"{counted(len(points), 'gene')} cannot make {parameters.groups} clusters."
            " Ask for fewer (--groups)."
        )
    # Centred, the points lose nothing that matters in single precision, which is twice as fast.
    points -= points.mean(axis=0)
    single = points.astype(np.float32)
    tries = []
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # noted below
        for start in np.random.SeedSequence(seed).generate_state(parameters.restarts):
            model = KMeans(
                parameters.groups, n_init=1, max_iter=_MOST_ITERATIONS, random_state=start
            )
            tries.append(model.fit(single))
            progress.report(len(tries) / parameters.restarts)
    best = min(tries, key=lambda model: model.inertia_)
    labels = numbered_by_size(best.labels_)

    notes = []
    if labels.max() + 1 < parameters.groups:
        notes.append(f"The genes have only {counted(labels.max() + 1, 'distinct profile')}.")
    if best.n_iter_ >= _MOST_ITERATIONS:
        notes.append(f"The clusters were still changing after {_MOST_ITERATIONS} iterations.")
    silhouettes = _centre_silhouettes(best.transform(single).astype(np.float64))
    return KMeansClusters(labels, silhouettes, float(best.inertia_), notes=tuple(notes))


def _centre_silhouettes(to_centres: Floats) -> Floats:
    if to_centres.shape[1] < 2:
        return np.zeros(len(to_centres))
    own, other = np.partition(to_centres, 1, axis=1)[:, :2].T
    silhouettes: Floats = (other - own) / np.where(other > 0, other, 1)
    return silhouettes


def _sentence(parameters: KMeansParameters, fit: KMeansClusters) -> str:
    return (
        f"Genes were split into {counted(parameters.groups, 'cluster')} by k-means (k-means++"
        f" starts, best of {parameters.restarts}) under {DISTANCE_PHRASES[parameters.distance]}."
    )


METHOD = Method(
    "kmeans", "k-means", 1, KMeansParameters, KMeansClusters, fit_kmeans, _sentence, uses_seed=True
)
