"""Small pieces that the views and pages share."""

from collections.abc import Mapping, Sequence
from typing import Any

import dash_ag_grid as dag
import dash_mantine_components as dmc
from dash import dcc, html

from genequilt.app.browser import Fold, Icon
from genequilt.app.figures import style
from genequilt.app.figures.annotations import Colouring
from genequilt.app.figures.style import Figure

_CHART_OPTIONS: Any = {
    "displaylogo": False,
    "showSendToCloud": False,  # unpublished data must not be one click from leaving
    "toImageButtonOptions": {"format": "svg", "filename": "genequilt"},
}
_GRID_THEME = (
    "themeQuartz.withParams({backgroundColor: 'var(--surface)', foregroundColor: 'var(--ink)',"
    " borderColor: 'var(--line)', headerBackgroundColor: 'var(--surface)', accentColor:"
    " 'var(--accent)', headerTextColor: 'var(--muted)', fontFamily: 'inherit', fontSize: 12,"
    " headerFontSize: 11, wrapperBorder: false, cellHorizontalPadding: 10,"
    " browserColorScheme: 'inherit'})"
)


def with_data(component: Any, **data: Any) -> Any:
    """Add `data-*` attributes, through which the scripts in assets/ act on clicks."""
    for name, value in data.items():
        setattr(component, f"data-{name}", value)
    return component


def button(content: Any, kind: str = "button", **data: Any) -> Any:
    """A button that assets/main.mjs answers: it names an `action`, as "module.mjs:name", or
    something to `select`.
    """
    return with_data(html.Button(content, className=kind), **data)


def icon_button(name: str, label: str, **data: Any) -> Any:
    control = labelled(button(Icon(name), "icon-button", **data), label)
    control.title = label
    return control


def labelled(component: Any, label: str) -> Any:
    """Name a control that has no text of its own, for screen readers."""
    setattr(component, "aria-label", label)
    return component


def chart(
    figure: Figure | None = None,
    *,
    movable_lines: bool = False,
    lasso: bool = False,
    **options: Any,
) -> dcc.Graph:
    blank = style.figure([], xaxis={"visible": False}, yaxis={"visible": False})
    buttons = ["lasso2d", "zoom2d", "resetScale2d"] if lasso else ["toImage", "resetScale2d"]
    return dcc.Graph(
        figure=figure or blank,
        config=_CHART_OPTIONS
        | {"edits": {"shapePosition": movable_lines}, "modeBarButtons": [buttons]},
        responsive=True,
        className="chart",
        **options,
    )


def grid(
    rows: Sequence[Mapping[Any, Any]],
    columns: Sequence[Mapping[str, Any]],
    row_height: int = 26,
    **options: Any,
) -> Any:
    settings = {
        "theme": {"function": _GRID_THEME},
        "rowHeight": row_height,
        "headerHeight": 30,
        "enableCellTextSelection": True,
        "animateRows": False,
        "suppressMovableColumns": True,
    }
    return dag.AgGrid(
        rowData=rows,
        columnDefs=columns,
        defaultColDef={"cellDataType": False},
        dashGridOptions=settings,
        className="grid",
        style={"height": None},
        **options,
    )


def choice(
    name: str,
    label: str,
    options: Mapping[str, str],
    view: Mapping[str, Any],
    usual: str,
    width: int = 130,
) -> Any:
    """A display setting. It starts from the link's `view`, and writes itself back to the link."""
    return dmc.Select(
        id={"display": name},
        label=label,
        data=[{"value": value, "label": text} for value, text in options.items()],
        value=view[name] if view.get(name) in options else usual,
        allowDeselect=False,
        size="xs",
        w=width,
        comboboxProps={"width": "max-content", "position": "bottom-start"},
    )


def tabs(options: Mapping[str, str], view: Mapping[str, Any], name: str = "tab") -> Any:
    """Ways to look at one result. Like a `choice`, the one in use is kept in the link."""
    data = [{"value": value, "label": label} for value, label in options.items()]
    chosen = view[name] if view.get(name) in options else next(iter(options))
    return dmc.SegmentedControl(id={"display": name}, data=data, value=chosen, size="xs")


def popover(icon_name: str, label: str, content: Sequence[Any], kind: str = "") -> Fold:
    """Controls behind a button. They stay open until a click elsewhere, or Escape."""
    opener = html.Summary([Icon(icon_name), label], className="button")
    inside = html.Div(list(content), className="card")
    return Fold(opener, inside, f"popover {kind}")


def toolbar(*items: Any) -> html.Div:
    return html.Div([item for item in items if item is not None], className="toolbar")


def caption(title: str, hint: str = "", **options: Any) -> html.Div:
    return html.Div([html.H3(title), html.Span(hint)], className="caption", **options)


def half(*content: Any, share: float = 1) -> html.Div:
    return html.Div(list(content), className="half", style={"flex": share})


def titled(title: str, hint: str, figure: Figure | None, share: float = 1) -> html.Div:
    return half(caption(title, hint), chart(figure), share=share)


def side_by_side(*halves: Any, **sizes: Any) -> html.Div:
    return html.Div(list(halves), className="side-by-side", style=sizes)


def legend(colouring: Colouring) -> html.Div:
    """Plotly's own takes several lines of a chart for a few long names."""
    entries = [
        html.Span(level, style={"borderColor": colour}) for level, colour in colouring.key if level
    ]
    if colouring.numeric:
        (low, pale), (high, deep) = colouring.key
        ramp = {"background": f"linear-gradient(to right, {pale}, {deep})"}
        entries = [
            html.Span(f"{colouring.name}: {low}", className="end"),
            html.Span(className="ramp", style=ramp),
            html.Span(high, className="end"),
        ]
    if colouring.name and style.NEUTRAL in colouring.colours:
        entries.append(html.Span("not given", style={"borderColor": style.NEUTRAL}))
    return html.Div(entries, className="legend")


def notice(title: str, text: str, *actions: Any, kind: str = "") -> html.Div:
    """An empty or failed state: what is the matter, and what to do next."""
    return html.Div([html.H2(title), html.P(text), *actions], className=f"notice {kind}")


def note_list(notes: Sequence[str]) -> html.Ul:
    """Warnings come first, since the list scrolls."""
    warnings = [html.Li(note, className="warning") for note in notes if note.startswith("Warning")]
    others = [html.Li(note) for note in notes if not note.startswith("Warning")]
    return html.Ul([*warnings, *others], className="notes")
