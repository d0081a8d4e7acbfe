"""Many jobs at once, through the same requests as Dash's renderer makes."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlencode
from urllib.request import Request, urlopen

from genequilt.app.library import Library
from genequilt.core import Dataset
from genequilt.core.recipe import Recipe
from tests.dashboard import Dashboard
from tests.planted import planted_frame

USERS, JOBS_EACH = 4, 25
METHODS = ("hierarchical", "kmeans", "som", "pca", "ica")
MOST_POLLS = 3000


def call(dashboard, key, handles):
    body = {
        "output": "job-outcome.data",
        "outputs": {"id": "job-outcome", "property": "data"},
        "inputs": [
            {
                "id": "job-request",
                "property": "data",
                "value": {"task": {"kind": "fit", "recipe": key}},
            }
        ],
        "changedPropIds": ["job-request.data"],
    }
    address = f"{dashboard.address}/_dash-update-component?{urlencode(handles)}"
    request = Request(address, json.dumps(body).encode(), {"Content-Type": "application/json"})
    with urlopen(request, timeout=120) as response:
        return json.load(response)


def run_all(dashboard, keys):
    """Start every job before looking at any, then wait for each."""
    started = [call(dashboard, key, {}) for key in keys]
    outcomes = []
    for key, job in zip(keys, started, strict=True):
        for _ in range(MOST_POLLS):
            answer = call(dashboard, key, {"cacheKey": job["cacheKey"], "job": job["job"]})
            if "response" in answer:
                outcomes.append(answer["response"]["job-outcome"]["data"])
                break
            time.sleep(0.1)
        else:
            raise AssertionError(f"the job for {key} hangs")
    return outcomes


def test_four_users_run_a_hundred_jobs_at_once(tmp_path):
    library = Library.open(tmp_path / "library")
    frame = planted_frame()
    dataset = library.add_dataset(Dataset.from_frame(frame.mask(frame == frame.max())), "study").id
    recipes = [
        Recipe.from_settings(dataset, METHODS[n % 5], {"seed": n}) for n in range(USERS * JOBS_EACH)
    ]
    keys = [library.store.save_recipe(recipe) for recipe in recipes]
    # Everyone also asks for the first job, which is to be shared.
    wanted = [[keys[0], *keys[user::USERS]] for user in range(USERS)]

    with Dashboard(library.root) as dashboard, ThreadPoolExecutor(USERS) as users:
        outcomes = list(users.map(lambda own: run_all(dashboard, own), wanted))

    for own, answers in zip(wanted, outcomes, strict=True):
        assert answers == [{"link": f"/result/{library.store.answer(key)}"} for key in own]
    assert len(library.catalogue.results()) == USERS * JOBS_EACH
    assert "Traceback" not in dashboard.log.read_text()
