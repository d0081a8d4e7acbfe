"""How large a file may be. Each limit is checked before the memory is spent."""

from genequilt.core.errors import InputError

MOST_BYTES = 2_000_000_000
MOST_ROWS = 2_000_000
MOST_COLUMNS = 100_000
MOST_CELLS = 250_000_000


def check_bytes(name: str, size: int) -> None:
    if size > MOST_BYTES:
        raise InputError(
            f"{name} holds over {MOST_BYTES / 1e9:g} GB, which is the limit."
            " Export fewer samples or fewer digits."
        )


def check_shape(name: str, rows: int, columns: int) -> None:
    for size, most, noun in (
        (rows, MOST_ROWS, "rows"),
        (columns, MOST_COLUMNS, "columns"),
        (rows * columns, MOST_CELLS, "cells"),
    ):
        if size > most:
            raise InputError(
                f"{name} has {size:,} {noun}, and the limit is {most:,}. Export a part of it."
            )
