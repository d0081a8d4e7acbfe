"""Delimited text to columns of text, a block of rows at a time."""

import csv
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, NamedTuple, Self

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from genequilt.core import progress
from genequilt.core.errors import InputError
from genequilt.core.readers.text import Text
from genequilt.core.readers.vocabulary import COMMON_GAPS, FORMULA
from genequilt.core.wording import counted, quoted

SEPARATORS = {"\t": "tab", ";": "semicolon", ",": "comma", "|": "bar", " ": "space"}
COMMENT = ("#", "!", "```")

_CELLS_IN_A_BLOCK = 1_000_000
_FEWEST_ROWS_IN_A_BLOCK = 200


class Span(NamedTuple):
    """Whole lines of a text: the offsets where they start and end, and the first one's number."""

    start: int
    end: int
    line: int

    @classmethod
    def whole(cls, text: Text) -> Self:
        return cls(0, len(text.content), 1)


class Record(NamedTuple):
    """A row, and the text that is left after it."""

    line: int
    cells: list[str]
    rest: Span


class Block(NamedTuple):
    """Some rows: their line numbers, and a chunked Arrow array for each column."""

    lines: Sequence[int]
    columns: list[Any]

    def texts(self, column: int) -> list[str]:
        """Without the spaces around a cell, or the apostrophe that defuses a formula."""
        cells = pc.utf8_trim_whitespace(self.columns[column])
        texts: list[str] = pc.replace_substring_regex(cells, f"^'{FORMULA}", r"\1").to_pylist()
        return texts


@dataclass(frozen=True)
class Table:
    """A header and where its rows lie. If `ragged`, a row may leave off its last, empty cells."""

    text: Text
    separator: str
    header_line: int
    header: list[str]
    body: Span
    ragged: bool = False

    @property
    def name(self) -> str:
        return self.text.name

    def most_rows(self) -> int:
        return self.text.content.count("\n", self.body.start, self.body.end) + 1

    def title(self, column: int) -> str:
        return self.header[column] or f"column {column + 1}"

    def first_rows(self, count: int) -> list[Record]:
        return list(islice(self._fitted(self.body), count))

    def below(self, rows: Sequence[Record]) -> Self:
        """The table without some of its first rows."""
        return replace(self, body=rows[-1].rest) if rows else self

    def texts(self, columns: Sequence[int] | None = None) -> list[list[str]]:
        """Whole columns of text."""
        wanted = range(len(self.header)) if columns is None else columns
        texts: list[list[str]] = [[] for _ in wanted]
        for block in self.blocks():
            for cells, column in zip(texts, wanted, strict=True):
                cells += block.texts(column)
        return texts

    def blocks(self, numeric: Sequence[int] = (), decimal_mark: str = ".") -> Iterator[Block]:
        """Every row, without blank ones and comments. A row that does not fit is an error.

        The `numeric` columns come as numbers while all their cells are plainly written, which
        halves the work, and as text otherwise.
        """
        content, rest, found = self.text.content, self.body, False
        rows = max(_CELLS_IN_A_BLOCK // len(self.header), _FEWEST_ROWS_IN_A_BLOCK)
        while rest.start < rest.end:
            progress.report((rest.start - self.body.start) / (self.body.end - self.body.start))
            end = _line_end(content, min(rest.start + 8 * rows * len(self.header), rest.end), rest)
            lines = content[rest.start : end]
            columns = self._regular_columns(lines, numeric, decimal_mark)
            if columns or (columns := self._regular_columns(lines) if numeric else None):
                block = Block(range(rest.line, rest.line + len(columns[0])), columns)
                rest = Span(end, rest.end, rest.line + len(columns[0]))
            elif fitted := list(islice(self._fitted(rest), rows)):
                cells = zip(*(record.cells for record in fitted), strict=True)
                columns = [pa.chunked_array([column], pa.string()) for column in cells]
                block = Block([record.line for record in fitted], columns)
                rest = fitted[-1].rest
            else:
                break
            found = True
            yield block
        if not found:
            raise InputError(f"{self.name} has a header but no rows under it. Export it again.")

    def _regular_columns(
        self, lines: str, numeric: Sequence[int] = (), decimal_mark: str = "."
    ) -> list[Any] | None:
        """Arrow's quick parser, where every line is one full row; None if any needs a look."""
        last_line = lines[lines.rfind("\n", 0, -1) + 1 :]
        spaced_quote = '"' in lines and f'{self.separator} "' in lines
        if self.separator == " " or spaced_quote or last_line.count('"') % 2:
            return None
        names, data = [str(column) for column in range(len(self.header))], lines.encode()
        if 0 in numeric:
            return None  # the first column is needed as text, to find blank rows and comments
        types = dict.fromkeys(names, pa.string())
        types.update(dict.fromkeys((names[column] for column in numeric), pa.float64()))
        try:
            table = pyarrow.csv.read_csv(
                pa.BufferReader(data),
                pyarrow.csv.ReadOptions(column_names=names, block_size=1 << 30, use_threads=False),
                pyarrow.csv.ParseOptions(delimiter=self.separator),
                pyarrow.csv.ConvertOptions(
                    column_types=types,
                    null_values=COMMON_GAPS,
                    decimal_point=decimal_mark,
                    check_utf8=False,
                ),
            )
        except pa.ArrowInvalid:
            return None
        blank_or_comment = pc.match_substring_regex(table.column(0), r"^\s*$|^[#!`]")
        if len(table) != lines.count("\n", 0, -1) + 1 or pc.any(blank_or_comment).as_py():
            return None
        return list(table.columns)

    def _fitted(self, span: Span) -> Iterator[Record]:
        width = len(self.header)
        for line, cells, rest in records(self.text, self.separator, span):
            if _is_remark(cells, width):
                continue
            if (len(cells) < width and not self.ragged) or "".join(cells[width:]).strip():
                fault = "missing" if len(cells) < width else "stray"
                raise InputError(
                    f"Line {line} of {self.name} has {counted(len(cells), 'cell')}, but the header"
                    f" on line {self.header_line} has {width}. Look for a {fault}"
                    f" {SEPARATORS[self.separator]} in the row of {quoted(cells[0])}."
                )
            if rest.line > line + 1 and any(
                "\n" in cell and cell.count(self.separator) >= width - 1 for cell in cells
            ):
                raise InputError(
                    f"Line {line} of {self.name} opens a quotation mark that swallows the next"
                    f" rows. Close or remove it in the row of {quoted(cells[0])}."
                )
            yield Record(line, cells[:width] + [""] * (width - len(cells)), rest)


def records(text: Text, separator: str, span: Span) -> Iterator[Record]:
    """Every row that is not blank, with as many cells as it has."""
    while span.start < span.end:
        cells, rest = _next_row(text.content, separator, span)
        if any(map(str.strip, cells)):
            yield Record(span.line, cells, rest)
        span = rest


def _is_remark(cells: list[str], width: int) -> bool:
    """An ID can start like a comment too: "#N/A", "#7"."""
    alone = not any(cells[1:]) and (len(cells) != width or " " in cells[0])
    return cells[0].startswith("# ") or (alone and cells[0].startswith(COMMENT))


def _next_row(content: str, separator: str, span: Span) -> tuple[list[str], Span]:
    """A quoted cell may hold line breaks, but a quotation mark that is never closed is text."""
    first_end = end = _line_end(content, span.start, span)
    first = content[span.start : end].removesuffix("\n")
    if separator == " ":
        first = first.strip().replace("\t", " ")
    after_first = Span(first_end, span.end, span.line + 1)
    if '"' not in first:
        return _split(first, separator), after_first

    def lines() -> Iterator[str]:
        nonlocal end
        yield first + "\n"
        while end < span.end:
            start, end = end, _line_end(content, end, span)
            line = content[start:end]
            if start == first_end and line.count(separator) == first.count(separator) > 1:
                return  # a whole row follows, so this one was whole too
            yield line

    if first.startswith(COMMENT) and first.count('"') % 2:
        return _split(first, separator), after_first
    reader = csv.reader(lines(), delimiter=separator, skipinitialspace=separator != "\t")
    try:
        cells = next(reader)
    except csv.Error:
        return _split(first, separator), after_first
    if cells[-1].endswith("\n") and not content[span.start : end].rstrip().endswith('\n"'):
        return _split(first, separator), after_first
    return cells, Span(end, span.end, span.line + reader.line_num)


def _split(line: str, separator: str) -> list[str]:
    return line.split(None if separator == " " else separator)


def _line_end(content: str, position: int, span: Span) -> int:
    return content.find("\n", position, span.end) + 1 or span.end
