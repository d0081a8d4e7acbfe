"""ICA: every component's activity across the samples, and the selected one's in detail."""

from collections.abc import Mapping
from typing import Any

from dash import Dash, Input, Output, html

from genequilt.app.context import shown_in
from genequilt.app.figures.annotations import colouring_named
from genequilt.app.figures.components import activity_bars, activity_map
from genequilt.app.figures.style import Figure
from genequilt.app.selection import selected_genes
from genequilt.app.shown import Shown
from genequilt.app.views import parts
from genequilt.app.views.controls import SCOPE, SELECTION, colour_choice, grouping_controls

_PIXELS_PER_COMPONENT = 14


def panel(shown: Shown, view: Mapping[str, Any]) -> list[Any]:
    height = _PIXELS_PER_COMPONENT * len(shown.result.fit.weights)
    overview = parts.chart(id={"selects": "components"}, style={"minHeight": height})
    return [
        parts.toolbar(*grouping_controls(shown), colour_choice(shown, view)),
        parts.caption("Components across samples", "Red: its top genes are up. Click a row."),
        html.Div(overview, className="scrolls column", style={"flex": 3}),
        html.Div(id="activity-caption"),
        parts.chart(id="activity", style={"flex": 2}),
    ]


def register(app: Dash) -> None:
    app.callback(
        Output({"selects": "components"}, "figure"),
        Output("activity-caption", "children"),
        Output("activity", "figure"),
        SCOPE,
        SELECTION,
        Input({"display": "colour"}, "value"),
    )(_figures)


def _figures(scope: dict[str, Any], selection: str, colour: str) -> tuple[Figure, Any, Figure]:
    shown = shown_in(scope)
    result, group = shown.result, selected_genes(shown, selection)
    groups = result.groups.members
    chosen = groups.index(group) // 2 if group in groups else 0
    terms = shown.best_terms
    captions = [top or bottom for top, bottom in zip(terms[::2], terms[1::2], strict=True)]
    mixing, names = result.fit.mixing, result.dataset.sample_ids
    return (
        activity_map(mixing, names, captions, chosen),
        parts.caption(
            f"Activity of IC{chosen + 1}", f"{result.fit.explained[chosen]:.1%} of the variance"
        ),
        activity_bars(mixing[:, chosen], names, colouring_named(result.dataset.samples, colour)),
    )
