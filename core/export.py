"""Datasets and results as the files that `--out` writes and the dashboard downloads."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from genequilt.core.dataset import Dataset
from genequilt.core.errors import InputError
from genequilt.core.parameters import Parameters, setting
from genequilt.core.readers.vocabulary import FORMULA
from genequilt.core.result import Result
from genequilt.core.runner import versions

if TYPE_CHECKING:
    from genequilt.core.enrichment import Enrichment

Files = Mapping[str, pd.DataFrame | str]

_CELLS_AT_ONCE = 2_000_000
_FORMULA = f"^{FORMULA}"


class EnrichmentRows(Parameters):
    max_p: float = setting(
        0.05, "Largest p", "Terms with a larger p-value are left out of enrichment.tsv.", gt=0, le=1
    )


def dataset_files(dataset: Dataset, reading: Mapping[str, Any]) -> Files:
    """A dataset as read. `reading` says from which files, and how."""
    report = {
        "recipe": {"dataset": dataset.id, **reading},
        "versions": versions(),
        **_shape(dataset),
        "notes": dataset.notes,
    }
    return {
        "result.json": _json(report),
        "methods.md": _paragraph(dataset, dataset.notes, versions()),
        "genes.tsv": dataset.genes,
        "samples.tsv": dataset.samples,
        "matrix.tsv": dataset.to_table(),
    }


def result_files(
    result: Result[Any],
    enrichment: "Enrichment | None" = None,
    max_p: float = EnrichmentRows().max_p,
    inputs: Mapping[str, Any] | None = None,
) -> Files:
    """Everything about a result. `inputs` goes into the recipe, so that it can be run again."""
    notes, files = list(result.notes), result.fit.files(result.dataset)
    if len(result.groups):
        files["groups.gmt"] = groups_as_gmt(result)
        if enrichment:
            files["enrichment.tsv"] = table = enrichment.table(result.groups, max_p)
            notes.append(enrichment.verdict(table))
            if rivals := result.fit.rival_groupings():
                from genequilt.core.comparison import Comparison  # loads SciPy and numba

                files |= Comparison(rivals, enrichment).files()
    recipe = {**result.recipe.to_json(), "grouping": result.grouping.model_dump(), **(inputs or {})}
    report = {
        "recipe": recipe,
        "versions": result.versions,
        **_shape(result.dataset),
        "groups": len(result.groups),
        **result.fit.headline(),
        "notes": notes,
    }
    return {
        "result.json": _json(report),
        "recipe.json": _json(recipe),
        "methods.md": methods_paragraph(result, enrichment),
        "genes.tsv": result.dataset.genes,
        "samples.tsv": result.dataset.samples,
        **files,
    }


def methods_paragraph(result: Result[Any], enrichment: "Enrichment | None") -> str:
    tested = enrichment and enrichment.universe_size and len(result.groups)
    sentences = (
        *result.prepared.notes,
        result.sentence,
        *result.fit.notes,
        result.grouping.sentence(),
        enrichment.sentence() if enrichment and tested else "",
    )
    return _paragraph(result.dataset, sentences, result.versions)


def groups_as_gmt(result: Result[Any]) -> str:
    title = result.recipe.method.title
    lines = (
        [name, title, *(_gmt_cell(gene) for gene in genes)]
        for name, genes in result.gene_lists().items()
    )
    return "".join("\t".join(line) + "\n" for line in lines)


def write_files(files: Files, folder: Path, inputs: Iterable[Path] = ()) -> None:
    """Write into `folder`, unless that would replace one of the `inputs`."""
    targets = {(folder / name).resolve() for name in files}
    sources = [path.resolve() for path in inputs]
    for path in sources:
        if path in targets:
            raise InputError(
                f"Writing to {folder} would replace your {path.name}. Choose another folder."
            )
    try:
        folder.mkdir(parents=True, exist_ok=True)
        outdated = folder / "enrichment.tsv"
        if "groups.gmt" in files and outdated.resolve() not in sources:
            outdated.unlink(missing_ok=True)  # it names groups, and would seem to be about these
        for name, content in files.items():
            with (folder / name).open("wb") as file:
                file.writelines(encoded(content))
    except OSError as error:
        raise InputError(
            f"{error.filename or folder} cannot be written: {error.strerror}."
        ) from None


def encoded(content: pd.DataFrame | str) -> Iterator[bytes]:
    """UTF-8 in pieces. A table becomes TSV, with gaps empty and numbers that read back exactly."""
    if isinstance(content, str):
        yield content.encode()
        return
    yield "\t".join(_text_cells(pa.array(content.columns.tolist())).to_pylist()).encode() + b"\n"
    columns = [pa.array(column, from_pandas=True) for _, column in content.items()]
    step = max(1, _CELLS_AT_ONCE // len(columns))
    for start in range(0, len(content), step):
        cells = [_cells(column[start : start + step]) for column in columns]
        lines = pc.binary_join_element_wise(*cells, "\t", null_handling="replace")
        yield "\n".join(lines.to_pylist()).encode() + b"\n"


def _cells(column: Any) -> Any:
    numeric = pa.types.is_floating(column.type) or pa.types.is_integer(column.type)
    text = pc.cast(column, pa.string())
    return text if numeric else _text_cells(text)


def _text_cells(text: Any) -> Any:
    text = pc.replace_substring_regex(text, _FORMULA, r"'\1")
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(text, '"', '""'), '"', "")
    return pc.if_else(pc.match_substring_regex(text, '["\t\n]'), quoted, text)


def _gmt_cell(gene: str) -> str:
    """GMT has no quoting, so a name loses its tabs and line breaks."""
    return re.sub(_FORMULA, r"'\1", re.sub(r"[\t\n]", " ", gene))


def _shape(dataset: Dataset) -> dict[str, Any]:
    genes, samples = dataset.values.shape
    missing = int(np.count_nonzero(np.isnan(dataset.values)))
    return {"genes": genes, "samples": samples, "missing": missing, "scale": dataset.scale}


def _json(record: Any) -> str:
    return json.dumps(record, indent=2, ensure_ascii=False) + "\n"


def _paragraph(dataset: Dataset, sentences: tuple[str, ...], used: Mapping[str, str]) -> str:
    genes, samples = dataset.values.shape
    opening = (
        f"Expression values of {genes:,} genes in {samples:,} samples were analysed with"
        f" genequilt {used['genequilt']}."
    )
    return " ".join(filter(None, (opening, *sentences))) + "\n"
