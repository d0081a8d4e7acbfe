"""Columns of text to numbers, however gaps and decimals are written."""

import re
from typing import Any, Literal, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from genequilt.core.arrays import Floats, Indices
from genequilt.core.errors import InputError
from genequilt.core.readers.delimited import Table
from genequilt.core.wording import quoted

DecimalMark = Literal["point", "comma"]

_COMMON_GAPS = pa.array(["", "NA", "null"])
# Every spreadsheet error, in any language, starts with "#". A run of them is a narrow column.
_GAP = r"(?i)^(|na|n/a|n\.a\.|nan|nd|null|none|missing|<na>|\\N|[-–—.?]|--|#[^\d#\s].*|err:\d+)$"
_NUMBER = r"(?i)^[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf|infinity)$"
_GROUPING = "[ \u00a0\u202f'’]"
_EITHER = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")
_ONLY = {
    "point": re.compile(r"[-+−]?([\d, '’]*\.\d+([eE][-+]?\d+)?|\d{1,3}(,\d{3}){2,})"),
    "comma": re.compile(r"[-+−]?([\d. \u00a0\u202f'’]*,\d+([eE][-+]?\d+)?|\d{1,3}(\.\d{3}){2,})"),
}


class Numbers(NamedTuple):
    """A column's values, with NaN for gaps and for the `words` that are not numbers."""

    values: Floats
    words: Indices


def decimal_mark(table: Table, columns: list[int]) -> DecimalMark:
    """Tell the decimal mark from cells that can be read only one way."""
    step = max(1, len(table.columns[0]) // 100)
    rows = pa.array(range(0, len(table.columns[0]), step))
    some = columns[:: max(1, len(columns) // 40)]
    cells = [
        cell.strip() for column in some for cell in table.columns[column].take(rows).to_pylist()
    ]
    unclear = [cell for cell in cells if _EITHER.fullmatch(cell)]
    clear = [cell for cell in cells if not _EITHER.fullmatch(cell)]
    points, commas = (sum(bool(rule.fullmatch(cell)) for cell in clear) for rule in _ONLY.values())
    if points or commas:
        return "comma" if commas > points else "point"
    example = next((cell for cell in unclear if "," in cell), None)
    if example:
        raise InputError(
            f"In {table.text.name}, {quoted(example)} could have a decimal comma or a thousands"
            " comma. Choose the decimal mark (--decimal point, or --decimal comma)."
        )
    return "point"


def parse_numbers(cells: Any, mark: DecimalMark) -> Numbers:
    if mark == "point":
        try:
            return Numbers(_cast(cells, pc.is_in(cells, _COMMON_GAPS)), np.empty(0, dtype=int))
        except pa.ArrowInvalid:
            pass  # not plain numbers: look closer
    cells = pc.replace_substring(pc.utf8_trim_whitespace(cells), "−", "-")
    gaps = pc.match_substring_regex(cells, _GAP)
    decimal, thousands = (r"\.", ",") if mark == "point" else (",", r"\.")
    separators = f"({thousands}|{_GROUPING})"
    grouped = rf"^[-+]?[1-9]\d{{0,2}}({separators}\d{{3}})+({decimal}\d*)?$"
    ungrouped = pc.replace_substring_regex(cells, separators, "")
    cells = pc.if_else(pc.match_substring_regex(cells, grouped), ungrouped, cells)
    if mark == "comma":
        cells = pc.replace_substring(cells, ",", ".")
    others = pc.invert(pc.match_substring_regex(cells, _NUMBER))
    words = pc.and_not(others, gaps).to_numpy(zero_copy_only=False)
    return Numbers(_cast(cells, others), np.flatnonzero(words))


def _cast(cells: Any, gaps: Any) -> Floats:
    known = pc.if_else(gaps, None, cells) if pc.any(gaps).as_py() else cells
    values: Floats = pc.cast(known, pa.float64()).to_numpy(zero_copy_only=False)
    return values
