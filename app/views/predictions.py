"""A classifier's prediction for each item, of its own dataset or another, and what drove it."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from dash import Dash, Input, Output, State, dcc, html, no_update

from genequilt.app.browser import in_browser
from genequilt.app.context import is_guest, shown_in
from genequilt.app.figures.classify import driver_bars
from genequilt.app.shown import Shown
from genequilt.app.views import parts, picking
from genequilt.app.views.annotated import annotated_dataset
from genequilt.core.errors import InputError
from genequilt.core.export import encoded
from genequilt.core.gene_names import short_names
from genequilt.core.methods.classify.outcome import Predictions
from genequilt.core.methods.classify.predicting import forecast
from genequilt.core.wording import counted

_OWN = "own"
_MOST_LISTED = 3000


class _Listing(NamedTuple):
    """`table` has `id`, `label`, `predicted` and `probability`, indexed as `predictions` is."""

    table: pd.DataFrame
    predictions: Predictions
    notes: list[str]


def names(shown: Shown) -> tuple[list[str], list[str]]:
    """Of the items and of the features, with symbols for genes that have them."""
    samples = shown.result.dataset.sample_ids
    if shown.result.fit.of_genes:
        return shown.result.dataset.gene_ids, samples
    return samples, short_names(shown.names)


def dataset_choice(shown: Shown, view: Mapping[str, Any]) -> html.Div:
    options = {_OWN: "This dataset"}
    only_own = is_guest() or shown.result.fit.of_genes
    if not only_own:
        entries = shown.library.catalogue.datasets()
        options |= {e.id: e.title for e in entries if e.id != shown.result.recipe.dataset}
    choice = parts.choice("predict", "Predict the samples of", options, view, _OWN, 190)
    return html.Div(choice, className="with-predictions", hidden=only_own)


def body(shown: Shown, other: str) -> list[Any]:
    try:
        table, _, notes = _listing(shown, other)
    except InputError as error:
        return [parts.notice("These samples cannot be predicted", str(error), kind="whole")]
    item, unknown = shown.result.fit.nouns[0], int((table["label"] == "").sum())
    title = f"{counted(unknown, item)} predicted" if unknown else f"Every {item} has a label"
    if len(table) > _MOST_LISTED:
        notes = [*notes, f"The first {_MOST_LISTED:,} are listed."]
    heading = [
        html.Div([html.H2(title), html.Small(" ".join(notes))]),
        html.Button("Download", id="save-predictions", className="button"),
        dcc.Store("predictions-file"),
    ]
    columns = [
        picking.text("id", item.capitalize(), flex=1.6, minWidth=90),
        *([picking.text("label", "Label")] if unknown < len(table) else []),
        picking.text("predicted", "Predicted"),
        picking.number("probability", "Probability", ".2f", 90),
    ]
    listed = parts.half(picking.table("prediction-table", columns), share=1.2)
    drivers = html.Div(id="drivers", className="half")
    return [html.Div(heading, className="headline"), parts.side_by_side(listed, drivers)]


def register(app: Dash) -> None:
    source = State({"display": "predict"}, "value"), State("scope", "data")
    click = Input("prediction-table", "cellClicked")
    select = Output("selection", "data", allow_duplicate=True)
    app.callback(
        Output("prediction-table", "rowData"), Output("drivers", "children"), click, *source
    )(_rows)
    app.callback(select, Input("driver-bars", "clickData"), source[1], prevent_initial_call=True)(
        _pick_driver
    )
    app.callback(
        Output("predictions-file", "data"),
        Input("save-predictions", "n_clicks"),
        *source,
        prevent_initial_call=True,
    )(_download)
    in_browser(
        app, "exports.mjs", "saveText", Input("predictions-file", "data"), prevent_initial_call=True
    )


def _listing(shown: Shown, other: str) -> _Listing:
    if other != _OWN and not is_guest():
        return _of_another(shown, other, shown.library.catalogue.dataset(other).sheet)
    fit = shown.result.fit
    table = fit.predictions.table(names(shown)[0], fit.classes)
    table.insert(1, "label", [[*fit.classes, ""][code] for code in fit.codes])
    wrong = (table["label"] != table["predicted"]).to_numpy()[fit.labelled]
    order = np.concatenate([fit.unknown, fit.labelled[wrong], fit.labelled[~wrong]])
    notes = ["Those with a label are cross-validated, and the mistakes come first."]
    if not len(fit.unknown):
        more = "." if fit.of_genes or is_guest() else ", or choose another dataset above."
        notes.append(f"To predict new ones, leave their label empty{more}")
    return _Listing(table.iloc[order], fit.predictions, notes)


@lru_cache(maxsize=8)
def _of_another(shown: Shown, dataset_id: str, sheet: str) -> _Listing:
    result, dataset = shown.result, annotated_dataset(dataset_id, sheet)
    found = forecast(result.fit, result.recipe.preparation, dataset)
    table = found.table.copy()
    table.insert(1, "label", "")
    return _Listing(table, found.predictions, found.notes)


def _rows(cell: Any, other: str, scope: dict[str, Any]) -> tuple[Any, list[Any]]:
    shown = shown_in(scope)
    table, predictions, _ = _listing(shown, other)
    table = table[:_MOST_LISTED]
    item = int(cell["rowId"] if cell else table.index[0])
    wrong = (table["label"] != "") & (table["label"] != table["predicted"])
    rows = table.assign(row=table.index, picked=table.index == item, wrong=wrong)
    bars = driver_bars(shown.result.fit, predictions, item, names(shown)[1])
    caption = parts.caption(f"Why {table['id'][item]} is taken for {table['predicted'][item]}")
    return rows.to_dict("records"), [
        caption,
        parts.chart(bars, id="driver-bars", style={"maxHeight": 340}),
        html.P("Click a row to explain its prediction.", className="hint under"),
    ]


def _pick_driver(click: Any, scope: dict[str, Any]) -> Any:
    shown = shown_in(scope)
    row = click["points"][0].get("customdata") if click else None
    return no_update if row is None or shown.result.fit.of_genes else picking.one_gene(shown, row)


def _download(clicks: int | None, other: str, scope: dict[str, Any]) -> Any:
    if not clicks:
        return no_update
    content = b"".join(encoded(_listing(shown_in(scope), other).table)).decode()
    return {"content": content, "filename": "predictions.tsv"}
