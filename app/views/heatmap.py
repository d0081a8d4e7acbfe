"""The heatmap: Python says what to draw, and assets/heatmap/ draws it."""

from collections.abc import Mapping
from typing import Any

import dash_mantine_components as dmc
import numpy as np
from dash import Dash, Input, Output, State, dcc, html

from genequilt.app import urls
from genequilt.app.browser import in_browser
from genequilt.app.context import shown_in
from genequilt.app.figures import tiles
from genequilt.app.figures.annotations import colourings
from genequilt.app.selection import selected_genes
from genequilt.app.shown import Shown
from genequilt.app.views import parts
from genequilt.app.views.controls import SCOPE, SELECTION, grouping_controls
from genequilt.app.views.inspector import group_labels

_VALUES = {"none": "As prepared", "centre": "Centred", "zscore": "Z-score"}
_PALETTES = {
    "blue-red": "Blue to red",
    "blue-yellow": "Blue to yellow",
    "green-red": "Green to red",
}
_MOST_TRACKS = 4


def panel(shown: Shown, view: Mapping[str, Any]) -> list[Any]:
    return [parts.toolbar(*grouping_controls(shown), *display_controls(shown, view)), viewer()]


def display_controls(shown: Shown, view: Mapping[str, Any]) -> list[Any]:
    contrast = str(view.get("contrast", ""))
    slider = dmc.Slider(
        id={"display": "contrast"},
        value=min(int(contrast), 100) if contrast.isdecimal() else 50,
        label=None,
        updatemode="drag",
        size="sm",
        thumbLabel="Contrast",
    )
    return [
        parts.choice(
            "values",
            "Values",
            _VALUES,
            view,
            tiles.usual_standardization(shown.result.dataset),
            116,
        ),
        parts.choice("palette", "Colours", _PALETTES, view, "blue-red", 124),
        html.Div([html.Label("Contrast"), slider], className="slider"),
        parts.icon_button("whole", "Show the whole map (0)", action="show-whole"),
    ]


def viewer() -> html.Div:
    canvas = html.Div(id="heatmap", className="viewer", tabIndex=0, role="application")
    parts.labelled(canvas, "Heatmap. Arrow keys pan, plus and minus zoom, 0 shows it all.")
    stores = [dcc.Store("heatmap-layout"), dcc.Store("heatmap-groups"), dcc.Store("heatmap-marks")]
    return html.Div([canvas, *stores], className="fills")


def register(app: Dash) -> None:
    values = Input({"display": "values"}, "value")
    # The scope is only read for the layout, which a new cut or new gene sets do not change.
    app.callback(Output("heatmap-layout", "data"), values, State("scope", "data"))(_layout)
    app.callback(Output("heatmap-groups", "data"), SCOPE)(
        lambda scope: group_labels(shown_in(scope))
    )
    app.callback(Output("heatmap-marks", "data"), SCOPE, SELECTION)(_marks)
    in_browser(
        app,
        "heatmap/viewer.mjs",
        "show",
        Input("heatmap-layout", "data"),
        Input("heatmap-groups", "data"),
        Input("heatmap-marks", "data"),
        Input({"display": "palette"}, "value"),
        Input({"display": "contrast"}, "value"),
    )


def _layout(how: Any, scope: dict[str, Any]) -> dict[str, Any]:
    shown = shown_in(scope)
    result = shown.result
    samples = result.dataset.samples.copy()
    for name, column in result.fit.sample_annotations().items():
        samples = samples.drop(columns=name, errors="ignore")
        samples.insert(1, name, column)
    pyramid, order = tiles.pyramid(shown.library, shown.id, how), tiles.sample_order(result)
    sample_tree = getattr(result.fit, "sample_tree", None)
    return {
        "source": urls.result_data(shown.id, ""),
        "values": how,
        "rows": len(result.dataset.genes),
        "samples": result.dataset.sample_ids,
        "sampleOrder": order.tolist(),
        "sampleTree": tiles.drawable_tree(sample_tree).ravel().tolist() if sample_tree else None,
        "tracks": [
            colouring._asdict() | {"legend": list(colouring.legend.items())}
            for colouring in colourings(samples)[:_MOST_TRACKS]
        ],
        "levels": len(pyramid.levels),
        "tileRows": tiles.TILE_ROWS,
        "scale": {"centre": pyramid.centre, "reach": pyramid.reach, "limit": pyramid.limit},
    }


def _marks(scope: dict[str, Any], selection: str) -> list[list[int]]:
    """The selected genes as runs of heatmap rows."""
    shown = shown_in(scope)
    group = selected_genes(shown, selection)
    marked = np.isin(shown.result.fit.gene_order(), group.rows if group else [])
    edges = np.flatnonzero(np.diff(marked, prepend=False, append=False))
    return list(edges.reshape(-1, 2).tolist())
