"""Corrections to a reader's guesses."""

from typing import Literal

from genequilt.core.parameters import Parameters, setting
from genequilt.core.scale import SCALE_LABELS, Scale


class ReadOptions(Parameters):
    scale: Scale | None = setting(
        None,
        "Scale",
        "Decides whether a log is taken.",
        labels=SCALE_LABELS,
        blank="From the values",
    )
    id_column: int | None = setting(
        None, "Gene IDs", "The column that names each row, counting from 1.", ge=1, blank="Guessed"
    )
    annotation_columns: tuple[str, ...] = setting(
        (), "Not samples", "Columns of numbers that describe the genes."
    )
    sample_columns: tuple[str, ...] = setting(
        (), "Samples after all", "Columns that were taken for annotation, but are samples."
    )
    decimal: Literal["point", "comma"] | None = setting(
        None,
        "Decimal mark",
        "Whether 1,234 is over a thousand or about one.",
        labels={"point": "Point (1.5)", "comma": "Comma (1,5)"},
        blank="From the values",
    )
    rows_are: Literal["genes", "samples"] = setting(
        "genes", "Rows are", "Most files have a row for each gene."
    )
