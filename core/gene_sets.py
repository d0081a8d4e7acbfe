"""Named sets of genes, such as GO terms, and which of their genes a dataset has."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from genequilt.core.arrays import Indices
from genequilt.core.wording import listed

GENE_COLUMN = "mapped gene"
"""The annotation in which a platform table names the gene of each probe."""

SYMBOL_COLUMNS = (
    GENE_COLUMN,
    r"(gene|hgnc|mgi)?[ ._]?symbols?",
    r"identifier",
    r"gene([ ._]?name)?",
)

_ROWS_TO_LOOK_AT = 2000


@dataclass(frozen=True, eq=False)
class GeneSets:
    """Set i is `terms[i]`, and holds the `genes` at `members[starts[i]:starts[i + 1]]`.

    `aliases` gives other names for genes, such as yeast symbols for their ORFs.
    """

    title: str
    terms: list[str]
    names: list[str]
    genes: list[str]
    starts: Indices
    members: Indices
    aliases: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def from_pairs(
        cls,
        title: str,
        terms: list[str],
        names: list[str],
        genes: list[str],
        term_positions: Indices,
        gene_positions: Indices,
    ) -> Self:
        """From memberships in any order, which may repeat."""
        pairs = np.sort(term_positions.astype(np.int64) * len(genes) + gene_positions)
        sets, members = np.divmod(pairs[np.diff(pairs, prepend=-1) > 0], len(genes))
        starts = np.searchsorted(sets, np.arange(len(terms) + 1))
        return cls(title, terms, names, genes, starts, members.astype(np.int32))

    def positions(self, names: list[str]) -> Indices:
        """Where each name stands in `genes`, or -1: verbatim first, then ignoring case."""
        known, positions = self._known_names
        sought = pa.array(names, pa.string())
        folded = pc.index_in(pc.utf8_upper(sought), pc.utf8_upper(known))
        found = pc.coalesce(pc.index_in(sought, known), folded).fill_null(-1)
        return np.append(positions, -1)[np.asarray(found, dtype=np.int64)]

    @cached_property
    def _known_names(self) -> tuple[Any, Indices]:
        """Genes and then aliases, with their positions in `genes`."""
        own = {gene: position for position, gene in enumerate(self.genes)}
        named = {alias: own[gene] for alias, gene in self.aliases.items() if gene in own} | own
        positions = np.fromiter(reversed(named.values()), np.int64)
        return pa.array(list(reversed(named)), pa.string()), positions


class Match(NamedTuple):
    """`genes` holds each row's position in the collection, or -1, by its name in `column`."""

    column: str
    genes: Indices
    sentence: str

    @property
    def rate(self) -> float:
        return float(np.mean(self.genes >= 0))

    @property
    def by_chance(self) -> bool:
        """So few names match that the sets are likely another organism's."""
        return self.rate < 0.05


def first_column(genes: pd.DataFrame, patterns: tuple[str, ...]) -> str | None:
    """The column whose title fits the earliest of the patterns."""
    names = (n for p in patterns for n in genes.columns if re.fullmatch(p, n, re.IGNORECASE))
    return next(names, None)


def match_genes(genes: pd.DataFrame, sets: GeneSets) -> Match:
    """Use the column that names the most genes of the collection; the IDs, if it is a tie.

    A platform's mapping goes first, unless the collection has another kind of name.
    """
    some = genes.iloc[:: max(1, len(genes) // _ROWS_TO_LOOK_AT)]
    # Distinct genes are counted, so that a column of one repeated word cannot win.
    found = {name: len(set(sets.positions(some[name].tolist())) - {-1}) for name in some.columns}
    column = max(found, key=lambda name: found[name])
    if 2 * found.get(GENE_COLUMN, 0) > found[column]:
        column = GENE_COLUMN
    names = genes[column].tolist()
    positions = sets.positions(names)
    matched = np.count_nonzero(positions >= 0)
    if not matched:
        sentence = (
            f"No IDs matched {sets.title}: the data has {listed(names, 2)}, and the gene sets"
            f" have {listed(sets.genes, 2)}. Use gene sets with the same kind of ID."
        )
    else:
        by = "IDs" if column == "id" else f'names in "{column}"'
        sentence = (
            f"{matched:,} of {len(genes):,} {by} ({matched / len(genes):.0%}) matched {sets.title}."
        )
    return Match(column, positions, sentence)
