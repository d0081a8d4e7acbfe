"""Every route and callback, as a stranger and as a guest. They are found, not listed, here."""

import gzip
import json
import re
from dataclasses import replace
from itertools import product
from types import SimpleNamespace
from urllib.parse import urlencode

import numpy as np
import pytest
from werkzeug.routing import AnyConverter, IntegerConverter

from genequilt import core
from genequilt.app.catalogue import SelectionEntry
from genequilt.app.selection import selection_of, stored
from genequilt.app.shown import show
from genequilt.core.methods import SUMMARIES
from genequilt.core.readers.set_files import read_gene_sets
from tests.client import fault_of
from tests.lab import make_lab, recipe_of, result_of, served, visit
from tests.planted import planted_frame

SECRET = "hush"
"""Is in every name that the shared view does not include."""
NOTHING = "0" * 24
PUBLIC = ("/health", "/sign-in", "/assets/", "/_dash-component-suites/")
SETTINGS = {"differential": {"factor": "stress"}, "classify": {"label": "stress"}}


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    folder = tmp_path_factory.mktemp("access")
    library, entry = make_lab(folder)
    results = {
        name: result_of(library, entry, name, **SETTINGS.get(name, {})) for name in SUMMARIES
    }
    sibling = result_of(library, entry, "kmeans", groups=3)
    library.catalogue.shelves.rename("result", sibling, SECRET)
    frame = planted_frame(1).add_prefix(SECRET).add_prefix(SECRET, axis=0)
    foreign = library.add_dataset(core.Dataset.from_frame(frame), SECRET)
    (folder / f"{SECRET}.gmt").write_text(
        (folder / "blocks.gmt").read_text().replace("resp", SECRET)
    )
    sets = library.add_gene_sets(read_gene_sets([folder / f"{SECRET}.gmt"]))
    shown = show(library, sibling, {})
    selection = stored(shown, selection_of(shown, np.arange(40), SECRET))
    library.catalogue.add_selection(SelectionEntry(selection, entry.id, SECRET, 40, 0))
    with served(library) as app:
        owner = visit(app, name="owner")
        links = {name: owner.share(result_id) for name, result_id in results.items()}
        # The lab works on after sharing, and what is now current was never shared.
        dataset = library.store.with_sheet(library.store.load_dataset(entry.id), entry.sheet)
        relabelled = replace(dataset, samples=dataset.samples.assign(**{SECRET: [SECRET, "b"] * 6}))
        sheet = library.add_dataset(relabelled, "study", sets).sheet
        hidden = SimpleNamespace(
            sibling=sibling,
            foreign=result_of(library, foreign, "hierarchical"),
            dataset=foreign.id,
            recipe=recipe_of(library, foreign, "pca").key,
            sheet=sheet,
            sets=sets,
            selection=selection,
        )
        yield SimpleNamespace(
            app=app,
            library=library,
            entry=entry,
            results=results,
            links=links,
            hidden=hidden,
            owner=owner,
        )


def requests_to(app, result_id):
    """Each rule with each of its methods, filled in to name the result."""
    for rule in app.server.url_map.iter_rules():
        values = {}
        for name, converter in rule._converters.items():
            if isinstance(converter, AnyConverter):
                values[name] = min(converter.items)
            elif isinstance(converter, IntegerConverter):
                values[name] = 0
            else:
                usual = {"name": "matrix.tsv", "stem": "heatmap", "path": f"result/{result_id}"}
                values[name] = usual.get(name, result_id)
        for method in sorted(rule.methods - {"HEAD", "OPTIONS"}):
            yield rule.rule, method, rule.build(values)[1]


def contents(library):
    files = (path for path in library.root.rglob("*") if path.is_file())
    return {path: path.read_bytes() for path in files if "cache" not in path.parts}


def assert_tells_nothing(lab, response, asked=""):
    """An answer may repeat an id that it was asked about."""
    text = response.data.decode("latin-1")
    assert SECRET not in text.lower()
    assert not [name for name in vars(lab.hidden).values() if name in text and name not in asked]


@pytest.mark.parametrize("base", ["", f"/shared/{'0' * 32}", "/shared/RESULT"])
def test_a_stranger_gets_nothing(lab, base):
    result_id = lab.results["hierarchical"]
    stranger, before = visit(lab.app, base.replace("RESULT", result_id)), contents(lab.library)
    for rule, method, path in requests_to(lab.app, result_id):
        response = stranger.send(method, path)
        assert b"heat0" not in response.data
        if not rule.startswith(PUBLIC):
            to_sign_in = response.status_code == 302 and response.location.startswith("/sign-in")
            assert to_sign_in or response.status_code in (401, 404), (method, path)
    lab.owner.open(f"/result/{result_id}")
    stranger.props = lab.owner.props
    assert {stranger.call(callback).status_code for callback in lab.owner.callbacks} == {401}
    assert contents(lab.library) == before


def test_a_guest_reads_the_routes_of_one_result_and_no_others(lab):
    own, before = lab.results["hierarchical"], contents(lab.library)
    guest = visit(lab.app, lab.links["hierarchical"])
    shell = ("/<path:path>", "/_dash-layout", "/_dash-dependencies")
    for result_id in (own, lab.hidden.sibling, lab.hidden.foreign):
        for rule, method, path in requests_to(lab.app, result_id):
            response = guest.send(method, f"{path}?select=group:1")
            assert_tells_nothing(lab, response)
            about_own = path.startswith(f"/api/results/{own}/") and method == "GET"
            if about_own or rule in shell:
                assert response.status_code == 200, path
            elif rule == "/":
                assert response.location.startswith(f"{guest.base}/result/{own}?")
            elif rule == "/sign-in" or not rule.startswith(PUBLIC):
                assert response.status_code == 403, (method, path)
    assert contents(lab.library) == before


def test_a_guests_query_reaches_nothing_that_was_not_shared(lab):
    own, hidden = lab.results["hierarchical"], lab.hidden
    guest = visit(lab.app, lab.links["hierarchical"])
    queries = [
        {"sheet": hidden.sheet},
        {"sets": hidden.sets},
        {"select": f"set:{hidden.selection}"},
    ]
    paths = [path for _, _, path in requests_to(lab.app, own) if path.startswith("/api/results/")]
    paths += [f"/api/results/{own}/files/{name}" for name in ("samples.tsv", "enrichment.tsv")]
    for path, query in product(paths, queries):
        assert_tells_nothing(lab, guest.get(f"{path}?{urlencode(query)}"), str(query))
    for name, query in zip(
        ("files/samples", "files/enrichment", "selection/genes"), queries, strict=True
    ):
        path = f"/api/results/{own}/{name}.tsv?{urlencode(query)}"
        assert (lab.owner.get(path).status_code, guest.get(path).status_code) == (200, 404)


def test_a_guest_opens_no_other_page(lab):
    own, hidden = lab.results["hierarchical"], lab.hidden
    guest = visit(lab.app, lab.links["hierarchical"])
    pages = [
        "/",
        "/bin",
        "/example/yeast",
        f"/result/{hidden.sibling}",
        f"/result/{hidden.foreign}",
        f"/result/{own}?sheet={hidden.sheet}",
        f"/result/{own}?sets={hidden.sets}",
        f"/dataset/{lab.entry.id}/pca",
        f"/samples/{lab.entry.id}",
        f"/job/{hidden.recipe}",
        f"/gene/{own}/0",
    ]
    for page in pages:
        assert lab.owner.open(page) != "This link cannot be opened", page
        if job := lab.owner.props["arrival"]["data"]["job"]:
            lab.owner.run(job["task"])  # or it would change the library during another test
        assert guest.open(page) == "This link cannot be opened", page
        assert guest.props["arrival"]["data"]["job"] is None


@pytest.mark.parametrize("method", SUMMARIES)
def test_a_guests_callbacks_show_the_result_and_nothing_else(lab, method):
    own, hidden = lab.results[method], lab.hidden
    guest, before = visit(lab.app, lab.links[method]), contents(lab.library)
    assert guest.open(f"/result/{own}?select=group:1").endswith("study")
    answers = guest.fill_page()
    assert not any(map(fault_of, answers))
    assert SECRET not in json.dumps([answers, guest.props]).lower()

    scope = guest.props["scope"]["data"]
    for props in guest.props.values():
        props["n_clicks"] = 1
    changes = [
        {},
        {"scope": {"data": scope | {"result": hidden.sibling}}},
        {"scope": {"data": scope | {"result": hidden.foreign}}},
        {"scope": {"data": scope | {"sheet": hidden.sheet}}},
        {"scope": {"data": scope | {"sets": hidden.sets}}},
        {"scope": {"data": {"result": own}}},
        {"gene-sets": {"value": hidden.sets}},
        {"gene-sets": {"value": "human-go"}},
        {"selection": {"data": f"set:{hidden.selection}"}},
        {'{"display":"first"}': {"value": hidden.sibling}},
    ]
    page, offered = guest.props, [callback["output"] for callback in guest.callbacks]
    for callback in lab.owner.callbacks:
        if callback["output"] not in offered:
            assert guest.call(callback).status_code == 403
            continue
        reads = {wanted["id"] for wanted in (*callback["inputs"], *callback["state"])}
        for change in (change for change in changes if change.keys() <= reads):
            guest.props = page | change
            response = guest.call(callback)
            assert_tells_nothing(lab, response, str(change))
            # What was not shared is answered exactly as what does not exist.
            for name in (name for name in vars(hidden).values() if name in str(change)):
                guest.props = page | json.loads(json.dumps(change).replace(name, NOTHING))
                assert guest.call(callback).text == response.text.replace(name, NOTHING)
    assert contents(lab.library) == before


def test_a_guest_cannot_hide_a_callback_in_a_packed_body(lab):
    body = gzip.compress(json.dumps({"output": "job-outcome.data"}).encode())
    headers = {"Content-Encoding": "gzip", "Content-Type": "application/json"}
    guest = visit(lab.app, lab.links["pca"])
    assert guest.send("POST", "/_dash-update-component", headers, data=body).status_code == 403


def test_what_the_shared_view_names_is_shown_but_opens_no_further(lab):
    own, hidden = lab.results["compare"], lab.hidden
    view = urlencode({"first": hidden.sibling, "select": f"set:{hidden.selection}"})
    guest = visit(lab.app, lab.owner.share(own, view))
    guest.open(guest.get("").location.removeprefix(guest.base))
    assert guest.props['{"display":"first"}']["value"] == hidden.sibling
    assert not any(map(fault_of, guest.fill_page()))
    assert SECRET in json.dumps(guest.props["inspector-body"])
    assert guest.get(f"/api/results/{hidden.sibling}/files/groups.gmt").status_code == 403
    guest.props["scope"]["data"]["result"] = hidden.sibling
    assert all(map(fault_of, guest.fill_page("scope")))


def test_a_link_is_revoked_at_once_and_only_by_those_it_concerns(lab):
    own = lab.results["pca"]
    link = lab.owner.share(own)
    which = {"result": own, "token": link.rpartition("/")[2]}
    assert re.fullmatch("[0-9a-f]{32}", which["token"])

    def status(base=link):
        return visit(lab.app, base).get(f"/api/results/{own}/files/genes.tsv").status_code

    refusal = visit(lab.app, name="other").dialog("switch-share", turn="off", **which)
    assert (refusal, status()) == ("Only owner or an admin can change this link.", 200)
    lab.owner.dialog("switch-share", turn="off", **which)
    assert (status(), status(lab.links["pca"])) == (401, 200)
    visit(lab.app, name="admin").dialog("switch-share", turn="on", **which)
    assert status() == 200


def test_only_the_pages_own_scripts_may_run(lab):
    for client in (lab.owner, visit(lab.app, lab.links["pca"]), visit(lab.app)):
        policy = client.get("/result/any").headers["Content-Security-Policy"]
        sources = re.search("script-src ([^;]*)", policy)[1].split()
        assert all(source.startswith(("'self'", "'sha256-")) for source in sources)


def test_a_guests_token_stays_out_of_the_log(lab, caplog):
    with caplog.at_level("DEBUG", "genequilt"):
        link = lab.owner.share(lab.results["pca"])
        visit(lab.app, link).get("")
    assert f"link:{link[8:14]} GET" in caplog.text
    assert link[8:] not in caplog.text


def test_the_page_in_a_guests_layout_is_only_ever_the_shared_one(lab):
    guest = visit(lab.app, lab.links["hierarchical"])

    def layout(path):
        return guest.get("/_dash-layout", headers={"Referer": f"http://localhost{path}"})

    assert b"heatmap-layout" in layout(f"{guest.base}/result/{lab.results['hierarchical']}").data
    others = [f"/result/{lab.hidden.sibling}", f"/job/{lab.hidden.recipe}", "/example/yeast", "/"]
    for base, path in product(("", guest.base), others):
        response = layout(base + path)
        assert b"opens one result" in response.data
        assert_tells_nothing(lab, response, path)
