"""Refuse work that cannot fit, before the system kills it."""

import psutil

from genequilt.core.errors import InputError


def available_bytes() -> int:
    return int(psutil.virtual_memory().available)


def require_memory(needed: float, task: str, remedy: str) -> None:
    free = available_bytes()
    if needed > free:
        raise InputError(
            f"{task} needs about {needed / 1e9:.1f} GB of memory, and {free / 1e9:.1f} GB is free."
            f" {remedy}"
        )
