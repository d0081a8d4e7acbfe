"""The genes that a link selects. A selection is a short text, such as "group:3"."""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd

from genequilt.app.shown import Shown
from genequilt.core.gene_names import gene_names
from genequilt.core.groups import GeneGroup
from genequilt.core.wording import counted, listed, quoted


def selected_genes(shown: Shown, selection: str | None) -> GeneGroup | None:
    """None if the text selects nothing here, as when a coarser cut has removed its group."""
    kind, _, argument = (selection or "").partition(":")
    try:
        return _KINDS[kind](shown, argument)
    except (LookupError, ValueError, AttributeError):
        return None


def search_misses(shown: Shown, selection: str) -> list[str]:
    """Sentences on the names in a search that are not among the analysed genes."""
    kind, _, text = selection.partition(":")
    if kind != "search":
        return []
    missed = _absent(_words(text), shown.names)
    if len(missed) == len(_words(text)) and len(_search(shown, text).rows):
        return []  # it matched as part of a name or description
    source = shown.library.store.load_dataset(shown.result.recipe.dataset)
    unknown = _absent(missed, gene_names(source.genes))
    lists = {
        "Left out in preparation": [w for w in missed if w not in unknown],
        "Not found": unknown,
    }
    return [f"{why}: {listed(words, 20)}." for why, words in lists.items() if words]


def _words(text: str) -> list[str]:
    return list(dict.fromkeys(word for word in re.split(r"[\s,;]+", text.upper()) if word))


def _absent(words: list[str], names: pd.DataFrame) -> list[str]:
    known = {*names["id"].str.upper(), *names["symbol"].str.upper()}
    return [word for word in words if word not in known]


def _group(shown: Shown, number: str) -> GeneGroup:
    return shown.result.groups[range(len(shown.result.groups)).index(int(number) - 1)]


def _heatmap_rows(shown: Shown, span: str) -> GeneGroup:
    first, last = map(int, span.split("-"))
    rows = shown.result.fit.gene_order()[max(first - 1, 0) : last]
    name = shown.names["id"][rows[0]] if len(rows) == 1 else f"Rows {first:,} to {last:,}"
    return GeneGroup(name, rows)


def _map_cells(shown: Shown, numbers: str) -> GeneGroup:
    fit, cells = shown.result.fit, [int(number) for number in numbers.split(",")]
    row, column = divmod(cells[0], fit.grid.columns)
    name = f"Row {row + 1}, column {column + 1}" if len(cells) == 1 else counted(len(cells), "cell")
    return GeneGroup(name, np.flatnonzero(np.isin(fit.cells, cells)))


def _search(shown: Shown, text: str) -> GeneGroup:
    """Whole IDs or symbols, one or many; failing that, any name or description with the text."""
    names = shown.names.apply(lambda column: column.str.upper())
    found = names[["id", "symbol"]].isin(_words(text)).any(axis=1)
    if not found.any():
        found = names.apply(lambda column: column.str.contains(text.upper(), regex=False)).any(
            axis=1
        )
    return GeneGroup(f"Search for {quoted(text)}", np.flatnonzero(found))


_KINDS: dict[str, Callable[[Shown, str], GeneGroup]] = {
    "group": _group,
    "rows": _heatmap_rows,
    "cells": _map_cells,
    "search": _search,
}
