"""Annotations from sample names such as "wt_30min_2"."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

from genequilt.core.dataset import Dataset
from genequilt.core.errors import InputError
from genequilt.core.readers.columns import annotated
from genequilt.core.wording import counted, listed

# From the least to the most likely to stand inside a part, as in "ko-1_0.5h".
_SEPARATORS = "_ ,-."


def name_parts(names: Sequence[str]) -> list[list[str]]:
    """A column for each part, split at the separator that most of the names have."""
    separator = max(_SEPARATORS, key=lambda mark: sum(mark in name for name in names))
    split = ([part.strip() for part in name.split(separator) if part.strip()] for name in names)
    return [list(column) for column in zip_longest(*split, fillvalue="")]


def with_name_parts(dataset: Dataset, titles: Sequence[str]) -> Dataset:
    """Annotate the samples with the first parts of their names, under `titles`."""
    names, parts = dataset.sample_ids, name_parts(dataset.sample_ids)
    if len(titles) > len(parts):
        raise InputError(
            f"Sample names such as {listed(names, 1)} have {counted(len(parts), 'part')}, but"
            f" {len(titles)} titles were given. Give at most one for each part (--name-parts)."
        )
    notes = dataset.notes
    if short := [name for name, last in zip(names, parts[-1], strict=True) if not last]:
        notes += (
            f"These names have fewer parts than others; check their labels: {listed(short)}.",
        )
    samples = annotated(dataset.samples, zip(titles, parts, strict=False))
    return replace(dataset, samples=samples, notes=notes)
