"""A GEO DataSet (GDS) in SOFT format: a table of values, and subsets that describe the samples."""

import re

from genequilt.core.dataset import Dataset
from genequilt.core.errors import InputError
from genequilt.core.readers.columns import Roles, annotated, assemble, read_columns, sample_table
from genequilt.core.readers.layout import table_at
from genequilt.core.readers.options import Dialogue
from genequilt.core.readers.soft import entities
from genequilt.core.readers.text import Text

SIGNATURE = re.compile(r"^\^DATASET\b", re.MULTILINE)


def read_geo_dataset(text: Text, dialogue: Dialogue) -> Dataset:
    """The "full" files have the platform's columns too, some of them numbers."""
    parts = entities(text)
    span = next((part.table for part in parts if part.table), None)
    if span is None:
        raise InputError(f"{text.name} ends before its table begins. Download it again.")
    table = table_at(text, span)
    is_sample = [bool(re.fullmatch(r"GSM\d+", name)) for name in table.header]
    others = range(1, len(table.header))
    roles = Roles(0, [c for c in others if not is_sample[c]], [c for c in others if is_sample[c]])
    values, genes = read_columns(table, roles, dialogue)
    samples = sample_table(table, roles)
    factors: dict[str, dict[str, str]] = {}
    for subset in (part for part in parts if part.kind == "subset"):
        levels = factors.setdefault(subset.get("type") or "subset", {})
        for sample in re.findall(r"\w+", subset.get("sample_id")):
            levels[sample] = "; ".join(
                filter(None, (levels.get(sample), subset.get("description")))
            )
    columns = ((name, [of.get(s, "") for s in samples["id"]]) for name, of in factors.items())
    return assemble(text.name, values, genes, annotated(samples, columns), dialogue)
