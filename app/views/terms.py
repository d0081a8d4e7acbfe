"""The enriched terms of one group of genes."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from dash import html

from genequilt.app import urls
from genequilt.app.browser import Markup
from genequilt.app.figures.terms import probability
from genequilt.app.selection import overlap_of
from genequilt.app.shown import Shown
from genequilt.app.views import parts
from genequilt.core.arrays import Indices
from genequilt.core.enrichment import SIGNIFICANT_FDR, Enrichment, TestedTerms
from genequilt.core.gene_sets import GeneSets
from genequilt.core.groups import GeneGroup
from genequilt.core.wording import counted

_MOST_TERMS = 20
_MOST_SOUGHT = 3


def sought_terms(sets: GeneSets, tests: Sequence[TestedTerms], text: str) -> list[Indices]:
    """For each test, the places of the significant terms whose name or ID holds the text's words.

    Last words are dropped until something is found, so "heat shock" finds "response to heat".
    """
    words = re.findall(r"[\w:]+", text.casefold())
    terms = [tested.terms[: tested.significant].tolist() for tested in tests]
    names = [[f"{sets.terms[t]} {sets.names[t]}".casefold() for t in own] for own in terms]
    while words:
        found = [np.flatnonzero([all(w in name for w in words) for name in own]) for own in names]
        if any(map(len, found)):
            return found
        words.pop()
    return [np.empty(0, dtype=np.int64)] * len(tests)


def term_list(shown: Shown, group: GeneGroup, view: dict[str, Any], process: str) -> list[Any]:
    """Terms that are named like `process` come first."""
    enrichment = shown.enrichment
    if not enrichment.universe_size:
        return [
            parts.notice(
                "No IDs matched",
                "Choose other gene sets below, or add a GMT file with this data's kind of ID.",
            )
        ]
    tested = enrichment.test(group.rows)
    if not len(tested.genes):
        return [
            parts.notice("None is annotated", "None of these genes is in any of the gene sets.")
        ]
    address = urls.result_data(shown.id, "selection/enrichment.tsv", view)
    download = html.A("Download", href=address, download="enrichment.tsv", className="button")
    if not tested.significant:
        text = (
            f"No term reaches a false discovery rate of {SIGNIFICANT_FDR:.0%} among the"
            f" {counted(len(tested.genes), 'annotated gene')} here. The download has every p-value."
        )
        return [parts.notice("Nothing enriched", text, download)]

    families = dict(list(enrichment.folded(tested).items())[:_MOST_TERMS])
    (sought,) = sought_terms(enrichment.sets, [tested], process)
    families = {int(place): [] for place in sought[:_MOST_SOUGHT]} | families
    overlapping = enrichment.overlapping_genes(tested, max(families) + 1)
    names = shown.names.iloc[group.rows]
    symbols = dict(zip(names["id"].tolist(), names["symbol"].tolist(), strict=True))
    rows = [
        _term_row(
            enrichment,
            tested,
            place,
            alike,
            [symbols.get(gene) or gene for gene in overlapping[place]],
            view["select"],
        )
        for place, alike in families.items()
    ]
    tally = (
        f"{counted(tested.significant, 'term')} enriched; {len(tested.genes):,} of"
        f" {enrichment.universe_size:,} annotated genes"
    )
    actions = html.Div([html.Span(tally, className="hint"), download], className="actions")
    return [Markup(html.Div(rows, className="scrolls"), actions)]


def _term_row(
    enrichment: Enrichment,
    tested: TestedTerms,
    place: int,
    alike: list[int],
    genes: list[str],
    selection: str,
) -> html.Details:
    term, log_p, sets = tested.terms[place], tested.log10_p[place], enrichment.sets
    figures = (
        f"{len(genes):,} of its {enrichment.term_sizes[term]:,} genes · p {probability(log_p)}"
        f" · FDR {probability(tested.log10_fdr[place])}"
    )
    bar = {"backgroundSize": f"{log_p / tested.log10_p[0]:.0%} 2px"}
    lines = [f"{sets.terms[term]}: {', '.join(genes)}"]
    if alike:
        lines.append(
            "Much the same genes: " + "; ".join(sets.names[t] for t in tested.terms[alike])
        )
    more = html.I(f"+{len(alike)} alike") if alike else None
    summary = html.Summary([html.B([sets.names[term], more]), html.Small(figures)], style=bar)
    narrow = parts.button("Select these genes", select=overlap_of(sets.terms[term], selection))
    return html.Details([summary, narrow, html.P("\n".join(lines))], className="term")
