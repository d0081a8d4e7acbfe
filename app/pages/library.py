"""Home: a place to drop a file, the examples, and everything saved so far."""

import io
import time
from collections.abc import Sequence
from typing import Any

import dash_mantine_components as dmc
from dash import Dash, Input, Output, State, html, no_update

from genequilt.app import urls
from genequilt.app.browser import in_browser
from genequilt.app.context import current_library
from genequilt.app.jobs.tasks import Task
from genequilt.app.pages.frame import Page, header, job_request
from genequilt.app.settings import Settings
from genequilt.app.uploads import Upload
from genequilt.app.views import VIEWS, parts
from genequilt.core.errors import InputError, NotFoundError
from genequilt.core.examples import EXAMPLES, Example
from genequilt.core.readers.geo_download import OFF, checked_accession
from genequilt.core.readers.limits import MOST_BYTES

_COLUMNS = [
    {"field": "dataset", "flex": 3, "cellRenderer": "Link"},
    {"field": "size", "headerName": "Genes × samples", "width": 140, "sortable": False},
    {"field": "analysis", "width": 150},
    {"field": "settings", "flex": 4},
    {"field": "saved", "width": 140},
]


def page(running: Sequence[Task]) -> Page:
    invitation = [
        parts.icon("upload"),
        html.H1("Drop an expression matrix here"),
        html.P(
            "Text, Excel, GCT, PCL, GEO or Illumina, packed or not."
            " Drop a sample sheet with it if you have one."
        ),
        html.Span("Choose files", className="button primary"),
    ]
    drop = parts.button(
        invitation,
        "drop",
        action="upload",
        to=urls.UPLOADS,
        limit=MOST_BYTES,
    )
    cards = [_example_card(name, example) for name, example in EXAMPLES.items()]
    rows = _rows(running)
    search = dmc.TextInput(
        id="library-search",
        placeholder="Search the library",
        size="xs",
        leftSection=parts.icon("search"),
        w=240,
    )
    saved = (
        html.Div(
            parts.grid(rows, _COLUMNS, 34, id="library"),
            className="card listing",
            style={"height": min(len(rows), 14) * 34 + 36},
        )
        if rows
        else html.P(
            "Your datasets and results will be listed here. They stay on this computer.",
            className="card empty",
        )
    )
    sections = [
        drop,
        html.Div([html.H2("Or open an example"), _accession_form()], className="spread"),
        html.Div(cards, className="examples"),
        html.Div([html.H2("Library"), search if rows else None], className="spread"),
        saved,
    ]
    return Page(
        "Library", [header(), html.Main(html.Div(sections, className="home"), className="scrolls")]
    )


def example_page(name: str) -> Page:
    if name not in EXAMPLES:
        raise NotFoundError("There is no example of this name. The library shows those there are.")
    title = EXAMPLES[name].title
    request = job_request({"kind": "example", "name": name}, title, urls.LIBRARY)
    return Page(title, [header(html.H1(title))], request)


def register(app: Dash) -> None:
    app.callback(
        Output("destination", "data", allow_duplicate=True),
        Output("accession", "error"),
        Input("fetch", "n_clicks"),
        Input("accession", "n_submit"),
        State("accession", "value"),
        prevent_initial_call=True,
    )(_fetch)
    in_browser(
        app,
        "grids.mjs",
        "withFilter",
        Output("library", "dashGridOptions"),
        Input("library-search", "value"),
        State("library", "dashGridOptions"),
        prevent_initial_call=True,
    )


def _accession_form() -> html.Div | None:
    if Settings().geo_mirror == OFF:
        return None
    field = dmc.TextInput(
        id="accession", placeholder="Or fetch from GEO: GSE42872", size="xs", w=240, debounce=True
    )
    fetch = html.Button("Fetch", id="fetch", className="button")
    return html.Div([parts.labelled(field, "GEO accession"), fetch], className="accession")


def _fetch(clicks: int | None, submits: int | None, typed: str | None) -> Any:
    if not (clicks or submits):
        return no_update
    try:
        accession = checked_accession(typed or "")
    except InputError as error:
        return no_update, str(error)
    upload = Upload.begin(current_library())
    upload.receive("accession", accession, io.BytesIO())
    return {"link": urls.import_page(upload.id)}, None


def _example_card(name: str, example: Example) -> html.A:
    text = [
        html.H3(example.title),
        html.P(example.description),
        html.Small(f"{example.shape} · {example.credit}"),
    ]
    picture = html.Img(src=urls.asset(f"examples/{name}.png"), alt="")
    return html.A([picture, html.Div(text)], href=urls.example(name), className="card example")


def _rows(running: Sequence[Task]) -> list[dict[str, Any]]:
    """Running jobs, then results and datasets that have none, newest first."""
    library = current_library()
    datasets = {entry.id: entry for entry in library.catalogue.datasets()}
    results = library.catalogue.results()

    def row(
        dataset_id: str, link: str, analysis: str, settings: str, when: float
    ) -> dict[str, Any]:
        entry = datasets[dataset_id]
        return {
            "dataset": entry.title,
            "link": link,
            "size": f"{entry.genes:,} × {entry.samples:,}",
            "analysis": analysis,
            "settings": settings,
            "saved": time.strftime("%Y-%m-%d %H:%M", time.localtime(when)),
            "when": when,
        }

    rows = [
        row(r.dataset, urls.result(r.id), VIEWS[r.method].label, r.summary, r.created)
        for r in results
    ]
    for key in (task["recipe"] for task in running if task["kind"] == "fit"):
        recipe = library.store.load_recipe(key)
        label = f"{VIEWS[recipe.method.name].label}, running…"
        rows.append(
            row(recipe.dataset, urls.job(key), label, recipe.parameters.summary(), time.time())
        )
    for unused in datasets.keys() - {result.dataset for result in results}:
        rows.append(
            row(
                unused,
                urls.method_form(unused, "hierarchical"),
                "None yet",
                "",
                datasets[unused].created,
            )
        )
    return sorted(rows, key=lambda row: -row["when"])
