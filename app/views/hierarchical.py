"""Hierarchical clustering: the heatmap with its two trees."""

from collections.abc import Mapping
from typing import Any

from genequilt.app.shown import Shown
from genequilt.app.views import heatmap, parts
from genequilt.app.views.controls import grouping_controls
from genequilt.app.views.declaration import View


def panel(shown: Shown, view: Mapping[str, Any]) -> list[Any]:
    controls = *grouping_controls(shown), *heatmap.display_controls(shown, view)
    return [parts.toolbar(*controls), heatmap.viewer()]


VIEW = View("Heatmap", panel, charts=False)
