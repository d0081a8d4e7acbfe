"""Files to datasets. A format is recognised by its content, never by its name."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from genequilt.core import progress
from genequilt.core.dataset import Dataset
from genequilt.core.errors import InputError
from genequilt.core.readers.geo_dataset import is_geo_dataset, read_geo_dataset
from genequilt.core.readers.matrix import read_matrix
from genequilt.core.readers.options import ReadOptions
from genequilt.core.readers.sample_sheet import with_sample_sheet
from genequilt.core.readers.text import read_text

__all__ = ["ReadOptions", "read_dataset"]


def read_dataset(
    paths: Sequence[Path], options: ReadOptions | None = None, samples: Path | None = None
) -> Dataset:
    """Read one matrix, or several with the same genes side by side, and a sample sheet."""
    parts = []
    for position, path in enumerate(paths):
        with progress.step(
            position / len(paths), (position + 1) / len(paths), f"Reading {path.name}"
        ):
            text = read_text(path)
            reader = read_geo_dataset if is_geo_dataset(text) else read_matrix
            parts.append(reader(text, options or ReadOptions()))
    dataset = parts[0] if len(parts) == 1 else _side_by_side(parts, paths)
    return with_sample_sheet(dataset, read_text(samples)) if samples else dataset


def _side_by_side(parts: list[Dataset], paths: Sequence[Path]) -> Dataset:
    first = parts[0]
    for part, path in zip(parts, paths, strict=True):
        if part.gene_ids != first.gene_ids:
            raise InputError(
                f"{path.name} and {paths[0].name} do not list the same genes in the same order."
                " Join them into one table first. A sample sheet goes after --samples."
            )
        if part.scale != first.scale:
            raise InputError(
                f"{paths[0].name} looks like {first.scale} and {path.name} like {part.scale}."
                " If they are on one scale, name it (--scale)."
            )
    return replace(
        first,
        values=np.hstack([part.values for part in parts]),
        samples=pd.concat([part.samples for part in parts], ignore_index=True).fillna(""),
        notes=tuple(dict.fromkeys(note for part in parts for note in part.notes)),
    )
