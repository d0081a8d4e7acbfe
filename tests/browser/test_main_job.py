import re
import shutil
import zipfile

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser import steps
from tests.dashboard import Dashboard
from tests.planted import BLOCKS, planted_frame, write_study

FIGURES = {
    "k-means": "#heatmap[data-sharp=true]",
    "SOM": "#map canvas",
    "PCA": "#sample-plot .point",
    "ICA": "#activity .bars",
}


@pytest.mark.parametrize(
    ("name", "genes", "samples"), [("spellman1998", "6,178", "77"), ("gasch2000", "6,152", "173")]
)
def test_real_data_goes_from_upload_to_five_results_and_a_link(
    page, open_page, public_data, name, genes, samples
):
    folder = public_data / "matrices"
    steps.drop(page, folder / f"{name}.tsv.gz", folder / f"{name}.samples.tsv")
    expect(page.locator(".facts b")).to_have_text(
        [genes, samples, "Log ratio", re.compile("%"), "Yeast"]
    )
    steps.accept(page)
    translation = re.compile("ribosom|translation|nucleolus")
    for method, figure in {"Heatmap": "#heatmap canvas", **FIGURES}.items():
        if method != "Heatmap":
            steps.go_to(page, method)
            steps.run(page)
            expect(page.locator(".chip").first).to_be_visible()  # the last selection has followed
            page.get_by_role("button", name="All groups").click()
        expect(page.locator(figure).first).to_be_visible()
        page.locator(".group", has_text=translation).first.click()
        expect(page.locator(".term b").first).to_have_text(translation)

    colleague = open_page(steps.share(page))
    expect(colleague.locator(".term summary")).to_have_text(
        page.locator(".term summary").all_text_contents()
    )


@pytest.mark.parametrize(
    ("title", "figure", "credit"),
    [
        ("Yeast compendium", "#heatmap[data-sharp=true]", "Eisen"),
        ("Kidney cancer", FIGURES["ICA"], "GDS507"),
        ("Leukaemia", FIGURES["PCA"], "Golub"),
    ],
)
def test_an_example_is_one_click_from_a_result(page, title, figure, credit):
    card = page.locator(".example", has_text=title)
    expect(card).to_contain_text(credit)
    page.wait_for_function(
        "image => image.naturalWidth > 0", arg=card.locator("img").element_handle()
    )
    card.click()
    expect(page.locator(figure).first).to_be_visible()
    page.go_back()
    page.locator(".row-link", has_text=title).first.click()
    expect(page.locator(figure).first).to_be_visible()


def test_a_link_shows_the_same_view_after_a_restart_without_the_cache(open_page, tmp_path):
    matrix, sheet, sets = write_study(tmp_path)
    with Dashboard(tmp_path / "library") as dashboard:
        page = open_page(dashboard.address)
        steps.drop(page, matrix, sheet)
        steps.accept(page)
        steps.add_gene_sets(page, sets)
        steps.field(page, "Clusters").fill("4")
        expect(page.locator(".group")).to_have_count(4)
        steps.display(page, "Colours", "Green to red")
        page.locator(".group", has_text="salt response").click()
        expect(page.locator(".term")).to_have_count(1)
        expect(page.locator(".profile canvas[width]")).to_be_attached()
        page.locator("#heatmap").press("+")
        expect(page).to_have_url(re.compile("rows=32-128"))
        link = steps.share(page)
        picture = "document.querySelector('#heatmap canvas').toDataURL()"
        before = page.evaluate(picture)

        dashboard.kill()
        shutil.rmtree(dashboard.data_dir / "cache")
        dashboard.start()
        colleague = open_page(link)
        expect(colleague.locator(".term")).to_contain_text("40 of its 40 genes")
        colleague.wait_for_function(
            f"before => document.querySelector('#heatmap canvas') && {picture} === before",
            arg=before,
        )
        steps.settle(colleague)  # or the server would stop under the page


def test_an_untouched_result_shares_a_link_that_later_choices_do_not_change(
    page, open_page, tmp_path
):
    matrix, _, sets = write_study(tmp_path, seed=7)
    steps.drop(page, matrix)
    steps.accept(page)
    link = steps.share(page)
    assert all(f"{name}=" in link for name in ("groups", "sets", "sheet", "palette"))
    steps.add_gene_sets(page, sets)
    expect(page.locator("#match")).to_contain_text("160 of 160")
    expect(open_page(link).locator("#match")).to_contain_text("No IDs matched")


def test_enrichment_tells_unmatched_ids_from_nothing_enriched(page, tmp_path):
    matrix, _, _ = write_study(tmp_path, seed=1)
    steps.drop(page, matrix)
    steps.accept(page)
    steps.field(page, "Clusters").fill("4")
    expect(page.locator(".group")).to_have_count(4)
    page.locator(".group").first.click()
    page.get_by_role("tab", name="Enrichment").click()
    expect(page.locator(".inspector .notice h2")).to_have_text("No IDs matched")

    unrelated = tmp_path / "parity.gmt"
    lines = (
        [f"P{rest}", "na", *(f"{b}{n:02}" for b in BLOCKS for n in range(rest, 20, 2))]
        for rest in (0, 1)
    )
    unrelated.write_text("".join("\t".join(line) + "\n" for line in lines))
    steps.add_gene_sets(page, unrelated)
    expect(page.locator(".inspector .notice h2")).to_have_text("Nothing enriched")
    expect(page.locator("#match")).to_contain_text("80 of 160 IDs (50%)")

    unrelated.write_text("not gene sets\n")
    steps.add_gene_sets(page, unrelated)
    expect(page.locator("#toast")).to_contain_text("parity.gmt")


def test_preparation_is_shown_before_and_after_and_carries_to_the_methods(page, tmp_path):
    frame = (2 ** (planted_frame(2) + 7)).round(1)
    frame.loc[frame.index[:5], "cold_1"] = -3
    frame.to_csv(tmp_path / "linear.csv.gz")
    steps.drop(page, tmp_path / "linear.csv.gz")
    expect(page.locator(".facts")).to_contain_text("Log2 will be taken")
    steps.accept(page)
    steps.go_to(page, "Prepare")
    steps.choose(page, "Leave out samples", "heat_0")
    page.keyboard.press("Escape")
    steps.choose(page, "Normalize between samples", "Quantile")
    steps.field(page, "Most variable genes").fill("100")
    steps.run(page)
    expect(page.locator(".caption")).to_contain_text(
        ["160 genes × 12 samples", "100 genes × 11 samples"]
    )
    expect(page.locator(".notes")).to_contain_text("floor")
    page.get_by_text("Export").click()
    prepared = pd.read_csv(
        steps.download(page, page.get_by_title("Matrix as tsv")), sep="\t", index_col=0
    )
    assert prepared.shape == (100, 11)
    assert np.isfinite(prepared).all(axis=None)
    assert prepared.min(axis=None) > 0
    page.keyboard.press("Escape")

    steps.go_to(page, "PCA")
    steps.run(page)
    dropped = frame.index.difference(prepared.index)[0]
    page.get_by_placeholder("Find genes").fill(f"{prepared.index[0]}, {dropped} nobody")
    page.keyboard.press("Enter")
    missed = f'Left out in preparation: "{dropped.upper()}". Not found: "NOBODY".'
    expect(page.locator(".misses")).to_have_text(missed)
    page.get_by_role("button", name="All groups").click()
    expect(page.locator("#sample-plot .scatterlayer .point")).to_have_count(11)
    expect(page.locator(".group span").first).to_have_text("7")
    steps.field(page, "Tail %").fill("25")
    expect(page.locator(".group span").first).to_have_text("25")
    page.get_by_text("Export").click()
    with zipfile.ZipFile(steps.download(page, page.get_by_text("Everything"))) as archive:
        first_group = archive.read("groups.gmt").decode().splitlines()[0].split("\t")
    assert len(first_group[2:]) == 25


def test_a_wrong_guess_can_be_corrected_on_import(page, tmp_path):
    planted_frame(3).T.to_csv(tmp_path / "sideways.csv")
    steps.drop(page, tmp_path / "sideways.csv")
    expect(page.locator(".notice p")).to_contain_text("12 rows and 160 columns")
    steps.choose(page, "Rows are", "Samples")
    expect(page.locator(".facts b").first).to_have_text("160")
    steps.field(page, "Name").fill("My study")
    steps.choose(page, "Scale", "Log intensity")
    expect(page.locator(".facts")).to_contain_text("Log intensity")
    steps.accept(page)
    expect(page.locator(".subject")).to_have_text("My study160 genes × 12 samples")


def test_a_bad_file_gets_one_message_and_saves_nothing(page, dashboard, tmp_path):
    saved = set(dashboard.data_dir.glob("datasets/*"))
    (tmp_path / "ragged.tsv").write_text("id\ta\tb\ng1\t1\t2\ng2\t1\t2\t3\ng3\t4\t5\n")
    steps.drop(page, tmp_path / "ragged.tsv")
    expect(page.locator(".notice p")).to_contain_text("Line 3 of ragged.tsv")
    page.get_by_text("Choose another file").click()
    expect(page.locator(".drop")).to_be_visible()
    assert set(dashboard.data_dir.glob("datasets/*")) == saved


@pytest.mark.parametrize(
    "path", ["/result/0123456789abcdef01234567", "/job/nonsense", "/import/gone", "/elsewhere"]
)
def test_a_link_to_nothing_says_so(open_page, dashboard, path):
    page = open_page(dashboard.address + path)
    expect(page.locator(".notice h2")).to_have_text("Nothing is here")


def test_markup_in_a_file_stays_text(page, tmp_path):
    markup = "<a href='#x' class='smuggled'>x</a>"
    frame = planted_frame(4).rename(index={"heat00": markup}, columns={"heat_0": markup})
    frame.to_csv(tmp_path / "markup.tsv", sep="\t")
    steps.drop(page, tmp_path / "markup.tsv")
    steps.accept(page)
    steps.go_to(page, "ICA")
    steps.run(page)
    expect(page.locator("#activity .xtick", has_text="<a href=")).to_have_count(1)
    page.get_by_placeholder("Find genes").fill("smuggled")
    page.keyboard.press("Enter")
    expect(page.get_by_role("gridcell", name=markup)).to_be_visible()
    expect(page.locator(".smuggled, svg a")).to_have_count(0)
