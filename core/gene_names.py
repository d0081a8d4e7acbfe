"""Symbols and descriptions to show beside gene IDs."""

import re

import pandas as pd

from genequilt.core.examples import yeast_genes
from genequilt.core.gene_sets import GENE_COLUMN

_SYMBOL_COLUMNS = (
    GENE_COLUMN,
    r"(gene|hgnc)?[ ._]?symbols?",
    r"identifier",
    r"gene([ ._]?name)?",
    r"name",
)
_DESCRIPTION_COLUMNS = (r"(gene[ ._]?)?(descrip(tion)?|title)", r"product|function")


def gene_names(genes: pd.DataFrame) -> pd.DataFrame:
    """`id`, `symbol` and `description` from the dataset's own columns or, for yeast ORFs, SGD's."""
    yeast = yeast_genes().reindex(genes["id"]).fillna("").reset_index(drop=True)

    def column(patterns: tuple[str, ...], otherwise: str) -> "pd.Series[str]":
        names = (n for p in patterns for n in genes.columns if re.fullmatch(p, n, re.IGNORECASE))
        name = next(names, None)
        return yeast[otherwise] if name is None else genes[name]

    return genes[["id"]].assign(
        symbol=column(_SYMBOL_COLUMNS, "symbol"),
        description=column(_DESCRIPTION_COLUMNS, "product"),
    )
