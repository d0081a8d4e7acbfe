"""Which gene sets a group holds more of than chance would give."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from genequilt.core.arrays import Floats, Indices, Mask
from genequilt.core.enrichment.hypergeometric import (
    log_factorials_up_to,
    log_false_discovery_rates,
    log_upper_tails,
)
from genequilt.core.gene_sets import GeneSets, match_genes
from genequilt.core.groups import GeneGroup, GeneGroups
from genequilt.core.wording import counted

SIGNIFICANT_FDR = 0.05
_SAME_MEANING = 0.5
_MOST_TO_FOLD = 200

_COLUMNS = "group term name overlap group_size term_size universe log10_p fdr genes"


class TestedTerms(NamedTuple):
    """The terms that overlap one group, most significant first. `genes` index the universe."""

    genes: Indices
    terms: Indices
    overlaps: Indices
    log10_p: Floats
    log10_fdr: Floats

    @property
    def significant(self) -> int:
        return int(np.count_nonzero(self.log10_fdr <= np.log10(SIGNIFICANT_FDR)))


class Enrichment:
    """Tests groups of rows against a collection of gene sets.

    The universe is the analysed genes that are in at least one set. A gene counts once, however
    many rows it has. The false discovery rate is over all sets with a gene in the universe.
    """

    def __init__(self, genes: pd.DataFrame, sets: GeneSets) -> None:
        self.sets, self._genes = sets, genes
        self.match = match_genes(genes, sets)
        matched = np.flatnonzero(self.match.genes >= 0)
        universe, first, inverse = np.unique(
            self.match.genes[matched], return_index=True, return_inverse=True
        )
        self.universe_size = len(universe)
        self._gene_of_row = np.full(len(genes), -1)
        self._gene_of_row[matched] = inverse
        self._names = genes[self.match.column].to_numpy(dtype=object)[matched[first]]
        self._terms_of_gene = _memberships(sets)[universe]
        self.term_sizes = np.bincount(self._terms_of_gene.indices, minlength=len(sets.terms))
        self._tests = int(np.count_nonzero(self.term_sizes))
        self._log_factorials = log_factorials_up_to(self.universe_size)

    def against(self, sets: GeneSets) -> Enrichment:
        return Enrichment(self._genes, sets)

    def test(self, rows: Indices) -> TestedTerms:
        genes = pd.unique(self._gene_of_row[rows])
        genes = genes[genes >= 0]
        overlaps = np.bincount(self._terms_of_gene[genes].indices)
        terms = np.flatnonzero(overlaps)
        log_p = log_upper_tails(
            overlaps[terms], self.term_sizes[terms], len(genes), self._log_factorials
        )
        order = np.argsort(log_p, kind="stable")
        log_fdr = log_false_discovery_rates(log_p[order], self._tests)
        terms = terms[order]
        return TestedTerms(
            genes, terms, overlaps[terms], log_p[order] / np.log(10), log_fdr / np.log(10)
        )

    def best_terms(self, groups: Iterable[GeneGroup]) -> list[str]:
        """The name of each group's most enriched term, or "" if none is significant."""
        tests = (self.test(group.rows) for group in groups)
        return [self.sets.names[test.terms[0]] if test.significant else "" for test in tests]

    def in_term(self, rows: Indices, term: int) -> Mask:
        members = self.sets.members[self.sets.starts[term] : self.sets.starts[term + 1]]
        return np.isin(self.match.genes[rows], members)

    def overlapping_genes(self, tested: TestedTerms, count: int) -> list[list[str]]:
        """For the first `count` terms, the group's genes in each, as the dataset names them."""
        members = self._terms_of_gene[tested.genes].tocsc()[:, tested.terms[:count]]
        names = self._names[tested.genes[members.indices]].tolist()
        return [names[start:end] for start, end in pairwise(members.indptr.tolist())]

    def folded(self, tested: TestedTerms) -> dict[int, list[int]]:
        """Of the best significant terms, each leading one with the later ones that say the same.

        Two terms say the same if they share most of their genes in the group (Jaccard index).
        """
        count = min(tested.significant, _MOST_TO_FOLD)
        members = self._terms_of_gene[tested.genes].tocsc()[:, tested.terms[:count]]
        present = members.toarray().astype(np.float32)
        shared = present.T @ present
        alike = shared >= _SAME_MEANING * (shared.diagonal()[:, None] + shared.diagonal() - shared)
        families: dict[int, list[int]] = {}
        for place in range(count):
            leader = next((earlier for earlier in families if alike[earlier, place]), None)
            if leader is None:
                families[place] = []
            else:
                families[leader].append(place)
        return families

    def table(self, groups: GeneGroups, max_p: float) -> pd.DataFrame:
        """A row for each group and overlapping term with a p-value of at most `max_p`."""
        parts = []
        for group in groups:
            tested = self.test(group.rows)
            count = int(np.count_nonzero(tested.log10_p <= np.log10(max_p)))
            terms = tested.terms[:count]
            columns = (
                group.name,
                [self.sets.terms[term] for term in terms],
                [self.sets.names[term] for term in terms],
                tested.overlaps[:count],
                len(tested.genes),
                self.term_sizes[terms],
                self.universe_size,
                tested.log10_p[:count],
                10 ** tested.log10_fdr[:count],
                [",".join(genes) for genes in self.overlapping_genes(tested, count)],
            )
            parts.append(pd.DataFrame(dict(zip(_COLUMNS.split(), columns, strict=True))))
        found = [part for part in parts if len(part)]
        return pd.concat(found, ignore_index=True) if found else parts[0]

    def verdict(self, table: pd.DataFrame) -> str:
        """How the IDs matched and, if they did, how many groups of `table` are enriched."""
        if not self.universe_size:
            return self.match.sentence
        enriched = table["group"][table["fdr"] <= SIGNIFICANT_FDR].nunique()
        found = f"{counted(enriched, 'group')} enriched" if enriched else "Nothing is enriched"
        return f"{self.match.sentence} {found} at a false discovery rate of {SIGNIFICANT_FDR:.0%}."

    def sentence(self) -> str:
        return (
            f"Groups were tested for enrichment in {self.sets.title} by the hypergeometric upper"
            f" tail, against the {self.universe_size:,} analysed genes with an annotation, and"
            " p-values were adjusted within each group by the Benjamini-Hochberg method."
        )


@lru_cache(maxsize=4)
def _memberships(sets: GeneSets) -> Any:
    """Genes x terms."""
    ones, shape = np.ones(len(sets.members), dtype=np.int8), (len(sets.genes), len(sets.terms))
    return sparse.csc_array((ones, sets.members, sets.starts), shape).tocsr()
