"""A panel for each method's result, and the inspector that all of them share."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from dash import Dash

from genequilt.app.shown import Shown
from genequilt.app.views import (
    compare,
    controls,
    heatmap,
    ica,
    inspector,
    kmeans,
    pca,
    prepare,
    som,
)


class View(NamedTuple):
    """`panel` gets the result and the link's query. The rail's icon is named after the method."""

    label: str
    panel: Callable[[Shown, Mapping[str, Any]], list[Any]]


VIEWS = {
    "prepare": View("Prepare", prepare.panel),
    "hierarchical": View("Heatmap", heatmap.panel),
    "kmeans": View("k-means", kmeans.panel),
    "som": View("SOM", som.panel),
    "pca": View("PCA", pca.panel),
    "ica": View("ICA", ica.panel),
    "compare": View("Compare", compare.panel),
}


def register(app: Dash) -> None:
    for module in (controls, inspector, heatmap, kmeans, som, pca, ica, compare):
        module.register(app)
