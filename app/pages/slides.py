"""Review a batch of slides: check each grid, correct it, and make a dataset of the spots."""

import secrets
from collections.abc import Mapping
from typing import Any
from urllib.parse import parse_qsl, quote

from dash import ALL, Dash, Input, Output, State, dcc, html, no_update

from genequilt.app import forms, urls
from genequilt.app.browser import in_browser
from genequilt.app.context import current_library
from genequilt.app.pages.frame import Page, header, job_request
from genequilt.app.slides import Batch, SlideBox
from genequilt.app.uploads import Upload
from genequilt.app.views import parts, slide_inspector, slide_viewer
from genequilt.core.errors import InputError
from genequilt.core.readers.limits import MOST_BYTES
from genequilt.core.readers.scanners.sources import find_sources
from genequilt.core.scans.files import is_image
from genequilt.core.scans.outputs import gpr_name
from genequilt.core.scans.settings import LAYOUT, Measuring
from genequilt.core.scans.slide import Slide
from genequilt.core.wording import counted

_HERE = State("slide-here", "data")
_DESTINATION = Output("destination", "data", allow_duplicate=True)


def arrival_page(upload: Upload) -> Page | None:
    """Dropped images are measured, not imported."""
    others = [path for path in upload.files() if not is_image(path.name)]
    # A scanner leaves its images beside the spots that it has measured already.
    if others == upload.files() or any(source.is_scan for source in find_sources(others)):
        return None
    request = job_request({"kind": "slides", "upload": upload.id}, "Measuring spots", urls.LIBRARY)
    return Page("Slides", [header([html.H1("Slides"), html.Span(upload.name)])], request)


def page(batch_id: str, view: Mapping[str, str]) -> Page:
    if batch_id == "example":
        request = job_request({"kind": "slides-example"}, "Simulating slides", urls.LIBRARY)
        return Page("Simulated slides", [header(html.H1("Simulated slides"))], request)
    box = _box()
    batch, chosen = box.batch(batch_id), view.get("slide", "1")
    number = int(chosen) - 1 if chosen.isdecimal() else -1
    slide, slide_id = box.reviewed(batch, number), batch.slides[number]
    subject = [html.H1(batch.title), html.Span(counted(len(batch.slides), "slide"))]
    make = parts.button("Make a dataset", "button primary", action="slide/viewer.mjs:makeDataset")
    top = header(subject, _later(batch_id, batch), _export(batch_id, number, slide), make)
    columns = [
        _settings(batch, number, slide),
        slide_viewer.stage(slide, slide_id, box.pixels(slide_id).green.shape, view),
        html.Aside(
            html.Div(id="slide-inspector", className="inspector-body"), className="inspector"
        ),
    ]
    stores = [
        dcc.Store("slide-here", data={"batch": batch_id, "number": number}),
        *(
            dcc.Store(f"slide-{name}")
            for name in ("spot", "found", "verdict", "again", "done", "shown")
        ),
    ]
    return Page(batch.title, [top, html.Div(columns, className="columns"), *stores])


def example_card() -> html.A:
    text = [
        html.H3("Simulated scans"),
        html.P("Find and measure the spots of seven slides, then analyse them."),
        html.Small("1,872 spots × 7 slides · after DeRisi et al. 1997"),
    ]
    picture = html.Img(src=urls.asset("examples/slides.png"), alt="")
    return html.A([picture, html.Div(text)], href=urls.slides("example"), className="card example")


def listed_batches() -> list[tuple[float, dict[str, str]]]:
    """When each was last changed, and its cells in the library's table."""
    rows = []
    for series, (batch_id, batch) in _box().latest().items():
        cells = {"dataset": batch.title, "link": urls.slides(batch_id), "owner": batch.owner}
        cells |= {"analysis": "Slides", "settings": counted(len(batch.slides), "scanned slide")}
        rows.append((batch.saved, cells | {"series": series}))
    return rows


def _box() -> SlideBox:
    return SlideBox(current_library())


def _later(batch_id: str, batch: Batch) -> html.A | None:
    latest, _ = _box().latest()[batch.series]
    if latest == batch_id:
        return None
    return html.A("Open the latest corrections", href=urls.slides(latest), className="button")


def _export(batch_id: str, number: int, slide: Slide) -> Any:
    names = {
        gpr_name(slide): "This slide for GenePix and limma (GPR)",
        "spots.tsv": "This slide's spots (TSV)",
        "overlay.png": "This slide with its grid (PNG)",
        "slides.zip": "Every slide's files (ZIP)",
    }
    links = [
        html.A(label, href=urls.batch_file(batch_id, number + 1, quote(name)), download="")
        for name, label in names.items()
    ]
    return parts.popover("download", "Export", links, "menu")


def _settings(batch: Batch, number: int, slide: Slide) -> html.Aside:
    compact: dict[str, dict[str, Any]] = {
        name: {"description": None, "placeholder": str(found), "hideControls": True}
        for name, found in zip(LAYOUT, (*slide.shape, *slide.size), strict=True)
    }
    values = slide.measuring.model_dump()
    controls = {
        s.name: forms.control("measuring", s, values[s.name], **compact.get(s.name, {}))
        for s in Measuring.settings()
    }
    layout = html.Div([controls.pop(name) for name in LAYOUT], className="slide-layout")
    add_list = parts.button(
        "Replace the GAL file…" if batch.array_list else "Add a GAL file…",
        action="slide/viewer.mjs:chooseArrayList",
        to=urls.array_lists(),
        limit=MOST_BYTES,
    )
    fields = [
        _slide_chooser(batch, number),
        html.Div([layout, html.P(_layout_hint(slide), className="hint")], className="field"),
        add_list,
        controls.pop("segmentation"),
        html.Details(
            [html.Summary("Advanced"), html.Div(list(controls.values()), className="fields")],
            open=bool(slide.measuring.diameter or slide.measuring.swap_channels),
            className="fold",
        ),
    ]
    again = parts.button("Measure again", action="slide/viewer.mjs:measureAgain")
    again.id = "measure-again"
    content = [
        html.Div(fields, className="fields scrolls"),
        html.P(id="slide-problem", className="problem", role="alert"),
        again,
        html.P("Blocks were nudged. Measure again to keep that.", className="hint when-nudged"),
    ]
    return html.Aside(content, className="settings")


def _layout_hint(slide: Slide) -> str:
    if slide.ids:
        return "As the GAL file says."
    return "Grey numbers were found in the image. Type over any that is wrong."


def _slide_chooser(batch: Batch, number: int) -> Any:
    if len(batch.slides) == 1:
        return None
    entries = []
    for place, slide_id in enumerate(batch.slides):
        slide = _box().slide(slide_id)[0]
        content = [html.Span(slide.name), html.Small("check") if slide.doubts else None]
        entry = parts.button(content, "", action="slide/viewer.mjs:open", slide=place + 1)
        entry.title = slide.name
        setattr(entry, "aria-current", str(place == number).lower())
        entries.append(entry)
    return parts.labelled(html.Nav(entries, className="slide-list scrolls"), "Slides")


def register(app: Dash) -> None:
    def on(trigger: Input, output: Any, *states: State) -> Any:
        return app.callback(output, trigger, _HERE, *states, prevent_initial_call=True)

    on(Input("slide-spot", "data"), Output("slide-inspector", "children"))(_inspect)
    on(Input("slide-verdict", "data"), _DESTINATION)(_judge)
    on(Input("slide-done", "data"), _DESTINATION)(_make_dataset)
    on(
        Input("spot-search", "n_submit"),
        [Output("slide-found", "data"), Output("spot-search", "error")],
        State("spot-search", "value"),
    )(_find)
    on(
        Input("slide-again", "data"),
        [_DESTINATION, Output("slide-problem", "children")],
        State({"measuring": ALL}, "id"),
        State({"measuring": ALL}, "value"),
    )(_measure_again)
    displays = (
        Input({"slide-display": name}, "value") for name in ("colours", "brightness", "marks")
    )
    # Dash runs a callback for a new page only if it has an output there.
    shown, scene = Output("slide-shown", "data"), Input("slide-scene", "data")
    in_browser(app, "slide/viewer.mjs", "show", shown, scene, *displays)
    found = Input("slide-found", "data")
    in_browser(app, "slide/viewer.mjs", "found", found, prevent_initial_call=True)


def _inspect(chosen: dict[str, Any] | None, here: dict[str, Any]) -> Any:
    if not chosen:
        return no_update
    box, batch, number = _box(), _box().batch(here["batch"]), here["number"]
    slide, spot = box.reviewed(batch, number), chosen["spot"]
    if spot is not None and 0 <= spot < len(slide):
        return slide_inspector.spot_detail(box.pixels(batch.slides[number]), slide, spot)
    remove = parts.button("Leave this slide out", action="slide/viewer.mjs:judge", verdict="out")
    return slide_inspector.overview(slide, batch.problems, remove if batch.slides[1:] else None)


def _judge(said: dict[str, Any] | None, here: dict[str, Any]) -> Any:
    if not said:
        return no_update
    box, batch, number = _box(), _box().batch(here["batch"]), here["number"]
    if said["verdict"] == "out":
        return {"link": urls.slides(box.save_batch(batch.without(number)))}
    changed = batch.with_verdict(number, said["spot"], said["verdict"])
    box.reviewed(changed, number).faults  # noqa: B018  Refuses what could not be shown again.
    return {"link": urls.slides(box.save_batch(changed), _view(said))}


def _view(request: Mapping[str, Any]) -> dict[str, str]:
    return dict(parse_qsl(request["query"].removeprefix("?")))


def _find(submits: int | None, here: dict[str, Any], typed: str | None) -> Any:
    """Enter again moves on to the gene's next spot."""
    wanted = (typed or "").strip().casefold()
    if not (submits and wanted):
        return no_update, None
    slide = _box().reviewed(_box().batch(here["batch"]), here["number"])
    labels = [(a.casefold(), b.casefold()) for a, b in zip(slide.ids, slide.names, strict=True)]
    spots = [spot for spot, pair in enumerate(labels) if wanted in pair]
    spots = spots or [spot for spot, pair in enumerate(labels) if any(wanted in p for p in pair)]
    if not spots:
        return no_update, "No spot has this name."
    return {"spots": spots, "submits": submits}, None


def _measure_again(
    asked: dict[str, Any] | None, here: dict[str, Any], ids: list[Any], values: list[Any]
) -> Any:
    if not asked:
        return no_update
    try:
        measuring = Measuring.checked(forms.entered("measuring", ids, values))
    except InputError as error:
        return no_update, str(error)
    batch, view = _box().batch(here["batch"]), _view(asked)
    nudges = dict(_box().reviewed(batch, here["number"]).corrections.nudges)
    for block, (y, x) in asked["nudges"].items():
        before = nudges.get(int(block), (0, 0))
        nudges[int(block)] = round(before[0] + y, 1), round(before[1] + x, 1)
    task = {
        "kind": "slides-again",
        "batch": here["batch"],
        "slide": here["number"],
        "measuring": measuring.model_dump(),
        "nudges": {str(block): move for block, move in nudges.items() if max(map(abs, move)) > 0.2},
        "array_list": asked.get("arrayList") or batch.array_list,
        "view": view,
    }
    return _job(task, "Measuring again", urls.slides(here["batch"], view)), ""


def _make_dataset(asked: dict[str, Any] | None, here: dict[str, Any]) -> Any:
    if not asked:
        return no_update
    task = {"kind": "slides-dataset", "batch": here["batch"], "once": secrets.token_hex(4)}
    return _job(task, "Making a dataset", urls.slides(here["batch"], _view(asked)))


def _job(task: dict[str, Any], title: str, link: str) -> dict[str, Any]:
    return {"link": link, "job": job_request(task, title, link)}
