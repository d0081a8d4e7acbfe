"""k-means: the clusters as a heatmap or as profiles, and help in choosing their number."""

import math
from collections.abc import Mapping
from typing import Any

from dash import Dash, Input, Output, html

from genequilt.app.context import shown_in
from genequilt.app.figures.profiles import profile_grid
from genequilt.app.figures.survey import survey_figure
from genequilt.app.shown import Shown
from genequilt.app.views import heatmap, parts
from genequilt.app.views.controls import SCOPE
from genequilt.app.views.declaration import View
from genequilt.core.methods.kmeans import SURVEYED_ROWS

_MOST_PROFILES = 60
_WEAK = 0.25
_TABS = {"heatmap": "Heatmap", "profiles": "Profiles", "count": "Choose k"}


def panel(shown: Shown, view: Mapping[str, Any]) -> list[Any]:
    controls = html.Div(heatmap.display_controls(shown, view), className="heatmap-controls")
    return [parts.toolbar(parts.tabs(_TABS, view), controls), heatmap.viewer("profiles")]


def register(app: Dash) -> None:
    app.callback(Output("profiles", "children"), Input({"display": "tab"}, "value"), SCOPE)(
        _overlay
    )


def _overlay(tab: str, scope: dict[str, Any]) -> list[Any]:
    if tab == "heatmap":
        return []
    return (_profiles if tab == "profiles" else _choice_of_count)(shown_in(scope))


def _choice_of_count(shown: Shown) -> list[Any]:
    fit, parameters = shown.result.fit, shown.result.recipe.parameters.model_dump()
    content = []
    for noun, survey, chosen, rows in (
        ("genes", fit.survey, parameters["groups"], len(fit.labels)),
        ("samples", fit.sample_survey, parameters["sample_groups"], len(fit.sample_labels)),
    ):
        if len(survey):
            best = survey[survey[:, 2].argmax()]
            hint = f"The silhouette is highest at k = {best[0]:.0f}"
            hint += ", but low: clusters shade into each other." if best[2] < _WEAK else "."
            if rows > SURVEYED_ROWS:
                hint += f" From {SURVEYED_ROWS:,} random {noun}."
            caption = parts.caption(noun.capitalize(), hint)
            content += [
                caption,
                parts.chart(survey_figure(survey, chosen), style={"maxHeight": 380}),
            ]
    advice = (
        "Look for a peak on the left, or a bend on the right after which more clusters gain"
        " little. Then set Clusters and run again."
    )
    nothing = parts.notice("Nothing to compare", "There are too few distinct profiles.")
    return [*content, html.P(advice, className="hint under")] if content else [nothing]


def _profiles(shown: Shown) -> list[Any]:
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


VIEW = View("k-means", panel, register, figures={"count": "choice_of_k"}, charts=False)
