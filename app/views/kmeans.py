"""k-means: the clusters as a heatmap, or as a profile plot each."""

import math
from collections.abc import Mapping
from typing import Any

import dash_mantine_components as dmc
from dash import Dash, Input, Output, html

from genequilt.app.context import shown_in
from genequilt.app.figures.profiles import profile_grid
from genequilt.app.shown import Shown
from genequilt.app.views import heatmap, parts
from genequilt.app.views.controls import SCOPE

_MOST_PROFILES = 60


def panel(shown: Shown, view: Mapping[str, Any]) -> list[Any]:
    tabs = dmc.SegmentedControl(
        id={"display": "tab"},
        data=[{"value": "heatmap", "label": "Heatmap"}, {"value": "profiles", "label": "Profiles"}],
        value="profiles" if view.get("tab") == "profiles" else "heatmap",
        size="xs",
    )
    controls = html.Div(heatmap.display_controls(shown, view), className="heatmap-controls")
    # Profiles lie over the heatmap, which keeps its zoom underneath.
    return [
        parts.toolbar(tabs, controls),
        heatmap.viewer(),
        html.Div(id="profiles", className="profiles"),
    ]


def register(app: Dash) -> None:
    app.callback(Output("profiles", "children"), Input({"display": "tab"}, "value"), SCOPE)(
        _profiles
    )


def _profiles(tab: str, scope: dict[str, Any]) -> list[Any]:
    if tab != "profiles":
        return []
    shown = shown_in(scope)
    captions = shown.best_terms[:_MOST_PROFILES]
    figure = profile_grid(shown.result.dataset, shown.result.groups, captions)
    cut = (
        f" The largest {_MOST_PROFILES} are drawn."
        if len(shown.best_terms) > _MOST_PROFILES
        else ""
    )
    return [
        parts.caption("Profiles", f"Each cluster's mean and middle 80%, across the samples.{cut}"),
        parts.chart(
            figure,
            id={"selects": "profiles"},
            style={"minHeight": 130 * math.ceil(len(captions) / 3)},
        ),
    ]
