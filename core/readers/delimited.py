"""Delimited text to named columns of text: finds the separator and the header."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from genequilt.core.errors import InputError
from genequilt.core.readers.text import Text
from genequilt.core.wording import counted, quoted

MOST_COLUMNS = 100_000
MOST_ROWS = 2_000_000

_SEPARATORS = {"\t": "tab", ";": "semicolon", ",": "comma", "|": "bar", " ": "space"}
_LINES_TO_LOOK_AT = 300
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_COMMENT = ("#", "!")

Record = tuple[int, list[str]]
"""A row's line number and its cells."""


@dataclass(frozen=True)
class Table:
    """`columns` are Arrow arrays of text, one for each name in `header`."""

    text: Text
    separator: str
    header_line: int
    header: list[str]
    columns: list[Any]

    def texts(self, column: int) -> list[str]:
        cells: list[str] = pc.utf8_trim_whitespace(self.columns[column]).to_pylist()
        return cells

    def line_of(self, row: int) -> int:
        rows = _body(self.text, self.separator, self.header_line)
        return next(islice(rows, row, None))[0]


def read_table(text: Text) -> Table:
    separator, (header_line, header), width = _layout(text)
    if width > MOST_COLUMNS or text.content.count("\n") > MOST_ROWS:
        raise InputError(
            f"{text.name} is past the limit of {MOST_ROWS:,} rows or {MOST_COLUMNS:,} columns."
            " Export a part of it."
        )
    columns = _parse_quickly(text, separator, header_line, width)
    if columns is None:
        columns = _parse_carefully(text, separator, header_line, width)
    return Table(text, separator, header_line, [name.strip() for name in header], columns)


def _records(text: Text, separator: str) -> Iterator[Record]:
    """Every row that is not blank."""
    lines = (match.group() for match in _LINE.finditer(text.content))
    spaced = separator == " "
    if spaced:
        lines = (line.strip() + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=separator != "\t")
    start = 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield start, cells
            start = reader.line_num + 1
    except csv.Error:
        raise InputError(
            f"Line {start} of {text.name} has a cell that never ends."
            " Look for a quotation mark that is not closed, or check that this is a table."
        ) from None


def _body(text: Text, separator: str, header_line: int) -> Iterator[Record]:
    for line, cells in _records(text, separator):
        if line > header_line and not _is_remark(cells):
            yield line, cells


def _is_remark(cells: list[str]) -> bool:
    return cells[0].startswith(_COMMENT) and not any(cells[1:])


def _layout(text: Text) -> tuple[str, Record, int]:
    """The separator, the header padded to the table's width, and that width."""
    head = Text(text.name, "".join(m.group() for m in islice(_LINE.finditer(text.content), 5000)))
    found = []
    for separator in _SEPARATORS:
        records = (
            list(islice(_records(head, separator), _LINES_TO_LOOK_AT))
            if separator in head.content
            else []
        )
        plain = [cells for _, cells in records if not cells[0].startswith(_COMMENT)]
        widths = Counter(len(cells) for cells in plain if len(cells) > 1)
        # Separators are tried from the least to the most likely to stand inside a cell.
        if 2 * widths.total() > len(plain) or (widths.total() > 1 and len(plain[-1]) > 1):
            width, agreeing = widths.most_common(1)[0]
            found.append((separator, records, width))
            if separator == "\t" or agreeing > 0.9 * widths.total():
                break
    else:
        found = found[:1]
    if not found:
        raise InputError(
            f"{text.name} is not a table: its lines are not split into columns."
            " It needs a header row, and tabs, commas or semicolons between the values."
        )
    separator, records, width = found[-1]
    line, header = _header(records, width)
    rows = [cells for number, cells in records if number > line and len(cells) == width]
    if len(header) == width - 1 and any(cells[-1].strip() for cells in rows):
        header = ["", *header]  # R writes no name over the row names
    elif (
        len(header) < width and any("".join(cells[len(header) :]).strip() for cells in rows)
    ) or any(header[width:]):
        width = len(header)
    return separator, (line, (header + [""] * width)[:width]), width


def _header(records: list[Record], width: int) -> Record:
    """The first row with names across the table. Titles and comments above it are passed over."""

    def filled(cells: list[str]) -> int:
        return sum(bool(cell.strip()) for cell in cells)

    usual = sorted(filled(cells) for _, cells in records)[len(records) // 2]
    for position, (line, cells) in enumerate(records):
        following = records[position + 1][1] if position + 1 < len(records) else [""]
        if cells[0].startswith(_COMMENT):
            # "#ID" can head a table, if no other header follows.
            if (
                len(cells) == width
                and not following[0].startswith(_COMMENT)
                and _has_decimals(following)
            ):
                return line, [cells[0].lstrip("# "), *cells[1:]]
        elif 2 * filled(cells) > usual or (width == 2 and filled(cells) and not cells[0]):
            return line, cells
    return records[0]


def _has_decimals(cells: list[str]) -> bool:
    return 2 * sum(bool(re.fullmatch(r"-?\d*[.,]?\d+", cell)) for cell in cells[1:]) >= len(cells)


def _parse_quickly(text: Text, separator: str, header_line: int, width: int) -> list[Any] | None:
    """Arrow's parser, for a regular table; None if any row needs a closer look."""
    start = next(islice(_LINE.finditer(text.content), header_line - 1, None))
    quotes = '"' in text.content
    if (
        separator == " "
        or start.group().count('"') % 2
        or (quotes and f'{separator} "' in text.content)
    ):
        return None
    body = pa.py_buffer(text.content.encode())[len(text.content[: start.end()].encode()) :]
    try:
        columns = _arrow_columns(body, separator, width, quotes=quotes)
    except pa.ArrowInvalid:
        return None
    blank_or_remark = pc.match_substring_regex(columns[0], r"^\s*$|^[#!]")
    spans_lines = quotes and any(pc.any(pc.match_substring(c, "\n")).as_py() for c in columns)
    if spans_lines or not len(columns[0]) or pc.any(blank_or_remark).as_py():
        return None
    return columns


def _arrow_columns(body: Any, separator: str, width: int, *, quotes: bool) -> list[Any]:
    names = [str(position) for position in range(width)]
    table = pyarrow.csv.read_csv(
        pa.BufferReader(body),
        pyarrow.csv.ReadOptions(column_names=names, block_size=1 << 24),
        pyarrow.csv.ParseOptions(delimiter=separator, newlines_in_values=quotes),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
    )
    return list(table.columns)


def _parse_carefully(text: Text, separator: str, header_line: int, width: int) -> list[Any]:
    """Row by row: passes over blank rows and comments, and names a row that does not fit."""
    tidy = io.StringIO()
    writer = csv.writer(tidy, delimiter="\t", lineterminator="\n")
    for line, cells in _body(text, separator, header_line):
        if any("\n" in cell and cell.count(separator) >= width - 1 for cell in cells):
            raise InputError(
                f"Line {line} of {text.name} opens a quotation mark that swallows the next rows."
                f" Close or remove it in {quoted(cells[0])}."
            )
        if len(cells) < width or "".join(cells[width:]).strip():
            fault = "missing" if len(cells) < width else "stray"
            raise InputError(
                f"Line {line} of {text.name} has {counted(len(cells), 'cell')}, but the header on"
                f" line {header_line} has {width}. Look for a {fault} {_SEPARATORS[separator]}"
                f" in the row of {quoted(cells[0])}."
            )
        writer.writerow(cells[:width])
    if not tidy.tell():
        raise InputError(f"{text.name} has a header but no rows under it. Export it again whole.")
    return _arrow_columns(tidy.getvalue().encode(), "\t", width, quotes=True)
