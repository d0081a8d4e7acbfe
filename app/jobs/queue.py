"""Jobs run first come, first served. Everyone who asks for one task shares one run."""

import logging
import secrets
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

from genequilt.app.faults import plain_message
from genequilt.app.jobs.journal import Journal
from genequilt.app.jobs.supervisor import CANCELLED, Order, Progress, Watcher
from genequilt.app.jobs.tasks import Outcome
from genequilt.app.settings import Settings
from genequilt.app.visitor import Visitor
from genequilt.core.hashing import content_id
from genequilt.core.wording import counted

type Runner = Callable[[Order, Watcher], Outcome]

_KEPT_SECONDS = 24 * 3600
_MOST_KEPT = 5000
# The job may be what stops the server, so it is not resumed for ever.
_MOST_STARTS = 2
_INTERRUPTED = "The server stopped twice while this job was running. Run it again if you need it."

log = logging.getLogger("genequilt.jobs")


@dataclass(eq=False)
class Job:
    """`users` are waiting for it, and the first of them will own its result."""

    task: dict[str, Any]
    users: list[str]
    asked: float = field(default_factory=time.time)
    starts: int = 0
    progress: Progress | None = None
    outcome: Outcome | None = None
    told: bool = False
    id: str = field(default_factory=lambda: secrets.token_hex(8))

    def __post_init__(self) -> None:
        self.key = content_id(self.task)
        self.ended = threading.Event()

    def __str__(self) -> str:
        return f"Job {self.id} ({self.task.get('kind')!r}, for {self.users[0] or 'the operator'})"


class Queue:
    def __init__(self, settings: Settings, journal: Journal, runner: Runner) -> None:
        self._settings, self._journal, self._runner = settings, journal, runner
        self._lock = threading.RLock()
        self._jobs: dict[str, Job] = {}
        self._unfinished: dict[str, Job] = {}
        self._closed = False
        self._slots = ThreadPoolExecutor(settings.jobs, thread_name_prefix="job")
        for entry in sorted(journal.entries(), key=lambda entry: entry["asked"]):
            self._resume(Job(**entry))

    def ask(self, task: dict[str, Any], user: str, outcome: Outcome | None = None) -> Job:
        """Join the task's job or queue a new one, unless its `outcome` is known already."""
        job = Job(task, [user])
        with self._lock:
            if under_way := self._unfinished.get(job.key):
                if user not in under_way.users:
                    under_way.users.append(user)
                    self._note(under_way)
                return under_way
            self._forget_old()
            self._jobs[job.id] = job
            job.outcome = outcome or self._refusal(user)
            if not job.outcome:
                self._enqueue(job)
        return job

    def cancel(self, task: dict[str, Any], who: Visitor) -> None:
        """A job goes on while anyone else waits for it, unless an admin cancels."""
        with self._lock:
            job = self._unfinished.get(content_id(task))
            if job and (who.admin or job.users == [who.name]):
                self._finish(job, CANCELLED)
            elif job and who.name in job.users:
                job.users.remove(who.name)
                self._note(job)

    def find(self, job_id: str | None) -> Job | None:
        return self._jobs.get(job_id or "")

    def latest(self) -> list[Job]:
        """The last job of each task, finished or not."""
        with self._lock:
            return list({job.key: job for job in self._jobs.values()}.values())

    def place(self, job: Job) -> int:
        """From 1 for the job that starts next; 0 if it has started."""
        with self._lock:
            waiting = [other for other in self._unfinished.values() if other.progress is None]
        return waiting.index(job) + 1 if job in waiting else 0

    def close(self) -> None:
        """Stop the jobs, and leave them in the journal."""
        self._closed = True
        self._slots.shutdown(cancel_futures=True)

    def _refusal(self, user: str) -> Outcome | None:
        most = self._settings.jobs_per_user
        if not user or sum(job.users[0] == user for job in self._unfinished.values()) < most:
            return None
        return {
            "error": f"You have {counted(most, 'job')} waiting or running, which is this server's"
            " limit. Try again when one has finished, or open one from the library and cancel it."
        }

    def _resume(self, job: Job) -> None:
        with self._lock:
            self._jobs[job.id] = job
            if job.starts < _MOST_STARTS:
                log.info("%s is resumed", job)
                self._enqueue(job)
            else:
                self._finish(job, {"error": _INTERRUPTED})

    def _enqueue(self, job: Job) -> None:
        self._unfinished[job.key] = job
        self._note(job)
        self._slots.submit(self._run, job)

    def _note(self, job: Job) -> None:
        names = ("id", "task", "users", "asked", "starts")
        self._journal.write(job.key, {name: getattr(job, name) for name in names})

    def _run(self, job: Job) -> None:
        def watch(progress: Progress) -> bool:
            job.progress = progress
            return not (job.outcome or self._closed)

        with self._lock:
            if not watch((0, "Starting")):
                return
            job.starts += 1
            self._note(job)
        log.info("%s starts after %.1f s", job, time.time() - job.asked)
        limits = self._settings.job_minutes, self._settings.job_memory_gb
        try:
            outcome = self._runner(Order(job.task, job.users[0], *limits), watch)
        except Exception as error:
            outcome = {"error": plain_message(error)}
        with self._lock:
            if not (job.outcome or self._closed):
                self._finish(job, outcome)

    def _finish(self, job: Job, outcome: Outcome) -> None:
        job.outcome = outcome
        self._unfinished.pop(job.key, None)
        self._journal.erase(job.key)
        job.ended.set()
        log.info("%s ends after %.1f s: %s", job, time.time() - job.asked, outcome)

    def _forget_old(self) -> None:
        finished = [job for job in self._jobs.values() if job.outcome]
        for place, job in enumerate(reversed(finished)):
            if place >= _MOST_KEPT or time.time() - job.asked > _KEPT_SECONDS:
                del self._jobs[job.id]
