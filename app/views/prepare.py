"""Preparation: each sample's values before and after."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from dash import html

from genequilt.app.figures import style
from genequilt.app.figures.distributions import box_plots, density_curves
from genequilt.app.shown import Shown
from genequilt.app.views import parts
from genequilt.core.dataset import Dataset
from genequilt.core.quality import sample_spread
from genequilt.core.scale import SCALE_LABELS


def panel(shown: Shown, view: Mapping[str, Any]) -> list[Any]:
    before = shown.library.store.load_dataset(shown.result.recipe.dataset)
    return [
        *_stage("Before", before, style.NEUTRAL),
        *_stage("After", shown.result.dataset, style.ACCENT),
    ]


def _stage(title: str, dataset: Dataset, colour: str) -> list[Any]:
    genes, samples = dataset.values.shape
    spread, scale = sample_spread(dataset.values), SCALE_LABELS[dataset.scale]
    facts = f"{genes:,} genes × {samples:,} samples, {np.isnan(dataset.values).mean():.1%} missing"
    charts = [
        parts.chart(box_plots(spread, dataset.sample_ids, scale, colour), style={"flex": 3}),
        parts.chart(density_curves(spread, scale, colour), style={"flex": 1}),
    ]
    return [parts.caption(title, facts), html.Div(charts, className="side-by-side")]
