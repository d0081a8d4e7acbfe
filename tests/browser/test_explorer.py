"""The heatmap's gestures, and the selection, on a study with repeated and very long names."""

import re
from dataclasses import replace
from urllib.parse import parse_qs, urlsplit

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect
from scipy.cluster.hierarchy import fcluster

from genequilt import core
from genequilt.app import urls
from genequilt.app.library import Library
from tests.app.explored import GENES, HOSTILE, SAMPLES, sets_of, study
from tests.browser import steps
from tests.browser.steps import colour_at, point_at


@pytest.fixture(scope="module")
def library(dashboard):
    return Library.open(dashboard.data_dir)


@pytest.fixture(scope="module")
def tree():
    dataset = study()
    genes = dataset.genes.assign(Description=dataset.genes["Description"] + " and so on" * 40)
    return core.hierarchical(replace(dataset, genes=genes))


@pytest.fixture(scope="module")
def link(dashboard, library, tree):
    library.add_dataset(tree.dataset, "Awkward", library.add_gene_sets(sets_of(tree)))
    return dashboard.address + urls.result(library.add_result(tree))


@pytest.fixture
def page(open_page, link):
    page = open_page(link)
    steps.wait_for_heatmap(page)
    return page


def viewer(page, expression):
    return page.evaluate(f"(map => {expression})(document.getElementById('heatmap').viewer)")


def until(page, expression):
    page.wait_for_function(
        f"() => (map => {expression})(document.getElementById('heatmap').viewer)"
    )
    expect(page.locator("#heatmap")).to_have_attribute("data-sharp", "true")


def in_view(page):
    return viewer(page, "[map.rows.start, map.rows.end, map.columns.start, map.columns.end]")


def on_page(page, x, y):
    """The page's point for two expressions in the canvas's pixels."""
    box = page.locator("#heatmap").bounding_box()
    return box["x"] + viewer(page, x), box["y"] + viewer(page, y)


def drag(page, start, end, key=None):
    page.mouse.move(*start)
    if key:
        page.keyboard.down(key)
    page.mouse.down()
    page.mouse.move(*end, steps=3)
    page.mouse.up()
    if key:
        page.keyboard.up(key)


def told_at(page, x, y):
    tooltip = page.locator("#heatmap .tooltip")
    page.mouse.move(0, 0)
    expect(tooltip).to_be_hidden()
    page.mouse.move(x, y)
    expect(tooltip).to_be_visible()
    return tooltip.locator("div").all_text_contents()


def selected_rows(page):
    return [int(symbol[1:]) for symbol in steps.selected_genes(page)["symbol"]]


def title(page):
    return page.locator(".inspector header")


def check_cells(page, tree, rows, columns):
    """Each cell's colour and tooltip, against the matrix in the orders given."""
    first, values = int(in_view(page)[0]) + 2, tree.dataset.values
    for row, column in zip(range(first, first + SAMPLES), range(SAMPLES), strict=True):
        x, y = point_at(page, row, column)
        name, _, cell = told_at(page, x, y)
        value = values[rows[row], columns[column]]
        sample, told = cell.rsplit(": ", 1)
        assert (name.split()[0], sample) == (
            f"S{rows[row]}",
            tree.dataset.sample_ids[columns[column]],
        )
        red, green, blue, _ = colour_at(page, x, y)
        if np.isnan(value):
            assert (told, (red, green, blue)) == ("missing", (0xA9, 0xAF, 0xB8))
        else:
            assert float(told) == pytest.approx(value, rel=1e-11)
            assert (red > blue) == (value > 0) or abs(value) < 0.05


def test_the_cell_under_the_pointer_is_that_genes_and_samples_after_zooming_and_reordering(
    page, tree
):
    page.mouse.move(*point_at(page, 300, 5))
    for _ in range(5):
        page.mouse.wheel(0, -200)
    until(page, "map.rows.end - map.rows.start < 35")
    check_cells(page, tree, tree.fit.gene_order(), tree.fit.sample_order())

    steps.display(page, "Order genes by", "length")
    steps.display(page, "Order samples by", "dose")
    until(page, "map.layout.order === 'by:length' && map.layout.sampleTree === null")
    lengths, doses = (
        tree.dataset.genes["length"].astype(int),
        tree.dataset.samples["dose"].astype(int),
    )
    rows, columns = (
        sorted(tree.fit.gene_order(), key=lengths.get),
        sorted(tree.fit.sample_order(), key=doses.get),
    )
    check_cells(page, tree, rows, columns)

    # The tracks moved with the cells: one colour for each value.
    first = int(in_view(page)[0]) + 1
    genes = {
        (
            tree.dataset.genes["chromosome"][rows[row]],
            *colour_at(
                page, *on_page(page, "map.geneTreeBase + 17", f"map.rows.pixel({row + 0.5})")
            ),
        )
        for row in range(first, first + 25)
    }
    samples = {
        (
            doses[sample],
            *colour_at(
                page, *on_page(page, f"map.columns.pixel({column + 0.5})", "map.sampleTreeBase + 6")
            ),
        )
        for column, sample in enumerate(columns)
    }
    for pairs in (genes, samples):
        assert len(pairs) == len({pair[0] for pair in pairs}) == len({pair[1:] for pair in pairs})
    page.mouse.click(*point_at(page, first, 2))
    assert selected_rows(page) == [rows[first]]


def test_box_drag_keys_and_overview_move_the_view(page):
    drag(page, point_at(page, 100, 2), point_at(page, 199, 6), "Shift")
    np.testing.assert_allclose(in_view(page), [100, 200, 2, 7], atol=2)
    before = np.array(in_view(page))
    drag(page, point_at(page, 150, 4), point_at(page, 130, 3))
    np.testing.assert_allclose(in_view(page), before + np.array([20, 20, 1, 1]), atol=0.3)
    page.mouse.click(*on_page(page, "15", "map.rows.offset + 0.75 * map.rows.length"))
    assert np.mean(in_view(page)[:2]) == pytest.approx(0.75 * GENES, abs=2)

    page.keyboard.press("0")
    assert in_view(page) == [0, GENES, 0, SAMPLES]
    for key in ("+", "Shift+ArrowRight"):
        page.keyboard.press(key)
    np.testing.assert_allclose(in_view(page), [0.2 * GENES, 0.8 * GENES, 2, 8])
    for key in ("ArrowDown", "ArrowLeft"):
        page.keyboard.press(key)
    assert (in_view(page)[0] > 0.2 * GENES, in_view(page)[2] < 2) == (True, True)
    page.get_by_role("button", name="Show the whole map").click()
    assert in_view(page) == [0, GENES, 0, SAMPLES]


def test_a_branch_selects_and_zooms_on_either_tree(page, tree):
    top_left = tree.fit.gene_tree.sizes[tree.fit.gene_tree.children[-1, 0]]
    below_root = (
        "map.geneTreeX(map.geneTree.depth(map.geneTree.children(map.geneTree.root)[0])) + 1.9"
    )
    page.mouse.dblclick(*on_page(page, below_root, "map.rows.pixel(2)"))
    assert in_view(page)[:2] == [0, top_left]
    assert selected_rows(page) == tree.fit.gene_order()[:top_left].tolist()

    left = tree.fit.sample_tree.sizes[tree.fit.sample_tree.children[-1]]
    page.mouse.click(
        *on_page(
            page,
            f"map.columns.pixel({0.5 if left[0] > left[1] else SAMPLES - 0.5})",
            "map.sampleTreeTip + 2.1",
        )
    )
    assert np.diff(in_view(page)[2:]) == left.max()


def test_dragging_a_cut_line_makes_the_clusters_that_scipy_finds_at_that_height(page, tree):
    height = 0.6 * tree.fit.linkage[-1, 2]
    start = on_page(page, "map.geneCut.pixel", "map.rows.offset + 50")
    drag(page, start, on_page(page, "map.geneTreeX(0.6)", "map.rows.offset + 50"))
    counts = [fcluster(tree.fit.linkage, height * near, "distance").max() for near in (1.02, 0.98)]
    expect(page.locator(".group")).not_to_have_count(12)
    assert counts[0] <= page.locator(".group").count() <= counts[1]

    heights = tree.fit.sample_linkage[::-1, 2]
    between = (heights[4] + heights[5]) / 2 / heights[0]
    start = on_page(page, "map.columns.offset + 50", "map.sampleCut.pixel")
    end = on_page(
        page,
        "map.columns.offset + 50",
        f"map.sampleTreeBase - {between} * (map.sampleTreeBase - map.sampleTreeTip)",
    )
    drag(page, start, end)
    expect(steps.field(page, "Sample clusters")).to_have_value("6")
    until(page, "map.tracks[0].name === 'Sample cluster'")
    lines = told_at(
        page, *on_page(page, f"map.columns.pixel({SAMPLES - 0.5})", "map.sampleTreeBase + 6")
    )
    assert "Sample cluster: S6" in lines


def test_contrast_and_palette_need_no_request(page):
    expect(page.locator(".group")).to_have_count(12)
    page.wait_for_load_state("networkidle")
    requests, point = [], point_at(page, 10, 4)
    page.on("request", lambda request: requests.append(request.url))
    colours = [colour_at(page, *point)]
    page.get_by_role("slider").press("Home")
    until(page, "map.contrast === 0")
    page.get_by_role("slider").press("End")
    until(page, "map.contrast === 100")
    colours.append(colour_at(page, *point))
    steps.display(page, "Colours", "Green to red")
    until(page, "map.palette === 'green-red'")
    assert len({tuple(colour) for colour in [*colours, colour_at(page, *point)]}) == 3
    assert [url for url in requests if "/assets/" not in url and "/row/" not in url] == []


def test_a_link_restores_the_picture(page, open_page):
    steps.field(page, "Clusters").fill("5")
    steps.field(page, "Sample clusters").fill("3")
    for setting in [
        ("Gene tracks", "Mean value"),
        ("Sample tracks", "kind|%"),
        ("Values", "Z-score"),
        ("Colours", "Blue to yellow"),
    ]:
        steps.display(page, *setting)
    page.get_by_role("slider").press("ArrowRight")
    until(page, "map.layout.addresses.tiles.includes('zscore') && map.tracks.length === 2")
    drag(page, point_at(page, 50, 1), point_at(page, 75, 8), "Shift")
    drag(page, point_at(page, 55, 3), point_at(page, 60, 3), "Alt")
    expect(title(page)).to_contain_text("6 genes")
    expect(page).to_have_url(re.compile("columns="))
    page.mouse.move(0, 0)

    def picture(page):
        until(page, "map.marks.length === 1 && map.groups.length === 5 && map.labelsOf(55)")
        colour_at(page, 400, 400)
        return page.evaluate("document.querySelector('#heatmap canvas').toDataURL()")

    again = open_page(page.url)
    steps.wait_for_heatmap(again)
    assert picture(again) == picture(page)


def test_a_pasted_list_marks_its_hits_and_names_its_misses(page, tree, open_page):
    steps.search(page, "\n".join([*(f"s{row}" for row in range(300, 600)), "nonesuch"]))
    expect(title(page)).to_contain_text("300 genes")
    expect(page.locator(".misses")).to_have_text('Not found: "NONESUCH".')
    until(page, "map.marks.length > 1")
    marked = [row for first, end in viewer(page, "map.marks") for row in range(first, end)]
    assert sorted(tree.fit.gene_order()[marked]) == list(range(300, 600))
    assert len(page.url) < 500
    expect(open_page(page.url).locator(".misses")).to_contain_text("NONESUCH")

    steps.search(page, "S77")
    until(page, "map.namesGenes")
    middle = int(np.flatnonzero(tree.fit.gene_order() == 77)[0])
    assert in_view(page)[0] <= middle < in_view(page)[1]
    tick = on_page(page, "2", f"map.rows.offset + {middle / GENES} * map.rows.length + 1")
    assert colour_at(page, *tick) == [0x0D, 0x7F, 0x7C, 255]


def test_a_terms_genes_follow_into_another_method_and_can_be_saved(page, tree):
    page.locator(".group").first.click()
    page.get_by_text(HOSTILE, exact=True).click()
    page.get_by_role("button", name="Select these genes").first.click()
    expect(title(page)).to_contain_text("in Cluster 1")
    genes = sorted(selected_rows(page))
    members = set(tree.gene_lists()["Cluster 1"][:30])
    assert {tree.dataset.gene_ids[row] for row in genes} == members

    steps.go_to(page, "k-means")
    steps.run(page)
    expect(title(page)).to_contain_text("in Cluster 1 (Hierarchical clustering)")
    assert selected_rows(page) == genes
    page.get_by_text("Save set").click()
    page.get_by_label("Name").fill("My <i>genes</i>")
    page.keyboard.press("Enter")
    expect(title(page)).to_contain_text("My <i>genes</i>")

    page.get_by_role("button", name="All groups").click()
    steps.go_to(page, "Heatmap")
    page.locator(".saved").click()
    assert selected_rows(page) == genes
    page.get_by_role("button", name="All groups").click()
    page.get_by_role("button", name="Forget My").click()
    expect(page.locator(".saved")).to_have_count(0)


def test_filled_gaps_can_be_marked_and_stay_gaps_in_a_dataset_of_their_own(
    dashboard, library, link, tree, open_page
):
    clusters = core.kmeans(tree.dataset, groups=3)
    view = {"order": "file", "rows": "0-20", "select": "search:heat shock"}
    page = open_page(dashboard.address + urls.result(library.add_result(clusters), view))
    steps.wait_for_heatmap(page)
    assert told_at(page, *point_at(page, 7, 3))[-1].endswith("(filled in)")
    steps.display(page, "Filled gaps", "Marked with a dot")
    until(page, "map.marksFilled && map.labelsOf(7)")
    dotted = [colour_at(page, *point_at(page, row, 3))[:3] == [0, 0, 0] for row in range(16)]
    assert np.flatnonzero(dotted).tolist() == [0, 7, 14]

    page.get_by_role("button", name="Analyse alone").click()
    expect(page).to_have_title(re.compile("^Heatmap · Awkward: Search"))
    steps.wait_for_heatmap(page)
    page.get_by_role("button", name="Export").click()
    matrix = pd.read_csv(steps.download(page, page.get_by_title("Matrix as tsv")), sep="\t")
    np.testing.assert_allclose(matrix.iloc[:, 1:], tree.dataset.values[:9])


def test_a_genes_page_has_its_profile_neighbours_and_groups(page, library, tree):
    other = core.kmeans(tree.dataset, groups=5, top_genes=600)
    library.add_result(other)
    steps.search(page, "S7 S8")
    page.locator("#gene-table").get_by_role("link", name="g8").click()
    expect(page.locator(".gene h1")).to_have_text("S8 · g8")
    frame = pd.DataFrame(tree.dataset.values.T)
    nearest = frame.corrwith(frame[8]).drop(8).nlargest(30)
    expect(page.locator(".relative b")).to_have_text([f"S{row}" for row in nearest.index])
    expect(page.locator("#gene-by-group .box")).to_have_count(4)
    page.get_by_role("link", name="kind|%").click()
    expect(page.locator("#gene-by-group .box")).to_have_count(2)
    page.locator("#holders .group", has_text="5 clusters").click()
    expect(page).to_have_title(re.compile("^k-means"))
    assert 8 in selected_rows(page)


def test_export_draws_the_view_and_the_recipe_leads_back_to_the_form(page, tree):
    drag(page, point_at(page, 50, 1), point_at(page, 75, 1), "Shift")
    expect(page).to_have_url(re.compile("rows="))
    first, end = map(int, parse_qs(urlsplit(page.url).query)["rows"][0].split("-"))
    page.get_by_role("button", name="Export").click()
    expect(page.locator("#preview")).to_have_attribute("data-state", "drawn")
    steps.field(page, "Width, mm").fill("9000")
    expect(page.locator("#preview")).to_contain_text("Width, mm cannot be")
    steps.field(page, "Width, mm").fill("254")
    expect(page.locator("#preview")).to_have_attribute("data-state", "drawn")
    svg = steps.download(page, page.get_by_role("button", name="SVG", exact=True)).read_text()
    assert 'width="720pt"' in svg
    assert re.findall(r">S(\d+)  ", svg) == [str(row) for row in tree.fit.gene_order()[first:end]]

    page.keyboard.press("Escape")
    page.get_by_role("button", name="Recipe").click()
    expect(page.locator(".recipe")).to_contain_text("LinkageAverage (UPGMA)")
    page.get_by_role("link", name="Change and run again").click()
    expect(page.locator(".stage.vacant")).to_be_visible()
    expect(steps.field(page, "Linkage")).to_have_value("Average (UPGMA)")


def test_a_chain_of_20000_leaves_with_clusters_of_one_gene(dashboard, library, open_page):
    """Gaps that keep widening make single linkage add one gene at a time."""
    count = 20_000
    along = np.cumsum(np.linspace(1, 2, count)) / count
    frame = pd.DataFrame({"a": along, "b": -along}).add_prefix("g", axis=0)
    dataset = core.Dataset.from_frame(frame, scale="log-ratio")
    chain = core.hierarchical(dataset, distance="euclidean", linkage="single")
    assert chain.fit.linkage[:, 3].tolist() == list(range(2, count + 1))
    library.add_dataset(dataset, "Chain")
    page = open_page(dashboard.address + urls.result(library.add_result(chain)))
    steps.wait_for_heatmap(page)
    expect(page.locator(".group span")).to_have_text([*["1"] * 11, "19,989"])
    page.locator(".group").nth(3).click()
    until(page, "map.marks.length === 1")
    page.locator("#heatmap").press("n")
    until(page, "map.namesGenes")
    assert told_at(page, *point_at(page, 3, 0))[0] == f"g{chain.fit.gene_order()[3]}"
    beside = on_page(page, "map.columns.offset + map.columns.length + 6", "map.rows.pixel(3.5)")
    assert told_at(page, *beside)[0] == "Cluster 4 · 1 gene"
    page.get_by_role("button", name="Export").click()
    assert (
        steps.download(page, page.get_by_role("button", name="PDF", exact=True)).read_bytes()[:5]
        == b"%PDF-"
    )


def test_two_people_who_edit_the_samples_at_once_keep_both_edits(dashboard, library, open_page):
    entry = library.add_dataset(study().take_genes(np.arange(20)), "Edited")
    editors = [open_page(dashboard.address + urls.samples(entry.id)) for _ in range(2)]
    for page in editors:
        expect(page.locator("#sample-grid .ag-row").first).to_be_visible()
    for row, page in enumerate(editors):
        page.locator(f'.ag-row[row-index="{row}"] [col-id="1"]').click()
        page.keyboard.press("ControlOrMeta+A")
        page.keyboard.type(f"edit{row}\n")
        page.get_by_label("Title").fill(f"new{row}")
        page.get_by_role("button", name="Add column").click()
        expect(page.get_by_role("columnheader", name=f"new{row}")).to_be_visible()
        page.locator('.ag-row[row-index="0"] [col-id="3"]').click()
        page.keyboard.type("x\n")
        page.get_by_role("button", name="Save").click()
        expect(page).to_have_title(re.compile("^Heatmap"))
    sheet = library.catalogue.dataset(entry.id).sheet
    samples = library.store.with_sheet(library.store.load_dataset(entry.id), sheet).samples
    assert samples["dose"][:3].tolist() == ["edit0", "edit1", "1"]
    assert samples.loc[0, ["new0", "new1"]].tolist() == ["x", "x"]


def test_the_profile_tells_each_samples_mean(open_page, link, tree):
    page = open_page(f"{link}?select=group:1")
    steps.wait_for_heatmap(page)
    box, genes = steps.box_of(page, ".profile canvas"), tree.dataset.values[tree.groups[0].rows]
    step = page.evaluate("document.querySelector('.profile > div').plot.step")
    for sample in (0, 3, SAMPLES - 1):
        from_right = 4 + (SAMPLES - sample - 0.5) * step
        page.mouse.move(box["x"] + box["width"] - from_right, box["y"] + 20)
        mean = f"Mean {np.nanmean(genes[:, sample]):.2f}".replace("-", "−")
        expect(page.locator(".profile .tooltip div")).to_contain_text(
            [tree.dataset.sample_ids[sample], mean]
        )


def test_a_link_builds_its_page_once_and_loads_no_chart_library(open_page, link):
    page = open_page(f"{link}?select=group:1")
    steps.wait_for_heatmap(page)
    assert not [r.url for r in page.requests if "plotly" in r.url]
    assert not [r for r in page.requests if "page.children" in (r.post_data or "")]
    assert sum(r.url.endswith("_dash-layout") for r in page.requests) == 1


def test_a_link_too_long_for_a_referrer_still_opens(open_page, link):
    page = open_page(f"{link}?select=group:2&unused={'x' * 5000}")
    expect(title(page)).to_contain_text("Cluster 2")
