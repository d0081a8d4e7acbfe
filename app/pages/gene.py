"""One gene: its profile, the genes most like it, and the groups that hold it."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np
from dash import html

from genequilt.app import urls
from genequilt.app.browser import Icon
from genequilt.app.context import current_library, is_guest
from genequilt.app.figures import gene as figures
from genequilt.app.figures.annotations import Colouring, colouring_named, colourings
from genequilt.app.figures.heatmap import group_colour
from genequilt.app.figures.terms import plain_probability
from genequilt.app.pages.frame import Page, header
from genequilt.app.selection import selection_of
from genequilt.app.shown import Shown, show, stored_result
from genequilt.app.views import parts, view_of
from genequilt.app.views.slide_inspector import spots_of_gene
from genequilt.core.arrays import Floats
from genequilt.core.association import association
from genequilt.core.errors import NotFoundError
from genequilt.core.one_gene import correlations_with, measured
from genequilt.core.result import Result
from genequilt.core.scale import SCALE_LABELS

_NEAREST = 30


def page(result_id: str, source_row: str, view: Mapping[str, str]) -> Page:
    shown = show(current_library(), result_id, view)
    found = np.flatnonzero(shown.result.prepared.source_rows.astype(str) == source_row)
    if not len(found):
        raise NotFoundError("This result has no such gene. Check that the link is whole.")
    row, entry = int(found[0]), shown.library.catalogue.dataset(shown.result.recipe.dataset)
    gene = shown.names.iloc[row]
    name = " · ".join(dict.fromkeys(filter(None, (gene["symbol"], gene["id"]))))
    alone = shown.view | {"select": selection_of(shown, found, name)}
    label = f"Back to {view_of(shown.result.recipe.method.name).label}"
    back = html.A([Icon("back"), label], href=urls.result(shown.id, alone), className="button")
    title = html.Div([html.H1(name), html.P(gene["description"]), _annotations(shown, row)])
    spots = None if is_guest() else spots_of_gene(shown.library, entry.id, int(source_row))
    left = [title, spots, *_profiles(shown, row, view.get("colour"))]
    right = [_nearest(shown, row, name), _groups(shown, int(source_row))]
    columns = [html.Div(left, className="profiles-of"), html.Div(right, className="relatives")]
    content = [header(html.H1(entry.title), back), html.Main(columns, className="gene")]
    return Page(f"{name} · {entry.title}", content)


def _annotations(shown: Shown, row: int) -> html.Small:
    known = set(shown.names.iloc[row])
    others = shown.result.dataset.genes.iloc[row].items()
    text = " · ".join(f"{name}: {value}" for name, value in others if value and value not in known)
    return html.Small(text, title=text)


def _profiles(shown: Shown, row: int, colour: str | None) -> list[html.Section]:
    dataset, values = shown.result.dataset, measured(shown.result, np.array([row]))[0]
    options = [each.name for each in colourings(dataset.samples)]
    colouring = colouring_named(dataset.samples, colour)
    drawn = values, dataset.sample_ids, colouring, SCALE_LABELS[dataset.scale]
    every = [
        parts.caption("In every sample", "As prepared."),
        parts.chart(figures.by_sample(*drawn)),
    ]
    if not colouring.name:
        return [html.Section(every, className="card")]
    source_row = shown.result.prepared.source_rows[row]
    choices = [
        html.A(
            option,
            href=urls.gene(shown.id, source_row, shown.view | {"colour": option}),
            className="chip chosen" if option == colouring.name else "chip",
        )
        for option in options
    ]
    grouped = [
        parts.caption(f"By {colouring.name}", _association(values, colouring)),
        html.Div(choices, className="chips", hidden=len(options) < 2),
        parts.chart(figures.by_annotation(*drawn), id="gene-by-group"),
    ]
    return [html.Section(content, className="card") for content in (grouped, every)]


def _association(values: Floats, colouring: Colouring) -> str:
    present = ~np.isnan(values)
    kinds = np.array(colouring.values)[present].tolist()
    test = association(values[present], kinds, numeric=colouring.numeric)
    if not test:
        return ""
    p = plain_probability(test.p)
    return f"Explains {test.share:.0%} of the variation (p {p}, for this gene alone)."


def _nearest(shown: Shown, row: int, name: str) -> html.Section:
    correlations = _correlations(stored_result(shown.library, shown.id), row)
    ranked = np.argsort(-correlations, kind="stable")
    rows = ranked[ranked != row][:_NEAREST]
    lines = [
        html.A(
            [
                html.B(str(gene.symbol or gene.id)),
                html.Small(str(gene.description or (gene.id if gene.symbol else ""))),
                html.Span(f"{correlations[other]:.2f}".replace("-", "−")),
            ],
            href=urls.gene(shown.id, shown.result.prepared.source_rows[other], shown.view),
            className="relative",
        )
        for other, gene in zip(rows, shown.names.iloc[rows].itertuples(), strict=True)
    ]
    together = selection_of(shown, np.append(rows, row), f"Genes like {name}")
    link = urls.result(shown.id, shown.view | {"select": together})
    caption = parts.caption("Nearest genes", "By Pearson correlation.")
    caption.children.append(html.A("Select them", href=link, className="button"))
    return html.Section(
        [caption, html.Div(lines, className="scrolls")], id="nearest", className="card"
    )


@lru_cache(maxsize=16)
def _correlations(result: Result[Any], row: int) -> Floats:
    return correlations_with(result.dataset.values, row)


def _groups(here: Shown, source_row: int) -> html.Section:
    """This result's groups as they were cut; the others' as they open."""
    lines, meanings = [], {"sets": here.gene_sets, "sheet": here.sheet}
    entries = here.library.catalogue.results(here.result.recipe.dataset)
    for entry in sorted(entries, key=lambda entry: (entry.id != here.id, -entry.created)):
        shown = here if entry.id == here.id else show(here.library, entry.id, meanings)
        is_gene = shown.result.prepared.source_rows == source_row
        for place, group in enumerate(shown.result.groups):
            if is_gene[group.rows].any():
                method = " · ".join(filter(None, (view_of(entry.method).label, entry.summary)))
                (term,) = shown.enrichment.best_terms([group])
                link = urls.result(shown.id, shown.view | {"select": f"group:{place + 1}"})
                name = html.B([group.name, html.I(method)])
                content = [name, html.Span(f"{len(group.rows):,}"), html.Small(term)]
                colour = {"borderLeftColor": group_colour(group, place)}
                lines.append(html.A(content, href=link, className="group", style=colour))
    nothing = parts.notice("In no group yet", "Run a clustering method to see where it falls.")
    listed = html.Div(lines or nothing, className="scrolls")
    caption = parts.caption("Groups that hold it", "In every result of this dataset.")
    return html.Section([caption, listed], id="holders", className="card")
