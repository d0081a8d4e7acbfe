"""Home: a place to drop a file, the examples, and everything saved so far."""

import io
from typing import Any

import dash_mantine_components as dmc
from dash import Dash, Input, Output, State, html, no_update

from genequilt.app import urls
from genequilt.app.browser import Icon, Markup, in_browser
from genequilt.app.context import current_library, current_settings
from genequilt.app.jobs.queue import Job, Queue
from genequilt.app.pages import managing, slides
from genequilt.app.pages.frame import Page, date, header, job_request
from genequilt.app.uploads import Upload
from genequilt.app.views import parts, view_of
from genequilt.app.visitor import visitor
from genequilt.core.errors import InputError, NotFoundError
from genequilt.core.examples import EXAMPLES, Example
from genequilt.core.readers.geo_download import OFF, checked_accession
from genequilt.core.readers.limits import MOST_BYTES

_COLUMNS = [
    {"field": "dataset", "flex": 3, "cellRenderer": "Link"},
    {"field": "size", "headerName": "Genes × samples", "width": 124, "sortable": False},
    {"field": "analysis", "width": 180, "tooltipField": "analysis"},
    {"field": "settings", "flex": 4, "tooltipField": "settings"},
    {"field": "saved", "width": 140},
]
_HOSTED_COLUMNS = [{"field": "owner", "width": 100}, {"field": "shared", "width": 76}]
_MANAGE = {"cellRenderer": "Manage", "width": 50, "sortable": False, "resizable": False}


def page(queue: Queue) -> Page:
    invitation = [
        Icon("upload"),
        html.H1("Drop a matrix or scanner files here"),
        html.P(
            "Text, Excel, GCT, PCL, GEO or Illumina; or a folder of GPR, Agilent or CEL files or"
            " slide images. Drop a sample sheet with them if you have one."
        ),
        html.Span("Choose files", className="button primary"),
    ]
    rows, hosted = _rows(queue), current_settings().hosted
    drop = parts.button(
        invitation,
        "drop compact" if rows else "drop",
        action="uploads.mjs:chooseMatrix",
        to=urls.UPLOADS,
        limit=MOST_BYTES,
    )
    cards = [_example_card(name, example) for name, example in EXAMPLES.items()]
    cards.append(slides.example_card())
    columns = [*_COLUMNS, *(_HOSTED_COLUMNS if hosted else []), _MANAGE]
    reach = "The lab's members can see them." if hosted else "They stay on this computer."
    search = dmc.TextInput(
        id="library-search",
        placeholder="Search the library",
        size="xs",
        leftSection=Icon("search"),
        w=240,
    )
    saved = (
        html.Div(
            parts.grid(rows, columns, 34, id="library"),
            className="card listing",
            style={"height": min(len(rows), 10) * 34 + 36},
        )
        if rows
        else html.P(
            f"Your datasets and results will be listed here. {reach}",
            className="card empty",
        )
    )
    examples = [
        html.Div([html.H2("Examples and public data"), _accession_form()], className="spread"),
        html.Div(Markup(*cards), className="examples"),
    ]
    tools = _library_tools(search if rows else None)
    own = [html.Div([html.H2("Library"), tools], className="spread"), saved]
    # Whoever comes back has come for their own work.
    sections = [drop, *own, *examples] if rows else [drop, *examples, *own]
    main = html.Main(html.Div(sections, className="home"), className="scrolls")
    return Page("Library", [header(), main], charts=not rows)  # a newcomer starts with an example


def example_page(name: str) -> Page:
    if name not in EXAMPLES:
        raise NotFoundError("There is no example of this name. The library shows those there are.")
    title = EXAMPLES[name].title
    request = job_request({"kind": "example", "name": name}, title, urls.LIBRARY)
    return Page(title, [header(html.H1(title))], request, view_of(EXAMPLES[name].method).charts)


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


def _library_tools(search: Any) -> html.Div:
    binned = managing.binned_count()
    importer = parts.button(
        "Import a result…",
        action="library.mjs:importResult",
        to=urls.RESULT_FILES,
        limit=MOST_BYTES,
    )
    importer.title = "A .genequilt file that was exported from another library"
    to_bin = html.A(f"Bin ({binned:,})", href=urls.BIN, className="button") if binned else None
    return html.Div([to_bin, importer, search], className="actions")


def _accession_form() -> html.Div | None:
    if current_settings().geo_mirror == OFF:
        return None
    field = dmc.TextInput(
        id="accession", placeholder="From GEO, such as GSE42872", size="xs", w=240, debounce=True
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


def _rows(queue: Queue) -> list[dict[str, Any]]:
    """Jobs, then results and datasets that have none, newest first."""
    library = current_library()
    datasets = {entry.id: entry for entry in library.catalogue.datasets()}
    results, shared = library.catalogue.results(), library.catalogue.shares.shared_results()

    def row(dataset_id: str, link: str, when: float, **cells: str) -> dict[str, Any]:
        entry = datasets[dataset_id]
        size = f"{entry.genes:,} × {entry.samples:,}"
        return {"dataset": entry.title, "link": link, "size": size, "saved": date(when), **cells}

    jobs = []
    for job in queue.latest():
        state = _state(queue, job)
        if state and job.task["kind"] == "fit" and job.task["recipe"] in library.store.recipes:
            recipe = library.store.load_recipe(job.task["recipe"])
            cells = {
                "analysis": f"{view_of(recipe.method.name).label}, {state}",
                "settings": (job.outcome or {}).get("error") or recipe.parameters.summary(),
                "owner": job.users[0],
            }
            if recipe.dataset in datasets:
                jobs.append(row(recipe.dataset, urls.job(job.task["recipe"]), job.asked, **cells))
        elif state and job.task["kind"] != "fit":
            title, link = _other_job(job.task)
            error = (job.outcome or {}).get("error", "")
            cells = {"analysis": state.capitalize(), "settings": error, "owner": job.users[0]}
            jobs.append({"dataset": title, "link": link, "saved": date(job.asked), **cells})
    saved = {
        (r.created, r.id): row(
            r.dataset,
            urls.result(r.id),
            r.created,
            analysis=r.title or view_of(r.method).label,
            settings=f"{view_of(r.method).label}: {r.summary}" if r.title else r.summary,
            owner=r.owner,
            shared="Guests" if r.id in shared else "",
            datasetId=r.dataset,
            resultId=r.id,
        )
        for r in results
    }
    for unused in (datasets[key] for key in datasets.keys() - {r.dataset for r in results}):
        link = urls.method_form(unused.id, "hierarchical")
        cells = {"analysis": "None yet", "owner": unused.owner, "resultId": ""}
        saved[unused.created, unused.id] = row(
            unused.id, link, unused.created, datasetId=unused.id, **cells
        )
    for when, listed in slides.listed_batches():
        saved[when, ""] = {"saved": date(when), **listed}
    return jobs + [saved[key] for key in sorted(saved, reverse=True)]


def _other_job(task: dict[str, Any]) -> tuple[str, str]:
    """What to call a job that has no dataset yet, and the page that watches it."""
    match task:
        case {"kind": "example", "name": str(name)} if name in EXAMPLES:
            return EXAMPLES[name].title, urls.example(name)
        case {"kind": "read", "upload": upload, "options": dict(options)}:
            return "Reading files", urls.import_page(upload, options)
        case {"upload": upload}:
            return "Measuring slides", urls.import_page(upload)
        case {"batch": batch}:
            return "Measuring slides", urls.slides(batch)
    return "Measuring slides", urls.LIBRARY


def _state(queue: Queue, job: Job) -> str:
    """A failure is listed for whoever asked, if their page was closed before it could tell them."""
    if job.outcome:
        untold = "error" in job.outcome and not job.told and visitor().name in job.users
        return "failed" if untold else ""
    place = queue.place(job)
    return f"number {place} in line" if place else "running…"
