"""A plain table to a dataset: which columns are IDs, annotations and samples."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from genequilt.core import progress
from genequilt.core.arrays import Floats
from genequilt.core.dataset import Dataset
from genequilt.core.errors import InputError
from genequilt.core.readers.delimited import Table, read_table
from genequilt.core.readers.numbers import Numbers, decimal_mark, parse_numbers
from genequilt.core.readers.options import ReadOptions
from genequilt.core.readers.text import Text
from genequilt.core.wording import counted, listed, quoted

_DESCRIBES_GENES = re.compile(
    r"(gene|probe|probe ?set|feature|spot|clone|transcript|transcript cluster|ncbi gene)? ?ids?"
    r"|(ncbi )?entrez.*|locus ?link.*|id ref|identifier|uid|orf|gene|probe|(gene )?(name|symbol)"
    r"|description|gweight|gorder|chr|chrom|chromosome|start|end|strand|(gene )?length|index"
)
_LOOKS_LIKE_A_DATE = re.compile(r"\d{1,2}-(Mar|Sep|Dec|Oct|Feb|Apr|Nov)|(Mar|Sep|Dec|Oct)-\d\d")
# These hold rows or columns of numbers that are not expression values.
_NOT_PLAIN = {
    "a GCT 1.3 file": re.compile(r"\A#1\.3\s"),
    "a PCL or CDT file": re.compile(r"^EWEIGHT\t", re.MULTILINE),
    "a RES file": re.compile(r"\ADescription\tAccession\t[^\t\n]+\t\t"),
    "a scanner's file": re.compile(
        r'\A("?ATF\s|TYPE\ttext\t|\[CEL\]|Begin Header|HEADER\tSPOT|indexs\t)'
    ),
    "a GEO series or platform file": re.compile(r"^\^(SERIES|PLATFORM|Annotation)\b", re.MULTILINE),
}


def read_matrix(text: Text, options: ReadOptions) -> Dataset:
    for kind, signature in _NOT_PLAIN.items():
        if signature.search(text.content[:100_000]):
            raise InputError(
                f"{text.name} is {kind}, which genequilt does not read."
                " Export a plain table with a row for each gene and a column for each sample."
            )
    with progress.step(0, 0.3):
        table = read_table(text)
    with progress.step(0.3, 1):
        return matrix_from_table(table, options)


def matrix_from_table(table: Table, options: ReadOptions) -> Dataset:
    name, header = table.text.name, table.header
    _check_named(table, [*options.annotation_columns, *options.sample_columns])
    mark = options.decimal or decimal_mark(table, list(range(1, len(header))))
    values = np.empty((len(header), len(table.columns[0])))
    numbers = []
    for position, cells in enumerate(table.columns):
        values[position], words = parse_numbers(cells, mark)
        numbers.append(Numbers(values[position], words))
        progress.report(position / len(header))

    blank = [not len(words) and np.isnan(column).all() for column, words in numbers]
    used = [column for column in range(len(header)) if not blank[column]]
    id_column = _id_column(table, numbers, used, options)
    others = [column for column in used if column != id_column]
    samples = [c for c in others if _is_sample(table, numbers, c, id_column, others, options)]
    annotations = sorted(set(others) - set(samples))
    empty = [header[c] for c in range(len(header)) if blank[c] and header[c] and c != id_column]
    if not samples and empty:
        raise InputError(f"Every value in {name} is missing. Export it again with its numbers.")
    if not samples:
        raise InputError(
            f"{name} has no column of numbers; its columns are {listed(header)}."
            " It needs a row for each gene and a column of values for each sample."
        )
    _check_samples(table, numbers, samples, id_column)

    notes = (
        [f"{counted(len(empty), 'column')} with no values left out: {listed(empty)}."]
        if empty
        else []
    )
    numeric = [header[c] or f"column {c + 1}" for c in annotations if _mostly_numbers(numbers[c])]
    if numeric:
        notes.append(f"Read as annotation, not as samples: {listed(numeric)}.")
    rows = _row_table(table, id_column, annotations)
    columns = pd.DataFrame({"id": [header[c] or f"column {c + 1}" for c in samples]}, dtype=str)
    matrix = values[samples]
    genes, sample_table = (rows, columns) if options.rows_are == "genes" else (columns, rows)
    dates = [gene for gene in genes["id"] if _LOOKS_LIKE_A_DATE.fullmatch(gene)]
    if dates:
        notes.append(f"These IDs look like symbols that a spreadsheet made dates: {listed(dates)}.")
    return Dataset.from_values(
        matrix.T if options.rows_are == "genes" else matrix,
        genes,
        sample_table,
        source=name,
        scale=options.scale,
        notes=tuple(notes),
    )


def _check_named(table: Table, names: Sequence[str]) -> None:
    unknown = [name for name in names if name not in table.header]
    if unknown:
        raise InputError(
            f"{table.text.name} has no column {listed(unknown)}. It has {listed(table.header)}."
        )


def _describes_genes(name: str) -> bool:
    return bool(_DESCRIBES_GENES.fullmatch(re.sub(r"[\W_]+", " ", name).strip().lower()))


def _mostly_numbers(column: Numbers) -> bool:
    return bool(np.count_nonzero(~np.isnan(column.values)) >= max(len(column.words), 1))


def _whole(values: Floats) -> bool:
    return not np.any(np.modf(values[np.isfinite(values)])[0])


def _id_column(table: Table, numbers: list[Numbers], used: list[int], options: ReadOptions) -> int:
    if options.id_column:
        if options.id_column > len(table.header):
            raise InputError(
                f"{table.text.name} has only {counted(len(table.header), 'column')},"
                f" so the IDs cannot be in column {options.id_column}."
            )
        return options.id_column - 1
    first = used[0] if used else 0
    name, (values, words) = table.header[first], numbers[first]
    text_columns = [column for column in used[1:] if not _mostly_numbers(numbers[column])]
    counts_rows = values[0] in (0, 1) and np.all(np.diff(values) == 1)
    if counts_rows and not name and text_columns[:1] == used[1:2] and text_columns:
        return text_columns[0]
    if (
        name
        and not len(words)
        and not _describes_genes(name)
        and (not _whole(values) or np.any(values < 0))
    ):
        if text_columns:
            return text_columns[0]
        raise InputError(
            f"The first column of {table.text.name}, {quoted(name)}, holds measurements, and no"
            " column holds gene IDs. Add one or, if these are the IDs, say so (--id-column 1)."
        )
    return first


def _is_sample(
    table: Table,
    numbers: list[Numbers],
    column: int,
    id_column: int,
    others: list[int],
    options: ReadOptions,
) -> bool:
    name = table.header[column]
    if name in options.annotation_columns or name in options.sample_columns:
        return name in options.sample_columns
    if not _mostly_numbers(numbers[column]) or _describes_genes(name):
        return False
    if column < id_column and not name:
        return False  # row numbers
    # Whole numbers far above the decimals of every other column are a second ID.
    values = numbers[column].values
    if column in others[:3] and len(others) > 2 and _whole(values):
        last = numbers[others[-1]].values
        if not _whole(last):
            return not np.nanmedian(values) > 20 * np.nanmax(np.abs(last))
    return True


def _check_samples(
    table: Table, numbers: list[Numbers], samples: list[int], id_column: int
) -> None:
    name = table.text.name
    strays = [(numbers[c].words[0], c) for c in samples if len(numbers[c].words)]
    if strays:
        row, column = min(strays)
        raise InputError(
            f"Line {table.line_of(row)} of {name} has {quoted(table.texts(column)[row])} under"
            f" {quoted(table.header[column])}, where a number should be. Correct it, leave the"
            " cell empty or, if that column is not a sample, say so (--annotation-columns)."
        )
    names = [table.header[column].replace(",", ".") for column in samples]
    corner = table.header[id_column]
    if (
        corner
        and not _describes_genes(corner)
        and all(re.fullmatch(r"-?\d*\.?\d+|NA|", n) for n in names)
    ):
        as_numbers = np.array([float(n) for n in names if n not in ("", "NA")])
        # Times and doses rise from left to right; measurements do not.
        like_the_values = _whole(as_numbers) == _whole(numbers[samples[0]].values)
        if np.any(np.diff(as_numbers) < 0) and like_the_values:
            raise InputError(
                f"Line {table.header_line} of {name} holds values, not sample names. Add a header"
                ' row above it or, if it is the header, write "id" in its first cell.'
            )


def _row_table(table: Table, id_column: int, annotations: list[int]) -> pd.DataFrame:
    columns = {"id": table.texts(id_column)}
    for column in annotations:
        name = table.header[column] or f"column {column + 1}"
        while name in columns:
            name += "_"
        columns[name] = table.texts(column)
    return pd.DataFrame(columns, dtype=str)
