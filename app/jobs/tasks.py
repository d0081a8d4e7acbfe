"""What a job does. Each task saves its own outcome, so a closed tab loses nothing."""

import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from genequilt.app import urls
from genequilt.app.faults import plain_message
from genequilt.app.figures.tiles import pyramid, usual_standardization
from genequilt.app.jobs.cache import KEPT_SECONDS, open_job_cache, progress_key
from genequilt.app.library import Library
from genequilt.app.shown import stored_result
from genequilt.app.uploads import Upload
from genequilt.core import progress
from genequilt.core.examples import EXAMPLES
from genequilt.core.readers import ReadOptions
from genequilt.core.recipe import Recipe

Task = Mapping[str, Any]
Outcome = dict[str, Any]
Report = Callable[[float, str], None]

_REPORT_SECONDS = 0.05


def perform(set_progress: Report, request: Mapping[str, Any], library: Library) -> Outcome:
    """The dashboard's one background callback: a task to a link, or to a message."""
    task = request["task"]
    try:
        with progress.listening(set_progress):
            return {"link": _TASKS[task["kind"]](library, task)}
    except Exception as error:
        return {"error": plain_message(error)}


def run_job(callback: Callable[..., Outcome], request: Task, root: Path, key: str) -> None:
    """The body of a job's process."""
    library = Library(root)
    last_report, last_label = 0.0, ""
    with open_job_cache(library) as cache:

        def report(fraction: float, label: str) -> None:
            nonlocal last_report, last_label
            if label != last_label or time.monotonic() - last_report > _REPORT_SECONDS:
                last_report, last_label = time.monotonic(), label
                cache.set(progress_key(key), (fraction, label), expire=KEPT_SECONDS)

        outcome = callback(report, request, library)
    with open_job_cache(library) as cache:  # anew, in case it was deleted meanwhile
        cache.set(key, outcome, expire=KEPT_SECONDS)


def _fit(library: Library, task: Task) -> str:
    return _run(library, library.store.load_recipe(task["recipe"]))


def _open_example(library: Library, task: Task) -> str:
    example = EXAMPLES[task["name"]]
    dataset = example.read()
    if not library.catalogue.find_dataset(dataset.id):  # or the user's edits would be undone
        library.add_dataset(dataset, example.title, example.gene_sets)
    return _run(library, Recipe.from_settings(dataset.id, example.method, example.settings))


def _read_upload(library: Library, task: Task) -> str:
    Upload.find(library, task["upload"]).read(ReadOptions.checked(task["options"]))
    return urls.import_page(task["upload"], task["options"])


def _run(library: Library, recipe: Recipe) -> str:
    with progress.step(0, 0.97, "Starting"):
        result_id = library.run(recipe)
    result = stored_result(library, result_id)
    if len(result.fit.gene_order()):
        with progress.step(0.97, 1, "Drawing the heatmap"):
            pyramid(library, result_id, usual_standardization(result.dataset))
    return urls.result(result_id)


_TASKS = {"fit": _fit, "example": _open_example, "read": _read_upload}
