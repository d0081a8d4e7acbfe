"""The right-hand panel: all groups at a glance, or the selected genes in full."""

import re
from collections.abc import Mapping
from typing import Any

import dash_mantine_components as dmc
import numpy as np
from dash import Dash, Input, Output, State, dcc, html, no_update

from genequilt.app import urls
from genequilt.app.browser import Drawing, Icon
from genequilt.app.context import current_library, shown_in
from genequilt.app.figures.heatmap import group_colour, selection_colour
from genequilt.app.figures.profiles import cell_drawing, profile_drawing
from genequilt.app.selection import misses, selected_genes
from genequilt.app.shown import Shown
from genequilt.app.views import parts, saved_sets
from genequilt.app.views.controls import SCOPE, SELECTION
from genequilt.app.views.genes import gene_table
from genequilt.app.views.groups import overview
from genequilt.app.views.terms import term_list
from genequilt.core.examples import BUNDLED_GENE_SETS
from genequilt.core.groups import GeneGroup
from genequilt.core.wording import counted

_MOST_WHEREABOUTS = 3
_FEWEST_TO_TEST = 4
_PROCESS = {"display": "process"}


def inspector(shown: Shown, view: Mapping[str, Any]) -> html.Aside:
    process = dmc.TextInput(
        id=_PROCESS,
        value=view.get("process", ""),
        placeholder="Find a process",
        leftSection=Icon("search"),
        debounce=250,
        size="xs",
        className="process",
    )
    parts.labelled(process, "Find the groups that are enriched in a process")
    sets = dmc.Select(
        id="gene-sets",
        label="Gene sets",
        data=_gene_set_options(),
        value=shown.gene_sets,
        allowDeselect=False,
        size="xs",
    )
    add = parts.button(
        "Add sets…",
        "button members-only",
        action="uploads.mjs:chooseGeneSets",
        to=urls.GENE_SETS,
        ontologies=urls.ONTOLOGIES,
    )
    add.title = "GMT, a table of two columns, or GAF together with OBO"
    foot = [
        html.Div([sets, add], className="sets-row"),
        html.P(id="match", className="hint"),
        dcc.Store("added-sets"),
    ]
    return html.Aside(
        [process, html.Div(id="inspector-body", className="inspector-body"), html.Footer(foot)],
        className="inspector",
    )


def group_labels(shown: Shown) -> list[dict[str, Any]]:
    """What the canvas viewers write beside each group."""
    return [
        {
            "name": group.name,
            "size": len(group.rows),
            "colour": group_colour(group, place),
            "term": term,
        }
        for place, (group, term) in enumerate(
            zip(shown.result.groups, shown.best_terms, strict=True)
        )
    ]


def register(app: Dash) -> None:
    app.callback(
        Output("inspector-body", "children"),
        Output("match", "children"),
        SCOPE,
        SELECTION,
        Input(_PROCESS, "value"),
    )(_fill)
    app.callback(
        Output("gene-sets", "data"),
        Output("gene-sets", "value"),
        Input("added-sets", "data"),
        prevent_initial_call=True,
    )(_offer_added_sets)
    app.callback(
        Output("gene-table", "children"),
        Input("inspector-tab", "value"),
        State("scope", "data"),
        State("selection", "data"),
        prevent_initial_call=True,
    )(_show_genes)
    saved_sets.register(app)


def _gene_set_options() -> list[dict[str, str]]:
    bundled = {name: title[0].upper() + title[1:] for name, title in BUNDLED_GENE_SETS.items()}
    titles = bundled | current_library().catalogue.gene_sets()
    return [{"value": name, "label": title} for name, title in titles.items()]


def _offer_added_sets(sets_id: str) -> tuple[list[dict[str, str]], str]:
    return _gene_set_options(), sets_id


def _fill(scope: dict[str, Any], selection: str, process: str) -> tuple[list[Any], str]:
    shown = shown_in(scope)
    group = selected_genes(shown, selection)
    body = overview(shown, process) if group is None else _detail(shown, group, selection, process)
    return body, shown.enrichment.match.sentence


def _detail(shown: Shown, group: GeneGroup, selection: str, process: str) -> list[Any]:
    back = parts.icon_button("back", "All groups", select="")
    title, size = html.H2(group.name, title=group.name), counted(len(group.rows), "gene")
    head = html.Header([back, title, html.Span(size)])
    missed = html.P(" ".join(misses(shown, selection)), className="problem misses")
    profile = _profile(shown, group, selection)
    if not len(group.rows):
        advice = "Choose something else, or go back to all groups."
        return [head, missed, profile, parts.notice("No genes here", advice)]
    view = shown.view | {"select": selection}
    few = (
        len(group.rows) < _FEWEST_TO_TEST
        or selection.startswith(("cells:", "search:", "term:"))
        or not shown.enrichment.universe_size
    )
    # A table that is not in front waits until it is, so that the terms come sooner.
    table = gene_table(shown, group, view) if few else None
    tabs = dmc.Tabs(
        [
            dmc.TabsList(
                [dmc.TabsTab("Enrichment", value="terms"), dmc.TabsTab("Genes", value="genes")]
            ),
            dmc.TabsPanel(term_list(shown, group, view, process), value="terms"),
            dmc.TabsPanel(html.Div(table, id="gene-table", className="body"), value="genes"),
        ],
        id="inspector-tab",
        value="genes" if few else "terms",
        className="tabs",
    )
    found_in = None if group in shown.result.groups.members else _whereabouts(shown, group)
    return [head, missed, saved_sets.actions(shown, group), found_in, profile, tabs]


def _profile(shown: Shown, group: GeneGroup, selection: str) -> Any:
    hint = "Mean of the genes, and their middle 80%"
    cell = re.fullmatch(r"cells:(\d+)", selection)
    if cell and int(cell[1]) < len(shown.result.fit.hits):
        drawing = cell_drawing(shown.result, int(cell[1]))
        hint += ". Dotted: the cell itself"
    elif len(group.rows):
        colour = selection_colour(group, shown.result.groups)
        drawing = profile_drawing(shown.result.dataset, group.rows, colour)
    else:
        return None
    plot = html.Div(Drawing("profile.mjs", drawing, "fills"), className="profile", role="img")
    return parts.labelled(plot, hint)


def _whereabouts(shown: Shown, group: GeneGroup) -> html.Div | None:
    """The result's groups that hold most of the selected genes."""
    groups, selected = shown.result.groups, np.zeros(len(shown.names), dtype=bool)
    selected[group.rows] = True
    shared = np.array([np.count_nonzero(selected[other.rows]) for other in groups], dtype=int)
    chips = []
    for place in np.argsort(-shared, kind="stable")[:_MOST_WHEREABOUTS].tolist():
        if shared[place]:
            text = f"{shared[place]:,} in {groups[place].name}"
            chip = parts.button(text, "chip", select=f"group:{place + 1}")
            chip.style = {"borderLeftColor": group_colour(groups[place], place)}
            chips.append(chip)
    return html.Div(chips, className="chips") if chips else None


def _show_genes(tab: str, scope: dict[str, Any], selection: str) -> Any:
    shown = shown_in(scope)
    group = selected_genes(shown, selection)
    if tab != "genes" or group is None:
        return no_update
    return gene_table(shown, group, shown.view | {"select": selection})
