"""The queue's rules, with jobs that run until the test lets them end."""

import shutil
import threading

import pytest

from genequilt.app.jobs import manager
from genequilt.app.jobs.journal import Journal
from genequilt.app.jobs.queue import Queue
from genequilt.app.jobs.supervisor import CANCELLED
from genequilt.app.library import Library
from genequilt.app.settings import Settings
from genequilt.app.visitor import Visitor
from tests.client import eventually


class Runs:
    def __init__(self, root):
        self.library, self.started, self.queues = Library.open(root), [], []
        self.may_end = threading.Semaphore(0)

    def queue(self, **settings):
        self.queues.append(Queue(Settings(jobs=1, **settings), Journal(self.library), self.run))
        return self.queues[-1]

    def run(self, order, watch):
        self.started.append((order.task["n"], order.user))
        while not self.may_end.acquire(timeout=0.01):
            if not watch((0.5, "Running")):
                return CANCELLED
        return {"link": str(order.task["n"])}

    def finish(self, *jobs):
        self.may_end.release(len(jobs))
        eventually(lambda: all(job.outcome for job in jobs))


@pytest.fixture
def runs(tmp_path):
    made = Runs(tmp_path)
    yield made
    for queue in made.queues:
        queue.close()


def test_jobs_know_their_place_and_run_in_order_once(runs):
    queue = runs.queue()
    jobs = [queue.ask({"n": n}, user) for n, user in enumerate("abab")]
    assert queue.ask({"n": 2}, "c") is jobs[2]
    eventually(lambda: runs.started)
    assert list(map(queue.place, jobs)) == [0, 1, 2, 3]
    queue.cancel({"n": 1}, Visitor("b"))
    assert queue.place(jobs[3]) == 2
    runs.finish(jobs[0], jobs[2], jobs[3])
    assert runs.started == [(0, "a"), (2, "a"), (3, "b")]


def test_a_member_at_their_limit_is_told_and_can_still_join_others(runs):
    queue = runs.queue(jobs_per_user=2)
    first, _, third = (queue.ask({"n": n}, "a") for n in range(3))
    assert "You have 2 jobs" in third.outcome["error"]
    assert queue.ask({"n": 3}, "b") is queue.ask({"n": 3}, "a")
    runs.finish(first)
    assert queue.ask({"n": 2}, "a").outcome is None


def test_a_shared_job_stops_when_the_last_who_asked_or_an_admin_cancels(runs):
    queue = runs.queue()
    job, other = queue.ask({"n": 0}, "a"), queue.ask({"n": 1}, "a")
    queue.ask({"n": 0}, "b")
    for name in ("a", "a", "bystander"):
        queue.cancel({"n": 0}, Visitor(name))
    assert job.outcome is None
    queue.cancel({"n": 0}, Visitor("b"))
    queue.cancel({"n": 1}, Visitor("boss", admin=True))
    assert job.outcome == other.outcome == CANCELLED


def test_a_restart_resumes_jobs_in_order_but_not_one_that_keeps_stopping_the_server(runs):
    queue = runs.queue()
    ids = [queue.ask({"n": n}, "a").id for n in range(3)]
    for count in (1, 2):
        eventually(lambda count=count: len(runs.started) == count)
        queue.close()
        queue = runs.queue()
    stopped, *rest = map(queue.find, ids)
    runs.finish(*rest)
    assert "stopped twice" in stopped.outcome["error"]
    assert [n for n, _ in runs.started] == [0, 0, 1, 2]
    queue.close()
    assert runs.queue().latest() == []


def test_the_journal_is_made_again_if_the_cache_is_deleted(runs):
    queue = runs.queue()
    shutil.rmtree(runs.library.cache_dir())
    job = queue.ask({"n": 0}, "a")
    assert [entry["id"] for entry in Journal(runs.library).entries()] == [job.id]


@pytest.mark.parametrize(("threads", "held"), [(8, True), (1, False)])
def test_a_poll_waits_for_the_jobs_end_unless_threads_are_few(runs, monkeypatch, threads, held):
    monkeypatch.setattr(manager, "_HELD_SECONDS", 60)
    monkeypatch.setattr(manager, "_runner", lambda *_: runs.run)
    jobs = manager.JobManager(runs.library, Settings(threads=threads))
    runs.queues.append(jobs.queue)
    job = jobs.start({"kind": "test", "n": 7})
    if held:
        threading.Timer(0.05, runs.may_end.release).start()
    answer = jobs.get_result(job.id, job.id)
    assert answer == {"link": "7"} if held else answer["later"] > 0
