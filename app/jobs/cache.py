"""The diskcache through which a job tells the web process its progress and outcome."""

from typing import Any

import diskcache

from genequilt.app.library import Library

KEPT_SECONDS = 3600


def open_job_cache(library: Library) -> Any:
    return diskcache.Cache(library.cache_dir() / "jobs")


def progress_key(job_key: str) -> str:
    """The outcome is under the job's own key."""
    return f"{job_key}-progress"
