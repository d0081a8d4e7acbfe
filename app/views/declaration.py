"""What a method's view consists of."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from dash import Dash

from genequilt.app.shown import Shown
from genequilt.core.dataset import Dataset


class View(NamedTuple):
    """`panel` gets the result and the link's query, and `register` adds the panel's callbacks.

    `suggestions` adds to the names that the method's form offers. `figures` names the exported
    figure that shows the same as a tab, where the two have different names. A method that
    `runs_unasked` has nothing to decide beforehand. `charts` says that it opens with plotly.
    """

    label: str
    panel: Callable[[Shown, Mapping[str, Any]], list[Any]]
    register: Callable[[Dash], None] = lambda app: None
    suggestions: Callable[[Dataset, Any], dict[str, list[str]]] = lambda dataset, parameters: {}
    figures: Mapping[str, str] = {}
    runs_unasked: bool = False
    charts: bool = True
