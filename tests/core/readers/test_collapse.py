import pytest

from genequilt import core

MATRIX = "id\ta\tb\np1\t9.5\t9.25\np2\t4.5\t7.5\np3\t5.5\t6.5\np4\t8.5\t2.5\np5\t3.5\t4.5\n"
PLATFORM = "probe\tsymbol\np1\tA\np2\tA\np3\tB\np4\tA///B\np5\t---\n"


@pytest.mark.parametrize(("rule", "kept"), [("highest", ["p1", "p3"]), ("variable", ["p2", "p3"])])
def test_one_probe_stands_for_each_gene(read, write, rule, kept):
    result = core.prepare(read(MATRIX, platform=write(PLATFORM, "gpl.txt")), collapse=rule)
    assert result.dataset.gene_ids == kept
    assert "3 probes left out" in " ".join(result.notes)


def test_a_symbol_column_or_else_the_ids_name_the_genes(read):
    table = "id\tSymbol\ta\np1\tA\t5.5\np1\tB\t6.5\np2\tB\t7.5\n"
    by_symbol = core.prepare(read(table), collapse="highest").dataset
    by_id = core.prepare(read(table.replace("Symbol", "about")), collapse="highest").dataset
    assert (by_symbol.values.tolist(), by_id.values.tolist()) == ([[5.5], [7.5]], [[6.5], [7.5]])
