"""Cells of text to numbers, however gaps and decimals are written."""

import re
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from genequilt.core.arrays import Floats, Mask
from genequilt.core.readers.delimited import Block, Table
from genequilt.core.readers.options import Dialogue, QuestionError
from genequilt.core.readers.vocabulary import GAP
from genequilt.core.wording import quoted

_COMMON_GAPS = pa.array(["", "NA", "null", "N/A", "#N/A"])
_NUMBER = r"(?i)^[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf|infinity)$"
_GROUPING = "[ \u00a0\u202f'’]"
_EITHER = re.compile(r"[-+−]?[1-9]\d{0,2}[.,]\d{3}")
_ONLY_POINT = re.compile(r"[-+−]?([\d, '’]*\.\d+([eE][-+]?\d+)?|\d{1,3}(,\d{3}){2,})")
_ONLY_COMMA = re.compile(r"[-+−]?([\d. \u00a0\u202f'’]*,\d+([eE][-+]?\d+)?|\d{1,3}(\.\d{3}){2,})")
_HUNDREDS = re.compile(r"[-+−]?([1-9]\d\d([.,]\d+)?|\d{1,3}[.,]\d{3}[.,]\d+)")


class Notation(NamedTuple):
    """The decimal mark, and whether the other mark may set off thousands."""

    mark: Literal["point", "comma"]
    thousands: bool


class Numbers(NamedTuple):
    """Rows x columns of values, with NaN for gaps and for the `words` that are not numbers."""

    values: Floats
    words: Mask


def find_notation(
    table: Table, block: Block, columns: Sequence[int], dialogue: Dialogue
) -> Notation:
    """Tell the decimal mark from cells that can be read only one way."""
    if dialogue.options.decimal:
        return Notation(dialogue.options.decimal, thousands=True)
    rows = pa.array(range(0, len(block.lines), max(1, len(block.lines) // 100)))
    some = columns[:: max(1, len(columns) // 40)]
    cells = [cell.strip() for c in some for cell in block.columns[c].take(rows).to_pylist()]
    unclear = [cell for cell in cells if _EITHER.fullmatch(cell)]
    clear = [cell for cell in cells if not _EITHER.fullmatch(cell)]
    points = sum(bool(_ONLY_POINT.fullmatch(cell)) for cell in clear)
    commas = sum(bool(_ONLY_COMMA.fullmatch(cell)) for cell in clear)
    # Among small values, "1,234" is more likely a slip than a thousand, and is left a word.
    large = any(map(_HUNDREDS.fullmatch, clear))
    unclear_comma = any("," in cell for cell in unclear)
    if commas or unclear_comma:
        dialogue.offer("decimal")
    if points or commas:
        return Notation("comma" if commas > points else "point", large)
    if unclear and (large or (unclear_comma and table.separator != ";")):
        dialogue.offer("decimal")
        raise QuestionError(
            f"In {table.name}, {quoted(unclear[0])} could have decimals or thousands."
            " Choose the decimal mark (--decimal point, or --decimal comma)."
        )
    return Notation("comma" if unclear_comma else "point", thousands=False)


def parse_numbers(block: Block, columns: Sequence[int], notation: Notation) -> Numbers:
    if block.values is not None:
        return Numbers(block.values, np.zeros(block.values.shape, dtype=bool))
    values, words = _parse(pa.concat_arrays([block.columns[c] for c in columns]), notation)
    return Numbers(values.reshape(len(columns), -1).T, words.reshape(len(columns), -1).T)


def _parse(cells: Any, notation: Notation) -> tuple[Floats, Mask]:
    comma = notation.mark == "comma"
    if not (comma and pc.any(pc.match_substring(cells, ".")).as_py()):
        plain = pc.replace_substring(cells, ",", ".") if comma else cells
        try:
            return _cast(plain, pc.is_in(plain, _COMMON_GAPS)), np.zeros(len(cells), dtype=bool)
        except pa.ArrowInvalid:
            pass  # not plain numbers: look closer
    cells = pc.replace_substring(pc.utf8_trim_whitespace(cells), "−", "-")
    gaps = pc.match_substring_regex(cells, GAP)
    if comma:  # swapped, so that a point which sets off no thousands is left a word
        for old, new in ((".", "\0"), (",", "."), ("\0", ",")):
            cells = pc.replace_substring(cells, old, new)
    separators = f"(,|{_GROUPING})" if notation.thousands else _GROUPING
    grouped = pc.match_substring_regex(cells, rf"^[-+]?[1-9]\d?\d?({separators}\d{{3}})+(\.\d*)?$")
    if pc.any(grouped).as_py():
        cells = pc.if_else(grouped, pc.replace_substring_regex(cells, separators, ""), cells)
    others = pc.invert(pc.match_substring_regex(cells, _NUMBER))
    return _cast(cells, others), pc.and_not(others, gaps).to_numpy(zero_copy_only=False)


def _cast(cells: Any, gaps: Any) -> Floats:
    known = pc.if_else(gaps, None, cells) if pc.any(gaps).as_py() else cells
    values: Floats = pc.cast(known, pa.float64()).to_numpy(zero_copy_only=False)
    return values
