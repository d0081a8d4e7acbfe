"""A self-organizing map as a U-matrix, drawn by assets/map/."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from dash import Dash, Input, Output, dcc, html

from genequilt.app.browser import in_browser
from genequilt.app.context import shown_in
from genequilt.app.figures.style import rounded
from genequilt.app.selection import selected_genes
from genequilt.app.shown import Shown
from genequilt.app.views import parts
from genequilt.app.views.controls import SCOPE, SELECTION, grouping_controls
from genequilt.app.views.inspector import group_labels

_SHADINGS = {"u": "U-matrix", "hits": "Genes per cell"}
_OVERLAYS = {"labels": "Labelled", "outlines": "Outlined", "none": "Hidden"}


def panel(shown: Shown, view: Mapping[str, Any]) -> list[Any]:
    fit = shown.result.fit
    errors = (
        f"Quantisation error {fit.quantisation_error:.3g}"
        f" · topographic error {fit.topographic_error:.1%}"
    )
    canvas = html.Div(id="map", className="viewer", tabIndex=0, role="application")
    setattr(canvas, "aria-label", "Self-organizing map. Arrow keys choose a cell.")
    return [
        parts.toolbar(
            *grouping_controls(shown),
            parts.choice("overlay", "Show regions", _OVERLAYS, view, "labels", 104),
            parts.choice("shading", "Shading", _SHADINGS, view, "u"),
        ),
        html.Div([canvas, dcc.Store("map-layout"), dcc.Store("map-marks")], className="fills"),
        html.P(f"Click or drag over cells to list their genes. {errors}", className="hint under"),
    ]


def register(app: Dash) -> None:
    app.callback(Output("map-layout", "data"), SCOPE)(_layout)
    app.callback(Output("map-marks", "data"), SCOPE, SELECTION)(_marks)
    in_browser(
        app,
        "map/viewer.mjs",
        "show",
        Input("map-layout", "data"),
        Input("map-marks", "data"),
        Input({"display": "shading"}, "value"),
        Input({"display": "overlay"}, "value"),
    )


def _layout(scope: dict[str, Any]) -> dict[str, Any]:
    shown = shown_in(scope)
    fit = shown.result.fit
    return {
        "rows": fit.grid.rows,
        "columns": fit.grid.columns,
        "hexagonal": fit.hexagonal,
        "u": rounded(fit.u_matrix.ravel()),
        "hits": fit.hits.tolist(),
        "regions": fit.regions(shown.result.grouping).tolist(),
        "groups": group_labels(shown),
    }


def _marks(scope: dict[str, Any], selection: str) -> list[int]:
    """The cells that hold selected genes."""
    shown = shown_in(scope)
    group = selected_genes(shown, selection)
    return np.unique(shown.result.fit.cells[group.rows]).tolist() if group else []
