"""Components against samples."""

from typing import Any

import numpy as np

from genequilt.app.figures import style
from genequilt.app.figures.annotations import Colouring
from genequilt.core.arrays import Floats

_LEGEND = {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "itemsizing": "constant"}
_MOST_SCREE_BARS = 30


def sample_plot(
    scores: Floats, explained: Floats, across: int, up: int, names: list[str], colouring: Colouring
) -> style.Figure:
    """Samples on two principal components, counted from 0."""
    traces = _by_level(
        colouring, names, scores[:, across], scores[:, up], type="scatter", mode="markers"
    )
    for trace in traces:
        trace["marker"] |= {"size": 11, "opacity": 0.85}
    x_title, y_title = (
        f"PC{place + 1} ({explained[place]:.1%} of variance)" for place in (across, up)
    )
    return style.figure(
        traces, xaxis=style.axis(x_title), yaxis=style.axis(y_title), **_legend(colouring)
    )


def scree_plot(explained: Floats, kept: int) -> style.Figure:
    shares = explained[: max(kept, _MOST_SCREE_BARS)]
    faint = style.translucent(style.NEUTRAL, 0.45)
    bars = {
        "type": "bar",
        "x": list(range(1, len(shares) + 1)),
        "y": style.rounded(shares),
        "marker": {
            "color": [style.ACCENT if place < kept else faint for place in range(len(shares))],
            "line": {"width": 0},
        },
        "customdata": [
            f"group:{2 * place + 1}" if place < kept else "" for place in range(len(shares))
        ],
        "text": [f"{total:.0%}" for total in np.cumsum(shares)],
        "textposition": "none",
        "hovertemplate": "PC%{x}: %{y:.1%}, and %{text} so far<extra></extra>",
    }
    return style.figure(
        [bars],
        xaxis=style.axis(
            "Component",
            showgrid=False,
            zeroline=False,
            dtick=1 if len(shares) <= 30 else 5,
            tickangle=0,
            fixedrange=True,
        ),
        yaxis=style.axis("Variance", tickformat=".0%", nticks=4, fixedrange=True),
    )


def activity_map(
    mixing: Floats, names: list[str], captions: list[str], chosen: int
) -> style.Figure:
    """Every component's activity in every sample, each scaled to its own peak."""
    count = mixing.shape[1]
    labels = [
        f"{style.plain(caption, 34)}  <b>IC{place + 1}</b>"
        for place, caption in enumerate(captions)
    ]
    cells = {
        "type": "heatmap",
        "z": np.round(mixing / np.abs(mixing).max(axis=0), 3).T.tolist(),
        "zmin": -1,
        "zmax": 1,
        "colorscale": [[0, style.DOWN], [0.5, "rgba(150,150,160,0.06)"], [1, style.UP]],
        "showscale": False,
        "ygap": 2 if count <= 40 else 0,
        "text": [[style.plain(name) for name in names]] * count,
        "hovertemplate": "%{text}: %{z:.2f} of the peak<extra></extra>",
        "meta": [f"group:{2 * place + 1}" for place in range(count)],
    }
    frame = {
        "type": "rect",
        "xref": "paper",
        "x0": 0,
        "x1": 1,
        "y0": chosen - 0.5,
        "y1": chosen + 0.5,
    }
    return style.figure(
        [cells],
        xaxis=style.axis(visible=False, fixedrange=True),
        yaxis=style.axis(
            tickvals=list(range(count)),
            ticktext=labels,
            autorange="reversed",
            showgrid=False,
            zeroline=False,
            ticks="",
            ticksuffix=" ",
            fixedrange=True,
        ),
        shapes=[frame | {"line": {"color": style.ACCENT, "width": 2}}],
    )


def activity_bars(activity: Floats, names: list[str], colouring: Colouring) -> style.Figure:
    traces = _by_level(
        colouring, names, np.arange(len(names), dtype=float), activity, type="bar", width=0.8
    )
    return style.figure(
        traces,
        xaxis=style.sample_axis(names, 40),
        yaxis=style.axis("Activity", nticks=5),
        barmode="overlay",
        **_legend(colouring),
    )


def _by_level(
    colouring: Colouring, names: list[str], x: Floats, y: Floats, **kind: Any
) -> list[dict[str, Any]]:
    """A trace for each level of the annotation, so that the legend can name them."""
    members: dict[str, list[int]] = {level: [] for level in colouring.legend}
    for place, value in enumerate(colouring.values):
        members.setdefault(value if value in colouring.legend else "", []).append(place)
    return [
        kind
        | {
            "x": style.rounded(x[places]),
            "y": style.rounded(y[places]),
            "name": style.plain(level, 28) or "not given",
            "showlegend": bool(level) or not colouring.numeric,
            "marker": {
                "color": [colouring.colours[place] for place in places],
                "line": {"width": 0},
            },
            "hovertext": [
                f"{style.plain(names[p])}<br>{style.plain(colouring.values[p])}" for p in places
            ],
            "hoverinfo": "text",
        }
        for level, places in members.items()
    ]


def _legend(colouring: Colouring) -> dict[str, Any]:
    return {"showlegend": bool(colouring.name), "legend": _LEGEND}
