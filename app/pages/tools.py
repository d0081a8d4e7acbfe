"""The header's tools for a result: the gene search, Recipe and Export."""

from typing import Any

import dash_mantine_components as dmc

from genequilt.app.browser import Icon
from genequilt.app.shown import Shown
from genequilt.app.views import exports, parts, recipe


def result_tools(shown: Shown) -> list[Any]:
    search = dmc.TextInput(
        id="gene-search",
        placeholder="Find genes, or paste a list",
        leftSection=Icon("search"),
        size="xs",
        w=210,
    )
    parts.labelled(search, "Find genes by ID, symbol or description")
    return [search if len(shown.result.groups) else None, *recipe.dialog(), *exports.dialog()]
