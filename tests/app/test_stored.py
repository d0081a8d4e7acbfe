"""Libraries as releases saved them. Each holds the links that were given out, with their groups."""

import json
import shutil
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import pytest

from genequilt.app import catalogue
from genequilt.app.library import Library
from genequilt.app.pages.workspace import result_page
from genequilt.app.server import create_app
from genequilt.app.settings import Settings
from genequilt.app.shown import show
from genequilt.core.store import folders

ARCHIVES = sorted((Path(__file__).parent / "stored").glob("format-*.zip"))


def test_there_is_a_library_of_the_current_format():
    assert ARCHIVES[-1].stem == f"format-{max(folders.FORMAT, catalogue.FORMAT)}"


@pytest.mark.parametrize("archive", ARCHIVES, ids=lambda path: path.stem)
def test_every_old_link_opens_whole(archive, tmp_path):
    shutil.unpack_archive(archive, tmp_path)
    library = Library.open(tmp_path)
    app, jobs = create_app(Settings(data_dir=tmp_path))
    links = json.loads((tmp_path / "links.json").read_text())
    for link, expected in links.items():
        result_id, view = urlsplit(link).path.split("/")[-1], dict(parse_qsl(urlsplit(link).query))
        shown = show(library, result_id, view)
        assert shown.result.gene_lists() == expected["groups"]
        assert shown.best_terms == expected["terms"]
        assert list(shown.result.notes) == expected["notes"]
        assert shown.result.dataset.samples["stress"].tolist() == expected["stress"]
        with app.server.app_context():
            assert result_page(result_id, view).title.endswith("study")
        assert (
            app.server.test_client().get(f"/api/results/{result_id}/files/all.zip").status_code
            == 200
        )
    assert len(library.catalogue.results()) == len(links)
    jobs.close()
