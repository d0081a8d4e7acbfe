"""A platform table: a row for each probe, saying which gene it measures."""

import re
from dataclasses import replace

import pandas as pd

from genequilt.core.dataset import Dataset
from genequilt.core.errors import InputError
from genequilt.core.gene_sets import GENE_COLUMN, SYMBOL_COLUMNS, first_column
from genequilt.core.readers.columns import annotated
from genequilt.core.readers.delimited import Table
from genequilt.core.readers.layout import find_table, table_at
from genequilt.core.readers.options import Dialogue
from genequilt.core.readers.soft import entities
from genequilt.core.readers.text import Text
from genequilt.core.wording import counted, listed, quoted

SIGNATURE = re.compile(r"^\^(PLATFORM|Annotation)\b", re.MULTILINE)

_LIKELY_COLUMNS = (
    *SYMBOL_COLUMNS,
    "gene_assignment|ilmn_gene",
    "(platform_)?orf|name",
    ".*entrez.*",
)
_NO_GENE = ("---", "NA", "N/A", "#N/A", "-", "null", "NULL")


def with_platform(dataset: Dataset, text: Text, dialogue: Dialogue) -> Dataset:
    """Annotate the genes from a GEO platform (GPL) or annotation file, or from a plain table."""
    if not SIGNATURE.search(text.content, 0, 100_000):
        return with_platform_table(dataset, find_table(text, matrix=False), dialogue)
    for entity in entities(text):
        if entity.kind in ("platform", "annotation") and entity.table:
            return with_platform_table(dataset, table_at(text, entity.table, ragged=True), dialogue)
    raise InputError(f"{text.name} has no table of probes. Download the platform's full table.")


def with_platform_table(dataset: Dataset, table: Table, dialogue: Dialogue) -> Dataset:
    """Add the table's columns to the genes, and the chosen one again as their `GENE_COLUMN`."""
    columns, wanted = table.texts(), set(dataset.gene_ids) - {""}
    key = max(range(len(columns)), key=lambda column: len(wanted.intersection(columns[column])))
    if wanted.isdisjoint(columns[key]):
        raise InputError(
            f"No probe of the matrix is named in {table.name}. The matrix has"
            f" {listed(dataset.gene_ids, 3)}; the table has {listed(columns[0], 3)}."
            " Use the table of this array's platform."
        )
    rows: dict[str, list[int]] = {}
    for row, probe in enumerate(columns[key]):
        rows.setdefault(probe, []).append(row)
    found = [rows.get(probe, ()) if probe else () for probe in dataset.gene_ids]
    added = annotated(
        dataset.genes[["id"]],
        (
            (table.title(column), [_joined([cells[row] for row in own]) for own in found])
            for column, cells in enumerate(columns)
            if column != key
        ),
    ).drop(columns="id")
    note = f"{sum(map(bool, found)):,} of {counted(len(found), 'probe')} found in {table.name}"
    own = dataset.genes.iloc[:, 1:]
    named = [(str(title), cells.tolist()) for part in (own, added) for title, cells in part.items()]
    if chosen := _gene_column(added, table.name, dialogue):
        genes = list(map(_gene, added[chosen].tolist()))
        named.insert(0, (GENE_COLUMN, genes))
        note += f"; {sum(map(bool, genes)):,} have a gene in {quoted(chosen)}"
    genes_table = annotated(dataset.genes[["id"]], named)
    return replace(dataset, genes=genes_table, notes=(*dataset.notes, f"{note}."))


def _joined(cells: list[str]) -> str:
    """A probe on several rows has several genes, which are written as GEO writes them."""
    return cells[0] if len(cells) == 1 else " /// ".join(dict.fromkeys(filter(None, cells)))


def _gene_column(columns: pd.DataFrame, source: str, dialogue: Dialogue) -> str:
    titles = list(columns.columns)
    likely = first_column(columns, _LIKELY_COLUMNS)
    dialogue.offer("gene_column", titles)
    if not (likely or len(titles) == 1 or dialogue.options.gene_column):
        return ""
    return dialogue.choose("gene_column", titles, source, [likely] if likely else [])


def _gene(cell: str) -> str:
    """Affymetrix assigns "accession // symbol // title", once for each transcript."""
    entries = (entry.split(" // ") for entry in cell.split("///"))
    names = (fields[min(1, len(fields) - 1)].strip() for fields in entries)
    return " /// ".join(dict.fromkeys(name for name in names if name and name not in _NO_GENE))
