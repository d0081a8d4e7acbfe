import io

import openpyxl
import pytest

from genequilt import core


@pytest.fixture
def write(tmp_path):
    def write(content, name="data.txt"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def read(write):
    return lambda content, **options: core.read(write(content), **options)


@pytest.fixture
def refusal(read):
    """The message with which some content is refused."""

    def refusal(content, **options):
        with pytest.raises(core.InputError) as caught:
            read(content, **options)
        assert "\n" not in str(caught.value)
        return str(caught.value)

    return refusal


@pytest.fixture
def workbook():
    def workbook(**sheets):
        book, file = openpyxl.Workbook(), io.BytesIO()
        book.remove(book.active)
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
        book.save(file)
        return file.getvalue()

    return workbook
