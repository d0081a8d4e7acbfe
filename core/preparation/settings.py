"""What a user can ask of preparation, and what a method can."""

from typing import Literal, NamedTuple

from genequilt.core.distance import Distance
from genequilt.core.parameters import Parameters, setting


class Preparation(Parameters):
    """The fields stand in the order in which they apply."""

    leave_out: tuple[str, ...] = setting(
        (), "Leave out samples", "Failed arrays, or ones that are not part of the question."
    )
    log: Literal["auto", "log2", "none"] = setting(
        "auto",
        "Logarithm",
        "Puts doubling and halving on an equal footing.",
        labels={"auto": "Log2 if not logged yet", "log2": "Log2 always"},
    )
    floor: float | None = setting(
        None,
        "Floor before the log",
        "Dimmer values are raised to this.",
        gt=0,
        advanced=True,
        blank="From the data",
    )
    max_missing: float = setting(
        0.2,
        "Most missing per gene",
        "0.2 leaves out genes missing in over 20% of samples.",
        ge=0,
        le=1,
    )
    between: Literal["none", "median", "scale", "quantile"] = setting(
        "none",
        "Normalize between samples",
        "Evens out arrays that are brighter or noisier as a whole.",
        labels={
            "median": "Median: same centre",
            "scale": "Scale: same median size",
            "quantile": "Quantile: same shape",
        },
    )
    impute: Literal["auto", "knn", "mean", "none"] = setting(
        "auto",
        "Fill gaps",
        "Trees work around gaps; other methods need them filled.",
        labels={
            "auto": "Where a method needs it",
            "knn": "From the nearest genes",
            "mean": "With the gene's mean",
            "none": "Never",
        },
    )
    neighbours: int = setting(
        10, "Nearest genes", "How many similar genes fill one gap.", ge=1, le=100, advanced=True
    )
    collapse: Literal["none", "highest", "variable"] = setting(
        "none",
        "One probe per gene",
        "Also leaves out probes with no gene, or with several.",
        labels={"none": "Keep all probes", "highest": "Highest mean", "variable": "Most variable"},
        advanced=True,
    )
    min_intensity: float | None = setting(
        None,
        "Least intensity",
        "Keep genes this bright (unlogged) in at least one sample.",
        gt=0,
        advanced=True,
        blank="Any",
    )
    min_fold_change: float | None = setting(
        None,
        "Least fold change",
        "Keep genes whose highest value is this many times their lowest.",
        ge=1,
        advanced=True,
        blank="Any",
    )
    top_genes: int | None = setting(
        None, "Most variable genes", "Keep only this many, by variance.", ge=2, blank="All genes"
    )
    standardize: Literal["none", "centre", "zscore"] = setting(
        "none",
        "Standardize genes",
        "Compare how genes change, not how high they are.",
        labels={"centre": "Centre on the mean", "zscore": "Z-score"},
    )

    def summary(self) -> str:
        """The settings that are not the usual ones."""
        changed = self.model_dump(exclude_defaults=True)
        return ", ".join(
            f"{name.replace('_', ' ')} {len(value) if isinstance(value, tuple) else value}"
            for name, value in changed.items()
        )


class Needs(NamedTuple):
    """What a method asks of its matrix: no gaps, or rows that its distance is defined for."""

    complete: bool = False
    distance: Distance | None = None
