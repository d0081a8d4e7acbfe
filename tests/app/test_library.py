import json
import os

import numpy as np
import pytest

from genequilt import core
from genequilt.app.library import Library
from genequilt.app.shown import show
from genequilt.core import progress
from genequilt.core.recipe import Recipe
from genequilt.core.store.folders import ASIDE
from tests.planted import write_study


@pytest.fixture
def library(tmp_path):
    return Library.open(tmp_path / "library")


@pytest.fixture
def entry(library, tmp_path):
    matrix, sheet, _ = write_study(tmp_path)
    return library.add_dataset(core.read(matrix, samples=sheet), "study")


def steps_of(library, recipe):
    labels = set()
    with progress.listening(lambda fraction, label: labels.add(label)):
        library.run(recipe)
    return labels


def test_finished_work_is_not_done_again(library, entry):
    four, five = (Recipe.from_settings(entry.id, "kmeans", {"groups": k}) for k in (4, 5))
    assert {"Preparing", "Saving"} <= steps_of(library, four)
    assert not {"Preparing", "Saving"} & steps_of(library, four)
    assert {"Preparing", "Saving"} & steps_of(library, five) == {"Saving"}
    assert len(library.catalogue.results()) == 2


def test_a_corrected_sheet_orphans_nothing_and_old_links_keep_the_old_one(library, entry, tmp_path):
    result_id = library.run(Recipe.from_settings(entry.id, "pca", {"leave_out": ["heat_0"]}))
    old_link = show(library, result_id, {}).view
    sheet = tmp_path / "sheet.csv"
    sheet.write_text(sheet.read_text().replace(",salt", ",brine"))
    library.add_dataset(core.read(tmp_path / "study.tsv", samples=sheet), "again")
    library.add_dataset(core.read(tmp_path / "study.tsv"), "with no sheet")

    def labels(view):
        return dict(show(library, result_id, view).result.dataset.samples.to_numpy())

    assert (labels({})["salt_1"], labels(old_link)["salt_1"]) == ("brine", "salt")
    assert "heat_0" not in labels({})
    assert [dataset.title for dataset in library.catalogue.datasets()] == ["study"]


def test_adding_a_matrix_again_keeps_annotations_that_the_new_sheet_lacks(library, entry, tmp_path):
    sheet = tmp_path / "batches.csv"
    sheet.write_text("sample,batch\nheat_0,first\nheat_1,second\n")
    again = library.add_dataset(core.read(tmp_path / "study.tsv", samples=sheet), "again")
    samples = library.store.with_sheet(library.store.load_dataset(entry.id), again.sheet).samples
    assert samples.set_index("id").loc["heat_1"].to_dict() == {"batch": "second", "stress": "heat"}


def test_a_failed_write_leaves_nothing_behind(library, entry, monkeypatch):
    def full_disk(*_, **__):
        raise OSError(28, "No space left on device")

    recipe = Recipe.from_settings(entry.id, "pca", {})
    with monkeypatch.context() as patch:
        patch.setattr(np, "save", full_disk)
        with pytest.raises(OSError, match="No space"):
            library.run(recipe)
    assert not [
        *library.root.glob("prepared/*"),
        *library.root.glob("results/*"),
        *library.catalogue.results(),
    ]
    assert library.store.load_result(library.run(recipe)).recipe == recipe


def test_only_old_half_written_folders_are_swept(library, entry):
    old, current = (library.root / "datasets" / f"{ASIDE}{name}" for name in ("old", "current"))
    old.mkdir()
    current.mkdir()
    for folder in (old, library.store.datasets.path(entry.id)):
        os.utime(folder, (0, 0))
    library.store.sweep()
    assert {path.name for path in library.root.glob("datasets/*")} == {current.name, entry.id}


def test_a_record_from_a_newer_release_is_refused(library, entry):
    path = library.store.datasets.path(entry.id) / "manifest.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format": 999}))
    with pytest.raises(core.InputError, match="newer genequilt"):
        library.store.load_dataset(entry.id)
