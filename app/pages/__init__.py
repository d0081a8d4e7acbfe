"""The shell around every page, and which page an address shows."""

from typing import Any
from urllib.parse import parse_qs, urlsplit

import dash_mantine_components as dmc
from dash import Dash, Input, Output, dcc, html, set_props

from genequilt.app import urls, views
from genequilt.app.browser import in_browser
from genequilt.app.catalogue import BinnedError
from genequilt.app.context import current_library, is_guest, require_shared
from genequilt.app.faults import plain_message
from genequilt.app.jobs.manager import JobManager
from genequilt.app.pages import (
    dialogs,
    gene,
    importing,
    job_card,
    library,
    managing,
    samples,
    slides,
    workspace,
)
from genequilt.app.pages.frame import Page, header
from genequilt.app.views import parts
from genequilt.core.errors import NotFoundError

_TEAL = ["#e6f7f6", "#ccefed", "#9fdfdc", "#6ccdc9", "#3fbab5",
         "#1fa5a0", "#0d7f7c", "#0b6f6c", "#095c5a", "#074947"]  # fmt: skip
_THEME = {
    "primaryColor": "accent",
    "colors": {"accent": _TEAL},
    "fontFamily": "var(--font)",
    "defaultRadius": 6,
    # Otherwise every list of options is drawn with the page.
    "components": {"Combobox": {"defaultProps": {"keepMounted": False}}},
}


def register(app: Dash, jobs: JobManager) -> None:
    def opened(link: str, visit: int) -> tuple[Any, dict[str, Any]]:
        page = _page_or_reason(link, jobs)
        kind = "page guest" if is_guest() else "page"
        # A new key makes React start afresh, so no control keeps the last page's value.
        content = html.Div(page.content, key=str(visit), className=kind)
        return content, {"title": page.title, "job": page.job, "charts": page.charts, "link": link}

    def layout(link: str | None = None) -> Any:
        """`link` is the page to start on, if the browser has said."""
        content, arrival = opened(link, 0) if link else (None, {})
        shell = [
            html.Div(content, id="page"),
            *job_card.layout(),
            *dialogs.layout(),
            html.Div(id="toast", role="status"),
            dcc.Store("fault"),
            dcc.Store("address"),
            dcc.Store("arrival", data=arrival),
            dcc.Store("destination"),
        ]
        return dmc.MantineProvider(shell, theme=_THEME, defaultColorScheme="auto")

    app.layout = layout
    app.callback(
        Output("page", "children"),
        Output("arrival", "data"),
        Input("address", "data"),
        prevent_initial_call=True,
    )(lambda address: opened(address["link"], address["visit"]))
    in_browser(app, "navigation.mjs", "arrive", Input("arrival", "data"))
    in_browser(
        app,
        "navigation.mjs",
        "depart",
        Input("destination", "data"),
        prevent_initial_call=True,
    )
    in_browser(app, "toast.mjs", "complain", Input("fault", "data"), prevent_initial_call=True)
    job_card.register(app, jobs)
    for module in (dialogs, library, importing, samples, slides, workspace, views):
        module.register(app)


def report_fault(error: Exception) -> None:
    """A callback that fails says so on the page, which would otherwise just stop changing."""
    set_props("fault", {"data": plain_message(error)})


def _page_or_reason(link: str, jobs: JobManager) -> Page:
    try:
        return _page(link, jobs)
    except Exception as error:
        title, way_out, to = "This link cannot be opened", "Go to the library", urls.LIBRARY
        if is_guest():
            way_out = "Open what was shared"
        elif isinstance(error, BinnedError):
            title, way_out, to = "This is in the bin", "Open the bin", urls.BIN
        elif isinstance(error, NotFoundError):
            title = "Nothing is here"
        button = html.A(way_out, href=to, className="button primary")
        return Page(
            title, [header(), parts.notice(title, plain_message(error), button, kind="whole")]
        )


def _page(link: str, jobs: JobManager) -> Page:
    address = urlsplit(link)
    lists = parse_qs(address.query)
    query = {name: values[-1] for name, values in lists.items()}
    path = address.path.removeprefix(urls.mount().path).strip("/").split("/")
    require_shared(path[-1] if path[0] == "result" else None)
    match path:
        case [""]:
            return library.page(jobs.queue)
        case ["bin"]:
            return managing.bin_page()
        case ["example", name]:
            return library.example_page(name)
        case ["import", upload_id]:
            return importing.page(upload_id, lists)
        case ["slides", batch_id]:
            return slides.page(batch_id, query)
        case ["samples", dataset_id]:
            return samples.page(dataset_id, query.get("result"))
        case ["dataset", dataset_id, method]:
            return workspace.form_page(dataset_id, method, query.get("like"))
        case ["gene", result_id, source_row]:
            current_library().catalogue.refuse_binned(result_id)
            return gene.page(result_id, source_row, query)
        case ["job", recipe_key]:
            return workspace.job_page(recipe_key)
        case ["result", result_id]:
            current_library().catalogue.refuse_binned(result_id)
            return workspace.result_page(result_id, query)
    raise NotFoundError("genequilt has no page at this address. Check that the link is whole.")
