"""The Export dialog: a figure with its preview, and the result's files."""

from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import parse_qsl

import dash_mantine_components as dmc
import pandas as pd
from dash import ALL, Dash, Input, Output, State, dcc, html

from genequilt.app import forms, urls
from genequilt.app.browser import Icon, in_browser
from genequilt.app.context import shown_in
from genequilt.app.printing.exhibits import exhibits
from genequilt.app.printing.files import with_formats
from genequilt.app.printing.page import FORMATS, PageSettings
from genequilt.app.scene import Scene
from genequilt.app.selection import selected_genes
from genequilt.app.shown import Shown
from genequilt.app.views import parts, view_of
from genequilt.app.views.compare import chosen_rivals
from genequilt.core import export
from genequilt.core.export.excel import fits

BUNDLES = {"all.zip": ("pdf", "html"), "treeview.zip": ("cdt",)}
"""The formats in each zip file. The first also has every table."""

_FILES = {
    "all.zip": ("Everything", "As one ZIP file"),
    "report.html": ("Report", "One HTML file to send or print"),
    "methods.md": ("Methods paragraph", "Markdown"),
    "recipe.json": ("Recipe", "For genequilt run"),
    "groups.gmt": ("Gene groups", "GMT"),
    "treeview.zip": ("For Java TreeView", "CDT, GTR and ATR"),
    "tree.nwk": ("Gene tree", "Newick"),
    "sample_tree.nwk": ("Sample tree", "Newick"),
    "matrix.gct": ("Matrix for GSEA", "GCT 1.2"),
    "annotated.gct": ("Matrix for Morpheus", "GCT 1.3"),
}
_TAB_SETTINGS = ("tab", "check", "bias", "shading", "ica", "differences", "classifier", "compare")


def dialog() -> list[Any]:
    opener = parts.button([Icon("download"), "Export"], action="exports.mjs:open")
    modal = dmc.Modal(id="export", title="Export", size=1080, centered=True, className="dialog")
    return [opener, modal, dcc.Store("export-view")]


def register(app: Dash) -> None:
    app.callback(
        Output("export", "children"),
        Input("export-view", "data"),
        State("scope", "data"),
        prevent_initial_call=True,
    )(_fill)
    in_browser(
        app,
        "exports.mjs",
        "preview",
        Output("previewed", "data"),
        Input({"page": ALL}, "value"),
        State({"page": ALL}, "id"),
    )


def scene_of(shown: Shown, view: Mapping[str, Any]) -> Scene:
    library, dataset = shown.library, shown.result.recipe.dataset
    rivals, sides = chosen_rivals(shown, view.get("first", ""), view.get("second", ""))
    return Scene(
        library.catalogue.dataset(dataset).title,
        shown.result,
        library.store.load_dataset(dataset),
        shown.enrichment,
        {**view, **dict(zip(("first", "second"), sides, strict=True))},
        selected_genes(shown, view.get("select")),
        rivals,
    )


def tables_of(shown: Shown) -> export.Files:
    inputs = {"gene_sets": shown.gene_sets, "sheet": shown.sheet}
    matrix = export.Files({"matrix.tsv": shown.result.dataset.to_table})
    return export.result_files(shown.result, shown.enrichment, inputs=inputs) | matrix


def offered_files(shown: Shown, view: Mapping[str, Any], formats: Iterable[str]) -> export.Files:
    return with_formats(tables_of(shown), scene_of(shown, view), formats, PageSettings())


def _fill(opened: dict[str, Any], scope: dict[str, Any]) -> html.Div:
    shown, view = shown_in(scope), dict(parse_qsl(opened["query"].removeprefix("?")))
    view |= shown.view
    return html.Div([*_figure(shown, view), _files(shown, view)], className="export")


def _figure(shown: Shown, view: Mapping[str, Any]) -> list[html.Div]:
    listed = exhibits(scene_of(shown, view))
    options = [{"value": stem, "label": exhibit.title} for stem, exhibit in listed.items()]
    which = dmc.Select(
        id={"page": "figure"},
        label="Figure",
        data=options,
        value=_on_screen(shown, view, list(listed)),
        allowDeselect=False,
        size="xs",
    )
    fields = [
        forms.control("page", setting, setting.default, description=None, debounce=400)
        for setting in PageSettings.settings()
    ]
    saves = [
        parts.button(name.upper(), "button primary", action="exports.mjs:save", format=name)
        for name in FORMATS
    ]
    hint = "It shows what is in view, in the colours on screen. Text stays editable in PDF and SVG."
    controls = [which, *fields, html.Div(saves, className="saves"), html.P(hint, className="hint")]
    paper = html.Div([html.Img(alt=""), html.P(role="status")], id="preview", className="paper")
    parts.with_data(paper, source=urls.result_data(shown.id, "figures/*", view))
    return [html.Div([*controls, dcc.Store("previewed")], className="fields"), paper]


def _on_screen(shown: Shown, view: Mapping[str, Any], stems: list[str]) -> str | None:
    """The figure whose name starts with that of the open tab, or else the main one."""
    renamed = view_of(shown.result.recipe.method.name).figures
    tabs = [renamed.get(value, value) for name, value in view.items() if name in _TAB_SETTINGS]
    named = (stem for stem in stems if {stem, stem.partition("_")[0]} & set(tabs))
    return next(named, next(iter(stems), None))


def _files(shown: Shown, view: Mapping[str, Any]) -> html.Div:
    tables = tables_of(shown)

    def link(content: Any, name: str, **options: Any) -> html.A:
        return html.A(content, href=urls.result_data(shown.id, name, view), download="", **options)

    def table_row(title: str, path: str, for_excel: bool = True) -> html.Div:
        formats = ("tsv", "xlsx") if for_excel else ("tsv",)
        links = [link(name, f"{path}.{name}", title=f"{title} as {name}") for name in formats]
        return html.Div([html.Span(title), *links], className="table")

    files = [
        link([html.B(title), html.Small(hint)], f"files/{name}", className="file")
        for name, (title, hint) in _FILES.items()
        if name in tables or name.endswith((".zip", ".html", ".gct"))
    ]
    portable = [html.B("For another genequilt"), html.Small("With the dataset")]
    address = urls.result_file(shown.id, view)
    files.append(html.A(portable, href=address, download="", className="file members-only"))
    rows = [
        table_row(
            _title(name), f"files/{name.removesuffix('.tsv')}", _suits_excel(shown, tables, name)
        )
        for name in tables
        if name.endswith(".tsv")
    ]
    if group := selected_genes(shown, view.get("select")):
        rows[:0] = [
            table_row(
                "Selected genes",
                "selection/genes",
                fits(len(group.rows), len(shown.result.dataset.samples) + 4),
            ),
            table_row("Their enrichment", "selection/enrichment"),
        ]
    whole = link("All in one workbook", "files/tables.xlsx", className="workbook")
    content = [html.H3("Files"), *files, html.H3(["Tables", whole]), *rows]
    return html.Div(content, className="files scrolls")


def _title(name: str) -> str:
    return name.removesuffix(".tsv").replace("_", " ").capitalize()


def _suits_excel(shown: Shown, tables: export.Files, name: str) -> bool:
    """The tables that take a while to make are not made to find out."""
    if name == "matrix.tsv":
        return fits(len(shown.names), len(shown.result.dataset.samples) + 1)
    table = tables.made(name)
    return not isinstance(table, pd.DataFrame) or fits(*table.shape)
