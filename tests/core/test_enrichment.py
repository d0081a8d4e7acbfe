import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from genequilt.core.enrichment import Enrichment
from genequilt.core.enrichment.hypergeometric import log_factorials_up_to, log_upper_tails
from genequilt.core.gene_sets import GeneSets
from genequilt.core.groups import GeneGroup, GeneGroups


def gene_sets(sets):
    genes = sorted({gene for members in sets.values() for gene in members})
    return GeneSets(
        title="the sets",
        terms=list(sets),
        names=list(sets),
        genes=genes,
        starts=np.cumsum([0, *map(len, sets.values())]),
        members=np.array([genes.index(gene) for members in sets.values() for gene in members]),
    )


def enriched(ids, sets, *groups):
    enrichment = Enrichment(pd.DataFrame({"id": list(ids)}), gene_sets(sets))
    members = tuple(GeneGroup(f"G{n}", np.array(rows, dtype=int)) for n, rows in enumerate(groups))
    table = enrichment.table(GeneGroups(members, len(ids)), max_p=1)
    return table, enrichment.verdict(table)


@pytest.mark.parametrize("universe", [1, 2, 7, 24])
def test_every_tail_of_a_small_universe_equals_scipys(universe):
    for drawn in range(1, universe + 1):
        pairs = [(k, size) for size in range(1, universe + 1) for k in range(min(size, drawn) + 1)]
        overlaps, sizes = np.array(pairs).T.copy()
        found = log_upper_tails(overlaps, sizes, drawn, log_factorials_up_to(universe))
        expected = stats.hypergeom.sf(overlaps - 1, universe, sizes, drawn)
        np.testing.assert_allclose(np.exp(found), expected, rtol=1e-11)


@pytest.mark.parametrize("overlap", [1, 30, 49, 50, 51, 90, 600, 1000])
def test_tails_equal_exact_integer_sums_even_where_p_underflows(overlap):
    ways = sum(math.comb(1000, k) * math.comb(19000, 1000 - k) for k in range(overlap, 1001))
    expected = math.log(ways) - math.log(math.comb(20000, 1000))
    found = log_upper_tails(
        np.array([overlap]), np.array([1000]), 1000, log_factorials_up_to(20000)
    )
    assert found[0] == pytest.approx(expected, abs=1e-9)


def test_p_values_and_false_discovery_rates_equal_scipys():
    generator = np.random.default_rng(0)
    ids = [f"g{number}" for number in range(300)]
    sets = {
        f"T{size}": generator.choice(ids, size, replace=False).tolist() for size in range(1, 80)
    }
    sets |= {"planted": ids[:25], "everything": ids}
    overlaps = np.array([len(set(members) & set(ids[:30])) for members in sets.values()])
    p = stats.hypergeom.sf(overlaps - 1, 300, [len(members) for members in sets.values()], 30)
    expected = pd.DataFrame({"p": p, "fdr": stats.false_discovery_control(p)}, index=list(sets))
    table, verdict = enriched(ids, sets, range(30))
    assert (table["term"][0], len(table)) == ("planted", np.count_nonzero(overlaps))
    np.testing.assert_allclose(10 ** table["log10_p"], expected["p"][table["term"]], rtol=1e-9)
    np.testing.assert_allclose(table["fdr"], expected["fdr"][table["term"]], rtol=1e-9)
    assert "1 group enriched" in verdict


def test_the_universe_is_the_analysed_genes_with_an_annotation():
    table, _ = enriched("abcdxy", {"T": "abm", "U": "cdn", "absent": "pq"}, [0, 1, 4])
    row = table.iloc[0]
    assert row[["overlap", "group_size", "term_size", "universe"]].tolist() == [2, 2, 2, 4]
    assert (10 ** row["log10_p"], row["fdr"]) == pytest.approx((1 / 6, 2 / 6))
    assert row["genes"] == "a,b"


def test_a_gene_with_several_probes_counts_once():
    sets = {"T": "ab", "U": "cd"}
    pd.testing.assert_frame_equal(
        enriched("aaabccd", sets, [0, 1, 2, 3])[0], enriched("abcd", sets, [0, 1])[0]
    )


def test_no_match_and_no_enrichment_are_different_messages():
    table, verdict = enriched("xyz", {"T": "ab"}, [0, 1])
    assert table.empty
    assert verdict.startswith("No IDs matched")
    assert "Nothing is enriched" in enriched("abx", {"T": "ab"}, [0], [2], [])[1]
