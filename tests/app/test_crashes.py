"""Whenever a job or the server dies, or the disk fills, what was given out still opens."""

import json
import os
import random
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from itertools import count, product
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest
import requests

from genequilt.app.archive.references import ids_in, kinds
from genequilt.app.library import Library
from genequilt.core.hashing import content_id
from genequilt.core.recipe import Recipe
from genequilt.core.store.folders import ASIDE
from tests.client import Client, fault_of, fit
from tests.dashboard import Dashboard
from tests.lab import make_lab, member, recipe_of

KILLS, SERVER_KILLS = 50, 6
STAGES = ("uploading", "reading", "accepting", "fitting", "sharing")


class StoppedError(Exception):
    """The page was told that something did not work."""


class Work:
    """Someone who takes one new matrix after another from a file to a guest's link."""

    def __init__(self, dashboard):
        self.dashboard, self.client = dashboard, member(dashboard, "owner")
        self.given, self.stage, self.seeds = {}, "", count()

    def once(self, before=None):
        """`before` maps a stage to what is to happen as it begins."""
        client = self.client
        self._enter("uploading", before)
        values = np.random.default_rng(next(self.seeds)).normal(size=(1200, 12))
        table = pd.DataFrame(values).add_prefix("s").add_prefix("g", axis=0).to_csv().encode()
        response = client.send("POST", "/api/uploads?name=study.csv", data=table)
        if not response.ok:
            raise StoppedError(response.json()["error"])
        self._enter("reading", before)
        client.open(response.json()["link"])
        client.open(self._link(client.props["arrival"]["data"]["job"]["task"]))
        self._enter("accepting", before)
        if fault := fault_of(client.trigger("accept", 1, prop="n_clicks")):
            raise StoppedError(fault)
        # Accepting starts a fit at once, so the stage of fitting needs a second one.
        first = client.props["destination"]["data"]["job"]["task"]
        self._link(first)
        store = Library(self.dashboard.data_dir).store
        dataset = store.load_recipe(first["recipe"]).dataset
        key = store.save_recipe(Recipe.from_settings(dataset, "hierarchical", {"linkage": "ward"}))
        self._enter("fitting", before)
        result_id = self._link(fit(key)).rpartition("/")[2]
        self._enter("sharing", before)
        groups = f"/api/results/{result_id}/files/groups.gmt"
        self.given[""] = self.given.get("", {}) | {result_id: client.get(groups).text}
        if fault := client.dialog("add-share", result=result_id):
            raise StoppedError(fault)
        token = client.props["dialog-outcome"]["data"]["copy"].rpartition("/")[2]
        self.given[f"/shared/{token}"] = {result_id: self.given[""][result_id]}

    def until_stopped(self):
        try:
            while True:
                self.once()
        except (StoppedError, requests.RequestException) as error:
            return error

    def check_links(self):
        for base, results in self.given.items():
            client = Client(self.dashboard.address + base) if base else self.client
            for result_id, groups in results.items():
                assert client.open(f"/result/{result_id}") == "Heatmap · study"
                assert client.get(f"/api/results/{result_id}/files/groups.gmt").text == groups
                assert client.get(f"/api/results/{result_id}/tiles/none/0/0").ok
        assert self.client.open("/") == "Library"

    def _enter(self, stage, before):
        self.stage = stage
        if stage in (before or {}):
            before[stage]()

    def _link(self, task):
        outcome = self.client.run(task)
        if "link" not in outcome:
            raise StoppedError(outcome["error"])
        return outcome["link"]


def assert_all_whole(library):
    store = library.store
    for kind in kinds(library.root):
        for folder in kind.glob("[!.]*"):
            record = library.records(kind.name, "record").load(folder.name)
            if kind.name == "datasets":
                assert store.load_dataset(folder.name).id == folder.name
            elif kind.name != "recipes":
                assert content_id(*record) == folder.name
    for answer in library.root.glob("answers/[!.]*"):
        (named,) = ids_in((answer / "manifest.json").read_text())
        assert named in store.results or named in store.prepared
    for entry in library.catalogue.datasets():
        store.with_sheet(store.load_dataset(entry.id), entry.sheet)
    for entry in library.catalogue.results():
        assert store.load_result(entry.id).groups
    assert library.catalogue.database.rows("PRAGMA integrity_check") == [("ok",)]


def test_fifty_kills_lose_no_link_and_leave_nothing_half_written(tmp_path):
    library, _ = make_lab(tmp_path)
    chance = random.Random(0)
    moments = ["uploading", "accepting", "fitting", "saving", "saving", "sharing"]
    plan = [("server", moment) for moment in moments[:SERVER_KILLS]]
    plan += [
        ("job", chance.choice(["reading", "fitting", "saving"]))
        for _ in range(KILLS - SERVER_KILLS)
    ]
    chance.shuffle(plan)

    def writes():
        return set(library.root.glob(f"[dprs]*/{ASIDE}*"))

    def wait_for(moment):
        earlier = writes()
        while not (writes() - earlier if moment == "saving" else work.stage == moment):
            assert not working.done(), working.result()
            time.sleep(0.0005)
        time.sleep(chance.uniform(0, 0.1 if moment in ("reading", "fitting") else 0.003))

    with Dashboard(library.root) as dashboard, ThreadPoolExecutor(1) as thread:
        work = Work(dashboard)
        work.once()
        for victim, moment in plan:
            work.stage = ""
            working = thread.submit(work.until_stopped)
            wait_for(moment)
            if victim == "server":
                dashboard.kill()
                assert isinstance(working.result(), requests.RequestException)
                dashboard.start()
                continue
            while not working.done():  # a job that had just ended does not count
                for job in dashboard.jobs():
                    with suppress(psutil.NoSuchProcess):
                        job.kill()
                time.sleep(0.05)
            assert "stopped before it finished" in str(working.result())
        work.once()
        work.check_links()
    assert_all_whole(library)
    assert "Traceback" not in dashboard.log.read_text()


def test_a_job_cut_off_with_the_server_finishes_after_a_restart_with_no_page_open(tmp_path):
    library, entry = make_lab(tmp_path)
    key = recipe_of(library, entry, "pca").key
    with Dashboard(library.root) as dashboard:
        client = member(dashboard, "other")
        with library.store.lock(key):
            job = client.start(fit(key))
            client.wait(
                job, until=lambda news: news.get("label") == "Starting" and dashboard.jobs()
            )
            processes = dashboard.jobs()
            dashboard.process.kill()  # alone: its job must not run on, unwatched
            assert not psutil.wait_procs(processes, timeout=60)[1]
        dashboard.kill()
        dashboard.start()
        assert client.wait(job) == {"link": f"/result/{library.store.answer(key)}"}
    assert [result.owner for result in library.catalogue.results()] == ["other"]


def test_a_full_disk_is_reported_and_loses_nothing(tmp_path):
    """On a small disk in a mount namespace of its own."""
    disk = tmp_path / "disk"
    disk.mkdir()
    script = 'mount -t tmpfs -o size=32m tmpfs "$0" && exec "$@"'
    inside = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, disk]
    if sys.platform != "linux" or subprocess.run([*inside, "true"]).returncode:
        pytest.skip("this system does not let a test mount a disk of its own")
    command = [*inside, sys.executable, "-m", "tests.app.test_crashes", disk]
    done = subprocess.run(command, capture_output=True, text=True, cwd=Path(__file__).parents[2])
    assert done.returncode == 0, done.stderr
    stopped = json.loads(done.stdout)
    assert set(stopped) == set(STAGES)
    assert all(said.startswith("The disk is full") for said in stopped.values()), stopped


def fill_and_check(disk):
    """Fill the disk, wholly or nearly, at the start of each stage in turn."""
    library, _ = make_lab(disk)
    dashboard, ballast, stopped = Dashboard(library.root), disk / "ballast", {}
    dashboard.log = disk.with_suffix(".log")

    def leave_free(size):
        ballast.unlink(missing_ok=True)
        room = os.statvfs(disk)
        ballast.write_bytes(bytes(room.f_bavail * room.f_frsize - size))

    with dashboard:
        work = Work(dashboard)
        work.once()
        for stage, free in product(STAGES, (0, 40_000)):
            ballast.unlink(missing_ok=True)
            try:
                work.once({stage: partial(leave_free, free)})
            except StoppedError as error:
                stopped[work.stage] = str(error)
        leave_free(0)
        work.check_links()
        dashboard.kill()
        leave_free(0)
        dashboard.start()
        work.check_links()
        assert_all_whole(library)
        ballast.unlink()
        work.once()
        work.check_links()
    assert_all_whole(library)
    print(json.dumps(stopped))


if __name__ == "__main__":
    fill_and_check(Path(sys.argv[1]))
