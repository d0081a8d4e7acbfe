"""Files to datasets. A format is recognised by its content, never by its name."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from genequilt.core import progress
from genequilt.core.dataset import Dataset
from genequilt.core.errors import InputError
from genequilt.core.readers import (
    cls,
    gct,
    gene_ontology,
    geo_dataset,
    geo_matrix,
    geo_series,
    illumina,
    pcl,
    res,
)
from genequilt.core.readers.matrix import read_matrix
from genequilt.core.readers.options import Dialogue, ReadOptions
from genequilt.core.readers.platform import SIGNATURE as PLATFORM_SIGNATURE
from genequilt.core.readers.platform import with_platform
from genequilt.core.readers.sample_names import with_name_parts
from genequilt.core.readers.sample_sheet import with_sample_sheet
from genequilt.core.readers.scanners.sources import LAYOUTS, find_sources, kind_of_text
from genequilt.core.readers.text import Text, read_text

__all__ = ["Dialogue", "ReadOptions", "read_dataset", "read_file", "read_files"]

_OPENING_LINES, _OPENING_CHARACTERS = 200, 1_000_000
_READERS = (
    (gct.SIGNATURE, gct.read_gct),
    (res.SIGNATURE, res.read_res),
    (geo_dataset.SIGNATURE, geo_dataset.read_geo_dataset),
    (geo_series.SIGNATURE, geo_series.read_geo_series),
    (geo_matrix.SIGNATURE, geo_matrix.read_geo_matrix),
    (pcl.SIGNATURE, pcl.read_pcl),
    (illumina.SIGNATURE, illumina.read_illumina),
)
# These hold numbers that are not expression values, and would pass for plain tables.
_NOT_MATRICES = {
    re.compile(
        r"\A.{0,9999}?\b(B\d{3}.?Median|g.?BG.?Median.?Signal|CH1GTB1|morph.?G)\b", re.DOTALL | re.I
    ): "one array's spots,"
    " but lacks columns that its scanner wrote. Use the file as it was exported.",
    cls.SIGNATURE: "a CLS file, which has no values. Give it as a sample sheet (--samples).",
    gene_ontology.GAF_SIGNATURE: "a GAF file, which has no values. Give it as gene sets.",
    gene_ontology.OBO_SIGNATURE: "an ontology, which has no values. Give it with a GAF file"
    " (--ontology).",
    re.compile(r"\A(NODE\d+X\t|NODEID\tLEFT)"): "a tree, which has no values. Use its CDT file.",
    PLATFORM_SIGNATURE: "a GEO platform, which has no values. Give it as a matrix's platform table"
    " (--platform).",
}


def read_dataset(
    paths: Sequence[Path],
    options: ReadOptions | None = None,
    samples: Path | None = None,
    platform: Path | None = None,
    layout: Path | None = None,
) -> Dataset:
    """Read scanner files, or matrices with the same genes side by side, and annotate them."""
    dialogue = Dialogue(options or ReadOptions())
    if platform and not layout and find_sources([platform])[0].kind in LAYOUTS:
        platform, layout = None, platform
    dataset = read_files(paths, dialogue, layout, has_sheet=bool(samples))
    if platform:
        dataset = with_platform(dataset, read_text(platform), dialogue)
    return with_sample_sheet(dataset, samples) if samples else dataset


def read_files(
    paths: Sequence[Path],
    dialogue: Dialogue,
    layout: Path | None = None,
    *,
    has_sheet: bool = False,
) -> Dataset:
    sources = find_sources(paths)
    if any(source.is_scan for source in sources) and not dialogue.options.member:
        from genequilt.core.readers.scanners.arrays import read_scans

        arrays = read_scans(sources, dialogue, layout, has_sheet=has_sheet)
        return _with_name_parts(arrays, dialogue)
    if all(source.named for source in sources):
        for source in sources:
            _refuse_scanner_kind(source.name, source.kind)
    for path in paths:
        if path.is_dir():
            raise InputError(
                f"{path} cannot be read: it holds no scanner files. Name a file in it."
            )
    if layout:
        raise InputError(
            f"{layout.name} is a layout for scanner files, and {paths[0].name} is not one."
            " A matrix takes its gene names from a platform table (--platform)."
        )
    parts = []
    for position, path in enumerate(paths):
        with progress.step(position / len(paths), (position + 1) / len(paths)):
            parts.append(read_file(path, dialogue))
    return parts[0] if len(parts) == 1 else _side_by_side(parts, paths)


def read_file(path: Path, dialogue: Dialogue) -> Dataset:
    """One matrix."""
    with progress.step(0, 1, f"Reading {path.name}"):
        text = read_text(path, dialogue)
        return _with_name_parts(_reader(text)(text, dialogue), dialogue)


def _with_name_parts(dataset: Dataset, dialogue: Dialogue) -> Dataset:
    dialogue.offer("name_parts")
    titles = dialogue.options.name_parts
    return with_name_parts(dataset, titles) if titles else dataset


def _refuse_scanner_kind(name: str, kind: str) -> None:
    if kind in LAYOUTS:
        raise InputError(
            f"{name} is a {kind} file, which has no values. Give it with the scanner files."
        )
    if kind:
        raise InputError(
            f"{name} is a scanner's file inside another. Save it as tab-separated text of its own."
        )


def _reader(text: Text) -> Callable[[Text, Dialogue], Dataset]:
    opening = "".join(text.content[:_OPENING_CHARACTERS].splitlines(True)[:_OPENING_LINES])
    for signature, reader in _READERS:
        if signature.search(opening):
            return reader
    _refuse_scanner_kind(text.name, kind_of_text(text.content))
    for signature, reason in _NOT_MATRICES.items():
        if signature.search(opening):
            raise InputError(f"{text.name} is {reason}")
    return read_matrix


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
