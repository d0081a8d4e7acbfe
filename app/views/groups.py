"""A result's groups at a glance, or those of them that are enriched in some process."""

from typing import Any

from dash import html

from genequilt.app.browser import Markup
from genequilt.app.figures.heatmap import group_colour
from genequilt.app.figures.terms import probability
from genequilt.app.shown import Shown
from genequilt.app.views import parts, saved_sets
from genequilt.app.views.terms import sought_terms
from genequilt.core.gene_names import short_names
from genequilt.core.wording import counted, quoted

_MOST_GROUPS = 200
_LINES_TO_SHARE = 16
_MOST_TERMS_EACH = 6


def overview(shown: Shown, process: str) -> list[Any]:
    count, searchable = len(shown.result.groups), bool(shown.enrichment.universe_size)
    if searchable and process.strip():
        found = _enriched_in(shown, process)
        advice = f"No significant term has {quoted(process)} in its name. Try another word."
        title, rows = f"{len(found):,} of {count:,}", found or [parts.notice("No group", advice)]
    else:
        rows = [_row(shown, n, _meaning(shown, n)) for n in range(min(count, _MOST_GROUPS))]
        title, rows = counted(count, "group"), [saved_sets.listing(shown), Markup(*rows)]
        if count > _MOST_GROUPS:
            more = f"{count - _MOST_GROUPS:,} more are under Export."
            rows.append(html.P(more, className="hint"))
    head = html.Header(html.H2(title), className="searchable" if searchable else "")
    return [head, html.Div(rows, className="scrolls")]


def _meaning(shown: Shown, place: int) -> list[html.Small]:
    """Where groups are few, each has room for several terms."""
    groups, enrichment = shown.result.groups, shown.enrichment
    if not shown.best_terms[place]:
        if enrichment.match.by_chance:  # "Nothing enriched" would say nothing of the biology
            return [html.Small(", ".join(short_names(shown.names.iloc[groups[place].rows[:6]])))]
        return [html.Small("Nothing enriched", className="faint")]
    room = min(_LINES_TO_SHARE // len(groups), _MOST_TERMS_EACH)
    if room < 2:
        return [html.Small(shown.best_terms[place])]
    tested = enrichment.test(groups[place].rows)
    leading = tested.terms[list(enrichment.folded(tested))[:room]]
    return [html.Small(enrichment.sets.names[term]) for term in leading]


def _enriched_in(shown: Shown, process: str) -> list[Any]:
    """Each group with its best term of that name, the most significant first."""
    enrichment = shown.enrichment
    tests = [enrichment.test(group.rows) for group in shown.result.groups]
    found = [
        (tests[place].log10_fdr[best], place, tests[place].terms[best])
        for place, sought in enumerate(sought_terms(enrichment.sets, tests, process))
        for best in sought[:1]
    ]
    return [
        _row(shown, place, [html.Small(f"FDR {probability(fdr)} · {enrichment.sets.names[term]}")])
        for fdr, place, term in sorted(found)[:_MOST_GROUPS]
    ]


def _row(shown: Shown, place: int, meaning: list[html.Small]) -> Any:
    group = shown.result.groups[place]
    content = [html.B(group.name), html.Span(f"{len(group.rows):,}"), *meaning]
    row = parts.button(content, "group", select=f"group:{place + 1}")
    row.style = {"borderLeftColor": group_colour(group, place)}
    return row
