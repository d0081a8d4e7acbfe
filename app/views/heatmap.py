"""The heatmap: Python says what to draw, and assets/heatmap/ draws it."""

import base64
from collections.abc import Mapping
from typing import Any

import dash_mantine_components as dmc
import numpy as np
import pandas as pd
from dash import Dash, Input, Output, dcc, html

from genequilt.app import urls
from genequilt.app.arrangement import gene_order, has_hits
from genequilt.app.browser import in_browser
from genequilt.app.context import shown_in
from genequilt.app.figures import style, tiles
from genequilt.app.figures.annotations import Colouring
from genequilt.app.figures.heatmap import MOST_TRACKS, VALUES, Heatmap, group_colour, in_link
from genequilt.app.figures.shading import PALETTES
from genequilt.app.selection import selected_genes
from genequilt.app.shown import Shown
from genequilt.app.views import parts
from genequilt.app.views.controls import SCOPE, SELECTION
from genequilt.app.views.inspector import group_labels
from genequilt.core.arrays import Indices
from genequilt.core.methods.hierarchical import MOST_CLUSTERS
from genequilt.core.tree import Tree

_ARRANGING = ("values", "order", "sample_order", "tracks", "gene_tracks")
_FILLED = {"plain": "Like other cells", "marked": "Marked with a dot"}
_TOOLS = {
    "pan": "Drag to move the map",
    "box": "Drag a box to zoom to it (or hold Shift)",
    "pick": "Drag over genes to select them (or hold Alt)",
}


def display_controls(shown: Shown, view: Mapping[str, Any]) -> list[Any]:
    heatmap = Heatmap(shown.result, view)
    slider = dmc.Slider(
        id={"display": "contrast"},
        value=heatmap.contrast,
        label=None,
        updatemode="drag",
        size="sm",
        thumbLabel="Contrast",
    )
    tools = [parts.icon_button(name, label, tool=name) for name, label in _TOOLS.items()]
    whole = parts.icon_button("whole", "Show the whole map (0)", tool="whole")
    return [
        parts.popover("display", "Display", _display_settings(heatmap)),
        html.Div([html.Label("Contrast"), slider], className="slider"),
        html.Div([*tools, whole], className="tools"),
        # With the page, so that the first tiles need not wait for a callback.
        dcc.Store("heatmap-layout", data=_layout(shown, view)),
    ]


def viewer(cover: str = "") -> html.Div:
    """What a callback puts into the element `cover` lies over the map, which keeps its zoom."""
    canvas = html.Div(id="heatmap", className="viewer", tabIndex=0, role="application")
    parts.labelled(canvas, "Heatmap. Arrow keys pan, plus and minus zoom, 0 shows it all.")
    stores = [dcc.Store(f"heatmap-{name}") for name in ("groups", "marks", "drawn")]
    over = [html.Div(html.Div(), id=cover, className="cover")] if cover else []
    return html.Div([canvas, *stores, *over], className="fills")


def register(app: Dash) -> None:
    display = {
        name: Input({"display": name}, "value")
        for name in (*_ARRANGING, "palette", "contrast", "filled")
    }

    @app.callback(
        Output("heatmap-layout", "data"),
        SCOPE,
        *(display[name] for name in _ARRANGING),
        prevent_initial_call=True,
    )
    def rearrange(scope: dict[str, Any], *values: Any) -> dict[str, Any] | None:
        return _layout(shown_in(scope), dict(zip(_ARRANGING, values, strict=True)))

    app.callback(Output("heatmap-groups", "data"), SCOPE)(
        lambda scope: group_labels(shown_in(scope))
    )
    app.callback(Output("heatmap-marks", "data"), SCOPE, SELECTION, display["order"])(_marks)
    in_browser(
        app,
        "heatmap/viewer.mjs",
        "show",
        Output("heatmap-drawn", "data"),
        Input("heatmap-layout", "data"),
        *(display[name] for name in ("palette", "contrast", "filled")),
    )
    in_browser(
        app,
        "heatmap/viewer.mjs",
        "label",
        Input("heatmap-groups", "data"),
        Input("heatmap-marks", "data"),
    )


def _display_settings(heatmap: Heatmap) -> list[Any]:
    def choice(name: str, label: str, options: Mapping[str, str], chosen: str) -> Any:
        return parts.choice(name, label, options, {}, chosen, 190)

    def tracks(name: str, label: str, possible: list[str], chosen: list[Colouring]) -> Any:
        return dmc.MultiSelect(
            id={"display": name},
            label=label,
            data=[{"value": in_link(option), "label": option} for option in possible],
            value=[in_link(track.name) for track in chosen if track.name in possible],
            maxValues=MOST_TRACKS,
            placeholder="Add" if possible else "No annotations",
            size="xs",
            w=190,
        )

    palettes = {name: palette.label for name, palette in PALETTES.items()}
    of_samples = [track.name for track in heatmap.possible_sample_tracks]
    filled = choice("filled", "Filled gaps", _FILLED, "marked" if heatmap.marks_filled else "plain")
    return [
        None  # the hits' own toolbar says how many to draw
        if has_hits(heatmap.result)
        else choice("order", "Order genes by", heatmap.gene_orders, heatmap.order),
        choice("sample_order", "Order samples by", heatmap.sample_orders, heatmap.sample_order),
        tracks("gene_tracks", "Gene tracks", heatmap.possible_gene_tracks, heatmap.gene_tracks),
        tracks("tracks", "Sample tracks", of_samples, heatmap.sample_tracks),
        choice("values", "Values", VALUES, heatmap.values),
        choice("palette", "Colours", palettes, heatmap.palette),
        html.Div(filled, hidden=not len(heatmap.result.prepared.imputed)),
    ]


def _layout(shown: Shown, view: Mapping[str, Any]) -> dict[str, Any] | None:
    result, heatmap = shown.result, Heatmap(shown.result, view)
    if not len(heatmap.rows):
        return None
    codes, scale = tiles.pyramid(shown.library, shown.id, heatmap.values)
    spans, cut = heatmap.group_spans(), result.grouping.model_dump()
    ordering = {
        "order": heatmap.order,
        **(cut if heatmap.order == "group" or has_hits(result) else {}),
    }
    named = "|".join(in_link(track.name) for track in heatmap.gene_tracks) or "|"
    colours = [group_colour(group, place) for place, group in enumerate(result.groups)]
    sample_tree = heatmap.sample_tree
    return {
        "addresses": {
            "tiles": urls.result_data(shown.id, f"tiles/{heatmap.values}/*", ordering),
            "labels": urls.result_data(shown.id, "labels/*", ordering),
            "row": urls.result_data(shown.id, "row/*", ordering | {"gene_tracks": named}),
            "tree": heatmap.gene_tree and urls.result_data(shown.id, "tree"),
        },
        "order": heatmap.order,
        "rows": len(heatmap.rows),
        "bins": tiles.bins(len(heatmap.rows)),
        "tileRows": tiles.TILE_ROWS,
        "samples": result.dataset.sample_ids,
        "sampleOrder": heatmap.columns.tolist(),
        "sampleTree": sample_tree and tiles.drawable_tree(sample_tree).ravel().tolist(),
        "geneCut": _cut(heatmap.gene_tree, len(result.groups), cut.get("height")),
        "sampleCut": _cut(sample_tree, cut.get("sample_groups", 1)),
        "tracks": [
            _track(track, heatmap.columns) | {"values": track.values}
            for track in heatmap.sample_tracks
        ],
        "geneTracks": [_track(track, heatmap.rows) for track in heatmap.gene_tracks],
        "groupSpans": spans,
        "groupTrack": None if spans else _strip(heatmap.group_numbers, [*colours, style.NEUTRAL]),
        "groupColours": colours,
        "scale": {
            "unit": heatmap.unit,
            "gaps": bool(codes.max() == tiles.MISSING),
            "centre": scale.centre,
            "reach": scale.reach,
            "limits": [scale.full_colour_at(contrast) for contrast in range(101)],
        },
        "palettes": {name: each.by_theme for name, each in PALETTES.items()},
    }


def _cut(tree: Tree | None, count: int, height: float | None = None) -> dict[str, Any] | None:
    """The heights that a cut can fall between. Neighbour joining's lie on no straight line."""
    if tree is None or len(tree.branches) or tree.leaf_count < 2:
        return None
    heights = np.append(tree.linkage[::-1, 2], 0)[:MOST_CLUSTERS]
    return {"heights": style.rounded(heights), "count": min(count, len(heights)), "height": height}


def _track(track: Colouring, order: Indices) -> dict[str, Any]:
    codes, colours = pd.factorize(np.array(track.colours, dtype=object)[order])
    described = {"name": track.name, "numeric": track.numeric, "legend": track.key}
    return _strip(codes, list(colours)) | described


def _strip(codes: Indices, colours: list[str]) -> dict[str, Any]:
    return {"codes": base64.b64encode(codes.astype("<u2").tobytes()).decode(), "colours": colours}


def _marks(scope: dict[str, Any], selection: str, order: str) -> dict[str, Any]:
    """The selected genes as runs of heatmap rows."""
    shown = shown_in(scope)
    group = selected_genes(shown, selection)
    marked = np.isin(gene_order(shown.result, order), group.rows if group else [])
    edges = np.flatnonzero(np.diff(marked, prepend=False, append=False))
    return {"order": order, "runs": edges.reshape(-1, 2).tolist(), "selection": selection}
