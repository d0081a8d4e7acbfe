"""The steps of preparation, in their one fixed order. Each says what it changed."""

from dataclasses import dataclass, replace

import numpy as np

from genequilt.core import progress
from genequilt.core.arrays import Floats, Indices, Mask
from genequilt.core.dataset import Dataset
from genequilt.core.distance import directionless
from genequilt.core.errors import InputError
from genequilt.core.gene_sets import SYMBOL_COLUMNS, first_column
from genequilt.core.numeric.memory import require_memory
from genequilt.core.preparation import normalize
from genequilt.core.preparation.collapse import best_probes
from genequilt.core.preparation.logarithm import choose_floor, floored_log2
from genequilt.core.preparation.settings import Needs, Preparation
from genequilt.core.preparation.standardize import gene_variances, standardized
from genequilt.core.scale import LOGGED
from genequilt.core.wording import counted, listed

REVISION = 1
"""Raise this when a change makes the same settings give another matrix."""


@dataclass(frozen=True, eq=False)
class Prepared:
    """A prepared matrix, where its rows and columns stood in the source, and what was done.

    `imputed` holds the flat positions of the filled cells.
    """

    dataset: Dataset
    source_rows: Indices
    source_columns: Indices
    imputed: Indices
    notes: tuple[str, ...]


def apply_preparation(dataset: Dataset, settings: Preparation, needs: Needs) -> Prepared:
    _require_room(dataset, settings, needs)
    draft = _Draft(dataset)
    draft.choose_samples(settings.leave_out)
    draft.take_logarithm(settings)
    draft.drop_sparse_genes(settings.max_missing)
    with progress.step(0.0, 0.1, "Normalizing"):
        draft.normalize(settings.between)
    with progress.step(0.1, 1.0, "Filling gaps"):
        draft.impute(settings, needed=needs.complete)
    draft.collapse_probes(settings.collapse)
    draft.filter_by_level(settings.min_intensity, settings.min_fold_change)
    draft.keep_most_variable(settings.top_genes)
    draft.standardize(settings)
    draft.set_aside_directionless(needs)
    return Prepared(
        draft.dataset, draft.rows, draft.columns, np.flatnonzero(draft.filled), tuple(draft.notes)
    )


def _require_room(dataset: Dataset, settings: Preparation, needs: Needs) -> None:
    """Steps copy the matrix: most once or twice, and the two heavy ones more often."""
    by_knn = settings.impute == "knn" or (settings.impute == "auto" and needs.complete)
    copies = 7 if by_knn and np.isnan(dataset.values).any() else 3
    copies = max(copies, 5 * (settings.between == "quantile"))
    require_memory(
        lambda samples: 8 * copies * samples * len(dataset.genes),
        max(len(dataset.samples) - len(settings.leave_out), 1),
        "Preparing this matrix",
        "Leave samples out (--leave-out): {:,} would fit.",
    )


class _Draft:
    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset
        self.rows = np.arange(len(dataset.genes))
        self.columns = np.arange(len(dataset.samples))
        self.filled = np.zeros((len(self.rows), 0), dtype=bool)
        self.notes: list[str] = []

    @property
    def values(self) -> Floats:
        return self.dataset.values

    def choose_samples(self, leave_out: tuple[str, ...]) -> None:
        unknown = [name for name in leave_out if name not in self.dataset.sample_ids]
        if unknown:
            raise InputError(
                f"No sample is called {listed(unknown)}."
                f" The samples are {listed(self.dataset.sample_ids)}."
            )
        self._drop_samples(self.dataset.samples["id"].isin(leave_out).to_numpy(), "")

    def take_logarithm(self, settings: Preparation) -> None:
        scale = self.dataset.scale
        if settings.log == "none" or (settings.log == "auto" and scale not in LOGGED):
            return
        if scale not in LOGGED:
            if (self.values < 0).any():
                raise InputError(
                    "These values look logged already, and some are negative. Leave the logarithm"
                    " on auto or, if they are not logged, correct their scale on import (--scale)."
                )
            self.notes.append("The values looked logged already, but log2 was asked for.")
        if not (self.values > 0).any():
            raise InputError(
                "No value is above zero, so none has a logarithm."
                " If the data is already logged, correct its scale on import (--scale)."
            )
        floor = settings.floor or choose_floor(self.values)
        if floor is not None:
            raised = np.count_nonzero(self.values < floor)
            not_positive = np.count_nonzero(self.values <= 0)
            self.notes.append(
                f"{counted(int(raised), 'value')} ({raised / self.values.size:.0%}) raised to a"
                f" floor of {floor:g} before the log; {not_positive:,} were zero or negative."
            )
        self._change(floored_log2(self.values, floor), "Values transformed to log2.")
        self.dataset = replace(self.dataset, scale=LOGGED.get(scale, scale))

    def drop_sparse_genes(self, max_missing: float) -> None:
        self._drop_samples(self._empty_samples(), " with no values")
        share = np.count_nonzero(np.isnan(self.values), axis=1) / len(self.columns)
        reason = f"over {100 * max_missing:g}% missing" if max_missing < 1 else "with no values"
        remedy = "Allow more missing values (--max-missing), or leave out the emptiest samples."
        self._keep_genes((share <= max_missing + 1e-12) & (share < 1), f"{reason} left out", remedy)
        self._drop_samples(self._empty_samples(), " with no values in those genes")

    def normalize(self, between: str) -> None:
        if between == "median":
            values = normalize.median_normalize(self.values, self.dataset.scale)
            self._change(values, "Samples normalized to the same median.")
        elif between == "scale":
            values = normalize.scale_normalize(self.values)
            self._change(values, "Samples scaled to the same median absolute value.")
        elif between == "quantile":
            self._change(normalize.quantile_normalize(self.values), "Samples quantile normalized.")

    def impute(self, settings: Preparation, *, needed: bool) -> None:
        gaps = np.isnan(self.values)
        count = counted(int(np.count_nonzero(gaps)), "missing value")
        if not gaps.any() or (settings.impute in ("auto", "none") and not needed):
            return
        if settings.impute == "none":
            raise InputError(
                f"This method cannot work around gaps, and the matrix has {count}. Fill them"
                " (--impute knn), or leave out every gene that has one (--max-missing 0)."
            )
        if settings.impute == "mean":
            means = np.nanmean(self.values, axis=1, keepdims=True)
            self._change(np.where(gaps, means, self.values), f"{count} filled with gene means.")
        else:
            from genequilt.core.preparation.impute import knn_impute  # loads numba

            note = f"{count} filled from the {settings.neighbours} nearest genes (KNN)."
            self._change(knn_impute(self.values, settings.neighbours), note)
        self.filled = gaps

    def collapse_probes(self, rule: str) -> None:
        if rule == "none":
            return
        column = first_column(self.dataset.genes, SYMBOL_COLUMNS) or "id"
        by_mean = rule == "highest"
        scores = np.nanmean(self.values, axis=1) if by_mean else gene_variances(self.values)
        kept = "the highest mean" if by_mean else "the greatest variance"
        reason = f'left out, to keep for each single gene in "{column}" the one with {kept}'
        remedy = "Add a platform table that names the genes, or do not collapse."
        self._keep_genes(best_probes(self.dataset.genes[column], scores), reason, remedy, "probe")

    def filter_by_level(self, min_intensity: float | None, min_fold_change: float | None) -> None:
        linear = self.dataset.scale in LOGGED
        if min_intensity is not None:
            if self.dataset.scale in ("ratio", "log-ratio"):
                raise InputError(
                    "These values are ratios, which say nothing of intensity."
                    " Clear the least intensity, or filter by fold change."
                )
            least = min_intensity if linear else np.log2(min_intensity)
            reason = f"never reaching an intensity of {min_intensity:g} left out"
            self._keep_genes(
                np.nanmax(self.values, axis=1) >= least, reason, "Lower the intensity."
            )
        if min_fold_change is not None:
            highest, lowest = np.nanmax(self.values, axis=1), np.nanmin(self.values, axis=1)
            if linear:  # a change from zero or less has no fold
                lowest = np.maximum(lowest, choose_floor(self.values) or 0)
            needed = lowest * min_fold_change if linear else lowest + np.log2(min_fold_change)
            reason = f"changing less than {min_fold_change:g}-fold left out"
            self._keep_genes(highest >= needed - 1e-12, reason, "Lower the fold change.")

    def keep_most_variable(self, count: int | None) -> None:
        if count is not None:
            keep = np.zeros(len(self.rows), dtype=bool)
            keep[np.argsort(-gene_variances(self.values), kind="stable")[:count]] = True
            self._keep_genes(keep, f"left out to keep the {count:,} most variable", "")

    def standardize(self, settings: Preparation) -> None:
        if settings.standardize != "none":
            done = "centred on their means" if settings.standardize == "centre" else "z-scored"
            self._change(standardized(self.values, settings.standardize), f"Genes {done}.")
            # Centred values are differences from a mean, and must never be logged.
            self.dataset = replace(self.dataset, scale="log-ratio")

    def set_aside_directionless(self, needs: Needs) -> None:
        if needs.distance is not None:
            reason = "set aside as constant, since a correlation needs variation"
            remedy = "Use the Euclidean distance, or data with more samples."
            self._keep_genes(~directionless(self.values, needs.distance), reason, remedy)

    def _empty_samples(self) -> Mask:
        return np.asarray(np.isnan(self.values).all(axis=0))

    def _change(self, values: Floats, note: str) -> None:
        self.dataset = replace(self.dataset, values=values)
        self.notes.append(note)

    def _keep_genes(self, keep: Mask, reason: str, remedy: str, noun: str = "gene") -> None:
        kept = np.flatnonzero(keep)
        if len(kept) == len(keep):
            return
        note = f"{counted(len(keep) - len(kept), noun)} {reason}."
        if len(kept) < 2:
            raise InputError(f"{note} That leaves {len(kept)}, too few to analyse. {remedy}")
        self.dataset = self.dataset.take_genes(kept)
        self.rows, self.filled = self.rows[kept], self.filled[kept]
        self.notes.append(note)

    def _drop_samples(self, drop: Mask, reason: str) -> None:
        if drop.all():
            raise InputError("No sample with values is left. Leave fewer samples out.")
        if drop.any():
            names = self.dataset.samples["id"][drop].tolist()
            self.notes.append(f"{counted(len(names), 'sample')}{reason} left out: {listed(names)}.")
            self.dataset = self.dataset.take_samples(np.flatnonzero(~drop))
            self.columns = self.columns[~drop]
