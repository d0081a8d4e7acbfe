"""What methods that find components have in common."""

import pandas as pd

from genequilt.core.arrays import Floats
from genequilt.core.dataset import Dataset
from genequilt.core.errors import InputError
from genequilt.core.numeric.memory import require_memory
from genequilt.core.wording import counted


def require_room(dataset: Dataset, asked: int | None, usual: int) -> None:
    genes, samples = dataset.values.shape
    kept = min(asked or usual, samples)
    require_memory(
        lambda count: count * (8 * samples + 32 * kept) + 32 * samples * min(samples, count),
        genes,
        f"Finding components in {genes:,} genes",
        "Keep the {:,} most variable genes (--top-genes).",
    )


def component_count(asked: int | None, usual: int, rank: int) -> tuple[int, tuple[str, ...]]:
    """How many components to fit, with a note if the data holds fewer than were asked for."""
    if not rank:
        raise InputError(
            "The matrix has no variation to split into components."
            " It needs at least two samples and two genes that differ."
        )
    if asked is not None and asked > rank:
        return rank, (
            f"The data holds only {counted(rank, 'component')}, not the {asked} asked for.",
        )
    return asked or min(usual, rank), ()


def component_files(
    dataset: Dataset, weights: Floats, activity: Floats, prefix: str
) -> dict[str, pd.DataFrame | str]:
    """Tables of components x genes `weights` and samples x components `activity`."""
    return {
        "weights.tsv": component_table(weights.T, dataset.gene_ids, prefix),
        "activity.tsv": component_table(activity, dataset.sample_ids, prefix),
    }


def component_table(values: Floats, ids: list[str], prefix: str) -> pd.DataFrame:
    names = [f"{prefix}{place + 1}" for place in range(values.shape[1])]
    return pd.DataFrame(values, pd.Index(ids, name="id"), names).reset_index()
