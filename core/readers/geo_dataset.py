"""A GEO DataSet (GDS) in SOFT format: a table of values, and subsets that describe the samples."""

import re
from dataclasses import replace

from genequilt.core.dataset import Dataset
from genequilt.core.errors import InputError
from genequilt.core.readers.delimited import read_table
from genequilt.core.readers.matrix import matrix_from_table
from genequilt.core.readers.options import ReadOptions
from genequilt.core.readers.text import Text

_BEGIN, _END = "!dataset_table_begin", "!dataset_table_end"


def is_geo_dataset(text: Text) -> bool:
    return text.content.startswith("^") and "^DATASET" in text.content[:10_000]


def read_geo_dataset(text: Text, options: ReadOptions) -> Dataset:
    preamble, _, rest = text.content.partition(_BEGIN)
    body, end, _ = rest.partition(_END)
    if not end:
        raise InputError(f"{text.name} ends before its table does. Download it again.")
    # Blank lines in place of the preamble keep the line numbers of messages true.
    table = read_table(Text(text.name, "\n" * preamble.count("\n") + body))
    dataset = matrix_from_table(table, options)
    factors: dict[str, dict[str, str]] = {}
    for subset in preamble.split("^SUBSET")[1:]:
        fields = dict(re.findall(r"^!subset_(\w+) = (.*)$", subset, re.MULTILINE))
        for sample in fields.get("sample_id", "").split(","):
            factors.setdefault(fields.get("type", "subset"), {})[sample] = fields.get(
                "description", ""
            )
    columns = {
        name: dataset.samples["id"].map(levels).fillna("") for name, levels in factors.items()
    }
    return replace(dataset, samples=dataset.samples.assign(**columns))
