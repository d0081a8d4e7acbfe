import io
import json
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from genequilt import core
from genequilt.app.cli import main
from genequilt.app.jobs.measuring import TASKS
from genequilt.app.library import Library
from genequilt.app.slides import SlideBox
from genequilt.app.uploads import Upload
from genequilt.app.visitor import ForbiddenError, Visitor, acting_as
from genequilt.core.scans.simulation import Design, simulate
from tests.lab import served, visit
from tests.slides import write_gal, write_pair

CONTRACT = "block row column x y red red_background green green_background flag"


@pytest.fixture(scope="module")
def measured(tmp_path_factory):
    folder = tmp_path_factory.mktemp("slide")
    scan, truth = simulate(Design(), 11)
    images, gal = write_pair(scan, folder), write_gal(truth, folder / "print.gal")
    gal.write_text(gal.read_text().replace("gene1-1-2\t", "=5' UTR #2\t"))
    flags = ["--layout", gal, "--out", folder / "out", "--data-dir", folder / "library"]
    done = CliRunner().invoke(main, ["quantify", *map(str, images + flags)])
    assert done.exit_code == 0, done.output
    spots = pd.read_csv(folder / "out" / "spots.tsv", sep="\t")
    return folder, truth, spots, done.stdout.splitlines()[-1]


def test_the_command_writes_the_spots_in_reading_order(measured):
    folder, truth, spots, _ = measured
    assert list(spots)[:10] == CONTRACT.split()
    pd.testing.assert_frame_equal(spots.iloc[:, :3], truth.iloc[:, :3])
    assert np.median(np.hypot(spots["x"] - truth["x"], spots["y"] - truth["y"])) < 0.25
    assert spots["name"][:2].tolist() == ["gene1-1-1", "'=5' UTR #2"]
    report = json.loads((folder / "out" / "result.json").read_text())
    assert (report["spots"], report["sure"]) == (672, True)
    assert (folder / "out" / "overlay.png").read_bytes().startswith(b"\x89PNG")


def test_the_function_the_library_and_the_gpr_hold_the_same_spots(measured):
    folder, _, spots, link = measured
    slide = core.quantify(
        folder / "slide_Cy3.tif", folder / "slide_Cy5.tif", layout=folder / "print.gal"
    )
    np.testing.assert_allclose(slide.spots.iloc[:, :10], spots.iloc[:, :10])
    box = SlideBox(Library.open(folder / "library"))
    stored = box.reviewed(box.batch(link.removeprefix("/slides/")), 0)
    pd.testing.assert_frame_equal(stored.spots, slide.spots)
    arrays = core.read(folder / "out" / "slide.gpr")
    np.testing.assert_allclose(arrays.spots.foreground[:, 0].T, spots[["red", "green"]])


@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R with limma")
def test_limma_reads_the_gpr(measured):
    folder, _, spots, _ = measured
    script = """
    if (!requireNamespace("limma", quietly = TRUE)) quit(status = 77)
    library(limma)
    rg <- read.maimages("slide.gpr", "genepix.median", wt.fun = wtflags(0), verbose = FALSE)
    means <- read.maimages("slide.gpr", "genepix", verbose = FALSE)
    rg$printer <- getLayout(rg$genes)
    stopifnot(rg$printer$nspot.r == 12, nrow(normalizeWithinArrays(rg)) == 672)
    write.csv(data.frame(rg$R, rg$Rb, rg$G, rg$Gb, means$R, rg$weights, rg$genes$ID), "limma.csv")
    """
    done = subprocess.run(["Rscript", "-"], input=script, text=True, cwd=folder / "out")
    if done.returncode == 77:
        pytest.skip("needs limma")
    assert done.returncode == 0
    read = pd.read_csv(folder / "out" / "limma.csv", index_col=0)
    ours = spots[["red", "red_background", "green", "green_background", "red_mean"]]
    np.testing.assert_allclose(read.iloc[:, :5], ours)
    assert read.iloc[:, 5].tolist() == (spots["flag"] == 0).tolist()
    assert read.iloc[:, 6].tolist() == spots["id"].tolist()


def test_bad_input_ends_with_one_plain_message(measured):
    folder = measured[0]
    done = CliRunner().invoke(main, ["quantify", str(folder / "print.gal"), "--out", str(folder)])
    assert done.exit_code == 1
    assert "print.gal cannot be read as an image" in done.output


def test_slides_dropped_together_agree_on_a_layout_and_keep_their_sheet(tmp_path):
    library = Library.open(tmp_path / "library")
    upload = Upload.begin(library)
    for number, filled in enumerate((1, 1, 0)):
        scan, _ = simulate(Design(spots=(6, 7), last_row_filled=filled, scratches=0), number)
        for path in write_pair(scan, tmp_path, f"run{number}"):
            upload.add(path.name, io.BytesIO(path.read_bytes()))
    upload.add("targets.txt", io.BytesIO(b"sample\tdose\nrun2\thigh\nrun0\tnone\nrun1\tlow\n"))
    batch_id = TASKS["slides"](library, {"upload": upload.id}).removeprefix("/slides/")
    box = SlideBox(library)
    odd = box.reviewed(box.batch(batch_id), 2)
    assert odd.size == (6, 7)
    assert "unlike the other slides" in odd.doubts[0].text
    handed = box.hand_over(batch_id)
    dataset = core.read(*handed.files(), samples=handed.file("samples"))
    assert dataset.values.shape == (168, 3)
    assert dataset.samples["dose"].tolist() == ["none", "low", "high"]


def test_emptying_the_bin_removes_slides_but_no_scan_that_others_use(measured, tmp_path):
    folder, _, _, link = measured
    box = SlideBox(Library.open(shutil.copytree(folder / "library", tmp_path / "library")))
    first = box.batch(link.split("/")[-1])
    twin = box.save_batch(replace(first, series="twin", owner="ada"))

    def delete_for_good(series):
        box.set_binned(series, True)
        flags = ["--yes", "--data-dir", str(box.library.root)]
        assert "Slides " in CliRunner().invoke(main, ["empty-bin", *flags]).output

    with acting_as(Visitor("bo")), pytest.raises(ForbiddenError, match="Only ada"):
        box.set_binned("twin", True)
    for series in box.latest().keys() - {"twin"}:
        delete_for_good(series)
    assert list(box.versions()) == [twin]
    assert box.scan(box.slides.load(first.slides[0]).manifest["scan"])
    delete_for_good("twin")
    assert not list(box.library.root.rglob("manifest.json"))


def test_the_pictures_of_a_slide_in_the_bin_are_not_served(measured, tmp_path):
    folder, _, _, link = measured
    box = SlideBox(Library.open(shutil.copytree(folder / "library", tmp_path / "library")))
    slide = box.batch(link.split("/")[-1]).slides[0]
    paths = [f"/api/slides/{slide}/{name}" for name in ("tiles/0/0/0", "spots", "outlines/0")]
    with served(box.library) as app:
        for binned, status in ((True, 404), (False, 200)):
            for series in box.latest(binned=not binned):
                box.set_binned(series, binned)
            assert {visit(app).get(path).status_code for path in paths} == {status}
