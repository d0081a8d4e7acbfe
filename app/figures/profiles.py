"""How a group of genes behaves across the samples."""

import math
from typing import Any, NamedTuple

import numpy as np

from genequilt.app.figures import style
from genequilt.app.figures.annotations import Colouring, colourings
from genequilt.app.figures.shading import VALUE_TITLES, usual_standardization
from genequilt.core.arrays import Floats, Indices
from genequilt.core.dataset import Dataset
from genequilt.core.distance import ANGULAR, as_points
from genequilt.core.groups import GeneGroups
from genequilt.core.preparation.standardize import standardized
from genequilt.core.result import Result

_MOST_CELLS = 400_000


class Profile(NamedTuple):
    """For each sample, the genes' mean and the ends of their middle 80%."""

    low: list[float]
    mean: list[float]
    high: list[float]


def profile_figure(dataset: Dataset, rows: Indices, colour: str) -> style.Figure:
    """The genes' mean with its band, over a strip of the first annotation."""
    strips = [_strip(colouring) for colouring in colourings(dataset.samples)[:1]]
    title = VALUE_TITLES[usual_standardization(dataset)]
    return style.figure(
        [*_band_and_mean(dataset, rows, colour), *strips],
        xaxis=style.sample_axis(dataset.sample_ids, 1, showticklabels=False),
        yaxis=style.axis(title, domain=[0.07, 1], nticks=5),
        yaxis2={"domain": [0, 0.04], "visible": False},
    )


def profile_drawing(dataset: Dataset, rows: Indices, colour: str) -> dict[str, Any]:
    """The same for assets/profile.mjs."""
    unit = VALUE_TITLES[usual_standardization(dataset)]
    return _drawing(dataset, _profile_of(dataset, rows), colour, unit)


def cell_drawing(result: Result[Any], cell: int) -> dict[str, Any]:
    """A map cell's own profile, with its genes as the map saw them."""
    dataset, fit, distance = result.dataset, result.fit, result.recipe.settings()["distance"]
    genes = as_points(dataset.values[fit.cells == cell], distance)
    genes *= np.sqrt(genes.shape[1]) if distance in ANGULAR else 1
    profile = _summary(genes) if len(genes) else Profile([], [], [])
    own = style.rounded(fit.codebook.reshape(-1, genes.shape[1])[cell])
    unit = "scaled" if distance in ANGULAR else "value"
    return _drawing(dataset, profile, style.ACCENT, unit) | {"cell": own}


def _drawing(dataset: Dataset, profile: Profile, colour: str, unit: str) -> dict[str, Any]:
    annotation = next(iter(colourings(dataset.samples)), None)
    return profile._asdict() | {
        "samples": dataset.sample_ids,
        "annotation": annotation and annotation._asdict(),
        "unit": unit,
        "colour": colour,
        "cell": [],
        "cellColour": style.CATEGORIES[1],
    }


def _strip(colouring: Colouring) -> dict[str, Any]:
    colours, codes = np.unique(colouring.colours, return_inverse=True)
    return {
        "type": "heatmap",
        "yaxis": "y2",
        "z": [codes.tolist()],
        "zmin": 0,
        "zmax": len(colours),
        "colorscale": [[n / len(colours), c] for n, c in enumerate([*colours, colours[-1]])],
        "hoverinfo": "skip",  # so it is printed with no scale
    }


def profile_grid(dataset: Dataset, groups: GeneGroups, captions: list[str]) -> style.Figure:
    """A small plot for each caption's group, all on one scale."""
    columns = 2 if len(captions) <= 4 else 3
    rows = math.ceil(len(captions) / columns)
    traces, layout, titles = [], {}, []
    for place, (group, caption) in enumerate(zip(groups, captions, strict=False)):
        number = str(place + 1) if place else ""
        on_axes = {"xaxis": f"x{number}", "yaxis": f"y{number}", "meta": f"group:{place + 1}"}
        traces += [
            t | on_axes for t in _band_and_mean(dataset, group.rows, style.category_colour(place))
        ]
        layout[f"xaxis{number}"] = style.axis(visible=False, fixedrange=True)
        layout[f"yaxis{number}"] = style.axis(
            matches="y", nticks=5, fixedrange=True, showticklabels=place % columns == 0
        )
        title = (
            f"<b>{group.name}</b>  {len(group.rows):,} genes<br>{style.plain(caption, 32) or ' '}"
        )
        corner = {"xref": f"x{number} domain", "yref": f"y{number} domain", "x": 0, "y": 1}
        titles.append(
            corner | {"text": title, "showarrow": False, "yanchor": "bottom", "align": "left"}
        )
    return style.figure(
        traces,
        grid={
            "rows": rows,
            "columns": columns,
            "pattern": "independent",
            "xgap": 0.08,
            "ygap": 0.32,
        },
        annotations=titles,
        hovermode="x",
        margin={"l": 8, "r": 8, "t": 40, "b": 12},
        **layout,
    )


def _profile_of(dataset: Dataset, rows: Indices) -> Profile:
    some = rows[:: max(1, len(rows) * len(dataset.samples) // _MOST_CELLS)]
    return _summary(standardized(dataset.values[some], usual_standardization(dataset)))


def _summary(genes: Floats) -> Profile:
    # Gaps sort to the end. With them, NumPy's and pandas' quantiles take a sample at a time.
    ranked, counts = np.sort(genes.T), np.count_nonzero(~np.isnan(genes), axis=0)
    places = np.round(np.outer(np.maximum(counts - 1, 0), [0.1, 0.9])).astype(int)
    low, high = np.take_along_axis(ranked, places, axis=1).T
    means = np.nansum(genes, axis=0) / np.where(counts, counts, np.nan)
    return Profile(*map(style.rounded, (low, means, high)))


def _band_and_mean(dataset: Dataset, rows: Indices, colour: str) -> list[dict[str, Any]]:
    low, mean, high = _profile_of(dataset, rows)
    edge = {
        "type": "scatter",
        "mode": "lines",
        "line": {"width": 0},
        "hoverinfo": "skip",
        "connectgaps": True,
    }
    return [
        edge | {"y": low},
        edge
        | {
            "y": high,
            "fill": "tonexty",
            "fillcolor": style.translucent(colour, 0.2),
        },
        {
            "type": "scatter",
            "mode": "lines",
            "y": mean,
            "line": {"color": colour, "width": 1.8},
            "text": [style.plain(name) for name in dataset.sample_ids],
            "hovertemplate": "%{text}: %{y:.2f}<extra></extra>",
        },
    ]
