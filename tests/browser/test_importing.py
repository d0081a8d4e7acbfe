"""Questions, companions and annotations, from the drop zone on."""

import numpy as np
import openpyxl
import pytest
from playwright.sync_api import expect

from tests import geo_stand_in
from tests.browser import steps
from tests.dashboard import Dashboard

NAMES = ["wt_1", "wt_2", "ko_1", "ko_2"]


@pytest.fixture
def book(tmp_path):
    book, random = openpyxl.Workbook(), np.random.default_rng(0)
    for title in "raw", "logged":
        sheet = book.create_sheet(title)
        sheet.append(["probe", *NAMES])
        for row in range(30):
            sheet.append([f"p{row}", *random.normal(size=4)])
    book.save(tmp_path / "book.xlsx")
    return tmp_path / "book.xlsx"


def test_a_workbook_with_a_platform_and_edited_samples(page, book, tmp_path):
    steps.drop(page, book)
    expect(page.get_by_role("heading", name="One question")).to_be_visible()
    expect(steps.field(page, "Scale")).to_have_count(0)
    steps.choose(page, "Worksheet", "logged")

    platform = tmp_path / "platform.csv"
    platform.write_text("id,symbol,old\n" + "".join(f"p{n},G{n},O{n}\n" for n in range(30)))
    steps.add_files(page, "Add a platform table", platform)
    expect(page.locator(".notes")).to_contain_text('30 have a gene in "symbol"')
    steps.choose(page, "Gene names", "old")
    expect(page.locator(".notes")).to_contain_text('30 have a gene in "old"')
    steps.accept(page)

    (tmp_path / "pairs.tsv").write_text("".join(f"O{n}\tGO:0000001\n" for n in range(12)))
    (tmp_path / "go.obo").write_text("[Term]\nid: GO:0000001\nname: root\n")
    steps.add_files(page, "Add sets", tmp_path / "go.obo", tmp_path / "pairs.tsv")
    expect(page.locator("#match")).to_contain_text("12 of 30")

    page.get_by_role("link", name="Samples").click()
    steps.field(page, "Title").fill("strain")
    steps.choose(page, "Fill from the sample names", "Part 1")
    page.get_by_role("button", name="Add column").click()
    page.get_by_role("gridcell", name="ko", exact=True).last.click()
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.type("007")
    page.get_by_role("button", name="Save").click()
    steps.wait_for_heatmap(page)
    page.get_by_role("link", name="Samples").click()
    expect(page.locator('.ag-cell[col-id="1"]')).to_have_text(["wt", "wt", "ko", "007"])


def test_a_geo_accession(open_page, tmp_path, monkeypatch):
    with geo_stand_in.serving(tmp_path / "geo") as geo:
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("GENEQUILT_GEO_MIRROR", geo.address)
        with Dashboard(tmp_path / "library") as dashboard:
            page = open_page(dashboard.address)
            steps.field(page, "GEO accession").fill("seven")
            page.get_by_role("button", name="Fetch").click()
            expect(page.get_by_text("is not a GEO series")).to_be_visible()
            steps.field(page, "GEO accession").fill("GSE7")
            page.keyboard.press("Enter")
            steps.choose(page, "GEO platform", "GPL1234")
            expect(page.get_by_role("cell", name="TP53").first).to_be_visible()
            page.close()


def test_the_preview_shows_values_gaps_and_names_as_written(page, tmp_path):
    rows = "".join(f"<i>g{n}</i>\t{n}.25\t\t-1.5\n" for n in range(5))
    (tmp_path / "odd.tsv").write_text(f"id\t<b>a</b>\tb\tc\nfirst\t1\t0.5\t2\n{rows}")
    steps.drop(page, tmp_path / "odd.tsv")
    cells = page.locator(".preview tbody tr").nth(2).locator("td")
    expect(cells).to_have_text(["<i>g1</i>", "1.25", "", "-1.5"])
    expect(cells.nth(2)).to_have_class("gap")
    expect(page.locator(".preview thead tr").last.locator("th")).to_have_text(
        ["id", "<b>a</b>", "b", "c"]
    )
