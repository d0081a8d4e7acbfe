import shlex

import pytest
from click.testing import CliRunner

from genequilt import core
from genequilt.app.cli import main
from tests import geo_stand_in


@pytest.fixture
def geo(tmp_path, monkeypatch):
    with geo_stand_in.serving(tmp_path / "geo") as server:
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("GENEQUILT_GEO_MIRROR", server.address)
        yield server


@pytest.fixture
def fetch(geo, tmp_path):
    return lambda name, **options: core.fetch(
        name, tmp_path / "saved", mirror=geo.address, **options
    )


def test_a_series_comes_with_its_symbols_and_is_saved(fetch, geo):
    for _ in range(2):
        dataset = fetch(" gse12345 ")
        assert dataset.genes["mapped gene"].tolist() == ["TP53", "MYC"]
        assert dataset.values.tolist() == [[1.5, 2.5], [3.5, 4.5]]
    assert sum(path.endswith(".gz") for path in geo.asked) == 2


def test_a_dataset(fetch):
    assert fetch("GDS9").genes["Gene symbol"].tolist() == ["TP53", "MYC"]


def test_platforms_are_offered_and_may_lack_symbols(fetch):
    with pytest.raises(core.InputError, match='"GPL1234", "GPL5"'):
        fetch("GSE7")
    assert "gene symbols of GPL5 could not" in fetch("GSE7", geo_platform="GPL5").notes[-1]


@pytest.mark.parametrize("typed", ["", "GSE", "GSM1", "GSE01", "GSE1/../GSE2", "GSE1?x", "GSE٣"])
def test_only_an_accession_is_asked_for(fetch, geo, typed):
    with pytest.raises(core.InputError, match="not a GEO series"):
        fetch(typed)
    assert not geo.asked


def test_an_unknown_accession(fetch):
    with pytest.raises(core.InputError, match="no matrix for GSE8"):
        fetch("GSE8")


@pytest.mark.parametrize("name", ["GDS1", "GDS2", "GDS3"])
def test_a_failure_names_the_file_and_leaves_nothing(fetch, geo, tmp_path, name):
    with pytest.raises(core.InputError, match=f"{name}_full.soft.gz by hand"):
        fetch(name)
    assert len(geo.asked) == 1
    assert not list((tmp_path / "saved").iterdir())


def test_downloads_can_be_turned_off(geo, monkeypatch):
    monkeypatch.setenv("GENEQUILT_GEO_MIRROR", "off")
    assert "turned off" in CliRunner().invoke(main, ["fetch", "GSE12345"]).output


def test_the_command_prints_how_to_read_what_it_saved(geo, tmp_path):
    fetched = CliRunner().invoke(main, ["fetch", "GSE12345", "--out", str(tmp_path / "a b")])
    CliRunner().invoke(main, [*shlex.split(fetched.stdout)[1:], "--out", str(tmp_path / "out")])
    assert "p1\tTP53" in (tmp_path / "out/genes.tsv").read_text()
