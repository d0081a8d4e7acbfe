"""RES (GenePattern): each value is followed by Affymetrix's present, marginal or absent call."""

import re
from dataclasses import replace

import numpy as np

from genequilt.core.dataset import Dataset
from genequilt.core.errors import InputError
from genequilt.core.readers.columns import (
    Roles,
    annotated,
    assemble,
    check_count,
    read_columns,
    sample_table,
)
from genequilt.core.readers.delimited import Span
from genequilt.core.readers.layout import table_at
from genequilt.core.readers.options import Dialogue
from genequilt.core.readers.text import Text

SIGNATURE = re.compile(r"(?i)\ADescription\tAccession\t[^\n]+\n([^\n]*)\n(\d{1,9})[\t ]*\n")


def read_res(text: Text, dialogue: Dialogue) -> Dataset:
    opening = next(SIGNATURE.finditer(text.content))
    table = table_at(text, Span.whole(text))
    # The last column, of calls, has no name.
    table = replace(table, header=[*table.header, ""], body=Span(opening.end(), table.body.end, 4))
    calls = range(3, len(table.header), 2)
    if any(table.header[column] for column in calls):
        raise InputError(
            f"Line 1 of {text.name} should have two tabs between sample names, as RES files do."
            " Export it again, or as GCT."
        )
    roles = Roles(1, [0], range(2, len(table.header), 2))
    values, genes = read_columns(table, roles, dialogue)
    check_count(text.name, "gene", int(opening[2]), len(genes))
    present = np.concatenate(
        [np.sum([np.equal(b.texts(c), "P") for c in calls], axis=0) for b in table.blocks()]
    )
    genes = annotated(genes, [("present calls", list(map(str, present)))])
    samples = sample_table(table, roles)
    descriptions = [cell.strip() for cell in opening[1].split("\t") if cell.strip()]
    if len(descriptions) == len(samples):
        samples = annotated(samples, [("description", descriptions)])
    return assemble(text.name, values, genes, samples, dialogue)
