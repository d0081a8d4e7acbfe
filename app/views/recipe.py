"""The Recipe dialog: how a result was made, and the way to change it and run again."""

from typing import Any

import dash_mantine_components as dmc
from dash import Dash, Input, Output, State, html

from genequilt.app import urls
from genequilt.app.browser import Icon
from genequilt.app.context import shown_in
from genequilt.app.figures.recipes import settings_in_words
from genequilt.app.views import parts
from genequilt.core.export import methods_paragraph


def dialog() -> list[Any]:
    opener = html.Button([Icon("recipe"), "Recipe"], id="show-recipe", className="button")
    title = "How this result was made"
    return [opener, dmc.Modal(id="recipe-dialog", title=title, size=680, className="dialog")]


def register(app: Dash) -> None:
    app.callback(
        Output("recipe-dialog", "children"),
        Output("recipe-dialog", "opened"),
        Input("show-recipe", "n_clicks"),
        State("scope", "data"),
        prevent_initial_call=True,
    )(_fill)


def _fill(clicks: int, scope: dict[str, Any]) -> tuple[html.Div, bool]:
    shown = shown_in(scope)
    recipe, paragraph = shown.result.recipe, methods_paragraph(shown.result, shown.enrichment)
    rows = [
        html.Tr([html.Td(name), html.Td(value)]) for name, value in settings_in_words(shown.result)
    ]

    def change(label: str, method: str, kind: str) -> html.A:
        link = urls.method_form(recipe.dataset, method, recipe.key)
        return html.A(label, href=link, className=f"button members-only {kind}")

    file = urls.result_data(shown.id, "files/recipe.json", shown.view)
    actions = [
        parts.button(
            "Copy paragraph",
            action="clipboard.mjs:copyText",
            text=paragraph,
            news="Methods paragraph copied.",
        ),
        html.A("recipe.json", href=file, download="", className="button"),
        change("Change preparation", "prepare", "pushed"),
        change("Change and run again", recipe.method.name, "primary"),
    ]
    content = [
        html.P(paragraph),
        html.Table(html.Tbody(rows), className="pairs"),
        html.Div(actions, className="actions"),
    ]
    return html.Div(content, className="recipe"), True
