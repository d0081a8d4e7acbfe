"""A GEO series matrix: lines that describe the samples, then a table of their values."""

import re

from genequilt.core.dataset import Dataset
from genequilt.core.errors import InputError
from genequilt.core.readers import soft
from genequilt.core.readers.columns import Roles, assemble, read_columns
from genequilt.core.readers.delimited import Span, records
from genequilt.core.readers.layout import table_at
from genequilt.core.readers.options import Dialogue
from genequilt.core.readers.text import Text

SIGNATURE = re.compile(r'^"?!(Series_title"?\t|series_matrix_table_begin)', re.MULTILINE)

_BEGIN = re.compile(r"!series_matrix_table_begin.*\n")


def read_geo_matrix(text: Text, dialogue: Dialogue) -> Dataset:
    begin = _BEGIN.search(text.content)
    if not begin:
        raise InputError(f"{text.name} ends before its table begins. Download it again.")
    line = text.content.count("\n", 0, begin.end()) + 1
    table = table_at(text, soft.table_span(text, begin.end(), line))
    if not table.first_rows(1):
        raise soft.no_values(text.name)
    names = table.header[1:]
    lines = [
        (record.cells[0].lower().removeprefix("!sample_"), record.cells[1:])
        for record in records(text, "\t", Span(0, begin.start(), 1))
        if record.cells[0].startswith("!Sample_")
    ]
    # By accession, since people delete and reorder the table's columns but not the lines above.
    accessions = next((cells for label, cells in lines if label == "geo_accession"), names)
    places = {name: place for place, name in enumerate(accessions)}
    attributes = (
        [
            (label, cells[places[name]].strip())
            for label, cells in lines
            if places[name] < len(cells)
        ]
        if name in places
        else []
        for name in names
    )
    values, genes = read_columns(table, Roles(0, [], range(1, len(table.header))), dialogue)
    return assemble(text.name, values, genes, soft.described_samples(names, attributes), dialogue)
