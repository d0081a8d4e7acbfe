"""A stored result as one link shows it: with a grouping, a sample sheet and gene sets."""

import threading
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any

import pandas as pd

from genequilt.app.library import Library
from genequilt.core.enrichment import Enrichment
from genequilt.core.gene_names import gene_names
from genequilt.core.groups import Grouping
from genequilt.core.result import Result


@dataclass(frozen=True, eq=False)
class Shown:
    library: Library
    id: str
    result: Result[Any]
    sheet: str
    gene_sets: str
    _testing: threading.Lock = field(default_factory=threading.Lock, init=False)

    @property
    def view(self) -> dict[str, Any]:
        """The part of a link that decides the groups and what they mean."""
        return {**self.result.grouping.model_dump(), "sets": self.gene_sets, "sheet": self.sheet}

    @property
    def names(self) -> pd.DataFrame:
        return _names(self.library, self.id)

    @property
    def enrichment(self) -> Enrichment:
        return _enrichment(self.library, self.id, self.gene_sets)

    @property
    def best_terms(self) -> list[str]:
        with self._testing:  # the callbacks of a new page all ask at once
            return self._best_terms

    @cached_property
    def _best_terms(self) -> list[str]:
        return self.enrichment.best_terms(self.result.groups)


def show(library: Library, result_id: str, view: Mapping[str, Any]) -> Shown:
    """What `view` leaves out is the method's default, or the dataset's current choice."""
    result = stored_result(library, result_id)
    sheet, sets = view.get("sheet"), view.get("sets")
    if not (sheet and sets):
        entry = library.catalogue.dataset(result.recipe.dataset)
        sheet, sets = sheet or entry.sheet, sets or entry.gene_sets
    return _shown(library, result_id, result.fit.grouping.own(view), str(sheet), str(sets))


@lru_cache(maxsize=32)
def stored_result(library: Library, result_id: str) -> Result[Any]:
    return library.store.load_result(result_id)


@lru_cache(maxsize=64)
def _shown(library: Library, result_id: str, grouping: Grouping, sheet: str, sets: str) -> Shown:
    result = stored_result(library, result_id)
    dataset = library.store.with_sheet(result.dataset, sheet, result.prepared.source_columns)
    annotated = replace(
        result, prepared=replace(result.prepared, dataset=dataset), grouping=grouping
    )
    return Shown(library, result_id, annotated, sheet, sets)


@lru_cache(maxsize=32)
def _names(library: Library, result_id: str) -> pd.DataFrame:
    return gene_names(stored_result(library, result_id).dataset.genes)


@lru_cache(maxsize=32)
def _enrichment(library: Library, result_id: str, sets: str) -> Enrichment:
    genes = stored_result(library, result_id).dataset.genes
    return Enrichment(genes, library.store.load_gene_sets(sets))
