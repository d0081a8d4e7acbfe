"""Dash's diskcache manager, with jobs that queue, are shared, and outlive the page that asked."""

import threading
import time
from collections.abc import Callable
from functools import partial
from typing import Any, override

from dash import DiskcacheManager

from genequilt.app import urls
from genequilt.app.jobs.journal import Journal
from genequilt.app.jobs.queue import Job, Queue, Runner
from genequilt.app.jobs.supervisor import supervise
from genequilt.app.jobs.tasks import Outcome, known_outcome
from genequilt.app.library import Library
from genequilt.app.settings import Settings
from genequilt.app.visitor import visitor

# A poll is answered when its job ends, or else after this long.
_HELD_SECONDS = 0.3
_THREADS_PER_HELD_POLL = 4
# Dash would poll on after the page has moved on. So the poll is ended, and the page asks again.
_LONGEST_POLL_SECONDS = 3


class JobManager(DiskcacheManager):
    """Both of Dash's handles, the cache key and the job, are the id of a job in the queue."""

    def __init__(self, library: Library, settings: Settings) -> None:
        journal = Journal(library)
        super().__init__(journal.cache)  # type: ignore[no-untyped-call]
        self._library = library
        self._holding = threading.Semaphore(settings.threads // _THREADS_PER_HELD_POLL)
        self.queue = Queue(settings, journal, _runner(library, settings))

    def start(self, task: dict[str, Any]) -> Job:
        return self.queue.ask(task, visitor().name, known_outcome(self._library, task))

    def close(self) -> None:
        self.queue.close()

    @override
    def build_cache_key(self, fn: Any, args: Any, *_: Any, **__: Any) -> str:
        """A page that is following a job names it, so that one which has failed is not rerun."""
        return (self.queue.find(args[0].get("follow")) or self.start(args[0]["task"])).id

    @override
    def make_job_fn(self, fn: Callable[..., Outcome], progress: Any, key: Any = None) -> Any:
        return fn

    @override
    def call_job_fn(self, key: str, job_fn: Any, args: Any, context: Any) -> str:
        return key

    @override
    def get_progress(self, key: str) -> list[dict[str, Any]] | None:
        job = self.queue.find(key)
        return [self._progress(job)] if job and not job.outcome else None

    @override
    def get_result(self, key: str, job: Any) -> Any:
        found = self.queue.find(key)
        if found is None:
            return {"later": 0}  # lost in a restart; asking again starts it
        held = self._hold(found)
        if visitor().name not in found.users:
            return {"cancelled": "The job goes on for the others who asked for it."}
        if outcome := found.outcome:
            found.told = True
            return {"link": urls.mount().path + outcome["link"]} if "link" in outcome else outcome
        seconds = time.time() - found.asked
        if not held:
            return {"later": max(seconds, _LONGEST_POLL_SECONDS)}
        return {"later": 0} if seconds > _LONGEST_POLL_SECONDS else self.UNDEFINED

    @override
    def job_running(self, job: Any) -> bool:
        """Always: `get_result` reports a job's end. Dash would drop one that ended in between."""
        return True

    @override
    def terminate_job(self, job: Any) -> None:
        """Dash calls this when a page moves on to another job. Only Cancel may stop one."""

    @override
    def get_updated_props(self, key: str) -> dict[str, Any]:
        return {}

    def _hold(self, job: Job) -> bool:
        """Wait a little for the job's end, unless that would leave pages too few threads."""
        if not self._holding.acquire(blocking=False):
            return False
        try:
            job.ended.wait(0 if job.outcome else _HELD_SECONDS)
        finally:
            self._holding.release()
        return True

    def _progress(self, job: Job) -> dict[str, Any]:
        place = self.queue.place(job)
        waiting = "Next in line" if place == 1 else f"Number {place} in line"
        fraction, label = job.progress or (0, waiting)
        seconds = time.time() - job.asked
        return {"job": job.id, "fraction": fraction, "label": label, "seconds": seconds}


def _runner(library: Library, settings: Settings) -> Runner:
    if not settings.broker:
        return partial(supervise, library.root)
    from genequilt.app.jobs.workers import Workers

    return Workers(settings.broker, library).run
