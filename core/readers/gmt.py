"""GMT: on each line a set's name, a description and its genes, separated by tabs."""

import pyarrow as pa
import pyarrow.compute as pc

from genequilt.core.errors import InputError
from genequilt.core.gene_sets import GeneSets
from genequilt.core.readers.text import Text
from genequilt.core.readers.vocabulary import FORMULA
from genequilt.core.wording import quoted


def read_gmt(text: Text) -> GeneSets:
    terms, names, lists = [], [], []
    for number, line in enumerate(text.content.split("\n"), start=1):
        if not line.strip() or line.startswith(("#", "```")):
            continue
        term, *rest = (part.strip(' "') for part in line.split("\t", 2))
        if not rest:
            raise InputError(
                f"Line {number} of {text.name}, {quoted(line)}, is not a gene set. In a GMT file"
                " each line has a name, a description and then the genes, with tabs between them."
            )
        described = rest[0] and rest[0].lower() != "na" and not rest[0].startswith("http")
        terms.append(term)
        names.append(rest[0] if described else term)
        lists.append("".join(rest[1:]))

    split = pc.split_pattern(pa.array(lists, pa.string()), "\t")
    cells = pc.utf8_trim(split.flatten(), ' "\u00a0')
    if pc.any(pc.starts_with(cells, "'")).as_py():
        cells = pc.replace_substring_regex(cells, f"^'{FORMULA}", r"\1")
    if ",1.0" in text.content:
        cells = pc.replace_substring_regex(cells, r",\d\.\d+$", "")  # Enrichr's "GENE,1.0"
    named = pc.not_equal(cells, "")
    encoded = cells.filter(named).dictionary_encode()
    genes = encoded.dictionary.to_pylist()
    if not genes:
        raise InputError(
            f"{text.name} lists no genes. In a GMT file they follow each set's description."
        )
    sets = pc.list_parent_indices(split).filter(named).to_numpy()
    return GeneSets.from_pairs(text.name, terms, names, genes, sets, encoded.indices.to_numpy())
