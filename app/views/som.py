"""A self-organizing map: U-matrix, planes and replay, all drawn by assets/map/."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from dash import Dash, Input, Output, State, dcc, html

from genequilt.app.browser import in_browser
from genequilt.app.context import shown_in
from genequilt.app.figures.maps import LIGHT_TO_DARK, replay_frames, sample_planes
from genequilt.app.figures.style import rounded
from genequilt.app.selection import selected_genes
from genequilt.app.shown import Shown
from genequilt.app.views import parts
from genequilt.app.views.controls import SCOPE, SELECTION, grouping_controls
from genequilt.app.views.declaration import View
from genequilt.app.views.inspector import group_labels

_SHADINGS = {
    "u": "U-matrix",
    "hits": "Genes per cell",
    "planes": "A plane per sample",
    "replay": "Replay of training",
}
_OVERLAYS = {"labels": "Labelled", "outlines": "Outlined", "none": "Hidden"}


def panel(shown: Shown, view: Mapping[str, Any]) -> list[Any]:
    fit = shown.result.fit
    errors = (
        f"Quantisation error {fit.quantisation_error:.3g}"
        f" · topographic error {fit.topographic_error:.1%}"
    )
    canvas = html.Div(id="map", className="viewer", tabIndex=0, role="application")
    parts.labelled(canvas, "Self-organizing map. Arrow keys choose a cell.")
    stores = [dcc.Store(f"map-{name}") for name in ("layout", "marks", "series")]
    return [
        parts.toolbar(
            *grouping_controls(shown),
            parts.choice("overlay", "Show regions", _OVERLAYS, view, "labels", 104),
            parts.choice("shading", "Shading", _SHADINGS, view, "u", 150),
        ),
        html.Div([canvas, *stores], className="fills"),
        html.P(
            f"Click, drag over or circle cells to list their genes. {errors}",
            className="hint under",
        ),
    ]


def register(app: Dash) -> None:
    app.callback(Output("map-layout", "data"), SCOPE)(_layout)
    app.callback(Output("map-marks", "data"), SCOPE, SELECTION)(_marks)
    shading = Input({"display": "shading"}, "value")
    app.callback(Output("map-series", "data"), shading, State("scope", "data"))(_series)
    in_browser(
        app,
        "map/viewer.mjs",
        "show",
        Input("map-layout", "data"),
        Input("map-marks", "data"),
        Input("map-series", "data"),
        shading,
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
        "stops": LIGHT_TO_DARK,
        "hits": fit.hits.tolist(),
        "regions": fit.regions(shown.result.grouping).tolist(),
        "groups": group_labels(shown),
    }


def _series(shading: str, scope: dict[str, Any]) -> dict[str, Any] | None:
    """Planes and frames are large, so they are sent only when they are asked for."""
    make = {"planes": sample_planes, "replay": replay_frames}.get(shading)
    return {"shading": shading, **make(shown_in(scope).result)} if make else None


def _marks(scope: dict[str, Any], selection: str) -> list[int]:
    """The cells that hold selected genes."""
    shown = shown_in(scope)
    group = selected_genes(shown, selection)
    return np.unique(shown.result.fit.cells[group.rows]).tolist() if group else []


VIEW = View("SOM", panel, register, charts=False)
