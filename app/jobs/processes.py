"""Where job processes come from.

Forking the web process can hang: its threads may hold locks, and OpenMP does not survive a fork.
A fresh interpreter is safe, but its imports take longer than most jobs. So jobs are forked from a
quiet parent that has only loaded `preload`. Windows cannot fork, and starts an interpreter.
"""

import multiprocessing
import sys
from typing import Any

CONTEXT: Any = multiprocessing.get_context("spawn" if sys.platform == "win32" else "forkserver")
CONTEXT.set_forkserver_preload(["genequilt.app.jobs.preload"])


def warm_up() -> None:
    """Start the parent now, without waiting for it, so that the first job need not."""
    if sys.platform != "win32":
        from multiprocessing import forkserver

        forkserver.ensure_running()
