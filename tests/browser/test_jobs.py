import re
import shutil

import numpy as np
import pandas as pd
import psutil
import pytest
from playwright.sync_api import expect

from genequilt.app.library import Library
from genequilt.core import Dataset
from genequilt.core.recipe import Recipe
from tests.browser import steps
from tests.dashboard import Dashboard


@pytest.fixture(scope="module")
def dashboard(browser, tmp_path_factory):
    with Dashboard(tmp_path_factory.mktemp("jobs") / "library") as running:
        yield running


@pytest.fixture(scope="module")
def library(dashboard):
    return Library.open(dashboard.data_dir)


@pytest.fixture(scope="module")
def noise(library):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(5000, 40)))
    return library.add_dataset(Dataset.from_frame(frame), "noise").id


@pytest.fixture
def endless(open_page, dashboard, noise):
    """A page that is watching a job which would take many minutes, and that job's process."""
    page = open_page(f"{dashboard.address}/dataset/{noise}/ica")
    steps.field(page, "Components").fill("40")
    page.get_by_text("Advanced").click()
    steps.field(page, "Restarts").fill("1000")
    page.locator("#run").click()
    expect(page.locator("#job-card p")).to_contain_text("Separating components")
    (process,) = dashboard.jobs()
    return page, process


def test_a_job_shows_progress_survives_a_reload_and_can_be_cancelled(endless, open_page, dashboard):
    page, process = endless
    page.reload()
    expect(page.locator("#job-card p")).to_contain_text("Separating components")
    first = page.locator("progress").evaluate("bar => bar.value")
    page.wait_for_function("first => document.querySelector('progress').value > first", arg=first)
    assert dashboard.jobs() == [process]
    expect(open_page(dashboard.address).get_by_text("ICA, running")).to_be_visible()

    page.get_by_role("button", name="Cancel").click()
    expect(page).to_have_url(re.compile("/dataset/"))
    expect(steps.field(page, "Restarts")).to_have_value("1000")
    assert not psutil.wait_procs([process], timeout=30)[1]


def test_a_killed_job_says_so_and_can_be_tried_again(endless):
    page, process = endless
    process.kill()
    expect(page.locator("#job-card")).to_contain_text("stopped before it finished")
    page.get_by_role("button", name="Try again").click()
    expect(page.locator("#job-card p")).to_contain_text("Separating components")
    page.get_by_role("button", name="Cancel").click()
    expect(page.locator("#job-card")).to_be_hidden()


def test_a_waiting_page_gets_its_result_across_a_server_restart(
    open_page, dashboard, library, noise
):
    key = library.store.save_recipe(Recipe.from_settings(noise, "pca", {"components": 3}))
    with library.store.lock(key):
        page = open_page(f"{dashboard.address}/job/{key}")
        expect(page.locator("#job-card p")).to_contain_text(" s")
        dashboard.kill()
        expect(page.locator("#job-card p")).to_contain_text("not answering")
        dashboard.start()
    expect(page.locator(".group")).to_have_count(6)


def test_jobs_still_run_after_the_cache_is_deleted_under_the_server(open_page, dashboard, noise):
    page = open_page(f"{dashboard.address}/dataset/{noise}/pca")
    steps.run(page)
    shutil.rmtree(dashboard.data_dir / "cache")
    steps.field(page, "Components").fill("2")
    steps.run(page)
    expect(page.locator(".group")).to_have_count(4)


def test_a_running_job_outlives_its_cache(open_page, dashboard, library, noise):
    key = library.store.save_recipe(Recipe.from_settings(noise, "pca", {"components": 4}))
    with library.store.lock(key):
        page = open_page(f"{dashboard.address}/job/{key}")
        expect(page.locator("#job-card p")).to_contain_text("Starting ·")
        shutil.rmtree(dashboard.data_dir / "cache", ignore_errors=True)
    expect(page.locator(".group")).to_have_count(8)


def test_settings_that_cannot_work_are_explained(open_page, dashboard, library):
    tiny = library.add_dataset(Dataset.from_frame(pd.DataFrame(np.eye(4) - 0.5)), "tiny").id
    page = open_page(f"{dashboard.address}/dataset/{tiny}/kmeans")
    steps.field(page, "Clusters").fill("0")
    page.locator("#run").click()
    expect(page.locator("#form-problem")).to_contain_text("Clusters cannot be 0")
    steps.field(page, "Clusters").fill("9")
    page.locator("#run").click()
    expect(page.locator("#job-card")).to_contain_text("4 genes cannot make 9 clusters")
    page.get_by_role("button", name="Close").click()
    expect(page.locator(".vacant .notice")).to_be_visible()
    expect(steps.field(page, "Clusters")).to_have_value("9")
