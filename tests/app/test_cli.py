import json
import socket
import subprocess
import sys
from urllib.parse import parse_qsl, urlsplit

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy.cluster.hierarchy import linkage
from scipy.stats import hypergeom

from genequilt import core
from genequilt.app.cli import main
from genequilt.app.library import Library
from genequilt.app.shown import show
from tests.planted import planted_frame, write_study

OWN_FILES = {
    "hierarchical": {"linkage.tsv", "tree.nwk"},
    "kmeans": set(),
    "som": {"codebook.tsv"},
    "pca": {"weights.tsv"},
    "ica": {"weights.tsv", "activity.tsv"},
}
SHARED_FILES = {
    "result.json",
    "methods.md",
    "genes.tsv",
    "samples.tsv",
    "groups.gmt",
    "enrichment.tsv",
}


def genequilt(*arguments, succeeds=True):
    outcome = CliRunner().invoke(
        main, [str(argument) for argument in arguments], catch_exceptions=False
    )
    assert (outcome.exit_code == 0) == succeeds, outcome.output
    return outcome


def table(path, **options):
    return pd.read_csv(path, sep="\t", **options)


def gene_lists(folder):
    lines = (line.split("\t") for line in (folder / "groups.gmt").read_text().splitlines())
    return {name: genes for name, _, *genes in lines}


@pytest.fixture
def study(tmp_path):
    return write_study(tmp_path)


@pytest.mark.parametrize("method", OWN_FILES)
def test_command_files_link_function_and_recipe_all_agree(method, study, tmp_path):
    matrix, sheet, sets = study
    out, library = tmp_path / "out", tmp_path / "library"
    name, value = ("tail_percent", 25) if method in ("pca", "ica") else ("groups", 4)
    flags = [
        f"--{name.replace('_', '-')}",
        value,
        "--samples",
        sheet,
        "--gene-sets",
        sets,
        "--seed",
        3,
    ]
    link = urlsplit(
        genequilt(method, matrix, *flags, "--out", out, "--data-dir", library).stdout.splitlines()[
            -1
        ]
    )

    assert {path.name for path in out.iterdir()} >= SHARED_FILES | OWN_FILES[method]
    assert list(table(out / "samples.tsv")) == ["id", "stress"]
    assert getattr(core, method)(
        planted_frame(), seed=3, **{name: value}
    ).gene_lists() == gene_lists(out)
    shown = show(
        Library.open(library), link.path.removeprefix("/result/"), dict(parse_qsl(link.query))
    )
    assert shown.result.gene_lists() == gene_lists(out)
    assert any(term.endswith("response") for term in shown.best_terms)

    genequilt("run", out / "recipe.json", "--out", tmp_path / "again")
    for path in out.iterdir():
        assert path.read_bytes() == (tmp_path / "again" / path.name).read_bytes(), path.name


@pytest.mark.parametrize("command", main.list_commands(None))
def test_no_two_settings_share_a_flag(command):
    names = [parameter.name for parameter in main.get_command(None, command).params]
    assert len(names) == len(set(names))


def test_written_tree_and_p_values_equal_scipys(study, tmp_path):
    matrix, _, sets = study
    genequilt(
        "hierarchical",
        matrix,
        "--leaf-order",
        "none",
        "--groups",
        6,
        "--gene-sets",
        sets,
        "--out",
        tmp_path / "out",
    )
    expected = linkage(planted_frame(), "average", "correlation")
    np.testing.assert_allclose(table(tmp_path / "out/linkage.tsv"), expected, atol=1e-12)
    rows = table(tmp_path / "out/enrichment.tsv")
    assert (
        " ".join(rows) == "group term name overlap group_size term_size universe log10_p fdr genes"
    )
    tails = hypergeom.logsf(rows.overlap - 1, rows.universe, rows.term_size, rows.group_size)
    np.testing.assert_allclose(rows.log10_p, tails / np.log(10), rtol=1e-9)
    assert rows.term.nunique() == 4


@pytest.mark.parametrize("name", ["spellman1998", "gasch2000"])
@pytest.mark.parametrize("method", OWN_FILES)
def test_real_data_gives_explained_groups_and_a_link(name, method, public_data, tmp_path):
    matrix = public_data / "matrices" / f"{name}.tsv.gz"
    outcome = genequilt(
        method,
        matrix,
        "--gene-sets",
        "yeast-go",
        "--out",
        tmp_path / "out",
        "--data-dir",
        tmp_path / "library",
    )
    assert outcome.stdout.splitlines()[-1].startswith("/result/")
    assert "over 20% missing left out" in outcome.stderr
    rows = table(tmp_path / "out/enrichment.tsv")
    assert rows.log10_p[rows.term == "GO:0042254"].min() < -20


def test_read_changes_nothing(tmp_path):
    frame = planted_frame() / 3
    frame.iloc[0, :9] = np.nan
    frame.to_csv(tmp_path / "gaps.csv")
    genequilt("read", tmp_path / "gaps.csv", "--out", tmp_path / "out")
    pd.testing.assert_frame_equal(
        table(tmp_path / "out/matrix.tsv", index_col=0), frame, check_exact=True
    )
    assert (tmp_path / "out/matrix.tsv").read_text().splitlines()[1].count("\t\t") >= 4


def test_constant_genes_are_set_aside_with_a_count(tmp_path):
    frame = planted_frame()
    frame.iloc[:3] = 0.5
    frame.to_csv(tmp_path / "flat.csv")
    outcome = genequilt("hierarchical", tmp_path / "flat.csv", "--out", tmp_path / "out")
    assert "3 genes set aside" in outcome.stderr
    assert table(tmp_path / "out/genes.tsv").id.tolist() == frame.index[3:].tolist()
    assert len(table(tmp_path / "out/linkage.tsv")) == len(frame) - 4


def test_formulas_in_names_do_not_reach_a_spreadsheet(tmp_path):
    names = {"heat00": "=1+1", "heat01": "@SUM(A1)", "heat02": "-2+3+cmd|x", "heat03": "-"}
    planted_frame().rename(index=names, columns={"heat_0": "=A1", "heat_1": "+heat"}).to_csv(
        tmp_path / "m.csv"
    )
    genequilt("prepare", tmp_path / "m.csv", "--out", tmp_path / "out")
    written = table(tmp_path / "out/matrix.tsv", index_col=0)
    assert {"'=1+1", "'@SUM(A1)", "'-2+3+cmd|x", "-"} <= set(written.index)
    assert {"'=A1", "+heat"} <= set(written)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["kmeans", "absent.tsv"], "absent.tsv"),
        (["kmeans", "study.tsv", "--groups", "0"], "Clusters cannot be 0"),
        (["kmeans", "study.tsv", "--groups", "500"], "160 genes cannot make 500 clusters"),
        (["pca", "study.tsv", "--leave-out", "nobody"], 'No sample is called "nobody"'),
        (["pca", "study.tsv", "--gene-sets", "mouse-go"], "yeast-go, human-go"),
        (["pca", "sheet.csv"], "no column of numbers"),
        (["run", "study.tsv"], "is not a recipe"),
    ],
)
def test_bad_input_gets_one_line_and_saves_nothing(
    arguments, message, study, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    outcome = genequilt(*arguments, "--out", "out", "--data-dir", "library", succeeds=False)
    assert message in outcome.stderr
    assert len(outcome.stderr.splitlines()) == 1
    assert not (tmp_path / "out").exists()
    assert not list(tmp_path.glob("library/datasets/*"))


def test_output_never_replaces_an_input(study, tmp_path):
    sheet = study[1].rename(tmp_path / "samples.tsv")
    before = sheet.read_bytes()
    outcome = genequilt("pca", study[0], "--samples", sheet, "--out", tmp_path, succeeds=False)
    assert "would replace your samples.tsv" in outcome.stderr
    assert sheet.read_bytes() == before


def test_new_groups_are_not_left_beside_an_old_enrichment(study, tmp_path):
    genequilt("kmeans", study[0], "--gene-sets", study[2], "--out", tmp_path / "out")
    genequilt("kmeans", study[0], "--groups", 3, "--out", tmp_path / "out")
    assert not (tmp_path / "out/enrichment.tsv").exists()


def test_a_recipe_without_files_runs_on_the_library(study, tmp_path):
    genequilt("pca", study[0], "--out", tmp_path / "out", "--data-dir", tmp_path / "library")
    dataset = json.loads((tmp_path / "out/recipe.json").read_text())["dataset"]
    recipe = {"dataset": dataset, "method": "kmeans", "parameters": {"groups": 4}}
    (tmp_path / "recipe.json").write_text(json.dumps(recipe))
    genequilt(
        "run", tmp_path / "recipe.json", "--data-dir", tmp_path / "library", "--out", tmp_path / "k"
    )
    assert [len(genes) for genes in gene_lists(tmp_path / "k").values()] == [40] * 4


def test_serve_refuses_the_network_and_explains_a_taken_port(tmp_path):
    where = ["--no-browser", "--data-dir", tmp_path]
    assert "no logins" in genequilt("serve", "--host", "0.0.0.0", *where, succeeds=False).stderr
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert (
            "--port"
            in genequilt("serve", "--port", taken.getsockname()[1], *where, succeeds=False).stderr
        )


def test_help_loads_no_numerical_library():
    script = (
        "import sys; from genequilt.app.cli import main;"
        " main(['--help'], standalone_mode=False); print('numpy' in sys.modules)"
    )
    printed = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout
    assert "hierarchical" in printed
    assert printed.splitlines()[-1] == "False"
