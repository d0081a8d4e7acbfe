"""A file's text, whatever it was packed and encoded in."""

import gzip
import zlib
from pathlib import Path
from typing import NamedTuple

from bs4.dammit import UnicodeDammit

from genequilt.core.errors import InputError

MOST_BYTES = 2_000_000_000

_SAVE_AS_TEXT = "Save the table as tab- or comma-separated text, and try that."
_OTHER_FORMATS = {
    b"PK\x03\x04": "an Excel workbook or a zip archive",
    b"\xd0\xcf\x11\xe0": "an Excel workbook",
    b"%PDF": "a PDF",
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
    b"II*\x00": "an image",
    b"MM\x00*": "an image",
}


class Text(NamedTuple):
    """Lines end in a line feed. `name` is the file's, for messages."""

    name: str
    content: str


def read_text(path: Path) -> Text:
    data = _unpacked(path)
    for signature, kind in _OTHER_FORMATS.items():
        if data.startswith(signature):
            raise InputError(f"{path.name} is {kind}, not a table of text. {_SAVE_AS_TEXT}")
    content = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    if "\0" in content:
        raise InputError(f"{path.name} holds binary data, not a table of text. {_SAVE_AS_TEXT}")
    if not content or content.isspace():
        raise InputError(f"{path.name} is empty. Check that it was saved or downloaded whole.")
    if "\r" in content:
        content = content.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
    return Text(path.name, content)


def _unpacked(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            packed = file.peek(2).startswith(b"\x1f\x8b")
            too_large = path.stat().st_size > MOST_BYTES
            source = gzip.GzipFile(fileobj=file) if packed else file
            data = b"" if too_large else source.read(MOST_BYTES + 1)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise InputError(
            f"{path.name} is a damaged or incomplete gzip file. Download or pack it again."
        ) from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from None
    if too_large or len(data) > MOST_BYTES:
        raise InputError(
            f"{path.name} holds over {MOST_BYTES / 1e9:g} GB of text, which is the limit."
            " Export fewer samples or fewer digits."
        )
    return data
