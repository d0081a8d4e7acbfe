"""A sample sheet: a row for each sample, matched to the matrix by name."""

import re
from collections import Counter
from dataclasses import replace

from genequilt.core.dataset import Dataset
from genequilt.core.errors import InputError
from genequilt.core.readers.delimited import read_table
from genequilt.core.readers.text import Text
from genequilt.core.wording import counted, listed, quoted


def with_sample_sheet(dataset: Dataset, text: Text) -> Dataset:
    """Add the sheet's columns to the samples. The names may be in any of its columns."""
    table = read_table(text)
    columns = [table.texts(column) for column in range(len(table.header))]
    matches = [_match(dataset.sample_ids, names) for names in columns]
    key = max(range(len(columns)), key=lambda column: len(matches[column]))
    rows, names = matches[key], columns[key]
    if not rows:
        raise InputError(
            f"No sample of the matrix is named in {text.name}. The matrix has"
            f" {listed(dataset.sample_ids, 3)}; the sheet has {listed(columns[0], 3)}."
            " Use the same names in both."
        )
    _check_repeats(text, dataset, names, columns)

    samples = dataset.samples.copy()
    for column, (title, cells) in enumerate(zip(table.header, columns, strict=True)):
        if column != key and any(cells):
            title = title or f"column {column + 1}"
            while title in samples:
                title += "_"
            samples[title] = [cells[rows[n]] if n in rows else "" for n in range(len(samples))]
    absent = [name for n, name in enumerate(dataset.sample_ids) if n not in rows]
    matched = {names[row] for row in rows.values()}
    unused = [name for name in names if name not in matched]
    notes = dataset.notes
    if absent:
        notes += (f"{counted(len(absent), 'sample')} not in {text.name}: {listed(absent)}.",)
    if unused:
        notes += (
            f"{counted(len(unused), 'name')} in {text.name} not in the matrix: {listed(unused)}.",
        )
    return replace(dataset, samples=samples, notes=notes)


def _match(samples: list[str], names: list[str]) -> dict[int, int]:
    """Sample position to sheet row: verbatim, or else loosely if that is unambiguous."""
    if samples == names:
        return {position: position for position in range(len(samples))}
    verbatim = {name: row for row, name in enumerate(names)}
    taken = set(samples)
    loose = {_loosely(name): row for row, name in enumerate(names) if name not in taken}
    spellings = Counter(map(_loosely, set(names))) | Counter(map(_loosely, taken))
    rows = {}
    for position, sample in enumerate(samples):
        if sample in verbatim:
            rows[position] = verbatim[sample]
        elif _loosely(sample) in loose and spellings[_loosely(sample)] == 1:
            rows[position] = loose[_loosely(sample)]
    return rows


def _loosely(name: str) -> str:
    """R turns "wt-1" into "wt.1". Signs are kept apart: "CD4+" is not "CD4-"."""
    return re.sub(r"(?<=\w)[-._ ]+(?=\w)", ".", name).casefold()


def _check_repeats(
    text: Text, dataset: Dataset, names: list[str], columns: list[list[str]]
) -> None:
    if names == dataset.sample_ids:
        return
    seen: dict[str, tuple[str, ...]] = {}
    for name, cells in zip(names, zip(*columns, strict=True), strict=True):
        if seen.setdefault(name, cells) != cells and name in dataset.sample_ids:
            raise InputError(
                f"{text.name} describes the sample {quoted(name)} twice, in different ways."
                " Keep one row, or give the samples different names."
            )
