"""What members can do with a selection: keep it under a name, or make it a dataset."""

import time
from dataclasses import replace
from typing import Any

import dash_mantine_components as dmc
import numpy as np
from dash import ALL, Dash, Input, Output, State, ctx, html, no_update
from dash.exceptions import PreventUpdate

from genequilt.app import urls
from genequilt.app.browser import Icon
from genequilt.app.catalogue.entries import SelectionEntry
from genequilt.app.context import is_guest, shown_in
from genequilt.app.selection import selected_genes, selection_of, stored
from genequilt.app.shown import Shown
from genequilt.app.views import parts
from genequilt.core.errors import InputError
from genequilt.core.groups import GeneGroup
from genequilt.core.one_gene import measured
from genequilt.core.recipe import Recipe
from genequilt.core.wording import counted, quoted

_LONGEST_NAME = 80


def actions(shown: Shown, group: GeneGroup) -> html.Div | None:
    if is_guest():
        return None
    name = dmc.TextInput(
        id="set-name",
        label="Name",
        value=group.name[:_LONGEST_NAME],
        size="xs",
        w=200,
        debounce=True,
    )
    save = html.Button("Save", id="save-set", className="button primary")
    if len(group.rows) == 1:
        page = urls.gene(shown.id, shown.result.prepared.source_rows[group.rows[0]], shown.view)
        onward: Any = html.A("Open its page", href=page, className="button")
    else:
        hint = "Make a dataset of these genes, and cluster it"
        onward = html.Button("Analyse alone", id="analyse-set", className="button", title=hint)
    return html.Div([parts.popover("keep", "Save set", [name, save]), onward], className="uses")


def listing(shown: Shown) -> html.Div | None:
    entries = [] if is_guest() else shown.library.catalogue.selections(shown.result.recipe.dataset)
    return html.Div(list(map(_row, entries)), id="saved-sets") if entries else None


def register(app: Dash) -> None:
    chosen = State("scope", "data"), State("selection", "data")
    app.callback(
        Output("selection", "data", allow_duplicate=True),
        Output("set-name", "error"),
        Input("save-set", "n_clicks"),
        Input("set-name", "n_submit"),
        State("set-name", "value"),
        *chosen,
        prevent_initial_call=True,
    )(_save)
    app.callback(
        Output("destination", "data", allow_duplicate=True),
        Input("analyse-set", "n_clicks"),
        *chosen,
        prevent_initial_call=True,
    )(_analyse)
    app.callback(
        Output("saved-sets", "children"),
        Input({"forget-set": ALL}, "n_clicks"),
        chosen[0],
        prevent_initial_call=True,
    )(_forget)


def _row(entry: SelectionEntry) -> html.Div:
    content = [html.B(entry.title), html.Span(f"{entry.genes:,}"), html.Small("Saved set")]
    forget: Any = html.Button(Icon("close"), id={"forget-set": entry.id}, className="icon-button")
    forget.title = "Take it off this list. Links to it still open."
    parts.labelled(forget, f"Forget {entry.title}")
    return html.Div([parts.button(content, "saved", select=f"set:{entry.id}"), forget])


def _chosen(pressed: Any, scope: dict[str, Any], selection: str) -> tuple[Shown, GeneGroup]:
    shown = shown_in(scope)
    group = selected_genes(shown, selection) if pressed else None
    if group is None:
        raise PreventUpdate
    return shown, group


def _save(
    clicks: int | None, entered: int | None, name: str, scope: dict[str, Any], selection: str
) -> tuple[Any, str | None]:
    shown, group = _chosen(clicks or entered, scope, selection)
    name = " ".join((name or "").split())
    if not 0 < len(name) <= _LONGEST_NAME:
        return no_update, f"Give a name of up to {_LONGEST_NAME} characters."
    set_id = stored(shown, selection_of(shown, group.rows, name))
    entry = SelectionEntry(set_id, shown.result.recipe.dataset, name, len(group.rows), time.time())
    shown.library.catalogue.add_selection(entry)
    return f"set:{set_id}", None


def _forget(clicks: list[int | None], scope: dict[str, Any]) -> list[Any]:
    if not any(clicks):
        raise PreventUpdate
    shown = shown_in(scope)
    shown.library.catalogue.remove_selection(ctx.triggered_id["forget-set"])
    return list(map(_row, shown.library.catalogue.selections(shown.result.recipe.dataset)))


def _analyse(clicks: int | None, scope: dict[str, Any], selection: str) -> dict[str, str]:
    """From the prepared values, since normalizing a few chosen genes would distort them."""
    shown, group = _chosen(clicks, scope, selection)
    if len(group.rows) < 2:
        raise InputError("A dataset needs at least two genes.")
    library, result, rows = shown.library, shown.result, np.sort(group.rows)
    title = library.catalogue.dataset(result.recipe.dataset).title
    origin = (
        f"These {counted(len(rows), 'gene')} are {quoted(group.name)} of {quoted(title)}, as"
        " prepared there. Enrichment here compares groups with these genes only."
    )
    dataset = replace(
        result.dataset.take_genes(rows),
        values=measured(result, rows),
        notes=(*result.prepared.notes, origin),
    )
    library.add_dataset(dataset, f"{title}: {group.name}", shown.gene_sets)
    recipe = Recipe.from_settings(dataset.id, "hierarchical", {})
    return {"link": urls.job(library.store.save_recipe(recipe))}
