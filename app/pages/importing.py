"""How a dropped file was understood, with every guess open to correction."""

import math
from collections.abc import Mapping
from typing import Any

import dash_mantine_components as dmc
import numpy as np
from dash import ALL, Dash, Input, Output, State, ctx, dcc, html, no_update

from genequilt.app import forms, urls
from genequilt.app.browser import Drawing, Markup
from genequilt.app.context import current_library
from genequilt.app.pages import corrections, slides, workspace
from genequilt.app.pages.frame import Page, header, job_request
from genequilt.app.slides import SlideBox
from genequilt.app.uploads import Reading, Upload, dataset_title
from genequilt.app.views import parts
from genequilt.core.dataset import Dataset
from genequilt.core.errors import InputError
from genequilt.core.examples import bundled_gene_sets
from genequilt.core.gene_sets import match_genes
from genequilt.core.raw import RawArrays
from genequilt.core.readers import ReadOptions
from genequilt.core.recipe import Recipe
from genequilt.core.scale import LOGGED, SCALE_LABELS

_PREVIEW_ROWS, _PREVIEW_SAMPLES, _PREVIEW_ANNOTATIONS = 30, 24, 3
_FIRST_STEPS = {"hierarchical": "Accept and cluster", "quality": "Accept and check quality"}
_ORGANISMS = {"yeast-go": "Yeast", "human-go": "Human"}


def page(upload_id: str, query: Mapping[str, list[str]]) -> Page:
    upload = Upload.find(current_library(), upload_id)
    if arrival := slides.arrival_page(upload):
        return arrival
    lists = {setting.name for setting in ReadOptions.settings() if setting.kind is tuple}
    options = ReadOptions.own(
        {name: given if name in lists else given[-1] for name, given in query.items()}
    )
    chosen = options.model_dump(mode="json", exclude_defaults=True)
    upload.find_sheet()
    top = header([html.H1("Import"), html.Span(upload.name)])
    reading = upload.reading(options)
    if reading is None:
        task = {
            "kind": "read",
            "upload": upload.id,
            "options": chosen,
            "files": upload.reading_key(options),
        }
        return Page("Import", [top], job_request(task, f"Reading {upload.name}", urls.LIBRARY))

    dataset = reading.dataset
    if dataset is None:
        kind = "button" if reading.asks else "button primary"
        again = html.A("Choose another file", href=urls.LIBRARY, className=kind)
        files = "these files" if len(upload.files()) > 1 else "this file"
        title = (
            f"One question about {files}"
            if reading.asks
            else f"{files.capitalize()} could not be read"
        )
        problem = corrections.in_page_words(reading.problem)
        main: list[Any] = [
            parts.notice(title, problem, again, kind="whole" if reading.asks else "whole problem")
        ]
    else:
        main = [
            _facts(dataset, reading),
            *_remarks(dataset, reading),
            _preview(dataset),
            _accept_bar(upload, reading, dataset),
        ]
    body = html.Div(
        [corrections.panel(upload, reading, chosen), html.Main(main, className="import")],
        className="columns",
    )
    return Page(
        "Import", [top, body, dcc.Store("upload", data={"id": upload.id, "options": chosen})]
    )


def register(app: Dash) -> None:
    go = Output("destination", "data", allow_duplicate=True)
    app.callback(
        go,
        Output({"reading": ALL}, "error"),
        Input({"reading": ALL}, "value"),
        State({"reading": ALL}, "id"),
        State("upload", "data", allow_optional=True),
        prevent_initial_call=True,
    )(_correct)
    app.callback(
        go,
        Input("accept", "n_clicks"),
        State("dataset-title", "value"),
        State("organism", "value"),
        State("upload", "data"),
        prevent_initial_call=True,
    )(_accept)


def _facts(dataset: Dataset, reading: Reading) -> html.Div:
    match = match_genes(dataset.genes, bundled_gene_sets(reading.gene_sets))
    missing = int(np.count_nonzero(np.isnan(dataset.values)))
    repeats = int(dataset.genes["id"].duplicated().sum())
    annotations = ", ".join(dataset.samples.columns[1:])
    facts = [
        (
            "Genes",
            f"{len(dataset.genes):,}",
            f"{repeats:,} repeat an ID" if repeats else "No ID repeats",
        ),
        ("Samples", f"{len(dataset.samples):,}", annotations or "No annotations"),
        _kind(dataset),
        (
            "Missing",
            f"{missing / dataset.values.size:.1%}" if missing else "None",
            f"{missing:,} values",
        ),
        (
            "Organism",
            "Unknown" if match.by_chance else _ORGANISMS[reading.gene_sets],
            f"{match.rate:.0%} of rows match GO",
        ),
    ]
    cards = [
        html.Div(
            [html.Small(name), html.B(value), html.Small(remark, title=remark)], className="card"
        )
        for name, value, remark in facts
    ]
    return html.Div(Markup(*cards), className="facts")


def _kind(dataset: Dataset) -> tuple[str, str, str]:
    if isinstance(dataset, RawArrays):
        colours = "Two colours" if dataset.spots.two_colour else "One colour"
        return "Scanner files", dataset.spots.program, f"{colours}; will be normalized"
    logging = "Log2 will be taken" if dataset.scale in LOGGED else "Will not be logged again"
    return "Scale", SCALE_LABELS[dataset.scale].split(" (")[0], logging


def _remarks(dataset: Dataset, reading: Reading) -> list[Any]:
    remarks: list[Any] = [parts.note_list(dataset.notes)] if dataset.notes else []
    if reading.problem:
        problem = corrections.in_page_words(reading.problem)
        remarks.insert(0, html.P(problem, className="problem", role="alert"))
    return remarks


def _preview(dataset: Dataset) -> Drawing:
    genes = dataset.genes.iloc[:_PREVIEW_ROWS, : 1 + _PREVIEW_ANNOTATIONS]
    numbers = dataset.values[:_PREVIEW_ROWS, :_PREVIEW_SAMPLES].tolist()
    annotations = _heading("Gene annotation", len(dataset.genes.columns) - 1, _PREVIEW_ANNOTATIONS)
    samples = _heading("Samples", len(dataset.samples), _PREVIEW_SAMPLES)
    table = {
        "roles": [
            ("Gene ID", ["id"]),
            (annotations, list(genes.columns[1:])),
            (samples, dataset.sample_ids[:_PREVIEW_SAMPLES]),
        ],
        "texts": genes.to_numpy().tolist(),
        "numbers": [["" if math.isnan(v) else f"{v:.6g}" for v in row] for row in numbers],
    }
    return Drawing("preview.mjs", table, "card scrolls preview")


def _heading(role: str, count: int, shown: int) -> str:
    return f"{role} (first {shown} of {count:,})" if count > shown else role


def _accept_bar(upload: Upload, reading: Reading, dataset: Dataset) -> html.Div:
    known = current_library().catalogue.find_dataset(dataset.id)
    # Each correction builds the page again, and what was typed here has to outlast that.
    kept = {"persistence": upload.id, "persistence_type": "memory", "size": "xs"}
    organisms = [{"value": name, "label": f"{label} GO"} for name, label in _ORGANISMS.items()]
    return html.Div(
        [
            dmc.TextInput(
                id="dataset-title",
                label="Name",
                value=known.title
                if known
                else dataset_title(upload.files() or [upload.source], dataset),
                w=260,
                **kept,
            ),
            dmc.Select(
                id="organism",
                label="Gene sets",
                data=organisms,
                value=reading.gene_sets,
                allowDeselect=False,
                w=140,
                **kept,
            ),
            html.A("Cancel", href=urls.LIBRARY, className="button pushed"),
            html.Button(
                _FIRST_STEPS[_first_method(dataset)], id="accept", className="button primary"
            ),
        ],
        className="accept",
    )


def _first_method(dataset: Dataset) -> str:
    """One or two arrays give genes no profiles to cluster, but there is much to see on them."""
    few = isinstance(dataset, RawArrays) and len(dataset.samples) < 3
    return "quality" if few else "hierarchical"


def _correct(values: list[Any], ids: list[Any], upload: dict[str, Any]) -> tuple[Any, list[Any]]:
    if not ids:  # Dash also calls this when the form leaves the page
        return no_update, []
    try:
        options = ReadOptions.checked(forms.entered("reading", ids, values))
    except InputError as error:
        return no_update, [str(error) if id_ == ctx.triggered_id else None for id_ in ids]
    chosen = options.model_dump(mode="json", exclude_defaults=True)
    destination = {"link": urls.import_page(upload["id"], chosen), "replace": True}
    return no_update if chosen == upload["options"] else destination, [None] * len(ids)


def _accept(clicks: int | None, title: str, gene_sets: str, uploaded: dict[str, Any]) -> Any:
    if not clicks:
        return no_update
    library, options = current_library(), ReadOptions.checked(uploaded["options"])
    try:
        upload = Upload.find(library, uploaded["id"])
    except InputError:
        return {"link": urls.import_page(uploaded["id"]), "replace": True}  # that page says why
    reading = upload.reading(options)
    if reading is None or reading.dataset is None:
        return {"link": urls.import_page(upload.id, uploaded["options"]), "replace": True}
    title = title.strip() or "Untitled"
    entry = library.add_dataset(reading.dataset, title, gene_sets)
    library.catalogue.add_dataset(entry._replace(title=title))
    annotated = library.store.with_sheet(reading.dataset, entry.sheet)
    recipe = Recipe.from_settings(entry.id, _first_method(annotated), {}).pinned(annotated)
    SlideBox(library).note_origin(upload, entry.id)
    upload.discard()
    return workspace.to_job(recipe)
